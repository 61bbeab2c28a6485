package ir

import (
	"math"
	"math/bits"
	"slices"
)

// constantTable interns leaf constants by open addressing.
type constantTable struct {
	slots       []Value
	count       int
	expressions map[expressionKey]Value // those that were imported, which are rare
}

const initialConstantSlots = 128

func (t *constantTable) reset() {
	t.resize(initialConstantSlots)
	t.expressions = nil
}

func (t *constantTable) resize(n int) { t.slots, t.count = Cleared(t.slots, n), 0 }

func (f *Func) constantSlot(op Op, t Type, aux uint64) *Value {
	const golden = 0x9e3779b97f4a7c15
	slots := f.constants.slots
	for i := ((aux^aux>>32)*golden + uint64(t)<<8 + uint64(op)) * golden >> 32; ; i++ {
		slot := &slots[i&uint64(len(slots)-1)]
		if n := &f.nodes[*slot]; *slot == NoValue || n.Aux == aux && n.Type == t && n.Op == op {
			return slot
		}
	}
}

// isBulkData reports whether a constant is a large number of the module's data. Those are not interned:
// they seldom repeat, and looking up millions of them would miss the cache each time.
func (f *Func) isBulkData(op Op, aux uint64) bool {
	return aux > math.MaxUint16 && op == OpConst && f.Module != nil && f == &f.Module.Consts
}

// Leaf returns the node for a leaf constant. In a function's body there is only one.
func (f *Func) Leaf(op Op, t Type, aux uint64) Value {
	if f.isBulkData(op, aux) {
		return f.NewNode(op, t, aux)
	}
	slot := f.constantSlot(op, t, aux)
	if *slot != NoValue {
		return *slot
	}
	v := f.NewNode(op, t, aux)
	*slot = v
	if f.constants.count++; f.constants.count*2 > len(f.constants.slots) {
		f.growConstants()
	}
	return v
}

func (f *Func) growConstants() {
	belongs := func(n *Node) bool { return n.Op.IsLeafConstant() && !f.isBulkData(n.Op, n.Aux) }
	leaves := 0 // more than the table holds if the reader made some for names not yet defined
	for v := range f.nodes {
		if belongs(&f.nodes[v]) {
			leaves++
		}
	}
	f.constants.resize(4 << bits.Len(uint(leaves)))
	for v := range f.nodes {
		if n := &f.nodes[v]; belongs(n) {
			*f.constantSlot(n.Op, n.Type, n.Aux) = Value(v)
			f.constants.count++
		}
	}
}

// IsConstant reports whether v is a constant, which includes constant expressions.
func (f *Func) IsConstant(v Value) bool { return f.nodes[v].Block == NoBlock }

// Const returns the integer or float with the given bits, cut to its width, or a splat of it.
func (f *Func) Const(t Type, bits uint64) Value { return f.Leaf(OpConst, t, bits&t.Mask()) }

// SignedConst returns an integer of any width, or a splat of it.
func (f *Func) SignedConst(t Type, x int64) Value {
	if x >= 0 || t.Bits() <= 64 {
		return f.Const(t, uint64(x))
	}
	words := slices.Repeat([]uint64{^uint64(0)}, (t.Bits()+63)/64)
	words[0] = uint64(x)
	return f.WideConst(t, words)
}

// Bool returns true or false as an i1.
func (f *Func) Bool(b bool) Value {
	if b {
		return f.Const(I1, 1)
	}
	return f.Const(I1, 0)
}

// Zero returns the value of any type whose bits are all zero.
func (f *Func) Zero(t Type) Value { return f.Leaf(OpConst, t, 0) }

// Undef returns undef.
func (f *Func) Undef(t Type) Value { return f.Leaf(OpUndef, t, 0) }

// Poison returns poison.
func (f *Func) Poison(t Type) Value { return f.Leaf(OpPoison, t, 0) }

// IsUndefined reports whether v is undef or poison.
func (f *Func) IsUndefined(v Value) bool { return f.Op(v) == OpUndef || f.Op(v) == OpPoison }

// WideConst is like [Func.Const] for bits given as words, least significant first. The result is
// an OpConst if they fit one. An OpWideConst is not interned: compare its [Func.Word]s.
func (f *Func) WideConst(t Type, words []uint64) Value {
	start, full := len(f.words), (t.Bits()+63)/64
	f.words = append(f.words, words[:min(len(words), full)]...)
	if len(words) >= full {
		f.words[start+full-1] &= LowBits(t.Bits() - 64*(full-1))
	}
	for len(f.words) > start && f.words[len(f.words)-1] == 0 {
		f.words = f.words[:len(f.words)-1]
	}
	switch length := len(f.words) - start; length {
	case 0:
		return f.Zero(t)
	case 1:
		return f.Const(t, f.words[start])
	default:
		return f.Leaf(OpWideConst, t, window(start, length))
	}
}

