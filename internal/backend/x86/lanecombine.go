package x86

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
	"github.com/gollc/gollc/internal/sdag/combine"
)

// laneCombiner rewrites the nodes that move lanes, in the combiner's worklist. With AVX-512 they stay as the
// builder made them, which is how masklift.go knows them.
type laneCombiner struct {
	*combine.Combiner
	g *generator
}

// byteSet has a bit for each byte of a vector.
type byteSet uint64

func bytesOfLanes(t ir.Type, first, count int) byteSet {
	return byteSet(ir.LowBits(count*t.Bits()/8) << (first * t.Bits() / 8))
}

const maxLaneDepth = 4

func (c laneCombiner) visit(v ir.Value) ir.Value {
	switch n := c.Node(v); n.Op {
	case ir.OpShuffle:
		return c.combineShuffle(v)
	case ir.OpInsertElement:
		return c.combineInsert(v)
	case ir.OpExtractElement:
		return c.combineExtract(v)
	case ir.OpBlend:
		return c.combineBlend(v)
	case ir.OpAnd: // the low bit of a mask that was made from a low bit
		if m, one := c.Arg(v, 0), c.Const(n.Type, 1); c.Arg(v, 1) == one && c.Op(m) == ir.OpMaskCmp && c.Node(m).Pred() == ir.EQ && c.Arg(m, 1) == one &&
			c.Op(c.Arg(m, 0)) == ir.OpAnd && c.Arg(c.Arg(m, 0), 1) == one && c.Fire("bit-of-mask") {
			return c.Arg(m, 0)
		}
	case ir.OpBitcast:
		if x := c.Arg(v, 0); n.Type.IsVector() && c.Type(x).IsVector() && c.IsConstant(x) && c.Fire("regroup-constant") {
			return c.constantOf(n.Type, c.bytesOf(x))
		}
	case ir.OpStore:
		if t := c.Type(c.Arg(v, 0)); t.IsVector() && c.trim(v, 0, byteSet(ir.LowBits(n.Mem().Size())), maxLaneDepth) {
			return v
		}
	case ir.OpZExt, ir.OpSExt, ir.OpFPExt, ir.OpSIToFP:
		if from := c.Type(c.Arg(v, 0)); from.IsVector() && c.trim(v, 0, bytesOfLanes(from, 0, min(n.Type.Lanes(), from.Lanes())), maxLaneDepth) {
			return v
		}
	}
	return ir.NoValue
}

// bytesOf returns those of a vector constant, with zeros for undefined lanes.
func (c laneCombiner) bytesOf(v ir.Value) (bytes [int(w512) + 8]byte) {
	t := c.Type(v)
	for i := range t.Lanes() {
		binary.LittleEndian.PutUint64(bytes[i*t.Bits()/8:], c.Node(c.Member(v, i)).Aux)
	}
	return bytes
}

func (c laneCombiner) constantOf(t ir.Type, bytes [int(w512) + 8]byte) ir.Value {
	var lanes [w512]ir.Value
	for i := range t.Lanes() {
		lanes[i] = c.Const(t.Elem(), binary.LittleEndian.Uint64(bytes[i*t.Bits()/8:]))
	}
	return c.Aggregate(t, lanes[:t.Lanes()])
}

func (c laneCombiner) laneIndex(v ir.Value) int { return int(c.Node(c.Arg(v, len(c.Args(v))-1)).Aux) }

// trim simplifies the i-th argument of user, of which only some bytes matter. It makes one change at a time.
func (c laneCombiner) trim(user ir.Value, i int, demanded byteSet, depth int) bool {
	v := c.Arg(user, i)
	t, op, once := c.Type(v), c.Op(v), c.HasOneUse(v)
	if c.IsConstant(v) || depth == 0 || !t.IsVector() || demanded == bytesOfLanes(t, 0, t.Lanes()) {
		return false
	}
	replace := func(with ir.Value) bool {
		if !c.Fire("undemanded-lanes") {
			return false
		}
		c.SetOperand(user, i, with)
		c.Push(user)
		return true
	}
	isDemanded := func(lane int) bool { return demanded&bytesOfLanes(t, lane, 1) != 0 }
	switch {
	case demanded == 0:
		return replace(c.Undef(t))
	case op == ir.OpInsertElement && !isDemanded(c.laneIndex(v)):
		return replace(c.Arg(v, 0))
	case op == ir.OpShuffle:
		var buffer [w512]int32
		mask, changed, stays := append(buffer[:0], c.Indices(v)...), false, [2]bool{true, true}
		for lane, from := range mask {
			if from >= 0 && !isDemanded(lane) {
				mask[lane], changed = -1, true
			} else if from >= 0 {
				stays[0], stays[1] = stays[0] && int(from) == lane, stays[1] && int(from) == len(mask)+lane
			}
		}
		if input := slices.Index(stays[:], true); input >= 0 {
			return replace(c.Arg(v, input))
		}
		if !once || !changed || !c.Fire("undemanded-lanes") {
			return false
		}
		c.Disown(v)
		c.Node(v).Aux = c.AddIndices(mask)
		c.Push(v)
		return true
	case !once:
		return false
	case op == ir.OpInsertElement:
		demanded &^= bytesOfLanes(t, c.laneIndex(v), 1)
	case op == ir.OpBitcast:
	case op.IsBinary() || op == ir.OpMaskCmp || op == ir.OpBlend || op.IsExtremum():
		for lane := range t.Lanes() {
			demanded |= either(isDemanded(lane), bytesOfLanes(t, lane, 1), 0)
		}
	default:
		return false
	}
	for j := range c.Args(v) {
		if c.trim(v, j, demanded, depth-1) {
			c.Disown(v)
			return true
		}
	}
	return false
}

