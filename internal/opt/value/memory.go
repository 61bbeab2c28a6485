package value

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// memory lists each block's writes, and files the accesses that the walk has passed under their addresses.
// A load searches back through the writes only if something was filed under its own.
type memory struct {
	writes []write
	spans  []span // by Block
	next   int    // the first write of the current block that the walk has yet to pass

	accesses []access
	cells    []cell // by open addressing
	numCells int

	epoch, epochs uint32   // two places have the same epoch if nothing is written between them
	epochOf       []uint32 // by Value, of calls that read
	mayStop       bool     // control may not have come this far from the start of the block

	search
	earlyLoads   []earlyLoad
	fullSwitches []ir.Value // whose default is never taken
}

type write struct {
	instr  ir.Value
	access accessID // if it is a simple store that the walk has passed
}

type span struct {
	start, end int32 // of the block's writes
	epoch      uint32
	join       sourceID // its place in the search that stamp names
	stamp      uint32
}

// accessID is an index into memory.accesses, from 1.
type accessID uint32

type access struct {
	alias.Location
	instr    ir.Value
	block    ir.Block
	position int32    // of the first write after it
	next     accessID // an earlier one in the same cell
}

// cell holds the accesses that start in some bytes of one base. wholeObject stands for all of its bytes.
type cell struct {
	base   ir.Value
	index  int32
	latest accessID
}

const (
	cellBytes   = 16
	wholeObject = -1 << 31
)

// listWrites finds the instructions that may write, and returns the number of all.
func (p *Pass) listWrites() (instructions int) {
	p.writes, p.spans = p.writes[:0], ir.Cleared(p.spans, p.NumBlocks())
	p.accesses, p.epochs, p.stamp = append(p.accesses[:0], access{}), 0, 0
	loads := 0
	for _, b := range p.dom.RPO {
		p.spans[b].start = int32(len(p.writes))
		for v := p.Block(b).First; v != ir.NoValue; v = p.Next(v) {
			instructions++
			if op := p.Op(v); op.IsPure() {
				continue
			} else if op == ir.OpLoad {
				loads++
			}
			if p.MayWrite(v) && p.IntrinsicOf(v) != ir.Assume {
				p.writes = append(p.writes, write{instr: v})
			}
		}
		p.spans[b].end = int32(len(p.writes))
	}
	p.cells, p.numCells = ir.Cleared(p.cells, 2<<bits.Len(uint(loads+len(p.writes)))), 0
	return instructions
}

func (p *Pass) enterMemory() {
	p.next, p.mayStop = int(p.spans[p.block].start), false
	if preds := p.Block(p.block).Preds; len(preds) == 1 && p.spans[preds[0].Block].epoch != 0 {
		p.epoch = p.spans[preds[0].Block].epoch
	} else {
		p.newEpoch()
	}
	p.spans[p.block].epoch = p.epoch
}

func (p *Pass) newEpoch() {
	p.epochs++
	p.epoch, p.spans[p.block].epoch = p.epochs, p.epochs
}

func cellOf(offset int64) int32 { return int32(offset>>bits.TrailingZeros(cellBytes)) &^ wholeObject }

func (p *Pass) cell(base ir.Value, index int32) *cell {
	for i := int((uint64(base)<<32 | uint64(uint32(index))) * golden >> 40); ; i++ {
		if c := &p.cells[i&(len(p.cells)-1)]; c.base == ir.NoValue || c.base == base && c.index == index {
			return c
		}
	}
}

// fileAccess records that v has touched a location.
func (p *Pass) fileAccess(v ir.Value, l *alias.Location, isWhole bool) accessID {
	base, offset := l.Split()
	index := cellOf(offset)
	if isWhole || l.Size > cellBytes {
		index = wholeObject
	}
	c := p.cell(base, index)
	p.accesses = append(ir.WithRoom(p.accesses, 1), access{*l, v, p.block, int32(p.next), c.latest})
	id := accessID(len(p.accesses) - 1)
	if c.base == ir.NoValue {
		if p.numCells++; p.numCells >= len(p.cells) {
			return id
		}
	}
	*c = cell{base, index, id}
	return id
}

// visitWrite passes an instruction that may be among the writes.
func (p *Pass) visitWrite(v ir.Value) {
	if p.next == int(p.spans[p.block].end) || p.writes[p.next].instr != v {
		return
	}
	if p.IsSimpleAccess(v) {
		l := p.aliases.LocationOf(v)
		if p.isIdleStore(v, &l) && p.allow(dropIdleStore, v) {
			p.Erase(v)
			p.next++
			return
		}
		p.next++
		p.writes[p.next-1].access = p.fileAccess(v, &l, false)
	} else if p.next++; alias.IsTransfer(p.Func, v) {
		l := p.aliases.ArgLocation(v, 0)
		p.fileAccess(v, &l, true)
	} else if p.isZeroedAllocation(v) {
		l := p.aliases.At(v, ir.MaxObjectSize)
		p.fileAccess(v, &l, true)
	}
	p.newEpoch()
}

func (p *Pass) isZeroedAllocation(v ir.Value) bool {
	return p.Op(v).IsCall() && p.Type(v).IsPtr() && p.Call(v).Hints&(ir.HintAlloc|ir.HintZeroed) == ir.HintAlloc|ir.HintZeroed
}

// earlyLoad is a new load that belongs on an edge. It waits in the edge's source until the walk is over.
type earlyLoad struct {
	load, address ir.Value // the address is NoValue unless it is new too
	to            ir.Block
}

// placeEarlyLoads makes the changes to edges that had to wait.
func (p *Pass) placeEarlyLoads() {
	for _, early := range p.earlyLoads {
		if p.Op(early.load) != ir.OpLoad {
			continue
		}
		from := p.Node(early.load).Block
		for i, e := range p.Block(from).Succs {
			if len(p.Block(from).Succs) > 1 && e.Block == early.to {
				p.SplitEdge(from, i)
				break
			}
		}
		for _, e := range p.Block(early.to).Preds {
			if preds := p.Block(e.Block).Preds; int(e.Block) >= len(p.spans) && preds[0].Block == from {
				p.moveToEnd(early.address, e.Block)
				p.moveToEnd(early.load, e.Block)
			}
		}
	}
	for _, last := range p.fullSwitches {
		if p.Op(last) == ir.OpSwitch && p.allow(useCondition, last) {
			b := ir.Builder{Func: p.Func, At: p.AppendBlock(), Origin: p.Node(last).Origin}
			b.Emit(ir.OpUnreachable, ir.Void, 0)
			p.RedirectEdge(p.Node(last).Block, 0, b.At)
		}
	}
	if len(p.spans) < p.NumBlocks() {
		edit.Reorder(p.Func, &p.dom)
	}
	p.earlyLoads, p.fullSwitches = p.earlyLoads[:0], p.fullSwitches[:0]
}

func (p *Pass) moveToEnd(v ir.Value, b ir.Block) {
	if v != ir.NoValue {
		p.Unlink(v)
		p.Insert(v, b, p.Terminator(b))
	}
}
