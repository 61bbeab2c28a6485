package sdag

import (
	"encoding/binary"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
)

// handlers finds what a function's earlier landing pads have listed.
type handlers struct {
	types map[*ir.Global]int // their selector values
	pads  map[string]int     // indices into Pads, by an encoding of the clauses
	key   []byte
}

func (h *handlers) reset() {
	const maxKept = 64 // clearing takes as long as the map once was
	if h.types == nil || len(h.types)+len(h.pads) > maxKept {
		h.types, h.pads = map[*ir.Global]int{}, map[string]int{}
	}
	clear(h.types)
	clear(h.pads)
}

func (b *Builder) refuseFunclets() {
	b.refuse("%s", attr.NoFunclets)
}

func (b *Builder) invoke(v ir.Value) {
	pad := b.src.FirstNonPhi(b.src.Succ(b.current, 1))
	if b.src.Op(pad) != ir.OpLandingPad {
		b.refuseFunclets()
	}
	if g := b.src.Callee(v); g != nil && strings.HasPrefix(g.Name, "llvm.") {
		b.refuse("invoking %s is not supported", g.Name)
	}
	site := b.describeCall(v)
	site.sig.Pad = b.describePad(pad)
	call := b.emitCall(ir.OpInvoke, &site)

	b.afterCall(call, 0)
	b.vals[v] = b.callResult(&site, call)
	b.jump(0)

	b.afterCall(call, 1)
	landing := b.out.Emit(ir.OpLandingPad, ir.Void, 0)
	var caught val
	if b.src.NumUses(pad) > 0 {
		b.head(b.src.Node(pad).Block)
		phi := b.vals[pad]
		if phi.len() > 2 {
			b.refuse("a landingpad must yield a pointer and a selector")
		}
		caught = b.build(phi.typ, phi.len(), func(i int) ir.Value {
			return b.out.Emit(ir.OpResult, b.Type(b.part(phi, i)), uint64(i), landing)
		})
	}
	b.jump(1)
	b.feed(pad, caught)
}

// describePad returns the index in Pads of what a landingpad handles.
func (b *Builder) describePad(v ir.Value) int {
	pad := ir.LandingPad{Cleanup: b.src.Node(v).Aux != 0}
	for _, clause := range b.src.Args(v) {
		t := b.src.Type(clause)
		if !t.IsComposite() {
			pad.Clauses = append(pad.Clauses, ir.Clause{Types: []int{b.typeID(clause)}})
			continue
		}
		filter := ir.Clause{Filter: true}
		for i := range int(b.Module.Types.Get(t).Count()) {
			filter.Types = append(filter.Types, b.typeID(b.src.Member(clause, i)))
		}
		pad.Clauses = append(pad.Clauses, filter)
	}
	h := &b.handlers
	h.key = append(h.key[:0], either[byte](pad.Cleanup, 1, 0))
	for _, clause := range pad.Clauses {
		h.key = binary.AppendVarint(h.key, either(clause.Filter, ^int64(len(clause.Types)), 0))
		for _, id := range clause.Types {
			h.key = binary.AppendUvarint(h.key, uint64(id))
		}
	}
	i, known := h.pads[string(h.key)]
	if !known {
		i, b.Pads = len(b.Pads), append(b.Pads, pad)
		h.pads[string(h.key)] = i
	}
	return i
}

// typeID returns the selector value of a source constant that names a type.
func (b *Builder) typeID(v ir.Value) int {
	var info *ir.Global
	switch address := b.only(b.value(v)); {
	case b.Op(address) == ir.OpGlobal:
		info, _ = b.GlobalRef(address)
	case !b.IsZero(address):
		b.refuse("an exception's type must be a global or null")
	}
	if b.handlers.types[info] == 0 {
		b.TypeInfos = append(b.TypeInfos, info)
		b.handlers.types[info] = len(b.TypeInfos)
	}
	return b.handlers.types[info]
}

func (b *Builder) resume(v ir.Value) {
	exception := b.arg(v, 0)
	if exception.len() == 0 {
		b.refuse("resume must be given the exception")
	}
	b.libcall("_Unwind_Resume", ir.Void, b.hold(b.only(exception)))
	b.Call(b.Block(b.out.At).Last).Attr = ir.AttrNoReturn // unlike other library calls, it unwinds
	b.out.Emit(ir.OpUnreachable, ir.Void, 0)
}
