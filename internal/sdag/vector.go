package sdag

import "github.com/gollc/gollc/internal/ir"

// legalizeVector computes an operation whose result is a vector: register by register if the
// target can, else with simpler vector operations, else lane by lane.
func (b *Builder) legalizeVector(o *operation) val {
	x := o.args[0]
	switch {
	case !b.inRegisters(x):
		return b.scalarize(o)
	case o.op.IsCast() || isConversion(o.op):
		return b.castLanes(o)
	case x.typ.Bits() == 1:
		return b.combineMasks(o)
	case o.op >= ir.OpAdd && o.op <= ir.OpXor && !o.op.IsDivision() && b.isConstant(x) && b.isConstant(o.args[1]) && b.optimize:
		return b.scalarize(o)
	case o.op.IsLogic():
		return b.build(o.typ, x.len(), func(i int) ir.Value { return b.Emit(b.atPart(o, b.Type(b.only(x)), i)) })
	case o.op == ir.OpICmp || o.op == ir.OpFCmp:
		masks := *o
		masks.op = ir.OpMaskCmp
		if b.vectorRegister(o.typ) != ir.Void {
			if result, ok := b.offerParts(&masks, b.Type(b.only(x)).AsInt()); ok {
				return result
			}
		}
		return b.scalarize(o)
	case o.op.IsDivision() && b.masks:
		if result, ok := b.divideByConstant(o); ok {
			return result
		}
	}
	if o.typ == x.typ && o.op != ir.OpFMulAdd && !o.op.IsDivision() {
		if result, ok := b.offerParts(o, b.Type(b.only(x))); ok {
			return result
		}
	}
	if b.masks || o.op == ir.OpFMulAdd {
		// Direct calls: through a function value, every operation would be allocated on the heap.
		if x.typ.IsFloat() {
			if result, ok := b.expandFloat(o); ok {
				return result
			}
		} else if result, ok := b.expandInteger(o); ok {
			return result
		}
	}
	return b.scalarize(o)
}

// offerParts lets the target have o on each register, with results of type t.
func (b *Builder) offerParts(o *operation, t ir.Type) (val, bool) {
	result := b.reserve(o.typ, o.args[0].len())
	for i := range result.len() {
		part := b.offerNode(b.atPart(o, t, i))
		if part == ir.NoValue {
			return val{}, false
		}
		b.put(result, i, part)
	}
	return result, true
}

func (b *Builder) scalarize(o *operation) val {
	return b.fromLanes(o.typ, func(i int) val {
		return b.retry(o, o.typ.Elem(), func(arg val) val { return b.laneOrScalar(arg, i) })
	})
}

func (b *Builder) laneOrScalar(x val, i int) val {
	if x.typ.IsVector() {
		return b.lane(x, i)
	}
	return x
}

// lane returns the i-th lane of a vector.
func (b *Builder) lane(x val, i int) val {
	t := x.typ.Elem()
	if !b.inRegisters(x) {
		count := x.len() / x.typ.Lanes()
		return x.window(t, i*count, count)
	}
	register := b.Type(b.only(x))
	scalar, _ := b.shape(register.Elem())
	index := b.Const(ir.I32, uint64(i%register.Lanes()))
	lane := b.node(ir.OpExtractElement, scalar, 0, b.part(x, i/register.Lanes()), index)
	if t == ir.I1 {
		lane = b.node(ir.OpTrunc, t, 0, lane)
	}
	return b.single(t, lane)
}

// laneNode returns a scalar as it goes into a lane of the given register.
func (b *Builder) laneNode(x val, register ir.Type) ir.Value {
	if x.typ == ir.I1 {
		x = b.cast(ir.OpSExt, x, register.Elem())
	}
	return b.only(x)
}

// fromLanes returns the vector whose i-th lane is lane(i).
func (b *Builder) fromLanes(t ir.Type, lane func(i int) val) val {
	register, count := b.shape(t)
	if !register.IsVector() {
		result := b.reserve(t, count)
		for i := range t.Lanes() {
			b.putAll(result, i*(count/t.Lanes()), lane(i))
		}
		return result
	}
	return b.build(t, count, func(part int) ir.Value {
		first := part * register.Lanes()
		lanes := b.build(t, min(register.Lanes(), t.Lanes()-first), func(i int) ir.Value {
			return b.laneNode(lane(first+i), register)
		})
		return b.assemble(register, b.partsOf(lanes))
	})
}

