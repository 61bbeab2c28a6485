package memory

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// merger is what it takes to tell that one object's use is over before another's begins.
type merger struct {
	copies    []ir.Value
	positions []int32    // by Value, in reverse postorder; 0 for what is newer
	births    []ir.Block // by Value of an alloca: where its life starts, if that is one place
	loops     analysis.Loops
	hasLoops  bool
}

func (p *Pass) numberInstructions() {
	p.positions, p.births, p.hasLoops = ir.Cleared(p.positions, p.NumValues()), ir.Cleared(p.births, p.NumValues()), false
	next := int32(0)
	for _, b := range p.dom.RPO {
		for v := range p.Instrs(b) {
			next++
			if p.IntrinsicOf(v) == ir.LifetimeStart {
				birth := &p.births[p.Arg(v, 0)]
				if *birth == ir.NoBlock {
					*birth = b
				} else {
					*birth = p.Entry()
				}
			}
			p.positions[v] = next
		}
	}
}

func (p *Pass) positionOf(v ir.Value) int32 {
	for int(v) >= len(p.positions) || p.positions[v] == 0 {
		v = p.Next(v)
	}
	return p.positions[v]
}

func (p *Pass) loopOf(b ir.Block) analysis.Loop {
	if !p.hasLoops {
		p.loops.Compute(p.Func, &p.dom)
		p.hasLoops = true
	}
	return p.loops.Of(b)
}

// mayPrecede reports whether v may run before w, on one trip round the loops that hold both. Reverse
// postorder may put what follows a loop before the rest of it, so v counts from the start of its other loops.
func (p *Pass) mayPrecede(v, w ir.Value) bool {
	for loop := p.loopOf(p.Node(v).Block); !p.loops.Contains(loop, p.Node(w).Block); loop = p.loops.Parent(loop) {
		v = p.Block(p.loops.Header(loop)).First
	}
	return p.positionOf(v) < p.positionOf(w)
}

// isFreshAt reports whether an object holds nothing from an earlier trip round any loop that b is in.
func (p *Pass) isFreshAt(object ir.Value, b ir.Block) bool {
	loop := p.loopOf(b)
	if loop == analysis.NoLoop {
		return true
	}
	birth := p.births[object]
	return birth != ir.NoBlock && p.loops.IsReducible(loop) && p.loops.Of(birth) == loop && p.dom.Dominates(birth, b)
}

// buildInPlace does away with a local that is filled, copied to part of another object, and then finished
// with, if nothing has looked at that part before. All that is done to the one comes before the copy,
// and all that is done to the other after it.
func (p *Pass) buildInPlace(v ir.Value) bool {
	target, local, b := p.Aliases.ArgLocation(v, 0), p.Arg(v, 1), p.Node(v).Block
	object, offset := target.Split()
	if !p.isWholeLocal(local, target.Size) || object == local || p.Type(object) != p.Type(local) || !p.canReceive(object) ||
		!alias.IsDereferenceable(p.Func, target.Pointer, target.Size) || !p.isFreshAt(local, b) || !p.isFreshAt(object, b) {
		return false
	}
	_, needed := p.Node(local).Allocated()
	if p.Op(object) == ir.OpParam && alias.Alignment(p.Func, target.Pointer) < needed || needed.At(uint64(offset)) < needed {
		return false
	}
	if !p.findUses(object) || slices.ContainsFunc(p.uses, func(u use) bool { return p.mayPrecede(u.user, v) && !p.avoids(u, offset, target.Size) }) {
		return false
	}
	first := v
	if !p.findUses(local) || slices.ContainsFunc(p.uses, func(u use) bool {
		if p.IsLifetimeMarker(u.user) || p.isOffset(u) {
			return false
		}
		if p.positionOf(u.user) < p.positionOf(first) {
			first = u.user
		}
		return !p.onlyAccesses(u) || p.positionOf(u.user) > p.positionOf(v)
	}) || p.Op(object) == ir.OpParam && !p.allLeadTo(p.Node(first).Block, b) || !p.allow(buildInPlace, v) {
		return false
	}
	p.Erase(v)
	p.replaceObject(local, p.prepareToReceive(object, offset, needed))
	return true
}

// canReceive reports whether no other code can see an object before the function passes its address on or returns.
func (p *Pass) canReceive(object ir.Value) bool {
	if p.Op(object) == ir.OpParam {
		attrs := &p.Global.Params[p.Node(object).Aux]
		return attrs.Has(ir.AttrNoAlias) && attrs.Hints.Has(ir.HintDeadOnUnwind) && attrs.Hints.Has(ir.HintWritable)
	}
	return p.Op(object) == ir.OpAlloca && p.Node(object).Block == p.Entry()
}

// avoids reports whether a use leaves some bytes of its object alone.
func (p *Pass) avoids(u use, start int64, size alias.Size) bool {
	var own alias.Size
	switch {
	case p.isOffset(u) || p.IsLifetimeMarker(u.user):
		return true
	case !u.isExact || !p.onlyAccesses(u):
		return false
	case p.IsSimpleAccess(u.user):
		_, t := p.Accessed(u.user)
		own = alias.SizeOf(p.Module, t)
	case alias.IsTransfer(p.Func, u.user):
		own = p.Aliases.ArgLocation(u.user, u.position).Size
	default:
		return false
	}
	return u.offset >= start+int64(size) || start-u.offset >= int64(own)
}

// allLeadTo reports whether every path from the blocks between first and last, in reverse postorder,
// reaches last or else never returns.
func (p *Pass) allLeadTo(first, last ir.Block) bool {
	const maxBlocks = 32
	from, to := p.dom.RPOIndex(first), p.dom.RPOIndex(last)
	if to-from > maxBlocks {
		return false
	}
	p.stamp++
	p.stamps[last], p.blocks = p.stamp, append(p.blocks[:0], p.dom.RPO[from:to]...)
	for steps := 0; len(p.blocks) > 0; steps++ {
		b := edit.Pop(&p.blocks)
		if p.Op(p.Terminator(b)) == ir.OpRet || steps > 4*maxBlocks {
			return false
		}
		for _, e := range p.Block(b).Succs {
			if p.stamps[e.Block] != p.stamp {
				p.stamps[e.Block], p.blocks = p.stamp, append(p.blocks, e.Block)
			}
		}
	}
	return true
}

// prepareToReceive returns an address in an object that is good from the function's start to its end.
func (p *Pass) prepareToReceive(object ir.Value, offset int64, align ir.Align) ir.Value {
	b := edit.AtEntry(p.Func)
	if p.Op(object) == ir.OpAlloca {
		t, own := p.Node(object).Allocated()
		p.Node(object).Aux = ir.AllocaAux(t, max(own, align))
		for user := range p.Uses(object) {
			if p.IsLifetimeMarker(user) {
				p.Erase(user)
			}
		}
		if b.Before != object {
			p.Unlink(object)
			p.Insert(object, b.At, b.Before)
			p.positions[object] = 0
		}
		b.Before = p.Next(object)
	}
	return b.Offset(object, offset)
}
