package vectorize

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// emitter is the part of a [Vectorizer] that writes a vector loop.
type emitter struct {
	setUp *recurrence.Expander // inserts before the loop
	body  builder
	width int      // lanes
	done  ir.Value // trips before the loop
	index ir.Value // trips before the round in hand

	handovers []handover
	resumed   []ir.Value
	splats    []splat
	masks     []ir.Value // by position in the loop's Blocks
	indices   []int32
	changes   []int
	lastUses  []position
}

// splat is an invariant in every lane.
type splat struct {
	scalar, vector ir.Value
	bits           int
}

// newPhi adds a phi to the vector loop. The caller sets its second argument.
func (z *Vectorizer) newPhi(start ir.Value) ir.Value {
	b := z.builderBefore(z.F.Block(z.body.At).First)
	return b.Emit(ir.OpPhi, z.F.Type(start), 0, start, start)
}

func (z *Vectorizer) before() builder { return builder{z.setUp.Arithmetic, &z.indices} }

// lastLane returns the lane of the last trip of a round.
func (z *Vectorizer) lastLane() int {
	if z.isMirrored {
		return 0
	}
	return z.width - 1
}

// widenBody writes the vector form of each instruction, in order. One that needs a later load, by way of a
// carried phi, is left until its user asks for it.
func (z *Vectorizer) widenBody() {
	f := z.F
	z.splats, z.masks = z.splats[:0], ir.Cleared(z.masks, len(z.l.Blocks))
	for i := range z.instrs {
		z.instrs[i].vectors = [4]ir.Value{}
	}
	for i := range z.streams {
		z.streams[i].start = ir.NoValue
	}
	for i := range z.instrs {
		switch in := &z.instrs[i]; {
		case in.role == accessed && z.accesses[in.index].place == position(i):
			z.widenAccess(in)
		case in.needed && in.role != accessed && in.ready <= position(i) && !isResize(f, in.v):
			z.own(in)
		}
	}
	for _, r := range z.reductions {
		f.SetArg(z.whole(r.phi), 1, z.whole(r.next))
	}
	for _, h := range z.handovers {
		z.whole(h.v)
	}
}

// whole returns the vector of a value in its own type.
func (z *Vectorizer) whole(v ir.Value) ir.Value { return z.vector(v, z.F.Type(v).Bits()) }

// vector returns the vector of a value. That of an integer has lanes of the given width, no more than its own.
func (z *Vectorizer) vector(v ir.Value, bits int) ir.Value {
	f, in := z.F, z.varying(v)
	switch {
	case in == nil:
		return z.splatOf(v, bits)
	case !isInteger(f.Type(v)):
		return z.own(in)
	}
	if known := in.vectors[widthIndex(bits)]; known != ir.NoValue {
		return known
	}
	var x ir.Value
	op := f.Op(v)
	if isResize(f, v) {
		x = z.vector(f.Arg(v, 0), min(bits, f.Type(f.Arg(v, 0)).Bits()))
	} else {
		x, op = z.own(in), extension(in)
	}
	in.vectors[widthIndex(bits)] = z.body.Resize(op, x, ir.Vector(z.width, ir.Int(bits)))
	return in.vectors[widthIndex(bits)]
}

func (z *Vectorizer) splatOf(v ir.Value, bits int) ir.Value {
	if !isInteger(z.F.Type(v)) {
		bits = 0
	}
	if i := slices.IndexFunc(z.splats, func(s splat) bool { return s.scalar == v && s.bits == bits }); i >= 0 {
		return z.splats[i].vector
	}
	b, x := z.before(), z.setUp.Invariant(v)
	if bits != 0 {
		x = b.Convert(x, recurrence.Unsigned, ir.Int(bits))
	}
	z.splats = append(z.splats, splat{v, b.splat(x, z.width), bits})
	return z.splats[len(z.splats)-1].vector
}

