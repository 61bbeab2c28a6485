package ir

import "iter"

// Func is the body of one function. Call [Func.Reset] before the first use.
//
// Nodes live in a slice that grows: a *Node or an argument slice obtained before a node is
// added may still be read afterwards, but must not be written through.
type Func struct {
	Module *Module
	Global *Global
	Params []Value
	Order  []Block  // the live blocks in source order; the first is the entry
	Sites  []Site   // indexed by Origin
	Scopes []string // the named synchronisation scopes, from Scope 1
	Notes  FuncNotes

	nodes  []Node
	args   []Value
	uses   []use // parallel to args
	blocks []BlockData
	names  []string // by Value; empty unless the reader keeps names
	edits  uint64   // of blocks and edges, over all the bodies that f has held
	seen   [FirstTargetOp]bool

	constants  constantTable
	words      []uint64
	indices    []int32
	texts      []string
	calls      []Call
	paramAttrs []ParamAttrs
	asms       []InlineAsm
	records    recordTable
	facts      factTable
}

// Reset empties f, keeping its memory, to hold the body of g. For the module's constants g is nil.
func (f *Func) Reset(m *Module, g *Global) {
	f.Module, f.Global = m, g
	f.Params, f.Order, f.Scopes = f.Params[:0], f.Order[:0], f.Scopes[:0]
	f.Sites = append(f.Sites[:0], Site{})
	if g != nil {
		f.Sites[0].Pos = g.Pos
	}
	// Index 0 of each table stands for "none".
	f.nodes = append(f.nodes[:0], Node{})
	f.args = append(f.args[:0], NoValue)
	f.uses = append(f.uses[:0], use{})
	f.blocks = f.blocks[:0]
	f.NewBlock()
	f.names, f.words, f.indices, f.texts = f.names[:0], f.words[:0], f.indices[:0], f.texts[:0]
	f.calls, f.paramAttrs, f.asms = f.calls[:0], f.paramAttrs[:0], f.asms[:0]
	f.constants.reset()
	f.records.reset()
	f.facts.reset()
	f.Notes = FuncNotes{}
	clear(f.seen[:])
}

// NumValues returns the size of a table indexed by Value.
func (f *Func) NumValues() int { return len(f.nodes) }

// Node returns the node that v names.
func (f *Func) Node(v Value) *Node { return &f.nodes[v] }

// Op returns v's opcode.
func (f *Func) Op(v Value) Op { return f.nodes[v].Op }

// Type returns v's type.
func (f *Func) Type(v Value) Type { return f.nodes[v].Type }

// Args returns v's arguments. Change them only with [Func.SetArg] and its kin.
func (f *Func) Args(v Value) []Value {
	n := &f.nodes[v]
	return f.args[n.args : n.args+n.numArgs : n.args+n.numArgs]
}

// Arg returns v's i-th argument.
func (f *Func) Arg(v Value, i int) Value { return f.args[int(f.nodes[v].args)+i] }

// MayContain reports whether a node was ever created with one of these opcodes, so that a pass
// can skip a function without walking it. It does not see an opcode changed in place.
func (f *Func) MayContain(ops ...Op) bool {
	for _, op := range ops {
		if f.seen[op] {
			return true
		}
	}
	return false
}

// NewSite records the place of an input instruction.
func (f *Func) NewSite(site Site) Origin {
	f.Sites = append(f.Sites, site)
	return Origin(len(f.Sites) - 1)
}

// NewNode returns a node in no block: a constant expression, or an instruction yet to be placed.
func (f *Func) NewNode(op Op, t Type, aux uint64, args ...Value) Value {
	v := Value(len(f.nodes))
	if len(f.nodes) == cap(f.nodes) {
		f.Expect(1)
	}
	f.nodes = f.nodes[:v+1]
	n := &f.nodes[v]
	*n = Node{}
	n.Op, n.Type, n.Aux = op, t, aux
	f.noteOp(op)
	if len(args) > 0 {
		f.giveArgs(v, args)
	}
	return v
}

func (f *Func) noteOp(op Op) {
	if op < FirstTargetOp {
		f.seen[op] = true
	}
}

// Reserve returns a node that can be used before [Func.Define] says what it is.
func (f *Func) Reserve(t Type) Value {
	f.nodes = append(WithRoom(f.nodes, 1), Node{Type: t})
	return Value(len(f.nodes) - 1)
}

// Expect makes room for n more nodes.
func (f *Func) Expect(n int) { f.nodes = WithRoom(f.nodes, n) }

// Define gives v an opcode and arguments, in place of any that it had.
func (f *Func) Define(v Value, op Op, aux uint64, args ...Value) {
	n := &f.nodes[v]
	n.Op, n.Aux = op, aux
	f.noteOp(op)
	f.SetArgs(v, args...)
}

// NewParam adds a parameter. The entry block must exist.
func (f *Func) NewParam(t Type) Value {
	v := f.NewNode(OpParam, t, uint64(len(f.Params)))
	f.nodes[v].Block = f.Entry()
	f.Params = append(f.Params, v)
	return v
}

// Name returns v's name without the %, or "" if it has none.
func (f *Func) Name(v Value) string {
	if int(v) < len(f.names) {
		return f.names[v]
	}
	return ""
}

// SetName names v. The printer makes names unique.
func (f *Func) SetName(v Value, name string) {
	if missing := int(v) + 1 - len(f.names); missing > 0 {
		if name == "" {
			return
		}
		f.names = append(f.names, make([]string, missing)...)
	}
	f.names[v] = name
}

// AddIndices stores a shuffle mask or a list of indices and returns the Aux that refers to it.
func (f *Func) AddIndices(indices []int32) uint64 {
	aux := window(len(f.indices), len(indices))
	f.indices = append(f.indices, indices...)
	return aux
}

// Indices returns the mask of a shuffle, the path of an extractvalue or insertvalue, or the
// entries of a jump table. Do not change them.
func (f *Func) Indices(v Value) []int32 { return inWindow(f.indices, f.nodes[v].Aux) }

func window(start, length int) uint64 { return uint64(start)<<32 | uint64(length) }

func inWindow[T any](pool []T, aux uint64) []T {
	start, length := aux>>32, aux&(1<<32-1)
	return pool[start : start+length : start+length]
}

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
	f.link(v, b, at)
}

// takeRecords puts the records that stand at a place before v, which is about to go there.
func (f *Func) takeRecords(v Value, b Block, at Value) {
	if f.nodes[v].Op != OpPhi {
		var records recordList
		list := f.records.listAt(b, at)
		records, *list = *list, records
		f.records.prepend(records, b, v)
	}
}

func (f *Func) link(v Value, b Block, at Value) {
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
	if n := &f.nodes[v]; f.HasRecords() {
		f.records.prepend(take(f.records.before, v), n.Block, n.next)
	}
	f.unlink(v)
}

func (f *Func) unlink(v Value) {
	n := &f.nodes[v]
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
