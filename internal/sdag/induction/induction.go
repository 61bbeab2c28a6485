// Package induction reduces the strength of the address arithmetic in a DAG's innermost loops, and
// removes the counters that are then left with nothing to do but count.
//
// A counter is a phi that grows by the same amount each time round. Addresses that are affine in one
// are grouped by all but their constant offset. Each group gets the cheapest of: an addressing mode
// that scales the counter, a fixed distance from another group's pointer, or a pointer of its own.
// The control-flow graph does not change.
package induction

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// Addressing describes a target's addressing modes.
type Addressing interface {
	// ScalesIndex reports whether an access can take the address base + (index << shift).
	ScalesIndex(access ir.Mem, shift int) bool
	// OffsetsIndex reports whether such an address can also have a constant offset.
	OffsetsIndex() bool
}

// Reducer is a worker's memory for the pass. Its zero value is ready.
type Reducer struct {
	f       *ir.Func
	flow    *analysis.Flow
	modes   Addressing
	control *rewrite.Control
	blocks  []ir.Block // of all innermost loops, sorted by loop

	// The loop in hand.
	loop          analysis.Loop
	header, latch ir.Block
	backEdge      int     // the latch's index among the header's predecessors
	formIndex     []int32 // by value: 1 + an index into forms, or 0
	forms         []affine
	accesses      []access
	groups        []group
	dead          []ir.Value
}

// Run rewrites the innermost loops of f, whose flow is known.
func (r *Reducer) Run(f *ir.Func, flow *analysis.Flow, modes Addressing, control *rewrite.Control) {
	loops := &flow.Loops
	if loops.Count() == 0 {
		return
	}
	r.f, r.flow, r.modes, r.control = f, flow, modes, control
	r.formIndex, r.forms, r.blocks = ir.Cleared(r.formIndex, f.NumValues()), r.forms[:0], r.blocks[:0]
	for _, b := range flow.Dominators.RPO {
		if loop := loops.Of(b); loop != analysis.NoLoop && loops.IsInnermost(loop) && loops.IsReducible(loop) {
			r.blocks = append(r.blocks, b)
		}
	}
	slices.SortStableFunc(r.blocks, func(a, b ir.Block) int { return int(loops.Of(a)) - int(loops.Of(b)) })
	for rest := r.blocks; len(rest) > 0; {
		size := 1
		for size < len(rest) && loops.Of(rest[size]) == loops.Of(rest[0]) {
			size++
		}
		if r.enter(rest[0]) {
			r.reduceAddresses(rest[:size])
			r.retireCounter()
		}
		rest = rest[size:]
	}
}

// enter starts on a loop, and reports false unless it has exactly one back edge.
func (r *Reducer) enter(header ir.Block) bool {
	r.loop, r.header, r.latch = r.flow.Loops.Of(header), header, ir.NoBlock
	for i, pred := range r.f.Block(header).Preds {
		if r.flow.Loops.Of(pred.Block) == r.loop {
			if r.latch != ir.NoBlock {
				return false
			}
			r.latch, r.backEdge = pred.Block, i
		}
	}
	const maxEntries = 4 // a new counter is started on each
	return r.f.Op(r.f.Block(header).First) == ir.OpPhi && len(r.f.Block(header).Preds) <= 1+maxEntries
}

// varies reports whether v is computed in the loop.
func (r *Reducer) varies(v ir.Value) bool {
	return !r.f.IsConstant(v) && r.flow.Loops.Of(r.f.Node(v).Block) == r.loop
}

// next returns the value that a phi of the header takes round the loop.
func (r *Reducer) next(phi ir.Value) ir.Value { return r.f.Arg(phi, r.backEdge) }

// stepOf returns what a counter grows by, or NoValue if the phi is not one.
func (r *Reducer) stepOf(phi ir.Value) ir.Value {
	if r.f.Node(phi).Block != r.header || r.f.Op(r.next(phi)) != ir.OpAdd {
		return ir.NoValue
	}
	args := r.f.Args(r.next(phi))
	if i := slices.Index(args, phi); i >= 0 && !r.varies(args[1-i]) {
		return args[1-i]
	}
	return ir.NoValue
}

