// Package elf writes an object as a relocatable ELF file, for x86-64 or AArch64.
//
// It picks the relocation for each fixup and numbers the sections and symbols; it decides nothing about
// their contents. The names of constants are those of the ELF specification.
package elf

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
	"github.com/gollc/gollc/internal/triple"
)

// The types and flags of the sections that only this package makes.
const (
	shtSymtab      mc.SectionType = 2
	shtStrtab      mc.SectionType = 3
	shtRela        mc.SectionType = 4
	shtGroup       mc.SectionType = 17
	shtSymtabShndx mc.SectionType = 18
	shtAddrsig     mc.SectionType = 0x6fff4c03

	shfInfoLink mc.SectionFlags = 0x40
)

// The numbers of sections that have a meaning of their own.
const (
	shnLoReserve = 0xff00
	shnAbs       = 0xfff1
	shnCommon    = 0xfff2
	shnXIndex    = 0xffff

	// The tables come first, where no number of sections can push them out of 16 bits.
	stringTable = 1
	symbolTable = 2
)

const headerSize, sectionHeaderSize = 64, 64

var le = binary.LittleEndian

// header is a section's entry in the file, and its contents: those of an object's section, or bytes.
type header struct {
	name, link, info, entrySize uint32
	kind                        mc.SectionType
	flags                       mc.SectionFlags
	align                       ir.Align
	section                     *object.Section
	bytes                       []byte
}

// sectionInfo is what becomes of one of the object's sections.
type sectionInfo struct {
	number, name uint32
	relocations  []byte
}

type group struct {
	name   string
	number uint32
}

type writer struct {
	*object.Object
	headers  []header
	sections []sectionInfo
	groups   []group
	strings  []byte
	symbolList
	usesGNU bool // it has an extension that the header must own up to
}

// Write returns the file for an object, whose bytes it changes. It panics with an *mc.Error at what
// ELF cannot express.
func Write(o *object.Object) object.File {
	w := &writer{Object: o, sections: make([]sectionInfo, len(o.Sections)), strings: make([]byte, 1, roomForNames(o))}
	w.beginSymbols()
	for i, s := range o.Sections {
		w.sections[i].relocations = w.relocate(s)
	}
	w.headers = append(make([]header, 0, 3*len(o.Sections)+8), header{},
		header{name: w.string(".strtab"), kind: shtStrtab},
		header{name: w.string(".symtab"), kind: shtSymtab, link: stringTable, align: 3, entrySize: symbolSize})
	w.numberSections()
	w.addComments()
	w.listSymbols()
	for i := range w.sections {
		w.renumberRelocations(w.sections[i].relocations)
	}
	w.headers[stringTable].bytes = w.strings
	return w.file()
}

// roomForNames estimates the size of the string table. A symbol in a group mostly shares its section's name.
func roomForNames(o *object.Object) int {
	size := 256
	for _, s := range o.Sections {
		size += len(".rela") + len(s.Name) + 1
	}
	for i := range o.Symbols[1:] {
		if s := &o.Symbols[i+1]; !s.Private && (s.Section == nil || s.Section.Group == "") {
			size += len(o.Name(mc.Symbol(i+1))) + 1
		}
	}
	return size
}

func (w *writer) string(text string) uint32 {
	at := len(w.strings)
	w.strings = append(append(ir.WithRoom(w.strings, len(text)+1), text...), 0)
	return uint32(at)
}

func (w *writer) add(h header) uint32 {
	w.headers = append(w.headers, h)
	return uint32(len(w.headers) - 1)
}

