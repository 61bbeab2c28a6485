package verify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Module checks the globals and their initialisers. Its error is an *ir.Error.
func Module(m *ir.Module) (err error) {
	defer ir.Catch(&err)
	c := checker{f: &m.Consts, module: m}
	c.constants()
	aliases, checked := aliasWalk{checker: &c}, map[*ir.FuncAttrs]bool{}
	for _, g := range m.Globals {
		c.pos = g.Pos
		c.linkage(g)
		switch g.Kind {
		case ir.GlobalVariable:
			c.variable(g)
		case ir.GlobalFunction:
			c.function(g)
			if !checked[g.Attrs] {
				c.funcAttrs(g.Attrs)
				checked[g.Attrs] = true
			}
		default:
			aliases.check(g)
		}
	}
	return nil
}

func (c *checker) linkage(g *ir.Global) {
	if g.Defined {
		c.require(g.Linkage != ir.ExternWeak, "a definition cannot be extern_weak")
		c.require(g.DLLStorage != "dllimport" || g.Linkage == ir.AvailableExternally, "a definition cannot be dllimport")
	} else {
		c.require(g.Linkage == ir.External || g.Linkage == ir.ExternWeak, "a declaration must be external or extern_weak")
		c.require(g.Comdat == nil, "a declaration cannot be in a comdat")
	}
	c.require(!g.Linkage.IsLocal() || g.Visibility == ir.DefaultVisibility && g.DLLStorage == "",
		"a private or internal global cannot have a visibility or a DLL storage class")
	c.require(g.DLLStorage == "" || g.Visibility != ir.Hidden, "a hidden global cannot have a DLL storage class")
	c.require(g.Kind == ir.GlobalVariable || g.Linkage != ir.Common && g.Linkage != ir.Appending,
		"only a variable can be common or appending")
}

func (c *checker) variable(g *ir.Global) {
	if g.Defined {
		c.sized(g.Type)
	}
	c.require(!g.Type.IsScalable() && g.Type != ir.AMX, "a global cannot hold a scalable vector or an x86_amx")
	switch g.Linkage {
	case ir.Common:
		c.require(c.f.IsZero(g.Init) && !g.Constant && g.Comdat == nil, "a common variable must be zero, writable and in no comdat")
	case ir.Appending:
		c.require(c.elementOf(g.Type) != ir.Void, "an appending variable must be an array")
	}
	elem := c.elementOf(g.Type)
	switch g.Name {
	case "llvm.used", "llvm.compiler.used":
		c.require(elem.IsPtr() && (g.Linkage == ir.Appending || !g.Defined), "this must be an appending array of pointers")
	case "llvm.global_ctors", "llvm.global_dtors":
		c.require(c.isStructor(elem) && (g.Linkage == ir.Appending || !g.Defined), "this must be an appending array of { i32, ptr, ptr }")
	}
}

// elementOf returns the element type of an array, and Void for any other type.
func (c *checker) elementOf(t ir.Type) ir.Type {
	if t.IsComposite() && c.module.Types.Get(t).Form == ir.FormArray {
		return c.module.Types.Get(t).Elem
	}
	return ir.Void
}

func (c *checker) isStructor(t ir.Type) bool {
	if !t.IsComposite() {
		return false
	}
	fields := c.module.Types.Get(t).Fields
	return len(fields) == 3 && fields[0] == ir.I32 && isScalarPtr(fields[1]) && isScalarPtr(fields[2])
}

func (c *checker) function(g *ir.Global) {
	function := c.module.Types.Get(g.Type)
	isIntrinsic := strings.HasPrefix(g.Name, "llvm.")
	c.paramAttrs(&g.Result, function.Elem)
	var seen ir.Attr
	for i, t := range function.Fields {
		const once = ir.AttrSRet | ir.AttrNest | ir.AttrReturned | ir.AttrSwiftSelf | ir.AttrSwiftError
		param := &g.Params[i]
		c.paramAttrs(param, t)
		c.require(!param.Has(seen&once), "only one parameter can be sret, nest, returned, swiftself or swifterror")
		c.require(!param.Has(ir.AttrSRet) || i < 2 && function.Elem == ir.Void,
			"sret must be on the first or second parameter of a function that returns void")
		c.require(isIntrinsic || t != ir.Metadata && t != ir.Token && !param.Has(ir.AttrElementType),
			"only an intrinsic can take metadata, a token or an elementtype")
		seen |= param.Attr
	}
	c.require(isIntrinsic || function.Elem != ir.Token, "only an intrinsic can return a token")
	c.require(g.Defined || g.Personality == ir.NoValue, "a declaration cannot have a personality")
}

func (c *checker) funcAttrs(a *ir.FuncAttrs) {
	c.require(!a.Has(ir.AttrAlwaysInline) || !a.Has(ir.AttrNoInline), "a function cannot be both alwaysinline and noinline")
	c.require(!a.Has(ir.AttrOptNone) || a.Has(ir.AttrNoInline) && !a.Has(ir.AttrOptSize|ir.AttrMinSize),
		"an optnone function must be noinline, and cannot be optsize or minsize")
	if kind, ok := a.Strings["frame-pointer"]; ok {
		c.require(slices.Contains([]string{"all", "none", "non-leaf", "non-leaf-no-reserve", "reserved"}, kind),
			`"frame-pointer" must be "all", "non-leaf", "non-leaf-no-reserve", "reserved" or "none"`)
	}
	for _, key := range [...]string{"warn-stack-size", "patchable-function-entry", "patchable-function-prefix"} {
		if text, ok := a.Strings[key]; ok {
			if _, err := strconv.ParseUint(text, 10, 32); err != nil {
				c.fail("%q must be a number", key)
			}
		}
	}
}

// aliasWalk checks that aliases lead to definitions, visiting each once.
type aliasWalk struct {
	*checker
	done map[*ir.Global]bool // false while it is being visited
	path int
}

func (w *aliasWalk) check(g *ir.Global) {
	const longestChain = 1000
	done, visited := w.done[g]
	if done {
		return
	}
	w.require(!visited, "this alias leads back to itself")
	if w.path++; w.path > longestChain {
		w.fail("this alias leads through more than %d others", longestChain)
	}
	if w.done == nil {
		w.done = map[*ir.Global]bool{}
	}
	w.done[g] = false
	w.require(!w.f.Op(g.Init).IsLeafConstant() || w.f.Op(g.Init) == ir.OpGlobal, "an alias or ifunc must name a global")
	w.follow(g.Init)
	w.done[g] = true
	w.path--
}

func (w *aliasWalk) follow(v ir.Value) {
	if w.f.Op(v) == ir.OpGlobal {
		target, _ := w.f.GlobalRef(v)
		w.require(target.Defined, "an alias or ifunc must name a definition")
		if target.Kind == ir.GlobalAlias {
			w.check(target)
		}
	}
	for _, arg := range w.f.Args(v) {
		w.follow(arg)
	}
}
