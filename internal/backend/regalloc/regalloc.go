// Package regalloc gives virtual registers physical ones.
package regalloc

import "github.com/gollc/gollc/internal/backend/mir"

// Allocator is a worker's memory for allocation.
type Allocator struct{}

// Run allocates f's registers. With verify, the symbolic checker then proves the result.
func (a *Allocator) Run(f *mir.Func, machine *mir.Machine, optimize, verify bool) {}

// EliminatePhis replaces phis with copies, for a target that keeps virtual registers.
func (a *Allocator) EliminatePhis(f *mir.Func) {}
