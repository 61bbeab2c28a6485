package emit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// globalInfo is what is settled about a global before any function is written.
type globalInfo struct {
	symbol   mc.Symbol
	direct   mc.Symbol   // what code calls it: symbol, or a private alias that cannot be preempted
	taken    []mc.Symbol // the labels of a function's TakenBlocks
	number   uint32      // of a defined function's piece
	local    bool
	retained bool // listed in llvm.used
}

// takenStem starts the label of a block whose address is taken, which any piece may name.
const takenStem = "taken"

func isLabelName(name string) bool {
	return mc.IsLabelName(name) || len(name) > len(takenStem) && strings.TrimRight(strings.TrimPrefix(name, ".L"), "0123456789_") == takenStem
}

func (m *Module) nameGlobal(g *ir.Global) error {
	name, literal := strings.CutPrefix(g.Name, "\x01")
	unwritable := name == "" || name == "." || hasControl(name)
	if g.Numbered || g.Linkage.IsLocal() && (unwritable || isLabelName(name) || strings.Contains(name, `"`)) {
		name = "__unnamed_" + strconv.Itoa(int(g.ID)+1) // GNU as misreads an escaped quote in an operand
	} else if unwritable {
		return ir.Errorf(g.Pos, "assembly has no way to spell the symbol %q; rename it", g.Name)
	}
	if m.isEmulated(g) {
		name = "__emutls_v." + name
	}
	switch {
	case literal:
	case g.Linkage == ir.Private && m.machO:
		name = "l_" + name // the linker must see where each object starts, and then drops the name
	case g.Linkage == ir.Private:
		name = ".L" + name
	case m.machO:
		name = "_" + name
	}
	info := &m.globals[g.ID]
	info.symbol, info.local = m.table.Add(name), m.bindsLocally(g)
	info.direct = info.symbol
	if m.needsAlias(g) {
		info.direct = m.table.Add(".L" + name + "$local")
	}
	if g.Kind == ir.GlobalFunction && g.Defined {
		info.number = m.functions
		m.functions++
		for i := range g.TakenBlocks {
			info.taken = append(info.taken, m.table.Add(fmt.Sprintf("%s%s%d_%d", m.table.PrivatePrefix, takenStem, info.number, i)))
		}
	}
	return nil
}

// nameOf returns g's symbol as the linker sees it.
func (m *Module) nameOf(g *ir.Global) string { return m.table.Name(m.globals[g.ID].symbol) }

// hasControl reports whether a name holds a control character.
func hasControl(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == 0x7f })
}

// forComment returns a name in a form that stays within a comment.
func forComment(name string) string {
	if hasControl(name) {
		return strconv.Quote(name)
	}
	return name
}

// isWeak reports whether another file's definition of g may take its place.
func isWeak(g *ir.Global) bool {
	return g.Linkage != ir.Common && g.Linkage.IsInterposable() || g.Linkage == ir.LinkOnceODR || g.Linkage == ir.WeakODR
}

// Symbol returns the symbol by which code refers to g.
func (m *Module) Symbol(g *ir.Global) mc.Symbol { return m.globals[g.ID].direct }

// Runtime returns the symbol of a function or variable of the runtime library.
func (m *Module) Runtime(name string) mc.Symbol { return m.table.Intern(m.table.GlobalPrefix + name) }

// takenLabel returns the label that an OpBlockAddress of f stands for.
func (m *Module) takenLabel(f *ir.Func, v ir.Value) mc.Symbol {
	g, index := f.BlockAddressRef(v)
	return m.globals[g.ID].taken[index]
}

// declare writes the linkage and visibility of a definition or a declaration.
func (e *emitter) declare(g *ir.Global) {
	if g.Linkage.IsLocal() {
		return
	}
	symbol, weak := e.globals[g.ID].symbol, isWeak(g)
	switch {
	case e.machO:
		e.declareMachO(g, symbol, weak)
		return
	case e.coff:
		weak = weak && (g.Comdat == nil || g.Kind == ir.GlobalAlias) // the comdat does the same
	case g.Visibility == ir.Hidden:
		e.Out.Declare(symbol, mc.Hidden)
	case g.Visibility == ir.Protected:
		e.Out.Declare(symbol, mc.Protected)
	}
	if weak {
		e.Out.Declare(symbol, mc.Weak)
	} else if g.IsEmitted() && g.Linkage != ir.Common {
		e.Out.Declare(symbol, mc.Global)
	}
}

func (e *emitter) declareMachO(g *ir.Global, symbol mc.Symbol, weak bool) {
	if !g.IsEmitted() {
		if g.Linkage == ir.ExternWeak {
			e.Out.Declare(symbol, mc.WeakReference)
		}
		return
	}
	if g.Visibility == ir.Hidden {
		e.Out.Declare(symbol, mc.PrivateExtern)
	}
	e.Out.Declare(symbol, mc.Global)
	if g.Linkage == ir.LinkOnceODR && g.UnnamedAddr == ir.GlobalUnnamedAddr {
		e.Out.Declare(symbol, mc.WeakCanBeHidden)
	} else if weak {
		e.Out.Declare(symbol, mc.WeakDefinition)
	}
}

// symbolType writes the type of a symbol, if the format has one.
func (e *emitter) symbolType(g *ir.Global, kind mc.Attribute) {
	switch symbol := e.globals[g.ID].symbol; {
	case e.machO, e.coff && (kind != mc.FunctionType || g.Linkage == ir.Private):
	case e.coff && g.Linkage.IsLocal():
		e.Out.Declare(symbol, kind|mc.Local)
	default:
		e.Out.Declare(symbol, kind)
	}
}

// defineGlobal writes the label that starts a function or variable.
func (e *emitter) defineGlobal(g *ir.Global) {
	info := &e.globals[g.ID]
	if e.remarks != nil && g.Kind == ir.GlobalFunction {
		start := len(e.remarks.Buf)
		e.Out.Define(info.symbol)
		e.remarks.Remark(start).Byte('@').Str(forComment(g.Name)).End()
	} else {
		e.Out.Define(info.symbol)
	}
	if info.direct != info.symbol {
		e.Out.Define(info.direct)
	}
}
