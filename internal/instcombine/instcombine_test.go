package instcombine

import (
	"testing"

	"github.com/gollc/gollc/internal/check/rewritetest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

type draft = rewritetest.Draft

func oneOf[T any](d *draft, options ...T) T { return rewritetest.OneOf(d, options...) }

func pass(layout string) rewritetest.Pass {
	var c Combiner
	return rewritetest.Pass{Layout: layout, Run: func(f *ir.Func, control *rewrite.Control) *rewrite.Engine {
		c.Run(f, control)
		return &c.Engine
	}}
}

// threeWays ends the current block with three paths to a new one, and returns a phi of the values.
// The first edge leaves a conditional branch; the others leave jumps.
func threeWays(d *draft, first, second, third ir.Value) ir.Value {
	fork, left, right, join := d.AppendBlock(), d.AppendBlock(), d.AppendBlock(), d.AppendBlock()
	d.Branch(d.Param(ir.I1), join, fork)
	d.MoveToEnd(fork)
	d.Branch(d.Param(ir.I1), left, right)
	for _, b := range []ir.Block{left, right} {
		d.MoveToEnd(b)
		d.Jump(join)
	}
	d.MoveToEnd(join)
	return d.Emit(ir.OpPhi, d.Type(first), 0, first, second, third)
}

// Both directions run together, so the check that the rewrites settle shows that neither undoes
// the other.
func TestCastsAndPhis(t *testing.T) {
	for _, layout := range []string{"n2:8", "n3", ""} {
		pass(layout).Enumerate(t, func(d *draft) {
			from, to := oneOf(d, ir.Int(2), ir.Int(3)), oneOf(d, ir.I1, ir.Int(2), ir.Int(3), ir.I8)
			source := d.Param(oneOf(d, ir.I1, ir.Int(3)))
			made := d.Resize(oneOf(d, ir.OpZExt, ir.OpSExt), source, from)
			incoming := func() ir.Value { return oneOf(d, made, d.Const(from, 1), d.Const(from, from.Mask()), d.Undef(from)) }
			phi := threeWays(d, incoming(), incoming(), incoming())
			cast := d.Resize(oneOf(d, ir.OpZExt, ir.OpSExt), phi, to)
			if cast != phi {
				d.AnyFlags(cast)
			}
			d.Return(cast)
		}, "cast-into-phi", "shrink-phi")
	}
}

func TestOtherCastsIntoPhis(t *testing.T) {
	pass("").Sample(t, 2000, func(d *draft) {
		lanes := oneOf(d, ir.I1, ir.Vector(2, ir.I1))
		cast := oneOf(d, []struct {
			op       ir.Op
			from, to ir.Type
		}{
			{ir.OpSIToFP, ir.I32, ir.Double}, {ir.OpFPToUI, ir.Float, ir.I16}, {ir.OpFPExt, ir.Float, ir.Double},
			{ir.OpFPTrunc, ir.Double, ir.Float}, {ir.OpBitcast, ir.I32, ir.Float}, {ir.OpSExt, ir.I32, ir.I64},
		}...)
		from := lanes.WithElem(cast.from)
		x := d.Param(from)
		incoming := func() ir.Value { return oneOf(d, x, d.AnyConst(from), d.AnyConst(from)) }
		d.Return(d.Cast(cast.op, threeWays(d, incoming(), incoming(), incoming()), lanes.WithElem(cast.to)))
	}, "cast-into-phi")
}

func TestExtractOfCast(t *testing.T) {
	pass("").Enumerate(t, func(d *draft) {
		cast := oneOf(d, []struct {
			op       ir.Op
			from, to ir.Type
		}{
			{ir.OpZExt, ir.Int(2), ir.I8}, {ir.OpSExt, ir.Int(2), ir.I8}, {ir.OpTrunc, ir.Int(3), ir.Int(2)},
			{ir.OpFPExt, ir.Half, ir.Float}, {ir.OpUIToFP, ir.Int(2), ir.Half}, {ir.OpBitcast, ir.Half, ir.I16},
		}...)
		vector := d.AnyFlags(d.Cast(cast.op, d.Param(ir.Vector(2, cast.from)), ir.Vector(2, cast.to)))
		variable := d.Param(ir.Int(2))
		if d.Maybe() {
			next := d.AppendBlock()
			d.Jump(next)
			d.MoveToEnd(next)
		}
		extract := func() ir.Value {
			return d.Emit(ir.OpExtractElement, cast.to, 0, vector, oneOf(d, d.Const(ir.I64, 1), d.Const(ir.I64, 2), variable))
		}
		result := extract()
		if d.Maybe() {
			result = d.Select(d.Cast(ir.OpTrunc, variable, ir.I1), result, extract())
		}
		d.Return(result)
	}, "extract-of-cast")
}

func TestVectors(t *testing.T) {
	pass("").Sample(t, 5000, func(d *draft) {
		typ := ir.Vector(2, ir.I8)
		vectors, lanes := []ir.Value{d.Param(typ), d.AnyConst(typ), d.Poison(typ)}, []ir.Value{d.Param(ir.I8), d.AnyConst(ir.I8)}
		variable := d.Param(ir.I1)
		index := func() ir.Value { return oneOf(d, d.Const(ir.I32, 0), d.Const(ir.I32, 1), variable) }
		for range 4 {
			switch d.Pick(3) {
			case 0:
				lanes = append(lanes, d.Emit(ir.OpExtractElement, ir.I8, 0, oneOf(d, vectors...), index()))
			case 1:
				vectors = append(vectors, d.Apply(ir.OpInsertElement, oneOf(d, vectors...), oneOf(d, lanes...), index()))
			default:
				mask := d.AddIndices([]int32{int32(d.Pick(5)) - 1, int32(d.Pick(5)) - 1})
				vectors = append(vectors, d.Emit(ir.OpShuffle, typ, mask, oneOf(d, vectors...), oneOf(d, vectors...)))
			}
		}
		d.Return(oneOf(d, vectors[len(vectors)-1], lanes[len(lanes)-1]))
	}, "extract-known-lane", "insert-unchanged", "insert-overwritten", "fold-vector", "shuffle-identity")
}

func TestAggregates(t *testing.T) {
	pass("").Enumerate(t, func(d *draft) {
		lane := ir.Int(2)
		pair := d.Module.Types.Struct(lane, ir.I1)
		outer := d.Module.Types.Struct(pair, lane)
		x, y := d.Param(lane), d.Param(lane)
		checked := d.Emit(ir.OpSAddWithOverflow+ir.Op(d.Pick(6)), pair, 0, x, y)
		paths := [][]int32{{0}, {1}, {0, 0}, {0, 1}}
		members := []ir.Value{checked, x, y, d.Bool(true)}
		aggregate := oneOf(d, d.Zero(outer), d.Poison(outer))
		for range 2 {
			i := d.Pick(len(paths))
			aggregate = d.Emit(ir.OpInsertValue, outer, d.AddIndices(paths[i]), aggregate, members[i])
		}
		i := d.Pick(len(paths))
		d.Return(d.Emit(ir.OpExtractValue, d.Type(members[i]), d.AddIndices(paths[i]), aggregate))
	}, "extract-known-member", "overflow-unused")
}

func TestAddresses(t *testing.T) {
	pass("").Enumerate(t, func(d *draft) {
		record := d.Module.Types.Struct(ir.I8, d.Module.Types.Array(3, ir.I16))
		address := d.Buffer(ir.Ptr)
		for range 2 {
			index := d.SignedConst(ir.I32, oneOf[int64](d, 0, 1, 2, -1))
			if d.Maybe() {
				address = d.Emit(ir.OpGEP, ir.Ptr, uint64(record), address, index, d.Const(ir.I32, 1), index)
			} else {
				address = d.Emit(ir.OpGEP, ir.Ptr, uint64(ir.I32), address, index)
			}
			d.Node(address).Flags = oneOf(d, 0, ir.NUW, ir.NSW, ir.InBounds|ir.NSW, ir.InBounds|ir.NSW|ir.NUW)
		}
		d.Return(address)
	}, "gep-of-zero", "gep-constants")
}

func TestFloatDivision(t *testing.T) {
	pass("").Enumerate(t, func(d *draft) {
		divisor := uint64(d.Pick(64))<<10 | uint64(d.Pick(2))
		d.Return(d.Apply(ir.OpFDiv, d.Param(ir.Half), d.Const(ir.Half, divisor)))
	}, "fdiv-to-fmul")
}

func TestCastsAndFreezes(t *testing.T) {
	pass("").Enumerate(t, func(d *draft) {
		types := []ir.Type{ir.I16, ir.Half, ir.Vector(2, ir.I8)}
		x := oneOf(d, d.Param(ir.I16), d.Undef(ir.I16), d.Const(ir.I16, 0x3c00))
		for range 3 {
			switch {
			case d.Maybe():
				x = d.Emit(ir.OpBitcast, oneOf(d, types...), 0, x)
			case d.Type(x) == ir.I16 && d.Maybe():
				x = d.Cast(ir.OpPtrToInt, d.Cast(ir.OpIntToPtr, x, ir.Ptr), ir.I16)
			case d.Type(x) == ir.I16:
				x = d.Apply(ir.OpFreeze, x)
			}
		}
		d.Return(x)
	}, "cast-undone", "bitcast-twice", "freeze-defined", "freeze-undefined")
}

func TestExpressions(t *testing.T) {
	pass("n8:32:64").Sample(t, 3000, func(d *draft) {
		x := rewritetest.Expressions{Draft: d, Widths: []ir.Type{ir.I8, ir.I32, ir.I64}}
		d.Return(x.Value(oneOf(d, ir.I1, ir.I8, ir.I32, ir.I64), 5))
	}, "zext-of-trunc", "sext-to-zext")
}
