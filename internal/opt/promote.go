package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// A variable's address may be held in another variable, so promotion can enable more.
const maxPromotionRounds = 4

// rawShare says that a function looks unoptimised if one instruction in so many served a variable.
const rawShare = 16

// Promote turns the allocas that are only loaded, stored and copied at constant offsets into
// values. It reports whether that was so much of f that f looks unoptimised.
func (s *Simplifier) Promote(f *ir.Func) bool {
	if !f.MayContain(ir.OpAlloca) {
		return false
	}
	accesses := 0
	for range maxPromotionRounds {
		left := false
		for v := range ir.Value(f.NumValues()) {
			if f.Op(v) != ir.OpAlloca {
				continue
			}
			if !isWholeVariable(f, v) {
				left = !s.split(f, v) || left
			} else if s.Control.Allow(promoteAlloca, f, v) {
				s.slots = append(s.slots, v)
			}
		}
		if len(s.slots) == 0 {
			break
		}
		for _, slot := range s.slots {
			accesses += f.NumUses(slot)
		}
		s.promoteSlots(f)
		if !left {
			break
		}
	}
	return accesses*rawShare >= len(f.Sites)
}

func isLifetimeMarker(f *ir.Func, v ir.Value) bool {
	id := intrinsicOf(f, v)
	return id == "lifetime.start" || id == "lifetime.end"
}

// isWholeVariable reports whether an alloca is only loaded and stored directly, with one type.
func isWholeVariable(f *ir.Func, alloca ir.Value) bool {
	allocated, _ := f.Node(alloca).Allocated()
	for user, i := range f.Uses(alloca) {
		if isSimpleAccess(f, user) {
			if _, t := accessed(f, user); t != allocated || i != len(f.Args(user))-1 {
				return false
			}
		} else if !isLifetimeMarker(f, user) {
			return false
		}
	}
	return true
}

// promoter builds SSA form. Phis go on the iterated dominance frontier of a variable's stores,
// within its scope, and those that turn out dead or trivial are removed at the end.
type promoter struct {
	variables  []variable
	variableOf []variableID // by Value, for allocas and new phis
	links      []blockLink
	blocks     []blockMarks // by Block
	work       []ir.Block
	phis       []ir.Value
	undo       []assignment
}

// variableID is an index into promoter.variables, from 1.
type variableID uint32

type variable struct {
	slot    ir.Value
	current ir.Value // while renaming
	stores  blockList
	scope   ir.Block // where a store that dominates every access is, or else the entry
	exposed bool     // some block loads it without storing it first
}

// blockList is an index into promoter.links; 0 is the empty list.
type blockList uint32

type blockLink struct {
	block ir.Block
	next  blockList
}

type blockMarks struct {
	frontier       blockList
	hasPhi, queued variableID // the last variable for which that was so
}

// assignment records the value that a variable had before a block changed it.
type assignment struct {
	block    ir.Block
	variable variableID
	old      ir.Value
}

// promoteSlots replaces the allocas in s.slots, which are whole variables.
func (s *Simplifier) promoteSlots(f *ir.Func) {
	s.prune(f)
	p := &s.promoter
	p.variables, p.links, p.phis = append(p.variables[:0], variable{}), append(p.links[:0], blockLink{}), p.phis[:0]
	p.variableOf = ir.Cleared(p.variableOf, f.NumValues())
	p.blocks = ir.Cleared(p.blocks, f.NumBlocks())
	for _, slot := range s.slots {
		if f.Op(slot) == ir.OpAlloca { // unless it was unreachable
			t, _ := f.Node(slot).Allocated()
			p.variableOf[slot] = variableID(len(p.variables))
			p.variables = append(p.variables, variable{slot: slot, current: f.Undef(t)})
		}
	}
	s.slots = s.slots[:0]
	p.variableOf = ir.Extended(p.variableOf, f.NumValues())

	s.findStores(f)
	s.findFrontiers(f)
	for id := 1; id < len(p.variables); id++ {
		if p.variables[id].exposed {
			s.placePhis(f, variableID(id))
		}
	}
	s.rename(f)
	for _, variable := range p.variables[1:] {
		f.Erase(variable.slot)
	}
	s.removeUselessPhis(f)
}

// push adds b to a list unless it is already the head.
func (p *promoter) push(list *blockList, b ir.Block) bool {
	if p.links[*list].block == b {
		return false
	}
	p.links = append(p.links, blockLink{b, *list})
	*list = blockList(len(p.links) - 1)
	return true
}

// accessedVariable returns the variable that v loads, stores or marks the lifetime of, or 0.
func (p *promoter) accessedVariable(f *ir.Func, v ir.Value) variableID {
	if op := f.Op(v); op != ir.OpLoad && op != ir.OpStore && op != ir.OpIntrinsic {
		return 0
	}
	args := f.Args(v)
	if len(args) == 0 || f.Op(args[len(args)-1]) != ir.OpAlloca {
		return 0
	}
	return p.variableOf[args[len(args)-1]]
}

