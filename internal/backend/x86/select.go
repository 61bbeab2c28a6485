package x86

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// BeginSelection prepares for a function.
func (g *generator) BeginSelection(s *backend.Selector) {
	g.Selector, g.partners, g.assembly.Statements = s, g.partners[:0], g.assembly.Statements[:0]
	s.Sink()
	s.Schedule(len(classes[classGeneral].Order), either(g.evex, 2, 1)*len(vectorOrder))
	if g.evex {
		g.absorbed = g.absorbed[:0]
		g.lifter.run(g)
	}
	if s.Optimize {
		g.prepare()
	}
	g.hugeFrame = slotBytes(s.Code) >= maxNearFrame
	g.frame.Realigns = g.frame.Realigns || g.hugeFrame
	g.assign(&g.own, s.Own)
	if s.Protected && !s.Global.Attrs.Has(ir.AttrNaked) {
		g.guardSlot = s.Code.NewIncomingSlot(0, 8) // the frame's layout puts it above the locals
	}
}

// Select emits the instructions for one node.
func (g *generator) Select(v ir.Value) {
	if len(g.absorbed) > 0 && g.wasAbsorbed(v) {
		return
	}
	n := g.Node(v)
	switch n.Op {
	case ir.OpLoad:
		g.selectLoad(v)
	case ir.OpStore:
		g.selectStore(v)
	case ir.OpCondBr:
		g.selectBranch(v)
	case ir.OpSelect, opSelectByBranch:
		g.selectSelect(v)
	case opAddCarry, opSubBorrow:
		g.selectCarryLink(v)
	case opFlagOf:
		if g.Op(g.Arg(v, 0)).IsPure() {
			g.Reg(g.Arg(v, 0)) // which sets the flag when its turn comes
		}
	case opRotateLeft, opRotateRight:
		g.emit(either(n.Op == opRotateLeft, opRol, opRor), width(n.Aux), g.Reg(v), g.consume(g.Arg(v, 0)), g.shiftCount(g.Arg(v, 1), width(n.Aux)))
	case ir.OpBitcast:
		g.selectBitcast(v)
	case ir.OpCall, ir.OpInvoke, ir.OpTailCall, ir.OpCallBr:
		g.selectCall(v)
	case ir.OpRet:
		g.selectReturn(v)
	case ir.OpIntrinsic:
		g.selectIntrinsic(v)
	case ir.OpJumpTable:
		g.selectJumpTable(v)
	case ir.OpIndirectBr:
		g.pseudo(opJumpIndirect, w64, 0, g.regOrMem(g.Arg(v, 0), w64)).Flags |= mir.Indirect
	case ir.OpLandingPad:
		thrown := g.allResults(v, ir.I64, ir.I32)
		g.Emit(mir.Receive, 0, mir.Def(thrown[0]).In(rax), mir.Def(thrown[1]).In(rdx))
	case ir.OpAtomicRMW:
		g.selectAtomicRMW(v)
		g.setFlagsOf(v)
	case ir.OpCmpXchg:
		g.selectCmpXchg(v)
		g.setFlagsOf(v)
	case ir.OpFence:
		g.selectFence(v)
	case ir.OpThreadLocal:
		g.selectThreadLocal(v)
	case ir.OpDynAlloca:
		g.pseudo(opAlloca, w64, int32(n.Aux), raw(g.Def(v).With(mir.Early)), g.regOrImm(g.Arg(v, 0), w64)).Flags |= mir.UsesFrame
	default:
		g.selectOperation(v)
	}
}

// selectOperation selects a node that only computes a value.
func (g *generator) selectOperation(v ir.Value) {
	op, t, from := g.Op(v), g.Type(v), g.Type(g.Arg(v, 0))
	switch {
	case t.IsVector() || from.IsVector():
		g.selectVector(v)
	case op >= firstInstructionOp:
		g.selectPacked(v)
	case g.isTest(v):
		g.selectSet(v, g.Reg(v))
	case t.IsInt() && from.IsInt():
		g.selectInteger(v)
	case t == ir.FP80 && op != ir.OpCopySign:
		g.selectX87(v)
	case op.IsCast():
		g.selectConversion(v)
	default:
		g.selectFloat(v)
	}
}

