package sdag

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// newBlock returns a DAG block that is not the head of a source block.
func (b *Builder) newBlock() ir.Block {
	block := b.AppendBlock()
	b.homes = ir.Extended(b.homes, b.NumBlocks())
	return block
}

// head returns the DAG block in which a source block starts, making it and its phis on first use.
// A landingpad counts as a phi, of what each invoke's own pad receives.
func (b *Builder) head(block ir.Block) ir.Block {
	if b.heads[block] != ir.NoBlock {
		return b.heads[block]
	}
	head, source := b.newBlock(), b.src.Block(block)
	b.heads[block], b.homes[head], b.Block(head).Taken = head, block, source.Taken
	b.Block(head).Name = source.Name
	for v := source.First; b.src.Op(v) == ir.OpPhi || b.src.Op(v) == ir.OpLandingPad; v = b.src.Next(v) {
		if b.src.NumUses(v) == 0 {
			continue
		}
		b.operands = ir.Cleared(b.operands, len(source.Preds))
		out, origin := ir.Builder{Func: &b.Func, At: head, Origin: b.src.Node(v).Origin}, b.out.Origin
		b.out.Origin = out.Origin // for errors
		b.vals[v] = b.fill(b.plain(b.src.Type(v)), func(t ir.Type) ir.Value { return out.Emit(ir.OpPhi, t, 0, b.operands...) })
		b.out.Origin = origin
	}
	return head
}

// follow adds to the current DAG block, which has its terminator, an edge that stands for the
// i-th edge of the current source block.
func (b *Builder) follow(i int, weight uint32) {
	edge := b.src.Block(b.current).Succs[i]
	b.link(b.head(edge.Block), weight)
	b.out.Before = b.Terminator(b.out.At)
	for phi := range b.src.Phis(edge.Block) {
		if b.src.NumUses(phi) > 0 {
			b.feed(phi, b.usual(b.arg(phi, int(edge.Index))))
		}
	}
	b.out.Before = ir.NoValue
}

// link adds an edge from the current DAG block.
func (b *Builder) link(to ir.Block, weight uint32) {
	b.AddEdge(b.out.At, to)
	succs := b.Block(b.out.At).Succs
	succs[len(succs)-1].Weight = weight
}

// feed gives a source phi the value x on the edge that was added last.
func (b *Builder) feed(phi ir.Value, x val) {
	for i, part := range b.partsOf(b.vals[phi]) {
		if edge := len(b.Block(b.Node(part).Block).Preds) - 1; edge < len(b.Args(part)) {
			b.SetArg(part, edge, b.part(x, i))
		} else {
			b.AppendArg(part, b.part(x, i))
		}
	}
}

// trimPhis drops the arguments that were set aside for edges that the DAG does not have.
func (b *Builder) trimPhis() {
	for _, block := range b.Order {
		edges := len(b.Block(block).Preds)
		for phi := range b.Phis(block) {
			if args := b.Args(phi); len(args) > edges {
				b.SetArgs(phi, args[:edges]...)
			}
		}
	}
}

// jump ends the current DAG block by following the i-th source edge.
func (b *Builder) jump(i int) {
	b.out.Emit(ir.OpBr, ir.Void, 0)
	b.follow(i, 0)
}

// destination is where a branch leads: a new DAG block, or else along a source edge.
type destination struct {
	block  ir.Block
	edge   int
	weight uint32 // as in ir.Edge
}

func (d destination) weighing(weight uint32) destination {
	d.weight = weight
	return d
}

func (b *Builder) lead(d destination) {
	if d.block != ir.NoBlock {
		b.link(d.block, d.weight)
	} else {
		b.follow(d.edge, d.weight)
	}
}

func (b *Builder) branch(condition val, then, otherwise destination) {
	b.out.Emit(ir.OpCondBr, ir.Void, 0, b.only(condition))
	b.lead(then)
	b.lead(otherwise)
}

func (b *Builder) terminate(v ir.Value) {
	succs := b.src.Block(b.current).Succs
	switch b.src.Op(v) {
	case ir.OpBr:
		b.jump(0)
	case ir.OpCondBr:
		if c, ok := b.ConstBits(b.only(b.arg(v, 0))); ok { // what it rules out may be unfit to compile
			b.jump(either(c != 0, 0, 1))
			return
		}
		b.branchOn(b.src.Arg(v, 0), destination{edge: 0, weight: succs[0].Weight}, destination{edge: 1, weight: succs[1].Weight}, 0)
	case ir.OpRet:
		b.ret(v)
	case ir.OpSwitch:
		b.lowerSwitch(v)
	case ir.OpIndirectBr:
		b.indirectBranch(v)
	case ir.OpInvoke:
		b.invoke(v)
	case ir.OpCallBr:
		b.asmGoto(v)
	case ir.OpResume:
		b.resume(v)
	case ir.OpUnreachable:
		b.out.Emit(ir.OpUnreachable, ir.Void, 0)
	default:
		b.refuseFunclets()
	}
}

