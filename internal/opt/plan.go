package opt

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/gollc/gollc/internal/analysis/callgraph"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cfg"
	"github.com/gollc/gollc/internal/opt/inline"
	"github.com/gollc/gollc/internal/opt/summary"
)

// Sizes, in the inliner's units, that shape the plan.
const (
	// In a cycle of calls, a function waits only for those that it may well inline.
	maxAwaitedInCycle = 120
	// A larger function that is sure to be inlined is simplified only as a part of its caller.
	maxSimplifiedTwice = 150
	// A wrapper, which has one call and no loop, is likewise simplified only as a part of its caller.
	maxWrapperSize = 20
	// maxConstantBytes bounds the zeros that are made constant, since they then take room in the file.
	maxConstantBytes = 4096
)

// plan draws conclusions from the survey, and returns the functions to simplify, from the bottom up.
func (p *Program) plan() (batch []*ir.Global) {
	p.makeTables()
	p.sumUses()
	var ids []ir.GlobalID
	for _, g := range p.module.Globals {
		switch fn := &p.functions[g.ID]; {
		case !p.isReached(g):
		case fn.isSurveyed:
			ids, fn.isOnce = append(ids, g.ID), p.isPrivate(g) && p.uses[g.ID] == called
		case g.Kind == ir.GlobalVariable:
			p.settleVariable(g)
		}
	}
	order := p.stack(ids)
	p.findArguments(order)
	for _, id := range order {
		fn := &p.functions[id]
		fn.isCallback = p.uses[id]&escapes != 0 && !fn.isRecursive && fn.written.Size <= maxAwaitedInCycle
		if !fn.isDeferred {
			fn.done = new(sync.WaitGroup)
			fn.done.Add(1)
			batch = append(batch, p.module.Globals[id])
		}
	}
	slices.SortStableFunc(batch, func(a, b *ir.Global) int {
		x, y := &p.functions[a.ID], &p.functions[b.ID]
		return cmp.Or(cmp.Compare(x.height, y.height), cmp.Compare(y.written.Size, x.written.Size))
	})
	return batch
}

func (p *Program) isReached(g *ir.Global) bool {
	return int(g.ID) >= p.numWritten || p.reach.Live[g.ID]
}

// makeTables adds the constant arrays that switches may turn into.
func (p *Program) makeTables() {
	m := p.module
	p.tables = map[cfg.Table]*ir.Global{}
	for _, owner := range m.Globals {
		for _, table := range p.functions[owner.ID].tables {
			if p.tables[table] != nil || !p.isReached(owner) {
				continue
			}
			name := "switch.table." + strconv.Itoa(len(p.tables))
			for m.ByName[name] != nil {
				name += "_"
			}
			init := table.Init(&m.Consts)
			g := &ir.Global{
				ID: ir.GlobalID(len(m.Globals)), Name: name, Pos: owner.Pos, Defined: true, Linkage: ir.Private, DSOLocal: true,
				UnnamedAddr: ir.GlobalUnnamedAddr, HasAlign: true, Align: m.AlignOf(table.Elem), Type: m.Consts.Type(init), Init: init, Constant: true,
			}
			m.Globals, m.ByName[name], p.tables[table] = append(m.Globals, g), g, g
		}
	}
	p.functions = ir.Extended(p.functions, len(m.Globals))
}

func (p *Program) sumUses() {
	m := p.module
	p.uses = make([]useKind, len(m.Globals))
	escape := func(id ir.GlobalID) { p.uses[id] |= escapes }
	for _, g := range m.Globals {
		if !p.isReached(g) {
			continue
		}
		callgraph.InConstant(&m.Consts, g.Init, escape)
		for _, use := range p.functions[g.ID].mentions {
			p.uses[use.id] = p.uses[use.id].with(use.kind)
		}
	}
	for _, line := range m.Asm {
		callgraph.InAssembly(m, line, escape)
	}
}

// isPrivate reports whether the survey has seen all that is done with a global.
func (p *Program) isPrivate(g *ir.Global) bool {
	return g.Linkage.IsLocal() && !g.Library && p.uses[g.ID]&escapes == 0 && p.uses[g.ID] != 0 && !isPinned(g)
}

// settleVariable tells the passes of a variable that only plain accesses reach, or that none writes.
func (p *Program) settleVariable(g *ir.Global) {
	if !p.isPrivate(g) || g.ExternallyInitialized || g.Space != 0 || g.TLS != ir.NotThreadLocal || !p.isFromSource {
		return
	}
	g.Unescaped = true
	if p.uses[g.ID]&written == 0 && (!p.module.Consts.IsZero(g.Init) || p.module.SizeOf(g.Type) <= maxConstantBytes) {
		g.Constant = true
	}
}

