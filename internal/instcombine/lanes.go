package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Inserts, extracts and shuffles only move lanes about. Following each lane to where it was computed
// shows when one shuffle would do, and which lanes nothing needs.

const (
	maxLanes     = 64
	maxLaneDepth = 4
)

// laneSource is a lane of a vector or, if lane is -1, a scalar.
type laneSource struct {
	v    ir.Value
	lane int
}

// sourceOf follows a lane back. It goes through a vector with other users only if sharedToo.
func (c *Combiner) sourceOf(vector ir.Value, lane int, sharedToo bool) laneSource {
	for range 2 * maxLanes {
		switch op := c.Op(vector); {
		case c.isNumbers(vector):
			return laneSource{c.Member(vector, lane), -1}
		case !sharedToo && vector != c.root && !c.HasOneUse(vector) || c.Type(vector).IsScalable():
		case op == ir.OpShuffle:
			source, lanes := int(c.Indices(vector)[lane]), c.Type(c.Arg(vector, 0)).Lanes()
			if source < 0 {
				return laneSource{c.Poison(c.Type(vector).Elem()), -1}
			}
			vector, lane = c.Arg(vector, source/lanes), source%lanes
			continue
		case op == ir.OpInsertElement:
			inserted, ok := c.laneIndex(c.Type(vector), c.Arg(vector, 2))
			element := c.Arg(vector, 1)
			if !ok {
				break
			} else if inserted != lane {
				vector = c.Arg(vector, 0)
				continue
			} else if c.Op(element) == ir.OpExtractElement {
				if extracted, ok := c.laneIndex(c.Type(c.Arg(element, 0)), c.Arg(element, 1)); ok {
					vector, lane = c.Arg(element, 0), extracted
					continue
				}
			}
			return laneSource{element, -1}
		}
		break
	}
	return laneSource{vector, lane}
}

func isIdentity(mask []int32, first, lanes int) bool {
	for i, source := range mask {
		if source >= 0 && int(source) != first+i {
			return false
		}
	}
	return len(mask) == lanes
}

// planShuffle drafts a shuffle, unless it would change nothing or is of constants.
func (c *Combiner) planShuffle(a, b ir.Value, mask []int32) ir.Value {
	from := c.typeOf(a)
	t, lanes := ir.Vector(len(mask), from.Elem()), from.Lanes()
	var buffer [maxLanes]int32
	if a == b {
		for i, source := range mask {
			buffer[i] = source % int32(lanes)
		}
		mask, b = buffer[:len(mask)], c.Poison(from)
	}
	switch {
	case isIdentity(mask, 0, lanes):
		return a
	case isIdentity(mask, lanes, lanes):
		return b
	case c.isNumbers(a) && c.isNumbers(b):
		var members [maxLanes]ir.Value
		for i, source := range mask {
			members[i] = c.Poison(from.Elem())
			if source >= 0 {
				members[i] = c.Member([...]ir.Value{a, b}[int(source)/lanes], int(source)%lanes)
			}
		}
		return c.Aggregate(t, members[:len(mask)])
	}
	return c.plan(ir.OpShuffle, 0, t, c.AddIndices(mask), a, b)
}

// gatherLanes rebuilds a vector as one shuffle and some inserts.
func (c *Combiner) gatherLanes(v ir.Value) ir.Value {
	t, user := c.Type(v), c.FirstUser(v)
	if t.IsScalable() || t.Lanes() > maxLanes || c.HasOneUse(v) && c.Op(user) == ir.OpInsertElement && c.IsConstant(c.Arg(user, 2)) {
		return ir.NoValue // a chain is taken from its end
	}
	for _, sharedToo := range [...]bool{true, false} {
		var sources [maxLanes]laneSource
		for i := range t.Lanes() {
			sources[i] = c.sourceOf(v, i, sharedToo)
		}
		if result := c.fireIfShorter("gather-lanes", c.planGather(t, sources[:t.Lanes()])); result != ir.NoValue {
			return result
		}
	}
	return ir.NoValue
}

