package nvptx

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// maxDepot bounds a function's local variables, whose offsets must fit an instruction.
const maxDepot = 1<<31 - 1

// BeginSelection lays out the local variables, and gives parameters and vector accesses their places.
func (g *generator) BeginSelection(s *backend.Selector) {
	g.Selector, g.text.Buf, g.asms, g.calls = s, g.text.Buf[:0], g.asms[:0], 0
	if g.depot = s.Code.PlaceSlots(0); g.depot > maxDepot {
		g.Refuse("the local variables of a function are limited to %d bytes in PTX", maxDepot)
	}
	if s.Optimize {
		g.addresser.run(g)
	}
	g.placeParameters()
	g.merger.run(g)
}

// SelectEntry has nothing to do, since placeParameters put the parameters among the instructions.
func (*generator) SelectEntry() {}

// WorthHoisting says yes: ptxas does not hoist the address of a variable, and makes any number again where it must.
func (*generator) WorthHoisting(ir.Value) bool { return true }

// Materialize puts a constant in a register.
func (g *generator) Materialize(v ir.Value, r mir.VReg) {
	switch t := g.Type(v); g.Op(v) {
	case ir.OpSlot:
		g.emit(g.spell("add.u64"), mir.Def(r), named(genericFrame, 0, 0), mir.Imm(g.slotOffset(v)))
	case ir.OpGlobal:
		if symbol, _ := g.GlobalRef(v); symbol.Space == generic && g.resolve(symbol).Kind == ir.GlobalVariable {
			g.emit(g.spell("cvta.global.u64"), mir.Def(r), mir.Leaf(v, 0))
			return
		} else if g.opaqueType(symbol) != "" {
			g.emit(g.spell("mov.u64"), mir.Def(r), mir.Leaf(v, 0))
			return
		}
		fallthrough
	case ir.OpConst, ir.OpAggregate:
		g.emit(g.spell("mov", bitsOf(t)), mir.Def(r), mir.Leaf(v, 0))
	default:
		g.Refuse("PTX cannot take the address of a block")
	}
}

func (g *generator) slotOffset(slot ir.Value) int64 { return g.Code.Slots[g.Node(slot).Aux].Offset }

// Select emits the instructions for one node.
func (g *generator) Select(v ir.Value) {
	switch n := g.Node(v); n.Op {
	case ir.OpParam:
		g.parameter(v)
	case ir.OpLoad:
		g.load(v)
	case ir.OpStore:
		g.store(v)
	case ir.OpAtomicRMW:
		g.atomicRMW(v)
	case ir.OpCmpXchg:
		g.compareExchange(v)
	case ir.OpFence:
		g.fence(n.Mem())
	case ir.OpAddrSpaceCast:
		g.castSpace(v)
	case opParameter, opParameterCopy:
		g.emit(g.spell("mov", bitsOf(n.Type)), g.Def(v), named(ownParameter, int(n.Aux), 0))
	case opDisguise:
		const eachInPlace = 0x3210
		g.Alias(v, g.pickBytes(g.Use(g.Arg(v, 0)), mir.Imm(0), eachInPlace).VReg())
	case ir.OpDynAlloca:
		g.dynamicAlloca(v)
	case ir.OpCall:
		g.call(v)
	case ir.OpIntrinsic:
		g.intrinsic(v)
	case ir.OpRet:
		g.ret(v)
	case ir.OpCondBr:
		g.branch(g.Arg(v, 0))
	case ir.OpJumpTable:
		g.Emit(opTable, 0, g.tableIndex(g.Arg(v, 0)), g.Table())
	case ir.OpSelect:
		g.choose(v)
	case ir.OpBitcast:
		g.Alias(v, g.Reg(g.Arg(v, 0)))
	case ir.OpICmp, ir.OpFCmp:
		g.compare(v)
	case ir.OpSplat, ir.OpInsertElement, ir.OpExtractElement, ir.OpShuffle:
		g.permute(v)
	case ir.OpFPExt, ir.OpFPTrunc, ir.OpSIToFP, ir.OpUIToFP, ir.OpFPToSI, ir.OpFPToUI, ir.OpFPToSISat, ir.OpFPToUISat:
		g.convert(v)
	case ir.OpThreadLocal:
		g.Refuse("PTX has no thread-local variables")
	case ir.OpIndirectBr, ir.OpCallBr:
		g.Refuse("PTX has no %s", n.Op)
	default:
		if n.Type.IsFloat() {
			g.float(v)
		} else {
			g.integer(v)
		}
	}
}

// tableIndex returns an index in the register that brx takes.
func (g *generator) tableIndex(v ir.Value) mir.Operand {
	if g.Op(v) == ir.OpZExt {
		v = g.Arg(v, 0)
	}
	return g.inClass(word32, g.Use(v), unsigned)
}

// apply emits one instruction whose operands are v and its arguments.
func (g *generator) apply(f form, v ir.Value) {
	var buffer [4]mir.Operand
	operands := append(buffer[:0], g.Def(v))
	for _, arg := range g.Args(v) {
		operands = append(operands, g.source(arg))
	}
	g.emit(f, operands...)
}

// negated returns x if v is its complement, and otherwise NoValue.
func (g *generator) negated(v ir.Value) ir.Value {
	if g.Op(v) == ir.OpXor {
		if c, ok := g.ConstBits(g.Arg(v, 1)); ok && c == g.Type(v).Mask() {
			return g.Arg(v, 0)
		}
	}
	return ir.NoValue
}

func (g *generator) branch(condition ir.Value) {
	if x := g.negated(condition); x != ir.NoValue {
		g.Emit(opBranch, 1, g.Use(x))
	} else {
		g.Emit(opBranch, 0, g.Use(condition))
	}
}

func (g *generator) choose(v ir.Value) {
	t, condition, x, y := g.Type(v), g.Use(g.Arg(v, 0)), g.Arg(v, 1), g.Arg(v, 2)
	if t == ir.I1 {
		then := g.compute(predicate, g.spell("and.pred"), condition, g.Use(x))
		otherwise := g.compute(predicate, g.spell("and.pred"), g.compute(predicate, g.spell("not.pred"), condition), g.Use(y))
		g.emit(g.spell("or.pred"), g.Def(v), then, otherwise)
		return
	}
	name := bitsOf(t)
	if t == ir.Float || t == ir.Double {
		name = typeOf(floating, t)
	}
	g.emit(g.spell("selp", name), g.Def(v), g.data(x), g.data(y), condition)
}

// comparisons is indexed by the outcomes of a predicate.
var comparisons = [...]string{
	"", ".eq", ".gt", ".ge", ".lt", ".le", ".ne", ".num", ".nan", ".equ", ".gtu", ".geu", ".ltu", ".leu", ".neu", "",
}

func (g *generator) compare(v ir.Value) {
	p, t := g.Node(v).Pred(), g.Type(g.Arg(v, 0))
	k := kindOf(p.IsSigned())
	if p.IsEquality() {
		k = untyped
	}
	if p == ir.FFalse || p == ir.FTrue {
		g.emit(g.spell("mov.pred"), g.Def(v), mir.Imm(-int64(p&1)))
		return
	}
	g.apply(g.spell("setp", comparisons[p&ir.FTrue], g.flush(t), typeOf(k, t)), v)
}
