package regalloc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// pruner drops moves and constants whose result is already in place, and reloads from a register
// what one still holds. It follows the contents of locations down each tree of blocks that have one
// predecessor, where allocation saw only the values that were live.
type pruner struct {
	f        *mir.Func
	machine  *mir.Machine
	contents []content // by location; for a register, good only while it is known
	known    mir.RegSet
	undo     []placedContent
	visits   []visit
	fresh    uint32
}

// Two locations with the same number agree in as many low bytes as the smaller size.
type content struct {
	number uint32 // 0 if unknown; from firstRecipe up, names the entry of Func.Constants that made it
	size   uint32
}

const firstRecipe = 1 << 31

type placedContent struct {
	content
	in location
}

type visit struct {
	block mir.BlockID
	undo  int
	known mir.RegSet
}

func (p *pruner) run(f *mir.Func, machine *mir.Machine) {
	p.f, p.machine, p.fresh, p.undo = f, machine, 0, p.undo[:0]
	p.contents = ir.Cleared(p.contents, int(firstSlot)+len(f.Slots))
	for root := range f.Blocks {
		if len(f.Blocks[root].Preds) == 1 {
			continue
		}
		for p.visits = append(p.visits[:0], visit{block: mir.BlockID(root)}); len(p.visits) > 0; {
			v := p.visits[len(p.visits)-1]
			p.visits = p.visits[:len(p.visits)-1]
			for _, old := range slices.Backward(p.undo[v.undo:]) {
				p.contents[old.in] = old.content
			}
			p.undo, p.known = p.undo[:v.undo], v.known
			p.pruneBlock(v.block)
			for _, e := range f.Blocks[v.block].Succs {
				if len(f.Blocks[e.Block].Preds) == 1 {
					p.visits = append(p.visits, visit{e.Block, len(p.undo), p.known})
				}
			}
		}
	}
}

func (p *pruner) pruneBlock(b mir.BlockID) {
	f, kept := p.f, 0
	code := f.Code(b)
	for i := range code {
		if p.isNeeded(&code[i]) {
			if kept != i {
				code[kept] = code[i]
			}
			kept++
		}
	}
	f.Blocks[b].End = f.Blocks[b].Start + uint32(kept)
}

// isNeeded notes what in does, and reports whether it changes anything.
func (p *pruner) isNeeded(in *mir.Instr) bool {
	ops := p.f.Operands(in)
	if isMove(in, ops) {
		return p.move(ops, uint32(p.machine.Classes[in.Aux].Size))
	}
	if remat := recipeOf(p.f, ops); remat != 0 {
		to := locationOf(ops[0])
		if old := p.get(to); old.number > firstRecipe && int(old.size) >= p.machine.Classes[p.f.VRegs[ops[0].ID].Class].Size &&
			sameRecipe(p.f, in, &p.f.Constants[old.number-firstRecipe-1]) {
			return false
		}
		p.set(to, content{firstRecipe + remat, math.MaxUint32})
		return true
	}
	p.known &^= in.Clobbers
	if in.Flags&mir.Calls != 0 {
		for c := range p.machine.Classes {
			p.known &^= p.machine.Classes[c].CallsClobber
		}
	}
	for i := range ops {
		if ops[i].IsDef() || ops[i].Kind == mir.KindPhys {
			p.known &^= 1 << ops[i].Phys
		}
	}
	return true
}

func (p *pruner) move(ops []mir.Operand, size uint32) bool {
	to, from := locationOf(ops[0]), locationOf(ops[1])
	moved := p.get(from)
	if moved.number == 0 {
		p.fresh++
		moved = content{p.fresh, math.MaxUint32}
		p.set(from, moved)
	}
	// Beyond its known size the source may hold more than any equal of it does.
	whole := moved.size >= size
	moved.size = min(moved.size, size)
	holds := func(c content) bool { return whole && c.number == moved.number && c.size >= size }
	if holds(p.get(to)) {
		return false
	}
	if !from.isReg() {
		for set := uint64(p.known); set != 0; set &= set - 1 {
			if r := location(bits.TrailingZeros64(set)); holds(p.contents[r]) {
				ops[1] = r.operand(0)
				break
			}
		}
	}
	p.set(to, moved)
	return true
}

func (p *pruner) get(l location) content {
	if l.isReg() && !p.known.Has(mir.PReg(l)) {
		return content{}
	}
	return p.contents[l]
}

func (p *pruner) set(l location, c content) {
	p.undo = append(p.undo, placedContent{p.contents[l], l})
	p.contents[l] = c
	if l.isReg() {
		p.known |= 1 << l
	}
}

// recipeOf returns the Remat of the constant that an instruction makes, or 0.
func recipeOf(f *mir.Func, ops []mir.Operand) uint32 {
	if len(ops) == 0 || ops[0].Kind != mir.KindReg || !ops[0].IsDef() {
		return 0
	}
	return f.VRegs[ops[0].ID].Remat
}

// sameRecipe reports whether two instructions make the same constant. The Imm of the result counts:
// it may say how the register is divided into lanes.
func sameRecipe(f *mir.Func, x, y *mir.Instr) bool {
	a, b := f.Operands(x), f.Operands(y)
	return x.Op == y.Op && x.Aux == y.Aux && a[0].Imm == b[0].Imm && slices.Equal(a[1:], b[1:])
}
