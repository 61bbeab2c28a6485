package backend

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// asmStage is a slot through which a register is filled or emptied, because it is not one part: it
// holds all the parts of an i128, or ah, which may come with al.
type asmStage struct {
	register AsmRegister
	output   bool
	operand  int // the first that is in it, or -1
	slot     mir.SlotID
}

// findStage returns the stage of a fixed register, or nil.
func (a *AsmSelector) findStage(register AsmRegister, output bool) *asmStage {
	for i := range a.stages {
		if s := &a.stages[i]; s.output == output && register.Fixed && s.register.Fixed && s.register.Phys == register.Phys {
			return s
		}
	}
	return nil
}

// stageFor is like findStage, but makes a stage if there is none.
func (a *AsmSelector) stageFor(register AsmRegister, output bool) *asmStage {
	if s := a.findStage(register, output); s != nil {
		return s
	}
	class := &a.target.Machine().Classes[register.Class]
	a.stages = append(a.stages, asmStage{register, output, -1, a.Code.NewSlot(uint64(class.Size), class.Align)})
	return &a.stages[len(a.stages)-1]
}

// whole returns a type that fills the stage's register, and the access that moves it.
func (a *AsmSelector) whole(s *asmStage) (ir.Type, ir.Mem) {
	size := a.target.Machine().Classes[s.register.Class].Size
	if size == 8 {
		return ir.I64, ir.Mem(0).WithSize(size)
	}
	return ir.Vector(size/8, ir.I64), ir.Mem(0).WithSize(size)
}

func (a *AsmSelector) stagedInput(described AsmOperand, x asmValue) {
	register := a.registers[a.index]
	s, o := a.stageFor(register, false), mir.Phys(register.Phys)
	if s.operand < 0 {
		s.operand, o = a.index, register.constrain(mir.Use(a.Code.NewVReg(register.Class)), 0)
	}
	a.storeParts(mir.InSlot(s.slot, int64(register.Offset)), x, 0)
	a.place(described, o)
}

// fillStages loads the registers of the inputs, whose slots are complete.
func (a *AsmSelector) fillStages() {
	for i := range a.stages {
		if s := &a.stages[i]; !s.output && s.operand >= 0 {
			t, mem := a.whole(s)
			a.target.LoadFrom(a.operands[s.operand].VReg(), t, mir.InSlot(s.slot, 0), mem)
		}
	}
}

func (a *AsmSelector) stagedOutput(described AsmOperand, x asmValue, define func(r mir.VReg, part int) mir.Operand) {
	register := a.registers[a.index]
	s, o := a.stageFor(register, true), mir.Phys(register.Phys)
	slot := s.slot
	if s.operand < 0 {
		r := a.Code.NewVReg(register.Class)
		t, mem := a.whole(s)
		s.operand, o = a.index, define(r, 0)
		a.after = append(a.after, func() { a.target.StoreTo(mir.InSlot(slot, 0), r, t, mem) })
	}
	a.after = append(a.after, func() {
		for i, part := range x.parts {
			offset := int64(register.Offset) + int64(part.Offset-x.parts[0].Offset)
			a.target.LoadFrom(x.results[i], part.Type, mir.InSlot(slot, offset), accessTo(part.Type, part.Size))
		}
	})
	a.place(described, o)
}

// accessTo returns an access to at least so many bytes of a register.
func accessTo(t ir.Type, size int) ir.Mem {
	if t != ir.FP80 {
		size = int(ir.AlignOfBytes(uint64(size)).Bytes())
	}
	return ir.Mem(0).WithSize(size)
}

// slotFor returns a new slot with room for an argument.
func (a *AsmSelector) slotFor(x asmValue) mir.SlotID {
	const mostAligned = 16
	last := x.parts[len(x.parts)-1]
	size := last.Offset + ir.AlignOfBytes(uint64(last.Size)).Bytes()
	return a.Code.NewSlot(size, ir.AlignOfBytes(min(size, max(mostAligned, uint64(last.Type.TotalBits()/8)))))
}

func (a *AsmSelector) storeParts(place mir.Operand, x asmValue, space ir.AddrSpace) {
	place.Role = 0
	for i, part := range x.parts {
		at := place
		at.Imm += int64(part.Offset)
		a.target.StoreTo(at, a.Reg(x.values[i]), part.Type, accessTo(part.Type, part.Size).WithSpace(space))
	}
}
