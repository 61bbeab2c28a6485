package x86

import "github.com/gollc/gollc/internal/ir"

// The target's own nodes in the DAG.
const (
	opSpreadBits   = ir.FirstTargetOp + iota // (integer): a vector with all ones in the lanes whose bits are set
	opBitsToMask                             // (integer); Aux is how many bits matter
	opMaskToBits                             // (mask); Aux is the number of lanes, above which the result is 0
	opMaskToVector                           // (mask)
	opCompareMask                            // (x, y); Aux is the predicate
	opSelectLanes                            // (mask, then, otherwise)

	opAddCarry       // (x, y, an i1): their sum
	opSubBorrow      // (x, y, an i1): the first less the others
	opFlagOf         // (one of those two, or an atomic operation): whether the cond in Aux holds after it
	opRotateLeft     // (x, count): rotates the low Aux bytes, and leaves garbage above them
	opRotateRight    // likewise
	opOddParity      // (x): whether an odd number of the bits of its low byte are set
	opSelectByBranch // (condition, then, otherwise); Aux is the argument that is seldom given up

	// firstInstructionOp plus an opcode stands for that one instruction. Its arguments are the inputs,
	// of any type that fits, and its Aux is 0 or else 1 + an immediate.
	firstInstructionOp = ir.FirstTargetOp + 1<<10
)

// redefine makes v another operation, and erases what only its old arguments needed.
func (g *generator) redefine(v ir.Value, op ir.Op, aux uint64, args ...ir.Value) {
	var old [3]ir.Value
	copy(old[:], g.Args(v))
	g.Define(v, op, aux, args...)
	g.Node(v).Flags = 0
	g.release(old, maxSumDepth)
}

func (g *generator) release(values [3]ir.Value, depth int) {
	for _, v := range values {
		if n := g.Node(v); depth > 0 && n.Block != ir.NoBlock && g.NumUses(v) == 0 && (n.Op.IsBinary() || n.Op.IsCast() || n.Op == ir.OpICmp) && n.Op.IsPure() {
			var args [3]ir.Value
			copy(args[:], g.Args(v))
			g.Erase(v)
			g.release(args, depth-1)
		}
	}
}

// onlyLow reports whether v has few users, none of which minds its bytes above the low w.
func (g *generator) onlyLow(v ir.Value, w width, depth int) bool {
	if !g.Optimize || g.NumUses(v) > maxUsersExamined/3 {
		return false
	}
	for user, i := range g.Uses(v) {
		switch n := g.Node(user); {
		case n.Op == ir.OpRet && g.resultWidth() <= w:
		case n.Op == ir.OpStore && i == 0 && width(n.Mem().Size()) <= w:
		case n.Op == ir.OpCondBr, (n.Op == ir.OpSelect || n.Op == opSelectByBranch) && i == 0, (n.Op == opAddCarry || n.Op == opSubBorrow) && i == 2:
		case keepsBytes(n.Op) && depth > 0 && g.onlyLow(user, w, depth-1):
		default:
			return false
		}
	}
	return true
}

// keepsBytes reports whether the low bytes of an operation depend only on those of its arguments.
func keepsBytes(op ir.Op) bool {
	return op.IsLogic() || op == ir.OpAdd || op == ir.OpSub || op == ir.OpZExt || op == ir.OpTrunc || op == ir.OpSelect || op == ir.OpPhi
}

// resultWidth returns how much of a returned integer the caller may read. Only on Darwin is it extended.
func (g *generator) resultWidth() width {
	result := &g.Own.Result
	if t := result.Type; t == ir.I1 || t == ir.I8 || t == ir.I16 {
		if !g.unit.Triple.IsDarwin() || !result.Attrs.Has(ir.AttrZeroExt|ir.AttrSignExt) {
			return width(t.Bits()+7) / 8
		}
	}
	return w512
}
