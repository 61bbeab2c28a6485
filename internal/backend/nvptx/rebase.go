package nvptx

import "github.com/gollc/gollc/internal/ir"

// indexed is what the addresses array + scale * extend(rest + c) share for any c.
type indexed struct {
	array, rest ir.Value
	scale       int64
	extension   ir.Op
}

// anchor is the latest such address that an access has taken as it is.
type anchor struct {
	base   ir.Value
	offset int64 // its c
	block  ir.Block
}

const (
	// An index is recomputed if it has so many siblings, and was last needed so many instructions ago.
	minRecomputed = 4
	farBack       = 128
)

// rebase mends the addresses whose constant is trapped under the extension of their index.
func (p *addresser) rebase() {
	clear(p.anchors)
	for _, a := range p.accesses {
		base, offset := p.split(p.Arg(a.node, a.arg))
		key, index := p.indexOf(base)
		if index == ir.NoValue {
			continue
		}
		b := p.BuilderBefore(a.node)
		shared, distance := p.fromAnchor(a, key, base, index)
		if shared == base {
			shared = p.recompute(&b, key, base, index)
		}
		if shared != base {
			p.SetArg(a.node, a.arg, plus(&b, shared, offset+distance))
		}
	}
}

func plus(b *ir.Builder, x ir.Value, offset int64) ir.Value {
	if offset == 0 {
		return x
	}
	return b.Apply(ir.OpAdd, x, b.SignedConst(b.Type(x), offset))
}

// indexOf takes an address apart, or returns NoValue for its index.
func (p *addresser) indexOf(base ir.Value) (key indexed, index ir.Value) {
	if p.Op(base) != ir.OpAdd || p.Type(base) != ir.I64 {
		return key, ir.NoValue
	}
	for i, x := range p.Args(base) {
		key = indexed{array: p.Arg(base, 1-i), scale: 1}
		if op := p.Op(x); op == ir.OpShl || op == ir.OpMul {
			factor, isNumber := p.ConstInt(p.Arg(x, 1))
			if op == ir.OpShl {
				factor = 1 << uint64(factor)
			}
			x, key.scale = p.Arg(x, 0), factor
			if !isNumber || factor <= 0 || factor >= maxFoldedOffset {
				continue
			}
		}
		if key.extension = p.Op(x); key.extension != ir.OpZExt && key.extension != ir.OpSExt {
			continue
		}
		if index = p.Arg(x, 0); p.Type(index) == ir.I32 && int(index) < len(p.states) && p.states[index].rest != ir.NoValue {
			key.rest = p.states[index].rest
			return key, index
		}
	}
	return key, ir.NoValue
}

// fromAnchor returns an address as a distance from an earlier one, or as itself:
//
//	a[row +nsw k], a[row +nsw (k | 1)]  =>  p = &a[row + k]; p[0], p[1]
//
// Neither index wraps, or its access would be undefined, so they are as far apart as their constants. Their
// common part by itself might wrap, so it cannot serve as the base.
func (p *addresser) fromAnchor(a access, key indexed, base, index ir.Value) (shared ir.Value, distance int64) {
	state, wrapping, block := &p.states[index], ir.NUW, p.Node(a.node).Block
	if key.extension == ir.OpSExt {
		wrapping = ir.NSW
	}
	if !state.exact.Has(wrapping) {
		return base, 0
	}
	known, ok := p.anchors[key]
	distance = (state.offset - known.offset) * key.scale
	if ok && p.Dominators().Dominates(known.block, block) && p.FoldsOffset(distance, 0, false) &&
		(known.base == base || p.Control.Allow(rebaseAddress, &p.Func, a.node)) {
		return known.base, distance
	}
	if !p.Op(a.node).IsCall() { // which may not touch the memory
		p.anchors[key] = anchor{base, state.offset, block}
	}
	return base, 0
}

// recompute returns a fresh copy of an address whose index has many siblings, if they were last needed long ago:
//
//	in[x], in[x + 512], in[x + 1024] ... out[x], out[x + 512], out[x + 1024]
//
// These may wrap, so each needs an address of its own, but only x need stay in a register in between. ptxas
// would find that it has the sums already, so they start from a copy of x that it cannot see through.
func (p *addresser) recompute(b *ir.Builder, key indexed, base, index ir.Value) ir.Value {
	state, family, here := &p.states[index], &p.states[key.rest], p.states[b.Before].position
	if state.firstUse == 0 {
		state.firstUse = here
	}
	if family.siblings < minRecomputed || state.offset == 0 || here-state.firstUse < farBack ||
		p.Node(index).Block != b.At && p.LoopDepth(b.At) > 0 || !p.Control.Allow(recomputeIndex, &p.Func, b.Before) {
		return base
	}
	disguise := family.disguise
	if disguise == ir.NoValue || p.Node(disguise).Block != b.At || here-p.states[disguise].position >= farBack {
		disguise = b.Emit(opDisguise, ir.I32, 0, key.rest)
		p.states = ir.Extended(p.states, p.NumValues())
		p.states[key.rest].disguise = disguise
	}
	p.states[disguise].position = here
	wide := b.Emit(key.extension, ir.I64, 0, plus(b, disguise, p.states[index].offset))
	return b.Apply(ir.OpAdd, key.array, b.Apply(ir.OpMul, wide, b.SignedConst(ir.I64, key.scale)))
}
