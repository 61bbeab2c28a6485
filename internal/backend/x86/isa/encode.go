package isa

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/mc"
)

// Set is the instruction set, with the syntax that it prints. It implements [mc.InstructionSet].
type Set struct{ Intel bool }

// encoder holds an instruction's operands, sorted into the fields of its form.
type encoder struct {
	*form
	mode       Mode
	width      Size // 0 if the form has none
	opcode     byte // with the condition and the width added
	last       byte // added to the last fixed byte
	reg, extra byte
	rm         *mc.Operand // or nil
	number     *mc.Operand // likewise
	numberIn   field
	w, x, b    byte // the bits of REX; x and b extend the index and the base
	needsREX   bool
}

// Encode appends an instruction in its shortest form.
func (Set) Encode(code *mc.Code, in *mc.Inst) {
	f := formOf(in)
	if f == nil {
		panic("no encoding fits these operands of " + Name(in.Op))
	}
	var e encoder
	e.fill(in, f)
	if f.scheme == vex && e.mode&WantVEX3 == 0 {
		e.preferShortVEX(in)
	}
	code.Bytes = e.appendOpcode(e.appendPrefixes(code.Bytes))
	switch {
	case e.rm == nil:
	case e.rm.Kind == mc.Register:
		code.Bytes = append(code.Bytes, 0xc0|e.reg&7<<3|number(e.rm.Reg)&7)
	default:
		e.encodeAddress(code)
	}
	if e.number != nil {
		e.encodeNumber(code)
	}
}

func (e *encoder) fill(in *mc.Inst, f *form) {
	e.form, e.mode, e.opcode = f, Mode(in.Mode), f.opcode
	e.width = e.mode.Width() & f.widths
	if e.width == w8 && f.widths != w8 {
		e.opcode &^= 1
	}
	e.opcode += e.mode.cond()
	if f.has(digit) {
		e.reg = f.modRM
	}
	if f.has(setW) || e.width == w64 && !f.has(clearW) {
		e.w = 1
	}
	places := &signatures[f.signature].places
	for i := range in.Operands[:in.Count] {
		o := &in.Operands[i]
		e.needsREX = e.needsREX || needsREX(o.Reg)
		switch field := places[i].field; field {
		case implied:
		case inReg:
			e.reg = number(o.Reg)
		case inExtra:
			e.extra = number(o.Reg)
		case inOpcode:
			e.last, e.b = number(o.Reg)&7, number(o.Reg)>>3
		case inRM:
			e.setRM(o)
		default:
			e.number, e.numberIn = o, field
		}
	}
}

func (e *encoder) setRM(o *mc.Operand) {
	e.rm, e.b, e.x = o, number(o.Reg)>>3&1, number(o.Index)>>3&1
	if o.Kind == mc.Register {
		e.x = number(o.Reg) >> 4
	}
}

// preferShortVEX moves a high register out of the one field that the two-byte prefix cannot extend,
// as LLVM's assembler does: by exchanging the inputs, or by taking the opcode of a store.
func (e *encoder) preferShortVEX(in *mc.Inst) {
	if e.b == 0 || e.page != 1 || e.w != 0 || e.rm.Kind != mc.Register || classOfRegister(e.rm.Reg) != vector {
		return
	}
	const symmetric = 1<<0 | 1<<3 | 1<<4 | 1<<7 // the predicates of cmpps that do not mind the order
	compares := e.opcode == 0xc2 && in.Operands[3].IsNumber() && symmetric>>(in.Operands[3].Offset&7)&1 != 0
	packed := e.prefix == 0 || e.prefix == 0x66
	if (rows[in.Op].has(commutes) || compares) && packed && e.extra < 8 {
		e.extra = number(e.rm.Reg)
		e.setRM(&in.Operands[1])
	} else if store, ok := storeOpcode(e.opcode, e.prefix); ok && e.reg < 8 {
		e.reg, e.opcode = number(e.rm.Reg), store
		if store == movqStore.opcode {
			e.form = &movqStore
		}
		e.setRM(&in.Operands[0])
	}
}

var movqStore = form{scheme: vex, prefix: 0x66, page: 1, opcode: 0xd6}

// storeOpcode returns the opcode for the other direction of a move between vector registers.
func storeOpcode(load, prefix byte) (byte, bool) {
	switch load {
	case 0x10, 0x28:
		return load + 1, true
	case 0x6f:
		return 0x7f, true
	}
	return movqStore.opcode, load == 0x7e && prefix == 0xf3
}

var segmentPrefixes = [8]byte{0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65}

func (e *encoder) addresses32() bool {
	return e.rm.Reg&^15 == EAX || e.rm.Index&^15 == EAX
}

