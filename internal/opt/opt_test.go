package opt

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/check/irgen"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt/loop"
	"github.com/gollc/gollc/internal/opt/vectorize"
	"github.com/gollc/gollc/internal/rewrite"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first program")
	programs  = flag.Uint64("programs", 120, "how many programs to check")
	eachPass  = flag.Bool("each-pass", true, "interpret after each pass, and not only at the end")
)

var featureSets = [...]irgen.Features{
	irgen.Source | irgen.Heap, irgen.Source | irgen.Exceptions, irgen.Source, irgen.Source | irgen.Heap | irgen.Exceptions,
	irgen.Allocas | irgen.Calls | irgen.Aggregates, irgen.Source | irgen.Heap, irgen.Source | irgen.Exceptions, irgen.Portable,
}

func TestPassesKeepTheResultsOfGeneratedPrograms(t *testing.T) {
	control, functions := &rewrite.Control{Options: rewrite.Options{Stats: true}}, 0
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		c := irgen.Generate(seed, irgen.Options{Features: featureSets[seed%uint64(len(featureSets))]})
		level := [...]Level{O2, O2, O3, O1, Os}[seed%5]
		functions += len(c.Functions)
		if check(c, level, control, *eachPass) != nil {
			c = irgen.Shrink(c, func(c *irgen.Case) bool { return check(c, level, nil, false) != nil })
			t.Fatalf("seed %d: %v", seed, check(c, level, nil, true))
		}
	}
	t.Log(functions, "functions;", control.Counts)
	for _, name := range Rewrites {
		if control.Counts[name] == 0 && *programs >= 120 && !slices.Contains(loop.Rewrites, name) && !slices.Contains(vectorize.Rewrites, name) { // package loopgen checks those
			t.Errorf("%s never fired", name)
		}
	}
}

// trial is a program on its way through the optimiser, with the latest form of each function.
type trial struct {
	*irgen.Case
	entry  *ir.Global
	want   []byte
	bodies map[*ir.Global]*ir.Func
	err    error
}

// check optimises a program, and verifies and interprets it at the end or after each pass.
func check(c *irgen.Case, level Level, control *rewrite.Control, eachPass bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil && *programs > 1 {
			err = fmt.Errorf("%v; -programs 1 shows where", cause)
		} else if cause != nil {
			panic(cause)
		}
	}()
	want, err := c.Expected()
	file, parseErr := irparse.Parse(c.Text(), irparse.Options{})
	if err := errors.Join(err, parseErr); err != nil {
		return err
	}
	m, reader := file.Module, file.NewBodyReader()
	p, t := NewProgram(m, Options{Level: level}), trial{Case: c, entry: m.ByName[c.Name], want: want, bodies: map[*ir.Global]*ir.Func{}}
	for _, g := range slices.DeleteFunc(slices.Clone(m.Globals), func(g *ir.Global) bool { return !hasBody(g) }) {
		t.bodies[g] = &ir.Func{}
		if err := reader.Read(g, t.bodies[g]); err != nil {
			return err
		}
	}
	o, f, fired := Optimizer{Program: p, Control: control}, &ir.Func{}, 0
	if eachPass {
		o.Observe = func(pass Pass, f *ir.Func) {
			t.accept(f, pass.String(), control == nil || control.Fired() > fired)
			if control != nil {
				fired = control.Fired()
			}
		}
	}
	for batch := p.ToSurvey(); len(batch) > 0; batch = p.ToSurvey() {
		for _, g := range batch {
			copyBody(f, t.bodies[g])
			o.Survey(f)
		}
	}
	for batch := p.ToSimplify(); len(batch) > 0; batch = p.ToSimplify() {
		for _, g := range batch {
			o.Simplify(g, f)
		}
	}
	for _, g := range m.Globals {
		if hasBody(g) && p.IsNeeded(g) {
			o.Finish(g, f)
			t.accept(f, "all", false)
		}
	}
	t.accept(t.bodies[t.entry], "all", true)
	return t.err
}

func copyBody(to, from *ir.Func) { new(ir.Unpacker).Unpack(new(ir.Packer).Pack(from), to) }

// accept takes the new form of a function.
func (t *trial) accept(f *ir.Func, pass string, interpret bool) {
	if t.err != nil {
		return
	}
	before, after := t.bodies[f.Global], &ir.Func{}
	copyBody(after, f)
	t.bodies[f.Global] = after
	err := new(verify.Verifier).Func(f)
	if err == nil && interpret {
		var got []byte
		if got, err = t.Run(t.bodies[t.entry], func(g *ir.Global) *ir.Func { return t.bodies[g] }); err == nil && !bytes.Equal(got, t.want) {
			err = fmt.Errorf("the result is %x and should be %x", got, t.want)
		}
	}
	if err != nil {
		t.err = fmt.Errorf("after %s: %w\n%s\n%s", pass, err, printer.Dump(before), printer.Dump(after))
	}
}
