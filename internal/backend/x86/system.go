package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// selectScalarIntrinsic selects llvm.x86.<name> if its results are in fixed registers or the flags.
func (g *generator) selectScalarIntrinsic(v ir.Value, name string) bool {
	switch name {
	case "rdtsc":
		g.selectCounter(v, opRdtsc)
	case "rdtscp":
		g.selectCounter(v, opRdtscp)
	case "rdpmc":
		g.selectCounter(v, opRdpmc)
	case "rdpru":
		g.selectCounter(v, opRdpru)
	case "xgetbv":
		g.selectCounter(v, opXgetbv)
	case "rdrand.16", "rdrand.32", "rdrand.64":
		g.selectRandom(v, opRdrand)
	case "rdseed.16", "rdseed.32", "rdseed.64":
		g.selectRandom(v, opRdseed)
	case "rdpkru":
		g.requireShape(v, 0, 1)
		g.emit(opRdpkru, w32, mir.NoVReg, output(g.resultOf(v), rax), output(g.Temp(ir.I32), rdx), g.zeroIn(rcx))
	case "wrpkru":
		g.requireShape(v, 1, 0)
		g.emit(opWrpkru, w32, mir.NoVReg, g.consume(g.Arg(v, 0)).fixed(rax), g.zeroIn(rcx), g.zeroIn(rdx))
	case "tpause":
		g.selectTimedWait(v, opTpause)
	case "umwait":
		g.selectTimedWait(v, opUmwait)
	case "xbegin":
		g.requireShape(v, 0, 1)
		g.pseudo(opBeginTransaction, w32, 0, output(g.resultOf(v), rax))
	case "xtest":
		g.requireShape(v, 0, 1)
		g.emitTested(opSet, w8, g.resultOf(v), &test{op: opXtest, cond: condNE})
	default:
		return false
	}
	return true
}

func (g *generator) zeroIn(r mir.PReg) input { return g.consume(g.Zero(ir.I32)).fixed(r) }

// selectCounter selects an instruction that takes its argument in ecx and answers in edx:eax.
// rdtscp has a second result, in ecx.
func (g *generator) selectCounter(v ir.Value, op mir.Opcode) {
	results, low, high := g.allResults(v, ir.I64, ir.I32), g.Temp(ir.I64), g.Temp(ir.I64)
	g.inputs = append(g.inputs[:0], output(low, rax), output(high, rdx))
	if op == opRdtscp {
		g.inputs = append(g.inputs, output(results[1], rcx))
	} else if op != opRdtsc {
		g.inputs = append(g.inputs, g.consume(g.Arg(v, 0)).fixed(rcx))
	}
	g.emit(op, w64, mir.NoVReg, g.inputs...)
	g.emit(opOr, w64, results[0], reg(low), g.compute(opShl, ir.I64, reg(high), imm(32)))
}

func (g *generator) selectRandom(v ir.Value, op mir.Opcode) {
	g.require(v, instructions[op].needs)
	g.requireShape(v, 0, 2)
	results := g.allResults(v, ir.I64, ir.I32)
	random := test{op: op, width: widthOf(g.Signature(v).Results[0].Member), cond: condB, result: results[0]}
	g.emitTested(opSet, w8, results[1], &random)
}

// selectTimedWait selects a wait until the time in edx:eax, which says whether the system cut it short.
func (g *generator) selectTimedWait(v ir.Value, op mir.Opcode) {
	g.requireShape(v, 3, 1)
	wait := test{op: op, width: w32, cond: condB, numInputs: 1, inputs: [2]input{g.use(g.Arg(v, 0))}}
	g.emitTested(opSet, w8, g.resultOf(v), &wait, g.consume(g.Arg(v, 1)).fixed(rdx), g.consume(g.Arg(v, 2)).fixed(rax))
}

// beginTransaction yields -1. A transaction that fails comes back to the same place, with the reason in eax.
func (r *rewriter) beginTransaction() {
	resume := r.f.NewTemp()
	r.put(opMov, w32, register(rax), immediate(-1))
	r.put(opXbegin, 0, operand{Operand: mir.ToTemp(resume)})
	r.f.AppendLabel(resume)
}
