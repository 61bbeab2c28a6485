package recurrence

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
)

// maxVisits bounds the instructions that go into one sum.
const maxVisits = 32

// WidthOf returns the width of an integer or pointer, or 0 for a type that sums cannot describe.
func WidthOf(f *ir.Func, t ir.Type) int {
	switch {
	case t.IsVector():
	case t.IsInt() && t.Bits() <= 64:
		return t.Bits()
	case t.IsPtr():
		if p := f.Module.Layout.Pointer(t.AddrSpace()); p.Bits == p.IndexBits && p.Bits <= 64 {
			return p.Bits
		}
	}
	return 0
}

// Linear returns the form of a value whose [WidthOf] is not 0. That of a pointer has exactly one term
// that is a pointer, the one that it is based on.
func Linear(f *ir.Func, v ir.Value, r Reading) Sum {
	d := decomposer{f: f, budget: maxVisits}
	return d.linear(v, r)
}

func (d *decomposer) linear(v ir.Value, r Reading) Sum {
	width := WidthOf(d.f, d.f.Type(v))
	if r == Modular {
		d.modulus = width
	}
	if !d.add(v, r, 1) {
		return sumOf(Atom{Value: v, Reading: r})
	}
	if r == Modular {
		d.wrap(width)
	}
	return d.Sum
}

func sumOf(a Atom) Sum { return Sum{count: 1, terms: [maxTerms]Term{{1, a}}} }

// decomposer adds values to a sum.
type decomposer struct {
	Sum
	f       *ir.Func
	modulus int // the width of a modular sum, or 0
	budget  int
	// If within is set, only constants are taken off the values outside it.
	forest *nest.Forest
	within *nest.Loop
}

// add adds times * v.
func (d *decomposer) add(v ir.Value, r Reading, times int64) bool {
	f := d.f
	n := f.Node(v)
	if d.modulus != 0 && r != Modular && n.Type.Bits() >= d.modulus {
		r = Modular
	}
	if d.budget--; d.budget < 0 || d.within != nil && d.staysWhole(v) {
		return d.AddTerm(Term{times, Atom{Value: v, Reading: r}}, 1)
	}
	switch op := n.Op; {
	case op == ir.OpConst && !n.Type.IsPtr():
		if c, ok := constantOf(n, r); ok {
			return d.AddConstant(c, times)
		}
	case op == ir.OpGlobal && r == Modular:
		if g, offset := f.GlobalRef(v); offset != 0 {
			return d.AddConstant(int64(offset), times) && d.add(f.GlobalPlus(n.Type, g, 0), r, times)
		}
	case op == ir.OpSExt && r != Unsigned:
		return d.add(f.Arg(v, 0), Signed, times)
	case op == ir.OpZExt:
		return d.add(f.Arg(v, 0), ExtendedReading(f, v), times)
	case op == ir.OpTrunc && n.Flags.Has(r.Flag()) && f.Type(f.Arg(v, 0)).Bits() <= 64:
		return d.add(f.Arg(v, 0), r, times)
	case op == ir.OpGEP && (r == Modular || r == Unsigned && n.Flags&(ir.NSW|ir.NUW) != 0) && d.isPlain(v, r):
		return d.addAddress(v, r, times)
	case op == ir.OpOr && n.Flags.Has(ir.Disjoint):
		return d.add(f.Arg(v, 0), r, times) && d.add(f.Arg(v, 1), r, times)
	case op == ir.OpXor && r != Unsigned && analysis.IsAllOnes(f, f.Arg(v, 1)): // ~x is -x - 1
		return d.add(f.Arg(v, 0), r, -times) && d.AddConstant(-1, times)
	case n.Flags.Has(r.Flag()):
		if a, ok := arithmeticOf(f, v, r); ok {
			return d.addArithmetic(a, r, times)
		}
	}
	return d.AddTerm(Term{times, Atom{Value: v, Reading: r}}, 1)
}

// staysWhole reports whether v is computed outside d.within, other than by adding a constant.
func (d *decomposer) staysWhole(v ir.Value) bool {
	f := d.f
	return !d.forest.Defines(d.within, v) && len(f.Args(v)) > 0 && (f.Op(v) != ir.OpAdd || f.Op(f.Arg(v, 1)) != ir.OpConst)
}