func (c laneCombiner) combineExtract(v ir.Value) ir.Value {
	t, x, lane := c.Type(v), c.Arg(v, 0), c.laneIndex(v)
	from := c.Type(x)
	size := from.Bits() / 8
	switch n := *c.Node(x); {
	case n.Op == ir.OpShuffle && c.Indices(x)[lane] >= 0 && (c.HasOneUse(x) || lane > 0) && c.Fire("extract-of-shuffle"):
		source := int(c.Indices(x)[lane])
		return c.Emit(ir.OpExtractElement, t, 0, c.Arg(x, source/from.Lanes()), c.Const(ir.I32, uint64(source%from.Lanes())))
	case c.IsConstant(x) && c.Fire("extract-of-scalar"):
		return c.Const(t, c.Node(c.Member(x, lane)).Aux)
	case (n.Op == ir.OpSplat || n.Op == ir.OpInsertElement && c.laneIndex(x) == lane) && c.Fire("extract-of-scalar"):
		scalar := c.Arg(x, int(bit(n.Op == ir.OpInsertElement)))
		if t != from.Elem() {
			return c.Apply(ir.OpAnd, scalar, c.Const(t, from.Mask()))
		}
		return scalar
	case n.Op == ir.OpLoad && n.Mem().IsSimple() && (t.IsInt() || size > 2) && (lane+1)*size <= n.Mem().Size() && c.isOnlyTakenApart(x) && c.Fire("extract-of-load"):
		return c.Reload(x, t, lane*size, size, false)
	case c.trim(v, 0, bytesOfLanes(from, lane, 1), maxLaneDepth):
		return v
	}
	return ir.NoValue
}

func (c laneCombiner) isOnlyTakenApart(v ir.Value) bool {
	if c.NumUses(v) > c.Type(v).Lanes() {
		return false
	}
	for user := range c.Uses(v) {
		if c.Op(user) != ir.OpExtractElement {
			return false
		}
	}
	return true
}

func (c laneCombiner) combineInsert(v ir.Value) ir.Value {
	t, x := c.Type(v), c.Arg(v, 1)
	if c.IsUndefined(x) && c.Fire("undemanded-lanes") {
		return c.Arg(v, 0)
	}
	if c.Op(c.Arg(v, 0)) != ir.OpInsertElement {
		if view, ok := c.viewOf(v); ok && c.Fire("insert-to-shuffle") {
			return c.emitView(t, view)
		}
	}
	if c.HasOneUse(v) && c.Op(c.FirstUser(v)) == ir.OpInsertElement {
		return ir.NoValue
	}
	// What is left concerns a whole chain.
	base, count, filled := v, 0, byteSet(0)
	for ; c.Op(base) == ir.OpInsertElement && c.Arg(base, 1) == x && count < t.Lanes(); base, count = c.Arg(base, 0), count+1 {
		filled |= bytesOfLanes(t, c.laneIndex(base), 1)
	}
	if count > 1 && (c.IsUndefined(base) || filled == bytesOfLanes(t, 0, t.Lanes())) && c.Fire("inserts-to-splat") {
		return c.Emit(ir.OpSplat, t, 0, x)
	}
	if result := c.joinLoads(v); result != ir.NoValue {
		return result
	}
	if c.trim(v, 0, bytesOfLanes(t, 0, t.Lanes())&^bytesOfLanes(t, c.laneIndex(v), 1), maxLaneDepth) {
		return v
	}
	return ir.NoValue
}

