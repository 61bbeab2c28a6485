// Package text writes machine code as assembly, which GNU as 2.40 and clang both take.
//
// A [Stream] writes one line for each call and decides nothing. Names and strings are quoted, so
// text from the input never becomes a directive.
package text

import (
	"math/bits"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// Stream appends a piece of assembly to Buf.
type Stream struct {
	Writer
	scope      *mc.Scope
	set, intel mc.InstructionSet
	sized      *[4]string // the directives for 1, 2, 4 and 8 bytes

	section      mc.Section
	linkedOnce   string // the last section to have a .linkonce, which must not be said twice
	inIntel      bool
	notStatement bool
}

var _ mc.Stream = (*Stream)(nil)

// NewStream returns a stream that spells instructions with set, or with intel while that is the syntax.
func NewStream(scope *mc.Scope, set, intel mc.InstructionSet) *Stream {
	s := &Stream{scope: scope, set: set, intel: intel, sized: &[...]string{".byte", ".short", ".long", ".quad"}}
	if scope.Arch == triple.AArch64 && scope.Format == mc.ELF {
		s.sized = &[...]string{".byte", ".hword", ".word", ".xword"}
	}
	return s
}

// Begin starts a piece after out, which leaves the assembler in Intel's syntax or not.
func (s *Stream) Begin(out []byte, inIntel bool) {
	s.Buf, s.section, s.linkedOnce, s.inIntel, s.notStatement = out, mc.Section{}, "", inIntel, false
}

func (s *Stream) symbol(symbol mc.Symbol) *Writer {
	s.Buf = s.scope.AppendSymbol(s.Buf, symbol)
	return &s.Writer
}

func (s *Stream) expr(e mc.Expr) *Writer {
	s.Buf = s.scope.AppendExpr(s.Buf, e)
	return &s.Writer
}

func (s *Stream) machO() bool { return s.scope.Format == mc.MachO }

// Comment starts a line that holds only a comment.
func (s *Stream) Comment() *Writer { return s.Str(s.scope.Comment).Byte(' ') }

// Remark starts a comment in the usual column of the line that began at start, which may have ended.
func (s *Stream) Remark(start int) *Writer {
	const column = "                                        "
	if len(s.Buf) > start {
		s.Buf = s.Buf[:len(s.Buf)-1]
	}
	s.Str(column[min(len(s.Buf)-start, len(column)-1):])
	return s.Comment()
}

// Enter implements [mc.Stream], as do the other methods that have no comment.
func (s *Stream) Enter(section mc.Section) {
	if section == s.section {
		return
	}
	s.section = section
	switch name := section.Name; {
	case s.machO():
		s.Buf = append(section.AppendMachO(s.Op(".section").Buf), '\n')
	case (name == ".text" || name == ".data" || name == ".bss") && section == mc.ELFSection(name):
		s.Line(name)
	case s.coff():
		s.enterCOFF(&section)
	default:
		s.enterELF(&section)
	}
}

func (s *Stream) enterELF(section *mc.Section) {
	s.Op(".section").Str(mc.Quote(section.Name)).Str(`,"`)
	for _, flag := range &mc.ELFFlagLetters {
		if section.Flags&flag.Flag != 0 {
			s.Byte(flag.Letter)
		}
	}
	s.Str(`",@`).sectionType(section.Type)
	if section.Flags&mc.Merge != 0 {
		s.Byte(',').Uint(uint64(section.EntrySize))
	}
	if section.Flags&mc.LinkOrder != 0 {
		s.Byte(',')
		s.expr(mc.At(section.Linked))
	}
	if section.Flags&mc.InGroup != 0 {
		s.Byte(',').Str(mc.Quote(section.Group))
		if section.Comdat != mc.KeepAll {
			s.Str(",comdat")
		}
	}
	if section.Unique != 0 {
		s.Str(",unique,").Uint(uint64(section.Unique - 1))
	}
	s.End()
}

func (w *Writer) sectionType(kind mc.SectionType) {
	for _, t := range &mc.ELFTypeNames {
		if t.Type == kind {
			w.Str(t.Name)
			return
		}
	}
	w.Hex(uint64(kind))
}

func (s *Stream) Align(a mc.Alignment) {
	if a.To == 0 {
		return
	}
	s.Op(".p2align").Uint(uint64(a.To))
	if a.Filled {
		s.Comma().Hex(uint64(a.Fill))
	} else if a.MaxSkip != 0 {
		s.Byte(',')
	}
	if a.MaxSkip != 0 {
		s.Comma().Uint(uint64(a.MaxSkip))
	}
	s.End()
}

func (s *Stream) Define(symbol mc.Symbol) { s.symbol(symbol).Byte(':').End() }

func (s *Stream) Assign(symbol mc.Symbol, value mc.Expr) {
	s.Op(".set")
	s.symbol(symbol).Comma()
	s.expr(value).End()
}

func (s *Stream) Declare(symbol mc.Symbol, a mc.Attribute) {
	switch name := mc.AttributeNames[bits.TrailingZeros32(uint32(a))]; {
	case a == mc.Significant:
	case s.coff() && a&mc.FunctionType != 0:
		s.declareCOFFFunction(symbol, a&mc.Local != 0)
	case name[0] == '.':
		s.Op(name)
		s.symbol(symbol).End()
	default:
		s.Op(".type")
		s.symbol(symbol).Str(",@").Str(name).End()
	}
}

func (s *Stream) Size(symbol mc.Symbol, size mc.Expr) {
	if s.inIntel && s.confusesIntel(symbol) {
		s.Speak(false)
		defer s.Speak(true)
	}
	s.Op(".size")
	s.symbol(symbol).Comma()
	s.expr(size).End()
}

func (s *Stream) Common(symbol mc.Symbol, size uint64, align ir.Align) {
	boundary := align.Bytes()
	if s.scope.Format != mc.ELF {
		boundary = uint64(align)
	}
	s.Op(".comm")
	s.symbol(symbol).Byte(',').Uint(size).Byte(',').Uint(boundary).End()
}

func (s *Stream) Reserve(in mc.Section, symbol mc.Symbol, size uint64, align ir.Align) {
	switch {
	case !s.machO():
		s.Op(".local")
		s.symbol(symbol).End()
		s.Common(symbol, size, align)
	case in.Type == mc.ThreadZeroFill:
		s.Op(".tbss")
		s.symbol(symbol).Comma().Uint(size).Comma().Uint(uint64(align)).End()
	default:
		s.Op(".zerofill").Str(in.Name).Byte(',')
		s.symbol(symbol).Byte(',').Uint(size).Byte(',').Uint(uint64(align)).End()
	}
}

func (s *Stream) Inst(in *mc.Inst) {
	if s.inIntel {
		s.intelInst(in)
		return
	}
	s.Buf = append(s.set.AppendText(ir.WithRoom(s.Buf, usualLine), in, s.scope), '\n')
}

func (s *Stream) Data(value mc.Expr, kind mc.FixupKind) {
	switch value.Variant {
	case mc.SectionOffset:
		s.Op(".secrel32")
		value.Variant = mc.Direct
	case mc.ImageOffset:
		s.Op(".rva")
		value.Variant = mc.Direct
	default:
		s.Op(s.sized[bits.TrailingZeros(uint(kind.Size()))])
	}
	s.expr(value)
	if kind.IsRelative() {
		s.Str("-.")
	}
	s.End()
}

func (s *Stream) Bits(x uint64, size int) {
	s.Op(s.sized[bits.TrailingZeros(uint(size))]).Hex(x & ir.LowBits(8*size)).End()
}

func (s *Stream) Bytes(text string, terminated bool) {
	if terminated {
		s.Op(".asciz").Quoted(text).End()
	} else {
		s.Op(".ascii").Quoted(text).End()
	}
}

func (s *Stream) Fill(count uint64, value byte) {
	switch {
	case count == 0:
	case value != 0:
		s.Op(".space").Uint(count).Comma().Uint(uint64(value)).End()
	case s.machO():
		s.Op(".space").Uint(count).End()
	default:
		s.Op(".zero").Uint(count).End()
	}
}

func (s *Stream) LEB(value mc.Expr, signed bool) {
	if signed {
		s.Op(".sleb128")
	} else {
		s.Op(".uleb128")
	}
	s.expr(value).End()
}

func (s *Stream) Note(n mc.Note) {
	switch n.Kind {
	case mc.FileName:
		s.Op(".file").Quoted(n.Text).End()
	case mc.Ident:
		s.Op(".ident").Quoted(n.Text).End()
	case mc.Versioned:
		s.Op(".symver")
		s.symbol(n.Symbol).Comma().Str(n.Text).End()
	case mc.BuildVersion:
		s.Str("\t.build_version ").Str(n.Text).Comma().version(n.Version)
		if n.SDK[0] != 0 {
			s.Str(" sdk_version ").version(n.SDK)
		}
		s.End()
	case mc.SubsectionsViaSymbols:
		s.Line(".subsections_via_symbols")
	case mc.LinkerOption:
		separator := "\t.linker_option "
		for argument := range strings.SplitSeq(strings.TrimSuffix(n.Text, "\x00"), "\x00") {
			s.Str(separator).Quoted(argument)
			separator = ", "
		}
		s.End()
	case mc.BeginData:
		s.Line(strings.TrimSpace(".data_region " + n.Text))
	case mc.EndData:
		s.Line(".end_data_region")
	}
}

func (w *Writer) version(v triple.Version) {
	w.Int(int64(v[0])).Comma().Int(int64(v[1]))
	if v[2] != 0 {
		w.Comma().Int(int64(v[2]))
	}
}
