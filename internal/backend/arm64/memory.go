package arm64

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/sdag"
)

// access is the Aux of a load or store: the logarithm of its size, and these flags.
type access uint64

const (
	signExtends access = 8 << iota
	isVolatile         // it must stay one access of this size
	preIndexed
	postIndexed
	pairable // it was selected as a load or store of one register, and may be half of an ldp or stp
)

func accessOfSize(size int) access { return access(bits.TrailingZeros(uint(size))) }

func accessOf(m ir.Mem) access {
	a := accessOfSize(m.Size())
	if m.Has(ir.MemSigned) {
		a |= signExtends
	}
	if !m.IsSimple() {
		a |= isVolatile
	}
	return a
}

func (a access) shift() int { return int(a & 7) }
func (a access) size() int  { return 1 << a.shift() }

// isScaled reports whether ldr and str can encode an offset.
func (a access) isScaled(offset int64) bool { return offset&^(0xfff<<a.shift()) == 0 }

// isUnscaled reports whether ldur, stur and the forms that write back can encode an offset.
func isUnscaled(offset int64) bool { return offset >= -256 && offset < 256 }

func (a access) reaches(offset int64) bool { return a.isScaled(offset) || isUnscaled(offset) }

// pairReaches reports whether ldp and stp can encode an offset.
func (a access) pairReaches(offset int64) bool { return (offset+64<<a.shift())&^(127<<a.shift()) == 0 }

// view returns the view of the register that an access moves a value of type t to or from.
func (a access) shape(t ir.Type) isa.Shape {
	switch {
	case classOf(t) != classGeneral:
		return isa.Scalar(8 * a.size())
	case a.size() == 8 || a&signExtends != 0 && t == ir.I64:
		return isa.RegX
	}
	return isa.RegW
}

func (a access) addressShape() isa.Shape {
	return [...]isa.Shape{isa.Offset, isa.PreIndexed, isa.PostIndexed}[a/preIndexed&3]
}

// row returns the instruction that moves a register of the given shape.
func (a access) row(store, unscaled bool, data isa.Shape) mc.Opcode {
	rows := [...]mc.Opcode{isa.LDRB, isa.LDRH, isa.LDR, isa.LDURB, isa.LDURH, isa.LDUR}
	column := either(data > isa.RegX, 2, min(a.shift(), 2))
	if store {
		rows = [...]mc.Opcode{isa.STRB, isa.STRH, isa.STR, isa.STURB, isa.STURH, isa.STUR}
	} else if a&signExtends != 0 && (column < 2 || a.extendsWord(data)) {
		rows = [...]mc.Opcode{isa.LDRSB, isa.LDRSH, isa.LDRSW, isa.LDURSB, isa.LDURSH, isa.LDURSW}
	}
	return rows[column+either(unscaled, 3, 0)]
}

func (a access) extendsWord(data isa.Shape) bool {
	return a&signExtends != 0 && a.size() == 4 && data == isa.RegX
}

// pairRow returns the instruction that moves two registers of the given shape.
func (a access) pairRow(store bool, data isa.Shape) mc.Opcode {
	return either(store, isa.STP, either(a.extendsWord(data), isa.LDPSW, isa.LDP))
}

func (g *generator) selectLoad(v ir.Value) {
	m, l := g.Node(v).Mem(), g.links[v]
	a := accessOf(m)
	result := as(g.Def(v), a.shape(g.Type(v)))
	switch {
	case m.Ordering() != ir.NotAtomic && m.Size() == 16:
		g.selectAtomicPair(v, m)
	case m.Ordering().Acquires():
		g.selectAcquire(v)
	case l.partner != ir.NoValue:
		g.selectPair(opLoadPair, v, l.partner, result, as(g.Def(l.partner), shapeOf(result)))
	case !g.writeBack(opLoad, v, result):
		g.load(result, g.Arg(v, 0), m)
	}
}

func (g *generator) load(result mir.Operand, address ir.Value, m ir.Mem) {
	a := accessOf(m)
	base, offset := g.address(address, a)
	g.Emit(opLoad, uint64(a), result, base, offset)
}

