package bitcode

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

// The kinds of block.
const (
	blockInfoBlock      = 0
	moduleBlock         = 8
	attrListBlock       = 9
	attrGroupBlock      = 10
	constantsBlock      = 11
	functionBlock       = 12
	identificationBlock = 13
	namesBlock          = 14
	metadataBlock       = 15
	attachmentsBlock    = 16
	typesBlock          = 17
	bundleTagsBlock     = 21
	kindsBlock          = 22
	stringTableBlock    = 23
	syncScopesBlock     = 26
	maxKnownBlock       = syncScopesBlock
)

// The records of the module's block.
const (
	versionRecord    = 1
	tripleRecord     = 2
	layoutRecord     = 3
	asmRecord        = 4
	sectionRecord    = 5
	variableRecord   = 7
	functionRecord   = 8
	oldAliasRecord   = 9
	collectorRecord  = 11
	comdatRecord     = 12
	aliasRecord      = 14
	sourceNameRecord = 16
	ifuncRecord      = 18
)

// function is what is known of a definition before its body is read.
type function struct {
	global     *ir.Global
	block      block
	start, end ir.Pos
	metadata   []block
	taken      []uint64 // the numbers of the blocks in TakenBlocks

	// These are worked out when first needed. Workers that race to do so get the same results.
	scope       atomic.Pointer[scope]
	locations   atomic.Pointer[[]location]
	attachments atomic.Pointer[[]ir.Attachment]
}

// moduleReader holds what only the pass over the module's block needs.
type moduleReader struct {
	*Reader
	*cursor
	names   string // the string table
	version uint64
	layout  *ir.Layout
	params  int // of all functions so far

	globals              []*ir.Global
	operands             []globalOperands // parallel to globals
	bodies               []block
	sections, collectors []string
	comdats              []*ir.Comdat
	attrBlocks           []block // those that are yet to be read
	metadataName         string  // of the nodes that come next
	namedNodes           map[string][]uint64
	attached             map[uint64][]uint64 // by global: pairs of a kind and a node
}

// globalOperands are 1 + the numbers of the constants that a global refers to, or 0.
type globalOperands struct{ init, prologue, prefix, personality uint64 }

func (m *moduleReader) read(c *cursor) {
	m.cursor, m.namedNodes, m.attached = c, map[string][]uint64{}, map[uint64][]uint64{}
	defer c.explain()
	m.layout, _ = ir.ParseLayout("")
	for id := m.advance(); id != endBlock; id = m.advance() {
		if id == enterBlock {
			m.readBlock(m.subBlock())
		} else {
			m.moduleRecord()
		}
	}
	m.allocaSpace = m.layout.AllocaSpace
	m.readAttrs()
	count := len(m.globals)
	m.symbols, m.Globals, m.Module.Globals = make([]build.Symbol, 0, count), ir.WithRoom(m.Globals, count), ir.WithRoom(m.Module.Globals, count)
	for _, g := range m.globals {
		g.Numbered = g.Name == ""
		m.symbols = append(m.symbols, m.Add(g))
	}
	m.resolveMetadata()
	m.pairBodies()
	m.initialise()
	m.findTakenBlocks()
}

func (m *moduleReader) readBlock(b block) {
	if b.id == functionBlock {
		m.bodies = append(ir.WithRoom(m.bodies, 1), b)
		return
	}
	c := m.enter(b)
	defer c.explain()
	switch b.id {
	case blockInfoBlock:
		m.readBlockInfo(c)
	case typesBlock:
		m.readTypes(c)
	case attrGroupBlock, attrListBlock:
		m.attrBlocks = append(m.attrBlocks, b)
	case constantsBlock:
		m.constants.read(m.Reader, c)
	case metadataBlock, kindsBlock:
		m.metadata.index(m.Reader, c, m.metadataRecord)
	case namesBlock:
		m.readOldNames(c)
	case bundleTagsBlock:
		for c.nextRecord() {
			m.bundleTags = append(m.bundleTags, c.text())
		}
	case syncScopesBlock:
		for c.nextRecord() {
			m.syncScopes = append(m.syncScopes, c.text())
		}
	}
}

