package llir

import (
	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// instruction converts an instruction or terminator. The result is NoValue if it became a debug record.
func (r *bodyReader) instruction(inst value.User) ir.Value {
	b := r.b
	switch x := inst.(type) {
	case *llvm.InstLoad:
		r.add(x.Src)
		return b.Access(ir.OpLoad, r.valueType(x.ElemType), r.access(x.Volatile, x.Atomic, x.SyncScope, x.Ordering, x.Align), x.Align != 0, r.args...)
	case *llvm.InstStore:
		r.add(x.Src, x.Dst)
		return b.Access(ir.OpStore, ir.Void, r.access(x.Volatile, x.Atomic, x.SyncScope, x.Ordering, x.Align), x.Align != 0, r.args...)
	case *llvm.InstGetElementPtr:
		r.add(x.Src)
		r.add(x.Indices...)
		return b.Operation(ir.OpGEP, uint64(r.valueType(x.ElemType)), flagIf(x.InBounds, ir.InBounds|ir.NSW), r.args...)
	case *llvm.InstCall:
		c := build.Call{Op: ir.OpCall, Flags: fastMathFlags(x.FastMathFlags)}
		if x.Tail != enum.TailNone {
			c.Tail = named(&r.converter, x.Tail, ir.Tail, ir.NoTail)
		}
		return r.call(&c, &callSite{inst, x.Callee, x.Typ, x.Args, x.CallingConv, x.ReturnAttrs, x.FuncAttrs, x.OperandBundles, nil})
	case *llvm.InstPhi:
		return r.phi(x)
	case *llvm.InstAlloca:
		return r.alloca(x)
	case *llvm.InstCmpXchg:
		r.add(x.Ptr, x.Cmp, x.New)
		mem := r.access(x.Volatile, true, x.SyncScope, x.SuccessOrdering, 0).WithFailureOrdering(r.ordering(x.FailureOrdering))
		if x.Weak {
			mem |= ir.MemWeak
		}
		return b.Access(ir.OpCmpXchg, ir.Void, mem, false, r.args...)
	case *llvm.InstAtomicRMW:
		r.add(x.Dst, x.X)
		mem := r.access(x.Volatile, true, x.SyncScope, x.Ordering, 0).WithRMW(named(&r.converter, x.Op, ir.RMWXchg, ir.RMWUSubSat))
		return b.Access(ir.OpAtomicRMW, ir.Void, mem, false, r.args...)
	case *llvm.InstFence:
		return b.Instr(ir.OpFence, ir.Void, uint64(r.access(false, true, x.SyncScope, x.Ordering, 0)), 0)
	case *llvm.InstVAArg:
		r.add(x.ArgList)
		return b.Instr(ir.OpVAArg, r.valueType(x.ArgType), 0, 0, r.args...)
	case *llvm.InstLandingPad:
		return r.landingPad(x)
	case *llvm.InstCatchPad:
		return r.funcletPad(ir.OpCatchPad, x.CatchSwitch, x.Args)
	case *llvm.InstCleanupPad:
		return r.funcletPad(ir.OpCleanupPad, x.ParentPad, x.Args)
	}
	if o := r.instructionOperation(inst); o.op != ir.OpInvalid {
		return r.operation(&o)
	}
	return r.terminator(inst)
}

func (r *bodyReader) operation(o *operation) ir.Value {
	r.add(o.operands[0])
	if o.alike {
		r.args = append(r.args, r.operand(o.operands[1], r.b.Type(r.args[0])))
	} else {
		r.add(o.operands[1:o.count]...)
	}
	switch {
	case o.op == ir.OpShuffle:
		return r.b.Shuffle(r.args[0], r.args[1], r.args[2])
	case o.op.IsCast():
		return r.b.Convert(o.op, r.valueType(o.to), 0, r.args[0])
	}
	return r.b.Operation(o.op, o.aux, o.flags, r.args...)
}

func (r *bodyReader) phi(x *llvm.InstPhi) ir.Value {
	t := ir.Void
	if x.Typ != nil {
		t = r.valueType(x.Typ)
	}
	r.labels = r.labels[:0]
	for _, incoming := range x.Incs {
		v := r.operand(incoming.X, t)
		t, r.args, r.labels = r.b.Type(v), append(r.args, v), append(r.labels, r.block(incoming.Pred))
	}
	if t == ir.Void {
		r.fail("a phi has neither a type nor entries")
	}
	return r.b.Phi(t, fastMathFlags(x.FastMathFlags), r.args, r.labels)
}

func (r *bodyReader) alloca(x *llvm.InstAlloca) ir.Value {
	t, count := r.typ(x.ElemType), ir.NoValue
	build.CheckMember(r.Module, t, r.pos)
	if x.NElems != nil {
		count = r.operand(x.NElems, ir.Void)
	}
	v := r.b.Alloca(t, count, build.Alignment(max(uint64(x.Align), 1), r.pos), x.Align != 0, r.addrSpace(x.AddrSpace, nil))
	r.b.MarkAlloca(v, x.InAlloca, x.SwiftError)
	return v
}

func (r *bodyReader) access(volatile, atomic bool, scope string, ordering enum.AtomicOrdering, align llvm.Align) ir.Mem {
	mem := ir.Mem(0).WithAlign(build.Alignment(max(uint64(align), 1), r.pos))
	if volatile {
		mem |= ir.MemVolatile
	}
	if atomic || ordering != enum.AtomicOrderingNone {
		mem = mem.WithOrdering(r.ordering(ordering)).WithScope(r.b.Scope(scope))
	}
	return mem
}

func (r *bodyReader) ordering(ordering enum.AtomicOrdering) ir.Ordering {
	if ordering == enum.AtomicOrderingNone {
		r.fail("an atomic operation needs an ordering")
	}
	return named(&r.converter, ordering, ir.Unordered, ir.SeqCst)
}

func (r *bodyReader) landingPad(x *llvm.InstLandingPad) ir.Value {
	var cleanup uint64
	if x.Cleanup {
		cleanup = 1
	}
	for i, clause := range x.Clauses {
		r.add(clause.X)
		r.b.CheckClause(r.args[i], clause.Type == enum.ClauseTypeFilter, r.pos)
	}
	return r.b.Instr(ir.OpLandingPad, r.valueType(x.ResultType), cleanup, 0, r.args...)
}

func (r *bodyReader) funcletPad(op ir.Op, parent value.Value, args []value.Value) ir.Value {
	r.args = append(r.args, r.operand(parent, ir.Token))
	for _, arg := range args {
		r.args = append(r.args, r.argument(arg))
	}
	return r.b.Instr(op, ir.Token, 0, 0, r.args...)
}

func (r *bodyReader) terminator(inst value.User) ir.Value {
	op, t, aux := ir.OpUnreachable, ir.Void, uint64(0)
	switch x := inst.(type) {
	case *llvm.TermRet:
		op = ir.OpRet
		if x.X != nil {
			r.add(x.X)
		}
	case *llvm.TermBr:
		op = ir.OpBr
		r.successors(x.Target)
	case *llvm.TermCondBr:
		op = ir.OpCondBr
		r.add(x.Cond)
		r.successors(x.TargetTrue, x.TargetFalse)
	case *llvm.TermSwitch:
		op = ir.OpSwitch
		r.add(x.X)
		r.successors(x.TargetDefault)
		for _, entry := range x.Cases {
			r.add(entry.X)
			r.successors(entry.Target)
		}
	case *llvm.TermIndirectBr:
		op = ir.OpIndirectBr
		r.add(x.Addr)
		r.successors(x.ValidTargets...)
	case *llvm.TermResume:
		op = ir.OpResume
		r.add(x.X)
	case *llvm.TermUnreachable:
	case *llvm.TermInvoke:
		successors := []value.Value{x.NormalRetTarget, x.ExceptionRetTarget}
		return r.call(&build.Call{Op: ir.OpInvoke}, &callSite{inst, x.Invokee, x.Typ, x.Args, x.CallingConv, x.ReturnAttrs, x.FuncAttrs, x.OperandBundles, successors})
	case *llvm.TermCallBr:
		successors := append([]value.Value{x.NormalRetTarget}, x.OtherRetTargets...)
		return r.call(&build.Call{Op: ir.OpCallBr}, &callSite{inst, x.Callee, x.Typ, x.Args, x.CallingConv, x.ReturnAttrs, x.FuncAttrs, x.OperandBundles, successors})
	case *llvm.TermCatchSwitch:
		op, t, r.args = ir.OpCatchSwitch, ir.Token, append(r.args, r.operand(x.ParentPad, ir.Token))
		r.successors(x.Handlers...)
		aux = r.unwindTo(x.DefaultUnwindTarget)
	case *llvm.TermCatchRet:
		op, r.args = ir.OpCatchRet, append(r.args, r.operand(x.CatchPad, ir.Token))
		r.successors(x.Target)
	case *llvm.TermCleanupRet:
		op, r.args = ir.OpCleanupRet, append(r.args, r.operand(x.CleanupPad, ir.Token))
		r.unwindTo(x.UnwindTarget)
	default:
		r.fail("this is a %T, which is not one of llir's instructions", inst)
	}
	return r.b.Instr(op, t, aux, 0, r.args...)
}

// unwindTo adds the edge that a funclet unwinds along, if it has one, and returns how many it added.
func (r *bodyReader) unwindTo(label value.Value) uint64 {
	if block, _ := label.(*llvm.Block); block == nil {
		return 0
	}
	r.successors(label)
	return 1
}
