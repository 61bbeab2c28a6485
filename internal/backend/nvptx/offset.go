package nvptx

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// offsetPeeler rewrites each address as a base plus a constant, so that accesses whose addresses
// differ only in constants share one base:
//
//	table[(i | 1) * 4], table[(i | 2) * 4]  =>  p = &table[i * 4]; p[4], p[8]
//
// An access takes the constant for free, and only accesses with one base merge into vectors. Unlike
// the combiner, this looks through values that have other users, as those of unrolled loops do.
type offsetPeeler struct {
	*ir.Func
	dom    analysis.Dominators
	states []peelState // by Value
	made   map[term]ir.Value
}

type peelState struct {
	wanted, isAddress bool
	// The value is rest + offset; rest is NoValue if there is nothing to peel.
	rest   ir.Value
	offset int64
}

type term struct {
	op   ir.Op
	t    ir.Type
	x, y ir.Value
}

func (p *offsetPeeler) run(g *generator) {
	p.Func, p.states = &g.Func, ir.Cleared(p.states, g.NumValues())
	found := false
	for v := range ir.Value(len(p.states)) {
		switch n := p.Node(v); {
		case n.Op == ir.OpLoad || n.Op == ir.OpAtomicRMW || n.Op == ir.OpCmpXchg:
			found = p.wantAddress(p.Arg(v, 0)) || found
		case n.Op == ir.OpStore:
			found = p.wantAddress(p.Arg(v, 1)) || found
		case n.Op == ir.OpIntrinsic || n.Op == ir.OpCall && p.Op(p.Arg(v, 0)) == ir.OpInlineAsm:
			parts, args := g.Signature(v).Args, p.Args(v)
			for i, arg := range args[len(args)-len(parts):] {
				found = parts[i].Member.IsPtr() && p.wantAddress(arg) || found
			}
		}
	}
	if !found {
		return
	}
	if p.made == nil {
		p.made = map[term]ir.Value{}
	}
	clear(p.made)
	p.dom.Compute(p.Func)
	for _, b := range p.dom.RPO {
		for v := range p.Instrs(b) {
			if p.states[v].wanted {
				p.peel(v)
			}
		}
	}
}

// wantAddress reports whether an address takes enough steps to hide a constant.
func (p *offsetPeeler) wantAddress(v ir.Value) bool {
	p.states[v].isAddress = true
	return p.want(v, maxLookThrough) > 1
}

// want marks what v is computed from, and returns how many steps down it got.
func (p *offsetPeeler) want(v ir.Value, depth int) (steps int) {
	if depth == 0 || p.states[v].wanted {
		return 0
	}
	switch n := p.Node(v); n.Op {
	case ir.OpAdd, ir.OpOr, ir.OpShl, ir.OpMul, ir.OpZExt, ir.OpSExt:
		p.states[v].wanted = true
		for _, arg := range p.Args(v) {
			steps = max(steps, p.want(arg, depth-1))
		}
		return steps + 1
	}
	return 0
}

// parts returns v as a rest, which is NoValue for a number, and an offset.
func (p *offsetPeeler) parts(v ir.Value) (rest ir.Value, offset int64) {
	if number, ok := p.ConstInt(v); ok {
		return ir.NoValue, number
	}
	if p.Op(v) == ir.OpGlobal {
		symbol, offset := p.GlobalRef(v)
		return p.GlobalPlus(p.Type(v), symbol, 0), int64(offset)
	}
	if int(v) < len(p.states) && p.states[v].rest != ir.NoValue {
		return p.states[v].rest, p.states[v].offset
	}
	return v, 0
}

func (p *offsetPeeler) peel(v ir.Value) {
	n, x := *p.Node(v), p.Arg(v, 0)
	want := term{op: n.Op, t: n.Type}
	var offset int64
	want.x, offset = p.parts(x)
	switch n.Op {
	case ir.OpAdd, ir.OpOr:
		if !p.addsWithout(v, 0) {
			return
		}
		y, more := p.parts(p.Arg(v, 1))
		want.op, want.x, want.y, offset = ir.OpAdd, max(want.x, y), min(want.x, y), offset+more
	case ir.OpShl, ir.OpMul:
		factor, ok := p.ConstInt(p.Arg(v, 1))
		if !ok {
			return
		}
		if n.Op == ir.OpShl {
			factor = 1 << uint64(factor)
		}
		want.y, offset = p.Arg(v, 1), offset*factor
	default:
		want.x, offset = p.belowExtension(v)
	}
	offset = ir.SignExtend(uint64(offset), n.Type.Bits())
	if want.x == ir.NoValue || offset < -maxFoldedOffset || offset >= maxFoldedOffset {
		return
	}
	rest := want.x
	if want.op != ir.OpAdd || want.y != ir.NoValue {
		rest = p.make(want, v, offset == 0)
	}
	p.states[v].rest, p.states[v].offset = rest, offset
	if p.states[v].isAddress && rest != v {
		p.Define(v, ir.OpAdd, 0, rest, p.SignedConst(n.Type, offset))
		if p.Node(v).Flags = 0; offset == 0 {
			p.ReplaceUses(v, rest)
		}
	}
}

// addsWithout reports whether v is an addition that is free of the given kinds of wrapping.
func (p *offsetPeeler) addsWithout(v ir.Value, wrapping ir.Flags) bool {
	switch n := p.Node(v); n.Op {
	case ir.OpAdd:
		return n.Flags.Has(wrapping)
	case ir.OpOr:
		bits, isNumber := p.ConstBits(p.Arg(v, 1))
		return n.Flags.Has(ir.Disjoint) || isNumber && analysis.BitsAreZero(p.Func, p.Arg(v, 0), bits)
	}
	return false
}

// belowExtension returns x and c for an extension of x + c, if that sum does not wrap.
func (p *offsetPeeler) belowExtension(ext ir.Value) (x ir.Value, offset int64) {
	x, wrapping := p.Arg(ext, 0), ir.NUW
	if p.Op(ext) == ir.OpSExt {
		wrapping = ir.NSW
	}
	if p.Type(x) != ir.I1 && p.addsWithout(x, wrapping) {
		if number, ok := p.ConstInt(p.Arg(x, 1)); ok && (number >= 0 || wrapping == ir.NSW) {
			return p.Arg(x, 0), number
		}
	}
	return x, 0
}

// make returns a node for a term that can be used in place of v. If same, v itself has that value.
func (p *offsetPeeler) make(t term, v ir.Value, same bool) ir.Value {
	if known := p.made[t]; known != ir.NoValue && p.dom.Dominates(p.Node(known).Block, p.Node(v).Block) {
		return known
	}
	if !same {
		if b := p.BuilderBefore(v); t.y == ir.NoValue {
			v = b.Emit(t.op, t.t, 0, t.x)
		} else {
			v = b.Emit(t.op, t.t, 0, t.x, t.y)
		}
	}
	p.made[t] = v
	return v
}
