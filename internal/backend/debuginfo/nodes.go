package debuginfo

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// nodes is the part of a builder that makes an entry of each node that something refers to. A reference only
// adds a job to a queue, so no chain of types is too long, and a cycle needs no care.
type nodes struct {
	byNode     map[ir.MD]dwarf.Entry
	namespaces map[namespaceKey]dwarf.Entry
	signatures map[ir.MD]signature
	queue      []job
	parameters []parameter
	artificial []bool  // by the entry of a type
	types      []ir.MD // see signature

	fields            [1 << 8]*ir.MDField // by label, for the node in hand
	node, list, aside decoder
	programs          programs
}

// job asks for an entry to be filled in.
type job struct {
	node   ir.MD
	entry  dwarf.Entry
	unit   unitID // that asked; the entry goes there unless its scope is elsewhere
	orphan bool   // it has no parent yet
	depth  uint8  // how many lists lead to it from a node that has only one entry
}

// namespaceKey names a unit's own copy of a namespace.
type namespaceKey struct {
	node ir.MD
	unit unitID
}

// tags gives the tag of each kind of node that has an entry, but no field for its tag.
var tags = [...]dwarf.Tag{
	di.KindSubprogram: dwarf.TagSubprogram, di.KindLocalVariable: dwarf.TagVariable, di.KindGlobalVariable: dwarf.TagVariable,
	di.KindLexicalBlock: dwarf.TagLexicalBlock, di.KindLexicalBlockFile: dwarf.TagLexicalBlock, di.KindLabel: dwarf.TagLabel,
	di.KindSubroutineType: dwarf.TagSubroutineType, di.KindTemplateTypeParameter: dwarf.TagTemplateType,
	di.KindNamespace: dwarf.TagNamespace, di.KindModule: dwarf.TagModule, di.KindCommonBlock: dwarf.TagCommonBlock,
	di.KindEnumerator: dwarf.TagEnumerator, di.KindSubrange: dwarf.TagSubrange, di.KindSubrangeType: dwarf.TagSubrange,
	di.KindGenericSubrange: dwarf.TagGenericSubrange,
}

// way says how a field becomes an attribute.
type way uint8

const (
	ignored   way = iota
	asText        // a string
	asNumber      // as it is
	asBytes       // a number of bits
	asFlag        // if it is not 0
	asFile        // its number in the line table
	asNode        // a reference
	asDynamic     // a signed number, a reference to a variable, or an expression
)

type conversion struct {
	name dwarf.Attribute
	way  way
}

// conversions gives the attribute for each field that means the same in every kind of node.
var conversions = [1 << 8]conversion{
	di.Name: {dwarf.AttrName, asText}, di.LinkageName: {dwarf.AttrLinkageName, asText}, di.TargetFuncName: {dwarf.AttrTrampoline, asText},
	di.File: {dwarf.AttrDeclFile, asFile}, di.Line: {dwarf.AttrDeclLine, asNumber},
	di.Type: {dwarf.AttrType, asNode}, di.BaseType: {dwarf.AttrType, asNode},
	di.Size: {dwarf.AttrByteSize, asBytes}, di.Align: {dwarf.AttrAlignment, asBytes}, di.DataSize: {dwarf.AttrBitSize, asNumber},
	di.Encoding: {dwarf.AttrEncoding, asNumber}, di.CC: {dwarf.AttrCallingConvention, asNumber},
	di.DwarfAddressSpace: {dwarf.AttrAddressClass, asNumber},
	di.VtableHolder:      {dwarf.AttrContainingType, asNode}, di.ContainingType: {dwarf.AttrContainingType, asNode},
	di.Declaration: {dwarf.AttrSpecification, asNode}, di.Specification: {dwarf.AttrSpecification, asNode},
	di.Entity:        {dwarf.AttrImport, asNode},
	di.ExportSymbols: {dwarf.AttrExportSymbols, asFlag}, di.Defaulted: {dwarf.AttrDefaultValue, asFlag},
	di.IsDecl: {dwarf.AttrDeclaration, asFlag}, di.IsArtificial: {dwarf.AttrArtificial, asFlag},
	di.Count: {dwarf.AttrCount, asDynamic}, di.LowerBound: {dwarf.AttrLowerBound, asDynamic}, di.UpperBound: {dwarf.AttrUpperBound, asDynamic},
	di.Stride: {dwarf.AttrByteStride, asDynamic}, di.BitStride: {dwarf.AttrBitStride, asDynamic}, di.Rank: {dwarf.AttrRank, asDynamic},
	di.DataLocation: {dwarf.AttrDataLocation, asDynamic}, di.Associated: {dwarf.AttrAssociated, asDynamic}, di.Allocated: {dwarf.AttrAllocated, asDynamic},
	di.StringLength: {dwarf.AttrStringLength, asDynamic}, di.StringLengthExpression: {dwarf.AttrStringLength, asDynamic},
	di.StringLocationExpression: {dwarf.AttrDataLocation, asDynamic},
}