func (e *encoder) appendPrefixes(out []byte) []byte {
	if e.mode&(Rep|RepNE) != 0 || e.rm != nil && (segmentOf(e.rm) != NoReg || e.rm.Kind == mc.Memory && e.addresses32()) {
		out = e.appendRarePrefixes(out)
	}
	switch e.scheme {
	case vex:
		return e.appendVEX(out)
	case evex:
		return e.appendEVEX(out)
	}
	out = appendIf(out, e.width == w16 && !e.has(noSizePrefix), 0x66)
	if e.mode&(Lock|NoTrack) != 0 {
		out = appendIf(appendIf(out, e.mode&Lock != 0, 0xf0), e.mode&NoTrack != 0, 0x3e)
	}
	out = appendIf(out, e.prefix != 0, e.prefix)
	rex := e.w<<3 | e.reg>>3<<2 | e.x<<1 | e.b
	out = appendIf(out, rex != 0 || e.needsREX, 0x40|rex)
	if e.page != 0 {
		out = appendIf(append(out, 0x0f), e.page > 1, 0x34+2*e.page)
	}
	return out
}

func (e *encoder) appendRarePrefixes(out []byte) []byte {
	inMemory := e.rm != nil && e.rm.Kind == mc.Memory
	if inMemory && segmentOf(e.rm) != NoReg {
		out = append(out, segmentPrefixes[number(segmentOf(e.rm))])
	}
	out = appendIf(appendIf(out, e.mode&Rep != 0, 0xf3), e.mode&RepNE != 0, 0xf2)
	return appendIf(out, inMemory && e.addresses32(), 0x67)
}

func appendIf(out []byte, wanted bool, b byte) []byte {
	if wanted {
		return append(out, b)
	}
	return out
}

// packedPrefix returns the two bits that stand for the form's prefix in VEX and EVEX.
func (e *encoder) packedPrefix() byte {
	switch e.prefix {
	case 0x66:
		return 1
	case 0xf3:
		return 2
	case 0xf2:
		return 3
	}
	return 0
}

func (e *encoder) length() byte {
	if e.has(setL) {
		return 1
	}
	return byte(e.width / w256)
}

func (e *encoder) appendVEX(out []byte) []byte {
	r, rest := e.reg>>3, ^e.extra&15<<3|e.length()<<2|e.packedPrefix()
	if e.x|e.b|e.w == 0 && e.page == 1 && e.mode&WantVEX3 == 0 {
		return append(out, 0xc5, ^r<<7|rest)
	}
	return append(out, 0xc4, ^(r<<2|e.x<<1|e.b)<<5|e.page, e.w<<7|rest)
}

func (e *encoder) appendEVEX(out []byte) []byte {
	length, special, upper := e.length(), byte(0), e.extra>>4
	switch rounding := e.mode.rounding(); {
	case rounding == Quietly:
		length, special = 0, 1
	case rounding != AsUsual:
		length, special = byte(rounding-ToNearest), 1
	case broadcastOf(e.rm) != 0:
		special = 1
	}
	if isUpperVector(e.rm.Index) {
		upper = 1
	}
	last := length<<5 | special<<4 | ^upper&1<<3 | e.mode.mask()
	if e.mode&Zeroing != 0 {
		last |= 0x80
	}
	high := e.reg>>3&1<<3 | e.x<<2 | e.b<<1 | e.reg>>4
	return append(out, 0x62, ^high<<4|e.page, e.w<<7|^e.extra&15<<3|4|e.packedPrefix(), last)
}

func (e *encoder) appendOpcode(out []byte) []byte {
	if e.has(wholeModRM) {
		return append(out, e.opcode, e.modRM+e.last)
	}
	return append(out, e.opcode+e.last)
}

// The special values of ModRM's fields, and of the byte that may follow it.
const (
	followedByIndex = 4 // as the base; as the index, there is none
	noBase          = 5 // without a displacement's mode; in ModRM itself, the base is rip

	byteDisplacement, longDisplacement = 0x40, 0x80
)

func (e *encoder) encodeAddress(code *mc.Code) {
	o, reg := e.rm, e.reg&7<<3
	base, index := number(o.Reg)&7, byte(followedByIndex)
	if o.Index != NoReg {
		index = number(o.Index) & 7
	}
	scaled := shiftOf(o)<<6 | index<<3
	kind := mc.Signed32
	if e.addresses32() {
		kind = mc.Data32
	}
	switch o.Reg {
	case RIP:
		code.Bytes = append(code.Bytes, reg|noBase)
		encodeValue(code, o.Expr, e.relativeKind(), -4-int64(e.numberKind().Size()))
		return
	case NoReg:
		code.Bytes = append(code.Bytes, reg|followedByIndex, scaled|noBase)
		encodeValue(code, o.Expr, kind, 0)
		return
	}
	length, steps := e.displacement(base)
	if o.Index != NoReg || base == followedByIndex {
		code.Bytes = append(code.Bytes, length|reg|followedByIndex, scaled|base)
	} else {
		code.Bytes = append(code.Bytes, length|reg|base)
	}
	switch length {
	case byteDisplacement:
		code.Bytes = append(code.Bytes, byte(steps))
	case longDisplacement:
		encodeValue(code, o.Expr, kind, 0)
	}
}

