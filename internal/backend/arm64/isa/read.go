package isa

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/assemble"
)

// Reader reads instructions for package assemble. It takes what LLVM's assembler does, with Apple's
// way of writing an arrangement after the mnemonic.
type Reader struct {
	Features Features
	aliases  map[string]string // the registers that .req has named
}

// written is an operand before a form has given it a meaning.
type written struct {
	mc.Operand
	word string // if it is one that some vocabulary has
	bare bool   // a vector register without an arrangement; Detail's shape is Vec16B or LaneB
}

// Instruction reads one instruction.
func (r *Reader) Instruction(p *assemble.Parser, mnemonic string) {
	if p.Accept(".req") {
		r.alias(p, mnemonic)
		return
	}
	op, arrangement, operands := splitMnemonic(p, mnemonic)
	for more := !p.AtEnd(); more; more = p.Accept(",") {
		if last := len(operands) - 1; last >= 0 && r.modifier(p, &operands[last].Operand) {
			continue
		}
		if len(operands) == len(signature{}) {
			p.Errorf("too many operands")
		}
		operands = append(operands, r.operand(p, op, len(operands)))
	}
	op = normalize(p, op, operands)
	for i := range formsOf(op) {
		f := &formsOf(op)[i]
		if in, ok := interpret(op, f, operands, arrangement); ok && (&encoder{in: &in}).fits(f) {
			if missing := f.features &^ r.Features; missing != 0 {
				name := missing.first().Name
				p.Errorf("this instruction needs the %s feature; add -mattr=+%s", name, name)
			}
			p.Out.Inst(&in)
			return
		}
	}
	p.Errorf("no form of %s takes these operands", Name(op))
}

// splitMnemonic returns the row for a mnemonic, and the arrangement or condition that ends it.
func splitMnemonic(p *assemble.Parser, mnemonic string) (op mc.Opcode, arrangement string, operands []written) {
	stem, suffix, _ := strings.Cut(mnemonic, ".")
	if rest, isBranch := strings.CutPrefix(mnemonic, "b"); isBranch {
		if _, ok := WordNamed(Condition, strings.TrimPrefix(rest, ".")); ok {
			return BCOND, "", []written{{word: strings.TrimPrefix(rest, ".")}}
		}
	}
	op, ok := Named(stem)
	if !ok || suffix != "" && !slices.Contains(suffixes[:], "."+suffix) {
		p.Errorf("unknown instruction '%s'", mnemonic)
	}
	return op, mnemonic[len(stem):], nil
}

// interpret returns the instruction that operands are if they have a form's shapes.
func interpret(op mc.Opcode, f *form, operands []written, arrangement string) (mc.Inst, bool) {
	in := mc.Inst{Op: op, Count: uint8(len(operands))}
	arranged := false
	for i, o := range operands {
		want, d := f.shapes[i], Detail(o.Detail)
		member, n := want.Member()
		have, count := d.Shape().Member()
		switch {
		case o.word != "":
			value, ok := WordNamed(member, o.word)
			if !ok {
				return in, false
			}
			o.Operand = mc.Operand{Kind: mc.Immediate, Expr: mc.Number(value), Detail: uint32(want)}
		case o.bare:
			// The arrangement is that of the first vector, and the form gives the rest theirs.
			if member < Vec8B || member > Lane2H || member.IsLane() != have.IsLane() || n != count || !arranged && suffixes[member] != arrangement {
				return in, false
			}
			o.Detail, arranged = uint32(Detailed(want, d.Modifier(), d.Number())), true
		}
		in.Operands[i] = o.Operand
	}
	return in, signatureOf(&in) == f.shapes && arranged == (arrangement != "")
}

// normalize rewrites the spellings that assemblers allow beyond the table's.
func normalize(p *assemble.Parser, op mc.Opcode, o []written) mc.Opcode {
	if len(o) != 2 {
		return op
	}
	to, from := Detail(o[0].Detail).Shape(), Detail(o[1].Detail).Shape()
	switch {
	case op == ADRP && o[1].Variant == mc.Direct && !o[1].IsNumber() && p.Scope.Format == mc.ELF:
		o[1].Variant = mc.Page
	case op == MOV && to == from && to >= Vec8B && to <= Vec2D && !o[0].bare:
		bytes := uint32(Vec8B + (to-Vec8B)%2)
		o[0].Detail, o[1].Detail = bytes, bytes
	case op == FMOV && from == Float && o[1].Offset == 0 && to <= RegD:
		o[1].Operand = mc.Operand{Kind: mc.Register, Reg: ZR, Detail: uint32(RegW + to/RegD)}
	case (op == SXTB || op == SXTH || op == SXTW) && to == RegX && from == RegX:
		o[1].Detail = uint32(RegW)
	case op == LDR && o[1].Kind == literalOperand:
		x := uint64(o[1].Offset)
		o[1].Kind = mc.Immediate
		if o[1].IsNumber() && to <= RegX && x>>(bits.TrailingZeros64(x)&48) <= math.MaxUint16 {
			return MOV
		}
		size := 8
		if to == RegW || to == RegS {
			size = 4
		}
		o[1].Expr = mc.At(p.Literal(o[1].Expr, size))
	}
	return op
}

