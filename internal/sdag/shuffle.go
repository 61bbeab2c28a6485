package sdag

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// maxRegisterLanes bounds the lanes of a vector register.
const maxRegisterLanes = 64

// shuffle returns the vector whose i-th lane is lane source(i) of x followed by y; -1 leaves it undefined.
func (b *Builder) shuffle(t ir.Type, x, y val, source func(i int) int) val {
	pick := func(i int) (val, int) {
		if lane := source(i); lane >= x.typ.Lanes() {
			return y, lane - x.typ.Lanes()
		}
		return x, source(i)
	}
	switch {
	case !b.inRegisters(x) || b.vectorRegister(t) == ir.Void || b.isConstant(x) && b.isConstant(y):
		return b.fromLanes(t, func(i int) val {
			if source(i) < 0 {
				return b.fill(t.Elem(), b.Undef)
			}
			return b.lane(pick(i))
		})
	case b.isMask(x):
		x, y = b.alike(x, y)
		return b.shuffle(t.WithElem(x.typ.Elem()), x, y, source).as(t)
	}
	perPart := b.Type(b.only(x)).Lanes()
	return b.gather(t, func(i int) (ir.Value, int) {
		from, lane := pick(i)
		if lane < 0 {
			return ir.NoValue, 0
		}
		return b.part(from, lane/perPart), lane % perPart
	})
}

// slice returns count lanes of x, from the given one on.
func (b *Builder) slice(x val, first, count int) val {
	return b.shuffle(ir.Vector(count, x.typ.Elem()), x, x, func(i int) int { return first + i })
}

// laneRef is a lane of a register.
type laneRef struct {
	register ir.Value // NoValue if the lane is undefined
	lane     int
}

// gather returns the vector in registers whose i-th lane is the given lane of the given node.
func (b *Builder) gather(t ir.Type, source func(i int) (ir.Value, int)) val {
	register, count := b.shape(t)
	var previous [maxRegisterLanes]laneRef
	result := b.Undef(register)
	return b.build(t, count, func(part int) ir.Value {
		var refs [maxRegisterLanes]laneRef
		first := part * register.Lanes()
		lanes := refs[:min(register.Lanes(), t.Lanes()-first)]
		for i := range lanes {
			if from, lane := source(first + i); !b.IsUndefined(from) {
				lanes[i] = laneRef{from, lane}
			}
		}
		if refs != previous { // as in a splat, a register may be the one before it again
			previous, result = refs, b.gatherRegister(register, lanes)
		}
		return result
	})
}

// gatherRegister merges the sources of one register in turn, in the widest of their types.
func (b *Builder) gatherRegister(register ir.Type, lanes []laneRef) ir.Value {
	var buffer [maxRegisterLanes]ir.Value
	sources, work := buffer[:0], register
	var only laneRef
	uniform := true
	for _, ref := range lanes {
		if ref.register == ir.NoValue {
			continue
		}
		uniform, only = uniform && (only.register == ir.NoValue || ref == only), ref
		if !slices.Contains(sources, ref.register) {
			sources = append(sources, ref.register)
			if t := b.Type(ref.register); t.Lanes() > work.Lanes() {
				work = t
			}
		}
	}
	if len(sources) == 0 {
		return b.Undef(register)
	}
	if from := only.register; uniform && b.Op(from) == ir.OpInsertElement && b.Node(b.Arg(from, 2)).Aux == uint64(only.lane) {
		return b.node(ir.OpSplat, register, 0, b.Arg(from, 1))
	}

	var indices [maxRegisterLanes]int32
	mask := indices[:work.Lanes()]
	for i := range mask {
		mask[i] = -1
	}
	take := func(from ir.Value, base int) ir.Value {
		for i, ref := range lanes {
			if ref.register == from {
				mask[i] = int32(base + ref.lane)
			}
		}
		return b.node(ir.OpResize, work, 0, from)
	}
	result := take(sources[0], 0)
	for _, next := range sources[1:] {
		second := take(next, work.Lanes())
		result = b.node(ir.OpShuffle, work, b.Mask(mask), result, second)
		for i, lane := range mask {
			if lane >= 0 {
				mask[i] = int32(i)
			}
		}
	}
	for i, lane := range mask {
		if lane >= 0 && int(lane) != i {
			result = b.node(ir.OpShuffle, work, b.Mask(mask), result, b.Undef(work))
			break
		}
	}
	return b.node(ir.OpResize, register, 0, result)
}

// Mask returns the Aux of a shuffle. A recent mask is used again, so that equal shuffles can be one node.
func (b *Builder) Mask(mask []int32) uint64 {
	const maxRecent = 8
	for _, aux := range b.recentMasks[max(len(b.recentMasks)-maxRecent, 0):] {
		if slices.Equal(b.IndicesAt(aux), mask) {
			return aux
		}
	}
	b.recentMasks = append(b.recentMasks, b.AddIndices(mask))
	return b.recentMasks[len(b.recentMasks)-1]
}
