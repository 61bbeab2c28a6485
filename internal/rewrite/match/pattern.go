package match

import (
	"math/bits"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// termSet has a bit for each term of a pattern.
type termSet uint32

func (s termSet) first() int { return bits.TrailingZeros32(uint32(s)) }

func (s termSet) has(term uint8) bool { return s>>term&1 != 0 }

// matcher is the state of an attempt on one node.
type matcher struct {
	*rewrite.Engine
	table    *Table
	root     *ir.Node
	rootArgs []ir.Value

	code   string // what is left of the guard or the result
	values [MaxTerms]ir.Value
	terms  [MaxTerms]term
	count  int // of the terms

	operations, inverted, unproved termSet
	lanes, lane                    int // lanes is 0 if every number is a splat
	made                           [MaxMade]ir.Value
	numMade                        int
}

type term struct {
	parent  uint8
	aux     uint8
	mode    Mode
	missing ir.Flags // required but not set
}

// operandOrder says which operand of a pattern each operand of a node stands for.
func operandOrder(mode Mode, turned bool) [3]uint8 {
	switch {
	case !turned:
		return [3]uint8{0, 1, 2}
	case mode&Inverts != 0:
		return [3]uint8{0, 2, 1}
	}
	return [3]uint8{1, 0, 2}
}

// fits tries each way round of the rule's inner operations. It leaves m ready to build the result.
func (m *matcher) fits(r *Rule, turned bool) bool {
	for choices := uint32(0); ; {
		ok, consulted := m.matchPattern(r.pattern(), turned, choices)
		if ok && m.accepts(r) {
			return true
		}
		// Backtrack to the last choice that has a way left.
		open := ^choices & (1<<consulted - 1)
		if open == 0 {
			return false
		}
		last := uint32(1) << (bits.Len32(open) - 1)
		choices = choices&(last-1) | last
	}
}

// accepts reports whether a rule whose pattern has matched may fire.
func (m *matcher) accepts(r *Rule) bool {
	if m.lanes != 0 && (r.traits()&SplatsOnly != 0 || m.InDAG()) {
		return false
	}
	guard, result := r.guardAndResult()
	if !m.guardHolds(guard) || !m.isAffordable(result, r.traits()) || !m.provesFlags() {
		return false
	}
	m.code, m.numMade = result, 0
	return true
}

func (m *matcher) node(i int) *ir.Node {
	if i == 0 {
		return m.root
	}
	return m.Node(m.values[i])
}

func (m *matcher) args(i int) []ir.Value {
	if i == 0 {
		return m.rootArgs
	}
	return m.Args(m.values[i])
}

// matchPattern takes from choices a bit for each inner operation that can be turned round, and returns how many it took.
func (m *matcher) matchPattern(code patternCode, turned bool, choices uint32) (ok bool, consulted int) {
	m.operations, m.inverted, m.unproved, m.lanes = 0, 0, 0, 0
	for m.count = 0; code != ""; m.count++ {
		v := m.values[m.count]
		switch code.form() {
		case Any:
			ok = true
		case Same:
			ok = rewrite.SameValue(m.Func, v, m.values[code.sameAs()])
		case Constant:
			ok = m.isNumbers(v)
		case Number:
			ok = m.isNumbers(v) && m.Type(v).Bits() <= 64
			if ok && m.Op(v) == ir.OpAggregate {
				m.lanes = m.Type(v).Lanes()
			}
		case Small:
			if code.small() < 0 {
				ok = analysis.IsAllOnes(m.Func, v)
			} else {
				bits, isNumber := m.ConstBits(v)
				ok = isNumber && bits == uint64(code.small())
			}
		case Float:
			ok = m.Op(v) <= ir.OpWideConst && rewrite.IsFloatConst(m.Func, v, code.float())
		case Operation:
			if m.node(m.count).Op != code.op(m.table) {
				return false, consulted
			}
			if m.count > 0 {
				turned = false
				if code.mode()&(Commutes|Inverts) != 0 {
					turned = choices>>consulted&1 != 0
					consulted++
				}
			}
			ok = m.matchOperation(code, turned)
		}
		if !ok {
			return false, consulted
		}
		code = code.next()
	}
	return true, consulted
}

func (m *matcher) isNumbers(v ir.Value) bool {
	if m.Op(v) != ir.OpAggregate {
		return m.Op(v) == ir.OpConst || m.Op(v) == ir.OpWideConst
	}
	for _, lane := range m.Args(v) {
		if m.Op(lane) != ir.OpConst {
			return false
		}
	}
	return m.Type(v).IsVector() && m.Type(v).Lanes() <= maxLanes
}

// provableFlags are those that an analysis may find to hold where they are not set.
const provableFlags = ir.NUW | ir.NSW | ir.Exact | ir.Disjoint | ir.NNeg | ir.ZeroPoison | ir.NNaN

func (m *matcher) matchOperation(code patternCode, turned bool) bool {
	i := m.count
	n, args, t := m.node(i), m.args(i), &m.terms[i]
	t.mode, t.aux, t.missing = code.mode(), uint8(n.Aux), code.flags()&^n.Flags
	if t.missing != 0 {
		if !m.Thorough || t.missing&^provableFlags != 0 {
			return false
		}
		m.unproved |= 1 << i
	}
	if t.mode&Once != 0 && !m.HasOneUse(m.values[i]) && !m.IgnoreProfit {
		return false
	}
	m.operations |= 1 << i
	order := operandOrder(t.mode, turned)
	for k, arg := range args {
		child := code.operand(order[k])
		m.values[child], m.terms[child].parent = arg, uint8(i)
	}
	switch n.Op {
	case ir.OpICmp, ir.OpFCmp:
		return m.matchComparison(code, turned)
	case ir.OpSelect:
		if turned {
			m.inverted |= 1 << code.operand(0)
		}
		return m.Type(args[0]).IsVector() == n.Type.IsVector()
	case ir.OpFMA:
		return n.Aux == 0
	case ir.OpSExtInReg:
		return t.mode&FixedAux == 0 || t.aux == code.aux()
	}
	// Every value of a rule has one shape, which a bitcast or a cast in the DAG may change.
	from := m.Type(args[0])
	return from == n.Type || from.WithElem(ir.I1) == n.Type.WithElem(ir.I1)
}

func (m *matcher) matchComparison(code patternCode, turned bool) bool {
	t := &m.terms[m.count]
	p, want := ir.Pred(t.aux), ir.Pred(code.aux())
	if turned {
		p = p.Swapped()
	}
	if m.inverted>>m.count&1 != 0 {
		p = p.Inverse()
	}
	t.aux = uint8(p)
	if t.mode&FixedAux == 0 || p == want {
		return true
	}
	// An inner x > C also serves as x >= C + 1, since only one of the two is ever written.
	n := m.node(m.count)
	if m.count == 0 || p^want != ir.PredEqual || !p.IsInt() || p.IsEquality() || t.mode&Reused != 0 && n.Flags != 0 {
		return false
	}
	side := code.operand(1)
	if turned {
		side, p = code.operand(0), p.Swapped()
	}
	bound := m.Node(m.values[side])
	if bound.Op != ir.OpConst || !bound.Type.IsInt() || bound.Type.Bits() > 64 {
		return false
	}
	next, limit := bound.Aux+1, uint64(0)
	if p.Unsigned() == ir.ULT || p.Unsigned() == ir.UGE {
		next, limit = bound.Aux-1, bound.Type.Mask()
	}
	if p.IsSigned() {
		limit ^= rewrite.SignBit(bound.Type)
	}
	m.values[side] = m.Const(bound.Type, next)
	return next&bound.Type.Mask() != limit
}

func (m *matcher) provesFlags() bool {
	for rest := m.unproved; rest != 0; rest &= rest - 1 {
		i := rest.first()
		if missing := m.terms[i].missing; m.Facts().Provable(missing, m.node(i), m.args(i)) != missing {
			return false
		}
	}
	return true
}

func (m *matcher) typeOf(ref uint8) ir.Type {
	switch ref {
	case Boolean:
		return m.root.Type.WithElem(ir.I1)
	case Untyped:
		return ir.I64
	}
	return m.node(int(ref)).Type
}
