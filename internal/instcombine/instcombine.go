// Package instcombine simplifies the instructions of a function without changing its control flow.
//
// Package algebra's folds, which the DAG shares, come first, and then the rules in *.rules. What
// is left goes to a few mechanisms, each of which takes one kind of expression apart into a normal form
// and drafts the shortest way to write that (plan.go):
//
//	one variable, compared and selected   pieces.go, shape.go, monotone.go, table.go
//	two variables, by how they compare    order.go
//	conditions joined by and and or       connective.go, mask.go
//	tests of one float                    floattest.go
//	and, or, xor and not                  truthtable.go, trial.go, invert.go
//	sums and multiples                    sum.go, floatsum.go, distance.go, power.go
//	bits moved about                      permute.go, resize.go, bitcast.go
//	lanes moved about                     lanes.go, shuffle.go, vector.go
//
// No fold adds instructions, except to get rid of a division. Nothing here moves an instruction into a
// loop, or reshapes shl (ext? (op x, C)), S, which the DAG shares.
package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

//go:generate go run ../../tools/rulegen

// Combiner is a worker's reusable workspace. Its zero value is ready.
type Combiner struct {
	rewrite.Engine

	effort     effort
	root       ir.Value // the node being visited
	lastPhi    ir.Value // of the block that afterPhis searched last
	dominators analysis.Dominators
	dominated  bool // dominators describes this function
	reach      reach
	memory

	// Scratch, for one visit.
	values     []ir.Value // the arguments of a new instruction, or lanes
	drafts     []step
	kept, dead []ir.Value
	releases   []release
	pieces     []piece
	wirings    []wiring
	reals      []realTerm
	wired      [maxWiredNodes + 32]ir.Value
}

// effort is how hard a run looks.
type effort uint8

const (
	light    effort = iota // a glance at a few instructions, and the rules only where something has changed
	quick                  // the rules, and the folds that other passes depend on
	thorough               // also ranges, the conditions that lead to an instruction, and every search
)

// Run simplifies f as far as it can, and reports whether it changed anything but dead code.
func (c *Combiner) Run(f *ir.Func, control *rewrite.Control) (changed bool) {
	c.start(f, control, thorough)
	c.drain()
	c.sign()
	return c.HasFired()
}

// RunQuick is Run for use between other passes, at a third of the cost. If there has been a run of either
// since [Combiner.Forget], f must be its function, and only what has changed is looked at.
func (c *Combiner) RunQuick(f *ir.Func, control *rewrite.Control) (changed bool) {
	c.start(f, control, quick)
	c.skipSettled()
	c.drain()
	return c.HasFired()
}

// RunLight is Run for a function that has been optimised already.
func (c *Combiner) RunLight(f *ir.Func, control *rewrite.Control) {
	c.Func = f
	for v := range ir.Value(f.NumValues()) {
		if c.mayBeLeftOver(v) {
			c.start(f, control, light)
			c.Restrict(c.mayBeLeftOver)
			c.Drain(c.visit)
			return
		}
	}
}

// mayBeLeftOver reports whether v is of a kind for which we have folds that LLVM lacks or does not end with.
func (c *Combiner) mayBeLeftOver(v ir.Value) bool {
	switch op := c.Op(v); {
	case op == ir.OpExtractElement:
		return true
	case op == ir.OpPhi:
		return len(c.Args(v)) == 1 || len(c.Args(v)) > 2 && slices.ContainsFunc(c.Args(v), func(x ir.Value) bool { return c.Op(x) == ir.OpZExt })
	case op.IsCast():
		return c.Op(c.Arg(v, 0)) == ir.OpPhi && c.NumUses(c.Arg(v, 0)) <= maxEqualCasts || c.Type(v).IsVector()
	default:
		return op == ir.OpLoad && c.IsConstant(c.Arg(v, 0))
	}
}

