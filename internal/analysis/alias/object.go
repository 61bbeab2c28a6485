package alias

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// maxChoices bounds the phis and selects, and the objects, that a pointer is traced through.
const maxChoices = 8

// ObjectOf returns what a pointer is based on: it strips offsets, and phis and selects that stay in one object.
func ObjectOf(f *ir.Func, pointer ir.Value) ir.Value {
	pointer = stripOffsets(f, pointer)
	if isChoice(f, pointer) {
		var buffer Objects
		if objects := ObjectsOf(f, pointer, &buffer); len(objects) == 1 {
			return objects[0]
		}
	}
	return pointer
}

func isChoice(f *ir.Func, v ir.Value) bool { return f.Op(v) == ir.OpPhi || f.Op(v) == ir.OpSelect }

// passesOn reports whether v is based on its first argument, and on nothing else.
func passesOn(f *ir.Func, v ir.Value) bool {
	switch f.Op(v) {
	case ir.OpGEP, ir.OpAddrSpaceCast, ir.OpBitcast, ir.OpFreeze:
		return true
	case ir.OpIntrinsic:
		id := f.Call(v).Intrinsic
		return id == "threadlocal.address" || id == "ptrmask" || id == "launder.invariant.group" || id == "strip.invariant.group"
	}
	return false
}

func stripOffsets(f *ir.Func, pointer ir.Value) ir.Value {
	for steps := 0; steps < maxSteps && passesOn(f, pointer); steps++ {
		pointer = f.Arg(pointer, 0)
	}
	return pointer
}

// ObjectsOf lists the objects that a pointer may be based on, or nothing if they are too many.
func ObjectsOf(f *ir.Func, pointer ir.Value, buffer *Objects) []ir.Value {
	var choiceBuffer [maxChoices]ir.Value
	objects, choices := buffer[:0], choiceBuffer[:0]
	add := func(v ir.Value) bool {
		list := &objects
		if v = stripOffsets(f, v); isChoice(f, v) {
			list = &choices
		}
		if slices.Contains(*list, v) || f.IsUndefined(v) {
			return true
		}
		if len(*list) == maxChoices {
			return false
		}
		*list = (*list)[:len(*list)+1]
		(*list)[len(*list)-1] = v
		return true
	}
	add(pointer)
	for i := 0; i < len(choices); i++ {
		args := f.Args(choices[i])
		if f.Op(choices[i]) == ir.OpSelect {
			args = args[1:]
		}
		if len(args) > 2*maxChoices {
			return nil
		}
		for _, arg := range args {
			if !add(arg) {
				return nil
			}
		}
	}
	return objects
}

// Objects is room for the result of [ObjectsOf].
type Objects = [maxChoices]ir.Value

func paramAttrs(f *ir.Func, param ir.Value) *ir.ParamAttrs {
	return &f.Global.Params[f.Node(param).Aux]
}

// IsLocal reports whether only pointers that the function derives from object can reach it, until one
// escapes: it is an alloca, fresh from an allocator, or a noalias or byval parameter.
func IsLocal(f *ir.Func, object ir.Value) bool {
	switch f.Op(object) {
	case ir.OpAlloca:
		return true
	case ir.OpParam:
		return paramAttrs(f, object).Has(ir.AttrNoAlias | ir.AttrByVal)
	case ir.OpCall, ir.OpInvoke:
		return f.Call(object).Result.Has(ir.AttrNoAlias)
	}
	return false
}

// variableOf returns the variable that object is the address of, or nil.
func variableOf(f *ir.Func, object ir.Value) *ir.Global {
	if f.Op(object) == ir.OpGlobal {
		if g, _ := f.GlobalRef(object); g.Kind == ir.GlobalVariable {
			return g
		}
	}
	return nil
}

// areApart reports whether two locations with different objects cannot overlap.
func (a *Analysis) areApart(x, y *Location) bool {
	f := a.f
	if !isChoice(f, x.object) && !isChoice(f, y.object) {
		return a.excludes(x.object, y.object, y.Size) || a.excludes(y.object, x.object, x.Size)
	}
	var first, second Objects
	ours, theirs := ObjectsOf(f, x.object, &first), ObjectsOf(f, y.object, &second)
	for _, p := range ours {
		for _, q := range theirs {
			if p == q || !a.excludes(p, q, y.Size) && !a.excludes(q, p, x.Size) {
				return false
			}
		}
	}
	return len(ours) > 0 && len(theirs) > 0
}

