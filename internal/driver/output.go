package driver

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/object"
)

// Text is a file in pieces, which spares joining them in memory.
type Text [][]byte

// WriteTo writes the pieces in order.
func (t Text) WriteTo(w io.Writer) (n int64, err error) {
	size := 0
	for _, piece := range t {
		size += len(piece)
	}
	buffered := bufio.NewWriterSize(w, min(size, 1<<18))
	for _, piece := range t {
		written, _ := buffered.Write(piece) // Flush returns the same error
		n += int64(written)
	}
	err = buffered.Flush()
	return n - int64(buffered.Buffered()), err
}

// Loadable is a compiled module, for a loader in this process.
type Loadable struct {
	Object *object.Object
	IR     *ir.Module
	Locate func(error) error // makes a [*Diagnostic] of an *ir.Error
}

// output makes the file of the globals that are live.
func (s *session) output(live []bool) (err error) {
	switch unit, makesObjects := s.unit.(backend.ObjectUnit); {
	case makesObjects && s.config.InProcess:
		s.result.Loadable = Loadable{IR: s.file.Module, Locate: s.locate}
		s.result.Loadable.Object, err = unit.Loadable(live)
	case makesObjects && s.config.Object:
		s.result.Output, err = unit.Object(live)
		_, s.result.NeedsAssembler = errors.AsType[emit.AssemblyError](err)
	default:
		s.result.Output, s.result.NeedsAssembler = s.join(live), s.config.Object
	}
	return err
}

// join puts the live functions between the target's header and footer.
func (s *session) join(live []bool) Text {
	var functions Text
	for id := range s.functions {
		if text := s.functions[id].text; live[id] && len(text) > 0 {
			functions = append(functions, text)
		}
	}
	if s.config.StopAfter != "" {
		return functions
	}
	return slices.Concat(Text{s.unit.Header(nil, live)}, functions, Text{s.unit.Footer(nil, live)})
}
