package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// Usually whatever reads the flags brings its own test. But nothing that allocation adds disturbs them,
// so a reader may have the test opKeptFlags, and take them from an earlier instruction of its block.

// maxFlagDistance is how many instructions back a reader looks for what sets its flags.
const maxFlagDistance = 16

// keptFlags returns the test for flags that are already set.
func keptFlags(c cond) *test { return &test{op: opKeptFlags, width: w8, cond: c} }

// keepsFlags reports whether flags may stay alive between instructions. In the large code model, making an
// address afresh takes an addition.
func (g *generator) keepsFlags() bool { return g.Optimize && !g.unit.SpreadsCode() }

// reuseFlags drops the tests that an earlier instruction can answer, and then the sets that nothing reads.
func (g *generator) reuseFlags(f *mir.Func) {
	g.bypassed = g.bypassed[:0]
	for b := range mir.BlockID(len(f.Blocks)) {
		code := f.Code(b)
		for i := range code {
			if in := &code[i]; in.Op == opInlineAsm {
				continue
			} else if s := shape(in.Aux); s.test() == opCmp || s.test() == opBt {
				if s.address() < s.testStart() && !g.takeEarlierFlags(code[max(i-maxFlagDistance, 0):i+1]) && in.Op == opBranch && i > 0 {
					g.testBeforeStep(b, &code[i-1], in)
				}
			}
		}
	}
	if len(g.bypassed) > 0 {
		g.dropUnreadSets(f)
	}
}

// takeEarlierFlags tries to do without the test of the last instruction.
func (g *generator) takeEarlierFlags(code []mir.Instr) bool {
	f, reader := g.Code, &code[len(code)-1]
	s := shape(reader.Aux)
	x, y := f.Operands(reader)[s.testStart()], f.Operands(reader)[s.testStart()+1]
	for i := len(code) - 2; i >= 0 && code[i].Op != opInlineAsm; i-- {
		in := &code[i]
		operands := f.Operands(in)
		if len(operands) > 0 && operands[0].IsDef() {
			if c, ok := answerOf(in, operands, s, x, y); ok && (c == s.cond() || readsAnyCondition(reader.Op)) {
				if !g.control.AllowAt("reuse-flags", &g.Func, reader.Origin) {
					return false
				}
				g.makeSetter(in, y)
				for j := i + 1; j < len(code)-1; j++ {
					g.spareFlags(&code[j])
				}
				dropTest(f, reader, c)
				return true
			}
		}
		if !sparesFlags(f, in) {
			break
		}
	}
	return false
}

func readsAnyCondition(op mir.Opcode) bool { return op != opAdc && op != opSbb && op != opCarryMask }

// answerOf returns the condition that, after an instruction, stands for the test of x and y in s.
func answerOf(in *mir.Instr, operands []mir.Operand, s shape, x, y mir.Operand) (cond, bool) {
	own, c := shape(in.Aux), s.cond()
	same := func(a, b mir.Operand) bool { return a.Kind == b.Kind && a.ID == b.ID && a.Imm == b.Imm }
	switch {
	case in.Op == opSet || in.Op == opSetByte:
		if !same(operands[0], x) || !same(y, mir.Imm(0)) || own.cond() >= condOrderedE {
			break
		}
		if s.test() == opBt {
			return own.cond() ^ c&1, true
		}
		return own.cond() ^ c&1 ^ 1, c&^1 == condE
	case s.test() != opCmp || own.width() != s.testWidth() || own.test() != mir.Nop:
	case own.address() >= 0:
		return c, in.Op == opAdd && c <= condAE && same(operands[0], x) && same(operands[1], y)
	case in.Op == opSub && same(operands[1], x) && same(operands[2], y):
		return c, true
	case in.Op == opSub && same(operands[1], y) && same(operands[2], x):
		return c.swapped()
	case in.Op != opAdd:
	case same(operands[0], x): // (a + y) - y overflows and borrows just when the addition overflowed and carried
		return c, c <= condAE && (same(operands[1], y) || same(operands[2], y))
	case !same(operands[1], x) || operands[2].Kind != mir.KindImm || y.Kind != mir.KindImm || own.cond() != 0:
	case operands[2].Imm == -y.Imm && y.Imm != 0:
		return c, true
	case operands[2].Imm == -1 && y.Imm == 0 && c&^1 == condE:
		return condB ^ c&1, true
	}
	return c, false
}

