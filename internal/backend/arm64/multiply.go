package arm64

import (
	"math"
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

func isPowerOfTwo(x uint64) bool { return bits.OnesCount64(x) == 1 }

func (g *generator) selectMul(v ir.Value) {
	if c, ok := g.ConstInt(g.Arg(v, 1)); ok && g.multiplyByShifts(v, g.Arg(v, 0), c) {
		return
	}
	if x, y, signed, ok := g.narrowFactors(v); ok {
		g.emit(either(signed, isa.SMULL, isa.UMULL), g.def(v), x, y)
	} else {
		g.selectDirect(v, isa.MUL)
	}
}

// multiplyByShifts selects x * c with one or two shifts and adds, which are quicker than a multiply.
func (g *generator) multiplyByShifts(v, x ir.Value, c int64) bool {
	t, zeros := g.Type(v), bits.TrailingZeros64(uint64(c))
	odd := uint64(c >> zeros)
	shifted := func(power uint64) mir.Operand { return modified(g.use(x), isa.ByLSL, bits.TrailingZeros64(power)) }
	switch {
	case c == 0 || c == 1 || c == -1 || c == ir.SignExtend(1<<(t.Bits()-1), t.Bits())+1:
		return false
	case zeros == 0 && isPowerOfTwo(odd-1):
		g.emit(isa.ADD, g.def(v), g.use(x), shifted(odd-1))
	case zeros == 0 && isPowerOfTwo(1-odd):
		g.emit(isa.SUB, g.def(v), g.use(x), shifted(1-odd))
	case isPowerOfTwo(uint64(-c)):
		g.emit(isa.NEG, g.def(v), shifted(uint64(-c)))
	case g.inLoop() || g.folds(x, ir.OpSExt) || g.folds(x, ir.OpZExt):
		return false // the constant is made once, or the multiply absorbs the extension
	case zeros == 0 && isPowerOfTwo(odd+1):
		g.emit(isa.SUB, g.def(v), g.compute(isa.LSL, g.temp(t), g.use(x), number(bits.TrailingZeros64(odd+1))), g.use(x))
	case isPowerOfTwo(odd - 1):
		g.emit(isa.LSL, g.def(v), g.compute(isa.ADD, g.temp(t), g.use(x), shifted(odd-1)), number(zeros))
	default:
		return false
	}
	return true
}

// accumulateProduct selects sum + product or sum - product, given madd or msub.
func (g *generator) accumulateProduct(v ir.Value, row mc.Opcode, product, sum ir.Value) bool {
	if !g.folds(product, ir.OpMul) {
		return false
	}
	if c, ok := g.constantArg(product, 1); ok && isPowerOfTwo(c-1) && !g.inLoop() {
		return false // two adds need no constant
	}
	x, y, signed, narrow := g.narrowFactors(product)
	switch {
	case !narrow:
		x, y = g.use(g.Arg(product, 0)), g.use(g.Arg(product, 1))
	case row == isa.MADD:
		row = either(signed, isa.SMADDL, isa.UMADDL)
	default:
		row = either(signed, isa.SMSUBL, isa.UMSUBL)
	}
	g.emit(row, g.def(v), x, y, g.useOrZero(sum))
	return true
}

// narrowFactors returns the factors of an i64 product as W registers, if that saves an extension.
func (g *generator) narrowFactors(product ir.Value) (x, y mir.Operand, signed, ok bool) {
	if g.Type(product) != ir.I64 {
		return x, y, false, false
	}
	a, b := g.Arg(product, 0), g.Arg(product, 1)
	for _, signed := range [...]bool{false, true} {
		narrowA, narrowB := g.beforeExtension(a, signed), g.beforeExtension(b, signed)
		if (narrowA != a || narrowB != b) && g.fitsWord(a, signed) && g.fitsWord(b, signed) {
			return as(g.Use(narrowA), isa.RegW), as(g.Use(narrowB), isa.RegW), signed, true
		}
	}
	return x, y, false, false
}

// beforeExtension returns what v extends from 32 bits, or else v.
func (g *generator) beforeExtension(v ir.Value, signed bool) ir.Value {
	n := g.Node(v)
	if n.Op == either(signed, ir.OpSExt, ir.OpZExt) && g.Type(g.Arg(v, 0)) == ir.I32 || signed && n.Op == ir.OpSExtInReg && n.Aux == 32 {
		return g.Arg(v, 0)
	}
	if x, c, ok := g.withConstant(v, ir.OpAnd); ok && !signed && c == math.MaxUint32 {
		return x
	}
	return v
}

func (g *generator) fitsWord(v ir.Value, signed bool) bool {
	if signed {
		return analysis.SignBits(&g.Func, v) > 32
	}
	return analysis.BitsAreZero(&g.Func, v, math.MaxUint32<<32)
}
