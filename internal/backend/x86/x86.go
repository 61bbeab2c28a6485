// Package x86 is the x86-64 target: the System V ABI on ELF and Mach-O, and Microsoft's on Windows.
//
// isa/instructions.txt describes the instructions. Selection covers the DAG with its rows and a few
// pseudo-instructions. After allocation and layout, the passes in late.go add the frame, expand
// those and drop comparisons whose flags are already set; package isa prints or encodes what is left.
// intrinsics.txt gives the row for each intrinsic that is one instruction.
//
// Invariants:
//   - All integers share one class of registers, so a truncation is free. An i1 fills its register
//     with 0 or 1, or only the low byte where no user minds.
//   - Until it is expanded, an instruction that reads the flags carries the comparison that sets them, as in [shape],
//     or takes them from earlier in its block, as in flags.go.
//   - A comparison of vectors is a vector of integers in the DAG, until masklift.go moves it to a mask register.
//   - The x87 stack is empty between the nodes of the DAG; see x87.go.
//   - The stack pointer moves only in the prologue and epilogues, for a dynamic alloca, and around a
//     call whose callee pops its arguments.
package x86

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/x86/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag/combine"
	"github.com/gollc/gollc/internal/triple"
)

type target struct {
	triple  triple.Triple
	options backend.Options
}

// New returns the target for an x86-64 triple.
func New(t triple.Triple, options *backend.Options) (backend.Target, error) {
	result := &target{t, *options}
	if options.CPU == "native" {
		cpu, features := hostCPU()
		result.options.CPU, result.options.Features = cpu, features+options.Features
	}
	return result, nil
}

// DataLayout returns the ABI's layout, whatever the module says.
func (t *target) DataLayout(string) string {
	const rest = "-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
	if t.triple.IsDarwin() {
		return "e-m:o" + rest
	} else if t.triple.IsWindows() {
		return "e-m:w" + rest
	}
	return "e-m:e" + rest
}

// unit is a module being compiled.
type unit struct {
	*emit.Module
	options        *backend.Options
	windows        bool
	tracksBranches bool // indirect branches must land on endbr64
	guard          stackGuard
}

// Open begins a module.
func (t *target) Open(m *ir.Module) (backend.Unit, error) {
	module, err := emit.NewModule(m, t.triple, t.options.Emit(), emit.CPU{
		Set: isa.Set{}, Intel: isa.Set{Intel: true},
		Assembler: func() assemble.CPU { return &isa.Reader{} },
	})
	if err != nil {
		return nil, err
	}
	return &unit{module, &t.options, t.triple.IsWindows(), m.Flag("cf-protection-branch").Int != 0, stackGuardOf(m, t.triple)}, nil
}

// NewGenerator returns a worker's workspace.
func (u *unit) NewGenerator() backend.Generator {
	g := &generator{unit: u, absolute: u.Static && !u.SpreadsCode(), searches: map[search]int{}}
	g.featureReader = backend.FeatureReader{Table: &FeatureTable, Options: u.options, DefaultCPU: "x86-64"}
	if u.Triple.IsDarwin() {
		g.featureReader.DefaultCPU = "core2"
	}
	g.rewriter.gen, g.improver.gen, g.lowerer.gen = g, g, g
	g.passes, g.lowerer.Printer = g.latePasses(), u.NewPrinter(&g.lowerer, g)
	return g
}

// generator is one worker's share of the target.
type generator struct {
	*backend.Selector
	combine.FMAForms

	unit          *unit
	absolute      bool // symbols fit 32-bit immediates
	featureReader backend.FeatureReader
	frameReader   backend.FrameReader
	passes        []backend.LatePass
	rewriter      rewriter
	improver      improver
	lowerer       lowerer
	assembly      backend.AsmSelector

	// The current function.
	control     *rewrite.Control // nil unless it is being optimised
	body        *ir.Func
	features    backend.Features
	evex        bool // it has AVX-512
	usesZMM     bool // and keeps long vectors in 512 bits; see needsZMM
	usesVectors bool // vector registers may be used where the source does not ask for them
	functionState

	// Memory that is reused.
	tally     tally
	waysLeft  int // of a shuffle's search
	searches  map[search]int
	draft     draft
	inputs    []input
	operands  []mir.Operand // of a call or return
	partners  []partners
	questions []ir.Value   // of one block, backwards: what chainCarries looks at
	bypassed  []*mir.Instr // sets whose flags a reader has taken
	isRead    []bool       // by VReg
	webs      []mir.VReg   // by VReg; see confineWebs
	lifter    lifter
	aliased   mir.VReg   // the register that the last Alias gave to a node
	absorbed  []ir.Value // nodes that a later one has selected in its own place
	own       assignment // of the function's parameters
	passed    assignment // of a call's arguments
}

