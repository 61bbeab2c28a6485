package x86

import "github.com/gollc/gollc/internal/ir"

// The combiner joins nodes that only move and clear bytes, by the prices of shufflesearch.go.

// view is a value of 128 bits seen as a shuffle of the bytes of two others.
type view struct {
	sources [2]ir.Value // NoValue if unused
	pattern pattern
}

// set says that the i-th byte is one of a source. It reports false if that would be a third.
func (c laneCombiner) set(w *view, i int, source ir.Value, from int) bool {
	for c.Op(source) == ir.OpBitcast && c.Type(c.Arg(source, 0)).IsVector() {
		source = c.Arg(source, 0)
	}
	if c.IsConstant(source) {
		if lane := c.Member(source, from/(c.Type(source).Bits()/8)); c.IsUndefined(lane) || c.IsZero(lane) {
			w.pattern[i] = either[int8](c.IsZero(lane), zeroByte, anyByte)
			return true
		}
	}
	input := int(bit(w.sources[0] != ir.NoValue && w.sources[0] != source))
	if w.sources[input] != ir.NoValue && w.sources[input] != source {
		return false
	}
	w.sources[input], w.pattern[i] = source, int8(input*secondInput+from)
	return true
}

// viewOf sees v as a shuffle, if all that it does is move and clear bytes.
func (c laneCombiner) viewOf(v ir.Value) (w view, ok bool) {
	t, x, y := c.Type(v), c.Arg(v, 0), ir.NoValue
	if c.IsConstant(v) || !t.IsVector() || widthOf(t) != w128 || len(c.Args(v)) == 0 || widthOf(c.Type(x)) != w128 {
		return w, false
	}
	if len(c.Args(v)) > 1 {
		y = c.Arg(v, 1)
	}
	size, zero := t.Bits()/8, c.Zero(t)
	count, isUniform := c.ConstBits(y)
	for i := range w.pattern {
		lane, within, source, from := i/size, i%size, x, i
		switch op := c.Op(v); {
		case op == ir.OpShuffle && c.Indices(v)[lane] < 0:
			source = c.Undef(t)
		case op == ir.OpShuffle:
			at := int(c.Indices(v)[lane])*size + within
			source, from = c.Arg(v, at/secondInput), at%secondInput
		case op == ir.OpInsertElement && c.Op(y) == ir.OpExtractElement && c.Type(c.Arg(y, 0)) == t:
			if lane == c.laneIndex(v) {
				source, from = c.Arg(y, 0), c.laneIndex(y)*size+within
			}
		case op == ir.OpZExt:
			narrow := c.Type(x).Bits() / 8
			source, from = either(within < narrow, x, zero), (lane*narrow+within)%secondInput
		case op == ir.OpNarrow:
			source, from = c.Arg(v, i/8), lane%(8/size)*2*size+within
		case (op == ir.OpShl || op == ir.OpLShr) && isUniform && count%8 == 0 && count < uint64(t.Bits()):
			by := either(op == ir.OpLShr, 1, -1) * int(count/8)
			from += by
			if uint(within+by) >= uint(size) {
				source, from = zero, i
			}
		default:
			return w, false
		}
		if !c.set(&w, i, source, from) {
			return w, false
		}
	}
	return w, w.sources[1] == ir.NoValue || !w.pattern.hasZeros()
}

// compose joins a shuffle with one that feeds it, unless that costs more.
func (c laneCombiner) compose(t ir.Type, outer view) ir.Value {
	if result := c.keepOneScalar(t, outer); result != ir.NoValue {
		return result
	}
	for input, source := range outer.sources {
		if source == ir.NoValue {
			continue
		}
		inner, ok := c.viewOf(source)
		whole := view{pattern: outer.pattern}
		for i := 0; i < len(whole.pattern) && ok; i++ {
			switch from := int(outer.pattern[i]); {
			case from < 0:
			case from/secondInput != input:
				ok = c.set(&whole, i, outer.sources[1-input], from%secondInput)
			default:
				if whole.pattern[i] = inner.pattern[from%secondInput]; whole.pattern[i] >= 0 {
					ok = c.set(&whole, i, inner.sources[whole.pattern[i]/secondInput], int(whole.pattern[i]%secondInput))
				}
			}
		}
		if !ok || whole.sources[1] != ir.NoValue && whole.pattern.hasZeros() {
			continue
		}
		limit := c.g.shuffleCost(t, outer.pattern) - 1
		if c.HasOneUse(source) && (c.Op(c.FirstUser(source)) != ir.OpBitcast || c.HasOneUse(c.FirstUser(source))) {
			limit += 1 + c.g.shuffleCost(c.Type(source), inner.pattern)
		}
		if c.g.shuffleCost(t, whole.pattern) <= limit && c.Fire("compose-shuffles") {
			return c.emitView(t, whole)
		}
	}
	return ir.NoValue
}

// keepOneScalar finds a shuffle that clears all but the low bytes of a load, or all but a scalar that has just
// been inserted. The move that brings those in clears the rest.
func (c laneCombiner) keepOneScalar(t ir.Type, w view) ir.Value {
	x := w.sources[0]
	if x == ir.NoValue || w.sources[1] != ir.NoValue || !w.pattern.hasZeros() {
		return ir.NoValue
	}
	keeps := func(first, size, to int) bool {
		return w.pattern.allows(patternOf(lanes8, func(i int) int { return either(uint(i-to) < uint(size), first+i-to, zeroByte) }))
	}
	switch n := *c.Node(x); n.Op {
	case ir.OpLoad:
		for size := 4; size <= min(8, n.Mem().Size()); size *= 2 {
			if keeps(0, size, 0) && n.Mem().IsSimple() && c.HasOneUse(x) && c.Op(c.FirstUser(x)) == ir.OpShuffle && c.Fire("clear-by-moving") {
				return c.Reload(x, t, 0, size, false)
			}
		}
	case ir.OpInsertElement:
		size := n.Type.Bits() / 8
		first := c.laneIndex(x) * size
		if to := first - w.pattern.offset(); to >= 0 && to < secondInput && to%size == 0 && keeps(first, size, to) && c.Fire("clear-by-moving") {
			return c.Cast(ir.OpBitcast, c.Emit(ir.OpInsertElement, n.Type, 0, c.Zero(n.Type), c.Arg(x, 1), c.Const(ir.I32, uint64(to/size))), t)
		}
	}
	return ir.NoValue
}

// emitView makes the shuffle for a view, in the lanes of t if it keeps those whole.
func (c laneCombiner) emitView(t ir.Type, w view) ir.Value {
	work := t
	lanes, whole := w.pattern.lanes(laneSizeOf(work))
	for !whole {
		work = filling(w128, ir.Int(work.Bits()/2))
		lanes, whole = w.pattern.lanes(laneSizeOf(work))
	}
	inputs := [...]ir.Value{c.Undef(work), either(w.pattern.hasZeros(), c.Zero(work), c.Undef(work))}
	for i, source := range w.sources {
		if source != ir.NoValue {
			inputs[i] = c.Cast(ir.OpBitcast, source, work)
		}
	}
	var mask [16]int32
	for i, from := range lanes[:work.Lanes()] {
		mask[i] = int32(either(from == zeroByte, work.Lanes()+i, int(from)))
	}
	return c.Cast(ir.OpBitcast, c.Emit(ir.OpShuffle, work, c.AddIndices(mask[:work.Lanes()]), inputs[0], inputs[1]), t)
}
