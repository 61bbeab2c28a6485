// Package link makes one module of the units that the readers have filled in, by the rules of
// llvm-link. It runs for a single unit too, to put the module in the one order that all readers share.
//
// It works on globals alone, before any body is read: see [build.Unit]. Unlike llvm-link, it keeps the
// internal and linkonce definitions that nothing uses. Faults are reported by panicking with an *ir.Error.
package link

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

type linker struct {
	*ir.Module
	units []*build.Unit
	warn  func(string)

	// Until renumber, these are indexed by the IDs that the globals came with.
	first     []ir.GlobalID // the first global of the same name, whose place in Globals holds the one that is chosen
	discarded []bool        // its definition went with its comdat, or gave way to another
}

// Settings gives the units' module its file name, triple and assembly, and returns the data layout that
// they state.
func Settings(units []*build.Unit, warn func(message string)) (layout string) {
	m := units[0].Module
	m.SourceFilename = units[0].SourceFilename
	for _, u := range units {
		m.AsmPos = append(m.AsmPos, u.AsmPos...)
		m.AsmPos = append(m.AsmPos, slices.Repeat([]ir.Pos{u.Base}, len(u.Asm)-len(u.AsmPos))...)
		m.Asm = append(m.Asm, u.Asm...)
		if u.Library {
			continue
		}
		if m.Triple == "" && u.Triple != "" {
			m.Triple, m.TriplePos = u.Triple, u.TriplePos
		}
		layout = cmp.Or(layout, u.Layout)
		if u.Triple != "" && u.Triple != m.Triple {
			warn(fmt.Sprintf("linking inputs with different triples, %q and %q; using the first", m.Triple, u.Triple))
		} else if u.Layout != "" && u.Layout != layout {
			warn(fmt.Sprintf("linking inputs with different data layouts, %q and %q; using the first", layout, u.Layout))
		}
	}
	return layout
}

// Units links the globals and metadata of the units, whose module is frozen.
func Units(units []*build.Unit, warn func(message string)) {
	l := linker{Module: units[0].Module, units: units, warn: warn}
	l.first, l.discarded = make([]ir.GlobalID, len(l.Globals)), make([]bool, len(l.Globals))
	if units[0].KeepText {
		l.listStructs()
	}
	if len(units) > 1 {
		l.chooseComdats()
	}
	l.resolveNames()
	l.renumber()
	l.sharePersonalities()
	l.joinMetadata()
}

// sharePersonalities gives the functions with one personality routine one value for it, which the inliner
// compares. Each input has a constant of its own, and text has one for each use ahead of the declaration.
func (l *linker) sharePersonalities() {
	shared := map[*ir.Global]ir.Value{}
	for _, g := range l.Globals {
		if g.Function != nil && g.Personality != ir.NoValue && l.Consts.Op(g.Personality) == ir.OpGlobal {
			routine, _ := l.Consts.GlobalRef(g.Personality)
			g.Personality = cmp.Or(shared[routine], g.Personality)
			shared[routine] = g.Personality
		}
	}
}

// listStructs lists the named structs for the printer.
func (l *linker) listStructs() {
	for _, u := range l.units {
		l.Notes.NamedTypes = append(l.Notes.NamedTypes, slices.DeleteFunc(slices.Clone(u.Structs), u.IsShared)...)
	}
	slices.SortFunc(l.Notes.NamedTypes, func(a, b ir.Type) int { return strings.Compare(l.Types.Get(a).Name, l.Types.Get(b).Name) })
}

// renumber lists the chosen globals as LLVM prints them: variables, aliases, ifuncs and functions,
// each in the order of first mention. It gives every global the ID of the one that stands for it.
func (l *linker) renumber() {
	old, ids := l.Globals, make([]ir.GlobalID, len(l.Globals))
	l.Globals = make([]*ir.Global, 0, len(old))
	unnamed, moved := 0, false
	for _, kind := range [...]ir.GlobalKind{ir.GlobalVariable, ir.GlobalAlias, ir.GlobalIFunc, ir.GlobalFunction} {
		for id, g := range old {
			if g.Kind != kind || int(l.first[id]) != id {
				continue
			}
			ids[id], moved = ir.GlobalID(len(l.Globals)), moved || id != len(l.Globals)
			l.Globals = append(l.Globals, g)
			if g.Numbered {
				g.Name = strconv.Itoa(unnamed)
				unnamed++
			}
		}
	}
	if !moved && len(l.units) == 1 {
		return
	}
	for v := range ir.Value(l.Consts.NumValues()) {
		switch n := l.Consts.Node(v); {
		case n.Op == ir.OpBlockAddress && l.discarded[ir.GlobalID(n.Aux)]:
			n.Op, n.Aux = ir.OpPoison, 0
		case n.Op == ir.OpBlockAddress || n.Op == ir.OpGlobal:
			n.Aux = n.Aux>>32<<32 | uint64(ids[l.first[ir.GlobalID(n.Aux)]])
		}
	}
	for _, u := range l.units {
		for _, g := range u.Globals {
			g.ID = ids[l.first[g.ID]]
		}
	}
}