// numberSections puts each group before its members, and each section's relocations after it.
func (w *writer) numberSections() {
	const relaPrefix = ".rela"
	groups, groupName := make(map[string]uint32, len(w.Sections)), uint32(0)
	for i, s := range w.Sections {
		info := &w.sections[i]
		group, known := groups[s.Group]
		if s.Flags&mc.InGroup != 0 && !known {
			if groupName == 0 {
				groupName = w.string(".group")
			}
			group = w.addGroup(s, groupName)
			groups[s.Group] = group
		}
		if info.relocations != nil {
			w.strings = append(w.strings, relaPrefix...)
		}
		info.name = w.string(s.Name)
		info.number = w.add(header{name: info.name, kind: s.Type, flags: s.Flags, align: s.Align, entrySize: s.EntrySize, section: s})
		if info.relocations != nil {
			w.add(header{
				name: info.name - uint32(len(relaPrefix)), kind: shtRela, flags: shfInfoLink | s.Flags&mc.InGroup,
				link: symbolTable, info: info.number, align: 3, entrySize: relocationSize, bytes: info.relocations,
			})
		}
		for member := info.number; group != 0 && int(member) < len(w.headers); member++ {
			w.headers[group].bytes = le.AppendUint32(w.headers[group].bytes, member)
		}
		w.usesGNU = w.usesGNU || s.Flags&mc.Retain != 0
	}
	for i, s := range w.Sections {
		if linked := w.Symbols[s.Linked].Section; linked != nil {
			w.headers[w.sections[i].number].link = w.sections[linked.Index].number
		}
	}
}

func (w *writer) addGroup(first *object.Section, name uint32) uint32 {
	flags := make([]byte, 4, 32)
	if first.Comdat != mc.KeepAll {
		flags[0] = 1
	}
	number := w.add(header{name: name, kind: shtGroup, link: symbolTable, align: 2, entrySize: 4, bytes: flags})
	w.groups = append(w.groups, group{first.Group, number})
	return number
}

// addComments makes the section that names the compilers.
func (w *writer) addComments() {
	text := []byte{0}
	for _, n := range w.Notes {
		if n.Kind == mc.Ident {
			text = append(append(text, n.Text...), 0)
		}
	}
	if len(text) > 1 {
		w.add(header{name: w.string(".comment"), kind: mc.ProgBits, flags: mc.Merge | mc.Strings, entrySize: 1, bytes: text})
	}
}

func (w *writer) file() (file object.File) {
	const mostPadding = 12 // a linker copies each section, so the file need not align one beyond a page
	start, table := make([]byte, headerSize), make([]byte, sectionHeaderSize, sectionHeaderSize*len(w.headers))
	pieces := 2 * len(w.headers)
	for _, s := range w.Sections {
		pieces += len(s.Chunks)
	}
	file.Pieces = make([][]byte, 0, pieces)
	file.Append(start)
	for i := range w.headers[1:] {
		h := &w.headers[i+1]
		file.PadTo(min(h.align, mostPadding).Up(file.Size))
		offset, size := file.Size, uint64(len(h.bytes))
		if h.section == nil {
			file.Append(h.bytes)
		} else if size = h.section.Size; h.kind != mc.NoBits {
			file.AppendSection(h.section)
		}
		for _, word := range [...]uint64{
			uint64(h.name) | uint64(h.kind)<<32, uint64(h.flags), 0, offset, size,
			uint64(h.link) | uint64(h.info)<<32, h.align.Bytes(), uint64(h.entrySize),
		} {
			table = le.AppendUint64(table, word)
		}
	}
	file.PadTo(ir.Align(3).Up(file.Size))
	count := len(w.headers)
	if count >= shnLoReserve {
		const sizeField = 32
		le.PutUint64(table[sizeField:], uint64(count))
		count = 0
	}
	w.fileHeader(start[:0], file.Size, uint16(count))
	file.Append(table)
	return file
}

func (w *writer) fileHeader(out []byte, tableOffset uint64, sections uint16) {
	const class64, littleEndian, version, abiGNU, relocatable, emX86, emAArch64 = 2, 1, 1, 3, 1, 62, 183
	abi, machine := byte(0), uint16(emX86)
	if w.usesGNU {
		abi = abiGNU
	}
	if w.Arch == triple.AArch64 {
		machine = emAArch64
	}
	out = append(out, 0x7f, 'E', 'L', 'F', class64, littleEndian, version, abi, 0, 0, 0, 0, 0, 0, 0, 0)
	out = le.AppendUint32(le.AppendUint16(le.AppendUint16(out, relocatable), machine), version)
	out = le.AppendUint64(append(out, make([]byte, 16)...), tableOffset) // no entry point, and no segments
	for _, half := range [...]uint16{0, 0, headerSize, 0, 0, sectionHeaderSize, sections, stringTable} {
		out = le.AppendUint16(out, half)
	}
}
