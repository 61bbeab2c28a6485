package di

// Label names a field. The operands of a tuple or an expression have the label 0.
type Label uint8

// The labels.
const (
	_ Label = iota
	Align
	Allocated
	Annotations
	APINotes
	Arg
	Associated
	AtomGroup
	AtomRank
	Attributes
	BaseType
	Bias
	BitStride
	CC
	Checksum
	ChecksumKind
	Column
	ConfigMacros
	ContainingType
	CoroSuspendIdx
	Count
	DataLocation
	DataSize
	DebugInfoForProfiling
	Declaration
	Defaulted
	Denominator
	Directory
	Discriminator
	DwarfAddressSpace
	DwoID
	Elements
	EmissionKind
	Encoding
	Entity
	EnumKind
	Enums
	ExportSymbols
	Expr
	ExtraData
	Factor
	File
	Filename
	Flags
	Getter
	Globals
	Header
	Identifier
	Imports
	IncludePath
	InlinedAt
	IsArtificial
	IsDecl
	IsDefinition
	IsImplicitCode
	IsLocal
	IsOptimized
	IsUnsigned
	KeyInstructions
	FixedPointKind
	Language
	Line
	LinkageName
	LowerBound
	Macros
	Name
	NameTableKind
	Nodes
	NumExtraInhabitants
	Numerator
	Offset
	Operands
	Producer
	PtrAuthAuthenticatesNullValues
	PtrAuthExtraDiscriminator
	PtrAuthIsAddressDiscriminated
	PtrAuthIsaPointer
	PtrAuthKey
	RangesBaseAddress
	Rank
	RetainedNodes
	RetainedTypes
	RuntimeLang
	RuntimeVersion
	Scope
	ScopeLine
	SDK
	Setter
	Size
	Source
	SourceLanguageName
	SourceLanguageVersion
	Specification
	SPFlags
	SplitDebugFilename
	SplitDebugInlining
	Stride
	StringLength
	StringLengthExpression
	StringLocationExpression
	Sysroot
	Tag
	TargetFuncName
	TemplateParams
	ThisAdjustment
	ThrownTypes
	Type
	Types
	Unit
	UpperBound
	Value
	Var
	VirtualIndex
	Virtuality
	VtableHolder
)

func (l Label) String() string { return labels[l] }

var labels = [...]string{
	Align: "align", Allocated: "allocated", Annotations: "annotations", APINotes: "apinotes", Arg: "arg",
	Associated: "associated", AtomGroup: "atomGroup", AtomRank: "atomRank", Attributes: "attributes", BaseType: "baseType",
	Bias: "bias", BitStride: "bitStride", CC: "cc", Checksum: "checksum", ChecksumKind: "checksumkind", Column: "column",
	ConfigMacros: "configMacros", ContainingType: "containingType", CoroSuspendIdx: "coroSuspendIdx", Count: "count",
	DataLocation: "dataLocation", DataSize: "dataSize", DebugInfoForProfiling: "debugInfoForProfiling",
	Declaration: "declaration", Defaulted: "defaulted", Denominator: "denominator", Directory: "directory",
	Discriminator: "discriminator", DwarfAddressSpace: "dwarfAddressSpace", DwoID: "dwoId", Elements: "elements",
	EmissionKind: "emissionKind", Encoding: "encoding", Entity: "entity", EnumKind: "enumKind", Enums: "enums",
	ExportSymbols: "exportSymbols", Expr: "expr", ExtraData: "extraData", Factor: "factor", File: "file",
	Filename: "filename", Flags: "flags", Getter: "getter", Globals: "globals", Header: "header", Identifier: "identifier",
	Imports: "imports", IncludePath: "includePath", InlinedAt: "inlinedAt", IsArtificial: "isArtificial", IsDecl: "isDecl",
	IsDefinition: "isDefinition", IsImplicitCode: "isImplicitCode", IsLocal: "isLocal", IsOptimized: "isOptimized",
	IsUnsigned: "isUnsigned", KeyInstructions: "keyInstructions", FixedPointKind: "kind", Language: "language",
	Line: "line", LinkageName: "linkageName", LowerBound: "lowerBound", Macros: "macros", Name: "name",
	NameTableKind: "nameTableKind", Nodes: "nodes", NumExtraInhabitants: "num_extra_inhabitants", Numerator: "numerator",
	Offset: "offset", Operands: "operands", Producer: "producer",
	PtrAuthAuthenticatesNullValues: "ptrAuthAuthenticatesNullValues",
	PtrAuthExtraDiscriminator:      "ptrAuthExtraDiscriminator", PtrAuthIsAddressDiscriminated: "ptrAuthIsAddressDiscriminated",
	PtrAuthIsaPointer: "ptrAuthIsaPointer", PtrAuthKey: "ptrAuthKey", RangesBaseAddress: "rangesBaseAddress", Rank: "rank",
	RetainedNodes: "retainedNodes", RetainedTypes: "retainedTypes", RuntimeLang: "runtimeLang",
	RuntimeVersion: "runtimeVersion", Scope: "scope", ScopeLine: "scopeLine", SDK: "sdk", Setter: "setter", Size: "size",
	Source: "source", SourceLanguageName: "sourceLanguageName", SourceLanguageVersion: "sourceLanguageVersion",
	Specification: "specification", SPFlags: "spFlags", SplitDebugFilename: "splitDebugFilename",
	SplitDebugInlining: "splitDebugInlining", Stride: "stride", StringLength: "stringLength",
	StringLengthExpression: "stringLengthExpression", StringLocationExpression: "stringLocationExpression",
	Sysroot: "sysroot", Tag: "tag", TargetFuncName: "targetFuncName", TemplateParams: "templateParams",
	ThisAdjustment: "thisAdjustment", ThrownTypes: "thrownTypes", Type: "type", Types: "types", Unit: "unit",
	UpperBound: "upperBound", Value: "value", Var: "var", VirtualIndex: "virtualIndex", Virtuality: "virtuality",
	VtableHolder: "vtableHolder",
}
