package sroa

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Many variables that each meet at a join of many edges would need phis of quadratic size. So a variable
// may have only so many phi arguments for each access, and draws any more from a budget for the function.
const (
	budgetPerAccess = 8
	spareBudget     = 150_000
)

// promoter turns whole variables into values.
type promoter struct {
	variables  []variable
	variableOf []variableID // by Value
	links      []accessLink
	budget     int
	ssa        edit.SSA
}

// variableID is an index into promoter.variables, from 1.
type variableID uint32

type variable struct {
	slot   ir.Value
	stores accessList // the last of each block
	loads  accessList // those that no store in their block precedes
	scope  ir.Block   // where a store that dominates every access is, or else the entry
}

// accessList is an index into promoter.links; 0 is the empty list.
type accessList uint32

// accessLink is a load or store in a block. NoValue stands for a start of the variable's life.
type accessLink struct {
	access ir.Value
	block  ir.Block
	next   accessList
}

// promote replaces the allocas in p.whole, and reports whether one of them held a pointer while others are left.
func (p *Pass) promote() (heldAddress bool) {
	if !p.hasDom {
		edit.Prune(p.Func, &p.dom)
		p.ssa.Start(p.Func, &p.dom)
		p.hasDom = true
	}
	p.variables, p.links = append(p.variables[:0], variable{}), append(p.links[:0], accessLink{})
	p.variableOf = ir.Cleared(p.variableOf, p.NumValues())
	for _, slot := range p.whole {
		if p.Op(slot) == ir.OpAlloca { // unless it was unreachable
			t, _ := p.Node(slot).Allocated()
			heldAddress = heldAddress || t.IsPtr() || t.IsComposite()
			p.variableOf[slot] = variableID(len(p.variables))
			p.variables = append(p.variables, variable{slot: slot})
		}
	}
	p.whole = p.whole[:0]
	for _, b := range p.dom.RPO {
		p.forwardWithin(b)
	}
	for i := range p.variables[1:] {
		p.connect(&p.variables[1+i])
	}
	return heldAddress && len(p.left) > 0
}

// forwardWithin replaces the loads that follow a store in b, and lists the accesses that are left.
func (p *Pass) forwardWithin(b ir.Block) {
	for v := range p.Instrs(b) {
		op, args := p.Op(v), p.Args(v)
		if op != ir.OpLoad && op != ir.OpStore && op != ir.OpIntrinsic || len(args) == 0 {
			continue
		}
		slot := args[len(args)-1]
		if int(slot) >= len(p.variableOf) || p.variableOf[slot] == 0 {
			continue
		}
		variable := &p.variables[p.variableOf[slot]]
		switch {
		case op == ir.OpLoad:
			p.noteLoad(variable, v, b)
		case op == ir.OpStore:
			p.recordValue(slot, args[0], b, v)
			p.noteStore(variable, v, b)
		case p.IntrinsicOf(v) == ir.LifetimeStart:
			p.noteStore(variable, ir.NoValue, b)
			fallthrough
		default:
			p.Erase(v)
		}
	}
}

func (p *Pass) link(list *accessList, access ir.Value, b ir.Block) {
	p.links = append(p.links, accessLink{access, b, *list})
	*list = accessList(len(p.links) - 1)
}

func (p *Pass) noteLoad(variable *variable, load ir.Value, b ir.Block) {
	if last := p.links[variable.stores]; last.block == b {
		edit.Replace(p.Func, load, p.storedBy(last.access, p.Type(load)))
		return
	}
	if variable.scope == ir.NoBlock || !p.dom.Dominates(variable.scope, b) {
		variable.scope = p.Entry()
	}
	p.link(&variable.loads, load, b)
}

func (p *Pass) noteStore(variable *variable, store ir.Value, b ir.Block) {
	if variable.scope == ir.NoBlock {
		variable.scope = b
	}
	last := &p.links[variable.stores]
	if last.block != b {
		p.link(&variable.stores, store, b)
		return
	}
	if last.access != ir.NoValue {
		p.Erase(last.access)
	}
	last.access = store
}

func (p *Pass) storedBy(store ir.Value, t ir.Type) ir.Value {
	if store == ir.NoValue {
		return p.Undef(t)
	}
	return p.Arg(store, 0)
}

// connect gives each load that is left the value that reaches it, unless that needs too many phis.
func (p *Pass) connect(variable *variable) {
	if variable.loads != 0 && !p.findValues(variable) {
		p.control.Explain(promoteAlloca, p.Func, variable.slot, "its phis would be too large")
		return
	}
	for list := variable.loads; list != 0; list = p.links[list].next {
		load := p.links[list].access
		edit.Replace(p.Func, load, p.Arg(load, 0))
	}
	for list := variable.stores; list != 0; list = p.links[list].next {
		if store := p.links[list].access; store != ir.NoValue {
			p.Erase(store)
		}
	}
	if variable.loads != 0 {
		for _, phi := range p.ssa.Phis {
			p.SetName(phi, p.Name(variable.slot))
			b := p.Node(phi).Block
			p.recordValue(variable.slot, phi, b, ir.NoValue)
			edit.RemoveIfTrivial(p.Func, phi)
		}
	}
	p.Erase(variable.slot)
}

// findValues makes each load's value its argument, where it is kept up to date as other loads are replaced.
func (p *Pass) findValues(variable *variable) bool {
	t, _ := p.Node(variable.slot).Allocated()
	p.ssa.Begin(t)
	for list := variable.stores; list != 0; list = p.links[list].next {
		p.ssa.Define(p.links[list].block, p.storedBy(p.links[list].access, t))
	}
	allowance := budgetPerAccess * p.NumUses(variable.slot)
	limit := allowance + max(p.budget, 0)
	cost := p.ssa.Place(variable.scope, limit)
	p.budget += allowance - min(cost, limit)
	if cost > limit {
		return false
	}
	for list := variable.loads; list != 0; list = p.links[list].next {
		p.SetArg(p.links[list].access, 0, p.ssa.AtStart(p.links[list].block))
	}
	p.ssa.Finish()
	return true
}
