// Package libcall knows the C library: what its functions do to memory (table.go), and what some of their
// calls come to (the other files). A function counts as the library's only if it has the right type, the module
// does not keep a definition of its own, and no attribute turns built-in functions off.
package libcall

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Annotate adds what is known of the library's functions to the module's declarations of them. It comes before any body is read.
func Annotate(m *ir.Module) {
	for _, g := range m.Globals {
		if g.Kind != ir.GlobalFunction || g.IsEmitted() {
			continue
		}
		if d := describe(g.Name); d.signature != "" && d.fits(m, g.Type) && (d.isReplaceable() || isBuiltin(g.Attrs, g.Name)) {
			d.annotate(g)
		}
	}
}

func isBuiltin(attrs *ir.FuncAttrs, name string) bool {
	if attrs.Has(ir.AttrNoBuiltin | ir.AttrOptNone) {
		return false
	}
	for key := range attrs.Strings {
		if rest, ok := strings.CutPrefix(key, "no-builtin"); ok && (rest == "s" || strings.TrimPrefix(rest, "-") == name) {
			return false
		}
	}
	return true
}

// A description's signature has a letter for the result and, after a colon, one for each parameter:
//
//	v void   i an integer   f a float   . more arguments
//	p a pointer, of which nothing is known   n a new allocation   a one that is freed
//	r read   w written   m both   R, W, M the same, but the result or the library may point into it
type description struct {
	signature string
	kind      kind
}

// kind is what a function may do.
type kind struct {
	attr    ir.Attr
	hints   ir.Hint
	effects ir.Effects
}

// isReplaceable reports whether this is C++'s new or delete. A program may define those, so a call
// counts as an allocation only if it is marked builtin.
func (d description) isReplaceable() bool { return d.kind == operatorNew || d.kind == operatorDelete }

func (d description) fits(m *ir.Module, t ir.Type) bool {
	function := m.Types.Get(t)
	params, variadic := strings.CutSuffix(d.signature[2:], ".")
	return variadic == function.Variadic && matches(function.Elem, d.signature[0]) &&
		slices.EqualFunc(function.Fields, []byte(params), matches)
}

func matches(t ir.Type, letter byte) bool {
	switch letter {
	case 'v':
		return t == ir.Void
	case 'i':
		return t == ir.I32 || t == ir.I64
	case 'f':
		return t.IsFloat() && !t.IsVector()
	}
	return t == ir.Ptr
}

func (d description) annotate(g *ir.Global) {
	attrs := *g.Attrs
	attrs.Add(ir.Behavior{Hints: d.kind.hints, Excluded: ^d.kind.effects})
	attrs.Attr |= d.kind.attr | (^attrs.Excluded).Attr()
	if attrs.Has(ir.AttrReadNone) {
		attrs.Attr &^= ir.AttrReadOnly
	}
	g.Attrs = &attrs
	if d.signature[0] == 'n' {
		g.Result.Attr |= ir.AttrNoAlias
	}
	for i := range g.Params {
		switch param := &g.Params[i]; d.signature[2+i] {
		case 'r':
			param.Attr |= ir.AttrNoCapture | ir.AttrReadOnly
		case 'R':
			param.Attr |= ir.AttrReadOnly
		case 'w':
			param.Attr, param.Hints = param.Attr|ir.AttrNoCapture, param.Hints|ir.HintWriteOnly
		case 'm':
			param.Attr |= ir.AttrNoCapture
		case 'a':
			param.Hints |= ir.HintAllocPtr
			if !d.isReplaceable() {
				param.Attr |= ir.AttrNoCapture
			}
		}
	}
}

// MayBeCalledLater reports whether a back end or a later pass may add calls of a function of this name.
func MayBeCalledLater(name string) bool {
	switch name {
	case "_Unwind_Resume", "__stack_chk_fail", "__stack_chk_guard", "__tls_get_addr", "__clear_cache", "__chkstk", "___chkstk_ms",
		"__chkstk_darwin", "__morestack", "mcount", "_mcount", "__fentry__", "__security_check_cookie", "__security_cookie", "abort":
		return true
	}
	if rest, ok := strings.CutPrefix(name, "__"); ok {
		return slices.ContainsFunc(runtimeStems[:], func(stem string) bool { return strings.HasPrefix(rest, stem) })
	}
	d := describe(name)
	return d.kind == onArguments || d.kind == searches || d.kind == pure || d.kind == setsErrno || d.kind == splitsFloat
}

// runtimeStems start the names of the compiler's support routines, after two underscores.
var runtimeStems = [...]string{
	"aarch64_", "add", "ashl", "ashr", "atomic_", "cyg_profile_", "div", "emutls_", "eq", "extend", "fix", "float", "ge", "gnu_", "gt", "le", "lshr", "lt",
	"mod", "mul", "ne", "powi", "sub", "sync_", "trunc", "udiv", "umod", "unord", "x86_",
}
