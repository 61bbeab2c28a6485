package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// IsNonZero reports whether the integer or pointer v is known not to be zero.
func (q *Facts) IsNonZero(v ir.Value) bool { return q.isNonZero(v, 2) }

func (q *Facts) isNonZero(v ir.Value, depth int) bool {
	if !q.Covers(q.Func.Type(v)) {
		return q.Func.Op(v) == ir.OpWideConst || q.Func.Op(v) == ir.OpConst && !q.Func.IsZero(v) || q.isNonZeroResult(v, depth)
	}
	x := q.of(v, depth+1)
	return x.Known.One != 0 || !x.Range.Contains(0) || q.isNonZeroResult(v, depth)
}

// isNonZeroResult knows the operations that give zero only for zero.
func (q *Facts) isNonZeroResult(v ir.Value, depth int) bool {
	n, args := q.Func.Node(v), q.Func.Args(v)
	arg := func(i int) bool { return depth > 0 && q.isNonZero(args[i], depth-1) }
	switch n.Op {
	case ir.OpZExt, ir.OpSExt, ir.OpAbs, ir.OpBSwap, ir.OpBitReverse, ir.OpCtpop:
		return arg(0)
	case ir.OpShl:
		return (n.Flags&(ir.NUW|ir.NSW) != 0 || q.Func.Op(args[0]) == ir.OpConst && q.Func.Node(args[0]).Aux&1 != 0) && arg(0)
	case ir.OpTrunc, ir.OpLShr, ir.OpAShr, ir.OpUDiv, ir.OpSDiv:
		return n.Flags != 0 && arg(0)
	case ir.OpMul:
		return n.Flags != 0 && arg(0) && arg(1)
	case ir.OpOr:
		return arg(0) || arg(1)
	case ir.OpFShl, ir.OpFShr:
		return args[0] == args[1] && arg(0)
	case ir.OpSub:
		return q.Func.IsZero(args[0]) && arg(1)
	case ir.OpSelect:
		return arg(1) && arg(2)
	}
	return false
}

// HasOneBitAtMost reports whether the integer v is known to be a power of two or zero.
func (q *Facts) HasOneBitAtMost(v ir.Value) bool { return q.hasOneBitAtMost(v, 3) }

func (q *Facts) hasOneBitAtMost(v ir.Value, depth int) bool {
	f := q.Func
	n, args := f.Node(v), f.Args(v)
	arg := func(i int) bool { return depth > 0 && q.hasOneBitAtMost(args[i], depth-1) }
	negates := func(i int) bool {
		return f.Op(args[i]) == ir.OpSub && f.IsZero(f.Arg(args[i], 0)) && f.Arg(args[i], 1) == args[1-i]
	}
	switch n.Op {
	case ir.OpConst:
		return bits.OnesCount64(n.Aux) <= 1
	case ir.OpShl, ir.OpLShr, ir.OpZExt, ir.OpTrunc, ir.OpBSwap, ir.OpBitReverse:
		return arg(0)
	case ir.OpAnd:
		return negates(0) || negates(1) || arg(1) || arg(0)
	case ir.OpMul, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax:
		return arg(0) && arg(1)
	case ir.OpSelect:
		return arg(1) && arg(2)
	}
	return n.Type.Bits() == 1
}
