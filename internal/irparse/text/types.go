package text

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// typeCache remembers the composite types that a worker has met, to spare it the table's lock.
type typeCache [256]ir.Type

func (p *parser) intern(c ir.Composite) ir.Type {
	types := &p.unit.Module.Types
	if p.typeCache == nil {
		return types.Intern(c)
	}
	const golden = 0x9e3779b97f4a7c15
	hash := (c.Len<<32 ^ uint64(c.Elem)) * golden
	for _, field := range c.Fields {
		hash = (hash>>32 ^ hash ^ uint64(field)) * golden
	}
	slot := &p.typeCache[hash>>56]
	if *slot != ir.Void {
		old := types.Get(*slot)
		if old.Form == c.Form && old.Elem == c.Elem && old.Len == c.Len && old.Packed == c.Packed &&
			old.Variadic == c.Variadic && slices.Equal(old.Fields, c.Fields) {
			return *slot
		}
	}
	*slot = types.Intern(c)
	return *slot
}

func (p *parser) composite(t ir.Type, form ir.Form) *ir.Composite {
	return build.Composite(p.unit.Module, t, form)
}

// typ reads any type but void.
func (p *parser) typ() ir.Type {
	pos := p.pos
	t := p.typeOrVoid()
	if t == ir.Void {
		p.failAt(pos, "void can only be the result of a function")
	}
	return t
}

func (p *parser) typeOrVoid() ir.Type {
	var t ir.Type
	if p.kind != tokWord {
		t = p.compoundType()
	} else if p.text == "ptr" {
		p.next()
		t = ir.Ptr
		if p.isWord("addrspace") {
			t = ir.Pointer(p.addrSpace())
		}
		if p.kind == '*' {
			p.fail("ptr* is not a type; write ptr")
		}
	} else {
		t = p.wordType()
	}
	if p.kind == '*' || p.kind == '(' || p.isWord("addrspace") {
		return p.typeSuffixes(t)
	}
	return t
}

// typeSuffixes reads what makes t a pointee or a function's result.
func (p *parser) typeSuffixes(t ir.Type) ir.Type {
	for {
		switch {
		case p.kind == '(':
			t = p.functionType(t)
		case p.kind == '*' || p.isWord("addrspace"):
			if t == ir.Void || t == ir.Label || t == ir.Metadata || t == ir.Token {
				p.fail("there are no pointers to %s; write ptr", p.show(t))
			}
			t = ir.Ptr
			if p.kind != '*' {
				t = ir.Pointer(p.addrSpace())
			}
			p.expect('*')
		default:
			return t
		}
	}
}

// addrSpace reads addrspace(n).
func (p *parser) addrSpace() ir.AddrSpace {
	p.next()
	p.expect('(')
	var space ir.AddrSpace
	if p.kind == tokString {
		layout := p.unit.layout
		switch p.text {
		case "A":
			space = layout.AllocaSpace
		case "G":
			space = layout.GlobalSpace
		case "P":
			space = layout.ProgramSpace
		default:
			p.expected(`a number, "A", "G" or "P"`)
		}
		p.next()
	} else {
		space = ir.AddrSpace(p.unsigned("an address space", ir.MaxAddrSpace))
	}
	p.expect(')')
	return space
}

func (p *parser) wordType() ir.Type {
	var t ir.Type
	switch p.text {
	case "i1":
		t = ir.I1
	case "i8":
		t = ir.I8
	case "i32":
		t = ir.I32
	case "i64":
		t = ir.I64
	case "void":
		t = ir.Void
	case "half":
		t = ir.Half
	case "bfloat":
		t = ir.BFloat
	case "float":
		t = ir.Float
	case "double":
		t = ir.Double
	case "x86_fp80":
		t = ir.FP80
	case "fp128":
		t = ir.FP128
	case "ppc_fp128":
		t = ir.PPCFP128
	case "label":
		t = ir.Label
	case "metadata":
		t = ir.Metadata
	case "token":
		t = ir.Token
	case "x86_amx":
		t = ir.AMX
	case "x86_mmx":
		t = ir.Vector(1, ir.I64)
	case "target":
		return p.targetType()
	default:
		bits, end := digits(p.text, 1)
		if p.text[0] != 'i' || end == 1 || end != len(p.text) {
			p.expected("a type")
		}
		t = build.IntType(bits, p.here())
	}
	p.next()
	return t
}

func (p *parser) compoundType() (t ir.Type) {
	p.enter()
	switch p.kind {
	case tokLocal:
		t = p.namedType()
	case '[':
		p.next()
		length := p.unsigned("an array's length", math.MaxUint64)
		p.expectWord("x")
		t = p.intern(ir.Composite{Form: ir.FormArray, Len: length, Elem: p.memberType()})
		p.expect(']')
	case '<':
		p.next()
		if p.kind == '{' {
			t = p.intern(p.structBody(true))
		} else {
			t = p.vectorType()
		}
		p.expect('>')
	case '{':
		t = p.intern(p.structBody(false))
	default:
		p.expected("a type")
	}
	p.leave()
	return t
}

func (p *parser) namedType() ir.Type {
	t := p.unit.types.get(p.name())
	if t == ir.Void {
		if p.top == nil {
			p.fail("the type %s is not defined", excerpt(p.spelling()))
		}
		t = p.top.forwardType()
	}
	p.next()
	return t
}

func (p *parser) memberType() ir.Type {
	pos, t := p.here(), p.typ()
	build.CheckMember(p.unit.Module, t, pos)
	return t
}

// structBody reads { fields }. The result's Fields are good until another type is read.
func (p *parser) structBody(packed bool) ir.Composite {
	p.expect('{')
	base := len(p.types)
	for p.more(len(p.types)-base, '}') {
		field := p.memberType()
		p.types = append(p.types, field)
	}
	return ir.Composite{Form: ir.FormStruct, Packed: packed, Fields: p.popTypes(base)}
}

func (p *parser) popTypes(base int) []ir.Type {
	list := p.types[base:]
	p.types = p.types[:base]
	return list
}

func (p *parser) vectorType() ir.Type {
	scalable := p.acceptWord("vscale")
	if scalable {
		p.expectWord("x")
	}
	lanes := p.unsigned("a vector's length", ir.MaxLanes)
	p.expectWord("x")
	pos := p.here()
	return build.VectorType(p.unit.Module, lanes, p.typ(), scalable, pos)
}

func (p *parser) functionType(result ir.Type) ir.Type {
	p.enter()
	build.CheckResult(p.unit.Module, result, p.here())
	p.expect('(')
	base, variadic := len(p.types), false
	for !variadic && p.more(len(p.types)-base, ')') {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
		} else {
			param := p.paramType()
			p.types = append(p.types, param)
		}
	}
	p.leave()
	return p.intern(ir.Composite{Form: ir.FormFunc, Elem: result, Fields: p.popTypes(base), Variadic: variadic})
}

func (p *parser) paramType() ir.Type {
	pos, t := p.here(), p.typ()
	build.CheckParam(p.unit.Module, t, pos)
	return t
}

// targetType reads target("name", types..., integers...).
func (p *parser) targetType() ir.Type {
	p.enter()
	p.next()
	p.expect('(')
	c := ir.Composite{Form: ir.FormTarget, Name: p.stringLiteral()}
	for p.more(1, ')') {
		if p.kind == tokInt || len(c.Ints) > 0 {
			c.Ints = append(c.Ints, uint32(p.unsigned("an integer parameter", math.MaxUint32)))
		} else {
			c.Fields = append(c.Fields, p.typeOrVoid())
		}
	}
	p.leave()
	return p.unit.Module.Types.Intern(c)
}
