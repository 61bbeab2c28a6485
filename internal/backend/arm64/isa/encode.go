package isa

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/mc"
)

// Size is the length of every instruction, in bytes.
const Size = 4

// field says how one operand is encoded.
type field struct {
	kind  kind
	at    uint8 // its lowest bit, for the kinds that may be anywhere
	width uint8 // of a signed or unsigned one
	scale uint8 // likewise: the logarithm of what it is divided by
}

type kind uint8

// The kinds of register field.
const (
	register       kind = iota + 1 // where 31 is the zero register
	stack                          // where it is sp
	twice                          // as both n and m
	even                           // the first of a pair
	next                           // the second, which is implied
	shifted                        // with lsl, lsr or asr
	rotated                        // or with ror
	extended                       // with an extension, and a shift of up to 4
	lane                           // with its index in imm5
	sourceLane                     // with its index in imm4
	element                        // with its index in H:L:M
	complexElement                 // the same, for pairs of lanes
	member                         // with its index in Q:S:size
	hashLane                       // with its index in imm2
	upperLane                      // lane 1

	// Immediates, and the offsets of addresses.
	unsigned
	signed
	opposite // a condition, inverted
	addend   // twelve bits, perhaps shifted by twelve
	negatedAddend
	logical
	invertedLogical
	halfword         // sixteen bits and their shift
	oneHalfword      // a number that movz makes
	invertedHalfword // one that movn makes
	position         // of a bit in the register
	shiftLeft
	insertedAt
	insertedWidth
	extractedWidth
	testedBit
	fraction // the bits after a fixed point
	lanesRight
	lanesLeft
	laneWidth
	rotation
	oddRotation
	byteMask
	shiftedByte
	byteOverOnes
	zero
	smallFloat
	smallFloats

	// Offsets only.
	scaled // twelve bits, in units of the access
	paired // seven bits with a sign, likewise
	indexed
	authenticated
	listSize // the bytes that the list moves
	stride

	// Distances from the instruction.
	jump
	call
	branch
	bitBranch
	literal
	nearAddress
	page
	marker
)

// encoder tries an instruction against one form.
type encoder struct {
	in       *mc.Inst
	word     uint32
	fixup    mc.FixupKind
	symbolic *mc.Operand // that the fixup is for
}

func signatureOf(in *mc.Inst) (s signature) {
	for i := range in.Operands[:in.Count] {
		s[i] = Detail(in.Operands[i].Detail).Shape()
	}
	return s
}

// match returns the first form that takes e.in, and leaves its encoding in e.
func (e *encoder) match() *form {
	shapes, forms := signatureOf(e.in), formsOf(e.in.Op)
	for i := range forms {
		if f := &forms[i]; f.shapes == shapes && e.fits(f) {
			return f
		}
	}
	return nil
}

func (e *encoder) fits(f *form) bool {
	e.word, e.symbolic = f.bits, nil
	for i, field := range layouts[f.layout][:e.in.Count] {
		if !e.operand(field, i) {
			return false
		}
	}
	return true
}

// Needs returns the features that an instruction needs, if the table has it.
func Needs(in *mc.Inst) (Features, bool) {
	e := encoder{in: in}
	if f := e.match(); f != nil {
		return f.features, true
	}
	return 0, false
}

// Set is the [mc.InstructionSet] of AArch64.
type Set struct{}

// Encode appends an instruction, which must be one that [Needs] accepts.
func (*Set) Encode(code *mc.Code, in *mc.Inst) {
	e := encoder{in: in}
	if e.match() == nil {
		panic("no form of " + Name(in.Op) + " takes these operands")
	}
	if e.symbolic != nil {
		code.Fixups = append(code.Fixups, mc.Fixup{Expr: e.symbolic.Expr, At: uint32(len(code.Bytes)), Kind: e.fixup})
	}
	if e.symbolic == nil || e.fixup != mc.Marker {
		code.Bytes = binary.LittleEndian.AppendUint32(code.Bytes, e.word)
	}
}

// ShortBranch says no: all instructions have one length.
func (*Set) ShortBranch(*mc.Inst) (opcode byte, ok bool) { return 0, false }

// AppendNops appends nops, after the zeros that bring the code back to a whole instruction.
func (*Set) AppendNops(out []byte, size int) []byte {
	out = append(out, make([]byte, size%Size)...)
	for range size / Size {
		out = binary.LittleEndian.AppendUint32(out, formsOf(NOP)[0].bits)
	}
	return out
}

