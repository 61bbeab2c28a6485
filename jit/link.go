package jit

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

// A module is one mapping: code, then constants, then variables. It may lie anywhere, so code reaches all
// that is outside through a slot among the constants, and calls it through a stub that jumps by the slot.
// The mapping is writable while it is filled, and only then does the code become executable instead.

// image is a module's memory.
type image struct {
	memory                    []byte
	frames                    []uintptr // the tables that the unwinder knows
	constructors, destructors []uintptr
}

// access is what may be done with a page. It orders the sections.
type access uint8

const (
	executable access = iota
	readOnly
	writable
)

// place is an offset in a section.
type place struct {
	section *object.Section
	offset  uint64
}

// target is where a symbol of the object leads.
type target struct {
	place
	address    uintptr // if it has no place
	outside    bool
	slot, stub place
	defines    *symbol // the export that gets its address
}

// linker loads one object, which it does not change.
type linker struct {
	driver.Loadable
	module   *Module
	sections []*object.Section // those that are loaded, and the next three
	// The linker's own sections hold stubs, slots and common variables.
	stubs, tables, commons *object.Section

	targets []target // by mc.Symbol
	offsets []uint64 // in memory, by the Index of a section
	memory  []byte   // from the first aligned byte
}

// link puts the code in memory. Nothing runs. After an error, m may have memory to unmap.
func (m *Module) link(code driver.Loadable) error {
	m.symbols = map[string]*symbol{}
	l := &linker{Loadable: code, module: m, targets: make([]target, len(code.Object.Symbols))}
	for _, step := range [...]func() error{l.chooseSections, l.defineSymbols, l.resolveUses, l.fill, l.publish} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func accessOf(s *object.Section) access {
	switch {
	case s.Flags&mc.Exec != 0:
		return executable
	case s.Flags&mc.Write == 0, s.Name == ".data.rel.ro", strings.HasPrefix(s.Name, ".data.rel.ro."):
		return readOnly
	}
	return writable
}

func (l *linker) chooseSections() error {
	l.offsets = make([]uint64, len(l.Object.Sections))
	add := func(flags mc.SectionFlags) *object.Section {
		s := &object.Section{Section: mc.Section{Flags: flags}, Index: len(l.offsets)}
		l.sections, l.offsets = append(l.sections, s), append(l.offsets, 0)
		return s
	}
	l.stubs, l.tables, l.commons = add(mc.Alloc|mc.Exec), add(mc.Alloc), add(mc.Alloc|mc.Write)
	for _, s := range l.Object.Sections {
		family, _, _ := strings.Cut(strings.TrimPrefix(s.Name, "."), ".")
		switch {
		case s.Flags&mc.Alloc == 0:
			continue
		case s.Flags&mc.Write != 0 && s.Flags&mc.Exec != 0:
			return l.errorf("section %s is both writable and executable; keep code and variables apart", s.Name)
		case s.Flags&mc.TLS != 0:
			return l.errorf("section %s is thread-local; define its variables in IR, as thread_local", s.Name)
		case s.Name != family && slices.Contains([]string{"ctors", "dtors", "init", "fini"}, family):
			return l.errorf("section %s would not be run; use llvm.global_ctors or llvm.global_dtors", s.Name)
		}
		l.sections = append(l.sections, s)
	}
	// Sections of one name lie together, and those that code reaches only through slots come last.
	slices.SortStableFunc(l.sections, func(a, b *object.Section) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(priority(a), priority(b)), cmp.Compare(a.Name, b.Name))
	})
	return nil
}

// rank orders the sections by their access, but puts the large ones after all the rest.
func rank(s *object.Section) access {
	if s.Flags&mc.Large != 0 && s.Flags&mc.Exec == 0 {
		return writable + accessOf(s)
	}
	return accessOf(s)
}

// priority orders the lists of constructors and of destructors.
func priority(s *object.Section) int {
	switch s.Type {
	case mc.PreinitArray:
		return -1
	case mc.InitArray, mc.FiniArray:
		if n, err := strconv.Atoi(s.Name[strings.LastIndexByte(s.Name, '.')+1:]); err == nil {
			return n
		}
	}
	return math.MaxInt
}

// wordAlign is the alignment of slots and stubs.
const wordAlign ir.Align = 3

// reserve adds zeros to one of the linker's sections.
func reserve(s *object.Section, align ir.Align, size uint64) place {
	at := place{s, align.Up(s.Size)}
	s.Size, s.Align = at.offset+size, max(s.Align, align)
	return at
}

func appendCode(s *object.Section, align ir.Align, code mc.Code) place {
	at := reserve(s, align, uint64(len(code.Bytes)))
	s.Chunks = append(s.Chunks, object.Chunk{Offset: at.offset, Code: code})
	return at
}

func (l *linker) defineSymbols() error {
	for i := range l.Object.Symbols {
		id, s, t := mc.Symbol(i), &l.Object.Symbols[i], &l.targets[i]
		if s.Attributes&mc.IFuncType != 0 {
			name := l.Object.Name(id)
			return l.errorAt(name, "@%s is an ifunc, which cannot be loaded in process; call one of its versions", name)
		}
		t.place = place{s.Section, s.Value}
		if s.Kind == object.Absolute {
			t.address = uintptr(s.Value)
		}
		if l.isExported(id) {
			if err := l.define(id); err != nil {
				return err
			}
		}
		if s.Kind == object.Common && !t.outside {
			t.place = reserve(l.commons, ir.AlignOfBytes(s.Value), s.Size)
		}
	}
	return nil
}

// resolveUses finds what the loaded sections refer to, and makes the slots and stubs that they need.
func (l *linker) resolveUses() error {
	for _, s := range l.Object.Sections {
		if s.Flags&mc.Alloc == 0 {
			continue
		}
		if s.Type == mc.FiniArray { // they are registered under the module's handle
			if _, err := l.module.supported("__dso_handle"); err != nil {
				return err
			}
		}
		for _, chunk := range s.Chunks {
			for i := range chunk.Fixups {
				if err := l.prepare(&chunk.Fixups[i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *linker) prepare(f *mc.Fixup) error {
	for _, id := range [...]mc.Symbol{f.Symbol, f.Minus} {
		switch t := &l.targets[id]; {
		case t.section != nil && t.section.Flags&mc.Alloc == 0:
			return l.errorf("code or data refers to section %s, which is not loaded", t.section.Name)
		case id != mc.NoSymbol && t.section == nil && !t.outside && l.Object.Symbols[id].Kind == object.Undefined:
			if err := l.resolve(id); err != nil {
				return err
			}
		}
	}
	t := &l.targets[f.Symbol]
	by := thisCPU.route(f, t.outside)
	if by == noRoute {
		name := l.Object.Name(f.Symbol)
		return l.errorAt(name, "assembly uses %s with %s, which cannot be loaded in process", name, l.Object.Spelling(f.Variant))
	}
	if by != direct && t.slot.section == nil {
		t.slot = appendCode(l.tables, wordAlign, naming(slot, f.Symbol))
	}
	if by == byStub && t.stub.section == nil {
		t.stub = appendCode(l.stubs, wordAlign, naming(thisCPU.stub, f.Symbol))
	}
	return nil
}

// naming returns a copy of a template whose fixups are for a symbol.
func naming(template mc.Code, s mc.Symbol) mc.Code {
	template.Fixups = slices.Clone(template.Fixups)
	for i := range template.Fixups {
		template.Fixups[i].Symbol = s
	}
	return template
}
