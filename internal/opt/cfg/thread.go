package cfg

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on threading.
const (
	maxThreadingRounds = 4
	maxThreadedSize    = 6
	maxThreadedCases   = 64
	maxThreadedPhis    = 32
	maxGuards          = 4 // branches above an edge whose conditions are heeded
)

// thread says that an edge into block decides its branch.
type thread struct {
	block, from ir.Block
	edge        uint32 // of from
	taken       int    // of block, or undecided
}

// undecided stands for an edge that gets a copy of the branch so as to test its own condition directly.
const undecided = -1

// Thread gives an edge its own copy of the small block that it enters, if the edge decides that block's
// branch, and reports whether there was any. It leaves loop headers alone, since that would make loops irreducible.
func (p *Pass) Thread(f *ir.Func) (changed bool) {
	p.Func, p.numThreaded = f, 0
	if len(f.Order) < 3 || p.isConvergent() {
		return false
	}
	p.prune()
	for _, b := range p.rpo {
		p.settlePhis(b)
		for f.Op(f.Terminator(b)) == ir.OpCondBr && p.mergeConditions(b, false) { // a thread would tear the two ends of a range apart
			p.mergeSuccessor(b)
			changed = true
		}
	}
	if changed {
		p.prune()
	}
	for range maxThreadingRounds {
		// All are found before any is made, since values mean less while they await repair.
		p.threads = p.threads[:0]
		for _, b := range slices.Backward(p.rpo) {
			p.findThreads(b)
		}
		if !p.makeThreads() {
			break
		}
		changed = true
		p.copier.Repair(f)
		p.Clean(f)
	}
	if changed {
		p.Reorder(f)
	}
	return changed
}

// HasThreadedMuch reports whether the last run of [Pass.Thread] changed enough of its function for other passes to
// be run again on all of it.
func (p *Pass) HasThreadedMuch() bool {
	const blocksPerThread = 16
	return p.numThreaded*blocksPerThread >= len(p.Order)
}

// isConvergent reports whether the function synchronises GPU threads, which must not be sent down
// different copies of a path.
func (p *Pass) isConvergent() bool {
	if !p.HasCallWith(ir.AttrConvergent) {
		return false
	}
	for v := range ir.Value(p.NumValues()) {
		if p.Op(v).IsCall() && p.Call(v).Has(ir.AttrConvergent) && p.IntrinsicOf(v) != "is.constant" {
			return true
		}
	}
	return false
}

func (p *Pass) findThreads(b ir.Block) {
	block := p.Block(b)
	if len(block.Preds) < 2 || !edit.IsConditional(p.Op(block.Last)) || p.IsHeader(b) || len(block.Succs) > maxThreadedCases {
		return
	}
	size, first := p.sizeToCopy(b), len(p.threads)
	if size > maxThreadedSize || size > 1 && p.Global.Attrs.Has(ir.AttrMinSize) {
		return
	}
	condition := p.Arg(block.Last, 0)
	isBare := size == 0 && p.Op(block.Last) == ir.OpCondBr && p.Op(condition) == ir.OpPhi && p.Node(condition).Block == b
	for i, in := range block.Preds {
		if !edit.CanRedirect(p.Func, in.Block) || p.hasTwinEdge(in) {
			continue
		}
		if taken, ok := edit.TakenEdge(p.Func, p.Op(block.Last), p.Args(block.Last)[1:], p.valueOnEdge(condition, b, i)); ok {
			p.threads = append(p.threads, thread{b, in.Block, in.Index, taken})
		} else if isBare && p.Op(p.Terminator(in.Block)) == ir.OpBr && p.Node(p.Arg(condition, i)).Block == in.Block || p.foldsOnEdge(condition, b, i) {
			p.threads = append(p.threads, thread{b, in.Block, in.Index, undecided})
		}
	}
	slices.SortStableFunc(p.threads[first:], func(x, y thread) int { return cmp.Compare(x.taken, y.taken) })
}

