package opt

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// fold returns the value that n would have with the given arguments, or NoValue if that is not
// plain to see. It covers what decides branches; the combiner knows the rest.
func fold(f *ir.Func, n ir.Node, args []ir.Value) ir.Value {
	if len(args) == 0 || f.Op(args[0]) != ir.OpConst || f.Type(args[0]).IsVector() {
		return ir.NoValue
	}
	x, width := f.Node(args[0]).Aux, f.Type(args[0]).Bits()
	switch {
	case n.Op == ir.OpSelect:
		return args[2-x]
	case !n.Type.IsInt() || n.Type.Bits() > 64 || width > 64:
		return ir.NoValue
	case n.Op == ir.OpZExt || n.Op == ir.OpTrunc || n.Op == ir.OpFreeze:
		return f.Const(n.Type, x)
	case n.Op == ir.OpSExt:
		return f.SignedConst(n.Type, ir.SignExtend(x, width))
	case len(args) != 2 || f.Op(args[1]) != ir.OpConst:
		return ir.NoValue
	}
	switch y := f.Node(args[1]).Aux; n.Op {
	case ir.OpICmp:
		order := cmp.Compare(x, y)
		if n.Pred().IsSigned() {
			order = cmp.Compare(ir.SignExtend(x, width), ir.SignExtend(y, width))
		}
		return f.Bool(n.Pred()&[...]ir.Pred{ir.PredLess, ir.PredEqual, ir.PredGreater}[order+1] != 0)
	case ir.OpAdd:
		return f.Const(n.Type, x+y)
	case ir.OpSub:
		return f.Const(n.Type, x-y)
	case ir.OpMul:
		return f.Const(n.Type, x*y)
	case ir.OpAnd:
		return f.Const(n.Type, x&y)
	case ir.OpOr:
		return f.Const(n.Type, x|y)
	case ir.OpXor:
		return f.Const(n.Type, x^y)
	case ir.OpShl:
		return f.Const(n.Type, x<<y)
	case ir.OpLShr:
		return f.Const(n.Type, x>>y)
	}
	return ir.NoValue
}

// maxEvaluationDepth bounds the chain of instructions between a branch and the constants that decide it.
const maxEvaluationDepth = 6

// anyEdge stands for an unknown way into a block.
const anyEdge = -1

// evaluate returns the constant that v is when b is entered by its edge-th predecessor, or NoValue.
func evaluate(f *ir.Func, v ir.Value, b ir.Block, edge, depth int) ir.Value {
	n := *f.Node(v)
	switch {
	case n.Op == ir.OpConst:
		return v
	case n.Block != b:
		return valueOnEdge(f, v, b, edge)
	case n.Op == ir.OpPhi && edge != anyEdge:
		return valueOnEdge(f, f.Arg(v, edge), b, edge)
	case n.Op == ir.OpPhi || !n.Op.IsPure() || len(f.Args(v)) > 2 || depth == maxEvaluationDepth:
		return ir.NoValue
	}
	var args [2]ir.Value
	for i, arg := range f.Args(v) {
		if args[i] = evaluate(f, arg, b, edge, depth+1); args[i] == ir.NoValue {
			return ir.NoValue
		}
	}
	return fold(f, n, args[:len(f.Args(v))])
}

// valueOnEdge returns v if it is a constant, or its value if the edge is taken by a branch on it.
func valueOnEdge(f *ir.Func, v ir.Value, b ir.Block, edge int) ir.Value {
	if f.Op(v) == ir.OpConst {
		return v
	}
	if edge != anyEdge {
		e := f.Block(b).Preds[edge]
		if branch := f.Terminator(e.Block); f.Op(branch) == ir.OpCondBr && f.Arg(branch, 0) == v {
			return f.Bool(e.Index == 0)
		}
	}
	return ir.NoValue
}

func isConditional(op ir.Op) bool { return op == ir.OpCondBr || op == ir.OpSwitch }

// takenEdge returns the successor that a conditional branch, or a switch with these cases, takes
// for a constant. It returns anyEdge if the value is not one.
func takenEdge(f *ir.Func, op ir.Op, cases []ir.Value, value ir.Value) int {
	switch {
	case f.Op(value) != ir.OpConst:
		return anyEdge
	case op == ir.OpCondBr:
		return int(1 - f.Node(value).Aux)
	}
	return 1 + slices.Index(cases, value)
}
