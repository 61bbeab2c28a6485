package bitcode

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/di"
)

// layout lists the fields of a specialised node as its record has them, after the first operand,
// whose lowest bit says that the node is distinct. A later release of LLVM may add to the end. Label 0
// stands for an operand that is unused, or that [view.irregular] reads.
type layout struct {
	kind   di.Kind
	labels []di.Label
	// modern is a bit of the first operand that all releases since LLVM 14 set.
	modern uint64
	// sizesAreNodes is the bit that says that a size or offset is the number of some metadata.
	sizesAreNodes uint64
}

var layouts = [...]layout{
	locationRecord: {kind: di.KindLocation, labels: []di.Label{di.Line, di.Column, 0, di.InlinedAt, di.IsImplicitCode, di.AtomGroup, di.AtomRank}},
	12:             {kind: di.KindGeneric, labels: []di.Label{di.Tag, 0, di.Header}},
	13:             {di.KindSubrange, []di.Label{di.Count, di.LowerBound, di.UpperBound, di.Stride}, 4, 0},
	14:             {di.KindEnumerator, []di.Label{0, di.Name}, 4, 0},
	15: {di.KindBasicType, []di.Label{
		di.Tag, di.Name, di.Size, di.Align, di.Encoding, di.Flags, di.NumExtraInhabitants, di.DataSize,
	}, 0, 2},
	fileRecord: {kind: di.KindFile, labels: []di.Label{di.Filename, di.Directory, di.ChecksumKind, di.Checksum, di.Source}},
	17: {di.KindDerivedType, []di.Label{
		di.Tag, di.Name, di.File, di.Line, di.Scope, di.BaseType, di.Size, di.Align, di.Offset, di.Flags, di.ExtraData, 0, di.Annotations,
	}, 0, 2},
	18: {di.KindCompositeType, []di.Label{
		di.Tag, di.Name, di.File, di.Line, di.Scope, di.BaseType, di.Size, di.Align, di.Offset, di.Flags, di.Elements, di.RuntimeLang,
		di.VtableHolder, di.TemplateParams, di.Identifier, di.Discriminator, di.DataLocation, di.Associated, di.Allocated, di.Rank,
		di.Annotations, di.NumExtraInhabitants, di.Specification, 0, di.BitStride,
	}, 0, 4},
	19: {kind: di.KindSubroutineType, labels: []di.Label{di.Flags, di.Types, di.CC}},
	20: {kind: di.KindCompileUnit, labels: []di.Label{
		0, di.File, di.Producer, di.IsOptimized, di.Flags, di.RuntimeVersion, di.SplitDebugFilename, di.EmissionKind, di.Enums,
		di.RetainedTypes, 0, di.Globals, di.Imports, di.DwoID, di.Macros, di.SplitDebugInlining, di.DebugInfoForProfiling,
		di.NameTableKind, di.RangesBaseAddress, di.Sysroot, di.SDK, di.SourceLanguageVersion,
	}},
	21: {di.KindSubprogram, []di.Label{
		di.Scope, di.Name, di.LinkageName, di.File, di.Line, di.Type, di.ScopeLine, di.ContainingType, di.SPFlags, di.VirtualIndex,
		di.Flags, di.Unit, di.TemplateParams, di.Declaration, di.RetainedNodes, di.ThisAdjustment, di.ThrownTypes, di.Annotations,
		di.TargetFuncName, di.KeyInstructions,
	}, 4, 0},
	22: {kind: di.KindLexicalBlock, labels: []di.Label{di.Scope, di.File, di.Line, di.Column}},
	23: {kind: di.KindLexicalBlockFile, labels: []di.Label{di.Scope, di.File, di.Discriminator}},
	24: {kind: di.KindNamespace, labels: []di.Label{di.Scope, di.Name}},
	25: {kind: di.KindTemplateTypeParameter, labels: []di.Label{di.Name, di.Type, di.Defaulted}},
	26: {kind: di.KindTemplateValueParameter, labels: []di.Label{di.Tag, di.Name, di.Type, di.Defaulted, di.Value}},
	27: {di.KindGlobalVariable, []di.Label{
		di.Scope, di.Name, di.LinkageName, di.File, di.Line, di.Type, di.IsLocal, di.IsDefinition, di.Declaration, di.TemplateParams,
		di.Align, di.Annotations,
	}, 4, 0},
	28: {di.KindLocalVariable, []di.Label{di.Scope, di.Name, di.File, di.Line, di.Type, di.Arg, di.Flags, di.Align, di.Annotations}, 2, 0},
	30: {kind: di.KindObjCProperty, labels: []di.Label{di.Name, di.File, di.Line, di.Setter, di.Getter, di.Attributes, di.Type}},
	31: {kind: di.KindImportedEntity, labels: []di.Label{di.Tag, di.Scope, di.Entity, di.Line, di.Name, di.File, di.Elements}},
	32: {kind: di.KindModule, labels: []di.Label{di.File, di.Scope, di.Name, di.ConfigMacros, di.IncludePath, di.APINotes, di.Line, di.IsDecl}},
	33: {kind: di.KindMacro, labels: []di.Label{di.Type, di.Line, di.Name, di.Value}},
	34: {kind: di.KindMacroFile, labels: []di.Label{di.Type, di.Line, di.File, di.Nodes}},
	37: {kind: di.KindGlobalVariableExpression, labels: []di.Label{di.Var, di.Expr}},
	40: {kind: di.KindLabel, labels: []di.Label{di.Scope, di.Name, di.File, di.Line, di.Column}},
	41: {di.KindStringType, []di.Label{
		di.Tag, di.Name, di.StringLength, di.StringLengthExpression, di.StringLocationExpression, di.Size, di.Align, di.Encoding,
	}, 0, 2},
	44: {kind: di.KindCommonBlock, labels: []di.Label{di.Scope, di.Declaration, di.Name, di.File, di.Line}},
	45: {kind: di.KindGenericSubrange, labels: []di.Label{di.Count, di.LowerBound, di.UpperBound, di.Stride}},
	47: {kind: di.KindAssignID},
	48: {di.KindSubrangeType, []di.Label{
		di.Name, di.File, di.Line, di.Scope, di.Size, di.Align, di.Flags, di.BaseType, di.LowerBound, di.UpperBound, di.Stride, di.Bias,
	}, 0, 2},
	49: {di.KindFixedPointType, []di.Label{di.Tag, di.Name, di.Size, di.Align, di.Encoding, di.Flags, di.FixedPointKind, di.Factor}, 0, 2},
}