// foldsOnEdge reports whether a condition only tests a select with a constant arm, or a three-way comparison, when b
// is entered by its i-th edge.
func (p *Pass) foldsOnEdge(condition ir.Value, b ir.Block, i int) bool {
	if p.Op(condition) == ir.OpICmp && p.Op(p.Arg(condition, 1)) == ir.OpConst {
		condition = p.Arg(condition, 0)
	}
	if op := p.Op(condition); op == ir.OpZExt || op == ir.OpSExt {
		condition = p.Arg(condition, 0)
	}
	if p.Op(condition) != ir.OpPhi || p.Node(condition).Block != b {
		return false
	}
	x := p.Arg(condition, i)
	if p.Op(x) == ir.OpSelect {
		return p.HasOneUse(x) && (p.Op(p.Arg(x, 1)) == ir.OpConst || p.Op(p.Arg(x, 2)) == ir.OpConst)
	}
	return p.Op(x) == ir.OpSCmp || p.Op(x) == ir.OpUCmp
}

// settlePhis replaces the phis of b that the branches before it show to be one constant.
func (p *Pass) settlePhis(b ir.Block) {
	for phi := range p.Phis(b) {
		args := p.Args(phi)
		at := slices.IndexFunc(args, func(v ir.Value) bool { return p.Op(v) == ir.OpConst })
		isSettled := at >= 0
		for i := 0; i < len(args) && isSettled; i++ {
			isSettled = p.pinnedBy(p.Block(b).Preds[i], args[i]) == args[at]
		}
		if isSettled && p.Control.Allow(threadJump, p.Func, phi) {
			edit.Replace(p.Func, phi, args[at])
		}
	}
}

// hasTwinEdge reports whether the source of an edge may have another to the same place.
func (p *Pass) hasTwinEdge(in ir.Edge) bool {
	succs := p.Block(in.Block).Succs
	return len(succs) == 2 && succs[0].Block == succs[1].Block
}

// sizeToCopy counts the instructions of b that cost anything, but for its comparison and branch.
func (p *Pass) sizeToCopy(b ir.Block) (size int) {
	const tooLarge = maxThreadedSize + 1
	last, free := p.Terminator(b), 0
	for v := p.Block(b).First; v != last && size < tooLarge; v = p.Next(v) {
		switch op := p.Op(v); {
		case !edit.CanCopy(p.Func, v) || op == ir.OpLandingPad || free > maxThreadedPhis:
			return tooLarge
		case op == ir.OpPhi || op == ir.OpTrunc || op == ir.OpExtractValue || op == ir.OpInsertValue || p.IsMarker(v) || p.HasOneUse(v) && p.FirstUser(v) == last:
			free++
		case op == ir.OpCall:
			size += 4
		default:
			size++
		}
	}
	return size
}

// valueOnEdge returns the constant that v is when b is entered by its i-th edge, or NoValue.
func (p *Pass) valueOnEdge(v ir.Value, b ir.Block, i int) ir.Value {
	incoming := func(x ir.Value) ir.Value {
		if n := p.Node(x); n.Block != b || n.Op == ir.OpParam {
			return x
		} else if n.Op == ir.OpPhi {
			return p.Arg(x, i)
		}
		return ir.NoValue
	}
	in := p.Block(b).Preds[i]
	if constant := p.constantOf(v, b, func(x ir.Value) ir.Value { return p.pinnedBy(in, incoming(x)) }, 0); constant != ir.NoValue {
		return constant
	}
	if p.Op(v) != ir.OpICmp {
		if v = incoming(v); p.Op(v) != ir.OpICmp {
			return ir.NoValue
		}
		incoming = func(x ir.Value) ir.Value { return x }
	}
	x, y := incoming(p.Arg(v, 0)), incoming(p.Arg(v, 1))
	if x == ir.NoValue || y == ir.NoValue {
		return ir.NoValue
	}
	facts := p.guardsOf(in, x, y)
	if facts.HasConditions() || x != p.Arg(v, 0) || y != p.Arg(v, 1) {
		if result, ok := facts.Decide(p.Node(v).Pred(), x, y); ok {
			return p.Bool(result)
		}
	}
	return ir.NoValue
}

// guards yields an edge, and the few before it by which control must have come.
func (p *Pass) guards(in ir.Edge) func(func(ir.Edge) bool) {
	return func(yield func(ir.Edge) bool) {
		for steps := 0; steps < maxGuards && yield(in) && len(p.Block(in.Block).Preds) == 1; steps++ {
			in = p.Block(in.Block).Preds[0]
		}
	}
}

