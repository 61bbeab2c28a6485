package llir

import (
	"fmt"
	"strings"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// instruction converts an instruction or terminator. It declines cmpxchg and atomicrmw, whose
// alignment llir drops, and what only Windows uses.
func (c *Converter) instruction(inst value.User) ir.Value {
	b := c.b
	if o, ok := c.operationOf(inst); ok {
		var args []ir.Value
		for _, operand := range inst.Operands() {
			args = append(args, c.operand(*operand))
		}
		if o.op.IsCast() {
			return b.Convert(o.op, c.typ(o.to), 0, args[0])
		}
		return b.Operation(o.op, o.aux, o.flags, args...)
	}
	switch x := inst.(type) {
	case *llvm.InstShuffleVector:
		return b.Shuffle(c.operand(x.X), c.operand(x.Y), c.operand(x.Mask))
	case *llvm.InstPhi:
		return c.phi(x)
	case *llvm.InstAlloca:
		return c.alloca(x)
	case *llvm.InstLoad:
		return b.Access(ir.OpLoad, c.typ(x.ElemType), c.mem(x.Volatile, x.SyncScope, x.Ordering, x.Align), x.Align != 0, c.operand(x.Src))
	case *llvm.InstStore:
		return b.Access(ir.OpStore, ir.Void, c.mem(x.Volatile, x.SyncScope, x.Ordering, x.Align), x.Align != 0, operands(c, x.Src, x.Dst)...)
	case *llvm.InstFence:
		return b.Instr(ir.OpFence, ir.Void, uint64(c.mem(false, x.SyncScope, x.Ordering, 0)), 0)
	case *llvm.InstVAArg:
		return b.Instr(ir.OpVAArg, c.typ(x.ArgType), 0, 0, c.operand(x.ArgList))
	case *llvm.InstLandingPad:
		return c.landingPad(x)
	case *llvm.InstCall:
		call := build.Call{Op: ir.OpCall, Flags: fastMathFlags(x.FastMathFlags)}
		if x.Tail != enum.TailNone {
			call.Tail = named(x.Tail.String(), ir.Tail, ir.NoTail)
		}
		return c.call(&call, callSite{x.Callee, x.Sig(), x.Args, x.CallingConv, x.ReturnAttrs, x.FuncAttrs, x.OperandBundles})
	}
	return c.terminator(inst)
}

func (c *Converter) phi(x *llvm.InstPhi) ir.Value {
	args, labels := make([]ir.Value, len(x.Incs)), make([]ir.Block, len(x.Incs))
	for i, incoming := range x.Incs {
		args[i], labels[i] = c.operand(incoming.X), c.block(incoming.Pred)
	}
	return c.b.Phi(c.typ(x.Type()), fastMathFlags(x.FastMathFlags), args, labels)
}

func (c *Converter) alloca(x *llvm.InstAlloca) ir.Value {
	if x.InAlloca || x.SwiftError {
		panic(declined{})
	}
	count := ir.NoValue
	if x.NElems != nil {
		count = c.operand(x.NElems)
	}
	return c.b.Alloca(c.typ(x.ElemType), count, ir.AlignOfBytes(uint64(x.Align)), x.Align != 0, ir.AddrSpace(x.AddrSpace))
}

func (c *Converter) mem(volatile bool, scope string, ordering enum.AtomicOrdering, align llvm.Align) ir.Mem {
	mem := ir.Mem(0).WithScope(c.b.Scope(scope)).WithAlign(ir.AlignOfBytes(uint64(align)))
	if volatile {
		mem |= ir.MemVolatile
	}
	if ordering != enum.AtomicOrderingNone {
		mem = mem.WithOrdering(named(ordering.String(), ir.Unordered, ir.SeqCst))
	}
	return mem
}

func (c *Converter) landingPad(x *llvm.InstLandingPad) ir.Value {
	var cleanup uint64
	if x.Cleanup {
		cleanup = 1
	}
	var clauses []ir.Value
	for _, clause := range x.Clauses {
		clauses = append(clauses, c.operand(clause.X))
	}
	return c.b.Instr(ir.OpLandingPad, c.typ(x.ResultType), cleanup, 0, clauses...)
}

func (c *Converter) terminator(inst value.User) ir.Value {
	var op ir.Op
	var args []ir.Value
	switch x := inst.(type) {
	case *llvm.TermRet:
		if op = ir.OpRet; x.X != nil {
			args = operands(c, x.X)
		}
	case *llvm.TermBr:
		op = ir.OpBr
		c.successors(x.Target)
	case *llvm.TermCondBr:
		op, args = ir.OpCondBr, operands(c, x.Cond)
		c.successors(x.TargetTrue, x.TargetFalse)
	case *llvm.TermSwitch:
		op, args = ir.OpSwitch, operands(c, x.X)
		c.successors(x.TargetDefault)
		for _, entry := range x.Cases {
			args = append(args, c.operand(entry.X))
			c.successors(entry.Target)
		}
	case *llvm.TermIndirectBr:
		op, args = ir.OpIndirectBr, operands(c, x.Addr)
		c.successors(x.ValidTargets...)
	case *llvm.TermResume:
		op, args = ir.OpResume, operands(c, x.X)
	case *llvm.TermUnreachable:
		op = ir.OpUnreachable
	case *llvm.TermInvoke:
		c.successors(x.NormalRetTarget, x.ExceptionRetTarget)
		return c.call(&build.Call{Op: ir.OpInvoke}, callSite{x.Invokee, x.Sig(), x.Args, x.CallingConv, x.ReturnAttrs, x.FuncAttrs, x.OperandBundles})
	default:
		panic(declined{})
	}
	return c.b.Instr(op, ir.Void, 0, 0, args...)
}

// callSite holds what llir's call and invoke have in common.
type callSite struct {
	callee      value.Value
	signature   *types.FuncType
	args        []value.Value
	conv        enum.CallingConv
	resultAttrs []llvm.ReturnAttribute
	attrs       []llvm.FuncAttribute
	bundles     []*llvm.OperandBundle
}

func (c *Converter) call(call *build.Call, site callSite) ir.Value {
	call.Operands = append(call.Operands, c.callee(call, site.callee))
	if call.Info != nil && call.Info.IsDebug() {
		panic(declined{})
	}
	if call.Type = c.typ(site.signature); call.Type != c.source.CallType() { // llir assumes the callee's
		panic(declined{})
	}
	if site.conv != enum.CallingConvNone {
		call.Conv = c.source.Conv(site.conv.String())
	}
	call.Result, call.Site = c.source.ParamAttrs(spell(site.resultAttrs)), c.source.FuncAttrs(spell(site.attrs))
	call.Args = c.b.NewParamAttrs(len(site.args))
	for i, arg := range site.args {
		if described, ok := arg.(*llvm.Arg); ok {
			arg, call.Args[i] = described.Value, c.source.ParamAttrs(spell(described.Attrs))
		}
		call.Operands = append(call.Operands, c.argument(arg))
	}
	for _, bundle := range site.bundles {
		call.Operands = append(call.Operands, operands(c, bundle.Inputs...)...)
		call.Bundles = append(call.Bundles, ir.Bundle{Tag: bundle.Tag, NumArgs: len(bundle.Inputs)})
	}
	return c.b.Call(call)
}

func (c *Converter) callee(call *build.Call, callee value.Value) ir.Value {
	switch x := callee.(type) {
	case *llvm.InlineAsm:
		return c.b.NewAsm(ir.InlineAsm{
			Template: x.Asm, Constraints: x.Constraint, SideEffect: x.SideEffect, AlignStack: x.AlignStack, IntelDialect: x.IntelDialect,
		})
	case *llvm.Func:
		return c.source.Callee(call, c.typ(x.Type()), x.Ident())
	}
	return c.operand(callee)
}

func (c *Converter) argument(arg value.Value) ir.Value {
	if _, ok := arg.Type().(*types.MetadataType); ok && !strings.Contains(arg.Ident(), "%") {
		return c.source.Constant(ir.Metadata, arg.Ident())
	}
	return c.operand(arg)
}

func spell[T fmt.Stringer](attrs []T) string {
	var text strings.Builder
	for _, attr := range attrs {
		text.WriteString(attr.String() + " ")
	}
	return text.String()
}
