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
		ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpFNeg, ir.OpFAbs, ir.OpFCmp, ir.OpCtlz, ir.OpCttz, ir.OpSCmp, ir.OpUCmp,
		ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr:
		return 1
	case ir.OpMul, ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		return 2
	case ir.OpLoad:
		if alias.IsSafeToLoad(p.Func, v) {
			return 1
		}
	}
	return never
}

// costOfBlock returns the cost of running b in vain, but for its terminator and one instruction, or more than limit.
func (p *Pass) costOfBlock(b ir.Block, except ir.Value, limit int) (cost int) {
	block, count := p.Block(b), 0
	for v := block.First; v != block.Last && cost <= limit; v = p.Next(v) {
		if count++; count > 3*limit {
			return limit + 1
		}
		if p.IntrinsicOf(v) != ir.Assume && v != except {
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

// armsOf returns the two sides of b's branch, and reports whether they meet at once.
func (p *Pass) armsOf(b ir.Block) (then, otherwise arm, meet bool) {
	then, otherwise = p.armOf(p.Block(b).Succs[0]), p.armOf(p.Block(b).Succs[1])
	if then.block == ir.NoBlock && p.pastEmpty(then.join).Block == otherwise.join.Block {
		then.join = p.pastEmpty(then.join)
	} else if otherwise.block == ir.NoBlock && p.pastEmpty(otherwise.join).Block == then.join.Block {
		otherwise.join = p.pastEmpty(otherwise.join)
	}
	return then, otherwise, then.join.Block == otherwise.join.Block && then.join.Block != b
}

// twinLoads returns the loads with which both arms end, if one load from a chosen address can stand for them:
//
//	node = key < node.key ? node.left : node.right
func (p *Pass) twinLoads(then, otherwise arm) (x, y ir.Value) {
	if then.block == ir.NoBlock || otherwise.block == ir.NoBlock {
		return ir.NoValue, ir.NoValue
	}
	x, y = p.effectBefore(p.Terminator(then.block)), p.effectBefore(p.Terminator(otherwise.block))
	if p.Op(x) != ir.OpLoad || !p.IsSimpleAccess(x) || !p.CanMerge(x, y) || !p.HasOneUse(x) || !p.HasOneUse(y) ||
		p.Op(p.FirstUser(x)) != ir.OpPhi || p.FirstUser(x) != p.FirstUser(y) {
		return ir.NoValue, ir.NoValue
	}
	first, _ := alias.Split(p.Func, p.Arg(x, 0))
	if second, _ := alias.Split(p.Func, p.Arg(y, 0)); first != second || alias.IsSafeToLoad(p.Func, x) && alias.IsSafeToLoad(p.Func, y) {
		return ir.NoValue, ir.NoValue
	}
	return x, y
}

// formSelect runs both arms of a small diamond or triangle in b, and selects between their values.
func (p *Pass) formSelect(b ir.Block) bool {
	then, otherwise, meet := p.armsOf(b)
	if !meet {
		return false
	}
	branch, join := p.Terminator(b), then.join.Block
	load, twin := p.twinLoads(then, otherwise)
	cost, selects := p.costOfBlock(then.block, load, maxSpeculated)+p.costOfBlock(otherwise.block, twin, maxSpeculated), 0
	for phi := range p.Phis(join) {
		if p.Arg(phi, int(then.join.Index)) != p.Arg(phi, int(otherwise.join.Index)) {
			selects++
			if !fitsRegister(p.Type(phi)) {
				return false
			}
		}
	}
	if cost > maxSpeculated || selects > maxSelects || cost+selects > maxFlatCost || p.isPredictable(b) || !p.Control.Allow(branchToSelect, p.Func, branch) {
		return false
	}

	p.blurEmptyArms(b)
	for _, side := range [...]ir.Block{then.block, otherwise.block} {
		if side != ir.NoBlock {
			p.BlurRecords(side, join)
			p.speculate(side, branch)
			edit.InheritLoop(p.Func, branch, p.Terminator(side))
		}
	}
	builder, condition := p.BuilderBefore(branch), p.Arg(branch, 0)
	if load != ir.NoValue {
		p.Unite(load, twin)
		p.SetArg(load, 0, builder.Select(condition, p.Arg(load, 0), p.Arg(twin, 0)))
		p.moveBefore(load, branch)
		edit.Replace(p.Func, twin, load)
	}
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
// It does so if the two are likely to fold, or with forSelects if the one branch may then become a select.
func (p *Pass) mergeConditions(b ir.Block, forSelects bool) bool {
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
			p.isWorthMerging(b, next, forSelects) && p.Control.Allow(mergeConditions, p.Func, p.Terminator(b)) {
			p.joinBranches(b, inner, shared)
			return true
		}
	}
	return false
}

func (p *Pass) isWorthMerging(b, next ir.Block, forSelects bool) bool {
	if p.isPredictable(b) || p.costOfBlock(next, ir.NoValue, maxBonus) > maxBonus {
		return false
	}
	first, second := p.Arg(p.Terminator(b), 0), p.Arg(p.Terminator(next), 0)
	if p.tested(first) == p.tested(second) {
		return forSelects || p.isOrdering(first) && p.isOrdering(second)
	}
	return forSelects && p.pastCheap(p.Succ(next, 0)) == p.pastCheap(p.Succ(next, 1))
}

func (p *Pass) isOrdering(v ir.Value) bool {
	return p.Op(v) == ir.OpICmp && !p.Node(v).Pred().IsEquality() && p.IsConstant(p.Arg(v, 1))
}

// pastCheap returns the block that b jumps to if b could be an arm of a select, and otherwise b.
func (p *Pass) pastCheap(b ir.Block) ir.Block {
	if p.Op(p.Terminator(b)) == ir.OpBr && p.costOfBlock(b, ir.NoValue, maxBonus) <= maxBonus {
		return p.Succ(b, 0)
	}
	return b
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
