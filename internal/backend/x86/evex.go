package x86

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// This file has what AVX-512 changes about every instruction: which exist at a width, which can name
// the upper sixteen registers, and how one takes a mask or a broadcast.

// narrowCPUs are those whose code keeps to 256 bits unless its source has longer vectors.
const narrowCPUs = " x86-64-v4 skylake-avx512 skx cascadelake cooperlake cannonlake icelake-client icelake-server rocketlake " +
	"tigerlake sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids novalake "

// prefersZMM reports whether a function with AVX-512 is better off with vectors of 512 bits.
func prefersZMM(attrs *ir.FuncAttrs, features backend.Features, cpu string) bool {
	if preferred, err := strconv.Atoi(attrs.Strings["prefer-vector-width"]); err == nil && features.Has(featureAVX512VL) {
		return preferred >= w512.bits()
	}
	tuning := cmp.Or(attrs.Strings["tune-cpu"], attrs.Strings["target-cpu"], cpu)
	return !features.Has(featureAVX512VL) || tuning == "" || !strings.Contains(narrowCPUs, " "+tuning+" ")
}

// needsZMM reports whether a function's source asks for registers of 512 bits. As in LLVM, only an attribute
// can say that it does not, and then a longer vector is split, even where it is passed or returned.
func needsZMM(f *ir.Func) bool {
	if least, err := strconv.Atoi(f.Global.Attrs.Strings["min-legal-vector-width"]); err != nil || least > w256.bits() {
		return true
	}
	isLong := func(v ir.Value) bool {
		return f.Type(v).IsVector() && max(f.Type(v).Bits(), 8)*f.Type(v).Lanes() > w256.bits()
	}
	for v := range ir.Value(f.NumValues()) { // the inliner may have brought in instructions that cannot be split
		op := f.Op(v)
		if op == ir.OpIntrinsic && strings.HasPrefix(string(f.Call(v).Intrinsic), "x86.") || op == ir.OpCall && f.Op(f.Arg(v, 0)) == ir.OpInlineAsm {
			if isLong(v) || slices.ContainsFunc(f.Args(v), isLong) {
				return true
			}
		}
	}
	return false
}

// evexNeeds returns the features for a row's EVEX form at a width.
func evexNeeds(row *instruction, w width) backend.Features {
	return row.evexNeeds | either(row.has(lanewise) && w != w512, featureAVX512VL, 0)
}

func (g *generator) hasEVEX(row *instruction, w width) bool {
	return row.evexNeeds != 0 && g.has(evexNeeds(row, w))
}

// needs returns the features for op at a width. If the width is not one of op's, no function has them.
func (g *generator) needs(op mir.Opcode, w width) backend.Features {
	row := &instructions[op]
	switch wide := w == w512 && row.has(lanewise); {
	case op == mir.Nop || wide && row.evexNeeds == 0:
		return featureUnsupported
	case row.has(latecomer) && (wide || !g.has(row.needs)):
		return evexNeeds(row, w)
	case wide || row.has(onlyEVEX):
		return row.needs | evexNeeds(row, w)
	}
	return row.needs
}

// offers reports whether op exists at a width, and the function's features allow it.
func (g *generator) offers(op mir.Opcode, w width) bool { return g.has(g.needs(op, w)) }

// evexTwins lists the instructions whose EVEX forms have other names, since a mask needs a size of lane.
var evexTwins = [...]struct{ vex, dwords, qwords mir.Opcode }{
	{opPand, opVpandd, opVpandq}, {opPandn, opVpandnd, opVpandnq}, {opPor, opVpord, opVporq}, {opPxor, opVpxord, opVpxorq},
	{opRoundps, opVrndscaleps, opVrndscaleps}, {opRoundpd, opVrndscalepd, opVrndscalepd},
	{opVextractf128, opVextractf32x4, opVextractf32x4}, {opVinsertf128, opVinsertf32x4, opVinsertf32x4},
}

// evexTwin returns what does op's work in every register. The peephole pass undoes this where it can.
func (g *generator) evexTwin(op mir.Opcode, w width) mir.Opcode {
	if g.hasEVEX(&instructions[op], w) {
		return op
	}
	if i := slices.Index([]mir.Opcode{opAndps, opAndnps, opOrps, opXorps}, op); i >= 0 && w == w512 {
		return evexTwins[i].dwords
	}
	for _, twin := range &evexTwins {
		if op == twin.vex && g.hasEVEX(&instructions[twin.dwords], w) {
			return twin.dwords
		}
	}
	return op
}

// confine keeps a register among the first sixteen.
func (g *generator) confine(r mir.VReg) {
	switch class := &g.Code.VRegs[r].Class; *class {
	case classAnyScalar, classAnyXMM, classAnyYMM:
		*class -= classAnyScalar - classScalar
	case classAnyZMM:
		*class = classZMM
	}
}

func (g *generator) isConfined(r mir.VReg) bool {
	info := &classes[g.Code.VRegs[r].Class]
	return info.Bank == vectorBank && len(info.Order) == len(vectorOrder)
}

