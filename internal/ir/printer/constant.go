package printer

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// AppendConstant appends the type and text of a constant of f.
func AppendConstant(out []byte, f *ir.Func, v ir.Value) []byte {
	w := valueWriter{writer: writer{out, f.Module}, f: f}
	w.typed(v)
	return w.out
}

// valueWriter appends the text of operands and of operations on them.
type valueWriter struct {
	writer
	f     *ir.Func
	names *localNames // nil where there are only constants
	body  *Body       // likewise
}

func (w *valueWriter) typed(v ir.Value) {
	w.typ(w.f.Type(v))
	w.put(" ")
	w.value(v)
}

func (w *valueWriter) typedList(values []ir.Value) {
	w.list("", len(values), func(i int) { w.typed(values[i]) }, "")
}

func (w *valueWriter) value(v ir.Value) {
	f := w.f
	n := f.Node(v)
	if n.Block != ir.NoBlock || n.Op == ir.OpInvalid {
		w.local("%", w.names.values[v])
		return
	}
	switch n.Op {
	case ir.OpConst, ir.OpWideConst:
		w.literal(v)
	case ir.OpUndef, ir.OpPoison:
		w.put(n.Op.String())
	case ir.OpGlobal:
		g, offset := f.GlobalRef(v)
		w.global(g)
		if offset != 0 {
			w.out = fmt.Appendf(w.out, "%+d", offset)
		}
	case ir.OpBlockAddress:
		g, index := f.BlockAddressRef(v)
		w.put("blockaddress(")
		w.global(g)
		w.name(", %", takenBlockName(g, index))
		w.put(")")
	case ir.OpBytes:
		w.put("c")
		w.quoted(f.Text(v))
	case ir.OpInlineAsm:
		w.asm(f.Asm(v))
	case ir.OpMetadata:
		w.put(f.Text(v))
	case ir.OpMetadataNode:
		w.reference("", ir.MD(n.Aux))
	case ir.OpSymbol:
		w.name("&", f.Text(v))
	case ir.OpSlot:
		w.put("slot.")
		w.number(n.Aux)
	case ir.OpAggregate:
		w.aggregate(v)
	case ir.OpDSOLocalEquivalent, ir.OpNoCFI:
		w.word(n.Op.String())
		w.value(f.Arg(v, 0))
	default:
		w.opcode(n)
		w.put("(")
		w.operands(v)
		w.put(")")
	}
}

func (w *writer) global(g *ir.Global) {
	if g.Numbered {
		w.put("@", g.Name)
	} else {
		w.name("@", g.Name)
	}
}

func (w *writer) asm(asm *ir.InlineAsm) {
	w.word("asm")
	w.wordIf(asm.SideEffect, "sideeffect")
	w.wordIf(asm.AlignStack, "alignstack")
	w.wordIf(asm.IntelDialect, "inteldialect")
	w.wordIf(asm.Unwind, "unwind")
	w.quoted(asm.Template)
	w.put(", ")
	w.quoted(asm.Constraints)
}

func (w *valueWriter) aggregate(v ir.Value) {
	members, t := w.f.Args(v), w.f.Type(v)
	member := func(i int) { w.typed(members[i]) }
	if t.IsVector() {
		w.list("<", len(members), member, ">")
	} else if c := w.module.Types.Get(t); c.Form == ir.FormArray {
		w.list("[", len(members), member, "]")
	} else {
		w.braces(c.Packed, len(members), member)
	}
}

// literal writes an OpConst or OpWideConst.
func (w *valueWriter) literal(v ir.Value) {
	t, zero, words := w.f.Type(v), w.f.IsZero(v), []uint64{w.f.Word(v, 0)}
	if w.f.Op(v) == ir.OpWideConst {
		words = w.f.Words(v)
	}
	switch {
	case zero && (t.IsVector() || t.IsComposite() || t == ir.AMX):
		w.put("zeroinitializer")
	case zero && t.IsPtr():
		w.put("null")
	case t == ir.Token:
		w.put("none")
	case t.IsVector():
		w.put("splat (")
		w.typ(t.Elem())
		w.put(" ")
		w.scalar(t.Elem(), words...)
		w.put(")")
	default:
		w.scalar(t, words...)
	}
}

// scalar writes a number, given its words from the least significant.
func (w *writer) scalar(t ir.Type, words ...uint64) {
	low, high := words[0], uint64(0)
	if len(words) > 1 {
		high = words[1]
	}
	switch t {
	case ir.I1:
		w.out = strconv.AppendBool(w.out, low != 0)
	case ir.Half:
		w.out = fmt.Appendf(w.out, "0xH%04X", low)
	case ir.BFloat:
		w.out = fmt.Appendf(w.out, "0xR%04X", low)
	case ir.Float:
		w.double(widenFloat(uint32(low)))
	case ir.Double:
		w.double(low)
	case ir.FP80:
		w.out = fmt.Appendf(w.out, "0xK%04X%016X", high, low)
	case ir.FP128:
		w.out = fmt.Appendf(w.out, "0xL%016X%016X", low, high)
	case ir.PPCFP128:
		w.out = fmt.Appendf(w.out, "0xM%016X%016X", low, high)
	default:
		w.integer(words, t.Bits())
	}
}

