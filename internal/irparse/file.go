// Package irparse reads LLVM IR in any of its forms, and links the inputs into one module.
//
// There are three readers: text, bitcode and llir. None calls another. Each fills in a [build.Unit] with
// the types and globals of its input, and then builds the bodies on demand through a [build.Builder], so
// that all give the same IR. Once [Open] returns, the module is frozen, and any number of
// [BodyReader]s may read bodies at once. Names are substrings of the input.
//
// Reading checks what it must to build the IR. Package verify checks the rest.
package irparse

import (
	"errors"
	"math"
	"sort"
	"strings"

	llvm "github.com/llir/llvm/ir"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/link"
	"github.com/gollc/gollc/internal/irparse/bitcode"
	"github.com/gollc/gollc/internal/irparse/llir"
	"github.com/gollc/gollc/internal/irparse/text"
)

// reader reads one input. It reports faults by panicking with an *ir.Error.
type reader interface {
	// Load fills in the reader's unit.
	Load()
	// NewBodyReader returns a function, for one worker, that builds a body in a started builder.
	NewBodyReader(b *build.Builder) func(g *ir.Global)
	// Locate finds one of the unit's positions, even after Load has failed.
	Locate(pos ir.Pos) build.Place
}

// Input is a module as text, as bitcode, or as llir's data structure.
type Input struct {
	Name   string
	Text   string       // or bitcode
	Module *llvm.Module // if not nil, it stands in for Text
	// Library says that its definitions only satisfy the declarations of the other inputs. It comes last.
	Library bool
}

// Parser chooses the reader of text. Where llir would change the text, it is always the native one.
type Parser uint8

// The readers.
const (
	Auto   Parser = iota // llir for typed pointers where it can read them, else Native
	Native               // the hand-written reader
	LLIR                 // github.com/llir/llvm
)

// Options adjust reading. The zero value suits code generation for the module's own layout.
type Options struct {
	// KeepText keeps what only the printer needs, and checks all metadata.
	KeepText bool
	// SkipFacts leaves out the metadata that only the optimiser reads.
	SkipFacts bool
	// Layout, if set, is called once with the module's triple and data layout, and returns the
	// layout to use. Its error is reported at the triple.
	Layout func(triple, layout string) (string, error)
	Parser Parser
	Warn   func(message string) // may be nil
}

// MaxSourceSize bounds the length of the inputs together, where a byte of bitcode counts twice.
const MaxSourceSize = math.MaxInt32

// maxAutoLLIRSize bounds a file that goes to llir unasked. llir reads on one core and would take most
// of a larger file's time and memory, for the same result.
const maxAutoLLIRSize = 256 << 10

// File is a module whose function bodies can be read on demand, concurrently.
type File struct {
	Module *ir.Module
	// LacksLines says that llir has read a text, and so its positions lead to no line. To place an
	// error there, read the inputs again with the Native parser.
	LacksLines bool

	options Options
	inputs  []Input
	units   []*build.Unit
	readers []reader
}

// Parse is [Open] for one input.
func Parse(src string, options Options) (*File, error) { return Open([]Input{{Text: src}}, options) }

// Open reads everything but the function bodies. Its error is an *ir.Error, and then the file can only
// locate it.
func Open(inputs []Input, options Options) (file *File, err error) {
	defer ir.Catch(&err)
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	m := &ir.Module{}
	m.Consts.Reset(m, nil)
	file = &File{Module: m, options: options, inputs: inputs}
	structs, base := new(build.Structs), ir.Pos(0)
	for i, in := range inputs {
		if i > 0 {
			structs.Add(file.units[i-1])
			base = file.units[i-1].End + 1
		}
		file.load(in, &build.Unit{Module: m, KeepText: options.KeepText, Library: in.Library, Base: base, Earlier: structs})
	}
	m.Freeze(file.chooseLayout(link.Settings(file.units, options.Warn)))
	link.Units(file.units, options.Warn)
	if options.KeepText {
		build.PrepareForPrinting(m)
	}
	return file, nil
}

func (file *File) load(in Input, u *build.Unit) {
	file.units = append(file.units, u)
	checkSize := func(end uint64) {
		if end > MaxSourceSize {
			panic(ir.Errorf(u.Base, "the input is larger than %d bytes", MaxSourceSize))
		}
	}
	checkSize(uint64(u.Base) + uint64(len(in.Text)))
	r := file.chooseReader(in, u)
	file.readers = append(file.readers, r)
	r.Load()
	checkSize(uint64(u.Base) + uint64(u.End-u.Base))
}

func (file *File) chooseReader(in Input, u *build.Unit) reader {
	switch parser := file.options.Parser; {
	case in.Module != nil:
		return llir.NewReader(in.Module, u)
	case bitcode.Recognises(in.Text):
		return bitcode.NewReader(in.Text, u)
	case in.Library:
	case parser == LLIR, parser == Auto && len(in.Text) <= maxAutoLLIRSize && llir.HasTypedPointers(in.Text):
		m, err := llir.Parse(in.Text)
		if err == nil {
			file.LacksLines = true
			return llir.NewReader(m, u)
		}
		if parser == LLIR && !errors.Is(err, llir.ErrUnfaithful) {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			file.readers, file.LacksLines = append(file.readers, text.NewReader(in.Text, u)), true
			panic(ir.Errorf(u.Base, "llir cannot read this file (%s); use -parser=native", reason))
		}
	}
	return text.NewReader(in.Text, u)
}

func (file *File) chooseLayout(stated string) *ir.Layout {
	var layout *ir.Layout
	var err error
	if choose := file.options.Layout; choose != nil {
		stated, err = choose(file.Module.Triple, stated)
	}
	if err == nil {
		layout, err = ir.ParseLayout(stated)
	}
	if err != nil {
		panic(ir.Errorf(file.Module.TriplePos, "%v", err))
	}
	return layout
}

// unitAt returns the index of the unit that holds a position.
func (file *File) unitAt(pos ir.Pos) int {
	return sort.Search(len(file.units), func(i int) bool { return file.units[i].Base > pos }) - 1
}

// Locate returns the name of the input that holds a position, and the place there. It is not safe
// for concurrent use.
func (file *File) Locate(pos ir.Pos) (name string, place build.Place) {
	i := file.unitAt(pos)
	if i < len(file.readers) {
		place = file.readers[i].Locate(pos)
	}
	return file.inputs[i].Name, place
}

// BodyReader is one worker's workspace for reading bodies.
type BodyReader struct {
	file    *File
	builder build.Builder
	readers []func(*ir.Global) // by unit; each is made when it is first needed
}

// NewBodyReader returns a workspace for reading the file's bodies.
func (file *File) NewBodyReader() *BodyReader {
	r := &BodyReader{file: file, readers: make([]func(*ir.Global), len(file.units))}
	r.builder.KeepText, r.builder.SkipFacts = file.options.KeepText, file.options.SkipFacts
	return r
}

// Read resets f and fills it with the body of g. Its error is an *ir.Error.
func (r *BodyReader) Read(g *ir.Global, f *ir.Func) (err error) {
	defer ir.Catch(&err)
	i := r.file.unitAt(g.Pos)
	if r.readers[i] == nil {
		r.readers[i] = r.file.readers[i].NewBodyReader(&r.builder)
	}
	r.builder.Start(f, r.file.Module, g)
	r.readers[i](g)
	return nil
}
