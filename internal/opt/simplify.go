package opt

import (
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/inline"
	"github.com/gollc/gollc/internal/opt/sroa"
	"github.com/gollc/gollc/internal/opt/summary"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the rewrites that draw on the survey.
const (
	useConstantArgument rewrite.Name = "use-constant-argument"
	dropUnreadStore     rewrite.Name = "drop-unread-store"
)

// Simplify is the second phase for g. It uses f as its workspace.
func (o *Optimizer) Simplify(g *ir.Global, f *ir.Func) {
	fn := &o.Program.functions[g.ID]
	if !fn.isDeferred {
		defer fn.done.Done()
	}
	if g.Attrs.Has(ir.AttrOptNone) {
		fn.simplified, fn.needs = fn.written, fn.mentions
		return
	}
	o.unpacker.Unpack(fn.written.Body, f)
	o.start(f)
	if o.Program.OnlyInlines {
		o.run(Inline)
	} else {
		o.useArguments(fn)
		o.simplify()
	}

	o.cfg.Reorder(f)
	hasLoops := o.cfg.HasLoops(f)
	if !o.Program.OnlyInlines && summary.IsExact(g) && o.Program.isFinal(g) {
		fn.summary = o.inferrer.Infer(f, &o.aliases, hasLoops)
		for i, param := range fn.summary.Params {
			if param.IsUnused {
				f.Disown(f.Params[i])
			}
		}
	}
	if hasLoops && !o.Program.OnlyInlines && o.Program.canInline(g) {
		inline.KeepNoAlias(f, &o.aliases)
	}
	fn.simplified = inline.Measure(f, &o.packer)
	fn.needs = o.mentionsIn(f)
	if !fn.isDeferred && !fn.isCallback {
		fn.written.Body = nil
	}
}

// Finish is the third phase for g, and leaves it in f. If the program has not [Program.HasRead] g, f holds it as read.
func (o *Optimizer) Finish(g *ir.Global, f *ir.Func) {
	p := o.Program
	isSimplified, wasInMemory := false, false
	if p.HasRead(g) {
		fn := &p.functions[g.ID]
		if isSimplified = fn.simplified.Body != nil; isSimplified {
			o.unpacker.Unpack(fn.simplified.Body, f)
		} else {
			o.unpacker.Unpack(fn.written.Body, f)
		}
		fn.written.Body, fn.simplified.Body, wasInMemory = nil, nil, fn.wasInMemory
	}
	o.start(f)
	switch {
	case p.OnlyInlines:
	case p.Level == O0 || g.Attrs.Has(ir.AttrOptNone):
		o.lowerHints()
	case isSimplified:
		o.finish()
	case wasInMemory || !p.HasRead(g) && sroa.HasVariables(f) && o.clean() || p.isWhole: // the plan has passed it over, but it needs optimising all the same
		o.settled = neverInline
		o.simplify()
		o.finish()
	default:
		o.lowerHints()
		o.combiner.RunLight(f, o.Control)
		o.observe(InstCombine)
	}
}

func (o *Optimizer) lowerHints() {
	o.run(LowerExpect)
	o.run(LowerConstantIntrinsics)
}

func (o *Optimizer) useArguments(fn *function) {
	for i, leaf := range fn.arguments {
		if param := o.f.Params[i]; leaf.Op.IsLeafConstant() && o.f.NumUses(param) > 0 && o.Control.Allow(useConstantArgument, o.f, param) {
			o.f.ReplaceUses(param, o.f.Leaf(leaf.Op, o.f.Type(param), leaf.Aux))
		}
	}
}

// neverInline is the value of Optimizer.settled for a function that stands outside the plan.
const neverInline = -1

// inlineCalls binds and inlines the calls of the function in hand: at first all, and then those that have become direct.
func (o *Optimizer) inlineCalls() (changed bool) {
	f, isFirst := o.f, o.settled == 0
	if o.settled == neverInline {
		return false
	}
	o.calls = o.calls[:0]
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			if op := f.Op(v); (op == ir.OpCall || op == ir.OpInvoke) && !f.Call(v).IsBound && f.Callee(v) != nil {
				o.calls = append(o.calls, v)
			}
		}
	}
	for _, v := range o.calls {
		(*callees)(o).Bind(v)
	}
	fn := &o.Program.functions[f.Global.ID]
	caller := inline.Caller{Thresholds: o.thresholds(), Size: fn.written.Size, IsRecursive: fn.isRecursive}
	changed = o.inliner.Run(f, o.Control, (*callees)(o), caller, o.calls, isFirst)
	o.settled = 1
	if changed {
		o.cfg.Reorder(f)
	}
	if isFirst || changed {
		o.useFindings()
	}
	return changed
}

