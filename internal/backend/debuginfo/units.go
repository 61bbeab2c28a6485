package debuginfo

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// Symbols tells where the module's globals are.
type Symbols interface {
	// IsDefined reports whether the output has g.
	IsDefined(g *ir.Global) bool
	// Address returns that of a global which is defined, or the offset of a thread-local one, if the format has a way to say so.
	Address(g *ir.Global) (value mc.Expr, kind mc.FixupKind, ok bool)
}

// builder makes the entries of a module.
type builder struct {
	*Module
	*dwarf.Tree
	nodes

	symbols   Symbols
	roots     []dwarf.Entry // by unit
	callees   []dwarf.Entry // by GlobalID
	inlined   map[ir.MD]bool
	hasStatic map[ir.MD]bool // the blocks that globals are declared in
	globals   []*global
	entries   []dwarf.Entry // by scope, for the function in hand
	program   dwarf.Expression
}

// global is a variable, and the pieces that the module has of it.
type global struct {
	node   ir.MD
	entry  dwarf.Entry
	unit   unitID
	pieces []globalPiece
}

type globalPiece struct {
	expression ir.MD
	in         *ir.Global // nil for a constant
}

// Entries returns those of the whole module, once its functions are finished. Its functions are numbered by
// their GlobalIDs. It panics with an *ir.Error at metadata that is malformed.
func (m *Module) Entries(symbols Symbols) *dwarf.Tree {
	var functions []*ir.Global
	room := 0
	for id, f := range m.functions {
		if g := m.ir.Globals[id]; f != nil && symbols.IsDefined(g) {
			functions, room = append(functions, g), room+len(f.scopes)+len(f.variables)+2*len(f.calls)
		}
	}
	b := &builder{
		Module: m, Tree: dwarf.NewTree(m.version, 2*room), symbols: symbols,
		callees: make([]dwarf.Entry, len(m.functions)), inlined: map[ir.MD]bool{}, hasStatic: map[ir.MD]bool{},
	}
	b.byNode, b.namespaces, b.signatures = make(map[ir.MD]dwarf.Entry, room), map[namespaceKey]dwarf.Entry{}, map[ir.MD]signature{}
	b.addUnits(functions)

	// Whatever has a place in the code or data gets its entry first, so that other nodes refer to that one.
	for _, g := range functions {
		f := m.functions[g.ID]
		for id, s := range f.scopes[1:] {
			if s.frame == ScopeID(id+1) && s.start < s.end {
				b.inlined[s.node] = true
			}
		}
	}
	for _, g := range functions {
		b.callees[g.ID] = b.New()
		if !b.inlined[m.functions[g.ID].scopes[0].node] {
			b.register(m.functions[g.ID].scopes[0].node, b.callees[g.ID])
		}
	}
	b.findGlobals()
	for _, g := range functions {
		b.addFunction(g)
	}
	for _, g := range b.globals {
		b.addGlobal(g)
	}
	for i := range m.units {
		for _, label := range [...]di.Label{di.Enums, di.RetainedTypes, di.Imports} {
			b.referToAll(m.units[i].Field(label).Node, unitID(i))
		}
	}
	b.drain()
	return b.Tree
}

func (b *builder) addUnits(functions []*ir.Global) {
	extents := make([][]dwarf.Extent, len(b.units))
	for _, g := range functions {
		f := b.functions[g.ID]
		extents[f.unit] = append(extents[f.unit], dwarf.Extent{Function: dwarf.Function(g.ID), End: f.end})
	}
	for i, u := range b.units {
		b.roots = append(b.roots, b.NewUnit())
		b.Begin(b.roots[i], dwarf.TagCompileUnit)
		file := b.aside.decode(b.Module, u.Field(di.File).Node)
		b.String(dwarf.AttrProducer, u.Field(di.Producer).Text)
		b.Unsigned(dwarf.AttrLanguage, languageOf(u.MDNode))
		b.String(dwarf.AttrName, file.Field(di.Filename).Text)
		b.optionalString(dwarf.AttrCompDir, file.Field(di.Directory).Text)
		b.optionalString(dwarf.AttrLLVMSysroot, u.Field(di.Sysroot).Text)
		b.optionalString(dwarf.AttrAppleSDK, u.Field(di.SDK).Text)
		b.Lines(uint32(i))
		if len(extents[i]) > 0 {
			b.Extents(extents[i])
		}
		if macros := b.encodeMacros(u.Field(di.Macros).Node); len(macros) > 0 {
			b.Macros(uint32(i), macros)
		}
	}
}

