package debuginfo

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// Limits on a value that the debugger must compute, since the code does not.
const (
	maxSalvageDepth = 6
	maxSalvageSteps = 48
)

// wordBits returns the width of an integer or pointer that fits a word of the stack, or else 0.
func wordBits(f *ir.Func, v ir.Value) int {
	if t := f.Type(v); v != ir.NoValue && !t.IsVector() && (t.IsInt() || t.IsPtr()) && f.Module.BitsOf(t) <= 64 {
		return f.Module.BitsOf(t)
	}
	return 0
}

// push adds the steps for a value of the source or of the DAG, and reports whether it could. Above the value's
// own bits the word holds garbage. If it could not, the value in hand is to be dropped.
func (d *Describer) push(f *ir.Func, v ir.Value, depth int) bool {
	if v = f.Resolve(v); v == ir.NoValue || len(d.steps) > int(d.next.start)+maxSalvageSteps {
		return false
	}
	n := f.Node(v)
	if n.Type.IsComposite() || n.Type.IsVector() && n.Type.Bits()%8 != 0 {
		return false
	}
	switch {
	case n.Op == ir.OpConst && !n.Type.IsVector() && n.Type.Bits() <= 64:
		d.pushConst(n.Aux)
		return true
	case f == d.source:
		steps, next := len(d.steps), d.next
		if parts := d.selection.Parts(v); len(parts) == 1 && d.push(d.code.DAG, parts[0], depth) {
			return true
		}
		d.steps, d.next = d.steps[:steps], next
	case n.Op == ir.OpSlot:
		d.add(pushSlot, n.Aux)
		return true
	case n.Op == ir.OpParam:
		if at := d.target.Arrival(int(n.Aux)); at.OnStack && at.ByValue {
			d.add(pushArgument, uint64(at.Offset))
			return true
		}
		return d.pushHeld(number(n.Aux+1), (n.Type.TotalBits()+7)/8)
	case n.Op != ir.OpInvalid && d.selection.Register(v) != mir.NoVReg:
		return d.pushHeld(d.numberOf(d.selection.Register(v)), (n.Type.TotalBits()+7)/8)
	}
	return depth > 0 && wordBits(f, v) != 0 && d.salvage(f, v, depth-1)
}

// pushExtended is push for an integer whose whole word must be right.
func (d *Describer) pushExtended(f *ir.Func, v ir.Value, high extension, depth int) bool {
	bits := wordBits(f, v)
	if bits == 0 || !d.push(f, v, depth) {
		return false
	}
	if high != anyBits {
		d.extend(bits, high == signBits)
	}
	return true
}

// binaryOps gives DWARF's operation for an opcode, and what each of its operands needs above its own bits.
var binaryOps = [...]struct {
	op          dwarf.Op
	left, right extension
}{
	ir.OpAdd: {op: dwarf.OpPlus}, ir.OpSub: {op: dwarf.OpMinus}, ir.OpMul: {op: dwarf.OpMul},
	ir.OpAnd: {op: dwarf.OpAnd}, ir.OpOr: {op: dwarf.OpOr}, ir.OpXor: {op: dwarf.OpXor},
	ir.OpShl: {dwarf.OpShl, anyBits, zeroBits}, ir.OpLShr: {dwarf.OpShr, zeroBits, zeroBits}, ir.OpAShr: {dwarf.OpShrA, signBits, zeroBits},
	ir.OpSDiv: {dwarf.OpDiv, signBits, signBits}, ir.OpUDiv: {dwarf.OpDiv, zeroBits, zeroBits}, ir.OpURem: {dwarf.OpMod, zeroBits, zeroBits},
}

var comparisons = [...]dwarf.Op{
	ir.PredEqual: dwarf.OpEQ, ir.PredLess | ir.PredGreater: dwarf.OpNE,
	ir.PredLess: dwarf.OpLT, ir.PredLess | ir.PredEqual: dwarf.OpLE, ir.PredGreater: dwarf.OpGT, ir.PredGreater | ir.PredEqual: dwarf.OpGE,
}

// salvage computes an integer from its operands.
func (d *Describer) salvage(f *ir.Func, v ir.Value, depth int) bool {
	n := f.Node(v)
	op, args := n.Op, f.Args(v)
	if op == ir.OpInvalid {
		op, args = f.Former(v)
	}
	binary := func(op dwarf.Op, left, right extension) bool {
		ok := d.pushExtended(f, args[0], left, depth) && d.pushExtended(f, args[1], right, depth)
		d.add(op, 0)
		return ok
	}
	// DWARF divides and compares words as signed numbers, so it cannot do so for unsigned ones that fill a word.
	switch op {
	case ir.OpTrunc, ir.OpFreeze, ir.OpBitcast, ir.OpPtrToInt, ir.OpPtrToAddr:
		return d.pushExtended(f, args[0], anyBits, depth)
	case ir.OpZExt, ir.OpIntToPtr:
		return d.pushExtended(f, args[0], zeroBits, depth)
	case ir.OpSExt:
		return d.pushExtended(f, args[0], signBits, depth)
	case ir.OpSExtInReg:
		if !d.pushExtended(f, args[0], anyBits, depth) {
			return false
		}
		d.extend(int(n.Aux), true)
		return true
	case ir.OpGEP:
		return d.elementAddress(f, n.SourceType(), args, depth)
	case ir.OpICmp:
		pred, high := n.Pred(), zeroBits
		if pred.IsSigned() {
			high = signBits
		}
		return (pred.IsSigned() || pred.IsEquality() || wordBits(f, args[0]) < 64) && binary(comparisons[pred.Unsigned()&^ir.PredInt], high, high)
	case ir.OpUDiv, ir.OpURem:
		if wordBits(f, v) == 64 {
			return false
		}
	}
	return int(op) < len(binaryOps) && binaryOps[op].op != 0 && binary(binaryOps[op].op, binaryOps[op].left, binaryOps[op].right)
}

func (d *Describer) elementAddress(f *ir.Func, element ir.Type, args []ir.Value, depth int) bool {
	if !d.pushExtended(f, args[0], anyBits, depth) {
		return false
	}
	var offset uint64
	for i, index := range args[1:] {
		c, isConstant := f.ConstInt(index)
		switch {
		case i == 0:
		case element.IsVector():
			element = element.Elem()
		case f.Module.Types.Get(element).Form == ir.FormArray:
			element = f.Module.Types.Get(element).Elem
		default:
			record := f.Module.Types.Get(element)
			element, offset = record.Fields[c], offset+record.Offsets[c]
			continue
		}
		if isConstant {
			offset += uint64(c) * f.Module.SizeOf(element)
			continue
		}
		if !d.pushExtended(f, index, signBits, depth) {
			return false
		}
		d.with(dwarf.OpMul, f.Module.SizeOf(element))
		d.add(dwarf.OpPlus, 0)
	}
	d.with(dwarf.OpPlus, offset)
	return true
}
