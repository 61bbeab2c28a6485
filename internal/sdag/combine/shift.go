package combine

import "github.com/gollc/gollc/internal/ir"

// IsScaledIndex reports whether a constant shl could become the scaled index of a load or store,
// directly or through an extension.
func (c *Combiner) IsScaledIndex(shl ir.Value) bool {
	amount, ok := c.ConstBits(c.Arg(shl, 1))
	if !ok || amount >= 64 || c.Type(shl).IsVector() {
		return false
	}
	for user := range c.Uses(shl) {
		if op := c.Op(user); op != ir.OpZExt && op != ir.OpSExt {
			if c.isScaledAddress(user, int(amount), true) {
				return true
			}
			continue
		}
		for sum := range c.Uses(user) {
			if c.isScaledAddress(sum, int(amount), true) {
				return true
			}
		}
	}
	return false
}

// isScaledAddress reports whether sum is an addition that gives an access its address, perhaps
// after a constant offset, and the access can scale an index by this shift.
func (c *Combiner) isScaledAddress(sum ir.Value, shift int, allowOffset bool) bool {
	if c.Op(sum) != ir.OpAdd {
		return false
	}
	for user, i := range c.Uses(sum) {
		switch n := c.Node(user); {
		case n.Op == ir.OpLoad, n.Op == ir.OpStore && i == 1:
			if c.hooks.ScalesIndex(n.Mem(), shift) {
				return true
			}
		case n.Op == ir.OpAdd && allowOffset && c.Op(c.Arg(user, 1)) == ir.OpConst:
			if c.isScaledAddress(user, shift, false) {
				return true
			}
		}
	}
	return false
}
