package rewrite

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// IsLowMask reports whether the integer v is known to be one less than a power of two, or all ones.
func (e *Engine) IsLowMask(v ir.Value) bool { return e.isMask(v, false, 3) }

// isMask is IsLowMask for v or, if isHigh, for its complement.
func (e *Engine) isMask(v ir.Value, isHigh bool, depth int) bool {
	n, args := e.Node(v), e.Args(v)
	if n.Op == ir.OpConst && n.Type.Bits() <= 64 {
		low := n.Aux
		if isHigh {
			low ^= n.Type.Mask()
		}
		return low&(low+1) == 0
	}
	if depth == 0 {
		return false
	}
	arg := func(i int) bool { return e.isMask(args[i], isHigh, depth-1) }
	decrements := func(v ir.Value) bool { return e.Op(v) == ir.OpAdd && analysis.IsAllOnes(e.Func, e.Arg(v, 1)) }
	switch n.Op {
	case ir.OpSExt, ir.OpAShr, ir.OpTrunc:
		return arg(0)
	case ir.OpZExt:
		return !isHigh && arg(0)
	case ir.OpLShr: // (-1 << y) >> y is -1 >> y
		isBack := e.Op(args[0]) == ir.OpShl && e.Arg(args[0], 1) == args[1] && analysis.IsAllOnes(e.Func, e.Arg(args[0], 0))
		return !isHigh && (isBack || arg(0))
	case ir.OpShl:
		return isHigh && arg(0)
	case ir.OpAnd, ir.OpOr, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax:
		return arg(0) && arg(1)
	case ir.OpSelect:
		return arg(1) && arg(2)
	case ir.OpAdd:
		return !isHigh && decrements(v) && e.Facts().HasOneBitAtMost(args[0])
	case ir.OpSub:
		return isHigh && e.IsZero(args[0]) && e.Facts().HasOneBitAtMost(args[1])
	case ir.OpXor:
		if analysis.IsAllOnes(e.Func, args[1]) {
			return e.isMask(args[0], !isHigh, depth-1)
		}
		return !isHigh && (decrements(args[0]) && e.Arg(args[0], 0) == args[1] || decrements(args[1]) && e.Arg(args[1], 0) == args[0])
	}
	return false
}