func (g *generator) selectStore(v ir.Value) {
	m, l, value := g.Node(v).Mem(), g.links[v], g.Arg(v, 0)
	a := accessOf(m) &^ signExtends
	switch {
	case m.Ordering().Releases():
		// It takes only a general register, so a bitcast cannot be skipped.
		g.emit(sized(isa.STLR, m.Size()), as(g.useOrZero(value), a.shape(g.Type(value))), g.pointee(g.Arg(v, 1)))
	case l.partner != ir.NoValue:
		g.selectPair(opStorePair, v, l.partner, g.stored(value, a), g.stored(g.Arg(l.partner, 0), a))
	case g.storeZeros(v), g.storeLane(v):
	default:
		if data := g.stored(value, a); !g.writeBack(opStore, v, data) {
			base, offset := g.address(g.Arg(v, 1), a)
			g.Emit(opStore, uint64(a), data, base, offset)
		}
	}
}

// storedFrom returns a value whose register has v in its low size bytes, at the least cost.
func (g *generator) storedFrom(v ir.Value, size int) ir.Value {
	t := g.Type(v)
	switch n := g.Node(v); {
	case n.Op == ir.OpUndef && size <= 8:
		return g.Zero(ir.I64)
	case n.Op == ir.OpConst && size <= 8 && classOf(t) != classGeneral && (n.Aux == 0 || size*8 == t.Bits()):
		return g.Const(ir.I64, n.Aux)
	case n.Op == ir.OpBitcast && 8*size <= g.Type(g.Arg(v, 0)).TotalBits() && !g.IsConstant(g.Arg(v, 0)):
		return g.Arg(v, 0)
	case n.Op == ir.OpExtractElement && g.IsZero(g.Arg(v, 1)) && 8*size <= g.Type(g.Arg(v, 0)).Bits():
		return g.Arg(v, 0)
	}
	return v
}

func (g *generator) stored(v ir.Value, a access) mir.Operand {
	v = g.storedFrom(v, a.size())
	return as(g.useOrZero(v), a.shape(g.Type(v)))
}

// storeZeros clears 16 bytes with a pair of zero registers.
func (g *generator) storeZeros(v ir.Value) bool {
	const half = access(3)
	m := g.Node(v).Mem()
	if m.Size() != 16 || !g.IsZero(g.Arg(v, 0)) || !m.IsSimple() {
		return false
	}
	base, offset := g.split(g.Arg(v, 1))
	if !half.pairReaches(offset) {
		return false
	}
	from, at := g.baseAndOffset(base, offset)
	g.Emit(opStorePair, uint64(half), physical(zr, isa.RegX), physical(zr, isa.RegX), from, at)
	return true
}

// storeLane stores straight from a lane, where the address needs no offset.
func (g *generator) storeLane(v ir.Value) bool {
	value, address := g.Arg(v, 0), g.Arg(v, 1)
	vector, index, ok := g.withConstant(value, ir.OpExtractElement)
	if !ok || index == 0 || !g.CanFold(value) || g.Type(vector).Bits() != 8*g.Node(v).Mem().Size() || g.Op(address) == ir.OpAdd {
		return false
	}
	g.emit(isa.ST1, listOf(1, g.laneOf(vector, index)), g.pointee(address))
	return true
}

// AsmAddress puts every address in a register, which suits every instruction.
func (g *generator) AsmAddress(v ir.Value) mir.Operand { return g.Use(v) }

// LoadFrom loads the low bytes of a register.
func (g *generator) LoadFrom(value mir.VReg, t ir.Type, place mir.Operand, mem ir.Mem) {
	g.accessForAsm(opLoad, mir.Def(value), t, place, mem)
}

// StoreTo stores the low bytes of a register.
func (g *generator) StoreTo(place mir.Operand, value mir.VReg, t ir.Type, mem ir.Mem) {
	g.accessForAsm(opStore, mir.Use(value), t, place, mem)
}

func (g *generator) accessForAsm(op mir.Opcode, data mir.Operand, t ir.Type, place mir.Operand, mem ir.Mem) {
	a, offset := accessOfSize(mem.Size()), mir.Imm(0)
	if place.IsUse() {
		place, offset = as(mir.Use(place.VReg()), isa.RegX), mir.Imm(place.Imm)
	}
	g.Emit(op, uint64(a), as(data, a.shape(t)), place, offset)
}

// addressOf returns the address of a load or store.
func (g *generator) addressOf(v ir.Value) ir.Value {
	return g.Arg(v, either(g.Op(v) == ir.OpStore, 1, 0))
}

