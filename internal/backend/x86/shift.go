package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// countBits looks through whatever leaves unchanged the bits of a count that a shift of width w reads.
func (g *generator) countBits(count ir.Value, w width) ir.Value {
	needed := uint64(w.bits() - 1)
	for range maxSumDepth {
		switch n := g.Node(count); n.Op {
		case ir.OpZExt, ir.OpSExt, ir.OpTrunc:
			if g.Type(g.Arg(count, 0)) == ir.I1 {
				return count
			}
		case ir.OpSExtInReg:
		case ir.OpAnd:
			if mask, ok := g.ConstBits(g.Arg(count, 1)); !ok || mask&needed != needed {
				return count
			}
		case ir.OpAdd:
			if c, ok := g.ConstBits(g.Arg(count, 1)); !ok || c&needed != 0 {
				return count
			}
		default:
			return count
		}
		if !g.HasOneUse(count) && g.Needed(count) {
			return count
		}
		count = g.Arg(count, 0)
	}
	return count
}

// variableCount returns a register whose low bits are those of a shift's count.
func (g *generator) variableCount(count ir.Value, w width) input {
	count = g.countBits(count, w)
	if g.Op(count) == ir.OpSub && g.CanFold(count) {
		// The processor takes the count modulo the width, so width - n is -n.
		if c, ok := g.ConstBits(g.Arg(count, 0)); ok && c != 0 && c%uint64(w.bits()) == 0 {
			return g.compute(opNeg, ir.I32, g.consume(g.countBits(g.Arg(count, 1), w)))
		}
	}
	return g.use(count)
}

// shiftCount returns a count as an immediate or in cl.
func (g *generator) shiftCount(count ir.Value, w width) input {
	if c, ok := g.ConstBits(count); ok {
		return imm(int64(c % uint64(w.bits())))
	}
	return g.variableCount(count, w).fixed(rcx)
}

func (g *generator) selectShift(v ir.Value) {
	n, x, count := g.Node(v), g.Arg(v, 0), g.Arg(v, 1)
	op, w := integerOps[n.Op], widthOf(n.Type)
	switch c, isConstant := g.ConstBits(count); {
	case !isConstant && g.has(featureBMI2):
		op = [...]mir.Opcode{opShlx, opShrx, opSarx}[n.Op-ir.OpShl]
		g.emit(op, w, g.Reg(v), g.regOrMem(x, w), g.variableCount(count, w))
	case isConstant && op == opShl && c >= 1 && c <= 3:
		g.emitUntied(op, w, g.Reg(v), g.use(x), imm(int64(c)))
	case isConstant && op == opShr && c < 32 && w == w64 && g.narrowed(x).width == w32 && !g.narrowed(x).signed:
		g.emit(op, w32, g.Reg(v), g.consume(g.narrowed(x).value), g.shiftCount(count, w32))
	case isConstant && op == opShl && c >= 32 && w == w64:
		g.emit(op, w, g.Reg(v), g.consume(g.lowBytes(x, w32)), g.shiftCount(count, w))
	default:
		g.emit(op, w, g.Reg(v), g.consume(x), g.shiftCount(count, w))
	}
}

func (g *generator) selectFunnelShift(v ir.Value) {
	w, high, low, count := widthOf(g.Type(v)), g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	left := g.Op(v) == ir.OpFShl
	switch c, isConstant := g.ConstBits(count); {
	case high == low && isConstant && g.has(featureBMI2):
		if left {
			c = -c
		}
		g.emit(opRorx, w, g.Reg(v), g.use(high), imm(int64(c%uint64(w.bits()))))
	case high == low && left:
		g.emit(opRol, w, g.Reg(v), g.consume(high), g.shiftCount(count, w))
	case high == low:
		g.emit(opRor, w, g.Reg(v), g.consume(high), g.shiftCount(count, w))
	case left:
		g.emit(opShld, w, g.Reg(v), g.consume(high), g.use(low), g.shiftCount(count, w))
	default:
		g.emit(opShrd, w, g.Reg(v), g.consume(low), g.use(high), g.shiftCount(count, w))
	}
}

func (g *generator) selectByteSwap(v ir.Value) {
	w, x := widthOf(g.Type(v)), g.Arg(v, 0)
	if g.has(featureMOVBE) && g.canRead(x, w) {
		g.emit(opMovbe, w, g.Reg(v), g.accessed(x))
	} else {
		g.emit(opBswap, w, g.Reg(v), g.consume(x))
	}
}

// selectCountZeros selects ctlz and cttz. For an input of zero, bsr and bsf leave their result
// register alone, so the answer is put there first.
func (g *generator) selectCountZeros(v ir.Value) {
	n, x := g.Node(v), g.Arg(v, 0)
	t, bits := n.Type, uint64(n.Type.Bits())
	scan := func(op mir.Opcode, result mir.VReg, ifZero uint64) {
		if n.Flags.Has(ir.ZeroPoison) {
			g.emitUntied(op, widthOf(t), result, g.use(x), g.use(x))
		} else {
			g.emit(op, widthOf(t), result, g.consume(g.Const(t, ifZero)), g.regOrMem(x, widthOf(t)))
		}
	}
	switch {
	case n.Op == ir.OpCttz && g.has(featureBMI):
		g.applyToArgs(opTzcnt, v)
	case n.Op == ir.OpCttz:
		scan(opBsf, g.Reg(v), bits)
	case g.has(featureLZCNT):
		g.applyToArgs(opLzcnt, v)
	default:
		position := g.Temp(t)
		scan(opBsr, position, 2*bits-1)
		g.emit(opXor, w32, g.Reg(v), reg(position), imm(int64(bits-1)))
	}
}

// selectHighestBit selects ctlz(x) ^ (width-1), the position of the highest set bit, as bsr.
func (g *generator) selectHighestBit(v ir.Value) bool {
	count := g.Arg(v, 0)
	if g.Op(count) == ir.OpTrunc && g.HasOneUse(count) && g.Type(count) != ir.I1 {
		count = g.Arg(count, 0)
	}
	n := g.Node(count)
	if n.Op != ir.OpCtlz || !n.Flags.Has(ir.ZeroPoison) || !g.CanFold(count) || g.has(featureLZCNT) ||
		!g.isConst(g.Arg(v, 1), int64(n.Type.Bits()-1)) {
		return false
	}
	x := g.use(g.Arg(count, 0))
	g.emitUntied(opBsr, widthOf(n.Type), g.Reg(v), x, x)
	return true
}
