package sdag_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

var (
	integers = []ir.Type{
		ir.I1, ir.Int(3), ir.I8, ir.I16, ir.Int(24), ir.I32, ir.Int(37), ir.I64, ir.Int(65), ir.I128, ir.Int(200),
		ir.Vector(1, ir.I32), ir.Vector(4, ir.I1), ir.Vector(19, ir.I1), ir.Vector(3, ir.Int(7)), ir.Vector(19, ir.I8),
		ir.Vector(4, ir.I16), ir.Vector(4, ir.I32), ir.Vector(13, ir.I32), ir.Vector(3, ir.I64), ir.Vector(2, ir.I128),
	}
	floats = []ir.Type{
		ir.Half, ir.BFloat, ir.Float, ir.Double, ir.FP80, ir.FP128, ir.Vector(3, ir.Half), ir.Vector(9, ir.Float), ir.Vector(2, ir.Double),
	}
)

func describe(t ir.Type) string {
	return fmt.Sprintf("%d x %c%d", t.Lanes(), "?iphbfdxq"[t.Kind()], t.Bits())
}

func named[Name ir.Op | ir.Pred | ~string](what Name, types ...ir.Type) string {
	name := fmt.Sprint(what)
	for _, t := range types {
		name += ", " + describe(t)
	}
	return name
}

func checkOperation(t *testing.T, op ir.Op, arity int, from, to ir.Type) {
	t.Helper()
	check(t, named(op, from, to), func(s *subject) ir.Value {
		args := make([]ir.Value, arity)
		for i := range args {
			args[i] = s.input(from)
		}
		if op.IsDivision() { // keep clear of zero
			args[1] = s.Apply(ir.OpOr, args[1], s.Const(from, 1))
		}
		return s.Emit(op, to, 0, args...)
	})
}

func TestIntegerOperations(t *testing.T) {
	t.Parallel()
	byArity := [...][]ir.Op{
		1: {ir.OpAbs, ir.OpCtpop, ir.OpCtlz, ir.OpCttz, ir.OpBSwap, ir.OpBitReverse, ir.OpFreeze},
		2: {
			ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr,
			ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax,
			ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat, ir.OpSShlSat, ir.OpUShlSat,
		},
		3: {ir.OpFShl, ir.OpFShr},
	}
	for _, typ := range integers {
		for arity, ops := range byArity {
			for _, op := range ops {
				if op != ir.OpBSwap || typ.Bits()%16 == 0 {
					checkOperation(t, op, arity, typ, typ)
				}
			}
		}
		checkOperation(t, ir.OpSCmp, 2, typ, typ.WithElem(ir.I8))
		checkOperation(t, ir.OpUCmp, 2, typ, typ.WithElem(ir.I32))
		for op := ir.OpSAddWithOverflow; op <= ir.OpUMulWithOverflow; op++ {
			check(t, named(op, typ), func(s *subject) ir.Value {
				flag := typ.WithElem(ir.I1)
				pair := s.Emit(op, s.Module.Types.Struct(typ, flag), 0, s.input(typ), s.input(typ))
				result := s.Emit(ir.OpExtractValue, typ, s.AddIndices([]int32{0}), pair)
				return s.Apply(ir.OpXor, result, s.Cast(ir.OpSExt, s.Emit(ir.OpExtractValue, flag, s.AddIndices([]int32{1}), pair), typ))
			})
		}
	}
}

func TestComparisons(t *testing.T) {
	t.Parallel()
	for _, typ := range slices.Concat(integers, floats) {
		preds := []ir.Pred{ir.EQ, ir.NE, ir.UGT, ir.UGE, ir.ULT, ir.ULE, ir.SGT, ir.SGE, ir.SLT, ir.SLE}
		if typ.IsFloat() {
			preds = []ir.Pred{ir.FOEQ, ir.FOLT, ir.FUGE, ir.FONE, ir.FUNO}
		}
		for _, p := range preds {
			check(t, named(p, typ), func(s *subject) ir.Value {
				x, y := s.input(typ), s.input(typ)
				return s.Select(s.Compare(p, x, y), x, s.Select(s.Compare(p, x, s.Zero(typ)), y, s.input(typ)))
			})
		}
	}
}

