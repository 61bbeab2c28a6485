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
