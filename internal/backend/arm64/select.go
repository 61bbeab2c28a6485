package arm64

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// BeginSelection settles the registers that the frame needs, and brings together the accesses that
// one instruction can make.
func (g *generator) BeginSelection(s *backend.Selector) {
	g.Selector = s
	g.assembly.Statements = g.assembly.Statements[:0]
	g.varargs = varargs{received: g.varargs.received[:0]}
	g.lists, g.vectors, g.flags = 0, g.vectors[:0], flagSource{}
	g.assign(&g.own, s.Own)
	g.reserveRegisters()
	s.Sink()
	s.Schedule(28, 32)
	if s.Optimize {
		g.shareFarBases()
	}
	g.links = ir.Cleared(g.links, s.NumValues())
	if s.Optimize {
		for _, b := range s.Order {
			g.linkAccesses(b)
		}
		g.links = ir.Extended(g.links, s.NumValues())
	}
}

// Select emits the instructions for v.
func (g *generator) Select(v ir.Value) {
	if g.links[v].done {
		return
	}
	if v == g.flags.node {
		g.selectFlagSource(v)
		return
	}
	switch n := g.Node(v); n.Op {
	case ir.OpLoad:
		g.selectLoad(v)
	case ir.OpStore:
		g.selectStore(v)
	case ir.OpCondBr:
		g.selectBranch(g.Arg(v, 0))
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr, ir.OpTailCall:
		if g.Op(g.Arg(v, 0)) == ir.OpInlineAsm {
			g.assembly.Select(g.Selector, g, opInlineAsm)
		} else {
			g.selectCall(v)
		}
	case ir.OpRet:
		g.selectReturn(v)
	case ir.OpIntrinsic:
		g.selectIntrinsic(v)
	case ir.OpLandingPad:
		g.selectLandingPad(v)
	case ir.OpIndirectBr:
		g.emit(isa.BR, g.use(g.Arg(v, 0))).Flags |= mir.Indirect
	case ir.OpJumpTable:
		g.selectJumpTable(v)
	case ir.OpDynAlloca:
		g.Emit(opAllocate, n.Aux, g.def(v), g.use(g.Arg(v, 0))).Flags |= mir.UsesFrame
	case ir.OpThreadLocal:
		g.selectThreadLocal(v)
	case ir.OpAtomicRMW:
		g.selectRMW(v)
	case ir.OpCmpXchg:
		g.selectCmpXchg(v)
	case ir.OpFence:
		g.selectFence(n.Mem())
	case ir.OpSelect:
		g.selectChoice(v)
	case ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpResize:
		g.selectBitcast(v)
	default:
		g.selectPure(v, n.Type)
	}
}

func (g *generator) selectPure(v ir.Value, t ir.Type) {
	switch {
	case t == ir.I1:
		g.selectBoolean(v)
	case t.IsVector():
		g.selectVector(v)
	case g.Type(g.Arg(v, 0)).IsVector():
		g.selectFromVector(v)
	case t.IsFloat():
		g.selectFloat(v)
	default:
		g.selectInteger(v)
	}
}

func (g *generator) refuseNode(v ir.Value) {
	g.Refuse("AArch64 has no instruction for %s on a value of %d bits", g.Op(v), g.Type(v).TotalBits())
}

func (g *generator) selectBitcast(v ir.Value) {
	x := g.Arg(v, 0)
	from, to := g.Type(x), g.Type(v)
	if (classOf(from) == classGeneral) == (classOf(to) == classGeneral) {
		g.Alias(v, g.Reg(x))
	} else if m := g.Node(x).Mem(); g.CanFoldLoad(x) && g.links[x].isFree() && !m.Has(ir.MemSigned) && 8*m.Size() == min(from.TotalBits(), to.TotalBits()) {
		g.load(as(g.Def(v), accessOf(m).shape(to)), g.Arg(x, 0), m)
	} else {
		g.MoveAcross(g.Reg(v), g.Reg(x), either(classOf(to) == classGeneral, to, from))
	}
}

// MoveAcross moves a value of type t between a general and a vector register.
func (g *generator) MoveAcross(to, from mir.VReg, t ir.Type) {
	g.moveAndClear(to, from, t).Aux = uint64(max(t.TotalBits(), 8)) // for the fuser: only these bits matter
}

// moveAndClear is MoveAcross for those who rely on the zeros above the 32 or 64 bits that it moves.
func (g *generator) moveAndClear(to, from mir.VReg, t ir.Type) *mir.Instr {
	general, vector := isa.RegW, isa.RegS
	if t.TotalBits() > 32 {
		general, vector = isa.RegX, isa.RegD
	}
	if g.Code.VRegs[to].Class == classGeneral {
		return g.emit(isa.FMOV, as(mir.Def(to), general), as(mir.Use(from), vector))
	}
	return g.emit(isa.FMOV, as(mir.Def(to), vector), as(mir.Use(from), general))
}

func (g *generator) selectJumpTable(v ir.Value) {
	table := g.Table()
	index, ok := g.scaledIndex(g.Arg(v, 0), 2)
	if !ok {
		index = modified(g.use(g.Arg(v, 0)), either(g.Type(g.Arg(v, 0)) == ir.I64, isa.ByLSL, isa.ByUXTW), 2)
	}
	g.Emit(opJumpTable, 0, g.use(g.Leaf(leafTable, ir.I64, uint64(table.ID))), index, table)
}

// constantArg returns the bits of v's i-th argument if that is a number or a splat.
func (g *generator) constantArg(v ir.Value, i int) (uint64, bool) { return g.splatBits(g.Arg(v, i)) }

// withConstant takes apart `op x, c`.
func (g *generator) withConstant(v ir.Value, op ir.Op) (x ir.Value, c uint64, ok bool) {
	if g.Op(v) != op {
		return ir.NoValue, 0, false
	}
	c, ok = g.constantArg(v, 1)
	return g.Arg(v, 0), c, ok
}

// shiftOf takes apart a shift by a constant that is in range.
func (g *generator) shiftOf(v ir.Value, op ir.Op) (x ir.Value, amount int, ok bool) {
	x, c, ok := g.withConstant(v, op)
	return x, int(c), ok && c < uint64(g.Type(v).Bits())
}

// inverted returns x if v is `xor x, -1`.
func (g *generator) inverted(v ir.Value) (ir.Value, bool) {
	x, c, ok := g.withConstant(v, ir.OpXor)
	return x, ok && c == g.Type(v).Mask()
}

// negated returns x if v is `sub 0, x`.
func (g *generator) negated(v ir.Value) (ir.Value, bool) {
	if g.Op(v) != ir.OpSub || !g.IsZero(g.Arg(v, 0)) {
		return ir.NoValue, false
	}
	return g.Arg(v, 1), true
}

// folds reports whether v is a node of the given opcode that its only user may absorb.
func (g *generator) folds(v ir.Value, op ir.Op) bool { return g.Op(v) == op && g.CanFold(v) }

// isNear reports whether computing v again here would not pull it into a loop.
func (g *generator) isNear(v ir.Value) bool {
	return g.LoopDepth(g.Node(v).Block) >= g.LoopDepth(g.Node(g.Current()).Block)
}
