package interp

import (
	"slices"

	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// evaluate runs an instruction that is neither a phi nor a terminator, or a constant expression.
func (fr *frame) evaluate(v ir.Value) Value {
	f := fr.f
	switch n := f.Node(v); n.Op {
	case ir.OpSelect, ir.OpBlend:
		return fr.withFloatFlags(n, fr.selectLanes(fr.arg(v, 0), fr.arg(v, 1), fr.arg(v, 2)))
	case ir.OpFreeze:
		return fr.freeze(fr.arg(v, 0))
	case ir.OpBitcast:
		return reinterpret(fr.arg(v, 0), n.Type)
	case ir.OpGEP:
		return fr.elementAddress(v)
	case ir.OpExtractValue:
		x := fr.arg(v, 0)
		for _, i := range f.Indices(v) {
			x = x.Members[i]
		}
		return x
	case ir.OpInsertValue:
		return withMember(fr.arg(v, 0), f.Indices(v), fr.arg(v, 1))
	case ir.OpResult:
		parts := fr.arg(v, 0).Members
		if n.Aux >= uint64(len(parts)) {
			return fr.fill(n.Type, Defined) // of an external call
		}
		return parts[n.Aux]
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffle, ir.OpSplat, ir.OpResize, ir.OpNarrow, ir.OpNarrowSatS, ir.OpNarrowSatU,
		ir.OpMoveMask, ir.OpSumDistances, ir.OpSumProducts:
		return fr.moveLanes(v)
	case ir.OpSAddWithOverflow, ir.OpUAddWithOverflow, ir.OpSSubWithOverflow, ir.OpUSubWithOverflow, ir.OpSMulWithOverflow, ir.OpUMulWithOverflow:
		return fr.withOverflow(v)
	case ir.OpAlloca, ir.OpDynAlloca, ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpFence, ir.OpVAArg:
		return fr.access(v)
	case ir.OpCall:
		return fr.call(v)
	case ir.OpIntrinsic:
		return fr.intrinsic(v)
	case ir.OpThreadLocal, ir.OpPin:
		return fr.arg(v, 0)
	case ir.OpLandingPad:
		return fr.exception
	default:
		if n.Op >= ir.FirstTargetOp && fr.Target != nil {
			return fr.Target(f, v, fr.getAll(f.Args(v)))
		}
		return fr.lanewise(v)
	}
}

// operation is what to do to one lane.
type operation struct {
	op       ir.Op
	flags    ir.Flags
	aux      uint64
	from, to ir.Type // the lane types of the first operand and of the result
}

// operands holds the first few of the arguments of an operation.
type operands [3]Value

func (fr *frame) lanewise(v ir.Value) Value {
	n, args := fr.f.Node(v), fr.f.Args(v)
	if len(args) == 0 || len(args) > len(operands{}) {
		panic(unsupported(n.Op.String()))
	}
	o := operation{n.Op, n.Flags, n.Aux, fr.f.Type(args[0]).Elem(), n.Type.Elem()}
	var in operands
	for i, arg := range args {
		in[i] = fr.get(arg)
	}
	if !n.Type.IsVector() {
		return fr.apply(o, in[:len(args)]...)
	}
	return generate(n.Type.Lanes(), func(lane int) Value {
		if lane >= len(in[0].Members) { // a cast in the DAG
			return UndefOf(o.to)
		}
		if o.op == ir.OpFMAddSub {
			negate := uint64(ir.NegateAddend) * uint64(1-lane%2)
			return fr.apply(operation{ir.OpFMA, o.flags, o.aux ^ negate, o.from, o.to}, in[0].Lane(lane), in[1].Lane(lane), in[2].Lane(lane))
		}
		lanes := operands{in[0].Lane(lane), in[1].Lane(lane), in[2].Lane(lane)}
		return fr.apply(o, lanes[:len(args)]...)
	})
}

// apply computes one lane.
func (m *Machine) apply(o operation, in ...Value) Value {
	worst := Defined
	for i := range in {
		worst = max(worst, in[i].State)
	}
	if o.op.IsDivision() {
		divisor := in[1].required("a division")
		undefinedIf(divisor.IsZero(), "division by zero")
		undefinedIf((o.op == ir.OpSDiv || o.op == ir.OpSRem) && divisor.IsAllOnes() &&
			(in[0].State != Defined || in[0].Bits.IsMinSigned()), "overflow in a division")
	}
	if worst == Poison || worst == Undef && o.flags == 0 && passesUndef(o.op) {
		return unknown(widthOf(o.to), worst)
	}
	var bits [3]apint.Int
	for i := range in {
		bits[i] = m.resolve(in[i]).Bits
	}
	if o.from.IsFloat() || o.to.IsFloat() {
		return m.applyFloat(o, bits[:len(in)])
	}
	return applyInt(o, bits[0], bits[1], bits[2])
}

// passesUndef reports whether op can give any result if any one operand can have any value.
func passesUndef(op ir.Op) bool {
	return op == ir.OpAdd || op == ir.OpSub || op == ir.OpXor || op == ir.OpTrunc || op == ir.OpFNeg
}

// resolve picks bits for a scalar that is undef.
func (m *Machine) resolve(x Value) Value {
	if x.State == Undef {
		return Scalar(m.choices.anyBits(x.Bits.Width()))
	}
	return x
}

func (m *Machine) freeze(x Value) Value {
	if x.Members != nil {
		return generate(len(x.Members), func(i int) Value { return m.freeze(x.Members[i]) })
	}
	x.State = min(x.State, Undef)
	return m.resolve(x)
}

func (m *Machine) selectLanes(condition, then, otherwise Value) Value {
	switch {
	case condition.Members != nil:
		return generate(len(then.Members), func(i int) Value {
			return m.selectLanes(condition.Members[i], then.Members[i], otherwise.Members[i])
		})
	case condition.State == Poison:
		return poisoned(then)
	case condition.State == Undef && m.choices.choose(2) == 1 || condition.Bits.IsAllOnes():
		return then
	case !condition.Bits.IsZero(): // a lane that only pads a mask's register
		return poisoned(then)
	}
	return otherwise
}

// poisoned returns poison in the shape of x.
func poisoned(x Value) Value {
	if x.Members == nil {
		return unknown(x.Bits.Width(), Poison)
	}
	return generate(len(x.Members), func(i int) Value { return poisoned(x.Members[i]) })
}

func withMember(x Value, path []int32, member Value) Value {
	if len(path) == 0 {
		return member
	}
	members := slices.Clone(x.Members)
	members[path[0]] = withMember(members[path[0]], path[1:], member)
	return Of(members...)
}

// reinterpret cuts the bits of a scalar or vector into the lanes of t. A lane that is made of
// defined and undef parts has zeros for the latter, and parts beyond the end of x are zero.
func reinterpret(x Value, t ir.Type) Value {
	from, to, count := x.Lane(0).Bits.Width(), widthOf(t), max(len(x.Members), 1)
	lane := func(i int) Value {
		bits, least, worst := apint.New(to, 0), Poison, Defined
		for j := i * to / from; j*from < (i+1)*to && j < count; j++ {
			part, at := x.Lane(j), j*from-i*to
			bits = bits.Or(part.Bits.LShr(max(-at, 0)).ZExt(to).Shl(max(at, 0)))
			least, worst = min(least, part.State), max(worst, part.State)
		}
		if worst == Poison || least == Undef {
			return unknown(to, worst)
		}
		return Scalar(bits)
	}
	if t.IsVector() {
		return generate(t.Lanes(), lane)
	}
	return lane(0)
}

// resized cuts or zero-extends a scalar.
func resized(x Value, t ir.Type) Value { return Value{Bits: x.Bits.ZExt(widthOf(t)), State: x.State} }

// moveLanes runs the operations in which a lane of the result may come from any lane of the input.
func (fr *frame) moveLanes(v ir.Value) Value {
	n, x := fr.f.Node(v), fr.arg(v, 0)
	lanes := len(x.Members)
	switch n.Op {
	case ir.OpExtractElement, ir.OpInsertElement:
		index := fr.arg(v, len(fr.f.Args(v))-1)
		at := index.Bits.Clamp(lanes)
		if index.State != Defined || at == lanes {
			return PoisonOf(n.Type)
		}
		if n.Op == ir.OpExtractElement {
			return resized(x.Members[at], n.Type)
		}
		return withMember(x, []int32{int32(at)}, resized(fr.arg(v, 1), n.Type))
	case ir.OpShuffle:
		both, mask := slices.Concat(x.Members, fr.arg(v, 1).Members), fr.f.Indices(v)
		return generate(len(mask), func(i int) Value {
			if mask[i] < 0 {
				return PoisonOf(n.Type.Elem())
			}
			return both[mask[i]]
		})
	case ir.OpSplat:
		return splat(n.Type, resized(x, n.Type))
	case ir.OpResize:
		return Of(slices.Concat(x.Members, UndefOf(n.Type).Members)[:n.Type.Lanes()]...)
	case ir.OpNarrow:
		both := slices.Concat(x.Members, fr.arg(v, 1).Members)
		return generate(len(both), func(i int) Value { return resized(both[i], n.Type) })
	case ir.OpNarrowSatS, ir.OpNarrowSatU:
		both, high := slices.Concat(x.Members, fr.arg(v, 1).Members), int64(n.Type.Mask())
		low := int64(0)
		if n.Op == ir.OpNarrowSatS {
			low, high = ^(high >> 1), high>>1
		}
		return generate(len(both), func(i int) Value {
			return Value{Bits: apint.NewSigned(n.Type.Bits(), min(max(both[i].Bits.Int64(), low), high)), State: both[i].State}
		})
	case ir.OpSumDistances, ir.OpSumProducts:
		y, group := fr.arg(v, 1), lanes/n.Type.Lanes()
		return generate(n.Type.Lanes(), func(i int) Value { return sumOf(n.Op, n.Type, x.Members[i*group:][:group], y.Members[i*group:]) })
	default: // OpMoveMask
		return reinterpret(generate(lanes, func(i int) Value {
			lane := x.Members[i]
			return Value{Bits: boolean(lane.Bits.IsNegative()).Bits, State: min(lane.State, Undef)}
		}), n.Type)
	}
}

// sumOf computes one lane of an OpSumDistances or OpSumProducts of type t.
func sumOf(op ir.Op, t ir.Type, xs, ys []Value) Value {
	var sum int64
	state := Defined
	for i, x := range xs {
		state = max(state, x.State, ys[i].State)
		if distance := int64(x.Bits.Uint64() - ys[i].Bits.Uint64()); op == ir.OpSumDistances {
			sum += max(distance, -distance)
		} else {
			sum += x.Bits.Int64() * ys[i].Bits.Int64()
		}
	}
	return Value{Bits: apint.NewSigned(t.Bits(), sum), State: state}
}

func (m *Machine) reduce(o operation, lanes []Value) Value {
	result := lanes[0]
	for _, lane := range lanes[1:] {
		result = m.apply(o, result, lane)
	}
	return result
}

func (fr *frame) withOverflow(v ir.Value) Value {
	t, x, y := fr.f.Type(fr.f.Arg(v, 0)), fr.arg(v, 0), fr.arg(v, 1)
	results, flags := PoisonOf(ir.Vector(t.Lanes(), t.Elem())), PoisonOf(ir.Vector(t.Lanes(), ir.I1))
	for i := range t.Lanes() {
		if a, b := fr.resolve(x.Lane(i)), fr.resolve(y.Lane(i)); max(a.State, b.State) == Defined {
			result, overflows := checked(fr.f.Op(v), a.Bits, b.Bits)
			results.Members[i], flags.Members[i] = Scalar(result), boolean(overflows)
		}
	}
	if t.IsVector() {
		return Of(results, flags)
	}
	return Of(results.Members[0], flags.Members[0])
}
