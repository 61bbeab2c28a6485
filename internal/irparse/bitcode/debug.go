package bitcode

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/di"
)

// location is the !dbg of an instruction, which bitcode writes in place.
type location struct {
	ir.Location
	atomGroup  uint32
	atomRank   uint8
	isImplicit bool
}

func (l *location) node(fields []ir.MDField) ir.MDNode {
	add := func(label di.Label, field ir.MDField) {
		field.Label = label
		if field.Int != 0 || field.Node != 0 {
			fields = append(fields, field)
		}
	}
	add(di.Line, ir.MDField{Kind: ir.MDInt, Int: int64(l.Line)})
	add(di.Column, ir.MDField{Kind: ir.MDInt, Int: int64(l.Column)})
	add(di.Scope, ir.MDField{Kind: ir.MDRef, Node: l.Scope})
	add(di.InlinedAt, ir.MDField{Kind: ir.MDRef, Node: l.InlinedAt})
	add(di.AtomGroup, ir.MDField{Kind: ir.MDInt, Int: int64(l.atomGroup)})
	add(di.AtomRank, ir.MDField{Kind: ir.MDInt, Int: int64(l.atomRank)})
	if l.isImplicit {
		add(di.IsImplicitCode, ir.MDField{Kind: ir.MDInt, Int: 1})
	}
	return ir.MDNode{Kind: di.KindLocation, Fields: fields}
}

// debugState is what reading one function's debug information needs.
type debugState struct {
	locations []location
	slots     []uint32 // by open addressing, 1 + an index into locations: equal ones share a handle, as in text
	latest    ir.MD

	// A call of llvm.dbg.* waits for its location, which comes after it.
	isPending bool
	record    build.Record
	values    []ir.Value
}

func (d *debugState) reset() {
	d.locations, d.slots, d.latest, d.isPending = d.locations[:0], d.slots[:0], 0, false
}

func (d *debugState) slot(l *location) *uint32 {
	const golden = 0x9e3779b97f4a7c15
	hash := ((uint64(l.Line)<<32|uint64(l.Column))*golden + uint64(l.Scope)<<32 + uint64(l.InlinedAt) + uint64(l.atomGroup)<<16) * golden
	for i := hash >> (64 - bits.TrailingZeros(uint(len(d.slots)))); ; i++ {
		if slot := &d.slots[i&uint64(len(d.slots)-1)]; *slot == 0 || d.locations[*slot-1] == *l {
			return slot
		}
	}
}

// intern returns the index of a location.
func (d *debugState) intern(l *location) uint32 {
	if 2*len(d.locations) >= len(d.slots) {
		d.slots = ir.Cleared(d.slots, max(4*len(d.slots), 64))
		for i := range d.locations {
			*d.slot(&d.locations[i]) = uint32(i + 1)
		}
	}
	slot := d.slot(l)
	if *slot == 0 {
		d.locations = append(d.locations, *l)
		*slot = uint32(len(d.locations))
	}
	return *slot - 1
}

func (r *bodyReader) location() {
	c := &r.cursor
	l := location{Location: ir.Location{Line: uint32(r.next()), Column: uint32(r.next()), Scope: r.node(c, r.next()-1), InlinedAt: r.optionalNode(c, r.next())}}
	l.isImplicit, l.atomGroup, l.atomRank = r.optional() != 0, uint32(min(r.optional(), math.MaxUint32)), uint8(r.optional())
	r.debug.latest = ir.MD(r.function.start) + ir.MD(len(r.own.entries)) + ir.MD(r.debug.intern(&l))
	if r.debug.latest.Pos() >= r.function.end {
		r.fail("a function has more locations than fit in it")
	}
	r.setLocation(r.debug.latest)
}

func (r *bodyReader) setLocation(id ir.MD) {
	if len(r.instrs) == 0 {
		r.fail("a location has no instruction")
	}
	r.b.Sites[r.b.Origin].Loc = id
}

// debugRecord reads a record, which comes after the instruction that it stands before.
func (r *bodyReader) debugRecord() {
	c := &r.cursor
	if len(r.instrs) == 0 || r.debug.isPending {
		r.fail("a debug record has no instruction")
	}
	record := build.Record{Site: ir.Site{Pos: r.pos, Loc: r.node(c, r.next())}, Subject: r.node(c, r.next())}
	r.args = r.args[:0]
	switch r.code {
	case labelDebugRecord:
		record.Form = build.LabelRecord
	case simpleDebugRecord:
		record.Expression = r.node(c, r.next())
		r.args = append(r.args, r.operand())
	default:
		record.Expression = r.node(c, r.next())
		r.args = r.recordValues(r.args, r.next())
	}
	switch r.code {
	case declareDebugRecord:
		record.Form = build.DeclareRecord
	case assignDebugRecord:
		record.Form, record.Assignment, record.AddressSteps = build.AssignRecord, r.node(c, r.next()), r.node(c, r.next())
		record.Address = r.recordAddress(r.next())
	}
	r.b.RecordBeforeCurrent(&record, r.args)
}

// recordValues appends the value or the list of values with a number. Any other metadata stands for none.
func (r *bodyReader) recordValues(values []ir.Value, id uint64) []ir.Value {
	switch e, s, _ := r.lookup(&r.cursor, id); e.code {
	case valueRecord:
		values = append(values, r.value(uint64(e.b), ir.Type(e.a)))
	case argListRecord:
		s.decode(&r.inner, e)
		r.maker.spend(len(r.inner.ops))
		for _, member := range r.inner.ops {
			if e, _, _ = r.lookup(&r.inner, member); e.code != valueRecord {
				r.inner.fail("a list of values holds something else")
			}
			values = append(values, r.value(uint64(e.b), ir.Type(e.a)))
		}
	}
	return values
}

func (r *bodyReader) recordAddress(id uint64) ir.Value {
	var room [1]ir.Value
	if values := r.recordValues(room[:0], id); len(values) == 1 {
		return values[0]
	}
	return ir.NoValue
}

// debugCall reads the arguments of a call of llvm.dbg.*.
func (r *bodyReader) debugCall(callee string, function *ir.Composite) {
	d, c := &r.debug, &r.cursor
	form, known := build.RecordCalled(callee)
	d.isPending, d.record, d.values = true, build.Record{Form: form}, d.values[:0]
	r.bundles.reset()
	if function.Elem != ir.Void {
		r.fail("a call of %s has a result", callee)
	}
	if !known || slices.ContainsFunc(function.Fields, func(t ir.Type) bool { return t != ir.Metadata }) {
		return // one from before LLVM 6 is dropped
	}
	if form != build.LabelRecord {
		d.values = r.recordValues(d.values, r.id())
	}
	d.record.Subject = r.view.operand(c, r.id()+1).Node
	if r.left() > 0 {
		d.record.Expression = r.view.operand(c, r.id()+1).Node
	}
	if form == build.AssignRecord {
		d.record.Assignment, d.record.Address, d.record.AddressSteps = r.node(c, r.id()), r.recordAddress(r.id()), r.node(c, r.id())
	}
}

func (r *bodyReader) finishDebugCall() {
	r.b.RecordCurrent(&r.debug.record, r.debug.values)
	r.debug.isPending = false
}
