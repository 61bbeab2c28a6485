package recurrence_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/irparse"
)

var numLoops = flag.Int("loops", 3000, "how many random loops to check")

// The counters have four bits, so that they often wrap. The function returns its trips, and its calls
// are places for what the analysis claims.
const template = `
declare void @count(i64)
declare void @holds(i1) memory(none) nounwind willreturn
declare void @fits(i4, i4) memory(none) nounwind willreturn
define i64 @f(i4 %a, i4 %b, i4 %c) PROGRESS {
entry:
  %guard = icmp PRED i4 INPUT, INPUT
  br i1 GUARD, label %before, label %skip
before:
  call void @count(i64 0)
  br label %header
header:
  %i = phi i4 [INPUT, %before], [%i.next, %latch]
  %j = phi i4 [INPUT, %before], [%j.next, %latch]
  %trips = phi i64 [0, %before], [%trips.next, %latch]
  %i.next = add FLAGS i4 %i, STEP
  %j.next = OTHER
  TEST1
  br i1 %test1, WAYS
latch:
  %trips.next = add i64 %trips, 1
  call void @holds(i1 true)
  call void @fits(i4 %i, i4 0)
  ENDING
done:
  ret i64 %trips
skip:
  ret i64 -1
}`

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// input favours the ends of both orders.
func (g generator) input() uint64 {
	return []uint64{0, 7, 8, 15, g.Uint64N(16), g.Uint64N(16)}[g.IntN(6)]
}