func (o *Optimizer) thresholds() inline.Thresholds {
	switch attrs := o.f.Global.Attrs; {
	case attrs.Has(ir.AttrMinSize):
		return inline.ForLeast
	case attrs.Has(ir.AttrOptSize):
		return inline.ForSize
	case o.isDivergent():
		return inline.ForLockstep
	case o.Program.Level == O1:
		return inline.ForQuick
	case o.Program.Level == O3:
		return inline.ForMost
	}
	return inline.ForSpeed
}

func (o *Optimizer) isDivergent() bool { return o.Costs != nil && o.Costs(o.f.Global.Attrs).Divergent }

// useFindings drops what follows calls that never return, and the stores to variables that nothing reads.
func (o *Optimizer) useFindings() {
	f := o.f
	for v := range ir.Value(f.NumValues()) {
		switch op := f.Op(v); op {
		case ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
			summary.EndAfter(f, v)
			if op != ir.OpIntrinsic && !o.Program.PrintsIR {
				if s := o.summaryOf(v); s != nil {
					s.DropArguments(f, v, o.Control)
				}
			} else if alias.IsTransfer(f, v) {
				o.dropIfUnread(v, f.Arg(v, 0))
			}
		case ir.OpStore:
			o.dropIfUnread(v, f.Arg(v, 1))
		}
	}
}

func (o *Optimizer) dropIfUnread(write, address ir.Value) {
	f := o.f
	for f.Op(address) == ir.OpGEP && f.Arg(address, 0) != address {
		address = f.Arg(address, 0)
	}
	if f.Op(address) == ir.OpGlobal {
		if g, _ := f.GlobalRef(address); g.Unescaped && o.Program.uses[g.ID]&read == 0 && o.Control.Allow(dropUnreadStore, f, write) {
			f.Erase(write)
		}
	}
}

// outcomeOf returns what the second phase has left for g, if the function in hand may see that.
func (o *Optimizer) outcomeOf(g *ir.Global) *function {
	fn := &o.Program.functions[g.ID]
	if fn.height == 0 || fn.isDeferred || fn.height >= o.Program.functions[o.f.Global.ID].height {
		return nil
	}
	fn.done.Wait()
	return fn
}

// summaryOf returns the summary of what a call calls, or nil.
func (o *Optimizer) summaryOf(call ir.Value) *summary.Summary {
	if g, details := o.f.Callee(call), o.f.Call(call); g != nil && g.Type == details.Type && hasBody(g) && g.Conv == details.Conv && len(details.Bundles) == 0 {
		if fn := o.outcomeOf(g); fn != nil {
			return &fn.summary
		}
	}
	return nil
}

func (o *Optimizer) inherit(call ir.Value, g *ir.Global) {
	if details := o.f.Call(call); g.Kind == ir.GlobalFunction && g.Type == details.Type && len(details.Bundles) == 0 {
		details.Inherit(g)
	}
}

// callees is an [Optimizer] as the inliner sees it.
type callees Optimizer

func (c *callees) Bind(call ir.Value) {
	o := (*Optimizer)(c)
	g := o.f.Callee(call)
	if g == nil {
		return
	}
	o.f.Call(call).IsBound = true
	o.inherit(call, g)
	if s := o.summaryOf(call); s != nil {
		s.Apply(o.f, call, o.Control)
	}
}

func (c *callees) Callee(g *ir.Global) (*inline.Callee, string) {
	if !c.Program.isFinal(g) {
		return nil, "the loader may choose another definition"
	}
	if c.IsAsWritten(g) {
		return &c.Program.functions[g.ID].written, ""
	}
	if fn := (*Optimizer)(c).outcomeOf(g); fn != nil && fn.simplified.Body != nil {
		return &fn.simplified, ""
	}
	return nil, "the call is part of a cycle"
}

func (c *callees) IsCalledOnce(g *ir.Global) bool { return c.Program.functions[g.ID].isOnce }

func (c *callees) IsAsWritten(g *ir.Global) bool {
	fn := &c.Program.functions[g.ID]
	return fn.isDeferred || fn.isCallback && (*Optimizer)(c).outcomeOf(g) == nil
}
