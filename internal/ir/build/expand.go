package build

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// IsOldExpression reports whether a constant holds an operation that LLVM 22 allows only as an
// instruction, such as a comparison.
func IsOldExpression(f *ir.Func, v ir.Value) bool {
	if !f.IsConstant(v) || f.Op(v).IsLeafConstant() {
		return false
	}
	switch f.Op(v) {
	case ir.OpAggregate, ir.OpDSOLocalEquivalent, ir.OpNoCFI, ir.OpPtrAuth, ir.OpAdd, ir.OpSub, ir.OpXor,
		ir.OpTrunc, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpBitcast, ir.OpAddrSpaceCast,
		ir.OpGEP, ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffle:
		return slices.ContainsFunc(f.Args(v), func(arg ir.Value) bool { return IsOldExpression(f, arg) })
	}
	return true
}

// expandOldExpressions turns the constants that could not be printed into instructions.
func (b *Builder) expandOldExpressions() {
	for _, block := range b.Order {
		for v := range b.Instrs(block) {
			for i := range b.Args(v) {
				if IsOldExpression(b.Func, b.Arg(v, i)) {
					b.expandArg(v, i)
				}
			}
		}
	}
}

func (b *Builder) expandArg(user ir.Value, i int) {
	if b.Op(user) != ir.OpPhi {
		b.SetArg(user, i, expand(b.BuilderBefore(user), b.Arg(user, i)))
		return
	}
	preds := b.Block(b.Node(user).Block).Preds
	v := expand(b.BuilderBefore(b.Terminator(preds[i].Block)), b.Arg(user, i))
	for _, e := range b.Block(preds[i].Block).Succs { // every edge from that block must bring the same value
		if e.Block == b.Node(user).Block {
			b.SetArg(user, int(e.Index), v)
		}
	}
}

func expand(b ir.Builder, v ir.Value) ir.Value {
	if !IsOldExpression(b.Func, v) {
		return v
	}
	n, args := *b.Node(v), slices.Clone(b.Args(v))
	for i, arg := range args {
		args[i] = expand(b, arg)
	}
	if n.Op != ir.OpAggregate {
		v = b.Emit(n.Op, n.Type, n.Aux, args...)
		b.Node(v).Flags = n.Flags
		return v
	}
	v = b.Poison(n.Type)
	for i, member := range args {
		if n.Type.IsVector() {
			v = b.Emit(ir.OpInsertElement, n.Type, 0, v, member, b.Const(ir.I64, uint64(i)))
		} else {
			v = b.Emit(ir.OpInsertValue, n.Type, b.AddIndices([]int32{int32(i)}), v, member)
		}
	}
	return v
}
