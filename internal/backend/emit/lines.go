package emit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir/di"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// SourceFiles numbers the files that a module's debug information names. It does so before any
// function is printed, so that the numbers do not depend on which worker comes first.
type SourceFiles struct {
	meta    ir.MetadataSource
	unit    ir.MDNode // the first compile unit
	paths   []string  // file n is paths[n-1]
	numbers map[ir.MD]uint32
}

// NewSourceFiles returns nil if the module asks for no line table.
func NewSourceFiles(m *ir.Module) *SourceFiles {
	if m.Meta == nil {
		return nil
	}
	units := m.Meta.Named("llvm.dbg.cu")
	first := slices.IndexFunc(units, func(id ir.MD) bool { return m.Meta.Node(id, nil).Field(di.EmissionKind).Int != di.NoDebug })
	if first < 0 {
		return nil
	}
	s := &SourceFiles{meta: m.Meta, unit: m.Meta.Node(units[first], nil), numbers: map[ir.MD]uint32{}}
	byPath := map[string][]ir.MD{}
	for _, id := range m.Meta.Files() {
		file := m.Meta.Node(id, nil)
		name := file.Field(di.Filename).Text
		if !path.IsAbs(name) {
			name = path.Join(file.Field(di.Directory).Text, name)
		}
		if name != "" && !strings.Contains(name, "\x00") {
			byPath[name] = append(byPath[name], id)
		}
	}
	s.paths = slices.Sorted(maps.Keys(byPath))
	for i, name := range s.paths {
		for _, id := range byPath[name] {
			s.numbers[id] = uint32(i + 1)
		}
	}
	return s
}

// Paths returns the files in the order of their numbers, which start at 1.
func (s *SourceFiles) Paths() []string { return s.paths }

// Lines is one worker's workspace for finding the rows of a line table. Its zero value finds none.
type Lines struct {
	Files *SourceFiles

	active bool // the function has debug information
	at     ir.MD
	last   mc.Row
	fields []ir.MDField
	scopes [512]struct { // a cache, since a scope is slow to parse
		id   ir.MD
		file uint32
	}
}

// Begin starts a function, and returns the row of its opening brace, if that is known.
func (l *Lines) Begin(g *ir.Global) (mc.Row, bool) {
	l.active, l.at, l.last = l.Files != nil && g.Attached("dbg") != 0, 0, mc.Row{}
	if !l.active {
		return mc.Row{}, false
	}
	node := l.node(g.Attached("dbg"))
	return l.move(mc.Row{File: l.Files.numbers[node.Field(di.File).Node], Line: uint32(max(node.Field(di.Line).Int, node.Field(di.ScopeLine).Int))})
}

// Advance returns the row for an instruction's location, unless that is unknown or the same as the last.
func (l *Lines) Advance(location ir.MD) (mc.Row, bool) {
	if !l.active || location == 0 || location == l.at {
		return mc.Row{}, false
	}
	l.at = location
	at := l.Files.meta.Location(location)
	to := mc.Row{File: l.fileOf(at.Scope), Line: at.Line, Column: uint32(uint16(at.Column))}
	return l.move(to)
}

func (l *Lines) move(to mc.Row) (mc.Row, bool) {
	if to == l.last || to.File == 0 || int32(to.Line) <= 0 {
		return mc.Row{}, false
	}
	l.last = to
	return to, true
}

// node parses metadata. The result is good until the next call.
func (l *Lines) node(id ir.MD) ir.MDNode {
	node := l.Files.meta.Node(id, l.fields[:0])
	l.fields = node.Fields
	return node
}

func (l *Lines) fileOf(scope ir.MD) uint32 {
	entry := &l.scopes[scope%ir.MD(len(l.scopes))]
	if entry.id != scope {
		entry.id, entry.file = scope, l.Files.numbers[l.node(scope).Field(di.File).Node]
	}
	return entry.file
}
