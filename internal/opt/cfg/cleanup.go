package cfg

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// maxCleanupSteps bounds the instructions between a landing pad and its resume.
const maxCleanupSteps = 96

// dropIdleCleanup turns the invokes that unwind to b into calls, if b only passes the exception on.
func (p *Pass) dropIdleCleanup(b ir.Block) bool {
	pad := p.FirstNonPhi(b)
	if p.Op(pad) != ir.OpLandingPad || len(p.Args(pad)) > 0 {
		return false
	}
	resume := p.idleUntilResume(pad)
	if resume == ir.NoValue || !p.isException(p.Arg(resume, 0), pad) || !p.Control.Allow(dropCleanup, p.Func, pad) {
		return false
	}
	for preds := &p.Block(b).Preds; len(*preds) > 0; {
		edit.InvokeToCall(p.Func, p.Terminator((*preds)[len(*preds)-1].Block))
	}
	edit.EmptyBlock(p.Func, b)
	return true
}

// idleUntilResume returns the resume that follows a pad with nothing done between, or NoValue. It leaves
// the edges on the way in p.edges.
func (p *Pass) idleUntilResume(pad ir.Value) ir.Value {
	p.edges = p.edges[:0]
	v := p.Next(pad)
	for range maxCleanupSteps {
		switch op := p.Op(v); {
		case op == ir.OpResume:
			return v
		case op == ir.OpBr:
			e := p.Block(p.Node(v).Block).Succs[0]
			v, p.edges = p.Block(e.Block).First, append(p.edges, e)
		case op.IsPure() || p.IsMarker(v):
			v = p.Next(v)
		default:
			return ir.NoValue
		}
	}
	return ir.NoValue
}

// isException reports whether v is what the pad caught, perhaps taken apart and put together again.
func (p *Pass) isException(v, pad ir.Value) bool {
	for v = p.alongPath(v); p.Op(v) == ir.OpInsertValue; v = p.alongPath(p.Arg(v, 0)) {
		if p.Indices(v)[0] == 0 {
			pointer := p.alongPath(p.Arg(v, 1))
			return p.Op(pointer) == ir.OpExtractValue && p.Indices(pointer)[0] == 0 && p.alongPath(p.Arg(pointer, 0)) == pad
		}
	}
	return v == pad
}

// alongPath returns what v is when control follows p.edges.
func (p *Pass) alongPath(v ir.Value) ir.Value {
	for _, e := range slices.Backward(p.edges) {
		if n := p.Node(v); n.Op == ir.OpPhi && n.Block == e.Block {
			v = p.Arg(v, int(e.Index))
		}
	}
	return v
}