// split takes a constant offset out of an address.
func (g *generator) split(address ir.Value) (base ir.Value, offset int64) {
	if n := g.Node(address); n.Op == leafInSlot {
		return g.Leaf(ir.OpSlot, ir.I64, uint64(uint32(n.Aux))), int64(n.Aux) >> 32
	}
	return sdag.SplitOffset(&g.Func, address)
}

// baseAndOffset returns the operands for an offset that the instruction can encode, or from a slot.
func (g *generator) baseAndOffset(base ir.Value, offset int64) (from, at mir.Operand) {
	if g.Op(base) == ir.OpSlot {
		return mir.InSlot(mir.SlotID(g.Node(base).Aux), offset), mir.Imm(0)
	}
	return as(g.Use(base), isa.RegX), mir.Imm(offset)
}

// address returns the best base and offset for an access.
func (g *generator) address(address ir.Value, a access) (from, at mir.Operand) {
	base, offset := g.split(address)
	switch {
	case g.Op(base) == ir.OpSlot:
		return g.baseAndOffset(base, offset)
	case g.Op(base) == ir.OpGlobal:
		if page, low, ok := g.pageAndOffset(base, offset, a); ok {
			return page, low
		}
		if a.reaches(offset) {
			return g.baseAndOffset(base, offset)
		}
	case base == address:
		if from, at, ok := g.indexed(address, a); ok {
			return from, at
		}
	case g.Needed(address) && g.Op(base) == ir.OpPhi, g.links[address].paired && g.links[g.Current()].advance != address:
		// Reading the old value of a pointer after it has advanced would cost a copy.
	case a.reaches(offset):
		return g.baseAndOffset(base, offset)
	case !g.CanFold(address):
	case offset>>24 == 0 && a.reaches(offset&0xfff) && planConstant(uint64(offset)).length() > 1 && !g.inLoop():
		return g.compute(isa.ADD, g.temp(ir.I64), g.use(base), addend(offset&^0xfff)), mir.Imm(offset & 0xfff)
	default:
		return g.use(base), g.use(g.Arg(address, 1))
	}
	return g.baseAndOffset(address, 0)
}

// pageAndOffset addresses a global through its page, if the linker can encode the rest.
func (g *generator) pageAndOffset(base ir.Value, offset int64, a access) (page, low mir.Operand, ok bool) {
	global, own := g.GlobalRef(base)
	offset += int64(own)
	align := g.knownAlign(global)
	if !g.isWithinReach(global) || !g.holds(global, offset) || align.At(uint64(offset)) < ir.Align(a.shift()) {
		return page, low, false
	}
	// Offsets within the alignment cannot leave the page, so they share it.
	start := offset &^ int64(min(align.Bytes(), pageSize)-1)
	if start != 0 && (g.inLoop() || g.links[g.Current()].crowded) && a.reaches(offset) {
		return page, low, false
	}
	symbol := g.GlobalPlus(ir.I64, global, int32(start))
	return g.use(g.Leaf(leafPage, ir.I64, uint64(symbol))), part(mir.Leaf(symbol, offset-start), mc.PageOffset), true
}

const pageSize = 4096

// isWithinReach reports whether an adrp is to find a global. In the large model Darwin goes through the
// GOT. Position-independent ELF code cannot, since GNU's tools lose the offsets of local symbols there,
// so as in LLVM it keeps adrp's reach of 4 GiB.
func (g *generator) isWithinReach(global *ir.Global) bool {
	return g.module.IsLocal(global) && !g.isAbsolute() && (!g.darwin || !g.module.IsFar(global))
}

// isAbsolute reports whether addresses are made from all their bits, as in large code that has a fixed place.
func (g *generator) isAbsolute() bool {
	return g.module.CodeModel == emit.LargeModel && !g.darwin && (g.module.Static || !g.module.Shared)
}

func (g *generator) knownAlign(global *ir.Global) ir.Align {
	switch {
	case global.Kind != ir.GlobalVariable:
		return 0
	case global.HasAlign || !g.Module.Sized(global.Type):
		return global.Align
	}
	return g.Module.AlignOf(global.Type)
}

// holds reports whether a relocation may add an offset to a global: Mach-O has few bits for it,
// and an address outside the object may be out of range.
func (g *generator) holds(global *ir.Global, offset int64) bool {
	const maxAddend = 1 << 20
	return offset == 0 || offset > 0 && offset < maxAddend && g.Module.Sized(global.Type) && uint64(offset) <= g.Module.SizeOf(global.Type)
}

