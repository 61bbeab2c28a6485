package match

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// price is what a result needs.
type price struct {
	instructions int
	isIllegal    bool
}

// isAffordable reports whether the result is legal, and leaves no more instructions than there were.
func (m *matcher) isAffordable(result string, traits Traits) bool {
	if traits&Simplifies != 0 {
		return true
	}
	var p price
	m.code = result
	m.price(&p)
	return !p.isIllegal && (traits&Counted == 0 || p.instructions <= 1 || m.IgnoreProfit || p.instructions <= m.freed())
}

// price consumes a term of the result. It returns the term's value if that exists, and whether it
// is a constant or will fold to one.
func (m *matcher) price(p *price) (v ir.Value, isConstant bool) {
	code := m.code
	switch Form(code[0]) {
	case Same:
		m.code = code[2:]
		return m.values[code[1]], m.IsConstant(m.values[code[1]])
	case Made:
		m.code = code[2:]
		return ir.NoValue, false
	case Small:
		m.code = code[3:]
		return ir.NoValue, true
	case Float:
		m.code = code[4:]
		return ir.NoValue, true
	case Computed:
		m.code = code[3+int(code[2]):]
		return ir.NoValue, true
	}
	operation := resultOperation(code)
	m.code, isConstant = operation.afterHead()[operation.auxSize():], true
	for range operation.arity() {
		arg, constant := m.price(p)
		v, isConstant = arg, isConstant && constant
	}
	op := m.opcode(operation)
	if op == ir.OpInvalid || op == ir.OpFreeze && v != ir.NoValue && analysis.IsDefined(m.Func, v) {
		return v, isConstant
	}
	if !isConstant {
		p.instructions++
	}
	legalAt := operation.secondType()
	if operation.mode()&Resizes != 0 {
		legalAt = operation.typ()
	}
	p.isIllegal = p.isIllegal || !m.Legal(op, m.typeOf(legalAt))
	return ir.NoValue, isConstant
}

// opcode returns OpInvalid for a change of width that is not needed.
func (m *matcher) opcode(operation resultOperation) ir.Op {
	if operation.mode()&Resizes != 0 {
		switch from, to := m.typeOf(operation.secondType()), m.typeOf(operation.typ()); {
		case from == to:
			return ir.OpInvalid
		case from.Bits() > to.Bits():
			return ir.OpTrunc
		}
	}
	return operation.op(m.table)
}

// freed counts the instructions of the pattern that nothing needs once the root is gone.
func (m *matcher) freed() int {
	dead, count := termSet(1), 1
	for rest := m.operations &^ 1; rest != 0; rest &= rest - 1 {
		i := rest.first()
		t, uses, isFirst := m.terms[i], 0, true
		for j, v := range m.values[:m.count] {
			if v == m.values[i] {
				uses++
				isFirst = isFirst && (j >= i || dead>>j&1 == 0)
			}
		}
		if t.mode&Shared != 0 || dead>>t.parent&1 != 0 && t.mode&Reused == 0 && m.NumUses(m.values[i]) <= uses && isFirst {
			dead |= 1 << i
			count++
		}
	}
	return count
}

// build consumes a term of the result and makes it.
func (m *matcher) build() ir.Value {
	code := m.code
	switch Form(code[0]) {
	case Same:
		m.code = code[2:]
		return m.values[code[1]]
	case Made:
		m.code = code[2:]
		return m.made[code[1]]
	case Small:
		m.code = code[3:]
		return m.SignedConst(m.typeOf(code[1]), int64(int8(code[2])))
	case Float:
		m.code = code[4:]
		return rewrite.FloatConst(m.Func, m.typeOf(code[1]), floatOf(code[2:]))
	case Computed:
		return m.buildConstant(m.typeOf(code[1]), code[3:])
	}
	operation, aux := resultOperation(code), uint64(0)
	m.code, m.lane = operation.afterHead(), 0
	if operation.auxSize() > 0 {
		aux = m.evaluate()
	}
	var buffer [3]ir.Value
	args := buffer[:operation.arity()]
	for i := range args {
		args[i] = m.build()
	}
	v, t := args[0], m.typeOf(operation.typ())
	if op := m.opcode(operation); op != ir.OpInvalid {
		flags := operation.flags() | m.commonFlags(operation.keeps())
		if operation.mode()&Inherits != 0 {
			flags |= m.root.Flags
		}
		v = m.make(op, flags&rewrite.FlagsOf(op, t), t, aux, args)
	}
	m.made[m.numMade%len(m.made)] = v
	m.numMade++
	return v
}

var checkedForms = [...]ir.Op{
	ir.OpSAddO: ir.OpSAddWithOverflow, ir.OpSSubO: ir.OpSSubWithOverflow,
	ir.OpSMulO: ir.OpSMulWithOverflow, ir.OpUMulO: ir.OpUMulWithOverflow,
}

// make writes a test for overflow in the IR as a part of a checked operation.
func (m *matcher) make(op ir.Op, flags ir.Flags, t ir.Type, aux uint64, args []ir.Value) ir.Value {
	if op < ir.OpSAddO || op > ir.OpUMulO || m.InDAG() {
		return m.Make(op, flags, t, aux, args...)
	}
	return m.Emit(ir.OpExtractValue, t, m.AddIndices([]int32{1}), m.Emit(checkedForms[op], m.Module.Types.Struct(m.Type(args[0]), t), 0, args...))
}

func (m *matcher) buildConstant(t ir.Type, expression string) ir.Value {
	if m.lanes == 0 {
		m.code = expression
		return m.Const(t, m.evaluate())
	}
	var lanes [maxLanes]ir.Value
	for m.lane = 0; m.lane < m.lanes; m.lane++ {
		m.code = expression
		lanes[m.lane] = m.Const(t.Elem(), m.evaluate())
	}
	return m.Aggregate(t, lanes[:m.lanes])
}

// commonFlags returns those of flags that every operation of the pattern has, if it can have them.
func (m *matcher) commonFlags(flags ir.Flags) ir.Flags {
	var seen ir.Flags
	for rest := m.operations; rest != 0 && flags != 0; rest &= rest - 1 {
		n := m.node(rest.first())
		has := n.Flags | m.terms[rest.first()].missing
		flags, seen = flags&(has|^rewrite.FlagsOf(n.Op, n.Type)), seen|has
	}
	return flags & seen
}
