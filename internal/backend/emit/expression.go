package emit

import (
	"cmp"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/rewrite/algebra"
	"github.com/gollc/gollc/internal/triple"
)

// relocatable is all that a linker can compute: plus - minus + offset. The two symbols are constants
// of the module, or NoValue.
type relocatable struct {
	plus, minus ir.Value
	offset      int64 // of a number: zero-extended
}

func (r relocatable) isNumber() bool { return r.plus == ir.NoValue && r.minus == ir.NoValue }

// evaluate reduces a scalar constant expression, or refuses it.
func (e *emitter) evaluate(v ir.Value) relocatable {
	value := e.reduce(v)
	if value.isNumber() {
		value.offset &= int64(ir.LowBits(e.IR.BitsOf(e.IR.Consts.Type(v))))
	}
	return value
}

func (e *emitter) reduce(v ir.Value) relocatable {
	consts := &e.IR.Consts
	switch op := consts.Op(v); op {
	case ir.OpConst:
		return relocatable{offset: int64(consts.Word(v, 0))}
	case ir.OpUndef, ir.OpPoison:
		return relocatable{}
	case ir.OpGlobal, ir.OpBlockAddress, ir.OpDSOLocalEquivalent:
		return relocatable{plus: v}
	case ir.OpNoCFI, ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpTrunc:
		return e.evaluate(consts.Arg(v, 0))
	case ir.OpZExt:
		return relocatable{offset: e.number(consts.Arg(v, 0))}
	case ir.OpGEP:
		value := e.evaluate(consts.Arg(v, 0))
		value.offset += e.elementOffset(v)
		return value
	case ir.OpAdd, ir.OpSub:
		if e.IR.BitsOf(consts.Type(v)) <= 64 {
			return e.sum(v, op == ir.OpSub)
		}
	case ir.OpSExt, ir.OpMul, ir.OpShl, ir.OpLShr, ir.OpAnd, ir.OpOr, ir.OpXor:
		if e.IR.BitsOf(consts.Type(v)) <= 64 {
			return relocatable{offset: e.arithmetic(v)}
		}
	}
	e.refuseExpression()
	return relocatable{}
}

func (e *emitter) refuseExpression() {
	e.refuse("the linker cannot compute this initialiser: it takes only an address, less another, plus a number")
}

func (e *emitter) number(v ir.Value) int64 {
	value := e.evaluate(v)
	if !value.isNumber() {
		e.refuseExpression()
	}
	return value.offset
}

func (e *emitter) signedNumber(v ir.Value) int64 {
	return ir.SignExtend(uint64(e.number(v)), e.IR.BitsOf(e.IR.Consts.Type(v)))
}

func (e *emitter) arithmetic(v ir.Value) int64 {
	consts := &e.IR.Consts
	args := consts.Args(v)
	x, y := e.number(args[0]), e.number(args[len(args)-1])
	bits, _ := algebra.FoldBits(consts.Op(v), 0, consts.Type(args[0]), consts.Type(v), uint64(x), uint64(y))
	return int64(bits)
}

func (e *emitter) sum(v ir.Value, subtract bool) relocatable {
	consts := &e.IR.Consts
	a, b := e.evaluate(consts.Arg(v, 0)), e.evaluate(consts.Arg(v, 1))
	if subtract {
		b = relocatable{b.minus, b.plus, -b.offset}
	}
	if a.plus == b.minus {
		a.plus, b.minus = ir.NoValue, ir.NoValue
	}
	if a.minus == b.plus {
		a.minus, b.plus = ir.NoValue, ir.NoValue
	}
	if a.plus != ir.NoValue && b.plus != ir.NoValue || a.minus != ir.NoValue && b.minus != ir.NoValue {
		e.refuseExpression()
	}
	offset := ir.SignExtend(uint64(a.offset+b.offset), e.IR.BitsOf(consts.Type(v)))
	return relocatable{cmp.Or(a.plus, b.plus), cmp.Or(a.minus, b.minus), offset}
}

// elementOffset returns the bytes that a getelementptr adds to its base.
func (e *emitter) elementOffset(gep ir.Value) (offset int64) {
	consts := &e.IR.Consts
	t := consts.Node(gep).SourceType()
	for i, arg := range consts.Args(gep)[1:] {
		index := e.signedNumber(arg)
		if i > 0 && t.IsComposite() {
			c := e.IR.Types.Get(t)
			offset += int64(e.IR.OffsetOf(c, uint64(index)))
			t = c.Member(uint64(index))
			continue
		}
		if i > 0 {
			t = t.Elem()
		}
		offset += index * int64(e.IR.SizeOf(t))
	}
	return offset
}

// expression returns a value in terms of symbols.
func (e *emitter) expression(value relocatable) mc.Expr {
	switch {
	case value.isNumber():
		return mc.Number(value.offset)
	case value.plus == ir.NoValue:
		e.refuseExpression()
	case value.minus == ir.NoValue:
		return mc.At(e.term(value.plus, false)).Plus(value.offset)
	}
	distance := mc.Distance(e.term(value.minus, true), e.term(value.plus, true)).Plus(value.offset)
	if g := e.globalOf(value.plus); e.IR.Consts.Op(value.plus) == ir.OpDSOLocalEquivalent && !e.IsLocal(g) && !e.coff {
		if e.Triple.Arch == triple.X86_64 && !e.machO {
			return distance.As(mc.PLT)
		}
		distance.Symbol = e.veneer(g)
	}
	return distance
}

func (e *emitter) term(v ir.Value, relative bool) mc.Symbol {
	switch consts := &e.IR.Consts; {
	case consts.Op(v) == ir.OpBlockAddress:
		return e.takenLabel(consts, v)
	case relative:
		return e.Symbol(e.globalOf(v))
	}
	return e.globals[e.globalOf(v).ID].symbol
}

// veneer returns a local function that jumps to g, and has the footer define it. Only for x86-64's ELF
// do all the tools have a relocation for the distance to the linker's own stub.
func (m *Module) veneer(g *ir.Global) mc.Symbol {
	m.veneered[g.ID].Store(true)
	return m.table.Intern(m.table.LabelPrefix(mc.PrefixLabel) + m.nameOf(g) + "$veneer")
}

func (e *emitter) defineVeneer(g *ir.Global) {
	jump := "\thint\t#34\n\tb\t" // the hint lets an indirect call land
	if e.Triple.Arch == triple.X86_64 {
		jump = "\tjmp\t"
	}
	e.Out.Enter(e.plainSection(kindText))
	e.align(align4)
	e.Out.Define(e.veneer(g))
	e.moduleAssembly([]string{string(e.Scope.AppendSymbol([]byte(jump), e.globals[g.ID].symbol))})
}
