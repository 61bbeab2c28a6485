package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// This file selects what changes the width of lanes. It names only the rows that work on low halves;
// the fuser finds those for upper halves, and those that accumulate.

// half is the low 64 bits of a vector, which the long instructions extend as they read.
type half struct {
	source ir.Value
	signed bool
}

// The long operations.
var (
	addl, subl = bySign{isa.SADDL, isa.UADDL}, bySign{isa.SSUBL, isa.USUBL}
	addw, subw = bySign{isa.SADDW, isa.UADDW}, bySign{isa.SSUBW, isa.USUBW}
	mull, shll = bySign{isa.SMULL, isa.UMULL}, bySign{isa.SSHLL, isa.USHLL}
	abdl       = bySign{isa.SABDL, isa.UABDL}
)

func (g *generator) useLowHalf(v ir.Value) mir.Operand {
	return as(g.Use(v), isa.Vector(g.Type(v).Bits(), 64))
}

// halfOf reports whether v is half a vector with its lanes extended to twice their width.
func (g *generator) halfOf(v ir.Value) (half, bool) {
	if !isDoubling(&g.Func, v) {
		return half{}, false
	}
	return half{g.Arg(v, 0), g.Op(v) == ir.OpSExt}, true
}

func isDoubling(dag *ir.Func, v ir.Value) bool {
	op := dag.Op(v)
	return (op == ir.OpZExt || op == ir.OpSExt) && dag.Type(v).Bits() == 2*dag.Type(dag.Arg(v, 0)).Bits()
}

// selectLong selects v with a long instruction, such as umull, if both arguments of the operation are extended alike.
func (g *generator) selectLong(v ir.Value, long bySign, operation ir.Value) bool {
	x, ok := g.halfOf(g.Arg(operation, 0))
	if !ok {
		return false
	}
	y, other := g.Arg(operation, 1), half{}
	if c, constant := g.splatBits(y); constant && g.Op(operation) == ir.OpMul {
		narrow := g.Type(x.source)
		ok = c == either(x.signed, uint64(ir.SignExtend(c, narrow.Bits()))&g.Type(y).Mask(), c&narrow.Mask())
		other = half{g.Const(narrow, c), x.signed}
	} else {
		other, ok = g.halfOf(y)
	}
	if !ok || other.signed != x.signed {
		return false
	}
	g.emit(long.of(x.signed), g.def(v), g.useLowHalf(x.source), g.useLowHalf(other.source))
	return true
}

// selectHighProduct takes the high halves of the long products.
func (g *generator) selectHighProduct(v ir.Value) {
	x, y, t := g.Arg(v, 0), g.Arg(v, 1), g.Type(v)
	row, wide := mull.of(g.Op(v) == ir.OpMulHiS), isa.Vector(2*t.Bits(), 128)
	low := g.compute(row, as(g.temp(t), wide), g.useLowHalf(x), g.useLowHalf(y))
	if g.needsOnlyLowHalf(v) {
		g.emit(isa.SHRN, as(g.Def(v), isa.Vector(t.Bits(), 64)), low, number(t.Bits()))
		return
	}
	row, _ = isa.Upper(row)
	high := g.compute(row, as(g.temp(t), wide), g.use(x), g.use(y))
	g.emit(isa.UZP2, g.def(v), as(low, shapeFor(t)), as(high, shapeFor(t)))
}

// selectVectorCast converts lanes of equal width, or doubles or halves their width.
func (g *generator) selectVectorCast(v ir.Value) {
	switch op, x, t := g.Op(v), g.Arg(v, 0), g.Type(v); op {
	case ir.OpZExt, ir.OpSExt:
		g.emit(shll.of(op == ir.OpSExt), g.def(v), g.useLowHalf(x), number(0))
	case ir.OpFPExt:
		g.emit(isa.FCVTL, g.def(v), g.useLowHalf(x))
	case ir.OpFPTrunc:
		wide := g.use(x)
		if g.Type(x).Bits() > 2*t.Bits() { // rounding to odd first leaves the second rounding right
			wide = as(g.compute(isa.FCVTXN, as(g.temp(t), isa.Vec2S), wide), isa.Vec4S)
		}
		g.emit(either(t.Elem() == ir.BFloat, isa.BFCVTN, isa.FCVTN), as(g.Def(v), isa.Vector(t.Bits(), 64)), wide)
	case ir.OpSIToFP, ir.OpUIToFP:
		g.selectDirect(v, either(op == ir.OpSIToFP, isa.SCVTF, isa.UCVTF))
	default:
		g.selectToInteger(v)
	}
}

