package text

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

// globalName reads the name of a global that is being defined or declared.
func (p *moduleParser) globalName(g *ir.Global) name {
	if p.kind != tokGlobal {
		p.expected("a name, such as @f")
	}
	n := p.name()
	if n.isEmpty() {
		n = numberedName(p.nextGlobal)
	}
	if p.unit.globals.get(n).Global != nil {
		p.fail("%s is defined or declared twice", excerpt(p.spelling()))
	}
	if n.numbered {
		if n.number < p.nextGlobal {
			p.fail("numbered globals must be in order; the next is @%d or above", p.nextGlobal)
		}
		p.nextGlobal = n.number + 1
	}
	g.Name, g.Numbered, g.Pos = n.String(), n.numbered, p.here()
	p.f.NewSite(ir.Site{Pos: g.Pos})
	p.next()
	return n
}

// linkage reads the keywords that all globals may start with, and reports whether a linkage was given.
func (p *moduleParser) linkage(g *ir.Global) (stated bool) {
	g.Linkage, stated = enumerator(&p.parser, ir.External, ir.ExternWeak)
	if !p.acceptWord("dso_preemptable") {
		g.DSOLocal = p.acceptWord("dso_local")
	}
	g.Visibility, _ = enumerator(&p.parser, ir.DefaultVisibility, ir.Protected)
	if p.isWord("dllimport") || p.isWord("dllexport") {
		g.DLLStorage = p.text
		p.next()
	}
	return stated
}

// globalDefinition reads a variable, alias or ifunc.
func (p *moduleParser) globalDefinition() {
	g := &ir.Global{}
	n := p.globalName(g)
	p.expect('=')
	stated := p.linkage(g)
	if p.acceptWord("thread_local") {
		g.TLS = ir.GeneralDynamic
		if p.accept('(') {
			var ok bool
			if g.TLS, ok = enumerator(&p.parser, ir.LocalDynamic, ir.LocalExec); !ok {
				p.expected("localdynamic, initialexec or localexec")
			}
			p.expect(')')
		}
	}
	g.UnnamedAddr, _ = enumerator(&p.parser, ir.LocalUnnamedAddr, ir.GlobalUnnamedAddr)
	switch {
	case p.acceptWord("alias"):
		p.alias(g, ir.GlobalAlias)
	case p.acceptWord("ifunc"):
		p.alias(g, ir.GlobalIFunc)
	default:
		g.Defined = !stated || g.Linkage != ir.External && g.Linkage != ir.ExternWeak
		p.variable(g)
	}
	var rest lateParts
	for p.accept(',') {
		p.variableProperty(g, &rest)
	}
	rest.attrs = p.pos
	if g.Kind != ir.GlobalVariable || p.kind != tokGroup && p.kind != tokString {
		rest.attrs = 0
	} else {
		p.funcAttrs()
	}
	*p.unit.globals.at(n) = p.unit.Add(g)
	p.finishLater(g, rest)
}

func (p *moduleParser) variable(g *ir.Global) {
	if p.isWord("addrspace") {
		g.Space = p.addrSpace()
	}
	g.ExternallyInitialized = p.acceptWord("externally_initialized")
	if g.Constant = p.acceptWord("constant"); !g.Constant && !p.acceptWord("global") {
		p.expected("'global' or 'constant'")
	}
	g.Type = p.memberType()
	if g.Defined {
		g.Init = p.constant(g.Type)
	}
}

func (p *moduleParser) alias(g *ir.Global, kind ir.GlobalKind) {
	g.Kind, g.Defined, g.Type = kind, true, p.typ()
	p.expect(',')
	pos := p.pos
	if p.kind == tokWord && opcode(p.text) != ir.OpInvalid { // the type of an expression may be left out
		g.Init = p.constantExpression()
	} else {
		g.Init = p.typedConstant()
	}
	t := p.f.Type(g.Init)
	if !t.IsPtr() || t.IsVector() {
		p.failAt(pos, "expected a pointer, found a value of type %s", p.show(t))
	}
	g.Space = t.AddrSpace()
}

// lateParts are the positions of the parts of a global that refer to later definitions.
type lateParts struct {
	attrs       int // or 0
	attachments []int
	comdat      int // or 0
}

func (p *moduleParser) variableProperty(g *ir.Global, rest *lateParts) {
	switch word := p.word(); {
	case p.kind == tokMetaName:
		p.skipAttachment(rest)
	case word == "code_model":
		p.next()
		g.CodeModel = p.stringLiteral()
	case word == "no_sanitize_address", word == "no_sanitize_hwaddress",
		word == "sanitize_memtag", word == "sanitize_address_dyninit":
		g.Notes.Sanitizers = append(g.Notes.Sanitizers, word)
		p.next()
	case g.Kind != ir.GlobalVariable && word != "partition", !p.placement(g, rest):
		p.expected("a property of a global")
	}
}

