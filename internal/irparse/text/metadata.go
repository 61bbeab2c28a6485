package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// Node is part of [build.Nodes].
func (r *Reader) Node(id ir.MD, buf []ir.MDField) ir.MDNode {
	p := r.parserAt(int(id.Pos() - r.Base))
	return p.metadataNode(buf)
}

// Location is part of [build.Nodes].
func (r *Reader) Location(id ir.MD) ir.Location {
	if l, ok := r.tidyLocation(int(id.Pos() - r.Base)); ok {
		return l
	}
	return r.Node(id, nil).Location()
}

// Files is part of [build.Nodes].
func (r *Reader) Files() []ir.MD { return r.files }

// metadataDefinition notes where !7 = ... is and moves past it.
func (p *moduleParser) metadataDefinition() {
	entry := p.unit.metadata.at(p.name())
	if *entry != 0 {
		p.fail("%s is defined twice", p.spelling())
	}
	p.next()
	p.expect('=')
	*entry = ir.MD(p.here())
	if p.unit.KeepText {
		p.later(p.pos, func() { p.metadataNode(nil) })
	}
	p.acceptWord("distinct")
	if p.kind == tokMetaName && p.text == "DIFile" {
		p.unit.files = append(p.unit.files, *entry)
	}
	p.skipNode()
}

// namedMetadata reads !name = !{...}, once the nodes are known.
func (p *moduleParser) namedMetadata() {
	key := unescape(p.text)
	nodes := p.unit.Named[key]
	p.next()
	p.expect('=')
	p.expect('!')
	p.expect('{')
	for count := 0; p.more(count, '}'); count++ {
		nodes = append(nodes, p.nodeReference())
	}
	p.unit.Named[key] = nodes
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
		id := ir.MD(p.here())
		if p.unit.KeepText {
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
	p.next()
	return id
}

// metadataNode reads a tuple or a specialised node, appending its fields to buf.
func (p *parser) metadataNode(buf []ir.MDField) (node ir.MDNode) {
	p.enter()
	distinct := p.acceptWord("distinct")
	switch {
	case p.kind == tokMetaName:
		node = p.specialisedNode(buf)
	case p.accept('!'):
		node.Fields = p.tuple(buf)
	default:
		p.expected("metadata")
	}
	p.leave()
	node.Distinct = distinct
	return node
}

// tuple reads { operands }.
func (p *parser) tuple(fields []ir.MDField) []ir.MDField {
	p.expect('{')
	for count := 0; p.more(count, '}'); count++ {
		fields = append(fields, p.metadataOperand())
	}
	return fields
}

// metadataOperand reads a node, a string, a constant or null.
func (p *parser) metadataOperand() ir.MDField {
	switch start := p.pos; {
	case p.accept('!'):
		if p.kind == tokString {
			return ir.MDField{Kind: ir.MDString, Text: p.stringLiteral()}
		}
		p.seek(start)
	case p.kind == tokMetaID, p.kind == tokMetaName, p.isWord("distinct"):
	case p.acceptWord("null"):
		return ir.MDField{}
	default:
		return p.metadataConstant()
	}
	return ir.MDField{Kind: ir.MDRef, Node: p.nodeReference()}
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

// wrappedType reads the type of a value that metadata holds.
func (p *parser) wrappedType() ir.Type {
	pos := p.pos
	t := p.typ()
	if t == ir.Metadata || t == ir.Label {
		p.failAt(pos, "metadata cannot hold a value of type %s", p.show(t))
	}
	return t
}

// metadataConstant reads a type and a value. Only a debug record can follow a local value through
// rewrites, so here one becomes poison.
func (p *parser) metadataConstant() (field ir.MDField) {
	t := p.wrappedType()
	switch {
	case p.kind == tokInt && t.IsInt() && !t.IsVector() && t.Bits() <= 64 && p.number <= math.MaxInt64:
		field = build.NumberField(t, uint64(p.int64()))
	case t == ir.I1 && p.isWord("true"):
		field = build.NumberField(t, 1)
	case t == ir.I1 && p.isWord("false"), t == ir.Ptr && p.isWord("null"):
		field = build.NumberField(t, 0)
	case p.kind == tokGlobal:
		field = build.GlobalField(p.unit.Module, p.resolveGlobal(p.name(), t, p.pos).Global)
	case p.kind == tokLocal && p.body != nil:
		p.body.value(t)
		return build.ConstantField(p.f, p.f.Poison(t))
	default:
		if p.f == nil {
			p.f = new(ir.Func)
			p.f.Reset(p.unit.Module, nil)
		}
		return build.ConstantField(p.f, p.constant(t))
	}
	p.next()
	return field
}
