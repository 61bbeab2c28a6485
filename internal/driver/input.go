package driver

import (
	"errors"

	llvm "github.com/llir/llvm/ir"

	"github.com/gollc/gollc/internal/irparse"
)

// Source is a file of IR, as text or as bitcode.
type Source struct{ Name, Text string }

// Input is a module, and what is to be linked with it.
type Input struct {
	Source
	Module *llvm.Module // if not nil, it stands in for Text
	Others []Source
	// Library, such as libdevice, defines functions that the rest only declare.
	Library Source
}

func (in *Input) list() []irparse.Input {
	list := []irparse.Input{{Name: in.Name, Text: in.Text, Module: in.Module}}
	for _, other := range in.Others {
		list = append(list, irparse.Input{Name: other.Name, Text: other.Text})
	}
	if in.Library.Text != "" {
		list = append(list, irparse.Input{Name: in.Library.Name, Text: in.Library.Text, Library: true})
	}
	return list
}

// run does the work. llir keeps no lines, so if it has read a text and there is something to place, the
// work is done again with the native reader.
func (s *session) run(work func() error) (*Result, error) {
	config := s.config
	result, err := s.attempt(work)
	_, isPlaced := errors.AsType[*Diagnostic](err)
	_, isBug := errors.AsType[*InternalError](err)
	if s.file == nil || !s.file.LacksLines || !isPlaced && !isBug && len(result.Remarks) == 0 {
		return result, err
	}
	first, insists := *result, config.Parser == irparse.LLIR
	config.Parser = irparse.Native
	s.config, s.result, s.file, s.functions, s.workers = config, Result{}, nil, nil, nil
	if result, nativeErr := s.attempt(work); nativeErr != nil || err == nil || !insists {
		return result, nativeErr
	}
	return &first, err
}