func (b *builder) optionalString(name dwarf.Attribute, text string) {
	if text != "" {
		b.String(name, text)
	}
}

// languageOf returns a DW_LANG, also for a unit that has only a DW_LNAME, which debuggers do not read yet.
func languageOf(unit ir.MDNode) uint64 {
	const c99, fortran95, nameOfFortran = 0x0c, 0x0e, 0x09
	language, name := unit.Field(di.Language).Int, unit.Field(di.SourceLanguageName).Int
	if language != 0 {
		return uint64(language)
	} else if name == nameOfFortran {
		return fortran95
	}
	const prefix = "DW_LNAME_"
	if spelt := di.LanguageNames.Append(nil, name); len(spelt) > len(prefix) {
		if language, known := di.Languages.Value("DW_LANG_" + string(spelt[len(prefix):])); known {
			return uint64(language)
		}
	}
	return c99
}

// encodeMacros encodes a list of definitions and of included files, which have lists of their own.
func (b *builder) encodeMacros(list ir.MD) (out []byte) {
	const define, undefine, startFile, endFile = 1, 2, 3, 4 // DW_MACINFO_*
	if list == 0 {
		return nil
	}
	open := map[ir.MD]bool{}
	type level struct {
		file ir.MD
		rest []ir.MDField
	}
	for stack := []level{{rest: b.meta.Node(list, nil).Fields}}; ; {
		top := &stack[len(stack)-1]
		if len(top.rest) == 0 {
			delete(open, top.file)
			if len(stack) == 1 {
				return out
			}
			out, stack = append(out, endFile), stack[:len(stack)-1]
			continue
		}
		id := top.rest[0].Node
		node := b.aside.decode(b.Module, id)
		top.rest = top.rest[1:]
		line := uint64(uint32(node.Field(di.Line).Int))
		switch kind := node.Field(di.Type).Int; {
		case node.Kind == di.KindMacro && (kind == define || kind == undefine):
			text := node.Field(di.Name).Text
			if value := node.Field(di.Value).Text; kind == define {
				text += " " + value
			}
			text, _, _ = strings.Cut(text, "\x00")
			out = append(append(binary.AppendUvarint(append(out, byte(kind)), line), text...), 0)
		case node.Kind == di.KindMacroFile && !open[id] && len(out) < maxMacroBytes:
			out = binary.AppendUvarint(binary.AppendUvarint(append(out, startFile), line), uint64(b.files[node.Field(di.File).Node]))
			open[id], stack = true, append(stack, level{id, b.meta.Node(node.Field(di.Nodes).Node, nil).Fields})
		}
	}
}

// maxMacroBytes stops files that include one another many times over from growing without end.
const maxMacroBytes = 1 << 26

// findGlobals lists the variables that the units and the module's own globals name.
func (b *builder) findGlobals() {
	byNode, done := map[ir.MD]*global{}, map[ir.MD]*global{}
	add := func(pair ir.MD, unit unitID) (*global, ir.MD) {
		node := b.aside.decode(b.Module, pair)
		id, expression := node.Field(di.Var).Node, node.Field(di.Expr).Node
		if node.Kind == di.KindGlobalVariable {
			id = pair
		}
		if byNode[id] == nil && id != 0 {
			byNode[id] = &global{node: id, entry: b.New(), unit: unit}
			b.globals = append(b.globals, byNode[id])
			b.register(id, byNode[id].entry)
			b.hasStatic[b.aside.decode(b.Module, id).Field(di.Scope).Node] = true
		}
		return byNode[id], expression
	}
	for i, u := range b.units {
		for _, field := range b.list.decode(b.Module, u.Field(di.Globals).Node).Fields {
			if g, expression := add(field.Node, unitID(i)); g != nil && done[field.Node] == nil {
				g.pieces, done[field.Node] = append(g.pieces, globalPiece{expression: expression}), g
			}
		}
	}
	for _, in := range b.ir.Globals {
		if in.Kind != ir.GlobalVariable || !b.symbols.IsDefined(in) {
			continue
		}
		for _, attachment := range in.Attachments() {
			if attachment.Kind != "dbg" || done[attachment.Node] == nil && !b.units[0].full {
				continue
			}
			if g, expression := add(attachment.Node, 0); g != nil {
				g.pieces = append(g.pieces, globalPiece{expression, in})
			}
		}
	}
}