func constantOf(n *ir.Node, r Reading) (int64, bool) {
	if r == Unsigned {
		return int64(n.Aux), int64(n.Aux) >= 0
	}
	return ir.SignExtend(n.Aux, n.Type.Bits()), true
}

// ExtendedReading returns the reading of its operand that a sext or zext keeps. A zext nneg keeps
// both, and this is the one that tells more.
func ExtendedReading(f *ir.Func, extension ir.Value) Reading {
	n, x := f.Node(extension), f.Arg(extension, 0)
	if n.Op == ir.OpSExt {
		return Signed
	}
	if !n.Flags.Has(ir.NNeg) {
		return Unsigned
	}
	flags := f.Node(x).Flags
	if f.Op(x) == ir.OpPhi && len(f.Args(x)) == 2 {
		flags = f.Node(f.Arg(x, 0)).Flags | f.Node(f.Arg(x, 1)).Flags
	}
	if flags&(ir.NSW|ir.NUW) == ir.NUW {
		return Unsigned
	}
	return Signed
}

// arithmetic is one operation, as a sum of its operands. The second may be NoValue.
type arithmetic [2]struct {
	value ir.Value
	times int64
}

// arithmeticOf describes v, whatever its flags, if it is linear in its operands.
func arithmeticOf(f *ir.Func, v ir.Value, r Reading) (arithmetic, bool) {
	op := f.Op(v)
	if op == ir.OpExtractValue && f.Indices(v)[0] == 0 {
		v = f.Arg(v, 0)
		op, _ = Unchecked(f.Op(v))
	}
	return linearOperation(f, op, f.Args(v), r)
}

func linearOperation(f *ir.Func, op ir.Op, args []ir.Value, r Reading) (a arithmetic, ok bool) {
	switch op {
	case ir.OpAdd:
		return arithmetic{{args[0], 1}, {args[1], 1}}, true
	case ir.OpSub:
		return arithmetic{{args[0], 1}, {args[1], -1}}, true
	case ir.OpMul:
		if n := f.Node(args[1]); n.Op == ir.OpConst {
			c, ok := constantOf(n, r)
			return arithmetic{{args[0], c}}, ok
		}
	case ir.OpShl:
		if c, ok := f.ConstBits(args[1]); ok && c < 63 {
			return arithmetic{{args[0], 1 << c}}, true
		}
	}
	return a, false
}

// Unchecked returns the operation whose overflow op tests, and in which reading; or OpInvalid.
func Unchecked(op ir.Op) (ir.Op, Reading) {
	plain, isChecked := analysis.CheckedOp(op)
	switch {
	case !isChecked:
		return ir.OpInvalid, Modular
	case analysis.ChecksSigned(op):
		return plain, Signed
	}
	return plain, Unsigned
}

func (d *decomposer) addArithmetic(a arithmetic, r Reading, times int64) bool {
	for _, operand := range a {
		if product, ok := multiplyAdd(0, operand.times, times); !ok || operand.value != ir.NoValue && !d.add(operand.value, r, product) {
			return false
		}
	}
	return true
}

// isPlain reports whether a getelementptr has a fixed layout, and indices no wider than its pointer.
func (d *decomposer) isPlain(gep ir.Value, r Reading) bool {
	f := d.f
	width := WidthOf(f, f.Type(gep))
	for _, index := range f.Args(gep)[1:] {
		if bits := f.Type(index).Bits(); bits > width || r == Unsigned && !f.Node(gep).Flags.Has(ir.NSW) && bits < width {
			return false
		}
	}
	return alias.IsLinear(f, gep)
}

func (d *decomposer) addAddress(gep ir.Value, r Reading, times int64) bool {
	reading := Signed
	if r == Unsigned && !d.f.Node(gep).Flags.Has(ir.NSW) {
		reading = Unsigned
	}
	ok := d.add(d.f.Arg(gep, 0), r, times)
	for index, bytes := range alias.Terms(d.f, gep) {
		product, fits := multiplyAdd(0, bytes, times)
		if index == ir.NoValue {
			ok = ok && fits && (bytes >= 0 || reading == Signed) && d.AddConstant(product, 1)
		} else {
			ok = ok && fits && d.add(index, reading, product)
		}
	}
	return ok
}
