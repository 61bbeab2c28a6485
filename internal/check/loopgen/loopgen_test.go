package loopgen

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64"
	"github.com/gollc/gollc/internal/backend/x86"
	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/ir/verify"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/opt"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/loop"
	"github.com/gollc/gollc/internal/opt/vectorize"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/triple"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first program")
	programs  = flag.Uint64("programs", 480, "how many programs to check")
)

var (
	combine = opt.Step{opt.GVN, opt.InstCombine}
	promote = opt.Step{opt.SROA, opt.SimplifyCFG}
	vectors = []opt.Step{{opt.LoopVectorize}, {opt.LoopUnroll}, {opt.SLPVectorize}}
	singles = []opt.Step{
		{opt.LoopRotate}, {opt.LICM}, {opt.IndVars}, {opt.LoopIdiom}, {opt.LoopDeletion}, {opt.LoopUnswitch}, {opt.LoopUnrollFull},
	}
	pipelines = [][]opt.Step{
		slices.Concat([]opt.Step{promote, combine}, singles, vectors),
		slices.Concat([]opt.Step{promote, combine, {opt.Loops}, combine}, vectors),
		slices.Concat([]opt.Step{promote}, singles[1:], singles[:3], vectors), // on forms that are not canonical
	}
)

// freeVectors makes the vectorisers fire wherever they may.
type freeVectors struct{}

func (freeVectors) Operation(ir.Op, ir.Type, cost.Operands) cost.Cost { return 1 }
func (freeVectors) Weave(ir.Op, ir.Type, int) cost.Cost               { return 1 }

func costReaders(t *testing.T) []cost.Reader {
	readers := []cost.Reader{func(*ir.FuncAttrs) cost.Model {
		return cost.Model{Registers: 16, VectorRegisters: 64, VectorBits: 256, Interleave: 1, Unroll: 100, PartialUnroll: 60, Vectors: freeVectors{}}
	}}
	for _, newTarget := range []func(triple.Triple, *backend.Options) (backend.Target, error){x86.New, arm64.New} {
		target, err := newTarget(triple.Triple{}, &backend.Options{})
		if err != nil {
			t.Fatal(err)
		}
		readers = append(readers, target.Costs())
	}
	return append(readers, readers[0])
}

func TestLoopPassesRefineGeneratedPrograms(t *testing.T) {
	control, readers := &rewrite.Control{Options: rewrite.Options{Stats: true}}, costReaders(t)
	var checker interp.Checker
	checker.Before = interp.Machine{Buffers: Buffers(rand.New(rand.NewPCG(1, 1))), MaxSteps: 3000}
	checker.After = interp.Machine{Buffers: checker.Before.Buffers, MaxSteps: 30000}
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		s := &opt.Optimizer{Program: &opt.Program{}, Control: control, Costs: readers[seed/12%4]}
		if err := check(seed, s, pipelines[seed%3], &checker); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
	t.Log(control.Counts)
	for _, name := range slices.Concat(loop.Rewrites, vectorize.Rewrites) {
		if control.Counts[name] == 0 && *programs >= 480 {
			t.Errorf("%s never fired", name)
		}
	}
}

// definedInputs returns some arguments for which f soon ends, without undefined behaviour.
func definedInputs(seed uint64, f *ir.Func, buffers [][]byte) (inputs [][]interp.Value) {
	machine, random := interp.Machine{Buffers: buffers, MaxSteps: 700}, rand.New(rand.NewPCG(seed, 1))
	for tries := 0; tries < 8 && len(inputs) < 5; tries++ {
		args := Arguments(random)
		if status := machine.Run(f, args...).Status; status == interp.Returned || status == interp.Trapped {
			inputs = append(inputs, args)
		}
	}
	return inputs
}

// check keeps two copies of a function, one a pass behind the other, and compares them whenever a rewrite has fired.
func check(seed uint64, s *opt.Optimizer, pipeline []opt.Step, checker *interp.Checker) (err error) {
	file, err := irparse.Parse(Generate(seed), irparse.Options{})
	if err != nil {
		return err
	}
	var before, after ir.Func
	g := file.Module.ByName[Name]
	if err := errors.Join(file.NewBodyReader().Read(g, &before), file.NewBodyReader().Read(g, &after)); err != nil {
		return err
	}
	control := s.Control
	var inputs [][]interp.Value
	for i, p := range pipeline {
		if i == 1 {
			inputs = definedInputs(seed, &before, checker.Before.Buffers)
		}
		fired := control.Fired()
		s.Run(&after, pipeline[i:i+1])
		err = new(verify.Verifier).Func(&after)
		for i := 0; i < len(inputs) && err == nil && control.Fired() > fired; i++ {
			if err = checker.Refines(&before, &after, inputs[i]...); errors.Is(err, interp.ErrInconclusive) {
				err = nil
			}
		}
		if err != nil && *programs == 1 {
			return fmt.Errorf("%s: %.600s\n%s\n%s", p, err, printer.Dump(&before), printer.Dump(&after))
		} else if err != nil {
			return fmt.Errorf("%s: %.100s; -programs 1 shows more", p, err)
		}
		s.Run(&before, pipeline[i:i+1])
	}
	return nil
}
