package sdag

import "github.com/gollc/gollc/internal/ir"

// Builder makes DAGs. Its zero value is ready, and it reuses its memory from one to the next.
type Builder struct{ DAG }

// Build returns the DAG of f, which it may change. The result lasts until the next call.
func (b *Builder) Build(f *ir.Func, target Target, optimize bool) *DAG {
	panic(f.Errorf(0, "the DAG builder is not written yet"))
}

// Emit adds a node as it is.
func (b *Builder) Emit(o Operation) ir.Value { return ir.NoValue }

// Legalize adds nodes that compute o, expanding it if need be.
func (b *Builder) Legalize(o Operation) ir.Value { return ir.NoValue }

// Apply is Legalize for an operation without flags.
func (b *Builder) Apply(op ir.Op, t ir.Type, aux uint64, args ...ir.Value) ir.Value {
	return ir.NoValue
}
