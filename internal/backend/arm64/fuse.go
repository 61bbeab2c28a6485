package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/rewrite"
)

// fuser merges vector instructions with those that make their inputs, while the code is still in SSA form.
//
// It works on rows rather than on the DAG, since there an intrinsic and the IR that means the same have
// become one, and bitcasts are gone. A fusion only proposes an instruction: the table says whether it exists.
type fuser struct {
	*mir.Func
	gen    *generator
	values []ssaValue // by VReg
	out    []mir.Instr
	start  int // of the current block, in out
	block  mir.BlockID
	origin ir.Origin
}

type ssaValue struct {
	def, lastUser int32 // 1 + an index into out, or 0
	uses, passed  int32 // in all, and so far
	block         mir.BlockID
	home          mir.PReg // where some instruction fixes it, if that is a vector register
}

// step is a real instruction that computes one register from others and does nothing else.
type step struct {
	row    mc.Opcode
	result mir.Operand
	old    mir.Operand // what the result is tied to, if anything
	in     [3]mir.Operand
	count  int
}

func newStep(row mc.Opcode, result mir.Operand, inputs ...mir.Operand) step {
	s := step{row: row, result: result, count: len(inputs)}
	s.result.Role = mir.Defined
	copy(s.in[:], inputs)
	return s
}

// onto returns s with its result tied to old.
func (s step) onto(old mir.Operand) step {
	s.old = old
	return s
}

func (s *step) isTied() bool { return s.old.Kind != mir.KindNone }

// ImproveSelection runs the fuser, on the functions that have vectors.
func (g *generator) ImproveSelection(code *mir.Func) {
	if g.has(isa.NEON) && slices.ContainsFunc(code.VRegs, func(r mir.VRegInfo) bool { return r.Class != classGeneral }) {
		g.fuser.Func, g.fuser.gen = code, g
		g.fuser.run()
	}
}

func (f *fuser) run() {
	f.count()
	f.out = f.out[:0]
	for b := range f.Blocks {
		f.block, f.start = mir.BlockID(b), len(f.out)
		for _, in := range f.Code(f.block) {
			f.origin = in.Origin
			f.improve(&in)
			f.add(in)
		}
		f.Blocks[b].End = uint32(len(f.out))
	}
	f.Instrs = f.Instrs[:0]
	var start uint32
	for b := range f.Blocks {
		block := &f.Blocks[b]
		code := f.out[start:block.End]
		start, block.Start = block.End, uint32(len(f.Instrs))
		f.Instrs = append(f.Instrs, slices.DeleteFunc(code, func(in mir.Instr) bool { return in == mir.Instr{} })...)
		block.End = uint32(len(f.Instrs))
	}
}

func (f *fuser) count() {
	f.values = ir.Cleared(f.values, len(f.VRegs))
	for b := range f.Blocks {
		for _, phi := range f.Blocks[b].Phis {
			for _, arg := range phi.Args {
				f.values[arg].uses++
			}
		}
	}
	for i := range f.Instrs {
		for _, o := range f.Operands(&f.Instrs[i]) {
			if o.IsUse() {
				f.values[o.ID].uses++
			}
			if o.Role&mir.Fixed != 0 && isVectorReg(o.Phys) && f.Instrs[i].Op < firstRow && f.values[o.ID].home == 0 {
				f.values[o.ID].home = o.Phys
			}
		}
	}
}

func (f *fuser) improve(in *mir.Instr) {
	switch {
	case in.Op == opStore:
		f.storeFromVector(in)
	case in.Op == opBlend:
		f.improveBlend(in)
	case in.Op >= firstRow:
		f.placeList(in)
		for f.fuse(in) || f.writeBack(in) {
		}
	}
}

// add appends an instruction. One that has been dropped is the zero value.
func (f *fuser) add(in mir.Instr) {
	f.out = append(f.out, in)
	for _, o := range f.Operands(&in) {
		if o.IsUse() {
			f.values[o.ID].lastUser = int32(len(f.out))
			f.values[o.ID].passed++
		} else if o.Kind == mir.KindReg {
			f.values[o.ID].def, f.values[o.ID].block = int32(len(f.out)), f.block
		}
	}
}

func (f *fuser) allow(name rewrite.Name) bool { return f.gen.control.AllowAt(name, f.DAG, f.origin) }

