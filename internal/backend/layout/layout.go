// Package layout orders blocks.
package layout

import "github.com/gollc/gollc/internal/backend/mir"

// Placer is a worker's memory for layout.
type Placer struct{}

// Run sets f.Order and each block's layout fields.
func (p *Placer) Run(f *mir.Func, machine *mir.Machine, optimize bool) {}
