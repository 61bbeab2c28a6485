package irparse

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// An ir.MD is the position of a node's text: of the "!7" that defines it, or of the node itself
// if it is written in place. So reading a body never adds to a table.

// metadata is a file's [ir.MetadataSource].
type metadata struct {
	units []*unit // in the order of their positions
	named map[string][]ir.MD
	files []ir.MD
}

// mdAt returns the handle of the node at pos, which may be 0.
func mdAt(pos int) ir.MD { return ir.MD(pos + 1) }

func (m *metadata) parserAt(id ir.MD) parser {
	pos := int(id - 1)
	return m.units[slices.IndexFunc(m.units, func(u *unit) bool { return pos < len(u.src) })].parserAt(pos)
}

// Node panics with an *ir.Error if the node is malformed.
func (m *metadata) Node(id ir.MD, buf []ir.MDField) ir.MDNode {
	if id == 0 {
		return ir.MDNode{Fields: buf}
	}
	p := m.parserAt(id)
	if p.accept(tokMetaID) {
		p.expect('=')
	}
	return p.metadataNode(buf)
}

func (m *metadata) Named(name string) []ir.MD { return m.named[name] }

func (m *metadata) Files() []ir.MD { return m.files }

func (m *metadata) Numbered(n uint32) ir.MD { return m.units[0].metadata.get(numberedName(n)) }

func (m *metadata) Spelling(id ir.MD) string {
	p := m.parserAt(id)
	if p.kind == tokMetaID {
		return p.spelling()
	}
	return p.spell(func() { p.metadataNode(nil) })
}

// spell returns the LLVM 22 text of the metadata that read moves past.
func (p *parser) spell(read func()) string {
	p.printing, p.printed = true, p.printed[:0]
	read()
	p.printing = false
	return string(p.printed)
}

func (p *parser) print(text string) {
	if p.printing {
		p.printed = append(p.printed, text...)
	}
}

// metadataDefinition notes where !7 = ... is and moves past it.
func (p *moduleParser) metadataDefinition() {
	entry := p.unit.metadata.at(p.name())
	if *entry != 0 {
		p.fail("%s is defined twice", p.spelling())
	}
	*entry = mdAt(p.pos)
	if p.unit.keepText {
		p.later(p.pos, p.keepMetadata)
	}
	p.next()
	p.expect('=')
	if p.acceptWord("distinct"); p.kind == tokMetaName && p.text == "DIFile" {
		p.meta.files = append(p.meta.files, *entry)
	}
	p.skipNode()
}

func (p *moduleParser) keepMetadata() {
	notes := &p.unit.module.Notes
	notes.Metadata = append(notes.Metadata, p.spell(func() {
		p.print(p.spelling() + " = ")
		p.next()
		p.next()
		p.metadataNode(nil)
	}))
}

// namedMetadata reads !name = !{...}, once the nodes are known.
func (p *moduleParser) namedMetadata() {
	key := unescape(p.text)
	text := p.spell(func() {
		p.print(p.spelling() + " = !{")
		p.next()
		p.expect('=')
		p.expect('!')
		p.expect('{')
		for count := 0; p.more(count, '}'); count++ {
			if count > 0 {
				p.print(", ")
			}
			p.meta.named[key] = append(p.meta.named[key], p.nodeReference())
		}
		p.print("}")
	})
	p.unit.module.Notes.NamedMetadata = append(p.unit.module.Notes.NamedMetadata, text)
}

// skipNode moves past a node that is written out, without checking it.
func (p *parser) skipNode() {
	p.acceptWord("distinct")
	if !p.accept('!') && !p.accept(tokMetaName) {
		p.expected("metadata")
	}
	p.skipBrackets()
}

// nodeReference reads !7, or a node that is written in place.
func (p *parser) nodeReference() ir.MD {
	if p.kind != tokMetaID {
		id := mdAt(p.pos)
		if p.unit.keepText || p.printing {
			p.metadataNode(nil)
		} else {
			p.skipNode()
		}
		return id
	}
	id := p.unit.metadata.get(p.name())
	if id == 0 {
		p.fail("%s is not defined", p.spelling())
	}
	p.print(p.spelling())
	p.next()
	return id
}

// metadataNode reads a tuple or a specialised node, appending its fields to buf.
func (p *parser) metadataNode(buf []ir.MDField) ir.MDNode {
	p.enter()
	node, pos := ir.MDNode{Fields: buf}, p.pos
	if p.acceptWord("distinct") {
		p.print("distinct ")
	}
	opener, closer := tokenKind('{'), tokenKind('}')
	if p.kind == tokMetaName {
		node.Kind, opener, closer = p.text, '(', ')'
	} else if p.kind != '!' {
		p.expected("metadata")
	}
	p.print(p.spelling())
	p.next()
	p.print(p.spelling())
	p.expect(opener)
	for count := 0; p.more(count, closer); count++ {
		if count > 0 {
			p.print(", ")
		}
		node.Fields = append(node.Fields, p.metadataField(node.Kind != ""))
	}
	p.print(string(rune(closer)))
	if node.Kind != "" && p.unit.keepText {
		p.checkSpecialised(node.Kind, node.Fields[len(buf):], pos)
	}
	p.leave()
	return node
}

