package regalloc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// checker proves that allocated code computes what the SSA code did.
//
// Each use demands that a location hold a value. Demands flow backwards along every path: a copy
// passes one to its source, a phi renames it, and the value's definition meets it. The code is wrong
// if anything else writes a demanded location, or if a demand reaches the entry.
type checker struct {
	f       *mir.Func
	machine *mir.Machine
	before  []blockBefore
	same    map[mir.VReg]mir.VReg // copies, and phis with one argument, to their sources
	steps   [][]step              // by block

	demands map[location][]demand
	seen    []map[placedDemand]bool // by block, at its end
	waiting [][]placedDemand        // those of seen that have yet to go through it
}

type blockBefore struct {
	code  []instrBefore
	phis  map[mir.VReg][]mir.VReg
	preds []mir.Edge
}

type instrBefore struct {
	mir.Instr
	operands []mir.Operand
}

// A step is an allocated instruction, with the values that its operands stand for.
type step struct {
	*mir.Instr
	operands []mir.Operand
	values   []mir.VReg // nil for a move
}

// A demand is for the low bytes of a value. NoVReg stands for what arrives in the register from outside.
type demand struct {
	value mir.VReg
	size  int
}

type placedDemand struct {
	demand
	in location
}

// fault is a mistake in the allocated code.
type fault string

func (f fault) Error() string { return "regalloc: " + string(f) }

func failf(b mir.BlockID, format string, args ...any) {
	panic(fault(fmt.Sprintf("bb%d: ", b) + fmt.Sprintf(format, args...)))
}

// record remembers f as it is before allocation.
func (c *checker) record(f *mir.Func, machine *mir.Machine) {
	*c = checker{f: f, machine: machine, same: map[mir.VReg]mir.VReg{}}
	for b, block := range f.Blocks {
		before := blockBefore{phis: map[mir.VReg][]mir.VReg{}, preds: slices.Clone(block.Preds)}
		for _, phi := range block.Phis {
			if len(phi.Args) == 1 {
				c.same[phi.Def] = phi.Args[0]
			} else {
				before.phis[phi.Def] = slices.Clone(phi.Args)
			}
		}
		for _, in := range f.Code(mir.BlockID(b)) {
			switch ops := f.Operands(&in); {
			case isMove(&in, ops):
				c.same[ops[0].VReg()] = ops[1].VReg()
			case in.Op == mir.Nop && len(ops) > 0:
				c.same[ops[0].VReg()] = mir.NoVReg
			case in.Op != mir.Nop && recipeOf(f, ops) == 0:
				before.code = append(before.code, instrBefore{in, slices.Clone(ops)})
			}
		}
		c.before = append(c.before, before)
	}
}

func isMove(in *mir.Instr, ops []mir.Operand) bool {
	return in.Op == mir.Copy && ops[0].Kind != mir.KindPhys && ops[1].Kind != mir.KindPhys
}

// check returns the first fault in the allocated function.
func (c *checker) check() (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			err = r
		default:
			panic(r)
		}
	}()
	c.steps = make([][]step, len(c.f.Blocks))
	for b := range c.f.Blocks {
		c.matchBlock(mir.BlockID(b))
	}
	c.seen, c.waiting = make([]map[placedDemand]bool, len(c.before)), make([][]placedDemand, len(c.before))
	for first, again := true, true; again; first = false {
		again = false
		for b := len(c.before) - 1; b >= 0; b-- {
			if first || len(c.waiting[b]) > 0 {
				c.flowThrough(mir.BlockID(b), first)
				again = true
			}
		}
	}
	return nil
}

func locationOf(o mir.Operand) location {
	if o.Kind == mir.KindSlot {
		return firstSlot + location(o.ID)
	}
	return location(o.Phys)
}

func (c *checker) name(l location) string {
	if l.isReg() {
		return c.machine.Names[l]
	}
	return fmt.Sprintf("slot%d", l-firstSlot)
}

func (c *checker) classOf(v mir.VReg) *mir.ClassInfo { return &c.machine.Classes[c.f.VRegs[v].Class] }

// resolve follows copies to the value that was computed, and reports whether that is defined.
func (c *checker) resolve(d demand) (demand, bool) {
	for d.value != mir.NoVReg {
		d.size = min(d.size, c.classOf(d.value).Size)
		source, ok := c.same[d.value]
		if !ok {
			return d, true
		}
		d.value = source
	}
	return d, false
}

func (c *checker) demand(in location, d demand) {
	if !slices.Contains(c.demands[in], d) {
		c.demands[in] = append(c.demands[in], d)
	}
}