// functionState is what selection learns about a function as it goes.
type functionState struct {
	frame         backend.Frame
	contested     mir.RegSet // what inline assembly and calls take, so that the frame cannot have it
	avoidsRedZone bool
	spreadsBits   bool // the DAG has an opSpreadBits
	hugeFrame     bool // some slots may be beyond the reach of a displacement; see isFar

	takenOver           ir.Value // a node that a later one has computed
	overwritesArguments bool     // a tail call stores to the function's own stack arguments

	scratch, guardSlot, saveArea mir.SlotID
	forwarded                    [32]mir.VReg // by register: what arrived there for the ellipsis
}

const noSlot = ^mir.SlotID(0)

// Canonicalize has nothing to do.
func (g *generator) Canonicalize(*ir.Func) {}

// Begin settles a function's features and conventions.
func (g *generator) Begin(f *ir.Func) {
	attrs := f.Global.Attrs
	g.body, g.features = f, g.featureReader.Of(attrs)
	g.rewriter.vex, g.lowerer.vex = g.has(featureAVX), g.has(featureAVX)
	g.evex = g.has(featureAVX512)
	g.usesZMM = g.evex && (prefersZMM(attrs, g.features, g.unit.options.CPU) || needsZMM(f))
	g.usesVectors = g.has(featureSSE2) && !attrs.Has(ir.AttrNoImplicitFloat)
	if g.has(featureUnsupported) {
		panic(f.Errorf(0, "soft-float, tagged-globals, the 16- and 32-bit modes and the features that harden against speculation, such as retpoline, are not supported"))
	}
	g.functionState = functionState{
		frame:   g.frameReader.Of(f, g.unit.Triple, g.unit.options),
		scratch: noSlot, guardSlot: noSlot, saveArea: noSlot,
	}
	if f.MayContain(ir.OpVAArg) {
		g.expandVAArgs(f)
	}
	g.control = nil
	if g.unit.options.OptLevel == 0 || attrs.Has(ir.AttrOptNone) {
		g.rewriteIntrinsics(f)
	}
}

// ImproveSource rewrites what is best seen before vectors and integers are split.
func (g *generator) ImproveSource(f *ir.Func, control *rewrite.Control) {
	g.control = control
	if f.MayContain(ir.OpCtpop) && !g.has(featurePOPCNT) {
		g.testPowersOfTwo(f)
		g.testParities(f)
	}
	if f.MayContain(ir.OpFShl, ir.OpFShr, ir.OpBSwap) {
		g.rotateNarrowly(f)
	}
	if f.MayContain(ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem) && !f.Global.Attrs.Has(ir.AttrOptSize|ir.AttrMinSize) {
		g.shortenDivisions(f)
	}
	g.rewriteIntrinsics(f)
}

// ImproveSelection works on machine code, before allocation.
func (g *generator) ImproveSelection(code *mir.Func) {
	if g.keepsFlags() {
		g.reuseFlags(code)
	}
	if g.evex {
		g.confineWebs(code)
	}
}

func (g *generator) isLocal(global *ir.Global) bool { return g.unit.IsLocal(global) }

// LatePasses lists what runs between layout and printing.
func (g *generator) LatePasses() []backend.LatePass { return g.passes }

// Print appends the function's assembly.
func (g *generator) Print(out []byte, f *mir.Func) []byte { return g.lowerer.Print(out, f) }
