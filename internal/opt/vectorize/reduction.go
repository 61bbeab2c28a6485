package vectorize

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// reduction is a phi that combines a value from each trip by one associative operation.
type reduction struct {
	phi, next ir.Value
	op        ir.Op    // OpSelect if the phi only notes that some trip has chosen another value; its lanes are then masks
	flags     ir.Flags // that all its steps have
	chosen    ir.Value // that value
	store     ir.Value // that keeps a variable in memory up to date with it, or NoValue
}

// findReduction follows the users of a phi, and marks it if they form a reduction.
func (z *Vectorizer) findReduction(phi ir.Value) obstacle {
	f := z.F
	r := reduction{phi: phi, next: f.Arg(phi, z.l.Back), flags: ir.FastMath}
	z.chain = append(z.chain[:0], phi)
	for i := 0; i < len(z.chain); i++ {
		for user := range f.Uses(z.chain[i]) {
			switch in := z.at(user); {
			case !z.Defines(z.l, user) || slices.Contains(z.chain, user):
			case f.Op(user) == ir.OpStore && z.chain[i] == r.next && r.store == ir.NoValue && z.IsInvariant(z.l, f.Arg(user, 1)) && !z.isConditional(user):
				r.store = user
			case in == nil || in.inReduction || f.Node(user).Block == z.l.Header && f.Op(user) == ir.OpPhi || len(z.chain) == maxChain:
				return ""
			default:
				z.chain = append(z.chain, user)
			}
		}
	}
	if !slices.Contains(z.chain[1:], r.next) || slices.ContainsFunc(z.chain[1:], func(v ir.Value) bool { return !z.isStepOf(&r, v) }) || r.op == ir.OpInvalid {
		return ""
	}
	if (r.op == ir.OpFAdd || r.op == ir.OpFMul) && !r.flags.Has(ir.Reassoc) && z.hints.Vectorize != nest.Wanted {
		return "it would change the order of a floating-point reduction, which needs the flag reassoc"
	}
	for _, v := range z.chain {
		z.at(v).inReduction, z.at(v).index = true, len(z.reductions)
	}
	z.at(phi).role, z.reductions = reduced, append(z.reductions, r)
	return ""
}

const maxChain = 64

// isStepOf reports whether v either combines the result so far with something else, or chooses between such results.
func (z *Vectorizer) isStepOf(r *reduction, v ir.Value) bool {
	f := z.F
	n, args := f.Node(v), f.Args(v)
	var ours, all uint // which arguments belong to the reduction
	for i, arg := range args {
		all |= 1 << i
		if slices.Contains(z.chain, arg) {
			ours |= 1 << i
		}
	}
	op, isOne := n.Op, ours == 1 || ours == 2
	switch n.Op {
	case ir.OpPhi:
		return ours == all
	case ir.OpFCmp:
		return isOne && f.HasOneUse(v) && extremumOf(f, f.FirstUser(v)) != ir.OpInvalid
	case ir.OpSelect:
		switch ours {
		case 0b110:
			return true
		case 0b011, 0b101:
			op = extremumOf(f, v)
		case 0b010, 0b100:
			chosen := args[2-ours/4]
			if z.varying(chosen) != nil || !n.Type.IsInt() || r.chosen != ir.NoValue && r.chosen != chosen {
				return false
			}
			r.chosen = chosen
		default:
			return false
		}
	case ir.OpSub, ir.OpFSub:
		op = op.Inverse()
		if ours != 1 {
			return false
		}
	case ir.OpFMulAdd:
		op = ir.OpFAdd
		if ours != 0b100 {
			return false
		}
	default:
		if !isOne {
			return false
		}
	}
	if r.op == ir.OpInvalid {
		r.op = op
	}
	r.flags &= n.Flags
	return op == r.op && (op == ir.OpSelect || reducerOf(op) != "")
}

