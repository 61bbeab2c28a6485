package smt_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/check/testenv"
)

// A proof over whole numbers counts only if the translation never rules out what can happen.
func TestWholeNumbersKeepEveryExample(t *testing.T) {
	testenv.Need(t, "z3")
	solver, err := smt.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer solver.Close()
	const width, effort = 4, 1_000_000
	random, translated := rand.New(rand.NewPCG(1, 2)), 0
	for range 60 {
		var b smt.Builder
		number := func() *smt.Term { return b.Number(width, random.Uint64()) }
		terms := []*smt.Term{b.Unknown(smt.BitVector(width), "x"), b.Unknown(smt.BitVector(width), "y")}
		inputs := terms[0].Equals(number()).And(terms[1].Equals(number()))
		for range 4 {
			x, y := terms[random.IntN(len(terms))], terms[random.IntN(len(terms))]
			options := []*smt.Term{
				x.With([]string{"bvadd", "bvsub", "bvmul", "bvmul", "bvudiv", "bvurem", "bvsdiv", "bvsrem"}[random.IntN(8)], y),
				x.With([]string{"bvmul", "bvudiv", "bvsdiv"}[random.IntN(3)], y),
				x.With([]string{"bvshl", "bvlshr", "bvashr", "bvand", "bvor", "bvxor", "bvmul", "bvsrem"}[random.IntN(8)], number()),
				x.Field(1, 2).Resize(width, random.IntN(2) == 0),
				x.ProductFits(y, random.IntN(2) == 0).Equals(x.Less(y, random.IntN(2) == 0)).Choose(x, y),
			}
			terms = append(terms, options[random.IntN(len(options))])
		}
		if answer, err := solver.Check(inputs, effort); answer != smt.Possible {
			t.Fatal(answer, err)
		}
		example := inputs
		for _, term := range terms {
			value, err := solver.Value(term)
			if err != nil {
				t.Fatal(err)
			}
			example = example.And(term.Equals(b.Bits(value)))
		}
		if whole := example.OverIntegers(); whole != nil {
			if answer, err := solver.Check(whole, effort); answer != smt.Possible {
				t.Fatalf("%v, %v for %v", answer, err, example)
			}
			translated++
		}
	}
	if translated < 40 {
		t.Errorf("only %d formulas were translated", translated)
	}
}
