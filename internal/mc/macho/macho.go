// Package macho writes an object as a Mach-O file, for x86-64 or ARM64.
//
// Mach-O's linker cuts sections into atoms, each from one symbol to the next, and moves them freely. So
// a reference that leaves its atom needs a relocation, which names the atom that it leads to. The names
// of constants are those of Apple's mach-o/loader.h, nlist.h and reloc.h.
package macho

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/triple"
)

// The load commands.
const (
	lcSymtab       = 0x02
	lcDysymtab     = 0x0b
	lcSegment64    = 0x19
	lcDataInCode   = 0x29
	lcLinkerOption = 0x2d
	lcBuildVersion = 0x32
)

const (
	headerSize     = 32
	mostSections   = 255
	someCode       = 0x400 // an attribute of a section that has instructions
	subsectionFlag = 0x2000

	wordAlign ir.Align = 3 // of commands and tables
)

var le = binary.LittleEndian

// sectionInfo is what becomes of one of the object's sections.
type sectionInfo struct {
	address     uint64
	atoms       []mc.Symbol // by address
	relocations []relocation
}

type writer struct {
	*object.Object
	sections []sectionInfo
	fileSize uint64 // of the sections that are not blank, which have the lowest addresses
	size     uint64
	symbolList

	commands []byte
	count    uint32 // of commands
	flags    uint32
}

// Write returns the file for an object, which it changes. It panics with an *mc.Error at what Mach-O
// cannot express.
func Write(o *object.Object) object.File {
	w := &writer{Object: o}
	if slices.ContainsFunc(o.Notes, func(n object.Note) bool { return n.Kind == mc.SubsectionsViaSymbols }) {
		w.flags = subsectionFlag
	}
	if len(o.Sections) > mostSections {
		w.Fault(o.Sections[mostSections], 0, "Mach-O is limited to %d sections", mostSections)
	}
	w.assignAddresses()
	w.findAtoms()
	for _, s := range o.Sections {
		w.relocate(s)
	}
	w.listSymbols()

	// The commands give offsets that lie after themselves, so they are made once to measure them.
	w.writeCommands(0)
	start := uint64(headerSize + len(w.commands))
	tables := w.writeCommands(start)
	var file object.File
	file.Append(w.header())
	file.Append(w.commands)
	for i, s := range o.Sections {
		if !mc.MachO.IsBlank(&s.Section) {
			file.PadTo(start + w.sections[i].address)
			file.AppendSection(s)
		}
	}
	file.PadTo(start + wordAlign.Up(w.fileSize))
	file.Append(tables)
	if file.Size > math.MaxUint32 {
		panic(mc.Errorf("a Mach-O file is limited to 4 GiB"))
	}
	return file
}

func (w *writer) isARM() bool { return w.Arch == triple.AArch64 }

func (w *writer) assignAddresses() {
	w.sections = make([]sectionInfo, len(w.Sections))
	for _, blank := range [...]bool{false, true} {
		w.fileSize = w.size
		for i, s := range w.Sections {
			if mc.MachO.IsBlank(&s.Section) == blank {
				w.sections[i].address = s.Align.Up(w.size)
				w.size = w.sections[i].address + s.Size
			}
		}
	}
}

func (w *writer) addressOf(s *object.Symbol) uint64 {
	if s.Section == nil {
		return 0
	}
	return w.sections[s.Section.Index].address + s.Value
}

func appendWords(out []byte, words ...uint32) []byte {
	for _, word := range words {
		out = le.AppendUint32(out, word)
	}
	return out
}

func (w *writer) header() []byte {
	const magic, cpuX86, allX86, cpuARM, objectFile = 0xfeedfacf, 0x01000007, 3, 0x0100000c, 1
	cpu, subtype := uint32(cpuX86), uint32(allX86)
	if w.isARM() {
		cpu, subtype = cpuARM, 0
	}
	return appendWords(nil, magic, cpu, subtype, objectFile, w.count, uint32(len(w.commands)), w.flags, 0)
}

func (w *writer) command(kind uint32, body []byte) {
	size := wordAlign.Up(uint64(8 + len(body)))
	w.commands = append(appendWords(w.commands, kind, uint32(size)), body...)
	w.commands, w.count = append(w.commands, make([]byte, int(size)-8-len(body))...), w.count+1
}