// Words returns the bits of an OpWideConst, least significant first, without leading zero words.
func (f *Func) Words(v Value) []uint64 { return inWindow(f.words, f.nodes[v].Aux) }

// Word returns the i-th word of an OpConst or OpWideConst.
func (f *Func) Word(v Value, i int) uint64 {
	if f.Op(v) == OpWideConst {
		if words := f.Words(v); i < len(words) {
			return words[i]
		}
	} else if i == 0 {
		return f.nodes[v].Aux
	}
	return 0
}

// ConstBits returns the bits of v if it is an OpConst, which may be a splat. Any other value gives 0.
func (f *Func) ConstBits(v Value) (uint64, bool) {
	if n := &f.nodes[v]; n.Op == OpConst {
		return n.Aux, true
	}
	return 0, false
}

// ConstInt returns the signed value of v if it is an integer OpConst of at most 64 bits.
func (f *Func) ConstInt(v Value) (int64, bool) {
	n := &f.nodes[v]
	if n.Op != OpConst || !n.Type.IsInt() {
		return 0, false
	}
	if bits := n.Type.Bits(); bits <= 64 {
		return SignExtend(n.Aux, bits), true
	}
	return 0, false
}

// IsZero reports whether v is a constant whose bits are all zero.
func (f *Func) IsZero(v Value) bool { return f.nodes[v].Op == OpConst && f.nodes[v].Aux == 0 }

// Aggregate returns a constant struct, array or vector. A vector of equal numbers becomes a splat.
func (f *Func) Aggregate(t Type, members []Value) Value {
	if t.IsVector() {
		n := f.nodes[members[0]]
		differs := func(v Value) bool { return f.nodes[v].Op != n.Op || f.nodes[v].Aux != n.Aux }
		if n.Op >= OpConst && n.Op <= OpPoison && !slices.ContainsFunc(members, differs) {
			return f.Leaf(n.Op, t, n.Aux)
		}
	}
	return f.NewNode(OpAggregate, t, 0, members...)
}

// Member returns the i-th member or lane of a constant, or NoValue if it is an expression.
func (f *Func) Member(v Value, i int) Value {
	switch n := f.nodes[v]; n.Op {
	case OpAggregate:
		return f.Arg(v, i)
	case OpBytes:
		return f.Const(I8, uint64(f.Text(v)[i]))
	case OpConst, OpWideConst, OpUndef, OpPoison:
		if n.Type.IsComposite() {
			return f.Leaf(n.Op, f.Module.Types.Get(n.Type).Member(uint64(i)), 0)
		}
		return f.Leaf(n.Op, n.Type.Elem(), n.Aux)
	}
	return NoValue
}

// GlobalAddr returns the address of g.
func (f *Func) GlobalAddr(g *Global) Value { return f.GlobalPlus(Pointer(g.Space), g, 0) }

// GlobalPlus returns an address at an offset from g. Only the DAG has offsets other than 0.
func (f *Func) GlobalPlus(t Type, g *Global, offset int32) Value {
	return f.Leaf(OpGlobal, t, uint64(g.ID)|uint64(offset)<<32)
}

// GlobalRef returns the global and offset of an OpGlobal.
func (f *Func) GlobalRef(v Value) (*Global, int32) {
	aux := f.nodes[v].Aux
	return f.Module.Globals[GlobalID(aux)], int32(aux >> 32)
}

// BlockAddress returns the address of the block with the given index in g.TakenBlocks.
func (f *Func) BlockAddress(g *Global, index int) Value {
	return f.Leaf(OpBlockAddress, Pointer(g.Space), uint64(g.ID)|uint64(index)<<32)
}

// BlockAddressRef returns the function of an OpBlockAddress and an index into its TakenBlocks.
func (f *Func) BlockAddressRef(v Value) (*Global, int) {
	g, index := f.GlobalRef(v)
	return g, int(index)
}

// TextConst returns an OpBytes, OpMetadata or OpSymbol. It is not interned.
func (f *Func) TextConst(op Op, t Type, text string) Value {
	f.texts = append(f.texts, text)
	return f.Leaf(op, t, uint64(len(f.texts)-1))
}

// Text returns the contents of an OpBytes, the spelling of an OpMetadata or the name of an OpSymbol.
func (f *Func) Text(v Value) string { return f.texts[f.nodes[v].Aux] }
