package nvptx

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// addresser makes addresses that differ by constants share their arithmetic. An access takes a constant for
// free, only accesses with one base merge into vectors, and ptxas keeps a register for each value whose
// kinship it cannot see. Unlike the combiner, this looks through values that have other users, as those of
// unrolled loops do.
type addresser struct {
	*generator
	states   []addressState // by Value
	made     map[term]ir.Value
	accesses []access
	blocked  []ir.Value // the indices whose constants could go no further
	anchors  map[indexed]anchor
}

type addressState struct {
	wanted, isAddress, isBlocked bool
	// exact holds NSW or NUW if no step towards the value wraps in that way.
	exact    ir.Flags
	position uint32 // in reverse postorder
	// The value is rest + offset; rest is NoValue if there is nothing to peel.
	rest   ir.Value
	offset int64
	// Of a rest: how many blocked indices have it, and the latest copy that hides it from ptxas.
	siblings uint32
	disguise ir.Value
	// Of an index: the position of the first access that needs it.
	firstUse uint32
}

type term struct {
	op   ir.Op
	t    ir.Type
	x, y ir.Value
}

// access is an instruction and the argument of it that is an address.
type access struct {
	node ir.Value
	arg  int
}

func (p *addresser) run(g *generator) {
	p.generator, p.states, p.accesses, p.blocked = g, ir.Cleared(p.states, g.NumValues()), p.accesses[:0], p.blocked[:0]
	if !p.findAccesses() {
		return
	}
	if p.made == nil {
		p.made, p.anchors = map[term]ir.Value{}, map[indexed]anchor{}
	}
	clear(p.made)
	for _, b := range p.Dominators().RPO {
		for v := range p.Instrs(b) {
			if p.states[v].wanted {
				p.peel(v)
			}
		}
	}
	p.shareIndices()
	p.rebase()
	p.sweep()
}

// findAccesses reports whether any address takes enough steps to hide a constant.
func (p *addresser) findAccesses() (found bool) {
	note := func(v ir.Value, i int) {
		address := p.Arg(v, i)
		p.accesses, p.states[address].isAddress = append(p.accesses, access{v, i}), true
		found = p.want(address, maxLookThrough) > 1 || found
	}
	var position uint32
	for _, b := range p.Dominators().RPO {
		for v := range p.Instrs(b) {
			position++
			p.states[v].position = position
			switch p.Op(v) {
			case ir.OpLoad, ir.OpAtomicRMW, ir.OpCmpXchg:
				note(v, 0)
			case ir.OpStore:
				note(v, 1)
			case ir.OpIntrinsic, ir.OpCall:
				parts := p.Signature(v).Args
				for i := range parts {
					if parts[i].Member.IsPtr() && (p.Op(v) == ir.OpIntrinsic || p.Op(p.Arg(v, 0)) == ir.OpInlineAsm) {
						note(v, len(p.Args(v))-len(parts)+i)
					}
				}
			}
		}
	}
	return found
}

