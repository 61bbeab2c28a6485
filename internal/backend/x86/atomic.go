package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// NativeRMW reports whether one locked instruction does the work.
func (g *generator) NativeRMW(op ir.RMW, t ir.Type, resultUsed bool) bool {
	if g.body.Module.BitsOf(t) > 64 {
		return false
	}
	switch op {
	case ir.RMWXchg, ir.RMWAdd, ir.RMWSub:
		return true
	case ir.RMWAnd, ir.RMWOr, ir.RMWXor:
		return !resultUsed
	}
	return false
}

func (g *generator) selectAtomicRMW(v ir.Value) {
	mem, x := g.Node(v).Mem(), g.Arg(v, 1)
	size, place := width(mem.Size()), g.accessed(v)
	switch rmw := mem.RMW(); {
	case rmw == ir.RMWXchg:
		g.emit(opXchg, size, g.Reg(v), g.consume(x), place)
	case !g.Needed(v):
		op := [...]mir.Opcode{ir.RMWAdd: opAdd, ir.RMWSub: opSub, ir.RMWAnd: opAnd, ir.RMWOr: opOr, ir.RMWXor: opXor}[rmw]
		if in := g.emitPrefixed(prefixLock, op, size, place, g.regOrImm(x, size)); g.NumUses(v) > 0 {
			in.Aux |= uint64(flagsWanted)
		}
	default:
		var addend input
		if c, ok := g.ConstBits(x); ok && rmw == ir.RMWSub {
			addend = g.consume(g.Const(g.Type(x), -c))
		} else if addend = g.consume(x); rmw == ir.RMWSub {
			addend = g.compute(opNeg, g.Type(x), addend)
		}
		g.emitPrefixed(prefixLock, opXadd, size, place, addend, raw(g.Def(v).TiedTo(1)))
	}
}

func (g *generator) selectCmpXchg(v ir.Value) {
	size, args := width(g.Node(v).Mem().Size()), g.Args(v)
	if size < w128 {
		g.emitPrefixed(prefixLock, opCmpxchg, size, g.accessed(v), g.use(args[2]), g.consume(args[1]).fixed(rax), output(g.Reg(v), rax))
		return
	}
	old := g.allResults(v, ir.I64, ir.I64)
	g.emitPrefixed(prefixLock, opCmpxchg16b, size, g.accessed(v),
		g.consume(args[1]).fixed(rax), g.consume(args[2]).fixed(rdx), g.consume(args[3]).fixed(rbx), g.consume(args[4]).fixed(rcx),
		output(old[0], rax), output(old[1], rdx))
}

// selectFence relies on the processor's order, which lets only a load pass an earlier store. A
// locked instruction forbids that too, and is faster than mfence.
func (g *generator) selectFence(v ir.Value) {
	if mem := g.Node(v).Mem(); mem.Ordering() == ir.SeqCst && g.ScopeName(mem.Scope()) != "singlethread" {
		g.emitPrefixed(prefixLock, opOr, w32, at(mir.Phys(rsp), 0), imm(0))
	}
}
