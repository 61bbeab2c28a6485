package sdag

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

func (b *Builder) vectorIntrinsic(id ir.IntrinsicID, v ir.Value, t ir.Type) (val, bool) {
	if name, ok := strings.CutPrefix(string(id), "vector.reduce."); ok {
		return b.reduction(name, v), true
	}
	switch strings.TrimRight(string(id), "2345678") {
	case "vector.interleave":
		return b.interleave(v, t), true
	case "vector.deinterleave":
		return b.deinterleave(v, t), true
	}
	switch id {
	case "masked.load", "masked.gather", "masked.expandload":
		return b.maskedLoad(v, t), true
	case "masked.store", "masked.scatter", "masked.compressstore":
		b.maskedStore(v)
		return val{}, true
	case "experimental.vector.compress":
		return b.compress(b.arg(v, 0), b.arg(v, 1), b.arg(v, 2)), true
	case "experimental.cttz.elts":
		x := b.arg(v, 0)
		first := b.integer(t, int64(x.typ.Lanes()))
		for i := x.typ.Lanes() - 1; i >= 0; i-- {
			first = b.choose(b.compareTo(ir.NE, b.lane(x, i), 0), b.integer(t, int64(i)), first)
		}
		return first, true
	case "stepvector":
		return b.fromLanes(t, func(i int) val { return b.integer(t.Elem(), int64(i)) }), true
	case "get.active.lane.mask":
		left := b.op(ir.OpUSubSat, b.arg(v, 1), b.arg(v, 0))
		lanes := t.WithElem(left.typ)
		return b.compare(ir.ULT, b.fromLanes(lanes, func(i int) val { return b.integer(left.typ, int64(i)) }), b.splat(lanes, left)), true
	case "vector.reverse":
		return b.shuffle(t, b.arg(v, 0), b.arg(v, 0), func(i int) int { return t.Lanes() - 1 - i }), true
	case "vector.splice":
		start := (int(ir.SignExtend(b.immediate(v, 2), 32))%t.Lanes() + t.Lanes()) % t.Lanes()
		return b.shuffle(t, b.arg(v, 0), b.arg(v, 1), func(i int) int { return start + i }), true
	case "vector.extract":
		x := b.arg(v, 0)
		return b.slice(x, b.subvectorStart(v, 1, x.typ, t), t.Lanes()), true
	case "vector.insert":
		piece := b.arg(v, 1)
		start := b.subvectorStart(v, 2, t, piece.typ)
		inside := func(i int) bool { return i >= start && i < start+piece.typ.Lanes() }
		placed := b.shuffle(t, piece, piece, func(i int) int { return either(inside(i), i-start, -1) })
		return b.shuffle(t, b.arg(v, 0), placed, func(i int) int { return either(inside(i), t.Lanes()+i, i) }), true
	case "vector.splice.left", "vector.splice.right":
		start := int(min(b.immediate(v, 2), uint64(t.Lanes())))
		start = either(id == "vector.splice.left", start, t.Lanes()-start)
		return b.shuffle(t, b.arg(v, 0), b.arg(v, 1), func(i int) int { return start + i }), true
	case "vector.partial.reduce.add", "vector.partial.reduce.fadd":
		sum, x, op := b.arg(v, 0), b.arg(v, 1), ir.OpAdd
		if t.IsFloat() {
			op = ir.OpFAdd
		}
		if x.typ.Elem() != t.Elem() || x.typ.Lanes()%t.Lanes() != 0 {
			b.refuse("llvm.%s has another type than this", id)
		}
		for first := 0; first < x.typ.Lanes(); first += t.Lanes() {
			sum = b.op(op, sum, b.slice(x, first, t.Lanes()))
		}
		return sum, true
	case "experimental.vector.extract.last.active":
		x, result := b.arg(v, 0), b.arg(v, 2)
		for i := range x.typ.Lanes() {
			result = b.choose(b.lane(b.arg(v, 1), i), b.lane(x, i), result)
		}
		return result, true
	}
	return val{}, false
}

