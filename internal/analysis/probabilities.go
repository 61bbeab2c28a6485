package analysis

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// The relative weights of edges, where an ordinary one has 1.
const (
	doomedWeight   = 1.0 / (1 << 20) // towards unreachable, a throw, or a test that finds a NaN
	coldWeight     = 1.0 / 16        // towards a cold call
	loopExitWeight = 1.0 / 31
	likelyWeight   = 5.0 / 3 // for a guess from the comparison alone
)

// warmthOf returns the weight of an edge into b, which is low if every path from b ends badly or
// makes a cold call. Successors must have been seen first, but for those along back edges.
func (q *Frequencies) warmthOf(f *ir.Func, b ir.Block) float32 {
	switch f.Op(f.Terminator(b)) {
	case ir.OpUnreachable, ir.OpResume:
		return doomedWeight
	}
	var warmth float32
	for _, e := range f.Block(b).Succs {
		warmth = max(warmth, q.warmth(e.Block))
	}
	if warmth == 0 {
		warmth = 1
	}
	if len(f.Block(b).Preds) == 0 || !q.hasColdCode {
		return warmth
	}
	for v := f.Block(b).First; v != ir.NoValue; v = f.Next(v) {
		switch f.Op(v) {
		case ir.OpLandingPad:
			return doomedWeight
		case ir.OpCall, ir.OpInvoke:
			if call := f.Call(v); call.Has(ir.AttrNoReturn) {
				return doomedWeight
			} else if call.Has(ir.AttrCold) {
				warmth = min(warmth, coldWeight)
			}
		}
	}
	return warmth
}

func (q *Frequencies) warmth(b ir.Block) float32 {
	if warmth := q.blocks[b].warmth; warmth != 0 {
		return warmth
	}
	return 1
}

// estimateEdges appends the probabilities of b's edges.
func (q *Frequencies) estimateEdges(f *ir.Func, l *Loops, b ir.Block) {
	succs, start := f.Block(b).Succs, len(q.probabilities)
	q.blocks[b].edges = uint32(start)
	if len(succs) == 1 {
		q.probabilities = append(q.probabilities, 1)
		return
	}
	profiled := !slices.ContainsFunc(succs, func(e ir.Edge) bool { return e.Weight == 0 })
	for _, e := range succs {
		weight := q.warmth(e.Block)
		if profiled {
			weight = max(float32(e.Weight-1), doomedWeight)
		} else if !l.Contains(l.Of(b), e.Block) {
			weight *= loopExitWeight
		}
		q.probabilities = append(q.probabilities, weight)
	}
	weights := q.probabilities[start:]
	switch last := f.Terminator(b); {
	case profiled:
	case f.Op(last) == ir.OpCondBr && weights[0] == weights[1]:
		weights[0] *= oddsOf(f, f.Arg(last, 0))
	case f.Op(last) == ir.OpInvoke:
		weights[1] = weights[0] * doomedWeight
	}
	var sum float32
	for _, weight := range weights {
		sum += weight
	}
	for i := range weights {
		weights[i] /= sum
	}
}

// oddsOf guesses how many times a condition is true for each time that it is false.
func oddsOf(f *ir.Func, condition ir.Value) float32 {
	n := f.Node(condition)
	if n.Op != ir.OpICmp && n.Op != ir.OpFCmp {
		return 1
	}
	x, y := f.Arg(condition, 0), f.Arg(condition, 1)
	bound, isConstant := f.ConstInt(y)
	nearZero := isConstant && bound >= -1 && bound <= 1

	// Values are seldom equal, negative or NaN.
	switch p := n.Pred(); {
	case p.IsEquality() && isOneBit(f, x):
		return 1
	case p == ir.EQ, p == ir.FOEQ, p == ir.FUEQ, nearZero && (p == ir.SLT || p == ir.SLE):
		return 1 / likelyWeight
	case p == ir.NE, p == ir.FONE, p == ir.FUNE, nearZero && (p == ir.SGT || p == ir.SGE):
		return likelyWeight
	case p == ir.FUNO:
		return doomedWeight
	case p == ir.FORD:
		return 1 / doomedWeight
	}
	return 1
}

// isOneBit reports whether v is a flag, about which nothing can be guessed.
func isOneBit(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.OpAnd {
		return f.Type(v) == ir.I1
	}
	mask, ok := f.ConstBits(f.Arg(v, 1))
	return ok && mask&(mask-1) == 0
}
