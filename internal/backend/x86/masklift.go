package x86

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// maskType is that of a mask register, whatever its number of lanes. The bits beyond those are garbage.
var maskType = ir.Vector(64, ir.I1)

// lifter moves masks into mask registers. The DAG holds a mask as a vector whose lanes are all ones or
// zero, and widens, narrows and splits it to suit each user. In a mask register most of that is nothing.
//
// A vector is natural if it is made from comparisons and bits by steps that mask registers can follow. Its
// users take its twin in a mask register, and what is left without a user is swept away.
type lifter struct {
	*generator
	natures []nature   // by value
	twins   []ir.Value // likewise
	trail   []ir.Value // the values whose natures are known, in order
	live    []bool
}

type nature uint8

const (
	unknownNature nature = iota
	natural
	unnatural
)

const maxLiftDepth = 12

func (l *lifter) run(g *generator) {
	l.generator = g
	if !g.MayContain(ir.OpMaskCmp, ir.OpMoveMask, ir.OpBlend, ir.OpIntrinsic) && !g.spreadsBits {
		return
	}
	count := g.NumValues()
	l.natures, l.twins, l.trail = ir.Cleared(l.natures, count), ir.Cleared(l.twins, count), l.trail[:0]
	for _, visit := range [...]func(ir.Value){l.liftResult, l.liftUser} {
		for _, b := range g.Order {
			for v := g.Terminator(b); v != ir.NoValue; v = g.Prev(v) {
				if int(v) < count {
					visit(v)
				}
			}
		}
	}
	l.sweep()
	for _, b := range slices.Backward(g.Order) {
		var previous ir.Value
		for v := g.Terminator(b); v != ir.NoValue; v = previous {
			previous = g.Prev(v)
			if int(v) < count && g.Type(v).IsVector() && g.Op(v).IsPure() {
				l.liftSurvivor(v)
			}
		}
	}
	l.sweep()
}

// masksLanes reports whether instructions compare and select the lanes of a type by mask registers.
func (g *generator) masksLanes(t ir.Type) bool {
	return t.IsVector() && t != maskType && g.offers(blendsByMask[laneSizeOf(t)], widthOf(t))
}

func (g *generator) maxMaskLanes() int { return either(g.has(featureAVX512BW), 64, 16) }

// liftResult gives an intrinsic that yields a mask its true type.
func (l *lifter) liftResult(v ir.Value) {
	if l.Op(v) != ir.OpResult || l.Op(l.Arg(v, 0)) != ir.OpIntrinsic || !isGeneral(l.Type(v)) {
		return
	}
	call := l.Arg(v, 0)
	if in, ok := l.intrinsicRow(call); ok && instructions[in.op].has(yieldsMask) && len(l.Signature(call).Results) == 1 {
		b := l.after(v)
		integer := b.Emit(opMaskToBits, l.Type(v), uint64(max(8, l.Signature(call).Results[0].Member.Bits())), ir.NoValue)
		l.ReplaceUses(v, integer)
		l.SetArg(integer, 0, v)
		l.Node(v).Type = maskType
	}
}

func (l *lifter) liftUser(v ir.Value) {
	switch t := l.Type(v); l.Op(v) {
	case ir.OpBlend:
		if _, _, _, isMinMax := l.floatMinMax(v); !isMinMax && l.masksLanes(t) && l.isNatural(l.Arg(v, 0), 0) {
			l.Define(v, opSelectLanes, 0, l.maskOf(l.Arg(v, 0), v), l.Arg(v, 1), l.Arg(v, 2))
		}
	case ir.OpMoveMask:
		l.liftMoveMask(v)
	case ir.OpIntrinsic:
		l.liftArguments(v)
	}
}

func (l *lifter) liftMoveMask(v ir.Value) {
	x := l.Arg(v, 0)
	// pmovmskb has no form for words.
	if t := l.Type(x); widthOf(t) == w512 || t.Bits() == 16 && l.masksLanes(t) || l.isNatural(x, 0) {
		l.Define(v, opMaskToBits, uint64(t.Lanes()), l.maskOf(x, v))
	}
}

