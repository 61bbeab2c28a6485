package instcombine

import (
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// grower makes a random expression from a few variables and a menu of operations, and often uses a value again.
type grower struct {
	*draft
	variables, values []ir.Value
	menu              []ir.Op
	types             []ir.Type // that casts and comparisons start from
	constants         int       // how many of eight second operands are constants
}

func newGrower(d *draft, variables int, constants int, menu []ir.Op, types ...ir.Type) *grower {
	g := &grower{draft: d, menu: menu, types: types, constants: constants}
	for range variables {
		g.variables = append(g.variables, d.Param(types[0]))
	}
	return g
}

func (g *grower) constant(t ir.Type) ir.Value {
	switch {
	case t.IsVector() && g.Pick(3) == 0:
		lanes := make([]ir.Value, t.Lanes())
		for i := range lanes {
			lanes[i] = g.AnyConst(t.Elem())
			if g.Pick(6) == 0 {
				lanes[i] = g.Poison(t.Elem())
			}
		}
		return g.Aggregate(t, lanes)
	case t.IsFloat() && g.Maybe():
		return rewrite.FloatConst(g.Func, t, oneOf(g.draft, 0, 1, -1, 2, 0.5, 3))
	}
	return g.AnyConst(t)
}

func (g *grower) operand(t ir.Type, depth int) ir.Value {
	if g.Pick(8) < g.constants {
		return g.constant(t)
	}
	return g.value(t, depth)
}

func (g *grower) value(t ir.Type, depth int) ir.Value {
	ofType := func(values []ir.Value) []ir.Value {
		return slices.DeleteFunc(slices.Clone(values), func(v ir.Value) bool { return g.Type(v) != t })
	}
	if earlier := ofType(g.values); len(earlier) > 0 && g.Pick(5) == 0 {
		return oneOf(g.draft, earlier...)
	}
	variables := ofType(g.variables)
	for tries := 0; (depth > 0 && g.Pick(6) > 0 || len(variables) == 0) && depth > -2 && tries < 8; tries++ {
		if v := g.operation(oneOf(g.draft, g.menu...), t, depth-1); v != ir.NoValue {
			g.values = append(g.values, v)
			if g.Pick(4) == 0 {
				g.AnyFlags(v)
			}
			return v
		}
	}
	if len(variables) == 0 {
		g.variables = append(g.variables, g.Param(t))
		return g.variables[len(g.variables)-1]
	}
	return oneOf(g.draft, variables...)
}

// operation returns NoValue if op cannot give a value of type t.
func (g *grower) operation(op ir.Op, t ir.Type, depth int) ir.Value {
	from := oneOf(g.draft, g.types...)
	if from.Lanes() != t.Lanes() && op != ir.OpShuffle && op != ir.OpExtractElement && op != ir.OpBitcast {
		from = t.WithElem(from.Elem())
	}
	isFloat := op >= ir.OpFAdd && op <= ir.OpFNeg || op >= ir.OpFAbs && op <= ir.OpCos
	switch {
	case op == ir.OpSelect:
		return g.Select(g.value(t.WithElem(ir.I1), depth), g.operand(t, depth), g.operand(t, depth))
	case op == ir.OpICmp || op == ir.OpFCmp:
		if t.Elem() == ir.I1 && from.IsFloat() == (op == ir.OpFCmp) {
			return g.Compare(oneOf(g.draft, rules.Preds(op)...), g.value(from, depth), g.operand(from, depth))
		}
	case op.IsCast():
		if from = oneOf(g.draft, from, from, t.WithElem(ir.I1)); isCast(op, from, t) {
			return g.Cast(op, g.value(from, depth), t)
		}
	case op >= ir.OpExtractElement && op <= ir.OpShuffle:
		return g.moveLanes(op, from, t, depth)
	case op == ir.OpFreeze:
		if t.Bits() <= 4 { // the interpreter tries every value only of these
			return g.Apply(op, g.value(t, depth))
		}
	case isFloat != t.IsFloat() || t.Elem() == ir.I1 && !op.IsLogic() || op == ir.OpBSwap && t.Bits()%16 != 0:
	case op == ir.OpExtractValue:
		pair := g.Module.Types.Struct(t, t.WithElem(ir.I1))
		checked := g.Emit(ir.OpSAddWithOverflow+ir.Op(g.Pick(6)), pair, 0, g.value(t, depth), g.operand(t, depth))
		g.values = append(g.values, g.Emit(op, t.WithElem(ir.I1), g.AddIndices([]int32{1}), checked))
		return g.Select(g.values[len(g.values)-1], g.operand(t, 0), oneOf(g.draft, g.Emit(op, t, g.AddIndices([]int32{0}), checked), g.constant(t)))
	case op == ir.OpCopySign: // the interpreter does not try both signs of a computed NaN
		return g.Apply(op, g.value(t, depth), oneOf(g.draft, g.constant(t), g.Param(t)))
	case op == ir.OpFShl || op == ir.OpFShr || op == ir.OpFMA:
		x := g.value(t, depth)
		return g.Apply(op, x, oneOf(g.draft, x, g.operand(t, depth)), g.operand(t, depth))
	case op == ir.OpAbs || op >= ir.OpCtpop && op <= ir.OpBitReverse || op == ir.OpFNeg || op == ir.OpFAbs || op == ir.OpSqrt || op >= ir.OpFloor:
		return g.Apply(op, g.value(t, depth))
	case op.IsShift() && g.Pick(8) < g.constants:
		return g.Apply(op, g.value(t, depth), g.Const(t, uint64(oneOf(g.draft, g.Pick(t.Bits()), g.Pick(t.Bits())&^7, t.Bits()-1))))
	case op == ir.OpXor && g.Maybe():
		return g.Apply(op, g.value(t, depth), g.SignedConst(t, -1))
	case op == ir.OpSub && g.Pick(3) == 0:
		return g.Apply(op, g.Zero(t), g.value(t, depth))
	case g.Pick(8) == 0:
		return g.Apply(op, g.constant(t), g.value(t, depth))
	default:
		return g.Apply(op, g.value(t, depth), g.operand(t, depth))
	}
	return ir.NoValue
}

func isCast(op ir.Op, from, to ir.Type) bool {
	if op == ir.OpBitcast {
		return from != to && from.TotalBits() == to.TotalBits()
	}
	fromFloat, toFloat := op >= ir.OpFPTrunc && op <= ir.OpFPToSI, op == ir.OpFPTrunc || op == ir.OpFPExt || op >= ir.OpUIToFP
	narrows := op == ir.OpTrunc || op == ir.OpFPTrunc
	return from.IsFloat() == fromFloat && to.IsFloat() == toFloat && (fromFloat != toFloat || from != to && narrows == (from.Bits() > to.Bits()))
}

func (g *grower) moveLanes(op ir.Op, from, t ir.Type, depth int) ir.Value {
	from = from.WithElem(t.Elem())
	switch {
	case !from.IsVector() || t.IsVector() == (op == ir.OpExtractElement):
		return ir.NoValue
	case op == ir.OpExtractElement:
		return g.Emit(op, t, 0, g.value(from, depth), g.Const(ir.I32, uint64(g.Pick(from.Lanes()))))
	case op == ir.OpInsertElement:
		return g.Apply(op, g.operand(t, depth), g.operand(t.Elem(), depth), g.Const(ir.I32, uint64(g.Pick(t.Lanes()))))
	}
	mask, style := make([]int32, t.Lanes()), g.Pick(3)
	for i := range mask {
		mask[i] = int32([...]int{g.Pick(2*from.Lanes()+1) - 1, i%from.Lanes() + from.Lanes()*g.Pick(2), (i + 1) % from.Lanes()}[style])
	}
	return g.Emit(op, t, g.AddIndices(mask), g.value(from, depth), oneOf(g.draft, g.Poison(from), g.operand(from, depth)))
}

// integers returns a type whose values can all be tried, or a real one, and a wider or narrower one.
func integers(d *draft) []ir.Type {
	pair := oneOf(d, [2]int{3, 5}, [2]int{4, 2}, [2]int{4, 8}, [2]int{8, 32}, [2]int{32, 64}, [2]int{64, 16}, [2]int{16, 32})
	if d.Pick(8) == 0 {
		return []ir.Type{ir.Vector(2, ir.Int(pair[0])), ir.Vector(2, ir.Int(pair[0])), ir.Vector(2, ir.Int(pair[1]))}
	}
	return []ir.Type{ir.Int(pair[0]), ir.Int(pair[0]), ir.Int(pair[1])}
}

var (
	logicOps    = []ir.Op{ir.OpAnd, ir.OpOr, ir.OpXor}
	sumOps      = []ir.Op{ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpXor}
	shiftOps    = []ir.Op{ir.OpShl, ir.OpLShr, ir.OpAShr}
	castOps     = []ir.Op{ir.OpTrunc, ir.OpZExt, ir.OpSExt}
	choiceOps   = []ir.Op{ir.OpSelect, ir.OpSelect, ir.OpICmp, ir.OpICmp, ir.OpICmp}
	extremeOps  = []ir.Op{ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpAbs}
	saturingOps = []ir.Op{ir.OpUAddSat, ir.OpUSubSat, ir.OpSAddSat, ir.OpSSubSat, ir.OpExtractValue}
	divisionOps = []ir.Op{ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem}
	bitOps      = []ir.Op{ir.OpBSwap, ir.OpBitReverse, ir.OpFShl, ir.OpFShr}
	countOps    = []ir.Op{ir.OpCtpop, ir.OpCtlz, ir.OpCttz, ir.OpFreeze}
)

func TestIntegerMechanisms(t *testing.T) {
	for _, family := range []struct {
		name                        string
		variables, constants, depth int
		menu                        []ir.Op
		mustFire                    []rewrite.Name
	}{
		{"curves", 1, 5, 4, slices.Concat(choiceOps, extremeOps, saturingOps, castOps, logicOps, sumOps[:4]), []rewrite.Name{"reshape", "overflow-known"}},
		{"monotone", 1, 7, 2, slices.Concat(choiceOps[2:], divisionOps, shiftOps, logicOps, sumOps[4:], countOps), []rewrite.Name{"compare-before"}},
		{"orders", 2, 1, 3, slices.Concat(choiceOps, extremeOps, logicOps, castOps, []ir.Op{ir.OpSCmp, ir.OpUCmp}), []rewrite.Name{"reshape", "test-order", "simplify-arm", "arms-agree"}},
		{"conditions", 2, 6, 4, slices.Concat(choiceOps, logicOps, logicOps, castOps[:1], shiftOps[1:2], sumOps[:1]), []rewrite.Name{"join-conditions", "select-to-logic"}},
		{"tables", 3, 1, 3, logicOps, []rewrite.Name{"truth-table", "absorb-not", "reassociate"}},
		{"sums", 3, 2, 3, slices.Concat(sumOps, choiceOps[:3]), []rewrite.Name{"gather-terms", "cancel-in-equation", "absorb-negation", "factor-arms"}},
		{"bits", 1, 7, 5, slices.Concat(shiftOps, logicOps, castOps, bitOps), []rewrite.Name{"permute-bits", "change-width", "undemanded-operation"}},
		{"everything", 2, 3, 4, slices.Concat(choiceOps, choiceOps, extremeOps, saturingOps, castOps, logicOps, sumOps, shiftOps, divisionOps, bitOps, countOps),
			[]rewrite.Name{"into-select", "min-max-decided"}},
	} {
		t.Run(family.name, func(t *testing.T) {
			pass("").Sample(t, 1500, func(d *draft) {
				types := integers(d)
				g := newGrower(d, family.variables, family.constants, family.menu, types...)
				d.Return(g.value(oneOf(d, append(types, types[0].WithElem(ir.I1), types[0].WithElem(ir.I1))...), family.depth))
			}, family.mustFire...)
		})
	}
}

func TestFloatMechanisms(t *testing.T) {
	menu := []ir.Op{
		ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFNeg, ir.OpFAbs, ir.OpCopySign, ir.OpSqrt, ir.OpFMA, ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum,
		ir.OpMaximum, ir.OpFloor, ir.OpRound, ir.OpFCmp, ir.OpFCmp, ir.OpFCmp, ir.OpSelect, ir.OpAnd, ir.OpOr,
		ir.OpFPExt, ir.OpFPExt, ir.OpFPTrunc, ir.OpFPTrunc, ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI,
	}
	pass("").Sample(t, 3000, func(d *draft) {
		types := []ir.Type{oneOf(d, ir.Half, ir.Float), oneOf(d, ir.Float, ir.Double), oneOf(d, ir.I8, ir.I16, ir.I32)}
		d.Return(newGrower(d, 2, 3, menu, types...).value(oneOf(d, append(types, ir.I1)...), 3))
	}, "narrow-floats", "compare-decided", "compare-before-conversion", "convert-once", "sign-known")
}

func TestLaneMechanisms(t *testing.T) {
	menu := []ir.Op{
		ir.OpShuffle, ir.OpShuffle, ir.OpShuffle, ir.OpInsertElement, ir.OpInsertElement, ir.OpExtractElement, ir.OpExtractElement, ir.OpExtractElement,
		ir.OpAdd, ir.OpMul, ir.OpUDiv, ir.OpShl, ir.OpAnd, ir.OpSelect, ir.OpICmp, ir.OpZExt, ir.OpBitcast,
	}
	pass("").Sample(t, 4000, func(d *draft) {
		types := []ir.Type{ir.Vector(4, ir.I8), ir.Vector(4, ir.I8), oneOf(d, ir.Vector(2, ir.I8), ir.Vector(2, ir.I16), ir.I32), ir.I8}
		d.Return(newGrower(d, 2, 3, menu, types...).value(oneOf(d, types...), 4))
	}, "gather-lanes", "undemanded-lanes", "scalarize", "shuffle-first", "select-to-shuffle")
}

// Two paths, or the two ways into a loop, compute values under a condition, and phis join them.
func TestAcrossBlocks(t *testing.T) {
	menu := slices.Concat(choiceOps, sumOps, logicOps, castOps, divisionOps[:1], extremeOps[:2])
	pass("").Sample(t, 4000, func(d *draft) {
		types := integers(d)
		for i := range types {
			types[i] = types[i].Elem()
		}
		g, typ := newGrower(d, 2, 4, menu, types...), oneOf(d, types[0], types[0], ir.I1)
		left, right, join := d.AppendBlock(), d.AppendBlock(), d.AppendBlock()
		d.Branch(g.value(ir.I1, 2), left, right)
		var incoming [2][]ir.Value
		for _, b := range []ir.Block{left, right} {
			outer := len(g.values)
			d.MoveToEnd(b)
			incoming[0], incoming[1] = append(incoming[0], g.operand(typ, 1)), append(incoming[1], g.operand(typ, 1))
			g.values = g.values[:outer]
			d.Jump(join)
		}
		d.MoveToEnd(join)
		g.variables = []ir.Value{d.Emit(ir.OpPhi, typ, 0, incoming[0]...), d.Emit(ir.OpPhi, typ, 0, incoming[1]...)}
		if d.Maybe() {
			loop, exit, counter := d.AppendBlock(), d.AppendBlock(), d.Const(ir.I8, 0)
			d.Jump(loop)
			d.MoveToEnd(loop)
			trips, carried := d.Emit(ir.OpPhi, ir.I8, 0, counter, counter), d.Emit(ir.OpPhi, typ, 0, g.variables[0], g.variables[0])
			g.variables[0] = carried
			d.SetArg(carried, 1, g.value(typ, 2))
			d.SetArg(trips, 1, d.Apply(ir.OpAdd, trips, d.Const(ir.I8, 1)))
			d.Branch(d.Compare(ir.ULT, trips, d.Const(ir.I8, 2)), loop, exit)
			d.MoveToEnd(exit)
		}
		d.Return(g.value(oneOf(d, typ, ir.I1), 2))
	}, "into-phi", "factor-edges", "merge-phis", "phi-of-condition", "erase-unreachable")
}

func TestPointerMechanisms(t *testing.T) {
	pass("").Sample(t, 2000, func(d *draft) {
		g, addresses := newGrower(d, 2, 4, sumOps[:3], ir.I64), []ir.Value{d.Buffer(ir.Ptr)}
		for range 3 {
			index := oneOf(d, g.operand(ir.I64, 1), d.SignedConst(ir.I64, int64(d.Pick(5)-1)))
			gep := d.Emit(ir.OpGEP, ir.Ptr, uint64(oneOf(d, ir.I8, ir.I32, ir.I32)), oneOf(d, addresses...), index)
			d.Node(gep).Flags, addresses = oneOf(d, 0, ir.InBounds|ir.NSW), append(addresses, gep)
		}
		x, y := addresses[3], oneOf(d, append(addresses, d.Zero(ir.Ptr))...)
		if d.Maybe() {
			d.Return(d.Compare(oneOf(d, rules.Preds(ir.OpICmp)...), x, y))
		} else {
			d.Return(d.Apply(ir.OpSub, d.Cast(ir.OpPtrToInt, x, ir.I64), d.Cast(ir.OpPtrToInt, y, ir.I64)))
		}
	}, "compare-addresses", "subtract-pointers", "gep-indices")
}
