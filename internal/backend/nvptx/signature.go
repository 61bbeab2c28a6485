package nvptx

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/text"
)

// Every argument and result travels in a variable of the parameter space: a scalar in one of 32 or
// 64 bits, and anything else as its image in memory. A variadic function has one more parameter, the
// address of a buffer that holds the other arguments.

// passage describes the variable that carries one argument or result.
type passage struct {
	size    uint64 // 0 if there is nothing to carry, and so no variable
	align   ir.Align
	isArray bool
	// fromHost says that the value is exactly its image in memory, even where llc's calls differ.
	fromHost bool
}

// maxPassageAlign is the most that PTX grants a parameter: 128 bytes.
const maxPassageAlign ir.Align = 7

// maxPassage bounds the size of an argument, which is copied by straight code.
const maxPassage = 1 << 20

// passageOf describes the i-th parameter of owner, or its result if i is -1. owner is nil if unknown.
func (u *unit) passageOf(t ir.Type, attrs *ir.ParamAttrs, owner *ir.Global, i int) passage {
	m, byVal := u.module, attrs.Has(ir.AttrByVal)
	if byVal {
		t = attrs.Type
	}
	if !m.Sized(t) {
		return passage{}
	}
	p := passage{size: m.SizeOf(t), align: m.AlignOf(t), fromHost: owner != nil && u.symbols[owner.ID].kernel}
	if !byVal && !t.IsVector() && (t.IsInt() || t.IsPtr() || t == ir.Float || t == ir.Double) && p.size <= 8 {
		if !p.fromHost {
			p.size = max(p.size, 4)
		}
		p.align = ir.AlignOfBytes(p.size)
		return p
	}
	if byVal {
		p.align = max(p.align, attrs.Align)
	}
	p.align = max(p.align, attrs.StackAlign)
	for _, stated := range u.annotations[owner]["align"] { // the position, from 1, above the alignment
		if stated>>16 == int64(i+1) {
			p.align = max(p.align, ir.AlignOfBytes(uint64(stated&0xffff)))
		}
	}
	p.isArray, p.align = true, min(p.align, maxPassageAlign)
	return p
}

// parameterOf describes the i-th parameter of a function; past the last is the buffer of varargs.
func (u *unit) parameterOf(g *ir.Global, i int) passage {
	if fields := u.module.Types.Get(g.Type).Fields; i < len(fields) {
		return u.passageOf(fields[i], &g.Params[i], g, i)
	}
	return passage{size: 8, align: pointerAlign}
}

func (u *unit) resultOf(g *ir.Global) passage {
	return u.passageOf(u.module.Types.Get(g.Type).Elem, &g.Result, g, -1)
}

// isGridConstant reports whether the threads of a kernel share the i-th parameter, even by address.
func (u *unit) isGridConstant(g *ir.Global, i int) bool {
	return g.Params[i].Has(ir.AttrGridConstant) || slices.Contains(u.annotations[g]["grid_constant"], int64(i+1))
}

// begin writes a declaration up to the variable's name.
func (p passage) begin(w *text.Writer) *text.Writer {
	if p.isArray {
		return w.Str(".param .align ").Uint(p.align.Bytes()).Str(" .b8 ")
	}
	return w.Str(".param ").Str(sized(untyped, 8*int(p.size))).Byte(' ')
}

// end writes what follows the name.
func (p passage) end(w *text.Writer) *text.Writer {
	if p.isArray {
		w.Byte('[').Uint(p.size).Byte(']')
	}
	return w
}

// prototype declares a function, or an alias of one.
func (u *unit) prototype(w *text.Writer, g *ir.Global) {
	u.heading(w, u.linkage(g), u.symbols[g.ID].name, u.resolve(g), "\n")
	w.Str("\n;\n")
}

// heading writes a function's result, name, parameters and directives. gap follows the name.
func (u *unit) heading(w *text.Writer, linkage, name string, g *ir.Global, gap string) {
	t, kernel, result := u.module.Types.Get(g.Type), u.symbols[g.ID].kernel, u.resultOf(g)
	w.Str(linkage)
	switch {
	case kernel && (t.Elem != ir.Void || t.Variadic):
		panic(ir.Errorf(g.Pos, "a kernel must return void and cannot be variadic"))
	case kernel:
		w.Str(".entry ")
	case result.size == 0:
		w.Str(".func ")
	default:
		result.end(result.begin(w.Str(".func  (")).Str("func_retval0")).Str(") ")
	}
	w.Str(name).Str(gap).Byte('(')
	count, separator := len(t.Fields), "\n\t"
	if t.Variadic {
		count++
	}
	for i := range count {
		p := u.parameterOf(g, i)
		if p.size == 0 {
			continue
		}
		w.Str(separator)
		if kernel && !p.isArray {
			kernelScalar(w, t.Fields[i], p, &g.Params[i])
		} else {
			p.begin(w)
		}
		p.end(w.Str(name).Str("_param_").Uint(uint64(i)))
		separator = ",\n\t"
	}
	if separator[0] == ',' {
		w.End()
	}
	w.Byte(')')
	if kernel && gap == "" {
		u.launchBounds(w, g)
	} else if !kernel && g.Attrs.Has(ir.AttrNoReturn) && result.size == 0 && u.has(30, 64) {
		w.Str("\n.noreturn")
	}
}

// kernelScalar is [passage.begin] for a kernel, whose parameters tell the driver their types.
func kernelScalar(w *text.Writer, t ir.Type, p passage, attrs *ir.ParamAttrs) {
	kind := unsigned
	if t.IsFloat() {
		kind = floating
	}
	w.Str(".param ").Str(sized(kind, 8*int(p.size))).Byte(' ')
	if !t.IsPtr() {
		return
	}
	w.Str(".ptr ")
	if space := t.AddrSpace(); space == global || space == shared || space == constant || space == local {
		suffix, _ := spaceSuffix(space)
		w.Str(suffix).Byte(' ')
	}
	w.Str(".align ").Uint(attrs.Align.Bytes()).Byte(' ')
}
