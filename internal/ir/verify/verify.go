// Package verify checks that IR is well formed, so that the rest of the compiler may assume it.
//
// It runs on every input function, so it makes one pass and allocates nothing unless it fails.
package verify

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// Verifier is one worker's workspace. Its zero value is ready.
type Verifier struct {
	checker
	dominators analysis.Dominators
	analysed   bool   // dominators are those of the function
	passed     []bool // by Value: the walk has been past it
	listed     []bool // by Block: it is in Order
	cases      []ir.Value
}

// checker checks one node at a time, and reports a fault by panicking with an *ir.Error.
type checker struct {
	f      *ir.Func
	module *ir.Module
	pos    ir.Pos
}

func (c *checker) fail(format string, args ...any) { panic(ir.Errorf(c.pos, format, args...)) }

// require fails with a fixed message unless ok.
func (c *checker) require(ok bool, message string) {
	if !ok {
		panic(&ir.Error{Pos: c.pos, Message: message})
	}
}

func (c *checker) show(t ir.Type) string { return printer.BriefType(c.module, t) }

// Func checks a function's structure, types and dominance. Its error is an *ir.Error.
func (v *Verifier) Func(f *ir.Func) (err error) {
	defer ir.Catch(&err)
	v.walk(f, true)
	v.constants()
	return nil
}

// DAG checks only the structure and dominance of a function, which may be a DAG.
func (v *Verifier) DAG(f *ir.Func) (err error) {
	defer ir.Catch(&err)
	v.walk(f, false)
	return nil
}

func (v *Verifier) walk(f *ir.Func, strict bool) {
	v.checker = checker{f, f.Module, f.Sites[0].Pos}
	v.edges()
	v.analysed, v.passed = false, ir.Cleared(v.passed, f.NumValues())
	for _, param := range f.Params {
		v.passed[param] = true
	}
	for _, b := range f.Order {
		block, inPhis := f.Block(b), true
		for x := block.First; x != ir.NoValue; x = f.Next(x) {
			n := f.Node(x)
			v.pos = f.Sites[n.Origin].Pos
			v.require(n.Block == b && n.Op > ir.OpPtrAuth, "a block holds a node that is not its instruction")
			v.require(n.Op.IsTerminator() == (x == block.Last), "a block must have one terminator, at its end")
			if n.Op == ir.OpPhi {
				v.require(inPhis, "a phi must come before the other instructions of its block")
				v.phiOperands(x, block.Preds)
			} else {
				inPhis = false
				v.operands(x, b)
			}
			v.passed[x] = true
			if strict {
				v.instruction(x)
			}
		}
	}
}

// edges checks that both ends of each edge agree.
func (v *Verifier) edges() {
	f := v.f
	v.require(len(f.Order) > 0, "a function needs at least one block")
	v.listed = ir.Cleared(v.listed, f.NumBlocks())
	for _, b := range f.Order {
		v.require(!v.listed[b] && f.Block(b).Last != ir.NoValue, "a block is empty, or is listed twice")
		v.listed[b] = true
	}
	mirrors := func(far []ir.Edge, e ir.Edge, b ir.Block, i int) bool {
		return v.listed[e.Block] && int(e.Index) < len(far) && far[e.Index].Block == b && int(far[e.Index].Index) == i
	}
	for _, b := range f.Order {
		block := f.Block(b)
		last := f.Node(block.Last)
		v.pos = f.Sites[last.Origin].Pos
		for i, e := range block.Succs {
			v.require(e.Block != f.Entry(), "the entry block cannot be the target of a branch")
			v.require(mirrors(f.Block(e.Block).Preds, e, b, i), "an edge is missing from its target's predecessors")
		}
		for i, e := range block.Preds {
			v.require(mirrors(f.Block(e.Block).Succs, e, b, i), "an edge is missing from its source's successors")
		}
		v.require(hasRightSuccessors(last.Op, len(f.Args(block.Last)), len(block.Succs)),
			"this terminator has the wrong number of successors")
	}
}

