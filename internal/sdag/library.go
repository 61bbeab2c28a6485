package sdag

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// library answers for the runtime and maths libraries of a system, to which the builder's own calls go.
type library struct{ *triple.Triple }

// isWindowsLibgcc tells the two libraries of Windows apart, since gcc and clang disagree there about half and fp128.
func (l library) isWindowsLibgcc() bool { return l.OS == triple.MinGW && !l.CompilerRT }

// passesAs returns the type as which a value goes to and from the library's routines.
func (l library) passesAs(t ir.Type) ir.Type {
	switch {
	case t == ir.I128 && l.IsWindows():
		return ir.Vector(2, ir.I64)
	case (t == ir.Half || t == ir.BFloat) && l.isWindowsLibgcc(), t == ir.Half && l.IsDarwin() && l.Arch == triple.X86_64:
		return ir.I16
	}
	return t
}

// longDouble returns the type that libm's functions with the suffix l take.
func (l library) longDouble() ir.Type {
	switch {
	case l.OS == triple.MSVC || l.IsDarwin() && l.Arch == triple.AArch64:
		return ir.Double
	case l.Arch == triple.AArch64 || l.Flavor == triple.Android || l.Flavor == triple.OpenHarmony:
		return ir.FP128
	}
	return ir.FP80
}

// nameFor returns the library's function that does the work of one of glibc's on a type, or "" if it has none.
func (l library) nameFor(name string, t ir.Type) string {
	switch {
	case name == "powi":
		return "__powi" + formatOf(t).mode + "2"
	case l.HasGlibc():
	case (name == "lround" || name == "lrint") && l.IsWindows():
		name = "l" + name // long has 32 bits
	case name == "roundeven":
		name = "nearbyint"
	case (name == "exp10" || name == "sinpi" || name == "cospi") && l.IsDarwin() && t.Bits() <= 64:
		name = "__" + name
	case name == "exp10" && l.Flavor != triple.Musl:
		return ""
	}
	switch {
	case t == ir.Float:
		return name + "f"
	case t == ir.Double:
		return name
	case t == l.longDouble():
		return name + "l"
	case t == ir.FP128 && l.HasGlibc():
		return name + "f128"
	}
	return ""
}

// libcall calls a function of the runtime library.
func (b *Builder) libcall(name string, result ir.Type, args ...val) val {
	if !b.traits.Runtime {
		b.refuse("this needs the library function %s, which the target does not have", name)
	}
	library := library{&b.traits.System}
	var buffer [6]val
	passed := append(buffer[:0], args...)
	for i, arg := range passed {
		if t := library.passesAs(arg.typ); t != arg.typ {
			passed[i] = b.bitcast(arg, t)
		}
	}
	site := callSite{callee: b.TextConst(ir.OpSymbol, b.plain(ir.Ptr), name), result: library.passesAs(result)}
	site.sig, site.aux = b.newSignature(ir.Call{Attr: ir.AttrNoUnwind | ir.AttrWillReturn, Args: b.NewParamAttrs(len(args))})
	site.hidden = b.setResult(site.sig, Param{Type: site.result}, function)
	if result == ir.FP128 && library.isWindowsLibgcc() {
		b.hideResult(site.sig)
		site.hidden = true
	}
	for _, arg := range passed {
		b.addParam(site.sig, Param{Type: arg.typ, Attrs: ir.ParamAttrs{Attr: either(arg.typ == ir.I16, ir.AttrZeroExt, 0)}}, function)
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
	case b.traits.System.IsWindows() && (name == "ldexp" || name == "frexp") && t == ir.Float:
		// Microsoft's library has these only in its headers. Doubles give the same answers.
		wide := append([]val{b.cast(ir.OpFPExt, args[0], ir.Double)}, args[1:]...)
		return b.cast(ir.OpFPTrunc, b.libm(name, ir.Double, wide...), t)
	}
	switch function := (library{&b.traits.System}).nameFor(name, t); {
	case function != "":
		return b.libcall(function, result, args...)
	case name == "exp10":
		return b.libm("pow", result, b.cast(ir.OpSIToFP, b.integer(ir.I32, 10), t), args[0])
	}
	b.refuse("the C library of this target has no %s for %s", name, kindNames[t.Kind()])
	return val{}
}
