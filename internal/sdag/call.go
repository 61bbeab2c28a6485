package sdag

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

const extensions = ir.AttrZeroExt | ir.AttrSignExt

// newSignature returns an empty signature and the Aux that refers to it and to call.
func (b *Builder) newSignature(call ir.Call) (*Signature, uint64) {
	aux := b.AddCall(call)
	if int(aux) < cap(b.signatures) {
		b.signatures = b.signatures[:aux+1]
	} else {
		b.signatures = append(b.signatures, nil)
	}
	if b.signatures[aux] == nil {
		b.signatures[aux] = new(Signature)
	}
	sig := b.signatures[aux]
	*sig = Signature{Conv: call.Conv, Tail: call.Tail, site: call.Site, Params: sig.Params[:0], Args: sig.Args[:0], Results: sig.Results[:0]}
	return sig, aux
}

// setResult comes before the parameters, since it may add a hidden one, as it then reports.
func (b *Builder) setResult(sig *Signature, result Param, kind interfaceKind) (inMemory bool) {
	if result.Type == ir.Void {
		return false
	}
	sig.Result, sig.Results = result, b.appendInterfaceParts(sig.Results, result.Type, 0, kind)
	if kind == instruction || b.target.ReturnsInRegisters(sig) {
		return false
	}
	b.hideResult(sig)
	return true
}

// hideResult has the result come back through memory.
func (b *Builder) hideResult(sig *Signature) {
	pointer := Param{Type: ir.Ptr, Attrs: ir.ParamAttrs{Attr: ir.AttrSRet, Type: sig.Result.Type}}
	sig.Result, sig.Results = Param{}, sig.Results[:0]
	b.addParam(sig, pointer, function)
}

// addParam returns the parts of the new parameter.
func (b *Builder) addParam(sig *Signature, param Param, kind interfaceKind) []Part {
	if param.Attrs.Has(ir.AttrInAlloca | ir.AttrPreallocated | ir.AttrSwiftError) {
		b.refuse("inalloca, preallocated and swifterror arguments are not supported")
	}
	first := len(sig.Args)
	if param.Type == ir.Metadata {
		sig.Args = append(sig.Args, Part{Type: ir.Metadata, Param: len(sig.Params), Member: ir.Metadata, Count: 1})
	} else {
		sig.Args = b.appendInterfaceParts(sig.Args, param.Type, len(sig.Params), kind)
	}
	if kind == function && b.traits.Conventions != nil {
		b.referTo(sig.Args[first:], sig.Conv, &param.Attrs)
	}
	sig.Params = append(sig.Params, param)
	return sig.Args[first:]
}

func (b *Builder) receiveParams() {
	g := b.Global
	t := b.Module.Types.Get(g.Type)
	b.Own, _ = b.newSignature(ir.Call{Conv: g.Conv, Type: g.Type})
	b.Own.Variadic, b.Own.declared, b.returnSlot = t.Variadic, g.Attrs, ir.NoValue
	if b.setResult(b.Own, Param{Type: t.Elem, Attrs: g.Result}, function) {
		b.returnSlot = b.NewParam(b.Own.Args[0].Type)
	}
	for i, param := range b.src.Params {
		attrs := g.Params[i]
		if c := b.traits.Conventions; c != nil && attrs.Has(extensions) && !c.ExtendsArguments(g.Conv) {
			attrs.Attr &^= extensions
		}
		parts := b.addParam(b.Own, Param{Type: t.Fields[i], Attrs: attrs}, function)
		b.vals[param] = b.receive(t.Fields[i], g.Params[i].Attr, parts, func(i int) ir.Value { return b.NewParam(parts[i].Type) })
	}
}

func (b *Builder) ret(v ir.Value) {
	var x val
	if len(b.src.Args(v)) > 0 {
		x = b.arg(v, 0)
	}
	if b.returnFromLibcall(x) {
		return
	}
	b.operands = b.operands[:0]
	if b.returnSlot != ir.NoValue {
		b.store(x, place{address: b.returnSlot})
	} else if len(b.Own.Results) > 0 {
		b.send(x, b.Own.Result.Attrs.Attr, b.Own.Results)
	}
	b.out.Emit(ir.OpRet, ir.Void, 0, b.operands...)
}

