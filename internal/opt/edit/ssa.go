package edit

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// SSA finds the value of a variable that several blocks define, one variable at a time. Phis may be needed
// on the iterated dominance frontier of the definitions, but each is made only when a question reaches it.
// So the work for a variable follows the number of its definitions and uses, not the distance between them.
//
// Call Start, and for each variable Begin, Define, Place, then AtStart and AtEnd, and Finish.
type SSA struct {
	// Phis lists those made for the current variable.
	Phis []ir.Value

	f   *ir.Func
	dom *analysis.Dominators

	blocks      []blockState // by Block
	frontiers   []frontierLink
	hasFrontier bool

	variable uint32 // counts them, so that blocks need no clearing
	t        ir.Type
	sites    []ir.Block // those with a definition or a place for a phi
	spans    []span
	open     []ir.Block
	args     []ir.Value
}

type blockState struct {
	frontier uint32 // an index into SSA.frontiers; 0 ends a list
	variable uint32 // that the rest describes
	atEnd    ir.Value
	phi      ir.Value
	joins    bool // definitions meet here
}

type frontierLink struct {
	block ir.Block
	next  uint32
}

// span says that, in the dominator tree's preorder, site is the nearest above the blocks from start on.
type span struct {
	start int
	site  ir.Block
}

// Start begins on a function, whose edges must not change until the last variable is finished.
func (s *SSA) Start(f *ir.Func, dom *analysis.Dominators) {
	s.f, s.dom, s.variable, s.hasFrontier = f, dom, 0, false
	s.blocks = ir.Cleared(s.blocks, f.NumBlocks())
}

// Begin starts on a variable of type t, which is undef until it is defined.
func (s *SSA) Begin(t ir.Type) {
	s.variable++
	s.t, s.sites, s.spans, s.Phis = t, s.sites[:0], s.spans[:0], s.Phis[:0]
}

func (s *SSA) site(b ir.Block) *blockState {
	state := &s.blocks[b]
	if state.variable != s.variable {
		*state = blockState{frontier: state.frontier, variable: s.variable}
		s.sites = append(s.sites, b)
	}
	return state
}

// Define gives the variable's value at the end of a block.
func (s *SSA) Define(b ir.Block, v ir.Value) {
	if s.dom.Reachable(b) {
		s.site(b).atEnd = v
	}
}

// NoLimit lets [SSA.Place] do any amount of work.
const NoLimit = math.MaxInt

// Place finds where definitions meet below scope, a block that dominates all the questions to come and
// is either the entry or defines the variable. It returns a bound on the arguments of the phis, and gives
// up once that passes limit.
func (s *SSA) Place(scope ir.Block, limit int) (cost int) {
	if len(s.sites) == 0 || len(s.sites) == 1 && s.sites[0] == scope {
		return 0
	}
	if !s.hasFrontier {
		s.findFrontiers()
	}
	for i := 0; i < len(s.sites) && cost <= limit; i++ {
		if s.sites[i] == scope {
			continue
		}
		for link := s.blocks[s.sites[i]].frontier; link != 0; link = s.frontiers[link].next {
			if b := s.frontiers[link].block; b != scope && s.dom.Dominates(scope, b) {
				if state := s.site(b); !state.joins {
					state.joins, cost = true, cost+len(s.f.Block(b).Preds)
				}
			}
		}
	}
	return cost
}

func (s *SSA) findFrontiers() {
	s.hasFrontier, s.frontiers = true, append(s.frontiers[:0], frontierLink{})
	for _, b := range s.dom.RPO {
		for _, e := range s.f.Block(b).Preds {
			for at := e.Block; at != s.dom.Idom(b) && s.dom.Reachable(at); at = s.dom.Idom(at) {
				list := &s.blocks[at].frontier
				if s.frontiers[*list].block == b {
					break
				}
				s.frontiers = append(s.frontiers, frontierLink{b, *list})
				*list = uint32(len(s.frontiers) - 1)
			}
		}
	}
}

// AtStart returns the variable's value where b begins.
func (s *SSA) AtStart(b ir.Block) ir.Value {
	if state := &s.blocks[b]; state.variable == s.variable && state.joins {
		return s.phiOf(b)
	}
	return s.AtEnd(s.dom.Idom(b))
}

// AtEnd returns the variable's value where b ends.
func (s *SSA) AtEnd(b ir.Block) ir.Value {
	if b = s.nearestSite(b); b == ir.NoBlock {
		return s.f.Undef(s.t)
	}
	if v := s.blocks[b].atEnd; v != ir.NoValue {
		return v
	}
	return s.phiOf(b)
}

// nearestSite returns the last site among the dominators of b, itself included, or NoBlock.
func (s *SSA) nearestSite(b ir.Block) ir.Block {
	const nearby = 6
	for range nearby {
		if b == ir.NoBlock || s.blocks[b].variable == s.variable {
			return b
		}
		b = s.dom.Idom(b)
	}
	if b == ir.NoBlock {
		return b
	}
	if len(s.spans) == 0 {
		s.findSpans()
	}
	position := s.dom.PreorderIndex(b)
	return s.spans[sort.Search(len(s.spans), func(i int) bool { return s.spans[i].start > position })-1].site
}

func (s *SSA) findSpans() {
	slices.SortFunc(s.sites, func(a, b ir.Block) int { return cmp.Compare(s.dom.PreorderIndex(a), s.dom.PreorderIndex(b)) })
	s.spans, s.open = append(s.spans, span{}), append(s.open[:0], ir.NoBlock)
	closeAllBut := func(next ir.Block) {
		for last := len(s.open) - 1; last > 0 && (next == ir.NoBlock || !s.dom.Dominates(s.open[last], next)); last-- {
			s.spans = append(s.spans, span{s.dom.PreorderIndex(s.open[last]) + len(s.dom.Subtree(s.open[last])), s.open[last-1]})
			s.open = s.open[:last]
		}
	}
	for _, b := range s.sites {
		closeAllBut(b)
		s.spans, s.open = append(s.spans, span{s.dom.PreorderIndex(b), b}), append(s.open, b)
	}
	closeAllBut(ir.NoBlock)
}

func (s *SSA) phiOf(b ir.Block) ir.Value {
	state := &s.blocks[b]
	if state.phi == ir.NoValue {
		builder := s.f.BuilderBefore(s.f.Block(b).First)
		state.phi = builder.Emit(ir.OpPhi, s.t, 0)
		s.Phis = append(s.Phis, state.phi)
	}
	return state.phi
}

// Finish gives the new phis their arguments.
func (s *SSA) Finish() {
	for i := 0; i < len(s.Phis); i++ {
		s.args = s.args[:0]
		for _, e := range s.f.Block(s.f.Node(s.Phis[i]).Block).Preds {
			s.args = append(s.args, s.AtEnd(e.Block))
		}
		s.f.SetArgs(s.Phis[i], s.args...)
	}
}
