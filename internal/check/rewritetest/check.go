// Package rewritetest checks rewrites by building small functions, rewriting them, and running
// both versions in the interpreter. The result must refine the original on every input tried.
package rewritetest

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/rewrite"
)

// BufferSize is the size of the memory behind a [Draft.Buffer].
const BufferSize = 64

// The flags of a longer run.
var (
	scale  = flag.Int("scale", 1, "sample so many times as many functions")
	seed   = flag.Uint64("seed", 1, "the seed of the samples")
	proves = flag.Bool("prove", false, "have z3 compare each pair of functions too")
)

// A function's inputs are enumerated if there are few, and otherwise sampled. Few means less for a
// function that is itself a sample.
const (
	maxInputs     = 20000
	fewInputs     = 300
	sampledInputs = 24
)

// Pass is the code under test.
type Pass struct {
	// Run rewrites f, and returns the engine that did it.
	Run func(f *ir.Func, control *rewrite.Control) *rewrite.Engine
	// DAG says that f is a DAG, whose parameters are never poison.
	DAG bool
	// Layout is the module's data layout.
	Layout string
	// Target gives the meaning of a target's own opcodes; see [interp.Machine].
	Target func(f *ir.Func, v ir.Value, args []interp.Value) interp.Value
}

// Enumerate checks every function that build can make. Each of the named rewrites must fire.
func (p Pass) Enumerate(t *testing.T, build func(*Draft), mustFire ...rewrite.Name) {
	t.Helper()
	p.test(t, build, 0, mustFire)
}

// Sample is like Enumerate for count functions, chosen at random from a fixed seed.
func (p Pass) Sample(t *testing.T, count int, build func(*Draft), mustFire ...rewrite.Name) {
	t.Helper()
	p.test(t, build, count**scale, mustFire)
}

func (p Pass) test(t *testing.T, build func(*Draft), samples int, mustFire []rewrite.Name) {
	t.Helper()
	c := newChecker(p)
	if *proves && !p.DAG {
		var err error
		if c.solver, err = smt.Start(); err != nil {
			t.Fatal(err)
		}
		defer c.solver.Close()
	}
	if err := c.checkAll(build, samples); err != nil {
		t.Fatal(err)
	}
	for _, name := range mustFire {
		if c.control.Counts[name] == 0 {
			t.Errorf("%s never fired; these did: %v", name, c.control.Counts)
		}
	}
	t.Logf("%d functions changed, %d proved, %d runs compared: %v", c.changed, c.proved, c.runs, c.control.Counts)
}

type checker struct {
	Pass
	module        ir.Module
	before, after ir.Func
	control       rewrite.Control
	verifier      verify.Verifier
	interpreter   interp.Checker
	random        *rand.Rand
	solver        *smt.Solver // nil unless proofs are asked for
	changed, runs int
	proved        int
	roundsFreely  bool // the change may round differently, which the interpreter cannot judge
}

func newChecker(p Pass) *checker {
	c := &checker{Pass: p, random: rand.New(rand.NewPCG(*seed, 2))}
	layout, err := ir.ParseLayout(p.Layout)
	if err != nil {
		panic(err)
	}
	c.module.Freeze(layout)
	c.control.Stats = true
	var buffers [][]byte
	for range 2 {
		buffer := make([]byte, BufferSize)
		for i := range buffer {
			buffer[i] = byte(c.random.Uint32())
		}
		buffers = append(buffers, buffer)
	}
	c.interpreter.Before = interp.Machine{Buffers: buffers, Target: p.Target, MaxSteps: 100}
	c.interpreter.After = interp.Machine{Buffers: buffers, Target: p.Target, MaxSteps: 100}
	return c
}

// checkAll checks the given number of samples, or every function if that is 0.
func (c *checker) checkAll(build func(*Draft), samples int) error {
	choices := &chooser{}
	if samples > 0 {
		choices.random = c.random
	}
	for i := 1; ; i++ {
		if err := c.check(build, choices); err != nil || i == samples || !choices.advance() {
			return err
		}
	}
}

