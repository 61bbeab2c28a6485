package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
)

// Shifts, masks, casts and the ors that join them only move the bits of one value about. Following each
// bit shows when all of that is a byte swap, a reversal, a rotation or a shift, with a mask.

// wiring says for each bit of a result which bit of the source it is, counting from 1, or 0 if it is zero.
type wiring [64]uint8

// Limits on the expressions whose bits are followed.
const (
	maxWiredNodes = 48
	maxWiredDepth = 24
)

// wires follows the bits of one expression.
type wires struct {
	*Combiner
	source ir.Value
	nodes  []ir.Value // the operations, operands first
}

// movesBits returns the operands of v whose bits it moves, or nil if it does more.
func (c *Combiner) movesBits(v ir.Value) []ir.Value {
	n, args := c.node(v), c.args(v)
	if n.Op < ir.OpAdd || n.Op > ir.OpFShr || len(args) == 0 || !isNarrow(n.Type) {
		return nil
	}
	k, isNumber := c.number(args[len(args)-1])
	switch n.Op {
	case ir.OpOr, ir.OpXor, ir.OpAdd:
		if !isNumber {
			return args
		}
	case ir.OpAnd, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpFShl, ir.OpFShr:
		if isNumber && (!n.Op.IsShift() || k < uint64(n.Type.Bits())) {
			return args[:len(args)-1]
		}
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpBSwap, ir.OpBitReverse:
		if isNarrow(c.typeOf(args[0])) {
			return args
		}
	}
	return nil
}

// list adds the operations of v, and reports whether they all start from the one source.
func (w *wires) list(v ir.Value, depth int) bool {
	if v == w.source || slices.Contains(w.nodes, v) {
		return true
	}
	mark, source := len(w.nodes), w.source
	if operands := w.movesBits(v); operands != nil && depth > 0 && mark < maxWiredNodes &&
		w.list(operands[0], depth-1) && w.list(operands[len(operands)-1], depth-1) {
		w.nodes = append(w.nodes, v)
		return true
	}
	w.nodes, w.source = w.nodes[:mark], source
	if source == ir.NoValue {
		w.source = v
	}
	return w.source == v
}

// follow returns the wiring of the last node, unless some bit is made of two.
func (w *wires) follow() (result wiring, ok bool) {
	var identity wiring
	for i := range w.Type(w.source).Bits() {
		identity[i] = uint8(i + 1)
	}
	w.wirings = w.wirings[:0]
	for _, v := range w.nodes {
		operands, in := w.movesBits(v), [...]*wiring{&identity, &identity}
		for i, operand := range [...]ir.Value{operands[0], operands[len(operands)-1]} {
			if at := slices.Index(w.nodes, operand); at >= 0 {
				in[i] = &w.wirings[at]
			}
		}
		if result, ok = w.rewire(v, in[0], in[1]); !ok {
			return result, false
		}
		w.wirings = append(w.wirings, result)
	}
	return result, true
}

func (c *Combiner) rewire(v ir.Value, x, y *wiring) (out wiring, ok bool) {
	n, args := c.node(v), c.args(v)
	width, from := n.Type.Bits(), c.typeOf(args[0]).Bits()
	k, _ := c.number(args[len(args)-1])
	switch n.Op {
	case ir.OpShl:
		copy(out[k:width], x[:])
	case ir.OpLShr, ir.OpAShr:
		copy(out[:], x[k:width])
		from = width - int(k)
	case ir.OpFShl, ir.OpFShr:
		left := int(k % uint64(width))
		if n.Op == ir.OpFShr {
			left = width - left
		}
		copy(out[left:width], x[:])
		copy(out[:left], y[width-left:])
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		copy(out[:width], x[:])
	default:
		for i := range width {
			switch a, b := x[i], y[i]; {
			case n.Op == ir.OpAnd:
				out[i] = a * uint8(k>>i&1)
			case n.Op == ir.OpBSwap:
				out[i] = x[width-8-i&^7+i&7]
			case n.Op == ir.OpBitReverse:
				out[i] = x[width-1-i]
			case a == 0 || b == 0 || a == b && n.Op == ir.OpOr:
				out[i] = a | b
			case a != b || n.Op != ir.OpXor:
				return out, false
			}
		}
	}
	for i := from; i < width && (n.Op == ir.OpAShr || n.Op == ir.OpSExt); i++ {
		out[i] = out[from-1]
	}
	return out, true
}