// flagRow gives the attribute for one value of some bits of a field. If number is 0, that is a flag.
type flagRow struct {
	mask, value int64
	name        dwarf.Attribute
	number      uint64
}

func flagged(bit int64, name dwarf.Attribute, number uint64) flagRow {
	return flagRow{bit, bit, name, number}
}

var flagRows = []flagRow{
	{di.FlagAccessMask, 1, dwarf.AttrAccessibility, 3}, {di.FlagAccessMask, 2, dwarf.AttrAccessibility, 2}, {di.FlagAccessMask, 3, dwarf.AttrAccessibility, 1},
	flagged(di.FlagFwdDecl, dwarf.AttrDeclaration, 0), flagged(di.FlagVirtual, dwarf.AttrVirtuality, 1),
	flagged(di.FlagArtificial, dwarf.AttrArtificial, 0), flagged(di.FlagExplicit, dwarf.AttrExplicit, 0),
	flagged(di.FlagPrototyped, dwarf.AttrPrototyped, 0), flagged(di.FlagVector, dwarf.AttrGNUVector, 0),
	flagged(di.FlagStaticMember, dwarf.AttrExternal, 0), flagged(di.FlagStaticMember, dwarf.AttrDeclaration, 0),
	flagged(di.FlagLValueReference, dwarf.AttrReference, 0), flagged(di.FlagRValueReference, dwarf.AttrRValueReference, 0),
	flagged(di.FlagExportSymbols, dwarf.AttrExportSymbols, 0), flagged(di.FlagNoReturn, dwarf.AttrNoReturn, 0),
	flagged(di.FlagTypePassByReference, dwarf.AttrCallingConvention, 4), flagged(di.FlagTypePassByValue, dwarf.AttrCallingConvention, 5),
	flagged(di.FlagEnumClass, dwarf.AttrEnumClass, 0),
	flagged(di.FlagBigEndian, dwarf.AttrEndianity, 1), flagged(di.FlagLittleEndian, dwarf.AttrEndianity, 2),
}

const virtualityMask = di.SPFlagVirtual | di.SPFlagPureVirtual

var subprogramFlagRows = []flagRow{
	{virtualityMask, 1, dwarf.AttrVirtuality, 1}, {virtualityMask, 2, dwarf.AttrVirtuality, 2},
	{di.SPFlagLocalToUnit, 0, dwarf.AttrExternal, 0}, {di.SPFlagDefinition, 0, dwarf.AttrDeclaration, 0},
	flagged(di.SPFlagPure, dwarf.AttrPure, 0), flagged(di.SPFlagElemental, dwarf.AttrElemental, 0),
	flagged(di.SPFlagRecursive, dwarf.AttrRecursive, 0), flagged(di.SPFlagMainSubprogram, dwarf.AttrMainSubprogram, 0),
	flagged(di.SPFlagDeleted, dwarf.AttrDeleted, 0),
}

// register makes an entry the one that references to a node lead to, unless there is one already.
func (b *builder) register(id ir.MD, entry dwarf.Entry) (isFirst bool) {
	old, known := b.byNode[id]
	if !known {
		b.byNode[id] = entry
	}
	return !known || old == entry
}

