package x86

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// selectVectorIntrinsic selects llvm.x86.<name> if it needs more than a row of instructions.txt.
func (g *generator) selectVectorIntrinsic(v ir.Value, name string) bool {
	family, operation, _ := strings.Cut(name, ".")
	switch family {
	case "avx":
		g.require(v, featureAVX)
	case "avx2":
		g.require(v, featureAVX2)
	case "sse", "sse2", "sse3", "sse41", "sse42", "vcvtps2ph":
	default:
		return false
	}
	stem, variant, _ := strings.Cut(strings.TrimSuffix(operation, ".256"), ".")
	args := g.Args(v)
	// run checks an intrinsic against its instruction, and returns their width.
	run := func(op mir.Opcode, numArgs, numResults int) (w width) {
		g.require(v, instructions[op].needs)
		g.requireShape(v, numArgs, numResults)
		for _, part := range slices.Concat(g.Signature(v).Args, g.Signature(v).Results) {
			w = max(w, widthOf(part.Type))
		}
		return w
	}
	double := variant == "pd" || variant == "sd"

	switch {
	case family == "vcvtps2ph":
		g.apply(opVcvtps2ph, run(opVcvtps2ph, 2, 1), g.resultOf(v), args[:1], imm(int64(uint8(g.constantArg(v, 1)))))
	case stem == "pslli" || stem == "psrli" || stem == "psrai":
		g.selectShiftIntrinsic(v, strings.Index("ll rl ra", stem[2:4])/3, run(opPsllw, 2, 1))
	case stem == "blendvps" || stem == "blendvpd" || stem == "blendv":
		double = double || stem == "blendvpd"
		g.apply(either(double, opBlendvpd, opBlendvps), run(opBlendvps, 3, 1), g.resultOf(v), args)
	case stem == "permd" || stem == "permps":
		w := run(opVpermd, 2, 1)
		g.apply(opVpermd, w, g.resultOf(v), []ir.Value{args[1], args[0]})
	case (stem == "rcp" || stem == "rsqrt") && variant == "ss":
		op := either(stem == "rcp", opRcpss, opRsqrtss)
		g.emit(op, run(op, 1, 1), g.resultOf(v), g.use(args[0]), g.use(args[0]))
	case stem == "ldu":
		g.emit(opLddqu, run(opLddqu, 1, 1), g.resultOf(v), g.address(args[0]))
	case stem == "maskmov":
		w := run(opMaskmovdqu, 3, 0)
		g.emit(opMaskmovdqu, w, mir.NoVReg, g.use(args[0]), g.use(args[1]), g.consume(args[2]).fixed(rdi))
	case stem == "maskload":
		op := maskedMove(variant)
		g.emit(op, run(op, 2, 1), g.resultOf(v), g.use(args[1]), g.address(args[0]))
	case stem == "maskstore":
		op := maskedMove(variant) + opVmaskmovpsOut - opVmaskmovps
		g.emit(op, run(op, 3, 0), mir.NoVReg, g.address(args[0]), g.use(args[1]), g.use(args[2]))
	case strings.HasPrefix(stem, "ptest"):
		g.selectTestIntrinsic(v, opPtest, stem[len("ptest"):], run(opPtest, 2, 1))
	case strings.HasPrefix(stem, "vtest"):
		g.selectTestIntrinsic(v, either(double, opVtestpd, opVtestps), stem[len("vtest"):], run(opVtestps, 2, 1))
	case strings.HasPrefix(stem, "comi"):
		run(opComiss, 2, 1)
		g.selectScalarCompareIntrinsic(v, either(double, opComisd, opComiss), stem[len("comi"):])
	case strings.HasPrefix(stem, "ucomi"):
		run(opUcomiss, 2, 1)
		g.selectScalarCompareIntrinsic(v, either(double, opUcomisd, opUcomiss), stem[len("ucomi"):])
	case strings.HasPrefix(stem, "pcmpistr"):
		run(opPcmpistri, 3, 1)
		g.selectStringIntrinsic(v, opPcmpistri, strings.TrimSuffix(stem[len("pcmpistr"):], "128"), g.use(args[0]), g.use(args[1]))
	case strings.HasPrefix(stem, "pcmpestr"):
		run(opPcmpestri, 5, 1)
		g.selectStringIntrinsic(v, opPcmpestri, strings.TrimSuffix(stem[len("pcmpestr"):], "128"), g.use(args[0]), g.use(args[2]),
			g.consume(args[1]).fixed(rax), g.consume(args[3]).fixed(rdx))
	default:
		op := lowLaneToInteger(strings.TrimSuffix(stem, "64"))
		if op == mir.Nop {
			return false
		}
		run(op, 1, 1)
		g.apply(op, widthOf(g.Signature(v).Results[0].Type), g.resultOf(v), args)
	}
	return true
}

