package ir

import (
	"iter"
	"slices"
)

// Debug records say what the source's variables hold. A record is not an instruction and its values
// are not uses, so no pass sees one unless it asks, and -g cannot change the code. (Records do add
// constants, so no decision may depend on NumValues or on the order of constants' handles.)
//
// A record stands before an instruction. When that is moved or erased the record stays where it was,
// and when a value is replaced or erased, [Func.Resolve] and [Func.Former] still find what it was. So a
// pass needs to think of records only when it
//   - takes a variable out of memory, or copies code: [Func.Records] and [Func.AddRecord];
//   - moves the rest of a block: [Func.MoveInstrs];
//   - does away with a block that is still run through, as if-conversion does: [Func.BlurRecords];
//   - leads an edge past a block that stays: edit.SkipRecords;
//   - changes in place the value that a node computes: [Func.Disown].

// RecordKind says what a [Record] tells of its subject.
type RecordKind uint8

// The kinds of record.
const (
	RecordValue   RecordKind = iota // from here on, the variable is the expression of the values
	RecordDeclare                   // the variable is always in memory, at the expression of the value
	RecordLabel                     // the label is here
	RecordStored                    // from here on, the variable is in memory at the value
	recordRemoved
)

// Fragment is a part of a variable, in bits. The zero value is all of it.
type Fragment struct{ Offset, Size uint32 }

// Record is a debug record.
type Record struct {
	Kind       RecordKind
	Subject    MD // the variable or label
	Expression MD
	// Fragment narrows the record to a part of what Expression describes, after a variable is split.
	Fragment Fragment
	Origin   Origin
	// Values are the expression's arguments, and none if the variable is unknown. Do not change them.
	Values []Value
}

// Assigns reports whether r says what its variable is from there on.
func (r *Record) Assigns() bool { return r.Kind == RecordValue || r.Kind == RecordStored }

// Unknown returns a record which says that what r assigns is not known.
func (r *Record) Unknown() Record {
	return Record{Subject: r.Subject, Expression: r.Expression, Fragment: r.Fragment, Origin: r.Origin}
}

// Remove takes a record that [Func.Records] gave out of its function.
func (r *Record) Remove() { *r = Record{Kind: recordRemoved} }

// recordIndex is 1 + a position in recordTable.entries; 0 ends a list.
type recordIndex uint32

type recordList struct{ first, last recordIndex }

type recordEntry struct {
	Record
	next recordIndex
}

// fate is what became of a value.
type fate struct {
	successor Value // what its users were given instead
	op        Op    // what it was until it was erased
	numArgs   uint8
	disowned  bool
}

type recordTable struct {
	entries []recordEntry
	values  []Value
	before  []recordList // by Value
	atEnd   []recordList // by Block: those that wait for a next instruction
	fates   []fate       // by Value

	imported []Value
}

func (t *recordTable) reset() {
	t.entries, t.values, t.before, t.atEnd, t.fates = t.entries[:0], t.values[:0], t.before[:0], t.atEnd[:0], t.fates[:0]
}

func take[I ~uint32](table []recordList, i I) (list recordList) {
	if int(i) < len(table) {
		list, table[i] = table[i], recordList{}
	}
	return list
}

func (t *recordTable) join(head, tail recordList) recordList {
	switch {
	case head.first == 0:
		return tail
	case tail.first == 0:
		return head
	}
	t.entries[head.last-1].next = tail.first
	return recordList{head.first, tail.last}
}

// listAt returns the records before the instruction at, or at the end of b if at is NoValue.
func (t *recordTable) listAt(b Block, at Value) *recordList {
	if at == NoValue {
		return entryOf(&t.atEnd, b)
	}
	return entryOf(&t.before, at)
}

func (t *recordTable) prepend(records recordList, b Block, at Value) {
	if records.first != 0 {
		list := t.listAt(b, at)
		*list = t.join(records, *list)
	}
}

// takeRecords puts the records that stand at a place before v, which is about to go there.
func (f *Func) takeRecords(v Value, b Block, at Value) {
	if f.nodes[v].Op != OpPhi {
		list := f.records.listAt(b, at)
		records := *list
		*list = recordList{}
		f.records.prepend(records, b, v)
	}
}

// HasRecords reports whether f has any debug records.
func (f *Func) HasRecords() bool { return len(f.records.entries) > 0 }

// AddRecord puts a record just before the instruction at, which is not a phi, or at the end of b if at is NoValue.
func (f *Func) AddRecord(r Record, b Block, at Value) {
	t := &f.records
	start := len(t.values)
	t.values = append(t.values, r.Values...)
	r.Values = t.values[start:len(t.values):len(t.values)]
	t.entries = append(WithRoom(t.entries, 1), recordEntry{Record: r})
	index, list := recordIndex(len(t.entries)), t.listAt(b, at)
	*list = t.join(*list, recordList{index, index})
}

// AddFirstRecord puts a record that has no values before all the others of b.
func (f *Func) AddFirstRecord(r Record, b Block) {
	t := &f.records
	t.entries = append(WithRoom(t.entries, 1), recordEntry{Record: r})
	t.prepend(recordList{recordIndex(len(t.entries)), recordIndex(len(t.entries))}, b, f.FirstNonPhi(b))
}