// refer returns the entry of a node.
func (b *builder) refer(id ir.MD, unit unitID) dwarf.Entry {
	entry := b.byNode[id]
	if entry == dwarf.NoEntry && id != 0 {
		entry = b.New()
		b.byNode[id], b.queue = entry, append(ir.WithRoom(b.queue, 1), job{node: id, entry: entry, unit: unit, orphan: true})
	}
	return entry
}

func (b *builder) referToAll(list ir.MD, unit unitID) {
	for _, field := range b.list.decode(b.Module, list).Fields {
		b.refer(field.Node, unit)
	}
}

// maxDepth is that of a parameter in a pack. It stops lists that hold themselves.
const maxDepth = 2

// addChildren gives an entry a new child for each node of a list. Nodes such as enumerators may be in many lists.
func (b *builder) addChildren(parent job, list ir.MD) {
	for _, field := range b.list.decode(b.Module, list).Fields {
		if field.Node != 0 && parent.depth < maxDepth {
			b.queue = append(ir.WithRoom(b.queue, 1), job{node: field.Node, entry: b.NewChild(parent.entry), unit: parent.unit, depth: parent.depth + 1})
		}
	}
}

func (b *builder) drain() {
	for i := 0; i < len(b.queue); i++ {
		b.work(b.queue[i])
	}
	for _, p := range b.parameters {
		b.Begin(p.entry, dwarf.TagFormalParameter)
		b.Reference(dwarf.AttrType, p.typ)
		if int(p.typ) < len(b.artificial) && b.artificial[p.typ] {
			b.Flag(dwarf.AttrArtificial)
		}
	}
}

// work does a job, unless it has been done.
func (b *builder) work(j job) {
	if b.Tag(j.entry) != 0 {
		return
	}
	node := b.node.decode(b.Module, j.node)
	// A child that others can refer to must have just one entry. If one was asked for, it finds its own way here.
	isShared := node.Kind == di.KindSubprogram || node.Kind == di.KindCompositeType || node.Field(di.Flags).Int&di.FlagStaticMember != 0
	if !j.orphan && isShared {
		j.depth = 0
		if !b.register(j.node, j.entry) {
			return
		}
	}
	isAbstract := node.Kind == di.KindSubprogram && node.Field(di.SPFlags).Int&di.SPFlagDefinition != 0
	if unit, known := b.unitOf[node.Field(di.Unit).Node]; isAbstract && known && unit != silent {
		j.unit = unit
	}
	b.describe(j, node, func() {
		if isAbstract {
			b.Unsigned(dwarf.AttrInline, 1)
		}
	})
	if isAbstract {
		b.referToAll(node.Field(di.RetainedNodes).Node, j.unit)
	}
	switch {
	case !j.orphan:
	case node.Kind == di.KindSubprogram && node.Field(di.Declaration).Node != 0:
		b.Adopt(b.roots[j.unit], j.entry)
	default:
		b.Adopt(b.scopeEntry(node.Field(di.Scope).Node, j.unit, false), j.entry)
	}
}

// homeInUnit returns the parent for the definition of a function or variable, which must be in its own unit.
func (b *builder) homeInUnit(node ir.MDNode, unit unitID) dwarf.Entry {
	if node.Field(di.Declaration).Node != 0 {
		return b.roots[unit]
	}
	return b.scopeEntry(node.Field(di.Scope).Node, unit, node.Kind == di.KindSubprogram && len(b.units) > 1)
}

// scopeEntry returns the entry of a scope. A type is in the first unit that asks for it, but each has its own
// namespaces. If the result must be in the given unit, only those will do.
func (b *builder) scopeEntry(id ir.MD, unit unitID, mustStay bool) dwarf.Entry {
	if entry, known := b.namespaces[namespaceKey{id, unit}]; known {
		return entry
	}
	if entry := b.byNode[id]; entry != dwarf.NoEntry && b.Tag(entry) != 0 && b.Tag(entry) != dwarf.TagNamespace && b.Tag(entry) != dwarf.TagModule && !mustStay {
		return entry
	}
	entry := b.roots[unit]
	switch node := b.aside.decode(b.Module, id); node.Kind {
	case di.KindTuple, di.KindFile, di.KindCompileUnit:
	case di.KindNamespace, di.KindModule:
		entry = b.New()
		b.queue = append(b.queue, job{node: id, entry: entry, unit: unit, orphan: true})
		b.register(id, entry)
	default:
		if mustStay {
			return entry
		}
		return b.refer(id, unit)
	}
	b.namespaces[namespaceKey{id, unit}] = entry
	return entry
}