func (b *builder) addGlobal(g *global) {
	node := b.node.decode(b.Module, g.node)
	b.describe(job{node: g.node, entry: g.entry, unit: g.unit}, node, func() { b.locateGlobal(g, node.Field(di.Type).Node) })
	b.Adopt(b.homeInUnit(node, g.unit), g.entry)
}

// locateGlobal adds the address or the value of a variable.
func (b *builder) locateGlobal(g *global, t ir.MD) {
	type located struct {
		bits
		code mc.Code
	}
	var pieces []located
	for _, p := range g.pieces {
		operations, part := splitFragment(b.aside.decode(b.Module, p.expression).Fields)
		var code mc.Code
		depth := 0
		if p.in != nil {
			depth = 1
			if !b.appendAddress(&code, p.in) {
				continue
			}
		}
		program, isValue, ok := b.appendOperations(code.Bytes, operations, depth)
		if steps := b.programs.steps; ok && isValue && p.in == nil && part == whole && len(steps) == 1 && len(g.pieces) == 1 {
			b.constant(dwarf.AttrConstValue, ir.MDField{Kind: ir.MDInt, Int: int64(steps[0].operand)}, t)
			return
		}
		code.Bytes = program
		if isValue {
			code.Bytes = program.Op(dwarf.OpStackValue)
		}
		if ok {
			pieces = append(pieces, located{part, code})
		}
	}
	slices.SortStableFunc(pieces, func(x, y located) int { return cmp.Compare(x.from, y.from) })
	var all mc.Code
	var done uint32
	for _, p := range pieces {
		if p.from < done {
			continue
		} else if p.from > done {
			all.Bytes = dwarf.Expression(all.Bytes).Piece(uint64(p.from - done))
		}
		for _, f := range p.code.Fixups {
			f.At += uint32(len(all.Bytes))
			all.Fixups = append(all.Fixups, f)
		}
		all.Bytes, done = append(all.Bytes, p.code.Bytes...), p.to
		if p.bits != whole {
			all.Bytes = dwarf.Expression(all.Bytes).Piece(uint64(p.to - p.from))
		}
	}
	if len(all.Bytes) > 0 {
		b.LinkedExpression(dwarf.AttrLocation, all)
	}
}

// appendAddress appends a program that pushes the address of a global, and reports whether there is one.
func (b *builder) appendAddress(code *mc.Code, g *ir.Global) bool {
	value, kind, ok := b.symbols.Address(g)
	switch {
	case !ok:
	case g.TLS == ir.NotThreadLocal:
		code.Bytes = append(code.Bytes, byte(dwarf.OpAddr))
		code.AppendFixup(value, kind)
	default:
		op := dwarf.OpConst8U
		if kind == mc.Data32 {
			op = dwarf.OpConst4U
		}
		code.Bytes = append(code.Bytes, byte(op))
		code.AppendFixup(value, kind)
		code.Bytes = append(code.Bytes, byte(dwarf.Since5(b.version, dwarf.OpFormTLSAddress, dwarf.OpGNUPushTLS)))
	}
	return ok
}

// appendOperations appends those of a DIExpression that has no arguments, but starts with some words on the stack.
func (b *builder) appendOperations(e dwarf.Expression, operations []ir.MDField, depth int) (_ dwarf.Expression, isValue, ok bool) {
	width := 64
	b.programs.steps = b.programs.steps[:0]
	if isValue, ok = b.programs.translate(operations, depth, &width, func(uint64) bool { return false }); ok {
		for _, s := range b.programs.steps {
			e = appendStep(e, s)
		}
	}
	return e, isValue, ok
}