// indexed returns base + index for an addition that serves only as an address.
func (g *generator) indexed(sum ir.Value, a access) (from, at mir.Operand, ok bool) {
	if g.Op(sum) != ir.OpAdd || g.Needed(sum) || !g.isNear(sum) || !g.isOnlyAccessed(sum) {
		return from, at, false
	}
	x, y := g.Arg(sum, 0), g.Arg(sum, 1)
	for range 2 {
		if index, ok := g.index(y, a); ok {
			return g.use(x), index, true
		}
		x, y = y, x
	}
	if g.isModified(x) || g.isModified(y) || g.folds(x, ir.OpMul) || g.folds(y, ir.OpMul) {
		return from, at, false // the add absorbs more than the access can
	}
	return g.use(x), g.use(y), true
}

// isOnlyAccessed reports whether a few plain loads and stores are all that use an address.
func (g *generator) isOnlyAccessed(address ir.Value) bool {
	const maxAccesses = 4
	if g.NumUses(address) > maxAccesses {
		return false
	}
	for user, i := range g.Uses(address) {
		if op := g.Op(user); op != ir.OpLoad && (op != ir.OpStore || i != 1) || g.links[user].paired {
			return false
		}
	}
	return true
}

// index returns v as a scaled or extended index.
func (g *generator) index(v ir.Value, a access) (mir.Operand, bool) {
	x, amount, ok := g.shiftOf(v, ir.OpShl)
	if !ok || amount != a.shift() || !g.isNear(v) {
		return g.scaledIndex(v, 0)
	}
	if index, ok := g.scaledIndex(x, amount); ok {
		return index, true
	}
	return modified(g.use(x), isa.ByLSL, amount), true
}

// scaledIndex returns v << amount as an index, if v extends a word.
func (g *generator) scaledIndex(v ir.Value, amount int) (mir.Operand, bool) {
	if g.IsConstant(v) || g.Type(v) != ir.I64 || !g.isNear(v) || g.Needed(v) {
		return mir.Operand{}, false
	}
	for _, signed := range [...]bool{false, true} {
		if x := g.beforeExtension(v, signed); x != v {
			return modified(as(g.Use(x), isa.RegW), either(signed, isa.BySXTW, isa.ByUXTW), amount), true
		}
	}
	return mir.Operand{}, false
}

// place is a slot, sp or a register, and an offset from it of any size.
type place struct {
	base   mir.Operand
	offset int64
}

func inSlot(slot mir.SlotID) place { return place{base: mir.InSlot(slot, 0)} }

func (p place) plus(offset int64) place { return place{p.base, p.offset + offset} }

// emitAt emits a load, a store or, with opAddress, the address itself.
func (g *generator) emitAt(op mir.Opcode, a access, data mir.Operand, p place) {
	if in := g.Emit(op, uint64(a), data, p.base, mir.Imm(p.offset)); p.base.Kind == mir.KindPhys {
		in.Flags |= mir.UsesFrame
	}
}

// pointTo returns a new register that holds the address of a place.
func (g *generator) pointTo(p place) mir.Operand {
	address := g.temp(ir.I64)
	g.emitAt(opAddress, 0, address, p)
	return reading(address)
}

// copyBytes copies without a call, which would disturb the arguments that are being passed.
func (g *generator) copyBytes(to, from place, size int64) {
	const maxUnrolled = 256
	var done int64
	if size > maxUnrolled {
		done = size &^ 15
		g.Emit(opCopyLoop, 0, g.temp(ir.I64).TiedTo(3), g.temp(ir.I64).TiedTo(4), g.temp(ir.I64).TiedTo(5),
			g.pointTo(to), g.pointTo(from), as(g.Consume(g.Const(ir.I64, uint64(done))), isa.RegX))
	}
	for done < size {
		// Two pieces at a time become an ldp and an stp.
		a := access(min(bits.Len64(uint64(size-done))-1, 3))
		pieces := [2]mir.Operand{as(g.temp(ir.I64), a.shape(ir.I64)), g.temp(ir.I64)}
		n := min((size-done)>>a.shift(), 2)
		for i := range n {
			g.emitAt(opLoad, a, pieces[i], from.plus(done+8*i))
		}
		for i := range n {
			g.emitAt(opStore, a, reading(pieces[i]), to.plus(done+8*i))
		}
		done += n << a.shift()
	}
}
