package sdag

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// isMarker reports whether an intrinsic only informs the optimiser or the debugger.
func isMarker(id ir.IntrinsicID) bool {
	switch id {
	case "lifetime.start", "lifetime.end", "assume", "donothing", "sideeffect", "experimental.noalias.scope.decl",
		"invariant.end", "va_end", "var.annotation", "codeview.annotation", "fake.use",
		"dbg.declare", "dbg.value", "dbg.assign", "dbg.label", "dbg.addr":
		return true
	}
	return false
}

// intrinsic translates the target-independent intrinsics, and leaves the others to the target.
func (b *Builder) intrinsic(v ir.Value) val {
	id, t := b.src.Call(v).Intrinsic, b.plain(b.src.Type(v))
	if isMarker(id) {
		return val{}
	}
	if transfer, ok := transferOf(b.src, v); ok {
		b.transfer(transfer)
		return val{}
	}
	if name, ok := strings.CutPrefix(string(id), "experimental.constrained."); ok {
		return b.constrained(name, v, t)
	}
	switch id {
	case "expect", "expect.with.probability", "ssa.copy", "launder.invariant.group", "strip.invariant.group",
		"annotation", "ptr.annotation", "threadlocal.address", "adjust.trampoline":
		return b.arg(v, 0)
	case "trap", "debugtrap", "ubsantrap":
		if site := b.src.Call(v).Site; site != nil && site.Strings["trap-func-name"] != "" {
			var args []val
			if id == "ubsantrap" {
				args = append(args, b.resize(ir.OpZExt, b.arg(v, 0), ir.I32))
			}
			return b.libcall(site.Strings["trap-func-name"], ir.Void, args...)
		}
	case "arithmetic.fence":
		return b.freeze(b.arg(v, 0))
	case "invariant.start":
		return b.fill(t, b.Undef)
	case "is.constant":
		return b.hold(b.Bool(b.src.Op(b.src.Arg(v, 0)) == ir.OpConst))
	case "allow.runtime.check", "allow.ubsan.check", "experimental.widenable.condition":
		return b.hold(b.Bool(true))
	case "objectsize": // unknown: 0 as a lower bound, or all ones as an upper one
		return b.integer(t, int64(b.immediate(v, 1))-1)
	case "get.dynamic.area.offset": // no target keeps anything between the stack pointer and a dynamic alloca
		return b.integer(t, 0)
	case "clmul":
		return b.carrylessProduct(b.arg(v, 0), b.arg(v, 1))
	case "is.fpclass":
		return b.classify(b.arg(v, 0), b.immediate(v, 1))
	case "fptrunc.round":
		return b.truncateRounding(b.arg(v, 0), t, b.src.Text(b.src.Arg(v, 1)))
	case "get.fpenv", "get.fpmode":
		slot := b.temporary(t)
		b.libcall("feget"+string(id[len("get.fp"):]), ir.Void, b.hold(slot.address))
		return b.load(t, slot)
	case "set.fpenv", "set.fpmode":
		return b.libcall("feset"+string(id[len("set.fp"):]), ir.Void, b.hold(b.inTemporary(b.arg(v, 0)).address))
	case "reset.fpenv", "reset.fpmode": // glibc's FE_DFL_ENV and FE_DFL_MODE are the address -1
		if !b.traits.System.HasGlibc() {
			b.refuse("llvm.%s is supported only with glibc; call fesetenv", id)
		}
		return b.libcall("feset"+string(id[len("reset.fp"):]), ir.Void, b.integer(b.plain(ir.Ptr), -1))
	case "ptrmask":
		return b.op(ir.OpAnd, b.arg(v, 0), b.not(b.resize(ir.OpZExt, b.not(b.arg(v, 1)), t)))
	case "load.relative":
		table := b.arg(v, 0)
		entry := b.op(ir.OpAdd, table, b.resize(ir.OpSExt, b.arg(v, 1), t))
		offset := b.load(ir.I32, place{b.only(entry), ir.MemInvariant.WithAlign(2)})
		return b.op(ir.OpAdd, table, b.resize(ir.OpSExt, offset, t))
	case "eh.typeid.for":
		return b.integer(t, int64(b.typeID(b.src.Arg(v, 0))))
	case "smul.fix", "umul.fix", "smul.fix.sat", "umul.fix.sat", "sdiv.fix", "udiv.fix", "sdiv.fix.sat", "udiv.fix.sat":
		op, signed := ir.OpMul, id[0] == 's'
		if id[1] == 'd' {
			op = ir.OpUDiv
			if signed {
				op = ir.OpSDiv
			}
		}
		return b.fixedPoint(op, signed, strings.HasSuffix(string(id), ".sat"), b.arg(v, 0), b.arg(v, 1), int(b.immediate(v, 2)))
	}
	if result, ok := b.floatIntrinsic(id, t, func(i int) val { return b.arg(v, i) }); ok {
		return result
	}
	if result, ok := b.vectorIntrinsic(id, v, t); ok {
		return result
	}
	return b.call(v)
}