func TestDivisionByConstants(t *testing.T) {
	t.Parallel()
	for _, typ := range []ir.Type{ir.Int(5), ir.I8, ir.I16, ir.I32, ir.Int(37), ir.I64, ir.I128, ir.Vector(4, ir.I32), ir.Vector(9, ir.I16)} {
		for _, d := range []int64{1, -1, 2, 3, -3, 7, -8, 10, 14, 641, 1000003, -1 << 31, 1<<62 + 1} {
			for op := ir.OpUDiv; op <= ir.OpSRem; op++ {
				check(t, named(fmt.Sprint(op, " by ", d), typ), func(s *subject) ir.Value { return s.Apply(op, s.input(typ), s.SignedConst(typ, d)) })
			}
			checkDivisibility(t, fmt.Sprint(d), typ, func(s *subject) ir.Value { return s.SignedConst(typ, d) })
			check(t, named(fmt.Sprint("exact sdiv by ", d), typ), func(s *subject) ir.Value {
				quotient := s.Apply(ir.OpSDiv, s.Apply(ir.OpMul, s.input(typ), s.SignedConst(typ, d)), s.SignedConst(typ, d))
				s.Node(quotient).Flags = ir.Exact
				return quotient
			})
		}
	}
}

// Every byte is a divisor in some lane, beside others of its kind and of other kinds.
func TestDivisionByLanes(t *testing.T) {
	t.Parallel()
	groups := [][]int64{{3, 5, 4, 9}, {1, 2, 64, 8}, {7, -14, 1, -1 << 31}, {1000003, -3, 2, 641}}
	for first := int64(1); first < 256; first += 15 {
		groups = append(groups, make([]int64, 15))
		for i := range int64(15) {
			groups[len(groups)-1][i] = first + i
		}
	}
	for _, divisors := range groups {
		typ := ir.Vector(len(divisors), ir.I8)
		if len(divisors) == 4 {
			typ = typ.WithElem(ir.I32)
		}
		constant := func(s *subject) ir.Value {
			var lanes []ir.Value
			for _, d := range divisors {
				lanes = append(lanes, s.SignedConst(typ.Elem(), d))
			}
			return s.Aggregate(typ, lanes)
		}
		for op := ir.OpUDiv; op <= ir.OpSRem; op++ {
			check(t, fmt.Sprint(op, " by ", divisors), func(s *subject) ir.Value { return s.Apply(op, s.input(typ), constant(s)) })
		}
		checkDivisibility(t, fmt.Sprint(divisors), typ, constant)
	}
}

// checkDivisibility tests numbers that are within one of a multiple, unless the product wraps.
func checkDivisibility(t *testing.T, name string, typ ir.Type, divisor func(*subject) ir.Value) {
	t.Helper()
	for _, op := range []ir.Op{ir.OpURem, ir.OpSRem} {
		check(t, named(fmt.Sprint(op, " by ", name, " is zero"), typ), func(s *subject) ir.Value {
			multiple := s.Apply(ir.OpMul, s.Apply(op-ir.OpURem+ir.OpUDiv, s.input(typ), divisor(s)), divisor(s))
			x := s.Apply(ir.OpAdd, multiple, s.Apply(ir.OpAnd, s.input(typ), s.Const(typ, 1)))
			return s.Cast(ir.OpSExt, s.Compare(ir.EQ, s.Apply(op, x, divisor(s)), s.Zero(typ)), typ)
		})
	}
}