func (e *encoder) operand(f field, i int) bool {
	o := &e.in.Operands[i]
	switch {
	case o.Kind == mc.Register:
		return e.register(f, i)
	case o.Kind == mc.Memory && (o.Reg > SP || !e.put(int64(o.Reg), 5, 5)):
		return false
	case !o.IsNumber() || o.Variant != mc.Direct:
		return e.symbol(f, o)
	case f.kind >= jump:
		return Detail(o.Detail).Modifier() == Unmodified && e.distance(f.kind, o.Offset)
	case f.kind >= scaled:
		return e.offset(f.kind, o)
	case Detail(o.Detail).Modifier() != Unmodified || f.kind >= addend && f.kind <= negatedAddend:
		return e.shiftedImmediate(f.kind, o.Offset, Detail(o.Detail))
	}
	return e.immediate(f, i)
}

// put encodes x in a field, and reports whether it fits.
func (e *encoder) put(x int64, at, width uint8) bool {
	e.word |= uint32(x) << at
	return uint64(x)>>width == 0
}

// putSigned is put for a signed multiple of 1 << scale.
func (e *encoder) putSigned(x int64, at, width, scale uint8) bool {
	units := x >> scale
	return units<<scale == x && uint64(units+1<<(width-1))>>width == 0 && e.put(units&(1<<width-1), at, width)
}

func (e *encoder) putScaled(x int64, at, width, scale uint8) bool {
	return x>>scale<<scale == x && e.put(x>>scale, at, width)
}

// log2Width returns the logarithm of the width of the general registers that the instruction works on.
func (e *encoder) log2Width() uint8 { return 5 + uint8(e.word>>31) }

func (e *encoder) width() int64 { return 1 << e.log2Width() }

func (e *encoder) register(f field, i int) bool {
	o := &e.in.Operands[i]
	d := Detail(o.Detail)
	m, n := d.Modifier(), int64(d.Number())
	switch {
	case f.kind == next:
		return m == Unmodified && o.Reg != SP && numberOf(o.Reg) == numberOf(e.in.Operands[i-1].Reg)+1
	case o.Reg == SP && f.kind != stack, o.Reg == ZR && f.kind == stack, m != Unmodified && (f.kind < shifted || f.kind > extended):
		return false
	}
	r := numberOf(o.Reg)
	e.put(r, f.at, 5)
	switch f.kind {
	case register, stack:
		return true
	case twice:
		return e.put(r, 16, 5)
	case even:
		return r%2 == 0
	case shifted, rotated:
		return m == Unmodified || (m < ByROR || m == ByROR && f.kind == rotated) && e.put(int64(m-ByLSL), 22, 2) && e.put(n, 10, e.log2Width())
	case extended:
		return e.extension(d)
	}
	shape, _ := d.Shape().Member()
	return e.lane(f.kind, r, uint8(shape.laneShift()), n)
}

// numberOf returns the five bits of a register.
func numberOf(r mc.Reg) int64 {
	if r == ZR {
		return 31
	}
	return int64(r % V0)
}

func (e *encoder) extension(d Detail) bool {
	m, wide := d.Modifier(), e.width() == 64
	if m <= ByLSL { // which stands for the extension that changes nothing
		m = ByUXTW
		if wide {
			m = ByUXTX
		}
	}
	whole := m == ByUXTX || m == BySXTX
	return m >= ByUXTB && d.Number() <= 4 && (!wide || whole == (d.Shape() == RegX)) &&
		e.put(int64(m-ByUXTB), 13, 3) && e.put(int64(d.Number()), 10, 3)
}

// lane encodes the index of a lane of 1 << size bytes in the register r.
func (e *encoder) lane(k kind, r int64, size uint8, index int64) bool {
	if k == complexElement {
		if size++; size == 2 && e.word>>30&1 == 0 && index > 1 {
			return false
		}
	}
	offset := index << size
	switch k {
	case lane:
		return e.put(offset, 17, 4)
	case sourceLane:
		return e.put(offset, 11, 4)
	case element, complexElement:
		return (size > 1 || r < 16) && e.put(offset>>3, 11, 1) && e.put(offset>>1&3, 20, 2)
	case member:
		return e.put(offset>>3, 30, 1) && e.put(offset&7, 10, 3)
	case hashLane:
		return e.put(index, 12, 2)
	}
	return index == 1
}

