package sdag

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// tailCall ends the block with the call v if that can be a tail call.
func (b *Builder) tailCall(v ir.Value) bool {
	call := b.src.Call(v)
	must := call.Tail == ir.MustTail
	if !must && (call.Tail != ir.Tail || !b.wantsTailCall(v) || !b.returnsAtOnce(v)) {
		return false
	}
	site := b.describeCall(v)
	promised := b.Own.Result.Attrs.Attr & extensions
	fits := site.hidden == (b.returnSlot != ir.NoValue) && site.sig.Result.Attrs.Attr&promised == promised &&
		!slices.ContainsFunc(site.sig.Args, isReference)
	if (fits || must) && b.Op(site.callee) != ir.OpInlineAsm && b.target.CanTailCall(b.Own, site.sig) {
		b.emitCall(ir.OpTailCall, &site)
		return true
	}
	if must {
		b.refuse("this musttail call cannot be made a tail call on this target")
	}
	return false
}

func (b *Builder) wantsTailCall(v ir.Value) bool {
	call := b.src.Call(v)
	if call.Conv == b.Global.Conv && (call.Conv == ir.ConvTail || call.Conv == "swifttailcc") {
		return true
	}
	return !call.Has(ir.AttrReturnsTwice) && b.allowsTailCalls()
}

func (b *Builder) allowsTailCalls() bool {
	return b.optimize && b.Global.Attrs.Strings["disable-tail-calls"] != "true"
}

// returnsAtOnce reports whether the function returns right after v, with v's result if with any.
// It looks through a jump to a block that only returns.
func (b *Builder) returnsAtOnce(v ir.Value) bool {
	f := b.src
	skipMarkers := func(next ir.Value) ir.Value {
		for f.Op(next) == ir.OpIntrinsic && isMarker(f.Call(next).Intrinsic) {
			next = f.Next(next)
		}
		return next
	}
	end, edge := skipMarkers(f.Next(v)), ir.Edge{}
	if f.Op(end) == ir.OpBr {
		edge = f.Block(b.current).Succs[0]
		first := f.Block(edge.Block).First
		if f.Op(first) == ir.OpPhi {
			first = f.Next(first)
		}
		end = skipMarkers(first)
	}
	if f.Op(end) != ir.OpRet {
		return false
	}
	if len(f.Args(end)) == 0 {
		return true
	}
	result := f.Arg(end, 0)
	if f.Op(result) == ir.OpPhi && f.Node(result).Block == edge.Block {
		result = f.Arg(result, int(edge.Index))
	}
	return result == v
}

// returnFromLibcall returns x by a tail call, if the library function that was just called computed it from numbers.
func (b *Builder) returnFromLibcall(x val) bool {
	if x.len() != 1 || b.Op(b.only(x)) != ir.OpResult || b.NumUses(b.only(x)) > 0 || !b.allowsTailCalls() || b.returnSlot != ir.NoValue {
		return false
	}
	result := b.only(x)
	call := b.Arg(result, 0)
	if b.Op(call) != ir.OpCall || b.Op(b.Arg(call, 0)) != ir.OpSymbol || b.Node(call).Block != b.out.At || b.Next(call) != result || b.Next(result) != ir.NoValue {
		return false
	}
	sig := b.Signature(call)
	mayPoint := func(p Param) bool { return !p.Type.IsFloat() && p.Type != ir.I32 }
	if slices.ContainsFunc(sig.Params, mayPoint) || slices.ContainsFunc(sig.Args, isReference) || sig.Result.Type != b.Own.Result.Type || x.typ.Bits() < 32 || !b.target.CanTailCall(b.Own, sig) {
		return false
	}
	b.operands = append(b.operands[:0], b.Args(call)...)
	b.out.Emit(ir.OpTailCall, ir.Void, b.Node(call).Aux, b.operands...)
	b.Erase(result)
	b.Erase(call)
	return true
}
