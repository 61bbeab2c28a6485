package asm

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Alignment returns the alignment that the definition of a variable gets.
func (m *Module) Alignment(g *ir.Global) ir.Align {
	switch preferred := m.IR.PreferredAlign(g.Type); {
	case g.HasAlign:
		return g.Align
	case m.IR.SizeOf(g.Type) > 16 && g.Section == "":
		return max(preferred, 4)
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
	case g.UnnamedAddr != ir.GlobalUnnamedAddr || !g.Linkage.IsLocal() || g.Comdat != nil || m.globals[g.ID].retained:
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
	e.symbolType(g, "@object")
	switch {
	case g.Linkage == ir.Common && g.TLS == ir.NotThreadLocal:
		e.declare(g)
		boundary := align.Bytes()
		if e.machO {
			boundary = uint64(align)
		}
		e.Op(".comm").Str(symbol).Byte(',').Uint(max(size, 1)).Byte(',').Uint(boundary).End()
	case e.machO && g.TLS != ir.NotThreadLocal:
		e.threadLocalMachO(g, kind, size, align)
	case e.machO && kind == kindZero && g.Section == "" && (g.Linkage.IsLocal() || g.Linkage == ir.External):
		e.declare(g)
		e.Op(".zerofill").Str("__DATA,__bss,").Str(symbol).Byte(',').Uint(size).Byte(',').Uint(uint64(align)).End()
	default:
		s := e.sectionOf(g, kind)
		if s.kind == "@nobits" && !e.isBlank(g.Init) {
			e.refuse("section %s can hold only zeros", s.name)
		}
		e.enter(s)
		if g.Linkage == ir.Common {
			e.Op(".weak").Str(symbol).End() // no thread-local variable is common
		}
		e.declare(g)
		e.align(align)
		e.defineGlobal(g)
		e.padded(g.Init, size)
		if !e.machO {
			e.Op(".size").Str(symbol).Comma().Uint(size).End()
		}
	}
}

// threadLocalMachO writes a variable's first value, and the descriptor that code calls through.
func (e *emitter) threadLocalMachO(g *ir.Global, kind sectionKind, size uint64, align ir.Align) {
	initial := quote(e.globals[g.ID].raw + "$tlv$init")
	if kind == kindThreadZero {
		e.Op(".tbss").Str(initial).Comma().Uint(size).Comma().Uint(uint64(align)).End()
	} else {
		e.enter(e.plainSection(kind))
		e.align(align)
		e.define(initial)
		e.padded(g.Init, size)
	}
	e.enter(section{name: "__DATA,__thread_vars,thread_local_variables"})
	e.declare(g)
	e.align(3)
	e.defineGlobal(g)
	for _, word := range [...]string{"__tlv_bootstrap", "0", initial} {
		e.Op(e.sized[8]).Str(word).End()
	}
}