// shiftedImmediate encodes the kinds that may have a modifier.
func (e *encoder) shiftedImmediate(k kind, x int64, d Detail) bool {
	m, amount := d.Modifier(), int64(d.Number())
	switch {
	case k == byteOverOnes:
		return m == ByMSL && amount > 0 && e.putScaled(amount-8, 12, 1, 3) && e.splitByte(x)
	case m > ByLSL:
		return false
	case k == halfword:
		return e.put(x, 5, 16) && e.putScaled(amount, 21, e.log2Width()-4, 4)
	case k == shiftedByte:
		room := [...]uint8{2, 2, 1, 0}[e.word>>14&3] // cmode starts with 0 for words, 10 for halfwords and 11 for bytes
		return room > 0 && e.putScaled(amount, 13, room, 3) && e.splitByte(x)
	case k == negatedAddend:
		x = -x
	case k != addend:
		return false
	}
	if amount == 0 && x > 0xfff && x&0xfff == 0 {
		x, amount = x>>12, 12
	}
	return amount%12 == 0 && e.put(amount/12, 22, 1) && e.put(x, 10, 12)
}

// splitByte encodes the byte of a vector constant.
func (e *encoder) splitByte(x int64) bool { return e.put(x>>5, 16, 3) && e.put(x&31, 5, 5) }

func (e *encoder) immediate(f field, i int) bool {
	x, width, log2Width := e.in.Operands[i].Offset, e.width(), e.log2Width()
	switch f.kind {
	case unsigned:
		return e.putScaled(x, f.at, f.width, f.scale)
	case signed:
		return e.putSigned(x, f.at, f.width, f.scale)
	case opposite:
		return Cond(x) < AL && e.put(x^1, f.at, 4)
	case logical, invertedLogical, oneHalfword, invertedHalfword:
		return e.pattern(f.kind, x)
	case halfword:
		return e.put(x, 5, 16)
	case position:
		return e.put(x, f.at, log2Width)
	case shiftLeft:
		return e.put(width-1-x, 10, log2Width) && e.put(-x&(width-1), 16, 6)
	case insertedAt:
		return x >= 0 && x < width && e.put(-x&(width-1), 16, 6)
	case insertedWidth:
		return x <= width-e.in.Operands[i-1].Offset && e.put(x-1, 10, 6)
	case extractedWidth:
		return x > 0 && e.put(e.in.Operands[i-1].Offset+x-1, 10, log2Width)
	case testedBit:
		return (x < 32 || Detail(e.in.Operands[0].Detail).Shape() == RegX) && e.put(x>>5, 31, 1) && e.put(x&31, 19, 5)
	case fraction:
		return x <= width && e.put(64-x, 10, 6)
	}
	return e.vectorImmediate(f, x)
}

// pattern encodes a number as wide as a register, which may be written with a sign.
func (e *encoder) pattern(k kind, x int64) bool {
	width := e.width()
	if k == invertedLogical || k == invertedHalfword {
		x = ^x
	}
	if width == 32 {
		if x>>32 != 0 && x>>32 != -1 {
			return false
		}
		x = int64(uint32(x))
	}
	if k == logical || k == invertedLogical {
		fields, ok := logicalBits(uint64(x), int(width))
		return ok && e.put(int64(fields), 10, 13)
	}
	shift := bits.TrailingZeros64(uint64(x)) & 48
	return e.put(int64(uint64(x)>>shift), 5, 16) && e.put(int64(shift), 17, 6)
}

func (e *encoder) vectorImmediate(f field, x int64) bool {
	log2Lane := uint8(bits.Len32(e.word>>16&0x7f) - 1) // of a shift
	switch f.kind {
	case lanesRight:
		return e.put(1<<log2Lane-x, 16, log2Lane)
	case lanesLeft:
		return e.put(x, 16, log2Lane)
	case laneWidth:
		return x == 8<<(e.word>>22&3)
	case rotation:
		return x%90 == 0 && e.put(x/90, f.at, 2)
	case oddRotation:
		return (x == 90 || x == 270) && e.put(x/180, f.at, 1)
	case byteMask:
		return IsByteMask(uint64(x)) && e.splitByte(int64(uint64(x)&0x8040_2010_0804_0201*0x0101_0101_0101_0101>>56))
	case shiftedByte:
		return e.splitByte(x)
	case smallFloat, smallFloats:
		b, ok := smallFloatBits(uint64(x))
		return ok && (f.kind == smallFloat && e.put(int64(b), 13, 8) || e.splitByte(int64(b)))
	}
	return f.kind == zero && x == 0
}

// accessShift returns the logarithm of the bytes that a load or store of one register moves.
func (e *encoder) accessShift() uint8 {
	const isQ = 1<<26 | 1<<23
	if e.word&isQ == isQ {
		return 4
	}
	return uint8(e.word >> 30)
}

