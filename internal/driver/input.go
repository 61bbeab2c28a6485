package driver

import (
	"cmp"
	"fmt"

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

// Unnamed is what errors call a source that the user of a library gave no name.
const Unnamed = "<input>"

// Link adds a source to Others. If it has no name, it is called by its place among the inputs.
func (in *Input) Link(name, text string) {
	in.Others = append(in.Others, Source{cmp.Or(name, fmt.Sprintf("<input %d>", len(in.Others)+2)), text})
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
