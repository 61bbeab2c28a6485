// Package di is the vocabulary of LLVM's debug information: the kinds of metadata node, their
// fields, and the enumerators that fields hold. The readers and the printer work from its tables,
// so a field means the same, and has the same default, wherever it came from.
package di

import "sync"

// Kind is a kind of metadata node.
type Kind uint8

// The kinds. All but a tuple and an expression have named fields.
const (
	KindTuple Kind = iota
	KindLocation
	KindExpression // its fields are numbers: each operation, and then its operands
	KindDerivedType
	KindCompositeType
	KindSubprogram
	KindLocalVariable
	KindLexicalBlock
	KindLexicalBlockFile
	KindSubroutineType
	KindTemplateTypeParameter
	KindTemplateValueParameter
	KindNamespace
	KindEnumerator
	KindAssignID
	KindGlobalVariable
	KindGlobalVariableExpression
	KindBasicType
	KindFile
	KindImportedEntity
	KindSubrange
	KindLabel
	KindCompileUnit
	KindMacro
	KindMacroFile
	KindModule
	KindCommonBlock
	KindStringType
	KindFixedPointType
	KindSubrangeType
	KindGenericSubrange
	KindObjCProperty
	KindGeneric
	numKinds
)

// String returns the name that follows the '!' in the text.
func (k Kind) String() string { return schema[k].name }

// Fields describes the fields of a kind, in the order in which LLVM prints them.
func (k Kind) Fields() []Field { return schema[k].fields }

// LabelIndex finds the fields of one kind by their labels.
type LabelIndex struct {
	fields []Field
	slots  [len(labels)]uint8
}

var labelIndices = sync.OnceValue(func() *[numKinds]LabelIndex {
	indices := new([numKinds]LabelIndex)
	for k := range numKinds {
		indices[k].fields = k.Fields()
		for i, field := range k.Fields() {
			indices[k].slots[field.Label] = uint8(i)
		}
	}
	return indices
})

// ByLabel returns the index of a kind's fields.
func (k Kind) ByLabel() *LabelIndex { return &labelIndices()[k] }

// Field describes the field with a label, which the kind must have.
func (index *LabelIndex) Field(label Label) Field { return index.fields[index.slots[label]] }

// KindNamed returns the kind that the text calls name, such as "DILocation".
func KindNamed(name string) (Kind, bool) {
	for k := KindLocation; k < numKinds; k++ {
		if schema[k].name == name {
			return k, true
		}
	}
	return KindTuple, false
}

// Field describes one field of a kind of node.
type Field struct {
	Label   Label
	Class   Class
	Rules   Rules
	Default uint8 // its value if the text leaves it out
}

// Class says what a field holds.
type Class uint8

// The classes. Those from Tags on are numbers that the text gives by name.
const (
	Ref      Class = iota // any metadata
	String                // text
	Unsigned              // a number
	Signed                // likewise
	Bool                  // 0 or 1
	Extent                // an unsigned number, or a node that computes one
	Bound                 // a signed number, or a node that computes one
	Big                   // an integer of any width
	Tags
	Operations
	Encodings
	Languages
	LanguageNames
	Conventions
	Virtualities
	MacroKinds
	EnumKinds
	EmissionKinds
	NameTableKinds
	ChecksumKinds
	FixedPointKinds
	FlagSet
	SPFlagSet
)

// Rules are the peculiarities of a field.
type Rules uint8

// The rules.
const (
	Required   Rules = 1 << iota // the text must give it
	Shown                        // LLVM prints it even if it is empty
	KeepsZero                    // 0 or "" differs from its absence
	Superseded                   // only old text has it; the readers fold it into SPFlags
)

// The values of the field EmissionKind.
const (
	NoDebug = iota
	FullDebug
	LineTablesOnly
	DebugDirectivesOnly
)

// The bits of the field Flags. The masks cover small enumerations.
const (
	FlagAccessMask          = 3 // private is 1, protected 2 and public 3
	FlagFwdDecl             = 1 << 2
	FlagAppleBlock          = 1 << 3
	FlagVirtual             = 1 << 5
	FlagArtificial          = 1 << 6
	FlagExplicit            = 1 << 7
	FlagPrototyped          = 1 << 8
	FlagObjcClassComplete   = 1 << 9
	FlagObjectPointer       = 1 << 10
	FlagVector              = 1 << 11
	FlagStaticMember        = 1 << 12
	FlagLValueReference     = 1 << 13
	FlagRValueReference     = 1 << 14
	FlagExportSymbols       = 1 << 15
	FlagInheritanceMask     = 3 << 16
	FlagIntroducedVirtual   = 1 << 18
	FlagBitField            = 1 << 19
	FlagNoReturn            = 1 << 20
	FlagTypePassByValue     = 1 << 22
	FlagTypePassByReference = 1 << 23
	FlagEnumClass           = 1 << 24
	FlagThunk               = 1 << 25
	FlagNonTrivial          = 1 << 26
	FlagBigEndian           = 1 << 27
	FlagLittleEndian        = 1 << 28
	FlagAllCallsDescribed   = 1 << 29
	FlagNameIsSimplified    = 1 << 30
)

// The bits of the field SPFlags. The low two are a DW_VIRTUALITY.
const (
	SPFlagVirtual = 1 << iota
	SPFlagPureVirtual
	SPFlagLocalToUnit
	SPFlagDefinition
	SPFlagOptimized
	SPFlagPure
	SPFlagElemental
	SPFlagRecursive
	SPFlagMainSubprogram
	SPFlagDeleted
	_
	SPFlagObjCDirect
)

// The operations of an expression that are LLVM's own, with their operands.
const (
	OpFragment        = 0x1000 + iota // offset and size in bits
	OpConvert                         // size in bits, and a DW_ATE
	OpTagOffset                       // offset
	OpEntryValue                      // the number of operations that it covers
	OpImplicitPointer                 // none
	OpArg                             // an index into the record's values
	OpExtractBitsSExt                 // offset and size in bits
	OpExtractBitsZExt                 // likewise
)

// OperandCount returns how many of the numbers after an operation belong to it.
func OperandCount(op int64) int {
	const constu, consts, plusUconst, breg0, breg31, regx, bregx, derefSize, xderefSize = 0x10, 0x11, 0x23, 0x70, 0x8f, 0x90, 0x92, 0x94, 0x95
	switch op {
	case OpFragment, OpConvert, OpExtractBitsSExt, OpExtractBitsZExt, bregx:
		return 2
	case constu, consts, plusUconst, regx, derefSize, xderefSize, OpTagOffset, OpEntryValue, OpArg:
		return 1
	}
	if op >= breg0 && op <= breg31 {
		return 1
	}
	return 0
}
