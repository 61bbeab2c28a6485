package text

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// debugRecord reads #dbg_kind(...).
func (r *bodyReader) debugRecord() {
	name, ok := strings.CutPrefix(r.text, "dbg_")
	form, known := build.RecordNamed(name)
	if !ok || !known || form == build.AddressRecord {
		r.expected("a debug record, such as #dbg_value")
	}
	record := build.Record{Form: form, Site: ir.Site{Pos: r.here()}}
	r.next()
	r.recordOperands(&record, false)
	r.expect(',')
	record.Site.Loc = r.nodeReference()
	r.expect(')')
	r.b.Record(&record, r.popValues(0))
}

// debugCall reads the rest of a call of llvm.dbg.name, with its attachments.
func (r *bodyReader) debugCall(callee string) {
	form, known := build.RecordCalled(callee)
	record := build.Record{Form: form}
	if known {
		r.recordOperands(&record, true)
		r.expect(')')
	} else {
		r.skipBrackets()
	}
	r.funcAttrs()
	r.attachments(ir.NoValue)
	r.b.RecordCurrent(&record, r.popValues(0))
}

// recordOperands reads from the bracket up to the location, and pushes the record's values.
// In a call, each operand has the type metadata.
func (r *bodyReader) recordOperands(record *build.Record, inCall bool) {
	operand := func(after tokenKind) {
		r.expect(after)
		if inCall && after == ',' && r.acceptWord("i64") { // llvm.dbg.value once took an offset
			if !r.f.IsZero(r.constant(ir.I64)) {
				record.Form = build.AddressRecord
			}
			r.expect(',')
		}
		if inCall {
			r.expectWord("metadata")
		}
	}
	operand('(')
	if record.Form == build.LabelRecord {
		record.Subject = r.metadataOperand().Node
		return
	}
	r.recordValues()
	operand(',')
	record.Subject = r.metadataOperand().Node
	if inCall && r.kind == ')' { // from before expressions
		return
	}
	operand(',')
	record.Expression = r.metadataOperand().Node
	if record.Form == build.AssignRecord {
		operand(',')
		record.Assignment = r.metadataOperand().Node
		operand(',')
		base := len(r.values)
		r.recordValues()
		if len(r.popValues(base)) == 1 {
			record.Address = r.values[:base+1][base]
		}
		operand(',')
		record.AddressSteps = r.metadataOperand().Node
	}
}

// recordValues pushes a value or those of a list. Any other metadata stands for none.
func (r *bodyReader) recordValues() {
	switch {
	case r.kind == tokMetaName && r.text == "DIArgList":
		r.next()
		r.expect('(')
		for count := 0; r.more(count, ')'); count++ {
			r.push(r.value(r.wrappedType()))
		}
	case r.kind == '!' || r.kind == tokMetaName || r.kind == tokMetaID:
		r.metadataOperand()
	default:
		r.push(r.value(r.wrappedType()))
	}
}
