package combine

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Shift of logic: siblings shl (ext? (op x, C)), S that differ only in op and C share one shift.
//
//	op (shl (ext? x), S), (ext? C) << S
//
// All candidates are gathered once and sorted into groups, so x's other users cost nothing.

// shiftOfLogic is one candidate.
type shiftOfLogic struct {
	siblingKey
	shl, logic ir.Value
}

// siblingKey is what the members of a group have in common. The extension of a promoted integer
// has up to two steps: one within its register, and a cast.
type siblingKey struct {
	x, amount ir.Value // the amount is an interned constant, so it also stands for the type
	cast      ir.Op    // OpZExt, OpSExt or OpInvalid
	inReg     ir.Op    // OpAnd, OpSExtInReg or OpInvalid
	field     uint64   // the mask or the number of bits of inReg
}

func (a siblingKey) compare(b siblingKey) int {
	return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.amount, b.amount), cmp.Compare(a.cast, b.cast),
		cmp.Compare(a.inReg, b.inReg), cmp.Compare(a.field, b.field))
}

func (c *Combiner) shareShifts() {
	if !c.MayContain(ir.OpShl) {
		return
	}
	c.shifts = c.shifts[:0]
	for v := range ir.Value(c.NumValues()) {
		if c.Op(v) == ir.OpShl && c.NumUses(v) > 0 {
			if candidate, ok := c.matchShiftOfLogic(v); ok {
				c.shifts = append(c.shifts, candidate)
			}
		}
	}
	slices.SortFunc(c.shifts, func(a, b shiftOfLogic) int {
		return cmp.Or(a.compare(b.siblingKey), cmp.Compare(a.shl, b.shl))
	})
	for rest := c.shifts; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].siblingKey == rest[0].siblingKey {
			size++
		}
		c.Visit(rest[0].shl, func(ir.Value) ir.Value { return c.shareShift(rest[:size]) })
		rest = rest[size:]
	}
}

func (c *Combiner) matchShiftOfLogic(shl ir.Value) (shiftOfLogic, bool) {
	v, t := c.Arg(shl, 0), c.Type(shl)
	key := siblingKey{amount: c.Arg(shl, 1)}
	if amount, ok := c.ConstBits(key.amount); !ok || amount >= uint64(t.Bits()) || t.Bits() > 64 || !c.HasOneUse(v) {
		return shiftOfLogic{}, false
	}
	if op := c.Op(v); op == ir.OpZExt || op == ir.OpSExt {
		key.cast, v = op, c.Arg(v, 0)
	}
	if field, ok := c.extendsInRegister(v); ok && c.HasOneUse(v) && c.isLogicWithConstant(c.Arg(v, 0)) {
		key.inReg, key.field, v = c.Op(v), field, c.Arg(v, 0)
	}
	if !c.isLogicWithConstant(v) {
		return shiftOfLogic{}, false
	}
	key.x = c.Arg(v, 0)
	return shiftOfLogic{key, shl, v}, true
}

func (c *Combiner) isLogicWithConstant(v ir.Value) bool {
	return c.Op(v).IsLogic() && c.HasOneUse(v) && c.Op(c.Arg(v, 1)) == ir.OpConst
}

// extendsInRegister recognises an OpSExtInReg and an and with a mask of low bits.
func (c *Combiner) extendsInRegister(v ir.Value) (field uint64, ok bool) {
	switch n := c.Node(v); n.Op {
	case ir.OpSExtInReg:
		return n.Aux, true
	case ir.OpAnd:
		mask, ok := c.ConstBits(c.Arg(v, 1))
		return mask, ok && mask&(mask+1) == 0
	}
	return 0, false
}

// shareShift rewrites a whole group, or none of it.
func (c *Combiner) shareShift(group []shiftOfLogic) ir.Value {
	const name = "shift-of-logic"
	if len(group) == 1 {
		return c.Keep(name, "the shift has no sibling")
	}
	for _, member := range group {
		if why := c.objection(member.shl); why != "" {
			return c.Keep(name, why)
		}
	}
	if !c.Fire("shift-of-logic") {
		return ir.NoValue
	}
	// The flags of the old nodes spoke of op's result, so the shared ones have none.
	key, t := group[0].siblingKey, c.Type(group[0].shl)
	shared := c.Arg(group[0].logic, 0) // not key.x, which an earlier group may have replaced
	narrow := c.Type(shared)
	b := c.BuilderBefore(c.placeBefore(group))
	switch key.inReg {
	case ir.OpAnd:
		shared = b.Apply(ir.OpAnd, shared, c.Const(narrow, key.field))
	case ir.OpSExtInReg:
		shared = b.Emit(ir.OpSExtInReg, narrow, key.field, shared)
	}
	shared = b.Apply(ir.OpShl, b.Cast(key.cast, shared, t), key.amount)
	for _, member := range group {
		constant := key.extend(c.Node(c.Arg(member.logic, 1)).Aux, narrow) << c.Node(key.amount).Aux
		b = c.BuilderBefore(member.shl)
		c.Replace(member.shl, b.Apply(c.Op(member.logic), shared, c.Const(t, constant)))
	}
	return group[0].shl
}

// extend applies the group's extension to a constant of the narrow type.
func (k siblingKey) extend(constant uint64, narrow ir.Type) uint64 {
	switch k.inReg {
	case ir.OpAnd:
		constant &= k.field
	case ir.OpSExtInReg:
		constant = uint64(ir.SignExtend(constant, int(k.field))) & narrow.Mask()
	}
	if k.cast == ir.OpSExt {
		return uint64(ir.SignExtend(constant, narrow.Bits()))
	}
	return constant
}

// objection says why a member must stay as it is, or returns "".
func (c *Combiner) objection(shl ir.Value) string {
	for user := range c.Uses(shl) {
		if c.Op(user).IsLogic() {
			return "the shift feeds a logic operation"
		}
	}
	switch {
	case c.IsScaledIndex(shl):
		return "the shift folds into an address"
	case !c.hooks.CommutesWithShift(c.Func, shl):
		return "the target does not want the shift moved"
	}
	return ""
}

// placeBefore returns the latest instruction before which a value reaches the whole group.
func (c *Combiner) placeBefore(group []shiftOfLogic) ir.Value {
	block := c.Node(group[0].shl).Block
	for _, member := range group {
		if other := c.Node(member.shl).Block; other != block {
			if !c.dominated {
				c.dominators.Compute(c.Func)
				c.dominated = true
			}
			block = c.dominators.Common(block, other)
		}
	}
	place := c.Terminator(block)
	for _, member := range group {
		if c.Node(member.shl).Block == block && c.Precedes(member.shl, place) {
			place = member.shl
		}
	}
	return place
}
