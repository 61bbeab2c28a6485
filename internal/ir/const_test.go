package ir

import "testing"

func TestConstantTableOutgrowsLeavesThatWereNotInterned(t *testing.T) {
	var f Func
	f.Reset(&Module{}, nil)
	for i := range uint64(5000) {
		f.NewNode(OpGlobal, Ptr, i)
	}
	first := f.Const(I32, 0)
	for i := range uint64(200) {
		f.Const(I32, i)
	}
	if f.Const(I32, 0) != first {
		t.Error("zero was made twice")
	}
}

func TestEqualLargeNumbersOfTheModuleMakeASplat(t *testing.T) {
	var m Module
	f, pair := &m.Consts, Vector(2, I32)
	f.Reset(&m, nil)
	splat := f.Aggregate(pair, []Value{f.Const(I32, 100_000), f.Const(I32, 100_000)})
	if n := f.Node(splat); n.Op != OpConst || n.Aux != 100_000 {
		t.Errorf("equal lanes gave %+v", *n)
	}
	if mixed := f.Aggregate(pair, []Value{f.Const(I32, 100_000), f.Const(I32, 100_001)}); f.Op(mixed) != OpAggregate {
		t.Errorf("unequal lanes gave %+v", *f.Node(mixed))
	}
}
