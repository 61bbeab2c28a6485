package value

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// Propagator finds the constants that go round loops, such as the tag of a dynamic value, by Wegman and Zadeck's
// sparse conditional method. It takes each value to be a constant, and each edge to be dead, until that is disproved.
// Its zero value is ready.
type Propagator struct {
	*ir.Func
	guesses []ir.Value // by Value: NoValue at first, then a constant, and in the end perhaps the value itself
	exits   []exit     // by Block
	changed []ir.Value
	opened  []ir.Edge
}

// exit says how a block may be left. From firstEdge on, it is by one edge alone.
type exit int32

const (
	unreached exit = iota
	noEdge
	anyEdge
	firstEdge
)

func (e exit) opens(edge uint32) bool { return e == anyEdge || e == firstEdge+exit(edge) }

// Run reports whether it has replaced any phi. [Pass.Run] does the rest, and all that needs no optimism,
// so it starts only if one of the loop headers has a phi that may be constant.
func (p *Propagator) Run(f *ir.Func, control *rewrite.Control, isHeader func(ir.Block) bool) (changed bool) {
	p.Func = f
	if !slices.ContainsFunc(f.Order, func(b ir.Block) bool { return isHeader(b) && p.hasCandidate(b) }) {
		return false
	}
	p.guesses, p.exits = ir.Cleared(p.guesses, f.NumValues()), ir.Cleared(p.exits, f.NumBlocks())
	for _, param := range f.Params {
		p.guesses[param] = param
	}
	for p.reach(f.Entry()); len(p.opened)+len(p.changed) > 0; {
		if len(p.changed) > 0 {
			p.tellUsers(edit.Pop(&p.changed))
			continue
		}
		e := edit.Pop(&p.opened)
		for phi := range f.Phis(e.Block) {
			p.meet(phi, p.guess(f.Arg(phi, int(e.Index))))
		}
		p.reach(e.Block)
	}
	for _, b := range f.Order {
		for phi := range f.Phis(b) {
			if constant := p.guesses[phi]; p.isKnown(constant) && control.Allow(keepConstant, f, phi) {
				edit.Replace(f, phi, constant)
				changed = true
			}
		}
	}
	return changed
}

// hasCandidate reports whether b has a phi of a constant and a choice.
func (p *Propagator) hasCandidate(b ir.Block) bool {
	isChoice := func(v ir.Value) bool { return p.Op(v) == ir.OpPhi || p.Op(v) == ir.OpSelect }
	for phi := range p.Phis(b) {
		if args := p.Args(phi); slices.ContainsFunc(args, p.isKnown) && slices.ContainsFunc(args, isChoice) {
			return true
		}
	}
	return false
}

func (p *Propagator) isKnown(v ir.Value) bool { return p.Op(v) == ir.OpConst || p.Op(v) == ir.OpGlobal }

func (p *Propagator) guess(v ir.Value) ir.Value {
	if p.IsConstant(v) {
		return v
	}
	return p.guesses[v]
}

// meet notes that v may have the value of another guess.
func (p *Propagator) meet(v, other ir.Value) {
	old := p.guesses[v]
	if other == ir.NoValue || old == other || old == v {
		return
	}
	if old != ir.NoValue || !p.isKnown(other) {
		other = v
	}
	p.guesses[v], p.changed = other, append(p.changed, v)
}

func (p *Propagator) reach(b ir.Block) {
	if p.exits[b] == unreached {
		p.exits[b] = noEdge
		for v := p.FirstNonPhi(b); v != ir.NoValue; v = p.Next(v) {
			p.evaluate(v)
		}
	}
}

func (p *Propagator) tellUsers(v ir.Value) {
	for user, i := range p.Uses(v) {
		switch n := p.Node(user); {
		case p.exits[n.Block] == unreached:
		case n.Op != ir.OpPhi:
			p.evaluate(user)
		default:
			if e := p.Block(n.Block).Preds[i]; p.exits[e.Block].opens(e.Index) {
				p.meet(user, p.guesses[v])
			}
		}
	}
}

func (p *Propagator) evaluate(v ir.Value) {
	n, args := p.Node(v), p.Args(v)
	switch {
	case n.Op.IsTerminator():
		p.meet(v, v)
		p.leave(v)
	case p.guesses[v] == v:
	case !n.Op.IsPure() || len(args) > 3:
		p.meet(v, v)
	case n.Op == ir.OpSelect:
		if condition := p.guess(args[0]); p.Op(condition) == ir.OpConst {
			p.meet(v, p.guess(args[2-p.Node(condition).Aux]))
		} else if condition != ir.NoValue {
			p.meet(v, p.guess(args[1]))
			p.meet(v, p.guess(args[2]))
		}
	default:
		p.meet(v, p.fold(v))
	}
}

func (p *Propagator) fold(v ir.Value) ir.Value {
	var guesses [3]ir.Value
	args := p.Args(v)
	for i, arg := range args {
		if guesses[i] = p.guess(arg); guesses[i] == ir.NoValue {
			return ir.NoValue
		}
	}
	if folded := edit.Fold(p.Func, p.Node(v), guesses[:len(args)]); p.isKnown(folded) {
		return folded
	}
	return v
}

// leave opens the edges that a terminator may take.
func (p *Propagator) leave(last ir.Value) {
	b, way := p.Node(last).Block, anyEdge
	if op := p.Op(last); edit.IsConditional(op) {
		condition := p.guess(p.Arg(last, 0))
		if condition == ir.NoValue {
			return
		}
		if taken, ok := edit.TakenEdge(p.Func, op, p.Args(last)[1:], condition); ok {
			way = firstEdge + exit(taken)
		}
	}
	for i, e := range p.Block(b).Succs {
		if way.opens(uint32(i)) && !p.exits[b].opens(uint32(i)) {
			p.opened = append(p.opened, e)
		}
	}
	p.exits[b] = way
}