// own returns the vector of an instruction in the lanes that it works in.
func (z *Vectorizer) own(in *instr) ir.Value {
	slot := &in.vectors[widthIndex(in.bits)]
	if *slot == ir.NoValue {
		switch in.role {
		case counter:
			*slot = z.widenCounter(in)
		case reduced:
			b := z.before()
			*slot = z.newPhi(z.reductions[in.index].spread(&b, z.handoverOf(in.v).value, z.width))
		case carried:
			*slot = z.widenCarried(in)
		case blended:
			*slot = z.blend(in)
		default:
			*slot = z.widenOperation(in)
		}
	}
	return *slot
}

func (z *Vectorizer) handoverOf(phi ir.Value) *handover {
	return &z.handovers[slices.IndexFunc(z.handovers, func(h handover) bool { return h.v == phi })]
}

func (z *Vectorizer) widenCounter(in *instr) ir.Value {
	f, b := z.F, z.before()
	start, step := z.counterAfter(in.v, z.done), z.stepOf(in.v)
	if f.Type(in.v).IsInt() {
		t := ir.Int(min(in.bits, f.Type(in.v).Bits()))
		start, step = b.Convert(start, recurrence.Unsigned, t), b.Convert(step, recurrence.Unsigned, t)
	}
	add := func(b *builder, x, y ir.Value) ir.Value {
		if f.Type(x).IsPtr() {
			return b.PtrAdd(x, y)
		}
		return b.Apply(ir.OpAdd, x, y)
	}
	steps := b.steps(step, z.width)
	if z.isMirrored {
		steps = b.reverse(steps)
	}
	phi := z.newPhi(add(&b, b.splat(start, z.width), steps))
	end := z.builderBefore(f.Terminator(z.body.At))
	next := add(&end, phi, b.splat(b.Scale(step, int64(z.width)), z.width))
	f.SetArg(phi, 1, next)
	if z.body.Before == f.Terminator(z.body.At) {
		z.body.Before = next // the old value is dead by then, so both can have one register
	}
	return phi
}

// widenCarried shifts the lanes of what a phi takes round the loop by one.
func (z *Vectorizer) widenCarried(in *instr) ir.Value {
	f, b := z.F, z.before()
	now := z.whole(f.Arg(in.v, z.l.Back))
	earlier := z.newPhi(b.insert(f.Poison(f.Type(now)), z.handoverOf(in.v).value, z.width-1))
	f.SetArg(earlier, 1, now)
	return z.body.shuffle(earlier, now, z.width, func(lane int) int { return z.width - 1 + lane })
}

func (z *Vectorizer) blend(in *instr) ir.Value {
	f := z.F
	preds := f.Block(f.Node(in.v).Block).Preds
	last := max(slices.IndexFunc(preds, z.isOtherwise), 0) // its mask would cost a negation
	result := z.vector(f.Arg(in.v, last), in.bits)
	for i, e := range preds {
		if i != last {
			result = z.body.Select(z.edgeMask(e), z.vector(f.Arg(in.v, i), in.bits), result)
		}
	}
	return result
}

// edgeMask returns the lanes that take an edge, or NoValue for all. The condition of a lane that does not
// get as far may be poison, so it is selected rather than combined.
func (z *Vectorizer) edgeMask(e ir.Edge) ir.Value {
	f, mask := z.F, z.blockMask(e.Block)
	if !z.branches(e.Block) {
		return mask
	}
	condition := z.testFor(e)
	if z.isOtherwise(e) {
		condition = z.body.Apply(ir.OpXor, condition, f.Const(f.Type(condition), 1))
	}
	if mask == ir.NoValue {
		return condition
	}
	return z.body.Select(mask, condition, f.Zero(f.Type(mask)))
}

// isOtherwise reports whether an edge is taken when its block's test fails, or none of its cases match.
func (z *Vectorizer) isOtherwise(e ir.Edge) bool {
	return z.branches(e.Block) && (e.Index == 0) == (z.F.Op(z.F.Terminator(e.Block)) == ir.OpSwitch)
}

