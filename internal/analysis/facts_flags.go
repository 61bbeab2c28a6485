package analysis

import "github.com/gollc/gollc/internal/ir"

// Provable returns those of the wanted flags that an operation like n on args could carry without
// giving any more poison.
func (q *Facts) Provable(wanted ir.Flags, n *ir.Node, args []ir.Value) ir.Flags {
	switch {
	case n.Op == ir.OpFCmp, n.Op == ir.OpSelect && n.Type.IsFloat(), isFloatMinMax(n.Op):
		if x, y := args[len(args)-2], args[len(args)-1]; !(q.Classes(x) | q.Classes(y)).has(NaN) {
			return wanted & ir.NNaN
		}
	case isNarrowInt(q.Func.Type(args[0])):
		return wanted & q.integerFlags(wanted, n, args)
	}
	return 0
}

func isFloatMinMax(op ir.Op) bool { return op >= ir.OpMinNum && op <= ir.OpMaximumNum }

// integerFlags may return more than is wanted, but spends no effort on that.
func (q *Facts) integerFlags(wanted ir.Flags, n *ir.Node, args []ir.Value) ir.Flags {
	from := q.Func.Type(args[0])
	x, flags := q.Of(args[0]), ir.Flags(0)
	add := func(flag ir.Flags, holds bool) {
		if holds {
			flags |= flag
		}
	}
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		y := q.Of(args[1])
		flags = x.Range.NoWrap(n.Op, y.Range)
		add(ir.NUW, n.Flags.Has(ir.NSW) && n.Op != ir.OpSub && x.Range.IsNonNegative() && (n.Op == ir.OpShl || y.Range.IsNonNegative()))
		if n.Op == ir.OpSub && wanted&^flags&ir.NUW != 0 {
			add(ir.NUW, q.Order(args[0], args[1])&OutcomesOf(ir.ULT) == 0)
		}
	case ir.OpLShr, ir.OpAShr:
		_, amount := q.Of(args[1]).Range.Unsigned()
		shifted := q.Func.Op(args[0]) == ir.OpShl && q.Func.Arg(args[0], 1) == args[1]
		add(ir.Exact, shifted || amount <= uint64(x.Known.TrailingZeros()))
	case ir.OpOr:
		add(ir.Disjoint, q.AreDisjoint(args[0], args[1]))
	case ir.OpZExt, ir.OpUIToFP:
		add(ir.NNeg, x.Range.IsNonNegative())
	case ir.OpTrunc:
		add(ir.NUW, Interval(from.Bits(), 0, n.Type.Mask()).Includes(x.Range))
		add(ir.NSW, Interval(from.Bits(), ^(n.Type.Mask()>>1), n.Type.Mask()>>1).Includes(x.Range) ||
			SignBits(q.Func, args[0]) > from.Bits()-n.Type.Bits())
	case ir.OpAbs:
		add(ir.NSW, !x.Range.Contains(x.Range.signBit()))
	case ir.OpCtlz, ir.OpCttz:
		add(ir.ZeroPoison, q.IsNonZero(args[0]))
	}
	return flags
}

// AreDisjoint reports whether two integers are known to have no bit in common.
func (q *Facts) AreDisjoint(x, y ir.Value) bool {
	t := q.Func.Type(x)
	return isNarrowInt(t) && q.Of(x).Known.Zero|q.Of(y).Known.Zero == t.Mask()
}
