package mir

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// BlockID is an index into [Func.Blocks]. Block 0 is the entry.
type BlockID uint32

// Edge is one end of a control-flow edge.
type Edge struct {
	Block       BlockID // the block at the other end
	Index       uint32  // this edge's position in that block's Preds or Succs
	Probability float32 // in Succs
}

// Phi defines a register at the start of a block from one register for each predecessor.
// An argument is NoVReg where the value is undefined.
type Phi struct {
	Def  VReg
	Args []VReg
}

// Block is a basic block, whose last instruction is its terminator. A conditional branch goes to
// Succs[0] if its condition holds. The order of Succs never changes.
type Block struct {
	Start, End   uint32 // a window of Func.Instrs
	Phis         []Phi
	Preds, Succs []Edge
	Frequency    float32 // expected runs for each run of the entry
	LoopDepth    int
	LoopHeader   BlockID // of the innermost loop that holds the block, if LoopDepth > 0
	Name         string  // in the input, for a comment
	Taken        int     // as in ir.BlockData
	Pad          int     // 0, or 1 + an index into Func.Pads: its last call is an invoke, which unwinds to Succs[1]

	// Layout sets the rest.
	Aligned bool // the top of a hot loop
	Labeled bool // reached other than by falling through
	Framed  bool // runs after the prologue, which belongs at the start of Func.Prologue
}

// Table is a jump table. Its entries index the successors of the block that jumps through it.
type Table struct {
	Block   BlockID
	Entries []int32
}

// PoolEntry is a constant in read-only memory, aligned to its size.
type PoolEntry struct {
	Size  int // 2, 4, 8, 16, 32 or 64
	Bytes [64]byte
	// Reaches, if set, is a global, runtime symbol or block of the DAG. The entry is then the distance from
	// itself to that, if it is local, or else to the GOT, followed by the place of its address in the GOT.
	Reaches ir.Value
}

// Func is a function in machine instructions.
type Func struct {
	DAG *ir.Func // what it was selected from; holds the constants that KindLeaf names
	// Pads and TypeInfos are as in [ir.FrameNeeds].
	Pads      []ir.LandingPad
	TypeInfos []*ir.Global

	Blocks    []Block   // from selection, in reverse postorder
	Order     []BlockID // from layout: the live blocks as they are printed
	Instrs    []Instr
	VRegs     []VRegInfo
	Constants []Instr // see VRegInfo.Remat
	Tables    []Table
	Pool      []PoolEntry
	Prologue  BlockID
	Steps     []mc.UnwindStep
	NumTemps  int
	Frame
	Debug Debug

	// Trace, if set, is told by whatever prints the function where each instruction's text is.
	Trace *ir.Trace

	spare    []Instr // see Rewrite
	operands []Operand
	phiArgs  []VReg
	pooled   map[PoolEntry]uint32
}

// Reset empties f, keeping its memory. Its first slots are the DAG's, with the same numbers.
func (f *Func) Reset(dag *ir.Func, needs ir.FrameNeeds) {
	f.Pads, f.TypeInfos = needs.Pads, needs.TypeInfos
	f.DAG, f.Prologue, f.Steps, f.NumTemps = dag, 0, f.Steps[:0], 0
	f.Blocks, f.Order, f.Instrs, f.Constants = f.Blocks[:0], f.Order[:0], f.Instrs[:0], f.Constants[:0]
	f.VRegs = append(f.VRegs[:0], VRegInfo{})
	f.Debug.reset()
	for _, entry := range f.Pool {
		delete(f.pooled, entry)
	}
	f.Tables, f.Pool, f.operands, f.phiArgs = f.Tables[:0], f.Pool[:0], f.operands[:0], f.phiArgs[:0]
	f.Frame = Frame{Slots: f.Slots[:0], Protected: needs.Protected, order: f.order}
	for _, object := range needs.Slots {
		f.Slots = append(f.Slots, Slot{StackObject: object})
	}
}

// Expect makes room for the code of a DAG with so many nodes and blocks.
func (f *Func) Expect(nodes, blocks int) {
	f.operands, f.VRegs = ir.WithRoom(f.operands, 5*nodes/2), ir.WithRoom(f.VRegs, nodes)
	f.Blocks = ir.WithRoomForBlocks(f.Blocks, blocks+blocks/8, func(b *Block, preds, succs []Edge) { b.Preds, b.Succs = preds, succs })
}

// NewVReg returns a new virtual register.
func (f *Func) NewVReg(class Class) VReg {
	f.VRegs = append(f.VRegs, VRegInfo{Class: class})
	return VReg(len(f.VRegs) - 1)
}

// NewBlock adds an empty block.
func (f *Func) NewBlock() BlockID {
	b := len(f.Blocks)
	if b < cap(f.Blocks) {
		f.Blocks = f.Blocks[:b+1]
		old := &f.Blocks[b]
		*old = Block{Phis: old.Phis[:0], Preds: old.Preds[:0], Succs: old.Succs[:0]}
	} else {
		f.Blocks = append(ir.WithRoom(f.Blocks, 1), Block{})
	}
	return BlockID(b)
}

// AddEdge gives from a last successor and to a last predecessor.
func (f *Func) AddEdge(from, to BlockID, probability float32) {
	source, target := &f.Blocks[from], &f.Blocks[to]
	out, in := uint32(len(source.Succs)), uint32(len(target.Preds))
	source.Succs = append(source.Succs, Edge{to, in, probability})
	target.Preds = append(target.Preds, Edge{Block: from, Index: out})
}

// AddPhi adds a phi to b, whose predecessors are complete, and returns its arguments to fill in.
func (f *Func) AddPhi(b BlockID, def VReg) []VReg {
	block, start := &f.Blocks[b], len(f.phiArgs)
	f.phiArgs = ir.Extended(f.phiArgs, start+len(block.Preds))
	args := f.phiArgs[start:len(f.phiArgs):len(f.phiArgs)]
	block.Phis = append(block.Phis, Phi{def, args})
	return args
}

// FindPreds makes every block's Preds agree with the Succs, once no phi depends on their order.
func (f *Func) FindPreds() {
	for b := range f.Blocks {
		f.Blocks[b].Preds = f.Blocks[b].Preds[:0]
	}
	for b := range f.Blocks {
		for i := range f.Blocks[b].Succs {
			e := &f.Blocks[b].Succs[i]
			target := &f.Blocks[e.Block]
			e.Index = uint32(len(target.Preds))
			target.Preds = append(target.Preds, Edge{Block: BlockID(b), Index: uint32(i)})
		}
	}
}

// Code returns the instructions of b.
func (f *Func) Code(b BlockID) []Instr { return f.Instrs[f.Blocks[b].Start:f.Blocks[b].End] }

// Terminator returns the last instruction of b.
func (f *Func) Terminator(b BlockID) *Instr { return &f.Instrs[f.Blocks[b].End-1] }

// Recipe returns the instruction that makes a constant; see [VRegInfo.Remat].
func (f *Func) Recipe(constant VReg) *Instr { return &f.Constants[f.VRegs[constant].Remat-1] }

// InPool returns an operand that names a constant in read-only memory.
func (f *Func) InPool(entry PoolEntry) Operand {
	id, ok := f.pooled[entry]
	if !ok {
		if f.pooled == nil {
			f.pooled = map[PoolEntry]uint32{}
		}
		id = uint32(len(f.Pool))
		f.Pool, f.pooled[entry] = append(f.Pool, entry), id
	}
	return Operand{Kind: KindPool, ID: id}
}