// testFor returns the lanes that pass the test that decides an edge. For a switch's default, that is any case.
func (z *Vectorizer) testFor(e ir.Edge) ir.Value {
	f, last := z.F, z.F.Terminator(e.Block)
	x := z.whole(f.Arg(last, 0))
	if f.Op(last) == ir.OpCondBr {
		return x
	}
	matches := f.Zero(ir.Vector(z.width, ir.I1))
	for i := 1; i < len(f.Args(last)); i++ {
		if e.Index == 0 || int(e.Index) == i {
			matches = z.body.Apply(ir.OpOr, z.body.Compare(ir.EQ, x, z.whole(f.Arg(last, i))), matches)
		}
	}
	return matches
}

// blockMask returns the lanes that run a block, or NoValue for all.
func (z *Vectorizer) blockMask(b ir.Block) ir.Value {
	slot := &z.masks[slices.Index(z.l.Blocks, b)]
	if *slot != ir.NoValue || z.RunsAlways(z.l, b) {
		return *slot
	}
	for i, e := range z.F.Block(b).Preds {
		if mask := z.edgeMask(e); i == 0 {
			*slot = mask
		} else {
			*slot = z.body.Apply(ir.OpOr, *slot, mask)
		}
	}
	return *slot
}

// opcodeOf returns the operation that does an instruction's work in its lanes.
func (z *Vectorizer) opcodeOf(in *instr) ir.Op {
	if in.isUnsigned {
		return z.F.Op(in.v).Unsigned()
	}
	return z.F.Op(in.v)
}

// conversionOf returns the cheapest conversion to floats that is right for an instruction's operand.
func (z *Vectorizer) conversionOf(in *instr) ir.Op {
	if x := z.F.Arg(in.v, 0); isInteger(z.F.Type(x)) && z.valuesOf(x).IsNonNegative() && fit(z.valuesOf(x), recurrence.Signed) <= in.bits {
		return ir.OpSIToFP
	}
	return z.F.Op(in.v)
}

func (z *Vectorizer) widenOperation(in *instr) ir.Value {
	f := z.F
	n := *f.Node(in.v)
	args := make([]ir.Value, 0, 8)
	for i, arg := range f.Args(in.v) {
		if n.Op == ir.OpGEP && i > 0 && f.IsConstant(arg) { // a field's number must stay a scalar
			args = append(args, arg)
		} else if in.inReduction && i > 0 && arg == z.reductions[in.index].chosen {
			args = append(args, f.SignedConst(ir.Vector(z.width, n.Type), -1))
		} else {
			args = append(args, z.vector(arg, z.operandWidth(in, arg)))
		}
	}
	op, t := z.opcodeOf(in), n.Type
	switch {
	case op == ir.OpSIToFP || op == ir.OpUIToFP:
		op = z.conversionOf(in)
	case op == ir.OpICmp && in.isUnsigned:
		n.Aux = uint64(n.Pred().Unsigned())
	case isInteger(t):
		t = ir.Int(in.bits)
	}
	z.body.Origin = n.Origin
	v := z.body.Emit(op, ir.Vector(z.width, t), n.Aux, args...)
	// An integer's high bits may differ from the scalar's, and the partial results of a reduction do.
	f.Node(v).Flags = n.Flags & ir.FastMath
	if in.inReduction && extremumOf(f, in.v) == ir.OpInvalid {
		f.Node(v).Flags &^= ir.PoisonFlags
	}
	return v
}

// addressOf returns the address of an access in one lane of the round in hand.
func (z *Vectorizer) addressOf(a *access, lane int) ir.Value {
	f, b, s := z.F, &z.body, &z.streams[a.stream]
	start := z.startOf(z.setUp, s)
	if !s.Step.IsConstant() {
		return b.AddScaled(start, 1, b.Add(b.Multiply(b.Add(z.index, f.Const(ir.I64, uint64(lane))), s.step), f.SignedConst(ir.I64, a.offset)))
	}
	return b.AddScaled(b.AddScaled(start, s.Step.Constant, z.index), 1, f.SignedConst(ir.I64, a.offset+s.Step.Constant*int64(lane)))
}