// specialised decodes a node that has named fields.
func (v *view) specialised(c *cursor, ops []uint64, fields []ir.MDField) ir.MDNode {
	if c.code >= uint64(len(layouts)) || layouts[c.code].kind == di.KindTuple {
		v.unknown(c, "the kind of metadata", c.code)
	}
	layout := &layouts[c.code]
	if len(ops) == 0 || ops[0]&layout.modern != layout.modern {
		c.refuse("the debug information is from before LLVM 14, or is damaged at byte %d", c.at/8)
	}
	specs := layout.kind.ByLabel()
	for i, label := range layout.labels[:min(len(layout.labels), len(ops)-1)] {
		op := ops[1+i]
		if label == 0 || op == 0 && label != di.SPFlags {
			continue
		}
		spec, field := specs.Field(label), ir.MDField{Kind: ir.MDInt, Int: int64(op)}
		switch class := spec.Class; {
		case class == di.Ref, class == di.String, class == di.Bound, class == di.Extent && ops[0]&layout.sizesAreNodes != 0:
			if field = v.operand(c, op); class == di.String && field.Kind != ir.MDString {
				c.fail("the field %s should be a string", label)
			}
		case class == di.Signed:
			field.Int = int64(int32(op))
		case class == di.Bool:
			field.Int = 1
		}
		fields = build.AppendField(fields, spec, field)
	}
	return ir.MDNode{Kind: layout.kind, Distinct: ops[0]&1 != 0, Fields: v.irregular(c, layout.kind, ops, fields)}
}

