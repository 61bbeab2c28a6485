package ir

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

// ExpectBody makes room for about so many more nodes and blocks. Pools that grow by doubling would leave
// as much again behind as garbage.
func (f *Func) ExpectBody(nodes, blocks int) {
	args := nodes + nodes/4
	f.nodes, f.args, f.uses = WithRoom(f.nodes, nodes), WithRoom(f.args, args), WithRoom(f.uses, args)
	f.Sites = WithRoom(f.Sites, nodes)
	f.blocks = WithRoomForBlocks(f.blocks, blocks, func(b *BlockData, preds, succs []Edge) { b.Preds, b.Succs = preds, succs })
}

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

// IndicesAt is like [Func.Indices] for a node that is yet to be made.
func (f *Func) IndicesAt(aux uint64) []int32 { return inWindow(f.indices, aux) }

// Indices returns the mask of a shuffle, the path of an extractvalue or insertvalue, or the
// entries of a jump table. Do not change them.
func (f *Func) Indices(v Value) []int32 { return inWindow(f.indices, f.nodes[v].Aux) }

func window(start, length int) uint64 { return uint64(start)<<32 | uint64(length) }

func inWindow[T any](pool []T, aux uint64) []T {
	start, length := aux>>32, aux&(1<<32-1)
	return pool[start : start+length : start+length]
}