func (z *Vectorizer) widenAccess(in *instr) {
	f, b, a := z.F, &z.body, &z.accesses[in.index]
	if !in.needed && a.pattern != woven {
		return
	}
	align, t := f.Node(in.v).Mem().Align(), ir.Vector(z.width, a.t)
	if z.isConditional(in.v) { // the promise held only where the access was made
		align = 0
	}
	var x ir.Value
	if a.isStore && a.pattern != woven {
		x = z.whole(f.Arg(in.v, 0))
	}
	b.Origin = f.Node(in.v).Origin
	switch a.pattern {
	case forward, backward:
		x = z.accessWhole(a, x, align)
	case woven:
		z.accessRecords(a)
		return
	case uniform:
		if slices.ContainsFunc(z.reductions, func(r reduction) bool { return r.store == a.v }) {
			return // it waits for the result
		} else if a.isStore {
			b.Store(b.extract(x, z.lastLane()), z.addressOf(a, 0), align)
		} else { // nothing in the loop writes it
			before := z.before()
			address := before.AddScaled(z.startOf(z.setUp, &z.streams[a.stream]), 1, f.SignedConst(ir.I64, a.offset))
			x = before.splat(before.Load(a.t, address, align), z.width)
		}
	default:
		if !a.isStore {
			x = f.Poison(t)
		}
		for lane := range z.width {
			if a.isStore {
				b.Store(b.extract(x, lane), z.addressOf(a, lane), align)
			} else if a.pattern == strided {
				x = b.insert(x, b.Load(a.t, z.addressOf(a, lane), align), lane)
			} else {
				x = b.insert(x, b.Load(a.t, b.extract(z.whole(f.Arg(in.v, 0)), lane), align), lane)
			}
		}
	}
	in.vectors[widthIndex(in.bits)] = x
}

// accessWhole stores x to consecutive elements, or loads from them.
func (z *Vectorizer) accessWhole(a *access, x ir.Value, align ir.Align) ir.Value {
	f, b, t := z.F, &z.body, ir.Vector(z.width, a.t)
	inOrder, lowest := func(x ir.Value) ir.Value { return x }, 0
	if a.pattern == backward {
		lowest = z.width - 1
		if !z.isMirrored {
			inOrder = b.reverse
		}
	}
	address := z.addressOf(a, lowest)
	switch {
	case !a.isMasked && a.isStore:
		return b.Store(inOrder(x), address, align)
	case !a.isMasked:
		return inOrder(b.Load(t, address, align))
	}
	mask := inOrder(z.blockMask(f.Node(a.v).Block))
	if a.isStore {
		x = intrinsic.Emit(&b.Builder, "masked.store", ir.Void, inOrder(x), address, mask)
		f.Call(x).Args[1].SetAlign(align)
		return x
	}
	x = intrinsic.Emit(&b.Builder, "masked.load", t, address, mask, f.Poison(t))
	f.Call(x).Args[0].SetAlign(align)
	return inOrder(x)
}

// accessRecords loads or stores all the fields of some records.
func (z *Vectorizer) accessRecords(a *access) {
	f, b, leader, count := z.F, &z.body, &z.accesses[a.leader], z.fieldsOf(a)
	align, address := f.Node(leader.v).Mem().Align(), z.addressOf(leader, 0)
	var fields [maxFields]ir.Value
	records := ir.NoValue
	for i := range z.accesses {
		member := &z.accesses[i]
		in := z.at(member.v)
		switch field := z.fieldOf(member); {
		case member.pattern != woven || member.leader != a.leader || !in.needed:
		case a.isStore:
			fields[field] = z.whole(f.Arg(member.v, 0))
		default:
			if records == ir.NoValue {
				records = b.Load(ir.Vector(count*z.width, a.t), address, align)
			}
			in.vectors[widthIndex(in.bits)] = b.shuffle(records, ir.NoValue, z.width, func(lane int) int { return lane*count + field })
		}
	}
	if a.isStore {
		b.Store(b.weave(fields[:count]), address, align)
	}
}
