package sdag

import "github.com/gollc/gollc/internal/ir"

// maxProductBits bounds a multiplication, whose code grows with the square of its width.
const maxProductBits = 1 << 14

func (b *Builder) limb(x val, i int) val { return x.window(ir.I64, i, 1) }

// fromLimbs returns the integer whose i-th limb is limb(i), asking from the lowest up.
func (b *Builder) fromLimbs(t ir.Type, limb func(i int) val) val {
	return b.build(t, (t.Bits()+limbBits-1)/limbBits, func(i int) ir.Value { return b.only(limb(i)) })
}

// legalizeLimbs computes an operation on integers of two or more whole limbs.
func (b *Builder) legalizeLimbs(o *operation) val {
	x, y := o.args[0], o.args[1]
	switch o.op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return b.fromLimbs(o.typ, func(i int) val { return b.op(o.op, b.limb(x, i), b.limb(y, i)) })
	case ir.OpAdd, ir.OpSub:
		result, _ := b.addLimbs(o.op, x, y, false)
		return result
	case ir.OpMul:
		if c, ok := b.smallConstant(y); ok && c != 0 && c&(c-1) == 0 {
			return b.scale(x, c)
		}
		return b.multiplyLimbs(x, y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return b.shiftLimbs(o.op, x, b.limb(y, 0))
	case ir.OpICmp:
		return b.compareLimbs(ir.Pred(o.aux), x, y)
	case ir.OpCtpop, ir.OpCtlz, ir.OpCttz:
		return b.cast(ir.OpZExt, b.countInLimbs(o.op, x), o.typ)
	case ir.OpBSwap, ir.OpBitReverse:
		return b.fromLimbs(o.typ, func(i int) val { return b.op(o.op, b.limb(x, x.len()-1-i)) })
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		if o.typ == ir.I128 && b.traits.Runtime {
			return b.libcall([...]string{"__udivti3", "__divti3", "__umodti3", "__modti3"}[o.op-ir.OpUDiv], o.typ, x, y)
		}
		b.refuse("this operation needs a division of i%d, which is not supported here", o.typ.Bits())
	}
	return b.mustExpand(o)
}

// carrying returns x + y or x - y, and whether that wrapped round.
func (b *Builder) carrying(op ir.Op, x, y val) (result, carry val) {
	if t := x.typ; !t.IsVector() && t.Bits() > limbBits && t == b.container(t) {
		return b.addLimbs(op, x, y, true)
	}
	result = b.op(op, x, y)
	if op == ir.OpAdd {
		if b.isConstant(x) {
			x = y
		}
		return result, b.compare(ir.ULT, result, x)
	}
	return result, b.compare(ir.ULT, x, y)
}

// addLimbs returns x + y or x - y, and if asked the last carry.
func (b *Builder) addLimbs(op ir.Op, x, y val, carries bool) (result, carry val) {
	carry = b.integer(ir.I1, 0)
	result = b.fromLimbs(x.typ, func(i int) val {
		in := b.cast(ir.OpZExt, carry, ir.I64)
		if i == x.len()-1 && !carries {
			return b.op(op, b.op(op, b.limb(x, i), b.limb(y, i)), in)
		}
		partial, first := b.carrying(op, b.limb(x, i), b.limb(y, i))
		sum, second := b.carrying(op, partial, in)
		carry = b.op(ir.OpOr, first, second)
		return sum
	})
	return result, carry
}

func (b *Builder) multiplyLimbs(x, y val) val {
	if x.typ.Bits() > maxProductBits {
		b.refuse("multiplication is limited to %d bits", maxProductBits)
	}
	if b.isSignExtendedLimb(x) && b.isSignExtendedLimb(y) && b.target.Legal(ir.OpMulHiS, ir.I64) {
		return b.fromLimbs(x.typ, func(i int) val {
			return b.op([...]ir.Op{ir.OpMul, ir.OpMulHiS}[i], b.limb(x, 0), b.limb(y, 0))
		})
	}
	product := b.fill(x.typ, b.Zero)
	for i := range x.len() {
		carry := b.integer(ir.I64, 0)
		for j := range x.len() - i {
			left, right, sum := b.limb(x, i), b.limb(y, j), b.limb(product, i+j)
			low := b.op(ir.OpMul, left, right)
			if i+j == x.len()-1 {
				b.put(product, i+j, b.only(b.op(ir.OpAdd, b.op(ir.OpAdd, sum, carry), low)))
				break
			}
			high := low
			if !b.IsZero(b.only(left)) && !b.IsZero(b.only(right)) {
				high = b.op(ir.OpMulHiU, left, right)
			}
			for _, addend := range [...]val{sum, carry} {
				var wrapped val
				low, wrapped = b.carrying(ir.OpAdd, low, addend)
				high = b.op(ir.OpAdd, high, b.cast(ir.OpZExt, wrapped, ir.I64))
			}
			b.put(product, i+j, b.only(low))
			carry = high
		}
	}
	return product
}

