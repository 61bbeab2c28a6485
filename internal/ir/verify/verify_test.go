package verify_test

import (
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
)

// The faults that text can have are tested with the reader. These are the ones that only a pass can make.
func TestFindsWhatPassesBreak(t *testing.T) {
	file, err := irparse.Parse(`define i32 @f(i32 %x, i1 %c) {
	entry:
	  %sum = add i32 %x, 1
	  br i1 %c, label %then, label %join
	then:
	  br label %join
	join:
	  %phi = phi i32 [ %x, %entry ], [ %sum, %then ]
	  ret i32 %phi
	}`, irparse.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := new(ir.Func)
	first := func(block int) ir.Value { return f.Block(f.Order[block]).First }
	for _, test := range []struct {
		message string
		fineDAG bool
		damage  func()
	}{
		{"has been deleted", false, func() { f.Erase(first(0)) }},
		{"one terminator", false, func() { f.Erase(f.Terminator(f.Order[2])) }},
		{"one entry for each branch", false, func() { f.AppendArg(first(2), f.Params[0]) }},
		{"number of successors", false, func() { f.RemoveEdge(f.Entry(), 1) }},
		{"an edge is missing", false, func() { f.Order = f.Order[:2] }},
		{"not defined on every path", false, func() { f.SetArg(first(0), 0, first(2)) }},
		{"must have one type", true, func() { f.SetArg(first(0), 1, f.Params[1]) }},
		{"only in a DAG", true, func() { f.Node(first(0)).Op = ir.OpMulHiU }},
	} {
		if err := file.NewBodyReader().Read(file.Module.Globals[0], f); err != nil {
			t.Fatal(err)
		}
		var v verify.Verifier
		if err := v.Func(f); err != nil {
			t.Fatal(err)
		}
		test.damage()
		if err := v.Func(f); err == nil || !strings.Contains(err.Error(), test.message) {
			t.Errorf("got %v, want %q", err, test.message)
		}
		if err := v.DAG(f); (err == nil) != test.fineDAG {
			t.Errorf("%s: as a DAG, got %v", test.message, err)
		}
	}
}
