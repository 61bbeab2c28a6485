package instcombine

import (
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

func TestTestsOfOneFloat(t *testing.T) {
	pass("").Sample(t, 1500, func(d *draft) {
		x := d.Param(oneOf(d, ir.Half, ir.Float, ir.Double))
		k := d.AnyConst(d.Type(x))
		test := func() ir.Value {
			operand := oneOf(d, x, x, d.Apply(ir.OpFAbs, x), d.Apply(ir.OpFNeg, x))
			if d.Pick(3) == 0 {
				return intrinsic.Emit(&d.Builder, isClass, ir.I1, operand, d.Const(ir.I32, uint64(oneOf(d, d.Pick(1024), 1<<d.Pick(10), 3, 0x60, 0x204))))
			}
			return d.Compare(oneOf(d, rules.Preds(ir.OpFCmp)...), operand, oneOf(d, k, d.Apply(ir.OpFNeg, k), d.AnyConst(d.Type(x))))
		}
		a, b := test(), test()
		d.Return(oneOf(d, a, d.Apply(oneOf(d, logicOps...), a, b), d.Select(a, b, d.Bool(false)), d.Apply(ir.OpXor, a, d.Bool(true))))
	}, "join-float-tests", "compare-decided")
}

// Small integers add up exactly, so that regrouping changes no result.
func TestSumsOfReals(t *testing.T) {
	pass("").Sample(t, 500, func(d *draft) {
		values := []ir.Value{d.Cast(ir.OpSIToFP, d.Param(ir.Int(3)), ir.Float), d.Cast(ir.OpSIToFP, d.Param(ir.Int(3)), ir.Float)}
		for range 4 {
			x, k := oneOf(d, values...), rewrite.FloatConst(d.Func, ir.Float, oneOf(d, 2.0, 3, -1, 0.5))
			y := oneOf(d, oneOf(d, values...), oneOf(d, values...), k)
			v := oneOf(d, d.Apply(ir.OpFAdd, x, y), d.Apply(ir.OpFSub, x, y), d.Apply(ir.OpFSub, y, x), d.Apply(ir.OpFMul, x, k))
			d.Node(v).Flags, values = regroups, append(values, v)
		}
		d.Return(d.Cast(ir.OpFPToSI, d.Apply(ir.OpFMul, values[len(values)-1], rewrite.FloatConst(d.Func, ir.Float, 16)), ir.I32))
	}, "gather-reals")
}

func TestReductions(t *testing.T) {
	pass("").Sample(t, 600, func(d *draft) {
		typ := ir.Vector(oneOf(d, 3, 4), ir.I8)
		g := newGrower(d, 1, 4, []ir.Op{ir.OpShuffle, ir.OpInsertElement}, typ)
		splat := d.Emit(ir.OpShuffle, typ, d.AddIndices(make([]int32, typ.Lanes())), d.Apply(ir.OpInsertElement, d.Poison(typ), d.Param(ir.I8), d.Zero(ir.I32)), d.Poison(typ))
		id := "vector.reduce." + oneOf[ir.IntrinsicID](d, "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
		d.Return(intrinsic.Emit(&d.Builder, id, ir.I8, oneOf(d, splat, g.operand(typ, 1), g.value(typ, 2))))
	}, "fold-constants", "reduce-splat", "reduce-unshuffled")
}

func TestNeighbouringAccesses(t *testing.T) {
	pass("").Sample(t, 600, func(d *draft) {
		p := d.Buffer(ir.Ptr)
		addresses, values := []ir.Value{p, p, d.Offset(p, 1)}, []ir.Value{d.Param(ir.I16), d.Poison(ir.I16)}
		for range 4 {
			switch address := oneOf(d, addresses...); d.Pick(5) {
			case 0:
				d.Store(d.Param(ir.I8), address, 0)
			case 1, 2:
				d.Store(oneOf(d, values...), address, 0)
			default:
				values = append(values, d.Load(ir.I16, address, 0))
			}
		}
		d.Return(d.Apply(ir.OpXor, values[len(values)-1], oneOf(d, values...)))
	}, "load-from-neighbour", "idle-store")
}

func TestSaturatingChecks(t *testing.T) {
	pass("").Sample(t, 1000, func(d *draft) {
		typ := ir.Int(3)
		x, y := d.Param(typ), d.Param(typ)
		checked := d.Emit(ir.OpSAddWithOverflow+ir.Op(d.Pick(4)), d.Module.Types.Struct(typ, ir.I1), 0, x, y)
		result := d.Emit(ir.OpExtractValue, typ, d.AddIndices([]int32{0}), checked)
		sign := d.Compare(oneOf(d, ir.SLT, ir.SGT), oneOf(d, x, y, result), d.Const(typ, oneOf[uint64](d, 0, 7)))
		first := oneOf[uint64](d, 3, 4)
		limit := oneOf(d, d.Const(typ, oneOf[uint64](d, 0, 7)), d.Select(sign, d.Const(typ, first), d.Const(typ, 7-first)))
		d.Return(d.Select(d.Emit(ir.OpExtractValue, ir.I1, d.AddIndices([]int32{1}), checked), limit, result))
	}, "select-to-saturation")
}

func TestPowersOfTwo(t *testing.T) {
	pass("").Sample(t, 1000, func(d *draft) {
		typ := ir.Int(4)
		power := func() ir.Value {
			return d.AnyFlags(d.Apply(oneOf(d, ir.OpShl, ir.OpLShr), d.Const(typ, 1<<d.Pick(4)), d.Param(typ)))
		}
		y := oneOf(d, power(), d.Select(d.Param(ir.I1), power(), d.Const(typ, 2)), d.Apply(oneOf(d, ir.OpUMin, ir.OpUMax), power(), power()))
		y = d.Resize(ir.OpZExt, y, oneOf(d, typ, ir.Int(6)))
		d.Return(d.AnyFlags(d.Apply(oneOf(d, ir.OpUDiv, ir.OpMul), d.Param(d.Type(y)), y)))
	}, "div-to-shift", "mul-to-shift")
}