// makeSetter readies an instruction to set the flags of a comparison with y.
func (g *generator) makeSetter(in *mir.Instr, y mir.Operand) {
	if in.Op == opSet || in.Op == opSetByte {
		g.bypassed = append(g.bypassed, in)
		return
	}
	operands := g.Code.Operands(in)
	if in.Op == opAdd && y.Kind == mir.KindImm && operands[2].Kind == mir.KindImm && operands[2].Imm != y.Imm {
		in.Op, operands[2].Imm = opSub, -operands[2].Imm
	}
	operands[0].Role = operands[0].Role&^mir.Hinted | mir.Tied
	in.Aux |= uint64(flagsWanted)
}

// sparesFlags reports whether an instruction leaves the flags alone, or would as a lea.
func sparesFlags(f *mir.Func, in *mir.Instr) bool {
	switch s := shape(in.Aux); {
	case in.Op < mir.FirstTargetOpcode, in.Op == opAddress, in.Op == opFarSlot, in.Op == opFill:
		return true
	case s.test() != mir.Nop:
		return s.test() == opKeptFlags && readsAnyCondition(in.Op)
	case in.Op == opAdd:
		return s == s.width().shape() && f.Operands(in)[0].Role&mir.Hinted != 0 && f.Operands(in)[2].Kind == mir.KindImm
	}
	return rowOf(in.Op).traits&(keeps|hidden) == keeps
}

// spareFlags makes a lea of an addition that sparesFlags.
func (g *generator) spareFlags(in *mir.Instr) {
	if in.Op == opAdd {
		operands := g.Code.Operands(in)
		operands[1].Imm, operands[1].Role = operands[2].Imm, 0
		in.Op, in.Aux = opLea, in.Aux|uint64(withAddress(1))
		in.Narrow(0, 2)
	}
}

// dropTest has an instruction read the flags as they are. The test's operands keep their places.
func dropTest(f *mir.Func, in *mir.Instr, c cond) {
	s, operands := shape(in.Aux), f.Operands(in)
	operands[s.testStart()], operands[s.testStart()+1] = mir.Imm(0), mir.Imm(0)
	in.Aux = uint64(s&^testParts | c.shape() | withTest(opKeptFlags, w8, s.testStart()))
	in.Flags |= mir.NoDuplicate
	if in.Op == opAdc && s.address() < 0 {
		in.Flags |= mir.Commutes
	}
}

// testBeforeStep has a loop compare the old value of a counter before it takes its step, so that one
// register does for both.
func (g *generator) testBeforeStep(b mir.BlockID, step, branch *mir.Instr) {
	f, s := g.Code, shape(branch.Aux)
	if step.Op != opAdd || !sparesFlags(f, step) || s.test() != opCmp {
		return
	}
	next, counter, tested := f.Operands(step)[0], f.Operands(step)[1], f.Operands(branch)
	is := func(r mir.Operand) func(mir.Operand) bool {
		return func(o mir.Operand) bool { return o.Kind == mir.KindReg && o.ID == r.ID }
	}
	carries := func(e mir.Edge) bool {
		return slices.ContainsFunc(f.Blocks[e.Block].Phis, func(phi mir.Phi) bool { return phi.Def == counter.VReg() && phi.Args[e.Index] == next.VReg() })
	}
	if !slices.ContainsFunc(tested, is(counter)) || slices.ContainsFunc(tested, is(next)) || !slices.ContainsFunc(f.Blocks[b].Succs, carries) ||
		!g.control.AllowAt("test-before-step", &g.Func, branch.Origin) {
		return
	}
	g.spareFlags(step)
	counter, origin := f.Operands(step)[1], step.Origin
	*step = f.NewInstr(opLea, step.Aux|uint64(s.cond().shape()|withTest(opCmp, s.testWidth(), 2)), next, counter, tested[0], tested[1])
	step.Origin = origin
	dropTest(f, branch, s.cond())
}

// dropUnreadSets leaves only the test of a set whose readers have all taken the flags instead.
func (g *generator) dropUnreadSets(f *mir.Func) {
	g.isRead = ir.Cleared(g.isRead, len(f.VRegs))
	for b := range f.Blocks {
		for _, phi := range f.Blocks[b].Phis {
			for _, arg := range phi.Args {
				g.isRead[arg] = true
			}
		}
	}
	for i := range f.Instrs {
		for _, o := range f.Operands(&f.Instrs[i]) {
			if o.IsUse() {
				g.isRead[o.ID] = true
			}
		}
	}
	for _, in := range g.bypassed {
		switch {
		case in.Op != opSet && in.Op != opSetByte || g.isRead[f.Operands(in)[0].ID]:
		case shape(in.Aux).test() == opKeptFlags:
			*in = mir.Instr{Op: mir.Nop}
		default:
			in.Op, f.Operands(in)[0] = opOnlyTest, mir.Imm(0)
		}
	}
}