func (s *Simplifier) findStores(f *ir.Func) {
	p := &s.promoter
	for _, b := range s.dom.RPO {
		for v := range f.Instrs(b) {
			id := p.accessedVariable(f, v)
			if id == 0 {
				continue
			}
			if intrinsicOf(f, v) == "lifetime.end" {
				f.Erase(v)
				continue
			}
			variable, isLoad := &p.variables[id], f.Op(v) == ir.OpLoad
			if variable.scope == ir.NoBlock && !isLoad {
				variable.scope = b
			} else if variable.scope == ir.NoBlock || !s.dom.Dominates(variable.scope, b) {
				variable.scope = f.Entry()
			}
			if !isLoad {
				p.push(&variable.stores, b)
			} else if p.links[variable.stores].block != b {
				variable.exposed = true
			}
		}
	}
}

func (s *Simplifier) findFrontiers(f *ir.Func) {
	p := &s.promoter
	for _, b := range s.dom.RPO {
		for _, e := range f.Block(b).Preds {
			for at := e.Block; at != s.dom.Idom(b) && p.push(&p.blocks[at].frontier, b); {
				at = s.dom.Idom(at)
			}
		}
	}
}

func (s *Simplifier) placePhis(f *ir.Func, id variableID) {
	p := &s.promoter
	variable := &p.variables[id]
	for list := variable.stores; list != 0; list = p.links[list].next {
		p.work = append(p.work, p.links[list].block)
		p.blocks[p.links[list].block].queued = id
	}
	for len(p.work) > 0 {
		for list := p.blocks[pop(&p.work)].frontier; list != 0; list = p.links[list].next {
			b := p.links[list].block
			marks := &p.blocks[b]
			if marks.hasPhi == id || b == variable.scope || !s.dom.Dominates(variable.scope, b) {
				continue
			}
			if marks.hasPhi = id; marks.queued != id {
				marks.queued = id
				p.work = append(p.work, b)
			}
			s.args = ir.Cleared(s.args, len(f.Block(b).Preds))
			builder := f.BuilderBefore(f.Block(b).First)
			phi := builder.Emit(ir.OpPhi, f.Type(variable.current), 0, s.args...)
			f.SetName(phi, f.Name(variable.slot))
			p.phis, p.variableOf = append(p.phis, phi), append(p.variableOf, id)
		}
	}
}

// rename walks the dominator tree, replacing each load with the value last stored.
func (s *Simplifier) rename(f *ir.Func) {
	p := &s.promoter
	p.undo = p.undo[:0]
	for _, b := range s.dom.Preorder() {
		for len(p.undo) > 0 && !s.dom.Dominates(p.undo[len(p.undo)-1].block, b) {
			last := pop(&p.undo)
			p.variables[last.variable].current = last.old
		}
		for v := range f.Instrs(b) {
			if f.Op(v) == ir.OpPhi && p.variableOf[v] != 0 {
				p.assign(b, p.variableOf[v], v)
			}
			id := p.accessedVariable(f, v)
			if id == 0 {
				continue
			}
			switch current := p.variables[id].current; f.Op(v) {
			case ir.OpLoad:
				f.ReplaceUses(v, current)
			case ir.OpStore:
				p.assign(b, id, f.Arg(v, 0))
			default:
				p.assign(b, id, f.Undef(f.Type(current)))
			}
			f.Erase(v)
		}
		for _, e := range f.Block(b).Succs {
			for phi := f.Block(e.Block).First; p.variableOf[phi] != 0 && f.Op(phi) == ir.OpPhi; phi = f.Next(phi) {
				f.SetArg(phi, int(e.Index), p.variables[p.variableOf[phi]].current)
			}
		}
	}
}

func (p *promoter) assign(b ir.Block, id variableID, x ir.Value) {
	variable := &p.variables[id]
	p.undo = append(p.undo, assignment{b, id, variable.current})
	variable.current = x
}

// removeUselessPhis erases the new phis that only other new phis need, then the trivial ones.
func (s *Simplifier) removeUselessPhis(f *ir.Func) {
	p := &s.promoter
	s.live, s.work = ir.Cleared(s.live, f.NumValues()), s.work[:0]
	for _, phi := range p.phis {
		for user := range f.Uses(phi) {
			if p.variableOf[user] == 0 {
				s.live[phi], s.work = true, append(s.work, phi)
				break
			}
		}
	}
	for len(s.work) > 0 {
		for _, arg := range f.Args(pop(&s.work)) {
			if p.variableOf[arg] != 0 && !s.live[arg] {
				s.live[arg], s.work = true, append(s.work, arg)
			}
		}
	}
	p.phis = slices.DeleteFunc(p.phis, func(phi ir.Value) bool {
		if !s.live[phi] {
			f.Erase(phi)
		}
		return !s.live[phi]
	})
	for _, phi := range p.phis {
		removeIfTrivial(f, phi)
	}
}

// removeIfTrivial replaces a phi that has only one value.
func removeIfTrivial(f *ir.Func, phi ir.Value) bool {
	only, undefined := ir.NoValue, ir.NoValue
	for _, arg := range f.Args(phi) {
		switch {
		case arg == phi || arg == only:
		case f.IsUndefined(arg):
			if f.Op(undefined) != ir.OpUndef {
				undefined = arg
			}
		case only != ir.NoValue:
			return false
		default:
			only = arg
		}
	}
	switch {
	case only == ir.NoValue:
		only = undefined
	case undefined != ir.NoValue && !f.Op(only).IsLeafConstant():
		return false // it may be poison, or not dominate the phi
	}
	if only == ir.NoValue {
		only = f.Poison(f.Type(phi))
	}
	replace(f, phi, only)
	return true
}
