package mir

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// After layout, a target's late passes add the frame, expand pseudo-instructions, improve what that
// leaves and make branches reach. When they are done each instruction is a row of the target's table,
// inline assembly, a Label or an Unwind; flags may be live, and branches name their targets.
// A call keeps its Calls flag, and the prologue's steps end with an mc.EndPrologue.

// Temp is a label within a block, for the jumps that a pseudo-instruction expands to.
type Temp uint32

// NewTemp returns a label that a Label instruction has yet to place.
func (f *Func) NewTemp() Temp {
	f.NumTemps++
	return Temp(f.NumTemps - 1)
}

// ToBlock names a block as the target of a branch.
func ToBlock(b BlockID) Operand { return Operand{Kind: KindBlock, ID: uint32(b)} }

// ToTemp names a label as the target of a branch.
func ToTemp(t Temp) Operand { return Operand{Kind: KindTemp, ID: uint32(t)} }

// Rewrite gives each block of Order new code: whatever visit appends when it is shown the old.
// Meanwhile [Func.Code] is not to be used.
func (f *Func) Rewrite(visit func(b BlockID, old []Instr)) {
	f.Instrs, f.spare = ir.WithRoom(f.spare[:0], len(f.Instrs)+len(f.Instrs)/4), f.Instrs
	for _, b := range f.Order {
		block, start := &f.Blocks[b], len(f.Instrs)
		visit(b, f.spare[block.Start:block.End])
		block.Start, block.End = uint32(start), uint32(len(f.Instrs))
	}
}

// Append adds an instruction to the block that is being rewritten.
func (f *Func) Append(in Instr) { f.Instrs = append(f.Instrs, in) }

// AppendNew adds an instruction that has no operands yet. The result is good until the next is added.
func (f *Func) AppendNew(op Opcode, aux uint64, origin ir.Origin) *Instr {
	f.Instrs = append(f.Instrs, Instr{})
	in := &f.Instrs[len(f.Instrs)-1]
	in.Op, in.Aux, in.Origin = op, aux, origin
	return in
}

// AppendLabel places a label in the block that is being rewritten.
func (f *Func) AppendLabel(t Temp) { f.AppendNew(Label, uint64(t), 0) }

// AppendStep adds an unwind step to the block that is being rewritten.
func (f *Func) AppendStep(step mc.UnwindStep) {
	f.AppendNew(Unwind, uint64(len(f.Steps)), 0)
	f.Steps = append(f.Steps, step)
}
