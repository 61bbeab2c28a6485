// Package cfg holds the passes that reshape control flow: tidying, dead code, jump threading, selects,
// switches and tail calls.
package cfg

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	foldBranch      rewrite.Name = "fold-branch"
	dropCleanup     rewrite.Name = "drop-cleanup"
	branchToSelect  rewrite.Name = "branch-to-select"
	mergeConditions rewrite.Name = "merge-conditions"
	hoistTwins      rewrite.Name = "hoist-twins"
	sinkTwins       rewrite.Name = "sink-twins"
	formSwitch      rewrite.Name = "form-switch"
	switchToTable   rewrite.Name = "switch-to-table"
	threadJump      rewrite.Name = "thread-jump"
	recursionToLoop rewrite.Name = "recursion-to-loop"
	markTailCall    rewrite.Name = "mark-tail-call"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{
	foldBranch, dropCleanup, branchToSelect, mergeConditions, hoistTwins, sinkTwins, formSwitch, switchToTable, threadJump,
	recursionToLoop, markTailCall,
}

// Pass is a worker's reusable workspace.
type Pass struct {
	*ir.Func
	// Control counts, explains and disables rewrites. It may be nil.
	Control *rewrite.Control
	// Tables are the constant arrays that switches may turn into.
	Tables map[Table]*ir.Global

	graph       ir.Graph // that rpo and visits describe
	rpo         []ir.Block
	visits      []visit // by Block, as of the last prune
	stack       []frame
	marks       []liveness // by Value
	work        []ir.Value
	args        []ir.Value
	blocks      []ir.Block
	edges       []ir.Edge
	threads     []thread
	numThreaded int // by the last run of Thread
	copier      edit.Copier
}

type visit uint8

const (
	entered visit = 1 << iota
	left
	header // the target of a back edge
)

type frame struct {
	block ir.Block
	left  int // successors yet to be tried
}

// prune removes the unreachable blocks, lists the others in reverse postorder, and finds the loop headers.
func (p *Pass) prune() {
	if p.graph != p.Graph() {
		p.search()
	}
	if len(p.rpo) == len(p.Order) {
		return
	}
	edit.SkipUnreachable(p.Func, func(b ir.Block) bool { return p.visits[b] != 0 })
	p.Order = slices.DeleteFunc(p.Order, func(b ir.Block) bool {
		if p.visits[b] == 0 {
			edit.EmptyBlock(p.Func, b)
		}
		return p.Block(b).First == ir.NoValue
	})
	p.graph = p.Graph() // the search met none of those edges
}

func (p *Pass) search() {
	f, visits, rpo, stack := p.Func, ir.Cleared(p.visits, p.NumBlocks()), p.rpo[:0], append(p.stack[:0], frame{})
	b, succs := f.Entry(), f.Block(f.Entry()).Succs
	for visits[b] = entered; b != ir.NoBlock; {
		if len(succs) == 0 {
			visits[b] |= left
			above := stack[len(stack)-1]
			rpo, stack = append(rpo, b), stack[:len(stack)-1]
			b, succs = above.block, f.Block(above.block).Succs[:above.left]
			continue
		}
		succ := succs[len(succs)-1].Block
		succs = succs[:len(succs)-1]
		if visits[succ] == 0 {
			visits[succ], stack = entered, append(stack, frame{b, len(succs)})
			b, succs = succ, f.Block(succ).Succs
		} else if visits[succ]&left == 0 {
			visits[succ] |= header
		}
	}
	slices.Reverse(rpo)
	p.graph, p.visits, p.rpo, p.stack = f.Graph(), visits, rpo, stack
}

// IsHeader reports whether b was the target of a back edge when the last pass, or [Pass.HasLoops], looked.
func (p *Pass) IsHeader(b ir.Block) bool { return int(b) < len(p.visits) && p.visits[b]&header != 0 }

// Reorder lists the blocks in reverse postorder, which gives new ones a natural place.
func (p *Pass) Reorder(f *ir.Func) {
	p.Func = f
	p.prune()
	unreachable := slices.DeleteFunc(f.Order, func(b ir.Block) bool { return p.visits[b] != 0 })
	f.Order = slices.Insert(unreachable, 0, p.rpo...)
}

// HasLoops reports whether f has a cycle.
func (p *Pass) HasLoops(f *ir.Func) bool {
	p.Func = f
	p.prune()
	return slices.ContainsFunc(p.rpo, p.IsHeader)
}

// RemoveDead erases the instructions on which no effect depends, cycles of phis included.
func (p *Pass) RemoveDead(f *ir.Func) {
	p.Func, p.marks, p.work = f, ir.Cleared(p.marks, f.NumValues()), p.work[:0]
	// Going backwards meets most users before what they use. Only the rest must be followed up.
	for _, b := range slices.Backward(f.Order) {
		for v := f.Terminator(b); v != ir.NoValue; v = f.Prev(v) {
			if p.marks[v] == unseen && !f.HasEffect(v) {
				p.marks[v], p.work = passedOver, append(p.work, v)
			} else {
				p.markLive(v)
			}
		}
	}
	for _, v := range p.work {
		if p.marks[v] == passedOver {
			f.Erase(v)
		}
	}
}

// liveness is what [Pass.RemoveDead] has found of a value so far.
type liveness uint8

const (
	unseen liveness = iota
	passedOver
	live
)

func (p *Pass) markLive(v ir.Value) {
	p.marks[v] = live
	for p.args = p.args[:0]; ; v = edit.Pop(&p.args) {
		for _, arg := range p.Args(v) {
			if p.marks[arg] == passedOver {
				p.args = append(p.args, arg)
			}
			p.marks[arg] = live
		}
		if len(p.args) == 0 {
			return
		}
	}
}

// moveBefore moves v to just before another instruction.
func (p *Pass) moveBefore(v, at ir.Value) {
	p.Unlink(v)
	p.Insert(v, p.Node(at).Block, at)
}

// eraseIfDead erases v if nothing needs it, and then likewise its first argument.
func (p *Pass) eraseIfDead(v ir.Value) {
	for !p.IsConstant(v) && p.NumUses(v) == 0 && p.Op(v) > ir.OpParam && p.Op(v).IsPure() && len(p.Args(v)) > 0 {
		next := p.Arg(v, 0)
		p.Erase(v)
		v = next
	}
}

// agree reports whether two edges into one block give each of its phis the same value.
func (p *Pass) agree(a, b ir.Edge) bool {
	for phi := range p.Phis(a.Block) {
		if p.Arg(phi, int(a.Index)) != p.Arg(phi, int(b.Index)) {
			return false
		}
	}
	return true
}

// addEdgeLike gives from a new edge, which goes where another does and passes the same values.
func (p *Pass) addEdgeLike(from ir.Block, like ir.Edge) {
	for phi := range p.Phis(like.Block) {
		p.AppendArg(phi, p.Arg(phi, int(like.Index)))
	}
	p.AddEdge(from, like.Block)
	succs := p.Block(from).Succs
	succs[len(succs)-1].Weight = like.Weight
}

// maxBias says that a branch that goes one way so many times as often is well predicted.
const maxBias = 50

func (p *Pass) isPredictable(b ir.Block) bool {
	succs := p.Block(b).Succs
	return max(succs[0].Weight, succs[1].Weight)/maxBias > min(succs[0].Weight, succs[1].Weight)
}
