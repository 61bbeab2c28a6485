package text

import "github.com/gollc/gollc/internal/mc"

func (s *Stream) coff() bool { return s.scope.Format == mc.COFF }

// enterCOFF spells a comdat in LLVM's way only for Microsoft's linker, since GNU as has just .linkonce.
func (s *Stream) enterCOFF(section *mc.Section) {
	s.Op(".section").Str(mc.Quote(section.Name))
	if section.Flags&mc.Exclude == 0 {
		s.Str(`,"`).Str(section.COFFLetters()).Byte('"')
	}
	switch selection := mc.SelectionNames[section.Comdat]; {
	case section.Comdat == mc.KeepAll || section.Name == s.linkedOnce:
	case section.Group == "":
		s.linkedOnce = section.Name
		s.End()
		s.Op(".linkonce").Str(selection)
	case s.scope.MSVC:
		s.Byte(',').Str(selection).Byte(',').Str(mc.Quote(section.Group))
	}
	s.End()
}

func (s *Stream) declareCOFFFunction(symbol mc.Symbol, local bool) {
	const external, static = 2, 3
	class := uint64(external)
	if local {
		class = static
	}
	s.Op(".def")
	s.symbol(symbol).Str("; .scl ").Uint(class).Str("; .type 32; .endef").End()
}

func (s *Stream) handler(routine mc.Symbol, when mc.Encoding) {
	s.Str("\t.seh_handler ")
	s.symbol(routine)
	if when&mc.OnUnwind != 0 {
		s.Str(", @unwind")
	}
	if when&mc.OnException != 0 {
		s.Str(", @except")
	}
	s.End()
}

func (s *Stream) HandlerData() {
	s.Line(".seh_handlerdata")
	s.section = mc.Section{}
}
