// Package gollc compiles LLVM IR to assembly or objects for x86-64 and ARM64, or to NVIDIA's PTX, in pure Go.
//
// [Compile] takes IR as text or bitcode, and [CompileModule] takes a module built with github.com/llir/llvm.
// Both are safe for concurrent use. They never exit, print or change a global setting, and they
// write nothing unless the whole module compiles.
package gollc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	llvm "github.com/llir/llvm/ir"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/driver"
)

// Options choose the target and the kind of code. The zero value gives optimised,
// position-independent code for the module's triple, or else for this machine.
type Options struct {
	// Filename names the input in errors.
	Filename string
	// Triple is a target such as "x86_64-linux-gnu", "arm64-apple-macos" or "nvptx64".
	Triple string
	// CPU is a processor such as "x86-64-v3" or "sm_90".
	CPU string
	// Features turns instructions on and off, as in "+avx2,-fma".
	Features string
	// Unoptimized asks for the quickest compilation, as -O0 does.
	Unoptimized bool
	// Static gives up position independence.
	Static bool
	// Object asks for an ELF, Mach-O or COFF object in place of assembly. It is an error for PTX, and for
	// inline assembly that gollc's own assembler does not take.
	Object bool
	// Link holds more inputs, which are linked with the first into one module, as by llvm-link.
	Link []Source
	// Libdevice is CUDA's libdevice, as bitcode or text, for PTX that calls mathematical functions.
	Libdevice string
	// RelaxedAtomics makes every atomicrmw relaxed in PTX, as CUDA's atomicAdd and its kin are.
	RelaxedAtomics bool
	// Jobs is the most functions to compile at once, or 0 for as many as there are cores.
	// The output is the same for any number.
	Jobs int
	// Warn, if set, is called with each warning before the compilation returns.
	Warn func(message string)
}

// Source is an input for [Options.Link].
type Source struct {
	Filename string // names it in errors
	IR       string // text or bitcode
}

// Error is a fault in the input, or a use of something that gollc does not support.
type Error struct {
	Filename     string
	Line, Column int    // from 1, and Column in bytes; 0 if the input is not text
	Message      string // if the input is not text, it starts with the function, block and instruction
}

// Error returns "file:line:column: error: message", or "file: error: message".
func (e *Error) Error() string {
	d := driver.Diagnostic{File: e.Filename, Line: e.Line, Column: e.Column, Severity: driver.Error, Message: e.Message}
	return d.Error()
}

// Compile writes the assembly or the object for a module in the IR of LLVM 14 to 22, as text or bitcode.
//
// The error is an [*Error] if it has a place in the input. If ctx ends, Compile returns its error
// once the functions in hand are done.
func Compile(ctx context.Context, w io.Writer, source string, options Options) error {
	return compile(ctx, w, driver.Input{Source: driver.Source{Text: source}}, options)
}

// CompileModule is like [Compile] for a module in memory. It does not change the module,
// and an ill-formed one gives an error.
func CompileModule(ctx context.Context, w io.Writer, module *llvm.Module, options Options) error {
	if module == nil {
		return errors.New("gollc: the module is nil")
	}
	return compile(ctx, w, driver.Input{Module: module}, options)
}

func compile(ctx context.Context, w io.Writer, in driver.Input, options Options) error {
	in.Name = cmp.Or(options.Filename, driver.Unnamed)
	in.Library = driver.Source{Name: "<libdevice>", Text: options.Libdevice}
	for _, other := range options.Link {
		in.Link(other.Filename, other.IR)
	}
	config := driver.Config{
		Triple: options.Triple, Jobs: max(options.Jobs, 0),
		Options: backend.Options{OptLevel: 2, CPU: options.CPU, Features: options.Features, Static: options.Static, Object: options.Object},
	}
	config.RelaxedAtomics = options.RelaxedAtomics
	if options.Unoptimized {
		config.OptLevel = 0
	}
	result, err := driver.Compile(ctx, in, config)
	if options.Warn != nil {
		for _, warning := range result.Warnings {
			options.Warn(warning)
		}
	}
	switch d, isPlaced := errors.AsType[*driver.Diagnostic](err); {
	case isPlaced:
		return &Error{Filename: d.File, Line: d.Line, Column: d.Column, Message: d.Message}
	case err != nil:
		return err
	case result.NeedsAssembler:
		return fmt.Errorf("gollc: an object for %s needs an outside assembler; ask for assembly", result.Triple.Arch)
	}
	_, err = result.Output.WriteTo(w)
	return err
}
