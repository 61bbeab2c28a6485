package sdag_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// machine is a made-up target that selects as little as a target may, so that everything else is expanded.
type machine struct {
	name       string
	minInt     int
	vectorBits int  // the widest register; 0 if there are none
	narrows    bool // it has the DAG's optional vector operations
}

var machines = []machine{
	{name: "scalar", minInt: 16},
	{name: "128-bit", minInt: 32, vectorBits: 128},
	{name: "256-bit", minInt: 32, vectorBits: 256, narrows: true},
}

func (m machine) Traits() sdag.Traits {
	return sdag.Traits{
		MinIntBits: m.minInt, Misaligned: m.vectorBits > 0, CopyUnit: ir.I64, MaxCopyUnits: 4, MinCmpXchgBits: 32, CheapBranches: true,
		SaturatingPacks: m.narrows,
	}
}

func (m machine) Legal(op ir.Op, t ir.Type) bool {
	switch op {
	case ir.OpPhi, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpJumpTable:
		return true
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFCmp, ir.OpMaskCmp:
		return t.IsInt() || t.Bits() > 16
	case ir.OpUDiv, ir.OpSDiv:
		return !t.IsVector()
	case ir.OpMulHiU:
		return t == ir.I64
	}
	optional := op >= ir.OpMoveMask && op < ir.OpReduce || op >= ir.OpSAddSat && op <= ir.OpUSubSat || op == ir.OpMulHiS || op == ir.OpUMax
	return m.narrows && t.IsVector() && optional
}

func (m machine) LegalCast(op ir.Op, from, to ir.Type) bool {
	switch op {
	case ir.OpZExt, ir.OpSExt:
		return to.Bits() == 2*from.Bits()
	case ir.OpSumDistances:
		return m.vectorBits == 128 || from.Bits() == 8 && to.Bits() == 64
	case ir.OpSumProducts:
		return m.narrows
	case ir.OpFPExt, ir.OpFPTrunc:
		return from.Elem() != ir.BFloat && to.Elem() != ir.BFloat
	case ir.OpSIToFP, ir.OpFPToSI:
		return min(from.Bits(), to.Bits()) >= 32 && (!from.IsVector() || from.Bits() == to.Bits())
	}
	return false
}

func (m machine) VectorRegister(t ir.Type) ir.Type {
	switch {
	case m.vectorBits == 0 || t.Lanes() == 1:
		return ir.Void
	case t.TotalBits() > 128:
		return ir.Vector(m.vectorBits/t.Bits(), t.Elem())
	}
	return ir.Vector(128/t.Bits(), t.Elem())
}

func (machine) Expand(*sdag.Builder, sdag.Operation) ir.Value { return ir.NoValue }
func (machine) NativeRMW(ir.RMW, ir.Type, bool) bool          { return false }
func (machine) ReturnsInRegisters(*sdag.Signature) bool       { return true }
func (machine) CanTailCall(_, _ *sdag.Signature) bool         { return false }

// subject is a function under test. It reads its inputs from buffers and writes its result to another.
type subject struct {
	ir.Builder
	inputs []ir.Type
}

const (
	numBuffers = 4
	bufferSize = 320
	trials     = 8
)

// pointer returns the address of a buffer; the first is for the result.
func (s *subject) pointer(i int) ir.Value { return s.Params[i] }

// input reads the next input.
func (s *subject) input(t ir.Type) ir.Value {
	s.inputs = append(s.inputs, t)
	return s.Load(t, s.pointer(len(s.inputs)), 3)
}

// intrinsic calls an intrinsic that has no opcode.
func (s *subject) intrinsic(id ir.IntrinsicID, t ir.Type, args ...ir.Value) ir.Value {
	return s.Emit(ir.OpIntrinsic, t, s.AddCall(ir.Call{Intrinsic: id, Args: s.NewParamAttrs(len(args))}), args...)
}

// finish writes the result, with one spelling for all NaNs and no padding bits.
func (s *subject) finish(result ir.Value) {
	switch t := s.Type(result); {
	case t.IsFloat():
		result = s.Select(s.Compare(ir.FUNO, result, result), s.Const(t, 1), result)
	case t.IsInt() && t.Bits()%8 != 0:
		result = s.Cast(ir.OpZExt, result, t.WithElem(ir.Int((t.Bits()+7)&^7)))
	}
	if s.Type(result) != ir.Void {
		s.Store(result, s.pointer(0), 3)
	}
	s.Emit(ir.OpRet, ir.Void, 0)
}

