package rewrite

import (
	"regexp"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

// chain returns a function that negates its parameter n times, at positions 1 to n.
func chain(n int) *ir.Func {
	f := &ir.Func{}
	f.Reset(&ir.Module{}, nil)
	b := ir.Builder{Func: f, At: f.AppendBlock()}
	v := f.NewParam(ir.Float)
	for i := range n {
		b.Origin = f.NewSite(ir.Site{Pos: ir.Pos(i + 1)})
		v = b.Apply(ir.OpFNeg, v)
	}
	b.Emit(ir.OpRet, ir.Void, 0, v)
	return f
}

// strip removes every fneg that it may, and returns how many instructions are left.
func strip(f *ir.Func, control *Control) int {
	var e Engine
	e.Start(f, control, nil)
	e.Drain(func(v ir.Value) ir.Value {
		if e.Op(v) != ir.OpFNeg {
			return ir.NoValue
		}
		if !e.Fire("strip") {
			return e.Keep("strip", "not allowed")
		}
		return e.Arg(v, 0)
	})
	return len(slices.Collect(f.Instrs(f.Entry())))
}

func TestControl(t *testing.T) {
	for _, test := range []struct {
		options Options
		fired   int
	}{
		{Options{}, 3},
		{Options{Disabled: []Name{"other"}}, 3},
		{Options{Disabled: []Name{"strip"}}, 0},
		{Options{Limited: true, Limit: 2}, 2},
		{Options{Limited: true}, 0},
	} {
		control := Control{Options: test.options}
		control.Stats = true
		if left := strip(chain(3), &control); left != 4-test.fired || control.Counts["strip"] != test.fired {
			t.Errorf("%+v: %d instructions left after %v", test.options, left, control.Counts)
		}
	}
	if left := strip(chain(3), nil); left != 1 {
		t.Errorf("%d instructions left without a Control", left)
	}
}

func TestRemarks(t *testing.T) {
	control := Control{Options: Options{Remarks: regexp.MustCompile("^str"), Limited: true, Limit: 1}}
	strip(chain(2), &control)
	want := []Remark{{"strip", 1, ""}, {"strip", 2, "not allowed"}}
	if got := control.TakeRemarks(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	control.Remarks = regexp.MustCompile("other")
	strip(chain(2), &control)
	if got := control.TakeRemarks(); len(got) != 0 {
		t.Errorf("got %v from a pattern that matches no name", got)
	}
}

func TestRewritesThatUndoEachOtherEnd(t *testing.T) {
	var e Engine
	e.Start(chain(3), nil, nil)
	e.Drain(func(v ir.Value) ir.Value {
		if e.Op(v) == ir.OpFNeg && e.Fire("again") {
			return e.Apply(ir.OpFNeg, e.Arg(v, 0))
		}
		return ir.NoValue
	})
	if !e.Exhausted() {
		t.Error("the run ended with fuel to spare")
	}
}

func TestLongDeadChain(t *testing.T) {
	f := chain(1_000_000)
	f.SetArg(f.Terminator(f.Entry()), 0, f.Params[0])
	if left := strip(f, &Control{Options: Options{Limited: true}}); left != 1 {
		t.Errorf("%d instructions left", left)
	}
}