// readBlockInfo reads the abbreviations that all blocks of a kind start with.
func (m *moduleReader) readBlockInfo(c *cursor) {
	const chooseBlock = 1
	for of := uint64(maxKnownBlock + 1); ; {
		id := c.advance()
		if of <= maxKnownBlock {
			m.blockInfo[of] = append(m.blockInfo[of], c.abbreviations...)
		}
		c.abbreviations = nil
		switch id {
		case endBlock:
			return
		case enterBlock:
			c.subBlock()
		default:
			if c.code == chooseBlock {
				of = c.next()
			}
		}
	}
}

// readOldNames reads the names of the globals of a file from before LLVM 5.
func (m *moduleReader) readOldNames(c *cursor) {
	const valueEntry, functionEntry = 1, 3
	for m.version < 2 && c.nextRecord() {
		if c.code == valueEntry || c.code == functionEntry {
			g := pick(c, m.globals, c.next(), "global")
			if c.code == functionEntry {
				c.next() // where its body is
			}
			g.Name = c.text()
		}
	}
}

func (m *moduleReader) moduleRecord() {
	switch m.code {
	case versionRecord:
		if m.version = m.next(); m.version != 1 && m.version != 2 {
			m.unknown(m.cursor, "the format", m.version)
		}
	case tripleRecord:
		m.Triple, m.TriplePos = m.text(), m.Base
	case layoutRecord:
		var err error
		m.Layout = m.text()
		if m.layout, err = ir.ParseLayout(m.Layout); err != nil {
			m.refuse("%v", err)
		}
	case asmRecord:
		m.Asm = append(m.Asm, strings.Split(strings.TrimSuffix(m.text(), "\n"), "\n")...)
	case sourceNameRecord:
		m.SourceFilename = m.text()
	case sectionRecord:
		m.sections = append(m.sections, m.text())
	case collectorRecord:
		m.collectors = append(m.collectors, m.text())
	case comdatRecord:
		m.comdat()
	case variableRecord, functionRecord, aliasRecord, ifuncRecord:
		m.global()
	case oldAliasRecord:
		m.unknown(m.cursor, "the module record", m.code)
	}
}

// name takes the place of a name in the string table.
func (m *moduleReader) name() string {
	offset, size := m.optional(), m.optional()
	if offset > uint64(len(m.names)) || size > uint64(len(m.names))-offset {
		m.fail("a name lies outside the string table")
	}
	return m.names[offset : offset+size]
}

func (m *moduleReader) comdat() {
	c := &ir.Comdat{}
	if m.version >= 2 {
		c.Name = m.name()
	}
	c.Selection = pick(m.cursor, []string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}, m.next()-1, "kind of comdat")
	if m.version < 2 {
		c.Name = string(appendBytes(nil, m.take(m.next())))
	}
	m.comdats = append(m.comdats, c)
}

func (m *moduleReader) global() {
	if len(m.constants.entries) > 0 || m.version == 0 {
		m.fail("a global comes after the constants, or before the version")
	}
	if m.attrBlocks != nil {
		m.readAttrs()
	}
	var g *ir.Global
	name, operands := "", globalOperands{}
	if m.version >= 2 {
		name = m.name()
	}
	switch m.code {
	case variableRecord:
		g = new(ir.Global)
		m.variable(g, &operands)
	case functionRecord:
		g = build.NewFunction()
		m.function(g, &operands)
	default:
		g = new(ir.Global)
		m.alias(g, &operands)
	}
	g.Name, g.Pos = name, m.position(m.at-1)
	if g.Linkage.IsLocal() {
		g.Visibility, g.DLLStorage = ir.DefaultVisibility, ""
	}
	m.globals, m.operands = append(ir.WithRoom(m.globals, 1), g), append(ir.WithRoom(m.operands, 1), operands)
}

