package text

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// call reads a call, invoke or callbr.
func (r *bodyReader) call(op ir.Op) ir.Value {
	c := build.Call{Op: op}
	if op == ir.OpCall {
		c.Tail, _ = enumerator(&r.parser, ir.Tail, ir.NoTail)
		r.expectWord("call")
	} else {
		r.next()
	}
	c.Flags = r.flags(op)
	c.Conv = r.callConv()
	r.paramAttrs(&c.Result, attr.OnResult)
	space := r.unit.layout.ProgramSpace
	if r.isWord("addrspace") {
		space = r.addrSpace()
	}
	typePos := r.pos
	c.Type = r.typeOrVoid()
	r.push(r.callee(&c, ir.Pointer(space)))
	if c.Info != nil && c.Info.IsDebug() {
		r.popValues(0)
		r.debugCall(c.WrittenName)
		return ir.NoValue
	}
	r.arguments(&c)
	if r.composite(c.Type, ir.FormFunc) == nil {
		build.CheckResult(r.unit.Module, c.Type, r.place(typePos))
		for _, arg := range r.values[1:] {
			r.types = append(r.types, r.f.Type(arg))
		}
		c.Type = r.intern(ir.Composite{Form: ir.FormFunc, Elem: c.Type, Fields: r.popTypes(0)})
	}
	c.Site = r.funcAttrs()
	if r.kind == '[' {
		r.bundles(&c)
	}
	if op != ir.OpCall {
		r.expectWord("to")
		r.successor()
	}
	switch op {
	case ir.OpInvoke:
		r.expectWord("unwind")
		r.successor()
	case ir.OpCallBr:
		r.successorList()
	}
	c.Operands = r.popValues(0)
	return r.b.Call(&c)
}

// callee reads what is called. For a plain call of an intrinsic it fills in c and returns NoValue.
func (r *bodyReader) callee(c *build.Call, t ir.Type) ir.Value {
	if r.acceptWord("asm") {
		asm := ir.InlineAsm{
			SideEffect: r.acceptWord("sideeffect"), AlignStack: r.acceptWord("alignstack"),
			IntelDialect: r.acceptWord("inteldialect"), Unwind: r.acceptWord("unwind"), Template: r.stringLiteral(),
		}
		r.expect(',')
		asm.Constraints = r.stringLiteral()
		return r.f.NewAsm(asm)
	}
	if r.kind != tokGlobal {
		return r.value(t)
	}
	n := r.name()
	symbol := r.unit.globals.get(n)
	if symbol.Global == nil {
		symbol.Intrinsic = intrinsic.Lookup(n.text)
	}
	if symbol.Intrinsic == nil && (symbol.Global == nil || t != ir.Pointer(symbol.Space)) {
		return r.globalAddress(t) // which fails
	}
	v := r.b.Callee(c, symbol, n.text, r.here())
	r.next()
	return v
}

func (r *bodyReader) arguments(c *build.Call) {
	r.expect('(')
	r.attrs = r.attrs[:0]
	for r.more(len(r.attrs), ')') {
		if c.Tail == ir.MustTail && r.acceptWord("...") { // implied by the marker and the caller's type
			r.expect(')')
			break
		}
		t := r.paramType()
		r.attrs = append(r.attrs, ir.ParamAttrs{})
		if r.kind != tokLocal && t != ir.Metadata {
			r.paramAttrs(&r.attrs[len(r.attrs)-1], attr.OnParam)
		}
		r.push(r.argument(t))
	}
	c.Args = r.f.NewParamAttrs(len(r.attrs))
	copy(c.Args, r.attrs)
}

// argument reads an operand that may be metadata.
func (r *bodyReader) argument(t ir.Type) ir.Value {
	if t != ir.Metadata {
		return r.value(t)
	}
	return r.b.MetadataOperand(r.metadataOperand())
}

func (r *bodyReader) bundles(c *build.Call) {
	r.next()
	for len(c.Bundles) == 0 || r.more(len(c.Bundles), ']') {
		bundle := ir.Bundle{Tag: r.stringLiteral()}
		for r.expect('('); r.more(bundle.NumArgs, ')'); bundle.NumArgs++ {
			r.push(r.argument(r.typ()))
		}
		c.Bundles = append(c.Bundles, bundle)
	}
}
