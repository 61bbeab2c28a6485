package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

func (g *generator) selectLoad(v ir.Value) {
	mem := g.Node(v).Mem()
	if slot, ok := g.wordOnStack(g.Arg(v, 0), g.Type(v), mem); ok {
		g.Emit(opMov, uint64(width(mem.Size()).shape()|withAddress(1)), g.Def(v), mir.InSlot(slot, 0))
		return
	}
	g.load(g.Reg(v), g.Type(v), g.accessed(v), mem)
}

// wordOnStack returns the slot at whose start an access moves the whole of a general register. Half of
// unoptimised code is such moves, which need none of the choices that others do.
func (g *generator) wordOnStack(address ir.Value, t ir.Type, mem ir.Mem) (mir.SlotID, bool) {
	n := g.Node(address)
	isWord := t == ir.I64 && mem.Size() == 8 || t == ir.I32 && mem.Size() == 4
	return mir.SlotID(n.Aux), n.Op == ir.OpSlot && isWord && mem.Space() == 0 && !mem.Has(ir.MemNonTemporal) && !g.hugeFrame
}

// load reads mem.Size bytes into a register of type t, extending them as mem says.
func (g *generator) load(result mir.VReg, t ir.Type, from input, mem ir.Mem) {
	size := width(mem.Size())
	switch {
	case isGeneral(t):
		g.extend(result, widthOf(t), from, size, mem.Has(ir.MemSigned))
	case size == w8 || size == w16 && t.IsVector():
		narrow := g.Temp(ir.I32)
		g.extend(narrow, w32, from, size, false)
		g.emit(opMovd, w128, result, reg(narrow))
	case size == w16:
		g.emit(opPinsrw, w128, result, g.zeroVector(t), from, imm(0))
	case size == w80:
		// Two loads that match the two stores of an fstpt can be forwarded from them.
		g.emit(opPinsrw, w128, result, g.compute(opMovsd, t, from), from.plus(8), imm(4))
	default:
		g.emit(vectorMove(size, mem.Align()), size, result, from)
	}
}

// extend widens the low bytes of a register or memory to a result of width w.
func (g *generator) extend(result mir.VReg, w width, from input, size width, signed bool) {
	op := opMov
	switch {
	case size >= w:
	case signed:
		op = [...]mir.Opcode{w8: opMovsb, w16: opMovsw, w32: opMovsl}[size]
	default:
		op, w = [...]mir.Opcode{w8: opMovzb, w16: opMovzw, w32: opMov}[size], w32
	}
	g.emit(op, w, result, from)
}

// vectorMove returns the instruction that moves 4 to 32 bytes between memory and a vector register.
func vectorMove(size width, align ir.Align) mir.Opcode {
	switch {
	case size == w32:
		return opMovss
	case size == w64:
		return opMovsd
	case align.Bytes() >= uint64(size):
		return opMovaps
	}
	return opMovups
}

// store writes the low mem.Size bytes of a register of type t, or of an immediate.
func (g *generator) store(to, x input, t ir.Type, mem ir.Mem) {
	switch size := width(mem.Size()); {
	case isGeneral(t) && mem.Has(ir.MemNonTemporal) && size >= w32 && !x.isImm():
		g.emit(opMovnti, size, mir.NoVReg, to, x)
	case isGeneral(t):
		g.emit(opMov, size, mir.NoVReg, to, x)
	case size <= w16:
		g.emit(opMov, size, mir.NoVReg, to, g.compute(opMovdOut, ir.I32, x))
	case size == w80:
		g.emit(opMovsd, w64, mir.NoVReg, to, x)
		g.emit(opMov, w16, mir.NoVReg, to.plus(8), g.compute(opPextrw, ir.I32, x, imm(4)))
	default:
		op := vectorMove(size, mem.Align())
		if op == opMovaps && mem.Has(ir.MemNonTemporal) {
			op = opMovntps
		}
		g.emit(op, size, mir.NoVReg, to, x)
	}
}

// storeValue is store for a value of the DAG, which need not be in a register.
func (g *generator) storeValue(to input, x ir.Value, mem ir.Mem) {
	size, t := width(mem.Size()), g.Type(x)
	switch {
	case t == ir.FP80 && g.prefersX87(x):
		g.pushX87(x, 0)
		g.emit(opFstpt, w80, mir.NoVReg, to)
		return
	case size <= w64 && (!t.IsVector() || g.IsZero(x)):
		if c, ok := g.immediate(x, size); ok {
			g.emit(opMov, size, mir.NoVReg, to, imm(c))
			return
		}
		if g.Op(x) == ir.OpConst && t == ir.Double {
			x, t = g.Const(ir.I64, g.Node(x).Aux), ir.I64
		}
	}
	if g.Op(x) == ir.OpExtractElement && g.Local(x) && !mem.Has(ir.MemNonTemporal) && !g.evex && g.storeLane(to, x, size) {
		return
	}
	if g.Op(x) == ir.OpBitcast && g.HasOneUse(x) && size >= w32 && size <= w64 {
		x = g.Arg(x, 0)
		t = g.Type(x)
	}
	g.store(to, g.use(x), t, mem)
}

