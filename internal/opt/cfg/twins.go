package cfg

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on the search for twins.
const (
	maxSunkArms     = 8  // blocks whose last instructions are compared
	maxTwinDistance = 12 // instructions from the start or the end of a block
	maxAddressDepth = 4  // of the arithmetic that each arm repeats for a store
)

// canMove reports whether an instruction may be united with its twin in another block.
func (p *Pass) canMove(v ir.Value) bool {
	op := p.Op(v)
	return v != ir.NoValue && op != ir.OpPhi && op != ir.OpAlloca && !op.IsPad() && !op.IsTerminator() && edit.CanCopy(p.Func, v)
}

// hoistTwins moves the instructions with which both arms of b's branch begin to before it.
func (p *Pass) hoistTwins(b ir.Block) (changed bool) {
	then, otherwise, branch := p.Block(p.Succ(b, 0)), p.Block(p.Succ(b, 1)), p.Terminator(b)
	if len(then.Preds) != 1 || len(otherwise.Preds) != 1 || then.Taken+otherwise.Taken != 0 {
		return false
	}
	for {
		v, w := then.First, otherwise.First
		if !p.canMove(v) || !p.CanMerge(v, w) || !slices.Equal(p.Args(v), p.Args(w)) || p.endsBadly(v) != p.endsBadly(w) ||
			!p.Control.Allow(hoistTwins, p.Func, v) {
			return changed
		}
		p.Unite(v, w)
		p.moveBefore(v, branch)
		edit.Replace(p.Func, w, v)
		changed = true
	}
}

// hoistComputations moves before b's branch the arithmetic that both its arms do early on, in whatever order.
func (p *Pass) hoistComputations(b ir.Block) (changed bool) {
	then, otherwise := p.Succ(b, 0), p.Succ(b, 1)
	if len(p.Block(then).Preds) != 1 || len(p.Block(otherwise).Preds) != 1 {
		return false
	}
	isLocal := func(v ir.Value) bool { return p.Node(v).Block == then }
	for v, steps := p.Block(then).First, 0; v != p.Terminator(then) && steps < maxTwinDistance; steps++ {
		next := p.Next(v)
		if p.Op(v).IsPure() && p.IsSpeculatable(v) && !slices.ContainsFunc(p.Args(v), isLocal) {
			if twin := p.twinIn(otherwise, v); twin != ir.NoValue && p.Control.Allow(hoistTwins, p.Func, v) {
				p.Unite(v, twin)
				p.moveBefore(v, p.Terminator(b))
				edit.Replace(p.Func, twin, v)
				changed = true
			}
		}
		v = next
	}
	return changed
}

func (p *Pass) twinIn(b ir.Block, v ir.Value) ir.Value {
	for w, steps := p.Block(b).First, 0; w != ir.NoValue && steps < maxTwinDistance; w, steps = p.Next(w), steps+1 {
		if p.CanMerge(v, w) && slices.Equal(p.Args(v), p.Args(w)) {
			return w
		}
	}
	return ir.NoValue
}

// sinkOverwritten makes one store in b of `*p = x; if (c) *p = y`, so that the branch can become a select.
func (p *Pass) sinkOverwritten(b ir.Block) bool {
	preds := p.Block(b).Preds
	if len(preds) != 2 || p.IsHeader(b) {
		return false
	}
	for i, e := range preds {
		arm, top := p.Block(e.Block), preds[1-i].Block
		if len(arm.Preds) != 1 || arm.Preds[0].Block != top || p.Op(arm.Last) != ir.OpBr || p.Op(p.Terminator(top)) != ir.OpCondBr {
			continue
		}
		var stores [2]ir.Value
		stores[i], stores[1-i] = p.effectBefore(arm.Last), p.effectBefore(p.Terminator(top))
		later, earlier := stores[i], stores[1-i]
		if p.Op(later) == ir.OpStore && p.IsSimpleAccess(later) && p.CanMerge(later, earlier) && p.Arg(later, 1) == p.Arg(earlier, 1) &&
			p.Type(p.Arg(later, 0)) == p.Type(p.Arg(earlier, 0)) && p.effectBefore(later) == ir.NoValue && p.Control.Allow(sinkTwins, p.Func, later) {
			p.sink(b, stores[:], 0)
			return true
		}
	}
	return false
}

// effectBefore returns the nearest instruction above v that is not pure, or NoValue if the block has none. It returns v if that is far.
func (p *Pass) effectBefore(v ir.Value) ir.Value {
	for at, steps := p.Prev(v), 0; steps < maxTwinDistance; at, steps = p.Prev(at), steps+1 {
		if at == ir.NoValue || !p.Op(at).IsPure() {
			return at
		}
	}
	return v
}

func (p *Pass) endsBadly(v ir.Value) bool { return p.Op(p.Next(v)) == ir.OpUnreachable }

// sinkTwins moves into b the instructions with which all its predecessors end, if they differ in at most one argument.
func (p *Pass) sinkTwins(b ir.Block) (changed bool) {
	preds := p.Block(b).Preds
	if len(preds) < 2 || len(preds) > maxSunkArms || p.IsHeader(b) ||
		slices.ContainsFunc(preds, func(e ir.Edge) bool { return p.Op(p.Terminator(e.Block)) != ir.OpBr }) {
		return false
	}
	for {
		p.work = p.work[:0]
		for _, e := range preds {
			p.work = append(p.work, p.Prev(p.Terminator(e.Block)))
		}
		differing, ok := p.compareTwins(b, p.work)
		if !ok || !p.Control.Allow(sinkTwins, p.Func, p.work[0]) {
			return changed
		}
		p.sink(b, p.work, differing)
		changed = true
	}
}

