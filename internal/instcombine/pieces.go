package instcombine

import (
	"cmp"
	"iter"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// An expression of one variable and constants, made of comparisons, selects, sums, minima and the
// like, is a curve of a few straight pieces. However it was written, the curve shows it to be a test of
// a range, a clamp, an absolute value or a saturating sum. This file draws curves; shape.go reads them.

// piece is a curve for the values of the variable, read as unsigned, from the end of the piece before
// up to last. Its values neither wrap nor change sign.
type piece struct {
	last, offset uint64
	slope        int8 // -1, 0 or 1
	free         bool // any value will do: this is poison, or the variable is never here
}

func (p piece) at(x uint64, t ir.Type) uint64 { return (uint64(p.slope)*x + p.offset) & t.Mask() }

func (p piece) negated() piece { return piece{slope: -p.slope, offset: -p.offset} }

// level returns a piece that has one value.
func level(x uint64) piece { return piece{offset: x} }

// curve is nil if it could not be drawn.
type curve []piece

// Limits on what is drawn.
const (
	maxCurveDepth = 5
	maxPieces     = 24
)

// dependence is what a glance at an expression shows.
type dependence struct {
	variable ir.Value // NoValue for a constant
	isFlat   bool     // each piece is constant
	bends    bool     // it is more than a line
}

func (c *Combiner) dependenceOf(v ir.Value, depth int) dependence {
	n, args := c.node(v), c.args(v)
	leaf := dependence{variable: v, isFlat: n.Type.Elem() == ir.I1}
	if n.Op == ir.OpConst {
		return dependence{isFlat: true}
	}
	bends := ordersTwo(n.Op) || saturates(n.Op) || n.Op == ir.OpSelect || n.Op == ir.OpAbs
	if depth == 0 || !bends && !isIntOperator(n.Op) && !isIntCast(n.Op) {
		return leaf
	}
	all, steps := dependence{isFlat: true, bends: bends}, 0
	for _, arg := range args {
		if t := c.typeOf(arg); !isNarrow(t) || t.IsVector() != n.Type.IsVector() {
			return leaf
		}
		d := c.dependenceOf(arg, depth-1)
		if d.variable != ir.NoValue && all.variable != ir.NoValue && d.variable != all.variable {
			return leaf
		}
		if d.variable != ir.NoValue && d.isFlat {
			steps++
		}
		all = dependence{cmp.Or(all.variable, d.variable), all.isFlat && d.isFlat, all.bends || d.bends}
	}
	k, isNumber := c.number(args[len(args)-1])
	switch {
	case all.variable == ir.NoValue:
		return leaf
	case n.Op == ir.OpICmp || n.Op == ir.OpSCmp || n.Op == ir.OpUCmp,
		(n.Op == ir.OpLShr || n.Op == ir.OpAShr) && isNumber && k == uint64(n.Type.Bits()-1):
		all.isFlat, all.bends = true, true
	case all.isFlat || bends || n.Op == ir.OpAdd || n.Op == ir.OpSub || n.Op == ir.OpZExt || n.Op == ir.OpSExt,
		n.Op == ir.OpTrunc && all.bends, (n.Op.IsLogic() || n.Op == ir.OpMul) && steps > 0,
		n.Op == ir.OpXor && isNumber && (k == n.Type.Mask() || k == rewrite.SignBit(n.Type)):
	default:
		return leaf
	}
	return all
}

// pen adds pieces to a curve.
type pen struct {
	*Combiner
	t      ir.Type
	start  int // in c.pieces
	failed bool
}

func (c *Combiner) newPen(t ir.Type) pen { return pen{Combiner: c, t: t, start: len(c.pieces)} }

// straightUntil returns how far from first a line runs before it wraps or changes sign, up to last.
func straightUntil(first, last uint64, p piece, t ir.Type) uint64 {
	room := p.at(first, t) & (t.Mask() >> 1)
	if p.slope > 0 {
		room = t.Mask()>>1 - room
	}
	if p.slope == 0 || room >= last-first {
		return last
	}
	return first + room
}

// draw continues the curve along the line p, from first to last.
func (w *pen) draw(first, last uint64, p piece) {
	p.offset &= w.t.Mask()
	for !w.failed {
		p.last = straightUntil(first, last, p, w.t)
		if end := len(w.pieces) - 1; end >= w.start && p.slope == 0 && w.pieces[end] == (piece{w.pieces[end].last, p.offset, 0, p.free}) {
			w.pieces[end] = p
		} else {
			w.pieces, w.failed = append(w.pieces, p), len(w.pieces)-w.start == maxPieces
		}
		first = p.last + 1
		if p.last == last {
			return
		}
	}
}

func (w *pen) curve() curve {
	if w.failed {
		return nil
	}
	return w.pieces[w.start:len(w.pieces):len(w.pieces)]
}

// identity returns the curve of the variable x itself, which is free outside its known range.
func (c *Combiner) identity(x ir.Value) curve {
	t := c.Type(x)
	w, known := c.newPen(t), c.Facts().Of(x).Range
	low, high := known.Ends()
	for first := uint64(0); ; {
		last := t.Mask()
		for _, end := range [...]uint64{low - 1, high} {
			if end >= first {
				last = min(last, end)
			}
		}
		if p := (piece{slope: 1, free: !known.Contains(first)}); t.Bits() > 1 {
			w.draw(first, last, p)
		} else {
			last = first
			w.draw(first, last, piece{offset: first, free: p.free})
		}
		first = last + 1
		if last == t.Mask() {
			return w.curve()
		}
	}
}

// curveOf draws v, an expression of x, whose own curve is given.
func (c *Combiner) curveOf(v, x ir.Value, identity curve, depth int) curve {
	n := *c.node(v)
	switch {
	case v == x:
		return identity
	case n.Op == ir.OpConst:
		w := c.newPen(n.Type)
		w.draw(0, identity[len(identity)-1].last, level(n.Aux))
		return w.curve()
	case depth == 0 || n.Op < ir.OpAdd || len(c.args(v)) > 3:
		return nil
	}
	var operands [3]curve
	args := c.args(v)
	for i, arg := range args {
		if operands[i] = c.curveOf(arg, x, identity, depth-1); operands[i] == nil {
			return nil
		}
	}
	w, from := c.newPen(n.Type), c.typeOf(args[len(args)-1])
	for first := uint64(0); !w.failed; {
		var in [3]piece
		last := ^uint64(0)
		for i := range args {
			if operands[i][0].last < first {
				operands[i] = operands[i][1:]
			}
			in[i], last = operands[i][0], min(last, operands[i][0].last)
		}
		if in[0].free || in[1].free && n.Op != ir.OpSelect {
			w.draw(first, last, piece{free: true})
		} else {
			last = w.apply(&n, from, first, last, &in)
		}
		first = last + 1
		if last == identity[len(identity)-1].last {
			break
		}
	}
	return w.curve()
}

// apply draws the result of an operation from first on, and returns how far it got.
func (w *pen) apply(n *ir.Node, from ir.Type, first, last uint64, in *[3]piece) uint64 {
	a, b := in[0], in[1]
	x, y, sign := a.at(first, from), b.at(first, from), rewrite.SignBit(from)
	result := a
	switch op := n.Op; {
	case op == ir.OpSelect:
		result, w.failed = in[2-a.offset&1], a.slope != 0
	case op == ir.OpICmp:
		var order int
		order, last = compareLines(a, b, first, last, from, n.Pred().IsSigned())
		result = level(bitOf(rewrite.Accepts(n.Pred(), order)))
		result.free = n.Flags.Has(ir.SameSign) && (x^y)&sign != 0
	case ordersTwo(op):
		var order int
		order, last = compareLines(a, b, first, last, from, op <= ir.OpSMax || op == ir.OpSCmp)
		if op >= ir.OpSCmp {
			result = level(uint64(order))
		} else if (order > 0) == (op == ir.OpSMin || op == ir.OpUMin) {
			result = b
		}
	case op == ir.OpAdd || op == ir.OpUAddSat || op == ir.OpSAddSat:
		result, last = w.sum(n, a, b, false, first, last)
	case op == ir.OpSub || op == ir.OpUSubSat || op == ir.OpSSubSat:
		result, last = w.sum(n, a, b, true, first, last)
	case op == ir.OpAbs && x&sign != 0:
		result = a.negated()
	case op == ir.OpAbs:
	case op.IsCast():
		if op == ir.OpSExt {
			x = uint64(rewrite.Signed(from, x))
		}
		result.offset = x - uint64(a.slope)*first
		result.free = n.Flags.Has(ir.NNeg) && x&sign != 0
	case a.slope == 0 && b.slope == 0 || b.slope == 0 && y == uint64(from.Bits()-1) && (op == ir.OpLShr || op == ir.OpAShr):
		value, isDefined := evaluate(op, from, x, y)
		result = piece{offset: value, free: !isDefined}
	case a.slope == 0 && op.IsCommutative():
		result = w.withLevel(op, from, b, a, x)
	default:
		result = w.withLevel(op, from, a, b, y)
	}
	w.draw(first, last, result)
	return last
}

// withLevel returns the product of a line with a piece whose value is k, or their logic, if that is a line too.
func (w *pen) withLevel(op ir.Op, t ir.Type, line, other piece, k uint64) piece {
	switch ones, sign := t.Mask(), rewrite.SignBit(t); {
	case other.slope != 0:
	case k == 0 && (op == ir.OpAnd || op == ir.OpMul), k == ones && op == ir.OpOr:
		return other
	case k == 0 && op.IsLogic(), k == ones && op == ir.OpAnd, k == 1 && op == ir.OpMul:
		return line
	case k == ones && op == ir.OpMul:
		return line.negated()
	case k == ones && op == ir.OpXor:
		return piece{slope: -line.slope, offset: ^line.offset}
	case k == sign && op == ir.OpXor:
		return piece{slope: line.slope, offset: line.offset + sign}
	}
	w.failed = true
	return line
}

// sum draws as far as the signs stay the same, which decide whether it overflows.
func (w *pen) sum(n *ir.Node, a, b piece, subtracts bool, first, last uint64) (piece, uint64) {
	result, x, y := piece{slope: a.slope + b.slope, offset: a.offset + b.offset}, a.at(first, w.t), b.at(first, w.t)
	limit := w.t.Mask()
	if subtracts {
		result, y, limit = piece{slope: a.slope - b.slope, offset: a.offset - b.offset}, ^y, 0
	}
	w.failed = result.slope < -1 || result.slope > 1
	last = straightUntil(first, last, result, w.t)
	z, sign := result.at(first, w.t), rewrite.SignBit(w.t)
	carries, overflows := ((x&y|(x|y)&^z)&sign != 0) != subtracts, (x^z)&(y^z)&sign != 0
	switch {
	case carries && (n.Op == ir.OpUAddSat || n.Op == ir.OpUSubSat):
		result = level(limit)
	case overflows && (n.Op == ir.OpSAddSat || n.Op == ir.OpSSubSat):
		result = level(sign - 1 + x/sign)
	}
	result.free = carries && n.Flags.Has(ir.NUW) || overflows && n.Flags.Has(ir.NSW)
	return result, last
}

// compareLines returns how a compares with b at first, and how far that stays so.
func compareLines(a, b piece, first, last uint64, t ir.Type, signed bool) (order int, until uint64) {
	x, y := a.at(first, t), b.at(first, t)
	if signed {
		x, y = x^rewrite.SignBit(t), y^rewrite.SignBit(t)
	}
	order = cmp.Compare(x, y)
	closing := int(b.slope-a.slope) * order
	switch {
	case order == 0 && a.slope != b.slope:
		return 0, first
	case closing > 0:
		return order, first + min(last-first, (max(x, y)-min(x, y)-1)/uint64(closing))
	}
	return order, last
}

// evaluate computes a binary operator without flags, unless the result is undefined.
func evaluate(op ir.Op, t ir.Type, x, y uint64) (result uint64, isDefined bool) {
	if op.IsShift() && y >= uint64(t.Bits()) {
		return 0, false
	}
	return algebra.FoldBits(op, 0, t.Elem(), t.Elem(), x, y)
}

// agrees reports whether other may stand for p, both being curves of type t.
func (p curve) agrees(other curve, t ir.Type) bool {
	for first := uint64(0); other != nil && len(p) > 0; {
		a, b := p[0], other[0]
		last := min(a.last, b.last)
		if !a.free && (b.free || a.at(first, t) != b.at(first, t) || a.slope != b.slope && last > first) {
			return false
		}
		first = last + 1
		if a.last == last {
			p = p[1:]
		}
		if b.last == last {
			other = other[1:]
		}
	}
	return other != nil
}

// spans yields the pieces that are not free, with the values of the variable that they cover.
func (p curve) spans(width int) iter.Seq2[analysis.Range, piece] {
	return func(yield func(analysis.Range, piece) bool) {
		first := uint64(0)
		for _, part := range p {
			if !part.free && !yield(analysis.Interval(width, first, part.last), part) {
				return
			}
			first = part.last + 1
		}
	}
}
