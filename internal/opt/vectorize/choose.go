package vectorize

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
)

// Costs and limits that do not depend on the target.
const (
	maxLanes = 128

	overhead    cost.Cost = 2  // of going round a loop
	branchCost  cost.Cost = 2  // of a branch within a trip, which may be mispredicted
	stallCost   cost.Cost = 16 // of a load that spans two recent stores
	checkCost   cost.Cost = 4
	shortBody   cost.Cost = 24 // a longer one keeps the processor busy without interleaving
	minTailGain           = 32 // lanes from which a second, narrower loop pays
)

// chooseLanes finds the number of lanes at which a trip costs least, and then interleaves.
func (z *Vectorizer) chooseLanes() obstacle {
	z.wantWidths()
	trips := uint64(maxLanes * maxLanes)
	if z.trips.Max < trips {
		trips = z.trips.Max
		if !z.needsTail {
			trips++
		}
	}
	limit, isWanted := min(z.safe, int(trips)), z.hints.Vectorize == nest.Wanted
	scalar, best := z.scalarCost(), cost.Prohibitive
	z.lanes, z.tailLanes = 1, 0
	for lanes := 2; lanes <= min(limit, z.Model.VectorBits/z.narrowest()); lanes *= 2 {
		if total := z.vectorCost(lanes); total < cost.Prohibitive && isClearlyLess(total, lanes, best, z.lanes) {
			z.lanes, best = lanes, total
		}
	}
	if asked := z.hints.Lanes; asked > 1 && asked <= limit && bits.OnesCount(uint(asked)) == 1 && z.vectorCost(asked) < cost.Prohibitive {
		z.lanes = asked
	}
	_, isConstant := z.trips.Constant()
	setUp := checkCost * cost.Cost(z.conditions()+len(z.reductions))
	switch rounds, left := cost.Cost(trips)/cost.Cost(z.lanes), cost.Cost(trips)%cost.Cost(z.lanes); {
	case limit < 2:
		return "it makes too few trips"
	case z.lanes == 1:
		return "the target has no masked accesses of that type"
	case isWanted:
	case !isClearlyLess(best, z.lanes, scalar, 1):
		return "vectors would be no faster"
	case z.fillsRegisters() && (z.conditions() == 0 || !isClearlyLess(2*best, z.lanes, scalar, 1)): // SLP cannot test for overlap
		return "each trip fills whole registers as it is"
	case setUp+rounds*best+left*scalar >= cost.Cost(trips)*scalar || !isConstant && trips < 16:
		return "it makes too few trips"
	case z.WeighsSize() && (!isConstant || z.needsTail || (z.trips.Max+1)%uint64(z.lanes) != 0 || z.conditions() > 0):
		return "the function asks for small code, and the scalar loop would have to stay"
	}
	base := z.lanes
	z.interleave(best, limit, isConstant)
	if z.lanes >= minTailGain && !z.WeighsSize() && z.hints.Lanes == 0 {
		z.tailLanes = min(base, z.lanes/4)
		if left := (z.trips.Max + 1) % uint64(z.lanes); isConstant && !z.needsTail && left < uint64(z.tailLanes) ||
			z.vectorCost(z.tailLanes) >= scalar*cost.Cost(z.tailLanes) {
			z.tailLanes = 0
		}
	}
	return ""
}

// isClearlyLess compares the costs of a trip in two loops. Longer code must gain a little to be worth its size.
func isClearlyLess(ours cost.Cost, ourLanes int, theirs cost.Cost, theirLanes int) bool {
	return 8*ours*cost.Cost(theirLanes) < 7*theirs*cost.Cost(ourLanes)
}

// fillsRegisters reports whether each trip stores a record of whole registers, which SLP needs no shuffles for.
func (z *Vectorizer) fillsRegisters() bool {
	return slices.ContainsFunc(z.accesses, func(a access) bool {
		return a.isStore && a.pattern == woven && 8*z.streams[a.stream].Step.Constant%int64(z.Model.VectorBits) == 0
	})
}

