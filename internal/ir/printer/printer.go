// Package printer writes IR as text.
package printer

import "github.com/gollc/gollc/internal/ir"

// Printer is one worker's workspace. Its zero value is ready.
type Printer struct{}

// Body is a printed function definition, waiting for [Module] to put it in its place.
type Body struct{}

// Body prints a function that was read with KeepText. The result does not refer to f.
func (p *Printer) Body(f *ir.Func) *Body { return &Body{} }

// Module appends m to out as LLVM 22 text. The bodies are indexed by GlobalID; a defined function
// without one is left out.
func Module(out []byte, m *ir.Module, bodies []*Body) []byte { return out }

// Dump returns the text of any function, a DAG included, for people to read.
func Dump(f *ir.Func) string { return "" }