func newSubject(t *testing.T, body func(*subject) ir.Value) *subject {
	layout, err := ir.ParseLayout("e-i64:64-i128:128")
	if err != nil {
		t.Fatal(err)
	}
	m := new(ir.Module)
	m.Freeze(layout)
	g := &ir.Global{
		Kind: ir.GlobalFunction, Type: m.Types.Func(ir.Void, []ir.Type{ir.Ptr, ir.Ptr, ir.Ptr, ir.Ptr}, false),
		Function: &ir.Function{Attrs: &ir.FuncAttrs{}, Params: make([]ir.ParamAttrs, numBuffers)},
	}
	s := &subject{Builder: ir.Builder{Func: new(ir.Func)}}
	s.Reset(m, g)
	s.MoveToEnd(s.AppendBlock())
	for range numBuffers {
		s.NewParam(ir.Ptr)
	}
	s.finish(body(s))
	return s
}

// check legalises a function for each machine, and compares what it does before and after.
func check(t *testing.T, name string, body func(*subject) ir.Value) {
	t.Helper()
	before := newSubject(t, body)
	for _, m := range machines {
		var builder sdag.Builder
		dag, refusal := build(&builder, newSubject(t, body).Func, m)
		if refusal != nil {
			if !strings.Contains(refusal.Message, "library function") {
				t.Errorf("%s on the %s machine: %v", name, m.name, refusal)
			}
			continue
		}
		if v := illegalNode(dag, m); v != ir.NoValue {
			t.Errorf("%s on the %s machine: an illegal %s is left", name, m.name, dag.Op(v))
		}
		var checker interp.Checker
		for _, slot := range dag.Slots {
			checker.After.SlotSizes = append(checker.After.SlotSizes, slot.Size)
		}
		random := rand.New(rand.NewPCG(1, uint64(len(name))))
		for range trials {
			buffers, args := make([][]byte, numBuffers), make([]interp.Value, numBuffers)
			for i := range buffers {
				buffers[i], args[i] = make([]byte, bufferSize), interp.BufferAddress(i)
				if i > 0 && i <= len(before.inputs) {
					fillLanes(random, buffers[i], before.inputs[i-1])
				}
			}
			checker.Before.Buffers, checker.After.Buffers = buffers, buffers
			if err := checker.Refines(before.Func, &dag.Func, args...); err != nil {
				t.Errorf("%s on the %s machine, given %x: %v", name, m.name, [][]byte{buffers[1][:32], buffers[2][:32], buffers[3][:32]}, err)
				break
			}
		}
	}
}

func build(builder *sdag.Builder, f *ir.Func, m machine) (dag *sdag.DAG, refusal *ir.Error) {
	defer func() {
		if failure := recover(); failure != nil {
			if err, ok := failure.(error); !ok || !errors.As(err, &refusal) {
				panic(failure)
			}
		}
	}()
	return builder.Build(f, m, true), nil
}

// illegalNode returns a node whose type fits no register.
func illegalNode(dag *sdag.DAG, m machine) ir.Value {
	for _, block := range dag.Order {
		for v := range dag.Instrs(block) {
			switch t := dag.Type(v); {
			case t.IsVector() && t != m.VectorRegister(t), t.IsPtr(), t.IsComposite():
				return v
			case t.IsInt() && !t.IsVector() && t != ir.I1 && t != ir.I32 && t != ir.I64 && t != ir.Int(m.minInt):
				return v
			}
		}
	}
	return ir.NoValue
}

// fillLanes gives each lane of an input a value that is small, extreme, ordinary or random.
func fillLanes(random *rand.Rand, buffer []byte, t ir.Type) {
	bits := t.Bits()
	set := func(i int, on bool) {
		if on {
			buffer[i/8] |= 1 << (i % 8)
		}
	}
	for lane := range t.Lanes() {
		kind, small, edge := random.IntN(6), random.Uint64N(uint64(bits)), random.IntN(bits)
		for i := range bits {
			on := [...]bool{
				i < 64 && small>>i&1 != 0,
				i >= 64 || small>>i&1 == 0,
				i >= edge,
				i == bits-1 == (edge%2 == 0),
				random.IntN(2) == 0 && (i < bits-6 || i == bits-1) || i == bits-2, // a float of moderate size
				random.IntN(2) == 0,
			}[kind]
			set(lane*bits+i, on)
		}
	}
	if t == ir.FP80 { // only numbers with the leading bit that their exponent implies are valid
		buffer[7] &^= 0x80
		set(63, buffer[8]|buffer[9]&0x7f != 0)
	}
}
