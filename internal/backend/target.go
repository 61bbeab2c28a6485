// Package backend takes a function from IR to assembly, and says what a target must provide.
//
// A target is three things with different lifetimes: a [Target] for the triple, a [Unit] for the
// module, shared by all workers, and a [Generator] for each worker. [Compiler.Compile] is the
// pipeline that drives them.
package backend

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag"
	"github.com/gollc/gollc/internal/sdag/combine"
)

// Target is an architecture and operating system, with the user's options.
type Target interface {
	// DataLayout returns the layout to compile with, given the module's own.
	DataLayout(module string) string
	// Costs describes the target to the optimiser. It is called once by each worker.
	Costs() cost.Reader
	// Open begins a module. The error is an *ir.Error if it has a place.
	Open(m *ir.Module) (Unit, error)
}

// Unit is a module being compiled.
type Unit interface {
	// NewGenerator is called once by each worker.
	NewGenerator() Generator
	// Header and Footer append what comes before and after the functions, once those are compiled.
	// live, indexed by GlobalID, tells which globals are emitted or referred to.
	Header(out []byte, live []bool) []byte
	Footer(out []byte, live []bool) []byte
}

// ObjectUnit is a [Unit] that can make an object file with no assembler.
type ObjectUnit interface {
	// Object returns the file in pieces, in place of Header, Footer and the functions' text.
	Object(live []bool) ([][]byte, error)
	// Loadable returns what Object would write.
	Loadable(live []bool) (*object.Object, error)
}

// Generator is one worker's share of a target. Like all deep code, it reports unsupported input
// by panicking with an *ir.Error.
type Generator interface {
	// Canonicalize runs on each body as soon as it is read, before the middle end and inlining.
	Canonicalize(f *ir.Func)
	// Begin starts a function: it settles the features that the other methods answer for, refuses
	// attributes that it cannot honour, and may rewrite f, as for va_arg.
	Begin(f *ir.Func)

	sdag.Target
	combine.Hooks
	InstructionSet

	// Machine describes the registers to allocate, or is nil if the assembler takes virtual ones.
	Machine() *mir.Machine
	// LatePasses lists what runs between layout and printing. It is called often, and must not allocate.
	LatePasses() []LatePass
	// Print appends the function's assembly.
	Print(out []byte, f *mir.Func) []byte
}

// Improver is a [Generator] with rewrites of its own that cannot be done in the DAG. They run only when optimising.
type Improver interface {
	// ImproveSource follows Begin, when vectors still have their own lengths.
	ImproveSource(f *ir.Func, control *rewrite.Control)
	// ImproveSelection follows selection, when the machine code is in SSA form.
	ImproveSelection(code *mir.Func)
}

// LatePass is a step from laid-out code to the target's real instructions; see mir/late.go.
// The passes of one stage run in the order of their list.
type LatePass struct {
	// Stage is StageFrame, which places the slots and adds the prologue and epilogues; StageExpand,
	// which replaces pseudo-instructions; StagePeephole; or StageRelax, which makes branches reach.
	Stage Stage
	Run   func(f *mir.Func)
}

// InstructionSet is a target's part in selection. See [Selector].
type InstructionSet interface {
	// BeginSelection runs first. It may rearrange the DAG, and sets up s.Code's Frame.
	BeginSelection(s *Selector)
	// Class returns the registers that hold a legal type.
	Class(t ir.Type) mir.Class
	// Select emits the instructions for one node: never a phi, a freeze, an OpResult, OpBr or OpUnreachable.
	Select(v ir.Value)
	// SelectEntry emits the code that receives the parameters. It runs last.
	SelectEntry()
	// Materialize emits exactly one instruction, which reads no register and puts the constant v in
	// its first operand, r.
	Materialize(v ir.Value, r mir.VReg)
	// WorthHoisting reports whether a constant that a loop needs in a register is better made once.
	WorthHoisting(v ir.Value) bool
}