// displacement chooses the length of the displacement. In EVEX, a short one counts in whole operands.
func (e *encoder) displacement(base byte) (length byte, steps int64) {
	steps = e.rm.Offset
	switch {
	case !e.rm.IsNumber():
		return longDisplacement, 0
	case steps == 0 && base != noBase:
		return 0, 0
	case e.scheme == evex:
		step := int64(sizeOf(e.rm))
		if e.step != 0 {
			step = int64(e.step)
		}
		if steps%step != 0 {
			return longDisplacement, 0
		}
		steps /= step
	}
	if steps != int64(int8(steps)) {
		return longDisplacement, 0
	}
	return byteDisplacement, steps
}

// relativeKind tells the linker of the instructions that it can rewrite to do without the GOT.
func (e *encoder) relativeKind() mc.FixupKind {
	const load, test, transfer = 0x8b, 0x85, 0xff
	arithmetic := e.opcode&0xc7 == 0x03
	switch {
	case e.page != 0 || e.width == w16 || e.rm.Offset != 0 || e.rm.Minus != mc.NoSymbol:
	case e.opcode == load && e.w != 0:
		return mc.LoadRex32
	case e.opcode == load || e.opcode == test || arithmetic || e.opcode == transfer && (e.reg == 2 || e.reg == 4):
		if e.w|e.reg>>3 != 0 {
			return mc.RelaxableRex32
		}
		return mc.Relaxable32
	}
	return mc.Relative32
}

// numberKind returns the fixup for the instruction's immediate, or mc.Marker if it has none.
func (e *encoder) numberKind() mc.FixupKind {
	switch e.numberIn {
	case implied:
		return mc.Marker
	case inWord:
		return mc.Data16
	case inQuad:
		return mc.Data64
	case inRelative:
		return mc.Call32
	case inNearby:
		return mc.Relative8
	case inWidth:
		if e.width == w64 {
			return mc.Signed32
		}
		return mc.DataOfSize(int(e.width))
	}
	return mc.Data8
}

func (e *encoder) encodeNumber(code *mc.Code) {
	kind := e.numberKind()
	if e.numberIn == inNibble {
		code.Bytes = append(code.Bytes, number(e.number.Reg)<<4)
	} else if kind.IsRelative() {
		encodeValue(code, e.number.Expr, kind, -int64(kind.Size()))
	} else {
		encodeValue(code, e.number.Expr, kind, 0)
	}
}

// encodeValue appends a number, or room for a symbol. bias is for one that counts from the instruction's end.
func encodeValue(code *mc.Code, value mc.Expr, kind mc.FixupKind, bias int64) {
	at := len(code.Bytes)
	if !value.IsNumber() {
		code.Fixups = append(code.Fixups, mc.Fixup{Expr: value.Plus(bias), At: uint32(at), Kind: kind})
		value.Offset = 0
	}
	code.Bytes = binary.LittleEndian.AppendUint64(code.Bytes, uint64(value.Offset))[:at+kind.Size()]
}

// ShortBranch returns the opcode of a jump's form with a one-byte displacement.
func (Set) ShortBranch(in *mc.Inst) (opcode byte, ok bool) {
	const jump, shortJump, shortJumpIf = 0xe9, 0xeb, 0x70
	switch r, mode := &rows[in.Op], Mode(in.Mode); {
	case mode&(Rep|RepNE|NoTrack) != 0 || in.Operands[0].Kind != mc.Immediate:
		return 0, false
	case r.has(conditional):
		return shortJumpIf + mode.cond(), true
	default:
		return shortJump, r.forms[0].opcode == jump && r.forms[0].page == 0
	}
}

// nops has a nop of each size.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// AppendNops appends size bytes of the fewest instructions that do nothing. Prefixes make the longest.
func (Set) AppendNops(out []byte, size int) []byte {
	const longest, plain = 15, len(nops) - 1
	for ; size > 0; size -= longest {
		length := min(size, longest)
		out = append(append(out, "\x66\x66\x66\x66\x66"[:max(length-plain, 0)]...), nops[min(length, plain)]...)
	}
	return out
}
