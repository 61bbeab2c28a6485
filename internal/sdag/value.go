package sdag

import "github.com/gollc/gollc/internal/ir"

// val is a value of any source type, held as a list of legal nodes: its parts. Pointers have
// already become integers in its type, except within an aggregate.
//
// Expansions are written in terms of vals, so each holds for every width and vector shape, and
// whatever it asks for is legalised in turn.
type val struct {
	typ          ir.Type
	first, count uint32 // a window of Builder.parts
}

const (
	limbBits = 64
	// maxParts bounds the registers that one value may fill.
	maxParts = 1 << 18
	// A function's nodes and parts are bounded by so many, and so many more for each value of its source.
	spareGrowth, growthPerValue = 1 << 21, 1 << 11
)

// as returns the same parts seen as another type.
func (v val) as(t ir.Type) val { return val{t, v.first, v.count} }

// window returns some of v's parts as a value of type t.
func (v val) window(t ir.Type, first, count int) val {
	return val{t, v.first + uint32(first), uint32(count)}
}

func (v val) len() int { return int(v.count) }

// reserve returns a value whose parts are still to be put.
func (b *Builder) reserve(t ir.Type, count int) val {
	first := len(b.parts)
	b.checkGrowth()
	b.parts = ir.Extended(b.parts, first+count)
	return val{t, uint32(first), uint32(count)}
}

func (b *Builder) put(v val, i int, part ir.Value) { b.parts[int(v.first)+i] = part }

// putAll copies the parts of member into v, from the i-th on.
func (b *Builder) putAll(v val, i int, member val) { copy(b.partsOf(v)[i:], b.partsOf(member)) }

func (b *Builder) partsOf(v val) []ir.Value { return b.parts[v.first : v.first+v.count] }

func (b *Builder) part(v val, i int) ir.Value { return b.parts[int(v.first)+i] }

// only returns the part of a value that has just one.
func (b *Builder) only(v val) ir.Value { return b.parts[v.first] }

// single returns the value of type t that one node holds.
func (b *Builder) single(t ir.Type, part ir.Value) val {
	b.parts = append(b.parts, part)
	return val{t, uint32(len(b.parts) - 1), 1}
}

// hold returns a node as a value of its own type.
func (b *Builder) hold(part ir.Value) val { return b.single(b.Type(part), part) }

// build returns the value whose i-th part is part(i).
func (b *Builder) build(t ir.Type, count int, part func(i int) ir.Value) val {
	if count == 1 {
		return b.single(t, part(0))
	}
	v := b.reserve(t, count)
	for i := range count {
		b.put(v, i, part(i))
	}
	return v
}

func (b *Builder) isConstant(v val) bool {
	for _, part := range b.partsOf(v) {
		if !b.IsConstant(part) {
			return false
		}
	}
	return true
}

// plain returns t with integers in place of pointers, and of fp128 if [Traits.IntegerQuads] says so.
func (b *Builder) plain(t ir.Type) ir.Type {
	if t == ir.Ptr {
		return b.address
	}
	if t.IsPtr() {
		return t.WithElem(ir.Int(b.Module.BitsOf(t)))
	}
	if t.Kind() == ir.KindFP128 && b.traits.IntegerQuads {
		return t.WithElem(ir.I128)
	}
	return t
}

// container returns the integer that t is promoted to: a legal one other than i1, or whole limbs.
func (b *Builder) container(t ir.Type) ir.Type {
	switch bits := t.Bits(); {
	case bits <= b.traits.MinIntBits:
		return ir.Int(b.traits.MinIntBits)
	case bits <= 32:
		return ir.I32
	default:
		return ir.Int((bits + limbBits - 1) &^ (limbBits - 1))
	}
}

// shape returns the type and number of the parts that hold a scalar or vector.
func (b *Builder) shape(t ir.Type) (ir.Type, int) {
	switch {
	case t == ir.I64 || t == ir.I32 || t == ir.I1 || b.floats && (t == ir.Double || t == ir.Float):
		return t, 1
	case t.IsScalable():
		b.refuse("scalable vectors are not supported")
	case t.IsVector():
		if reg := b.vectorRegister(t); reg != ir.Void {
			return reg, (t.Lanes() + reg.Lanes() - 1) / reg.Lanes()
		}
		part, count := b.shape(t.Elem())
		b.checkParts(uint64(count * t.Lanes()))
		return part, count * t.Lanes()
	case t.IsInt() && t.Bits() > limbBits:
		return ir.I64, b.container(t).Bits() / limbBits
	case t.IsInt():
		return b.container(t), 1
	case t.IsFloat() && !b.floats:
		b.refuse("floating-point values need registers that this function's features lack; add -mattr=+sse2 or +fp-armv8")
	case !t.IsFloat() || !b.target.Legal(ir.OpPhi, t):
		b.refuse("this target has no values of type %s", kindNames[t.Kind()])
	}
	return t, 1
}

var kindNames = [...]string{
	ir.KindVoid: "void", ir.KindHalf: "half", ir.KindBFloat: "bfloat", ir.KindFloat: "float", ir.KindDouble: "double",
	ir.KindFP80: "x86_fp80", ir.KindFP128: "fp128", ir.KindPPCFP128: "ppc_fp128", ir.KindLabel: "label",
	ir.KindMetadata: "metadata", ir.KindToken: "token", ir.KindAMX: "x86_amx", ir.KindComposite: "target(...)",
}

func (b *Builder) checkParts(count uint64) {
	if count > maxParts {
		b.refuse("this value would fill more than %d registers; keep it in memory", maxParts)
	}
}

// checkGrowth stops a short function from asking for huge code.
func (b *Builder) checkGrowth() {
	if len(b.parts)+b.NumValues() > b.maxGrowth {
		b.refuse("the operations on this function's wide values would take too much code; use loops over memory")
	}
}

// vectorRegister returns the type of the registers that hold t, or Void if it is held lane by lane.
func (b *Builder) vectorRegister(t ir.Type) ir.Type {
	switch bits := t.Bits(); {
	case bits == 1 && b.masks && t.Lanes() > 1:
		return b.target.VectorRegister(usualMask(t))
	case bits == 8 || bits == 16 || bits == 32 || bits == 64:
		return b.target.VectorRegister(t)
	}
	return ir.Void
}

// inRegisters reports whether v is a vector held in vector registers.
func (b *Builder) inRegisters(v val) bool { return b.Type(b.only(v)).IsVector() }

// fill returns a value of any type, each of whose parts is made from its type alone.
func (b *Builder) fill(t ir.Type, part func(ir.Type) ir.Value) val {
	if t.IsComposite() {
		parts := b.aggregate(t).parts
		return b.build(t, len(parts), func(i int) ir.Value { return part(parts[i].Type) })
	}
	partType, count := b.shape(t)
	return b.build(t, count, func(int) ir.Value { return part(partType) })
}
