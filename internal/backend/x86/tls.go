package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// inSegment returns the word at an offset from a segment's base.
func inSegment(s segment, offset int64) input {
	return input{Operand: mir.Operand{Imm: offset}, isAddress: true, segment: s}
}

// threadPointer returns the word that holds the thread's own address.
func threadPointer() input { return inSegment(segmentFS, 0) }

func (g *generator) selectThreadLocal(v ir.Value) {
	global, offset := g.GlobalRef(g.Arg(v, 0))
	symbol := raw(mir.Leaf(g.GlobalPlus(ir.I64, global, 0), 0))
	result := g.Reg(v)
	if offset != 0 {
		result = g.Temp(ir.I64)
	}
	switch model := g.unit.TLSModel(global); {
	case g.unit.windows:
		g.emit(opLea, w64, result, relocated(symbol, relocSection, g.threadBlock()))
	case g.unit.Triple.IsDarwin():
		g.callForTLS(result, symbol, relocTLVP)
	case model == ir.GeneralDynamic:
		g.callForTLS(result, symbol, relocTLSGD)
	case model == ir.LocalDynamic:
		block := g.Temp(ir.I64)
		g.callForTLS(block, symbol, relocTLSLD)
		g.emit(opLea, w64, result, relocated(symbol, relocDTPOff, block))
	case model == ir.InitialExec:
		g.emit(opAdd, w64, result, g.compute(opMov, ir.I64, threadPointer()), relocated(symbol, relocGOTTPOff, mir.NoVReg))
	default:
		g.emit(opLea, w64, result, relocated(symbol, relocTPOff, g.compute(opMov, ir.I64, threadPointer()).VReg()))
	}
	if offset != 0 {
		g.emitUntied(opAdd, w64, g.Reg(v), reg(result), imm(int64(offset)))
	}
}

// relocated returns the address that a relocation makes of a symbol, plus any register.
func relocated(symbol input, r reloc, plus mir.VReg) input {
	return input{Operand: symbol.Operand, index: plus, scale: 1, isAddress: true, reloc: r}
}

func (g *generator) callForTLS(result mir.VReg, symbol input, r reloc) {
	in := g.pseudo(opTLSCall, w64, 0, output(result, rax), relocated(symbol, r, mir.NoVReg))
	in.Flags |= mir.Calls
	in.Clobbers = g.everyRegister() &^ systemVSaved
}

// tlsCall adds the exact bytes that a linker knows how to replace with a faster model.
func (r *rewriter) tlsCall() {
	descriptor := r.operand(1)
	switch r.shape.reloc() {
	case relocTLVP:
		r.put(opMov, w64, register(rdi), descriptor)
		r.put(opCallq, w64, memory(rdi, 0)).Flags = mir.Calls
	case relocTLSGD:
		r.put(opData16, 0)
		r.put(opLea, w64, register(rdi), descriptor)
		r.put(opData16, 0)
		r.put(opData16, 0)
		r.put(opRex64, 0)
		r.callRuntime("__tls_get_addr").Flags = mir.Calls
	default:
		r.put(opLea, w64, register(rdi), descriptor)
		r.callRuntime("__tls_get_addr").Flags = mir.Calls
	}
}
