package callgraph

import (
	"iter"
	"strings"
	"unicode"

	"github.com/gollc/gollc/internal/ir"
)

// Reach finds the globals that are needed. It follows initialisers, aliases and comdats itself, and leaves
// the bodies of functions to its user.
type Reach struct {
	// Live is indexed by GlobalID.
	Live []bool

	module  *ir.Module
	members map[*ir.Comdat][]ir.GlobalID
	pending []ir.GlobalID
}

// NewReach returns a search that has found nothing yet.
func NewReach(m *ir.Module) *Reach {
	r := &Reach{Live: make([]bool, len(m.Globals)), module: m, members: map[*ir.Comdat][]ir.GlobalID{}}
	for _, g := range m.Globals {
		if g.Comdat != nil && g.Comdat.Name != g.Name {
			r.members[g.Comdat] = append(r.members[g.Comdat], g.ID)
		}
	}
	return r
}

// Mark says that a global is needed.
func (r *Reach) Mark(id ir.GlobalID) {
	if !r.Live[id] {
		r.Live[id], r.pending = true, append(r.pending, id)
	}
}

// Functions yields each function with a body that has been marked since the last call, or is needed by what
// has. The loop's body may mark more. What is available_externally is never emitted, so unless withAvailable
// is set it needs nothing and is left out.
func (r *Reach) Functions(withAvailable bool) iter.Seq[*ir.Global] {
	return func(yield func(*ir.Global) bool) {
		for len(r.pending) > 0 {
			g := r.module.Globals[r.pending[0]]
			r.pending = r.pending[1:]
			if !g.Defined || g.Linkage == ir.AvailableExternally && !withAvailable {
				continue
			}
			InHeader(r.module, g, r.Mark)
			if g.Comdat != nil {
				r.markGroup(g.Comdat)
			}
			if g.Kind == ir.GlobalFunction && !yield(g) {
				return
			}
		}
	}
}

// markGroup keeps a comdat whole, since the linker may choose it for other modules too.
func (r *Reach) markGroup(c *ir.Comdat) {
	if key := r.module.ByName[c.Name]; key != nil && key.Comdat == c {
		r.Mark(key.ID)
	}
	for _, id := range r.members[c] {
		r.Mark(id)
	}
	delete(r.members, c)
}

// InHeader finds the globals that g names outside its body.
func InHeader(m *ir.Module, g *ir.Global, found func(ir.GlobalID)) {
	InConstant(&m.Consts, g.Init, found)
	if g.Function != nil {
		for _, v := range [...]ir.Value{g.Personality, g.Prefix, g.Prologue} {
			InConstant(&m.Consts, v, found)
		}
		if probe := m.ByName[g.Attrs.Strings["probe-stack"]]; probe != nil {
			found(probe.ID)
		}
	}
}

// InConstant finds the globals in a constant, whose depth the readers limit.
func InConstant(f *ir.Func, v ir.Value, found func(ir.GlobalID)) {
	switch f.Op(v) {
	case ir.OpGlobal, ir.OpBlockAddress:
		g, _ := f.GlobalRef(v)
		found(g.ID)
	case ir.OpInlineAsm:
		InAssembly(f.Module, f.Asm(v).Template, found)
	default:
		for _, arg := range f.Args(v) {
			InConstant(f, arg, found)
		}
	}
}

// InAssembly finds the globals whose symbols may be among the words of some assembly.
func InAssembly(m *ir.Module, text string, found func(ir.GlobalID)) {
	find := func(word string) {
		for _, prefix := range [...]string{"", "_", ".L", "L_", "l_", "$"} { // what object formats and AT&T syntax put first
			if name, ok := strings.CutPrefix(word, prefix); ok && m.ByName[name] != nil {
				found(m.ByName[name].ID)
			}
		}
		if g := m.ByName["\x01"+word]; g != nil {
			found(g.ID)
		}
	}
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		find(word)
		find(strings.TrimLeft(word, "$"))
	}
	for i, quoted := range strings.Split(text, `"`) {
		if i%2 == 1 {
			find(quoted)
		}
	}
}

// isSeparator reports whether c cannot be part of a symbol without quotes.
func isSeparator(c rune) bool {
	return c <= unicode.MaxASCII && !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '.' && c != '$'
}