// addFunction makes the entries for the code of a function. Those of one that is inlined anywhere, and of its
// blocks and variables, say only where they are, and leave the rest to an abstract entry.
func (b *builder) addFunction(g *ir.Global) {
	f, number := b.functions[g.ID], dwarf.Function(g.ID)
	b.entries = ir.Cleared(b.entries, len(f.scopes))
	variables := f.variables
	for i := range f.scopes {
		id, s := ScopeID(i), &f.scopes[i]
		isAbstract := b.inlined[f.scopes[s.frame].node]
		count := 0
		for count < len(variables) && variables[count].scope == id {
			count++
		}
		var variadic bool
		b.entries[id] = b.entries[s.parent]
		switch {
		case id == 0:
			b.entries[0] = b.callees[g.ID]
			variadic = b.addSubprogram(g, isAbstract)
		case s.start == s.end:
		case id == s.frame:
			origin := b.abstract(s.node, f.unit)
			b.beginScope(id, dwarf.TagInlinedSubroutine)
			b.Reference(dwarf.AttrAbstractOrigin, origin)
			b.Ranges(number, f.rangesOf(id))
			b.callPlace(s.call)
		case count > 0 || b.hasStatic[s.node]:
			b.beginScope(id, dwarf.TagLexicalBlock)
			if isAbstract {
				b.Reference(dwarf.AttrAbstractOrigin, b.refer(s.node, f.unit))
			} else {
				b.register(s.node, b.entries[id])
			}
			b.Ranges(number, f.rangesOf(id))
		}
		for _, v := range variables[:count] {
			if variadic && v.tag != dwarf.TagFormalParameter {
				variadic = false
				b.Begin(b.NewChild(b.entries[0]), dwarf.TagUnspecifiedParameters)
			}
			b.addVariable(f, number, &v, isAbstract)
		}
		variables = variables[count:]
		if variadic {
			b.Begin(b.NewChild(b.entries[0]), dwarf.TagUnspecifiedParameters)
		}
	}
	for i := range f.calls {
		b.addCall(f, number, &f.calls[i])
	}
	if !b.inlined[f.scopes[0].node] {
		b.referToRetained(f)
	}
}

func (b *builder) beginScope(id ScopeID, tag dwarf.Tag) {
	b.entries[id] = b.NewChild(b.entries[id])
	b.Begin(b.entries[id], tag)
}

func (b *builder) callPlace(call mc.Row) {
	if call.File != 0 {
		b.Unsigned(dwarf.AttrCallFile, uint64(call.File))
	}
	b.Unsigned(dwarf.AttrCallLine, uint64(call.Line))
	if call.Column != 0 {
		b.Unsigned(dwarf.AttrCallColumn, uint64(call.Column))
	}
	if call.Discriminator != 0 {
		b.Unsigned(dwarf.AttrGNUDiscriminator, uint64(call.Discriminator))
	}
}

// addSubprogram makes a function's own entry, and reports whether it takes further arguments.
func (b *builder) addSubprogram(g *ir.Global, isAbstract bool) (variadic bool) {
	f, entry := b.functions[g.ID], b.callees[g.ID]
	code := func() {
		b.Ranges(dwarf.Function(g.ID), f.rangesOf(0))
		if !b.units[f.unit].full {
			return
		}
		b.program = b.program[:0].InRegister(f.frameBase)
		b.Expression(dwarf.AttrFrameBase, b.program)
		if f.hasCalls {
			b.Flag(dwarf.Since5(b.version, dwarf.AttrCallAllCalls, dwarf.AttrGNUAllCallSites))
		}
	}
	id := f.scopes[0].node
	if isAbstract {
		origin := b.abstract(id, f.unit)
		b.Begin(entry, dwarf.TagSubprogram)
		b.Reference(dwarf.AttrAbstractOrigin, origin)
		code()
		b.Adopt(b.roots[f.unit], entry)
	} else {
		node := b.node.decode(b.Module, id)
		b.describe(job{node: id, entry: entry, unit: f.unit}, node, code)
		b.Adopt(b.homeInUnit(node, f.unit), entry)
	}
	return b.units[f.unit].full && b.ir.Types.Get(g.Type).Variadic
}

// abstract returns the abstract entry of a function. Its parameters are asked for first, and so are in order.
func (b *builder) abstract(id ir.MD, unit unitID) dwarf.Entry {
	entry := b.byNode[id]
	if entry == dwarf.NoEntry {
		entry = b.New()
		b.register(id, entry)
	}
	b.work(job{node: id, entry: entry, unit: unit, orphan: true})
	return entry
}