// narrowing is how the lanes of one vector come to half their width.
type narrowing struct {
	row    mc.Opcode
	source ir.Value
	shift  int
}

// narrowingOf finds the shift or the clamp that truncating v to lanes of the given width can absorb.
func (g *generator) narrowingOf(v ir.Value, width int) narrowing {
	bounded := func(x ir.Value, op ir.Op, bound int64) ir.Value {
		inner, c, ok := g.withConstant(x, op)
		return either(ok && g.CanFold(x) && ir.SignExtend(c, 2*width) == bound, inner, ir.NoValue)
	}
	clamped := func(low, high int64) ir.Value {
		return max(bounded(bounded(v, ir.OpSMin, high), ir.OpSMax, low), bounded(bounded(v, ir.OpSMax, low), ir.OpSMin, high))
	}
	most := int64(ir.LowBits(width))
	if x := clamped(^(most >> 1), most>>1); x != ir.NoValue {
		return narrowing{row: isa.SQXTN, source: x}
	}
	if x := max(clamped(0, most), bounded(bounded(v, ir.OpUMin, most), ir.OpSMax, 0)); x != ir.NoValue {
		return narrowing{row: isa.SQXTUN, source: x}
	}
	if x := bounded(v, ir.OpUMin, most); x != ir.NoValue {
		return narrowing{row: isa.UQXTN, source: x}
	}
	if op := g.Op(v); (op == ir.OpLShr || op == ir.OpAShr) && g.CanFold(v) {
		if x, amount, ok := g.shiftOf(v, op); ok && amount > 0 && amount <= width {
			if sum, c, ok := g.withConstant(x, ir.OpAdd); ok && c == 1<<(amount-1) && g.CanFold(x) {
				return narrowing{isa.RSHRN, sum, amount}
			}
			return narrowing{isa.SHRN, x, amount}
		}
	}
	return narrowing{row: isa.XTN, source: v}
}

// selectNarrow truncates the lanes of one or two vectors, or saturates them.
func (g *generator) selectNarrow(v ir.Value) {
	t, args := g.Type(v), g.Args(v)
	var halves [2]narrowing
	for i, arg := range args {
		halves[i] = g.narrowingOf(arg, t.Bits())
		if g.Op(v) != ir.OpNarrow {
			halves[i] = narrowing{row: either(g.Op(v) == ir.OpNarrowSatS, isa.SQXTN, isa.SQXTUN), source: arg}
		}
	}
	inputs := func(n narrowing) []mir.Operand {
		return []mir.Operand{g.use(n.source), number(n.shift)}[:either(n.shift == 0, 1, 2)]
	}
	low, high, whole := halves[0], halves[1], shapeFor(t)
	isCheap := func(n narrowing) bool { return n.row == isa.XTN || n.row == isa.SHRN }
	switch {
	case g.IsUndefined(args[1]) || g.needsOnlyLowHalf(v):
		g.compute(low.row, as(g.Def(v), isa.Vector(t.Bits(), 64)), inputs(low)...)
	case isCheap(low) && isCheap(high) && low.shift == t.Bits() && high.shift == t.Bits():
		g.emit(isa.UZP2, g.def(v), as(g.Use(low.source), whole), as(g.Use(high.source), whole))
	case isCheap(low) && isCheap(high) && (low.shift == 0 || high.shift == 0):
		g.emit(isa.UZP1, g.def(v), as(g.Use(args[0]), whole), as(g.Use(args[1]), whole))
	default:
		first := g.compute(low.row, as(g.temp(t), isa.Vector(t.Bits(), 64)), inputs(low)...)
		row, _ := isa.Upper(high.row)
		g.update(row, g.def(v), first, inputs(high)...)
	}
}

// addPairs computes v by adding neighbouring unsigned lanes of the given width, until they are as wide as its own.
func (g *generator) addPairs(v ir.Value, lanes mir.Operand, width int) {
	for t := g.Type(v); width < t.Bits(); width *= 2 {
		lanes = g.compute(isa.UADDLP, as(g.temp(t), isa.Vector(2*width, 128)), lanes)
	}
	g.Alias(v, lanes.VReg())
}