func (g *generator) selectInteger(v ir.Value) {
	if v == g.takenOver {
		g.takenOver = ir.NoValue
		return
	}
	switch n := g.Node(v); n.Op {
	case ir.OpAdd:
		g.selectAdd(v)
	case ir.OpSub:
		g.selectSub(v)
	case ir.OpMul:
		g.selectMul(v)
	case ir.OpMulHiU, ir.OpMulHiS:
		g.selectMulHi(v)
	case ir.OpSMulO, ir.OpUMulO:
		g.selectMultiplyOverflow(v)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		g.selectDivision(v)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		g.selectShift(v)
	case ir.OpFShl, ir.OpFShr:
		g.selectFunnelShift(v)
	case ir.OpAnd:
		g.selectAnd(v)
	case ir.OpOr, ir.OpXor:
		if n.Op == ir.OpOr || !g.selectHighestBit(v) {
			g.selectOrXor(v)
		}
	case ir.OpTrunc:
		g.selectTrunc(v)
	case ir.OpZExt:
		g.selectZExt(v)
	case ir.OpSExt:
		g.selectSExt(v)
	case ir.OpSExtInReg:
		g.signExtend(v, g.Arg(v, 0), width(n.Aux/8))
	case ir.OpAbs:
		g.emitAbs(g.Reg(v), v, condS)
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		g.selectMinMax(v, [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[n.Op-ir.OpSMin])
	case ir.OpCtpop:
		g.applyToArgs(opPopcnt, v)
	case ir.OpCtlz, ir.OpCttz:
		g.selectCountZeros(v)
	case ir.OpBSwap:
		g.selectByteSwap(v)
	default:
		g.refuseNode(v)
	}
}

func (g *generator) refuseNode(v ir.Value) {
	g.Refuse("%v of %d bits is not supported on x86-64", g.Op(v), g.Type(v).TotalBits())
}

// allResults returns a register for each result of v, even one that nothing needs.
func (g *generator) allResults(v ir.Value, types ...ir.Type) []mir.VReg {
	results := g.Results(v, len(types))
	for i, r := range results {
		if r == mir.NoVReg {
			results[i] = g.Temp(types[i])
		}
	}
	return results
}

// selectJumpTable adds the entry, a distance from the table, to the table's address.
func (g *generator) selectJumpTable(v ir.Value) {
	table := g.compute(opLea, ir.I64, at(g.Table(), 0))
	distance := g.compute(opMovsl, ir.I64, scaled(table, g.use(g.Arg(v, 0)), 4))
	g.pseudo(opJumpIndirect, w64, 1, g.compute(opAdd, ir.I64, distance, table))
}

// Materialize makes the constant v in r.
func (g *generator) Materialize(v ir.Value, r mir.VReg) {
	switch n := g.Node(v); {
	case !isGeneral(n.Type):
		g.materializeFloat(v, r)
	case n.Op == ir.OpConst && n.Aux>>32 == 0:
		g.emit(opMov, w32, r, imm(int64(int32(n.Aux))))
	case n.Op == ir.OpConst && fits32(int64(n.Aux)):
		g.emit(opMov, w64, r, imm(int64(n.Aux)))
	case n.Op == ir.OpConst:
		g.emit(opMovabs, w64, r, imm(int64(n.Aux)))
	case n.Op == ir.OpSlot:
		slot := mir.SlotID(n.Aux)
		if g.isFar(slot) {
			g.pseudo(opFarSlot, w64, 0, raw(mir.Def(r)), at(mir.InSlot(slot, 0), 0))
		} else {
			g.emit(opLea, w64, r, at(mir.InSlot(slot, 0), 0))
		}
	case n.Op == ir.OpGlobal || n.Op == ir.OpSymbol || n.Op == ir.OpBlockAddress:
		g.pseudo(opAddress, w64, 0, raw(mir.Def(r)), raw(mir.Leaf(v, 0)))
	default:
		g.refuseNode(v)
	}
}

// WorthHoisting keeps in their loop the constants that cost no more to make than to copy.
func (g *generator) WorthHoisting(v ir.Value) bool {
	n := g.Node(v)
	return n.Op != ir.OpSlot && n.Op != ir.OpUndef && (!g.IsZero(v) || n.Type.IsVector())
}