// joinLoads makes one load of the first lanes of a chain of insertions, if they are loaded from side by side.
func (c laneCombiner) joinLoads(v ir.Value) ir.Value {
	t, base := c.Type(v), v
	var lanes [w512]ir.Value
	for count := 0; c.Op(base) == ir.OpInsertElement && (base == v || c.HasOneUse(base)) && count < t.Lanes(); base, count = c.Arg(base, 0), count+1 {
		lanes[c.laneIndex(base)] = cmp.Or(lanes[c.laneIndex(base)], c.Arg(base, 1))
	}
	size, first := t.Bits()/8, c.Node(lanes[0]).Mem()
	if !c.IsConstant(base) || c.Op(lanes[0]) != ir.OpLoad {
		return ir.NoValue
	}
	start, offset := sdag.SplitOffset(c.Func, c.Arg(lanes[0], 0))
	joined := 0
	for i, x := range lanes[:t.Lanes()] {
		if x == ir.NoValue && c.IsUndefined(c.Member(base, i)) {
			continue
		}
		if n := c.Node(x); n.Op != ir.OpLoad || !n.Mem().IsSimple() || n.Mem().Size() != size || n.Mem().Space() != first.Space() || !c.HasOneUse(x) {
			break
		}
		if own, at := sdag.SplitOffset(c.Func, c.Arg(x, 0)); own != start || at != offset+int64(i*size) {
			break
		}
		if i&(i+1) == 0 {
			joined = i + 1
		}
	}
	for i := joined; i < t.Lanes(); i++ { // the load clears the other lanes
		if lane := c.Member(base, i); lanes[i] == ir.NoValue && !c.IsUndefined(lane) && !c.IsZero(lane) {
			return ir.NoValue
		}
	}
	if joined < 2 || joined*size < int(w32) || !c.onlyReadsSince(lanes[:joined], v) || !c.Fire("join-lane-loads") {
		return ir.NoValue
	}
	result := c.Emit(ir.OpLoad, t, uint64(first.WithSize(joined*size)&^ir.MemSigned), c.Arg(lanes[0], 0))
	for i := joined; i < t.Lanes(); i++ {
		if lanes[i] != ir.NoValue && !c.IsZero(lanes[i]) {
			result = c.Emit(ir.OpInsertElement, t, 0, result, lanes[i], c.Const(ir.I32, uint64(i)))
		}
	}
	return result
}

// onlyReadsSince reports whether the loads come shortly before v, with nothing after them that may write memory.
func (c laneCombiner) onlyReadsSince(loads []ir.Value, v ir.Value) bool {
	missing := countScalars(loads)
	for range 4*len(loads) + maxUsersExamined {
		if v = c.Prev(v); v == ir.NoValue || !c.Op(v).IsPure() && c.MayWrite(v) {
			break
		}
		if missing -= int(bit(slices.Contains(loads, v))); missing == 0 {
			return true
		}
	}
	return false
}

func (c laneCombiner) combineBlend(v ir.Value) ir.Value {
	t, chooser := c.Type(v), c.Arg(v, 0)
	if t.IsInt() && c.IsZero(c.Arg(v, 2)) && c.Fire("blend-to-logic") {
		return c.Apply(ir.OpAnd, chooser, c.Arg(v, 1))
	}
	if t.IsInt() && c.Arg(v, 1) == c.SignedConst(t, -1) && c.Fire("blend-to-logic") {
		return c.Apply(ir.OpOr, chooser, c.Arg(v, 2))
	}
	if !c.IsConstant(chooser) || !c.Fire("blend-to-shuffle") {
		return ir.NoValue
	}
	mask := make([]int32, t.Lanes())
	for i := range mask {
		mask[i] = int32(either(c.Node(c.Member(chooser, i)).Aux != 0, i, len(mask)+i))
	}
	return c.Emit(ir.OpShuffle, t, c.AddIndices(mask), c.Arg(v, 1), c.Arg(v, 2))
}

func (c laneCombiner) combineShuffle(v ir.Value) ir.Value {
	t, mask := c.Type(v), c.Indices(v)
	var demanded [2]byteSet
	stays := [2]bool{true, true}
	for lane, from := range mask {
		if from >= 0 {
			demanded[int(from)/len(mask)] |= bytesOfLanes(t, int(from)%len(mask), 1)
			stays[0], stays[1] = stays[0] && int(from) == lane, stays[1] && int(from) == len(mask)+lane
		}
	}
	if input := slices.Index(stays[:], true); input >= 0 && c.Fire("undemanded-lanes") {
		return c.Arg(v, input)
	}
	if x, y := c.Arg(v, 0), c.Arg(v, 1); c.IsConstant(x) && c.IsConstant(y) && c.Fire("shuffle-constants") {
		lanes := make([]ir.Value, len(mask))
		for i, from := range mask {
			lanes[i] = c.Undef(t.Elem())
			if from >= 0 {
				lanes[i] = c.Member(c.Arg(v, int(from)/len(mask)), int(from)%len(mask))
			}
		}
		return c.Aggregate(t, lanes)
	}
	if c.trim(v, 0, demanded[0], maxLaneDepth) || c.trim(v, 1, demanded[1], maxLaneDepth) {
		return v
	}
	if view, ok := c.viewOf(v); ok {
		return c.compose(t, view)
	}
	return ir.NoValue
}
