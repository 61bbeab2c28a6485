package rewritetest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// How thoroughly a rule is sampled. Package ruleproof shows that it is right; this shows that its
// matcher does what it says, for vectors and commuted operands too.
const (
	wantedFirings = 6
	samplesAtOnce = 8
	maxSamples    = 400_000
)

// TestRules checks that the generated file of the test's package is up to date, and that every rule
// fires and passes its samples.
func TestRules(t *testing.T) {
	t.Helper()
	want, err := rules.Generate(".")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(rules.GeneratedFile); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s is out of date: run go generate", rules.GeneratedFile)
	}
	all, err := rules.Load(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range all {
		if err := CheckRule(rule); err != nil {
			t.Errorf("%s: %s: %v", rule.Place, rule.Text, err)
		}
	}
}

// everythingLegal lets the rules of a DAG fire at any width.
type everythingLegal struct{}

func (everythingLegal) Legal(ir.Op, ir.Type) bool { return true }

// CheckRule builds instances of a rule's pattern and applies the rule to each.
func CheckRule(rule *rules.Rule) error {
	if name := rule.Repeats(); name != "" && !rule.InDAG {
		return fmt.Errorf("the result uses %s more often than the pattern, which is wrong for undef", name)
	}
	engine, table := rewrite.Engine{IgnoreProfit: true, Thorough: !rule.InDAG}, rules.Table(rule.Meant)
	var legality rewrite.Legality
	if rule.InDAG {
		legality = everythingLegal{}
	}
	c := newChecker(Pass{DAG: rule.InDAG, Layout: "n8:16:32:64", Run: func(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
		engine.Start(f, control, legality)
		engine.Visit(f.Arg(f.Terminator(f.Entry()), 0), func(v ir.Value) ir.Value { return table.Apply(&engine, f.Node(v), f.Args(v), v) })
		return &engine
	}})
	c.roundsFreely = rule.RoundsFreely()
	for n := 0; n < maxSamples && c.changed < wantedFirings && (c.changed == 0 || n < 100*samplesAtOnce); n += samplesAtOnce {
		// A narrow type makes a rare guard come true sooner.
		if err := c.checkAll(instances(rule.Meant, [...]palette{realTypes, smallTypes}[n/samplesAtOnce%2]), samplesAtOnce); err != nil {
			return err
		}
	}
	if c.changed == 0 {
		return errors.New("the rule never fired")
	}
	return nil
}

// palette is the types that an instance may use.
type palette struct {
	ints, floats []ir.Type
	lanes        []int // 0 for a scalar
}

var (
	smallTypes = palette{[]ir.Type{ir.Int(2), ir.Int(3), ir.Int(4)}, []ir.Type{ir.Half}, []int{0}}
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
		lanes, p := OneOf(d, p.lanes...), p
		if slices.ContainsFunc(rule.Terms, func(t *rules.Term) bool { return t.Op == ir.OpBitcast }) && d.Maybe() {
			p.ints, p.floats = []ir.Type{ir.I16}, []ir.Type{ir.Half}
		}
		for _, t := range rule.Types {
			lane := ir.I1
			if t.Kind == rules.Float || t.Kind == rules.Any && d.Pick(4) == 0 {
				lane = OneOf(d, p.floats...)
			} else if t.Kind != rules.Bool {
				lane = OneOf(d, p.ints...)
			}
			in.types[t] = lane
			if lanes > 0 {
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
	ok := !slices.ContainsFunc(rule.Casts, func(c rules.Cast) bool { return in.types[c.Narrow].Bits() >= in.types[c.Wide].Bits() })
	rule.Pattern.Walk(func(t *rules.Term) {
		typ := in.types[t.Type]
		if t.Op == ir.OpBSwap && typ.Bits()%16 != 0 || t.Op == ir.OpSExtInReg && typ.Bits() < max(2, int(t.Aux)+1) ||
			(t.Op == ir.OpSCmp || t.Op == ir.OpUCmp) && typ.Bits() < 2 || t.Op == ir.OpBitcast && typ.Bits() != in.types[t.Args[0].Type].Bits() {
			ok = false
		}
	})
	return ok
}

func (in instance) build(t *rules.Term) ir.Value {
	v, typ := in.named[t.Name], in.types[t.Type]
	switch {
	case v != ir.NoValue:
	case t.Form == rules.Variable && t.Analysed:
		v = in.partlyKnown(typ)
	case t.Form == rules.Variable:
		v = in.Param(typ)
	case t.Form == rules.Literal:
		v = in.SignedConst(typ, int64(t.Value))
	case t.Form == rules.FloatLiteral:
		v = rewrite.FloatConst(in.Func, typ, t.Value)
	case t.Form == rules.Operation:
		v = in.buildOperation(t)
	case typ.IsVector() && in.Maybe():
		v = in.Aggregate(typ, []ir.Value{in.AnyConst(typ.Elem()), in.AnyConst(typ.Elem())})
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
	switch {
	case in.Pick(4) == 0:
		return in.AnyConst(t)
	case in.Pick(4) == 0:
		return in.Apply(ir.OpFreeze, in.Param(t))
	case t.IsFloat():
		return in.AnyFlags(in.Apply(OneOf(in.Draft, ir.OpFAbs, ir.OpFNeg), in.Param(t)))
	}
	return in.Apply(OneOf(in.Draft, ir.OpAnd, ir.OpOr, ir.OpLShr, ir.OpAShr), in.Param(t), in.AnyConst(t))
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
	if t.Op == ir.OpSelect && t.Args[0].Name == "" && t.Args[0].HasAux() && in.Maybe() {
		condition := in.Node(args[0])
		args[1], args[2], condition.Aux = args[2], args[1], uint64(condition.Pred().Inverse())
	}
	if (compares || t.Op.IsCommutative()) && !in.IsConstant(args[1]) && in.Maybe() {
		args[0], args[1] = args[1], args[0]
		if compares {
			aux = uint64(ir.Pred(aux).Swapped())
		}
	}
	v := in.Emit(t.Op, typ, aux, args...)
	in.Node(v).Flags = t.Flags
	return in.AnyFlags(v)
}
