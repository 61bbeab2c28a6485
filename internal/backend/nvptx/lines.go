package nvptx

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/text"
)

// locate writes a .loc if the instruction comes from another place than the one before.
func (g *generator) locate(origin ir.Origin) {
	if row, moved := g.lines.Advance(g.code.DAG.Sites[origin].Loc); moved {
		g.out.Loc(row).End()
	}
}

func (u *unit) listFiles(w *text.Writer) {
	if u.files == nil {
		return
	}
	for index, name := range u.files.Paths() {
		w.Op(".file").Int(int64(index + 1)).Byte(' ').Byte('"')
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