func (p *parser) metadataField(specialised bool) ir.MDField {
	if !specialised || p.kind != tokLabel {
		return p.metadataValue(specialised)
	}
	label := p.text
	p.print(p.spelling())
	p.print(" ")
	p.next()
	field := p.metadataValue(true)
	field.Name = label
	return field
}

func (p *parser) metadataValue(specialised bool) ir.MDField {
	start := p.pos
	switch {
	case p.kind == '!':
		if p.next(); p.kind == tokString {
			p.print("!")
			return p.metadataString()
		}
		p.seek(start)
		return ir.MDField{Kind: ir.MDRef, Node: p.nodeReference()}
	case p.kind == tokMetaID, p.kind == tokMetaName, p.isWord("distinct"):
		return ir.MDField{Kind: ir.MDRef, Node: p.nodeReference()}
	case p.acceptWord("null"):
		p.print("null")
		return ir.MDField{}
	case !specialised:
	case p.kind == tokString:
		return p.metadataString()
	case p.kind == '{': // the operands of a GenericDINode
		p.skipBrackets()
		operands := p.lexerAt(start)
		p.print(operands.respell(p.pos))
		return ir.MDField{Kind: ir.MDOther}
	case p.kind == tokInt || p.kind == tokWord && isEnumerator(p.text):
		return p.metadataFlags()
	}
	return p.metadataConstant()
}

func (p *parser) metadataString() ir.MDField {
	text := p.stringLiteral()
	if p.printing {
		p.printed = printer.AppendString(p.printed, text)
	}
	return ir.MDField{Kind: ir.MDString, Text: text}
}

// isEnumerator reports whether a word in a specialised node is a value in itself, not a type.
func isEnumerator(word string) bool {
	return word[0] >= 'A' && word[0] <= 'Z' || word == "true" || word == "false"
}

// metadataFlags reads a number, an enumerator, or several of them joined by |.
func (p *parser) metadataFlags() ir.MDField {
	start, field := p.pos, ir.MDField{Kind: ir.MDOther}
	if p.kind == tokInt {
		field = ir.MDField{Kind: ir.MDInt, Int: p.int64()}
	}
	for {
		if p.kind != tokInt && p.kind != tokWord {
			p.expected("a flag")
		}
		field.Text = p.src[start:p.end]
		p.print(p.spelling())
		if p.next(); !p.accept('|') {
			return field
		}
		field.Kind = ir.MDOther
		p.print(" | ")
	}
}

// int64 returns the low bits of the current integer, or the largest value if it needs more.
func (p *parser) int64() int64 {
	n := p.number
	if n == hugeNumber {
		n, _ = strconv.ParseUint(strings.TrimLeft(p.spelling(), "+-"), 10, 64)
	}
	if p.src[p.pos] == '-' {
		n = -n
	}
	return int64(n)
}

// metadataConstant reads a type and a value.
func (p *parser) metadataConstant() ir.MDField {
	start := p.pos
	t := p.typ()
	if t == ir.Metadata || t == ir.Label {
		p.failAt(start, "metadata cannot hold a value of type %s", p.show(t))
	}
	if p.kind == tokInt && !p.printing && t.IsInt() && p.number <= math.MaxInt64 {
		field := ir.MDField{Kind: ir.MDInt, Int: p.int64()}
		p.next()
		return field
	}
	if p.f == nil {
		p.f = new(ir.Func)
		p.f.Reset(p.unit.module, nil)
	}
	if p.kind == tokLocal && p.body != nil {
		p.body.localInMetadata(t)
		return ir.MDField{Kind: ir.MDOther}
	}
	v := p.constant(t)
	if p.printing {
		p.printed = printer.AppendConstant(p.printed, p.f, v)
	}
	if n, ok := p.f.ConstInt(v); ok && !t.IsVector() {
		if t == ir.I1 {
			n &= 1
		}
		return ir.MDField{Kind: ir.MDInt, Int: n}
	}
	if p.f.Op(v) == ir.OpGlobal {
		g, _ := p.f.GlobalRef(v)
		return ir.MDField{Kind: ir.MDGlobal, Global: g}
	}
	return ir.MDField{Kind: ir.MDOther, Text: strings.TrimSpace(p.src[start:p.pos])}
}