func (g *generator) selectStore(v ir.Value) {
	x, mem := g.Arg(v, 0), g.Node(v).Mem()
	size := width(mem.Size())
	if mem.Ordering() == ir.SeqCst {
		g.emit(opXchg, size, g.Temp(ir.I64), g.consume(x), g.accessed(v))
		return
	}
	foldsNothing := g.Op(x) == ir.OpLoad || g.Op(x) == ir.OpParam || g.Op(x) == ir.OpResult
	if slot, ok := g.wordOnStack(g.Arg(v, 1), g.Type(x), mem); ok && foldsNothing {
		g.Emit(opMov, uint64(size.shape()|withAddress(0)), mir.InSlot(slot, 0), g.Use(x))
		return
	}
	if isGeneral(g.Type(x)) {
		x = g.lowBytes(x, size)
		if mem.IsSimple() && g.Local(x) && (g.selectUpdate(v, x) || g.selectComputedStore(v, x)) {
			return
		}
	}
	g.storeValue(g.accessed(v), x, mem)
}

// lowBytes looks through the operations that leave the low w bytes of the integer v as they are.
// It stops at a node with other users, which is in a register anyway.
func (g *generator) lowBytes(v ir.Value, w width) ir.Value {
	for g.HasOneUse(v) {
		switch n := g.Node(v); n.Op {
		case ir.OpTrunc:
			if n.Type == ir.I1 {
				return v
			}
		case ir.OpZExt, ir.OpSExt:
			if from := g.Type(g.Arg(v, 0)); from.Bits() < w.bits() && (n.Op != ir.OpZExt || from != ir.I1) {
				return v
			}
		case ir.OpSExtInReg:
			if int(n.Aux) < w.bits() {
				return v
			}
		case ir.OpAnd:
			if mask, ok := g.ConstBits(g.Arg(v, 1)); !ok || ^mask&ir.LowBits(w.bits()) != 0 {
				return v
			}
		default:
			return v
		}
		v = g.Arg(v, 0)
	}
	return v
}

// selectUpdate selects a store of x as a read-modify-write, if x is computed from what was there.
func (g *generator) selectUpdate(store, x ir.Value) bool {
	n, size := g.Node(x), width(g.Node(store).Mem().Size())
	op := integerOps[min(n.Op, ir.OpFAdd)]
	if op == mir.Nop || op == opImul || n.Type == ir.I1 {
		return false
	}
	isOld := func(v ir.Value) bool {
		v = g.lowBytes(v, size)
		return g.canRead(v, size) && g.Arg(v, 0) == g.Arg(store, 1) && g.Node(v).Mem().Space() == g.Node(store).Mem().Space()
	}
	old, other := g.Arg(x, 0), g.Arg(x, 1)
	switch {
	case isOld(old):
	case n.Op.IsCommutative() && isOld(other):
		other = old
	case n.Op == ir.OpSub && g.IsZero(old) && isOld(other):
		g.emit(opNeg, size, mir.NoVReg, g.accessed(store))
		return true
	default:
		return false
	}
	if n.Op.IsShift() {
		if size != widthOf(n.Type) || !g.IsConstant(other) {
			return false
		}
		g.emit(op, size, mir.NoVReg, g.accessed(store), g.shiftCount(other, size))
		return true
	}
	g.emit(op, size, mir.NoVReg, g.accessed(store), g.regOrImm(g.lowBytes(other, size), size))
	return true
}

// selectComputedStore uses the instructions that can put their result straight into memory.
func (g *generator) selectComputedStore(store, x ir.Value) bool {
	size := width(g.Node(store).Mem().Size())
	switch op := g.Op(x); {
	case op == ir.OpBSwap && g.has(featureMOVBE) && size == widthOf(g.Type(x)):
		g.emit(opMovbe, size, mir.NoVReg, g.accessed(store), g.use(g.Arg(x, 0)))
	case op == ir.OpICmp && size == w8:
		test := g.compareIntegers(x, false)
		g.emitTested(opSet, w8, mir.NoVReg, &test, g.accessed(store))
	default:
		return false
	}
	return true
}

// maxInlineCopy is the size of the largest argument that is copied without rep movsb.
const maxInlineCopy = 256

// copyBytes copies memory without a call, since it runs while another call's arguments are laid out.
func (g *generator) copyBytes(to, from input, size uint64) {
	if size > maxInlineCopy {
		count := g.consume(g.Const(ir.I64, size))
		target, source := g.compute(opLea, ir.I64, to), g.compute(opLea, ir.I64, from)
		g.emitPrefixed(prefixRep, opMovsbString, 0, target.fixed(rdi), source.fixed(rsi), count.fixed(rcx)).Clobbers = mir.SetOf(rdi, rsi, rcx)
		return
	}
	for done := uint64(0); done < size; {
		unit, t := uint64(16), ir.Vector(2, ir.I64)
		for unit > size-done || unit == 16 && !g.usesVectors {
			unit, t = unit/2, ir.I64
		}
		piece, mem := g.Temp(t), ir.Mem(0).WithSize(int(unit))
		g.load(piece, t, from.plus(int64(done)), mem)
		g.store(to.plus(int64(done)), reg(piece), t, mem)
		done += unit
	}
}