var linkages = [...]ir.Linkage{
	1: ir.Weak, 2: ir.Appending, 3: ir.Internal, 4: ir.LinkOnce, 7: ir.ExternWeak, 8: ir.Common, 9: ir.Private,
	10: ir.WeakODR, 11: ir.LinkOnceODR, 12: ir.AvailableExternally, 13: ir.Private, 14: ir.Private,
	16: ir.Weak, 17: ir.WeakODR, 18: ir.LinkOnce, 19: ir.LinkOnceODR,
}

func (m *moduleReader) linkage() ir.Linkage { return pick(m.cursor, linkages[:], m.next(), "linkage") }

func (m *moduleReader) visibility() ir.Visibility {
	return pick(m.cursor, []ir.Visibility{ir.DefaultVisibility, ir.Hidden, ir.Protected}, m.optional(), "visibility")
}

func (m *moduleReader) tlsModel() ir.TLSModel {
	models := []ir.TLSModel{ir.NotThreadLocal, ir.GeneralDynamic, ir.LocalDynamic, ir.InitialExec, ir.LocalExec}
	return pick(m.cursor, models, m.optional(), "model of thread-local storage")
}

func (m *moduleReader) unnamedAddr() ir.UnnamedAddr {
	return pick(m.cursor, []ir.UnnamedAddr{ir.NamedAddr, ir.GlobalUnnamedAddr, ir.LocalUnnamedAddr}, m.optional(), "kind of unnamed_addr")
}

func (m *moduleReader) dllStorage() string {
	return pickOptional(m.cursor, []string{"dllimport", "dllexport"}, m.optional(), "DLL storage class")
}

// alignment decodes 1 + the logarithm of an alignment, or 0 for none.
func (c *cursor) alignment(n uint64) (align ir.Align, stated bool) {
	const largest = 32
	if n > 1+largest {
		c.fail("an alignment is larger than 2^%d", largest)
	}
	return ir.Align(max(n, 1) - 1), n != 0
}

func (m *moduleReader) variable(g *ir.Global, operands *globalOperands) {
	const isConstant, hasValueType = 1, 2
	c := m.cursor
	g.Type = m.typ(c)
	build.CheckMember(m.Module, g.Type, c.pos)
	bits := m.next()
	if bits&hasValueType == 0 {
		m.unknown(c, "the form of variable", bits)
	}
	g.Constant, g.Space, operands.init = bits&isConstant != 0, build.AddrSpace(bits>>2, c.pos), m.next()
	g.Defined, g.Linkage = operands.init != 0, m.linkage()
	g.Align, g.HasAlign = m.alignment(m.next())
	g.Section, g.Visibility, g.TLS, g.UnnamedAddr = pickOptional(c, m.sections, m.next(), "section"), m.visibility(), m.tlsModel(), m.unnamedAddr()
	g.ExternallyInitialized, g.DLLStorage, g.Comdat = m.optional() != 0, m.dllStorage(), pickOptional(c, m.comdats, m.optional(), "comdat")
	build.SetAttrs(g, m.attrList(c, m.optional()).function)
	g.DSOLocal, g.Partition = m.optional() != 0, m.name()
	sanitizers := m.optional()
	for bit, word := range [...]string{"no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"} {
		if sanitizers>>bit&1 != 0 {
			g.Notes.Sanitizers = append(g.Notes.Sanitizers, word)
		}
	}
	g.CodeModel = pickOptional(c, []string{"tiny", "small", "kernel", "medium", "large"}, m.optional(), "code model")
}

func (m *moduleReader) function(g *ir.Global, operands *globalOperands) {
	c := m.cursor
	g.Type = m.typ(c)
	params := m.functionType(c, g.Type).Fields
	g.Conv, g.Defined, g.Linkage = c.convention(m.next()), m.next() == 0, m.linkage()
	attrs := m.attrList(c, m.next())
	m.spend(len(params))
	g.Result, g.Params = attrs.result, make([]ir.ParamAttrs, len(params))
	attrs.fill(g.Params)
	g.Align, g.HasAlign = m.alignment(m.next())
	build.SetAttrs(g, attrs.function)
	g.Section, g.Visibility = pickOptional(c, m.sections, m.next(), "section"), m.visibility()
	g.GC, g.UnnamedAddr, operands.prologue = pickOptional(c, m.collectors, m.optional(), "garbage collector"), m.unnamedAddr(), m.optional()
	g.DLLStorage, g.Comdat = m.dllStorage(), pickOptional(c, m.comdats, m.optional(), "comdat")
	operands.prefix, operands.personality, g.DSOLocal = m.optional(), m.optional(), m.optional() != 0
	g.Space = m.layout.ProgramSpace
	if m.left() > 0 {
		g.Space = build.AddrSpace(m.next(), c.pos)
	}
	g.Partition = m.name()
}