func (c *Combiner) planGather(t ir.Type, sources []laneSource) ir.Value {
	var buffer [3]ir.Value
	var constants [maxLanes]ir.Value
	vectors, poison := buffer[:0], c.Poison(t.Elem())
	add := func(v ir.Value) {
		if !slices.Contains(vectors, v) && len(vectors) < cap(vectors) {
			vectors = append(vectors, v)
		}
	}
	insert := func(vector, element ir.Value, lane int) ir.Value {
		return c.plan(ir.OpInsertElement, 0, t, 0, vector, element, c.Const(ir.I64, uint64(lane)))
	}
	var splat laneSource
	for i, s := range sources {
		constants[i] = poison
		if s.lane < 0 && c.isNumbers(s.v) {
			constants[i] = s.v
		} else if s.lane < 0 && splat.v == ir.NoValue && slices.Index(sources, s) < i {
			splat = s
		}
	}
	constant := c.Aggregate(t, constants[:len(sources)])
	var splatVector ir.Value
	if splat.v != ir.NoValue {
		splatVector = insert(c.Poison(t), splat.v, 0)
	}
	for i, s := range sources {
		if s == splat {
			sources[i] = laneSource{splatVector, 0}
		} else if s.lane < 0 && constants[i] != poison {
			sources[i] = laneSource{constant, i}
		}
		if sources[i].lane >= 0 {
			add(sources[i].v)
		}
	}
	result := c.planTwoSources(t, vectors, sources)
	for i, s := range sources {
		if result != ir.NoValue && s.lane < 0 && s.v != poison {
			result = insert(result, s.v, i)
		}
	}
	return result
}

// planTwoSources drafts the shuffle that puts the lanes of up to two vectors in place, or returns NoValue.
func (c *Combiner) planTwoSources(t ir.Type, vectors []ir.Value, sources []laneSource) ir.Value {
	if len(vectors) == 0 {
		return c.Poison(t)
	}
	a, b := vectors[0], vectors[len(vectors)-1]
	lanes := max(c.typeOf(a).Lanes(), c.typeOf(b).Lanes())
	if len(vectors) > 2 || lanes > maxLanes {
		return ir.NoValue
	}
	var buffer [2][maxLanes]int32
	mask, isPlain := buffer[0][:len(sources)], true
	first := slices.IndexFunc(sources, func(s laneSource) bool { return s.lane >= 0 })
	for i, s := range sources {
		mask[i] = int32(s.lane)
		if s.lane >= 0 && s.v != a {
			mask[i] += int32(lanes)
		}
		isPlain = isPlain && (s.lane < 0 || s == sources[first] || s.lane-i == sources[first].lane-first)
	}
	// Two shuffles that targets have may add up to one that they lack.
	if c.Op(c.root) == ir.OpShuffle && !isPlain && len(sources) > 4 && lanes <= len(sources) && c.Op(c.Arg(c.root, 0)) == ir.OpShuffle {
		return ir.NoValue
	}
	padded := func(v ir.Value) ir.Value {
		for i := range lanes {
			buffer[1][i] = int32(i)
			if i >= c.typeOf(v).Lanes() {
				buffer[1][i] = -1
			}
		}
		return c.planShuffle(v, v, buffer[1][:lanes])
	}
	if a == b {
		return c.planShuffle(a, a, mask)
	}
	return c.planShuffle(padded(a), padded(b), mask)
}

// worksOnLanes reports whether each lane of v depends only on that lane of its operands, which are all vectors.
func (c *Combiner) worksOnLanes(v ir.Value) bool {
	n := c.Node(v)
	return isLaneWise(n.Op) && n.Block != ir.NoBlock && n.Type.IsVector() && !n.Type.IsScalable() &&
		!slices.ContainsFunc(c.Args(v), func(arg ir.Value) bool { return !c.Type(arg).IsVector() || c.Type(arg).Lanes() != n.Type.Lanes() })
}

// demandLanes takes away what only computes lanes that v does not use.
func (c *Combiner) demandLanes(v ir.Value) ir.Value {
	if t := c.Type(c.Arg(v, 0)); !t.IsScalable() && t.Lanes() <= maxLanes && c.demandOperandLanes(v, ^uint64(0), 2*maxLaneDepth) {
		return v
	}
	return ir.NoValue
}

func (c *Combiner) demandOperandLanes(v ir.Value, demanded uint64, depth int) bool {
	args := c.Args(v)
	lanes := c.Type(args[0]).Lanes()
	var wanted [3]uint64
	switch op := c.Op(v); {
	case lanes > maxLanes || c.Type(v).Lanes() > maxLanes:
		return false
	case op == ir.OpShuffle:
		for i, source := range c.Indices(v) {
			if source >= 0 && demanded>>i&1 != 0 {
				wanted[int(source)/lanes] |= 1 << (int(source) % lanes)
			}
		}
	case op == ir.OpExtractElement || op == ir.OpInsertElement:
		lane, ok := c.laneIndex(c.Type(args[0]), args[len(args)-1])
		args, wanted[0] = args[:1], demanded&^(1<<lane)
		if !ok {
			return false
		} else if op == ir.OpExtractElement {
			wanted[0] = 1 << lane
		}
	case c.worksOnLanes(v) && !op.IsDivision():
		wanted = [...]uint64{demanded, demanded, demanded}
	default:
		return false
	}
	for i, arg := range args {
		if simpler := c.withLanes(arg, wanted[i]&ir.LowBits(lanes)); simpler != ir.NoValue && c.Fire("undemanded-lanes") {
			c.SetOperand(v, i, simpler)
		} else if depth > 0 && c.isOwnOperation(arg) && c.demandOperandLanes(arg, wanted[i], depth-1) {
			c.Disown(arg)
		} else {
			continue
		}
		c.Push(v)
		return true
	}
	return false
}

