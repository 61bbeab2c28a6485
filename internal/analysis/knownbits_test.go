package analysis_test

import (
	"testing"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// claim rewrites the returned value in ways that change nothing only if the analyses are right.
func claim(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
	ret := f.Terminator(f.Entry())
	b, v := f.BuilderBefore(ret), f.Arg(ret, 0)
	t, known, spare := f.Type(v), analysis.KnownBits(f, v), uint64(analysis.SignBits(f, v)-1)
	if spare > 0 && control.Allow("sign-bits", f, v) {
		v = b.Apply(ir.OpAShr, b.Apply(ir.OpShl, v, f.Const(t, spare)), f.Const(t, spare))
	}
	if known != (analysis.Known{}) && control.Allow("known-bits", f, v) {
		v = b.Apply(ir.OpOr, b.Apply(ir.OpAnd, v, f.Const(t, ^known.Zero)), f.Const(t, known.One))
	}
	f.SetArg(ret, 0, v)
	var e rewrite.Engine
	e.Start(f, control, nil)
	return &e
}

var claims = rewritetest.Pass{Run: claim, DAG: true}

func TestKnownBitsOfEachOperation(t *testing.T) {
	claims.Enumerate(t, func(d *rewritetest.Draft) {
		typ := ir.Int(3)
		operand := func() ir.Value { // each bit is zero, one or unknown
			var unknown, ones uint64
			for bit := range typ.Bits() {
				state := uint64(d.Pick(3))
				unknown, ones = unknown|state>>1<<bit, ones|state&1<<bit
			}
			return d.Apply(ir.OpOr, d.Apply(ir.OpAnd, d.Param(typ), d.Const(typ, unknown)), d.Const(typ, ones))
		}
		op := rewritetest.OneOf(d, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpMulHiU, ir.OpUDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr,
			ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax)
		d.Return(d.Apply(op, operand(), operand()))
	}, "known-bits", "sign-bits")
}

func TestKnownBitsOfExpressions(t *testing.T) {
	claims.Sample(t, 10000, func(d *rewritetest.Draft) {
		x := rewritetest.Expressions{Draft: d, Widths: []ir.Type{ir.I32, ir.I64}, DAG: true}
		access := ir.Mem(0).WithSize(1<<d.Pick(3)) | rewritetest.OneOf(d, 0, ir.MemSigned)
		x.Add(d.Emit(ir.OpLoad, ir.I32, uint64(access), d.Buffer(ir.I64)))
		v := x.Value(rewritetest.OneOf(d, ir.I32, ir.I64), 3)
		if d.Pick(8) == 0 {
			v = d.Apply(rewritetest.OneOf(d, ir.OpBSwap, ir.OpCtpop, ir.OpCtlz, ir.OpCttz), v)
		}
		d.Return(v)
	}, "known-bits", "sign-bits")
}
