package ir

import (
	"slices"
	"testing"
)

// recorded builds sum = x + 1; record(sum); twice = sum + sum; ret twice.
func recorded() (f *Func, sum, twice, ret Value) {
	f = new(Func)
	f.Reset(new(Module), nil)
	b := Builder{Func: f, At: f.AppendBlock()}
	sum = b.Apply(OpAdd, f.NewParam(I32), f.Const(I32, 1))
	f.AddRecord(Record{Subject: 7, Values: []Value{sum}}, b.At, NoValue)
	twice = b.Apply(OpAdd, sum, sum)
	return f, sum, twice, b.Emit(OpRet, Void, 0, twice)
}

func wantRecordBefore(t *testing.T, f *Func, want Value) {
	t.Helper()
	var holders []Value
	for v := range Value(f.NumValues()) {
		for range f.Records(v) {
			holders = append(holders, v)
		}
	}
	if !slices.Equal(holders, []Value{want}) {
		t.Errorf("the record stands before %v, want %v", holders, want)
	}
}

func TestRecordsKeepTheirPlace(t *testing.T) {
	f, sum, twice, ret := recorded()
	wantRecordBefore(t, f, twice)

	b := f.BuilderBefore(twice)
	shift := b.Apply(OpShl, sum, f.Const(I32, 1))
	wantRecordBefore(t, f, shift)

	f.SplitBlock(shift)
	wantRecordBefore(t, f, shift)

	f.Erase(shift)
	f.Unlink(twice)
	wantRecordBefore(t, f, ret)
}

func TestRecordsFollowTheirValues(t *testing.T) {
	f, sum, twice, _ := recorded()
	b := f.BuilderBefore(sum)
	same := b.Apply(OpSub, f.Params[0], f.Const(I32, 1<<32-1))
	f.ReplaceUses(sum, same)
	f.Erase(sum)
	f.Erase(twice)
	f.Erase(same)
	if got := f.Resolve(sum); got != same {
		t.Errorf("the sum resolves to %v, want %v", got, same)
	}
	if op, args := f.Former(same); op != OpSub || len(args) != 2 || args[0] != f.Params[0] {
		t.Errorf("the erased difference was %v of %v", op, args)
	}
	f.Disown(same)
	if f.Resolve(sum) != NoValue {
		t.Error("a disowned value still resolves")
	}
}

func TestBlurredVariablesAreUnknown(t *testing.T) {
	f, _, _, ret := recorded()
	f.BlurRecords(f.Entry(), f.SplitBlock(ret))
	wantRecordBefore(t, f, ret)
	for r := range f.Records(ret) {
		if r.Subject != 7 || len(r.Values) != 0 {
			t.Errorf("the record is %+v", r)
		}
	}
}