// literalOperand is the kind of =value, until it has a place.
const literalOperand = mc.Memory + 1

// operand reads the i-th operand of a row.
func (r *Reader) operand(p *assemble.Parser, op mc.Opcode, i int) written {
	takes := func(match func(Shape) bool) bool {
		return slices.ContainsFunc(formsOf(op), func(f form) bool { return match(f.shapes[i] % listStep) })
	}
	word := p.Token.Text
	if p.Token.Kind == assemble.Word && takes(func(s Shape) bool { _, ok := WordNamed(s, word); return ok }) {
		return written{word: p.Word()}
	}
	switch o, isRegister := r.register(p); {
	case isRegister:
		return r.withLane(p, o)
	case p.Accept("{"):
		return r.withLane(p, r.list(p))
	case p.Accept("["):
		return written{Operand: r.address(p)}
	case op == LDR && i == 1 && p.Accept("="):
		return written{Operand: mc.Operand{Kind: literalOperand, Expr: p.Expr(), Detail: uint32(Number)}}
	}
	p.Accept("#")
	if takes(func(s Shape) bool { return s == Float }) {
		return written{Operand: mc.Operand{Kind: mc.Immediate, Expr: mc.Number(int64(readFloat(p))), Detail: uint32(Float)}}
	}
	return written{Operand: mc.Operand{Kind: mc.Immediate, Expr: p.Expr(), Detail: uint32(Number)}}
}

// readFloat returns the bits of a float64, which a hexadecimal byte gives as fmov encodes it.
func readFloat(p *assemble.Parser) uint64 {
	if text := strings.ToLower(p.Token.Text); strings.HasPrefix(text, "0x") && !strings.Contains(text, "p") {
		b := uint64(p.Number())
		if b > math.MaxUint8 {
			p.Errorf("an encoded floating-point number has eight bits")
		}
		return b>>7<<63 | (0x400-b>>6&1*4)<<52 | b&0x3f<<48
	}
	return math.Float64bits(p.Float())
}

// register reads a register, if one is next.
func (r *Reader) register(p *assemble.Parser) (o written, ok bool) {
	if p.Token.Kind != assemble.Word {
		return o, false
	}
	text := strings.ToLower(p.Token.Text)
	name, _, _ := strings.Cut(text, ".")
	suffix := text[len(name):]
	if target, isAlias := r.aliases[name]; isAlias {
		name = target
	}
	reg, shape, ok := RegisterNamed(name)
	o.bare = shape == Vec16B && suffix == ""
	if suffix != "" {
		i := slices.Index(suffixes[:], suffix)
		shape, ok = Shape(i), ok && shape == Vec16B && i >= 0
	}
	if ok {
		p.Next()
		o.Kind, o.Reg, o.Detail = mc.Register, reg, uint32(shape)
	}
	return o, ok
}

// RegisterNamed returns the register that has a name, in lower case. The shape of vN is Vec16B.
func RegisterNamed(name string) (mc.Reg, Shape, bool) {
	for _, named := range [...]struct {
		name  string
		reg   mc.Reg
		shape Shape
	}{
		{"sp", SP, RegX}, {"wsp", SP, RegW}, {"xzr", ZR, RegX}, {"wzr", ZR, RegW},
		{"fp", 29, RegX}, {"lr", 30, RegX}, {"ip0", 16, RegX}, {"ip1", 17, RegX},
	} {
		if name == named.name {
			return named.reg, named.shape, true
		}
	}
	if len(name) < 2 || len(name) > 2 && name[1] == '0' {
		return 0, 0, false
	}
	n, err := strconv.ParseUint(name[1:], 10, 5)
	switch shape := strings.IndexByte(scalarLetters, name[0]); {
	case name[0] == 'v':
		return V0 + mc.Reg(n), Vec16B, err == nil
	case shape > int(RegX):
		return V0 + mc.Reg(n), Shape(shape), err == nil
	default:
		return mc.Reg(n), Shape(shape), err == nil && shape > 0 && mc.Reg(n) < SP
	}
}

