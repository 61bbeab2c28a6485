// Package printer writes IR as the text that LLVM 22 reads, in the layout of LLVM's own printer.
//
// Workers print bodies at once, each with its own [Printer]. [Module] then joins them, and adds what
// depends on all of them: the numbers of attribute groups and of metadata, and the declarations of intrinsics.
package printer

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Printer is one worker's workspace. Its zero value is ready.
type Printer struct {
	valueWriter
	localNames     localNames
	inlined        map[inlinedCopy]ir.MD
	isDump         bool
	declaresScopes bool // the function calls llvm.experimental.noalias.scope.decl
	trace          *ir.Trace
}

// Body is a printed function definition, waiting for [Module] to put it in its place.
type Body struct {
	text       []byte
	holes      []hole
	made       []ir.MDNode // the metadata that the input does not have
	intrinsics []declaration
}

// hole is a place in the text that wants the number of a group of attributes, or else of a node.
type hole struct {
	offset int
	attrs  string
	node   ir.MD
}

type declaration struct {
	name     string
	function ir.Type
}

// Body prints a function that was read with KeepText. The result does not refer to f.
func (p *Printer) Body(f *ir.Func) *Body {
	p.start(f.Module, f)
	p.names.assign(f)
	p.declaresScopes = false
	for v := range ir.Value(f.NumValues()) {
		p.declaresScopes = p.declaresScopes || f.IntrinsicOf(v) == ir.ScopeDecl
	}
	p.functionHeader(f.Global, f.Params)
	p.put(" {\n")
	for i, b := range f.Order {
		p.block(b, i == 0)
	}
	p.put("}\n")
	return p.finish()
}

// Dump returns the text of any function, a DAG included, for people to read.
func Dump(f *ir.Func) string { return DumpTraced(f, nil) }

// DumpTraced is like [Dump], and records where each instruction is in the text.
func DumpTraced(f *ir.Func, trace *ir.Trace) string {
	p := Printer{isDump: true, trace: trace}
	return string(p.Body(f).text)
}

func (p *Printer) start(m *ir.Module, f *ir.Func) {
	p.valueWriter = valueWriter{writer{p.out[:0], m}, f, &p.localNames, &Body{}}
	p.inlined = map[inlinedCopy]ir.MD{}
}

func (p *Printer) finish() *Body {
	p.body.text = slices.Clone(p.out)
	return p.body
}

// group leaves room for " #n".
func (p *Printer) group(attrs *ir.FuncAttrs) {
	if attrs != nil && attrs.Text != "" {
		p.body.holes = append(p.body.holes, hole{offset: len(p.out), attrs: attrs.Text})
	}
}

// reference writes some text, and leaves room after it for "!n".
func (w *valueWriter) reference(before string, node ir.MD) {
	w.put(before)
	w.body.holes = append(w.body.holes, hole{offset: len(w.out), node: node})
}

func (p *Printer) label(b ir.Block) {
	p.local("label %", p.names.blocks[b])
}

func (p *Printer) block(b ir.Block, isEntry bool) {
	f := p.f
	if !isEntry {
		p.put("\n")
	}
	if start := len(p.out); !isEntry || p.names.blocks[b].text != "" {
		p.local("", p.names.blocks[b])
		p.put(":")
		if !isEntry {
			p.predecessors(b, len(p.out)-start)
		}
		p.put("\n")
	}
	for v := range f.Instrs(b) {
		n := f.Node(v)
		if !p.isDump {
			p.records(v)
		}
		p.trace.Add(len(p.out), n.Origin, v)
		p.put("  ")
		if n.Type != ir.Void {
			p.value(v)
			p.put(" = ")
		}
		p.instruction(v)
		if !p.isDump {
			p.attachments(v)
		}
		p.put("\n")
		p.trace.Add(len(p.out), 0, ir.NoValue)
	}
}

// predecessors writes the comment after a label of the given width.
func (p *Printer) predecessors(b ir.Block, width int) {
	const commentColumn = 50
	for range max(commentColumn-width, 1) {
		p.put(" ")
	}
	preds := p.f.Block(b).Preds
	if len(preds) == 0 {
		p.put("; No predecessors!")
		return
	}
	p.list("; preds = ", len(preds), func(i int) { p.local("%", p.names.blocks[preds[len(preds)-1-i].Block]) }, "")
}

// notes returns the notes that still apply to v, which may be empty.
func (p *Printer) notes(v ir.Value) ir.InstrNotes {
	if notes := p.f.Notes.Instrs[v]; notes != nil && notes.Op == p.f.Op(v) && notes.Type == p.f.Type(v) {
		return *notes
	}
	return ir.InstrNotes{}
}
