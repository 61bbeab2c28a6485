package debuginfo

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// This file has the fields whose meaning depends on the kind or the tag of their node.

// signature is a window of nodes.types: a result, and then parameters. A last one of 0 stands for more.
type signature struct {
	start, end uint32
	convention uint8
}

// parameter is one of a declaration or a type. Its own type tells whether it is artificial, so it is begun last.
type parameter struct{ entry, typ dwarf.Entry }

// offspring is what becomes the children of an entry, besides the lists that any node may have.
type offspring struct {
	parameters   signature
	discriminant dwarf.Entry
	pack         ir.MD
}

// special adds the attributes that no table gives, and takes the fields that it uses.
func (b *builder) special(j job, kind di.Kind, tag dwarf.Tag) (later offspring) {
	switch kind {
	case di.KindSubprogram:
		later.parameters = b.subprogram(j)
	case di.KindSubroutineType:
		later.parameters = b.result(b.listTypes(b.take(di.Types).Node), j.unit)
		b.prototyped(later.parameters)
	case di.KindDerivedType:
		b.derivedType(j, tag)
	case di.KindCompositeType:
		later.discriminant = b.compositeType(j, tag)
	case di.KindGlobalVariable:
		b.globalVariable()
	case di.KindEnumerator:
		b.integer(dwarf.AttrConstValue, b.field(di.Value), b.number(di.IsUnsigned) != 0)
	case di.KindTemplateValueParameter:
		later.pack = b.templateValue()
	case di.KindSubrange:
		if count := b.field(di.Count); count.Kind == ir.MDInt && count.Int == -1 {
			b.take(di.Count) // it is not known
		}
	case di.KindLexicalBlock, di.KindLexicalBlockFile:
		b.take(di.Line)
	case di.KindCommonBlock:
		b.take(di.Declaration)
	case di.KindFixedPointType:
		const binary, decimal = 0, 1
		if scale := b.number(di.FixedPointKind); scale == binary || scale == decimal {
			b.Signed(dwarf.AttrBinaryScale+dwarf.Attribute(scale), b.number(di.Factor))
		}
	}
	return later
}

func (b *builder) listTypes(list ir.MD) signature {
	s := signature{start: uint32(len(b.types))}
	for _, field := range b.list.decode(b.Module, list).Fields {
		b.types = append(ir.WithRoom(b.types, 1), field.Node)
	}
	s.end = uint32(len(b.types))
	return s
}

// result adds the type of a function's result, and returns its parameters.
func (b *builder) result(s signature, unit unitID) signature {
	if s.start < s.end {
		if s.start++; b.types[s.start-1] != 0 {
			b.Reference(dwarf.AttrType, b.refer(b.types[s.start-1], unit))
		}
	}
	return s
}

// prototyped says that a type of function lists its parameters, unless it is C's f().
func (b *builder) prototyped(s signature) {
	if (s.end != s.start+1 || b.types[s.start] != 0) && b.number(di.Flags)&di.FlagPrototyped == 0 {
		b.Flag(dwarf.AttrPrototyped)
	}
}

// subprogram returns the parameters of a declaration. Those of a definition are its variables.
func (b *builder) subprogram(j job) (parameters signature) {
	flags, t := b.number(di.SPFlags), b.take(di.Type).Node
	s, known := b.signatures[t]
	if !known {
		node := b.aside.decode(b.Module, t)
		s = b.listTypes(node.Field(di.Types).Node)
		s.convention = uint8(node.Field(di.CC).Int)
		b.signatures[t] = s
	}
	parameters = b.result(s, j.unit)
	if s.convention != 0 {
		b.Unsigned(dwarf.AttrCallingConvention, uint64(s.convention))
	}
	if general := b.fields[di.Flags]; general != nil {
		general.Int &^= di.FlagStaticMember // it shows by having no this
	}
	if b.fields[di.Declaration] != nil { // which says the rest
		b.take(di.Name)
		b.take(di.Flags)
		b.take(di.ContainingType)
	} else if b.addFlags(subprogramFlagRows, flags); flags&virtualityMask != 0 && int32(b.number(di.VirtualIndex)) != -1 {
		b.program = b.program[:0].Unsigned(dwarf.OpConstU, uint64(b.number(di.VirtualIndex)))
		b.Expression(dwarf.AttrVtableElemLocation, b.program)
	}
	if flags&di.SPFlagDefinition != 0 {
		return signature{}
	}
	return parameters
}

