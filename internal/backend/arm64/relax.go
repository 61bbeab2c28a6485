package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// How far branches reach, in bytes.
const (
	bitBranchReach = 1 << 15 // tbz and tbnz
	branchReach    = 1 << 20 // the other conditional ones
)

// relaxer has each conditional branch that may not reach its target hop over an unconditional one.
type relaxer struct {
	lateCode
	starts   []int64 // by BlockID; sizes may be overestimates
	branches []conditionalBranch
}

type conditionalBranch struct {
	index     uint32 // in Func.Instrs
	at, reach int64
	target    mir.BlockID
}

func (r *relaxer) run(f *mir.Func) {
	if len(f.Instrs)*isa.Size < bitBranchReach && len(r.gen.assembly.Statements) == 0 {
		return
	}
	r.Func = f
	r.measure()
	// Hops at most double any distance, so only a branch that uses half of its reach may need one.
	var growth int64
	for _, b := range r.branches {
		if 2*r.distance(b) >= b.reach {
			growth += isa.Size
		}
	}
	const far = 1 // in the Aux of a branch
	hops := false
	for _, b := range r.branches {
		if d := r.distance(b); d+min(d, growth) >= b.reach {
			f.Instrs[b.index].Aux, hops = far, true
		}
	}
	if !hops {
		return
	}
	f.Rewrite(func(_ mir.BlockID, old []mir.Instr) {
		for _, in := range old {
			if in.Aux == far && reachOf(&in) != 0 {
				r.hop(in)
			} else {
				f.Append(in)
			}
		}
	})
}

// reachOf returns how far an instruction reaches if it is a conditional branch, and otherwise 0.
func reachOf(in *mir.Instr) int64 {
	switch rowOf(in) {
	case isa.TBZ, isa.TBNZ:
		return bitBranchReach
	case isa.CBZ, isa.CBNZ, isa.BCOND:
		return branchReach
	}
	return 0
}

func (r *relaxer) measure() {
	r.starts, r.branches = ir.Cleared(r.starts, len(r.Blocks)), r.branches[:0]
	var at int64
	for _, b := range r.Order {
		r.starts[b] = at
		for i := r.Blocks[b].Start; i < r.Blocks[b].End; i++ {
			in := &r.Instrs[i]
			if reach, o := reachOf(in), r.Operands(in); reach != 0 && o[len(o)-1].Kind == mir.KindBlock {
				r.branches = append(r.branches, conditionalBranch{i, at, reach, mir.BlockID(o[len(o)-1].ID)})
			}
			if in.Op >= firstRow {
				at += isa.Size
			} else if in.Op == opInlineAsm {
				size, known := r.gen.printer.AssemblySize(r.Func, r.gen.printer.statement(in))
				at += either(known, size, branchReach)
			}
		}
	}
}

func (r *relaxer) distance(b conditionalBranch) int64 {
	return max(r.starts[b.target]-b.at, b.at-r.starts[b.target])
}

func (r *relaxer) hop(in mir.Instr) {
	o, past := r.Operands(&in), r.NewTemp()
	target := o[len(o)-1]
	o[len(o)-1] = mir.ToTemp(past)
	switch row := rowOf(&in); row {
	case isa.BCOND:
		o[0] = when(isa.Cond(o[0].Imm).Inverse())
	case isa.CBZ, isa.CBNZ:
		in.Op = opcodeOf(either(row == isa.CBZ, isa.CBNZ, isa.CBZ))
	default:
		in.Op = opcodeOf(either(row == isa.TBZ, isa.TBNZ, isa.TBZ))
	}
	r.Append(in)
	r.origin = in.Origin
	r.emit(isa.B, target)
	r.AppendLabel(past)
}
