package llir

import (
	"slices"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// callSite holds what llir's call, invoke and callbr have in common.
type callSite struct {
	inst        value.User
	callee      value.Value
	result      types.Type // or nil
	args        []value.Value
	conv        enum.CallingConv
	resultAttrs []llvm.ReturnAttribute
	attrs       []llvm.FuncAttribute
	bundles     []*llvm.OperandBundle
	successors  []value.Value
}

func (r *bodyReader) call(c *build.Call, site *callSite) ir.Value {
	r.args = append(r.args, r.callee(c, site.callee))
	if c.Info != nil && c.Info.IsDebug() {
		r.debugCall(c.WrittenName, site)
		return ir.NoValue
	}
	c.Conv, c.Site, c.Args = r.convention(site.conv), r.funcAttrs(site.attrs), r.b.NewParamAttrs(len(site.args))
	r.ParamAttrs(&c.Result, attributes(&r.converter, site.resultAttrs), attr.OnResult)
	for i, arg := range site.args {
		if described, ok := arg.(*llvm.Arg); ok {
			r.ParamAttrs(&c.Args[i], attributes(&r.converter, described.Attrs), attr.OnParam)
		}
		r.args = append(r.args, r.argument(arg))
	}
	c.Type = r.callType(site)
	for _, bundle := range site.bundles {
		for _, input := range bundle.Inputs {
			r.args = append(r.args, r.argument(input))
		}
		c.Bundles = append(c.Bundles, ir.Bundle{Tag: bundle.Tag, NumArgs: len(bundle.Inputs)})
	}
	r.successors(site.successors...)
	c.Operands = r.args
	return r.b.Call(c)
}

// callType returns the callee's type if that is variadic, and else the type that the arguments give.
func (r *bodyReader) callType(site *callSite) ir.Type {
	signature, _ := pointeeOf(site.callee).(*types.FuncType)
	result := site.result
	switch {
	case signature != nil && signature.Variadic:
		return r.typ(signature)
	case result == nil && signature == nil:
		r.fail("the callee is not a pointer to a function")
	case result == nil:
		result = signature.RetType
	}
	r.params = r.params[:0]
	for _, arg := range r.args[1:] {
		r.params = append(r.params, r.b.Type(arg))
	}
	if signature != nil { // it is nearly always the same, and then needs no interning
		t := r.typ(signature)
		if known := r.Module.Types.Get(t); known.Elem == r.typ(result) && slices.Equal(known.Fields, r.params) {
			return t
		}
	}
	return r.typeMaker.Make(ir.Composite{Form: ir.FormFunc, Elem: r.typ(result), Fields: r.params}, false, r.pos)
}

func (r *bodyReader) callee(c *build.Call, callee value.Value) ir.Value {
	switch x := callee.(type) {
	case *llvm.InlineAsm:
		return r.b.NewAsm(ir.InlineAsm{
			Template: x.Asm, Constraints: x.Constraint, SideEffect: x.SideEffect, AlignStack: x.AlignStack, IntelDialect: x.IntelDialect,
		})
	case *llvm.Func:
		symbol, name := r.symbol(x)
		if symbol.Global == nil {
			if symbol.Intrinsic = intrinsic.Lookup(name); symbol.Intrinsic == nil {
				r.global(x)
			}
		}
		return r.b.Callee(c, symbol, name, r.pos)
	}
	v := r.operand(callee, ir.Void)
	if t := r.b.Type(v); !t.IsPtr() || t.IsVector() {
		r.fail("the callee is not a pointer")
	}
	return v
}

// argument converts an operand that may have attributes or be metadata.
func (r *bodyReader) argument(x value.Value) ir.Value {
	if described, ok := x.(*llvm.Arg); ok {
		x = described.Value
	}
	if wrapper, ok := x.(*metadata.Value); ok {
		return r.b.MetadataOperand(r.metadataOperand(wrapper))
	}
	return r.operand(x, ir.Void)
}

// debugCall turns a call of llvm.dbg.* into a record.
func (r *bodyReader) debugCall(callee string, site *callSite) {
	var operands []metadata.Metadata
	for _, arg := range site.args {
		if wrapper, ok := arg.(*metadata.Value); ok {
			operands = append(operands, wrapper.Value)
		}
	}
	form, known := build.RecordCalled(callee)
	record := build.Record{Form: form}
	r.args = r.args[:0]
	switch {
	case !known || len(operands) != len(site.args):
	case form == build.LabelRecord && len(operands) == 1:
		record.Subject = r.metadataOperand(operands[0]).Node
	case len(operands) >= 3:
		if list, ok := operands[0].(*metadata.DIArgList); ok {
			r.add(list.Fields...)
		} else if x, ok := operands[0].(value.Value); ok {
			r.add(x)
		}
		record.Subject, record.Expression = r.metadataOperand(operands[1]).Node, r.metadataOperand(operands[2]).Node
	}
	r.attach(ir.NoValue, site.inst)
	r.b.RecordCurrent(&record, r.args)
}
