package opt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/suggest"
)

// Pipeline is a list of passes that a user has chosen.
type Pipeline struct {
	// Options has O0 unless the list holds `default` or `inline`, which need a [Program].
	Options
	// Before and After are the passes on either side of the first of those.
	Before, After []Step
}

// Step is what one name in a pipeline stands for.
type Step []Pass

// otherNames are LLVM's names for what one or more of our passes do, where ours is not the same.
var otherNames = []struct {
	names string
	step  Step
}{
	{"mem2reg", Step{SROA}},
	{"adce bdce", Step{DCE}},
	{"sccp", Step{SCCP, GVN}},
	{"early-cse newgvn correlated-propagation constraint-elimination", Step{GVN}},
	{"always-inline", Step{Inline}},
	{"lower-expect lower-constant-intrinsics", Step{LowerExpect, LowerConstantIntrinsics}},
	{"tailcallelim", Step{TailCallElim, MarkTailCalls}},
	{"verify globalopt", Step{}}, // only the whole pipeline looks at globals
}

// PassNames lists the names that [ParsePipeline] takes.
func PassNames() []string {
	names := append([]string{"default"}, passNames[:]...)
	for _, other := range otherNames {
		names = append(names, strings.Fields(other.names)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// PassNamed returns the pass that has a name of its own.
func PassNamed(name string) (Pass, bool) {
	i := slices.Index(passNames[:], name)
	return Pass(i), i >= 0
}

func stepNamed(name string) (Step, bool) {
	for _, other := range otherNames {
		if slices.Contains(strings.Fields(other.names), name) {
			return other.step, true
		}
	}
	pass, ok := PassNamed(name)
	return Step{pass}, ok
}

// LevelNamed returns the level that follows -O.
func LevelNamed(name string) (Level, bool) {
	i := slices.Index([]string{O0: "0", O1: "1", O2: "2", O3: "3", Os: "s", Oz: "z"}, name)
	return Level(i), i >= 0
}

// ParsePipeline reads opt's notation, such as "function(sroa,instcombine<max-iterations=1>)". The nesting
// means nothing; nor do the parameters, but for the level of `default`.
func ParsePipeline(text string) (p Pipeline, err error) {
	p.PrintsIR = true
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",() ", r) }) {
		name, parameter, _ := strings.Cut(strings.TrimSuffix(item, ">"), "<")
		step, isPass := stepNamed(name)
		level, isLevel := LevelNamed(strings.TrimPrefix(cmp.Or(parameter, "O2"), "O"))
		switch {
		case slices.Contains([]string{"module", "cgscc", "function", "loop", "loop-mssa"}, name), name == "default" && level == O0:
		case name == "default" && !isLevel:
			return p, fmt.Errorf("unknown level in %q; the levels are O0, O1, O2, O3, Os and Oz", item)
		case name == "default" && (p.Level == O0 || p.OnlyInlines):
			p.Level, p.OnlyInlines, p.Before, p.After = level, false, append(p.Before, p.After...), nil
		case name == "default":
			p.After = append(p.After, nil)
		case !isPass:
			return p, fmt.Errorf("unknown pass %q%s", name, cmp.Or(suggest.Hint(name, PassNames()), "; the passes are "+strings.Join(PassNames(), ", ")))
		case p.Level != O0:
			p.After = append(p.After, step)
		case slices.Equal(step, Step{Inline}):
			p.Level, p.OnlyInlines = O2, true
		default:
			p.Before = append(p.Before, step)
		}
	}
	return p, nil
}

// Run takes a function through some steps, apart from the rest of the module. A nil step is the whole pipeline.
func (o *Optimizer) Run(f *ir.Func, steps []Step) {
	if f.Global.Attrs.Has(ir.AttrOptNone) {
		return
	}
	o.start(f)
	o.settled = neverInline
	for _, step := range steps {
		if step == nil {
			o.clean()
			o.simplify()
			o.finish()
		}
		for _, pass := range step {
			o.run(pass)
		}
	}
}