// writeCommands makes the load commands for sections that start at an offset of the file, and returns
// the tables that follow those.
func (w *writer) writeCommands(start uint64) (tables []byte) {
	w.commands, w.count = w.commands[:0], 0
	measuring := start == 0
	place := func(table []byte) uint32 {
		offset := start + wordAlign.Up(w.fileSize) + uint64(len(tables))
		if !measuring {
			tables = append(tables, table...)
		}
		return uint32(offset)
	}
	const allRights = 7
	segment := make([]byte, 16)
	for _, word := range [...]uint64{0, w.size, start, w.fileSize} {
		segment = le.AppendUint64(segment, word)
	}
	segment = appendWords(segment, allRights, allRights, uint32(len(w.Sections)), 0)
	for _, s := range w.Sections {
		var relocations uint32
		if list := w.sections[s.Index].relocations; len(list) > 0 && !measuring {
			relocations = place(w.encodeRelocations(list))
		}
		segment = w.appendSection(segment, s, start, relocations)
	}
	w.command(lcSegment64, segment)
	w.noteCommands()
	if regions := w.dataRegions(); len(regions) > 0 {
		w.command(lcDataInCode, appendWords(nil, place(regions), uint32(len(regions))))
	}
	symbols, strings := place(w.table), place(w.strings)
	w.command(lcSymtab, appendWords(nil, symbols, uint32(len(w.table)/symbolSize), strings, uint32(len(w.strings))))
	local, external, undefined := w.counts[localSymbol], w.counts[externalSymbol], w.counts[undefinedSymbol]
	w.command(lcDysymtab, append(appendWords(nil, 0, local, local, external, local+external, undefined), make([]byte, 12*4)...))
	return tables
}

func (w *writer) appendSection(out []byte, s *object.Section, start uint64, relocations uint32) []byte {
	info, names := &w.sections[s.Index], [32]byte{}
	segment, name, _ := strings.Cut(s.Name, ",")
	copy(names[:16], name)
	copy(names[16:], segment)
	offset, flags := uint32(start+info.address), uint32(s.Type)|uint32(s.Flags)
	if mc.MachO.IsBlank(&s.Section) {
		offset = 0
	}
	if s.HasCode {
		flags |= someCode
	}
	out = le.AppendUint64(le.AppendUint64(append(out, names[:]...), info.address), s.Size)
	return appendWords(out, offset, uint32(s.Align), relocations, uint32(len(info.relocations)), flags, 0, s.EntrySize, 0)
}

var platforms = []string{1: "macos", "ios", "tvos", "watchos", "bridgeos", "maccatalyst", "iossimulator"}

func packed(v triple.Version) uint32 { return uint32(v[0]<<16 | v[1]&0xff<<8 | v[2]&0xff) }

func (w *writer) noteCommands() {
	var version []byte
	for _, n := range w.Notes {
		if platform := slices.Index(platforms, n.Text); n.Kind == mc.BuildVersion && platform > 0 {
			version = appendWords(nil, uint32(platform), packed(n.Version), packed(n.SDK), 0)
		}
	}
	if version != nil {
		w.command(lcBuildVersion, version)
	}
	for _, n := range w.Notes {
		if n.Kind == mc.LinkerOption {
			w.command(lcLinkerOption, append(appendWords(nil, uint32(strings.Count(n.Text, "\x00"))), n.Text...))
		}
	}
}

// dataRegions returns the table that tells a disassembler where code has data within it.
func (w *writer) dataRegions() (table []byte) {
	var open *object.Note
	for i := range w.Notes {
		switch n := &w.Notes[i]; {
		case n.Kind == mc.BeginData:
			open = n
		case n.Kind == mc.EndData && open != nil && open.Section == n.Section:
			kind := 1 + max(slices.Index([]string{"", "jt8", "jt16", "jt32"}, open.Text), 0)
			table = appendWords(table, uint32(w.sections[n.Section.Index].address+open.Offset), uint32(uint16(n.Offset-open.Offset))|uint32(kind)<<16)
		}
	}
	return table
}
