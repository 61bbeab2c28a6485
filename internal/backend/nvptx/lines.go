package nvptx

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/debuginfo"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/text"
)

// firstWithInlinedAt is the release of PTX whose .loc can say where a function was inlined.
const firstWithInlinedAt = 72

// lines is a worker's memory for line information.
type lines struct {
	debuginfo.Locator
	active bool
	last   debuginfo.Point // whose Scope is a frame
	frames []inlinedFrame  // by ScopeID
	names  []string        // of the inlined functions
	chain  []debuginfo.Point
}

type inlinedFrame struct {
	call debuginfo.Point
	name int // 1 + an index into lines.names
}

func (g *generator) beginLines() {
	l := &g.lines
	l.frames, l.names, l.last = l.frames[:0], l.names[:0], debuginfo.Point{}
	l.last.Row, l.active = l.Start(g.code.DAG)
	if l.last.File != 0 && l.last.Line != 0 {
		g.out.Loc(l.last.Row).End()
	}
}

// locate writes a .loc if the instruction comes from another place than the one before. ptxas takes the place
// of an inlined call only if an earlier .loc has named it, so those of the calls come first.
func (g *generator) locate(origin ir.Origin) {
	l := &g.lines
	if !l.active {
		return
	}
	at := l.At(origin)
	at.Scope, at.Discriminator = l.Frame(at.Scope), 0
	if g.ptx < firstWithInlinedAt {
		at.Scope = 0
	}
	if at.File == 0 || at.Line == 0 || at == l.last {
		return
	}
	l.chain = append(l.chain[:0], at)
	for p := at; p.Scope != 0 && p.Scope != l.last.Scope; {
		if p = l.frame(p.Scope).call; p.File == 0 {
			break
		}
		l.chain = append(l.chain, p)
	}
	for _, p := range slices.Backward(l.chain) {
		g.out.Loc(p.Row)
		if p.Scope != 0 && l.frame(p.Scope).call.File != 0 {
			frame := l.frame(p.Scope)
			g.out.Str(", function_name ")
			g.nameLabel(frame.name).Str(", inlined_at ").Uint(uint64(frame.call.File)).Byte(' ').Uint(uint64(frame.call.Line)).Byte(' ').Uint(uint64(frame.call.Column))
		}
		g.out.End()
	}
	l.last = at
}

func (l *lines) frame(id debuginfo.ScopeID) inlinedFrame {
	if l.frames = ir.Extended(l.frames, int(id)+1); l.frames[id].name == 0 {
		call, name := l.Inlined(id)
		call.Scope = l.Frame(call.Scope)
		if !slices.Contains(l.names, name) {
			l.names = append(l.names, name)
		}
		l.frames[id] = inlinedFrame{call, 1 + slices.Index(l.names, name)}
	}
	return l.frames[id]
}

func (g *generator) nameLabel(name int) *text.Writer {
	return g.out.Str("$L__info_string").Int(int64(g.symbols[g.self.ID].number)).Byte('_').Int(int64(name))
}

// listInlined follows a function with the names that its .locs refer to.
func (g *generator) listInlined() {
	if len(g.lines.names) == 0 {
		return
	}
	g.out.Str("\t.section\t.debug_str\n\t{\n")
	for i, name := range g.lines.names {
		w := g.nameLabel(i + 1).Str(":\n.b8 ")
		for _, c := range []byte(name) {
			w.Uint(uint64(c)).Byte(',')
		}
		w.Str("0\n")
	}
	g.out.Str("\t}\n")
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