// flowThrough takes the demands that wait at the end of b to the ends of its predecessors.
func (c *checker) flowThrough(b mir.BlockID, withUses bool) {
	c.demands = map[location][]demand{}
	for _, d := range c.waiting[b] {
		c.demand(d.in, d.demand)
	}
	c.waiting[b] = nil
	for _, s := range slices.Backward(c.steps[b]) {
		c.undo(b, s, withUses)
	}
	atEntry := c.sortedDemands()
	for _, d := range atEntry {
		if b == 0 && d.value != mir.NoVReg {
			failf(b, "v%d never gets to %s", d.value, c.name(d.in))
		}
	}
	for i, e := range c.before[b].preds {
		c.demands = map[location][]demand{}
		for _, d := range atEntry {
			defined := true
			if args, ok := c.before[b].phis[d.value]; ok {
				d.demand, defined = c.resolve(demand{args[i], d.size})
			}
			if defined {
				c.demand(d.in, d.demand)
			}
		}
		c.flowAlong(e, b)
	}
}

// flowAlong takes the demands back over an edge, and any block that was put on it.
func (c *checker) flowAlong(e mir.Edge, to mir.BlockID) {
	if via := c.f.Blocks[e.Block].Succs[e.Index].Block; via != to {
		if succs := c.f.Blocks[via].Succs; int(via) < len(c.before) || len(succs) != 1 || succs[0].Block != to {
			failf(e.Block, "the edge to bb%d is lost", to)
		}
		for _, s := range slices.Backward(c.steps[via]) {
			c.undo(via, s, false)
		}
	}
	if steps := c.steps[to]; steps[0].Op == mir.Receive {
		for _, o := range steps[0].operands {
			c.define(to, locationOf(o), mir.NoVReg)
		}
	}
	if c.seen[e.Block] == nil {
		c.seen[e.Block] = map[placedDemand]bool{}
	}
	for _, d := range c.sortedDemands() {
		if !c.seen[e.Block][d] {
			c.seen[e.Block][d] = true
			c.waiting[e.Block] = append(c.waiting[e.Block], d)
		}
	}
}

func (c *checker) sortedDemands() []placedDemand {
	var all []placedDemand
	for in, demands := range c.demands {
		for _, d := range demands {
			all = append(all, placedDemand{d, in})
		}
	}
	slices.SortStableFunc(all, func(d, e placedDemand) int { return cmp.Compare(d.in, e.in) })
	return all
}

// define meets the demands on a location with v.
func (c *checker) define(b mir.BlockID, in location, v mir.VReg) {
	for _, d := range c.demands[in] {
		if d.value != v && !c.sameConstant(d.value, v) {
			failf(b, "v%d overwrites v%d in %s", v, d.value, c.name(in))
		}
	}
	delete(c.demands, in)
}

func (c *checker) sameConstant(v, w mir.VReg) bool {
	return c.f.VRegs[v].Remat != 0 && c.f.VRegs[w].Remat != 0 && sameRecipe(c.f, c.f.Recipe(v), c.f.Recipe(w))
}

// undo turns the demands after a step into those before it.
func (c *checker) undo(b mir.BlockID, s step, withUses bool) {
	if s.values == nil {
		c.undoMove(b, s)
		return
	}
	for i, o := range s.operands {
		if o.Kind != mir.KindReg || !o.IsDef() || s.Op == mir.Receive && int(b) >= len(c.before) {
			continue
		}
		wanted := len(c.demands[locationOf(o)]) > 0
		c.define(b, locationOf(o), s.values[i])
		if s.Op == mir.Receive && wanted {
			c.demand(locationOf(o), demand{})
		}
	}
	c.clobber(b, s.Instr)
	for i, o := range s.operands {
		if withUses && s.values[i] != mir.NoVReg && !o.IsDef() {
			if d, defined := c.resolve(demand{s.values[i], c.classOf(s.values[i]).Size}); defined {
				c.demand(locationOf(o), d)
			}
		}
	}
}

func (c *checker) undoMove(b mir.BlockID, s step) {
	to, from := locationOf(s.operands[0]), locationOf(s.operands[1])
	moved := c.demands[to]
	delete(c.demands, to)
	for _, d := range moved {
		if d.size > c.machine.Classes[s.Aux].Size {
			failf(b, "the copy to %s moves too little of v%d", c.name(to), d.value)
		}
		c.demand(from, d)
	}
}

func (c *checker) clobber(b mir.BlockID, in *mir.Instr) {
	for r := range in.Clobbers.All() {
		if demands := c.demands[location(r)]; len(demands) > 0 {
			failf(b, "v%d is clobbered in %s", demands[0].value, c.name(location(r)))
		}
	}
	if in.Flags&mir.Calls == 0 {
		return
	}
	for _, class := range c.machine.Classes {
		for r := range class.CallsClobber.All() {
			for _, d := range c.demands[location(r)] {
				if d.size >= class.Size {
					failf(b, "a call preserves too little of v%d in %s", d.value, c.name(location(r)))
				}
			}
		}
	}
}
