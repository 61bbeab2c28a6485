// Package printer writes IR as the text that LLVM 22 reads, in the layout of LLVM's own printer.
//
// Workers print bodies at once, each with its own [Printer]. [Module] then joins them, and adds what
// depends on all of them: the numbers of attribute groups and the declarations of intrinsics.
package printer

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Printer is one worker's workspace. Its zero value is ready.
type Printer struct {
	valueWriter
	localNames localNames
	body       *Body
	isDump     bool
	trace      *ir.Trace
}

// Body is a printed function definition, waiting for [Module] to put it in its place.
type Body struct {
	text       []byte
	groups     []groupUse
	intrinsics []declaration
}

// groupUse is a place in the text that wants the number of a group of attributes.
type groupUse struct {
	offset int
	attrs  string
}

type declaration struct {
	name     string
	function ir.Type
}

// Body prints a function that was read with KeepText. The result does not refer to f.
func (p *Printer) Body(f *ir.Func) *Body {
	p.start(f.Module, f)
	p.names.assign(f)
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
	p.valueWriter = valueWriter{writer{p.out[:0], m}, f, &p.localNames}
	p.body = &Body{}
}

func (p *Printer) finish() *Body {
	p.body.text = slices.Clone(p.out)
	return p.body
}

// group leaves room for " #n".
func (p *Printer) group(attrs *ir.FuncAttrs) {
	if attrs != nil && attrs.Text != "" {
		p.body.groups = append(p.body.groups, groupUse{len(p.out), attrs.Text})
	}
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
		if p.put(":"); !isEntry {
			p.predecessors(b, len(p.out)-start)
		}
		p.put("\n")
	}
	records := f.Notes.Records[b]
	for v := range f.Instrs(b) {
		n := f.Node(v)
		mustLead := n.Op == ir.OpPhi || n.Op == ir.OpLandingPad || n.Op == ir.OpCatchPad || n.Op == ir.OpCleanupPad
		for ; len(records) > 0 && !mustLead && (records[0].Before <= n.Origin || n.Op.IsTerminator()); records = records[1:] {
			p.record(&records[0])
		}
		p.trace.Add(len(p.out), n.Origin, v)
		if p.put("  "); n.Type != ir.Void {
			p.value(v)
			p.put(" = ")
		}
		p.instruction(v)
		p.attachments(v)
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

func (p *Printer) record(record *ir.DebugRecord) {
	p.put("    ", record.Text[0])
	for i, v := range record.Values {
		if p.names.values[v] == (localName{}) {
			p.typ(p.f.Type(v))
			p.put(" poison")
		} else {
			p.typed(v)
		}
		p.put(record.Text[i+1])
	}
	p.put("\n")
}

// notes returns the notes that still apply to v, which may be empty.
func (p *Printer) notes(v ir.Value) ir.InstrNotes {
	if notes := p.f.Notes.Instrs[v]; notes != nil && notes.Op == p.f.Op(v) && notes.Type == p.f.Type(v) {
		return *notes
	}
	return ir.InstrNotes{}
}

func (p *Printer) attachments(v ir.Value) {
	if p.isDump {
		return
	}
	n := p.f.Node(v)
	p.attached("dbg", p.f.Sites[n.Origin].Loc)
	succs := p.f.Block(n.Block).Succs
	hasNewWeights := n.Op.IsTerminator() && len(succs) > 1 && succs[0].Weight != 0
	written := p.notes(v).Attachments
	if len(written) == 0 {
		p.facts(v)
	}
	for _, a := range written {
		if a.Kind == "prof" && n.Op.IsTerminator() {
			p.weights(a.Node, succs)
			hasNewWeights = false
		} else {
			p.attached(a.Kind, a.Node)
		}
	}
	if hasNewWeights {
		p.edgeWeights(succs)
	}
}

// weights writes a terminator's !prof: the node that it came with, unless its edges have changed.
func (p *Printer) weights(node ir.MD, succs []ir.Edge) {
	fields := p.module.Meta.Node(node, nil).Fields
	hasWeights := len(fields) > 0 && fields[0].Text == "branch_weights"
	fields = slices.DeleteFunc(fields, func(field ir.MDField) bool { return field.Kind != ir.MDInt })
	unchanged := slices.EqualFunc(fields, succs, func(field ir.MDField, e ir.Edge) bool { return uint32(field.Int) == e.Weight-1 })
	switch {
	case unchanged || !hasWeights || len(fields) == 1 && len(succs) == 2 && succs[0].Weight == 0:
		p.put(", !prof ", p.module.Meta.Spelling(node))
	case len(succs) > 1:
		p.edgeWeights(succs)
	}
}

func (p *Printer) edgeWeights(succs []ir.Edge) {
	p.list(`, !prof !{!"branch_weights", `, len(succs), func(i int) {
		p.put("i32 ")
		p.number(uint64(max(succs[i].Weight, 1) - 1))
	}, "}")
}
