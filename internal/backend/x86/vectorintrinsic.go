package x86

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// selectVectorIntrinsic selects llvm.x86.<name> if it needs more than a line of intrinsics.txt.
func (g *generator) selectVectorIntrinsic(v ir.Value, name string) bool {
	family, operation, _ := strings.Cut(name, ".")
	switch family {
	case "avx":
		g.require(v, featureAVX)
	case "avx2":
		g.require(v, featureAVX2)
	case "avx512":
		if in, ok := g.intrinsicRow(v); !ok || !instructions[in.op].has(latecomer) { // AVX-VNNI and AVX-IFMA share these names
			g.require(v, featureAVX512)
		}
	case "sse", "sse2", "sse41", "sse42":
	default:
		return false
	}
	stem, variant, _ := strings.Cut(operation, ".")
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
	double := strings.HasPrefix(variant, "pd") || variant == "sd"

	switch {
	case stem == "pslli" || stem == "psrli" || stem == "psrai":
		g.selectShiftIntrinsic(v, strings.Index("ll rl ra", stem[2:4])/3, run(opPsllw, 2, 1))
	case (stem == "rcp" || stem == "rsqrt") && variant == "ss":
		op := either(stem == "rcp", opRcpss, opRsqrtss)
		g.emit(op, run(op, 1, 1), g.resultOf(v), g.use(args[0]), g.use(args[0]))
	case stem == "ktestz" || stem == "ktestc":
		g.selectMaskTestIntrinsic(v, stem[len("ktest"):], variant)
	case stem == "vcomi":
		g.requireShape(v, 4, 1)
		g.selectOrderIntrinsic(v, either(double, opVcmpsdMask, opVcmpssMask))
	case stem == "maskmov":
		w := run(opMaskmovdqu, 3, 0)
		g.emit(opMaskmovdqu, w, mir.NoVReg, g.use(args[0]), g.use(args[1]), g.consume(args[2]).fixed(rdi))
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
		return false
	}
	return true
}

// selectShiftIntrinsic selects a shift whose count is an i32; kind counts from OpShl.
func (g *generator) selectShiftIntrinsic(v ir.Value, kind int, w width) {
	x, count := g.Arg(v, 0), g.Arg(v, 1)
	size := laneSizeOf(g.Type(x))
	if size > lanes64 || shiftsByRegister[kind][size] == mir.Nop {
		g.requireShape(v, 0, 0)
	}
	g.require(v, g.needs(shiftsByRegister[kind][size], w))
	if c, constant := g.ConstBits(count); constant {
		g.emit(shiftsByImmediate[kind][size], w, g.resultOf(v), g.consume(x), imm(int64(min(c, 255))))
	} else {
		g.emit(shiftsByRegister[kind][size], w, g.resultOf(v), g.consume(x), g.onlyLane(ir.Vector(4, ir.I32), count))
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

func (g *generator) selectMaskTestIntrinsic(v ir.Value, flag, size string) {
	g.requireShape(v, 2, 1)
	op := opKtestb + mir.Opcode(max(strings.Index("bwdq", size), 0))
	g.require(v, instructions[op].needs)
	g.selectTestIntrinsic(v, op, flag, w64)
}

// selectOrderIntrinsic selects a comparison of low lanes by any predicate, whose result is 0 or 1.
func (g *generator) selectOrderIntrinsic(v ir.Value, op mir.Opcode) {
	k := g.Temp(maskType)
	c := rowCall{inputs: [4]ir.Value{g.Arg(v, 0), g.Arg(v, 1)}, count: 2, address: -1, rounding: g.constantArg(v, 3)}
	c.immediates = []input{imm(int64(uint8(g.constantArg(v, 2))))}
	g.selectRowCall(v, op, w128, k, &c)
	g.emit(opKmovwOut, 0, g.resultOf(v), reg(k))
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
