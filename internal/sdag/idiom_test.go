package sdag_test

import (
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/ir"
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