// stack gives each function a height above those that it waits for, and returns them callees first.
func (p *Program) stack(ids []ir.GlobalID) []ir.GlobalID {
	size := len(p.functions)
	callees := make([][]ir.GlobalID, size)
	for _, id := range ids {
		for _, use := range p.functions[id].mentions {
			if use.kind&called != 0 && p.functions[use.id].isSurveyed {
				callees[id] = append(callees[id], use.id)
			}
		}
	}
	edges := func(id ir.GlobalID) []ir.GlobalID { return callees[id] }
	component := callgraph.Components(size, ids, edges)
	for _, id := range ids {
		callees[id] = slices.DeleteFunc(callees[id], func(callee ir.GlobalID) bool {
			inCycle := component[callee] == component[id]
			p.functions[id].isRecursive = p.functions[id].isRecursive || inCycle
			return inCycle && !p.mayBeInlined(callee)
		})
	}
	order := callgraph.Postorder(size, ids, edges)
	p.deferCallees(order, edges)
	for _, id := range order {
		fn := &p.functions[id]
		callees[id] = slices.DeleteFunc(callees[id], func(callee ir.GlobalID) bool { return p.functions[callee].height == 0 })
		fn.height = p.heightAbove(callees[id])
	}
	// A function whose address is passed about may come to be called directly.
	heights := make([]int32, size)
	for _, id := range ids {
		for _, use := range p.functions[id].mentions {
			if target := &p.functions[use.id]; use.kind&escapes != 0 && target.isSurveyed && target.written.Size <= maxAwaitedInCycle {
				heights[id] = max(heights[id], target.height+1)
			}
		}
	}
	for _, id := range order {
		p.functions[id].height = max(heights[id], p.heightAbove(callees[id]))
	}
	return order
}

func (p *Program) heightAbove(callees []ir.GlobalID) (height int32) {
	for _, callee := range callees {
		height = max(height, p.functions[callee].height)
	}
	return height + 1
}

func (p *Program) mayBeInlined(id ir.GlobalID) bool {
	fn, g := &p.functions[id], p.module.Globals[id]
	return p.canInline(g) && (fn.isOnce || g.Attrs.Has(ir.AttrAlwaysInline) || fn.written.Size <= maxAwaitedInCycle)
}

func (p *Program) canInline(g *ir.Global) bool {
	return !g.Attrs.Has(ir.AttrNoInline) && inline.Barred(g) == "" && p.functions[g.ID].written.Obstacle == "" && p.isFinal(g)
}

// deferCallees spares simplifying the same code again at each step up a chain of calls.
func (p *Program) deferCallees(order []ir.GlobalID, callees callgraph.Edges) {
	sizes := make([]int, len(p.functions)) // with the callees that are sure to be inlined
	for _, id := range order {
		fn, g := &p.functions[id], p.module.Globals[id]
		size := fn.written.Size
		for _, callee := range callees(id) {
			size += sizes[callee]
		}
		isForced := g.Attrs.Has(ir.AttrAlwaysInline)
		if p.canInline(g) && (isForced || fn.isOnce && size <= inline.MaxMovedSize && !g.Attrs.Has(ir.AttrCold)) {
			sizes[id], fn.isDeferred = min(size, inline.MaxMovedSize), size > maxSimplifiedTwice
		}
		fn.isDeferred = fn.isDeferred || p.isWrapper(g)
	}
}

// isWrapper reports whether g is too small to be worth simplifying for its one call.
func (p *Program) isWrapper(g *ir.Global) bool {
	fn := &p.functions[g.ID]
	isDropped := fn.isOnce || g.Linkage == ir.LinkOnceODR && p.uses[g.ID] == called
	return isDropped && fn.written.Size <= maxWrapperSize && fn.isAcyclic && !fn.isRecursive && p.canInline(g) &&
		p.Level != O1 && !g.Attrs.Has(ir.AttrCold|ir.AttrOptSize|ir.AttrMinSize)
}

// findArguments finds the constants that every call of a private function passes, callers first.
func (p *Program) findArguments(order []ir.GlobalID) {
	unseen := make([]int32, len(p.functions)) // callers: what a function is passed can be passed on only once there are none
	for _, id := range order {
		if g := p.module.Globals[id]; p.isPrivate(g) && !g.Attrs.Has(ir.AttrOptNone|ir.AttrNaked) {
			p.functions[id].arguments = make([]summary.Leaf, len(g.Params))
		}
		for _, use := range p.functions[id].mentions {
			unseen[use.id]++
		}
	}
	for _, id := range slices.Backward(order) {
		caller, isSettled := &p.functions[id], unseen[id] == 0
		for _, use := range caller.mentions {
			arguments := p.functions[use.id].arguments
			for i := range arguments {
				leaf := caller.passed[int(use.passed)+i]
				switch {
				case p.module.Globals[use.id].Params[i].Has(ir.AttrByVal | ir.AttrInAlloca | ir.AttrPreallocated | ir.AttrSwiftError):
					leaf = varies
				case leaf.Op != ir.OpParam:
				case use.id == id && int(leaf.Aux) == i:
					continue
				case isSettled && caller.arguments != nil:
					leaf = caller.arguments[leaf.Aux]
				default:
					leaf = varies
				}
				arguments[i] = meet(arguments[i], leaf)
			}
			unseen[use.id]--
		}
		caller.passed = nil
	}
}
