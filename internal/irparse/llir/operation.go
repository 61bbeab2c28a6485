package llir

import (
	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
)

// operation describes an instruction that only computes, apart from its operands.
type operation struct {
	op    ir.Op
	flags ir.Flags
	aux   uint64
	to    types.Type // of a cast
}

func (c *Converter) operationOf(inst value.User) (operation, bool) {
	switch x := inst.(type) {
	case *llvm.InstAdd:
		return operation{op: ir.OpAdd, flags: overflowFlags(x.OverflowFlags)}, true
	case *llvm.InstSub:
		return operation{op: ir.OpSub, flags: overflowFlags(x.OverflowFlags)}, true
	case *llvm.InstMul:
		return operation{op: ir.OpMul, flags: overflowFlags(x.OverflowFlags)}, true
	case *llvm.InstShl:
		return operation{op: ir.OpShl, flags: overflowFlags(x.OverflowFlags)}, true
	case *llvm.InstUDiv:
		return operation{op: ir.OpUDiv, flags: flagIf(x.Exact, ir.Exact)}, true
	case *llvm.InstSDiv:
		return operation{op: ir.OpSDiv, flags: flagIf(x.Exact, ir.Exact)}, true
	case *llvm.InstLShr:
		return operation{op: ir.OpLShr, flags: flagIf(x.Exact, ir.Exact)}, true
	case *llvm.InstAShr:
		return operation{op: ir.OpAShr, flags: flagIf(x.Exact, ir.Exact)}, true
	case *llvm.InstURem:
		return operation{op: ir.OpURem}, true
	case *llvm.InstSRem:
		return operation{op: ir.OpSRem}, true
	case *llvm.InstAnd:
		return operation{op: ir.OpAnd}, true
	case *llvm.InstOr:
		return operation{op: ir.OpOr}, true
	case *llvm.InstXor:
		return operation{op: ir.OpXor}, true
	case *llvm.InstFAdd:
		return operation{op: ir.OpFAdd, flags: fastMathFlags(x.FastMathFlags)}, true
	case *llvm.InstFSub:
		return operation{op: ir.OpFSub, flags: fastMathFlags(x.FastMathFlags)}, true
	case *llvm.InstFMul:
		return operation{op: ir.OpFMul, flags: fastMathFlags(x.FastMathFlags)}, true
	case *llvm.InstFDiv:
		return operation{op: ir.OpFDiv, flags: fastMathFlags(x.FastMathFlags)}, true
	case *llvm.InstFRem:
		return operation{op: ir.OpFRem, flags: fastMathFlags(x.FastMathFlags)}, true
	case *llvm.InstFNeg:
		return operation{op: ir.OpFNeg, flags: fastMathFlags(x.FastMathFlags)}, true
	case *llvm.InstSelect:
		return operation{op: ir.OpSelect, flags: fastMathFlags(x.FastMathFlags)}, true
	case *llvm.InstFreeze:
		return operation{op: ir.OpFreeze}, true
	case *llvm.InstExtractElement:
		return operation{op: ir.OpExtractElement}, true
	case *llvm.InstInsertElement:
		return operation{op: ir.OpInsertElement}, true
	case *llvm.InstTrunc:
		return operation{op: ir.OpTrunc, to: x.To}, true
	case *llvm.InstZExt:
		return operation{op: ir.OpZExt, to: x.To}, true
	case *llvm.InstSExt:
		return operation{op: ir.OpSExt, to: x.To}, true
	case *llvm.InstFPTrunc:
		return operation{op: ir.OpFPTrunc, to: x.To}, true
	case *llvm.InstFPExt:
		return operation{op: ir.OpFPExt, to: x.To}, true
	case *llvm.InstFPToUI:
		return operation{op: ir.OpFPToUI, to: x.To}, true
	case *llvm.InstFPToSI:
		return operation{op: ir.OpFPToSI, to: x.To}, true
	case *llvm.InstUIToFP:
		return operation{op: ir.OpUIToFP, to: x.To}, true
	case *llvm.InstSIToFP:
		return operation{op: ir.OpSIToFP, to: x.To}, true
	case *llvm.InstPtrToInt:
		return operation{op: ir.OpPtrToInt, to: x.To}, true
	case *llvm.InstIntToPtr:
		return operation{op: ir.OpIntToPtr, to: x.To}, true
	case *llvm.InstAddrSpaceCast:
		return operation{op: ir.OpAddrSpaceCast, to: x.To}, true
	case *llvm.InstBitCast:
		return operation{op: ir.OpBitcast, to: x.To}, true
	case *llvm.InstICmp:
		return operation{op: ir.OpICmp, aux: predicate(x.Pred.String(), ir.EQ)}, true
	case *llvm.InstFCmp:
		return operation{op: ir.OpFCmp, flags: fastMathFlags(x.FastMathFlags), aux: predicate(x.Pred.String(), ir.FFalse)}, true
	case *llvm.InstGetElementPtr:
		return operation{op: ir.OpGEP, flags: flagIf(x.InBounds, ir.InBounds|ir.NSW), aux: uint64(c.typ(x.ElemType))}, true
	case *llvm.InstExtractValue:
		return operation{op: ir.OpExtractValue, aux: c.path(x.Indices)}, true
	case *llvm.InstInsertValue:
		return operation{op: ir.OpInsertValue, aux: c.path(x.Indices)}, true
	}
	return operation{}, false
}

func (c *Converter) path(indices []uint64) uint64 {
	path := make([]int32, len(indices))
	for i, index := range indices {
		path[i] = int32(index)
	}
	return c.b.AddIndices(path)
}

// predicate returns the first predicate from the given one that has a name.
func predicate(name string, first ir.Pred) uint64 { return uint64(named(name, first, ir.SLE)) }

// named returns the value from first to last that the IR spells as name.
func named[T interface {
	~uint8
	String() string
}](name string, first, last T) T {
	for candidate := first; candidate <= last; candidate++ {
		if candidate.String() == name {
			return candidate
		}
	}
	panic(declined{})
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