// loop fills in the template. What a word is replaced with may hold later words.
func (g generator) loop() string {
	comparison := func(name string) string {
		x, y := name+".x", name+".y"
		return g.pick(
			name+" = icmp PRED i4 COUNTER, LIMIT",
			name+" = icmp PRED i4 LIMIT, COUNTER",
			x+" = OFFSET FLAGS i4 COUNTER, STEP\n"+name+" = icmp PRED i4 "+x+", LIMIT",
			x+" = EXTEND i4 COUNTER to i6\n"+y+" = EXTEND i4 LIMIT to i6\n"+name+" = icmp PRED i6 "+x+", "+y)
	}
	text := template
	for _, word := range []struct {
		name string
		fill func() string
	}{
		{"ENDING", func() string {
			return g.pick("br label %header", "br label %header", comparison("%test2")+"\nbr i1 %test2, label %header, label %done")
		}},
		{"TEST1", func() string {
			both := comparison("%p") + "\n" + comparison("%q") + "\n%test1 = "
			return g.pick(comparison("%test1"), comparison("%test1"), both+g.pick("and i1 %p, %q", "select i1 %p, i1 true, i1 %q", "select i1 %p, i1 %q, i1 false"))
		}},
		{"OTHER", func() string {
			return g.pick("add FLAGS i4 %j, STEP", "sub FLAGS i4 %j, STEP", "lshr i4 %j, 1", "add FLAGS i4 %j, %c")
		}},
		{"WAYS", func() string { return g.pick("label %latch, label %done", "label %done, label %latch") }},
		{"OFFSET", func() string { return g.pick("add", "sub", "mul") }},
		{"EXTEND", func() string { return g.pick("zext", "sext", "zext nneg") }},
		{"COUNTER", func() string { return g.pick("%i", "%i.next") }},
		{"LIMIT", func() string { return g.pick("INPUT", "INPUT", "INPUT", "%j", "%j.next") }},
		{"INPUT", func() string { return g.pick("%a", "%b", "%a", "%b", "0", fmt.Sprint(g.IntN(16)-8)) }},
		{"STEP", func() string { return g.pick("1", "1", "-1", "2", fmt.Sprint(g.IntN(16)-8)) }},
		{"FLAGS", func() string { return g.pick("", "", "", "nsw", "nuw", "nuw nsw") }},
		{"PRED", func() string {
			return g.pick("", "", "", "samesign ") + g.pick("eq", "ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
		}},
		{"GUARD", func() string { return g.pick("true", "%guard") }},
		{"PROGRESS", func() string { return g.pick("", "mustprogress") }},
	} {
		for strings.Contains(text, word.name) {
			text = strings.Replace(text, word.name, word.fill(), 1)
		}
	}
	return text
}

func read(t *testing.T, text string) (f *ir.Func, named map[string]ir.Value) {
	file, err := irparse.Parse(text, irparse.Options{KeepText: true})
	f, named = &ir.Func{}, map[string]ir.Value{}
	if err == nil {
		err = file.NewBodyReader().Read(file.Module.ByName["f"], f)
	}
	if err != nil {
		t.Fatal(text, err)
	}
	for v := range ir.Value(f.NumValues()) {
		named[f.Name(v)] = v
	}
	return f, named
}

// claim puts the loop's count, a comparison that holds and a sum that fits into the function's calls.
func (g generator) claim(f *ir.Func, named map[string]ir.Value) recurrence.Trips {
	var forest nest.Forest
	var a recurrence.Analysis
	forest.Compute(f)
	a.Reset(&forest)
	loop := forest.Of(f.Node(named["i"]).Block)
	trips, holds := a.Trips(loop), f.Next(named["trips.next"])
	fits, b := f.Next(holds), f.BuilderBefore(holds)
	for range 8 {
		pred := []ir.Pred{ir.NE, ir.ULT, ir.ULE, ir.UGT, ir.UGE, ir.SLT, ir.SLE, ir.SGT, ir.SGE}[g.IntN(9)]
		if x, y := named[g.pick("i", "i.next", "j")], named[g.pick("a", "b", "j.next")]; a.Holds(loop.Latch, pred, x, y) {
			f.SetArg(holds, 1, b.Compare(pred, x, y))
		}
		reading, step := []recurrence.Reading{recurrence.Signed, recurrence.Unsigned}[g.IntN(2)], f.SignedConst(ir.Int(4), g.Int64N(7)-3)
		if args := []ir.Value{named["i"], step}; a.Fits(loop.Latch, ir.OpAdd, args, reading) {
			sum := b.Emit(ir.OpAdd, ir.Int(4), 0, args...)
			f.Node(sum).Flags = reading.Flag()
			f.SetArg(fits, 2, sum)
		}
	}
	if len(trips.Tests) > 0 {
		e, call := a.Before(loop), f.Block(loop.Preheader).First
		e.Builder = f.BuilderBefore(call)
		f.SetArg(call, 1, e.LeastCount(trips, ir.I64))
	}
	return *trips
}

// refute says how a run of the loop contradicts the claims, or returns "".
func refute(run interp.Outcome, trips *recurrence.Trips) string {
	actual := uint64(recurrence.Unbounded)
	if run.Status == interp.Returned {
		actual = run.Result.Bits.Uint64()
	}
	for _, e := range run.Events {
		first := e.Args[0]
		switch isDefined := first.State == interp.Defined; {
		case e.Name == "holds" && isDefined && first.Bits.IsZero():
			return "the comparison fails"
		case e.Name == "fits" && isDefined && e.Args[1].State != interp.Defined:
			return "the sum wraps"
		case e.Name != "count" || len(trips.Tests) == 0:
		case actual > trips.Max:
			return fmt.Sprintf("%d trips exceed the bound %d", actual, trips.Max)
		case trips.IsComplete && (!isDefined || first.Bits.Uint64() != actual), isDefined && first.Bits.Uint64() < actual:
			return fmt.Sprintf("%d trips are counted as %v", actual, first)
		}
	}
	return ""
}

func TestClaimsHoldWhenLoopsRun(t *testing.T) {
	counted := 0
	for seed := range uint64(*numLoops) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		text := g.loop()
		f, named := read(t, text)
		trips := g.claim(f, named)
		if trips.IsComplete {
			counted++
		}
		machine := interp.Machine{MaxSteps: 600} // two counters have only 256 states
		for range 16 {
			a, b, c := g.input(), g.input(), g.input()
			run := machine.Run(f, interp.Const(ir.Int(4), a), interp.Const(ir.Int(4), b), interp.Const(ir.Int(4), c))
			if run.Status == interp.Undefined || run.Status == interp.Exhausted && strings.Contains(text, "mustprogress") {
				continue
			}
			if fault := refute(run, &trips); fault != "" {
				t.Errorf("seed %d, with %d, %d and %d: %s\n%s", seed, a, b, c, fault, text)
				break
			}
		}
	}
	if counted < *numLoops/10 {
		t.Errorf("only %d loops were counted", counted)
	}
}
