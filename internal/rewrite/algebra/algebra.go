// Package algebra holds the rewrites that are right and worthwhile both in the middle end and in
// the DAG: constant folding, the rules in *.rules, and what known and demanded bits prove.
//
// They rewrite in one direction: constants go to the right, subtraction of a constant becomes
// addition, comparisons with a constant become strict, and otherwise only fewer or cheaper nodes
// result. None moves a logic operation across a shift or an extension, which is the DAG's choice.
package algebra

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

//go:generate go run ../../../tools/rulegen

// Simplify answers like a [rewrite.Visitor].
func Simplify(e *rewrite.Engine, v ir.Value) ir.Value {
	switch op := e.Op(v); {
	case op == ir.OpPhi:
		return simplifyPhi(e, v)
	case op == ir.OpCondBr:
		return invertBranch(e, v)
	case op == ir.OpSelect:
		if result := simplifySelect(e, v); result != ir.NoValue {
			return result
		}
	case WorksByLane(op):
		if result := simplifyConstants(e, v); result != ir.NoValue {
			return result
		}
	default:
		return ir.NoValue
	}
	if result := applyRules(e, v); result != ir.NoValue {
		return result
	}
	if result := simplifyByBits(e, v); result != ir.NoValue {
		return result
	}
	if e.Touched(v) && !e.Thorough {
		return mergeDuplicate(e, v)
	}
	return ir.NoValue
}

// WorksByLane reports whether op is arithmetic, a comparison or a cast. Any of these is poison if
// an operand is.
func WorksByLane(op ir.Op) bool {
	return op >= ir.OpAdd && op <= ir.OpAddrSpaceCast || op.IsIntrinsic() || op >= ir.OpSExtInReg && op <= ir.OpUMulO
}

// Simplified returns an existing value or a constant that may stand for an operation like n on args,
// or NoValue. It moves a constant to the right, in both n and args.
func Simplified(e *rewrite.Engine, n *ir.Node, args []ir.Value) ir.Value {
	if n.Op != ir.OpSelect {
		if slices.ContainsFunc(args, func(v ir.Value) bool { return e.Op(v) == ir.OpPoison }) {
			return e.Poison(n.Type)
		}
		if !slices.ContainsFunc(args, func(v ir.Value) bool { return !e.IsConstant(v) }) {
			return Fold(e, *n, args...)
		}
		if isBackwards(e, n, args) {
			args[0], args[1] = args[1], args[0]
			swapPredicate(n)
		}
	}
	return ruleTable.Simplify(e, n, args)
}

func isBackwards(e *rewrite.Engine, n *ir.Node, args []ir.Value) bool {
	return (n.Op == ir.OpICmp || n.Op == ir.OpFCmp || n.Op.IsCommutative()) && constness(e, args[0]) > constness(e, args[1])
}

func swapPredicate(n *ir.Node) {
	if n.Op == ir.OpICmp || n.Op == ir.OpFCmp {
		n.Aux = uint64(n.Pred().Swapped())
	}
}

// simplifyConstants folds v if its operands are constants, and else moves a constant to the right.
func simplifyConstants(e *rewrite.Engine, v ir.Value) ir.Value {
	args := e.Args(v)
	constants := 0
	for i, arg := range args {
		if !e.IsConstant(arg) {
			continue
		}
		constants++
		if e.IsUndefined(arg) {
			return simplifyUndefined(e, v, i)
		}
	}
	if constants == len(args) {
		if result := Fold(e, *e.Node(v), args...); result != ir.NoValue && e.Fire("fold-constants") {
			return result
		}
	}
	if !e.IsConstant(args[0]) || !isBackwards(e, e.Node(v), args) || !e.Fire("constant-to-right") {
		return ir.NoValue
	}
	x, y := args[0], args[1]
	swapPredicate(e.Node(v))
	e.SetArg(v, 0, y)
	e.SetArg(v, 1, x)
	return v
}

// constness ranks numbers above addresses and other constants, and those above the rest.
func constness(e *rewrite.Engine, v ir.Value) int {
	switch {
	case e.Op(v) == ir.OpConst:
		return 2
	case e.IsConstant(v):
		return 1
	}
	return 0
}

