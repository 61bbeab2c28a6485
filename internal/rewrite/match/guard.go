package match

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// maxLanes bounds the vectors whose constants may differ from lane to lane.
const maxLanes = 64

func (m *matcher) guardHolds(guard string) bool {
	for m.lane = 0; m.lane < max(m.lanes, 1); m.lane++ {
		for m.code = guard; m.code != ""; {
			if m.evaluate() == 0 {
				return false
			}
		}
	}
	return true
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// evaluate consumes an expression.
func (m *matcher) evaluate() uint64 {
	word, ref := Word(m.code[0]), m.code[1]
	m.code = m.code[2:]
	if word < Not {
		return m.leaf(word, ref)
	}
	x := m.evaluate()
	switch {
	case word < Both:
		return m.unary(word, ref, x)
	case word == Both && x == 0, word == Either && x != 0:
		m.code = m.code[ref:]
		return x
	case word <= Either:
		return m.evaluate()
	case word < If:
		t := m.typeOf(ref)
		return arithmetic(word, t, x, m.evaluate()) & t.Mask()
	}
	y := m.evaluate()
	switch z := m.evaluate(); {
	case word == Holds:
		return truth(rewrite.Holds(ir.Pred(x), m.typeOf(ref), y, z))
	case word == Always:
		result, decided := m.Facts().Decide(ir.Pred(x), ir.Value(y), ir.Value(z))
		return truth(result && decided)
	case x == 0:
		return z
	}
	return y
}

func (m *matcher) leaf(word Word, ref uint8) (x uint64) {
	switch word {
	case Literal:
		for i := range ref {
			x |= uint64(m.code[i]) << (8 * i)
		}
		m.code = m.code[ref:]
		return x
	case Lane:
		v := m.values[ref]
		if m.Op(v) == ir.OpAggregate {
			v = m.Arg(v, m.lane)
		}
		return m.Node(v).Aux
	case Aux:
		return uint64(m.terms[ref].aux)
	case Value:
		return uint64(m.values[ref])
	}
	switch t := m.typeOf(ref); word {
	case TypeOf:
		return uint64(t)
	case Width:
		return uint64(t.Bits())
	case Ones:
		return t.Mask()
	case SignBit:
		return rewrite.SignBit(t)
	case IsInt:
		return truth(t.IsInt())
	case IsFloat:
		return truth(t.IsFloat())
	case IsPointer:
		return truth(t.IsPtr())
	case IsVector:
		return truth(t.IsVector())
	default:
		return truth(m.Module.Layout.IsNativeInt(t.Bits()))
	}
}

func (m *matcher) unary(word Word, ref uint8, x uint64) uint64 {
	switch v := ir.Value(x); word {
	case Not:
		return x ^ 1
	case Extend:
		return uint64(rewrite.Signed(m.typeOf(ref), x))
	case TrailingZeros:
		return uint64(bits.TrailingZeros64(x))
	case Length:
		return uint64(bits.Len64(x))
	case OnesCount:
		return uint64(bits.OnesCount64(x))
	case Inverse:
		return uint64(ir.Pred(x).Inverse())
	case Swapped:
		return uint64(ir.Pred(x).Swapped())
	case ZeroBits:
		return m.Known(v).Zero
	case OneBits:
		return m.Known(v).One
	case SignBits:
		return uint64(analysis.SignBits(m.Func, v))
	case UnsignedMin, UnsignedMax:
		least, greatest := m.Facts().Of(v).Range.Unsigned()
		return [...]uint64{least, greatest}[word-UnsignedMin]
	case SignedMin, SignedMax:
		least, greatest := m.Facts().Of(v).Range.Signed()
		return uint64([...]int64{least, greatest}[word-SignedMin]) & m.Type(v).Mask()
	case NonZero:
		return truth(m.Facts().IsNonZero(v))
	case OneBitAtMost:
		return truth(m.Facts().HasOneBitAtMost(v))
	case LowOnes:
		return truth(m.IsLowMask(v))
	case Defined:
		return truth(analysis.IsDefined(m.Func, v))
	case Classes:
		return uint64(m.Facts().Classes(v))
	case Profit:
		return x | truth(m.IgnoreProfit)
	case IsLogic:
		return truth(m.Op(v).IsLogic())
	case IsConstant:
		return truth(m.IsConstant(v))
	case Extends:
		return truth(rewrite.ExtendsInRegister(m.typeOf(ref), x))
	default:
		return truth(m.IgnoreProfit || m.table.Tests[ref](m.Engine, v))
	}
}

func arithmetic(word Word, t ir.Type, x, y uint64) uint64 {
	if y&t.Mask() == 0 && word >= Div && word <= SignedRem {
		return 0
	}
	switch word {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Rem:
		return x % y
	case SignedDiv:
		return uint64(rewrite.Signed(t, x) / rewrite.Signed(t, y))
	case SignedRem:
		return uint64(rewrite.Signed(t, x) % rewrite.Signed(t, y))
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << y
	case Shr:
		return x >> y
	case SignedShr:
		return uint64(rewrite.Signed(t, x) >> y)
	case Equal:
		return truth(x == y)
	case Less:
		return truth(x < y)
	case SignedLess:
		return truth(rewrite.Signed(t, x) < rewrite.Signed(t, y))
	case MulFits:
		return truth(!apint.New(t.Bits(), x).UMulOverflows(apint.New(t.Bits(), y)))
	}
	return truth(!apint.New(t.Bits(), x).SMulOverflows(apint.New(t.Bits(), y)))
}