func (e *encoder) offset(k kind, o *mc.Operand) bool {
	x := o.Offset
	switch k {
	case scaled:
		return e.putScaled(x, 10, 12, e.accessShift())
	case paired:
		size := uint8(e.word >> 31)
		if e.word>>26&1 != 0 {
			size = uint8(e.word >> 30)
		}
		return e.putSigned(x, 15, 7, 2+size)
	case authenticated:
		return x%8 == 0 && x >= -4096 && x < 4096 && e.put(x>>3&0x1ff, 12, 9) && e.put(x>>12&1, 22, 1)
	case listSize:
		shape, n := Detail(e.in.Operands[0].Detail).Shape().Member()
		if e.word>>24&1 != 0 { // one lane of each
			return x == int64(n)<<shape.laneShift()
		}
		return x == int64(n)*8<<(e.word>>30&1)
	case stride:
		return o.Index < SP && e.put(int64(o.Index), 16, 5)
	}
	return e.index(o)
}

func (e *encoder) index(o *mc.Operand) bool {
	d := Detail(o.Detail)
	m := d.Modifier()
	switch m {
	case Unmodified, ByLSL:
		m = ByUXTX
	case ByUXTW, BySXTW, BySXTX:
	default:
		return false
	}
	if d.Number() != 0 || d&ShowsZero != 0 && e.accessShift() == 0 {
		e.put(1, 12, 1)
	}
	return (d.Number() == 0 || d.Number() == int(e.accessShift())) && o.Index != SP &&
		e.put(int64(m-ByUXTB), 13, 3) && e.put(numberOf(o.Index), 16, 5)
}

func (e *encoder) distance(k kind, x int64) bool {
	switch k {
	case jump, call:
		return e.putSigned(x, 0, 26, 2)
	case branch, literal:
		return e.putSigned(x, 5, 19, 2)
	case bitBranch:
		return e.putSigned(x, 5, 14, 2)
	case page:
		return x&0xfff == 0 && e.distance(nearAddress, x>>12)
	}
	return k == nearAddress && e.put(x&3, 29, 2) && e.putSigned(x&^3, 5, 19, 2)
}

// symbol leaves an operand to a fixup, if its field can hold that part of an address.
func (e *encoder) symbol(f field, o *mc.Operand) bool {
	d := Detail(o.Detail)
	var ok bool
	switch v := o.Variant; f.kind {
	case addend:
		high := v == mc.TPRelHigh12 || v == mc.DTPRelHigh12
		e.fixup, ok = mc.Add12, high || isLow12(v) || v == mc.TLSDescPageOffset
		if high || d.Modifier() == ByLSL && d.Number() == 12 {
			e.put(1, 22, 1)
			d = 0
		}
	case scaled:
		e.fixup = mc.Access8 + mc.FixupKind(e.accessShift())
		inTable := v == mc.GOTPageOffset || v == mc.GOTTPRelPageOffset || v == mc.TLSDescPageOffset || v == mc.TLVPPageOffset
		ok = isLow12(v) || inTable && e.fixup == mc.Access64
	case page:
		e.fixup, ok = mc.Page21, v == mc.Page || v == mc.GOTPage || v == mc.GOTTPRelPage || v == mc.TLSDescPage || v == mc.TLVPPage
	case halfword, oneHalfword:
		i := slices.IndexFunc(halfwordVariants[:], func(variants []mc.Variant) bool { return slices.Contains(variants, v) })
		e.fixup, ok = mc.MoveWide16, i >= 0 && e.put(int64(i), 21, e.log2Width()-4)
		if mc.TPRelTopBits0 <= v && v <= mc.TPRelTopBits32 {
			const movzBit = 1 << 30
			ok, e.word = ok && e.in.Op != MOVK, e.word&^movzBit // the linker picks movz or movn, by the sign
		}
	case marker:
		e.fixup, ok = mc.Marker, v == mc.TLSDescCall
	case jump, call, branch, bitBranch, literal, nearAddress:
		kinds := [...]mc.FixupKind{mc.Jump26, mc.Call26, mc.Branch19, mc.Branch14, mc.Literal19, mc.Address21}
		e.fixup, ok = kinds[f.kind-jump], v == mc.Direct || f.kind == literal && (v == mc.GOTPage || v == mc.GOTTPRelPage)
	}
	e.symbolic = o
	return ok && d.Modifier() == Unmodified
}

func isLow12(v mc.Variant) bool {
	return v == mc.Direct || v == mc.PageOffset || v == mc.TPRelLow12 || v == mc.TPRelOnly12 || v == mc.DTPRelLow12
}

// halfwordVariants lists the parts of an address that go in each halfword of a register.
var halfwordVariants = [...][]mc.Variant{
	{mc.Direct, mc.Bits0, mc.TopBits0, mc.TPRelBits0, mc.TPRelTopBits0},
	{mc.Bits16, mc.TopBits16, mc.TPRelBits16, mc.TPRelTopBits16},
	{mc.Bits32, mc.TopBits32, mc.TPRelTopBits32},
	{mc.TopBits48},
}
