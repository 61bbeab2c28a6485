package nvptx

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// coalescer gives both sides of a copy one register where their lives do not clash. ptxas would
// remove most copies itself, but one between the accumulators of wgmma makes it wait for each
// multiplication to finish.
//
// It runs once phis are copies. Its work is bounded in proportion to the function; the copies that
// it does not reach simply stay.
type coalescer struct {
	f      *mir.Func
	budget int

	registers []register // by VReg
	blocks    []span     // by BlockID
	mentions  []mention
	segments  []segment
	copies    [][2]mir.VReg
	preds     []predecessor
	stack     []mir.BlockID
}

const (
	budgetPerInstr = 64
	spareBudget    = 1 << 16
)

// point is a place in the code: an instruction reads at an even one and writes at the next.
type point uint32

type register struct {
	copied     bool
	defs       uint32   // other than by inline assembly, which only updates what a copy began
	mention    uint32   // 1 + the index of its last mention
	leader     mir.VReg // towards the register that it shares, or NoVReg
	start, end uint32   // for a leader, the window of segments in which any sharer lives
}

type span struct {
	start, end point
	pred       uint32 // 1 + an index into coalescer.preds

	// These hold for the register that is named.
	liveIn, liveOut, defines mir.VReg
	lastDef                  mention
}

type predecessor struct {
	block mir.BlockID
	next  uint32
}

type mention struct {
	at       point // where a definition starts to live, or a use stops
	block    mir.BlockID
	value    mir.VReg // what a definition holds; NoVReg for a use
	previous uint32
}

// segment is a stretch of a register's life. Two may overlap if they hold the same value.
type segment struct {
	start, end point
	value      mir.VReg
}

func (c *coalescer) run(f *mir.Func) {
	c.f, c.budget = f, budgetPerInstr*len(f.Instrs)+spareBudget
	c.registers, c.copies = ir.Cleared(c.registers, len(f.VRegs)), c.copies[:0]
	for _, b := range f.Order {
		code := f.Code(b)
		for i := range code {
			o := f.Operands(&code[i])
			if len(o) > 0 && o[0].IsDef() && code[i].Op != opAsm {
				c.registers[o[0].ID].defs++
			}
			if code[i].Op == mir.Copy {
				c.copies = append(c.copies, [2]mir.VReg{o[0].VReg(), o[1].VReg()})
				c.registers[o[0].ID].copied, c.registers[o[1].ID].copied = true, true
			}
		}
	}
	if len(c.copies) == 0 {
		return
	}
	c.findMentions()
	c.segments = c.segments[:0]
	// Later copies come first, since a loop's back edge matters more than its entry.
	for _, pair := range slices.Backward(c.copies) {
		if to, from := c.find(pair[0]), c.find(pair[1]); to != from && c.knowsLife(to) && c.knowsLife(from) {
			c.join(to, from)
		}
	}
}

// find returns the register that stands for r.
func (c *coalescer) find(r mir.VReg) mir.VReg {
	for c.registers[r].leader != mir.NoVReg {
		next := c.registers[r].leader
		c.registers[r].leader = cmp.Or(c.registers[next].leader, next)
		r = next
	}
	return r
}

func (c *coalescer) findMentions() {
	f, at := c.f, point(0)
	c.blocks, c.mentions, c.preds = ir.Cleared(c.blocks, len(f.Blocks)), c.mentions[:0], c.preds[:0]
	for _, b := range f.Order {
		c.blocks[b].start = at
		code := f.Code(b)
		for i := range code {
			at += 2
			c.mentionAll(&code[i], b, at)
		}
		at += 2
		c.blocks[b].end = at
		for _, e := range f.Blocks[b].Succs {
			c.preds = append(c.preds, predecessor{b, c.blocks[e.Block].pred})
			c.blocks[e.Block].pred = uint32(len(c.preds))
		}
	}
}

