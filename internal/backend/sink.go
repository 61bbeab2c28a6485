package backend

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the rewrites.
const (
	sinkToUses rewrite.Name = "sink-to-uses"
	delayStep  rewrite.Name = "delay-step"
)

// Limits that keep the cost of sinking a node constant.
const (
	maxSunkUses   = 16
	maxSinkClimb  = 8  // steps up the dominator tree, out of a loop
	maxSinkSpread = 64 // how deep in that tree a common dominator is looked for
	maxDelay      = 64 // nodes that a step may move past
	maxLoadTravel = 3  // blocks that a load may move through
)

// rarerShare is how much of the time a block may run, beside another, and still count as running less often.
const rarerShare = 0.95

// sinkState is what sinking knows about a block.
type sinkState struct {
	front  ir.Value // what a node is put before; NoValue until it is needed
	writes bool     // so far, walking backwards
}

// Sink moves each computation down to the block that dominates its uses, if that runs less often,
// so that the other paths skip it. A CPU target calls it from BeginSelection.
func (s *Selector) Sink() {
	if !s.Optimize || len(s.dom.RPO) == 1 {
		return
	}
	s.sinks = ir.Cleared(s.sinks, s.NumBlocks())
	for _, b := range slices.Backward(s.dom.RPO) {
		for prev := s.Terminator(b); prev != ir.NoValue && s.Op(prev) != ir.OpPhi; {
			v := prev
			prev = s.Prev(v)
			if op := s.Op(v); !op.IsPure() && s.MayWrite(v) {
				s.sinks[b].writes = true
			} else if op == ir.OpLoad || op.IsPure() && op != ir.OpResult {
				s.sink(v, b)
			}
		}
	}
}

func (s *Selector) sink(v ir.Value, from ir.Block) {
	to, steps := s.blockOfUses(v, from), s.isStep(v)
	if to != from && (steps || s.freq.Of(to) < rarerShare*s.freq.Of(from)) && s.takesLoadsAlong(v, from, to) && s.Control.Allow(sinkToUses, &s.Func, v) {
		state := &s.sinks[to]
		if state.front == ir.NoValue {
			state.front = s.FirstNonPhi(to)
			for s.Op(state.front) == ir.OpResult || s.Op(state.front) == ir.OpLandingPad {
				state.front = s.Next(state.front)
			}
		}
		s.Unlink(v)
		s.Insert(v, to, state.front)
		state.front = v
	}
	if steps {
		s.delay(v)
	}
}

// isStep reports whether v is the next value of a loop's variable, a constant away from the current one.
func (s *Selector) isStep(v ir.Value) bool {
	if s.Op(v) != ir.OpAdd || s.Op(s.Arg(v, 1)) != ir.OpConst || s.Op(s.Arg(v, 0)) != ir.OpPhi {
		return false
	}
	incoming := s.Args(s.Arg(v, 0))
	return len(incoming) <= maxSunkUses && slices.Contains(incoming, v)
}

// delay moves a step down its block to its first use. By then the variable's current value may be
// dead, and the two can share a register.
func (s *Selector) delay(step ir.Value) {
	block, before := s.Node(step).Block, s.Next(step)
	for range maxDelay {
		if s.Op(before).IsTerminator() || slices.Contains(s.Args(before), step) || s.startsLastTest(before, step) {
			break
		}
		before = s.Next(before)
	}
	for s.Op(before) == ir.OpResult { // which must stay with its call
		before = s.Prev(before)
	}
	next := s.Next(step)
	if next == before || !s.Control.Allow(delayStep, &s.Func, step) {
		return
	}
	if s.sinks[block].front == step {
		s.sinks[block].front = next
	}
	s.Unlink(step)
	s.Insert(step, block, before)
}

// startsLastTest reports whether only a comparison, perhaps after the other step that it tests, is left of the
// block from v on. Those stay next to the branch, so that it can use the flags of that step.
func (s *Selector) startsLastTest(v, step ir.Value) bool {
	if s.isStep(v) && s.Op(s.Next(v)) == ir.OpICmp && s.Arg(s.Next(v), 0) == v {
		v = s.Next(v)
	}
	args := s.Args(v)
	return s.Op(v) == ir.OpICmp && s.Op(s.Next(v)) == ir.OpCondBr && s.IsZero(args[1]) && args[0] != s.Arg(step, 0)
}

// blockOfUses returns the last block that dominates the uses of v and is in no loop that v is not.
func (s *Selector) blockOfUses(v ir.Value, from ir.Block) ir.Block {
	if uses := s.NumUses(v); uses == 0 || uses > maxSunkUses {
		return from
	}
	to := ir.NoBlock
	for user, i := range s.Uses(v) {
		at := s.Node(user).Block
		if s.Op(user) == ir.OpPhi {
			at = s.Block(at).Preds[i].Block
		}
		if at == from {
			return from
		}
		if to == ir.NoBlock {
			to = at
		} else if to != at && min(s.dom.Depth(to), s.dom.Depth(at)) > s.dom.Depth(from)+maxSinkSpread {
			return from
		}
		to = s.dom.Common(to, at)
	}
	for range maxSinkClimb {
		loop := s.loops.Of(to)
		if loop == analysis.NoLoop || s.loops.Contains(loop, from) {
			return to
		}
		to = s.dom.Idom(s.loops.Header(loop))
	}
	return from
}

// takesLoadsAlong reports whether v, if it is a load, and the loads that only v uses may all move.
// One that stayed behind would need a register of its own.
func (s *Selector) takesLoadsAlong(v ir.Value, from, to ir.Block) bool {
	if s.Op(v) == ir.OpLoad {
		return s.Node(v).Mem().IsSimple() && s.onlyReadsBetween(from, to)
	}
	for _, arg := range s.Args(v) {
		if n := s.Node(arg); n.Op == ir.OpLoad && n.Block == from && s.HasOneUse(arg) {
			return s.onlyReadsBetween(from, to)
		}
	}
	return true
}

// onlyReadsBetween reports whether one short path without writes leads from here in a block to another.
func (s *Selector) onlyReadsBetween(from, to ir.Block) bool {
	for range maxLoadTravel {
		preds := s.Block(to).Preds
		if len(preds) != 1 || s.sinks[preds[0].Block].writes {
			return false
		}
		if to = preds[0].Block; to == from {
			return true
		}
	}
	return false
}
