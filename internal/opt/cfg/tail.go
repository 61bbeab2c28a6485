package cfg

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// maxTailSteps bounds the instructions between a call and the return that follows it.
const maxTailSteps = 24

// MarkTailCalls marks the calls that cannot reach the function's frame, which lets the back end jump to them.
func (p *Pass) MarkTailCalls(f *ir.Func, aliases *alias.Analysis) {
	p.Func = f
	if !f.MayContain(ir.OpCall) || !p.isFramePrivate(aliases) {
		return
	}
	for _, b := range f.Order {
		if op := f.Op(f.Terminator(b)); op != ir.OpRet && op != ir.OpBr {
			continue
		}
		call := f.Prev(f.Terminator(b))
		for f.IsMarker(call) || f.Op(call).IsCast() {
			call = f.Prev(call)
		}
		if op := f.Op(call); (op == ir.OpCall || alias.IsTransfer(f, call)) && f.Call(call).Tail == ir.NoTailMarker && p.avoidsFrame(call) &&
			p.Control.Allow(markTailCall, f, call) {
			f.Call(call).Tail = ir.Tail
		}
	}
}

// isFramePrivate reports whether a callee can reach the function's frame only through its arguments.
// It leaves the objects of the frame in p.work.
func (p *Pass) isFramePrivate(aliases *alias.Analysis) bool {
	if p.HasCallWith(ir.AttrReturnsTwice) || p.Global.Attrs.Strings["disable-tail-calls"] == "true" {
		return false
	}
	aliases.Reset(p.Func)
	p.work = p.work[:0]
	for v := range ir.Value(p.NumValues()) {
		switch n := p.Node(v); {
		case n.Op == ir.OpAlloca, n.Op == ir.OpParam && p.Global.Params[n.Aux].Has(ir.AttrByVal|ir.AttrInAlloca|ir.AttrPreallocated):
			p.work = append(p.work, v)
			if aliases.Escapes(v) {
				return false
			}
		case n.Op == ir.OpIntrinsic && p.LooksAtFrame(v):
			return false
		}
	}
	return true
}

// avoidsFrame reports whether no argument of a call points into a frame that is private.
func (p *Pass) avoidsFrame(call ir.Value) bool {
	return len(p.Call(call).Bundles) == 0 && (len(p.work) == 0 || !slices.ContainsFunc(p.CallArgs(call), func(arg ir.Value) bool {
		var buffer alias.Objects
		if !p.Type(arg).IsPtr() {
			return false
		}
		objects := alias.ObjectsOf(p.Func, arg, &buffer)
		return len(objects) == 0 || slices.ContainsFunc(objects, func(object ir.Value) bool {
			op := p.Op(object)
			return slices.Contains(p.work, object) || op.IsPure() && op > ir.OpAggregate || op == ir.OpIntrinsic
		})
	}))
}

// recursion is a call of the function itself whose result it returns, perhaps combined with another value.
type recursion struct {
	call, combine ir.Value
}

// LoopRecursion turns the function's last calls of itself into a loop, and reports whether there were any.
func (p *Pass) LoopRecursion(f *ir.Func, aliases *alias.Analysis) bool {
	p.Func = f
	var found []recursion
	combiner := ir.NoValue
	for _, b := range f.Order {
		r := p.recursionIn(b)
		if r.call == ir.NoValue || r.combine != ir.NoValue && combiner != ir.NoValue && f.Op(r.combine) != f.Op(combiner) {
			continue
		}
		if len(found) == 0 && (!p.canLoop() || !p.isFramePrivate(aliases)) {
			return false
		}
		if p.avoidsFrame(r.call) && p.Control.Allow(recursionToLoop, f, r.call) {
			found, combiner = append(found, r), max(combiner, r.combine)
		}
	}
	if len(found) > 0 {
		p.closeLoop(found, f.Op(combiner))
	}
	return len(found) > 0
}

func (p *Pass) canLoop() bool {
	const inMemory = ir.AttrByVal | ir.AttrInAlloca | ir.AttrPreallocated | ir.AttrSwiftError
	g := p.Global
	return !p.Module.Types.Get(g.Type).Variadic && !g.Linkage.IsInterposable() && !slices.ContainsFunc(g.Params, func(a ir.ParamAttrs) bool { return a.Has(inMemory) })
}