func TestFloatOperations(t *testing.T) {
	t.Parallel()
	for _, typ := range floats {
		for _, op := range []ir.Op{ir.OpFNeg, ir.OpFAbs} {
			checkOperation(t, op, 1, typ, typ)
		}
		for _, op := range []ir.Op{
			ir.OpFAdd, ir.OpFDiv, ir.OpCopySign, ir.OpMinNum, ir.OpMaxNum, ir.OpMinimum, ir.OpMaximum, ir.OpMinimumNum, ir.OpMaximumNum,
		} {
			checkOperation(t, op, 2, typ, typ)
		}
		for _, classes := range []uint64{0x3, 0x1, 0x204, 0x1f8, 0x90, 0x60, 0x108, 0x3c, 0x155, 0x2aa} {
			check(t, named(fmt.Sprint("class ", classes), typ), func(s *subject) ir.Value {
				return s.intrinsic("is.fpclass", typ.WithElem(ir.I1), s.input(typ), s.Const(ir.I32, classes))
			})
		}
	}
}

func TestCasts(t *testing.T) {
	t.Parallel()
	lanes := []ir.Type{
		ir.I1, ir.Int(7), ir.I8, ir.I16, ir.I32, ir.I64, ir.Int(100), ir.Int(200), ir.Half, ir.BFloat, ir.Float, ir.Double, ir.FP80, ir.FP128,
	}
	for _, shape := range []ir.Type{ir.I1, ir.Vector(2, ir.I1), ir.Vector(9, ir.I1)} {
		for _, from := range lanes {
			for _, to := range lanes {
				if shape.IsVector() && max(from.Bits(), to.Bits()) > 64 {
					continue
				}
				for _, op := range castsBetween(from, to) {
					checkOperation(t, op, 1, shape.WithElem(from), shape.WithElem(to))
				}
			}
		}
	}
}

func castsBetween(from, to ir.Type) []ir.Op {
	switch {
	case from.IsInt() && to.IsFloat():
		return []ir.Op{ir.OpSIToFP, ir.OpUIToFP}
	case from.IsFloat() && to.IsInt():
		return []ir.Op{ir.OpFPToSI, ir.OpFPToUI, ir.OpFPToSISat, ir.OpFPToUISat}
	case from.Bits() == to.Bits():
		return nil
	case from.IsFloat() && from.Bits() < to.Bits():
		return []ir.Op{ir.OpFPExt}
	case from.IsFloat():
		return []ir.Op{ir.OpFPTrunc}
	case from.Bits() < to.Bits():
		return []ir.Op{ir.OpZExt, ir.OpSExt}
	}
	return []ir.Op{ir.OpTrunc}
}

func TestBitcasts(t *testing.T) {
	t.Parallel()
	for _, bits := range []int{8, 16, 24, 32, 64, 96, 128, 320} {
		types := []ir.Type{ir.Int(bits)}
		for _, lane := range []ir.Type{ir.I1, ir.Int(4), ir.I8, ir.I16, ir.Int(24), ir.I32, ir.Float, ir.I64, ir.Double, ir.FP80, ir.FP128} {
			if bits == lane.Bits() && lane.IsFloat() {
				types = append(types, lane)
			} else if bits%lane.Bits() == 0 && lane.Bits() <= 64 {
				types = append(types, ir.Vector(bits/lane.Bits(), lane))
			}
		}
		for _, from := range types {
			for _, to := range types {
				checkOperation(t, ir.OpBitcast, 1, from, to)
			}
		}
	}
}

