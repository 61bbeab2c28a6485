package asm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// globalInfo is what is settled about a global before any function is printed.
type globalInfo struct {
	raw      string // the symbol as the linker sees it
	symbol   string // raw, quoted if need be
	direct   string // what code calls it: symbol, or a private alias that cannot be preempted
	number   uint32 // of a defined function, for its labels
	local    bool
	retained bool // listed in llvm.used
}

func (m *Module) nameGlobal(g *ir.Global) error {
	name, literal := strings.CutPrefix(g.Name, "\x01")
	unwritable := name == "" || name == "." || strings.ContainsFunc(name, isControl)
	if g.Numbered || g.Linkage.IsLocal() && (unwritable || isLabelName(name) || strings.Contains(name, `"`)) {
		name = "__unnamed_" + strconv.Itoa(int(g.ID)+1) // GNU as misreads an escaped quote in an operand
	} else if unwritable {
		return ir.Errorf(g.Pos, "assembly has no way to spell the symbol %q; rename it", g.Name)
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
	info.raw, info.symbol, info.local = name, quote(name), m.bindsLocally(g)
	if m.Triple.Arch == triple.AArch64 && isARMRegister(name) {
		info.symbol = `"` + name + `"`
	}
	info.direct = info.symbol
	if m.needsAlias(g) {
		info.direct = quote(".L" + name + "$local")
	}
	return nil
}

// isARMRegister reports whether LLVM's assembler might take a bare name for a register.
func isARMRegister(name string) bool {
	if len(name) > len("nzcv") {
		return false
	}
	switch name = strings.ToLower(name); strings.TrimRight(name, "0123456789") {
	case "sp", "wsp", "fp", "lr", "xzr", "wzr", "nzcv", "fpcr", "fpsr", "fpmr", "ffr", "vg", "zt":
		return true
	case "x", "w", "b", "h", "s", "d", "q", "v":
		return len(name) > 1
	}
	return false
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

// forComment returns a name in a form that stays within a comment.
func forComment(name string) string {
	if strings.ContainsFunc(name, isControl) {
		return strconv.Quote(name)
	}
	return name
}

// quote returns a symbol or section name, which has no control characters, as the assembler needs it.
func quote(name string) string {
	plain := name != ""
	for i := 0; i < len(name) && plain; i++ {
		c := name[i]
		plain = 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '.' || i > 0 && ('0' <= c && c <= '9' || c == '$')
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(name, `\`, `\\`), `"`, `\"`) + `"`
}

// isEmitted reports whether the module supplies the global's definition to the linker.
func isEmitted(g *ir.Global) bool { return g.Defined && g.Linkage != ir.AvailableExternally }

func (m *Module) bindsLocally(g *ir.Global) bool {
	switch {
	case g.Linkage == ir.ExternWeak:
		return false // its address may be null, which is out of reach of the program counter
	case g.Kind == ir.GlobalIFunc:
		return false
	case g.DSOLocal:
		return true
	case m.machO:
		return isEmitted(g) && g.Linkage == ir.External
	}
	return m.executable && isEmitted(g)
}

// needsAlias reports whether the linker would think g preemptible though the module says it is not.
func (m *Module) needsAlias(g *ir.Global) bool {
	return m.Shared && !m.executable && !m.machO && g.DSOLocal && g.Defined && g.Linkage == ir.External &&
		g.Visibility == ir.DefaultVisibility && g.Kind != ir.GlobalIFunc && g.Comdat == nil && g.TLS == ir.NotThreadLocal
}

// Symbol returns the name by which code refers to g.
func (m *Module) Symbol(g *ir.Global) string { return m.globals[g.ID].direct }

// IsLocal reports whether g lies at a distance from the code that the linker knows. Otherwise its
// address comes from the GOT.
func (m *Module) IsLocal(g *ir.Global) bool { return m.globals[g.ID].local }

// Route says how a call reaches a symbol.
type Route uint8

// The routes.
const (
	Direct Route = iota // by its bare name
	ViaPLT              // through the linker's stub, which only x86-64 ELF spells out, as name@PLT
	ViaGOT              // through its address in the GOT, as nonlazybind asks
)

// IsLocalLeaf is [Module.IsLocal] for an OpGlobal, OpSymbol or OpBlockAddress of f.
func (m *Module) IsLocalLeaf(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.OpGlobal {
		return f.Op(v) == ir.OpBlockAddress
	}
	g, _ := f.GlobalRef(v)
	return m.IsLocal(g)
}

// CallRoute says how to call an OpGlobal or OpSymbol of f.
func (m *Module) CallRoute(f *ir.Func, callee ir.Value) Route {
	eager := m.runtimeGOT
	if f.Op(callee) == ir.OpGlobal {
		g, _ := f.GlobalRef(callee)
		eager = g.Function != nil && g.Attrs.Has(ir.AttrNonLazyBind)
	}
	switch {
	case m.IsLocalLeaf(f, callee):
		return Direct
	case eager && m.Triple.Arch == triple.X86_64:
		return ViaGOT
	case m.machO:
		return Direct
	}
	return ViaPLT
}

// TLSModel returns the fastest way to reach a thread-local variable that is sure to work on ELF.
func (m *Module) TLSModel(g *ir.Global) ir.TLSModel {
	model := ir.GeneralDynamic
	switch local := m.IsLocal(g); {
	case m.executable && local:
		model = ir.LocalExec
	case m.executable:
		model = ir.InitialExec
	case local:
		model = ir.LocalDynamic
	}
	return max(model, g.TLS)
}

// declare writes the linkage and visibility of a definition or a declaration.
func (e *emitter) declare(g *ir.Global) {
	if g.Linkage.IsLocal() {
		return
	}
	symbol := e.globals[g.ID].symbol
	weak := slices.Contains([]ir.Linkage{ir.LinkOnce, ir.LinkOnceODR, ir.Weak, ir.WeakODR, ir.ExternWeak}, g.Linkage)
	if e.machO {
		e.declareMachO(g, symbol, weak)
		return
	}
	switch g.Visibility {
	case ir.Hidden:
		e.Op(".hidden").Str(symbol).End()
	case ir.Protected:
		e.Op(".protected").Str(symbol).End()
	}
	if weak {
		e.Op(".weak").Str(symbol).End()
	} else if isEmitted(g) && g.Linkage != ir.Common {
		e.Op(".globl").Str(symbol).End()
	}
}

func (e *emitter) declareMachO(g *ir.Global, symbol string, weak bool) {
	if !isEmitted(g) {
		if g.Linkage == ir.ExternWeak {
			e.Op(".weak_reference").Str(symbol).End()
		}
		return
	}
	if g.Visibility == ir.Hidden {
		e.Op(".private_extern").Str(symbol).End()
	}
	e.Op(".globl").Str(symbol).End()
	if g.Linkage == ir.LinkOnceODR && g.UnnamedAddr == ir.GlobalUnnamedAddr {
		e.Op(".weak_def_can_be_hidden").Str(symbol).End()
	} else if weak {
		e.Op(".weak_definition").Str(symbol).End()
	}
}

// symbolType writes the ELF type of g, such as "@function".
func (e *emitter) symbolType(g *ir.Global, kind string) {
	if e.machO {
		return
	}
	info := &e.globals[g.ID]
	e.Op(".type").Str(info.symbol).Byte(',').Str(kind).End()
}
