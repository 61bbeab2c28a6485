package emit

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// Alignment returns the alignment that the definition of a variable gets.
func (m *Module) Alignment(g *ir.Global) ir.Align {
	switch preferred := m.IR.PreferredAlign(g.Type); {
	case g.HasAlign:
		return g.Align
	case m.IR.SizeOf(g.Type) > 16 && g.Section == "":
		return max(preferred, align16)
	default:
		return preferred
	}
}

func (m *Module) classify(g *ir.Global) sectionKind {
	consts, size := &m.IR.Consts, m.IR.SizeOf(g.Type)
	switch {
	case g.TLS != ir.NotThreadLocal && m.isBlank(g.Init):
		return kindThreadZero
	case g.TLS != ir.NotThreadLocal:
		return kindThreadData
	case !g.Constant && m.isBlank(g.Init):
		return kindZero
	case !g.Constant:
		return kindData
	case m.needsRelocation(g.Init):
		return kindRelRO
	case g.UnnamedAddr != ir.GlobalUnnamedAddr || !g.Linkage.IsLocal() || m.hasOwnFate(g):
		return kindReadOnly
	case consts.Op(g.Init) == ir.OpBytes && m.Alignment(g) == 0 && size > 0 &&
		strings.IndexByte(consts.Text(g.Init), 0) == int(size)-1:
		return kindString
	case slices.Contains([]uint64{4, 8, 16, 32}, size) && m.Alignment(g).Bytes() <= size && !m.mentionsSymbol(g.Init):
		return kindLiteral
	}
	return kindReadOnly
}

func (e *emitter) variable(g *ir.Global) {
	if g.Linkage == ir.Appending {
		e.refuse("appending linkage has a meaning only for llvm.used, llvm.global_ctors and their kin")
	}
	kind, size, align := e.classify(g), e.IR.SizeOf(g.Type), e.Alignment(g)
	symbol := e.globals[g.ID].symbol
	if e.machO {
		size = max(size, 1) // two symbols at one address would be one object to the linker
	}
	e.symbolType(g, mc.ObjectType)
	switch {
	case g.Linkage == ir.Common && g.TLS == ir.NotThreadLocal && !e.inLargeSection(g):
		e.declare(g)
		e.Out.Common(symbol, max(size, 1), align)
	case e.isEmulated(g):
		e.emulatedThreadLocal(g, size, align)
	case e.machO && g.TLS != ir.NotThreadLocal:
		e.threadLocalMachO(g, kind, size, align)
	case e.machO && kind == kindZero && e.sectionNamedBy(g) == "" && (g.Linkage.IsLocal() || g.Linkage == ir.External):
		e.declare(g)
		e.Out.Reserve(mc.MachOSection("__DATA,__bss", mc.ZeroFill, 0), symbol, size, align)
	default:
		s := e.sectionOf(g, kind)
		if e.Scope.Format.IsBlank(&s) && !e.isBlank(g.Init) {
			e.refuse("section %s can hold only zeros", s.Name)
		}
		e.Out.Enter(s)
		if g.Linkage == ir.Common && !e.machO {
			e.Out.Declare(symbol, mc.Weak) // the linker's common variables are near, and not thread-local
		}
		e.declare(g)
		e.align(align)
		e.defineGlobal(g)
		e.padded(g.Init, size)
		if e.elf {
			e.Out.Size(symbol, mc.Number(int64(size)))
		}
	}
}

// threadLocalMachO writes a variable's first value, and the descriptor that code calls through.
func (e *emitter) threadLocalMachO(g *ir.Global, kind sectionKind, size uint64, align ir.Align) {
	initial := e.table.Intern(e.nameOf(g) + "$tlv$init")
	if kind == kindThreadZero {
		e.Out.Reserve(mc.MachOSection("__DATA,__thread_bss", mc.ThreadZeroFill, 0), initial, size, align)
	} else {
		e.Out.Enter(e.plainSection(kind))
		e.align(align)
		e.Out.Define(initial)
		e.padded(g.Init, size)
	}
	e.Out.Enter(mc.MachOSection("__DATA,__thread_vars", mc.ThreadVariables, 0))
	e.declare(g)
	e.align(align8)
	e.defineGlobal(g)
	for _, word := range [...]mc.Symbol{e.Runtime("_tlv_bootstrap"), mc.NoSymbol, initial} {
		e.Out.Data(mc.At(word), mc.Data64)
	}
}

func (m *Module) isEmulated(g *ir.Global) bool {
	return g.TLS != ir.NotThreadLocal && m.Triple.EmulatedTLS
}

// emulatedThreadLocal writes what __emutls_get_address makes each thread's copy from: the size, the
// alignment, a word for its own use, and the address of the first value unless that is all zeros.
func (e *emitter) emulatedThreadLocal(g *ir.Global, size uint64, align ir.Align) {
	const words = 4
	symbol, initial, plain := e.globals[g.ID].symbol, mc.NoSymbol, *g
	plain.Section = ""
	if !e.isBlank(g.Init) {
		initial = e.table.Intern(e.table.PrivatePrefix + e.nameOf(g) + "$init")
		e.Out.Enter(e.sectionOf(&plain, kindRelRO))
		e.align(align)
		e.Out.Define(initial)
		e.padded(g.Init, size)
	}
	e.Out.Enter(e.sectionOf(&plain, kindData))
	e.declare(g)
	if g.Linkage == ir.Common {
		e.Out.Declare(symbol, mc.Weak)
	}
	e.align(align8)
	e.defineGlobal(g)
	for _, word := range [words]mc.Expr{mc.Number(int64(size)), mc.Number(int64(align.Bytes())), {}, mc.At(initial)} {
		e.Out.Data(word, mc.Data64)
	}
	if e.elf {
		e.Out.Size(symbol, mc.Number(8*words))
	}
}