func (l *lifter) liftArguments(call ir.Value) {
	in, ok := l.intrinsicRow(call)
	if !ok || len(l.Args(call)) != len(l.Signature(call).Params) {
		return
	}
	lanes := l.lanesMasked(call, in)
	for i, letter := range in.arguments[:min(len(in.arguments), len(l.Args(call)))] {
		switch arg := l.Arg(call, i); {
		case letter != 'k' && letter != 'z' && letter != 'm':
		case l.Type(arg).IsVector():
			l.SetArg(call, i, l.maskOf(arg, call))
		case isGeneral(l.Type(arg)):
			l.SetArg(call, i, l.maskOfBits(arg, min(lanes, l.Signature(call).Args[i].Member.Bits()), call))
		}
	}
}

// liftSurvivor makes a vector that is still needed from its twin, where that is the only or the shorter way.
func (l *lifter) liftSurvivor(v ir.Value) {
	op, t := l.Op(v), l.Type(v)
	switch {
	case op == ir.OpPhi || op == ir.OpResult:
	case l.NumUses(v) == 0:
		l.Erase(v)
	case op == ir.OpResize || widthOf(t) < w512 && (op == ir.OpMaskCmp || op.IsLogic()):
	case (op == opSpreadBits || l.masksLanes(t)) && l.isNatural(v, 0):
		l.Define(v, opMaskToVector, 0, l.maskOf(v, v))
	}
}

// sweep erases the vectors that nothing with an effect needs, which may be cycles of phis.
func (l *lifter) sweep() {
	l.live, l.trail = ir.Cleared(l.live, l.NumValues()), l.trail[:0]
	mayGo := func(v ir.Value) bool { return l.Op(v).IsPure() && l.Op(v) != ir.OpResult }
	for _, b := range l.Order {
		for v := range l.Instrs(b) {
			if !mayGo(v) {
				l.live[v], l.trail = true, append(l.trail, v)
			}
		}
	}
	for i := 0; i < len(l.trail); i++ {
		for _, arg := range l.Args(l.trail[i]) {
			if !l.live[arg] {
				l.live[arg], l.trail = true, append(l.trail, arg)
			}
		}
	}
	for _, b := range l.Order {
		var previous ir.Value
		for v := l.Terminator(b); v != ir.NoValue; v = previous {
			previous = l.Prev(v)
			if !l.live[v] {
				l.Erase(v)
			}
		}
	}
	l.trail = l.trail[:0]
}

func (l *lifter) isNatural(v ir.Value, depth int) bool {
	switch t := l.Type(v); {
	case t.Lanes() > l.maxMaskLanes() || !t.IsInt():
		return false
	case l.IsConstant(v):
		_, ok := l.constantMask(v)
		return ok
	case l.Op(v) == ir.OpMaskCmp:
		return l.masksLanes(t)
	case l.Op(v) == opSpreadBits || l.Op(v) == opMaskToVector:
		return true
	case int(v) >= len(l.natures) || depth == maxLiftDepth:
		return false
	case l.natures[v] == unknownNature:
		// A phi is taken to be natural while its cycle is looked at. If it is not, all that followed is void.
		start := len(l.trail)
		l.natures[v], l.trail = natural, append(l.trail, v)
		if !l.canFollow(v) || slices.ContainsFunc(l.Args(v), func(arg ir.Value) bool { return !l.isNatural(arg, depth+1) }) {
			for _, assumed := range l.trail[start:] {
				l.natures[assumed] = either(l.natures[assumed] == natural, unknownNature, unnatural)
			}
			l.natures[v], l.trail = unnatural, l.trail[:start]
		}
	}
	return l.natures[v] == natural
}

// canFollow reports whether mask registers can do to masks what v does to its arguments.
func (l *lifter) canFollow(v ir.Value) bool {
	const maxPhiArms, maxRuns = 4, 2
	switch l.Op(v) {
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSExt, ir.OpResize, ir.OpNarrow, ir.OpNarrowSatS:
		return true
	case ir.OpPhi:
		return len(l.Args(v)) <= maxPhiArms
	case ir.OpShuffle:
		runs, _ := l.runsOf(v)
		return len(runs) <= maxRuns
	}
	return false
}

// constantMask returns the signs of a constant's lanes, and whether each is all ones or zero.
func (l *lifter) constantMask(v ir.Value) (signs uint64, pure bool) {
	t := l.Type(v)
	pure = true
	for i := range t.Lanes() {
		lane := l.Word(l.Member(v, i), 0)
		signs, pure = signs|lane>>(t.Bits()-1)&1<<i, pure && (lane == 0 || lane == t.Mask())
	}
	return signs, pure
}