// callSite is a call whose signature is known.
type callSite struct {
	sig    *Signature
	aux    uint64
	callee ir.Value // in the DAG; NoValue for an intrinsic
	result ir.Type
	hidden bool  // the result comes back through memory
	slot   place // that memory
}

// describeCall makes the signature of a source call, and leaves its arguments in b.arguments.
func (b *Builder) describeCall(v ir.Value) callSite {
	call := b.src.Call(v)
	for _, bundle := range call.Bundles {
		b.refuse("the operand bundle %q is not supported", bundle.Tag)
	}
	t := b.Module.Types.Get(call.Type)
	site, kind := callSite{result: t.Elem}, instruction
	var declared *ir.Function
	if b.src.Op(v) != ir.OpIntrinsic {
		site.callee = b.only(b.arg(v, 0))
		kind = b.Op(site.callee) == ir.OpInlineAsm
		if g := b.src.Callee(v); g != nil && g.Type == call.Type {
			declared = g.Function
		}
	}
	args := b.src.CallArgs(v)
	var buffer [8]val
	values := buffer[:0]
	for _, arg := range args { // a constant expression may itself make a call
		values = append(values, b.value(arg))
	}
	b.arguments = append(b.arguments[:0], values...)

	site.sig, site.aux = b.newSignature(*call)
	site.sig.Variadic = t.Variadic
	result := Param{Type: t.Elem, Attrs: call.Result}
	if declared != nil {
		site.sig.declared = declared.Attrs
		result.Attrs.Inherit(&declared.Result)
	}
	site.hidden = b.setResult(site.sig, result, kind)
	for i, arg := range args {
		param := Param{Type: b.src.Type(arg), Attrs: call.Args[i], Unnamed: i >= len(t.Fields)}
		if declared != nil && !param.Unnamed {
			param.Attrs.Inherit(&declared.Params[i])
		}
		b.addParam(site.sig, param, kind)
	}
	return site
}

// emitCall adds the node for a call whose arguments are in b.arguments.
func (b *Builder) emitCall(op ir.Op, site *callSite) ir.Value {
	b.operands = b.operands[:0]
	if site.callee != ir.NoValue {
		b.operands = append(b.operands, site.callee)
	}
	params, parts := site.sig.Params, site.sig.Args
	if site.hidden {
		site.slot.address = b.returnSlot
		if op != ir.OpTailCall {
			site.slot = b.alignedTemporary(site.result, b.Module.AlignOf(site.result)) // LLVM's callees rely on that
		}
		b.operands, params, parts = append(b.operands, site.slot.address), params[1:], parts[1:]
	}
	for i, x := range b.arguments {
		n := 0
		for n < len(parts) && parts[n].Param == len(site.sig.Params)-len(params)+i {
			n++
		}
		b.send(x, params[i].Attrs.Attr, parts[:n])
		parts = parts[n:]
	}
	refers := slices.ContainsFunc(site.sig.Args, isReference)
	if refers {
		b.operands = b.copyReferents(b.operands, site.sig, op == ir.OpTailCall)
	}
	call := b.out.Emit(op, ir.Void, site.aux, b.operands...)
	if site.hidden || refers { // however pure the function, it now uses memory
		b.Call(call).Attr &^= ir.AttrReadNone | ir.AttrReadOnly
	}
	return call
}

// callResult collects what a call returns.
func (b *Builder) callResult(site *callSite, call ir.Value) val {
	if site.hidden {
		return b.load(b.plain(site.result), site.slot)
	}
	parts := site.sig.Results
	return b.receive(site.result, 0, parts, func(i int) ir.Value { return b.out.Emit(ir.OpResult, parts[i].Type, uint64(i), call) })
}

func (b *Builder) call(v ir.Value) val {
	site := b.describeCall(v)
	return b.callResult(&site, b.emitCall(b.src.Op(v), &site))
}
