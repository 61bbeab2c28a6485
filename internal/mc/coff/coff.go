// Package coff writes an object as a COFF file for x86-64, in the big form if it has too many sections
// for the usual one.
//
// It picks the relocation for each fixup and numbers the symbols; it decides nothing about the
// contents of sections. The names of constants are those of Microsoft's PE specification.
package coff

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/object"
)

// The characteristics of a section.
const (
	cntCode              = 0x20
	cntInitializedData   = 0x40
	cntUninitializedData = 0x80
	lnkInfo              = 0x200
	lnkRemove            = 0x800
	lnkComdat            = 0x1000
	alignShift           = 20
	lnkNRelocOverflow    = 0x01000000
	memDiscardable       = 0x02000000
	memShared            = 0x10000000
	memExecute           = 0x20000000
	memRead              = 0x40000000
	memWrite             = 0x80000000
)

const (
	machineAMD64      = 0x8664
	sectionHeaderSize = 40
	nameSize          = 8
	mostSmallSections = 0xfeff
)

// MaxAlign is the strictest alignment that a section can have.
const MaxAlign ir.Align = 13

var le = binary.LittleEndian

// sectionInfo is what becomes of one of the object's sections.
type sectionInfo struct {
	name        uint32 // in the table of strings, if it is long
	relocations []byte
}

type writer struct {
	*object.Object
	big      bool
	sections []sectionInfo
	strings  []byte
	symbolList
}

// Write returns the file for an object, whose bytes it changes. It panics with an *mc.Error at what
// COFF cannot express.
func Write(o *object.Object) object.File {
	w := &writer{Object: o, big: len(o.Sections) > mostSmallSections, sections: make([]sectionInfo, len(o.Sections)), strings: make([]byte, 4)}
	for i, s := range o.Sections {
		w.sections[i] = sectionInfo{w.longName(s.Name), w.relocate(s)}
	}
	w.listSymbols()
	le.PutUint32(w.strings, uint32(len(w.strings)))
	return w.file()
}

// longName puts a name in the table of strings and returns its place, or else 0 if it fits a header.
func (w *writer) longName(name string) uint32 {
	if len(name) <= nameSize {
		return 0
	}
	at := len(w.strings)
	w.strings = append(append(ir.WithRoom(w.strings, len(name)+1), name...), 0)
	return uint32(at)
}

func (w *writer) file() (file object.File) {
	headers := make([]byte, len(w.appendFileHeader(nil, 0))+sectionHeaderSize*len(w.Sections))
	file.Append(headers)
	table := w.appendFileHeader(headers[:0], 0)
	for i, s := range w.Sections {
		var contents, relocations uint64
		if s.Type != mc.NoBits && s.Size > 0 {
			contents = file.Size
			file.AppendSection(s)
		}
		if entries := w.sections[i].relocations; entries != nil {
			relocations = file.Size
			w.appendRelocations(&file, entries)
		}
		if max(file.Size, s.Size) > math.MaxUint32 {
			w.Fault(s, s.Size, "a COFF object, and each of its sections, is limited to 4 GiB")
		}
		table = w.appendSectionHeader(table, s, uint32(contents), uint32(relocations))
	}
	w.appendFileHeader(headers[:0], uint32(file.Size))
	file.Append(w.table)
	file.Append(w.strings)
	return file
}

// appendFileHeader leaves the time at 0, so that the bytes depend only on the input.
func (w *writer) appendFileHeader(out []byte, symbolsAt uint32) []byte {
	if !w.big {
		out = le.AppendUint32(le.AppendUint16(le.AppendUint16(out, machineAMD64), uint16(len(w.Sections))), 0)
		return le.AppendUint32(le.AppendUint32(le.AppendUint32(out, symbolsAt), w.count()), 0)
	}
	const version, bigClass = 2, "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
	for _, half := range [...]uint16{0, 0xffff, version, machineAMD64, 0, 0} {
		out = le.AppendUint16(out, half)
	}
	out = append(out, bigClass...)
	for _, word := range [...]uint32{0, 0, 0, 0, uint32(len(w.Sections)), symbolsAt, w.count()} {
		out = le.AppendUint32(out, word)
	}
	return out
}

func (w *writer) appendSectionHeader(out []byte, s *object.Section, contents, relocations uint32) []byte {
	if s.Align > MaxAlign {
		w.Fault(s, 0, "COFF aligns to at most %d bytes", MaxAlign.Bytes())
	}
	flags, count := characteristics(&s.Section)|uint32(s.Align+1)<<alignShift, w.relocationCount(s)
	if count == manyRelocations {
		flags |= lnkNRelocOverflow
	}
	out = appendPadded(out, headerName(s.Name, w.sections[s.Index].name), nameSize)
	for _, word := range [...]uint32{0, 0, uint32(s.Size), contents, relocations, 0, uint32(count), flags} {
		out = le.AppendUint32(out, word)
	}
	return out
}

// headerName returns a short name, or else the place of a long one: in decimal if that fits, or in base 64.
func headerName(name string, at uint32) string {
	const mostDecimal, digits = 9_999_999, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	switch {
	case at == 0:
		return name
	case at <= mostDecimal:
		return "/" + strconv.Itoa(int(at))
	}
	text := []byte("//AAAAAA")
	for i := nameSize - 1; at > 0; i, at = i-1, at/64 {
		text[i] = digits[at%64]
	}
	return string(text)
}

func appendPadded(out []byte, text string, size int) []byte {
	return append(append(out, text...), make([]byte, size-len(text))...)
}

func characteristics(s *mc.Section) uint32 {
	var flags uint32
	switch {
	case s.Flags&mc.Exclude != 0:
		return lnkInfo | lnkRemove
	case s.Flags&mc.Exec != 0:
		flags = cntCode | memExecute
	case s.Type == mc.NoBits:
		flags = cntUninitializedData
	default:
		flags = cntInitializedData
	}
	for _, row := range [...]struct {
		holds bool
		flag  uint32
	}{
		{s.Flags&mc.Write != 0, memWrite}, {s.Flags&mc.Shared != 0, memShared},
		{s.Flags&mc.Alloc == 0, memDiscardable}, {s.Comdat != mc.KeepAll, lnkComdat},
	} {
		if row.holds {
			flags |= row.flag
		}
	}
	return flags | memRead
}