// combinePermutation looks for a shorter way to move bits about.
func (c *Combiner) combinePermutation(v ir.Value) ir.Value {
	operands := c.movesBits(v)
	if operands == nil || c.movesBits(operands[0]) == nil && c.movesBits(operands[len(operands)-1]) == nil {
		return ir.NoValue
	}
	w := wires{Combiner: c, nodes: c.wired[:0]}
	w.list(v, maxWiredDepth)
	if len(w.nodes) < 2 || c.IsConstant(w.source) {
		return ir.NoValue
	}
	// Rules see to the pairs of shifts, masks and casts.
	reverses := slices.ContainsFunc(w.nodes, func(v ir.Value) bool { return c.Op(v).IsIntrinsic() })
	if !reverses && len(w.nodes) < 3 || c.freed(w.source) < 2 {
		return ir.NoValue
	}
	wanted, ok := w.follow()
	if !ok {
		return ir.NoValue
	}
	t, source, best := c.Type(v), w.source, ir.NoValue
	if wanted == (wiring{}) {
		return c.fireIfShorter("permute-bits", c.Zero(t))
	}
	for _, op := range [...]ir.Op{ir.OpInvalid, ir.OpBSwap, ir.OpBitReverse} {
		for _, start := range [...]ir.Value{source, c.planResize(ir.OpZExt, source, t)} {
			if op == ir.OpBSwap && c.typeOf(start).Bits()%16 != 0 {
				continue
			} else if op != ir.OpInvalid {
				start = c.plan(op, 0, c.typeOf(start), 0, start)
			}
			if candidate := c.planMove(start, source, &wanted, t); c.gain(candidate) > c.gain(best) {
				best = candidate
			}
			if c.Type(source) == t {
				break
			}
		}
	}
	// Few targets reverse bits in one step, so that must replace a good deal.
	const reversalCost = 8
	if best != ir.NoValue && !reverses && c.gain(best) < reversalCost && c.chainHas(best, ir.OpBitReverse) {
		return ir.NoValue
	}
	return c.fireIfShorter("permute-bits", best)
}

// chainHas reports whether a chain of drafts has an opcode.
func (c *Combiner) chainHas(v ir.Value, op ir.Op) bool {
	return v&drafted != 0 && (c.node(v).Op == op || c.chainHas(c.args(v)[0], op))
}

func (c *Combiner) wiringOf(v, source ir.Value) wiring {
	var buffer [8]ir.Value
	w := wires{Combiner: c, source: source, nodes: buffer[:0]}
	if v == source {
		v = c.plan(ir.OpAnd, 0, c.Type(v), 0, v, c.SignedConst(c.Type(v), -1))
	}
	w.list(v, len(buffer))
	result, _ := w.follow()
	return result
}

// planMove drafts the shift or rotation, the cast and the mask that give start the wanted wiring, or returns NoValue.
func (c *Combiner) planMove(start, source ir.Value, wanted *wiring, t ir.Type) ir.Value {
	have, width := c.wiringOf(start, source), c.typeOf(start).Bits()
	to := slices.IndexFunc(wanted[:], func(bit uint8) bool { return bit != 0 })
	from := slices.Index(have[:], wanted[to])
	if from < 0 {
		return ir.NoValue
	}
	for _, op := range [...]ir.Op{ir.OpLShr, ir.OpAShr, ir.OpFShl} {
		var v ir.Value
		switch ext := withSignOf(ir.OpZExt, op); {
		case op == ir.OpFShl && start == source && !analysis.IsDefined(c.Func, source) && c.NumUses(source) < 2:
			return ir.NoValue
		case op == ir.OpFShl:
			v = c.planResize(ir.OpZExt, c.plan(op, 0, c.typeOf(start), 0, start, start, c.Const(c.typeOf(start), uint64((to+64*width-from)%width))), t)
		case from >= to:
			v = c.planResize(ext, c.planWith(op, start, uint64(from-to)), t)
		default:
			v = c.planWith(ir.OpShl, c.planResize(ext, start, t), uint64(to-from))
		}
		mask, fits := t.Mask(), true
		for i, bit := range c.wiringOf(v, source) {
			if bit != wanted[i] {
				mask, fits = mask&^(1<<i), fits && wanted[i] == 0
			}
		}
		if fits {
			return c.planWith(ir.OpAnd, v, mask)
		}
	}
	return ir.NoValue
}
