package emit

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// This file says how code reaches a global. Targets ask it while they select.

func (m *Module) bindsLocally(g *ir.Global) bool {
	switch {
	case m.coff:
		return !m.isImported(g)
	case g.Linkage == ir.ExternWeak:
		return false // its address may be null, which is out of reach of the program counter
	case g.Kind == ir.GlobalIFunc:
		return false
	case !g.Defined && g.Attached("absolute_symbol") != 0:
		return false // it does not move with the program
	case m.CodeModel != LargeModel && m.IsFar(g):
		return false
	case m.InProcess:
		return g.IsEmitted() && (g.Linkage == ir.External || g.Linkage.IsLocal())
	case g.DSOLocal:
		return true
	case m.machO:
		return g.IsEmitted() && g.Linkage == ir.External
	}
	return m.executable && g.IsEmitted()
}

// needsAlias reports whether the linker would think g preemptible though the module says it is not.
func (m *Module) needsAlias(g *ir.Global) bool {
	return m.Shared && !m.executable && m.elf && g.DSOLocal && g.Defined && g.Linkage == ir.External &&
		g.Visibility == ir.DefaultVisibility && g.Kind != ir.GlobalIFunc && g.Comdat == nil && g.TLS == ir.NotThreadLocal
}

// IsLocal reports whether g lies at a distance from the code that the linker knows. Otherwise its
// address comes from the GOT, or from [Module.ImportPointer].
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
		return f.Op(v) == ir.OpBlockAddress || m.coff && f.Text(v) != MinGWGuard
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
	case eager && (m.Triple.Arch == triple.X86_64 || m.elf), m.coff:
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

// IsFar reports whether g may lie beyond the reach of the program counter, by the code model or by its
// own attribute. Only x86-64's ELF has sections that the linker keeps apart for such variables.
// Outside the large model, the GOT is near, and [Module.IsLocal] leads code to g through it.
func (m *Module) IsFar(g *ir.Global) bool {
	switch {
	case g.TLS != ir.NotThreadLocal:
		return false
	case g.Kind == ir.GlobalAlias && m.globalOf(g.Init) != nil && m.globalOf(g.Init).Kind != ir.GlobalAlias:
		return m.IsFar(m.globalOf(g.Init))
	case g.Kind != ir.GlobalVariable || !m.elf || m.Triple.Arch != triple.X86_64:
		return m.CodeModel == LargeModel
	case g.CodeModel != "":
		return g.CodeModel == "large"
	case g.Section != "":
		return isLargeSection(g.Section)
	case m.CodeModel == SmallModel:
		return false
	}
	// A declaration with no size, such as one of the linker's own symbols, may be anywhere.
	return !m.IR.Sized(g.Type) || m.IR.SizeOf(g.Type) == 0 || m.IR.SizeOf(g.Type) > m.largeData
}

// SpreadsCode reports whether x86-64's code may be too far from the GOT, and from other code, for a
// 32-bit distance. Mach-O has no relocations for that.
func (m *Module) SpreadsCode() bool {
	return m.CodeModel == LargeModel && !m.machO && m.Triple.Arch == triple.X86_64
}

func isLargeSection(name string) bool {
	family, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	return family == "lbss" || family == "ldata" || family == "lrodata"
}