func (c *Combiner) start(f *ir.Func, control *rewrite.Control, e effort) {
	c.dominated, c.lastPhi, c.effort, c.Thorough = false, ir.NoValue, e, e == thorough
	c.Start(f, control, nil)
	c.reach.start(c)
}

func (c *Combiner) drain() {
	for c.Drain(c.visit); c.Thorough && c.emptyDeadBlocks(); {
		c.Drain(c.visit)
	}
}

// fold answers like a [rewrite.Visitor].
type fold func(*Combiner, ir.Value) ir.Value

// first applies the first fold that does something.
func (c *Combiner) first(v ir.Value, folds ...fold) ir.Value {
	for _, try := range folds {
		if result := try(c, v); result != ir.NoValue {
			return result
		}
	}
	return ir.NoValue
}

func (c *Combiner) visit(v ir.Value) ir.Value {
	c.root, c.drafts = v, c.drafts[:0]
	switch op := c.Op(v); {
	case op == ir.OpLoad && c.Thorough:
		return c.first(v, (*Combiner).loadConstant, (*Combiner).forwardLoad)
	case op == ir.OpLoad:
		return c.loadConstant(v)
	case op == ir.OpGEP:
		return c.simplifyGEP(v)
	case !op.IsPure() && c.effort != light:
		return c.visitEffect(v)
	case !op.IsPure() && op != ir.OpCondBr:
		return ir.NoValue
	case c.effort == quick:
		return c.first(v, (*Combiner).simplify, (*Combiner).combine, (*Combiner).combineQuickly)
	case c.effort == thorough:
		return c.first(v, (*Combiner).settleUndefined, (*Combiner).simplify, (*Combiner).mergeTwin, (*Combiner).combine, (*Combiner).combineThoroughly)
	}
	return c.first(v, (*Combiner).simplify, (*Combiner).combine)
}

func (c *Combiner) simplify(v ir.Value) ir.Value {
	if result := algebra.Simplify(&c.Engine, v); result != ir.NoValue || c.effort == light && !c.Touched(v) {
		return result
	}
	return applyRules(&c.Engine, v)
}

// combine runs the folds in Go that are quick to rule out.
func (c *Combiner) combine(v ir.Value) ir.Value {
	switch op := c.Op(v); op {
	case ir.OpPhi:
		return c.shrinkPhi(v)
	case ir.OpICmp:
		return c.testOrder(v)
	case ir.OpFDiv:
		return c.divideByPowerOfTwo(v)
	case ir.OpFreeze:
		return c.simplifyFreeze(v)
	case ir.OpExtractElement:
		return c.simplifyExtractElement(v)
	case ir.OpInsertElement:
		return c.simplifyInsertElement(v)
	case ir.OpShuffle:
		return c.simplifyShuffle(v)
	case ir.OpExtractValue:
		return c.simplifyExtractValue(v)
	default:
		if op.IsCast() {
			return c.combineCast(v)
		}
	}
	return ir.NoValue
}

// combineQuickly runs the mechanisms that often let another pass go further, or whose opcodes are rare.
func (c *Combiner) combineQuickly(v ir.Value) ir.Value {
	type C = *Combiner
	switch n := c.Node(v); {
	case n.Op == ir.OpPhi:
		return c.combinePhi(v)
	case n.Op == ir.OpICmp && c.Type(c.Arg(v, 0)).IsPtr():
		return c.first(v, C.comparePointers, C.intoSelect, C.intoPhi)
	case n.Op == ir.OpICmp:
		return c.first(v, C.compareAddresses, C.intoSelect, C.intoPhi)
	case n.Op == ir.OpSub:
		return c.first(v, C.subtractPointers, C.combineSum)
	case n.Op == ir.OpAdd:
		return c.combineSum(v)
	case n.Op == ir.OpXor:
		return c.first(v, C.invertUsers, C.intoPhi)
	case n.Op == ir.OpTrunc:
		return c.changeWidth(v)
	case n.Op.IsBinary() && n.Op != ir.OpUDiv && !n.Type.IsVector() && !n.Type.IsFloat() || n.Op.IsCast() || n.Op == ir.OpSelect:
		return ir.NoValue
	}
	return c.combineThoroughly(v)
}