// branchOn branches on a source condition, testing the halves of `a && b` and `a || b` in turn.
func (b *Builder) branchOn(condition ir.Value, then, otherwise destination, depth int) {
	const maxDepth = 6
	op, left, right := b.logicalOperands(condition)
	if op == ir.OpInvalid || depth == maxDepth || !b.optimize || !b.traits.CheapBranches {
		b.branch(b.value(condition), then, otherwise)
		return
	}
	// Either test is taken to account for half of the outcome that they share.
	second := destination{block: b.newBlock()}
	if op == ir.OpAnd {
		otherwise.weight -= otherwise.weight / 2
		b.branchOn(left, second.weighing(sumWeights(then.weight, otherwise.weight)), otherwise, depth+1)
	} else {
		then.weight -= then.weight / 2
		b.branchOn(left, then, second.weighing(sumWeights(then.weight, otherwise.weight)), depth+1)
	}
	b.out.MoveToEnd(second.block)
	b.branchOn(right, then, otherwise, depth+1)
}

func sumWeights(x, y uint32) uint32 { return uint32(min(uint64(x)+uint64(y), 1<<32-1)) }

// logicalOperands returns OpAnd or OpOr if v is one, in either spelling, that only this branch needs.
func (b *Builder) logicalOperands(v ir.Value) (op ir.Op, left, right ir.Value) {
	f := b.src
	private := func(v ir.Value) bool { return f.Node(v).Block == b.current && f.HasOneUse(v) }
	if !private(v) {
		return ir.OpInvalid, ir.NoValue, ir.NoValue
	}
	switch args := f.Args(v); {
	case f.Op(v) == ir.OpAnd || f.Op(v) == ir.OpOr:
		return f.Op(v), args[0], args[1]
	case f.Op(v) == ir.OpSelect && f.IsZero(args[2]):
		return ir.OpAnd, args[0], args[1]
	case f.Op(v) == ir.OpSelect && f.Op(args[1]) == ir.OpConst && !f.IsZero(args[1]):
		return ir.OpOr, args[0], args[2]
	}
	return ir.OpInvalid, ir.NoValue, ir.NoValue
}

func (b *Builder) indirectBranch(v ir.Value) {
	from, address := b.out.At, b.only(b.arg(v, 0))
	if len(b.src.Block(b.current).Succs) == 0 {
		b.out.Emit(ir.OpUnreachable, ir.Void, 0)
		return
	}
	b.out.Emit(ir.OpIndirectBr, ir.Void, 0, address)
	for i, edge := range b.src.Block(b.current).Succs {
		// A label may be listed twice, but one edge must stand for its address.
		if preds := b.Block(b.head(edge.Block)).Preds; len(preds) == 0 || preds[len(preds)-1].Block != from {
			b.follow(i, edge.Weight)
		}
	}
}

// afterCall gives a call that ends a block a successor of its own for the i-th source edge, and
// moves there.
func (b *Builder) afterCall(call ir.Value, i int) {
	block := b.newBlock()
	b.out.MoveToEnd(b.Node(call).Block)
	b.link(block, b.src.Block(b.current).Succs[i].Weight)
	b.out.MoveToEnd(block)
}

// asmGoto translates a callbr. Its outputs reach each label by a different path, so they meet in memory.
func (b *Builder) asmGoto(v ir.Value) {
	site := b.describeCall(v)
	if b.Op(site.callee) != ir.OpInlineAsm {
		b.refuse("callbr is supported only for inline asm")
	}
	call := b.emitCall(ir.OpCallBr, &site)
	var outputs place
	if b.src.NumUses(v) > 0 {
		outputs = b.temporary(site.result)
		b.asmOutputs = append(b.asmOutputs, asmOutput{v, outputs})
	}
	for i := range b.src.Block(b.current).Succs {
		b.afterCall(call, i)
		if outputs.address != ir.NoValue {
			b.store(b.callResult(&site, call), outputs)
		}
		b.jump(i)
	}
}

// asmOutput is the place that holds the outputs of a callbr.
type asmOutput struct {
	callbr ir.Value
	place  place
}

func (b *Builder) loadAsmOutputs(callbr ir.Value) val {
	i := slices.IndexFunc(b.asmOutputs, func(o asmOutput) bool { return o.callbr == callbr })
	return b.load(b.plain(b.src.Type(callbr)), b.asmOutputs[i].place)
}
