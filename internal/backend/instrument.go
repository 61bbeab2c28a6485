package backend

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/triple"
)

// Hooks are the attributes that name a routine to call on entry to a function, and one to call on exit.
type Hooks struct{ entry, exit string }

// The hooks of -finstrument-functions, which are inlined along with their function, and those of -pg and
// -finstrument-functions-after-inlining, which are not.
var (
	EarlyHooks = Hooks{"instrument-function-entry", "instrument-function-exit"}
	LateHooks  = Hooks{"instrument-function-entry-inlined", "instrument-function-exit-inlined"}
)

// DeclareHooks declares the routines that a module's hooks name, before it is shared, and reports whether
// there are any. Faults unwind as an *ir.Error.
func DeclareHooks(m *ir.Module, t triple.Triple) (found bool) {
	seen := map[*ir.FuncAttrs]bool{}
	for _, g := range m.Globals {
		if g.Function == nil || !g.Defined || seen[g.Attrs] {
			continue
		}
		seen[g.Attrs] = true
		for _, attribute := range [...]string{EarlyHooks.entry, EarlyHooks.exit, LateHooks.entry, LateHooks.exit} {
			name := g.Attrs.Strings[attribute]
			if name == "" {
				continue
			}
			params, known := hookParams(name, t)
			if !known {
				panic(ir.Errorf(g.Pos, "%q names %q, which is no routine of profiling that gollc knows", attribute, name))
			}
			found = true
			if m.ByName[name] == nil {
				m.ByName[name] = &ir.Global{
					ID: ir.GlobalID(len(m.Globals)), Kind: ir.GlobalFunction, Name: name, Pos: g.Pos, Type: m.Types.Func(ir.Void, params, false),
					Function: &ir.Function{Attrs: &ir.FuncAttrs{}, Params: make([]ir.ParamAttrs, len(params))},
				}
				m.Globals = append(m.Globals, m.ByName[name])
			}
		}
	}
	return found
}

// hookParams returns what a routine takes: the last so many of the function's address and its return address.
func hookParams(name string, t triple.Triple) (params []ir.Type, known bool) {
	switch name {
	case "__cyg_profile_func_enter", "__cyg_profile_func_exit":
		return []ir.Type{ir.Ptr, ir.Ptr}, true
	case "mcount", ".mcount", "_mcount", "__mcount", "\x01mcount", "\x01_mcount":
		if t.Arch == triple.AArch64 {
			return []ir.Type{ir.Ptr}, true
		}
		return nil, true
	}
	return nil, name == "__cyg_profile_func_enter_bare"
}

// Insert adds the calls that f's hooks ask for.
func (h Hooks) Insert(f *ir.Func, t triple.Triple) {
	attrs := f.Global.Attrs
	if attrs.Has(ir.AttrNaked) {
		return
	}
	if name := attrs.Strings[h.entry]; name != "" {
		callHook(f, f.Block(f.Entry()).First, name, t)
	}
	name := attrs.Strings[h.exit]
	if name == "" {
		return
	}
	for _, b := range f.Order {
		if end := f.Terminator(b); f.Op(end) == ir.OpRet {
			if call := f.Prev(end); f.Op(call) == ir.OpCall && f.Call(call).Tail == ir.MustTail {
				end = call
			}
			callHook(f, end, name, t)
		}
	}
}

func callHook(f *ir.Func, before ir.Value, name string, t triple.Triple) {
	b, m := f.BuilderBefore(before), f.Module
	params, _ := hookParams(name, t)
	operands := []ir.Value{f.GlobalAddr(m.ByName[name])}
	if len(params) == 2 {
		operands = append(operands, f.GlobalAddr(f.Global))
	}
	if len(params) > 0 {
		operands = append(operands, intrinsic.Emit(&b, "returnaddress", ir.Ptr, f.Zero(ir.I32)))
	}
	call := ir.Call{Type: m.Types.Func(ir.Void, params, false), Args: f.NewParamAttrs(len(params))}
	b.Emit(ir.OpCall, ir.Void, f.AddCall(call), operands...)
}