// isSignExtendedLimb reports whether x is visibly an i64 sign-extended to two limbs.
func (b *Builder) isSignExtendedLimb(x val) bool {
	high := b.part(x, 1)
	return x.len() == 2 && b.Op(high) == ir.OpAShr && b.Arg(high, 0) == b.only(x) && b.Arg(high, 1) == b.Const(ir.I64, limbBits-1)
}

// shiftLimbs moves whole limbs, and then bits between neighbours.
func (b *Builder) shiftLimbs(op ir.Op, x, amount val) val {
	outside := b.integer(ir.I64, 0)
	if op == ir.OpAShr {
		outside = b.signs(b.limb(x, x.len()-1))
	}
	step, funnel := 1, ir.OpFShr
	if op == ir.OpShl {
		step, funnel = -1, ir.OpFShl
	}
	at := func(v val, i int) val {
		if i < 0 || i >= v.len() {
			return outside
		}
		return b.limb(v, i)
	}

	bits := b.with(ir.OpAnd, amount, limbBits-1)
	shifted := b.fromLimbs(x.typ, func(i int) val {
		switch next := i + step; {
		case next < 0 || next == x.len() || b.IsZero(b.only(bits)):
			return b.op(op, at(x, i), bits)
		case op == ir.OpShl:
			return b.op(funnel, at(x, i), at(x, next), bits)
		default:
			return b.op(funnel, at(x, next), at(x, i), bits)
		}
	})
	for distance := 1; distance < x.len(); distance *= 2 {
		moves, from := b.compareTo(ir.NE, b.with(ir.OpAnd, amount, int64(distance*limbBits)), 0), shifted
		shifted = b.fromLimbs(x.typ, func(i int) val { return b.choose(moves, at(from, i+step*distance), at(from, i)) })
	}
	return shifted
}

func (b *Builder) compareLimbs(p ir.Pred, x, y val) val {
	if p.IsEquality() {
		difference := b.integer(ir.I64, 0)
		for i := range x.len() {
			difference = b.op(ir.OpOr, difference, b.op(ir.OpXor, b.limb(x, i), b.limb(y, i)))
		}
		return b.compareTo(p, difference, 0)
	}
	// No limb is below zero or above all ones, so low limbs like that cannot decide the result.
	extreme := b.Zero(ir.I64)
	if order := p.Unsigned(); order == ir.UGT || order == ir.ULE {
		extreme = b.SignedConst(ir.I64, -1)
	}
	first, top := 0, x.len()-1
	for first < top && b.part(y, first) == extreme {
		first++
	}
	var result val
	for i := first; i <= top; i++ {
		order := p.Unsigned()
		if i == top {
			order = p
		}
		if i > first && b.IsZero(b.part(y, i)) { // it decides only if they differ, and nothing is below zero
			order &^= ir.PredEqual
		}
		decided := b.compare(order, b.limb(x, i), b.limb(y, i))
		if i > first {
			decided = b.choose(b.compare(ir.EQ, b.limb(x, i), b.limb(y, i)), result, decided)
		}
		result = decided
	}
	return result
}

// countInLimbs is ctpop, ctlz or cttz, as an i64.
func (b *Builder) countInLimbs(op ir.Op, x val) val {
	var count val
	for i := range x.len() {
		limb := b.limb(x, i)
		if op == ir.OpCttz {
			limb = b.limb(x, x.len()-1-i)
		}
		here := b.op(op, limb)
		switch {
		case i == 0:
			count = here
		case op == ir.OpCtpop:
			count = b.op(ir.OpAdd, count, here)
		default:
			count = b.choose(b.compareTo(ir.EQ, limb, 0), b.with(ir.OpAdd, count, limbBits), here)
		}
	}
	return count
}
