package vectorize

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

// C computes on bytes and words in 32 bits, and counts in 64, which would waste most of each register. An
// integer's vector need only be right in the low bits that its users demand, and a value with a small range can be
// extended again when a user wants more. So each operation gets the narrowest lanes that allow, but none
// narrower than its operands have. Casts between integers then vanish: a value is converted where it is used.

// widths is a set of lane widths, in bytes.
type widths uint8

func widthIndex(width int) int { return bits.TrailingZeros(uint(max(width, 8) / 8)) }

func roundWidth(width int) int { return max(8, 1<<bits.Len(uint(width-1))) }

func isInteger(t ir.Type) bool { return t.IsInt() && t != ir.I1 }

// isResize reports whether v only truncates or extends an integer that is not a mask.
func isResize(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return op.IsResize() && isInteger(f.Type(v)) && isInteger(f.Type(f.Arg(v, 0)))
}

func (z *Vectorizer) narrow() obstacle {
	f := z.F
	for i := range z.instrs {
		in := &z.instrs[i]
		if t := f.Type(in.v); in.needed && isInteger(t) {
			in.values = z.rangeOf(in)
			if in.inReduction || slices.Contains(z.results, in.v) && !z.needsTail && !z.isAffine(in.v) {
				in.demanded = t.Bits()
			}
		}
		if in.role == carried {
			z.demand(f.Arg(in.v, z.l.Back), 64)
		}
	}
	for _, b := range z.l.Blocks {
		if z.branches(b) {
			z.demand(f.Arg(f.Terminator(b), 0), 64)
		}
	}
	for i := range slices.Backward(z.instrs) {
		if in := &z.instrs[i]; in.needed {
			for operand := range z.operands(in) {
				z.demand(operand, demandOnOperands(f, in))
			}
		}
	}
	for i := range z.instrs {
		if in := &z.instrs[i]; in.needed {
			z.chooseWidth(in)
		}
	}
	return ""
}

func (z *Vectorizer) demand(v ir.Value, low int) {
	if in := z.varying(v); in != nil {
		in.demanded = max(in.demanded, min(low, z.F.Type(v).Bits()))
	}
}

// keepsLowBits reports whether the low bits of an instruction depend on no higher ones of its operands.
func keepsLowBits(f *ir.Func, in *instr) bool {
	if !isInteger(f.Type(in.v)) {
		return false
	}
	switch op := f.Op(in.v); op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		return true
	case ir.OpShl:
		return shiftOf(f, in.v) >= 0
	}
	return in.role == blended || in.role == counter
}

// shiftOf returns the constant amount of a shift, or -1.
func shiftOf(f *ir.Func, v ir.Value) int {
	if amount, ok := f.ConstBits(f.Arg(v, 1)); ok && amount < 64 {
		return int(amount)
	}
	return -1
}

func demandOnOperands(f *ir.Func, in *instr) int {
	switch op := f.Op(in.v); {
	case op == ir.OpAnd && f.Op(f.Arg(in.v, 1)) == ir.OpConst:
		return min(in.demanded, bits.Len64(f.Node(f.Arg(in.v, 1)).Aux))
	case keepsLowBits(f, in):
		return in.demanded
	case (op == ir.OpLShr || op == ir.OpAShr) && isInteger(f.Type(in.v)) && shiftOf(f, in.v) >= 0:
		return in.demanded + shiftOf(f, in.v)
	}
	return 64
}

// valuesOf returns the range of an integer. Flags play no part, since the vectors will not have them.
func (z *Vectorizer) valuesOf(v ir.Value) analysis.Range {
	if in := z.varying(v); in != nil {
		return in.values
	}
	if values := analysis.RangeOf(z.F, v); !values.IsEmpty() {
		return values
	}
	return analysis.FullRange(z.F.Type(v).Bits())
}

func (z *Vectorizer) rangeOf(in *instr) analysis.Range {
	f := z.F
	n, args := f.Node(in.v), f.Args(in.v)
	width := n.Type.Bits()
	switch {
	case in.inReduction || in.role == carried:
	case in.role == counter:
		step, _ := z.Recurrences.StepOf(z.l, in.v, recurrence.Modular)
		if start, ok := f.ConstInt(args[z.l.Entry]); ok && step.IsConstant() && z.trips.Max < 1<<31 && step.Constant > 0 && step.Constant < 1<<31 {
			if span := z.trips.Max * uint64(step.Constant); span <= n.Type.Mask() {
				return analysis.Interval(width, uint64(start), uint64(start)+span)
			}
		}
	case n.Op.IsResize() && f.Type(args[0]) == ir.I1:
		return analysis.FullRange(1).Cast(n.Op, 0, width)
	case isResize(f, in.v):
		return z.valuesOf(args[0]).Cast(n.Op, 0, width)
	case n.Op == ir.OpAbs:
		return z.valuesOf(args[0]).Unary(n.Op, 0)
	case n.Op == ir.OpSelect || in.role == blended:
		var all analysis.Range
		for _, arg := range args {
			if f.Type(arg) == n.Type {
				all = all.Union(z.valuesOf(arg))
			}
		}
		return all
	case in.role == computed && len(args) == 2 && f.Type(args[0]) == n.Type:
		if values := z.valuesOf(args[0]).Binary(n.Op, 0, z.valuesOf(args[1])); !values.IsEmpty() {
			return values
		}
	}
	return analysis.FullRange(width)
}

