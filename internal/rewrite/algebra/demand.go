package algebra

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// DemandedOf returns the bits of user's i-th operand, an integer of at most 64 bits, on which the
// demanded bits of its result depend, if its flags are set aside.
func DemandedOf(f *ir.Func, user ir.Value, i int, demanded uint64) uint64 {
	n, args := f.Node(user), f.Args(user)
	t := f.Type(args[i])
	all := t.Mask()
	constant, byConstant := uint64(0), false
	if i == 0 && len(args) == 2 {
		constant, byConstant = f.ConstBits(args[1])
	}
	switch n.Op {
	case ir.OpAnd:
		if byConstant {
			return demanded & constant
		}
		return demanded
	case ir.OpOr:
		if byConstant {
			return demanded &^ constant
		}
		return demanded
	case ir.OpXor, ir.OpTrunc, ir.OpZExt:
		return demanded & all
	case ir.OpSExt:
		return withSign(demanded, t.Bits())
	case ir.OpSExtInReg:
		return withSign(demanded, int(n.Aux))
	case ir.OpAdd, ir.OpSub:
		return upToHighest(demanded)
	case ir.OpMul:
		if byConstant {
			demanded >>= bits.TrailingZeros64(constant)
		}
		return upToHighest(demanded)
	case ir.OpBSwap:
		return bits.ReverseBytes64(demanded) >> (64 - t.Bits())
	case ir.OpBitReverse:
		return bits.Reverse64(demanded) >> (64 - t.Bits())
	case ir.OpFShl, ir.OpFShr:
		if left, ok := analysis.FunnelAmount(f, user); ok && i < 2 && args[0] != args[1] {
			return [...]uint64{demanded >> left, demanded << (t.Bits() - left) & all}[i]
		} else if i == 2 && bits.OnesCount(uint(t.Bits())) == 1 {
			return uint64(t.Bits() - 1)
		}
	case ir.OpICmp:
		if byConstant && !n.Pred().IsEquality() { // the low bits that do not take x across the bound
			first, last := analysis.Region(n.Pred(), t.Bits(), constant).Ends()
			return all &^ ir.LowBits(min(bits.TrailingZeros64(first|(last+1)), t.Bits()-1))
		}
	case ir.OpSelect:
		if i > 0 {
			return demanded
		}
	case ir.OpShl:
		if byConstant {
			return demanded >> constant
		}
		if i == 0 {
			return upToHighest(demanded)
		}
	case ir.OpLShr:
		if byConstant {
			return demanded << constant & all
		}
	case ir.OpAShr:
		if byConstant && constant < uint64(t.Bits()) {
			return withSign(demanded, t.Bits()-int(constant)) << constant
		}
	case ir.OpStore:
		if size := n.Mem().Size(); i == 0 && size != 0 && !t.IsVector() {
			return ir.LowBits(8*size) & all
		}
	}
	return all
}

func upToHighest(demanded uint64) uint64 { return ir.LowBits(bits.Len64(demanded)) }

// withSign returns what is demanded of a field of the given width that is sign-extended.
func withSign(demanded uint64, width int) uint64 {
	if field := ir.LowBits(width); demanded&^field != 0 {
		return demanded&field | 1<<(width-1)
	}
	return demanded
}

// maxDemandDepth bounds how far up from a user the demanded bits are followed.
const maxDemandDepth = 5

// Demand simplifies the i-th operand of user, given that only the demanded bits of it matter, and
// reports whether anything changed. It makes one change at a time.
func Demand(e *rewrite.Engine, user ir.Value, i int, demanded uint64) bool {
	return demand(e, user, i, demanded, maxDemandDepth)
}

func demand(e *rewrite.Engine, user ir.Value, i int, demanded uint64, depth int) bool {
	v := e.Arg(user, i)
	n := e.Node(v)
	if n.Block == ir.NoBlock || !n.Type.IsInt() || n.Type.Bits() > 64 || demanded == n.Type.Mask() {
		return false
	}
	// Going round a shared node from another block would keep its operand alive as well.
	once := e.HasOneUse(v)
	if !once && n.Block != e.Node(user).Block || n.Op == ir.OpParam || !n.Op.IsPure() {
		return false
	}
	if simpler := bypass(e, v, demanded); simpler != ir.NoValue && e.Fire("undemanded-operation") {
		e.SetOperand(user, i, simpler)
	} else if once && (weaken(e, v, demanded) || demandOperands(e, v, demanded, depth)) {
		e.Disown(v)
	} else {
		return false
	}
	// The flags made promises about the bits that have changed.
	e.Node(user).Flags &^= ir.PoisonFlags
	e.Push(user)
	return true
}

func demandOperands(e *rewrite.Engine, v ir.Value, demanded uint64, depth int) bool {
	if op := e.Op(v); depth == 0 || !WorksByLane(op) && op != ir.OpSelect {
		return false
	}
	for i, arg := range e.Args(v) {
		if !e.IsConstant(arg) && demand(e, v, i, DemandedOf(e.Func, v, i, demanded)&e.Type(arg).Mask(), depth-1) {
			return true
		}
	}
	return false
}