func (w *writer) integer(words []uint64, bits int) {
	if bits <= 64 {
		w.out = strconv.AppendInt(w.out, ir.SignExtend(words[0], bits), 10)
		return
	}
	var bytes []byte
	for _, word := range slices.Backward(words) {
		bytes = binary.BigEndian.AppendUint64(bytes, word)
	}
	w.bigInteger(bytes, bits, true)
}

// bigInteger writes an integer of some bits, given its bytes from the most significant.
func (w *writer) bigInteger(bytes []byte, bits int, signed bool) {
	n := new(big.Int).SetBytes(bytes)
	if signed && n.BitLen() == bits {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	w.out = n.Append(w.out, 10)
}

// widenFloat returns the bits of the double that equals a float. Converting a NaN would quieten it.
func widenFloat(bits uint32) uint64 {
	if x := float64(math.Float32frombits(bits)); !math.IsNaN(x) {
		return math.Float64bits(x)
	}
	return uint64(bits>>31)<<63 | 0x7ff<<52 | uint64(bits&(1<<23-1))<<29
}

// double writes a number in decimal if six digits give it exactly, as LLVM does.
func (w *writer) double(bits uint64) {
	x := math.Float64frombits(bits)
	text := strconv.FormatFloat(x, 'e', 5, 64)
	if back, _ := strconv.ParseFloat(text, 64); back == x && !math.IsInf(x, 0) {
		w.put(strings.Replace(text, "e", "0e", 1))
	} else {
		w.out = fmt.Appendf(w.out, "0x%X", bits)
	}
}

var flagNames = [...]struct {
	flag ir.Flags
	name string
}{
	{ir.FastMath, "fast"}, {ir.Reassoc, "reassoc"}, {ir.NNaN, "nnan"}, {ir.NInf, "ninf"}, {ir.NSZ, "nsz"},
	{ir.ARcp, "arcp"}, {ir.Contract, "contract"}, {ir.AFn, "afn"}, {ir.InBounds | ir.NSW, "inbounds"},
	{ir.NUW, "nuw"}, {ir.NSW, "nsw"}, {ir.Exact, "exact"}, {ir.Disjoint, "disjoint"}, {ir.NNeg, "nneg"},
	{ir.SameSign, "samesign"}, {ir.ZeroPoison, "zero_poison"},
}

func (w *writer) flags(flags ir.Flags) {
	for _, entry := range &flagNames {
		if flags.Has(entry.flag) {
			w.word(entry.name)
			flags &^= entry.flag
		}
	}
}

// opcode writes an opcode with its flags and predicate, and a space.
func (w *writer) opcode(n *ir.Node) {
	w.word(n.Op.String())
	flags := n.Flags
	if n.Op == ir.OpGEP && flags&(ir.InBounds|ir.NSW) == ir.NSW {
		w.word("nusw")
		flags &^= ir.NSW
	}
	w.flags(flags)
	if n.Op == ir.OpICmp || n.Op == ir.OpFCmp || n.Op == ir.OpMaskCmp {
		w.word(n.Pred().String())
	}
}

// operands writes what follows the opcode of an operation, with a type before every operand.
func (w *valueWriter) operands(v ir.Value) {
	n := w.f.Node(v)
	if n.Op == ir.OpGEP {
		w.typ(n.SourceType())
		w.put(", ")
	}
	w.typedList(w.f.Args(v))
	switch {
	case n.Op.IsCast():
		w.put(" to ")
		w.typ(n.Type)
	case n.Op == ir.OpShuffle:
		w.put(", ")
		w.mask(n.Type.WithElem(ir.I32), w.f.Indices(v))
	case n.Op == ir.OpExtractValue || n.Op == ir.OpInsertValue:
		for _, index := range w.f.Indices(v) {
			w.put(", ")
			w.number(uint64(index))
		}
	}
}

func (w *writer) mask(t ir.Type, lanes []int32) {
	w.typ(t)
	switch lowest, highest := slices.Min(lanes), slices.Max(lanes); {
	case highest < 0:
		w.put(" poison")
	case lowest == 0 && highest == 0:
		w.put(" zeroinitializer")
	default:
		w.list(" <", len(lanes), func(i int) {
			w.put("i32 ")
			if lanes[i] < 0 {
				w.put("poison")
			} else {
				w.number(uint64(lanes[i]))
			}
		}, ">")
	}
}
