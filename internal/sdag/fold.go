package sdag

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// fold simplifies a node before it is made, or returns NoValue. It does only what expansions rely
// on to stay small, at every optimisation level; the rest is the combiner's work. It may put o's
// constant on the right.
func (b *Builder) fold(o *Operation) ir.Value {
	if o.Op.IsCommutative() && b.Op(o.Args[0]) == ir.OpConst {
		o.Args[0], o.Args[1] = o.Args[1], o.Args[0]
	}
	x, y := o.Args[0], o.Args[1]
	switch o.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr:
		if c, ok := b.ConstBits(y); ok {
			return b.foldArithmetic(o, c)
		}
	case ir.OpICmp:
		return b.foldCompare(o)
	case ir.OpSelect:
		if c, ok := b.ConstBits(x); ok {
			return o.Args[2-c]
		}
		if y == o.Args[2] || b.IsUndefined(o.Args[2]) {
			return y
		}
		if b.IsUndefined(y) {
			return o.Args[2]
		}
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpSExtInReg:
		return b.foldConstants(o)
	case ir.OpSplat:
		if c, ok := b.ConstBits(x); ok {
			return b.Const(o.Type, c)
		}
	case ir.OpBitcast, ir.OpResize:
		return b.foldReinterpretation(o)
	case ir.OpExtractElement:
		return b.foldExtract(o.Type, x, y)
	}
	return ir.NoValue
}

func (b *Builder) foldArithmetic(o *Operation, c uint64) ir.Value {
	x, t := o.Args[0], o.Type
	switch {
	case b.Op(x) == ir.OpConst:
		return b.foldConstants(o)
	case c == 0 && (o.Op == ir.OpMul || o.Op == ir.OpAnd):
		return o.Args[1]
	case c == 0, c == 1 && o.Op == ir.OpMul, c == t.Mask() && o.Op == ir.OpAnd:
		return x
	}
	return ir.NoValue
}

// foldConstants computes an operation on constants, which may be splats.
func (b *Builder) foldConstants(o *Operation) ir.Value {
	x, ok := b.ConstBits(o.Args[0])
	if ok {
		x, ok = algebra.FoldBits(o.Op, o.Aux, b.Type(o.Args[0]).Elem(), o.Type.Elem(), x, b.Node(o.Args[1]).Aux)
	}
	if !ok {
		return ir.NoValue
	}
	return b.Const(o.Type, x)
}

func (b *Builder) foldCompare(o *Operation) ir.Value {
	p, x, y := ir.Pred(o.Aux), o.Args[0], o.Args[1]
	switch c, known := b.ConstBits(y); {
	case x == y:
		return b.Bool(p&ir.PredEqual != 0)
	case !known:
		return ir.NoValue
	case p == ir.ULT && c == 0:
		return b.Bool(false)
	}
	return b.foldConstants(o)
}

func (b *Builder) foldReinterpretation(o *Operation) ir.Value {
	if o.Op == ir.OpBitcast && b.Op(o.Args[0]) == ir.OpBitcast && b.Type(b.Arg(o.Args[0], 0)).IsVector() && o.Type.IsVector() {
		o.Args[0] = b.Arg(o.Args[0], 0)
	}
	switch n := b.Node(o.Args[0]); {
	case n.Type == o.Type:
		return o.Args[0]
	case n.Op == ir.OpUndef:
		return b.Undef(o.Type)
	case n.Op != ir.OpConst:
		return ir.NoValue
	case n.Aux == 0, n.Type.Bits() == o.Type.Bits(), !n.Type.IsVector() && !o.Type.IsVector():
		return b.Const(o.Type, n.Aux)
	}
	return ir.NoValue
}

// foldExtract finds a lane of a constant, or of a vector that was just put together.
func (b *Builder) foldExtract(t ir.Type, vector, index ir.Value) ir.Value {
	exact := t == b.Type(vector).Elem() // otherwise the lane was truncated on its way in
	for range b.Type(vector).Lanes() {
		if b.Op(vector) != ir.OpInsertElement || b.Arg(vector, 2) == index {
			break
		}
		vector = b.Arg(vector, 0)
	}
	switch op := b.Op(vector); {
	case b.IsConstant(vector):
		return b.Const(t, b.Node(b.Member(vector, int(b.Node(index).Aux))).Aux)
	case op == ir.OpInsertElement && exact && b.Arg(vector, 2) == index:
		return b.Arg(vector, 1)
	case op == ir.OpSplat && exact:
		return b.Arg(vector, 0)
	}
	return ir.NoValue
}