// pinnedBy returns v if it is a number, or the number that the branches before an edge have found it to be.
func (p *Pass) pinnedBy(in ir.Edge, v ir.Value) ir.Value {
	if p.Op(v) == ir.OpConst {
		return v
	}
	for e := range p.guards(in) {
		switch last := p.Terminator(e.Block); {
		case p.Op(last) == ir.OpSwitch && p.Arg(last, 0) == v && e.Index > 0 && p.Op(p.Arg(last, int(e.Index))) == ir.OpConst:
			return p.Arg(last, int(e.Index))
		case p.Op(last) != ir.OpCondBr:
		case p.Arg(last, 0) == v:
			return p.Bool(e.Index == 0)
		default:
			if test := p.Arg(last, 0); p.Op(test) == ir.OpICmp && p.Arg(test, 0) == v && p.Op(p.Arg(test, 1)) == ir.OpConst &&
				p.Node(test).Pred() == [...]ir.Pred{ir.EQ, ir.NE}[e.Index] {
				return p.Arg(test, 1)
			}
		}
	}
	return ir.NoValue
}

// guardsOf returns what the branches before an edge say about x or y.
func (p *Pass) guardsOf(in ir.Edge, x, y ir.Value) analysis.Facts {
	facts := analysis.Facts{Func: p.Func}
	x, y = p.tested(x), p.tested(y)
	for e := range p.guards(in) {
		if last := p.Terminator(e.Block); p.Op(last) == ir.OpCondBr {
			if subject := p.tested(p.Arg(last, 0)); subject == x || subject == y {
				facts.AssumeEdge(e)
			}
		}
	}
	return facts
}

// makeThreads gives each group of edges that decide a branch alike one copy of its block.
func (p *Pass) makeThreads() (changed bool) {
	for rest := p.threads; len(rest) > 0; {
		first, count := rest[0], 1
		for count < len(rest) && rest[count].block == first.block && rest[count].taken == first.taken && first.taken != undecided {
			count++
		}
		if p.Control.Allow(threadJump, p.Func, p.Terminator(first.block)) {
			p.makeThread(rest[:count])
			changed, p.numThreaded = true, p.numThreaded+1
		}
		rest = rest[count:]
	}
	return changed
}

func (p *Pass) makeThread(group []thread) {
	b, taken, in := group[0].block, group[0].taken, ir.Edge{Block: group[0].from, Index: group[0].edge}
	p.edges = p.edges[:0]
	for _, t := range group {
		p.edges = append(p.edges, ir.Edge{Block: t.from, Index: t.edge})
		if taken != undecided {
			p.inheritRarity(p.edges[len(p.edges)-1], b, taken)
		}
	}
	if len(group) > 1 {
		in = ir.Edge{Block: p.gather(b, p.edges)}
	}
	copied := p.copier.ForEdge(p.Func, append(p.blocks[:0], b), int(p.Block(in.Block).Succs[in.Index].Index))
	if taken != undecided && edit.IsConditional(p.Op(p.Terminator(copied))) {
		edit.KeepOnlyEdge(p.Func, copied, taken)
	}
}

// gather leads some of the edges into b, as its Preds name them, through a new block.
func (p *Pass) gather(b ir.Block, edges []ir.Edge) ir.Block {
	builder := ir.Builder{Func: p.Func, At: p.AppendBlock(), Origin: p.Node(p.Terminator(b)).Origin}
	for phi := range p.Phis(b) {
		p.args = p.args[:0]
		for _, e := range edges {
			p.args = append(p.args, p.Arg(phi, int(p.Block(e.Block).Succs[e.Index].Index)))
		}
		merged := p.args[0]
		if !p.IsConstant(merged) || slices.ContainsFunc(p.args, func(x ir.Value) bool { return x != merged }) {
			merged = builder.Emit(ir.OpPhi, p.Type(phi), 0, p.args...)
		}
		p.AppendArg(phi, merged)
	}
	builder.Jump(b)
	for _, e := range edges {
		p.RedirectEdge(e.Block, int(e.Index), builder.At)
	}
	return builder.At
}

// inheritRarity marks the edge into b as rare if it is bound to leave b by a rare one.
func (p *Pass) inheritRarity(in ir.Edge, b ir.Block, taken int) {
	before, after := p.Block(in.Block).Succs, p.Block(b).Succs
	if p.Op(p.Terminator(in.Block)) == ir.OpCondBr && len(after) == 2 && before[0].Weight == 0 && after[taken].Weight < after[1-taken].Weight/maxBias {
		before[in.Index].Weight, before[1-in.Index].Weight = after[taken].Weight, after[1-taken].Weight
	}
}
