package algebra

import (
	"testing"

	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

type draft = rewritetest.Draft

func oneOf[T any](d *draft, options ...T) T { return rewritetest.OneOf(d, options...) }

func pass() rewritetest.Pass {
	var e rewrite.Engine
	return rewritetest.Pass{Run: func(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
		e.Start(f, control, nil)
		e.Drain(func(v ir.Value) ir.Value { return Simplify(&e, v) })
		return &e
	}}
}

var binaryOps = []ir.Op{
	ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd,
	ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat,
}

// integerOperation applies any operation to what operand returns.
func integerOperation(d *draft, t ir.Type, operand func() ir.Value) ir.Value {
	switch d.Pick(7) {
	case 0:
		return d.Compare(oneOf(d, rules.Preds(ir.OpICmp)...), operand(), operand())
	case 1:
		return d.Apply(oneOf(d, ir.OpAbs, ir.OpCtpop, ir.OpCtlz, ir.OpCttz, ir.OpBitReverse), operand())
	case 2:
		return d.Apply(oneOf(d, ir.OpFShl, ir.OpFShr), operand(), operand(), operand())
	case 3:
		return d.Resize(oneOf(d, ir.OpZExt, ir.OpSExt), operand(), t.WithElem(oneOf(d, ir.Int(2), ir.Int(40), ir.I128)))
	case 4:
		return d.Emit(oneOf(d, ir.OpSCmp, ir.OpUCmp), t.WithElem(ir.I8), 0, operand(), operand())
	case 5:
		return d.Emit(ir.OpSAddWithOverflow+ir.Op(d.Pick(6)), d.Module.Types.Struct(t, t.WithElem(ir.I1)), 0, operand(), operand())
	}
	return d.Apply(oneOf(d, binaryOps...), operand(), operand())
}

func TestFoldIntegers(t *testing.T) {
	pass().Enumerate(t, func(d *draft) {
		typ := oneOf(d, ir.I1, ir.Int(3))
		d.Return(integerOperation(d, typ, func() ir.Value { return d.AnyConst(typ) }))
	}, "fold-constants")
	pass().Sample(t, 6000, func(d *draft) {
		typ := oneOf(d, ir.I8, ir.I32, ir.I64, ir.I128, ir.Vector(2, ir.I16))
		lane := func() ir.Value {
			switch d.Pick(10) {
			case 0:
				return d.Poison(typ.Elem())
			case 1:
				return d.Undef(typ.Elem())
			}
			return d.WideConst(typ.Elem(), []uint64{d.Bits(ir.I64), d.Bits(ir.I64)})
		}
		d.Return(integerOperation(d, typ, func() ir.Value {
			if typ.IsVector() {
				return d.Aggregate(typ, []ir.Value{lane(), lane()})
			}
			return lane()
		}))
	}, "fold-constants", "spread-poison", "choose-undef")
}

func TestFoldFloats(t *testing.T) {
	pass().Sample(t, 6000, func(d *draft) {
		typ := oneOf(d, ir.Float, ir.Double, ir.Half)
		x, y := d.AnyConst(typ), d.AnyConst(typ)
		switch d.Pick(6) {
		case 0:
			d.Return(d.Compare(oneOf(d, rules.Preds(ir.OpFCmp)...), x, y))
		case 1:
			d.Return(d.Apply(oneOf(d, ir.OpFNeg, ir.OpFAbs, ir.OpSqrt, ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRound), x))
		case 2:
			d.Return(d.Cast(oneOf(d, ir.OpFPToSI, ir.OpFPToUI), x, oneOf(d, ir.I8, ir.I64)))
		case 3:
			d.Return(d.Cast(oneOf(d, ir.OpSIToFP, ir.OpUIToFP), d.AnyConst(oneOf(d, ir.I1, ir.I32, ir.I64)), typ))
		case 4:
			d.Return(d.Cast(ir.OpFPTrunc, d.Cast(ir.OpFPExt, x, ir.Double), ir.Float))
		default:
			d.Return(d.Apply(oneOf(d, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpCopySign), x, y))
		}
	}, "fold-constants")
}

// Every chain of two operations under a mask, a shift or a comparison, at three bits.
func TestKnownAndDemandedBits(t *testing.T) {
	pass().Enumerate(t, func(d *draft) {
		typ := ir.Int(3)
		x := d.Apply(oneOf(d, ir.OpAnd, ir.OpOr, ir.OpAShr), d.Param(typ), d.AnyConst(typ))
		x = d.AnyFlags(d.Apply(oneOf(d, binaryOps[:17]...), x, d.AnyConst(typ)))
		if d.Maybe() {
			d.Return(d.Compare(oneOf(d, ir.EQ, ir.ULT, ir.SGT), x, d.AnyConst(typ)))
		} else {
			d.Return(d.Apply(oneOf(d, ir.OpAnd, ir.OpOr, ir.OpShl, ir.OpLShr), x, d.AnyConst(typ)))
		}
	}, "all-bits-known", "redundant-mask", "compare-decided", "undemanded-operation", "undemanded-sign")
}

func TestExpressions(t *testing.T) {
	pass().Sample(t, 20000, func(d *draft) {
		x := rewritetest.Expressions{Draft: d, Widths: []ir.Type{ir.Int(4), ir.I8, ir.I64}}
		d.Return(x.Value(oneOf(d, ir.I1, ir.Int(4), ir.I8, ir.I64), 4))
	}, "constant-to-right", "merge-duplicate", "select-decided")
}

// A loop of two turns, whose phi may be trivial or dead and whose branch may be negated.
func TestPhisAndBranches(t *testing.T) {
	pass().Enumerate(t, func(d *draft) {
		typ := ir.Int(2)
		x := d.Param(typ)
		loop, exit := d.AppendBlock(), d.AppendBlock()
		d.Jump(loop)
		d.MoveToEnd(loop)
		done := d.Emit(ir.OpPhi, ir.I1, 0, d.Bool(false), d.Bool(true))
		phi := d.Emit(ir.OpPhi, typ, 0, oneOf(d, x, d.Const(typ, 1), d.Undef(typ), d.Poison(typ)), ir.NoValue)
		d.SetArg(phi, 1, oneOf(d, x, phi, d.Const(typ, 1), d.Undef(typ), d.Poison(typ), d.Apply(ir.OpAdd, phi, x)))
		d.Branch(d.Apply(ir.OpXor, done, d.Bool(true)), loop, exit)
		d.MoveToEnd(exit)
		d.Return(oneOf(d, phi, x))
	}, "phi-of-one-value", "dead-phi-cycle", "invert-branch")
}