// combineThoroughly runs the mechanisms that suit v's opcode.
func (c *Combiner) combineThoroughly(v ir.Value) ir.Value {
	type C = *Combiner
	var result ir.Value
	switch op := c.Op(v); op {
	case ir.OpAdd:
		result = c.first(v, C.combineSum, C.reshape, C.absorbNegations, C.combinePermutation)
	case ir.OpSub:
		result = c.first(v, C.subtractPointers, C.combineSum, C.reshape, C.absorbNegations, C.absorbComplements)
	case ir.OpMul:
		result = c.first(v, C.combineSum, C.reassociate, C.reshape, C.absorbNegations, C.shiftByLog)
	case ir.OpShl:
		result = c.first(v, C.knownConstant, C.combinePermutation, C.combineSum)
	case ir.OpLShr, ir.OpAShr:
		result = c.first(v, C.knownConstant, C.combinePermutation, C.reshape, C.combinePair)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		result = c.first(v, C.combineConnective, C.joinFloatTests, C.combineLogic, C.combineMasks, C.reassociate, C.reshape, C.combinePermutation,
			C.absorbComplements, C.throughBitcasts, C.combinePair)
		if result == ir.NoValue && op == ir.OpXor {
			result = c.first(v, C.invertUsers, C.combineSum)
		}
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		result = c.gatherReals(v)
	case ir.OpUDiv:
		result = c.first(v, C.knownConstant, C.shiftByLog)
	case ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpCtpop, ir.OpCtlz, ir.OpCttz:
		result = c.knownConstant(v)
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		result = c.first(v, C.chooseByOrder, C.reassociate, C.reshape, C.absorbComplements)
	case ir.OpAbs:
		result = c.first(v, C.reshape, C.absorbNegations)
	case ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat, ir.OpSCmp, ir.OpUCmp:
		result = c.first(v, C.knownConstant, C.reshape)
	case ir.OpBSwap, ir.OpBitReverse, ir.OpFShl, ir.OpFShr:
		result = c.combinePermutation(v)
	case ir.OpTrunc:
		result = c.first(v, C.knownConstant, C.changeWidth, C.reshape, C.combinePermutation, C.truncateToLane)
	case ir.OpZExt, ir.OpSExt:
		result = c.first(v, C.changeWidth, C.reshape, C.combinePermutation)
	case ir.OpFPTrunc:
		result = c.narrowFloats(v)
	case ir.OpFPExt, ir.OpFPToSI, ir.OpFPToUI, ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint, ir.OpNearbyInt, ir.OpRound, ir.OpRoundEven:
		result = c.throughIntegers(v)
	case ir.OpPtrToInt:
		result = c.pointerToInteger(v)
	case ir.OpBitcast:
		result = c.throughBitcasts(v)
	case ir.OpICmp, ir.OpFCmp:
		result = c.combineCompare(v)
	case ir.OpSelect:
		return c.combineSelect(v)
	case ir.OpPhi:
		return c.combinePhi(v)
	case ir.OpExtractElement:
		return c.first(v, C.scalarize, C.demandLanes)
	case ir.OpInsertElement:
		return c.first(v, C.gatherLanes, C.demandLanes, C.insertBeforeCast)
	case ir.OpShuffle:
		return c.first(v, C.gatherLanes, C.demandLanes, C.shuffleFirst)
	case ir.OpInsertValue:
		return c.simplifyInsertValue(v)
	default:
		if _, isChecked := analysis.CheckedOp(op); isChecked {
			return c.combineChecked(v)
		}
	}
	if result != ir.NoValue || !algebra.WorksByLane(c.Op(v)) {
		return result
	}
	return c.first(v, C.intoSelect, C.intoPhi, C.shuffleLast)
}