// after returns a builder at the first place where v can be used.
func (l *lifter) after(v ir.Value) ir.Builder {
	next := l.Next(v)
	if l.Op(v) == ir.OpParam {
		next = l.Block(l.Entry()).First
	}
	for op := l.Op(next); op == ir.OpPhi || op == ir.OpResult || op == ir.OpLandingPad; op = l.Op(next) {
		next = l.Next(next)
	}
	return l.BuilderBefore(next)
}

// maskOf returns the signs of v's lanes in a mask register, for a user.
func (l *lifter) maskOf(v, user ir.Value) ir.Value {
	switch {
	case l.IsConstant(v):
		signs, _ := l.constantMask(v)
		return l.maskOfBits(l.Const(ir.I64, signs), l.Type(v).Lanes(), user)
	case l.Op(v) == opMaskToVector:
		return l.Arg(v, 0)
	case int(v) >= len(l.twins):
		return l.signsOf(v)
	case l.twins[v] != ir.NoValue && l.Op(l.twins[v]) != ir.OpInvalid:
	case !l.isNatural(v, 0):
		l.twins[v] = l.signsOf(v)
	case l.Op(v) == ir.OpPhi:
		l.liftPhi(v)
	default:
		l.twins[v] = l.follow(v)
	}
	return l.twins[v]
}

func (l *lifter) signsOf(v ir.Value) ir.Value {
	b, t := l.after(v), l.Type(v)
	if l.masksLanes(t) {
		return b.Emit(opCompareMask, maskType, uint64(ir.SLT), b.Emit(ir.OpBitcast, t.AsInt(), 0, v), l.Zero(t.AsInt()))
	}
	if widthOf(t) == w512 { // a mask register has no room for the lanes of the upper half
		v = b.Emit(ir.OpResize, filling(w256, t), 0, v)
	}
	return b.Emit(opBitsToMask, maskType, uint64(l.Type(v).Lanes()), b.Emit(ir.OpMoveMask, ir.I32, 0, v))
}

func (l *lifter) liftPhi(phi ir.Value) {
	b := l.BuilderBefore(phi)
	twin := b.Emit(ir.OpPhi, maskType, 0, make([]ir.Value, len(l.Args(phi)))...)
	l.twins[phi] = twin
	for i, edge := range l.Block(b.At).Preds {
		l.SetArg(twin, i, l.maskOf(l.Arg(phi, i), l.Terminator(edge.Block)))
	}
}

// follow puts before a natural vector the nodes that make its twin.
func (l *lifter) follow(v ir.Value) ir.Value {
	n, x := *l.Node(v), l.Arg(v, 0)
	b := l.BuilderBefore(v)
	switch n.Op {
	case opSpreadBits:
		return l.maskOfBits(x, n.Type.Lanes(), v)
	case ir.OpMaskCmp:
		return b.Emit(opCompareMask, maskType, n.Aux, x, l.Arg(v, 1))
	case ir.OpSExt, ir.OpResize:
		return l.maskOf(x, v)
	case ir.OpShuffle:
		runs, zeros := l.runsOf(v)
		return l.joinRuns(v, runs, zeros)
	case ir.OpNarrow, ir.OpNarrowSatS:
		lanes := l.Type(x).Lanes()
		return l.joinRuns(v, []run{{x, 0, 0, lanes}, {l.Arg(v, 1), 0, lanes, lanes}}[:2-bit(l.IsUndefined(l.Arg(v, 1)))], false)
	}
	if n.Op == ir.OpXor && l.Arg(v, 1) == l.SignedConst(n.Type, -1) {
		if l.Op(x) == ir.OpMaskCmp && l.HasOneUse(x) {
			return b.Emit(opCompareMask, maskType, uint64(l.Node(x).Pred().Inverse()), l.Arg(x, 0), l.Arg(x, 1))
		}
		return maskInstruction(&b, l.wholeMask(opKnotw), l.maskOf(x, v))
	}
	return b.Emit(n.Op, maskType, 0, l.maskOf(x, v), l.maskOf(l.Arg(v, 1), v))
}

func maskInstruction(b *ir.Builder, op mir.Opcode, args ...ir.Value) ir.Value {
	return b.Emit(firstInstructionOp+ir.Op(op), maskType, 0, args...)
}

// run is lanes of a shuffle that stay together.
type run struct {
	source          ir.Value
	from, to, count int
}

