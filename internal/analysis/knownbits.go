package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// Known says which bits of an integer are certainly zero and which certainly one, in every lane,
// unless the value is poison. Bits beyond the type's width are in neither set.
type Known struct{ Zero, One uint64 }

// Limits that keep a query's cost constant.
const (
	maxKnownDepth = 6
	maxKnownArms  = 4 // of a phi
)

// KnownBits returns what is known about v, in the IR or the DAG. Nothing is known about a value
// that is not an integer of at most 64 bits, or a vector of them.
func KnownBits(f *ir.Func, v ir.Value) Known { return knownBits(f, v, maxKnownDepth) }

// BitsAreZero reports whether every bit of v that mask selects is known to be zero.
func BitsAreZero(f *ir.Func, v ir.Value, mask uint64) bool {
	t := f.Type(v)
	return isNarrowInt(t) && mask&t.Mask()&^KnownBits(f, v).Zero == 0
}

// IsNonNegative reports whether v's sign bit is known to be zero.
func IsNonNegative(f *ir.Func, v ir.Value) bool {
	return BitsAreZero(f, v, ^(f.Type(v).Mask() >> 1))
}

// Max returns the greatest unsigned value of the given width that k allows. The least is k.One.
func (k Known) Max(width int) uint64 { return ^k.Zero & ir.LowBits(width) }

// SignedRange returns the least and the greatest signed value of the given width that k allows.
func (k Known) SignedRange(width int) (least, greatest int64) {
	sign := uint64(1) << (width - 1)
	return ir.SignExtend(k.One|sign&^k.Zero, width), ir.SignExtend(k.Max(width)&^(sign&^k.One), width)
}

// TrailingZeros returns how many of the low bits are known to be zero.
func (k Known) TrailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

// Bits returns the bits that are known either way.
func (k Known) Bits() uint64 { return k.Zero | k.One }

// And returns what is known about a value that both describe.
func (k Known) And(other Known) Known { return Known{k.Zero | other.Zero, k.One | other.One} }

// low keeps what is known about the n lowest bits.
func (k Known) low(n int) Known { return Known{k.Zero & ir.LowBits(n), k.One & ir.LowBits(n)} }

// either returns what is known about a value that k or other describes.
func (k Known) either(other Known) Known { return Known{k.Zero & other.Zero, k.One & other.One} }

func (k Known) not() Known { return Known{k.One, k.Zero} }

func (k Known) signExtended(from int) Known {
	return Known{uint64(ir.SignExtend(k.Zero, from)), uint64(ir.SignExtend(k.One, from))}
}

// atMost describes an unsigned value that does not exceed limit.
func atMost(limit uint64) Known { return Known{Zero: ^ir.LowBits(bits.Len64(limit))} }

func isNarrowInt(t ir.Type) bool { return t.IsInt() && t.Bits() <= 64 }

func knownBits(f *ir.Func, v ir.Value, depth int) Known {
	n := f.Node(v)
	if !isNarrowInt(n.Type) {
		return Known{}
	}
	var k Known
	switch {
	case n.Op == ir.OpConst:
		k = Known{^n.Aux, n.Aux}
	case n.Op == ir.OpLoad:
		if loaded := narrowLoadBits(n); loaded != 0 && !n.Mem().Has(ir.MemSigned) {
			k.Zero = ^ir.LowBits(loaded)
		}
	case depth > 0:
		k = knownResult(f, v, depth-1)
	}
	mask := n.Type.Mask()
	return Known{k.Zero & mask, k.One & mask}
}

// narrowLoadBits returns how many bits a load reads if it extends them to a scalar, or else 0.
func narrowLoadBits(n *ir.Node) int {
	if loaded := 8 * n.Mem().Size(); loaded < n.Type.Bits() && !n.Type.IsVector() {
		return loaded
	}
	return 0
}

// knownResult may leave anything in the bits beyond v's width.
func knownResult(f *ir.Func, v ir.Value, depth int) Known {
	n, args := f.Node(v), f.Args(v)
	width := n.Type.Bits()
	arg := func(i int) Known { return knownBits(f, args[i], depth) }
	switch n.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpURem, ir.OpShl, ir.OpLShr, ir.OpAShr,
		ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax, ir.OpMulHiU:
		return knownArithmetic(n.Op, arg(0), arg(1), width)
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpBSwap, ir.OpBitReverse, ir.OpAbs:
		return knownUnary(n.Op, arg(0), f.Type(args[0]).Bits())
	case ir.OpFShl, ir.OpFShr:
		if left, ok := FunnelAmount(f, v); ok {
			x, y := arg(0), arg(1)
			return Known{x.Zero<<left | y.Zero>>(width-left), x.One<<left | y.One>>(width-left)}
		}
	case ir.OpSplat:
		return arg(0)
	case ir.OpExtractElement: // the DAG zero-extends a narrow lane
		return knownUnary(ir.OpZExt, arg(0), f.Type(args[0]).Bits())
	case ir.OpSExtInReg:
		return arg(0).signExtended(int(n.Aux))
	case ir.OpCtpop, ir.OpCtlz, ir.OpCttz:
		return atMost(uint64(width))
	case ir.OpMoveMask:
		return atMost(ir.LowBits(f.Type(args[0]).Lanes()))
	case ir.OpSelect:
		return knownInAll(f, args[1:], depth)
	case ir.OpShuffle:
		if f.Op(args[1]) == ir.OpPoison {
			return arg(0)
		}
		return knownInAll(f, args, depth)
	case ir.OpAggregate:
		return knownInAll(f, args, 0)
	case ir.OpPhi:
		if len(args) > 0 && len(args) <= maxKnownArms {
			return knownInAll(f, args, min(depth, 1))
		}
	}
	return Known{}
}

