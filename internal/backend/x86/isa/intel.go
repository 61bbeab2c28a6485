package isa

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
)

// sum is the value of an expression in Intel's syntax, where registers are terms too.
type sum struct {
	Address
	bracketed bool
}

func (s *sum) hasRegisters() bool { return s.Base|s.Index != NoReg }

func (r *Reader) intelOperand() written {
	p, size := r.p, r.intelSize()
	if p.Accept("offset") {
		if p.Accept("flat") {
			p.Expect(":")
		}
		return written{Operand: Immediate(r.constant(r.intelSum(0, 0)))}
	}
	if p.Peek().Kind == assemble.Word || p.Peek().Kind == assemble.Number {
		p.Accept("short")
	}
	value, segment := r.intelSum(0, 0), NoReg
	if !value.bracketed && value.Base != NoReg && p.Accept(":") {
		segment = value.Base
		value = r.intelSum(0, 0)
	}
	if segment != NoReg {
		value.Segment = segment
	}
	const stackPointer = 4
	if value.Index < XMM0 && number(value.Index) == stackPointer && value.Scale == 1 {
		value.Base, value.Index = value.Index, value.Base
	}
	switch e := value.Displacement; {
	case value.bracketed || value.Segment != NoReg || size != 0 && !e.IsNumber():
		return written{Operand: r.memory(value.Address, size)}
	case value.Address == Address{Base: value.Base} && value.Base != NoReg:
		return written{Operand: Register(value.Base)}
	case r.constant(value).IsNumber() || e.Minus != mc.NoSymbol:
		return written{Operand: Immediate(e)}
	}
	return written{Operand: r.memory(value.Address, 0), bare: true}
}

// intelSize reads a size such as "dword ptr", if there is one.
func (r *Reader) intelSize() Size {
	if !strings.EqualFold(r.p.Peek().Text, "ptr") {
		return 0
	}
	name := r.p.Word()
	size := slices.Index(sizeNames[:], name)
	if i := slices.Index([]string{"mmword", "xword", "oword"}, name); i >= 0 {
		size = int([...]Size{w64, w80, w128}[i])
	}
	r.p.Next()
	if size < 0 {
		r.p.Errorf("'%s' is not a size", name)
	}
	return Size(size)
}

func (r *Reader) constant(s sum) mc.Expr {
	if s.hasRegisters() {
		r.p.Errorf("a register can only be added or scaled, within brackets")
	}
	return s.Displacement
}

// intelOperator returns how tightly an operator binds, from 1, and its spelling in AT&T's syntax.
func intelOperator(text string) (level int, operator string) {
	if i := slices.Index([]string{"or", "xor", "and", "shl", "shr", "mod"}, strings.ToLower(text)); i >= 0 {
		text = [...]string{"|", "^", "&", "<<", ">>", "%"}[i]
	}
	levels := [...][]string{{"|"}, {"^"}, {"&"}, {"==", "!=", "<", "<=", ">", ">="}, {"<<", ">>"}, {"+", "-", "["}, {"*", "/", "%"}}
	return 1 + slices.IndexFunc(levels[:], func(operators []string) bool { return slices.Contains(operators, text) }), text
}

// intelSum reads terms while their operators bind more tightly than a level. Brackets add, as in 8[rax].
func (r *Reader) intelSum(above, depth int) sum {
	x := r.intelTerm(depth)
	for level, operator := intelOperator(r.p.Token.Text); level > above; level, operator = intelOperator(r.p.Token.Text) {
		if operator == "[" {
			operator = "+"
		} else {
			r.p.Next()
		}
		x = r.apply(operator, x, r.intelSum(level, depth))
	}
	return x
}

func (r *Reader) intelTerm(depth int) sum {
	const deepest = 200
	p := r.p
	if depth > deepest {
		p.Errorf("an expression is limited to %d levels", deepest)
	}
	if p.Token.Text == "$" && (p.Peek().Kind == assemble.Number || p.Peek().Text == "(") {
		p.Next() // clang writes the numbers of an __asm block so
	}
	switch {
	case p.Accept("["):
		x := r.intelSum(0, depth+1)
		if segment := x.Base; p.Accept(":") {
			x = r.intelSum(0, depth+1)
			x.Segment = segment
		}
		p.Expect("]")
		x.bracketed = true
		return x
	case p.Accept("("):
		x := r.intelSum(0, depth+1)
		p.Expect(")")
		return x
	case p.Accept("-"):
		return r.apply("-", sum{}, r.intelTerm(depth+1))
	case p.Accept("~") || p.Accept("not"):
		return r.apply("^", sum{Address: Address{Displacement: mc.Number(-1)}}, r.intelTerm(depth+1))
	}
	reg := r.prefixedRegister()
	if reg == NoReg {
		reg = r.register()
	}
	if reg != NoReg {
		return sum{Address: Address{Base: reg}}
	}
	return sum{Address: Address{Displacement: p.Term()}}
}

func (r *Reader) apply(operator string, x, y sum) sum {
	if operator == "*" && y.hasRegisters() {
		x, y = y, x
	}
	x.bracketed, x.Segment = x.bracketed || y.bracketed, max(x.Segment, y.Segment)
	switch {
	case operator == "+":
		r.addRegister(&x, y.Index, y.Scale)
		r.addRegister(&x, y.Base, 0)
	case operator == "*" && x.Base != NoReg && x.Index == NoReg:
		x.Base, x.Index, x.Scale = NoReg, x.Base, r.scale(r.p.Known(r.constant(y)))
	case operator == "-":
		r.constant(y)
	default:
		r.constant(x)
		r.constant(y)
	}
	x.Displacement = r.p.Apply(operator, x.Displacement, y.Displacement)
	return x
}

// addRegister adds a term to a sum. Its scale is 0 if it has none.
func (r *Reader) addRegister(s *sum, reg mc.Reg, scale uint8) {
	if s.Base >= XMM0 && s.Index == NoReg {
		s.Base, s.Index, s.Scale = NoReg, s.Base, 1
	}
	switch {
	case reg == NoReg:
	case s.Base == NoReg && scale == 0 && reg < XMM0:
		s.Base = reg
	case s.Index == NoReg:
		s.Index, s.Scale = reg, max(scale, 1)
	default:
		r.p.Errorf("an address has at most a base and an index")
	}
}
