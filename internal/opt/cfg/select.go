package cfg

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on running code that a branch would have skipped.
const (
	maxSpeculated = 4 // instructions in both arms
	maxSelects    = 3
	maxFlatCost   = 5 // of both together
	maxBonus      = 2 // instructions that compute a second condition
)

// fitsRegister reports whether t is a scalar that a target selects cheaply.
func fitsRegister(t ir.Type) bool { return !t.IsVector() && !t.IsComposite() && t.Bits() <= 64 }

// speculationCost returns about how many cycles v takes, and more than any limit if it must not run in vain.
func (p *Pass) speculationCost(v ir.Value) int {
	const never = 100
	if !fitsRegister(p.Type(v)) {
		return never
	}
	switch op := p.Op(v); op {
	case ir.OpTrunc, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpFreeze, ir.OpExtractValue:
		return 0
	case ir.OpAdd, ir.OpSub, ir.OpICmp, ir.OpSelect, ir.OpGEP, ir.OpZExt, ir.OpSExt, ir.OpBitcast, ir.OpAbs,
		ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpFNeg, ir.OpFAbs, ir.OpFCmp, ir.OpCtlz, ir.OpCttz,
		ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr:
		return 1
	case ir.OpMul, ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		return 2
	case ir.OpLoad:
		if alias.IsSafeToLoad(p.Func, v) {
			return 2
		}
	}
	return never
}

// costOfBlock returns the cost of running all but the terminator of b in vain, or more than limit.
func (p *Pass) costOfBlock(b ir.Block, limit int) (cost int) {
	block, count := p.Block(b), 0
	for v := block.First; v != block.Last && cost <= limit; v = p.Next(v) {
		if count++; count > 3*limit {
			return limit + 1
		}
		if p.IntrinsicOf(v) != ir.Assume {
			cost += p.speculationCost(v)
		}
	}
	return cost
}

// speculate moves all but the terminator of b to before an instruction.
func (p *Pass) speculate(b ir.Block, before ir.Value) {
	for v := range p.Instrs(b) {
		if p.IntrinsicOf(v) == ir.Assume {
			p.Erase(v)
		} else if v != p.Terminator(b) {
			p.Speculate(v)
			p.moveBefore(v, before)
		}
	}
}

// arm is one side of a branch: the edge by which it reaches the join, and its own block, if any.
type arm struct {
	join  ir.Edge
	block ir.Block
}

func (p *Pass) armOf(e ir.Edge) arm {
	if block := p.Block(e.Block); len(block.Preds) == 1 && block.Taken == 0 && p.Op(block.Last) == ir.OpBr {
		return arm{block.Succs[0], e.Block}
	}
	return arm{join: e}
}

// formSelect runs both arms of a small diamond or triangle in b, and selects between their values.
func (p *Pass) formSelect(b ir.Block) bool {
	branch, succs := p.Terminator(b), p.Block(b).Succs
	then, otherwise := p.armOf(succs[0]), p.armOf(succs[1])
	join := then.join.Block
	if join != otherwise.join.Block || join == b {
		return false
	}
	cost, selects := p.costOfBlock(then.block, maxSpeculated)+p.costOfBlock(otherwise.block, maxSpeculated), 0
	for phi := range p.Phis(join) {
		if p.Arg(phi, int(then.join.Index)) != p.Arg(phi, int(otherwise.join.Index)) {
			if selects++; !fitsRegister(p.Type(phi)) {
				return false
			}
		}
	}
	if cost > maxSpeculated || selects > maxSelects || cost+selects > maxFlatCost || p.isPredictable(b) || !p.Control.Allow(branchToSelect, p.Func, branch) {
		return false
	}

	for _, side := range [...]ir.Block{then.block, otherwise.block} {
		if side != ir.NoBlock {
			p.BlurRecords(side, join)
			p.speculate(side, branch)
			edit.InheritLoop(p.Func, branch, p.Terminator(side))
		}
	}
	builder, condition := p.BuilderBefore(branch), p.Arg(branch, 0)
	for phi := range p.Phis(join) {
		x, y := p.Arg(phi, int(then.join.Index)), p.Arg(phi, int(otherwise.join.Index))
		if x != y {
			x = builder.Select(condition, x, y)
			p.CopyFacts(x, branch)
			if p.Type(x).IsFloat() {
				p.Node(x).Flags = p.Node(phi).Flags
			}
		}
		p.AppendArg(phi, x)
	}
	p.AddEdge(b, join)
	edit.KeepOnlyEdge(p.Func, b, 2)
	for _, side := range [...]ir.Block{then.block, otherwise.block} {
		if side != ir.NoBlock {
			edit.EmptyBlock(p.Func, side)
		}
	}
	p.eraseIfDead(condition)
	return true
}

// mergeConditions joins b's branch with a cheap one that follows it and shares a target: `a && b`, `a || b`.
func (p *Pass) mergeConditions(b ir.Block) bool {
	for inner := range 2 {
		next, skip := p.Succ(b, inner), p.Block(b).Succs[1-inner]
		block := p.Block(next)
		if len(block.Preds) != 1 || block.Taken != 0 || p.Op(block.Last) != ir.OpCondBr || next == b {
			continue
		}
		shared := 0
		if block.Succs[0].Block != skip.Block {
			shared = 1
		}
		if other := block.Succs[1-shared].Block; block.Succs[shared].Block == skip.Block && other != skip.Block && p.agree(skip, block.Succs[shared]) &&
			p.isWorthMerging(b, next) && p.Control.Allow(mergeConditions, p.Func, p.Terminator(b)) {
			p.joinBranches(b, inner, shared)
			return true
		}
	}
	return false
}

// isWorthMerging reports whether the condition of next is cheap, and is likely to fold with that of b.
func (p *Pass) isWorthMerging(b, next ir.Block) bool {
	if p.isPredictable(b) || p.costOfBlock(next, maxBonus) > maxBonus {
		return false
	}
	first, second := p.Arg(p.Terminator(b), 0), p.Arg(p.Terminator(next), 0)
	return p.tested(first) == p.tested(second)
}

// tested returns the value that a condition looks at.
func (p *Pass) tested(v ir.Value) ir.Value {
	for range maxFoldingDepth {
		if x, _, _, ok := analysis.Connective(p.Func, v); ok {
			v = x
		} else if op := p.Op(v); op == ir.OpICmp || op == ir.OpFCmp || op.IsCast() || op.IsBinary() && p.IsConstant(p.Arg(v, 1)) {
			v = p.Arg(v, 0)
		}
	}
	return v
}

func (p *Pass) joinBranches(b ir.Block, inner, shared int) {
	next := p.Succ(b, inner)
	first, second := p.Terminator(b), p.Terminator(next)
	p.BlurRecords(next, p.Succ(next, 1-shared))
	p.speculate(next, first)
	builder := p.BuilderBefore(first)
	x, y := p.Arg(first, 0), p.Arg(second, 0)
	if inner == shared { // so that both reach the shared target with the same truth
		x = builder.Apply(ir.OpXor, x, p.Bool(true))
	}
	if shared == 1 {
		p.SetArg(second, 0, builder.Select(x, y, p.Bool(false)))
	} else {
		p.SetArg(second, 0, builder.Select(x, p.Bool(true), y))
	}
	edit.KeepOnlyEdge(p.Func, b, inner)
}
