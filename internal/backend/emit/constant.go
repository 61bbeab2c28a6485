package emit

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// The functions here recurse over the module's constants, whose depth the readers limit.

// isBlank reports whether a constant is all zeros or undefined.
func (m *Module) isBlank(v ir.Value) bool {
	switch consts := &m.IR.Consts; consts.Op(v) {
	case ir.OpAggregate:
		return !slices.ContainsFunc(consts.Args(v), func(member ir.Value) bool { return !m.isBlank(member) })
	case ir.OpBytes:
		return strings.TrimLeft(consts.Text(v), "\x00") == ""
	default:
		return consts.IsZero(v) || consts.IsUndefined(v)
	}
}

func (m *Module) mentionsSymbol(v ir.Value) bool {
	consts := &m.IR.Consts
	return consts.Op(v) == ir.OpGlobal || consts.Op(v) == ir.OpBlockAddress || slices.ContainsFunc(consts.Args(v), m.mentionsSymbol)
}

// needsRelocation reports whether the dynamic linker may have to write into a constant. Windows'
// loader can do so in any section.
func (m *Module) needsRelocation(v ir.Value) bool { return !m.Static && !m.coff && m.holdsAddress(v) }

func (m *Module) holdsAddress(v ir.Value) bool {
	switch consts := &m.IR.Consts; consts.Op(v) {
	case ir.OpGlobal, ir.OpBlockAddress:
		return true
	case ir.OpSub:
		if m.isLocalAddress(consts.Arg(v, 0)) && m.isLocalAddress(consts.Arg(v, 1)) {
			return false
		}
		fallthrough
	default:
		return slices.ContainsFunc(consts.Args(v), m.holdsAddress)
	}
}

func (m *Module) isLocalAddress(v ir.Value) bool {
	consts := &m.IR.Consts
	if consts.Op(v) != ir.OpPtrToInt {
		return false
	}
	v = consts.Arg(v, 0)
	g := m.globalOf(v)
	return consts.Op(v) == ir.OpBlockAddress || consts.Op(v) == ir.OpDSOLocalEquivalent || g != nil && g.DSOLocal
}

func (e *emitter) zeros(n uint64) { e.Out.Fill(n, 0) }

// padded writes a constant, and zeros up to the given size.
func (e *emitter) padded(v ir.Value, size uint64) { e.zeros(size - e.constant(v)) }

// constant writes the bytes of v, perhaps without its last zeros, and returns how many it wrote.
func (e *emitter) constant(v ir.Value) uint64 {
	consts := &e.IR.Consts
	n := consts.Node(v)
	switch {
	case n.Op == ir.OpBytes:
		return e.bytes(consts.Text(v))
	case consts.IsUndefined(v), consts.IsZero(v) && (n.Type.IsComposite() || n.Type.IsVector()):
		return 0
	case n.Op == ir.OpBitcast:
		return e.constant(consts.Arg(v, 0))
	case n.Type.IsVector():
		return e.vector(v)
	case n.Op == ir.OpAggregate:
		c, written := e.IR.Types.Get(n.Type), uint64(0)
		for i, member := range consts.Args(v) {
			if t := consts.Type(member); t.IsComposite() && consts.IsZero(member) || consts.IsUndefined(member) {
				continue
			}
			offset := e.IR.OffsetOf(c, uint64(i))
			e.zeros(offset - written)
			written = offset + e.constant(member)
		}
		return written
	}
	return e.scalar(v, n.Type)
}

func (e *emitter) bytes(bytes string) uint64 {
	kept := strings.TrimRight(bytes, "\x00")
	switch {
	case kept == "":
		return 0
	case len(kept) < len(bytes):
		e.Out.Bytes(kept, true)
		return uint64(len(kept)) + 1
	}
	e.Out.Bytes(bytes, false)
	return uint64(len(bytes))
}

// scalar writes a number or an address, or one lane of a splat.
func (e *emitter) scalar(v ir.Value, t ir.Type) uint64 {
	consts, size := &e.IR.Consts, e.IR.StoreSize(t)
	switch consts.Op(v) {
	case ir.OpConst, ir.OpWideConst, ir.OpUndef, ir.OpPoison:
		for at := uint64(0); at < size; at += 8 {
			var word uint64
			if !consts.IsUndefined(v) {
				word = consts.Word(v, int(at/8))
			}
			e.word(word, min(size-at, 8), t.IsFloat())
		}
		return size
	}
	value := e.evaluate(v)
	switch {
	case value.isNumber():
		e.word(uint64(value.offset), min(size, 8), false)
	case size < 8 && size&(size-1) != 0 || size > 8 && value.minus != ir.NoValue:
		e.refuse("an address in an initialiser must fill 1, 2, 4 or 8 bytes")
	case e.coff && size == 4 && value.plus != ir.NoValue && e.isImageBase(value.minus):
		value.minus = ir.NoValue
		e.Out.Data(e.expression(value).As(mc.ImageOffset), mc.Data32)
	default:
		e.Out.Data(e.expression(value), mc.DataOfSize(int(min(size, 8))))
	}
	e.zeros(size - min(size, 8))
	return size
}

// word writes the low bytes of x.
func (e *emitter) word(x, size uint64, hex bool) {
	for size > 0 {
		piece := uint64(1) << (bits.Len64(size) - 1)
		if low := x & ir.LowBits(int(8*piece)); hex {
			e.Out.Bits(low, int(piece))
		} else {
			e.integer(low, int(piece))
		}
		x, size = x>>(8*piece), size-piece
	}
}

// vector writes lanes with nothing between them, even if they are not whole bytes.
func (e *emitter) vector(v ir.Value) uint64 {
	consts := &e.IR.Consts
	t := consts.Type(v)
	lane := func(int) ir.Value { return v }
	if consts.Op(v) == ir.OpAggregate {
		lane = func(i int) ir.Value { return consts.Arg(v, i) }
	} else if !consts.Op(v).IsLeafConstant() {
		e.refuse("an initialiser cannot hold a constant expression of vector type")
	}
	width := e.IR.BitsOf(t)
	if width%8 == 0 {
		for i := range t.Lanes() {
			e.scalar(lane(i), t.Elem())
		}
		return e.IR.StoreSize(t)
	}
	image := make([]byte, e.IR.StoreSize(t))
	for i := range t.Lanes() {
		if !consts.Op(lane(i)).IsLeafConstant() {
			e.refuse("an initialiser cannot hold a constant expression in a lane of %d bits", width)
		}
		for bit := range width {
			at := i*width + bit
			image[at/8] |= byte(consts.Word(lane(i), bit/64)>>(bit%64)&1) << (at % 8)
		}
	}
	return e.bytes(string(image))
}
