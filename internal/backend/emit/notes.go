package emit

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// linkerNotes writes what the module's flags and named metadata have to tell the linker and the runtime.
func (e *emitter) linkerNotes() {
	if e.coff {
		e.linkerDirectives()
		return
	}
	options := e.stringLists("llvm.linker.options")
	if e.machO {
		for _, arguments := range options {
			e.Out.Note(mc.Note{Kind: mc.LinkerOption, Text: arguments})
		}
		e.stringSection(mc.MachOSection("__TEXT,__command_line", mc.Regular, 0), "\x00", e.stringLists("llvm.commandline"))
		e.objectiveCImage()
		return
	}
	merged := func(name string, kind mc.SectionType) mc.Section {
		return mc.Section{SectionID: mc.SectionID{Name: name}, Type: kind, Flags: mc.Merge | mc.Strings, EntrySize: 1}
	}
	e.stringSection(elfSection(".linker-options", mc.LinkerOptions, mc.Exclude), "", options)
	e.stringSection(merged(".deplibs", mc.DependentLibraries), "", e.stringLists("llvm.dependent-libraries"))
	e.stringSection(merged(".GCC.command.line", mc.ProgBits), "\x00", e.stringLists("llvm.commandline"))
	for _, compiler := range slices.Compact(e.stringLists("llvm.ident")) {
		if strings.Count(compiler, "\x00") == 1 {
			e.Out.Note(mc.Note{Kind: mc.Ident, Text: compiler[:len(compiler)-1]})
		}
	}
	e.objectiveCImage()
	e.securityNote()
}

// stringLists returns the strings in each node of some named metadata, with a NUL after each string.
func (m *Module) stringLists(name string) (lists []string) {
	if m.IR.Meta == nil {
		return nil
	}
	for _, id := range m.IR.Meta.Named(name) {
		var list strings.Builder
		for _, field := range m.IR.Meta.Node(id, nil).Fields {
			list.WriteString(field.Text + "\x00")
		}
		if list.Len() > 0 {
			lists = append(lists, list.String())
		}
	}
	return lists
}

func (e *emitter) stringSection(s mc.Section, start string, lists []string) {
	if len(lists) > 0 {
		e.Out.Enter(s)
		e.Out.Bytes(start+strings.Join(lists, ""), false)
	}
}

// objectiveCImage writes the words without which Objective-C's runtime ignores a file's classes.
func (e *emitter) objectiveCImage() {
	name := e.IR.Flag("Objective-C Image Info Section").Text
	if name == "" {
		return
	}
	s, err := mc.ParseMachOSection(name)
	if !e.machO {
		s, err = elfSection(name, mc.ProgBits, mc.Alloc), nil
	}
	if err != nil || strings.ContainsAny(name, `"\`) || hasControl(name) {
		e.refuse(`the module flag "Objective-C Image Info Section" names no usable section`)
	}
	var flags int64
	for _, flag := range [...]struct {
		name  string
		shift int
	}{
		{"Objective-C Garbage Collection", 0}, {"Objective-C GC Only", 0}, {"Objective-C Is Simulated", 0},
		{"Objective-C Class Properties", 0}, {"Objective-C Image Swift Version", 0},
		{"Swift ABI Version", 8}, {"Swift Minor Version", 16}, {"Swift Major Version", 24},
	} {
		if value := e.IR.Flag(flag.name); value.Kind == ir.MDInt {
			flags |= value.Int << flag.shift
		}
	}
	e.Out.Enter(s)
	e.integer(uint64(uint32(e.IR.Flag("Objective-C Image Info Version").Int)), 4)
	e.integer(uint64(uint32(flags)), 4)
}

// securityNote tells the linker which kinds of control-flow protection the code has.
func (e *emitter) securityNote() {
	property, flags := uint64(0xc0000002), []string{"cf-protection-branch", "cf-protection-return"}
	if e.Triple.Arch == triple.AArch64 {
		property, flags = 0xc0000000, []string{"branch-target-enforcement", "sign-return-address", "guarded-control-stack"}
	}
	var features uint64
	for bit, flag := range flags {
		if e.IR.Flag(flag).Int != 0 {
			features |= 1 << bit
		}
	}
	if features == 0 {
		return
	}
	const owner, contentSize, gnuProperty = "GNU", 16, 5
	e.Out.Enter(elfSection(".note.gnu.property", mc.NoteType, mc.Alloc))
	e.align(align8)
	for _, word := range [...]uint64{uint64(len(owner) + 1), contentSize, gnuProperty} {
		e.integer(word, 4)
	}
	e.Out.Bytes(owner, true)
	e.Out.Bits(property, 4)
	for _, word := range [...]uint64{4, features, 0} {
		e.integer(word, 4)
	}
}

// listSignificant tells the linker which addresses the program may compare. It may fold what is equal
// among the rest.
func (e *emitter) listSignificant(live []bool) {
	e.Out.Note(mc.Note{Kind: mc.ListsSignificant})
	for _, g := range e.IR.Globals {
		if live[g.ID] && g.UnnamedAddr == ir.NamedAddr && g.TLS == ir.NotThreadLocal && !isSpecial(g) {
			e.Out.Declare(e.globals[g.ID].symbol, mc.Significant)
		}
	}
}