// irregular appends the fields that are not one operand each, in the usual form.
func (v *view) irregular(c *cursor, kind di.Kind, ops []uint64, fields []ir.MDField) []ir.MDField {
	op := func(i int, absent uint64) uint64 {
		if i < len(ops) {
			return ops[i]
		}
		return absent
	}
	add := func(label di.Label, field ir.MDField) {
		fields = build.AppendField(fields, kind.ByLabel().Field(label), field)
	}
	number := func(label di.Label, n uint64) { add(label, ir.MDField{Kind: ir.MDInt, Int: int64(n)}) }
	switch kind {
	case di.KindLocation:
		add(di.Scope, ir.MDField{Kind: ir.MDRef, Node: v.node(c, op(3, math.MaxUint64))})
	case di.KindDerivedType:
		if space := op(12, 0); space != 0 {
			number(di.DwarfAddressSpace, space-1)
		}
		if signing := op(14, 0); signing != 0 {
			number(di.PtrAuthKey, signing&15)
			number(di.PtrAuthIsAddressDiscriminated, signing>>4&1)
			number(di.PtrAuthExtraDiscriminator, signing>>5&0xffff)
			number(di.PtrAuthIsaPointer, signing>>21&1)
			number(di.PtrAuthAuthenticatesNullValues, signing>>22&1)
		}
	case di.KindCompositeType:
		if enumKind := op(24, math.MaxUint32); enumKind < math.MaxUint32 {
			number(di.EnumKind, enumKind)
		}
	case di.KindNamespace:
		number(di.ExportSymbols, ops[0]>>1&1)
	case di.KindLabel:
		number(di.IsArtificial, ops[0]>>1&1)
		if op(6, math.MaxUint64) != math.MaxUint64 {
			number(di.CoroSuspendIdx, ops[6])
		}
	case di.KindCompileUnit:
		const isVersioned = 1 << 63
		if language := op(1, 0); language&isVersioned != 0 {
			number(di.SourceLanguageName, language-isVersioned)
		} else {
			number(di.Language, language)
		}
	case di.KindEnumerator:
		number(di.IsUnsigned, ops[0]>>1&1)
		add(di.Value, c.bigField(ops[min(3, len(ops)):], op(1, 0), ops[0]&2 == 0))
	case di.KindFixedPointType:
		rest := ops[min(9, len(ops)):]
		for _, label := range [...]di.Label{di.Numerator, di.Denominator} {
			if len(rest) > 0 && rest[0]>>32 < uint64(len(rest)) { // the number of words, and the width
				add(label, c.bigField(rest[1:1+rest[0]>>32], rest[0]&math.MaxUint32, true))
				rest = rest[1+rest[0]>>32:]
			}
		}
	case di.KindGeneric:
		for _, id := range ops[min(4, len(ops)):] {
			fields = append(fields, v.operand(c, id))
			fields[len(fields)-1].Label = di.Operands
		}
	}
	return fields
}

func (c *cursor) bigField(words []uint64, width uint64, isSigned bool) ir.MDField {
	const widest = 1 << 15
	switch {
	case width == 0 || width > widest:
		c.fail("a number in metadata has %d bits", width)
	case len(words) == 1 && width <= 64 && isSigned:
		return ir.MDField{Kind: ir.MDInt, Int: ir.SignExtend(uint64(signed(words[0])), int(width))}
	case len(words) == 1 && width <= 64:
		return ir.MDField{Kind: ir.MDInt, Int: int64(uint64(signed(words[0])) & ir.LowBits(int(width)))}
	}
	return build.BigField(bigInteger(words, int(width), isSigned), isSigned)
}
