package build

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// ResultType returns the type of an operation that is neither a cast nor a shuffle.
func ResultType(f *ir.Func, op ir.Op, aux uint64, args []ir.Value, pos ir.Pos) ir.Type {
	t := f.Type(args[0])
	switch op {
	case ir.OpICmp, ir.OpFCmp:
		return t.WithElem(ir.I1)
	case ir.OpSelect:
		return f.Type(args[1])
	case ir.OpExtractElement:
		return t.Elem()
	case ir.OpGEP:
		if !t.IsPtr() {
			panic(ir.Errorf(pos, "the base of getelementptr must be a pointer, not %s", printer.BriefType(f.Module, t)))
		}
		for _, index := range args[1:] {
			if shape := f.Type(index); shape.IsVector() && !t.IsVector() {
				if t.AddrSpace() > ir.MaxLaneBits {
					panic(ir.Errorf(pos, "the address space of a vector's lane can be at most %d", ir.MaxLaneBits))
				}
				return shape.WithElem(t)
			}
		}
	case ir.OpExtractValue:
		member, ok := f.Module.Types.Descend(t, f.IndicesAt(aux))
		if !ok {
			panic(ir.Errorf(pos, "these indices do not name a member of %s", printer.BriefType(f.Module, t)))
		}
		return member
	}
	return t
}

// shuffleMask returns the type and Aux of a shuffle of x.
func shuffleMask(f *ir.Func, x, mask ir.Value, pos ir.Pos) (ir.Type, uint64) {
	source, shape := f.Type(x), f.Type(mask)
	if !source.IsVector() || !shape.IsVector() || shape.Elem() != ir.I32 || source.IsScalable() != shape.IsScalable() {
		panic(ir.Errorf(pos, "shufflevector takes two vectors and a mask of i32"))
	}
	var room [64]int32
	indices := room[:0]
	for i := range shape.Lanes() {
		lane := f.Member(mask, i)
		index, isNumber := f.ConstBits(lane)
		switch {
		case f.IsUndefined(lane):
			indices = append(indices, -1)
		case !isNumber || index >= uint64(2*source.Lanes()) || source.IsScalable() && index != 0:
			panic(ir.Errorf(pos, "lane %d of the mask must be poison or a constant that names a lane of the operands", i))
		default:
			indices = append(indices, int32(index))
		}
	}
	return shape.WithElem(source.Elem()), f.AddIndices(indices)
}

// AllowedFlags returns the flags that an instruction or constant expression may be written with.
func AllowedFlags(op ir.Op) ir.Flags {
	switch op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFNeg, ir.OpFCmp,
		ir.OpFPTrunc, ir.OpFPExt, ir.OpPhi, ir.OpSelect, ir.OpCall:
		return ir.FastMath
	}
	return op.Promises()
}
