package printer

import (
	"fmt"

	"github.com/gollc/gollc/internal/ir"
)

func (p *Printer) instruction(v ir.Value) {
	n, args := p.f.Node(v), p.f.Args(v)
	switch op := n.Op; {
	case op >= ir.OpResult || p.isDump && (op.IsCall() || op.IsIntrinsic()):
		p.node(v)
	case op.IsCall():
		p.call(v)
	case op.IsIntrinsic():
		p.intrinsicOp(v)
	case op.IsTerminator():
		p.terminator(v)
	case op.IsBinary() || op == ir.OpICmp || op == ir.OpFCmp:
		p.opcode(n)
		p.typed(args[0])
		p.put(", ")
		p.value(args[1])
	case op == ir.OpPhi:
		p.phi(v)
	case op == ir.OpAlloca:
		p.alloca(v)
	case op >= ir.OpLoad && op <= ir.OpFence:
		p.access(v)
	case op == ir.OpLandingPad:
		p.landingPad(v)
	case op == ir.OpCatchPad || op == ir.OpCleanupPad:
		p.put(op.String(), " within ")
		p.value(args[0])
		p.put(" [")
		p.typedList(args[1:])
		p.put("]")
	default:
		p.opcode(n)
		p.operands(v)
		if op == ir.OpVAArg {
			p.put(", ")
			p.typ(n.Type)
		}
	}
}

// node writes any instruction, in a form that is not LLVM's.
func (p *Printer) node(v ir.Value) {
	n := p.f.Node(v)
	if n.Op == ir.OpIntrinsic {
		p.put("llvm.", string(p.f.Call(v).Intrinsic), " ")
	} else {
		p.opcode(n)
	}
	p.typ(n.Type)
	p.put(" (")
	p.typedList(p.f.Args(v))
	p.put(")")
	switch {
	case n.Op == ir.OpJumpTable:
		p.out = fmt.Appendf(p.out, " %v", p.f.Indices(v))
	case n.Op == ir.OpResult || n.Aux != 0 && !n.Op.IsCall() && n.Op != ir.OpMaskCmp:
		p.put(" #")
		p.number(n.Aux)
	}
	if succs := p.f.Block(n.Block).Succs; n.Op.IsTerminator() && len(succs) > 0 {
		p.put(" to ")
		p.labels(succs)
	}
}

func (p *Printer) phi(v ir.Value) {
	n := p.f.Node(v)
	p.opcode(n)
	p.typ(n.Type)
	args, preds := p.f.Args(v), p.f.Block(n.Block).Preds
	p.list(" ", min(len(args), len(preds)), func(i int) {
		p.put("[ ")
		p.value(args[i])
		p.local(", %", p.names.blocks[preds[i].Block])
		p.put(" ]")
	}, "")
}

func (p *Printer) alloca(v ir.Value) {
	t, align := p.f.Node(v).Allocated()
	p.word("alloca")
	p.word(p.notes(v).Keywords)
	p.typ(t)
	if count := p.f.Arg(v, 0); p.f.Op(count) != ir.OpConst || p.f.Type(count) != ir.I32 || p.f.Node(count).Aux != 1 {
		p.put(", ")
		p.typed(count)
	}
	p.put(", align ")
	p.number(align.Bytes())
	if space := p.f.Type(v).AddrSpace(); space != 0 {
		p.put(", ")
		p.addrSpace(space)
	}
}

// access writes a load, store, atomicrmw, cmpxchg or fence.
func (p *Printer) access(v ir.Value) {
	n := p.f.Node(v)
	mem := n.Mem()
	p.put(n.Op.String())
	if n.Op != ir.OpFence {
		p.put(" ")
	}
	p.wordIf(mem.Ordering() != ir.NotAtomic && (n.Op == ir.OpLoad || n.Op == ir.OpStore), "atomic")
	p.wordIf(mem.Has(ir.MemWeak), "weak")
	p.wordIf(mem.Has(ir.MemVolatile), "volatile")
	p.wordIf(mem.Has(ir.MemSigned), "signed")
	p.wordIf(n.Op == ir.OpAtomicRMW, mem.RMW().String())
	if n.Op == ir.OpLoad {
		p.typ(n.Type)
		p.put(", ")
	}
	p.typedList(p.f.Args(v))
	if mem.Scope() != 0 {
		p.put(" syncscope(")
		p.quoted(p.f.ScopeName(mem.Scope()))
		p.put(")")
	}
	p.suffix(mem.Ordering().String())
	p.suffix(mem.FailureOrdering().String())
	if n.Op != ir.OpFence {
		p.put(", align ")
		p.number(mem.Align().Bytes())
	}
	if mem.Size() != 0 {
		p.put(", size ")
		p.number(uint64(mem.Size()))
	}
	if mem.Space() != 0 {
		p.put(", ")
		p.addrSpace(mem.Space())
	}
}

// continuation starts a further line of an instruction.
const continuation = "\n          "

func (p *Printer) landingPad(v ir.Value) {
	p.word("landingpad")
	p.typ(p.f.Type(v))
	if p.f.Node(v).Aux != 0 {
		p.put(continuation, "cleanup")
	}
	for _, clause := range p.f.Args(v) {
		if t := p.f.Type(clause); t.IsComposite() && p.module.Types.Get(t).Form == ir.FormArray {
			p.put(continuation, "filter ")
		} else {
			p.put(continuation, "catch ")
		}
		p.typed(clause)
	}
}

func (p *Printer) labels(edges []ir.Edge) {
	p.list("[", len(edges), func(i int) { p.label(edges[i].Block) }, "]")
}

func (p *Printer) terminator(v ir.Value) {
	n, args := p.f.Node(v), p.f.Args(v)
	succs := p.f.Block(n.Block).Succs
	p.put(n.Op.String())
	switch n.Op {
	case ir.OpUnreachable:
	case ir.OpRet, ir.OpResume:
		p.put(" ")
		if len(args) == 0 {
			p.put("void")
		}
		p.typedList(args)
	case ir.OpBr, ir.OpCondBr:
		p.put(" ")
		p.typedList(args)
		for i, e := range succs {
			p.comma(i + len(args))
			p.label(e.Block)
		}
	case ir.OpSwitch:
		p.put(" ")
		for i, e := range succs {
			p.typed(args[i])
			p.put(", ")
			p.label(e.Block)
			if i == 0 {
				p.put(" [")
			}
			p.put("\n  ")
			if i+1 < len(succs) {
				p.put("  ")
			}
		}
		p.put("]")
	case ir.OpIndirectBr:
		p.put(" ")
		p.typed(args[0])
		p.put(", ")
		p.labels(succs)
	case ir.OpCatchSwitch:
		p.put(" within ")
		p.value(args[0])
		p.put(" ")
		handlers := len(succs) - int(n.Aux)
		p.labels(succs[:handlers])
		p.unwind(succs[handlers:])
	case ir.OpCatchRet:
		p.put(" from ")
		p.value(args[0])
		p.put(" to ")
		p.label(succs[0].Block)
	case ir.OpCleanupRet:
		p.put(" from ")
		p.value(args[0])
		p.unwind(succs)
	}
}

func (p *Printer) unwind(target []ir.Edge) {
	p.put(" unwind ")
	if len(target) == 0 {
		p.put("to caller")
	} else {
		p.label(target[0].Block)
	}
}