func (f *fuser) stepOf(in *mir.Instr) (s step, ok bool) {
	o := f.Operands(in)
	if s.row = rowOf(in); s.row == 0 || isa.TraitsOf(s.row) != 0 || len(o) < 2 || !o[0].IsDef() || in.Flags != 0 {
		return s, false
	}
	if s.result, o = o[0], o[1:]; s.result.Role&mir.Tied != 0 {
		s.old, o = o[0], o[1:]
	}
	s.count = copy(s.in[:], o)
	return s, len(o) <= len(s.in)
}

// source looks through copies, and reports whether nothing else uses the value on the way.
func (f *fuser) source(o mir.Operand) (from mir.Operand, once bool) {
	for once = true; o.Kind == mir.KindReg; {
		v := f.values[o.ID]
		once = once && v.uses == 1
		if v.def == 0 || f.out[v.def-1].Op != mir.Copy {
			break
		}
		o.ID = f.Operands(&f.out[v.def-1])[1].ID
	}
	return o, once
}

// maker returns the step that makes an operand, or one whose row is 0.
func (f *fuser) maker(o mir.Operand) step {
	if o, _ = f.source(o); o.Kind == mir.KindReg && f.values[o.ID].def != 0 {
		if s, ok := f.stepOf(&f.out[f.values[o.ID].def-1]); ok {
			return s
		}
	}
	return step{}
}

// onlyMaker is maker for a step that would go if its one user absorbed it, without entering a loop.
func (f *fuser) onlyMaker(o mir.Operand) step {
	if from, once := f.source(o); !once || from.Kind != mir.KindReg || f.Blocks[f.values[from.ID].block].LoopDepth < f.Blocks[f.block].LoopDepth {
		return step{}
	}
	return f.maker(o)
}

// replace makes in the given step, if the processor has it.
func (f *fuser) replace(in *mir.Instr, name rewrite.Name, s step) bool {
	var buffer [2 + len(s.in)]mir.Operand
	operands := append(buffer[:0], s.result)
	if s.isTied() {
		operands = append(buffer[:0], s.result.TiedTo(1), as(s.old, isa.Hidden))
	}
	fused := f.NewInstr(opcodeOf(s.row), 0, append(operands, s.in[:s.count]...)...)
	needs, exists := f.gen.needs(&fused)
	if !exists || !f.gen.has(needs) || !f.allow(name) {
		return false
	}
	if last := s.in[s.count-1]; shapeOf(last) == isa.LaneH && f.VRegs[last.ID].Class != classLow16 && s.count > 1 {
		low := f.copied(last, classLow16) // a product reaches only those lanes
		f.Operands(&fused)[len(operands)+s.count-1].ID = uint32(low)
	}
	f.gen.uses(needs)
	f.become(in, fused)
	return true
}

// copied returns a new register of a class that holds o.
func (f *fuser) copied(o mir.Operand, class mir.Class) mir.VReg {
	r := f.NewVReg(class)
	f.values = append(f.values, ssaValue{})
	f.values[o.ID].uses++
	in := f.NewInstr(mir.Copy, 0, mir.Def(r), mir.Use(o.VReg()))
	in.Origin = f.origin
	f.add(in)
	return r
}

// become changes the instruction that is about to be added, and drops what only the old one needed.
func (f *fuser) become(in *mir.Instr, with mir.Instr) {
	for _, o := range f.Operands(&with) {
		if o.IsUse() {
			f.values[o.ID].uses++
		}
	}
	old := *in
	*in, in.Origin = with, old.Origin
	f.release(&old, 0)
}

// release forgets the uses of an instruction, which has been passed if passed is 1.
func (f *fuser) release(in *mir.Instr, passed int32) {
	for _, o := range f.Operands(in) {
		if !o.IsUse() {
			continue
		}
		v := &f.values[o.ID]
		if v.uses, v.passed = v.uses-1, v.passed-passed; v.uses > 0 || v.def == 0 {
			continue
		}
		maker := f.out[v.def-1]
		if _, isStep := f.stepOf(&maker); isStep || maker.Op == mir.Copy || f.VRegs[o.ID].Remat != 0 {
			f.out[v.def-1], v.def = mir.Instr{}, 0
			f.release(&maker, 1) // this ends soon, since a fusion keeps the inputs of what it absorbs
		}
	}
}
