package analysis

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

const maxPoisonDepth = 4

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
		if depth = min(depth, 2); len(f.Args(v)) > maxKnownArms {
			return false
		}
	}
	return depth > 0 && f.Node(v).Flags&ir.PoisonFlags == 0 && !MakesPoison(f, v) &&
		!slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return arg != v && !isDefined(f, arg, depth-1) })
}

// MakesPoison reports whether v, without its flags, may be undef or poison though no operand is.
func MakesPoison(f *ir.Func, v ir.Value) bool {
	n := f.Node(v)
	exceeds := func(i, limit int) bool {
		x, ok := f.ConstBits(f.Arg(v, i))
		return !ok && (!isNarrowInt(f.Type(f.Arg(v, i))) || KnownBits(f, f.Arg(v, i)).Max(f.Type(f.Arg(v, i)).Bits()) >= uint64(limit)) || x >= uint64(limit) && ok
	}
	switch n.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpSShlSat, ir.OpUShlSat:
		return exceeds(1, n.Type.Bits())
	case ir.OpExtractElement:
		return exceeds(1, f.Type(f.Arg(v, 0)).Lanes())
	case ir.OpInsertElement:
		return exceeds(2, n.Type.Lanes())
	case ir.OpShuffle:
		return slices.Contains(f.Indices(v), -1)
	case ir.OpFPToSI, ir.OpFPToUI, ir.OpAddrSpaceCast:
		return true
	}
	return n.Op != ir.OpAggregate && (n.Op < ir.OpAdd || n.Op >= ir.OpLoad)
}

// SpreadsPoison reports whether a lane of the operation is poison if that lane of any operand is.
func SpreadsPoison(op ir.Op) bool {
	return op >= ir.OpAdd && op <= ir.OpAddrSpaceCast && op != ir.OpBitcast || op.IsIntrinsic()
}

// PoisonImplies reports whether b is poison in every lane in which a is. They have the same shape.
func PoisonImplies(f *ir.Func, a, b ir.Value) bool { return poisonImplies(f, a, b, true, 3) }

// PoisonWouldImply is like PoisonImplies once a has lost its flags.
func PoisonWouldImply(f *ir.Func, a, b ir.Value) bool { return poisonImplies(f, a, b, false, 3) }

func poisonImplies(f *ir.Func, a, b ir.Value, hasFlags bool, depth int) bool {
	if spreadsTo(f, a, b, 3) || isDefined(f, a, 1) {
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
