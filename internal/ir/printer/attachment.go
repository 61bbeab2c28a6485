package printer

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
)

// facts lists the metadata of an instruction that a pass has made or changed. It leaves out what
// LLVM's metadata cannot say.
func (p *Printer) facts(v ir.Value) (list []ir.Attachment) {
	facts, t := p.f.Facts(v), p.f.Type(v)
	add := func(kind string, node ir.MD) { list = append(list, ir.Attachment{Kind: kind, Node: node}) }
	if !facts.Speculated {
		add("tbaa", facts.TBAA)
		if facts.Instance == 0 {
			add("alias.scope", facts.Scopes)
			add("noalias", facts.NoAlias)
		}
	}
	add("llvm.access.group", facts.Groups)
	if !facts.Range.IsAll() {
		add("range", p.numbers(t.Elem(), facts.Range.Lo, facts.Range.Hi))
	}
	if facts.NonNull {
		add("nonnull", p.numbers(ir.Void))
	}
	if facts.Align != 0 {
		add("align", p.numbers(ir.I64, facts.Align.Bytes()))
	}
	if facts.Dereferenceable != 0 && facts.OrNull {
		add("dereferenceable_or_null", p.numbers(ir.I64, uint64(facts.Dereferenceable)))
	} else if facts.Dereferenceable != 0 {
		add("dereferenceable", p.numbers(ir.I64, uint64(facts.Dereferenceable)))
	}
	if facts.NoUndef {
		add("noundef", p.numbers(ir.Void))
	}
	if facts.Unpredictable {
		add("unpredictable", p.numbers(ir.Void))
	}
	return list
}

// numbers returns a new tuple of constants.
func (p *Printer) numbers(t ir.Type, numbers ...uint64) ir.MD {
	var fields []ir.MDField
	for _, n := range numbers {
		fields = append(fields, ir.MDField{Kind: ir.MDInt, Type: t, Int: int64(n)})
	}
	return p.newNode(ir.MDNode{Fields: fields})
}

// attachments writes the metadata that follows an instruction.
func (p *Printer) attachments(v ir.Value) {
	n := p.f.Node(v)
	list := slices.Clone(p.notes(v).Attachments)
	if len(list) == 0 && p.f.HasFacts(v) {
		list = p.facts(v)
	}
	if n.Op.IsTerminator() {
		i := slices.IndexFunc(list, func(a ir.Attachment) bool { return a.Kind == "prof" })
		if i < 0 {
			i, list = len(list), append(list, ir.Attachment{Kind: "prof"})
		}
		list[i].Node = p.weights(list[i].Node, p.f.Block(n.Block).Succs)
		list = append(list, ir.Attachment{Kind: "llvm.loop", Node: p.loop(p.f.Sites[n.Origin])})
	}
	p.attachment(", ", ir.Attachment{Kind: "dbg", Node: p.location(n.Origin)})
	if p.f.Facts(v).Instance != 0 && !p.declaresScopes { // they would seem to hold throughout the function
		list = slices.DeleteFunc(list, func(a ir.Attachment) bool { return a.Kind == "alias.scope" || a.Kind == "noalias" })
	}
	for _, a := range sorted(list) {
		p.attachment(", ", a)
	}
}

// sorted puts attachments in an order that does not depend on the input's form.
func sorted(list []ir.Attachment) []ir.Attachment {
	slices.SortStableFunc(list, func(a, b ir.Attachment) int {
		return cmp.Or(cmp.Compare(attr.KindRank(a.Kind), attr.KindRank(b.Kind)), cmp.Compare(a.Kind, b.Kind))
	})
	return list
}

func (p *Printer) attachment(separator string, a ir.Attachment) {
	if a.Node != 0 {
		p.put(separator)
		p.metadataName(a.Kind)
		p.reference(" ", a.Node)
	}
}

// weights returns a terminator's !prof: the node that it came with, if any, unless its edges have changed.
func (p *Printer) weights(node ir.MD, succs []ir.Edge) ir.MD {
	fields := p.module.Meta.Node(node, nil).Fields
	if len(fields) > 0 && fields[0].Text != "branch_weights" {
		return node
	}
	fields = slices.DeleteFunc(fields, func(field ir.MDField) bool { return field.Kind != ir.MDInt })
	unchanged := slices.EqualFunc(fields, succs, func(field ir.MDField, e ir.Edge) bool { return uint32(field.Int) == e.Weight-1 })
	switch {
	case unchanged, len(fields) == 1 && len(succs) == 2 && succs[0].Weight == 0: // an invoke's count of calls
		return node
	case len(succs) < 2 || succs[0].Weight == 0:
		return 0
	}
	fields = []ir.MDField{{Kind: ir.MDString, Text: "branch_weights"}}
	for _, e := range succs {
		fields = append(fields, ir.MDField{Kind: ir.MDInt, Type: ir.I32, Int: int64(max(e.Weight, 1) - 1)})
	}
	return p.newNode(ir.MDNode{Fields: fields})
}
