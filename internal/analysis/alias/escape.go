package alias

import "github.com/gollc/gollc/internal/ir"

// escape says what other code can do to a local object, at any time in the function's run.
type escape uint8

const (
	unasked escape = iota
	derived        // not an object: a phi or select that the search in progress has passed
	unescaped
	readable
	escaped
)

// maxEscapeUses bounds the uses that one search looks at, beyond those of the object itself.
const maxEscapeUses = 512

// Escapes reports whether anything but the pointers that the function visibly derives from an object
// may reach it while the function runs.
func (a *Analysis) Escapes(object ir.Value) bool {
	return !IsLocal(a.f, object) || a.escapeOf(object) != unescaped
}

func (a *Analysis) escapeOf(object ir.Value) escape {
	if int(object) >= len(a.escapes) {
		a.escapes = ir.Extended(a.escapes, a.f.NumValues())
	}
	if a.escapes[object] == unasked {
		found := a.findEscape(object) // which may move a.escapes
		a.escapes[object] = found
	}
	return a.escapes[object]
}

func (a *Analysis) findEscape(object ir.Value) escape {
	f := a.f
	if a.returnsTwice || f.Op(object) == ir.OpAlloca && f.Node(object).Block != f.Entry() { // llvm.stackrestore may end it
		return escaped
	}
	a.escapes = ir.Extended(a.escapes, f.NumValues())
	a.work = append(a.work[:0], object)
	found, budget := unescaped, maxEscapeUses+4*f.NumUses(object)
	for i := 0; i < len(a.work) && found != escaped; i++ {
		for user, position := range f.Uses(a.work[i]) {
			if budget--; budget < 0 || found == escaped {
				found = escaped
				break
			}
			if !isChoice(f, user) && (position != 0 || !passesOn(f, user)) {
				found = max(found, escapeBy(f, user, position))
			} else if a.escapes[user] != derived {
				a.escapes[user], a.work = derived, append(a.work, user)
			}
		}
	}
	for _, v := range a.work[1:] {
		a.escapes[v] = unasked
	}
	return found
}

// escapeBy says how far a pointer escapes by being an argument of an instruction.
func escapeBy(f *ir.Func, user ir.Value, position int) escape {
	switch op := f.Op(user); op {
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		isAddress := position == 0 && op != ir.OpStore || position == 1 && op == ir.OpStore
		if isAddress && !f.Node(user).Mem().Has(ir.MemVolatile) {
			return unescaped
		}
	case ir.OpICmp, ir.OpRet, ir.OpPtrToAddr:
		return unescaped
	case ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
		if op != ir.OpIntrinsic {
			position-- // past the callee
		}
		switch attrs := ArgAttrs(f, user, position); {
		case attrs.Has(ir.AttrNoCapture|ir.AttrByVal) || attrs.Hints.Has(ir.HintAddressOnly):
			return unescaped
		case attrs.Hints.Has(ir.HintKeptForReading):
			return readable
		}
	}
	return escaped
}
