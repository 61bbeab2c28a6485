package bitcode

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

// The bits of a call's second operand.
const (
	isTail       = 1 << 0
	isMustTail   = 1 << 14
	hasCallType  = 1 << 15
	isNoTail     = 1 << 16
	hasMathFlags = 1 << 17
)

// pendingBundles are the operand bundles that wait for their call.
type pendingBundles struct {
	list     []ir.Bundle
	operands []ir.Value
}

func (p *pendingBundles) reset() { p.list, p.operands = nil, p.operands[:0] }

func (r *bodyReader) bundle() {
	const metadataFollows = 1 << 31
	p := &r.bundles
	bundle := ir.Bundle{Tag: pick(&r.cursor, r.bundleTags, r.next(), "tag of a bundle")}
	for ; r.left() > 0; bundle.NumArgs++ {
		if r.ops[r.used] == metadataFollows {
			r.next()
			p.operands = append(p.operands, r.metadataOperand())
		} else {
			p.operands = append(p.operands, r.operand())
		}
	}
	p.list = append(p.list, bundle)
}

func (r *bodyReader) metadataOperand() ir.Value {
	return r.b.MetadataOperand(r.view.operand(&r.cursor, r.id()+1))
}

// call reads a call, invoke or callbr.
func (r *bodyReader) call() ir.Value {
	var c build.Call
	attrs := r.attrList(&r.cursor, r.next())
	successors := r.callHeader(&c)
	c.Type = r.typ(&r.cursor)
	function := r.functionType(&r.cursor, c.Type)
	r.args = append(r.args, r.callee(&c))
	if c.Info != nil && c.Info.IsDebug() {
		r.debugCall(c.WrittenName, function)
		return ir.NoValue
	}
	for _, t := range function.Fields {
		if t == ir.Metadata {
			r.args = append(r.args, r.metadataOperand())
		} else {
			r.args = append(r.args, r.operandOf(t))
		}
	}
	for r.left() > 0 {
		r.args = append(r.args, r.operand())
	}
	c.Site, c.Result, c.Args = attrs.function, attrs.result, r.b.NewParamAttrs(len(r.args)-1)
	attrs.fill(c.Args)
	if len(r.bundles.list) > 0 {
		c.Bundles, r.args = r.bundles.list, append(r.args, r.bundles.operands...)
		r.bundles.reset()
	}
	for _, number := range successors {
		r.successor(number)
	}
	c.Operands = r.args
	return r.b.Call(&c)
}

// callHeader takes what comes between the attributes and the type, and returns the numbers of the successors.
func (r *bodyReader) callHeader(c *build.Call) (successors []uint64) {
	const invokeHasType = 1 << 13
	bits := r.next()
	switch r.code {
	case callInstr:
		c.Op = ir.OpCall
		if bits&hasMathFlags != 0 {
			c.Flags = decodeFlags(ir.OpCall, r.next())
		}
		switch {
		case bits&isMustTail != 0:
			c.Tail = ir.MustTail
		case bits&isNoTail != 0:
			c.Tail = ir.NoTail
		case bits&isTail != 0:
			c.Tail = ir.Tail
		}
	case invokeInstr:
		c.Op, successors = ir.OpInvoke, r.take(2)
		bits = (bits&attr.MaxConvention)<<1 | (bits&invokeHasType)<<2 // to where a call has them
	default:
		c.Op, successors = ir.OpCallBr, []uint64{r.next()}
		successors = append(successors, r.take(r.next())...)
	}
	if bits&hasCallType == 0 {
		r.unknown(&r.cursor, "the form of call", bits)
	}
	c.Conv = r.convention(bits >> 1 & attr.MaxConvention)
	return successors
}

// callee takes what is called. For a plain call of an intrinsic it fills in c and returns NoValue.
func (r *bodyReader) callee(c *build.Call) ir.Value {
	id := r.id()
	if id < uint64(len(r.symbols)) {
		symbol := r.symbols[id]
		return r.b.Callee(c, symbol, symbol.Name, r.pos)
	}
	if table, index := r.maker.find(id); table != nil {
		if asm, ok := table.inlineAsm(table.entries[index], r.pos); ok {
			r.maker.pos = r.pos
			r.maker.spend(len(asm.Template) / 8)
			return r.b.NewAsm(asm)
		}
	}
	callee := r.typedValue(id)
	if t := r.b.Type(callee); !t.IsPtr() || t.IsVector() {
		r.fail("a callee is not a pointer")
	}
	return callee
}
