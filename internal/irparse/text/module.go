package text

import (
	"github.com/gollc/gollc/internal/ir"
)

// moduleParser makes the one serial pass over a unit. Anything may be used before it is defined,
// so what needs a definition is put off until the end.
type moduleParser struct {
	parser
	skimmer skimmer

	nextGlobal uint32

	comdats        map[string]*ir.Comdat
	undefinedTypes map[ir.Type]int // where each is first used
	namedTypes     []typeDefinition
	references     []reference
	takenBlocks    []takenBlock
	takenCount     map[name]int // by function
	deferred       []deferred

	// The parameters of the function being read.
	params     []ir.ParamAttrs
	paramNames []paramName
}

// reference is a constant that names a global, whose Aux is yet to be filled in.
type reference struct {
	value  ir.Value
	global name
	index  int // of a blockaddress
	pos    int
}

type takenBlock struct {
	blockName
	pos int
}

// deferred is a piece of text to come back to.
type deferred struct {
	pos  int
	read func()
}

func (r *Reader) newModuleParser() *moduleParser {
	r.types.reset(len(r.src))
	r.globals.reset(len(r.src))
	r.groups.reset(len(r.src))
	r.metadata.reset(len(r.src))
	p := &moduleParser{
		parser:  r.parserAt(r.start()),
		comdats: map[string]*ir.Comdat{}, undefinedTypes: map[ir.Type]int{}, takenCount: map[name]int{},
	}
	r.layout, _ = ir.ParseLayout("")
	p.top, p.f, p.typeCache = p, &r.Module.Consts, new(typeCache)
	return p
}

func (p *moduleParser) later(pos int, read func()) {
	p.deferred = append(p.deferred, deferred{pos, read})
}

// entities reads the whole unit.
func (p *moduleParser) entities() {
	for p.kind != tokEOF {
		switch p.kind {
		case tokMetaID:
			p.metadataDefinition()
		case tokMetaName:
			p.later(p.pos, p.namedMetadata)
			p.next()
			p.expect('=')
			p.skipNode()
		case tokGlobal:
			p.shareTypes()
			p.globalDefinition()
		case tokLocal:
			p.typeDefinition()
		case tokComdat:
			p.comdatDefinition()
		case tokSummary:
			p.skipSummary()
		default:
			p.wordEntity()
		}
	}
}

func (p *moduleParser) wordEntity() {
	switch p.word() {
	case "define", "declare":
		p.shareTypes()
		p.function()
	case "attributes":
		p.attributeGroup()
	case "target":
		p.targetDefinition()
	case "source_filename":
		p.next()
		p.expect('=')
		p.unit.SourceFilename = p.stringLiteral()
	case "module":
		p.next()
		p.expectWord("asm")
		p.unit.AsmPos = append(p.unit.AsmPos, p.here())
		p.unit.Asm = append(p.unit.Asm, p.stringLiteral())
	case "uselistorder", "uselistorder_bb":
		p.skipUseListOrder()
	default:
		p.expected("LLVM IR, such as a 'define' or a global")
	}
}

func (p *moduleParser) targetDefinition() {
	p.next()
	isTriple := p.acceptWord("triple")
	if !isTriple && !p.acceptWord("datalayout") {
		p.expected("'triple' or 'datalayout'")
	}
	p.expect('=')
	pos := p.pos
	text := p.stringLiteral()
	if isTriple {
		p.unit.Triple, p.unit.TriplePos = text, p.place(pos)
		return
	}
	layout, err := ir.ParseLayout(text)
	if err != nil {
		p.failAt(pos, "%v", err)
	}
	p.unit.Layout, p.unit.layout = text, layout
}

// skipSummary moves past ^7 = kind: ..., which only link-time optimisation reads.
func (p *moduleParser) skipSummary() {
	p.next()
	p.expect('=')
	if p.accept(tokWord) {
		p.expect(':')
	} else if !p.accept(tokLabel) {
		p.expected("a kind of summary")
	}
	if !p.accept(tokInt) {
		p.skipBrackets()
	}
}

// skipUseListOrder moves past a directive that has no effect on a program's meaning. It ends with
// the first list of bare numbers.
func (p *parser) skipUseListOrder() {
	for afterBrace := false; !afterBrace || p.kind != tokInt; p.next() {
		if p.kind == tokEOF {
			p.expected("a list of indices")
		}
		afterBrace = p.kind == '{'
	}
	for count := 0; p.more(count, '}'); count++ {
		if !p.accept(tokInt) {
			p.expected("an index")
		}
	}
}

func (p *moduleParser) comdat(name string) *ir.Comdat {
	if p.comdats[name] == nil {
		p.comdats[name] = &ir.Comdat{Name: name}
	}
	return p.comdats[name]
}

func (p *moduleParser) comdatDefinition() {
	c := p.comdat(p.name().String())
	if c.Selection != "" {
		p.fail("the comdat %s is defined twice", excerpt(p.spelling()))
	}
	p.next()
	p.expect('=')
	p.expectWord("comdat")
	switch c.Selection = p.word(); c.Selection {
	case "any", "exactmatch", "largest", "nodeduplicate", "samesize":
	case "noduplicates":
		c.Selection = "nodeduplicate"
	default:
		p.expected("any, exactmatch, largest, nodeduplicate or samesize")
	}
	p.next()
}

// refer returns an OpGlobal or OpBlockAddress for a global that may be defined later.
func (p *moduleParser) refer(op ir.Op, t ir.Type, global name, index, pos int) ir.Value {
	if g := p.unit.globals.get(global).Global; op == ir.OpGlobal && g != nil && t == ir.Pointer(g.Space) {
		return p.f.GlobalAddr(g)
	}
	const unresolved = 1 << 63 // keeps the node apart from the interned ones
	v := p.f.NewNode(op, t, unresolved|uint64(len(p.references)))
	p.references = append(p.references, reference{v, global, index, pos})
	return v
}

// takeBlock returns the index of a block among those of its function whose address is taken.
func (p *moduleParser) takeBlock(block blockName, pos int) int {
	index, ok := p.unit.taken[block]
	if !ok {
		index = p.takenCount[block.function]
		p.takenCount[block.function]++
		p.unit.taken[block] = index
		p.takenBlocks = append(p.takenBlocks, takenBlock{block, pos})
	}
	return index
}

// resolve does what was put off.
func (p *moduleParser) resolve() {
	p.top = nil
	for _, r := range p.references {
		n := p.f.Node(r.value)
		n.Aux = uint64(p.resolveGlobal(r.global, n.Type, r.pos).ID) | uint64(r.index)<<32
	}
	for _, block := range p.takenBlocks {
		g := p.unit.globals.get(block.function).Global
		if g == nil || g.Kind != ir.GlobalFunction || !g.Defined {
			p.failAt(block.pos, "blockaddress needs a function that is defined in this file")
		}
		body := p.unit.bodyOf(g)
		g.TakenBlocks, body.taken = append(g.TakenBlocks, block.label.String()), append(body.taken, block)
	}
	for _, d := range p.deferred {
		p.seek(d.pos)
		d.read()
	}
}
