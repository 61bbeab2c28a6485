package irparse

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// debugRecord collects the pieces of an [ir.DebugRecord].
type debugRecord struct {
	active  bool // locals in the metadata being read belong to the record
	pending bool // it came from a call, and waits for that call's !dbg
	text    []string
	values  []ir.Value
}

// recordArity returns how many operands a kind of record has before its location, or 0.
func recordArity(kind string) int {
	switch kind {
	case "label":
		return 1
	case "value", "declare", "declare_value":
		return 3
	case "assign":
		return 6
	}
	return 0
}

// debugRecord reads #dbg_kind(...).
func (r *BodyReader) debugRecord() {
	kind, ok := strings.CutPrefix(r.text, "dbg_")
	if !ok || recordArity(kind) == 0 {
		r.expected("a debug record, such as #dbg_value")
	}
	pos := r.pos
	if r.next(); !r.unit.keepText {
		r.skipBrackets()
		return
	}
	if count := r.recordOperands(kind, false); count != recordArity(kind)+1 {
		r.failAt(pos, "#dbg_%s takes %d operands, not %d", kind, recordArity(kind)+1, count)
	}
	r.b.Record(append(r.record.text, string(r.printed)+")"), r.record.values)
}

// oldDebugRecord reads the rest of a call of llvm.dbg.kind. One that has no modern form is dropped.
func (r *BodyReader) oldDebugRecord(callee string) {
	if kind := strings.TrimPrefix(callee, "llvm.dbg."); r.unit.keepText && recordArity(kind) > 0 {
		r.record.pending = r.recordOperands(kind, true) == recordArity(kind)
		r.record.text = append(r.record.text, string(r.printed))
	} else {
		r.skipBrackets()
	}
	r.funcAttrs()
}

func (r *BodyReader) finishOldRecord() {
	text := r.record.text
	text[len(text)-1] += ", " + r.f.Module.Meta.Spelling(r.f.Sites[r.b.Origin].Loc) + ")"
	r.b.Record(text, r.record.values)
	r.record.pending = false
}

// recordOperands reads a record's operands and returns their number, or 0 if they have no modern
// form. The last piece of text is left in r.printed.
func (r *BodyReader) recordOperands(kind string, typed bool) (count int) {
	r.record = debugRecord{active: true}
	hasOffset := false
	r.spell(func() {
		r.print("#dbg_" + kind + "(")
		for r.expect('('); r.more(count, ')'); count++ {
			if typed && count == 1 && r.acceptWord("i64") { // llvm.dbg.value once took an offset
				hasOffset = !r.f.IsZero(r.constant(ir.I64))
				r.expect(',')
			}
			if typed {
				r.expectWord("metadata")
			}
			if count > 0 {
				r.print(", ")
			}
			r.metadataValue(false)
		}
	})
	if r.record.active = false; hasOffset {
		return 0
	}
	return count
}

// localInMetadata reads a local of type t. Only a debug record can follow it through rewrites.
func (r *BodyReader) localInMetadata(t ir.Type) {
	v := r.value(t)
	if !r.record.active {
		r.printed = printer.AppendConstant(r.printed, r.f, r.f.Poison(t))
		return
	}
	r.record.text, r.record.values = append(r.record.text, string(r.printed)), append(r.record.values, v)
	r.printed = r.printed[:0]
}