// describe gives an entry its tag and attributes, then those that more adds, and then its children.
func (b *builder) describe(j job, node ir.MDNode, more func()) {
	for i := range node.Fields {
		b.fields[node.Fields[i].Label] = &node.Fields[i]
	}
	tag := dwarf.Tag(b.number(di.Tag))
	if int(node.Kind) < len(tags) && tags[node.Kind] != 0 {
		tag = tags[node.Kind]
	}
	if b.number(di.Arg) != 0 {
		tag = dwarf.TagFormalParameter
	}
	if tag != 0 && node.Kind != di.KindGeneric {
		b.Begin(j.entry, tag)
		later := b.special(j, node.Kind, tag)
		for _, field := range node.Kind.Fields() {
			if value := b.fields[field.Label]; value != nil {
				b.convert(conversions[field.Label], value, j.unit)
			}
		}
		if flags := b.number(di.Flags); flags != 0 {
			b.addFlags(flagRows, flags)
		}
		more()
		b.addOffspring(j, tag, later)
	}
	for i := range node.Fields {
		b.fields[node.Fields[i].Label] = nil
	}
}

// field returns one of the node in hand, which is MDNull if it lacks that.
func (b *builder) field(label di.Label) ir.MDField {
	if b.fields[label] == nil {
		return ir.MDField{}
	}
	return *b.fields[label]
}

func (b *builder) number(label di.Label) int64 { return b.field(label).Int }

// take is like field, and keeps the field from becoming an attribute in the usual way.
func (b *builder) take(label di.Label) ir.MDField {
	field := b.field(label)
	b.fields[label] = nil
	return field
}

func (b *builder) convert(c conversion, field *ir.MDField, unit unitID) {
	switch {
	case c.way == ignored:
	case c.way == asText:
		b.String(c.name, field.Text)
	case c.way == asFlag:
		b.Flag(c.name)
	case c.way == asFile:
		if number := b.files[field.Node]; number != 0 && b.fields[di.Line] != nil {
			b.Unsigned(c.name, uint64(number))
		}
	case c.way == asNode:
		b.Reference(c.name, b.refer(field.Node, unit))
	case field.Kind == ir.MDRef && c.way == asBytes:
		b.dynamic(dwarf.AttrBitSize, field.Node, unit)
	case field.Kind == ir.MDRef:
		b.dynamic(c.name, field.Node, unit)
	case field.Kind != ir.MDInt:
	case c.way == asBytes:
		b.Unsigned(c.name, (uint64(field.Int)+7)/8)
	case c.way == asDynamic && field.Int < 0:
		b.Signed(c.name, field.Int)
	default:
		b.Unsigned(c.name, uint64(field.Int))
	}
}

// dynamic adds an attribute that a variable holds, or an expression computes.
func (b *builder) dynamic(name dwarf.Attribute, id ir.MD, unit unitID) {
	node := b.aside.decode(b.Module, id)
	if node.Kind != di.KindExpression {
		b.Reference(name, b.refer(id, unit))
		return
	}
	depth := 0
	if name == dwarf.AttrLowerBound || name == dwarf.AttrUpperBound || name == dwarf.AttrCount || name == dwarf.AttrByteStride {
		depth = 1 // a generic subrange starts with its dimension
	}
	var ok bool
	if b.program, _, ok = b.appendOperations(b.program[:0], node.Fields, depth); ok && len(b.program) > 0 {
		b.Expression(name, b.program)
	}
}

func (b *builder) addFlags(rows []flagRow, flags int64) {
	for i := range rows {
		switch row := &rows[i]; {
		case flags&row.mask != row.value:
		case row.number == 0:
			b.Flag(row.name)
		default:
			b.Unsigned(row.name, row.number)
		}
	}
}