// want marks what v is computed from, and returns how many steps down it got.
func (p *addresser) want(v ir.Value, depth int) (steps int) {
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

// parts returns v as a rest, which is NoValue for a number, and an offset, with the ways in which that is exact.
func (p *addresser) parts(v ir.Value) (rest ir.Value, offset int64, exact ir.Flags) {
	switch number, isNumber := p.ConstInt(v); {
	case isNumber && number < 0:
		return ir.NoValue, number, ir.NSW
	case isNumber:
		return ir.NoValue, number, ir.NSW | ir.NUW
	case p.Op(v) == ir.OpGlobal:
		symbol, offset := p.GlobalRef(v)
		return p.GlobalPlus(p.Type(v), symbol, 0), int64(offset), 0
	case int(v) < len(p.states) && p.states[v].rest != ir.NoValue:
		return p.states[v].rest, p.states[v].offset, p.states[v].exact
	}
	return v, 0, ir.NSW | ir.NUW
}

// peel finds the rest and the offset of v from those of its arguments, and spells an address as their sum:
//
//	table[(i | 1) * 4], table[(i | 2) * 4]  =>  p = &table[i * 4]; p[4], p[8]
func (p *addresser) peel(v ir.Value) {
	n, x := *p.Node(v), p.Arg(v, 0)
	rest, offset, exact := p.parts(x)
	want := term{op: n.Op, t: n.Type, x: rest}
	switch n.Op {
	case ir.OpAdd, ir.OpOr:
		flags, adds := p.additionFlags(v)
		if !adds {
			return
		}
		y, more, alsoExact := p.parts(p.Arg(v, 1))
		want.op, want.x, want.y = ir.OpAdd, max(rest, y), min(rest, y)
		offset, exact = offset+more, exact&alsoExact&flags
	case ir.OpShl, ir.OpMul:
		factor, isNumber := p.ConstInt(p.Arg(v, 1))
		if !isNumber {
			p.block(x)
			p.block(p.Arg(v, 1))
			return
		}
		if n.Op == ir.OpShl {
			factor = 1 << uint64(factor)
		}
		want.y, offset, exact = p.Arg(v, 1), offset*factor, exact&n.Flags
		if factor < 0 || factor >= maxFoldedOffset {
			exact = 0
		}
	default:
		want.op, want.x, offset = p.belowExtension(v)
		p.block(want.x)
		exact = 0
		if offset == 0 {
			exact = ir.NSW | ir.NUW
		}
	}
	if wrapped := ir.SignExtend(uint64(offset), n.Type.Bits()); wrapped != offset {
		offset, exact = wrapped, 0
	}
	if want.x == ir.NoValue || offset < -maxFoldedOffset || offset >= maxFoldedOffset {
		return
	}
	rest = want.x
	if want.op != ir.OpAdd || want.y != ir.NoValue {
		rest = p.make(want, v, offset == 0)
	}
	state := &p.states[v]
	state.rest, state.offset, state.exact = rest, offset, exact
	if state.isAddress {
		p.respell(peelOffset, v)
	}
}

// respell makes v the sum of its rest and its offset.
func (p *addresser) respell(name rewrite.Name, v ir.Value) {
	rest, offset := p.states[v].rest, p.states[v].offset
	if rest == v || p.Op(v) == ir.OpAdd && p.Arg(v, 0) == rest && p.Op(p.Arg(v, 1)) == ir.OpConst || !p.Control.Allow(name, &p.Func, v) {
		return
	}
	p.Define(v, ir.OpAdd, 0, rest, p.SignedConst(p.Type(v), offset))
	p.Node(v).Flags = 0
	if offset == 0 {
		if int(rest) < len(p.states) {
			p.states[rest].exact &= p.states[v].exact
		}
		p.ReplaceUses(v, rest)
	}
}

// additionFlags reports whether v is an addition, and in which ways it does not wrap.
func (p *addresser) additionFlags(v ir.Value) (ir.Flags, bool) {
	n := p.Node(v)
	if n.Op != ir.OpAdd && n.Op != ir.OpOr {
		return 0, false
	}
	bits, isNumber := p.ConstBits(p.Arg(v, 1))
	if n.Flags.Has(ir.NSW|ir.NUW) || n.Op == ir.OpOr && n.Flags.Has(ir.Disjoint) || isNumber && analysis.BitsAreZero(&p.Func, p.Arg(v, 0), bits) {
		return ir.NSW | ir.NUW, true
	}
	return n.Flags, n.Op == ir.OpAdd
}

// belowExtension spells an extension of x + c + d... as one of x, plus a constant, as far as the sums do not wrap.
// Where either extension would do, it takes zext, so that more are shared.
func (p *addresser) belowExtension(ext ir.Value) (op ir.Op, x ir.Value, offset int64) {
	op, x = p.Op(ext), p.Arg(ext, 0)
	for depth := range maxLookThrough {
		sum, step := x, int64(0)
		if op, x, step = p.belowSum(op, sum, depth == 0 && p.Node(ext).Flags.Has(ir.NNeg)); x == sum {
			break
		}
		offset += step
	}
	if op == ir.OpSExt && p.isNatural(x) {
		op = ir.OpZExt
	}
	return op, x, offset
}

func (p *addresser) isNatural(x ir.Value) bool {
	if p.Op(x) == ir.OpResult && p.Op(p.Arg(x, 0)) == ir.OpIntrinsic && p.Type(x) == ir.I32 { // as of tid, which the DAG's analyses miss
		call := p.Call(p.Arg(x, 0))
		bounds := call.Result.Range
		return p.Module.Types.Get(call.Type).Elem == ir.I32 && bounds.Lo < bounds.Hi && bounds.Hi <= 1<<31
	}
	return analysis.RangeOf(&p.Func, x).Always(ir.SGE, analysis.Point(p.Type(x).Bits(), 0))
}

// belowSum is one step of belowExtension. isNatural says that the sum is not negative.
func (p *addresser) belowSum(op ir.Op, sum ir.Value, isNatural bool) (_ ir.Op, x ir.Value, offset int64) {
	flags, adds := p.additionFlags(sum)
	if !adds || p.Type(sum) == ir.I1 {
		return op, sum, 0
	}
	x = p.Arg(sum, 0)
	switch number, isNumber := p.ConstInt(p.Arg(sum, 1)); {
	case !isNumber:
	case op == ir.OpSExt && flags.Has(ir.NSW), op == ir.OpZExt && flags.Has(ir.NUW) && number >= 0:
		return op, x, number
	case op == ir.OpZExt && flags.Has(ir.NSW):
		if isNatural {
			return ir.OpSExt, x, number
		} else if number >= 0 && p.isNatural(x) {
			return op, x, number
		}
	}
	return op, sum, 0
}

// make returns a node for a term that can be used in place of v. If same, v itself has that value.
func (p *addresser) make(t term, v ir.Value, same bool) ir.Value {
	if known := p.made[t]; known != ir.NoValue && p.Dominators().Dominates(p.Node(known).Block, p.Node(v).Block) {
		// Its promises held only for its own users.
		n := p.Node(known)
		n.Op, n.Flags = t.op, 0
		return known
	}
	if !same {
		if b := p.BuilderBefore(v); t.y == ir.NoValue {
			v = b.Emit(t.op, t.t, 0, t.x)
		} else {
			v = b.Emit(t.op, t.t, 0, t.x, t.y)
		}
		p.states = ir.Extended(p.states, p.NumValues())
	}
	p.made[t] = v
	return v
}

// block notes that the constant in an index stops at an extension or a product.
func (p *addresser) block(v ir.Value) {
	if int(v) < len(p.states) && p.states[v].rest != ir.NoValue && !p.states[v].isBlocked {
		p.states[v].isBlocked, p.blocked = true, append(p.blocked, v)
		p.states = ir.Extended(p.states, p.NumValues())
		p.states[p.states[v].rest].siblings++
	}
}

// shareIndices adds the constant of a blocked index last, if that shows ptxas its siblings:
//
//	(k | (row | 8)) * n, (k | (row | 16)) * n  =>  r = k | row; (r + 8) * n, (r + 16) * n
func (p *addresser) shareIndices() {
	for _, v := range p.blocked {
		if p.states[p.states[v].rest].siblings > 1 {
			p.respell(shareIndex, v)
		}
	}
}

// sweep erases the arithmetic that nothing uses any more, since selection folds only what has one use.
func (p *addresser) sweep() {
	for _, b := range slices.Backward(p.Dominators().RPO) {
		for next := p.Terminator(b); next != ir.NoValue; {
			v := next
			next = p.Prev(v)
			if p.NumUses(v) == 0 && (p.Op(v).IsBinary() || p.Op(v) == ir.OpZExt || p.Op(v) == ir.OpSExt) {
				p.Erase(v)
			}
		}
	}
}
