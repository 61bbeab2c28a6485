package backend

import (
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
)

// Options are the user's choices that bear on code generation.
type Options struct {
	OptLevel int    // 0 to 3
	CPU      string // for functions without a "target-cpu"
	Features string // as in -mattr: "+avx2,-fma"

	Static           bool   // -relocation-model=static; otherwise code is position-independent
	Shared           bool   // -relocation-model=pic was given, so the code may be for a shared library
	FramePointer     string // all, non-leaf or none, for functions without a "frame-pointer"
	FPContract       string // fast, on or off; "" is the target's default
	NoSignedZeros    bool
	CodeModel        emit.CodeModel // the small one leaves the choice to the module
	FunctionSections bool
	DataSections     bool
	IntelSyntax      bool
	ShortPointers    bool // 32-bit shared, constant and local pointers on NVPTX
	RelaxedAtomics   bool // on NVPTX, every atomicrmw is relaxed
	Terse            bool // -asm-verbose=false
	Verify           bool // -verify-machineinstrs

	// Object asks for an object file, from a target whose unit is an [ObjectUnit].
	Object              bool
	InProcess           bool // the object is to be loaded by package jit, and no file is made
	Listing             bool // with an object, each function's assembly is wanted too
	AddressSignificance bool // -addrsig

	// Checker refuses what the target's row of the table of attributes does.
	Checker *attr.Checker

	// Warn reports something that does not stop compilation, once for each message. It is safe for
	// concurrent use.
	Warn func(message string)
}

// Emit returns the options that package emit acts on.
func (o *Options) Emit() emit.Options {
	return emit.Options{
		Static: o.Static, Shared: o.Shared, CodeModel: o.CodeModel, FunctionSections: o.FunctionSections, DataSections: o.DataSections,
		IntelSyntax: o.IntelSyntax, Terse: o.Terse, Object: o.Object, Listing: o.Listing, AddressSignificance: o.AddressSignificance,
		InProcess: o.InProcess, Warn: o.Warn,
	}
}

// Optimizes reports whether the back end tries to improve a function.
func (o *Options) Optimizes(g *ir.Global) bool { return o.OptLevel > 0 && !g.Attrs.Has(ir.AttrOptNone) }

// grantedFlags returns the fast-math flags that all of a function's arithmetic may be given.
func (o *Options) grantedFlags(g *ir.Global) ir.Flags {
	var flags ir.Flags
	if o.FPContract == "fast" {
		flags |= ir.Contract
	}
	if o.NoSignedZeros || g.Attrs.Strings["no-signed-zeros-fp-math"] == "true" {
		flags |= ir.NSZ
	}
	return flags
}
