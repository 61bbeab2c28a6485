package sdag_test

import (
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag"
)

// An idiom's constant is right at offset 0. One beside it must not be taken for the idiom.
func TestVectorIdioms(t *testing.T) {
	t.Parallel()
	narrow, wide := ir.Vector(9, ir.I8), ir.Vector(9, ir.I32)
	type step struct {
		op       ir.Op
		constant int64
	}
	for _, idiom := range []struct {
		becomes, ext, first ir.Op
		steps               []step
	}{
		{ir.OpAvgU, ir.OpZExt, ir.OpAdd, []step{{ir.OpAdd, 1}, {ir.OpLShr, 1}}},
		{ir.OpMulHiS, ir.OpSExt, ir.OpMul, []step{{ir.OpAShr, 8}}},
		{ir.OpUAddSat, ir.OpZExt, ir.OpAdd, []step{{ir.OpUMin, 255}}},
		{ir.OpUSubSat, ir.OpZExt, ir.OpSub, []step{{ir.OpSMax, 0}}},
		{ir.OpUSubSat, ir.OpZExt, ir.OpUSubSat, nil},
		{ir.OpSAddSat, ir.OpSExt, ir.OpAdd, []step{{ir.OpSMax, -128}, {ir.OpSMin, 127}}},
		{ir.OpSSubSat, ir.OpSExt, ir.OpSub, []step{{ir.OpSMin, 127}, {ir.OpSMax, -128}}},
		{ir.OpNarrowSatS, ir.OpSExt, ir.OpMul, []step{{ir.OpSMin, 127}, {ir.OpSMax, -128}}},
		{ir.OpNarrowSatU, ir.OpSExt, ir.OpMul, []step{{ir.OpSMax, 0}, {ir.OpUMin, 255}}},
		{ir.OpUMax, ir.OpZExt, ir.OpSub, []step{{op: ir.OpAbs}}},
	} {
		for _, ext := range []ir.Op{ir.OpZExt, ir.OpSExt} {
			for offset := range int64(2) {
				body := func(s *subject) ir.Value {
					x := s.Apply(idiom.first, s.Cast(ext, s.input(narrow), wide), s.Cast(ext, s.input(narrow), wide))
					for _, step := range idiom.steps {
						if step.op == ir.OpAbs {
							return s.Apply(step.op, x)
						}
						x = s.Apply(step.op, x, s.SignedConst(wide, step.constant+offset))
					}
					return s.Cast(ir.OpTrunc, x, narrow)
				}
				check(t, named(idiom.first), body)
				if ext != idiom.ext || offset != 0 {
					continue
				}
				dag := new(sdag.Builder).Build(newSubject(t, body).Func, machines[2], true)
				stored := storedValues(dag)
				if !slices.ContainsFunc(stored, func(v ir.Value) bool { return dag.Op(v) == idiom.becomes }) {
					t.Errorf("%v with %v did not become %v", idiom.first, idiom.steps, idiom.becomes)
				}
			}
		}
	}
}

// storedValues lists the nodes that the DAG's stores depend on.
func storedValues(dag *sdag.DAG) (values []ir.Value) {
	for v := range dag.Instrs(dag.Entry()) {
		if dag.Op(v) == ir.OpStore {
			values = append(values, v)
		}
	}
	for i := 0; i < len(values); i++ {
		for _, arg := range dag.Args(values[i]) {
			if !slices.Contains(values, arg) {
				values = append(values, arg)
			}
		}
	}
	return values
}

