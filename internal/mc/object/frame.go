package object

import "github.com/gollc/gollc/internal/mc"

// On COFF the tables of a frame are data in the piece. Elsewhere the draft keeps its steps, and Join
// makes one table of all the frames.

func (s *Stream) frameStart() string {
	if s.seh != nil {
		return ".seh_proc"
	}
	return ".cfi_startproc"
}

func (s *Stream) BeginFrame(mc.Symbol) {
	if s.inFrame {
		panic(mc.Errorf("a %s lies within another", s.frameStart()))
	}
	s.inFrame, s.frameRun = true, s.runID
	if s.seh != nil {
		s.seh.Begin(s.current.section)
	} else {
		s.frames = append(s.frames, draftFrame{begin: s.here(), firstStep: len(s.steps)})
	}
}

// needFrame stops unless a frame is open in the current section.
func (s *Stream) needFrame() {
	if !s.inFrame || s.frameRun != s.runID {
		panic(mc.Errorf("call-frame information must follow a %s in its section; a function has one if it has uwtable", s.frameStart()))
	}
}

func (s *Stream) lastFrame() *draftFrame { return &s.frames[len(s.frames)-1] }

func (s *Stream) EndFrame() {
	s.needFrame()
	if s.seh != nil {
		s.seh.End()
	} else {
		s.lastFrame().end = s.here()
	}
	s.inFrame = false
}

func (s *Stream) Unwind(step mc.UnwindStep) {
	s.needFrame()
	if s.seh != nil {
		s.seh.Step(step)
	} else {
		s.steps = append(s.steps, draftStep{step, s.here()})
	}
}

func (s *Stream) Personality(routine mc.Symbol, encoding mc.Encoding) {
	s.needFrame()
	if s.seh != nil {
		s.seh.Handler(routine, encoding)
	} else {
		f := s.lastFrame()
		f.Personality, f.PersonalityEncoding = routine, encoding
	}
}

func (s *Stream) LSDA(table mc.Symbol, encoding mc.Encoding) {
	s.needFrame()
	f := s.lastFrame()
	f.LSDA, f.LSDAEncoding, f.HasLSDA = table, encoding, true
}

func (s *Stream) HandlerData() {
	s.needFrame()
	s.seh.HandlerData()
}
