package x86

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// latePasses lists the steps from laid-out code to real instructions. After expand, an instruction has
// just the operands that are written, in Intel's order and then the index, and every slot is an address.
func (g *generator) latePasses() []backend.LatePass {
	r := &g.rewriter
	return []backend.LatePass{
		{Stage: backend.StageFrame, Run: r.clearUpperHalves},
		{Stage: backend.StageFrame, Run: r.addFrame},
		{Stage: backend.StageFrame, Run: r.markLandings},
		{Stage: backend.StageExpand, Run: r.expand},
		{Stage: backend.StagePeephole, Run: g.improver.run},
		{Stage: backend.StagePeephole, Run: r.padCalls},
	}
}

// rewriter is the workspace of the passes that add instructions.
type rewriter struct {
	gen   *generator
	f     *mir.Func
	vex   bool
	frame frame

	block, next mir.BlockID // the block being rewritten, and the one that it falls into
	origin      ir.Origin   // of what is added
	current     *mir.Instr
	decoded     // the instruction that is being replaced

	marked   []bool // by BlockID, for one pass at a time
	worklist []mir.BlockID
}

const noBlock = ^mir.BlockID(0)

// rewrite gives each block the code that visit adds.
func (r *rewriter) rewrite(f *mir.Func, visit func(old []mir.Instr)) {
	position := 0
	r.f = f
	f.Rewrite(func(b mir.BlockID, old []mir.Instr) {
		r.block, r.next, r.origin = b, noBlock, 0
		if position++; position < len(f.Order) {
			r.next = f.Order[position]
		}
		visit(old)
	})
}

// keep adds instructions as they are.
func (r *rewriter) keep(code []mir.Instr) {
	r.f.Instrs = append(ir.WithRoom(r.f.Instrs, len(code)), code...)
}

// put adds a real instruction. The result is good until the next is added.
func (r *rewriter) put(op mir.Opcode, w width, operands ...operand) *mir.Instr {
	return r.putShaped(op, w.shape(), operands...)
}

// putIf is put for an instruction with a condition.
func (r *rewriter) putIf(op mir.Opcode, c cond, w width, operands ...operand) {
	r.putShaped(op, w.shape()|c.shape(), operands...)
}

func (r *rewriter) putShaped(op mir.Opcode, s shape, operands ...operand) *mir.Instr {
	in := r.f.AppendNew(op, uint64(s), r.origin)
	setOperands(r.f, in, operands)
	return in
}

// setOperands gives operands that have their places to an instruction whose shape has no placement.
func setOperands(f *mir.Func, in *mir.Instr, operands []operand) {
	var buffer [6]mir.Operand
	s, count := shape(in.Aux), len(operands)
	for i := range operands {
		o := &operands[i]
		buffer[i], s = o.Operand, s|o.reloc.shape()
		if !o.isAddress {
			continue
		}
		s |= withAddress(i) | o.segment.shape()
		if o.scale != 0 {
			s, buffer[count] = s|indexed, mir.Operand{Kind: mir.KindPhys, Phys: o.index, Imm: int64(o.scale)}
			count++
		}
	}
	in.Aux = uint64(s)
	f.SetOperands(in, buffer[:count]...)
}

func (r *rewriter) step(kind mc.StepKind, reg mir.PReg, offset int64) {
	r.f.AppendStep(mc.UnwindStep{Kind: kind, Reg: dwarfNumber(reg), Offset: offset})
}

func (r *rewriter) jumpIf(c cond, to mir.Operand) { r.putIf(opJ, c, 0, operand{Operand: to}) }

// jump goes to a block, unless it comes next.
func (r *rewriter) jump(to mir.BlockID) {
	if to != r.next {
		r.put(opJmp, 0, operand{Operand: mir.ToBlock(to)})
	}
}

func (r *rewriter) succ(i int) mir.BlockID { return r.f.Blocks[r.block].Succs[i].Block }

// markLandings starts with endbr64 the blocks that an indirect branch may reach, if the module asks.
func (r *rewriter) markLandings(f *mir.Func) {
	if !r.gen.unit.tracksBranches {
		return
	}
	r.marked = backend.MarkLandings(r.marked, f, mir.Nop) // a jump through a table is not tracked
	r.marked[0] = !r.gen.Global.Attrs.Has(ir.AttrNoCFCheck)
	r.rewrite(f, func(old []mir.Instr) {
		if r.marked[r.block] {
			r.put(opEndbr64, 0)
		}
		r.keep(old)
	})
}

// operand is an operand that has its place: a register, an immediate, a symbol or an address. Two that
// mean the same are equal.
type operand struct {
	mir.Operand // of an address: its base register or symbol, if any, with the displacement in Imm
	isAddress   bool
	index       mir.PReg
	scale       uint8 // 0 if there is no index
	segment     segment
	reloc       reloc
}

func register(r mir.PReg) operand { return operand{Operand: mir.Phys(r)} }
func immediate(x int64) operand   { return operand{Operand: mir.Imm(x)} }

func memory(base mir.PReg, displacement int64) operand {
	return operand{Operand: mir.Operand{Kind: mir.KindPhys, Phys: base, Imm: displacement}, isAddress: true}
}

// memoryAt returns the memory at a symbol, or at what a relocation makes of it.
func memoryAt(symbol mir.Operand, r reloc) operand {
	return operand{Operand: symbol, isAddress: true, reloc: r}
}

func (o operand) indexed(index mir.PReg, scale uint8) operand {
	o.index, o.scale = index, scale
	return o
}

func (o *operand) isRegister() bool      { return o.Kind == mir.KindPhys && !o.isAddress }
func (o *operand) isNumber(x int64) bool { return o.Kind == mir.KindImm && o.Imm == x }

// registers returns those that o depends on.
func (o *operand) registers() (set mir.RegSet) {
	if o.Kind == mir.KindPhys {
		set = 1 << (o.Phys % 64)
	}
	if o.scale != 0 {
		set |= 1 << (o.index % 64)
	}
	return set
}

// decoded is an instruction with its operands at hand.
type decoded struct {
	shape    shape
	operands []mir.Operand
}

func (d *decoded) decode(f *mir.Func, in *mir.Instr) {
	d.shape, d.operands = shape(in.Aux), f.Operands(in)
}

// placed returns the i-th operand, which is not in a slot.
func (d *decoded) placed(i int) (result operand) {
	switch o := &d.operands[i]; o.Kind {
	case mir.KindReg, mir.KindPhys:
		result.Kind, result.Phys, result.Imm = mir.KindPhys, o.Phys, o.Imm
	case mir.KindImm, mir.KindNone:
		result.Operand = *o
	default:
		result.Operand, result.reloc = *o, d.shape.reloc()
	}
	if i == d.shape.address() {
		result.isAddress, result.segment = true, d.shape.segment()
		if index := &d.operands[len(d.operands)-1]; d.shape&indexed != 0 {
			result.index, result.scale = index.Phys, uint8(index.Imm)
		}
	}
	return result
}

// operand returns the i-th operand of the instruction that is being replaced.
func (r *rewriter) operand(i int) operand {
	result := r.placed(i)
	if result.Kind == mir.KindSlot {
		r.locate(&result.Operand)
		result.isAddress, result.reloc = true, relocDirect
	}
	return result
}

// mentions reports whether some operand is in a register.
func mentions(operands []mir.Operand, reg mir.PReg) bool {
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindReg && o.Phys == reg {
			return true
		}
	}
	return false
}