// runsOf returns the runs of a shuffle, and whether it also has lanes of zero.
func (l *lifter) runsOf(shuffle ir.Value) (runs []run, zeros bool) {
	indices := l.Indices(shuffle)
	for i, index := range indices {
		if index < 0 {
			continue
		}
		source, from := l.Arg(shuffle, int(index)/len(indices)), int(index)%len(indices)
		switch last := len(runs) - 1; {
		case l.IsUndefined(source):
		case l.IsZero(source):
			zeros = true
		case last >= 0 && runs[last].source == source && runs[last].from+runs[last].count == from && runs[last].to+runs[last].count == i:
			runs[last].count++
		default:
			runs = append(runs, run{source, from, i, 1})
		}
	}
	return runs, zeros
}

func (l *lifter) joinRuns(v ir.Value, runs []run, zeros bool) ir.Value {
	b := l.BuilderBefore(v)
	lowered := func(r run) ir.Value { return l.shiftMask(&b, l.maskOf(r.source, v), -r.from) }
	switch {
	case len(runs) == 0:
		return l.maskOfBits(l.Zero(ir.I64), 0, v)
	case len(runs) == 1 && !zeros:
		return l.shiftMask(&b, l.maskOf(runs[0].source, v), runs[0].to-runs[0].from)
	case !zeros && runs[0].to == 0 && runs[1].count <= runs[1].to && runs[1].to >= 8 && bits.OnesCount(uint(runs[1].to)) == 1:
		unpack := opKunpckbw + mir.Opcode(bits.TrailingZeros(uint(runs[1].to/8)))
		return maskInstruction(&b, unpack, lowered(runs[1]), lowered(runs[0]))
	}
	result := l.shiftMask(&b, l.cleaned(&b, lowered(runs[0]), runs[0].count), runs[0].to)
	if len(runs) == 1 {
		return result
	}
	second := lowered(runs[1])
	if zeros {
		second = l.cleaned(&b, second, runs[1].count)
	}
	return b.Emit(ir.OpOr, maskType, 0, result, l.shiftMask(&b, second, runs[1].to))
}

// shiftMask shifts a mask register up, or by a negative count down.
func (l *lifter) shiftMask(b *ir.Builder, k ir.Value, count int) ir.Value {
	if count == 0 {
		return k
	}
	op := l.wholeMask(either(count > 0, opKshiftlw, opKshiftrw))
	return b.Emit(firstInstructionOp+ir.Op(op), maskType, uint64(1+max(count, -count)), k)
}

// cleaned returns a mask with zeros above so many lanes.
func (l *lifter) cleaned(b *ir.Builder, k ir.Value, lanes int) ir.Value {
	if l.lanesSet(k, 0) <= lanes {
		return k
	}
	return l.shiftMask(b, l.shiftMask(b, k, l.maxMaskLanes()-lanes), lanes-l.maxMaskLanes())
}

// maskOfBits returns so many low bits of an integer in a mask register, for a user.
func (l *lifter) maskOfBits(x ir.Value, lanes int, user ir.Value) ir.Value {
	b, source, known := l.BuilderBefore(user), x, 64
	for range maxSumDepth {
		if op := l.Op(source); op == ir.OpMoveMask {
			l.liftMoveMask(source)
		} else if op == ir.OpZExt && l.Type(l.Arg(source, 0)) == ir.I32 || op == ir.OpTrunc {
			source, known = l.Arg(source, 0), min(known, 32)
		} else if kept := l.lowMaskOf(source); kept != 0 {
			source, known = l.Arg(source, 0), min(known, kept)
		}
	}
	switch {
	case l.Op(source) == opMaskToBits:
		k := l.Arg(source, 0)
		if known = min(known, int(l.Node(source).Aux)); known < lanes {
			return l.cleaned(&b, k, known)
		}
		return k
	case known >= lanes:
		x = source
	}
	if !l.IsConstant(x) {
		b = l.after(x) // which may be outside a loop
	} else if c, _ := l.ConstBits(x); ^c&ir.LowBits(lanes) == 0 && lanes > 0 {
		x = l.SignedConst(ir.I64, -1)
	}
	return b.Emit(opBitsToMask, maskType, uint64(lanes), x)
}

// lowMaskOf returns n if v keeps the low n bits of its first argument, or else 0.
func (l *lifter) lowMaskOf(v ir.Value) int {
	if l.Op(v) != ir.OpAnd {
		return 0
	}
	mask, ok := l.ConstBits(l.Arg(v, 1))
	return either(ok && mask&(mask+1) == 0, bits.Len64(mask), 0)
}
