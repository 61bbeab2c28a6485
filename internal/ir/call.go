package ir

import "slices"

// TailKind is a call's tail marker.
type TailKind uint8

// The tail markers.
const (
	NoTailMarker TailKind = iota
	Tail
	MustTail
	NoTail
)

// IntrinsicID is an intrinsic's name without "llvm.", such as "memcpy" or "vector.reduce.add". A
// target-independent one has lost its type suffixes and is in its LLVM 22 form; a target's own,
// such as "x86.sse2.pause", is as it was written.
type IntrinsicID string

// Bundle is an operand bundle. Its operands follow the call's arguments.
type Bundle struct {
	Tag     string
	NumArgs int
}

// Call holds the details of a call, invoke, callbr or intrinsic.
type Call struct {
	Attr           // of the call site together with those of a direct callee or known intrinsic
	Behavior       // likewise
	Type      Type // the function type
	Conv      CallConv
	Tail      TailKind
	IsBound   bool // the optimiser has added what it knows of the callee
	Intrinsic IntrinsicID
	Name      string     // an intrinsic's full name, as the printer writes it
	Site      *FuncAttrs // the call site's own attributes, or nil
	Result    ParamAttrs
	Args      []ParamAttrs // one for each argument; see [Func.NewParamAttrs]
	Bundles   []Bundle
}

// Inherit adds the attributes of a callee that has the call's type.
func (c *Call) Inherit(g *Global) {
	c.Attr |= g.Attrs.Attr
	c.Add(g.Attrs.Behavior)
	c.Result.Inherit(&g.Result)
	for i := range g.Params {
		c.Args[i].Inherit(&g.Params[i])
	}
}

// InlineAsm is an inline assembly expression.
type InlineAsm struct {
	Template     string // unescaped
	Constraints  string
	SideEffect   bool
	AlignStack   bool
	IntelDialect bool
	Unwind       bool
}

// AddCall stores the details of a call and returns the Aux that refers to them.
func (f *Func) AddCall(c Call) uint64 {
	f.calls = append(f.calls, c)
	return uint64(len(f.calls) - 1)
}

// HasCallWith reports whether f has, or once had, a call with any of some attributes.
func (f *Func) HasCallWith(attr Attr) bool {
	for i := range f.calls {
		if f.calls[i].Has(attr) {
			return true
		}
	}
	return false
}

// HasCallOf reports whether f has, or once had, a call of any of some intrinsics.
func (f *Func) HasCallOf(ids ...IntrinsicID) bool {
	if f.MayContain(OpIntrinsic) {
		for i := range f.calls {
			if id := f.calls[i].Intrinsic; id != "" && slices.Contains(ids, id) {
				return true
			}
		}
	}
	return false
}

// NewParamAttrs returns n empty sets of attributes that last until the function is reset.
func (f *Func) NewParamAttrs(n int) []ParamAttrs {
	start := len(f.paramAttrs)
	f.paramAttrs = append(f.paramAttrs, make([]ParamAttrs, n)...)
	return f.paramAttrs[start : start+n : start+n]
}

// Call returns the details of v, whose opcode satisfies [Op.IsCall].
func (f *Func) Call(v Value) *Call { return &f.calls[f.nodes[v].Aux] }

// CallArgs returns the arguments of a call, without the callee and the bundles' operands.
func (f *Func) CallArgs(v Value) []Value {
	args := f.Args(v)
	if f.Op(v) != OpIntrinsic {
		args = args[1:]
	}
	for _, bundle := range f.Call(v).Bundles {
		args = args[:len(args)-bundle.NumArgs]
	}
	return args
}

// Callee returns the global that a call, invoke or callbr names directly, or nil.
func (f *Func) Callee(v Value) *Global {
	if callee := f.Arg(v, 0); f.Op(callee) == OpGlobal {
		if g, offset := f.GlobalRef(callee); offset == 0 {
			return g
		}
	}
	return nil
}

// NewAsm returns a constant that stands for inline assembly.
func (f *Func) NewAsm(asm InlineAsm) Value {
	f.asms = append(f.asms, asm)
	return f.Leaf(OpInlineAsm, Ptr, uint64(len(f.asms)-1))
}

// Asm describes an OpInlineAsm.
func (f *Func) Asm(v Value) *InlineAsm { return &f.asms[f.nodes[v].Aux] }

// HasEffect reports whether v must be kept even if its result is unused.
func (f *Func) HasEffect(v Value) bool {
	switch n := &f.nodes[v]; n.Op {
	case OpLoad:
		return n.Mem().Has(MemVolatile) || n.Mem().Ordering() > Unordered
	case OpCall, OpIntrinsic:
		call := f.Call(v)
		return f.MayWrite(v) || !call.Has(AttrNoUnwind) || !call.Has(AttrWillReturn) || call.Tail == MustTail
	default:
		return !n.Op.IsPure()
	}
}

// MayWrite reports whether a load may not be moved across v.
func (f *Func) MayWrite(v Value) bool {
	switch n := &f.nodes[v]; {
	case n.Op == OpLoad:
		return f.HasEffect(v)
	case n.Op.IsCall():
		if n.Op != OpIntrinsic && f.Op(f.Arg(v, 0)) == OpInlineAsm && f.Asm(f.Arg(v, 0)).SideEffect {
			return true
		}
		return !f.Call(v).Has(AttrReadNone | AttrReadOnly)
	default:
		return !n.Op.IsPure() && !n.Op.IsTerminator()
	}
}
