package rewritetest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// How thoroughly a rule is checked.
const (
	smallWidth  = 4   // every instance is checked at this width and below
	ruleSamples = 400 // instances at real widths; a rule that has not fired by then gets more rounds
	maxRounds   = 200
)

// RuleSet is the rules of one package, with what rulegen made of them.
type RuleSet struct {
	Dir    string // holds the *.rules files; "" for the test's own package
	Apply  func(*rewrite.Engine, ir.Value) ir.Value
	Names  []rewrite.Name
	DAG    bool                                                           // as in [Pass]
	Target func(f *ir.Func, v ir.Value, args []interp.Value) interp.Value // likewise
}

// Test checks that the generated file is up to date, and that every rule fires and is right.
func (s RuleSet) Test(t *testing.T) {
	t.Helper()
	dir := filepath.Clean(s.Dir)
	want, err := rules.Generate(dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(dir, rules.GeneratedFile)); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s is out of date: run go generate", rules.GeneratedFile)
	}
	all, err := rules.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range all {
		t.Run(rule.Name, func(t *testing.T) {
			t.Parallel()
			coverage, err := s.Check(rule)
			if err != nil {
				t.Fatalf("%s: %s: %v", rule.Place, rule.Text, err)
			}
			t.Logf("%s: %+v", rule.Text, coverage)
		})
	}
}

// Coverage says how many instances of a rule fired, and how many runs compared them.
type Coverage struct{ Exhaustive, Sampled, Runs int }

// everythingLegal lets the rules of a DAG fire at any width.
type everythingLegal struct{}

func (everythingLegal) Legal(ir.Op, ir.Type) bool { return true }

// Check builds instances of a rule's pattern and applies the generated matcher to each, with the
// rules of other names disabled.
func (s RuleSet) Check(rule *rules.Rule) (Coverage, error) {
	if name := rule.Repeats(); name != "" && !s.DAG {
		return Coverage{}, fmt.Errorf("the result uses %s more often than the pattern, which is wrong for undef", name)
	}
	engine := rewrite.Engine{IgnoreProfit: true}
	var legality rewrite.Legality
	if s.DAG {
		legality = everythingLegal{}
	}
	c := newChecker(Pass{DAG: s.DAG, Target: s.Target, Layout: "n8:16:32:64", Run: func(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
		engine.Start(f, control, legality)
		engine.Visit(f.Arg(f.Terminator(f.Entry()), 0), func(v ir.Value) ir.Value { return s.Apply(&engine, v) })
		return &engine
	}})
	c.control.Disabled = slices.DeleteFunc(slices.Clone(s.Names), func(n rewrite.Name) bool { return string(n) == rule.Name })

	err := c.checkAll(instances(rule, smallTypes), 0)
	coverage := Coverage{Exhaustive: c.changed}
	if err == nil && c.inputsSampled {
		err = errors.New("the rule has too many variables to check exhaustively")
	}
	for round := 0; err == nil && round < maxRounds && c.changed < coverage.Exhaustive+20; round++ {
		err = c.checkAll(instances(rule, realTypes), ruleSamples)
	}
	if err == nil && c.changed == 0 {
		err = errors.New("the rule never fired")
	}
	coverage.Sampled, coverage.Runs = c.changed-coverage.Exhaustive, c.runs
	return coverage, err
}

// palette is the types that an instance may use.
type palette struct {
	ints, floats []ir.Type
	lanes        []int // 0 for a scalar
}

var (
	smallTypes = palette{[]ir.Type{ir.I1, ir.Int(2), ir.Int(3), ir.Int(smallWidth)}, []ir.Type{ir.Half}, []int{0}}
	realTypes  = palette{
		[]ir.Type{ir.I1, ir.Int(5), ir.Int(7), ir.I8, ir.I16, ir.I32, ir.I32, ir.Int(33), ir.I64, ir.I64},
		[]ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double},
		[]int{0, 0, 0, 2},
	}
)

// instance is one way of filling in a pattern.
type instance struct {
	*Draft
	types map[*rules.Type]ir.Type
	named map[string]ir.Value
}

func instances(rule *rules.Rule, p palette) func(*Draft) {
	return func(d *Draft) {
		in := instance{d, map[*rules.Type]ir.Type{}, map[string]ir.Value{}}
		lanes := OneOf(d, p.lanes...)
		for _, t := range rule.Types {
			lane := ir.I1
			if t.Kind == rules.Float || t.Kind == rules.Any && d.random != nil && d.Pick(4) == 0 {
				lane = OneOf(d, p.floats...)
			} else if t.Kind != rules.Bool {
				lane = OneOf(d, p.ints...)
			}
			if in.types[t] = lane; lanes > 0 {
				in.types[t] = ir.Vector(lanes, lane)
			}
		}
		if in.wellTyped(rule) {
			d.Return(in.build(rule.Pattern))
		} else {
			d.Return(d.Param(ir.I1))
		}
	}
}

func (in instance) wellTyped(rule *rules.Rule) bool {
	ok := !slices.ContainsFunc(rule.Casts, func(c [2]*rules.Type) bool { return in.types[c[0]].Bits() >= in.types[c[1]].Bits() })
	rule.Pattern.Walk(func(t *rules.Term) {
		typ := in.types[t.Type]
		if t.Op == ir.OpBSwap && typ.Bits()%16 != 0 || t.Op == ir.OpSExtInReg && typ.Bits() < max(2, int(t.Aux)+1) ||
			t.Form == rules.FloatLiteral && !typ.IsFloat() {
			ok = false
		}
	})
	return ok
}

func (in instance) build(t *rules.Term) ir.Value {
	v, typ := in.named[t.Name], in.types[t.Type]
	switch {
	case v != ir.NoValue:
	case t.Form == rules.Variable && t.Analysed && typ.IsInt():
		v = in.partlyKnown(typ)
	case t.Form == rules.Variable:
		v = in.Param(typ)
	case t.Form == rules.Literal:
		v = in.Const(typ, t.Bits)
	case t.Form == rules.FloatLiteral:
		v = in.Const(typ, rewrite.FloatBits(typ, t.Bits))
	case t.Form == rules.Operation:
		v = in.buildOperation(t)
	default:
		v = in.AnyConst(typ) // the matcher picks out the right value of a computed constant
	}
	if t.Name != "" {
		in.named[t.Name] = v
	}
	return v
}

// partlyKnown gives the analyses something to find.
func (in instance) partlyKnown(t ir.Type) ir.Value {
	return in.Apply(OneOf(in.Draft, ir.OpAnd, ir.OpLShr, ir.OpAShr), in.Param(t), in.AnyConst(t))
}

func (in instance) buildOperation(t *rules.Term) ir.Value {
	var args []ir.Value
	for _, arg := range t.Args {
		args = append(args, in.build(arg))
	}
	aux, typ := t.Aux, in.types[t.Type]
	compares := t.Op == ir.OpICmp || t.Op == ir.OpFCmp
	switch {
	case t.AuxName != "" && compares:
		aux = uint64(OneOf(in.Draft, rules.Preds(t.Op)...))
	case t.AuxName != "":
		aux = uint64(1 + in.Pick(typ.Bits()-1))
	}
	// Sampling tries the commuted forms; enumeration would only repeat itself.
	if in.random != nil && (compares || t.Op.IsCommutative()) && !in.IsConstant(args[1]) && in.Maybe() {
		args[0], args[1] = args[1], args[0]
		if compares {
			aux = uint64(ir.Pred(aux).Swapped())
		}
	}
	v := in.Emit(t.Op, typ, aux, args...)
	in.Node(v).Flags = t.Flags
	return in.AnyFlags(v)
}