// interleave doubles the lanes while the body is short, or a reduction's latency holds it up, and registers last.
func (z *Vectorizer) interleave(body cost.Cost, limit int, isConstant bool) {
	if asked := z.hints.Interleave; asked > 0 {
		for factor := 2; factor <= asked && 2*z.lanes <= limit; factor *= 2 {
			z.lanes *= 2
		}
		return
	}
	if len(z.reductions) > 0 {
		body /= 2
	}
	most := z.Model.Interleave
	if isConstant && !z.needsTail && (z.trips.Max+1)%uint64(2*most*z.lanes) == 0 && 2*body <= shortBody { // nothing will be left over
		most *= 2
	}
	for factor := 2; factor <= most && !z.WeighsSize() && z.hints.Unroll != nest.Forbidden; factor *= 2 {
		lanes := 2 * z.lanes
		leavesMore := isConstant && z.trips.Max < uint64(16*lanes) && (z.trips.Max+1)%uint64(lanes) >= uint64(z.lanes) && lanes < minTailGain
		if body*cost.Cost(factor/2) > shortBody || lanes > limit || leavesMore || z.stalls(lanes) || z.pressure(lanes) > z.Model.VectorRegisters {
			return
		}
		z.lanes = lanes
	}
}

// narrowest returns the width of the narrowest lanes.
func (z *Vectorizer) narrowest() int {
	width := 64
	for i := range z.instrs {
		if in := &z.instrs[i]; in.needed && (in.role == accessed || in.role == reduced) {
			width = min(width, in.bits)
		}
	}
	return width
}

// wantWidths notes the widths at which the users of each integer take it.
func (z *Vectorizer) wantWidths() {
	f := z.F
	for i := len(z.instrs) - 1; i >= 0; i-- {
		if in := &z.instrs[i]; in.needed && !isResize(f, in.v) {
			for operand := range z.operands(in) {
				z.want(operand, z.operandWidth(in, operand))
			}
		}
	}
}

func (z *Vectorizer) want(v ir.Value, width int) {
	if in := z.varying(v); in != nil && isInteger(z.F.Type(v)) {
		in.wanted |= widths(width / 8)
		if isResize(z.F, v) {
			z.want(z.F.Arg(v, 0), min(width, z.F.Type(z.F.Arg(v, 0)).Bits()))
		}
	}
}

func (z *Vectorizer) lastOperand(v ir.Value) cost.Operands {
	switch args := z.F.Args(v); {
	case len(args) == 0 || z.varying(args[len(args)-1]) != nil:
		return cost.Varied
	case z.F.Op(args[len(args)-1]) == ir.OpConst:
		return cost.Constant
	}
	return cost.Uniform
}

func (z *Vectorizer) scalarCost() cost.Cost {
	f := z.F
	twice := 2 * overhead // a conditional instruction counts half
	for i := range z.instrs {
		in := &z.instrs[i]
		op := f.Op(in.v)
		isFolded := op == ir.OpGEP || (op == ir.OpZExt || op == ir.OpSExt) && f.Op(f.Arg(in.v, 0)) == ir.OpLoad
		if price := z.Model.Scalar(op, z.lastOperand(in.v)); !in.needed || isFolded {
			continue
		} else if z.isConditional(in.v) {
			twice += price
		} else {
			twice += 2 * price
		}
	}
	for _, b := range z.l.Blocks {
		if z.branches(b) {
			twice += 2 * branchCost * cost.Cost(bits.Len(uint(len(f.Block(b).Succs)-1)))
		}
	}
	return twice/2 + cost.Cost(len(z.l.Exits)-1)
}