// withLane reads the index that may follow a vector register or a list of them.
func (r *Reader) withLane(p *assemble.Parser, o written) written {
	shape, n := Detail(o.Detail).Shape().Member()
	if shape < Vec8B || !p.Accept("[") {
		if shape.IsLane() {
			p.Expected("the index of a lane")
		}
		return o
	}
	index := p.Number()
	p.Expect("]")
	if index < 0 || index > 15 {
		p.Errorf("there is no lane %d", index)
	}
	if shape == Vec2H {
		shape = Lane2H
	} else if !shape.IsLane() && shape != Vec1Q {
		shape = LaneB + Shape(shape.laneShift())
	}
	o.Detail = uint32(Detailed(shape.List(n), Unmodified, int(index)))
	return o
}

// list reads consecutive registers, each by name or as a range, up to the closing brace.
func (r *Reader) list(p *assemble.Parser) written {
	var first written
	n := 0
	for more, isRange := true, false; more; more = isRange || p.Accept(",") {
		o, ok := r.register(p)
		if !ok || Shape(o.Detail) < Vec8B {
			p.Expected("a vector register")
		}
		if n == 0 {
			first = o
		}
		distance := int((o.Reg - first.Reg) % V0)
		if o.Detail != first.Detail || distance > 3 || distance != n && (!isRange || distance < n) {
			p.Errorf("a list holds up to four consecutive registers of one arrangement")
		}
		n, isRange = distance+1, p.Accept("-")
	}
	p.Expect("}")
	first.Detail = uint32(Shape(first.Detail).List(n))
	return first
}

// modifier reads a shift or an extension of o, if one is next.
func (r *Reader) modifier(p *assemble.Parser, o *mc.Operand) bool {
	m := Modifier(slices.Index(modifierNames[ByLSL:], strings.ToLower(p.Token.Text)) + 1)
	if m == Unmodified {
		return false
	}
	p.Next()
	d := Detailed(Detail(o.Detail).Shape(), m, 0)
	if p.Accept("#") || m < ByUXTB || m == ByMSL || p.Token.Kind == assemble.Number {
		amount := p.Number()
		if amount < 0 || amount > 63 {
			p.Errorf("a shift must be from 0 to 63")
		}
		d = Detailed(d.Shape(), m, int(amount)) | ShowsZero
	}
	if Detail(o.Detail) != Detail(d.Shape()) || o.Kind == mc.Memory && d.Shape() != Indexed {
		p.Errorf("this operand cannot be shifted or extended")
	}
	o.Detail = uint32(d)
	return true
}

// address reads what follows an opening bracket. It is the last operand, so a comma after it starts a step.
func (r *Reader) address(p *assemble.Parser) mc.Operand {
	base, ok := r.register(p)
	if !ok || Shape(base.Detail) != RegX {
		p.Errorf("the base of an address must be an X register or sp")
	}
	o := mc.Operand{Kind: mc.Memory, Reg: base.Reg, Detail: uint32(Offset)}
	hasOffset := p.Accept(",")
	if hasOffset {
		r.offset(p, &o, Offset, Indexed)
	}
	p.Expect("]")
	switch {
	case Shape(o.Detail) == Offset && p.Accept("!"):
		o.Detail = uint32(PreIndexed)
	case !hasOffset && p.Accept(","):
		r.offset(p, &o, PostIndexed, Strided)
	}
	return o
}

// offset reads a number or an index, which gives the address one shape or the other.
func (r *Reader) offset(p *assemble.Parser, o *mc.Operand, withNumber, withIndex Shape) {
	index, isIndex := r.register(p)
	if !isIndex {
		p.Accept("#")
		o.Expr, o.Detail = p.Expr(), uint32(withNumber)
		return
	}
	o.Index, o.Detail = index.Reg, uint32(withIndex)
	if withIndex == Indexed && p.Accept(",") && !r.modifier(p, o) {
		p.Expected("a shift or an extension")
	}
	if Shape(index.Detail) != indexShape(Detail(o.Detail).Modifier()) {
		p.Errorf("an index must be an X register, or a W register with uxtw or sxtw")
	}
}
