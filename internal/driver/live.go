package driver

import "github.com/gollc/gollc/internal/ir"

// findLive returns which globals are emitted or referred to, and the library's functions among them
// that have yet to be compiled.
//
// Like llc, gollc emits a definition that nothing uses. It drops only a function that was in use
// until the middle end inlined or removed its calls, and that no other module can need.
func (s *session) findLive() (live []bool, missing []*ir.Global) {
	m := s.file.Module
	mentioned := make([]bool, len(m.Globals))
	members := map[*ir.Comdat]int{}
	for _, g := range m.Globals {
		for _, id := range s.functions[g.ID].mentions {
			mentioned[id] = s.config.OptLevel > 0 && s.config.StopAfter == ""
		}
		if g.Comdat != nil {
			members[g.Comdat]++
		}
	}
	marker := liveMarker{consts: &m.Consts, live: make([]bool, len(m.Globals))}
	for _, g := range m.Globals {
		dispensable := g.Kind == ir.GlobalFunction && mentioned[g.ID] && g.Section == "" && members[g.Comdat] <= 1 &&
			(g.Linkage.IsLocal() || g.Linkage == ir.LinkOnceODR)
		if g.Defined && g.Linkage != ir.AvailableExternally && !g.Library && !dispensable {
			marker.mark(g.ID)
		}
	}
	for next := 0; next < len(marker.found); next++ {
		g := m.Globals[marker.found[next]]
		if g.Linkage == ir.AvailableExternally {
			continue
		}
		marker.markIn(g.Init)
		if g.Function != nil && g.Defined {
			for _, id := range s.functions[g.ID].needs {
				marker.mark(id)
			}
			marker.markIn(g.Personality)
			marker.markIn(g.Prefix)
			marker.markIn(g.Prologue)
			if !s.functions[g.ID].done {
				missing = append(missing, g)
			}
		}
	}
	return marker.live, missing
}

type liveMarker struct {
	consts *ir.Func
	live   []bool
	found  []ir.GlobalID
}

func (m *liveMarker) mark(id ir.GlobalID) {
	if !m.live[id] {
		m.live[id] = true
		m.found = append(m.found, id)
	}
}

// markIn marks the globals in a constant, whose depth the readers limit.
func (m *liveMarker) markIn(v ir.Value) {
	if op := m.consts.Op(v); op == ir.OpGlobal || op == ir.OpBlockAddress {
		g, _ := m.consts.GlobalRef(v)
		m.mark(g.ID)
	}
	for _, arg := range m.consts.Args(v) {
		m.markIn(arg)
	}
}
