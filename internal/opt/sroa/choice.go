package sroa

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on loading through a choice of addresses.
const (
	maxChosenLoads = 16
	maxNesting     = 6 // of selects
	maxChoiceArgs  = 8
	maxScan        = 32 // instructions that are searched for a write, or for a use of an address
)

// loadEachChoice turns loads of a phi or select of the alloca's addresses into choices between loads, if
// all of them can be. std::max, which returns a reference, leaves these.
func (p *Pass) loadEachChoice(alloca ir.Value) bool {
	p.ordered = p.ordered[:0]
	if p.Node(alloca).Block != p.Entry() || slices.ContainsFunc(p.choices, func(v ir.Value) bool { return !p.orderChoice(v, 0) }) {
		return false
	}
	for _, choice := range p.ordered {
		if !p.findChosenLoads(choice) || !p.control.Allow(loadEachChoice, p.Func, choice) {
			return false
		}
		for _, load := range p.work {
			address := p.Arg(load, 0)
			edit.Replace(p.Func, load, p.chooseAmongLoads(choice, load))
			if address != choice && p.NumUses(address) == 0 {
				p.Erase(address)
			}
		}
		for _, arg := range p.Args(choice) {
			if base, _ := alias.Split(p.Func, arg); base != alloca {
				p.enqueue(base)
			}
		}
		p.Erase(choice)
	}
	return true
}

// orderChoice adds a choice to p.ordered, after the selects that choose it in turn, and reports whether all their loads can move.
func (p *Pass) orderChoice(choice ir.Value, depth int) bool {
	if slices.Contains(p.ordered, choice) {
		return true
	}
	for user := range p.Uses(choice) {
		if p.isNested(choice, user) && (depth == maxNesting || !p.orderChoice(user, depth+1)) {
			return false
		}
	}
	p.ordered = append(p.ordered, choice)
	return len(p.ordered) <= maxPieces && p.findChosenLoads(choice)
}

func (p *Pass) isNested(choice, user ir.Value) bool {
	return p.Op(choice) == ir.OpSelect && p.Op(user) == ir.OpSelect
}

// findChosenLoads lists in p.work the loads that are all that a choice is used for, and reports whether each can move.
func (p *Pass) findChosenLoads(choice ir.Value) bool {
	p.work = p.work[:0]
	for user := range p.Uses(choice) {
		if p.isNested(choice, user) {
			continue
		}
		if _, isOffset := alias.Step(p.Func, user); !isOffset || p.NumUses(user) == 0 {
			p.work = append(p.work, user)
			continue
		}
		for load := range p.Uses(user) {
			p.work = append(p.work, load)
		}
	}
	return len(p.work) <= maxChosenLoads && len(p.Args(choice)) <= maxChoiceArgs &&
		!slices.ContainsFunc(p.work, func(load ir.Value) bool { return !p.canLoadEach(choice, load) })
}

func (p *Pass) canLoadEach(choice, load ir.Value) bool {
	if p.Op(load) != ir.OpLoad || !p.IsSimpleAccess(load) {
		return false
	}
	offset := p.offsetFrom(choice, load)
	if p.Op(choice) == ir.OpSelect {
		return p.areArmsReadable(choice, offset, load, 0)
	}
	at := p.Prev(load)
	for steps := 0; at != choice; at, steps = p.Prev(at), steps+1 {
		if at == ir.NoValue || steps == maxScan || p.MayNotContinue(at) || p.MayWrite(at) && !p.IsMarker(at) {
			return false
		}
	}
	preds := p.Block(p.Node(choice).Block).Preds
	for i, e := range preds {
		last := p.Terminator(e.Block)
		isRepeated := slices.ContainsFunc(preds[:i], func(other ir.Edge) bool { return other.Block == e.Block })
		if isRepeated || p.Op(last) != ir.OpBr && (!edit.IsConditional(p.Op(last)) || !p.isReadable(p.Arg(choice, i), offset, load, last)) {
			return false
		}
	}
	return true
}

func (p *Pass) areArmsReadable(choice ir.Value, offset int64, load ir.Value, depth int) bool {
	return depth <= maxNesting && !slices.ContainsFunc(p.Args(choice)[1:], func(arm ir.Value) bool {
		return !p.isReadable(arm, offset, load, load) && (p.Op(arm) != ir.OpSelect || !p.areArmsReadable(arm, offset, load, depth+1))
	})
}

func (p *Pass) offsetFrom(choice, load ir.Value) (offset int64) {
	if address := p.Arg(load, 0); address != choice {
		offset, _ = alias.Step(p.Func, address)
	}
	return offset
}

// isReadable reports whether a load could read at an offset from another address, just before an instruction.
func (p *Pass) isReadable(address ir.Value, offset int64, load, before ir.Value) bool {
	size, align := alias.SizeOf(p.Module, p.Type(load)), p.Node(load).Mem().Align()
	if offset >= 0 && alias.IsDereferenceable(p.Func, address, alias.Size(offset)+size) && alias.Alignment(p.Func, address).At(uint64(offset)) >= align {
		return true
	}
	base, start := alias.Split(p.Func, address)
	for at, steps := p.Prev(before), 0; at != ir.NoValue && steps < maxScan; at, steps = p.Prev(at), steps+1 {
		if p.IsSimpleAccess(at) {
			other, t := p.Accessed(at)
			if otherBase, otherStart := alias.Split(p.Func, other); otherBase == base && otherStart == start+offset &&
				alias.SizeOf(p.Module, t) >= size && p.Node(at).Mem().Align() >= align {
				return true
			}
		} else if p.MayWrite(at) && !p.IsMarker(at) { // it may free the memory
			break
		}
	}
	return false
}

func (p *Pass) chooseAmongLoads(choice, load ir.Value) ir.Value {
	offset := p.offsetFrom(choice, load)
	loadAt := func(address, before ir.Value) ir.Value {
		p.Builder = p.BuilderBefore(before)
		p.Origin = p.Node(load).Origin
		if offset != 0 {
			address = p.PtrAdd(address, p.SignedConst(p.Module.IndexType(p.Type(address)), offset))
		}
		v := p.Emit(ir.OpLoad, p.Type(load), p.Node(load).Aux, address)
		p.CopyFacts(v, load)
		p.Speculate(v)
		return v
	}
	if p.Op(choice) == ir.OpSelect {
		return p.Select(p.Arg(choice, 0), loadAt(p.Arg(choice, 1), load), loadAt(p.Arg(choice, 2), load))
	}
	p.Builder = p.BuilderBefore(choice)
	phi := p.Emit(ir.OpPhi, p.Type(load), 0)
	for i, e := range p.Block(p.Node(choice).Block).Preds {
		p.AppendArg(phi, loadAt(p.Arg(choice, i), p.Terminator(e.Block)))
	}
	return phi
}