// extremumOf returns the minimum or maximum that a select of floats takes, if its flags make the order immaterial.
func extremumOf(f *ir.Func, v ir.Value) ir.Op {
	if f.Op(v) != ir.OpSelect || f.Op(f.Arg(v, 0)) != ir.OpFCmp {
		return ir.OpInvalid
	}
	compare, x, y := f.Arg(v, 0), f.Arg(v, 1), f.Arg(v, 2)
	pred, flags := f.Node(compare).Pred(), f.Node(v).Flags
	if f.Arg(compare, 0) == y {
		x, y, pred = y, x, pred.Inverse()
	}
	if !(flags | f.Node(compare).Flags&ir.NNaN).Has(ir.NNaN|ir.NSZ) || f.Arg(compare, 0) != x || f.Arg(compare, 1) != y {
		return ir.OpInvalid
	}
	switch pred & (ir.PredLess | ir.PredGreater) {
	case ir.PredLess:
		return ir.OpMinNum
	case ir.PredGreater:
		return ir.OpMaxNum
	}
	return ir.OpInvalid
}

// reducerOf returns the intrinsic that combines the lanes of a vector by op, or "".
func reducerOf(op ir.Op) ir.IntrinsicID {
	for _, row := range &reducers {
		if row.op == op {
			return row.id
		}
	}
	return ""
}

var reducers = [...]struct {
	op ir.Op
	id ir.IntrinsicID
}{
	{ir.OpAdd, "vector.reduce.add"}, {ir.OpMul, "vector.reduce.mul"},
	{ir.OpAnd, "vector.reduce.and"}, {ir.OpOr, "vector.reduce.or"}, {ir.OpXor, "vector.reduce.xor"},
	{ir.OpSMin, "vector.reduce.smin"}, {ir.OpSMax, "vector.reduce.smax"}, {ir.OpUMin, "vector.reduce.umin"}, {ir.OpUMax, "vector.reduce.umax"},
	{ir.OpFAdd, "vector.reduce.fadd"}, {ir.OpFMul, "vector.reduce.fmul"}, {ir.OpMinNum, "vector.reduce.fmin"}, {ir.OpMaxNum, "vector.reduce.fmax"},
	{ir.OpMinimum, "vector.reduce.fminimum"}, {ir.OpMaximum, "vector.reduce.fmaximum"},
}

// identity returns the value of type t that op leaves others alone with, or NoValue if op may take one twice.
func identity(f *ir.Func, op ir.Op, t ir.Type) ir.Value {
	switch op {
	case ir.OpAdd, ir.OpXor, ir.OpSelect:
		return f.Zero(t)
	case ir.OpMul:
		return f.Const(t, 1)
	case ir.OpFAdd:
		return f.Const(t, 1<<(t.Bits()-1))
	case ir.OpFMul:
		if t.Elem() == ir.Float {
			return f.Const(t, uint64(math.Float32bits(1)))
		}
		return f.Const(t, math.Float64bits(1))
	}
	return ir.NoValue
}

// spread returns the vector that a reduction starts from.
func (r *reduction) spread(b *builder, start ir.Value, lanes int) ir.Value {
	if rest := identity(b.Func, r.op, ir.Vector(lanes, b.Type(start))); rest != ir.NoValue {
		return rest
	}
	return b.splat(start, lanes)
}

// collect returns the result of a reduction from its vector.
func (r *reduction) collect(b *builder, vector, start, chosen ir.Value) ir.Value {
	if r.op == ir.OpSelect {
		isChosen := b.Compare(ir.NE, b.Apply(ir.OpFreeze, vector), b.Zero(b.Type(vector)))
		return b.Select(b.reduce(ir.OpOr, 0, isChosen), chosen, start)
	}
	result := b.reduce(r.op, r.flags, vector)
	if rest := identity(b.Func, r.op, b.Type(start)); rest != ir.NoValue && rest != start {
		result = b.Apply(r.op, result, start)
		b.Node(result).Flags = r.flags & ir.FastMath &^ ir.PoisonFlags
	}
	return result
}

// reduce combines the lanes of a vector, in any order.
func (b *builder) reduce(op ir.Op, flags ir.Flags, vector ir.Value) (result ir.Value) {
	t := b.Type(vector).Elem()
	if op == ir.OpFAdd || op == ir.OpFMul {
		result, flags = intrinsic.Emit(&b.Builder, reducerOf(op), t, identity(b.Func, op, t), vector), flags&^ir.PoisonFlags|ir.Reassoc
	} else {
		result = intrinsic.Emit(&b.Builder, reducerOf(op), t, vector)
	}
	b.Node(result).Flags = flags & ir.FastMath
	return result
}
