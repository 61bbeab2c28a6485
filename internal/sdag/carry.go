package sdag

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// This file moves values between the parts that hold them in the DAG and those that cross an interface.
// No ABI document covers most vectors, so they travel as they do in objects from LLVM.

// Conventions says where a CPU's calls carry a value in other parts than the DAG does.
type Conventions interface {
	// Carrier returns the vector, with t's number of lanes, whose registers carry t, or else
	// the scalar that carries each lane.
	Carrier(t ir.Type) ir.Type
	// ByReference reports whether a convention passes a part of type t, or a byval copy, by its address.
	ByReference(conv ir.CallConv, t ir.Type, byValue bool) bool
	// ExtendsArguments reports whether a callee may rely on signext and zeroext.
	ExtendsArguments(conv ir.CallConv) bool
}

// VectorSizes are the sizes in bits of the shortest and longest vectors that a CPU has.
type VectorSizes struct{ Least, Most int }

// Carrier is the usual rule for [Conventions.Carrier]. A vector whose length is no power of two may be padded
// to the next, but not further, and is not split. Lanes of an unusual width may be widened, to fill a register.
func (s VectorSizes) Carrier(t ir.Type) ir.Type {
	lanes, bits := powerOfTwoAbove(t.Lanes()), t.Bits()
	fits := func(bits int) bool { return s.Least <= lanes*bits && lanes*bits <= s.Most }
	switch usual := bits == 8 || bits == 16 || bits == 32 || bits == 64; {
	case lanes == 1 || bits > 64:
	case usual && (lanes == t.Lanes() || fits(bits)):
		return t
	case lanes == t.Lanes():
		for wider := max(powerOfTwoAbove(bits), 8); wider <= 64; wider *= 2 {
			if fits(wider) {
				return t.WithElem(ir.Int(wider))
			}
		}
	}
	return t.Elem()
}

// powerOfTwoAbove returns the least power of two that is n or more.
func powerOfTwoAbove(n int) int { return int(ir.AlignOfBytes(uint64(n)).Bytes()) }

// interfaceKind says what lies on the other side of a signature.
type interfaceKind bool

const (
	function    interfaceKind = false // code that follows a calling convention
	instruction interfaceKind = true  // inline asm or an intrinsic
)

// appendInterfaceParts is appendParts for a value that crosses an interface.
func (b *Builder) appendInterfaceParts(parts []Part, t ir.Type, param int, kind interfaceKind) []Part {
	first := len(parts)
	switch {
	case kind == instruction || b.traits.Conventions == nil:
		parts = b.appendParts(parts, t, 0)
	case t.IsComposite():
		for rest := b.aggregate(t).parts; len(rest) > 0; rest = rest[rest[0].Count:] {
			parts = b.appendCarried(parts, rest[0].Member, rest[0].Offset)
			b.checkParts(uint64(len(parts) - first))
		}
	default:
		parts = b.appendCarried(parts, t, 0)
	}
	for i := first; i < len(parts); i++ {
		parts[i].Param = param
		if parts[i].Type == ir.I1 && (kind == function || !b.traits.Predicates) {
			parts[i].Type = b.container(ir.I1)
		}
	}
	return parts
}

// appendCarried describes the parts in which a call carries a scalar or vector.
func (b *Builder) appendCarried(parts []Part, t ir.Type, offset uint64) []Part {
	if !t.IsVector() {
		return b.appendParts(parts, t, offset)
	}
	carrier := b.traits.Conventions.Carrier(b.plain(t))
	part, count := b.shape(carrier)
	if !carrier.IsVector() {
		count = powerOfTwoAbove(count) * t.Lanes()
		b.checkParts(uint64(count))
	}
	for i := range count {
		parts = append(parts, Part{Type: part, Member: t, Carrier: carrier, Index: i, Count: count, Offset: offset})
	}
	return parts
}

// referTo makes addresses of the parts of an argument that its convention passes by reference.
func (b *Builder) referTo(parts []Part, conv ir.CallConv, attrs *ir.ParamAttrs) {
	for i := range parts {
		part := &parts[i]
		if t := either(part.Carrier.IsVector(), part.Carrier, part.Type); b.traits.Conventions.ByReference(conv, t, attrs.Has(ir.AttrByVal)) {
			part.Referent, part.Type = either(attrs.Has(ir.AttrByVal), attrs.Type, part.Type), b.plain(ir.Ptr)
		}
	}
}

func isReference(part Part) bool { return part.Referent != ir.Void }

// send appends the nodes that carry x across an interface to b.operands.
func (b *Builder) send(x val, attrs ir.Attr, parts []Part) {
	if !x.typ.IsComposite() {
		b.sendMember(x, attrs, parts)
		return
	}
	for first := 0; len(parts) > 0; parts = parts[parts[0].Count:] {
		t := b.plain(parts[0].Member)
		_, count := b.shape(t)
		b.sendMember(x.window(t, first, count), 0, parts[:parts[0].Count])
		first += count
	}
}

