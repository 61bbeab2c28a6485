package opt

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// maxMemorySteps bounds the writes and joins that a load looks back over.
const maxMemorySteps = 24

// sharer finds repeated work. It visits the dominator tree in preorder, so an entry of its table
// that does not dominate the current block will never be of use again, and may be overwritten.
type sharer struct {
	table  []ir.Value // pure instructions, loads and stores, by open addressing
	hashes []uint32   // beside table
	states []memoryState
	after  []stateID // by Value: the state of memory that an access leaves
	atEnd  []stateID // by Block; 0 until it is visited
	facts  []fact    // by Value
	steps  int
}

// stateID is an index into sharer.states, from 1.
type stateID uint32

// memoryState is the contents of memory after a store, or at the start of a join. One that is
// neither follows some other write, and nothing is known about it.
type memoryState struct {
	store    ir.Value
	previous stateID
	join     ir.Block
}

// fact says what a condition is in the blocks that one dominates.
type fact struct {
	within ir.Block
	holds  bool
}

// ShareCommon replaces an instruction with an equal one that dominates it, a load with the value
// known to be at its address, and a condition with its value under a branch on it.
func (s *Simplifier) ShareCommon(f *ir.Func) {
	s.prune(f)
	c := &s.sharer
	size := 1 << bits.Len(uint(f.NumValues()+f.NumValues()/4))
	c.table, c.hashes = ir.Cleared(c.table, size), ir.Cleared(c.hashes, size)
	c.states = append(c.states[:0], memoryState{})
	c.after, c.facts = ir.Cleared(c.after, f.NumValues()), ir.Cleared(c.facts, f.NumValues())
	c.atEnd = ir.Cleared(c.atEnd, f.NumBlocks())
	for _, b := range s.dom.Preorder() {
		memory := s.enterBlock(f, b)
		for v := range f.Instrs(b) {
			s.useFacts(f, v, b)
			switch op := f.Op(v); {
			case op == ir.OpPhi || op == ir.OpAlloca:
			case op.IsPure():
				s.sharePure(f, v)
			case isSimpleAccess(f, v):
				memory = s.shareAccess(f, v, memory)
			case f.MayWrite(v):
				memory = c.newState(memoryState{})
			}
		}
		c.atEnd[b] = memory
	}
}

func (c *sharer) newState(state memoryState) stateID {
	c.states = append(c.states, state)
	return stateID(len(c.states) - 1)
}

// enterBlock notes what the way into b implies, and returns the state of memory there.
func (s *Simplifier) enterBlock(f *ir.Func, b ir.Block) stateID {
	c, preds := &s.sharer, f.Block(b).Preds
	if len(preds) == 1 {
		if branch := f.Terminator(preds[0].Block); f.Op(branch) == ir.OpCondBr && !f.IsConstant(f.Arg(branch, 0)) {
			c.facts[f.Arg(branch, 0)] = fact{b, preds[0].Index == 0}
		}
	}
	if len(preds) == 0 || slices.ContainsFunc(preds, func(e ir.Edge) bool { return c.atEnd[e.Block] == 0 }) {
		return c.newState(memoryState{})
	}
	first := c.atEnd[preds[0].Block]
	if slices.ContainsFunc(preds, func(e ir.Edge) bool { return c.atEnd[e.Block] != first }) {
		return c.newState(memoryState{join: b})
	}
	return first
}

func (s *Simplifier) useFacts(f *ir.Func, v ir.Value, b ir.Block) {
	if op := f.Op(v); op != ir.OpCondBr && op != ir.OpSelect && op != ir.OpZExt || f.IsConstant(f.Arg(v, 0)) {
		return
	}
	if known := s.sharer.facts[f.Arg(v, 0)]; known.within != ir.NoBlock && s.dom.Dominates(known.within, b) && s.Control.Allow(shareCommon, f, v) {
		f.SetArg(v, 0, f.Bool(known.holds))
	}
}

// find returns the place in the table of the instruction that matches, or an empty one.
func (c *sharer) find(hash uint64, matches func(ir.Value) bool) *ir.Value {
	short := uint32(hash * golden >> 32)
	for i := int(short); ; i++ {
		i &= len(c.table) - 1
		if c.table[i] == ir.NoValue || c.hashes[i] == short && matches(c.table[i]) {
			c.hashes[i] = short
			return &c.table[i]
		}
	}
}

