package text

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

func (p *parser) typedConstant() ir.Value { return p.constant(p.typ()) }

// constant reads a constant of type t.
func (p *parser) constant(t ir.Type) ir.Value {
	switch p.kind {
	case tokInt:
		return p.integer(t)
	case tokGlobal:
		return p.globalAddress(t)
	case tokFloat:
		return p.float(t)
	case tokWord:
		return p.wordConstant(t)
	case '[', '{', '<':
		return p.aggregate(t)
	case tokLocal:
		p.fail("a constant cannot refer to the local value %s", excerpt(p.spelling()))
	}
	p.expected("a value")
	return ir.NoValue
}

func (p *parser) failOnConstant(t ir.Type) {
	p.fail("%s does not start a constant of type %s", excerpt(p.spelling()), p.show(t))
}

func (p *parser) globalAddress(t ir.Type) (v ir.Value) {
	if !t.IsPtr() || t.IsVector() {
		p.fail("%s is a pointer, but is used as %s", excerpt(p.spelling()), p.show(t))
	}
	if p.top != nil {
		v = p.top.refer(ir.OpGlobal, t, p.name(), 0, p.pos)
	} else if symbol := p.resolveGlobal(p.name(), t, p.pos); p.body != nil {
		v = p.body.b.Address(symbol, p.here())
	} else {
		v = p.f.GlobalAddr(symbol.Global)
	}
	p.next()
	return v
}

// resolveGlobal returns the global whose address, of type t, is taken at pos.
func (p *parser) resolveGlobal(n name, t ir.Type, pos int) build.Symbol {
	symbol := p.unit.globals.get(n)
	switch {
	case symbol.Global == nil:
		p.failAt(pos, "%s is not defined or declared", excerpt("@"+n.String()))
	case t != ir.Pointer(symbol.Space):
		p.failAt(pos, "%s has type %s, but is used as %s", excerpt("@"+n.String()), p.show(ir.Pointer(symbol.Space)), p.show(t))
	}
	return symbol
}

func (p *parser) wordConstant(t ir.Type) ir.Value {
	op, bits := ir.OpConst, uint64(0)
	ok := build.HasValues(p.unit.Module, t)
	switch p.text {
	case "null":
		ok = t.IsPtr() && !t.IsVector()
	case "true":
		ok, bits = t == ir.I1, 1
	case "false":
		ok = t == ir.I1
	case "none":
		ok = t == ir.Token
	case "zeroinitializer":
	case "undef":
		op = ir.OpUndef
	case "poison":
		op = ir.OpPoison
	default:
		pos := p.pos
		p.enter()
		v := p.compoundConstant(t)
		p.leave()
		p.checkType(v, t, pos)
		return v
	}
	if !ok {
		p.failOnConstant(t)
	}
	p.next()
	return p.f.Leaf(op, t, bits)
}

func (p *parser) checkType(v ir.Value, t ir.Type, pos int) {
	if got := p.f.Type(v); got != t {
		p.failAt(pos, "this value has type %s, but %s is needed here", p.show(got), p.show(t))
	}
}

func (p *parser) compoundConstant(t ir.Type) ir.Value {
	switch word := p.text; {
	case word == "c":
		p.next()
		text := p.stringLiteral()
		t = p.intern(ir.Composite{Form: ir.FormArray, Len: uint64(len(text)), Elem: ir.I8})
		return build.Bytes(p.f, t, text)
	case word == "splat":
		if !t.IsVector() {
			p.failOnConstant(t)
		}
		p.next()
		p.expect('(')
		lane := p.member(t.Elem())
		p.expect(')')
		return build.Splat(p.f, t, lane)
	case word == "blockaddress":
		return p.blockAddress(t)
	case word == "dso_local_equivalent":
		p.next()
		return p.expression(ir.OpDSOLocalEquivalent, t, 0, 0, p.constant(t))
	case word == "no_cfi":
		p.next()
		return p.expression(ir.OpNoCFI, t, 0, 0, p.constant(t))
	case word == "ptrauth":
		p.next()
		p.expect('(')
		return p.expression(ir.OpPtrAuth, t, 0, 0, p.constantList(')')...)
	case isHexInteger(word):
		return p.hexInteger(t)
	}
	return p.constantExpression()
}

// member reads a type, which must be t, and a constant.
func (p *parser) member(t ir.Type) ir.Value {
	pos := p.pos
	v := p.typedConstant()
	p.checkType(v, t, pos)
	return v
}

func (p *parser) aggregate(t ir.Type) ir.Value {
	p.enter()
	pos, opener := p.pos, p.kind
	closer, count := tokenKind('>'), uint64(t.Lanes())
	var c *ir.Composite
	p.next()
	packed := opener == '<' && !t.IsVector() && p.accept('{')
	switch {
	case opener == '[':
		c, closer = p.composite(t, ir.FormArray), ']'
	case opener == '{' || packed:
		c, closer = p.composite(t, ir.FormStruct), '}'
	}
	if c != nil && c.Packed == packed && !c.Opaque {
		count = c.Count()
	} else if closer != '>' || !t.IsVector() || t.IsScalable() {
		p.seek(pos)
		p.failOnConstant(t)
	}
	if opener == '[' {
		p.expectMembers(c.Elem, count)
	}
	base, i := len(p.values), uint64(0)
	for ; p.more(int(i), closer); i++ {
		if i == count {
			p.fail("too many members: %s has %d", p.show(t), count)
		}
		memberType := t.Elem()
		if c != nil {
			memberType = c.Member(i)
		}
		member := p.member(memberType)
		p.values = append(p.values, member)
	}
	if i != count {
		p.failAt(pos, "this constant has %d members, but %s has %d", i, p.show(t), count)
	}
	if packed {
		p.expect('>')
	}
	p.leave()
	return build.Aggregate(p.f, t, p.popValues(base))
}

