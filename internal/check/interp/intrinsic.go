package interp

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/ir"
)

var reductions = map[ir.IntrinsicID]ir.Op{
	"vector.reduce.add": ir.OpAdd, "vector.reduce.mul": ir.OpMul,
	"vector.reduce.and": ir.OpAnd, "vector.reduce.or": ir.OpOr, "vector.reduce.xor": ir.OpXor,
	"vector.reduce.smin": ir.OpSMin, "vector.reduce.smax": ir.OpSMax,
	"vector.reduce.umin": ir.OpUMin, "vector.reduce.umax": ir.OpUMax,
	"vector.reduce.fadd": ir.OpFAdd, "vector.reduce.fmul": ir.OpFMul,
	"vector.reduce.fmin": ir.OpMinNum, "vector.reduce.fmax": ir.OpMaxNum,
	"vector.reduce.fminimum": ir.OpMinimum, "vector.reduce.fmaximum": ir.OpMaximum,
}

// intrinsic runs an OpIntrinsic.
func (fr *frame) intrinsic(v ir.Value) Value {
	f := fr.f
	id, t, args := f.Call(v).Intrinsic, f.Type(v), fr.getAll(f.CallArgs(v))
	switch id {
	case "assume":
		undefinedIf(args[0].required("an assumption").IsZero(), "a false assumption")
	case "trap", "debugtrap", "ubsantrap":
		panic(halt{Trapped, string(id)})
	case "donothing", "sideeffect", "prefetch", "experimental.noalias.scope.decl", "va_end", "stackrestore", "invariant.end":
	case "stacksave", "invariant.start":
		return Const(t, 0)
	case "expect", "expect.with.probability", "threadlocal.address", "launder.invariant.group", "strip.invariant.group", "ssa.copy":
		return args[0]
	case "is.constant":
		return boolean(fr.choices.choose(2) == 1)
	case "ptrmask":
		return eachLane(t, func(i int) Value {
			return fr.apply(operation{op: ir.OpAnd, from: ir.I64, to: ir.I64}, args[0].Lane(i), args[1].Lane(i))
		})
	case "is.fpclass":
		format := FormatOf(f.Type(f.Arg(v, 0)))
		return eachLane(t, func(i int) Value { return isInClasses(format, fr.resolve(args[0].Lane(i)), args[1].Bits.Uint64()) })
	case "vector.reverse":
		return generate(t.Lanes(), func(i int) Value { return args[0].Members[t.Lanes()-1-i] })
	case "vector.extract":
		return Of(args[0].Members[args[1].Bits.Uint64():][:t.Lanes()]...)
	case "vector.insert":
		lanes := slices.Clone(args[0].Members)
		copy(lanes[args[2].Bits.Uint64():], args[1].Members)
		return Of(lanes...)
	case "masked.load", "masked.gather", "masked.store", "masked.scatter":
		return fr.maskedAccess(v, args)
	default:
		if op, ok := reductions[id]; ok {
			lanes := args[len(args)-1].Members
			if len(args) == 2 {
				lanes = slices.Concat(args[:1], lanes)
			}
			return fr.reduce(operation{op: op, flags: f.Node(v).Flags, from: t, to: t}, lanes)
		}
		fr.memoryIntrinsic(id, args)
	}
	return Value{}
}

func eachLane(t ir.Type, lane func(i int) Value) Value {
	if t.IsVector() {
		return generate(t.Lanes(), lane)
	}
	return lane(0)
}

func (fr *frame) memoryIntrinsic(id ir.IntrinsicID, args []Value) {
	switch id {
	case "memcpy", "memcpy.inline", "memmove":
		size := args[2].required("a length").Uint64()
		distance := args[0].Bits.Sub(args[1].Bits).Abs().Uint64()
		undefinedIf(id != "memmove" && distance != 0 && distance < size, "memcpy between overlapping ranges")
		fr.copyMemory(args[0], args[1], size)
	case "memset", "memset.inline":
		s := fr.reach(args[0], args[2].required("a length").Uint64(), 0, writing)
		for i := range s.bytes {
			s.bytes[i], s.states[i] = byte(args[1].Bits.Uint64()), args[1].State
		}
	case "lifetime.start", "lifetime.end":
		if object := fr.objectAt(args[len(args)-1].Bits.Uint64()); object != nil {
			for i := range object.Bytes {
				object.Bytes[i], object.States[i] = 0, Undef
			}
		}
	case "va_start", "va_copy":
		rest := fr.variadic
		if id == "va_copy" {
			rest = fr.Machine.variadic[fr.load(ir.I32, args[1], 0).required("va_copy").Uint64()]
		}
		fr.store(ir.I32, Const(ir.I32, uint64(len(fr.Machine.variadic))), args[0], 0)
		fr.Machine.variadic = append(fr.Machine.variadic, rest)
	default:
		if !strings.HasPrefix(string(id), "dbg.") {
			panic(unsupported("llvm." + string(id)))
		}
	}
}

// maskedAccess runs a load or gather (address, mask, passthrough), or a store or scatter (value, address, mask).
func (fr *frame) maskedAccess(v ir.Value, args []Value) Value {
	t, address, mask := fr.f.Type(v), args[0], args[len(args)-2]
	isStore := t == ir.Void
	if isStore {
		t, address, mask = fr.f.Type(fr.f.Arg(v, 0)), args[1], args[len(args)-1]
	}
	return generate(t.Lanes(), func(i int) Value {
		at := address.Lane(i)
		if address.Members == nil {
			at = advance(address, uint64(i)*fr.module.StoreSize(t.Elem()))
		}
		switch active := !mask.Members[i].required("a mask").IsZero(); {
		case active && isStore:
			fr.store(t.Elem(), args[0].Members[i], at, 0)
		case active:
			return fr.load(t.Elem(), at, 0)
		}
		return args[len(args)-1].Members[i]
	})
}

// isInClasses tests a bit of the mask of llvm.is.fpclass: the two NaNs, then from -inf up to +inf.
func isInClasses(format apfloat.Format, x Value, classes uint64) Value {
	const negativeZero, positiveZero = 5, 6
	var bit int
	switch class := format.Classify(x.Bits); {
	case class >= apfloat.QuietNaN:
		bit = int(apfloat.SignalingNaN - class)
	case x.Bits.IsNegative():
		bit = negativeZero - int(class)
	default:
		bit = positiveZero + int(class)
	}
	return poisonIf(x.State == Poison, boolean(classes>>bit&1 != 0).Bits)
}