// compareTwins returns the position of the one argument in which some instructions differ, or -1.
func (p *Pass) compareTwins(b ir.Block, twins []ir.Value) (differing int, ok bool) {
	first := twins[0]
	if !p.canMove(first) || p.NumUses(first) > 1 {
		return 0, false
	}
	user := p.FirstUser(first)
	if user != ir.NoValue && (p.Op(user) != ir.OpPhi || p.Node(user).Block != b || !slices.Equal(p.Args(user), twins)) {
		return 0, false
	}
	if slices.ContainsFunc(twins[1:], func(twin ir.Value) bool { return !p.CanMerge(first, twin) || p.NumUses(twin) != p.NumUses(first) }) {
		return 0, false
	}
	differing = -1
	for i, own := range p.Args(first) {
		args := p.column(twins, i)
		if args.areEqual() || p.Op(first) == ir.OpStore && i == 1 && p.computeAlike(args, maxAddressDepth) {
			continue
		}
		isUnfit := func(arg ir.Value) bool { return p.Type(arg) != p.Type(own) || p.isFixed(first, arg) }
		if differing >= 0 || !p.mayVary(first, i) || slices.ContainsFunc(args[:], isUnfit) {
			return 0, false
		}
		differing = i
	}
	return differing, true
}

// column is one argument of each twin. The last is repeated to fill it.
type column [maxSunkArms]ir.Value

func (p *Pass) column(twins []ir.Value, i int) (args column) {
	for arm := range args {
		args[arm] = p.Arg(twins[min(arm, len(twins)-1)], i)
	}
	return args
}

func (c column) areEqual() bool { return slices.Min(c[:]) == slices.Max(c[:]) }

// computeAlike reports whether some values are the same arithmetic on the same operands.
func (p *Pass) computeAlike(values column, depth int) bool {
	if values.areEqual() {
		return true
	}
	first := values[0]
	if op := p.Op(first); depth == 0 || op != ir.OpGEP && !op.IsCast() && !op.IsBinary() ||
		slices.ContainsFunc(values[:], func(v ir.Value) bool { return p.IsConstant(v) || !p.CanMerge(first, v) }) {
		return false
	}
	for i := range p.Args(first) {
		if !p.computeAlike(p.column(values[:], i), depth-1) {
			return false
		}
	}
	return true
}

// computeOnce repeats the arithmetic of values that [Pass.computeAlike] accepts.
func (p *Pass) computeOnce(builder *ir.Builder, values column) ir.Value {
	if values.areEqual() {
		return values[0]
	}
	n := *p.Node(values[0])
	args := make([]ir.Value, len(p.Args(values[0])))
	for i := range args {
		args[i] = p.computeOnce(builder, p.column(values[:], i))
	}
	once := builder.Emit(n.Op, n.Type, n.Aux, args...)
	p.Node(once).Flags = n.Flags
	for _, v := range values {
		p.Unite(once, v)
	}
	return once
}

// mayVary reports whether v is as good when its i-th argument is a phi.
func (p *Pass) mayVary(v ir.Value, i int) bool {
	switch p.Op(v) {
	case ir.OpStore:
		return i == 0 // an address would no longer fold into it, nor say what it aliases
	case ir.OpCall:
		return i > 0 && p.Op(p.Arg(v, 0)) != ir.OpInlineAsm && !p.Call(v).Args[i-1].Has(ir.AttrSwiftError|ir.AttrInAlloca)
	case ir.OpGEP:
		return i == 0 || len(p.Args(v)) == 2
	}
	return p.Op(v).IsPure() && fitsRegister(p.Type(p.Arg(v, i)))
}

// isFixed reports whether v gains from knowing an argument: a constant operand, or a local that may leave memory.
func (p *Pass) isFixed(v, arg ir.Value) bool {
	return p.Op(arg) == ir.OpAlloca || p.IsConstant(arg) && p.Op(v).IsPure()
}

func (p *Pass) sink(b ir.Block, twins []ir.Value, differing int) {
	kept, place := twins[0], p.FirstNonPhi(b)
	var addresses column
	if p.Op(kept) == ir.OpStore {
		builder := p.BuilderBefore(place)
		addresses = p.column(twins, 1)
		p.SetArg(kept, 1, p.computeOnce(&builder, addresses))
	}
	if differing >= 0 {
		p.args = p.args[:0]
		for _, twin := range twins {
			p.args = append(p.args, p.Arg(twin, differing))
		}
		builder := p.BuilderBefore(p.Block(b).First)
		p.SetArg(kept, differing, builder.Emit(ir.OpPhi, p.Type(p.args[0]), 0, p.args...))
	}
	if phi := p.FirstUser(kept); phi != ir.NoValue {
		edit.Replace(p.Func, phi, kept)
	}
	for _, twin := range twins[1:] {
		p.Unite(kept, twin)
		p.Erase(twin)
	}
	p.moveBefore(kept, place)
	for _, address := range addresses {
		p.eraseIfDead(address)
	}
}