// referToRetained asks for the types and imports that a function keeps. Its variables have been seen to.
func (b *builder) referToRetained(f *function) {
	for _, field := range b.list.decode(b.Module, f.retained).Fields {
		if b.byNode[field.Node] != dwarf.NoEntry {
			continue
		}
		if kind := b.aside.decode(b.Module, field.Node).Kind; kind != di.KindLocalVariable && kind != di.KindLabel {
			b.refer(field.Node, f.unit)
		}
	}
}

func (b *builder) addVariable(f *function, number dwarf.Function, v *keptVariable, isAbstract bool) {
	locate := func() {
		switch v.form {
		case listed:
			b.Locations(number, f.locations[v.start:v.end], f.programs)
		case settled:
			b.Expression(dwarf.AttrLocation, f.programs[v.start:v.end])
		case constant:
			b.Unsigned(dwarf.AttrConstValue, uint64(v.end)<<32|uint64(v.start))
		case atPlace:
			b.Address(dwarf.AttrLowPC, number, dwarf.Place(v.start))
		}
	}
	entry := b.NewChild(b.entries[v.scope])
	if isAbstract {
		b.Begin(entry, v.tag)
		b.Reference(dwarf.AttrAbstractOrigin, b.refer(v.node, f.unit))
		locate()
		return
	}
	b.register(v.node, entry)
	b.describe(job{node: v.node, entry: entry, unit: f.unit}, b.node.decode(b.Module, v.node), locate)
}

func (b *builder) addCall(f *function, number dwarf.Function, c *keptCall) {
	v, callee, entry := b.version, b.callee(c.callee, f.unit), b.NewChild(b.entries[0])
	b.Begin(entry, dwarf.Since5(v, dwarf.TagCallSite, dwarf.TagGNUCallSite))
	b.Address(dwarf.Since5(v, dwarf.AttrCallReturnPC, dwarf.AttrLowPC), number, c.at.To)
	if callee != dwarf.NoEntry {
		b.Reference(dwarf.Since5(v, dwarf.AttrCallOrigin, dwarf.AttrAbstractOrigin), callee)
	}
	if c.tail {
		b.Flag(dwarf.Since5(v, dwarf.AttrCallTailCall, dwarf.AttrGNUTailCall))
		if v >= 5 {
			b.Address(dwarf.AttrCallPC, number, c.at.From)
		}
	}
	arguments := f.locations[c.start:c.end]
	for _, a := range arguments {
		if a.From == theTarget {
			b.Expression(dwarf.Since5(v, dwarf.AttrCallTarget, dwarf.AttrGNUCallSiteTarget), f.programs[a.Start:a.End])
		}
	}
	for _, a := range arguments {
		if a.From != theTarget {
			b.Begin(b.NewChild(entry), dwarf.Since5(v, dwarf.TagCallSiteParameter, dwarf.TagGNUCallSiteParameter))
			b.program = b.program[:0].InRegister(mc.DwarfReg(a.From))
			b.Expression(dwarf.AttrLocation, b.program)
			b.Expression(dwarf.Since5(v, dwarf.AttrCallValue, dwarf.AttrGNUCallSiteValue), f.programs[a.Start:a.End])
		}
	}
}

// callee returns an entry by which a debugger can find a function: its own, or else one that gives its symbol.
func (b *builder) callee(g *ir.Global, unit unitID) dwarf.Entry {
	if g == nil {
		return dwarf.NoEntry
	}
	entry := &b.callees[g.ID]
	if *entry != dwarf.NoEntry {
		return *entry
	}
	if declaration := g.Attached("dbg"); declaration != 0 && !g.Defined && g.Kind == ir.GlobalFunction {
		*entry = b.refer(declaration, unit)
	} else {
		*entry = b.NewChild(b.roots[unit])
		b.Begin(*entry, dwarf.TagSubprogram)
		b.String(dwarf.AttrLinkageName, strings.TrimPrefix(g.Name, "\x01"))
		b.Flag(dwarf.AttrDeclaration)
	}
	return *entry
}
