package analysis

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
)

// SignBits returns how many of the high bits of v, in every lane, are known to equal its sign
// bit. The answer is at least 1.
func SignBits(f *ir.Func, v ir.Value) int { return signBits(f, v, maxKnownDepth) }

func signBits(f *ir.Func, v ir.Value, depth int) int {
	n := f.Node(v)
	if !isNarrowInt(n.Type) {
		return 1
	}
	width := n.Type.Bits()
	if n.Op == ir.OpLoad && n.Mem().Has(ir.MemSigned) && narrowLoadBits(n) != 0 {
		return width - narrowLoadBits(n) + 1
	}
	if depth > 0 {
		if count := signBitsOfResult(f, v, depth-1); count > 1 {
			return min(count, width)
		}
	}
	// Known bits are asked for shallowly, or the two walks would multiply.
	if depth < maxKnownDepth {
		depth = min(depth, 1)
	}
	k := knownBits(f, v, depth)
	return max(1, bits.LeadingZeros64(^(k.Zero << (64 - width))), bits.LeadingZeros64(^(k.One << (64 - width))))
}

func signBitsOfResult(f *ir.Func, v ir.Value, depth int) int {
	n, args := f.Node(v), f.Args(v)
	width := n.Type.Bits()
	switch n.Op {
	case ir.OpMaskCmp:
		return width
	case ir.OpSExt, ir.OpTrunc:
		return signBits(f, args[0], depth) + width - f.Type(args[0]).Bits()
	case ir.OpSExtInReg:
		return max(width-int(n.Aux)+1, signBits(f, args[0], depth))
	case ir.OpAShr:
		return signBits(f, args[0], depth) + int(min(knownBits(f, args[1], 0).One, 64))
	case ir.OpShl:
		if amount, ok := f.ConstBits(args[1]); ok {
			return signBits(f, args[0], depth) - int(min(amount, 64))
		}
	case ir.OpAnd:
		if mask, ok := f.ConstBits(args[1]); ok && mask>>(width-1) == 0 {
			return width - bits.Len64(mask)
		}
		return fewestSignBits(f, args, depth)
	case ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax:
		return fewestSignBits(f, args, depth)
	case ir.OpAdd, ir.OpSub:
		return fewestSignBits(f, args, depth) - 1
	case ir.OpMul:
		return signBits(f, args[0], depth) + signBits(f, args[1], depth) - width - 1
	case ir.OpSRem:
		return signBits(f, args[0], depth)
	case ir.OpSelect, ir.OpBlend:
		return fewestSignBits(f, args[1:], depth)
	case ir.OpPhi:
		if len(args) > 0 && len(args) <= maxKnownArms {
			return fewestSignBits(f, args, min(depth, 1))
		}
	}
	return 1
}

func fewestSignBits(f *ir.Func, values []ir.Value, depth int) int {
	fewest := 64
	for _, v := range values {
		if fewest = min(fewest, signBits(f, v, depth)); fewest == 1 {
			break
		}
	}
	return fewest
}
