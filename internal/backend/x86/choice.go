package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// branchForBest has a loop branch round `best = better(i, load(best)) ? i : best`. A cmov would make each trip wait
// for that load, and a better value soon becomes rare. A search, where both choices depend on the last, is left alone.
func (g *generator) branchForBest(v ir.Value) bool {
	if !isGeneral(g.Type(v)) || g.LoopDepth(g.Node(v).Block) == 0 || g.Op(g.Arg(v, 0)) != ir.OpICmp || g.Facts(v).Unpredictable {
		return false
	}
	for kept := 1; kept <= 2; kept++ {
		best, other := g.Arg(v, kept), g.Arg(v, 3-kept)
		if !g.isChosen(best) || !g.dependsOn(g.Arg(v, 0), best, true, maxPathLength) ||
			g.dependsOn(other, best, false, maxPathLength) || !g.comesRound(v) || !g.allows("select-to-branch", v) {
			continue
		}
		g.Node(v).Op, g.Node(v).Aux = opSelectByBranch, uint64(kept)
		return true
	}
	return false
}

// isChosen reports whether v is a select, or a phi that one feeds.
func (g *generator) isChosen(v ir.Value) bool {
	isSelect := func(v ir.Value) bool { return g.Op(v) == ir.OpSelect || g.Op(v) == opSelectByBranch }
	return isSelect(v) || g.Op(v) == ir.OpPhi && len(g.Args(v)) == 2 && slices.ContainsFunc(g.Args(v), isSelect)
}

const maxPathLength = 6

// dependsOn reports whether a short path leads from x to v, through a load if one is asked for.
func (g *generator) dependsOn(v, x ir.Value, throughLoad bool, length int) bool {
	if op := g.Op(v); v == x || length == 0 || op != ir.OpLoad && op != ir.OpICmp && !op.IsBinary() && !op.IsCast() {
		return v == x && !throughLoad
	}
	for _, arg := range g.Args(v) {
		if g.dependsOn(arg, x, throughLoad && g.Op(v) != ir.OpLoad, length-1) {
			return true
		}
	}
	return false
}

// comesRound reports whether the select v goes on to the next trip of its loop, or to a later select that does.
func (g *generator) comesRound(v ir.Value) bool {
	if g.NumUses(v) > maxUsersExamined {
		return false
	}
	for user := range g.Uses(v) {
		if n := g.Node(user); n.Op == opSelectByBranch || n.Op == ir.OpPhi && g.Dominators().Dominates(n.Block, g.Node(v).Block) {
			return true
		}
	}
	return false
}
