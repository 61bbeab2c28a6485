package x86

import (
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// resultOf returns the register for the one result of the intrinsic v.
func (g *generator) resultOf(v ir.Value) mir.VReg {
	return g.allResults(v, g.Signature(v).Results[0].Type)[0]
}

// constantArg returns an argument that the intrinsic v needs to be a number.
func (g *generator) constantArg(v ir.Value, i int) int64 {
	c, ok := g.ConstInt(g.Arg(v, i))
	if !ok {
		g.Refuse("argument %d of %s must be a constant", i+1, g.Call(v).Name)
	}
	return c
}

// require refuses the intrinsic v if the function lacks any of the features.
func (g *generator) require(v ir.Value, needed backend.Features) {
	if missing := needed &^ g.features; missing&featureUnsupported != 0 {
		g.Refuse("llvm.%s has another type than this", g.Call(v).Intrinsic)
	} else if missing != 0 {
		name := FeatureTable.Name(missing)
		g.Refuse("llvm.%s needs the %s feature; add -mattr=+%s", g.Call(v).Intrinsic, name, name)
	}
}

func (g *generator) selectIntrinsic(v ir.Value) {
	switch id := g.Call(v).Intrinsic; id {
	case "va_start":
		g.selectVAStart(g.address(g.Arg(v, 0)))
	case "va_copy":
		g.copyBytes(g.address(g.Arg(v, 0)), g.address(g.Arg(v, 1)), either[uint64](g.own.positional, 8, listSize))
	case "init.trampoline":
		g.selectTrampoline(v)
	case "clear_cache": // instruction caches are coherent
	case "stacksave", "stackaddress":
		g.emit(opMov, w64, g.resultOf(v), raw(mir.Phys(rsp))).Flags |= mir.UsesFrame
	case "stackrestore":
		g.Code.DynamicStack = true
		g.emit(opMov, w64, mir.NoVReg, raw(mir.Phys(rsp)), g.use(g.Arg(v, 0))).Flags |= mir.UsesFrame
	case "trap":
		g.emit(opUd2, w64, mir.NoVReg)
	case "debugtrap":
		g.emit(opInt3, w64, mir.NoVReg)
	case "ubsantrap":
		g.pseudo(opSanitizerTrap, w64, int32(uint8(g.constantArg(v, 0))))
	case "frameaddress":
		g.emit(opMov, w64, g.resultOf(v), g.frameAt(g.constantArg(v, 0))).Flags |= mir.UsesFrame
	case "returnaddress":
		g.selectReturnAddress(v)
	case "addressofreturnaddress":
		g.emit(opLea, w64, g.resultOf(v), g.besideArguments(-8))
	case "eh.dwarf.cfa":
		g.emit(opLea, w64, g.resultOf(v), g.besideArguments(g.constantArg(v, 0)))
	case "eh.unwind.init":
		in := g.emit(opNop, w64, mir.NoVReg)
		in.Clobbers, in.Flags = g.own.Saved, mir.UsesFrame
	case "eh.sjlj.setjmp":
		g.selectSetJump(v)
	case "eh.sjlj.longjmp":
		g.pseudo(opLongJump, w64, 0, g.jumpBuffer(v))
	case "prefetch":
		g.selectPrefetch(v)
	case "readcyclecounter":
		g.selectCounter(v, opRdtsc)
	case "thread.pointer":
		if g.unit.windows {
			g.Refuse("Windows has no thread pointer; read the thread's environment block from gs:0x30")
		}
		g.emit(opMov, w64, g.resultOf(v), threadPointer())
	case "read_register", "read_volatile_register":
		g.emit(opMov, w64, g.resultOf(v), g.namedRegister(v)).Flags |= mir.UsesFrame
	case "write_register":
		g.Code.DynamicStack = true
		g.emit(opMov, w64, mir.NoVReg, g.namedRegister(v), g.use(g.Arg(v, 1))).Flags |= mir.UsesFrame
	case "get.rounding", "flt.rounds":
		g.selectGetRounding(v)
	case "set.rounding":
		g.selectSetRounding(v)
	default:
		name, ours := strings.CutPrefix(string(id), "x86.")
		if !ours || !g.selectScalarIntrinsic(v, name) && !g.selectVectorIntrinsic(v, name) && !g.selectFromTable(v) {
			g.Refuse("the intrinsic llvm.%s is not supported on x86-64", id)
		}
	}
}

func (g *generator) besideArguments(offset int64) input {
	return at(mir.InSlot(g.Code.NewIncomingSlot(offset, 8), 0), 0)
}

// frameAt returns the frame pointer of the function that is so many calls up.
func (g *generator) frameAt(depth int64) input {
	const maxDepth = 1 << 16
	if depth < 0 || depth > maxDepth {
		g.Refuse("the depth of a frame must be from 0 to %d", maxDepth)
	}
	if depth > 0 && g.unit.windows {
		g.Refuse("frames on Windows do not form a chain, so the depth must be 0; use RtlCaptureStackBackTrace")
	}
	g.frame.HasPointer = true
	frame := raw(mir.Phys(rbp))
	for range depth {
		frame = g.compute(opMov, ir.I64, at(frame.Operand, 0))
	}
	return frame
}

func (g *generator) selectReturnAddress(v ir.Value) {
	if depth := g.constantArg(v, 0); depth == 0 {
		g.emit(opMov, w64, g.resultOf(v), g.besideArguments(-8))
	} else {
		g.emit(opMov, w64, g.resultOf(v), at(g.frameAt(depth).Operand, 8))
	}
}

func (g *generator) selectPrefetch(v ir.Value) {
	const forWriting, forData = 1, 1
	op := opPrefetchnta
	if locality := g.constantArg(v, 2); g.constantArg(v, 1) == forWriting && g.has(featurePRFCHW) {
		op = opPrefetchw
	} else if locality != 0 {
		op = opPrefetcht2 - mir.Opcode(locality&3-1)
	}
	if g.constantArg(v, 3) == forData {
		g.emit(op, w8, mir.NoVReg, g.address(g.Arg(v, 0)))
	}
}

func (g *generator) namedRegister(v ir.Value) input {
	switch name := g.RegisterName(g.Arg(v, 0)); name {
	case "rsp", "esp":
		return raw(mir.Phys(rsp))
	case "rbp", "ebp":
		return g.frameAt(0)
	default:
		g.Refuse("only rsp and rbp can be read or written by name, not %q", name)
		return input{}
	}
}

// The control words number the rounding modes nearest, down, up, zero; C has zero, nearest, up,
// down. These pack each numbering's translation into two bits for each mode.
const (
	roundingToC   = 1 | 3<<2 | 2<<4 | 0<<6
	roundingFromC = 3 | 0<<2 | 2<<4 | 1<<6
)

func (g *generator) translateRounding(table uint64, twiceMode input, result mir.VReg) {
	g.emit(opAnd, w32, result, g.compute(opShr, ir.I32, g.consume(g.Const(ir.I32, table)), twiceMode.fixed(rcx)), imm(3))
}

// The positions of the rounding mode in the two control words.
const x87RoundingAt, sseRoundingAt = 10, 13

func (g *generator) selectGetRounding(v ir.Value) {
	g.emitX87(opFnstcw, g.scratchSlot())
	word := g.compute(opShr, ir.I32, g.compute(opMovzw, ir.I32, g.scratchSlot()), imm(x87RoundingAt-1))
	g.translateRounding(roundingToC, g.compute(opAnd, ir.I32, word, imm(6)), g.resultOf(v))
}

func (g *generator) selectSetRounding(v ir.Value) {
	mode, word := g.Temp(ir.I32), g.scratchSlot()
	g.translateRounding(roundingFromC, g.compute(opShl, ir.I32, g.consume(g.Arg(v, 0)), imm(1)), mode)
	for _, unit := range [...]struct {
		store, load mir.Opcode
		position    int64
	}{{opFnstcw, opFldcw, x87RoundingAt}, {opStmxcsr, opLdmxcsr, sseRoundingAt}} {
		g.emit(unit.store, w32, mir.NoVReg, word)
		g.emit(opAnd, w32, mir.NoVReg, word, imm(^(3 << unit.position)))
		g.emit(opOr, w32, mir.NoVReg, word, g.compute(opShl, ir.I32, reg(mode), imm(unit.position)))
		g.emit(unit.load, w32, mir.NoVReg, word)
	}
}

// requireShape refuses an intrinsic that is declared with other parts than it has.
func (g *generator) requireShape(v ir.Value, args, results int) {
	if len(g.Args(v)) != args || len(g.Signature(v).Results) != results {
		g.Refuse("llvm.%s has another type than this", g.Call(v).Intrinsic)
	}
}
