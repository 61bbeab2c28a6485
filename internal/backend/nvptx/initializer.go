package nvptx

import (
	"bytes"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
)

// maxInitializedBytes bounds the part of a variable that comes before its last value other than zero,
// all of which must be written out.
const maxInitializedBytes = 1 << 30

// image is the initial value of a variable, without the zeros at its end.
type image struct {
	bytes     []byte
	addresses []address // in order; their bytes are zero
}

// address is a symbol plus an offset, or just a number if it has no symbol.
type address struct {
	of       *ir.Global
	offset   int64
	generic  bool
	at, size uint64 // its place in the image
}

// imager recurses over the module's constants, whose depth the readers limit.
type imager struct {
	*unit
	image
	consts *ir.Func
	pos    ir.Pos
}

func (u *unit) imageOf(g *ir.Global) *image {
	m := imager{unit: u, consts: &u.module.Consts, pos: g.Pos}
	if g.IsEmitted() {
		m.put(g.Init, 0)
	}
	end := uint64(len(bytes.TrimRight(m.bytes, "\x00")))
	if n := len(m.addresses); n > 0 {
		end = max(end, m.addresses[n-1].at+m.addresses[n-1].size)
	}
	return &image{m.bytes[:end], m.addresses}
}

func (m *imager) window(at, size uint64) []byte {
	if at+size > maxInitializedBytes {
		panic(ir.Errorf(m.pos, "an initial value in PTX is limited to %d bytes", maxInitializedBytes))
	}
	m.bytes = ir.Extended(m.bytes, int(at+size))
	return m.bytes[at : at+size]
}

func (m *imager) put(v ir.Value, at uint64) {
	consts := m.consts
	switch n := consts.Node(v); {
	case consts.IsZero(v) || consts.IsUndefined(v):
	case n.Op == ir.OpBytes:
		copy(m.window(at, m.module.SizeOf(n.Type)), consts.Text(v))
	case n.Op == ir.OpBitcast && !n.Type.IsPtr():
		m.put(consts.Arg(v, 0), at)
	case n.Type.IsComposite() && n.Op == ir.OpAggregate:
		c := m.module.Types.Get(n.Type)
		for i, member := range consts.Args(v) {
			m.put(member, at+m.module.OffsetOf(c, uint64(i)))
		}
	case n.Type.IsVector() && (n.Op == ir.OpAggregate || n.Op.IsLeafConstant()):
		width := m.module.BitsOf(n.Type)
		for i := range n.Type.Lanes() {
			lane := v
			if n.Op == ir.OpAggregate {
				lane = consts.Arg(v, i)
			}
			m.putScalar(lane, 8*at+uint64(i*width), width)
		}
	case n.Type.IsVector() || n.Type.IsComposite():
		m.refuse()
	default:
		m.putScalar(v, 8*at, m.module.BitsOf(n.Type))
	}
}

// putScalar places a number or an address at a position given in bits.
func (m *imager) putScalar(v ir.Value, position uint64, width int) {
	at, shift := position/8, position%8
	target := m.window(at, (shift+uint64(width)+7)/8)
	word := func(i int) uint64 { return m.consts.Word(v, i) }
	if op := m.consts.Op(v); op != ir.OpConst && op != ir.OpWideConst {
		a := m.evaluate(v)
		if width > 64 && !m.consts.IsUndefined(v) || a.of != nil && (shift != 0 || width%8 != 0) {
			m.refuse()
		}
		if a.of != nil {
			a.at, a.size = at, uint64(width/8)
			m.addresses = append(m.addresses, a)
			return
		}
		word = func(int) uint64 { return uint64(a.offset) }
	}
	for bit := 0; bit < width; bit += 8 {
		piece := word(bit/64) >> (bit % 64) & ir.LowBits(min(8, width-bit)) << shift
		target[bit/8] |= byte(piece)
		if piece > 0xff {
			target[bit/8+1] |= byte(piece >> 8)
		}
	}
}

func (m *imager) refuse() {
	panic(ir.Errorf(m.pos, "PTX cannot compute this initialiser: it takes only an address plus a number"))
}

func (m *imager) evaluate(v ir.Value) (a address) {
	consts := m.consts
	switch n := consts.Node(v); n.Op {
	case ir.OpConst:
		a.offset = int64(n.Aux)
	case ir.OpUndef, ir.OpPoison:
	case ir.OpGlobal:
		g, _ := consts.GlobalRef(v)
		a.of, a.generic = m.resolve(g), g.Space == generic
		if a.of.Function == nil && homeOf(a.of) != global && homeOf(a.of) != constant {
			panic(ir.Errorf(m.pos, "in PTX an initialiser can hold the address only of a function, or of a global or constant variable"))
		}
	case ir.OpAddrSpaceCast:
		a = m.evaluate(consts.Arg(v, 0))
		a.generic = n.Type.AddrSpace() == generic
	case ir.OpBitcast, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpTrunc, ir.OpZExt, ir.OpNoCFI, ir.OpDSOLocalEquivalent:
		if a = m.evaluate(consts.Arg(v, 0)); a.of == nil {
			a.offset &= int64(ir.LowBits(min(m.module.BitsOf(n.Type), m.module.BitsOf(consts.Type(consts.Arg(v, 0))))))
		}
	case ir.OpGEP:
		a = m.evaluate(consts.Arg(v, 0))
		offset, ok := constantOffset(consts, v)
		a.offset += offset
		if !ok {
			m.refuse()
		}
	case ir.OpAdd, ir.OpSub:
		a = m.evaluate(consts.Arg(v, 0))
		other := m.evaluate(consts.Arg(v, 1))
		if n.Op == ir.OpAdd && a.of == nil {
			a, other = other, a
		} else if n.Op == ir.OpSub {
			other.offset = -other.offset
		}
		a.offset = ir.SignExtend(uint64(a.offset+other.offset), n.Type.Bits())
		if other.of != nil {
			m.refuse()
		}
	default:
		m.refuse()
	}
	return a
}

// constantOffset returns the bytes that a getelementptr adds to its base, if its indices are numbers.
func constantOffset(f *ir.Func, gep ir.Value) (offset int64, ok bool) {
	for index, bytes := range alias.Terms(f, gep) {
		if index != ir.NoValue {
			return 0, false
		}
		offset += bytes
	}
	return offset, true
}
