package edit

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// repairs is the part of a [Copier] that remembers which values now have several definitions.
type repairs struct {
	definitions []definition
	ofValue     []definitionID // by Value: the latest definition of the variable that it became
	inBlock     []definitionID // by Block
	settled     ir.Block       // the first of the region, if nothing else in it defines its values again

	dom  analysis.Dominators
	ssa  SSA
	uses []use
}

// definitionID is 1 + a position in repairs.definitions; 0 ends a list.
type definitionID uint32

// definition says that, at the end of a copied block, value stands for variable.
type definition struct {
	variable, value         ir.Value
	block                   ir.Block
	sameVariable, sameBlock definitionID
}

type use struct {
	user     ir.Value
	position int
}

// valueIn is like [Copier.Value] for a use in a block. One that already awaits repair goes on doing so.
func (c *Copier) valueIn(b ir.Block, v ir.Value) ir.Value {
	if c.from == c.to && int(v) < len(c.ofValue) && c.ofValue[v] != 0 {
		if home := c.to.Node(v).Block; home != b && home != c.settled {
			return v
		}
	}
	return c.Value(v)
}

// noteDefinitions records the copies of the values that are used outside the region.
func (c *Copier) noteDefinitions() {
	f := c.to
	c.ofValue, c.inBlock = ir.Extended(c.ofValue, f.NumValues()), ir.Extended(c.inBlock, f.NumBlocks())
	for _, b := range c.queue {
		for id := c.inBlock[b]; id != 0; id = c.definitions[id-1].sameBlock { // b is itself a copy
			c.define(c.definitions[id-1].variable, c.Value(c.definitions[id-1].value), c.Block(b))
		}
		for v := range f.Instrs(b) {
			if c.ofValue[v] != 0 || c.isUsedOutside(v) {
				c.define(v, c.Value(v), c.Block(b))
			}
		}
	}
}

func (c *Copier) isUsedOutside(v ir.Value) bool {
	for user, i := range c.to.Uses(v) {
		if b := blockOfUse(c.to, user, i); int(b) >= len(c.blocks) || !c.blocks[b].inRegion {
			return true
		}
	}
	return false
}

// blockOfUse returns the block in which an instruction needs its i-th argument.
func blockOfUse(f *ir.Func, user ir.Value, i int) ir.Block {
	n := f.Node(user)
	if n.Op != ir.OpPhi {
		return n.Block
	}
	if preds := f.Block(n.Block).Preds; i < len(preds) {
		return preds[i].Block
	}
	return ir.NoBlock // a copy that nothing leads to yet
}

func (r *repairs) define(variable, value ir.Value, b ir.Block) {
	r.definitions = append(r.definitions, definition{variable, value, b, r.ofValue[variable], r.inBlock[b]})
	r.ofValue[variable], r.inBlock[b] = definitionID(len(r.definitions)), definitionID(len(r.definitions))
}

// Repair restores SSA form after any number of calls of [Copier.Region], between which edges may change
// but no instruction may be moved or erased. If there is anything to do it looks at all of f, so save it
// for the end of a pass. It may leave phis with one value.
func (c *Copier) Repair(f *ir.Func) {
	if len(c.definitions) == 0 && len(c.members) == 0 {
		return
	}
	c.dom.Compute(f)
	c.ssa.Start(f, &c.dom)
	for _, d := range c.definitions {
		c.inBlock[d.block] = 0
		if c.ofValue[d.variable] != 0 {
			c.repairUses(f, d.variable)
			c.notePhis(f, d.variable)
			c.ofValue[d.variable] = 0
		}
	}
	c.definitions = c.definitions[:0]
	if len(c.members) > 0 {
		c.repairRecords(f)
	}
}

func (r *repairs) repairUses(f *ir.Func, v ir.Value) {
	home, ssa := f.Node(v).Block, &r.ssa
	ssa.Begin(f.Type(v))
	ssa.Define(home, v)
	for id := r.ofValue[v]; id != 0; id = r.definitions[id-1].sameVariable {
		ssa.Define(r.definitions[id-1].block, r.definitions[id-1].value)
	}
	ssa.Place(f.Entry(), NoLimit)
	r.uses = r.uses[:0]
	for user, i := range f.Uses(v) {
		if b := blockOfUse(f, user, i); b != home && r.dom.Reachable(b) {
			r.uses = append(r.uses, use{user, i})
		}
	}
	for _, u := range r.uses {
		if b := blockOfUse(f, u.user, u.position); f.Op(u.user) == ir.OpPhi {
			f.SetArg(u.user, u.position, ssa.AtEnd(b))
		} else {
			f.SetArg(u.user, u.position, ssa.AtStart(b))
		}
	}
	ssa.Finish()
	for _, phi := range ssa.Phis {
		f.SetName(phi, f.Name(v))
	}
}