// recursionIn looks for a call that b ends with.
func (p *Pass) recursionIn(b ir.Block) recursion {
	call, last := p.Terminator(b), p.Terminator(b)
	if op := p.Op(last); op != ir.OpRet && op != ir.OpBr {
		return recursion{}
	}
	for steps := 0; p.Op(call) != ir.OpCall; steps++ {
		if call = p.Prev(call); call == ir.NoValue || steps == maxTailSteps {
			return recursion{}
		}
	}
	if details := p.Call(call); p.Callee(call) != p.Global || details.Type != p.Global.Type || details.Conv != p.Global.Conv || details.Tail == ir.NoTail {
		return recursion{}
	}
	r, result, v := recursion{call: call}, call, p.Next(call)
	for range maxTailSteps {
		switch op := p.Op(v); {
		case op == ir.OpRet && (p.Type(call) == ir.Void || p.Arg(v, 0) == result):
			return r
		case op == ir.OpBr:
			e := p.Block(p.Node(v).Block).Succs[0]
			for phi := range p.Phis(e.Block) {
				if p.Arg(phi, int(e.Index)) == result {
					result = phi
					break
				}
			}
			v = p.FirstNonPhi(e.Block)
			continue
		case p.IsLifetimeMarker(v):
		case !op.IsPure() || p.Node(v).Block != b || !p.IsSpeculatable(v):
			return recursion{}
		case !slices.Contains(p.Args(v), result):
		case result == call && p.HasOneUse(call) && p.HasOneUse(v) && p.isAssociative(v):
			r.combine, result = v, v
		default:
			return recursion{}
		}
		v = p.Next(v)
	}
	return recursion{}
}

func (p *Pass) isAssociative(v ir.Value) bool {
	op := p.Op(v)
	return op == ir.OpAdd || op == ir.OpMul || op.IsLogic()
}

// closeLoop makes the body a loop, with phis for the parameters and for what op has gathered so far.
func (p *Pass) closeLoop(found []recursion, op ir.Op) {
	entry, start := p.Entry(), p.Block(p.Entry()).First
	builder := p.BuilderBefore(start)
	top := p.SplitBlock(start)
	builder.MoveToEnd(entry)
	builder.Jump(top)
	for v := range p.Instrs(top) {
		if p.Op(v) == ir.OpAlloca && p.IsConstant(p.Arg(v, 0)) {
			p.moveBefore(v, p.Terminator(entry))
		}
	}
	builder = p.BuilderBefore(p.Block(top).First)
	phis := make([]ir.Value, len(p.Params))
	for i, param := range p.Params {
		phis[i] = builder.Emit(ir.OpPhi, p.Type(param), 0)
		p.ReplaceUses(param, phis[i])
		p.SetArgs(phis[i], param)
	}
	gathered := ir.NoValue
	if t := p.Type(found[0].call); op != ir.OpInvalid {
		gathered = builder.Emit(ir.OpPhi, t, 0, p.identity(op, t))
	}
	for _, r := range found {
		p.jumpBack(r, top, phis, gathered)
	}
	for _, b := range p.Order {
		if last := p.Terminator(b); p.Op(last) == ir.OpRet && gathered != ir.NoValue {
			builder = p.BuilderBefore(last)
			p.SetArg(last, 0, builder.Apply(op, gathered, p.Arg(last, 0)))
		}
	}
	p.forgetCallFacts()
	p.Reorder(p.Func)
}

func (p *Pass) identity(op ir.Op, t ir.Type) ir.Value {
	switch op {
	case ir.OpMul:
		return p.Const(t, 1)
	case ir.OpAnd:
		return p.SignedConst(t, -1)
	}
	return p.Zero(t)
}

func (p *Pass) jumpBack(r recursion, top ir.Block, phis []ir.Value, gathered ir.Value) {
	for i, arg := range p.CallArgs(r.call) {
		p.AppendArg(phis[i], arg)
	}
	builder := p.BuilderBefore(p.Terminator(p.Node(r.call).Block))
	if r.combine != ir.NoValue {
		p.ReplaceUses(r.call, gathered)
		p.Node(r.combine).Flags = 0
		p.Disown(r.combine)
		p.AppendArg(gathered, r.combine)
	} else if gathered != ir.NoValue {
		p.AppendArg(gathered, gathered)
	}
	edit.EraseFrom(p.Func, builder.Before)
	edit.Replace(p.Func, r.call, p.Poison(p.Type(r.call)))
	builder.Before = ir.NoValue
	builder.Jump(top)
}

// forgetCallFacts drops the alias scopes, which spoke of one call and now would of all.
func (p *Pass) forgetCallFacts() {
	for v := range ir.Value(p.NumValues()) {
		if facts := *p.Facts(v); facts.Instance == 0 && (facts.Scopes != 0 || facts.NoAlias != 0) {
			facts.Aliasing = ir.Aliasing{TBAA: facts.TBAA, Speculated: facts.Speculated}
			p.SetFacts(v, facts)
		}
	}
}