func either[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

func (b *Builder) interleave(v ir.Value, t ir.Type) val {
	args := b.src.CallArgs(v)
	differs := func(arg ir.Value) bool { return b.plain(b.src.Type(arg)) != ir.Vector(t.Lanes()/len(args), t.Elem()) }
	if len(args) < 2 || !t.IsVector() || t.Lanes()%len(args) != 0 || slices.ContainsFunc(args, differs) {
		b.refuse("%s has another type than this", b.src.Call(v).Name)
	}
	if len(args) == 2 {
		return b.shuffle(t, b.arg(v, 0), b.arg(v, 1), func(i int) int { return i/2 + i%2*t.Lanes()/2 })
	}
	return b.fromLanes(t, func(i int) val { return b.lane(b.arg(v, i%len(args)), i/len(args)) })
}

func (b *Builder) deinterleave(v ir.Value, t ir.Type) val {
	if !t.IsComposite() || len(b.src.CallArgs(v)) != 1 {
		b.refuse("%s has another type than this", b.src.Call(v).Name)
	}
	x, members := b.arg(v, 0), b.Module.Types.Get(t)
	return b.fromMembers(t, func(first int) val {
		member, count := b.plain(members.Member(uint64(first))), int(members.Count())
		if !member.IsVector() || x.typ != ir.Vector(count*member.Lanes(), member.Elem()) {
			b.refuse("%s has another type than this", b.src.Call(v).Name)
		}
		return b.shuffle(member, x, x, func(i int) int { return count*i + first })
	})
}

func (b *Builder) subvectorStart(v ir.Value, arg int, whole, piece ir.Type) int {
	start := b.immediate(v, arg)
	if piece.Lanes() > whole.Lanes() || start > uint64(whole.Lanes()-piece.Lanes()) {
		b.refuse("the subvector does not lie within the vector")
	}
	return int(start)
}

var reductions = [...]struct {
	name string
	op   ir.Op
}{
	{"add", ir.OpAdd}, {"mul", ir.OpMul}, {"and", ir.OpAnd}, {"or", ir.OpOr}, {"xor", ir.OpXor},
	{"smin", ir.OpSMin}, {"smax", ir.OpSMax}, {"umin", ir.OpUMin}, {"umax", ir.OpUMax},
	{"fadd", ir.OpFAdd}, {"fmul", ir.OpFMul}, {"fmin", ir.OpMinNum}, {"fmax", ir.OpMaxNum},
	{"fminimum", ir.OpMinimum}, {"fmaximum", ir.OpMaximum},
}

func (b *Builder) reduction(name string, v ir.Value) val {
	flags := b.src.Node(v).Flags
	if name == "add" {
		if sum, ok := b.sumOfExtended(b.src.Arg(v, 0)); ok && b.Control.Allow("vector-long-sum", b.src, v) {
			return sum
		}
	}
	for _, r := range reductions {
		switch {
		case r.name != name:
		case r.op != ir.OpFAdd && r.op != ir.OpFMul:
			return b.reduce(r.op, flags, b.arg(v, 0))
		case flags.Has(ir.Reassoc):
			return b.op(r.op, b.arg(v, 0), b.reduce(r.op, flags, b.arg(v, 1)))
		default:
			result, x := b.arg(v, 0), b.arg(v, 1)
			for i := range x.typ.Lanes() {
				result = b.op(r.op, result, b.lane(x, i))
			}
			return result
		}
	}
	b.refuse("llvm.vector.reduce.%s is not supported", name)
	return val{}
}

// maskedLanes returns a function that gives, for each lane in turn, the place that a masked access
// reaches. A lane that is switched off reaches a dummy on the stack, which saves a branch.
func (b *Builder) maskedLanes(v ir.Value, pointerArg int, element ir.Type) func(i int) place {
	call := b.src.Call(v)
	const firstSegment = 256 // on a CPU, the address spaces below are all ordinary memory
	space := b.src.Type(b.src.Arg(v, pointerArg)).AddrSpace()
	if space != 0 && (space >= firstSegment || b.target.Legal(ir.OpAddrSpaceCast, ir.I64)) || element.Bits()%8 != 0 {
		b.refuse("llvm.%s is supported only in the stack's address space and for lanes of whole bytes", call.Intrinsic)
	}
	pointer, mask, dummy := b.arg(v, pointerArg), b.arg(v, pointerArg+1), b.temporary(element)
	size := element.Bits() / 8
	mem := ir.Mem(0).WithAlign(min(call.Args[pointerArg].Align.At(uint64(size)), dummy.mem.Align()))
	packed := call.Intrinsic == "masked.expandload" || call.Intrinsic == "masked.compressstore"
	return func(i int) place {
		active, address := b.lane(mask, i), pointer
		switch {
		case pointer.typ.IsVector():
			address = b.lane(pointer, i)
		case packed:
			pointer = b.op(ir.OpAdd, pointer, b.scale(b.cast(ir.OpZExt, active, pointer.typ), uint64(size)))
		default:
			address = b.with(ir.OpAdd, pointer, int64(i*size))
		}
		return place{b.only(b.choose(active, address, b.hold(dummy.address))), mem}
	}
}

// compress packs the active lanes of x over the first lanes of rest, on the stack.
func (b *Builder) compress(x, mask, rest val) val {
	if x.typ.Bits()%8 != 0 {
		b.refuse("llvm.experimental.vector.compress is supported only for lanes of whole bytes")
	}
	slot, dummy := b.temporary(x.typ), b.temporary(x.typ.Elem())
	b.store(rest, slot)
	next := b.hold(slot.address)
	for i := range x.typ.Lanes() {
		active := b.lane(mask, i)
		b.store(b.lane(x, i), place{address: b.only(b.choose(active, next, b.hold(dummy.address)))})
		next = b.op(ir.OpAdd, next, b.scale(b.cast(ir.OpZExt, active, next.typ), uint64(x.typ.Bits()/8)))
	}
	return b.load(x.typ, slot)
}

func (b *Builder) maskedLoad(v ir.Value, t ir.Type) val {
	lane := b.maskedLanes(v, 0, t.Elem())
	loaded := b.fromLanes(t, func(i int) val { return b.load(t.Elem(), lane(i)) })
	return b.choose(b.arg(v, 1), loaded, b.arg(v, 2))
}

func (b *Builder) maskedStore(v ir.Value) {
	x := b.arg(v, 0)
	lane := b.maskedLanes(v, 1, x.typ.Elem())
	for i := range x.typ.Lanes() {
		b.store(b.lane(x, i), lane(i))
	}
}
