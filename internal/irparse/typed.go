package irparse

import (
	"slices"
	"strings"

	llvm "github.com/llir/llvm/ir"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/irparse/llir"
)

// FromLLIR converts a module that was built in memory. It also returns the module's text, which
// positions refer to, those of its own errors included.
func FromLLIR(m *llvm.Module, options Options) (file *File, text string, err error) {
	defer ir.Catch(&err)
	if text, err = llir.Text(m); err != nil {
		return nil, "", ir.Errorf(0, "the module is malformed: %v", err)
	}
	if file = parse(text, options); options.Parser != Native {
		file.adopt(m)
	}
	return file, text, nil
}

// tryLLIR lets llir supply the bodies, if it can read src.
func (file *File) tryLLIR(src string, required bool) {
	if !file.suitsLLIR(required) {
		return
	}
	m, err := llir.Parse(strings.TrimPrefix(src, byteOrderMark))
	if err == nil {
		file.adopt(m)
	} else if required {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		panic(ir.Errorf(0, "llir cannot read this file (%s); use -parser=native", reason))
	}
}

// suitsLLIR reports whether the bodies are safe to give to llir, which lets some faults through,
// follows any nesting, and complains on standard error about an index into a vector.
func (file *File) suitsLLIR(required bool) bool {
	r, f := file.NewBodyReader(), new(ir.Func)
	for _, g := range file.Module.Globals {
		if g.Kind == ir.GlobalFunction && g.Defined && !g.Library && (r.Read(g, f) != nil || !required && indexesVector(f)) {
			return false
		}
	}
	return required || !indexesVector(&file.Module.Consts)
}

func indexesVector(f *ir.Func) bool {
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v) != ir.OpGEP || len(f.Args(v)) < 3 {
			continue
		}
		t := f.Node(v).SourceType()
		for _, index := range f.Args(v)[2:] {
			if !t.IsComposite() {
				return true
			}
			c := f.Module.Types.Get(t)
			if t = c.Elem; c.Form == ir.FormStruct && f.Word(index, 0) < c.Count() {
				t = c.Member(f.Word(index, 0))
			}
		}
	}
	return false
}

// adopt pairs the functions of m with those of the main unit, which was read from its text.
func (file *File) adopt(m *llvm.Module) {
	for _, function := range m.Funcs {
		n := name{text: function.GlobalName}
		if function.IsUnnamed() {
			n = numberedName(uint32(function.GlobalID))
		}
		if g := file.meta.units[0].globals.get(n).Global; g != nil && len(function.Blocks) > 0 {
			file.bodies[g.ID].llir = function
		}
	}
}

// llirSource answers the converter's questions from the function's text, which has just been read.
type llirSource struct {
	r           *BodyReader
	converter   llir.Converter
	sites       []ir.Site
	callTypes   map[ir.Origin]ir.Type
	attachments []attachment // those that are yet to be replayed
}

// attachment is metadata on the instruction with the given origin.
type attachment struct {
	origin ir.Origin
	ir.Attachment
}

// convert replaces the body in f with llir's, and reports whether it could.
func (s *llirSource) convert(r *BodyReader, g *ir.Global, f *ir.Func) bool {
	s.r, s.sites = r, slices.Clone(f.Sites)
	r.b.Start(f, f.Module, g)
	return s.converter.Body(&r.b, s, r.file.bodies[g.ID].llir, g.TakenBlocks)
}

func (s *llirSource) over(text string) *BodyReader {
	s.r.src = text
	s.r.seek(0)
	return s.r
}

func (s *llirSource) Type(text string) ir.Type { return s.over(text).typeOrVoid() }

func (s *llirSource) Constant(t ir.Type, text string) ir.Value { return s.over(text).argument(t) }

func (s *llirSource) Callee(c *build.Call, t ir.Type, name string) ir.Value {
	return s.over(name).callee(c, t)
}

func (s *llirSource) CallType() ir.Type { return s.callTypes[s.r.b.Origin] }

func (s *llirSource) Conv(text string) ir.CallConv { return s.over(text).callConv() }

func (s *llirSource) ParamAttrs(text string) (attrs ir.ParamAttrs) {
	s.over(text).paramAttrs(&attrs, onParam)
	return attrs
}

func (s *llirSource) FuncAttrs(text string) *ir.FuncAttrs { return s.over(text).funcAttrs() }

func (s *llirSource) StartInstr() { s.r.b.StartInstr(s.sites[len(s.r.f.Sites)].Pos) }

func (s *llirSource) EndInstr(v ir.Value) {
	for ; len(s.attachments) > 0 && s.attachments[0].origin == s.r.b.Origin; s.attachments = s.attachments[1:] {
		s.r.b.Attach(v, s.attachments[0].Kind, s.attachments[0].Node)
	}
}