func (b *builder) globalVariable() {
	if b.fields[di.Declaration] != nil {
		b.take(di.Name)
		return
	}
	if b.number(di.IsLocal) == 0 {
		b.Flag(dwarf.AttrExternal)
	}
	if b.number(di.IsDefinition) == 0 {
		b.Flag(dwarf.AttrDeclaration)
	}
}

func (b *builder) derivedType(j job, tag dwarf.Tag) {
	flags, offset, extra := b.number(di.Flags), b.field(di.Offset), b.field(di.ExtraData)
	switch tag {
	case dwarf.TagPointer, dwarf.TagReference, dwarf.TagRValueReference, dwarf.TagPointerToMember:
		b.take(di.Flags)
		if flags&di.FlagArtificial != 0 {
			b.artificial = ir.Extended(b.artificial, int(j.entry)+1)
			b.artificial[j.entry] = true
		}
		b.take(di.Size)
		if tag == dwarf.TagPointerToMember {
			b.Reference(dwarf.AttrContainingType, b.refer(extra.Node, j.unit))
		}
	case dwarf.TagFriend:
		b.Reference(dwarf.AttrFriend, b.refer(b.take(di.BaseType).Node, j.unit))
	case dwarf.TagTemplateAlias:
		b.addChildren(j, extra.Node)
	case dwarf.TagMember, dwarf.TagInheritance, dwarf.TagVariable:
		switch size := b.take(di.Size); {
		case flags&di.FlagStaticMember != 0:
			b.constant(dwarf.AttrConstValue, extra, b.field(di.BaseType).Node)
		case offset.Kind == ir.MDRef:
			b.dynamic(dwarf.AttrDataBitOffset, offset.Node, j.unit)
		case flags&di.FlagVirtual != 0:
			// The offset is that of a word before the virtual table, which holds the base's own.
			e := b.program[:0].Op(dwarf.OpDup).Op(dwarf.OpDeref).Unsigned(dwarf.OpConstU, uint64(offset.Int))
			b.program = e.Op(dwarf.OpMinus).Op(dwarf.OpDeref).Op(dwarf.OpPlus)
			b.Expression(dwarf.AttrDataMemberLocation, b.program)
		case flags&di.FlagBitField != 0:
			b.Unsigned(dwarf.AttrBitSize, uint64(size.Int))
			b.Unsigned(dwarf.AttrDataBitOffset, uint64(offset.Int))
		default:
			b.Unsigned(dwarf.AttrDataMemberLocation, uint64(offset.Int)/8)
		}
	}
}

// compositeType returns the entry for the member that tells variants apart, if there is one.
func (b *builder) compositeType(j job, tag dwarf.Tag) (discriminant dwarf.Entry) {
	switch flags := b.number(di.Flags); tag {
	case dwarf.TagArray:
		if flags&di.FlagVector == 0 {
			b.take(di.Size)
		}
	case dwarf.TagVariantPart:
		b.take(di.Size)
		b.take(di.Align)
		if b.field(di.Discriminator).Node != 0 {
			discriminant = b.NewChild(j.entry)
			b.Reference(dwarf.AttrDiscr, discriminant)
		}
	case dwarf.TagStructure, dwarf.TagClass, dwarf.TagUnion, dwarf.TagEnumeration:
		if flags&di.FlagFwdDecl != 0 && tag != dwarf.TagEnumeration {
			b.take(di.Size)
		} else if b.fields[di.Size] == nil && flags&di.FlagFwdDecl == 0 {
			b.Unsigned(dwarf.AttrByteSize, 0)
		}
	}
	return discriminant
}