func TestLanes(t *testing.T) {
	t.Parallel()
	for _, typ := range slices.Concat(integers, floats) {
		if !typ.IsVector() {
			continue
		}
		index := func(s *subject) ir.Value {
			return s.Apply(ir.OpURem, s.input(ir.I8), s.Const(ir.I8, uint64(typ.Lanes())))
		}
		check(t, named("extract", typ), func(s *subject) ir.Value { return s.Emit(ir.OpExtractElement, typ.Elem(), 0, s.input(typ), index(s)) })
		check(t, named("insert", typ), func(s *subject) ir.Value {
			x, element := s.input(typ), s.input(typ.Elem())
			return s.Apply(ir.OpInsertElement, s.Apply(ir.OpInsertElement, x, element, s.Zero(ir.I32)), element, index(s))
		})
		for _, lanes := range []int{1, 2, 7, 18} {
			check(t, named(fmt.Sprint("shuffle to ", lanes), typ), func(s *subject) ir.Value {
				random, mask := rand.New(rand.NewPCG(2, uint64(typ))), make([]int32, lanes)
				for i := range mask {
					mask[i] = random.Int32N(int32(2*typ.Lanes()+1)) - 1
				}
				return s.Emit(ir.OpShuffle, ir.Vector(lanes, typ.Elem()), s.AddIndices(mask), s.input(typ), s.input(typ))
			})
		}
		for _, id := range []ir.IntrinsicID{"add", "mul", "and", "or", "xor", "smin", "umax"} {
			if typ.IsInt() {
				check(t, named("reduce "+id, typ), func(s *subject) ir.Value { return s.intrinsic("vector.reduce."+id, typ.Elem(), s.input(typ)) })
			}
		}
	}
}

func TestSwitches(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		check(t, fmt.Sprint("switch ", seed), func(s *subject) ir.Value {
			random := rand.New(rand.NewPCG(3, seed))
			typ := []ir.Type{ir.I8, ir.I32, ir.I64, ir.I128}[random.IntN(4)]
			args, from := []ir.Value{s.Cast(ir.OpSExt, s.input(ir.Int(7)), typ)}, s.At
			for value, gap := random.Int64N(70)-64, 1+random.Int64N(12); value < 64 && random.IntN(30) > 0; value += 1 + random.Int64N(gap) {
				args = append(args, s.SignedConst(typ, value))
			}
			s.Emit(ir.OpSwitch, ir.Void, 0, args...)
			targets, end := make([]ir.Block, 2+random.IntN(6)), s.AppendBlock()
			results := make([]ir.Value, len(targets))
			for i := range targets {
				targets[i], results[i] = s.AppendBlock(), s.Const(ir.I8, uint64(i+1))
				s.MoveToEnd(targets[i])
				s.Jump(end)
			}
			for range args {
				s.AddEdge(from, targets[random.IntN(len(targets))])
			}
			s.MoveToEnd(end)
			return s.Emit(ir.OpPhi, ir.I8, 0, results...)
		})
	}
}

func TestTransfers(t *testing.T) {
	t.Parallel()
	for _, id := range []ir.IntrinsicID{"memcpy", "memmove", "memset"} {
		for length := range uint64(42) {
			check(t, fmt.Sprint(id, " of ", length), func(s *subject) ir.Value {
				s.input(ir.Vector(100, ir.I8))
				to, from := s.pointer(0), s.pointer(1)
				switch id {
				case "memmove":
					to, from = s.PtrAdd(from, s.Const(ir.I64, length%7)), s.PtrAdd(from, s.Const(ir.I64, 3))
				case "memset":
					from = s.input(ir.I8)
				}
				return s.intrinsic(id, ir.Void, to, from, s.Const(ir.I64, length), s.Bool(false))
			})
		}
	}
}

func TestAtomicLoops(t *testing.T) {
	t.Parallel()
	for op := ir.RMWXchg; op <= ir.RMWUSubSat; op++ {
		for _, typ := range []ir.Type{ir.I8, ir.I16, ir.I64} {
			if op >= ir.RMWFAdd && op <= ir.RMWFMinimum {
				continue
			}
			check(t, named(fmt.Sprint("atomicrmw ", op), typ), func(s *subject) ir.Value {
				s.input(ir.I128)
				size := uint64(typ.Bits() / 8)
				mem := ir.Mem(0).WithRMW(op).WithOrdering(ir.SeqCst).WithAlign(ir.AlignOfBytes(size))
				return s.Emit(ir.OpAtomicRMW, typ, uint64(mem), s.PtrAdd(s.pointer(1), s.Const(ir.I64, size)), s.input(typ))
			})
		}
	}
}
