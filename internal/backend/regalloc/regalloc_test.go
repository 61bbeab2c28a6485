package regalloc

import (
	"flag"
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

var seeds = flag.Uint64("seeds", 2000, "how many random functions to allocate")

func TestRandomFunctions(t *testing.T) {
	var a Allocator
	for seed := range *seeds {
		f := randomFunc(seed)
		if a.limits = usualLimits; seed%3 == 0 {
			a.limits = walkLimits{perValue: 1, spare: 8} // so that some values are coarse
		}
		func() {
			defer func() {
				if r := recover(); r != nil {
					t.Logf("seed %d:\n%s\nbecame\n%s", seed, randomFunc(seed).Dump(nil, &testMachine, false), f.Dump(nil, &testMachine, true))
					panic(r)
				}
			}()
			a.Run(f, &testMachine, seed%5 > 1, true)
		}()
	}
}

// Each fault changes one instruction of correct code, or reports that it does not apply.
var faults = map[string]func(f *mir.Func, in *mir.Instr, ops []mir.Operand) bool{
	"a use reads the wrong register": func(_ *mir.Func, in *mir.Instr, ops []mir.Operand) bool {
		if in.Op != opReturn || ops[1].Kind != mir.KindReg {
			return false
		}
		ops[1].Phys = 12
		return true
	},
	"a reload reads the wrong slot": func(f *mir.Func, in *mir.Instr, ops []mir.Operand) bool {
		if in.Op != mir.Copy || ops[1].Kind != mir.KindSlot {
			return false
		}
		ops[1].ID = uint32(f.NewSlot(16, 0))
		return true
	},
	"a store is lost": func(f *mir.Func, in *mir.Instr, ops []mir.Operand) bool {
		if in.Op != mir.Copy || ops[0].Kind != mir.KindSlot {
			return false
		}
		ops[0].ID = uint32(f.NewSlot(16, 0))
		return true
	},
	"a call clobbers everything": func(_ *mir.Func, in *mir.Instr, _ []mir.Operand) bool {
		if in.Op == opCall {
			in.Clobbers |= calleeSaved
		}
		return in.Op == opCall
	},
	"a vector is half copied": func(_ *mir.Func, in *mir.Instr, _ []mir.Operand) bool {
		if in.Op != mir.Copy || mir.Class(in.Aux) != vector {
			return false
		}
		in.Aux = uint64(float)
		return true
	},
	"an early definition shares with a use": func(_ *mir.Func, _ *mir.Instr, ops []mir.Operand) bool {
		if len(ops) != 4 || ops[0].Role != mir.Defined|mir.Early || ops[2].Kind != mir.KindReg {
			return false
		}
		ops[0].Phys = ops[2].Phys
		return true
	},
}

// A planted fault can be harmless, as when it spoils a dead value, so most must be caught, not all.
func TestCheckerFindsPlantedFaults(t *testing.T) {
	var a Allocator
	for name, plant := range faults {
		planted, caught := 0, 0
		for seed := range uint64(200) {
			f := randomFunc(seed)
			a.Run(f, &testMachine, true, true)
			for i := range f.Instrs {
				if in := &f.Instrs[i]; plant(f, in, f.Operands(in)) {
					if planted++; a.checker.check() != nil {
						caught++
					}
					break
				}
			}
		}
		if planted < 50 || 2*caught < planted {
			t.Errorf("%s: caught %d of %d", name, caught, planted)
		}
	}
}

func TestImpossibleOperandsAreLocatedErrors(t *testing.T) {
	for want, operands := range map[string]func(values []mir.Operand) []mir.Operand{
		"the instruction needs more registers than there are": func(values []mir.Operand) []mir.Operand { return values },
		"two operands need register r3": func(values []mir.Operand) []mir.Operand {
			return []mir.Operand{values[0].In(3), values[1].In(3)}
		},
	} {
		g := generator{f: newFunc()}
		g.f.NewBlock()
		var values []mir.Operand
		for range 9 {
			def := g.def(word)
			g.emit(opCompute, def)
			values = append(values, mir.Use(def.VReg()))
		}
		g.emit(opReturn, operands(values)...)
		g.f.Blocks[0].End = uint32(len(g.f.Instrs))
		func() {
			defer func() {
				if err, ok := recover().(*ir.Error); !ok || err.Message != want || err.Pos != 7 {
					t.Errorf("got %v, want %q at 7", err, want)
				}
			}()
			new(Allocator).Run(g.f, &testMachine, false, false) // so that the sweep gives up first
		}()
	}
}

// Two phis that exchange their values must both be read before either is written.
func TestEliminatePhisSwaps(t *testing.T) {
	g := generator{f: newFunc()}
	f := g.f
	entry, loop := f.NewBlock(), f.NewBlock()
	f.AddEdge(entry, loop, 1)
	f.AddEdge(loop, loop, 1)
	one, two, x, y := g.constant(word), g.constant(word), f.NewVReg(word), f.NewVReg(word)
	copy(f.AddPhi(loop, x), []mir.VReg{one, y})
	copy(f.AddPhi(loop, y), []mir.VReg{two, x})
	g.emit(mir.Jump)
	g.emit(opCompute, mir.Use(x), mir.Use(y))
	g.emit(mir.Jump)
	f.Blocks[entry].End, f.Blocks[loop].Start, f.Blocks[loop].End = 1, 1, 3
	new(Allocator).EliminatePhis(f)

	var seen []uint64
	registers := make([]uint64, len(f.VRegs))
	for _, b := range []mir.BlockID{entry, loop, loop, loop} {
		for _, in := range f.Code(b) {
			switch ops := f.Operands(&in); in.Op {
			case opConstant:
				registers[ops[0].ID] = in.Aux
			case mir.Copy:
				registers[ops[0].ID] = registers[ops[1].ID]
			case opCompute:
				seen = append(seen, registers[ops[0].ID], registers[ops[1].ID])
			}
		}
	}
	if want := []uint64{1, 2, 2, 1, 1, 2}; !slices.Equal(seen, want) {
		t.Errorf("got %v, want %v", seen, want)
	}
}

// The general allocator would hide a sweep that always gave up. It often must here, where operands are fixed to
// callee-saved registers.
func TestSweepTakesManyFunctions(t *testing.T) {
	const count = 500
	a, taken := Allocator{machine: &testMachine}, 0
	for seed := range uint64(count) {
		a.f = randomFunc(seed)
		if a.describeClasses(); a.sweep() {
			taken++
		}
	}
	if taken < count/3 {
		t.Errorf("the sweep took %d functions of %d", taken, count)
	}
}
