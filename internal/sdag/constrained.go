package sdag

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// constrained translates llvm.experimental.constrained.*. The operation is the usual one, pinned at
// both ends so that it is neither folded, shared, moved nor dropped. It works lane by lane, since
// the lanes that pad a register could raise exceptions of their own.
func (b *Builder) constrained(name string, v ir.Value, t ir.Type) val {
	name, _, _ = strings.Cut(name, ".") // drop the type suffixes
	args := b.src.CallArgs(v)
	count := slices.IndexFunc(args, func(arg ir.Value) bool { return b.src.Type(arg) == ir.Metadata })
	if count < 1 || count > 3 || t.IsComposite() || t == ir.Void {
		b.refuse("%s has another type than this", b.src.Call(v).Name)
	}
	return b.eachLane(t, func(lane int) val {
		o := operation{op: constrainedOp(name), typ: t.Elem()}
		for i := range count {
			o.args[i] = b.pin(b.laneOrScalar(b.arg(v, i), lane))
		}
		switch {
		case name == "fcmp" || name == "fcmps":
			return b.pin(b.constrainedCompare(name == "fcmps", b.src.Text(args[count]), o.args[0], o.args[1]))
		case (o.op == ir.OpMinNum || o.op == ir.OpMaxNum) && !b.target.Legal(o.op, o.typ): // comparing would signal on a quiet NaN
			return b.pin(b.libm(either(o.op == ir.OpMinNum, "fmin", "fmax"), o.typ, o.args[0], o.args[1]))
		case o.op != ir.OpInvalid:
			return b.pin(b.legalize(&o))
		}
		result, ok := b.floatIntrinsic(ir.IntrinsicID(name), o.typ, func(i int) val { return o.args[i] })
		if !ok {
			b.refuse("%s is not supported", b.src.Call(v).Name)
		}
		return b.pin(result)
	})
}

// constrainedOp returns the floating-point opcode with the given name, or OpInvalid.
func constrainedOp(name string) ir.Op {
	for op := range ir.OpLoad {
		onFloats := op >= ir.OpFAdd && op <= ir.OpFRem || isConversion(op) || op >= ir.OpSqrt && op <= ir.OpCos
		if onFloats && op.String() == name {
			return op
		}
	}
	return ir.OpInvalid
}

func (b *Builder) pin(x val) val {
	return b.build(x.typ, x.len(), func(i int) ir.Value { return b.out.Apply(ir.OpPin, b.part(x, i)) })
}

func (b *Builder) constrainedCompare(signals bool, predicate string, x, y val) val {
	if signals { // even a quiet NaN is invalid, as it is when converted to an integer
		zero := b.number(x.typ, 0)
		invalid := b.choose(b.compare(ir.FUNO, x, x), x, b.choose(b.compare(ir.FUNO, y, y), y, zero))
		b.pin(b.cast(ir.OpFPToSI, invalid, ir.I32))
	}
	for p := range ir.FTrue + 1 {
		if strings.HasSuffix(predicate, `"`+p.String()+`"`) {
			return b.compare(p, x, y)
		}
	}
	b.refuse("%s is not a floating-point predicate", predicate)
	return val{}
}