func lowLaneToInteger(name string) mir.Opcode {
	switch name {
	case "cvtss2si":
		return opCvtss2si
	case "cvtsd2si":
		return opCvtsd2si
	case "cvttss2si":
		return opCvttss2si
	case "cvttsd2si":
		return opCvttsd2si
	}
	return mir.Nop
}

// maskedMove returns the load for a variant of maskload; the stores follow in the same order.
func maskedMove(variant string) mir.Opcode {
	switch variant {
	case "ps":
		return opVmaskmovps
	case "pd":
		return opVmaskmovpd
	case "d":
		return opVpmaskmovd
	}
	return opVpmaskmovq
}

// selectShiftIntrinsic selects a shift whose count is an i32; kind counts from OpShl.
func (g *generator) selectShiftIntrinsic(v ir.Value, kind int, w width) {
	x, count := g.Arg(v, 0), g.Arg(v, 1)
	size := laneSizeOf(g.Type(x))
	if size > lanes64 || shiftsByRegister[kind][size] == mir.Nop {
		g.requireShape(v, 0, 0)
	}
	if c, constant := g.ConstBits(count); constant {
		g.emit(shiftsByImmediate[kind][size], w, g.resultOf(v), g.consume(x), imm(int64(min(c, 255))))
	} else {
		g.emit(shiftsByRegister[kind][size], w, g.resultOf(v), g.consume(x), g.lowLane(count, lanes32))
	}
}

// flagNamed returns the condition that the end of an intrinsic's name asks about.
func (g *generator) flagNamed(v ir.Value, name string) cond {
	i := slices.Index([]string{"z", "c", "nzc", "a", "o", "s"}, name)
	if i < 0 {
		g.Refuse("the intrinsic llvm.%s is not supported on x86-64", g.Call(v).Intrinsic)
	}
	return [...]cond{condE, condB, condA, condA, condO, condS}[i]
}

func (g *generator) selectTestIntrinsic(v ir.Value, op mir.Opcode, flag string, w width) {
	test := comparison(op, w, g.flagNamed(v, flag), g.use(g.Arg(v, 0)), g.use(g.Arg(v, 1)))
	g.emitTested(opSet, w8, g.resultOf(v), &test)
}

func (g *generator) selectScalarCompareIntrinsic(v ir.Value, op mir.Opcode, relation string) {
	x, y, result := g.use(g.Arg(v, 0)), g.use(g.Arg(v, 1)), g.resultOf(v)
	set := func(c cond, r mir.VReg) input {
		test := comparison(op, w128, c, x, y)
		g.emitTested(opSet, w8, r, &test)
		return reg(r)
	}
	switch relation {
	case "lt", "le":
		x, y = y, x
		fallthrough
	case "gt", "ge":
		set(either(relation[1] == 'e', condAE, condA), result)
	case "eq":
		g.emit(opAnd, w32, result, set(condE, g.Temp(ir.I32)), set(condNP, g.Temp(ir.I32)))
	case "neq":
		g.emit(opOr, w32, result, set(condNE, g.Temp(ir.I32)), set(condP, g.Temp(ir.I32)))
	default:
		g.flagNamed(v, "")
	}
}

// selectStringIntrinsic selects a pcmp?str that yields an index ("i"), a mask ("m") or a flag.
// The row for the mask follows the row for the index, op.
func (g *generator) selectStringIntrinsic(v ir.Value, op mir.Opcode, yields string, x, y input, lengths ...input) {
	mode := imm(int64(uint8(g.constantArg(v, len(g.Args(v))-1))))
	inputs := append([]input{x, y, mode}, lengths...)
	switch yields {
	case "i":
		g.emit(op, w128, mir.NoVReg, append(inputs, output(g.resultOf(v), rcx))...)
	case "m":
		g.emit(op+1, w128, mir.NoVReg, append(inputs, output(g.resultOf(v), xmm0))...)
	default:
		flag, result := g.flagNamed(v, strings.TrimPrefix(yields, "i")), g.resultOf(v)
		d := g.start(w8)
		g.addPart(opSet, w8, result, nil)
		d.operands[0].Role |= mir.Early
		d.shape |= flag.shape() | withTest(op, w128, len(d.operands))
		g.addPart(op, w128, mir.NoVReg, inputs)
		g.finish(opSet).Clobbers = mir.SetOf(rcx)
	}
}
