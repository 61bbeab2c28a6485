package vectorize

import (
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// builder inserts vector instructions.
type builder struct {
	recurrence.Arithmetic
	indices *[]int32 // scratch
}

func (z *Vectorizer) builderBefore(v ir.Value) builder {
	return builder{recurrence.Arithmetic{Builder: z.F.BuilderBefore(v)}, &z.indices}
}

func (b *builder) insert(vector, x ir.Value, lane int) ir.Value {
	return b.Apply(ir.OpInsertElement, vector, x, b.Const(ir.I64, uint64(lane)))
}

func (b *builder) extract(vector ir.Value, lane int) ir.Value {
	return b.Emit(ir.OpExtractElement, b.Type(vector).Elem(), 0, vector, b.Const(ir.I64, uint64(lane)))
}

// shuffle takes each of some lanes from x and y, laid end to end. y may be NoValue.
func (b *builder) shuffle(x, y ir.Value, lanes int, source func(lane int) int) ir.Value {
	mask := (*b.indices)[:0]
	for lane := range lanes {
		mask = append(mask, int32(source(lane)))
	}
	*b.indices = mask
	if y == ir.NoValue {
		y = b.Poison(b.Type(x))
	}
	return b.Emit(ir.OpShuffle, ir.Vector(lanes, b.Type(x).Elem()), b.AddIndices(mask), x, y)
}

func (b *builder) splat(x ir.Value, lanes int) ir.Value {
	n := *b.Node(x)
	t := ir.Vector(lanes, n.Type)
	if n.Op == ir.OpConst || b.IsUndefined(x) {
		return b.Leaf(n.Op, t, n.Aux)
	}
	return b.shuffle(b.insert(b.Poison(t), x, 0), ir.NoValue, lanes, func(int) int { return 0 })
}

func (b *builder) reverse(x ir.Value) ir.Value {
	lanes := b.Type(x).Lanes()
	return b.shuffle(x, ir.NoValue, lanes, func(lane int) int { return lanes - 1 - lane })
}

// weave takes a lane from each of two, three or four vectors in turn.
func (b *builder) weave(fields []ir.Value) ir.Value {
	lanes, x, y := b.Type(fields[0]).Lanes(), fields[0], fields[1]
	if same := func(lane int) int { return lane }; len(fields) > 2 {
		x, y = b.shuffle(x, y, 2*lanes, same), b.shuffle(fields[2], fields[len(fields)-1], 2*lanes, same)
	}
	return b.shuffle(x, y, lanes*len(fields), func(lane int) int { return lane%len(fields)*lanes + lane/len(fields) })
}

// steps returns the vector of 0, step, 2*step and so on.
func (b *builder) steps(step ir.Value, lanes int) ir.Value {
	t := b.Type(step)
	factor, isConstant := b.ConstBits(step)
	if !isConstant {
		factor = 1
	}
	members := make([]ir.Value, 0, maxLanes)
	for lane := range uint64(lanes) {
		members = append(members, b.Const(t, lane*factor))
	}
	vector := b.Aggregate(ir.Vector(lanes, t), members)
	if isConstant {
		return vector
	}
	return b.Apply(ir.OpMul, b.splat(step, lanes), vector)
}