// isOwnOperation reports whether v is computed from operands, without effects, for one user alone.
func (c *Combiner) isOwnOperation(v ir.Value) bool {
	return c.HasOneUse(v) && !c.IsConstant(v) && c.Op(v).IsPure() && len(c.Args(v)) > 0
}

// withLanes returns a simpler vector that has the demanded lanes of v, or NoValue.
func (c *Combiner) withLanes(v ir.Value, demanded uint64) ir.Value {
	t := c.Type(v)
	switch op := c.Op(v); {
	case demanded == 0 && !c.IsUndefined(v):
		return c.Poison(t)
	case op == ir.OpInsertElement:
		if lane, ok := c.laneIndex(t, c.Arg(v, 2)); ok && demanded>>lane&1 == 0 {
			return c.Arg(v, 0)
		}
	case op == ir.OpShuffle && c.Type(c.Arg(v, 0)) == t:
		var mask [maxLanes]int32
		for i, source := range c.Indices(v) {
			mask[i] = -1
			if demanded>>i&1 != 0 {
				mask[i] = source
			}
		}
		for side, input := range c.Args(v) {
			if isIdentity(mask[:t.Lanes()], side*t.Lanes(), t.Lanes()) {
				return input
			}
		}
	}
	return ir.NoValue
}

// planLane drafts the lane of a vector that an index names.
func (c *Combiner) planLane(vector, index ir.Value, depth int) ir.Value {
	n, args := *c.Node(vector), c.Args(vector)
	if lane, ok := c.laneIndex(n.Type, index); ok {
		s := c.sourceOf(vector, lane, true)
		if s.lane < 0 {
			return s.v
		}
		n, args, vector, index = *c.Node(s.v), c.Args(s.v), s.v, c.Const(ir.I64, uint64(s.lane))
	}
	switch {
	case n.Op == ir.OpInsertElement && args[2] == index:
		return args[1]
	case n.Op == ir.OpConst || n.Op == ir.OpWideConst:
		return c.Member(vector, 0)
	case n.Op == ir.OpShuffle && !c.IsConstant(index) && !slices.ContainsFunc(c.Indices(vector), func(source int32) bool { return source > 0 }):
		return c.planLane(args[0], c.Zero(ir.I64), 0)
	case depth == 0 || !c.HasOneUse(vector):
	case c.worksOnLanes(vector) && (!n.Op.IsDivision() || c.IsConstant(index)):
		var lanes [3]ir.Value
		for i, arg := range args {
			lanes[i] = c.planLane(arg, index, depth-1)
		}
		return c.plan(n.Op, n.Flags, n.Type.Elem(), n.Aux, lanes[:len(args)]...)
	case n.Op == ir.OpBitcast && c.Type(args[0]).IsInt() && !c.Type(args[0]).IsVector() && n.Type.IsInt() && c.Op(index) == ir.OpConst && !c.Module.Layout.BigEndian:
		return c.planResize(ir.OpZExt, c.planWith(ir.OpLShr, args[0], c.Node(index).Aux*uint64(n.Type.Bits())), n.Type.Elem())
	}
	return c.plan(ir.OpExtractElement, 0, n.Type.Elem(), 0, vector, index)
}

// scalarize computes only the lane that is extracted.
func (c *Combiner) scalarize(extract ir.Value) ir.Value {
	vector, index := c.Arg(extract, 0), c.Arg(extract, 1)
	if _, ok := c.laneIndex(c.Type(vector), index); !ok && c.isNumbers(index) && !c.Type(vector).IsScalable() || c.Op(vector) == ir.OpPoison {
		return c.fireIfShorter("spread-poison", c.Poison(c.Type(extract)))
	}
	if op := c.Op(vector); op.IsCast() && op != ir.OpBitcast { // extract-of-cast decides
		return ir.NoValue
	}
	return c.fireIfShorter("scalarize", c.planLane(vector, index, maxLaneDepth))
}