// carrylessProduct is long multiplication with xor for addition.
func (b *Builder) carrylessProduct(x, y val) val {
	const maxBits = 256 // the code grows with the square of the width
	if x.typ.Bits() > maxBits {
		b.refuse("llvm.clmul is supported for up to %d bits", maxBits)
	}
	product := b.integer(x.typ, 0)
	for i := range int64(x.typ.Bits()) {
		selected := b.with(ir.OpAShr, b.with(ir.OpShl, y, int64(x.typ.Bits())-1-i), int64(x.typ.Bits())-1)
		product = b.op(ir.OpXor, product, b.op(ir.OpAnd, b.with(ir.OpShl, x, i), selected))
	}
	return product
}

// immediate returns an argument that must be a constant.
func (b *Builder) immediate(v ir.Value, i int) uint64 {
	c, ok := b.src.ConstBits(b.src.Arg(v, i))
	if !ok {
		b.refuse("argument %d of llvm.%s must be a constant", i+1, b.src.Call(v).Intrinsic)
	}
	return c
}

// floatIntrinsic computes the intrinsics on floats whose arguments are all values.
func (b *Builder) floatIntrinsic(id ir.IntrinsicID, t ir.Type, arg func(i int) val) (val, bool) {
	switch id {
	case "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10":
		return b.libm(string(id), t, arg(0)), true
	case "pow", "atan2":
		return b.libm(string(id), t, arg(0), arg(1)), true
	case "powi":
		return b.integerPower(arg(0), arg(1)), true
	case "ldexp":
		exponent := arg(1)
		if exponent.typ.Bits() > 32 {
			exponent = b.with(ir.OpSMax, b.with(ir.OpSMin, exponent, 1<<31-1), -1<<31)
		}
		return b.libm("ldexp", t, arg(0), b.resize(ir.OpSExt, exponent, exponent.typ.WithElem(ir.I32))), true
	case "lround", "llround", "lrint", "llrint":
		x, rounding := arg(0), ir.OpRint
		if strings.HasSuffix(string(id), "round") {
			rounding = ir.OpRound
		}
		if b.target.Legal(rounding, b.Type(b.only(x))) {
			return b.cast(ir.OpFPToSI, b.op(rounding, x), t), true
		}
		return b.resize(ir.OpSExt, b.libm(string(id), t.WithElem(ir.I64), x), t), true
	case "sincos":
		return b.pair(t, b.op(ir.OpSin, arg(0)), b.op(ir.OpCos, arg(0))), true
	case "sincospi":
		return b.pair(t, b.libm("sinpi", arg(0).typ, arg(0)), b.libm("cospi", arg(0).typ, arg(0))), true
	case "modf":
		x := arg(0)
		whole := b.op(ir.OpFTrunc, x)
		fraction := b.choose(b.compare(ir.FOEQ, x, whole), b.number(x.typ, 0), b.op(ir.OpFSub, x, whole))
		return b.pair(t, b.op(ir.OpCopySign, fraction, x), whole), true
	case "frexp":
		x := arg(0)
		exponents := x.typ.WithElem(ir.I32)
		slot := b.temporary(exponents)
		fraction := func(i int) val {
			return b.libm("frexp", x.typ.Elem(), b.laneOrScalar(x, i), b.hold(b.at(slot, 4*i).address))
		}
		return b.pair(t, b.eachLane(x.typ, fraction), b.resize(ir.OpSExt, b.load(exponents, slot), b.Module.Types.Get(t).Fields[1])), true
	case "canonicalize": // multiplying by a one that no rewrite can see quiets a signalling NaN
		one := b.powerOfTwo(t, 0, false)
		hidden := b.build(t, one.len(), func(i int) ir.Value { return b.node(ir.OpFreeze, b.Type(b.part(one, i)), 0, b.part(one, i)) })
		return b.op(ir.OpFMul, arg(0), hidden), true
	case "convert.from.fp16":
		return b.cast(ir.OpFPExt, b.bitcast(arg(0), ir.Half), t), true
	case "convert.to.fp16":
		return b.bitcast(b.cast(ir.OpFPTrunc, arg(0), ir.Half), t), true
	}
	return val{}, false
}

// eachLane is fromLanes for a type that may be a scalar.
func (b *Builder) eachLane(t ir.Type, lane func(i int) val) val {
	if t.IsVector() {
		return b.fromLanes(t, lane)
	}
	return lane(0)
}

// integerPower is llvm.powi. A constant exponent becomes repeated squaring.
func (b *Builder) integerPower(x, exponent val) val {
	c, constant := b.smallConstant(exponent)
	const longPower = 7
	if small := b.Global.Attrs.Has(ir.AttrOptSize|ir.AttrMinSize) && b.traits.Runtime && !x.typ.IsVector(); !constant || small && c > longPower && c < 1<<31 {
		return b.libm("powi", x.typ, x, b.resize(ir.OpSExt, exponent, exponent.typ.WithElem(ir.I32)))
	}
	n, one := ir.SignExtend(c, exponent.typ.Bits()), b.powerOfTwo(x.typ, 0, false)
	result := one
	for rest := uint64(max(n, -n)); rest != 0; rest >>= 1 {
		if rest&1 != 0 && result == one {
			result = x
		} else if rest&1 != 0 {
			result = b.op(ir.OpFMul, result, x)
		}
		if rest > 1 {
			x = b.op(ir.OpFMul, x, x)
		}
	}
	if n < 0 {
		return b.op(ir.OpFDiv, one, result)
	}
	return result
}
