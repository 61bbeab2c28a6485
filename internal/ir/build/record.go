package build

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// RecordForm is the way in which a debug record is written.
type RecordForm uint8

// The forms.
const (
	ValueRecord RecordForm = iota
	DeclareRecord
	LabelRecord
	AssignRecord
	AddressRecord // llvm.dbg.addr, which becomes an unknown value
)

// RecordNamed returns the form of #dbg_name.
func RecordNamed(name string) (RecordForm, bool) {
	switch name {
	case "value", "declare_value":
		return ValueRecord, true
	case "declare":
		return DeclareRecord, true
	case "label":
		return LabelRecord, true
	case "assign":
		return AssignRecord, true
	}
	return AddressRecord, name == "addr"
}

// RecordCalled returns the form of record that a call of llvm.dbg.* stands for.
func RecordCalled(callee string) (RecordForm, bool) {
	name, _, _ := strings.Cut(strings.TrimPrefix(callee, "llvm.dbg."), ".")
	return RecordNamed(name)
}

// Record is a debug record as it was written.
type Record struct {
	Form                     RecordForm
	Site                     ir.Site
	Subject, Expression      ir.MD
	Assignment, AddressSteps ir.MD    // of an assign: its DIAssignID, and the expression of its address
	Address                  ir.Value // likewise, or NoValue
}

// pendingRecord waits for the end of the function, so that instructions get the same origins with
// and without debug information.
type pendingRecord struct {
	Record
	block      ir.Block
	after      ir.Value // or NoValue at the start of the block
	start, end int      // of its values in Builder.recordValues
}

// Record adds a debug record after the latest instruction.
func (b *Builder) Record(r *Record, values []ir.Value) { b.recordAfter(b.Block(b.At).Last, r, values) }

// RecordBeforeCurrent adds a debug record before the current instruction, which is already built.
func (b *Builder) RecordBeforeCurrent(r *Record, values []ir.Value) {
	after := b.Block(b.At).Last
	if after != ir.NoValue && b.Node(after).Origin == b.Origin {
		after = b.Prev(after)
	}
	b.recordAfter(after, r, values)
}

// RecordCurrent turns the current instruction, a call of llvm.dbg.* that is not built, into a record.
func (b *Builder) RecordCurrent(r *Record, values []ir.Value) {
	r.Site = b.Sites[b.Origin]
	b.Record(r, values)
	b.Sites, b.Origin = b.Sites[:b.Origin], b.Origin-1
}

func (b *Builder) recordAfter(after ir.Value, r *Record, values []ir.Value) {
	if r.Subject == 0 || r.Site.Loc == 0 || r.Expression == 0 && r.Form != LabelRecord {
		return // LLVM, too, drops debug information that is broken
	}
	start := len(b.recordValues)
	if r.Form != AddressRecord {
		b.recordValues = append(b.recordValues, values...)
	}
	b.records = append(b.records, pendingRecord{*r, b.At, after, start, len(b.recordValues)})
}

func (b *Builder) placeRecords() {
	homes := b.findHomes()
	for i := range b.records {
		r := &b.records[i]
		record := ir.Record{Subject: r.Subject, Expression: r.Expression, Values: b.recordValues[r.start:r.end]}
		switch r.Form {
		case DeclareRecord:
			record.Kind = ir.RecordDeclare
		case LabelRecord:
			record.Kind = ir.RecordLabel
		}
		var own *home
		if r.Form == AssignRecord && homes != nil {
			own = homes[b.variableOf(r)]
			if b.isStored(r) {
				record.Kind, record.Values = ir.RecordStored, []ir.Value{r.Address}
			}
			if p, _ := b.partOf(r.Expression); own != nil && own.first != r && !own.strays(p) {
				continue
			}
		}
		for i, v := range record.Values {
			record.Values[i] = b.defined(v)
		}
		if slices.ContainsFunc(record.Values, func(v ir.Value) bool { return IsOldExpression(b.Func, v) }) {
			record.Values = nil
		}
		before := b.Next(r.after)
		if r.after == ir.NoValue || b.Op(r.after) == ir.OpPhi {
			before = b.FirstNonPhi(r.block)
		}
		if before == ir.NoValue {
			continue
		}
		record.Origin = b.NewSite(r.Site)
		if own != nil && own.first == r {
			b.declareHome(own, record, before)
		} else {
			b.AddRecord(record, r.block, before)
		}
	}
}
