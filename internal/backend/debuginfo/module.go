package debuginfo

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// Module is what the workers share. It numbers the source files before any function is compiled, so that
// the numbers do not depend on which worker comes first.
type Module struct {
	ir      *ir.Module
	meta    ir.MetadataSource
	version dwarf.Version

	paths  []string // file n is paths[n-1]
	files  map[ir.MD]uint32
	units  []unit
	unitOf map[ir.MD]unitID

	functions []*function // by GlobalID, as the workers finish them
}

// unitID is an index into Module.units, and the number of that unit's line table.
type unitID int32

// silent stands for a unit that asks for no debug information.
const silent unitID = -1

type unit struct {
	ir.MDNode
	full bool // it asks for more than lines and frames
}

// NewModule returns nil if the module asks for no debug information.
func NewModule(module *ir.Module) *Module {
	if module.Meta == nil {
		return nil
	}
	m := &Module{ir: module, meta: module.Meta, version: 4, unitOf: map[ir.MD]unitID{}, files: map[ir.MD]uint32{}}
	for _, id := range m.meta.Named("llvm.dbg.cu") {
		node := m.meta.Node(id, nil)
		if _, listed := m.unitOf[id]; listed {
			continue
		}
		m.unitOf[id] = silent
		if kind := node.Field(di.EmissionKind).Int; kind != di.NoDebug {
			m.unitOf[id], m.units = unitID(len(m.units)), append(m.units, unit{node, kind == di.FullDebug})
		}
	}
	if len(m.units) == 0 {
		return nil
	}
	if module.Flag("Dwarf Version").Int >= 5 {
		m.version = 5
	}
	m.functions = make([]*function, len(module.Globals))
	m.numberFiles()
	return m
}

func (m *Module) numberFiles() {
	byPath := map[string][]ir.MD{}
	for _, id := range m.meta.Files() {
		file := m.meta.Node(id, nil)
		name := file.Field(di.Filename).Text
		if !isAbsolute(name) {
			name = path.Join(file.Field(di.Directory).Text, name)
		}
		if name != "" && !strings.Contains(name, "\x00") {
			byPath[name] = append(byPath[name], id)
		}
	}
	m.paths = slices.Sorted(maps.Keys(byPath))
	for i, name := range m.paths {
		for _, id := range byPath[name] {
			m.files[id] = uint32(i + 1)
		}
	}
}

// isAbsolute knows the paths of Windows too, whichever system this is.
func isAbsolute(name string) bool {
	return path.IsAbs(name) || strings.HasPrefix(name, `\\`) || len(name) > 2 && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

// Paths returns the source files in the order of their numbers, which start at 1.
func (m *Module) Paths() []string { return m.paths }

// LineTables returns how many line tables an object needs: one for each unit.
func (m *Module) LineTables() int { return len(m.units) }

// LineTable returns the number of the one that has the rows of a function.
func (m *Module) LineTable(g *ir.Global) uint32 {
	if f := m.functions[g.ID]; f != nil {
		return uint32(f.unit)
	}
	return 0
}

// decoder decodes one node at a time, into the same memory.
type decoder struct{ fields []ir.MDField }

// decode returns a node, which is good until the next call.
func (d *decoder) decode(m *Module, id ir.MD) ir.MDNode {
	node := m.meta.Node(id, d.fields[:0])
	if cap(node.Fields) > cap(d.fields) {
		d.fields = node.Fields
	}
	return node
}

// underlying follows typedefs and qualifiers from a type to the first node that satisfies found.
func (d *decoder) underlying(m *Module, t ir.MD, found func(ir.MDNode) bool) ir.MDNode {
	const longestChain = 64
	for steps := 0; t != 0 && steps < longestChain; steps++ {
		node := d.decode(m, t)
		if found(node) {
			return node
		}
		t = node.Field(di.BaseType).Node
	}
	return ir.MDNode{}
}
