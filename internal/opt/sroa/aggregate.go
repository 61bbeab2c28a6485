package sroa

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on the aggregates that are taken apart.
const (
	maxMembers     = 16
	maxInsertChain = 2 * maxPieces
)

// splitAggregates brings each extractvalue to where its aggregate was built, through phis, selects and
// loads, and stores the members of what was built one by one.
func (p *Pass) splitAggregates() {
	for v := ir.Value(0); int(v) < p.NumValues(); v++ { // which reaches the nodes that this makes
		switch n := p.Node(v); {
		case n.Op == ir.OpExtractValue && n.Block != ir.NoBlock:
			p.resolveExtract(v)
		case n.Op == ir.OpStore && n.Mem().IsSimple() && p.Op(p.Arg(v, 0)) == ir.OpInsertValue:
			p.splitStore(v)
		case n.Op == ir.OpStore && n.Mem().IsSimple() && p.Type(p.Arg(v, 0)) == floatPair:
			p.splitPairStore(v)
		case n.Op == ir.OpLoad && n.Mem().IsSimple() && n.Type == floatPair:
			p.splitPairLoad(v)
		}
	}
}

func (p *Pass) hasFewMembers(t ir.Type) bool { return p.Module.Types.Get(t).Count() <= maxMembers }

func (p *Pass) insert(aggregate, member ir.Value, i uint64) ir.Value {
	return p.Emit(ir.OpInsertValue, p.Type(aggregate), p.AddIndices([]int32{int32(i)}), aggregate, member)
}

// source returns the i-th member of an aggregate if that is plain to see, and else an earlier aggregate that has it.
func (p *Pass) source(aggregate ir.Value, i uint64) (v ir.Value, isMember bool) {
	for steps := 0; steps < maxInsertChain && p.Op(aggregate) == ir.OpInsertValue; steps++ {
		if path := p.Indices(aggregate); uint64(path[0]) != i {
			aggregate = p.Arg(aggregate, 0)
		} else if len(path) == 1 {
			return p.Arg(aggregate, 1), true
		} else {
			break
		}
	}
	if member := p.Member(aggregate, int(i)); member != ir.NoValue {
		return member, true
	}
	return aggregate, false
}

func (p *Pass) member(aggregate ir.Value, i uint64) ir.Value {
	v, isMember := p.source(aggregate, i)
	if isMember {
		return v
	}
	return p.Emit(ir.OpExtractValue, p.Module.Types.Get(p.Type(v)).Member(i), p.AddIndices([]int32{int32(i)}), v)
}

func (p *Pass) resolveExtract(extract ir.Value) {
	path := p.Indices(extract)
	v, isMember := p.source(p.Arg(extract, 0), uint64(path[0]))
	if !isMember {
		if !p.takeApart(v) {
			return
		}
		if v, isMember = p.source(p.Arg(extract, 0), uint64(path[0])); !isMember {
			return
		}
	}
	if len(path) > 1 {
		p.Builder = p.BuilderBefore(extract)
		v = p.Emit(ir.OpExtractValue, p.Type(extract), p.AddIndices(path[1:]), v)
	}
	if v != extract { // as it may be in unreachable code
		edit.Replace(p.Func, extract, v)
	}
}

// takeApart replaces a phi, select or load of an aggregate with one for each member.
func (p *Pass) takeApart(v ir.Value) bool {
	n := *p.Node(v)
	switch {
	case n.Block == ir.NoBlock || n.Op != ir.OpPhi && n.Op != ir.OpSelect && (n.Op != ir.OpLoad || !n.Mem().IsSimple()),
		!p.hasFewMembers(n.Type), n.Op == ir.OpPhi && !p.canSplitPhi(v), !p.control.Allow(splitAggregate, p.Func, v):
		return false
	}
	c, after := p.Module.Types.Get(n.Type), v
	if n.Op == ir.OpPhi {
		if after = p.FirstNonPhi(n.Block); p.Op(after) == ir.OpLandingPad {
			after = p.Next(after)
		}
	}
	whole := p.Poison(n.Type)
	for i := range c.Count() {
		var member ir.Value
		p.Builder = p.BuilderBefore(v)
		switch n.Op {
		case ir.OpSelect:
			member = p.Select(p.Arg(v, 0), p.member(p.Arg(v, 1), i), p.member(p.Arg(v, 2), i))
		case ir.OpLoad:
			offset := p.Module.OffsetOf(c, i)
			member = p.Load(c.Member(i), p.Offset(p.Arg(v, 0), int64(offset)), n.Mem().Align().At(offset))
		default:
			member = p.Emit(ir.OpPhi, c.Member(i), 0)
			p.fillMemberPhi(member, v, i)
		}
		p.Builder = p.BuilderBefore(after)
		whole = p.insert(whole, member, i)
	}
	edit.Replace(p.Func, v, whole)
	return true
}

func (p *Pass) canSplitPhi(phi ir.Value) bool {
	b := p.Node(phi).Block
	if p.Op(p.FirstNonPhi(b)).IsFuncletPad() {
		return false
	}
	return !slices.ContainsFunc(p.Args(phi), func(arg ir.Value) bool { return p.Op(arg).IsTerminator() }) &&
		!slices.ContainsFunc(p.Block(b).Preds, func(e ir.Edge) bool { return !edit.CanRedirect(p.Func, e.Block) })
}

func (p *Pass) fillMemberPhi(member, phi ir.Value, i uint64) {
	b := p.Node(phi).Block
	p.work = ir.Cleared(p.work, len(p.Args(phi)))
	for k, e := range p.Block(b).Preds {
		if p.work[k] != ir.NoValue {
			continue
		}
		p.Builder = p.BuilderBefore(p.Terminator(e.Block))
		x := p.member(p.Arg(phi, k), i)
		for _, out := range p.Block(e.Block).Succs { // edges from one block must agree
			if out.Block == b {
				p.work[out.Index] = x
			}
		}
	}
	p.SetArgs(member, p.work...)
}

func (p *Pass) splitStore(store ir.Value) {
	x, address, align := p.Arg(store, 0), p.Arg(store, 1), p.Node(store).Mem().Align()
	if !p.hasFewMembers(p.Type(x)) || !p.control.Allow(splitAggregate, p.Func, store) {
		return
	}
	p.Builder = p.BuilderBefore(store)
	c := p.Module.Types.Get(p.Type(x))
	for i := range c.Count() {
		offset := p.Module.OffsetOf(c, i)
		p.Store(p.member(x, i), p.Offset(address, int64(offset)), align.At(offset))
	}
	p.Erase(store)
}
