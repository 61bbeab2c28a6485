package alias

import (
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
		// A phi that starts undefined may hold the object of an earlier trip round a loop.
		if objects, mayBeUndefined := trace(f, pointer, &buffer); len(objects) == 1 && (!mayBeUndefined || isMadeOnce(f, objects[0])) {
			return objects[0]
		}
	}
	return pointer
}

func isMadeOnce(f *ir.Func, v ir.Value) bool {
	b := f.Node(v).Block
	return b == ir.NoBlock || b == f.Entry()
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

// ObjectsOf lists the objects that a pointer may be based on, or nothing if they are too many. One that is made
// in a loop stands for those of all trips.
func ObjectsOf(f *ir.Func, pointer ir.Value, buffer *Objects) []ir.Value {
	objects, _ := trace(f, pointer, buffer)
	return objects
}

func trace(f *ir.Func, pointer ir.Value, buffer *Objects) (_ []ir.Value, mayBeUndefined bool) {
	var choiceBuffer [maxChoices]ir.Value
	objects, choices := buffer[:0], choiceBuffer[:0]
	add := func(v ir.Value) bool {
		list := &objects
		if v = stripOffsets(f, v); isChoice(f, v) {
			list = &choices
		}
		mayBeUndefined = mayBeUndefined || f.IsUndefined(v)
		if slices.Contains(*list, v) || f.IsUndefined(v) {
			return true
		}
		if len(*list) == maxChoices {
			return false
		}
		*list = (*list)[:len(*list)+1] // append would move the buffers to the heap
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
			return nil, false
		}
		for _, arg := range args {
			if !add(arg) {
				return nil, false
			}
		}
	}
	return objects, mayBeUndefined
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
