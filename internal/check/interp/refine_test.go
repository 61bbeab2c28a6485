package interp

import (
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

type body func(b *ir.Builder, x, y ir.Value) ir.Value

func build(t ir.Type, compute body) *ir.Func {
	f := &ir.Func{}
	f.Reset(&ir.Module{}, nil)
	b := &ir.Builder{Func: f, At: f.AppendBlock()}
	b.Emit(ir.OpRet, ir.Void, 0, compute(b, f.NewParam(t), f.NewParam(t)))
	return f
}

func binary(op ir.Op, flags ir.Flags) body {
	return func(b *ir.Builder, x, y ir.Value) ir.Value {
		v := b.Apply(op, x, y)
		b.Node(v).Flags = flags
		return v
	}
}

func negatedReverse(flags ir.Flags) body {
	return func(b *ir.Builder, x, y ir.Value) ir.Value {
		return b.Apply(ir.OpFNeg, binary(ir.OpFSub, flags)(b, y, x))
	}
}

func TestRefines(t *testing.T) {
	first := func(_ *ir.Builder, x, _ ir.Value) ir.Value { return x }
	frozen := func(b *ir.Builder, x, _ ir.Value) ir.Value { return b.Apply(ir.OpFreeze, x) }
	logicalAnd := func(b *ir.Builder, x, y ir.Value) ir.Value { return b.Select(x, y, b.Bool(false)) }
	guardedFirst := func(b *ir.Builder, x, y ir.Value) ir.Value { b.Apply(ir.OpUDiv, x, y); return x }
	// In each pair the second refines the first, and not the other way round.
	for name, c := range map[string]struct {
		t            ir.Type
		loose, exact body
	}{
		"nsw":      {ir.Int(3), binary(ir.OpAdd, ir.NSW), binary(ir.OpAdd, 0)},
		"exact":    {ir.Vector(2, ir.Int(3)), binary(ir.OpLShr, ir.Exact), binary(ir.OpLShr, 0)},
		"freeze":   {ir.I32, first, frozen},
		"select":   {ir.I1, binary(ir.OpAnd, 0), logicalAnd},
		"division": {ir.I128, guardedFirst, first},
		"nsz":      {ir.Double, negatedReverse(ir.NSZ), binary(ir.OpFSub, 0)},
	} {
		values := []Value{PoisonOf(c.t)}
		for bits := range uint64(8) {
			values = append(values, Const(c.t, bits))
		}
		var checker Checker
		loose, exact, refuted := build(c.t, c.loose), build(c.t, c.exact), false
		for _, x := range values {
			for _, y := range values {
				if err := checker.Refines(loose, exact, x, y); err != nil {
					t.Errorf("%s: %v", name, err)
				}
				refuted = refuted || checker.Refines(exact, loose, x, y) != nil
			}
		}
		if !refuted {
			t.Errorf("%s: the wrong direction was accepted", name)
		}
	}
}

func TestNarrowAccessesOfTheDAG(t *testing.T) {
	f := build(ir.I64, func(b *ir.Builder, address, x ir.Value) ir.Value {
		b.Emit(ir.OpStore, ir.Void, uint64(ir.Mem(0).WithSize(1)), x, address)
		return b.Emit(ir.OpLoad, ir.I32, uint64(ir.MemSigned.WithSize(2)), address)
	})
	m := Machine{Buffers: [][]byte{{1, 0x82}}}
	if got := m.Run(f, BufferAddress(0), Const(ir.I64, 0x1234)); got.Result.String() != "0xffff8234" {
		t.Errorf("got %v", got)
	}
	if got := m.Run(f, advance(BufferAddress(0), 1), Const(ir.I64, 0)); got.Status != Undefined {
		t.Errorf("a load past the end gave %v", got)
	}
}

func BenchmarkRefines(b *testing.B) {
	before, after := build(ir.I32, binary(ir.OpAdd, ir.NSW)), build(ir.I32, binary(ir.OpAdd, 0))
	var checker Checker
	args := []Value{Const(ir.I32, 1), Const(ir.I32, 2)}
	for b.Loop() {
		if err := checker.Refines(before, after, args...); err != nil {
			b.Fatal(err)
		}
	}
}
