package sdag

import "github.com/gollc/gollc/internal/ir"

// Debug records add no nodes to the DAG, where even an unused one might change the code. The DAG has only a
// marker for each, which rewrites keep in its place; its values are looked up once selection is done.

// placeRecords marks the place of the records that stand before a source instruction.
func (b *Builder) placeRecords(v ir.Value) {
	for r := range b.src.Records(v) {
		b.AddRecord(ir.Record{Subject: ir.MD(len(b.records))}, b.out.At, ir.NoValue)
		b.records = append(b.records, r)
	}
}

// SourceRecord returns the record of the source function that a record of the DAG stands for.
func (b *Builder) SourceRecord(marker *ir.Record) *ir.Record { return b.records[marker.Subject] }

// Parts returns the nodes that were made for a source scalar or vector, if any. Rewrites may have erased them since.
func (b *Builder) Parts(v ir.Value) []ir.Value {
	if int(v) >= len(b.vals) || b.vals[v].typ == ir.Void || b.src.Type(v).IsComposite() {
		return nil
	}
	if b.src.Op(v) == ir.OpInsertElement && b.src.HasOneUse(v) && b.src.Op(b.src.FirstUser(v)) == ir.OpInsertElement {
		return nil // see editable
	}
	if _, inPieces := b.copyOf(v); inPieces {
		return nil
	}
	return b.partsOf(b.vals[v])
}

// numInstrs sizes a table that forgets. Unlike NumValues, it does not count what only records use.
func numInstrs(f *ir.Func) (count int) {
	for v := range ir.Value(f.NumValues()) {
		if !f.IsConstant(v) {
			count++
		}
	}
	return count
}
