package sdag

import "github.com/gollc/gollc/internal/ir"

// withOverflow returns the two members of an llvm.*.with.overflow.
func (b *Builder) withOverflow(op ir.Op, x, y val) (result, overflow val) {
	switch op {
	case ir.OpUAddWithOverflow:
		return b.carrying(ir.OpAdd, x, y)
	case ir.OpUSubWithOverflow:
		return b.carrying(ir.OpSub, x, y)
	case ir.OpSAddWithOverflow:
		return b.op(ir.OpAdd, x, y), b.test(ir.OpSAddO, 0, x, y)
	case ir.OpSSubWithOverflow:
		return b.op(ir.OpSub, x, y), b.test(ir.OpSSubO, 0, x, y)
	case ir.OpSMulWithOverflow:
		return b.op(ir.OpMul, x, y), b.test(ir.OpSMulO, 0, x, y)
	default:
		return b.op(ir.OpMul, x, y), b.test(ir.OpUMulO, 0, x, y)
	}
}

// overflows expands an overflow test.
func (b *Builder) overflows(op ir.Op, x, y val) val {
	bothNegative := func(p, q val) val { return b.compareTo(ir.SLT, b.op(ir.OpAnd, p, q), 0) }
	if x.typ.IsVector() && b.inRegisters(x) && (op == ir.OpSAddO || op == ir.OpSSubO) {
		if plain, clamped := either(op == ir.OpSAddO, ir.OpAdd, ir.OpSub), either(op == ir.OpSAddO, ir.OpSAddSat, ir.OpSSubSat); b.hasVector(clamped, x.typ) {
			return b.compare(ir.NE, b.op(plain, x, y), b.op(clamped, x, y))
		} else if x.typ.Bits() < limbBits { // the result should be below x just if y takes it down
			return b.op(ir.OpXor, b.compare(ir.SLT, b.op(plain, x, y), x), b.compareTo(either(op == ir.OpSAddO, ir.SLT, ir.SGT), y, 0))
		}
	}
	switch op {
	case ir.OpSAddO:
		sum := b.op(ir.OpAdd, x, y)
		return bothNegative(b.op(ir.OpXor, sum, x), b.op(ir.OpXor, sum, y))
	case ir.OpSSubO:
		return bothNegative(b.op(ir.OpXor, b.op(ir.OpSub, x, y), x), b.op(ir.OpXor, x, y))
	case ir.OpSMulO:
		return b.compare(ir.NE, b.op(ir.OpMulHiS, x, y), b.signs(b.op(ir.OpMul, x, y)))
	default:
		return b.compareTo(ir.NE, b.op(ir.OpMulHiU, x, y), 0)
	}
}

// saturate expands the saturating operations.
func (b *Builder) saturate(op ir.Op, x, y val) val {
	ones := b.integer(x.typ, -1)
	// A signed result overflows away from zero, on the side that x is on.
	limit := func() val { return b.op(ir.OpXor, b.signs(x), b.not(b.signBit(x.typ))) }
	switch op {
	case ir.OpUAddSat:
		sum, wrapped := b.carrying(ir.OpAdd, x, y)
		return b.choose(wrapped, ones, sum)
	case ir.OpUSubSat:
		difference, wrapped := b.carrying(ir.OpSub, x, y)
		return b.choose(wrapped, b.integer(x.typ, 0), difference)
	case ir.OpSAddSat, ir.OpSSubSat:
		checked := either(op == ir.OpSAddSat, ir.OpSAddWithOverflow, ir.OpSSubWithOverflow)
		if x.typ.IsVector() { // x need not then outlive the comparison
			result, wrapped := b.withOverflow(checked, x, y)
			return b.choose(wrapped, b.op(ir.OpXor, b.signs(result), b.signBit(x.typ)), result)
		}
		bound := limit() // first, so that nothing comes between the arithmetic and what reads its flags
		result, wrapped := b.withOverflow(checked, x, y)
		return b.choose(wrapped, bound, result)
	case ir.OpUShlSat:
		shifted := b.op(ir.OpShl, x, y)
		return b.choose(b.compare(ir.EQ, b.op(ir.OpLShr, shifted, y), x), shifted, ones)
	default:
		shifted := b.op(ir.OpShl, x, y)
		return b.choose(b.compare(ir.EQ, b.op(ir.OpAShr, shifted, y), x), shifted, limit())
	}
}

// fixedPoint is llvm.[su]{mul,div}.fix[.sat], computed exactly in twice the width.
func (b *Builder) fixedPoint(op ir.Op, signed, saturating bool, x, y val, scale int) val {
	ext, shift := ir.OpZExt, ir.OpLShr
	if signed {
		ext, shift = ir.OpSExt, ir.OpAShr
	}
	var exact val
	if op == ir.OpMul {
		exact = b.shift(shift, b.wideProduct(ext, x, y), scale)
	} else {
		dividend := b.wideProduct(ext, x, b.integer(x.typ, 1))
		exact = b.op(op, b.shift(ir.OpShl, dividend, scale), b.cast(ext, y, dividend.typ))
	}
	switch bound := b.signBit(x.typ); {
	case saturating && signed:
		exact = b.op(ir.OpSMax, exact, b.cast(ext, bound, exact.typ))
		exact = b.op(ir.OpSMin, exact, b.cast(ext, b.not(bound), exact.typ))
	case saturating:
		exact = b.op(ir.OpUMin, exact, b.cast(ext, b.integer(x.typ, -1), exact.typ))
	}
	return b.cast(ir.OpTrunc, exact, x.typ)
}