// spend counts the parameters of functions, of which a short record can declare any number.
func (m *moduleReader) spend(params int) {
	if m.params += params; m.params > 1<<16+4*len(m.Reader.data) {
		m.refuse("the functions have more parameters in all than a file of this size may declare")
	}
}

func (c *cursor) convention(n uint64) ir.CallConv {
	if n == 0 {
		return ir.ConvC
	}
	if n > attr.MaxConvention {
		c.fail("there is no calling convention %d", n)
	}
	return attr.ConventionNumbered(n)
}

func (m *moduleReader) alias(g *ir.Global, operands *globalOperands) {
	g.Kind, g.Defined, g.Type, g.Space = ir.GlobalIFunc, true, m.typ(m.cursor), build.AddrSpace(m.next(), m.pos)
	operands.init, g.Linkage, g.Visibility = m.next()+1, m.linkage(), m.visibility()
	if m.code == aliasRecord {
		g.Kind, g.DLLStorage, g.TLS, g.UnnamedAddr = ir.GlobalAlias, m.dllStorage(), m.tlsModel(), m.unnamedAddr()
	}
	g.DSOLocal, g.Partition = m.optional() != 0, m.name()
	if g.Type == ir.Void || operands.init == 0 {
		m.fail("an alias has no type or no value")
	}
}

// pairBodies gives each definition its block. They come in the same order.
func (m *moduleReader) pairBodies() {
	defined := slices.DeleteFunc(slices.Clone(m.globals), func(g *ir.Global) bool { return g.Kind != ir.GlobalFunction || !g.Defined })
	if len(defined) != len(m.bodies) {
		m.fail("%d functions are defined, but %d have bodies", len(defined), len(m.bodies))
	}
	m.functions, m.declared = make([]function, len(defined)), make([]ir.Pos, len(defined))
	for i, b := range m.bodies {
		fn, g := &m.functions[i], defined[i]
		m.declared[i] = g.Pos
		fn.global, fn.block, fn.start, fn.end = g, b, m.position(b.start), m.position(b.end)
		g.BodySize, g.AttachmentSource = int(b.end-b.start), m.lateAttachments(fn) // text takes about a byte for each bit
	}
}

// functionOf returns the definition of g, or nil.
func (r *Reader) functionOf(g *ir.Global) *function {
	i, found := slices.BinarySearch(r.declared, g.Pos)
	if !found {
		return nil
	}
	return &r.functions[i]
}

// initialise builds the constants that the globals refer to.
func (m *moduleReader) initialise() {
	maker := m.newConstantMaker(&m.Module.Consts)
	maker.made, maker.takes = make([]madeConstant, len(m.constants.entries)), true
	constant := func(n uint64, t ir.Type) ir.Value {
		if n == 0 {
			return ir.NoValue
		}
		v := maker.value(n - 1)
		if t != ir.Void && maker.f.Type(v) != t {
			maker.fail("an initialiser has the wrong type")
		}
		return v
	}
	for i, g := range m.globals {
		maker.pos = g.Pos
		maker.f.NewSite(ir.Site{Pos: g.Pos})
		switch operands := m.operands[i]; g.Kind {
		case ir.GlobalVariable:
			g.Init = constant(operands.init, g.Type)
		case ir.GlobalFunction:
			g.Prefix, g.Prologue, g.Personality = constant(operands.prefix, ir.Void), constant(operands.prologue, ir.Void), constant(operands.personality, ir.Void)
		default:
			g.Init = constant(operands.init, ir.Pointer(g.Space))
		}
	}
}
