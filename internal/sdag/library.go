package sdag

import "github.com/gollc/gollc/internal/ir"

// Library says which runtime library the builder's own calls go to.
type Library uint8

// The libraries. On Windows, gcc and clang disagree about half and fp128, and so do their libraries.
const (
	UnixLibrary Library = iota
	WindowsLibgcc
	WindowsCompilerRT
)

// passesAs returns the type as which a value goes to and from the library's routines.
func (l Library) passesAs(t ir.Type) ir.Type {
	switch {
	case l != UnixLibrary && t == ir.I128:
		return ir.Vector(2, ir.I64)
	case l == WindowsLibgcc && (t == ir.Half || t == ir.BFloat):
		return ir.I16
	}
	return t
}

// nameFor returns the library's function that does the work of one of Unix's.
func (l Library) nameFor(name string) string {
	switch {
	case l == UnixLibrary:
	case name == "lround", name == "lrint":
		return "l" + name // long has 32 bits
	case name == "roundeven":
		return "nearbyint"
	}
	return name
}

// libcall calls a function of the runtime library.
func (b *Builder) libcall(name string, result ir.Type, args ...val) val {
	if !b.traits.Runtime {
		b.refuse("this needs the library function %s, which the target does not have", name)
	}
	library := b.traits.Library
	var buffer [6]val
	passed := append(buffer[:0], args...)
	for i, arg := range passed {
		if t := library.passesAs(arg.typ); t != arg.typ {
			passed[i] = b.bitcast(arg, t)
		}
	}
	site := callSite{callee: b.TextConst(ir.OpSymbol, b.plain(ir.Ptr), name), result: library.passesAs(result)}
	site.sig, site.aux = b.newSignature(ir.Call{Attr: ir.AttrNoUnwind | ir.AttrWillReturn, Args: b.NewParamAttrs(len(args))})
	if site.hidden = b.setResult(site.sig, Param{Type: site.result}, function); library == WindowsLibgcc && result == ir.FP128 {
		b.hideResult(site.sig)
		site.hidden = true
	}
	for _, arg := range passed {
		b.addParam(site.sig, Param{Type: arg.typ}, function)
	}
	b.arguments = append(b.arguments[:0], passed...)
	x := b.callResult(&site, b.emitCall(ir.OpCall, &site))
	if site.result != result {
		return b.bitcast(x, result)
	}
	return x
}

// libm calls the variant of a C maths function that suits the type of its first argument. It works
// lane by lane on vectors, and in float for 16-bit types.
func (b *Builder) libm(name string, result ir.Type, args ...val) val {
	t := args[0].typ
	name = b.traits.Library.nameFor(name)
	changed := func(change func(val) val) []val {
		others := make([]val, len(args))
		for i, arg := range args {
			others[i] = change(arg)
		}
		return others
	}
	switch {
	case t.IsVector():
		return b.fromLanes(result, func(i int) val {
			return b.libm(name, result.Elem(), changed(func(arg val) val { return b.laneOrScalar(arg, i) })...)
		})
	case t.Bits() == 16:
		wide := changed(func(arg val) val {
			if arg.typ == t {
				return b.cast(ir.OpFPExt, arg, ir.Float)
			}
			return arg
		})
		if result == t {
			return b.cast(ir.OpFPTrunc, b.libm(name, ir.Float, wide...), t)
		}
		return b.libm(name, result, wide...)
	case b.traits.Library != UnixLibrary && (name == "ldexp" || name == "frexp") && t == ir.Float:
		// Microsoft's library has these only in its headers. Doubles give the same answers.
		wide := append([]val{b.cast(ir.OpFPExt, args[0], ir.Double)}, args[1:]...)
		return b.cast(ir.OpFPTrunc, b.libm(name, ir.Double, wide...), t)
	case b.traits.Library != UnixLibrary && name == "exp10":
		return b.libm("pow", result, b.cast(ir.OpSIToFP, b.integer(ir.I32, 10), t), args[0])
	case name == "powi":
		name = "__powi" + formatOf(t).mode + "2"
	case t == ir.Float:
		name += "f"
	case t == ir.Double:
	case t == b.traits.LongDouble:
		name += "l"
	default:
		name += "f128"
	}
	return b.libcall(name, result, args...)
}
