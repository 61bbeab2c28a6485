package driver

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// findLive returns which globals are emitted or referred to, and the functions among them that have yet to be compiled.
func (s *session) findLive() (live []bool, missing []*ir.Global) {
	reach := s.program.Roots()
	for g := range reach.Functions(false) {
		for _, id := range s.functions[g.ID].needs {
			reach.Mark(id)
		}
		if !s.functions[g.ID].compiled {
			missing = append(missing, g)
		}
	}
	if s.config.StopAfter != "" { // before selection, nothing says what a function needs
		for id := range s.functions {
			reach.Live[id] = s.functions[id].compiled
		}
		return reach.Live, nil
	}
	slices.SortFunc(missing, func(a, b *ir.Global) int { return cmp.Compare(a.ID, b.ID) })
	return reach.Live, missing
}
