package nvptx

import (
	"maps"
	"path"
	"slices"

	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/ir"
)

// A file's number in .loc is that of its DIFile, so workers need not agree on a numbering.

// lineTracker remembers the last source location that was written.
type lineTracker struct {
	location ir.MD
	files    map[ir.MD]ir.MD // by scope
	fields   []ir.MDField
}

// locate writes a .loc if the instruction comes from another place than the one before.
func (g *generator) locate(origin ir.Origin) {
	t, location := &g.lines, g.code.DAG.Sites[origin].Loc
	if location == 0 || location == t.location {
		return
	}
	node := g.module.Meta.Node(location, t.fields[:0])
	t.location, t.fields = location, node.Fields
	line, column := node.Field("line").Int, node.Field("column").Int
	if file := g.fileOf(node.Field("scope").Node); file != 0 {
		g.out.Op(".loc").Uint(uint64(file)).Byte(' ').Int(line).Byte(' ').Int(column).End()
	}
}

func (g *generator) fileOf(scope ir.MD) ir.MD {
	file, known := g.lines.files[scope]
	if known || scope == 0 {
		return file
	}
	file = g.module.Meta.Node(scope, nil).Field("file").Node
	if g.lines.files[scope] = file; file != 0 {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		g.files[file] = true
	}
	return file
}

func (u *unit) listFiles(w *asm.Writer) {
	for _, id := range slices.Sorted(maps.Keys(u.files)) {
		node := u.module.Meta.Node(id, nil)
		name := node.Field("filename").Text
		if !path.IsAbs(name) {
			name = path.Join(node.Field("directory").Text, name)
		}
		w.Op(".file").Uint(uint64(id)).Byte(' ').Byte('"')
		for i := range len(name) { // ptxas reads only ASCII, and its strings have no escapes
			if c := name[i]; c == '\\' {
				w.Byte('/')
			} else if c < ' ' || c > '~' || c == '"' {
				w.Byte('_')
			} else {
				w.Byte(c)
			}
		}
		w.Byte('"').End()
	}
}

// forbidsUnrolling reports whether the metadata of a loop asks that it stay rolled.
func (g *generator) forbidsUnrolling(loop ir.MD) bool {
	if loop == 0 {
		return false
	}
	for _, property := range g.module.Meta.Node(loop, nil).Fields {
		if property.Kind != ir.MDRef || property.Node == loop {
			continue
		}
		switch fields := g.module.Meta.Node(property.Node, nil).Fields; {
		case len(fields) == 1 && fields[0].Text == "llvm.loop.unroll.disable",
			len(fields) == 2 && fields[0].Text == "llvm.loop.unroll.count" && fields[1].Int == 1:
			return true
		}
	}
	return false
}
