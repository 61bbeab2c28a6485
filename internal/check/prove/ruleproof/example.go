package ruleproof

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// example writes the solver's counterexample as two functions and their arguments.
func (e *encoder) example(solver *smt.Solver) (text string, err error) {
	var module ir.Module
	layout, err := ir.ParseLayout("")
	module.Freeze(layout)
	number := func(t *smt.Term) uint64 {
		x, errValue := solver.Value(t)
		err = errors.Join(err, errValue)
		return x.Uint64()
	}
	var arguments []string
	for _, root := range []*rules.Term{e.rule.Pattern, e.rule.Result} {
		var f ir.Func
		var params []ir.Type
		f.Reset(&module, &ir.Global{Kind: ir.GlobalFunction, Name: "before", Defined: true})
		if root != e.rule.Pattern {
			f.Global.Name = "after"
		}
		b, values := ir.Builder{Func: &f, At: f.AppendBlock()}, map[*rules.Term]ir.Value{}
		arguments = nil
		for _, t := range e.rule.Terms {
			if t.Form == rules.Variable && t.Bound == nil {
				values[t], params = b.NewParam(e.typeOf(t.Type)), append(params, e.typeOf(t.Type))
				b.SetName(values[t], t.Name)
				argument, errValue := prove.Example(solver, &f, e.typeOf(t.Type), []prove.Lane{e.lane(e.after, t)})
				arguments, err = append(arguments, argument), errors.Join(err, errValue)
			}
		}
		b.Emit(ir.OpRet, ir.Void, 0, e.build(&b, root, values, number))
		f.Global.Type = module.Types.Func(e.typeOf(root.Type), params, false)
		f.Global.Function = &ir.Function{Attrs: &ir.FuncAttrs{}, Params: make([]ir.ParamAttrs, len(params))}
		text += strings.Replace(printer.Dump(&f), "define", "define "+printer.BriefType(&module, e.typeOf(root.Type)), 1)
	}
	return fmt.Sprintf("%s; differ for the arguments (%s)", text, strings.Join(arguments, ", ")), err
}

func (e *encoder) build(b *ir.Builder, t *rules.Term, values map[*rules.Term]ir.Value, number func(*smt.Term) uint64) ir.Value {
	switch {
	case t.Bound != nil:
		return e.build(b, t.Bound, values, number)
	case values[t] != ir.NoValue:
		return values[t]
	case t.IsConstant():
		return b.Const(e.typeOf(t.Type), number(e.lane(e.after, t).Bits))
	}
	var args []ir.Value
	for _, arg := range t.Args {
		args = append(args, e.build(b, arg, values, number))
	}
	values[t] = args[0]
	if e.opcode(t) != ir.OpInvalid {
		values[t] = b.Emit(e.opcode(t), e.typeOf(t.Type), number(e.aux(t)), args...)
		for flag := ir.Flags(1); flag != 0; flag <<= 1 {
			b.Node(values[t]).Flags |= flag * ir.Flags(number(e.has(t, flag).AsBit()))
		}
	}
	return values[t]
}
