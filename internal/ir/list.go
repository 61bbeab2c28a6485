package ir

import "iter"

// The instructions of a block are a doubly linked list.

// Next returns the instruction after v in its block, or NoValue.
func (f *Func) Next(v Value) Value { return f.nodes[v].next }

// Prev returns the instruction before v in its block, or NoValue.
func (f *Func) Prev(v Value) Value { return f.nodes[v].prev }

// Instrs yields the instructions of b. The loop's body may erase or move the current one.
func (f *Func) Instrs(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := f.blocks[b].First; v != NoValue; {
			next := f.nodes[v].next
			if !yield(v) {
				return
			}
			v = next
		}
	}
}

// Phis yields the phis of b. The loop's body may erase the current one.
func (f *Func) Phis(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := f.blocks[b].First; f.nodes[v].Op == OpPhi; {
			next := f.nodes[v].next
			if !yield(v) {
				return
			}
			v = next
		}
	}
}

// Insert places v, which is in no block, in b before the instruction at, or last if at is NoValue.
// It goes after the debug records that stand there.
func (f *Func) Insert(v Value, b Block, at Value) {
	if f.HasRecords() {
		f.takeRecords(v, b, at)
	}
	block, n := &f.blocks[b], &f.nodes[v]
	n.Block, n.next = b, at
	if at == NoValue {
		n.prev, block.Last = block.Last, v
	} else {
		n.prev, f.nodes[at].prev = f.nodes[at].prev, v
	}
	if n.prev == NoValue {
		block.First = v
	} else {
		f.nodes[n.prev].next = v
	}
}

// Unlink takes v out of its block, so that it can be inserted elsewhere.
func (f *Func) Unlink(v Value) {
	n := &f.nodes[v]
	if f.HasRecords() {
		f.records.prepend(take(f.records.before, v), n.Block, n.next)
	}
	block := &f.blocks[n.Block]
	if n.prev == NoValue {
		block.First = n.next
	} else {
		f.nodes[n.prev].next = n.next
	}
	if n.next == NoValue {
		block.Last = n.prev
	} else {
		f.nodes[n.next].prev = n.prev
	}
	n.Block, n.prev, n.next = NoBlock, NoValue, NoValue
}

// MoveInstrs moves v and what follows it, with their debug records, to the end of another block.
func (f *Func) MoveInstrs(v Value, to Block) {
	f.records.prepend(take(f.records.atEnd, to), to, v)
	if v == NoValue {
		return
	}
	first := &f.nodes[v]
	source, target, last := &f.blocks[first.Block], &f.blocks[to], f.blocks[first.Block].Last
	source.Last = first.prev
	if first.prev == NoValue {
		source.First = NoValue
	} else {
		f.nodes[first.prev].next = NoValue
	}
	if first.prev = target.Last; first.prev == NoValue {
		target.First = v
	} else {
		f.nodes[first.prev].next = v
	}
	for target.Last = last; v != NoValue; v = f.nodes[v].next {
		f.nodes[v].Block = to
	}
}

// Erase deletes an instruction, whose users must be gone or about to go.
func (f *Func) Erase(v Value) {
	if f.HasRecords() {
		f.remember(v)
	}
	f.Unlink(v)
	f.SetArgs(v)
	f.nodes[v].Op = OpInvalid
}