// confineOperands confines the registers of the draft, unless its instructions can name them all.
func (g *generator) confineOperands(op mir.Opcode) {
	d := &g.draft
	reaches := func(op mir.Opcode, w width) bool { return op >= firstPseudo || g.hasEVEX(&instructions[op], w) }
	own, tested := len(d.operands), true
	if test := d.shape.test(); test != mir.Nop {
		own, tested = d.shape.testStart(), reaches(test, d.shape.testWidth())
	}
	for i, o := range d.operands {
		if o.Kind == mir.KindReg && !either(i < own, reaches(op, d.shape.width()), tested) {
			g.confine(o.VReg())
		}
	}
}

// confineWebs confines the registers that are copied or tied to confined ones, so that they can be merged.
func (g *generator) confineWebs(code *mir.Func) {
	g.webs = ir.Cleared(g.webs, len(code.VRegs))
	leader := func(r mir.VReg) mir.VReg {
		for g.webs[r] != mir.NoVReg {
			if above := g.webs[g.webs[r]]; above != mir.NoVReg {
				g.webs[r] = above
			}
			r = g.webs[r]
		}
		return r
	}
	join := func(x, y mir.VReg) {
		if x, y = leader(x), leader(y); x != y && y != mir.NoVReg && classes[code.VRegs[x].Class].Bank == vectorBank {
			g.webs[y] = x
			if g.isConfined(y) {
				g.confine(x)
			}
		}
	}
	for b := range code.Blocks {
		for _, phi := range code.Blocks[b].Phis {
			for _, arg := range phi.Args {
				join(phi.Def, arg)
			}
		}
	}
	for i := range code.Instrs {
		operands := code.Operands(&code.Instrs[i])
		for _, o := range operands {
			if o.Role&mir.Tied != 0 {
				join(o.VReg(), operands[o.Tie].VReg())
			} else if o.IsDef() && code.Instrs[i].Op == mir.Copy {
				join(o.VReg(), operands[1].VReg())
			}
		}
	}
	for r := range mir.VReg(len(code.VRegs)) {
		if g.isConfined(leader(r)) {
			g.confine(r)
		}
	}
}

// Alias says that r already holds the value of v. Both must then be content with the same registers.
func (g *generator) Alias(v ir.Value, r mir.VReg) {
	if own := g.Reg(v); g.evex && (g.isConfined(own) || g.isConfined(r)) {
		g.confine(own)
		g.confine(r)
	}
	g.aliased = r
	g.Selector.Alias(v, r)
}

// canSpread reports whether a row can read the vector v as one lane in memory, which it broadcasts.
func (g *generator) canSpread(row *instruction, w width, v ir.Value) bool {
	t := g.Type(v)
	if row.lane == 0 || !t.IsVector() || !g.hasEVEX(row, w) {
		return false
	}
	if g.Op(v) == ir.OpConst {
		return t.Bits() <= row.lane.bits() && w > w128 // an xmm constant is too small to pay for EVEX
	}
	return g.Op(v) == ir.OpSplat && t.Bits() == row.lane.bits() && g.Local(v) && g.canRead(g.Arg(v, 0), row.lane)
}

func (g *generator) spread(lane width, v ir.Value) (from input) {
	if g.Op(v) == ir.OpConst {
		from = g.pooledLane(lane, v)
	} else {
		from = g.accessed(g.Arg(v, 0))
	}
	from.spread = true
	return from
}

// pooledLane returns the place of the first bytes of a constant.
func (g *generator) pooledLane(size width, v ir.Value) input {
	entry := g.Image(v)
	clear(entry.Bytes[size:])
	entry.Size = int(size)
	return g.pooled(entry)
}

// maskLast puts the last instruction under the mask k. The other lanes are cleared, or taken from others,
// or with neither are as the instruction itself has them. It reports false, and changes nothing, if the
// instruction must overwrite another input than others.
func (g *generator) maskLast(k, others input, zero bool) bool {
	emitted := g.Emitted()
	in := &emitted[len(emitted)-1]
	var buffer [8]mir.Operand
	operands, indices := append(buffer[:0], g.Code.Operands(in)...), int(bit(shape(in.Aux)&indexed != 0))
	if others != unused {
		tie := len(operands) - indices
		if g.ties(&instructions[in.Op]) {
			candidates := operands[:either(isFMA(in.Op), 4, 2)]
			if tie = slices.Index(candidates, others.Operand); tie < 0 {
				return false
			}
		} else {
			operands = slices.Insert(operands, tie, others.Operand)
		}
		operands[0] = mir.Def(operands[0].VReg()).TiedTo(tie)
	}
	replacement := g.Code.NewInstr(in.Op, in.Aux|uint64(masked|either(zero, zeroing, 0)), slices.Insert(operands, len(operands)-indices, k.Operand)...)
	replacement.Origin = in.Origin
	*in = replacement
	return true
}

// selectEarly selects v now, as a part of the current node, and not in its own place.
func (g *generator) selectEarly(v ir.Value) {
	g.Select(v)
	g.absorbed = append(g.absorbed, v)
}

func (g *generator) wasAbsorbed(v ir.Value) bool {
	i := slices.Index(g.absorbed, v)
	if i >= 0 {
		g.absorbed = slices.Delete(g.absorbed, i, i+1)
	}
	return i >= 0
}
