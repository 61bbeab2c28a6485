package ir

// Block names a basic block of a [Func].
type Block uint32

// NoBlock is the absence of a block.
const NoBlock Block = 0

// Edge is one end of a control-flow edge. A switch may have several edges to the same block.
type Edge struct {
	Block  Block  // the block at the other end
	Index  uint32 // this edge's position in that block's Preds or Succs
	Weight uint32 // in Succs: 1 + the branch weight from !prof, or 0 if there is none
}

// BlockData is a basic block. Change its instructions and edges through the methods of [Func].
type BlockData struct {
	First, Last  Value
	Preds, Succs []Edge
	Name         string
	Taken        int // if its address is taken, 1 + its index in Function.TakenBlocks
}

// Graph names one state of a function's blocks and edges. An analysis of those alone holds as long as it is the same.
type Graph struct {
	f     *Func
	edits uint64
	entry Block
}

// Graph returns the present state of f's blocks and edges. Their weights and the order of the blocks are no part of it.
func (f *Func) Graph() Graph { return Graph{f, f.edits, f.Entry()} }

// NumBlocks returns the size of a table indexed by Block.
func (f *Func) NumBlocks() int { return len(f.blocks) }

// Block returns the block that b names. The pointer is good until a block is added.
func (f *Func) Block(b Block) *BlockData { return &f.blocks[b] }

// Entry returns the entry block.
func (f *Func) Entry() Block { return f.Order[0] }

// Terminator returns the last instruction of b.
func (f *Func) Terminator(b Block) Value { return f.blocks[b].Last }

// Succ returns the i-th successor of b.
func (f *Func) Succ(b Block, i int) Block { return f.blocks[b].Succs[i].Block }

// FirstNonPhi returns the first instruction of b that is not a phi.
func (f *Func) FirstNonPhi(b Block) Value {
	v := f.blocks[b].First
	for f.nodes[v].Op == OpPhi {
		v = f.nodes[v].next
	}
	return v
}

// NewBlock returns an empty block. The caller gives it a place in Order.
func (f *Func) NewBlock() Block {
	b := len(f.blocks)
	f.edits++
	if b < cap(f.blocks) {
		f.blocks = f.blocks[:b+1]
		old := &f.blocks[b]
		*old = BlockData{Preds: old.Preds[:0], Succs: old.Succs[:0]}
	} else {
		f.blocks = append(WithRoom(f.blocks, 1), BlockData{})
	}
	return Block(b)
}

// AppendBlock returns an empty block at the end of Order.
func (f *Func) AppendBlock() Block {
	b := f.NewBlock()
	f.Order = append(f.Order, b)
	return b
}

// AddEdge gives from a last successor. The caller extends to's phis.
func (f *Func) AddEdge(from, to Block) {
	source, target := &f.blocks[from], &f.blocks[to]
	out, in := uint32(len(source.Succs)), uint32(len(target.Preds))
	f.edits++
	source.Succs = append(source.Succs, Edge{Block: to, Index: in})
	target.Preds = append(target.Preds, Edge{Block: from, Index: out})
}

// RemoveEdge deletes the i-th edge out of from, and the phi arguments that belong to it. In both
// blocks the last edge takes its place.
func (f *Func) RemoveEdge(from Block, i int) {
	f.removePred(f.blocks[from].Succs[i])
	source := &f.blocks[from]
	last := len(source.Succs) - 1
	if i != last {
		f.setSucc(from, i, source.Succs[last])
	}
	source.Succs = source.Succs[:last]
}

// RedirectEdge makes the i-th edge out of from lead to another block, as its last predecessor.
// The old target's phis lose an argument; the caller extends the new target's.
func (f *Func) RedirectEdge(from Block, i int, to Block) {
	f.removePred(f.blocks[from].Succs[i])
	target, e := &f.blocks[to], &f.blocks[from].Succs[i]
	e.Block, e.Index = to, uint32(len(target.Preds))
	target.Preds = append(target.Preds, Edge{Block: from, Index: uint32(i)})
}

// SwapSuccs exchanges two of b's edges.
func (f *Func) SwapSuccs(b Block, i, j int) {
	first, second := f.blocks[b].Succs[i], f.blocks[b].Succs[j]
	f.setSucc(b, i, second)
	f.setSucc(b, j, first)
}

// SwapPreds exchanges two of the edges into b, and the phi arguments with them.
func (f *Func) SwapPreds(b Block, i, j int) {
	first, second := f.blocks[b].Preds[i], f.blocks[b].Preds[j]
	f.setPred(b, i, second)
	f.setPred(b, j, first)
	for phi := range f.Phis(b) {
		x, y := f.Arg(phi, i), f.Arg(phi, j)
		f.SetArg(phi, i, y)
		f.SetArg(phi, j, x)
	}
}

// MoveSuccs hands all edges out of from to a block that has none. Phis stay right.
func (f *Func) MoveSuccs(from, to Block) {
	source, target := &f.blocks[from], &f.blocks[to]
	source.Succs, target.Succs = target.Succs, source.Succs
	f.edits++
	for _, e := range target.Succs {
		f.blocks[e.Block].Preds[e.Index].Block = to
	}
}

// SplitBlock moves v and what follows it, with the outgoing edges, to a new block at the end of
// Order. The old block is left without a terminator.
func (f *Func) SplitBlock(v Value) Block {
	head, tail := f.nodes[v].Block, f.AppendBlock()
	f.MoveInstrs(v, tail)
	f.MoveSuccs(head, tail)
	return tail
}

// SplitEdge puts a new block, at the end of Order, on the i-th edge out of from.
func (f *Func) SplitEdge(from Block, i int) Block {
	middle := f.AppendBlock()
	e := f.blocks[from].Succs[i]
	block := &f.blocks[middle]
	block.Preds, block.Succs = append(block.Preds, Edge{}), append(block.Succs, Edge{})
	f.setSucc(middle, 0, Edge{Block: e.Block, Index: e.Index})
	f.setSucc(from, i, Edge{Block: middle, Weight: e.Weight})
	jump := f.NewNode(OpBr, Void, 0)
	f.nodes[jump].Origin = f.nodes[f.Terminator(from)].Origin
	f.Insert(jump, middle, NoValue)
	return middle
}

// removePred deletes the far end of an outgoing edge.
func (f *Func) removePred(e Edge) {
	target := &f.blocks[e.Block]
	last := len(target.Preds) - 1
	f.setPred(e.Block, int(e.Index), target.Preds[last])
	target.Preds = target.Preds[:last]
	for phi := range f.Phis(e.Block) {
		f.RemoveArg(phi, int(e.Index))
	}
}

func (f *Func) setSucc(b Block, i int, e Edge) {
	f.edits++
	f.blocks[b].Succs[i] = e
	f.blocks[e.Block].Preds[e.Index] = Edge{Block: b, Index: uint32(i)}
}

func (f *Func) setPred(b Block, i int, e Edge) {
	f.edits++
	f.blocks[b].Preds[i] = e
	f.blocks[e.Block].Succs[e.Index].Index = uint32(i)
}
