package instcombine

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// A comparison of f(x) with a constant, where f only rises or only falls, is a test of a range of x.
// Bisection finds its ends, so no operation needs formulas of its own: x / 10 < 7, x << 3 == 40 without
// wrapping, 1 << x > 100, ctlz(x) == 3 and (float)x < 0.5 are all alike.

// monotone is a function that does not turn while x stays on one side of zero.
type monotone struct {
	x      ir.Value
	domain analysis.Range // elsewhere it is poison or undefined
	signed bool           // the order in which it does not turn
	at     func(x uint64) uint64
}

func (c *Combiner) monotoneOf(v ir.Value) (f monotone) {
	n, args := *c.Node(v), c.Args(v)
	t, width := n.Type, n.Type.Bits()
	if n.Op == ir.OpCtlz {
		return monotone{args[0], analysis.FullRange(width), false, func(x uint64) uint64 { return uint64(width - bits.Len64(x)) }}
	} else if n.Op < ir.OpMul || n.Op > ir.OpOr {
		return f
	}
	if k, ok := c.number(args[0]); ok && (n.Op == ir.OpUDiv || n.Op == ir.OpLShr || n.Op == ir.OpAShr) {
		f = monotone{x: args[1], domain: analysis.Region(ir.NE, width, 0), signed: n.Op == ir.OpAShr}
		f.at = func(x uint64) uint64 { y, _ := evaluate(n.Op, t, k, x); return y }
		if n.Op.IsShift() {
			f.domain = analysis.Interval(width, 0, uint64(width-1))
		}
		return f
	}
	k, ok := c.number(args[1])
	if _, isDefined := evaluate(n.Op, t, 0, k); !ok || !isDefined || k == t.Mask() {
		return f
	}
	f = monotone{x: args[0], domain: analysis.FullRange(width), signed: n.Op == ir.OpSDiv || n.Op == ir.OpAShr}
	f.at = func(x uint64) uint64 { y, _ := evaluate(n.Op, t, x, k); return y }
	switch n.Op {
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return f
	case ir.OpAnd, ir.OpOr: // if it fixes only some low bits
		fixed := k
		if n.Op == ir.OpAnd {
			fixed ^= t.Mask()
		}
		if fixed&(fixed+1) == 0 {
			return f
		}
	case ir.OpMul, ir.OpShl:
		factor, flags := max(f.at(1), 1), n.Flags|c.Facts().Provable(ir.NUW|ir.NSW, &n, args)
		if f.signed = !flags.Has(ir.NUW); !f.signed {
			f.domain = analysis.Interval(width, 0, t.Mask()/factor)
			return f
		}
		if by, sign := rewrite.Signed(t, factor), rewrite.SignBit(t); flags.Has(ir.NSW) && factor != sign {
			low, high := rewrite.Signed(t, sign)/by, int64(sign-1)/by
			f.domain = analysis.Interval(width, uint64(min(low, high)), uint64(max(low, high)))
			return f
		}
	}
	return monotone{}
}

// planPreimage drafts a comparison of x in place of `icmp p f(x), k`.
func (c *Combiner) planPreimage(compare ir.Value) ir.Value {
	p, v := c.Node(compare).Pred(), c.Arg(compare, 0)
	t, op := c.Type(v), c.Op(v)
	k, ok := c.number(c.Arg(compare, 1))
	if !ok || !c.HasOneUse(v) && !op.IsDivision() {
		return ir.NoValue
	}
	if base, ok := c.number(c.firstArg(v)); ok && op == ir.OpShl {
		return c.planByTrial(c.Arg(v, 1), uint64(t.Bits()), func(x uint64) bool { return rewrite.Holds(p, t, base<<x&t.Mask(), k) })
	}
	f := c.monotoneOf(v)
	if f.x == ir.NoValue {
		return ir.NoValue
	}
	flip, sign := uint64(0), rewrite.SignBit(t)
	if f.signed {
		flip = sign
	}
	// A rank tells apart all that the comparison does, in either order, and never turns.
	return c.planByRank(f.x, f.domain, func(x uint64) (rank int, holds bool) {
		y := f.at(x)
		for _, threshold := range [...]uint64{k, (k + 1) & t.Mask(), sign ^ flip} {
			if y^flip >= threshold^flip {
				rank++
			}
		}
		return rank, rewrite.Holds(p, t, y, k)
	})
}