// expectMembers makes room for an array's members at once, so that a long table is not copied as it grows.
func (p *parser) expectMembers(member ir.Type, count uint64) {
	const leastBytesPerMember = len("i8 0,")
	n := int(min(count, uint64((len(p.src)-p.pos)/leastBytesPerMember))) // the type may overstate it
	p.values = ir.WithRoom(p.values, n)
	if (member.IsInt() || member.IsFloat()) && member.Bits() > 16 { // narrower numbers repeat
		const spareNodes = 64 // for the array's own node and the next few, which would otherwise move the pool
		p.f.Expect(n + spareNodes)
	}
}

// popValues ends a list. The result is good until another value is read.
func (p *parser) popValues(base int) []ir.Value {
	list := p.values[base:]
	p.values = p.values[:base]
	return list
}

func (p *parser) constantList(closer tokenKind) []ir.Value {
	base := len(p.values)
	for p.more(len(p.values)-base, closer) {
		v := p.typedConstant()
		p.values = append(p.values, v)
	}
	return p.popValues(base)
}

// blockAddressOperands reads blockaddress(@function, %label).
func (p *parser) blockAddressOperands() (block blockName, pos int) {
	pos = p.pos
	p.next()
	p.expect('(')
	if p.kind != tokGlobal {
		p.expected("a function")
	}
	block.function = p.name()
	p.next()
	p.expect(',')
	if p.kind != tokLocal {
		p.expected("a label")
	}
	block.label = p.name()
	p.next()
	p.expect(')')
	return block, pos
}

func (p *parser) blockAddress(t ir.Type) ir.Value {
	block, pos := p.blockAddressOperands()
	if p.top != nil {
		return p.top.refer(ir.OpBlockAddress, t, block.function, p.top.takeBlock(block, pos), pos)
	}
	index, ok := p.unit.taken[block]
	if !ok {
		p.failAt(pos, "a blockaddress that appears only in metadata is not supported")
	}
	return build.BlockAddress(p.f, p.resolveGlobal(block.function, t, pos).Global, index)
}

func (p *parser) expression(op ir.Op, t ir.Type, aux uint64, flags ir.Flags, args ...ir.Value) ir.Value {
	return build.Expression(p.f, op, t, aux, flags, args...)
}

// constantExpression reads an operation on constants, including those that LLVM has since dropped.
func (p *parser) constantExpression() ir.Value {
	op, pos := opcode(p.text), p.pos
	if op == ir.OpInvalid || !op.IsPure() || op == ir.OpPhi || op == ir.OpFreeze || op == ir.OpAlloca {
		p.expected("a value")
	}
	p.next()
	flags := p.flags(op)
	var t ir.Type
	var aux uint64
	if op == ir.OpICmp || op == ir.OpFCmp {
		aux = uint64(p.predicate(op))
	}
	if op == ir.OpGEP && p.acceptWord("inrange") {
		p.skipBrackets() // a promise that nothing here relies on
	}
	p.expect('(')
	if op == ir.OpGEP {
		aux = uint64(p.typ())
		p.expect(',')
	}
	base := len(p.values)
	for first := true; first || p.accept(',') && p.kind != tokInt; first = false {
		if op == ir.OpGEP {
			p.acceptWord("inrange")
		}
		v := p.typedConstant()
		p.values = append(p.values, v)
	}
	switch {
	case op.IsCast():
		p.expectWord("to")
		t = p.typ()
	case op == ir.OpExtractValue || op == ir.OpInsertValue:
		p.path = p.path[:0]
		for p.pathStep(); p.accept(','); {
			p.pathStep()
		}
		aux = p.f.AddIndices(p.path)
	}
	p.expect(')')
	args := p.popValues(base)
	if op != ir.OpGEP && len(args) != arity(op) {
		p.failAt(pos, "%s takes %d operands, not %d", op, arity(op), len(args))
	}
	if op == ir.OpShuffle {
		return build.ShuffleExpression(p.f, args[0], args[1], args[2], p.place(pos))
	}
	if !op.IsCast() {
		t = build.ResultType(p.f, op, aux, args, p.place(pos))
	}
	return p.expression(op, t, aux, flags, args...)
}

// arity returns the number of operands that are written for an operation without effects.
func arity(op ir.Op) int {
	switch {
	case op.IsCast(), op == ir.OpFNeg, op == ir.OpFreeze, op == ir.OpExtractValue:
		return 1
	case op == ir.OpSelect, op == ir.OpInsertElement, op == ir.OpShuffle:
		return 3
	}
	return 2
}
