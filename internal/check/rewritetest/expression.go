package rewritetest

import "github.com/gollc/gollc/internal/ir"

// Expressions grows a graph of integer operations in which values are shared, for sampling how
// rewrites work together.
type Expressions struct {
	*Draft
	Widths []ir.Type // the integers to use besides i1
	DAG    bool      // use the DAG's opcodes and keep to its limits on i1
	values []ir.Value
}

// Add offers a value to later operations.
func (x *Expressions) Add(v ir.Value) ir.Value {
	x.values = append(x.values, v)
	return v
}

// Value returns a new or an earlier value of type t, at most depth operations deep.
func (x *Expressions) Value(t ir.Type, depth int) ir.Value {
	if depth > 0 && x.Pick(6) > 0 {
		if t == ir.I1 {
			return x.Add(x.condition(depth - 1))
		}
		return x.Add(x.integer(t, depth-1))
	}
	var earlier []ir.Value
	for _, v := range x.values {
		if x.Type(v) == t {
			earlier = append(earlier, v)
		}
	}
	if len(earlier) > 0 && x.Pick(4) > 0 {
		return OneOf(x.Draft, earlier...)
	}
	return x.Add(x.Param(t))
}

// operand is a constant about half of the time.
func (x *Expressions) operand(t ir.Type, depth int) ir.Value {
	if x.Maybe() {
		return x.AnyConst(t)
	}
	return x.Value(t, depth)
}

// sometimesFlags keeps most runs free of poison, which would let anything pass.
func (x *Expressions) sometimesFlags(v ir.Value) ir.Value {
	if x.Pick(4) == 0 {
		x.AnyFlags(v)
	}
	return v
}

func (x *Expressions) condition(depth int) ir.Value {
	t := OneOf(x.Draft, x.Widths...)
	switch x.Pick(6) {
	case 0:
		return x.Apply(OneOf(x.Draft, ir.OpAnd, ir.OpOr, ir.OpXor), x.Value(ir.I1, depth), x.operand(ir.I1, depth))
	case 1:
		return x.Cast(ir.OpTrunc, x.Value(t, depth), ir.I1)
	}
	p := OneOf(x.Draft, ir.EQ, ir.NE, ir.EQ, ir.NE, ir.ULT, ir.ULE, ir.UGT, ir.UGE, ir.SLT, ir.SLE, ir.SGT, ir.SGE)
	return x.Compare(p, x.Value(t, depth), x.operand(t, depth))
}

func (x *Expressions) integer(t ir.Type, depth int) ir.Value {
	d := x.Draft
	switch x.Pick(12) {
	case 0:
		return x.Select(x.Value(ir.I1, depth), x.operand(t, depth), x.operand(t, depth))
	case 1, 2:
		from := OneOf(d, append([]ir.Type{ir.I1}, x.Widths...)...)
		return x.Resize(OneOf(d, ir.OpZExt, ir.OpSExt), x.Value(from, depth), t)
	case 3, 4:
		amount := x.Pick(t.Bits())
		if t.Bits() >= 32 && x.Maybe() {
			amount &^= 7
		}
		return x.sometimesFlags(x.Apply(OneOf(d, ir.OpShl, ir.OpLShr, ir.OpAShr), x.Value(t, depth), x.Const(t, uint64(amount))))
	case 5:
		op := OneOf(d, ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax)
		return x.Apply(op, x.Value(t, depth), x.operand(t, depth))
	case 6, 7:
		if !x.DAG {
			break
		}
		width := OneOf(d, 8, 16)
		if x.Maybe() {
			return x.Emit(ir.OpSExtInReg, t, uint64(width), x.Value(t, depth))
		}
		return x.Apply(ir.OpAnd, x.Value(t, depth), x.Const(t, ir.LowBits(width)))
	}
	op := OneOf(d, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor)
	if x.Pick(8) == 0 {
		return x.Apply(op, x.AnyConst(t), x.Value(t, depth))
	}
	return x.sometimesFlags(x.Apply(op, x.Value(t, depth), x.operand(t, depth)))
}
