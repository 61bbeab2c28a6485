package emit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// structorList is the constructors or the destructors, and their section for each linker.
type structorList struct {
	name, elf, minGW, msvc string
	machO                  mc.Section
}

var structorLists = [...]structorList{
	{"llvm.global_ctors", ".init_array", ".ctors", ".CRT$XCU", mc.MachOSection("__DATA,__mod_init_func", mc.InitFunctions, 0)},
	{"llvm.global_dtors", ".fini_array", ".dtors", ".CRT$XTX", mc.MachOSection("__DATA,__mod_term_func", mc.TermFunctions, 0)},
}

const defaultPriority = 65535

func (e *emitter) structors(list *structorList) {
	consts := &e.IR.Consts
	entries := slices.DeleteFunc(slices.Clone(e.listed(list.name)), func(v ir.Value) bool {
		return consts.Op(v) != ir.OpAggregate || len(consts.Args(v)) < 2 || consts.IsZero(consts.Arg(v, 1))
	})
	priority := func(entry ir.Value) uint64 { return min(consts.Word(consts.Arg(entry, 0), 0), defaultPriority) }
	slices.SortStableFunc(entries, func(a, b ir.Value) int { return cmp.Compare(priority(a), priority(b)) })
	if e.Triple.OS == triple.MinGW {
		slices.Reverse(entries) // its runtime goes through both lists the other way
	}
	for _, entry := range entries {
		var key *ir.Global // the entry belongs with the object that it sets up, and goes if that does
		if fields := consts.Args(entry); len(fields) > 2 {
			key = e.globalOf(fields[2])
		}
		if key == nil || key.IsEmitted() {
			e.at = e.IR.ByName[list.name].Pos
			e.Out.Enter(e.structorSection(list, priority(entry), key))
			e.align(align8)
			e.constant(consts.Arg(entry, 1))
		}
	}
}

func (m *Module) structorSection(list *structorList, priority uint64, key *ir.Global) mc.Section {
	switch {
	case m.machO:
		return list.machO
	case m.coff:
		return m.coffStructorSection(list, priority, key)
	}
	s := mc.ELFSection(list.elf)
	if priority != defaultPriority {
		s.Name = fmt.Sprintf("%s.%d", list.elf, priority)
	}
	if key != nil {
		join(&s, key.Comdat)
	}
	return s
}
