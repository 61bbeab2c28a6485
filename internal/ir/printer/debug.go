package printer

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
)

// maxInlinedAt bounds a chain of locations, which in damaged input may be a cycle.
const maxInlinedAt = 1 << 16

// newNode returns the handle of a node that the input does not have.
func (p *Printer) newNode(node ir.MDNode) ir.MD {
	p.body.made = append(p.body.made, node)
	return made | ir.MD(len(p.body.made)-1)
}

// inlinedCopy is a node of a callee, as it stands after a call was inlined. Node 0 is the call's own location.
type inlinedCopy struct {
	node ir.MD
	call ir.Origin
}

// location returns the DILocation of a site, or 0. It spells out what gollc has inlined.
func (p *Printer) location(origin ir.Origin) ir.MD {
	var calls []ir.Origin
	for call := p.f.Sites[origin].InlinedAt; call != 0; call = p.f.Sites[call].InlinedAt {
		if _, known := p.inlined[inlinedCopy{0, call}]; known {
			break
		}
		calls = append(calls, call)
	}
	for _, call := range slices.Backward(calls) {
		p.inlined[inlinedCopy{0, call}] = p.siteLocation(p.f.Sites[call], true)
	}
	return p.siteLocation(p.f.Sites[origin], false)
}

// siteLocation needs the location of the call that brought the site here to be known.
func (p *Printer) siteLocation(site ir.Site, distinct bool) ir.MD {
	inlinedAt := p.inlined[inlinedCopy{0, site.InlinedAt}]
	switch {
	case site.InlinedAt != 0 && inlinedAt == 0: // the caller has no debug information
		return 0
	case site.Loc == 0 && site.InlinedAt != 0: // the callee has none
		return inlinedAt
	case site.Loc == 0, site.InlinedAt == 0 && !site.NoLine && !distinct:
		return site.Loc
	}
	location := p.module.Meta.Location(site.Loc)
	if site.NoLine {
		location.Line, location.Column = 0, 0
	}
	if site.InlinedAt != 0 {
		location.InlinedAt = p.copyChain(location.InlinedAt, site.InlinedAt)
	}
	return p.newLocation(location, distinct)
}

// copyChain returns a copy of a chain of inlinedAt that goes on to the location of a call.
func (p *Printer) copyChain(first ir.MD, call ir.Origin) ir.MD {
	var chain []ir.MD
	last := first
	for ; last != 0 && p.inlined[inlinedCopy{last, call}] == 0; last = p.module.Meta.Location(last).InlinedAt {
		chain = append(chain, last)
		if len(chain) > maxInlinedAt {
			panic(p.f.Errorf(call, "a chain of inlinedAt is longer than %d", maxInlinedAt))
		}
	}
	copied := p.inlined[inlinedCopy{last, call}]
	for _, id := range slices.Backward(chain) {
		location := p.module.Meta.Location(id)
		location.InlinedAt = copied
		copied = p.newLocation(location, true)
		p.inlined[inlinedCopy{id, call}] = copied
	}
	return copied
}

func (p *Printer) newLocation(l ir.Location, distinct bool) ir.MD {
	fields := []ir.MDField{
		{Label: di.Line, Kind: ir.MDInt, Int: int64(l.Line)}, {Label: di.Column, Kind: ir.MDInt, Int: int64(l.Column)},
		{Label: di.Scope, Kind: ir.MDRef, Node: l.Scope}, {Label: di.InlinedAt, Kind: ir.MDRef, Node: l.InlinedAt},
	}
	fields = slices.DeleteFunc(fields, func(field ir.MDField) bool { return field.Int == 0 && field.Node == 0 })
	return p.newNode(ir.MDNode{Kind: di.KindLocation, Distinct: distinct, Fields: fields})
}

// loop returns the properties of the loop that a branch closes, or 0. Those of an inlined one lose
// their locations, which belong to another function.
func (p *Printer) loop(site ir.Site) ir.MD {
	if site.Loop == 0 || site.InlinedAt == 0 {
		return site.Loop
	}
	key := inlinedCopy{site.Loop, site.InlinedAt}
	if p.inlined[key] == 0 {
		node := p.module.Meta.Node(site.Loop, nil)
		node.Fields = slices.DeleteFunc(node.Fields, func(field ir.MDField) bool {
			return p.module.Meta.Node(field.Node, nil).Kind == di.KindLocation
		})
		p.inlined[key] = p.newNode(node)
		if len(node.Fields) > 0 && node.Fields[0].Node == site.Loop {
			node.Fields[0].Node = p.inlined[key]
		}
	}
	return p.inlined[key]
}

// records writes the debug records that stand before v.
func (p *Printer) records(v ir.Value) {
	for r := range p.f.Records(v) {
		location := p.location(r.Origin)
		if location == 0 || p.f.Sites[r.Origin].Loc == 0 {
			continue
		}
		p.put("    #dbg_", [...]string{ir.RecordValue: "value", ir.RecordStored: "value", ir.RecordDeclare: "declare", ir.RecordLabel: "label"}[r.Kind], "(")
		if r.Kind == ir.RecordLabel {
			p.reference("", r.Subject)
		} else {
			p.variableRecord(r)
		}
		p.reference(", ", location)
		p.put(")\n")
	}
}

func (p *Printer) variableRecord(r *ir.Record) {
	steps := p.module.Meta.Node(r.Expression, nil).Fields
	fragment, arguments := r.Fragment, 0
	for i, op := 0, int64(0); i < len(steps); i += 1 + di.OperandCount(op) {
		switch op = steps[i].Int; {
		case op == di.OpArg && i+1 < len(steps):
			arguments = max(arguments, 1+int(uint16(steps[i+1].Int)))
		case op == di.OpFragment && i+2 < len(steps) && fragment.Size != 0:
			fragment.Offset, steps = fragment.Offset+uint32(steps[i+1].Int), steps[:i]
		}
	}
	value := func(i int) { p.recordValue(r, i) }
	if arguments > 0 || len(r.Values) > 1 {
		p.list("!DIArgList(", max(arguments, len(r.Values)), value, ")")
	} else {
		value(0)
	}
	p.reference(", ", r.Subject)
	if fragment.Size == 0 && r.Kind != ir.RecordStored {
		p.reference(", ", r.Expression)
		return
	}
	const deref = 0x06
	if r.Kind == ir.RecordStored {
		steps = append([]ir.MDField{{Int: deref}}, steps...)
	}
	if fragment.Size != 0 {
		steps = append(steps, ir.MDField{Int: di.OpFragment}, ir.MDField{Int: int64(fragment.Offset)}, ir.MDField{Int: int64(fragment.Size)})
	}
	p.reference(", ", p.newNode(ir.MDNode{Kind: di.KindExpression, Fields: steps}))
}

// recordValue writes what has become of the i-th value of a record.
func (p *Printer) recordValue(r *ir.Record, i int) {
	t := ir.Ptr
	if i < len(r.Values) {
		v := p.f.Resolve(r.Values[i])
		if p.f.Op(v) != ir.OpInvalid && (p.f.IsConstant(v) || p.names.values[v] != localName{}) {
			p.typed(v)
			return
		}
		t = p.f.Type(r.Values[i])
	}
	p.typ(t)
	p.put(" poison")
}