// vectorCost returns the cost of one round of a vector loop.
func (z *Vectorizer) vectorCost(lanes int) cost.Cost {
	total := overhead + 2*cost.Cost(max(z.pressure(lanes)-z.Model.VectorRegisters, 0))
	if z.stalls(lanes) {
		total += stallCost
	}
	for i := range z.instrs {
		if in := &z.instrs[i]; in.needed {
			total += z.costOf(in, lanes) + z.conversionCost(in, lanes)
		}
	}
	for _, b := range z.l.Blocks {
		if last := z.F.Terminator(b); z.F.Op(last) == ir.OpSwitch {
			compared := ir.Vector(lanes, ir.Int(roundWidth(z.F.Type(z.F.Arg(last, 0)).Bits())))
			total += cost.Cost(len(z.F.Args(last))-1) * z.Model.Vector(ir.OpICmp, compared, cost.Constant)
		}
	}
	return total
}

// stalls reports whether a load would straddle stores that have not yet left the processor's buffer.
func (z *Vectorizer) stalls(lanes int) bool {
	return z.feeds%min(lanes, z.Model.VectorBits/z.narrowest()) != 0 && z.feeds < 8*lanes
}

// conversionCost is that of giving an integer to its users at other widths.
func (z *Vectorizer) conversionCost(in *instr, lanes int) (total cost.Cost) {
	f, from := z.F, in.bits
	if isResize(f, in.v) {
		from = f.Type(f.Arg(in.v, 0)).Bits()
	}
	for width := 8; width <= 64; width *= 2 {
		if in.wanted&widths(width/8) != 0 && (width > from || !isResize(f, in.v)) {
			total += z.Model.Cast(ir.OpZExt, ir.Vector(lanes, ir.Int(from)), ir.Vector(lanes, ir.Int(width)))
		}
	}
	return total
}

// workType returns the vector type in which an instruction works.
func (z *Vectorizer) workType(in *instr, lanes int) ir.Type {
	t := z.F.Type(in.v)
	if op := z.F.Op(in.v); op == ir.OpFCmp || op == ir.OpStore {
		t = z.F.Type(z.F.Arg(in.v, 0))
	}
	if !t.IsFloat() {
		t = ir.Int(in.bits)
	}
	return ir.Vector(lanes, t)
}

func (z *Vectorizer) costOf(in *instr, lanes int) cost.Cost {
	f, m, t := z.F, &z.Model, z.workType(in, lanes)
	op, args, registers := f.Op(in.v), f.Args(in.v), cost.Cost(z.Model.RegistersFor(t))
	switch in.role {
	case reduced:
		return 0
	case counter:
		return registers
	case carried:
		return 2 * registers
	case blended:
		return cost.Cost(len(args)-1)*(m.Vector(ir.OpSelect, t, cost.Varied)+z.maskCost(in, lanes)) + cost.Cost(len(args)-2)*registers
	case accessed:
		return z.accessCost(in, t)
	}
	switch from := f.Type(args[0]); {
	case isResize(f, in.v), op == ir.OpFreeze, op == ir.OpBitcast, op == ir.OpPtrToInt, op == ir.OpIntToPtr:
		return 0
	case op == ir.OpGEP:
		return z.addressCost(in, t)
	case op == ir.OpSelect && f.Type(in.v) != ir.I1:
		return m.Vector(op, t, cost.Varied) + z.maskCost(in, lanes)
	case from == ir.I1 || f.Type(in.v) == ir.I1 && op != ir.OpICmp && op != ir.OpFCmp:
		return registers + z.maskCost(in, lanes)
	case op == ir.OpSIToFP || op == ir.OpUIToFP:
		return m.Cast(z.conversionOf(in), ir.Vector(lanes, ir.Int(in.bits)), t)
	case op.IsCast() || op == ir.OpFPToSISat || op == ir.OpFPToUISat:
		return m.Cast(op, ir.Vector(lanes, from), t)
	case op == ir.OpMul && in.bits == 64 && min(z.fitOfOperands(in, recurrence.Signed), z.fitOfOperands(in, recurrence.Unsigned)) <= 32:
		return m.Vector(op, ir.Vector(2*lanes, ir.I32), cost.Varied) // both CPUs multiply halves into whole lanes
	}
	return m.Vector(z.opcodeOf(in), t, z.lastOperand(in.v))
}

