// Package arm64 is the AArch64 target, for ELF systems and for Darwin.
//
// Selection names rows of package isa's table, or the pseudo-instructions of opcode.go. The late passes,
// which late.go lists, leave only rows and inline assembly.
//
// Invariants:
//   - Every integer is in a general register. An i1 is 0 or 1 in all 64 bits. The top half of an i32
//     is garbage unless an instruction that wrote the W register made it.
//   - Every vector is in a 128-bit register. A shorter one has garbage in its upper lanes.
//   - The flags may be live between the instructions that one block was selected to. Copies, spills and constants keep them.
//   - x16 and x17 are never allocated, and hold nothing from one machine instruction to the next.
//   - sp is a multiple of 16, and nothing is kept below it.
package arm64

import (
	"sync"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag/combine"
	"github.com/gollc/gollc/internal/triple"
)

type target struct {
	triple       triple.Triple
	darwin       bool
	options      *backend.Options
	machine      *mir.Machine
	featureTable *backend.FeatureTable
	intrinsics   func() map[string]instruction
}

// New returns the AArch64 target for a triple.
func New(t triple.Triple, options *backend.Options) (backend.Target, error) {
	return &target{t, t.IsDarwin(), options, newMachine(), Features(), sync.OnceValue(indexIntrinsics)}, nil
}

// DataLayout returns the system's layout, whatever the module's.
func (t *target) DataLayout(string) string {
	if t.darwin {
		return "e-m:o-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-n32:64-S128-Fn32"
	}
	return "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
}

// Open begins a module.
func (t *target) Open(m *ir.Module) (backend.Unit, error) {
	reader := t.newFeatureReader()
	features := isa.Features(reader.Of(nil))
	cpu := emit.CPU{Set: &isa.Set{}, Assembler: func() assemble.CPU { return &isa.Reader{Features: features} }}
	module, err := emit.NewModule(m, t.triple, t.options.Emit(), cpu)
	if err != nil {
		return nil, err
	}
	return &unit{module, t, moduleProtection(m), features}, nil
}

func (t *target) newFeatureReader() backend.FeatureReader {
	cpu := "generic"
	if t.darwin {
		cpu = either(t.triple.OS == triple.MacOS || t.triple.Simulator, "apple-m1", "apple-a7")
	}
	return backend.FeatureReader{Table: t.featureTable, Options: t.options, DefaultCPU: cpu}
}

type unit struct {
	*emit.Module
	target     *target
	protection protection
	features   isa.Features // of module assembly
}

// Header appends what comes before the functions.
func (u *unit) Header(out []byte, live []bool) []byte {
	if len(u.IR.Asm) > 0 {
		out = isa.AppendDirectives(out, u.features, !u.target.darwin)
	}
	return u.Module.Header(out, live)
}

// NewGenerator returns one worker's share of the target.
func (u *unit) NewGenerator() backend.Generator {
	g := &generator{target: u.target, module: u.Module, usualProtection: u.protection}
	g.featureReader = g.newFeatureReader()
	g.printer.gen, g.printer.Printer = g, u.NewPrinter(&g.printer, g)
	g.printer.expr = g.printer.Expr
	g.latePasses = g.newLatePasses()
	return g
}

type generator struct {
	*target
	*backend.Selector
	combine.FMAForms
	module          *emit.Module
	usualProtection protection
	featureReader   backend.FeatureReader
	frames          backend.FrameReader
	assembly        backend.AsmSelector
	printer         printer
	latePasses      []backend.LatePass
	fuser           fuser

	// Begin settles these for each function.
	attrs          *ir.FuncAttrs
	features, used isa.Features
	reserved       mir.RegSet // by the user
	frame          backend.Frame
	control        *rewrite.Control
	protection

	// Selection finds these out.
	own     assignment // of the function's parameters
	varargs varargs
	lists   int // counts the lists of vector registers
	links   []link
	flags   flagSource // that a reader waits for
	vectors []ir.Value // the constants that it has made

	// Memory that one step uses and the next reuses.
	called          assignment
	operands, tests []mir.Operand
	recent          []reference
	sharers         []ir.Value
	lowered         mc.Inst
}

// Canonicalize has nothing to do.
func (g *generator) Canonicalize(*ir.Func) {}

// Begin reads the attributes of f, and expands its va_arg instructions.
func (g *generator) Begin(f *ir.Func) {
	g.attrs = f.Global.Attrs
	features := g.featureReader.Of(g.attrs)
	g.features, g.used, g.reserved = isa.Features(features), 0, mir.RegSet(features>>firstReserved)
	if g.has(unsupported) {
		panic(f.Errorf(0, "the features call-saved-x*, execute-only, harden-sls-*, tagged-globals and tpidr* are not supported"))
	}
	g.frame = g.frames.Of(f, g.triple, g.options)
	if g.darwin {
		g.frame.Policy = max(g.frame.Policy, backend.FramePointerNonLeaf)
	}
	g.protection = g.usualProtection.with(g.attrs)
	if f.MayContain(ir.OpVAArg) {
		g.expandVAArgs(f)
	}
}
