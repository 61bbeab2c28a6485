package text

import "github.com/gollc/gollc/internal/mc"

func (s *Stream) BeginFrame(function mc.Symbol) {
	if s.coff() {
		s.Str("\t.seh_proc ")
		s.symbol(function).End()
	} else {
		s.Line(".cfi_startproc")
	}
}

func (s *Stream) EndFrame() { s.Byte('\t').Str(s.scope.Format.FramePrefix()).Str("endproc").End() }

func (s *Stream) Unwind(step mc.UnwindStep) {
	form := &mc.StepForms[step.Kind]
	if form.Name == "" || step.Kind == mc.EndPrologue && !s.coff() {
		return
	}
	s.Byte('\t').Str(s.scope.Format.FramePrefix()).Str(form.Name)
	if form.Operands&mc.TakesReg != 0 {
		s.dwarfReg(step.Reg)
		if form.Operands != mc.TakesReg {
			s.Byte(',')
		}
	}
	if form.Operands&mc.TakesOffset != 0 {
		s.Byte(' ').Int(step.Offset)
	} else if form.Operands&mc.TakesSecondReg != 0 {
		s.dwarfReg(mc.DwarfReg(step.Offset))
	}
	s.End()
}

func (s *Stream) dwarfReg(r mc.DwarfReg) {
	prefix := "%"
	if s.inIntel {
		prefix = ""
	}
	s.Buf = s.scope.AppendDwarfReg(append(s.Buf, ' '), r, prefix)
}

func (s *Stream) Personality(routine mc.Symbol, encoding mc.Encoding) {
	if s.coff() {
		s.handler(routine, encoding)
		return
	}
	s.Str("\t.cfi_personality ").Uint(uint64(encoding)).Comma()
	s.symbol(routine).End()
}

func (s *Stream) LSDA(table mc.Symbol, encoding mc.Encoding) {
	s.Str("\t.cfi_lsda ").Uint(uint64(encoding)).Comma()
	s.symbol(table).End()
}

func (s *Stream) SourceFile(number uint32, path string) {
	s.Op(".file").Uint(uint64(number)).Byte(' ').Quoted(path).End()
}

func (s *Stream) Row(row mc.Row) {
	s.Loc(row)
	for i, word := range [...]string{" prologue_end", " epilogue_begin", " basic_block"} {
		if row.Flags&(mc.PrologueEnd<<i) != 0 {
			s.Str(word)
		}
	}
	notStatement := row.Flags&mc.NotStatement != 0
	if notStatement && !s.notStatement {
		s.Str(" is_stmt 0")
	} else if !notStatement && s.notStatement {
		s.Str(" is_stmt 1")
	}
	s.notStatement = notStatement
	if row.Discriminator != 0 {
		s.Str(" discriminator ").Uint(uint64(row.Discriminator))
	}
	s.End()
}

// Loc starts the directive for a row of the line table.
func (w *Writer) Loc(row mc.Row) *Writer {
	return w.Op(".loc").Uint(uint64(row.File)).Byte(' ').Uint(uint64(row.Line)).Byte(' ').Uint(uint64(row.Column))
}
