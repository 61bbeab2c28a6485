// Package rewritetest checks rewrites by building small functions, rewriting them, and running
// both versions in the interpreter. The result must refine the original on every input tried.
package rewritetest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/rewrite"
)

// BufferSize is the size of the memory behind a [Draft.Buffer].
const BufferSize = 64

// A function's inputs are enumerated if it has no more than maxInputs, and otherwise sampled.
const (
	maxInputs     = 20000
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
	p.test(t, build, count, mustFire)
}

func (p Pass) test(t *testing.T, build func(*Draft), samples int, mustFire []rewrite.Name) {
	t.Helper()
	c := newChecker(p)
	if err := c.checkAll(build, samples); err != nil {
		t.Fatal(err)
	}
	for _, name := range mustFire {
		if c.control.Counts[name] == 0 {
			t.Errorf("%s never fired; these did: %v", name, c.control.Counts)
		}
	}
	t.Logf("%d functions changed, %d runs compared: %v", c.changed, c.runs, c.control.Counts)
}

type checker struct {
	Pass
	module        ir.Module
	before, after ir.Func
	control       rewrite.Control
	verifier      verify.Verifier
	interpreter   interp.Checker
	random        *rand.Rand
	changed, runs int
	roundsFreely  bool // the change may round differently, which the interpreter cannot judge
}

func newChecker(p Pass) *checker {
	c := &checker{Pass: p, random: rand.New(rand.NewPCG(1, 2))}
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
		err = fmt.Errorf("the rewrites never settle: %v", slices.Sorted(maps.Keys(c.control.Counts)))
	case c.DAG:
		err = c.verifier.DAG(&c.after)
	default:
		err = c.verifier.Func(&c.after)
	}
	if err == nil && !c.roundsFreely {
		err = c.compare(d, choices.random != nil)
	}
	if err != nil {
		return fmt.Errorf("%w\nbefore:\n%s\nafter:\n%s", err, printer.Dump(&c.before), printer.Dump(&c.after))
	}
	return nil
}

func (c *checker) compare(d *Draft, sample bool) error {
	inputs := &chooser{}
	if sample || countInputs(d) > maxInputs {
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
