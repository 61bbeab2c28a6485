package sdag

import "github.com/gollc/gollc/internal/ir"

// tailCall ends the block with the call v if that can be a tail call.
func (b *Builder) tailCall(v ir.Value) bool {
	call := b.src.Call(v)
	must := call.Tail == ir.MustTail
	if !must && (call.Tail != ir.Tail || !b.wantsTailCall(v) || !b.returnsAtOnce(v)) {
		return false
	}
	site := b.describeCall(v)
	const extension = ir.AttrZeroExt | ir.AttrSignExt
	promised := b.Own.Result.Attrs.Attr & extension
	fits := site.hidden == (b.returnSlot != ir.NoValue) && site.sig.Result.Attrs.Attr&promised == promised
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
	if call.Conv == ir.ConvTail && b.Global.Conv == ir.ConvTail {
		return true
	}
	return b.optimize && !call.Has(ir.AttrReturnsTwice) && b.Global.Attrs.Strings["disable-tail-calls"] != "true"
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
		return f.Type(v) != ir.FP80 && !f.Type(v).IsComposite() // x87 results must be popped
	}
	result := f.Arg(end, 0)
	if f.Op(result) == ir.OpPhi && f.Node(result).Block == edge.Block {
		result = f.Arg(result, int(edge.Index))
	}
	return result == v
}