func knownUnary(op ir.Op, x Known, from int) Known {
	switch op {
	case ir.OpTrunc:
		return x
	case ir.OpZExt:
		return Known{x.Zero | ^ir.LowBits(from), x.One}
	case ir.OpSExt:
		return x.signExtended(from)
	case ir.OpBSwap:
		return Known{bits.ReverseBytes64(x.Zero) >> (64 - from), bits.ReverseBytes64(x.One) >> (64 - from)}
	case ir.OpBitReverse:
		return Known{bits.Reverse64(x.Zero) >> (64 - from), bits.Reverse64(x.One) >> (64 - from)}
	case ir.OpAbs:
		return x.low(x.TrailingZeros() + 1)
	}
	return Known{}
}

func knownInAll(f *ir.Func, values []ir.Value, depth int) Known {
	k := Known{^uint64(0), ^uint64(0)}
	for _, v := range values {
		if k = k.either(knownBits(f, v, depth)); k == (Known{}) {
			break
		}
	}
	return k
}

func knownArithmetic(op ir.Op, x, y Known, width int) Known {
	maxX, maxY := x.Max(width), y.Max(width)
	switch op {
	case ir.OpAnd:
		return Known{x.Zero | y.Zero, x.One & y.One}
	case ir.OpOr:
		return Known{x.Zero & y.Zero, x.One | y.One}
	case ir.OpXor:
		return Known{x.Zero&y.Zero | x.One&y.One, x.Zero&y.One | x.One&y.Zero}
	case ir.OpAdd:
		return knownSum(x, y, 0)
	case ir.OpSub:
		return knownSum(x, y.not(), 1)
	case ir.OpMul:
		product := x.One * y.One
		k := Known{^product, product}.low(bits.TrailingZeros64(^(x.Bits() & y.Bits())))
		k.Zero |= ir.LowBits(x.TrailingZeros() + y.TrailingZeros())
		if high, low := bits.Mul64(maxX, maxY); high == 0 {
			k.Zero |= atMost(low).Zero
		}
		return k
	case ir.OpMulHiU:
		return atMost(ir.LowBits(max(bits.Len64(maxX)+bits.Len64(maxY)-width, 0)))
	case ir.OpUDiv:
		return atMost(maxX / max(y.One, 1))
	case ir.OpURem:
		return atMost(min(maxX, maxY-1)).And(x.low(y.TrailingZeros()))
	case ir.OpSRem:
		return x.low(y.TrailingZeros())
	case ir.OpUMin:
		return atMost(min(maxX, maxY)).And(x.either(y))
	case ir.OpSMax:
		return x.either(y).And(Known{Zero: (x.Zero | y.Zero) & (1 << (width - 1))})
	case ir.OpUMax, ir.OpSMin:
		return x.either(y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return knownShift(op, x, y, width)
	}
	return Known{}
}

// knownSum compares the greatest sum with the least: a carry is known where both agree on it.
func knownSum(x, y Known, carry uint64) Known {
	greatest, least := ^x.Zero+^y.Zero+carry, x.One+y.One+carry
	sameCarry := ^(greatest ^ x.Zero ^ y.Zero) | (least ^ x.One ^ y.One)
	known := (x.Zero | x.One) & (y.Zero | y.One) & sameCarry
	return Known{^least & known, least & known}
}

func knownShift(op ir.Op, x, amount Known, width int) Known {
	least := amount.One
	if least >= uint64(width) {
		return Known{}
	}
	if greatest := amount.Max(width); greatest != least && greatest-least < 8 {
		k := Known{^uint64(0), ^uint64(0)}
		for n := least; n <= greatest && n < uint64(width); n++ {
			if n&amount.Zero == 0 && n&least == least {
				k = k.either(knownShift(op, x, Known{^n, n}, width))
			}
		}
		return k
	} else if greatest != least {
		// Only the run of zeros at the end that fills up survives every amount.
		if op == ir.OpShl {
			x = Known{Zero: ir.LowBits(x.TrailingZeros())}
		} else {
			x = Known{Zero: atMost(x.Max(width)).Zero & ir.LowBits(width)}
		}
	}
	switch op {
	case ir.OpShl:
		return Known{x.Zero<<least | ir.LowBits(int(least)), x.One << least}
	case ir.OpLShr:
		return Known{^(x.Max(width) >> least), x.One >> least}
	}
	return Known{x.Zero >> least, x.One >> least}.signExtended(width - int(least))
}
