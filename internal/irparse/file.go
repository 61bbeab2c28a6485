// Package irparse reads textual LLVM IR.
package irparse

import (
	"errors"

	llvm "github.com/llir/llvm/ir"

	"github.com/gollc/gollc/internal/ir"
)

// Parser chooses between the two readers.
type Parser uint8

// The readers.
const (
	Auto   Parser = iota // llir for typed pointers where it can read them, else Native
	Native               // the hand-written reader
	LLIR                 // github.com/llir/llvm
)

// Options adjust reading. The zero value suits code generation for the module's own layout.
type Options struct {
	// KeepText keeps what only the printer needs, and checks all metadata.
	KeepText bool
	// Layout, if set, is called once with the module's triple and data layout, and returns the
	// layout to use. Its error is reported at the triple.
	Layout func(triple, layout string) (string, error)
	Parser Parser
	// Library is a second module whose definitions satisfy the source's declarations. Its
	// positions continue after the source's length.
	Library string
}

// File is a module whose function bodies can be read on demand, concurrently.
type File struct {
	Module *ir.Module
}

// Parse reads everything but the function bodies. Its error is an *ir.Error.
func Parse(src string, options Options) (*File, error) {
	return nil, errors.ErrUnsupported
}

// FromLLIR converts a module that was built in memory.
func FromLLIR(m *llvm.Module, options Options) (*File, error) {
	return nil, errors.ErrUnsupported
}

// BodyReader is one worker's workspace for reading bodies.
type BodyReader struct{}

// NewBodyReader returns a workspace for reading the file's bodies.
func (file *File) NewBodyReader() *BodyReader { return &BodyReader{} }

// Read resets f and fills it with the body of g. Its error is an *ir.Error.
func (r *BodyReader) Read(g *ir.Global, f *ir.Func) error { return errors.ErrUnsupported }
