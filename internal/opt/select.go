package opt

import "github.com/gollc/gollc/internal/ir"

// Limits on turning a branch into selects.
const (
	maxSelectCost = 4  // the instructions of both arms, and the selects
	maxBias       = 50 // a branch that goes one way so many times as often is well predicted
)

// fitsRegister reports whether t is a scalar that a target selects cheaply.
func fitsRegister(t ir.Type) bool { return !t.IsVector() && !t.IsComposite() && t.Bits() <= 64 }

// isCheap reports whether v takes about a cycle and cannot trap.
func isCheap(f *ir.Func, v ir.Value) bool {
	switch op := f.Op(v); op {
	case ir.OpAdd, ir.OpSub, ir.OpICmp, ir.OpSelect, ir.OpGEP, ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpIntToPtr,
		ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpFNeg, ir.OpFAbs:
		return fitsRegister(f.Type(v))
	default:
		return (op.IsLogic() || op.IsShift()) && fitsRegister(f.Type(v))
	}
}

// arm is one side of a branch: the edge by which it reaches the join, and its own block, if any.
type arm struct {
	join  ir.Edge
	block ir.Block
	cost  int
}

func armOf(f *ir.Func, e ir.Edge) arm {
	block := f.Block(e.Block)
	if len(block.Preds) != 1 || block.Taken != 0 || f.Op(block.Last) != ir.OpBr {
		return arm{join: e}
	}
	cost := 0
	for v := block.First; v != block.Last; v = f.Next(v) {
		if cost++; cost > maxSelectCost || !isCheap(f, v) {
			return arm{join: e}
		}
	}
	return arm{block.Succs[0], e.Block, cost}
}

// formSelect runs both arms of a small diamond or triangle in b, and selects between their values.
func (s *Simplifier) formSelect(f *ir.Func, b ir.Block) bool {
	branch := f.Terminator(b)
	if f.Op(branch) != ir.OpCondBr {
		return false
	}
	succs := f.Block(b).Succs
	then, otherwise := armOf(f, succs[0]), armOf(f, succs[1])
	join, cost := then.join.Block, then.cost+otherwise.cost
	if join != otherwise.join.Block || join == b || max(succs[0].Weight, succs[1].Weight)/maxBias > min(succs[0].Weight, succs[1].Weight) {
		return false
	}
	for phi := range f.Phis(join) {
		if f.Arg(phi, int(then.join.Index)) != f.Arg(phi, int(otherwise.join.Index)) {
			if cost++; !fitsRegister(f.Type(phi)) {
				return false
			}
		}
	}
	if cost > maxSelectCost || !s.Control.Allow(branchToSelect, f, branch) {
		return false
	}

	for _, side := range [...]ir.Block{then.block, otherwise.block} {
		for v := range f.Instrs(side) {
			if v != f.Terminator(side) {
				f.Unlink(v)
				f.Insert(v, b, branch)
			}
		}
	}
	builder := f.BuilderBefore(branch)
	for phi := range f.Phis(join) {
		x, y := f.Arg(phi, int(then.join.Index)), f.Arg(phi, int(otherwise.join.Index))
		if x != y {
			x = builder.Select(f.Arg(branch, 0), x, y)
		}
		f.AppendArg(phi, x)
	}
	f.AddEdge(b, join)
	keepOnlyEdge(f, b, 2)
	for _, side := range [...]ir.Block{then.block, otherwise.block} {
		if side != ir.NoBlock {
			emptyBlock(f, side)
		}
	}
	return true
}
