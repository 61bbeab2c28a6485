package arm64

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// How far branches reach, in bytes.
const (
	bitBranchReach = 1 << 15 // tbz and tbnz
	branchReach    = 1 << 20 // the other conditional ones
)

// relaxer finds the conditional branches that must hop over an unconditional one to reach their targets.
type relaxer struct {
	size     int64   // of the function so far, or more
	starts   []int64 // by BlockID
	branches []printedBranch
	far      []bool // by index in branches; empty on the first try
}

type printedBranch struct {
	at, reach int64
	target    mir.BlockID
}

// relax reports whether the function must be printed again. Once is enough: hops at most double any
// distance, so it marks each branch that uses more than half of its reach.
func (r *relaxer) relax() bool {
	if r.size < bitBranchReach || len(r.far) > 0 {
		return false
	}
	r.far = ir.Cleared(r.far, len(r.branches))
	fallsShort := false
	for i, b := range r.branches {
		distance := max(r.starts[b.target]-b.at, b.at-r.starts[b.target])
		r.far[i], fallsShort = 2*distance >= b.reach, fallsShort || distance >= b.reach
	}
	return fallsShort
}

func (p *printer) jump(to mir.BlockID) {
	if to != p.Next {
		p.op("b").Label(to).End()
	}
}

// branch prints a conditional branch, and a jump unless one successor comes next.
func (p *printer) branch(op mir.Opcode, o []mir.Operand) {
	var c cond
	if op == opBranch {
		c = cond(p.test(o)[0].Imm)
	} else {
		c = cond(o[1].Imm)
	}
	succs := p.Func.Blocks[p.Block].Succs
	taken, other := succs[0].Block, succs[1].Block
	if taken == p.Next || other != p.Next && succs[1].Probability > succs[0].Probability {
		c, taken, other = c.inverse(), other, taken
	}
	far := len(p.far) > 0 && p.far[len(p.branches)]
	p.branches = append(p.branches, printedBranch{p.size, either[int64](op == opBranchBit, bitBranchReach, branchReach), taken})
	if far {
		c = c.inverse()
	}
	switch op {
	case opBranch:
		p.size += instructionSize
		p.Str("\tb.").Str(condNames[c]).Byte('\t')
	case opBranchZero:
		p.op(either(c == condEQ, "cbz", "cbnz")).operand(o[0]).Comma()
	default:
		p.op(either(c == condEQ, "tbz", "tbnz")).operand(o[0]).Str(", #").Int(o[2].Imm).Comma()
	}
	if far {
		p.Str(".+8").End()
		p.op("b")
	}
	p.Label(taken).End()
	p.jump(other)
}