// assemble fills the low lanes of a register: constants at once, and the others one by one.
func (b *Builder) assemble(register ir.Type, lanes []ir.Value) ir.Value {
	isNumber := func(v ir.Value) bool { return b.Op(v) == ir.OpConst }
	common, defined, uniform := ir.NoValue, 0, true
	for _, lane := range lanes {
		if !b.IsUndefined(lane) {
			uniform = uniform && (common == ir.NoValue || lane == common)
			common, defined = lane, defined+1
		}
	}
	if uniform && (defined > 1 || isNumber(common)) {
		return b.node(ir.OpSplat, register, 0, common)
	}
	numbers := b.build(register, register.Lanes(), func(i int) ir.Value {
		if i < len(lanes) && isNumber(lanes[i]) {
			return b.Const(register.Elem(), b.Node(lanes[i]).Aux)
		}
		return b.Undef(register.Elem())
	})
	result := b.Aggregate(register, b.partsOf(numbers))
	for i, lane := range lanes {
		if !isNumber(lane) && !b.IsUndefined(lane) {
			result = b.node(ir.OpInsertElement, register, 0, result, lane, b.Const(ir.I32, uint64(i)))
		}
	}
	return result
}

// splat returns the vector of type t with x in every lane. A scalar t gives x.
func (b *Builder) splat(t ir.Type, x val) val {
	if !t.IsVector() {
		return x
	}
	register, count := b.shape(t)
	if !register.IsVector() {
		return b.build(t, count, func(i int) ir.Value { return b.part(x, i%x.len()) })
	}
	part := b.node(ir.OpSplat, register, 0, b.laneNode(x, register))
	return b.build(t, count, func(int) ir.Value { return part })
}

func (b *Builder) extractElement(x, index val) val {
	if i, ok := b.smallConstant(index); ok {
		return b.lane(x, int(min(i, uint64(x.typ.Lanes()-1))))
	}
	if b.indexesMemory(x) {
		_, lane := b.spill(x, index)
		return b.load(x.typ.Elem(), lane)
	}
	index = b.resize(ir.OpZExt, index, ir.I32)
	result := b.lane(x, 0)
	for i := 1; i < x.typ.Lanes(); i++ {
		result = b.choose(b.compareTo(ir.EQ, index, int64(i)), b.lane(x, i), result)
	}
	return result
}

// insertElement may change x's parts in place.
func (b *Builder) insertElement(x, element, index val) val {
	i, constant := b.smallConstant(index)
	switch register := b.Type(b.only(x)); {
	case !constant && b.indexesMemory(x):
		whole, lane := b.spill(x, index)
		b.store(element, lane)
		return b.load(x.typ, whole)
	case !constant:
		index = b.resize(ir.OpZExt, index, ir.I32)
		return b.fromLanes(x.typ, func(i int) val {
			return b.choose(b.compareTo(ir.EQ, index, int64(i)), element, b.lane(x, i))
		})
	case i >= uint64(x.typ.Lanes()):
	case register.IsVector():
		part, lane := int(i)/register.Lanes(), b.Const(ir.I32, i%uint64(register.Lanes()))
		b.put(x, part, b.node(ir.OpInsertElement, register, 0, b.part(x, part), b.laneNode(element, register), lane))
	default:
		b.putAll(b.lane(x, int(i)), 0, element)
	}
	return x
}

// indexesMemory reports whether a variable lane of x is best reached through the stack.
func (b *Builder) indexesMemory(x val) bool { return x.typ.Bits()%8 == 0 && x.typ.Lanes() > 2 }

// spill stores x on the stack and returns its place and that of one lane. An index out of range
// only gives poison, so it must not reach outside.
func (b *Builder) spill(x, index val) (whole, lane place) {
	whole = b.temporary(x.typ)
	b.store(x, whole)
	size := uint64(x.typ.Bits() / 8)
	index = b.freeze(b.resize(ir.OpZExt, index, ir.I32))
	if last := int64(x.typ.Lanes() - 1); last&(last+1) == 0 {
		index = b.with(ir.OpAnd, index, last)
	} else {
		index = b.with(ir.OpUMin, index, last)
	}
	address := b.op(ir.OpAdd, b.hold(whole.address), b.scale(b.cast(ir.OpZExt, index, b.Type(whole.address)), size))
	return whole, place{b.only(address), whole.mem.WithAlign(whole.mem.Align().At(size))}
}