const golden = 0x9e3779b97f4a7c15

func mix(hash, x uint64) uint64 { return bits.RotateLeft64(hash*golden, 23) + x }

func hasIndices(op ir.Op) bool {
	return op == ir.OpShuffle || op == ir.OpExtractValue || op == ir.OpInsertValue
}

func hashPure(f *ir.Func, v ir.Value) uint64 {
	n, args := f.Node(v), f.Args(v)
	hash := uint64(n.Op)<<32 | uint64(n.Type)
	if hasIndices(n.Op) {
		for _, index := range f.Indices(v) {
			hash = mix(hash, uint64(index))
		}
	} else {
		hash = mix(hash, n.Aux)
	}
	if n.Op.IsCommutative() {
		hash, args = mix(mix(hash, uint64(min(args[0], args[1]))), uint64(max(args[0], args[1]))), args[2:]
	}
	for _, arg := range args {
		hash = mix(hash, uint64(arg))
	}
	return hash
}

func samePure(f *ir.Func, v, w ir.Value) bool {
	n, m, x, y := f.Node(v), f.Node(w), f.Args(v), f.Args(w)
	if n.Op != m.Op || n.Type != m.Type || n.Aux != m.Aux && (!hasIndices(n.Op) || !slices.Equal(f.Indices(v), f.Indices(w))) {
		return false
	}
	return slices.Equal(x, y) || n.Op.IsCommutative() && x[0] == y[1] && x[1] == y[0] && slices.Equal(x[2:], y[2:])
}

func (s *Simplifier) sharePure(f *ir.Func, v ir.Value) {
	if folded := fold(f, *f.Node(v), f.Args(v)); folded != ir.NoValue {
		replace(f, v, folded)
		return
	}
	entry := s.sharer.find(hashPure(f, v), func(other ir.Value) bool { return samePure(f, v, other) })
	if !s.isAvailable(f, *entry, v) || !s.Control.Allow(shareCommon, f, v) {
		*entry = v
		return
	}
	f.Node(*entry).Flags &= f.Node(v).Flags
	replace(f, v, *entry)
}

func (s *Simplifier) isAvailable(f *ir.Func, earlier, v ir.Value) bool {
	return earlier != ir.NoValue && s.dom.Dominates(f.Node(earlier).Block, f.Node(v).Block)
}

// shareAccess visits a load or store, and returns the state of memory after it.
func (s *Simplifier) shareAccess(f *ir.Func, v ir.Value, memory stateID) stateID {
	c := &s.sharer
	address, t := accessed(f, v)
	base, offset := baseOf(f, address)
	entry := c.find(mix(uint64(base)<<32|uint64(t), uint64(offset)), func(other ir.Value) bool {
		if !isSimpleAccess(f, other) {
			return false
		}
		otherAddress, otherType := accessed(f, other)
		otherBase, otherOffset := baseOf(f, otherAddress)
		return otherType == t && otherBase == base && otherOffset == offset
	})
	if f.Op(v) == ir.OpStore {
		memory = c.newState(memoryState{store: v, previous: memory})
	} else if known := *entry; s.isAvailable(f, known, v) {
		c.steps = maxMemorySteps
		if c.isUnchanged(f, locate(f, v), c.after[known], memory) && s.Control.Allow(forwardLoad, f, v) {
			if f.Op(known) == ir.OpStore {
				known = f.Arg(known, 0)
			}
			replace(f, v, known)
			return memory
		}
	}
	*entry, c.after[v] = v, memory
	return memory
}

// isUnchanged reports whether nothing writes a location on any path from one state to a later one.
func (c *sharer) isUnchanged(f *ir.Func, at location, from, to stateID) bool {
	for ; to != from; to = c.states[to].previous {
		state := c.states[to]
		if c.steps--; c.steps < 0 {
			return false
		}
		if state.join != ir.NoBlock {
			preds := f.Block(state.join).Preds
			return len(preds) <= c.steps &&
				!slices.ContainsFunc(preds, func(e ir.Edge) bool { return !c.isUnchanged(f, at, from, c.atEnd[e.Block]) })
		}
		if state.store == ir.NoValue || mayOverlap(f, at, locate(f, state.store)) {
			return false
		}
	}
	return true
}
