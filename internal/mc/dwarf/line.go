// Package dwarf encodes debug information, in version 4 or 5. It knows nothing of what that describes.
//
// A [Tree] holds the entries, and writes them and their lists to a stream, so one encoder serves text and
// objects. It names a point of the code by a label, whose address only its caller knows.
//
// Line tables are of version 4, which units of either version may use. A worker encodes the rows of its
// piece as a [Span]. Only a span's first row depends on what comes before it, so [LineTable] has one row
// to encode for each. The bytes are those that LLVM's assembler makes of the same directives.
package dwarf

import (
	"encoding/binary"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// Row is a row of the line table, and its offset in its section.
type Row struct {
	mc.Row
	At uint64
}

// Span is some rows that follow one another in a section.
type Span struct {
	First, Last Row
	Program     []byte // that leads from the first to the last
}

// Sequence is the rows that one table has for a stretch of one section.
type Sequence struct {
	Start mc.Symbol // at the first row
	Spans []Span
	End   uint64 // in the section
}

// The instructions of a line program.
const (
	opExtended = iota
	opCopy
	opAdvancePC
	opAdvanceLine
	opSetFile
	opSetColumn
	opNegateStatement
	opSetBasicBlock
	opAddLargestStep
	_
	opSetPrologueEnd
	opSetEpilogueBegin
	_
	firstSpecial // each of the rest advances both the line and the address

	extendedEnd           = 1
	extendedSetAddress    = 2
	extendedDiscriminator = 4
)

const (
	lineBase, lineRange = -5, 14
	largestStep         = (255 - firstSpecial) / lineRange
)

// AppendRow appends the instructions that lead from one row to the next.
func AppendRow(out []byte, from, to *Row) []byte {
	return appendAdvance(appendChanges(out, &from.Row, &to.Row), int64(to.Line)-int64(from.Line), to.At-from.At)
}

func appendChanges(out []byte, from, to *mc.Row) []byte {
	if to.File != from.File {
		out = binary.AppendUvarint(append(out, opSetFile), uint64(to.File))
	}
	if to.Column != from.Column {
		out = binary.AppendUvarint(append(out, opSetColumn), uint64(to.Column))
	}
	if to.Discriminator != 0 {
		start := len(out) + 2
		out = binary.AppendUvarint(append(out, opExtended, 0, extendedDiscriminator), uint64(to.Discriminator))
		out[start-1] = byte(len(out) - start)
	}
	if (to.Flags^from.Flags)&mc.NotStatement != 0 {
		out = append(out, opNegateStatement)
	}
	if to.Flags&mc.BasicBlock != 0 {
		out = append(out, opSetBasicBlock)
	}
	if to.Flags&mc.PrologueEnd != 0 {
		out = append(out, opSetPrologueEnd)
	}
	if to.Flags&mc.EpilogueBegin != 0 {
		out = append(out, opSetEpilogueBegin)
	}
	return out
}

func appendAdvance(out []byte, lines int64, bytes uint64) []byte {
	far := lines < lineBase || lines >= lineBase+lineRange
	if far {
		out, lines = mc.AppendSLEB(append(out, opAdvanceLine), lines), 0
	}
	special := uint64(firstSpecial + lines - lineBase)
	switch room := (255 - special) / lineRange; {
	case lines == 0 && bytes == 0:
		return append(out, opCopy)
	case bytes <= room:
		return append(out, byte(special+bytes*lineRange))
	case bytes <= room+largestStep:
		return append(out, opAddLargestStep, byte(special+(bytes-largestStep)*lineRange))
	case far:
		special = opCopy
	}
	return append(binary.AppendUvarint(append(out, opAdvancePC), bytes), byte(special))
}

// LineTable returns the contents of .debug_line. File n of the rows is paths[n-1].
func LineTable(paths []string, sequences []Sequence) mc.Code {
	table := mc.Code{Bytes: lineHeader(paths)}
	for _, sequence := range sequences {
		last := Row{Row: mc.Row{File: 1, Line: 1}}
		for i := range sequence.Spans {
			span := &sequence.Spans[i]
			table.Bytes = appendChanges(table.Bytes, &last.Row, &span.First.Row)
			if i == 0 {
				table.Bytes, last.At = append(table.Bytes, opExtended, 1+8, extendedSetAddress), span.First.At
				table.AppendFixup(mc.At(sequence.Start), mc.Data64)
			}
			table.Bytes = appendAdvance(table.Bytes, int64(span.First.Line)-int64(last.Line), span.First.At-last.At)
			table.Bytes, last = append(table.Bytes, span.Program...), span.Last
		}
		if rest := sequence.End - last.At; rest == largestStep {
			table.Bytes = append(table.Bytes, opAddLargestStep)
		} else if rest > 0 {
			table.Bytes = binary.AppendUvarint(append(table.Bytes, opAdvancePC), rest)
		}
		table.Bytes = append(table.Bytes, opExtended, 1, extendedEnd)
	}
	binary.LittleEndian.PutUint32(table.Bytes, uint32(len(table.Bytes)-4))
	return table
}

func lineHeader(paths []string) []byte {
	const version, lengths = 4, 10 // the bytes up to the end of the header's own length
	out := []byte{
		4: version, lengths: 1, 1, 1, // the unit of addresses, operations in each, and is_stmt at first
		256 + lineBase, lineRange, firstSpecial,
		0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, // how many operands each instruction has
	}
	var files []byte
	folders := map[string]uint64{"": 0}
	for _, path := range paths {
		slash := strings.LastIndexByte(path, '/')
		folder := path[:slash+1]
		if folder != "/" {
			folder = strings.TrimSuffix(folder, "/")
		}
		if _, known := folders[folder]; !known {
			folders[folder], out = uint64(len(folders)), append(append(out, folder...), 0)
		}
		files = append(binary.AppendUvarint(append(append(files, path[slash+1:]...), 0), folders[folder]), 0, 0)
	}
	out = append(append(append(out, 0), files...), 0)
	binary.LittleEndian.PutUint32(out[lengths-4:], uint32(len(out)-lengths))
	return out
}