// bypass returns an existing value that equals v in the demanded bits, or NoValue.
func bypass(e *rewrite.Engine, v ir.Value, demanded uint64) ir.Value {
	n, args := e.Node(v), e.Args(v)
	if e.Thorough {
		if simpler := bypassByFacts(e, v, demanded); simpler != ir.NoValue {
			return simpler
		}
	}
	switch n.Op {
	case ir.OpAnd:
		if mask, ok := e.ConstBits(args[1]); ok && demanded&^mask == 0 {
			return args[0]
		}
	case ir.OpAdd:
		demanded = upToHighest(demanded)
		fallthrough
	case ir.OpOr, ir.OpXor:
		for i, arg := range args {
			if plainZeros(e, arg)&demanded == demanded {
				return args[1-i]
			}
		}
	case ir.OpSExtInReg:
		if demanded>>n.Aux == 0 {
			return args[0]
		}
	case ir.OpZExt, ir.OpSExt:
		narrow := args[0]
		if e.Op(narrow) == ir.OpTrunc && e.Type(e.Arg(narrow, 0)) == n.Type && demanded&^e.Type(narrow).Mask() == 0 {
			return e.Arg(narrow, 0)
		}
	case ir.OpLShr, ir.OpAShr:
		amount, ok := e.ConstBits(args[1])
		if ok && e.Op(args[0]) == ir.OpShl && e.Arg(args[0], 1) == args[1] && demanded&^(n.Type.Mask()>>amount) == 0 {
			return e.Arg(args[0], 0)
		}
	}
	return ir.NoValue
}

// bypassByFacts is the part of bypass that asks what is known of each operand.
func bypassByFacts(e *rewrite.Engine, v ir.Value, demanded uint64) ir.Value {
	n, args := e.Node(v), e.Args(v)
	if len(args) == 0 || n.Op == ir.OpPhi {
		return ir.NoValue
	}
	if k := analysis.KnownBits(e.Func, v); demanded&^k.Bits() == 0 {
		return e.Const(n.Type, k.One)
	}
	known := func(i int) analysis.Known { return analysis.KnownBits(e.Func, args[i]) }
	k, byConstant := e.ConstBits(args[len(args)-1])
	switch n.Op {
	case ir.OpAnd, ir.OpOr:
		x, y := known(0), known(1)
		if n.Op == ir.OpOr {
			x, y = complement(x), complement(y)
		}
		if demanded&^(x.Zero|y.One) == 0 {
			return args[0]
		} else if demanded&^(y.Zero|x.One) == 0 {
			return args[1]
		}
	case ir.OpAdd, ir.OpSub, ir.OpXor:
		if n.Op != ir.OpXor {
			demanded = upToHighest(demanded)
		}
		if demanded&^known(1).Zero == 0 {
			return args[0]
		} else if (n.Op != ir.OpSub || demanded == 1) && demanded&^known(0).Zero == 0 {
			return args[1]
		}
	case ir.OpMul:
		if byConstant && (k-1)&upToHighest(demanded) == 0 || args[0] == args[1] && demanded == 1 {
			return args[0]
		}
	case ir.OpSRem:
		if byConstant && k != 0 && demanded>>bits.TrailingZeros64(k) == 0 {
			return args[0]
		}
	case ir.OpAbs:
		if demanded == 1 {
			return args[0]
		}
	case ir.OpUMin:
		k ^= n.Type.Mask()
		fallthrough
	case ir.OpUMax:
		if byConstant && k>>bits.TrailingZeros64(demanded) == 0 {
			return args[0]
		}
	case ir.OpAShr:
		if demanded&(n.Type.Mask()>>analysis.SignBits(e.Func, args[0])) == 0 {
			return args[0]
		}
	case ir.OpShl:
		inner := e.Op(args[0])
		shiftsBack := (inner == ir.OpLShr || inner == ir.OpAShr) && e.Arg(args[0], 1) == args[1]
		if byConstant && shiftsBack && demanded&ir.LowBits(int(min(k, 64))) == 0 {
			return e.Arg(args[0], 0)
		}
	}
	return ir.NoValue
}

// plainZeros returns the bits of v that its own opcode and constant make zero.
func plainZeros(e *rewrite.Engine, v ir.Value) uint64 {
	switch n := e.Node(v); n.Op {
	case ir.OpConst:
		return ^n.Aux
	case ir.OpZExt:
		return ^e.Type(e.Arg(v, 0)).Mask()
	case ir.OpAnd, ir.OpShl, ir.OpLShr:
		constant, ok := e.ConstBits(e.Arg(v, 1))
		switch {
		case !ok:
		case n.Op == ir.OpAnd:
			return ^constant
		case n.Op == ir.OpShl:
			return ^(n.Type.Mask() << constant)
		default:
			return ^(n.Type.Mask() >> constant)
		}
	}
	return 0
}

// weaken makes v, which has one use, fill with zeros where nothing demands its copies of the sign.
func weaken(e *rewrite.Engine, v ir.Value, demanded uint64) bool {
	n := e.Node(v)
	unsigned, field := ir.OpZExt, uint64(0)
	switch n.Op {
	case ir.OpSExt:
		field = e.Type(e.Arg(v, 0)).Mask()
	case ir.OpAShr:
		if amount, ok := e.ConstBits(e.Arg(v, 1)); ok {
			unsigned, field = ir.OpLShr, n.Type.Mask()>>amount
		}
	}
	if field == 0 || demanded&^field != 0 || !e.Legal(unsigned, n.Type) || !e.Fire("undemanded-sign") {
		return false
	}
	n.Op = unsigned
	e.Push(v)
	return true
}