// placement reads a section, partition, comdat or alignment, if one comes next.
func (p *moduleParser) placement(g *ir.Global, rest *lateParts) bool {
	switch pos := p.pos; {
	case p.acceptWord("align"):
		g.HasAlign, g.Align = true, p.alignment()
	case p.acceptWord("section"):
		g.Section = p.stringLiteral()
	case p.acceptWord("partition"):
		g.Partition = p.stringLiteral()
	case p.acceptWord("comdat"):
		comdatName := g.Name
		if p.accept('(') {
			if p.kind != tokComdat {
				p.expected("a comdat, such as $c")
			}
			comdatName = p.name().String()
			p.next()
			p.expect(')')
		}
		if g.Comdat = p.comdat(comdatName); g.Comdat.Selection == "" {
			rest.comdat = pos
		}
	default:
		return false
	}
	return true
}

func (p *moduleParser) skipAttachment(rest *lateParts) {
	rest.attachments = append(rest.attachments, p.pos)
	p.next()
	if !p.accept(tokMetaID) {
		p.skipNode()
	}
}

// finishLater arranges for the late parts of g to be read.
func (p *moduleParser) finishLater(g *ir.Global, rest lateParts) {
	if rest.attrs == 0 && rest.comdat == 0 && rest.attachments == nil {
		return
	}
	p.later(int(g.Pos-p.base), func() {
		if rest.attrs != 0 {
			p.seek(rest.attrs)
			build.SetAttrs(g, p.funcAttrs())
		}
		if g.Comdat != nil && g.Comdat.Selection == "" {
			p.failAt(rest.comdat, "the comdat %s is not defined", excerpt("$"+g.Comdat.Name))
		}
		var attachments []ir.Attachment
		for _, pos := range rest.attachments {
			p.seek(pos)
			kind := unescape(p.text)
			p.next()
			attachments = append(attachments, ir.Attachment{Kind: kind, Node: p.nodeReference()})
		}
		build.SetAttachments(g, attachments)
	})
}

// function reads a declaration, or a definition without its body.
func (p *moduleParser) function() {
	g := build.NewFunction()
	g.Defined = p.text == "define"
	var rest lateParts
	for p.next(); p.kind == tokMetaName && !g.Defined; {
		p.skipAttachment(&rest)
	}
	p.linkage(g)
	g.Conv = p.callConv()
	p.paramAttrs(&g.Result, attr.OnResult)
	pos := p.pos
	result := p.typeOrVoid()
	build.CheckResult(p.unit.Module, result, p.place(pos))
	n := p.globalName(g)
	text := body{pos: g.Pos, params: p.parameters(g, result)}
	p.functionProperties(g, &rest)
	if g.Defined {
		for p.kind == tokMetaName {
			p.skipAttachment(&rest)
		}
		text.start = p.pos
		if p.kind != '{' {
			p.expected("'{'")
		}
		g.BodySize = p.skipBody() - text.start
		p.unit.bodies = append(p.unit.bodies, text)
	}
	*p.unit.globals.at(n) = p.unit.Add(g)
	p.finishLater(g, rest)
}

// parameters reads a function's parameters into g, and returns their names if it is defined.
func (p *moduleParser) parameters(g *ir.Global, result ir.Type) (names []paramName) {
	p.expect('(')
	p.params, p.paramNames = p.params[:0], p.paramNames[:0]
	base, variadic := len(p.types), false
	for !variadic && p.more(len(p.params), ')') {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
			break
		}
		t := p.paramType()
		p.types, p.params = append(p.types, t), append(p.params, ir.ParamAttrs{})
		p.paramAttrs(&p.params[len(p.params)-1], attr.OnParam)
		param := paramName{pos: p.pos}
		if p.kind == tokLocal {
			param.name = p.name()
			p.next()
		}
		p.paramNames = append(p.paramNames, param)
	}
	g.Type = p.intern(ir.Composite{Form: ir.FormFunc, Elem: result, Fields: p.popTypes(base), Variadic: variadic})
	g.Params = append(g.Params, p.params...)
	if g.Defined {
		names = append(names, p.paramNames...)
	}
	return names
}

// functionProperties reads what follows a function's parameters.
func (p *moduleParser) functionProperties(g *ir.Global, rest *lateParts) {
	g.UnnamedAddr, _ = enumerator(&p.parser, ir.LocalUnnamedAddr, ir.GlobalUnnamedAddr)
	g.Space = p.unit.layout.ProgramSpace
	if p.isWord("addrspace") {
		g.Space = p.addrSpace()
	}
	if p.kind == tokGroup || p.atFuncAttr() {
		rest.attrs = p.pos
		p.funcAttrs()
	}
	for p.placement(g, rest) {
	}
	if p.acceptWord("gc") {
		g.GC = p.stringLiteral()
	}
	if p.acceptWord("prefix") {
		g.Prefix = p.typedConstant()
	}
	if p.acceptWord("prologue") {
		g.Prologue = p.typedConstant()
	}
	if p.acceptWord("personality") {
		g.Personality = p.typedConstant()
	}
}
