// Package irparse reads textual LLVM IR, from LLVM 14 to 22.
//
// [Parse] makes one serial pass, which reads the types and globals but only finds where each
// function's body and each metadata node lies. The module is then frozen, and any number of
// [BodyReader]s may read bodies at once. Names are substrings of the source.
//
// A file with typed pointers is also given to llir, and its bodies are converted from llir's data
// structures by the subpackage. The hand-written reader still goes first, to find the faults that
// llir lets through and the positions that it does not keep, and its result stands wherever llir
// cannot read the file or loses part of a function.
//
// Reading checks syntax, names and the types that are written beside values. Package verify checks
// the rest.
package irparse

import (
	"math"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Parser chooses between the two readers.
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
	// Library is a second module whose definitions satisfy the source's declarations. Its
	// positions continue after the source's length.
	Library string
}

// MaxSourceSize bounds the length of the source and the library together.
const MaxSourceSize = math.MaxInt32

const byteOrderMark = "\uFEFF"

// File is a module whose function bodies can be read on demand, concurrently.
type File struct {
	Module *ir.Module

	bodies []body // by GlobalID
	meta   metadata

	skipFacts        bool
	hasTypedPointers bool // outside the bodies of the main unit
}

// maxAutoLLIRSize bounds a file that goes to llir unasked. llir reads on one core and would take most
// of a larger file's time and memory, for the same result.
const maxAutoLLIRSize = 256 << 10

// Parse reads everything but the function bodies. Its error is an *ir.Error.
func Parse(src string, options Options) (file *File, err error) {
	defer ir.Catch(&err)
	file = parse(src, options)
	if options.Parser == LLIR || options.Parser == Auto && file.hasTypedPointers && len(src) <= maxAutoLLIRSize {
		file.tryLLIR(src, options.Parser == LLIR)
	}
	return file, nil
}

func parse(src string, options Options) *File {
	if len(src)+len(options.Library) > MaxSourceSize {
		panic(ir.Errorf(0, "the input is larger than %d bytes", MaxSourceSize))
	}
	m := &ir.Module{ByName: map[string]*ir.Global{}}
	m.Consts.Reset(m, nil)
	file := &File{Module: m, skipFacts: options.SkipFacts, meta: metadata{named: map[string][]ir.MD{}}}
	m.Meta = &file.meta

	parsers := []*moduleParser{file.readUnit(src, 0, options.KeepText)}
	if options.Library != "" {
		parsers = append(parsers, file.readUnit(src+options.Library, len(src), options.KeepText))
	}
	m.Freeze(parsers[0].chooseLayout(options))
	for _, p := range parsers {
		p.resolve()
	}
	for _, flag := range m.Meta.Named("llvm.module.flags") {
		m.Meta.Node(flag, nil) // so that Module.Flag cannot fail
	}
	return file
}

func (file *File) readUnit(src string, start int, keepText bool) *moduleParser {
	checkEncoding(src, start)
	p := file.newModuleParser(src, start, keepText)
	p.entities()
	p.checkTypes()
	return p
}

// checkEncoding recognises the files that are not UTF-8 text.
func checkEncoding(src string, start int) {
	head := src[start:min(start+4, len(src))]
	switch {
	case head == "BC\xC0\xDE" || head == "\xDE\xC0\x17\x0B":
		panic(ir.Errorf(ir.Pos(start), "this is LLVM bitcode; convert it to text with llvm-dis"))
	case strings.HasPrefix(head, "\xFF\xFE"), strings.HasPrefix(head, "\xFE\xFF"),
		len(head) == 4 && (head[0]|head[2] == 0) != (head[1]|head[3] == 0):
		panic(ir.Errorf(ir.Pos(start), "this file is in UTF-16; save it as UTF-8"))
	}
}

func (p *moduleParser) chooseLayout(options Options) *ir.Layout {
	if m := p.unit.module; options.Layout != nil {
		text, err := options.Layout(m.Triple, p.layoutText)
		if err != nil {
			p.failAt(int(m.TriplePos), "%v", err)
		}
		p.layoutText, p.parsedLayout = text, nil
	}
	return p.statedLayout()
}
