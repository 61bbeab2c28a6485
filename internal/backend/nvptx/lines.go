package nvptx

import (
	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/ir"
)

// locate writes a .loc if the instruction comes from another place than the one before.
func (g *generator) locate(origin ir.Origin) {
	if g.lines.Advance(&g.out, g.code.DAG.Sites[origin].Loc) {
		g.out.End()
	}
}

func (u *unit) listFiles(w *asm.Writer) {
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
