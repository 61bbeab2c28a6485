package combine

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// narrowShift is shift of extension: shl (ext x), c  =>  zext (shl x, c), when the narrow shift
// loses nothing. With c at least 1 that makes x non-negative, so a sext is a zext.
func (c *Combiner) narrowShift(shl ir.Value) ir.Value {
	const name = "shift-of-extension"
	ext := c.Arg(shl, 0)
	amount, ok := c.ConstBits(c.Arg(shl, 1))
	if op := c.Op(ext); !ok || op != ir.OpZExt && op != ir.OpSExt {
		return ir.NoValue
	}
	x := c.Arg(ext, 0)
	narrow, wide := c.Type(x), c.Type(shl)
	switch {
	case amount == 0 || amount >= uint64(narrow.Bits()) || !analysis.BitsAreZero(c.Func, x, ^(narrow.Mask()>>amount)):
		return c.Keep(name, "the narrow shift might lose bits")
	case !c.Legal(ir.OpShl, narrow) || c.Op(ext) != ir.OpZExt && !c.Legal(ir.OpZExt, wide):
		return c.Keep(name, "the narrow form is not legal")
	case !c.hooks.NarrowsShift(c, shl):
		return c.Keep(name, "the target prefers the wide shift")
	case !c.Fire("shift-of-extension"):
		return ir.NoValue
	}
	return c.Emit(ir.OpZExt, wide, 0, c.Make(ir.OpShl, ir.NUW, narrow, 0, x, c.Const(narrow, amount)))
}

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