// simplifyUndefined spreads poison. Undef may be any value, and zero is the one that folds best.
func simplifyUndefined(e *rewrite.Engine, v ir.Value, i int) ir.Value {
	arg := e.Arg(v, i)
	switch {
	case e.Op(arg) == ir.OpPoison && e.Fire("spread-poison"):
		return e.Poison(e.Type(v))
	case e.Op(arg) == ir.OpPoison || e.Type(arg) == ir.AMX || !e.Fire("choose-undef"):
		return ir.NoValue
	case e.Op(v) == ir.OpBitcast:
		return e.Undef(e.Type(v))
	}
	e.SetArg(v, i, e.Zero(e.Type(arg)))
	return v
}

// simplifySelect covers every type, and a scalar condition that chooses between vectors.
func simplifySelect(e *rewrite.Engine, v ir.Value) ir.Value {
	condition, then, otherwise := e.Arg(v, 0), e.Arg(v, 1), e.Arg(v, 2)
	var result ir.Value
	switch {
	case e.IsZero(condition) || e.IsUndefined(condition) || e.Op(then) == ir.OpPoison:
		result = otherwise
	case e.Op(condition) == ir.OpConst || then == otherwise || e.Op(otherwise) == ir.OpPoison:
		result = then
	}
	if result == ir.NoValue || !e.Fire("select-decided") {
		return ir.NoValue
	}
	return result
}

// invertBranch turns br (not c), a, b into br c, b, a.
func invertBranch(e *rewrite.Engine, v ir.Value) ir.Value {
	not := e.Arg(v, 0)
	if e.Op(not) != ir.OpXor || e.IsConstant(not) {
		return ir.NoValue
	}
	if bit, ok := e.ConstBits(e.Arg(not, 1)); !ok || bit != 1 || !e.Fire("invert-branch") {
		return ir.NoValue
	}
	e.SetOperand(v, 0, e.Arg(not, 0))
	e.SwapSuccs(e.At, 0, 1)
	return v
}

// maxCycle bounds the search for a phi that only feeds itself.
const maxCycle = 4

func simplifyPhi(e *rewrite.Engine, phi ir.Value) ir.Value {
	if only := onlyIncoming(e, phi); only != ir.NoValue && e.Fire("phi-of-one-value") {
		return only
	}
	v := phi
	for range maxCycle {
		if !e.HasOneUse(v) {
			break
		}
		if v = e.FirstUser(v); !e.Op(v).IsPure() {
			break
		}
		if v == phi && e.Fire("dead-phi-cycle") {
			e.Disown(phi)
			return e.Undef(e.Type(phi))
		}
	}
	return ir.NoValue
}

// onlyIncoming returns the one value that phi can have, or NoValue. Undefined arguments may take
// a number's value; an instruction might not dominate their edges.
func onlyIncoming(e *rewrite.Engine, phi ir.Value) ir.Value {
	var only, undefined ir.Value
	for _, arg := range e.Args(phi) {
		switch {
		case arg == phi || arg == only:
		case e.IsUndefined(arg):
			if undefined == ir.NoValue || e.Op(arg) == ir.OpUndef {
				undefined = arg
			}
		case only != ir.NoValue:
			return ir.NoValue
		default:
			only = arg
		}
	}
	switch {
	case only == ir.NoValue:
		return undefined
	case undefined == ir.NoValue || e.Op(only) == ir.OpConst:
		return only
	}
	return ir.NoValue
}

// maxSiblings bounds how many users of an operand are searched for a duplicate.
const maxSiblings = 12

// mergeDuplicate keeps values numbered: it finds a node that a rewrite has made equal to v, where
// it is plain without a dominator tree that one of the two can serve for both.
func mergeDuplicate(e *rewrite.Engine, v ir.Value) ir.Value {
	n, args := e.Node(v), e.Args(v)
	operand := args[0]
	if len(args) > 1 && !e.IsConstant(args[1]) && (e.IsConstant(operand) || e.NumUses(args[1]) < e.NumUses(operand)) {
		operand = args[1]
	}
	budget := maxSiblings
	for other := range e.Uses(operand) {
		if budget--; budget < 0 {
			break
		}
		o := e.Node(other)
		if other == v || o.Op != n.Op || o.Type != n.Type || o.Aux != n.Aux || !slices.Equal(e.Args(other), args) {
			continue
		}
		sameBlock := o.Block == n.Block
		if o.Block == ir.NoBlock || !sameBlock && o.Block != e.Node(operand).Block || !e.Fire("merge-duplicate") {
			continue
		}
		if sameBlock && e.Precedes(v, other) {
			e.Merge(v, other)
			e.Replace(other, v)
			return v
		}
		e.Merge(other, v)
		return other
	}
	return ir.NoValue
}