// A sum's terms may change lanes only if nothing else sees the lanes.
func TestPartialSums(t *testing.T) {
	t.Parallel()
	terms := map[string]func(s *subject, x, y ir.Value) ir.Value{
		"sum":      func(s *subject, x, y ir.Value) ir.Value { return s.Apply(ir.OpAdd, x, y) },
		"product":  func(s *subject, x, y ir.Value) ir.Value { return s.Apply(ir.OpMul, x, y) },
		"distance": func(s *subject, x, y ir.Value) ir.Value { return s.Apply(ir.OpAbs, s.Apply(ir.OpSub, x, y)) },
	}
	for name, term := range terms {
		regrouped := 0
		for _, lanes := range []int{2, 4, 9, 16, 40} {
			for _, widths := range [][2]int{{8, 16}, {8, 32}, {8, 64}, {16, 32}, {32, 64}} {
				for _, ext := range []ir.Op{ir.OpZExt, ir.OpSExt} {
					narrow, wide := ir.Vector(lanes, ir.Int(widths[0])), ir.Vector(lanes, ir.Int(widths[1]))
					vector := func(s *subject) ir.Value {
						x := s.Apply(ir.OpXor, s.input(narrow), s.Const(narrow, 1)) // unlike a load, it is not padded with zeros
						return term(s, s.Cast(ext, x, wide), s.Cast(ext, s.input(narrow), wide))
					}
					summed := func(s *subject) ir.Value { return s.intrinsic("vector.reduce.add", wide.Elem(), vector(s)) }
					check(t, name, summed)
					check(t, name+" that is stored too", func(s *subject) ir.Value {
						x := vector(s)
						s.Store(s.intrinsic("vector.reduce.add", wide.Elem(), x), s.pointer(3), 3)
						return x
					})
					dag := new(sdag.Builder).Build(newSubject(t, summed).Func, machines[2], true)
					if dag.MayContain(ir.OpSumDistances) || dag.MayContain(ir.OpSumProducts) {
						regrouped++
					}
				}
			}
		}
		if regrouped == 0 {
			t.Errorf("no %s was regrouped", name)
		}
	}
}

func TestNarrowArithmetic(t *testing.T) {
	t.Parallel()
	bytes, words, wide := ir.Vector(9, ir.I8), ir.Vector(9, ir.I16), ir.Vector(9, ir.I64)
	for _, op := range []ir.Op{ir.OpMul, ir.OpSub, ir.OpXor, ir.OpUMax} {
		body := func(s *subject) ir.Value {
			x := s.Apply(op, s.Cast(ir.OpSExt, s.input(bytes), wide), s.Cast(ir.OpZExt, s.input(words), wide))
			return s.Cast(ir.OpTrunc, s.Apply(ir.OpAdd, x, s.SignedConst(wide, -70000)), words)
		}
		check(t, named(op), body)
		dag := new(sdag.Builder).Build(newSubject(t, body).Func, machines[1], true)
		isWide := func(v ir.Value) bool { return dag.Type(v) == ir.Vector(2, ir.I64) }
		if narrowed := !slices.ContainsFunc(storedValues(dag), isWide); narrowed == (op == ir.OpUMax) {
			t.Errorf("%v was computed in narrow lanes: %v", op, narrowed)
		}
	}
}

func TestAnIdiomCanBeDisabled(t *testing.T) {
	t.Parallel()
	narrow, wide := ir.Vector(16, ir.I8), ir.Vector(16, ir.I16)
	body := func(s *subject) ir.Value {
		x := s.Apply(ir.OpAdd, s.Cast(ir.OpZExt, s.input(narrow), wide), s.Cast(ir.OpZExt, s.input(narrow), wide))
		return s.Cast(ir.OpTrunc, s.Apply(ir.OpUMin, x, s.Const(wide, 255)), narrow)
	}
	for _, disabled := range [][]rewrite.Name{nil, {"vector-saturating-sum"}} {
		builder := sdag.Builder{Control: &rewrite.Control{Options: rewrite.Options{Stats: true, Disabled: disabled}}}
		dag := builder.Build(newSubject(t, body).Func, machines[2], true)
		saturates := slices.ContainsFunc(storedValues(dag), func(v ir.Value) bool { return dag.Op(v) == ir.OpUAddSat })
		if count := builder.Control.Counts["vector-saturating-sum"]; saturates != (disabled == nil) || saturates != (count == 1) {
			t.Errorf("with %v disabled, it fired %d times, and the result saturates: %v", disabled, count, saturates)
		}
	}
}