// templateValue returns the list of a pack of parameters.
func (b *builder) templateValue() (pack ir.MD) {
	switch value := b.field(di.Value); value.Kind {
	case ir.MDString:
		b.String(dwarf.AttrGNUTemplateName, value.Text)
	case ir.MDGlobal:
		var code mc.Code
		if b.symbols.IsDefined(value.Global) && b.appendAddress(&code, value.Global) {
			code.Bytes = append(code.Bytes, byte(dwarf.OpStackValue))
			b.LinkedExpression(dwarf.AttrLocation, code)
		}
	case ir.MDRef:
		return value.Node
	default:
		b.constant(dwarf.AttrConstValue, value, b.field(di.Type).Node)
	}
	return 0
}

// constant adds a number that has a type.
func (b *builder) constant(name dwarf.Attribute, value ir.MDField, t ir.MD) {
	if value.Kind == ir.MDInt || value.Kind == ir.MDWide {
		b.integer(name, value, value.Int >= 0 || value.Type.IsFloat() || !b.isSigned(t))
	}
}

func (b *builder) isSigned(t ir.MD) bool {
	const signed, signedChar = 0x05, 0x06
	encoding := b.aside.underlying(b.Module, t, func(n ir.MDNode) bool {
		tag := dwarf.Tag(n.Field(di.Tag).Int)
		return n.Kind == di.KindBasicType || tag == dwarf.TagPointer || tag == dwarf.TagPointerToMember
	}).Field(di.Encoding).Int
	return encoding == signed || encoding == signedChar
}

func (b *builder) integer(name dwarf.Attribute, value ir.MDField, unsigned bool) {
	switch {
	case value.Kind == ir.MDWide:
		b.Block(name, value.Text)
	case !unsigned && value.Int < 0:
		b.Signed(name, value.Int)
	case value.Type.IsInt():
		b.Unsigned(name, uint64(value.Int)&value.Type.Mask())
	default:
		b.Unsigned(name, uint64(value.Int))
	}
}

// addOffspring adds the children of the node in hand.
func (b *builder) addOffspring(j job, tag dwarf.Tag, later offspring) {
	if tag == dwarf.TagVariantPart && j.depth < maxDepth {
		b.addVariants(j, later.discriminant)
	}
	for _, list := range [...]ir.MD{b.field(di.TemplateParams).Node, later.pack, b.field(di.Elements).Node} {
		if list != 0 {
			b.addChildren(j, list)
		}
	}
	for _, t := range b.types[later.parameters.start:later.parameters.end] {
		if entry := b.NewChild(j.entry); t == 0 {
			b.Begin(entry, dwarf.TagUnspecifiedParameters)
		} else {
			b.parameters = append(ir.WithRoom(b.parameters, 1), parameter{entry, b.refer(t, j.unit)})
		}
	}
}

// addVariants wraps each member in an entry that gives its value of the discriminant. One with none is the default.
func (b *builder) addVariants(j job, discriminant dwarf.Entry) {
	var t ir.MD
	if id := b.field(di.Discriminator).Node; id != 0 {
		t = b.aside.decode(b.Module, id).Field(di.BaseType).Node
		b.queue = append(b.queue, job{node: id, entry: discriminant, unit: j.unit, depth: maxDepth})
	}
	for _, member := range b.list.decode(b.Module, b.take(di.Elements).Node).Fields {
		variant := b.NewChild(j.entry)
		b.Begin(variant, dwarf.TagVariant)
		value := b.aside.decode(b.Module, member.Node).Field(di.ExtraData)
		if value.Kind == ir.MDWide && value.Text[8:] == "\x00\x00\x00\x00\x00\x00\x00\x00" {
			value.Kind, value.Type = ir.MDInt, ir.I64 // debuggers read no more
		}
		b.constant(dwarf.AttrDiscrValue, value, t)
		b.queue = append(b.queue, job{node: member.Node, entry: b.NewChild(variant), unit: j.unit, depth: maxDepth})
	}
}
