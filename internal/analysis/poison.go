package analysis

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Limits that keep a query's cost constant.
const (
	maxPoisonDepth      = 4
	maxImplicationDepth = 3
)

// IsDefined reports whether v is known to be neither undef nor poison, in any part.
func IsDefined(f *ir.Func, v ir.Value) bool { return isDefined(f, v, maxPoisonDepth) }

func isDefined(f *ir.Func, v ir.Value, depth int) bool {
	switch n := f.Node(v); n.Op {
	case ir.OpConst, ir.OpWideConst, ir.OpGlobal, ir.OpBytes, ir.OpFreeze, ir.OpAlloca:
		return true
	case ir.OpParam, ir.OpLoad, ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
		promise := f.Promise(v)
		return promise.NoUndef || promise.Dereferenceable > 0
	case ir.OpPhi:
		depth = min(depth, 2)
		if len(f.Args(v)) > maxKnownArms {
			return false
		}
	}
	return depth > 0 && f.Node(v).Flags&ir.PoisonFlags == 0 && !MakesPoison(f, v) &&
		!slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return arg != v && !isDefined(f, arg, depth-1) })
}

// MakesPoison reports whether v, without its flags, may be undef or poison though no operand is.
func MakesPoison(f *ir.Func, v ir.Value) bool {
	n := f.Node(v)
	switch n.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpSShlSat, ir.OpUShlSat:
		return mayReach(f, f.Arg(v, 1), n.Type.Bits())
	case ir.OpExtractElement:
		return mayReach(f, f.Arg(v, 1), f.Type(f.Arg(v, 0)).Lanes())
	case ir.OpInsertElement:
		return mayReach(f, f.Arg(v, 2), n.Type.Lanes())
	case ir.OpShuffle:
		return slices.Contains(f.Indices(v), -1)
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpAddrSpaceCast:
		return true
	}
	isComputation := n.Op >= ir.OpAdd && n.Op < ir.OpLoad
	return !isComputation && n.Op != ir.OpAggregate
}

// mayReach reports whether an unsigned integer may be as great as limit.
func mayReach(f *ir.Func, v ir.Value, limit int) bool {
	if x, isConstant := f.ConstBits(v); isConstant {
		return x >= uint64(limit)
	}
	t := f.Type(v)
	return !isNarrowInt(t) || KnownBits(f, v).Max(t.Bits()) >= uint64(limit)
}

// SpreadsPoison reports whether a lane of the operation is poison if that lane of any operand is.
func SpreadsPoison(op ir.Op) bool {
	return op >= ir.OpAdd && op <= ir.OpAddrSpaceCast && op != ir.OpBitcast || op.IsIntrinsic()
}

// PoisonImplies reports whether b is poison in every lane in which a is. They have the same shape.
func PoisonImplies(f *ir.Func, a, b ir.Value) bool {
	return poisonImplies(f, a, b, true, maxImplicationDepth)
}

// PoisonWouldImply is like PoisonImplies once a has lost its flags.
func PoisonWouldImply(f *ir.Func, a, b ir.Value) bool {
	return poisonImplies(f, a, b, false, maxImplicationDepth)
}

func poisonImplies(f *ir.Func, a, b ir.Value, hasFlags bool, depth int) bool {
	if spreadsTo(f, a, b, maxImplicationDepth) || isDefined(f, a, 1) {
		return true
	}
	n := f.Node(a)
	return depth > 0 && (SpreadsPoison(n.Op) || n.Op == ir.OpExtractValue) && (!hasFlags || n.Flags&ir.PoisonFlags == 0) && !MakesPoison(f, a) &&
		!slices.ContainsFunc(f.Args(a), func(arg ir.Value) bool { return !poisonImplies(f, arg, b, true, depth-1) })
}

// spreadsTo reports whether b is computed from a in a way that passes poison on.
func spreadsTo(f *ir.Func, a, b ir.Value, depth int) bool {
	args := f.Args(b)
	switch op := f.Op(b); {
	case a == b:
		return true
	case depth == 0:
		return false
	case op == ir.OpSelect:
		args = args[:1]
	case op == ir.OpExtractValue:
		if _, isChecked := CheckedOp(f.Op(args[0])); !isChecked {
			return false
		}
	case !SpreadsPoison(op):
		return false
	}
	return slices.ContainsFunc(args, func(arg ir.Value) bool { return spreadsTo(f, a, arg, depth-1) })
}
