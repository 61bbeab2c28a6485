package libcall

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// foldName is the name of all the package's rewrites.
const foldName rewrite.Name = "library-call"

// call is a call of one of the library's functions.
type call struct {
	*rewrite.Engine
	v    ir.Value
	name string
	args []ir.Value
}

// Simplify answers like a [rewrite.Visitor] for an OpCall.
func Simplify(e *rewrite.Engine, v ir.Value) ir.Value {
	g := e.Callee(v)
	if g == nil || !isLibraryCall(e.Func, v, g) {
		return ir.NoValue
	}
	c := call{e, v, g.Name, e.CallArgs(v)}
	for _, fold := range [...]func(*call) ir.Value{(*call).foldTransfer, (*call).foldSearch, (*call).foldOutput, (*call).foldNumber} {
		switch result := fold(&c); result {
		case ir.NoValue:
		case v:
			e.Delete(v)
			return v
		default:
			return result
		}
	}
	return ir.NoValue
}

// isLibraryCall reports whether a call of g may be taken to do what the C library's function of that name does.
func isLibraryCall(f *ir.Func, v ir.Value, g *ir.Global) bool {
	if g.Kind != ir.GlobalFunction || g.IsEmitted() {
		return false
	}
	details, d := f.Call(v), describe(g.Name)
	return d.signature != "" && details.Type == g.Type && d.fits(f.Module, g.Type) && details.Conv == ir.ConvC && g.Conv == ir.ConvC &&
		details.Tail != ir.MustTail && details.Tail != ir.NoTail && len(details.Bundles) == 0 && !details.Has(ir.AttrNoBuiltin|ir.AttrStrictFP) &&
		isBuiltin(f.Global.Attrs, g.Name) && !f.Module.Layout.BigEndian
}

// fire reports whether the call may be changed. A fold asks before it emits anything.
func (c *call) fire() bool { return c.Fire(foldName) }

// gives returns v if the call may be replaced with it.
func (c *call) gives(v ir.Value) ir.Value {
	if c.fire() {
		return v
	}
	return ir.NoValue
}

func (c *call) givesNumber(n int) ir.Value { return c.gives(c.SignedConst(c.Type(c.v), int64(n))) }

// givesPlace returns the address that lies index bytes into the first argument, or null if index is negative.
func (c *call) givesPlace(index int) ir.Value {
	switch {
	case !c.fire():
		return ir.NoValue
	case index < 0:
		return c.Zero(ir.Ptr)
	}
	return c.Offset(c.args[0], int64(index))
}

// ended stands for the result of a call whose work has been done, and whose result is unused.
func (c *call) ended() ir.Value { return c.v }

// unlimited is more bytes than any constant has.
const unlimited = 1 << 40

// count returns the i-th argument, cut down to unlimited, if it is a constant.
func (c *call) count(i int) (n int, ok bool) {
	bits, ok := c.ConstBits(c.args[i])
	return int(min(bits, unlimited)), ok
}

// declared returns another of the library's functions, if the module declares it and may call it here.
func (c *call) declared(name string) *ir.Global {
	g := c.Module.ByName[name]
	if g == nil || g.Kind != ir.GlobalFunction || g.Defined || g.Conv != ir.ConvC || !describe(name).fits(c.Module, g.Type) ||
		!isBuiltin(c.Global.Attrs, name) || !isBuiltin(g.Attrs, name) {
		return nil
	}
	return g
}

// callOf emits a call of a declared function. It widens or narrows the integers to suit.
func (c *call) callOf(g *ir.Global, args ...ir.Value) ir.Value {
	function := c.Module.Types.Get(g.Type)
	operands := []ir.Value{c.GlobalAddr(g)}
	for i, arg := range args {
		if i < len(function.Fields) && function.Fields[i].IsInt() {
			arg = c.Resize(ir.OpZExt, arg, function.Fields[i])
		}
		operands = append(operands, arg)
	}
	details := ir.Call{Type: g.Type, Args: c.NewParamAttrs(len(args))}
	details.Inherit(g)
	return c.Emit(ir.OpCall, function.Elem, c.AddCall(details), operands...)
}

// redirect replaces the call with one of another function, if that is declared. The results must agree, or be unused.
func (c *call) redirect(name string, args ...ir.Value) ir.Value {
	g := c.declared(name)
	if g == nil || c.NumUses(c.v) > 0 && c.Module.Types.Get(g.Type).Elem != c.Type(c.v) || !c.fire() {
		return ir.NoValue
	}
	if result := c.callOf(g, args...); c.NumUses(c.v) > 0 {
		return result
	}
	return c.ended()
}

// isOnlyTestedForZero reports whether all that matters of the result is whether it is zero.
func (c *call) isOnlyTestedForZero() bool {
	for user, i := range c.Uses(c.v) {
		if c.Op(user) != ir.OpICmp || !c.Node(user).Pred().IsEquality() || !c.IsZero(c.Arg(user, 1-i)) {
			return false
		}
	}
	return true
}

// firstByte loads the byte at an address, as a number of the result's type.
func (c *call) firstByte(address ir.Value) ir.Value {
	return c.Cast(ir.OpZExt, c.Load(ir.I8, address, 0), c.Type(c.v))
}