func hasRightSuccessors(op ir.Op, args, succs int) bool {
	switch op {
	case ir.OpRet, ir.OpResume, ir.OpUnreachable, ir.OpTailCall:
		return succs == 0
	case ir.OpBr, ir.OpCatchRet:
		return succs == 1
	case ir.OpCondBr, ir.OpInvoke:
		return succs == 2
	case ir.OpSwitch:
		return succs == args
	case ir.OpCallBr, ir.OpCatchSwitch, ir.OpJumpTable:
		return succs > 0
	}
	return true
}

// tree returns the dominators, which many functions never need.
func (v *Verifier) tree() *analysis.Dominators {
	if !v.analysed {
		v.dominators.Compute(v.f)
		v.analysed = true
	}
	return &v.dominators
}

// definition returns the block that defines an operand, or NoBlock for a constant.
func (v *Verifier) definition(arg ir.Value) ir.Block {
	n := v.f.Node(arg)
	v.require(n.Op != ir.OpInvalid && (n.Block == ir.NoBlock || v.listed[n.Block]), "an operand has been deleted")
	return n.Block
}

func (v *Verifier) operands(x ir.Value, b ir.Block) {
	f := v.f
	entry := f.Entry()
	for _, arg := range f.Args(x) {
		// Most operands are constants, or come earlier in this block or in the entry block.
		n := f.Node(arg)
		if n.Op != ir.OpInvalid && (n.Block == ir.NoBlock || v.passed[arg] && (n.Block == b || n.Block == entry && n.Op != ir.OpInvoke)) {
			continue
		}
		switch home := v.definition(arg); {
		case !v.tree().Reachable(b):
		case home == b || !v.reaches(arg, home, b):
			v.failOnDominance(x, arg)
		}
	}
}

func (v *Verifier) phiOperands(phi ir.Value, preds []ir.Edge) {
	args := v.f.Args(phi)
	v.require(len(args) == len(preds), "a phi needs one entry for each branch to its block")
	for i, arg := range args {
		from := preds[i]
		switch home := v.definition(arg); {
		case home == ir.NoBlock, home == from.Block && v.f.Op(arg) != ir.OpInvoke, !v.tree().Reachable(from.Block):
		case home == from.Block:
			if from.Index != 0 {
				v.failOnDominance(phi, arg)
			}
		case !v.reaches(arg, home, from.Block):
			v.failOnDominance(phi, arg)
		}
	}
}

// reaches reports whether a value from another block is defined on every path to b.
func (v *Verifier) reaches(arg ir.Value, home, b ir.Block) bool {
	d := v.tree()
	if v.f.Op(arg) != ir.OpInvoke {
		return d.Reachable(home) && d.Dominates(home, b)
	}
	normal := v.f.Block(home).Succs[0] // an invoke's result exists only along this edge
	if !d.Reachable(home) || !d.Dominates(normal.Block, b) {
		return false
	}
	for i, e := range v.f.Block(normal.Block).Preds {
		if i != int(normal.Index) && d.Reachable(e.Block) && !d.Dominates(normal.Block, e.Block) {
			return false
		}
	}
	return true
}

func (v *Verifier) failOnDominance(user, arg ir.Value) {
	f := v.f
	for i, candidate := range f.Args(user) {
		if candidate == arg {
			v.fail("operand %d (the result of '%s') is not defined on every path to this use", i+1, f.Op(arg))
		}
	}
}

// constants checks the types of the constant expressions.
func (c *checker) constants() {
	f := c.f
	for x := range ir.Value(f.NumValues()) {
		if n := f.Node(x); n.Block == ir.NoBlock && n.Op > ir.OpAggregate && n.Op < ir.OpAlloca {
			c.pos = f.Sites[n.Origin].Pos
			c.operation(n, f.Args(x))
		}
	}
}