// Records yields the records that stand before v. A pointer is good until a record is added.
func (f *Func) Records(v Value) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		t := &f.records
		if int(v) >= len(t.before) {
			return
		}
		for i := t.before[v].first; i != 0; i = t.entries[i-1].next {
			if r := &t.entries[i-1].Record; r.Kind != recordRemoved && !yield(r) {
				return
			}
		}
	}
}

// MoveRecords moves the records that stand before v to just before at, or to the end of b if at is NoValue.
func (f *Func) MoveRecords(v Value, b Block, at Value) {
	f.records.prepend(take(f.records.before, v), b, at)
}

// ImportRecord returns a record of from, which may be f, with f's values. valueOf gives the one that stands
// for a node that is not erased, or NoValue. The result is good until the next call.
func (f *Func) ImportRecord(from *Func, r Record, valueOf func(Value) Value) Record {
	t := &f.records
	t.imported = t.imported[:0]
	for _, v := range r.Values {
		if v = f.importRecorded(from, v, valueOf, maxFormerDepth); v == NoValue {
			t.imported = t.imported[:0]
			break
		}
		t.imported = append(t.imported, v)
	}
	r.Values = t.imported
	return r
}

// importRecorded stands an erased node in for one that [Func.Former] still knows.
func (f *Func) importRecorded(from *Func, v Value, valueOf func(Value) Value, depth int) Value {
	if v = from.Resolve(v); v == NoValue {
		return NoValue
	} else if from.Op(v) != OpInvalid {
		return valueOf(v)
	}
	op, former := from.Former(v)
	if !canOutlive(op) || depth == 0 {
		return NoValue
	}
	var args [maxFormerArgs]Value
	for i, arg := range former {
		args[i] = f.importRecorded(from, arg, valueOf, depth-1)
	}
	return f.newErased(&Node{Op: op, Type: from.Type(v), Aux: from.nodes[v].Aux}, args[:len(former)])
}

// canOutlive reports whether a record may still be computed from an erased node with this opcode, in another function.
func canOutlive(op Op) bool { return op != OpInvalid && op != OpAlloca && !op.HasIndices() }

// Imagine returns a node that only records can use. Make it the successor of an erased one, with [Func.ReplaceUses].
func (f *Func) Imagine(op Op, t Type, args ...Value) Value {
	return f.newErased(&Node{Op: op, Type: t}, args)
}

// newErased returns a node that only [Func.Former] knows, or NoValue if an argument is that.
func (f *Func) newErased(n *Node, args []Value) Value {
	if slices.Contains(args, NoValue) {
		return NoValue
	}
	v := f.Reserve(n.Type)
	f.nodes[v].Aux, f.nodes[v].args = n.Aux, uint32(len(f.args))
	f.args, f.uses = append(f.args, args...), append(f.uses, make([]use, len(args))...)
	*entryOf(&f.records.fates, v) = fate{op: n.Op, numArgs: uint8(len(args))}
	return v
}

// BlurRecords moves the records of from to the start of to, where their variables become unknown:
// the code no longer shows whether from was run.
func (f *Func) BlurRecords(from, to Block) {
	if !f.HasRecords() {
		return
	}
	t := &f.records
	var all recordList
	for v := range f.Instrs(from) {
		all = t.join(all, take(t.before, v))
	}
	all = t.join(all, take(t.atEnd, from))
	for i := all.first; i != 0; i = t.entries[i-1].next {
		if r := &t.entries[i-1]; r.Assigns() {
			r.Record = r.Unknown()
		}
	}
	t.prepend(all, to, f.FirstNonPhi(to))
}

// Disown says that v no longer computes what records took it for.
func (f *Func) Disown(v Value) {
	if f.HasRecords() {
		entryOf(&f.records.fates, v).disowned = true
	}
}

// Resolve returns the node that stands for a record's value now, or NoValue. It is an erased one if
// nothing took its place, and need not dominate the record.
func (f *Func) Resolve(v Value) Value {
	fates := f.records.fates
	for int(v) < len(fates) {
		switch fate := fates[v]; {
		case f.Op(v) == OpParam && f.Op(fate.successor).IsLeafConstant(): // every call passes that
			return fate.successor
		case fate.disowned:
			return NoValue
		case fate.successor == NoValue || f.Op(v) != OpInvalid:
			return v
		default:
			v = fate.successor
		}
	}
	return v
}

// Former returns the opcode and arguments that an erased node had, if it was a small operation
// without effects. Its type and Aux are still in the node.
func (f *Func) Former(v Value) (Op, []Value) {
	if int(v) >= len(f.records.fates) {
		return OpInvalid, nil
	}
	fate, start := f.records.fates[v], f.nodes[v].args
	return fate.op, f.args[start : start+uint32(fate.numArgs)]
}

// Limits on the erased nodes that records may still refer to.
const (
	maxFormerArgs  = 4
	maxFormerDepth = 4
)

// remember keeps what Former needs of a node that is about to be erased.
func (f *Func) remember(v Value) {
	if n := &f.nodes[v]; n.Op.IsPure() && n.Op != OpPhi && n.numArgs <= maxFormerArgs {
		fate := entryOf(&f.records.fates, v)
		fate.op, fate.numArgs = n.Op, uint8(n.numArgs)
	}
}
