package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// An x86_fp80 lives in a vector register as opaque bytes, so that allocation need not know about
// the x87 stack. A tree of operations whose inner nodes have one use is evaluated on that stack,
// which is empty again after each node. Values travel to and from it through a scratch slot.

// maxX87Depth bounds the depth of a tree, and so its need of the stack's eight registers.
const maxX87Depth = 6

func (g *generator) scratchSlot() input {
	if g.scratch == noSlot {
		g.scratch = g.Code.NewSlot(16, align16)
	}
	return at(mir.InSlot(g.scratch, 0), 0)
}

func sizedAccess(w width) ir.Mem { return ir.Mem(0).WithSize(int(w)).WithAlign(align16) }

// viaMemory returns a place in memory that holds v.
func (g *generator) viaMemory(v ir.Value) input {
	t := g.Type(v)
	if g.canRead(v, widthOf(t)) || g.IsConstant(v) && g.isPooled(v) {
		return g.inMemory(v)
	}
	size := widthOf(t)
	if t == ir.FP80 {
		size = w128
	}
	g.store(g.scratchSlot(), g.use(v), t, sizedAccess(size))
	return g.scratchSlot()
}

func (g *generator) emitX87(op mir.Opcode, inputs ...input) { g.emit(op, w80, mir.NoVReg, inputs...) }

func isX87Operation(op ir.Op) bool {
	switch op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFNeg, ir.OpFAbs, ir.OpSqrt, ir.OpFPExt, ir.OpSIToFP:
		return true
	}
	return false
}

// prefersX87 reports whether v is best evaluated on the stack, as a part of the current node.
func (g *generator) prefersX87(v ir.Value) bool { return isX87Operation(g.Op(v)) && g.Local(v) }

// pushX87 puts v, at the given depth of a tree, on the stack.
func (g *generator) pushX87(v ir.Value, depth int) {
	switch {
	case depth < maxX87Depth && g.prefersX87(v):
		g.evaluateX87(v, depth+1)
	case g.IsZero(v) || g.IsUndefined(v):
		g.emitX87(opFldz)
	case g.Op(v) == ir.OpWideConst && g.Word(v, 0) == 1<<63 && g.Word(v, 1) == 0x3fff:
		g.emitX87(opFld1)
	default:
		g.emitX87(opFldt, g.viaMemory(v))
	}
}

func (g *generator) evaluateX87(v ir.Value, depth int) {
	op, x := g.Op(v), g.Arg(v, 0)
	switch from := g.Type(x); from {
	case ir.Float, ir.Double:
		g.emitX87(byType(from, opFlds, opFldl), g.viaMemory(x))
	case ir.I32:
		g.emitX87(opFildl, g.viaMemory(x))
	case ir.I64:
		g.emitX87(opFildll, g.viaMemory(x))
	default:
		for _, arg := range g.Args(v) {
			g.pushX87(arg, depth)
		}
		g.emitX87([...]mir.Opcode{
			ir.OpFAdd: opFaddp, ir.OpFSub: opFsubrp, ir.OpFMul: opFmulp, ir.OpFDiv: opFdivrp,
			ir.OpFNeg: opFchs, ir.OpFAbs: opFabs, ir.OpSqrt: opFsqrt,
		}[op])
	}
}

// popX87 moves the top of the stack to a register of type t, through the store op.
func (g *generator) popX87(op mir.Opcode, result mir.VReg, t ir.Type) {
	g.emitX87(op, g.scratchSlot())
	g.load(result, t, g.scratchSlot(), sizedAccess(widthOf(t)))
}

func (g *generator) selectX87(v ir.Value) {
	if !isX87Operation(g.Op(v)) {
		g.refuseNode(v)
	}
	g.evaluateX87(v, 0)
	g.popX87(opFstpt, g.Reg(v), ir.FP80)
}

// selectFromX87 selects a conversion of an x86_fp80 to a narrower float or to a signed integer.
func (g *generator) selectFromX87(v ir.Value) {
	t := g.Type(v)
	g.pushX87(g.Arg(v, 0), 0)
	switch {
	case t.IsFloat():
		g.popX87(byType(t, opFstps, opFstpl), g.Reg(v), t)
	case g.has(featureSSE3):
		g.popX87(opFisttpll, g.Reg(v), t)
	default:
		// fistp rounds by the control word, which must say "toward zero" for the while.
		const towardZero = 0xc00
		saved, changed := g.scratchSlot().plus(8), g.scratchSlot().plus(12)
		g.emitX87(opFnstcw, saved)
		g.emit(opMov, w16, mir.NoVReg, changed, g.compute(opOr, ir.I32, g.compute(opMovzw, ir.I32, saved), imm(towardZero)))
		g.emitX87(opFldcw, changed)
		g.popX87(opFistpll, g.Reg(v), t)
		g.emitX87(opFldcw, saved)
	}
}
