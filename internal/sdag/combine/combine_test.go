package combine

import (
	"testing"

	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

type draft = rewritetest.Draft

func oneOf[T any](d *draft, options ...T) T { return rewritetest.OneOf(d, options...) }

// plain is a target that selects everything and has the default opinions.
type plain struct{ Defaults }

func (plain) Legal(ir.Op, ir.Type) bool { return true }

// rich adds the fused forms and generous addressing.
type rich struct{ FMAForms }

func (rich) Legal(ir.Op, ir.Type) bool         { return true }
func (rich) FoldsOffset(int64, int, bool) bool { return true }
func (rich) AllowsMisaligned() bool            { return true }

func pass(hooks Hooks) rewritetest.Pass {
	var c Combiner
	return rewritetest.Pass{DAG: true, Run: func(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
		c.Run(f, hooks, control)
		return &c.Engine
	}}
}

func shiftOfLogicOn(d *draft, x ir.Value, inReg, cast ir.Op, amount ir.Value) ir.Value {
	t := d.Type(x)
	x = d.Apply(oneOf(d, ir.OpAnd, ir.OpOr, ir.OpXor), x, d.AnyConst(t))
	switch inReg {
	case ir.OpAnd:
		x = d.Apply(ir.OpAnd, x, d.Const(t, 0xff))
	case ir.OpSExtInReg:
		x = d.Emit(ir.OpSExtInReg, t, 8, x)
	}
	return d.Apply(ir.OpShl, d.Cast(cast, x, d.Type(amount)), amount)
}

func TestShiftOfLogic(t *testing.T) {
	pass(plain{}).Enumerate(t, func(d *draft) {
		x, wide := d.Param(ir.Int(2)), oneOf(d, ir.Int(2), ir.Int(4))
		cast, amount := oneOf(d, ir.OpZExt, ir.OpSExt), d.Const(wide, uint64(d.Pick(wide.Bits())))
		flagged := d.AnyFlags(shiftOfLogicOn(d, x, ir.OpInvalid, cast, amount))
		d.AnyFlags(d.Arg(flagged, 0))
		d.Return(flagged, shiftOfLogicOn(d, x, ir.OpInvalid, cast, amount))
	}, "shift-of-logic")

	// Real widths, promoted integers, splats, and members in different blocks.
	pass(plain{}).Sample(t, 4000, func(d *draft) {
		lanes := oneOf(d, ir.I1, ir.I1, ir.Vector(2, ir.I1))
		x, wide := d.Param(lanes.WithElem(ir.I32)), lanes.WithElem(oneOf(d, ir.I32, ir.I64))
		inReg, cast := oneOf(d, ir.OpInvalid, ir.OpAnd, ir.OpSExtInReg), oneOf(d, ir.OpZExt, ir.OpSExt)
		amount := d.Const(wide, uint64(d.Pick(wide.Bits())))
		member := func() ir.Value { return shiftOfLogicOn(d, x, inReg, cast, amount) }
		first := x
		if d.Maybe() {
			first = member()
		}
		left, right := d.AppendBlock(), d.AppendBlock()
		d.Branch(d.Param(ir.I1), left, right)
		for _, b := range []ir.Block{left, right} {
			d.MoveToEnd(b)
			d.Return(first, member())
		}
	}, "shift-of-logic")
}

func TestShiftOfExtension(t *testing.T) {
	build := func(narrow, wide ir.Type) func(*draft) {
		return func(d *draft) {
			x := d.Apply(oneOf(d, ir.OpAnd, ir.OpLShr, ir.OpAShr, ir.OpOr), d.Param(narrow), d.AnyConst(narrow))
			ext := d.AnyFlags(d.Cast(oneOf(d, ir.OpZExt, ir.OpSExt), x, wide))
			d.Return(d.AnyFlags(d.Apply(ir.OpShl, ext, d.Const(wide, uint64(d.Pick(wide.Bits()))))))
		}
	}
	pass(plain{}).Enumerate(t, build(ir.Int(4), ir.Int(6)), "shift-of-extension")
	pass(plain{}).Sample(t, 3000, build(ir.I32, ir.I64), "shift-of-extension")
	pass(plain{}).Sample(t, 1000, build(ir.Vector(2, ir.I16), ir.Vector(2, ir.I32)))
}

// floatNode applies any operation that negation sinks through to what operand returns.
func floatNode(d *draft, t ir.Type, flags []ir.Flags, operand func() ir.Value) ir.Value {
	var v ir.Value
	switch op := oneOf(d, ir.OpFNeg, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFMA, ir.OpSin, ir.OpFPExt); op {
	case ir.OpFNeg, ir.OpSin:
		v = d.Apply(op, operand())
	case ir.OpFMA:
		v = d.Apply(op, operand(), operand(), operand())
	case ir.OpFPExt:
		v = d.Cast(op, d.Cast(ir.OpFPTrunc, operand(), t.WithElem(ir.Half)), t)
	default:
		v = d.Apply(op, operand(), operand())
	}
	d.Node(v).Flags = oneOf(d, flags...)
	return v
}

func TestNegation(t *testing.T) {
	for _, hooks := range []Hooks{plain{}, rich{}} {
		mustFire := []rewrite.Name{"negate-fneg", "negate-fadd", "negate-fsub", "negate-both"}
		if hooks.HasFMAForms() {
			mustFire = append(mustFire, "negate-fma")
		}
		// Each operation, negated or not, on plain, negated and constant operands.
		pass(hooks).Enumerate(t, func(d *draft) {
			params := [2]ir.Value{d.Param(ir.Float), d.Param(ir.Float)}
			count := 0
			v := floatNode(d, ir.Float, []ir.Flags{0, ir.NSZ}, func() ir.Value {
				count++
				switch d.Pick(4) {
				case 0:
					return d.Apply(ir.OpFNeg, params[count%2])
				case 1:
					return d.Const(ir.Float, oneOf[uint64](d, 0, 0x40000000, 0xc0400000))
				}
				return params[count%2]
			})
			if d.Maybe() {
				v = d.Apply(ir.OpFNeg, v)
				d.Node(v).Flags = oneOf(d, 0, ir.NSZ)
			}
			d.Return(v)
		}, mustFire...)

		pass(hooks).Sample(t, 1500, func(d *draft) {
			typ := oneOf(d, ir.Float, ir.Double, ir.Vector(2, ir.Float))
			values := []ir.Value{d.Param(typ), d.Param(typ), d.AnyConst(typ)}
			if typ.IsVector() {
				values = append(values, d.Aggregate(typ, []ir.Value{d.AnyConst(ir.Float), d.AnyConst(ir.Float)}))
			}
			for range 5 {
				values = append(values, floatNode(d, typ, []ir.Flags{0, 0, ir.NSZ, ir.NNaN}, func() ir.Value {
					if d.Maybe() {
						return values[len(values)-1]
					}
					return oneOf(d, values...)
				}))
			}
			d.Return(d.Apply(ir.OpFNeg, values[len(values)-1]))
		}, mustFire...)
	}
}

func TestAlternatingForms(t *testing.T) {
	pass(rich{}).Sample(t, 100, func(d *draft) {
		typ := ir.Vector(2, ir.Float)
		operand := func() ir.Value {
			x := d.Param(typ)
			return oneOf(d, x, d.Apply(ir.OpFNeg, x))
		}
		d.Return(d.Emit(ir.OpFMAddSub, typ, uint64(d.Pick(2)), operand(), operand(), operand()))
	}, "negate-fma")
}

// Small integers are multiplied exactly, so that fusing changes no result.
func TestContraction(t *testing.T) {
	for _, hooks := range []Hooks{plain{}, rich{}} {
		pass(hooks).Enumerate(t, func(d *draft) {
			number := func() ir.Value { return d.Cast(ir.OpSIToFP, d.Param(ir.Int(3)), ir.Float) }
			x, y := d.Apply(ir.OpFMul, number(), number()), number()
			d.Node(x).Flags = ir.Contract
			if d.Maybe() {
				x, y = y, x
			}
			sum := d.Apply(oneOf(d, ir.OpFAdd, ir.OpFSub), x, y)
			d.Node(sum).Flags = ir.Contract
			d.Return(sum)
		}, "contract-fma")
	}
}

func access(size int) uint64 { return uint64(ir.Mem(0).WithSize(size)) }

func TestLoadsAndStores(t *testing.T) {
	pass(rich{}).Sample(t, 20000, func(d *draft) {
		x := rewritetest.Expressions{Draft: d, Widths: []ir.Type{ir.I32, ir.I64}, DAG: true}
		buffer := d.Buffer(ir.I64)
		address := func() ir.Value { return d.Apply(ir.OpAdd, buffer, d.Const(ir.I64, uint64(d.Pick(12)))) }
		for range 4 {
			typ := oneOf(d, ir.I32, ir.I64)
			size := min(1<<d.Pick(4), typ.Bits()/8)
			switch d.Pick(3) {
			case 0:
				d.Emit(ir.OpStore, ir.Void, access(size), x.Value(typ, 2), address())
			default:
				x.Add(d.Emit(ir.OpLoad, typ, access(size)|uint64(oneOf(d, 0, ir.MemSigned)), address()))
			}
		}
		d.Return(x.Value(oneOf(d, ir.I32, ir.I64), 3))
	}, "narrow-load", "extend-load", "store-through-cast", "undemanded-operation", "redundant-sext-inreg")
}

func TestJoinLoads(t *testing.T) {
	pass(rich{}).Sample(t, 3000, func(d *draft) {
		typ, buffer := oneOf(d, ir.I32, ir.I64), d.Buffer(ir.I64)
		size, step := 2<<d.Pick(typ.Bits()/32+1), oneOf(d, 1, -1)
		rarely := func() int { return d.Pick(24) / 23 }
		result := d.Zero(typ)
		for i := range size {
			address := d.Apply(ir.OpAdd, buffer, d.Const(ir.I64, uint64(16+step*i+rarely())))
			mem := access(1+rarely()) | uint64(rarely())*uint64(ir.MemSigned)
			part := d.Cast(ir.OpZExt, d.Emit(ir.OpLoad, ir.I32, mem, address), typ)
			result = d.Apply(ir.OpOr, result, d.Apply(ir.OpShl, part, d.Const(typ, uint64(8*i))))
			if rarely() == 1 {
				d.Emit(ir.OpStore, ir.Void, access(1), d.Zero(ir.I32), address)
			}
		}
		d.Return(result)
	}, "join-loads")
}

func TestJoinStores(t *testing.T) {
	pass(rich{}).Sample(t, 3000, func(d *draft) {
		x, buffer := d.Param(oneOf(d, ir.I32, ir.I64)), d.Buffer(ir.I64)
		piece := oneOf(d, 1, 1, 2, 4)
		size, step, downwards := max(2<<d.Pick(d.Type(x).Bits()/32+1)/piece, 1), piece*oneOf(d, 1, -1), d.Maybe()
		rarely := func() int { return d.Pick(24) / 23 }
		for i := range size {
			if downwards {
				i = size - 1 - i
			}
			address := d.Apply(ir.OpAdd, buffer, d.Const(ir.I64, uint64(16+step*i+rarely())))
			part := d.Apply(oneOf(d, ir.OpLShr, ir.OpAShr), x, d.Const(d.Type(x), uint64(8*piece*i+rarely())))
			d.Emit(ir.OpStore, ir.Void, access(max(piece, 1+rarely())), d.Cast(ir.OpTrunc, part, ir.I32), address)
			if rarely() == 1 {
				d.Emit(ir.OpStore, ir.Void, access(1), d.Emit(ir.OpLoad, ir.I32, access(1), address), buffer)
			}
		}
		d.Return()
	}, "join-stores")
}

func TestMergeStores(t *testing.T) {
	pass(rich{}).Enumerate(t, func(d *draft) {
		buffer := d.Buffer(ir.I64)
		for i := range uint64(3) {
			value := d.Const(ir.I32, 0x04030201+0x10101010*i)
			if i == 1 && d.Maybe() {
				value = d.Const(ir.Float, 0x3f812345)
			}
			size := d.Type(value).Bits() / 8
			if d.Type(value).IsInt() {
				size = 1 << d.Pick(3)
			}
			d.Emit(ir.OpStore, ir.Void, access(size), value, d.Apply(ir.OpAdd, buffer, d.Const(ir.I64, uint64(d.Pick(7)))))
		}
		d.Return()
	}, "merge-stores", "store-float-bits")
}

func TestBitcasts(t *testing.T) {
	pass(plain{}).Enumerate(t, func(d *draft) {
		types := []ir.Type{ir.I64, ir.Double, ir.Vector(2, ir.I32)}
		buffer := d.Buffer(ir.I64)
		x := d.Emit(ir.OpLoad, oneOf(d, types...), access(8)|uint64(oneOf(d, 0, ir.MemVolatile)), buffer)
		x = d.Cast(ir.OpBitcast, d.Cast(ir.OpBitcast, x, oneOf(d, types...)), oneOf(d, types...))
		d.Emit(ir.OpStore, ir.Void, access(8), x, d.Buffer(ir.I64))
		d.Return()
	}, "bitcast-load", "bitcast-twice", "store-through-cast")
}

// The index is a three-bit number at either end of the narrow range, where a wrong flag shows.
func TestOffsets(t *testing.T) {
	pass(rich{}).Enumerate(t, func(d *draft) {
		narrow := ir.Int(3)
		index := d.AnyFlags(d.Apply(oneOf(d, ir.OpAdd, ir.OpOr), d.Param(narrow), d.AnyConst(narrow)))
		index = d.Cast(oneOf(d, ir.OpZExt, ir.OpSExt), index, ir.I64)
		index = d.Apply(oneOf(d, ir.OpShl, ir.OpMul), index, d.Const(ir.I64, oneOf[uint64](d, 1, 3)))
		base := d.Apply(ir.OpAdd, d.Buffer(ir.I64), d.Const(ir.I64, 32))
		load := func(address ir.Value) ir.Value { return d.Emit(ir.OpLoad, ir.I32, access(1), address) }
		results := []ir.Value{load(d.Apply(ir.OpAdd, base, index))}
		if d.Maybe() {
			results = append(results, load(d.Apply(ir.OpAdd, base, d.Const(ir.I64, 5))))
		}
		d.Return(results...)
	}, "offset-outward", "join-offsets")
}
