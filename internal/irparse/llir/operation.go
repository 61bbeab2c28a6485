package llir

import (
	"math"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
)

// operation describes an instruction or constant expression that only computes, but for getelementptr.
type operation struct {
	op       ir.Op // OpInvalid if it is something else
	flags    ir.Flags
	aux      uint64
	to       types.Type // of a cast
	operands [3]value.Value
	count    int
	alike    bool // the second operand has the type of the first
}

func apply(op ir.Op, flags ir.Flags, operands ...value.Value) operation {
	o := operation{op: op, flags: flags}
	o.count = copy(o.operands[:], operands)
	return o
}

func binary(op ir.Op, flags ir.Flags, x, y value.Value) operation {
	return operation{op: op, flags: flags, operands: [3]value.Value{x, y}, count: 2, alike: true}
}

func cast(op ir.Op, x value.Value, to types.Type) operation {
	return operation{op: op, to: to, operands: [3]value.Value{x}, count: 1}
}

func (o operation) with(aux uint64) operation {
	o.aux = aux
	return o
}

func (c *converter) instructionOperation(inst value.User) operation {
	switch x := inst.(type) {
	case *llvm.InstAdd:
		return binary(ir.OpAdd, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *llvm.InstFAdd:
		return binary(ir.OpFAdd, fastMathFlags(x.FastMathFlags), x.X, x.Y)
	case *llvm.InstSub:
		return binary(ir.OpSub, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *llvm.InstFSub:
		return binary(ir.OpFSub, fastMathFlags(x.FastMathFlags), x.X, x.Y)
	case *llvm.InstMul:
		return binary(ir.OpMul, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *llvm.InstFMul:
		return binary(ir.OpFMul, fastMathFlags(x.FastMathFlags), x.X, x.Y)
	case *llvm.InstUDiv:
		return binary(ir.OpUDiv, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *llvm.InstSDiv:
		return binary(ir.OpSDiv, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *llvm.InstFDiv:
		return binary(ir.OpFDiv, fastMathFlags(x.FastMathFlags), x.X, x.Y)
	case *llvm.InstURem:
		return binary(ir.OpURem, 0, x.X, x.Y)
	case *llvm.InstSRem:
		return binary(ir.OpSRem, 0, x.X, x.Y)
	case *llvm.InstFRem:
		return binary(ir.OpFRem, fastMathFlags(x.FastMathFlags), x.X, x.Y)
	case *llvm.InstShl:
		return binary(ir.OpShl, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *llvm.InstLShr:
		return binary(ir.OpLShr, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *llvm.InstAShr:
		return binary(ir.OpAShr, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *llvm.InstAnd:
		return binary(ir.OpAnd, 0, x.X, x.Y)
	case *llvm.InstOr:
		return binary(ir.OpOr, 0, x.X, x.Y)
	case *llvm.InstXor:
		return binary(ir.OpXor, 0, x.X, x.Y)
	case *llvm.InstTrunc:
		return cast(ir.OpTrunc, x.From, x.To)
	case *llvm.InstZExt:
		return cast(ir.OpZExt, x.From, x.To)
	case *llvm.InstSExt:
		return cast(ir.OpSExt, x.From, x.To)
	case *llvm.InstFPTrunc:
		return cast(ir.OpFPTrunc, x.From, x.To)
	case *llvm.InstFPExt:
		return cast(ir.OpFPExt, x.From, x.To)
	case *llvm.InstFPToUI:
		return cast(ir.OpFPToUI, x.From, x.To)
	case *llvm.InstFPToSI:
		return cast(ir.OpFPToSI, x.From, x.To)
	case *llvm.InstUIToFP:
		return cast(ir.OpUIToFP, x.From, x.To)
	case *llvm.InstSIToFP:
		return cast(ir.OpSIToFP, x.From, x.To)
	case *llvm.InstPtrToInt:
		return cast(ir.OpPtrToInt, x.From, x.To)
	case *llvm.InstIntToPtr:
		return cast(ir.OpIntToPtr, x.From, x.To)
	case *llvm.InstBitCast:
		return cast(ir.OpBitcast, x.From, x.To)
	case *llvm.InstAddrSpaceCast:
		return cast(ir.OpAddrSpaceCast, x.From, x.To)
	case *llvm.InstICmp:
		return binary(ir.OpICmp, 0, x.X, x.Y).with(uint64(intPredicates[x.Pred]))
	case *llvm.InstFCmp:
		return binary(ir.OpFCmp, fastMathFlags(x.FastMathFlags), x.X, x.Y).with(uint64(named(c, x.Pred, ir.FFalse, ir.FTrue)))
	case *llvm.InstFNeg:
		return apply(ir.OpFNeg, fastMathFlags(x.FastMathFlags), x.X)
	case *llvm.InstSelect:
		return apply(ir.OpSelect, fastMathFlags(x.FastMathFlags), x.Cond, x.ValueTrue, x.ValueFalse)
	case *llvm.InstExtractElement:
		return apply(ir.OpExtractElement, 0, x.X, x.Index)
	case *llvm.InstInsertElement:
		return apply(ir.OpInsertElement, 0, x.X, x.Elem, x.Index)
	case *llvm.InstShuffleVector:
		return apply(ir.OpShuffle, 0, x.X, x.Y, x.Mask)
	case *llvm.InstExtractValue:
		return apply(ir.OpExtractValue, 0, x.X).with(c.path(x.Indices))
	case *llvm.InstInsertValue:
		return apply(ir.OpInsertValue, 0, x.X, x.Elem).with(c.path(x.Indices))
	case *llvm.InstFreeze:
		return apply(ir.OpFreeze, 0, x.X)
	}
	return operation{}
}

func (c *converter) constantOperation(expression constant.Constant) operation {
	switch x := expression.(type) {
	case *constant.ExprAdd:
		return binary(ir.OpAdd, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprFAdd:
		return binary(ir.OpFAdd, 0, x.X, x.Y)
	case *constant.ExprSub:
		return binary(ir.OpSub, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprFSub:
		return binary(ir.OpFSub, 0, x.X, x.Y)
	case *constant.ExprMul:
		return binary(ir.OpMul, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprFMul:
		return binary(ir.OpFMul, 0, x.X, x.Y)
	case *constant.ExprUDiv:
		return binary(ir.OpUDiv, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *constant.ExprSDiv:
		return binary(ir.OpSDiv, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *constant.ExprFDiv:
		return binary(ir.OpFDiv, 0, x.X, x.Y)
	case *constant.ExprURem:
		return binary(ir.OpURem, 0, x.X, x.Y)
	case *constant.ExprSRem:
		return binary(ir.OpSRem, 0, x.X, x.Y)
	case *constant.ExprFRem:
		return binary(ir.OpFRem, 0, x.X, x.Y)
	case *constant.ExprShl:
		return binary(ir.OpShl, overflowFlags(x.OverflowFlags), x.X, x.Y)
	case *constant.ExprLShr:
		return binary(ir.OpLShr, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *constant.ExprAShr:
		return binary(ir.OpAShr, flagIf(x.Exact, ir.Exact), x.X, x.Y)
	case *constant.ExprAnd:
		return binary(ir.OpAnd, 0, x.X, x.Y)
	case *constant.ExprOr:
		return binary(ir.OpOr, 0, x.X, x.Y)
	case *constant.ExprXor:
		return binary(ir.OpXor, 0, x.X, x.Y)
	case *constant.ExprTrunc:
		return cast(ir.OpTrunc, x.From, x.To)
	case *constant.ExprZExt:
		return cast(ir.OpZExt, x.From, x.To)
	case *constant.ExprSExt:
		return cast(ir.OpSExt, x.From, x.To)
	case *constant.ExprFPTrunc:
		return cast(ir.OpFPTrunc, x.From, x.To)
	case *constant.ExprFPExt:
		return cast(ir.OpFPExt, x.From, x.To)
	case *constant.ExprFPToUI:
		return cast(ir.OpFPToUI, x.From, x.To)
	case *constant.ExprFPToSI:
		return cast(ir.OpFPToSI, x.From, x.To)
	case *constant.ExprUIToFP:
		return cast(ir.OpUIToFP, x.From, x.To)
	case *constant.ExprSIToFP:
		return cast(ir.OpSIToFP, x.From, x.To)
	case *constant.ExprPtrToInt:
		return cast(ir.OpPtrToInt, x.From, x.To)
	case *constant.ExprIntToPtr:
		return cast(ir.OpIntToPtr, x.From, x.To)
	case *constant.ExprBitCast:
		return cast(ir.OpBitcast, x.From, x.To)
	case *constant.ExprAddrSpaceCast:
		return cast(ir.OpAddrSpaceCast, x.From, x.To)
	case *constant.ExprICmp:
		return binary(ir.OpICmp, 0, x.X, x.Y).with(uint64(intPredicates[x.Pred]))
	case *constant.ExprFCmp:
		return binary(ir.OpFCmp, 0, x.X, x.Y).with(uint64(named(c, x.Pred, ir.FFalse, ir.FTrue)))
	case *constant.ExprFNeg:
		return apply(ir.OpFNeg, 0, x.X)
	case *constant.ExprSelect:
		return apply(ir.OpSelect, 0, x.Cond, x.X, x.Y)
	case *constant.ExprExtractElement:
		return apply(ir.OpExtractElement, 0, x.X, x.Index)
	case *constant.ExprInsertElement:
		return apply(ir.OpInsertElement, 0, x.X, x.Elem, x.Index)
	case *constant.ExprShuffleVector:
		return apply(ir.OpShuffle, 0, x.X, x.Y, x.Mask)
	case *constant.ExprExtractValue:
		return apply(ir.OpExtractValue, 0, x.X).with(c.path(x.Indices))
	case *constant.ExprInsertValue:
		return apply(ir.OpInsertValue, 0, x.X, x.Elem).with(c.path(x.Indices))
	case *constant.DSOLocalEquivalent:
		return apply(ir.OpDSOLocalEquivalent, 0, x.Func)
	case *constant.NoCFI:
		return apply(ir.OpNoCFI, 0, x.Func)
	}
	return operation{}
}

var intPredicates = [...]ir.Pred{
	enum.IPredEQ: ir.EQ, enum.IPredNE: ir.NE, enum.IPredSGE: ir.SGE, enum.IPredSGT: ir.SGT, enum.IPredSLE: ir.SLE,
	enum.IPredSLT: ir.SLT, enum.IPredUGE: ir.UGE, enum.IPredUGT: ir.UGT, enum.IPredULE: ir.ULE, enum.IPredULT: ir.ULT,
}

func (c *converter) path(indices []uint64) uint64 {
	var room [8]int32
	path := room[:0]
	for _, index := range indices {
		path = append(path, int32(min(index, math.MaxInt32)))
	}
	return c.f.AddIndices(path)
}

func flagIf(condition bool, flags ir.Flags) ir.Flags {
	if condition {
		return flags
	}
	return 0
}

func overflowFlags(list []enum.OverflowFlag) (flags ir.Flags) {
	for _, flag := range list {
		flags |= [...]ir.Flags{enum.OverflowFlagNSW: ir.NSW, enum.OverflowFlagNUW: ir.NUW}[flag]
	}
	return flags
}

func fastMathFlags(list []enum.FastMathFlag) (flags ir.Flags) {
	for _, flag := range list {
		flags |= [...]ir.Flags{
			enum.FastMathFlagAFn: ir.AFn, enum.FastMathFlagARcp: ir.ARcp, enum.FastMathFlagContract: ir.Contract,
			enum.FastMathFlagFast: ir.FastMath, enum.FastMathFlagNInf: ir.NInf, enum.FastMathFlagNNaN: ir.NNaN,
			enum.FastMathFlagNSZ: ir.NSZ, enum.FastMathFlagReassoc: ir.Reassoc,
		}[flag]
	}
	return flags
}
