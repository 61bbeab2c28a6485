package sdag

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// libmOpcode returns the opcode that computes a C function of doubles, and its number of arguments.
func libmOpcode(name string) (ir.Op, int) {
	switch name {
	case "sqrt":
		return ir.OpSqrt, 1
	case "fabs":
		return ir.OpFAbs, 1
	case "floor":
		return ir.OpFloor, 1
	case "ceil":
		return ir.OpCeil, 1
	case "trunc":
		return ir.OpFTrunc, 1
	case "round":
		return ir.OpRound, 1
	case "copysign":
		return ir.OpCopySign, 2
	}
	return ir.OpInvalid, 0
}

// inlineLibm replaces, in the source function, a call of a maths function that is one instruction.
// Of these only sqrt sets errno, so a negative number or NaN still takes the call.
func (b *Builder) inlineLibm(v ir.Value) {
	f, t, callee := b.src, b.src.Type(v), b.src.Callee(v)
	if t != ir.Double && t != ir.Float || callee == nil {
		return
	}
	name, single := strings.CutSuffix(callee.Name, "f")
	op, arity := libmOpcode(name)
	call, args := f.Call(v), f.CallArgs(v)
	if op == ir.OpInvalid || single != (t == ir.Float) || len(args) != arity || !b.isLibraryCall(v, callee) || !b.target.Legal(op, t) ||
		call.Has(ir.AttrStrictFP) || call.Tail == ir.MustTail || slices.ContainsFunc(args, func(arg ir.Value) bool { return f.Type(arg) != t }) {
		return
	}
	out := f.BuilderBefore(v)
	quick := out.Apply(op, args...)
	if op != ir.OpSqrt || call.Has(ir.AttrReadNone|ir.AttrReadOnly) {
		replace(f, v, quick)
		return
	}
	valid := out.Compare(ir.FOGE, args[0], f.Zero(t))
	after, slow := f.SplitBlock(f.Next(v)), f.SplitBlock(v)
	out.Before = ir.NoValue
	out.Branch(valid, after, slow)
	const usually, rarely = 2000, 2
	f.Block(out.At).Succs[0].Weight, f.Block(out.At).Succs[1].Weight = usually, rarely
	out.MoveToEnd(slow)
	out.Jump(after)

	out = f.BuilderBefore(f.Block(after).First)
	result := out.Emit(ir.OpPhi, t, 0)
	f.ReplaceUses(v, result)
	f.SetArgs(result, quick, v)
}