// fit returns the narrowest lanes that hold a range in a reading.
func fit(values analysis.Range, r recurrence.Reading) int {
	if r == recurrence.Unsigned {
		_, greatest := values.Unsigned()
		return roundWidth(max(bits.Len64(greatest), 1))
	}
	least, greatest := values.Signed()
	return roundWidth(1 + max(bits.Len64(uint64(max(greatest, 0))), bits.Len64(uint64(^min(least, -1)))))
}

func (z *Vectorizer) fitOfOperands(in *instr, r recurrence.Reading) (width int) {
	for _, arg := range z.F.Args(in.v) {
		width = max(width, fit(z.valuesOf(arg), r))
	}
	return width
}

// chooseWidth sets the width of the lanes in which an instruction works.
func (z *Vectorizer) chooseWidth(in *instr) {
	f := z.F
	n, args := f.Node(in.v), f.Args(in.v)
	t := n.Type
	switch n.Op {
	case ir.OpStore, ir.OpICmp, ir.OpFCmp, ir.OpSIToFP, ir.OpUIToFP:
		t = f.Type(args[0])
	}
	natural, operands := laneType(f, t).Bits(), 8
	for operand := range z.operands(in) {
		if other := z.varying(operand); other != nil && other.role != counter {
			operands = max(operands, z.resultWidth(other))
		} else if other != nil && f.Type(operand) != ir.I1 {
			operands = max(operands, other.bits)
		}
	}
	least := natural
	signed, unsigned := recurrence.Signed, recurrence.Unsigned
	switch op := n.Op; {
	case t == ir.I1:
		in.bits = operands
		return
	case !t.IsInt() || in.inReduction:
	case keepsLowBits(f, in):
		least = min(roundWidth(max(in.demanded, 1)), fit(in.values, signed), fit(in.values, unsigned))
		if op == ir.OpShl {
			least = max(least, roundWidth(shiftOf(f, in.v)+1))
		}
	case (op == ir.OpLShr || op == ir.OpAShr) && shiftOf(f, in.v) >= 0:
		reading := [...]recurrence.Reading{unsigned, signed}[op-ir.OpLShr]
		least = max(min(roundWidth(max(in.demanded, 1)+shiftOf(f, in.v)), fit(z.valuesOf(args[0]), reading)), roundWidth(shiftOf(f, in.v)+1))
	case op == ir.OpICmp, op.IsExtremum(): // either extension keeps the unsigned order
		least = min(z.fitOfOperands(in, signed), z.fitOfOperands(in, unsigned))
		in.isUnsigned = z.fitOfOperands(in, signed) > max(least, operands)
	case op == ir.OpUDiv, op == ir.OpURem, op == ir.OpUSubSat,
		(op == ir.OpSDiv || op == ir.OpSRem) && z.valuesOf(args[0]).IsNonNegative() && z.valuesOf(args[1]).IsNonNegative():
		least, in.isUnsigned = z.fitOfOperands(in, unsigned), true
	case op == ir.OpAbs:
		least = z.fitOfOperands(in, signed)
	case op == ir.OpSIToFP:
		least = max(z.fitOfOperands(in, signed), 32)
	case op == ir.OpUIToFP:
		least = max(z.fitOfOperands(in, unsigned), 32)
	}
	in.bits = min(max(least, operands), natural)
	in.isUnsigned = in.isUnsigned && in.bits < natural
}

// resultWidth returns the width of the lanes in which an instruction's result first stands.
func (z *Vectorizer) resultWidth(in *instr) int {
	f := z.F
	switch t := f.Type(in.v); {
	case t.IsFloat():
		return t.Bits()
	case isResize(f, in.v):
		if source := z.varying(f.Arg(in.v, 0)); source != nil {
			return min(z.resultWidth(source), t.Bits())
		}
	}
	return in.bits
}

// extension returns how to extend an instruction's narrow result.
func extension(in *instr) ir.Op {
	if fit(in.values, recurrence.Unsigned) > in.bits && in.demanded > in.bits {
		return ir.OpSExt
	}
	return ir.OpZExt
}

// operandWidth returns the width of the lanes in which an instruction takes an integer operand.
func (z *Vectorizer) operandWidth(in *instr, operand ir.Value) int {
	f := z.F
	t := f.Type(operand)
	switch op := f.Op(in.v); {
	case !isInteger(t):
		return laneType(f, t).Bits()
	case op == ir.OpGEP, op == ir.OpBitcast, op == ir.OpIntToPtr, f.Type(in.v) == ir.I1 && op != ir.OpICmp:
		return t.Bits()
	}
	return in.bits
}
