package text

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// typeDefinition is a named type and the place where it is defined.
type typeDefinition struct {
	name name
	typ  ir.Type
	pos  int
}

// forwardType makes the struct that the current token names before its definition.
func (p *moduleParser) forwardType() ir.Type {
	n := p.name()
	t := p.newStruct(n)
	p.undefinedTypes[t] = p.pos
	return t
}

func (p *moduleParser) newStruct(n name) ir.Type {
	t := p.unit.NewStruct(n.String(), n.numbered)
	*p.unit.types.at(n) = t
	return t
}

// typeDefinition reads %name = type ...
func (p *moduleParser) typeDefinition() {
	n, pos := p.name(), p.pos
	p.next()
	p.expect('=')
	p.expectWord("type")
	t := p.unit.types.get(n)
	if _, forward := p.undefinedTypes[t]; t != ir.Void && !forward {
		p.failAt(pos, "the type %%%s is defined twice", n)
	}
	start := p.pos
	packed := p.accept('<')
	if p.kind != '{' && (packed || !p.isWord("opaque")) {
		p.seek(start)
		p.typeAlias(n, pos)
		return
	}
	if t == ir.Void {
		t = p.newStruct(n)
	}
	delete(p.undefinedTypes, t)
	if !p.acceptWord("opaque") {
		fields := slices.Clone(p.structBody(packed).Fields)
		c := p.unit.Module.Types.Get(t)
		c.Fields, c.Packed, c.Opaque = fields, packed, false
	}
	if packed {
		p.expect('>')
	}
	p.namedTypes = append(p.namedTypes, typeDefinition{n, t, pos})
}

// typeAlias reads the definition of a name for a type that is not a struct.
func (p *moduleParser) typeAlias(n name, pos int) {
	t := p.typ()
	if p.unit.types.get(n) != ir.Void {
		p.failAt(pos, "only a struct can be used before or within its definition")
	}
	*p.unit.types.at(n) = t
	p.namedTypes = append(p.namedTypes, typeDefinition{n, t, pos})
}

// shareTypes lets the types that are defined before the first global be those of an earlier input.
func (p *moduleParser) shareTypes() {
	if len(p.unit.Globals) > 0 || !p.unit.CanShare() || len(p.undefinedTypes) > 0 {
		return
	}
	p.checkTypes()
	for _, def := range p.namedTypes {
		*p.unit.types.at(def.name) = p.unit.Share(def.typ)
	}
}

// checkTypes makes sure that every named type is defined and can be laid out.
func (p *moduleParser) checkTypes() {
	first := len(p.src)
	for _, pos := range p.undefinedTypes {
		first = min(first, pos)
	}
	if len(p.undefinedTypes) > 0 {
		p.seek(first)
		p.fail("the type %s is not defined", excerpt(p.spelling()))
	}
	heights := map[ir.Type]int{}
	for _, def := range p.namedTypes {
		p.typeHeight(def.typ, 0, heights, def.pos)
	}
}

// typeHeight returns how many levels t has. It lies depth levels inside the type defined at pos.
func (p *moduleParser) typeHeight(t ir.Type, depth int, heights map[ir.Type]int, pos int) int {
	const visiting = -1
	if !t.IsComposite() {
		return 0
	}
	height, seen := heights[t]
	if height == visiting {
		p.failAt(pos, "the type %s contains itself", p.show(t))
	}
	if depth+height > build.MaxNesting {
		p.failAt(pos, "this type is nested more than %d levels deep", build.MaxNesting)
	}
	if !seen {
		heights[t] = visiting
		c := p.unit.Module.Types.Get(t)
		height = 1 + p.typeHeight(c.Elem, depth+1, heights, pos)
		for _, field := range c.Fields {
			height = max(height, 1+p.typeHeight(field, depth+1, heights, pos))
		}
		heights[t] = height
	}
	return height
}