// maskCost is that of fitting the masks that an instruction takes to its own lanes.
func (z *Vectorizer) maskCost(in *instr, lanes int) (total cost.Cost) {
	for operand := range z.operands(in) {
		if mask := z.varying(operand); mask != nil && z.F.Type(operand) == ir.I1 {
			total = max(total, z.Model.Cast(ir.OpSExt, z.workType(mask, lanes).AsInt(), z.workType(in, lanes).AsInt()))
		}
	}
	return total
}

func (z *Vectorizer) addressCost(in *instr, t ir.Type) (total cost.Cost) {
	for index, bytes := range alias.Terms(z.F, in.v) {
		total += z.Model.Vector(ir.OpAdd, t, cost.Varied)
		if index != ir.NoValue && bytes&(bytes-1) != 0 {
			total += z.Model.Vector(ir.OpMul, t, cost.Constant)
		} else if index != ir.NoValue && bytes > 1 {
			total += z.Model.Vector(ir.OpShl, t, cost.Constant)
		}
	}
	return total
}

func (z *Vectorizer) accessCost(in *instr, t ir.Type) cost.Cost {
	m, a, op := &z.Model, &z.accesses[in.index], z.F.Op(in.v)
	whole, oneByOne := cost.Cost(m.RegistersFor(t)), cost.Cost(t.Lanes())+z.Model.Lanewise(t)
	if a.isMasked {
		whole = m.Vector(op, t, cost.Varied) + z.maskCost(in, t.Lanes())
	}
	switch a.pattern {
	case uniform:
		if a.isStore {
			return 2
		}
		return 0
	case backward:
		if z.isMirrored {
			return whole
		}
		return whole + m.Vector(ir.OpShuffle, t, cost.Varied)
	case woven:
		if z.positions[in.v] != a.place {
			return 0
		}
		return m.Weave(op, t, z.fieldsOf(a))
	case strided:
		return oneByOne
	case indexed:
		return oneByOne + z.Model.Lanewise(t.WithElem(ir.I64))
	}
	return whole
}

// pressure estimates the most vector registers that are in use at once.
func (z *Vectorizer) pressure(lanes int) (most int) {
	f := z.F
	z.changes, z.splats = ir.Cleared(z.changes, len(z.instrs)+1), z.splats[:0]
	z.lastUses = ir.Cleared(z.lastUses, len(z.instrs))
	for i := len(z.instrs) - 1; i >= 0; i-- {
		in := &z.instrs[i]
		if !in.needed {
			continue
		}
		end := max(z.lastUses[i], position(i))
		if in.role == counter || in.role == carried {
			end = position(len(z.instrs))
		}
		for operand := range z.operands(in) {
			if z.varying(operand) != nil {
				z.lastUses[z.positions[operand]] = max(z.lastUses[z.positions[operand]], position(i))
			} else if !f.IsConstant(operand) && !slices.ContainsFunc(z.splats, func(s splat) bool { return s.scalar == operand }) {
				z.splats = append(z.splats, splat{scalar: operand})
			}
		}
		if in.inReduction && end == position(i) {
			end = position(len(z.instrs))
		}
		if in.role == accessed && z.accesses[in.index].pattern == uniform {
			z.changes[0]++
		} else if f.Type(in.v) != ir.Void {
			registers := z.Model.RegistersFor(z.workType(in, lanes))
			z.changes[i] += registers
			z.changes[end] -= registers
		}
	}
	live := len(z.splats)
	for _, change := range z.changes {
		live += change
		most = max(most, live)
	}
	return most
}