// planConvertedPreimage does the same for a comparison of a converted integer with a number.
func (c *Combiner) planConvertedPreimage(compare ir.Value) ir.Value {
	p, v := c.Node(compare).Pred(), c.Arg(compare, 0)
	op := c.Op(v)
	if op != ir.OpSIToFP && op != ir.OpUIToFP || !isNarrow(c.Type(c.Arg(v, 0))) {
		return ir.NoValue
	}
	format, hasFormat := analysis.FloatFormat(c.Type(v))
	k, ok := analysis.ConstantBits(c.Func, c.Arg(compare, 1))
	if !ok || !hasFormat || format.IsNaN(k) || format.Classify(k) == apfloat.Subnormal {
		return ir.NoValue
	}
	t := c.Type(c.Arg(v, 0))
	return c.planByRank(c.Arg(v, 0), analysis.FullRange(t.Bits()), func(x uint64) (int, bool) {
		whole := new(big.Int).SetUint64(x)
		if op == ir.OpSIToFP {
			whole.SetInt64(rewrite.Signed(t, x))
		}
		order := format.Compare(format.FromInteger(whole), k)
		return order, rewrite.Accepts(p, order)
	})
}

// planByRank drafts a test of x that is the same for all values of one rank.
func (c *Combiner) planByRank(x ir.Value, domain analysis.Range, rankOf func(x uint64) (int, bool)) ir.Value {
	t := c.Type(x)
	c.pieces = c.pieces[:0]
	low, high := domain.Ends()
	known := c.identity(x)
	w := c.newPen(ir.I1)
	for first := uint64(0); len(known) > 0; {
		last := known[0].last
		for _, end := range [...]uint64{(low - 1) & t.Mask(), high} {
			if end >= first {
				last = min(last, end)
			}
		}
		p := piece{free: known[0].free || !domain.Contains(first)}
		if !p.free {
			rank, holds := rankOf(first)
			last = lastWhere(first, last, func(x uint64) bool { other, _ := rankOf(x); return other == rank })
			p.offset = bitOf(holds)
		}
		w.draw(first, last, p)
		if last == known[0].last {
			known = known[1:]
		}
		first = last + 1
	}
	return c.planTruth(x, w.curve())
}

// lastWhere returns how far from first, up to last, a condition goes on holding. Once it fails, it stays so.
func lastWhere(first, last uint64, holds func(x uint64) bool) uint64 {
	if holds(last) {
		return last
	}
	for last-first > 1 {
		if middle := first + (last-first)/2; holds(middle) {
			first = middle
		} else {
			last = middle
		}
	}
	return first
}

// planByTrial drafts a test of x, which matters only below a small limit.
func (c *Combiner) planByTrial(x ir.Value, limit uint64, holds func(x uint64) bool) ir.Value {
	c.pieces = c.pieces[:0]
	w, all := c.newPen(ir.I1), c.Type(x).Mask()
	for i := range min(limit, all) + 1 {
		if i < limit {
			w.draw(i, i, level(bitOf(holds(i))))
		} else {
			w.draw(i, all, piece{free: true})
		}
	}
	return c.planTruth(x, w.curve())
}

func (c *Combiner) planTruth(x ir.Value, p curve) ir.Value {
	if p == nil || !slices.ContainsFunc(p, func(p piece) bool { return !p.free }) {
		return ir.NoValue
	}
	return c.planTest(x, p, func(_ analysis.Range, p piece) bool { return p.offset == 1 })
}
