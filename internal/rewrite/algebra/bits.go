package algebra

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// simplifyByBits applies known and demanded bits to the nodes that ignore some of their input.
func simplifyByBits(e *rewrite.Engine, v ir.Value) ir.Value {
	n, args := e.Node(v), e.Args(v)
	if t := e.Type(args[0]); !t.IsInt() || t.Bits() > 64 {
		return ir.NoValue
	}
	switch n.Op {
	case ir.OpICmp:
		if !e.Thorough { // or else the middle end knows better
			return decideCompare(e, v)
		}
	case ir.OpAnd, ir.OpOr:
		if e.Op(args[1]) != ir.OpConst && (!e.Thorough || n.Type.Bits() == 1) {
			return ir.NoValue
		}
		if result := dropMask(e, v); result != ir.NoValue {
			return result
		}
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpTrunc, ir.OpSExtInReg:
	case ir.OpFShl, ir.OpFShr, ir.OpMul:
		if !e.Thorough {
			return ir.NoValue
		}
	default:
		return ir.NoValue
	}
	if demandOperands(e, v, n.Type.Mask(), maxDemandDepth+1) {
		return v
	}
	return ir.NoValue
}

// dropMask removes an and or an or that changes no bit, or fixes every bit.
func dropMask(e *rewrite.Engine, v ir.Value) ir.Value {
	n, args := e.Node(v), e.Args(v)
	x, y, all := e.Known(args[0]), e.Known(args[1]), n.Type.Mask()
	if n.Op == ir.OpOr { // x | y is ^(^x & ^y)
		x, y = complement(x), complement(y)
	}
	switch value := x.One & y.One; {
	case x.Zero|y.Zero|value == all && e.Fire("all-bits-known"):
		if n.Op == ir.OpOr {
			value = ^value
		}
		return e.Const(n.Type, value)
	case x.Zero|y.One == all && e.Fire("redundant-mask"):
		return args[0]
	case y.Zero|x.One == all && e.Fire("redundant-mask"):
		return args[1]
	}
	return ir.NoValue
}

func complement(k analysis.Known) analysis.Known { return analysis.Known{Zero: k.One, One: k.Zero} }

// decideCompare folds a comparison with a constant whose outcome known bits settle.
func decideCompare(e *rewrite.Engine, v ir.Value) ir.Value {
	constant, ok := e.ConstBits(e.Arg(v, 1))
	if !ok {
		return ir.NoValue
	}
	x, p := e.Arg(v, 0), e.Node(v).Pred()
	t, k := e.Type(x), analysis.KnownBits(e.Func, x)
	least, greatest := k.One, k.Max(t.Bits())
	if p.IsSigned() {
		low, high := k.SignedRange(t.Bits())
		least, greatest = uint64(low), uint64(high)
	}
	outcome := rewrite.Holds(p, t, least, constant)
	decided := outcome == rewrite.Holds(p, t, greatest, constant)
	if p.IsEquality() && least != greatest {
		outcome, decided = p == ir.NE, constant&k.Zero|k.One&^constant != 0
	}
	switch {
	case !decided || !e.Fire("compare-decided"):
		return ir.NoValue
	case outcome:
		return e.Const(e.Type(v), 1)
	}
	return e.Zero(e.Type(v))
}