// atEnd returns a builder for the end of a block.
func (r *Reducer) atEnd(b ir.Block) builder { return builder{r.f.BuilderBefore(r.f.Terminator(b))} }

// beforeLoop returns a builder for what the loop does not change.
func (r *Reducer) beforeLoop() builder { return r.atEnd(r.flow.Dominators.Idom(r.header)) }

// newCounter returns a phi that grows by step, and starts from a value that is derived, on each way
// into the loop, from the start of an old counter.
func (r *Reducer) newCounter(old, step ir.Value, start func(b builder, oldStart ir.Value) ir.Value) ir.Value {
	top := r.f.BuilderBefore(r.f.Block(r.header).First)
	phi := top.Emit(ir.OpPhi, r.f.Type(old), 0)
	for i, pred := range r.f.Block(r.header).Preds {
		if b := r.atEnd(pred.Block); i == r.backEdge {
			r.f.AppendArg(phi, b.Apply(ir.OpAdd, phi, step))
		} else {
			r.f.AppendArg(phi, start(b, r.f.Arg(old, i)))
		}
	}
	return phi
}

// setArg changes an argument, and erases what only the old one needed.
func (r *Reducer) setArg(v ir.Value, i int, arg ir.Value) {
	r.dead = append(r.dead[:0], r.f.Arg(v, i))
	r.f.SetArg(v, i, arg)
	for len(r.dead) > 0 {
		last := r.dead[len(r.dead)-1]
		r.dead = r.dead[:len(r.dead)-1]
		if op := r.f.Op(last); op.IsBinary() && r.f.NumUses(last) == 0 {
			r.dead = append(r.dead, r.f.Args(last)...)
			r.f.Erase(last)
		}
	}
}

// builder inserts integer arithmetic, folding what is constant.
type builder struct{ ir.Builder }

func (b *builder) add(x, y ir.Value) ir.Value {
	if b.Op(x) == ir.OpConst {
		x, y = y, x
	}
	switch c, constant := b.ConstBits(y); {
	case constant && b.Op(x) == ir.OpConst:
		return b.Const(b.Type(x), b.Node(x).Aux+c)
	case constant && c == 0:
		return x
	}
	return b.Apply(ir.OpAdd, x, y)
}

// addScaled returns x + coefficient * y.
func (b *builder) addScaled(x ir.Value, coefficient int64, y ir.Value) ir.Value {
	t, magnitude := b.Type(y), uint64(max(coefficient, -coefficient))
	switch c, constant := b.ConstBits(y); {
	case constant:
		return b.add(x, b.Const(t, c*uint64(coefficient)))
	case magnitude&(magnitude-1) != 0 || magnitude == 0:
		y = b.Apply(ir.OpMul, y, b.Const(t, magnitude))
	case magnitude > 1:
		y = b.Apply(ir.OpShl, y, b.Const(t, uint64(ir.AlignOfBytes(magnitude))))
	}
	if coefficient < 0 {
		return b.Apply(ir.OpSub, x, y)
	}
	return b.add(x, y)
}

// addStride returns x + what a stride comes to when its counter is the given value.
func (b *builder) addStride(x ir.Value, s stride, counter ir.Value) ir.Value {
	c, constant := b.ConstInt(counter)
	switch {
	case s.factor == ir.NoValue:
		return b.addScaled(x, s.coefficient, counter)
	case constant && c == 0:
		return x
	case constant:
		return b.addScaled(x, s.coefficient*c, s.factor)
	}
	return b.addScaled(x, s.coefficient, b.Apply(ir.OpMul, counter, s.factor))
}

func (b *builder) sum(s sum) ir.Value {
	total := b.Zero(ir.I64)
	for _, positive := range [...]bool{true, false} {
		for _, t := range s.terms[:s.count()] {
			if t.coefficient > 0 == positive {
				total = b.addScaled(total, t.coefficient, t.value)
			}
		}
	}
	return b.add(total, b.SignedConst(ir.I64, s.constant))
}