// excludes reports whether an access of some size that is based on other cannot be in object.
func (a *Analysis) excludes(object, other ir.Value, size Size) bool {
	f, op := a.f, a.f.Op(other)
	if g := variableOf(f, object); g != nil {
		if h := variableOf(f, other); h != nil {
			// In other address spaces, declarations may be two names for one thing, as CUDA's dynamic shared arrays are.
			return g.Space == 0 || g.Defined && h.Defined
		}
		return g.Unescaped && comesFromOutside(f, other) || isTooSmall(f, object, size)
	}
	if !IsLocal(f, object) {
		return false
	}
	return op == ir.OpParam || op == ir.OpGlobal || IsLocal(f, other) ||
		comesFromOutside(f, other) && a.escapeOf(object) == unescaped || isTooSmall(f, object, size)
}

// comesFromOutside reports whether a pointer can be based on an object only if that has escaped.
func comesFromOutside(f *ir.Func, pointer ir.Value) bool {
	switch f.Op(pointer) {
	case ir.OpParam, ir.OpLoad, ir.OpCall, ir.OpInvoke, ir.OpIntToPtr, ir.OpExtractValue, ir.OpConst:
		return true
	}
	return false
}

func isTooSmall(f *ir.Func, object ir.Value, access Size) bool {
	if op := f.Op(object); !access.IsKnown() || access == 1 || op != ir.OpAlloca && op != ir.OpGlobal {
		return false
	}
	size, ok := ObjectSize(f, object)
	return ok && size > 0 && int64(Alignment(f, object).Up(uint64(size))) < int64(access) // a load may run on to the alignment
}

// ObjectSize returns the size of an alloca, a byval parameter, a variable whose definition is final, or
// what an allocator gives for constant arguments.
func ObjectSize(f *ir.Func, object ir.Value) (size int64, ok bool) {
	t, factors := ir.Void, [2]ir.Value{}
	switch f.Op(object) {
	case ir.OpAlloca:
		t, _ = f.Node(object).Allocated()
		factors[0] = f.Arg(object, 0)
	case ir.OpParam:
		if attrs := paramAttrs(f, object); attrs.Has(ir.AttrByVal) {
			t = attrs.Type
		}
	case ir.OpGlobal:
		if g := variableOf(f, object); g != nil && g.Defined && !g.Linkage.IsInterposable() {
			t = g.Type
		}
	case ir.OpCall, ir.OpInvoke:
		for i, position := range f.Call(object).AllocSize {
			if args := f.CallArgs(object); int(position) > len(args) {
				return 0, false
			} else if position != 0 {
				t, factors[i] = ir.I8, args[position-1]
			}
		}
	}
	if !f.Module.Sized(t) || t.IsScalable() {
		return 0, false
	}
	bytes := f.Module.SizeOf(t)
	for _, factor := range factors {
		if factor != ir.NoValue {
			count, isConstant := f.ConstBits(factor)
			high, low := bits.Mul64(bytes, count)
			if bytes = low; !isConstant || high != 0 {
				return 0, false
			}
		}
	}
	return int64(bytes), bytes < maxOffset
}

// Alignment returns an alignment that a pointer is known to have.
func Alignment(f *ir.Func, pointer ir.Value) ir.Align {
	base, offset := Split(f, pointer)
	align := f.Promise(base).Align
	if f.Op(base) == ir.OpAlloca {
		_, align = f.Node(base).Allocated()
	} else if g := variableOf(f, base); g != nil && g.HasAlign {
		align = g.Align
	} else if g != nil && f.Module.Sized(g.Type) {
		align = f.Module.AlignOf(g.Type)
	}
	return align.At(uint64(offset))
}

// IsDereferenceable reports whether size bytes can be read from a pointer, wherever that is defined.
func IsDereferenceable(f *ir.Func, pointer ir.Value, size Size) bool {
	base, offset := Split(f, pointer)
	var limit int64
	switch f.Op(base) {
	case ir.OpGlobal:
		if g := variableOf(f, base); g != nil && g.Linkage != ir.ExternWeak && g.TLS == ir.NotThreadLocal && f.Module.Sized(g.Type) {
			limit = int64(f.Module.StoreSize(g.Type))
		}
	case ir.OpParam:
		if attrs := paramAttrs(f, base); attrs.Has(ir.AttrByVal|ir.AttrSRet|ir.AttrByRef) && f.Module.Sized(attrs.Type) {
			limit = int64(f.Module.StoreSize(attrs.Type))
		}
	case ir.OpAlloca:
		if size, ok := ObjectSize(f, base); ok {
			limit = size
		}
	}
	if promise := f.Promise(base); !promise.OrNull || promise.NonNull && promise.NoUndef {
		limit = max(limit, int64(promise.Dereferenceable))
	}
	return offset >= 0 && offset+int64(size) <= limit
}

// IsSafeToLoad reports whether a load cannot fault or be noticed, wherever its address is defined.
func IsSafeToLoad(f *ir.Func, load ir.Value) bool {
	address, mem := f.Arg(load, 0), f.Node(load).Mem()
	return mem.IsSimple() && IsDereferenceable(f, address, SizeOf(f.Module, f.Type(load))) && Alignment(f, address) >= mem.Align()
}