func (c *coalescer) mentionAll(in *mir.Instr, b mir.BlockID, at point) {
	operands := c.f.Operands(in)
	for _, defs := range [...]bool{false, true} {
		for _, o := range operands {
			if o.Kind != mir.KindReg || o.IsDef() != defs || !c.registers[o.ID].copied {
				continue
			}
			r := &c.registers[o.ID]
			m := mention{at: at + 1, block: b, previous: r.mention}
			switch {
			case defs && in.Op == mir.Copy && c.registers[operands[1].ID].defs <= 1:
				m.value = operands[1].VReg()
			case defs:
				m.value = o.VReg()
			case in.Op == opAsm: // it may write an output before it reads this
				m.at++
			}
			c.mentions = append(c.mentions, m)
			r.mention = uint32(len(c.mentions))
		}
	}
}

// knowsLife finds the segments of a register if that is still to do, and reports whether it has them.
func (c *coalescer) knowsLife(r mir.VReg) bool {
	if reg := &c.registers[r]; reg.end > reg.start {
		return true
	}
	if c.budget <= 0 {
		return false
	}
	first := len(c.segments)
	c.stack = c.stack[:0]
	var use mention // the last in its block since the definition that is sought
	endUse := func() {
		if use.at != 0 {
			c.enter(r, use.block, use.at)
		}
		use = mention{}
	}
	for i := c.registers[r].mention; i != 0; i = c.mentions[i-1].previous {
		m := c.mentions[i-1]
		if m.block != use.block {
			endUse()
		}
		if m.value == mir.NoVReg {
			use.block, use.at = m.block, max(use.at, m.at)
			continue
		}
		if block := &c.blocks[m.block]; block.defines != r {
			block.defines, block.lastDef = r, m
		}
		if use.at != 0 {
			m.value = r // by the time that it is read, its source may have changed
		}
		c.segments = append(c.segments, segment{m.at, max(use.at, m.at+1), m.value})
		use = mention{}
	}
	endUse()
	c.flowBack(r)
	if c.budget <= 0 {
		return false
	}
	slices.SortFunc(c.segments[first:], func(a, b segment) int { return cmp.Compare(a.start, b.start) })
	c.registers[r].start, c.registers[r].end = uint32(first), uint32(len(c.segments))
	return true
}

// enter records that r lives from the start of a block to a point in it.
func (c *coalescer) enter(r mir.VReg, b mir.BlockID, until point) {
	c.segments = append(c.segments, segment{c.blocks[b].start, until, r})
	if c.blocks[b].liveIn != r {
		c.blocks[b].liveIn, c.stack = r, append(c.stack, b)
	}
}

// flowBack follows r from the blocks on the stack to its definitions.
func (c *coalescer) flowBack(r mir.VReg) {
	for len(c.stack) > 0 && c.budget > 0 {
		b := edit.Pop(&c.stack)
		for i := c.blocks[b].pred; i != 0; i = c.preds[i-1].next {
			c.budget--
			from := c.preds[i-1].block
			switch block := &c.blocks[from]; {
			case block.liveOut == r:
			case block.defines == r:
				c.segments = append(c.segments, segment{block.lastDef.at, block.end, block.lastDef.value})
			default:
				c.enter(r, from, block.end)
			}
			c.blocks[from].liveOut = r
		}
	}
}

// join makes two leaders share a register, unless they are ever live at once with different values.
func (c *coalescer) join(to, from mir.VReg) {
	x, y := &c.registers[to], &c.registers[from]
	sides := [2][]segment{c.segments[x.start:x.end], c.segments[y.start:y.end]}
	if c.budget -= len(sides[0]) + len(sides[1]); c.budget < 0 {
		return
	}
	first := len(c.segments)
	var longest [2]segment // of those passed on each side, the one that ends last
	for len(sides[0])+len(sides[1]) > 0 {
		side := 0
		if len(sides[0]) == 0 || len(sides[1]) > 0 && sides[1][0].start < sides[0][0].start {
			side = 1
		}
		next := sides[side][0]
		if other := longest[1-side]; next.start < other.end && next.value != other.value {
			c.segments = c.segments[:first]
			return
		}
		if next.end > longest[side].end {
			longest[side] = next
		}
		sides[side], c.segments = sides[side][1:], append(c.segments, next)
	}
	x.leader, y.start, y.end = from, uint32(first), uint32(len(c.segments))
}