func (b *Builder) sendMember(x val, attrs ir.Attr, parts []Part) {
	switch carrier := parts[0].Carrier; {
	case carrier.IsVector():
		if carrier != x.typ && x.typ.Bits() > 1 && b.inRegisters(x) && b.optimize {
			x, _ = b.unnarrowed(x, carrier)
		}
		x = b.cast(ir.OpSExt, x, carrier)
	case carrier != ir.Void:
		vector, perLane := x, len(parts)/x.typ.Lanes()
		x = b.build(x.typ, len(parts), func(i int) ir.Value {
			lane := b.bitcast(b.lane(vector, i/perLane), carrier)
			return b.part(lane, min(i%perLane, lane.len()-1))
		})
	case x.typ.IsInt() && !x.typ.IsVector() && attrs.Has(extensions):
		x = b.widen(either(attrs.Has(ir.AttrSignExt), ir.OpSExt, ir.OpZExt), x)
	default:
		x = b.usual(x)
	}
	for i, part := range parts {
		node := b.part(x, i)
		switch t := b.Type(node); {
		case t == ir.I1 && part.Type != ir.I1:
			node = b.node(ir.OpZExt, part.Type, 0, node)
		case t != part.Type && part.Type == ir.FP80:
			node = b.node(ir.OpFPExt, part.Type, 0, node)
		}
		b.operands = append(b.operands, node)
	}
}

// receive returns the value of type t whose parts have crossed an interface in the given nodes.
func (b *Builder) receive(t ir.Type, attrs ir.Attr, parts []Part, node func(i int) ir.Value) val {
	// All nodes come first, so that nothing stands between a call and its results.
	x := b.build(b.plain(t), len(parts), node)
	for i, part := range parts {
		switch arrived, lane := b.part(x, i), part.Member.Elem(); {
		case isReference(part) && !attrs.Has(ir.AttrByVal):
			b.put(x, i, b.only(b.load(part.Referent, place{address: arrived})))
		case part.Type == ir.FP80 && lane != ir.FP80:
			b.put(x, i, b.node(ir.OpFPTrunc, lane, 0, arrived))
		case lane != ir.I1 || part.Type == ir.I1 || part.Carrier.IsVector():
		case part.Type.IsVector():
			b.put(x, i, b.only(b.lowBits(b.hold(arrived))))
		default:
			b.put(x, i, b.node(ir.OpTrunc, ir.I1, 0, arrived))
		}
	}
	switch {
	case !slices.ContainsFunc(parts, func(part Part) bool { return part.Carrier != ir.Void }):
		return x
	case !t.IsComposite():
		return b.unload(x, parts[0].Carrier)
	}
	whole, filled := b.reserve(t, len(b.aggregate(t).parts)), 0
	for i := 0; i < len(parts); i += parts[i].Count {
		member := b.usual(b.unload(x.window(b.plain(parts[i].Member), i, parts[i].Count), parts[i].Carrier))
		b.putAll(whole, filled, member)
		filled += member.len()
	}
	return whole
}

// unload returns a value in its own parts, given it in those of its carrier.
func (b *Builder) unload(x val, carrier ir.Type) val {
	switch {
	case carrier == ir.Void:
		return x
	case carrier.IsVector():
		return b.cast(ir.OpTrunc, x.as(carrier), x.typ)
	}
	_, count := b.shape(carrier)
	return b.fromLanes(x.typ, func(i int) val {
		return b.bitcast(x.window(carrier, i*(x.len()/x.typ.Lanes()), count), x.typ.Elem())
	})
}

// copyReferents returns a call's operands with the address of a copy for each part that goes by reference.
// A tail call has no frame for the copies, so it overwrites those that its own caller made.
func (b *Builder) copyReferents(operands []ir.Value, sig *Signature, tail bool) []ir.Value {
	const leastAlign = 4
	operands = slices.Clone(operands) // copying may take a call
	args := operands[1:]
	copyInto := func(to ir.Value, i int) {
		const maxInline = 64
		switch size := b.Module.SizeOf(sig.Args[i].Referent); {
		case size > maxInline:
			b.libcall("memcpy", ir.Void, b.hold(to), b.hold(args[i]), b.integer(b.plain(ir.Ptr), int64(size)))
		case size > 0:
			b.store(b.load(ir.Int(8*int(size)), place{address: args[i]}), place{address: to})
		}
		args[i] = to
	}
	for i, part := range sig.Args {
		if !isReference(part) {
			continue
		}
		attrs := &sig.Params[part.Param].Attrs
		slot := b.alignedTemporary(part.Referent, max(b.Module.AlignOf(part.Referent), attrs.Align, leastAlign))
		if attrs.Has(ir.AttrByVal) {
			copyInto(slot.address, i)
		} else {
			b.store(b.hold(args[i]), slot)
			args[i] = slot.address
		}
	}
	for i, part := range sig.Args {
		if tail && isReference(part) {
			copyInto(b.Params[i], i)
		}
	}
	return operands
}