func (c *checker) draft(f *ir.Func, build func(*Draft), choices *chooser) *Draft {
	f.Reset(&c.module, &ir.Global{Kind: ir.GlobalFunction, Name: "f", Defined: true, Function: &ir.Function{Attrs: &ir.FuncAttrs{}}})
	d := &Draft{ir.Builder{Func: f, At: f.AppendBlock()}, choices, map[ir.Value]int{}}
	choices.replay()
	build(d)
	return d
}

// declare gives f's global the type that its body implies.
func (c *checker) declare(f *ir.Func) {
	result, params := ir.Void, []ir.Type{}
	for _, b := range f.Order {
		if last := f.Terminator(b); f.Op(last) == ir.OpRet && len(f.Args(last)) > 0 {
			result = f.Type(f.Arg(last, 0))
		}
	}
	for _, param := range f.Params {
		params = append(params, f.Type(param))
	}
	f.Global.Type = c.module.Types.Func(result, params, false)
	f.Global.Function = &ir.Function{Attrs: &ir.FuncAttrs{}, Params: make([]ir.ParamAttrs, len(params))}
}

func (c *checker) check(build func(*Draft), choices *chooser) error {
	c.draft(&c.after, build, choices)
	fired := c.control.Fired()
	engine := c.Run(&c.after, &c.control)
	if c.control.Fired() == fired {
		return nil
	}
	c.changed++
	d := c.draft(&c.before, build, choices)
	c.declare(&c.before)
	c.after.Global = c.before.Global
	var err error
	switch {
	case engine.Exhausted():
		err = fmt.Errorf("the rewrites never settle: %v", c.repeated(build, choices))
	case c.DAG:
		err = c.verifier.DAG(&c.after)
	default:
		err = c.verifier.Func(&c.after)
	}
	if err == nil && !c.roundsFreely {
		err = c.compare(d, choices.random != nil)
	}
	if err == nil && c.solver != nil {
		err = c.prove()
	}
	if err != nil {
		return fmt.Errorf("%w\nbefore:\n%s\nafter:\n%s", err, printer.Dump(&c.before), printer.Dump(&c.after))
	}
	return nil
}

// repeated rewrites a function again, and returns the rewrites that fire most.
func (c *checker) repeated(build func(*Draft), choices *chooser) []rewrite.Name {
	control := rewrite.Control{Options: rewrite.Options{Stats: true}}
	c.draft(&c.after, build, choices)
	c.Run(&c.after, &control)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(control.Counts)), func(name rewrite.Name) bool { return control.Counts[name] < 20 })
}

func (c *checker) prove() error {
	verdict, err := prove.Functions(c.solver, prove.Effort/100, &c.before, &c.after)
	switch verdict.Status {
	case prove.Proved:
		c.proved++
	case prove.Refuted:
		return errors.New("wrong " + verdict.Reason)
	}
	return err
}

func (c *checker) compare(d *Draft, sample bool) error {
	inputs := &chooser{}
	if count := countInputs(d); count > maxInputs || sample && count > fewInputs {
		inputs.random = c.random
	}
	for i := 1; ; i++ {
		args := d.arguments(inputs, !c.DAG)
		switch err := c.interpreter.Refines(&c.before, &c.after, args...); {
		case err == nil:
			c.runs++
		case !errors.Is(err, interp.ErrInconclusive) || !sample:
			return fmt.Errorf("on %v: %w", args, err)
		}
		if inputs.random != nil && i == sampledInputs || !inputs.advance() {
			return nil
		}
	}
}

func countInputs(d *Draft) float64 {
	count := 1.0
	for _, param := range d.Params {
		if _, isBuffer := d.buffers[param]; isBuffer {
			continue
		}
		t := d.Type(param)
		values := float64(t.Mask()) + 1
		if t.IsFloat() {
			values = float64(len(floatBoundaries(t)))
		}
		for range t.Lanes() {
			count *= values + 1
		}
	}
	return count
}
