package dwarf

// Tag says what an entry describes. Metadata gives most tags by number, so only those that need care have names.
type Tag uint16

// The tags.
const (
	TagArray                 Tag = 0x01
	TagClass                 Tag = 0x02
	TagEnumeration           Tag = 0x04
	TagFormalParameter       Tag = 0x05
	TagLabel                 Tag = 0x0a
	TagLexicalBlock          Tag = 0x0b
	TagMember                Tag = 0x0d
	TagPointer               Tag = 0x0f
	TagReference             Tag = 0x10
	TagCompileUnit           Tag = 0x11
	TagStructure             Tag = 0x13
	TagSubroutineType        Tag = 0x15
	TagUnion                 Tag = 0x17
	TagUnspecifiedParameters Tag = 0x18
	TagVariant               Tag = 0x19
	TagCommonBlock           Tag = 0x1a
	TagInheritance           Tag = 0x1c
	TagInlinedSubroutine     Tag = 0x1d
	TagModule                Tag = 0x1e
	TagPointerToMember       Tag = 0x1f
	TagSubrange              Tag = 0x21
	TagEnumerator            Tag = 0x28
	TagFriend                Tag = 0x2a
	TagSubprogram            Tag = 0x2e
	TagTemplateType          Tag = 0x2f
	TagVariantPart           Tag = 0x33
	TagVariable              Tag = 0x34
	TagNamespace             Tag = 0x39
	TagUnspecifiedType       Tag = 0x3b
	TagRValueReference       Tag = 0x42
	TagTemplateAlias         Tag = 0x43
	TagGenericSubrange       Tag = 0x45
	TagCallSite              Tag = 0x48
	TagCallSiteParameter     Tag = 0x49
	TagGNUCallSite           Tag = 0x4109
	TagGNUCallSiteParameter  Tag = 0x410a
)

// Attribute names a fact about an entry.
type Attribute uint16

// The attributes.
const (
	AttrLocation           Attribute = 0x02
	AttrName               Attribute = 0x03
	AttrByteSize           Attribute = 0x0b
	AttrBitSize            Attribute = 0x0d
	AttrStmtList           Attribute = 0x10
	AttrLowPC              Attribute = 0x11
	AttrHighPC             Attribute = 0x12
	AttrLanguage           Attribute = 0x13
	AttrDiscr              Attribute = 0x15
	AttrDiscrValue         Attribute = 0x16
	AttrImport             Attribute = 0x18
	AttrStringLength       Attribute = 0x19
	AttrCompDir            Attribute = 0x1b
	AttrConstValue         Attribute = 0x1c
	AttrContainingType     Attribute = 0x1d
	AttrDefaultValue       Attribute = 0x1e
	AttrInline             Attribute = 0x20
	AttrLowerBound         Attribute = 0x22
	AttrProducer           Attribute = 0x25
	AttrPrototyped         Attribute = 0x27
	AttrBitStride          Attribute = 0x2e
	AttrUpperBound         Attribute = 0x2f
	AttrAbstractOrigin     Attribute = 0x31
	AttrAccessibility      Attribute = 0x32
	AttrAddressClass       Attribute = 0x33
	AttrArtificial         Attribute = 0x34
	AttrCallingConvention  Attribute = 0x36
	AttrCount              Attribute = 0x37
	AttrDataMemberLocation Attribute = 0x38
	AttrDeclFile           Attribute = 0x3a
	AttrDeclLine           Attribute = 0x3b
	AttrDeclaration        Attribute = 0x3c
	AttrEncoding           Attribute = 0x3e
	AttrExternal           Attribute = 0x3f
	AttrFrameBase          Attribute = 0x40
	AttrFriend             Attribute = 0x41
	AttrMacroInfo          Attribute = 0x43
	AttrSpecification      Attribute = 0x47
	AttrType               Attribute = 0x49
	AttrVirtuality         Attribute = 0x4c
	AttrVtableElemLocation Attribute = 0x4d
	AttrAllocated          Attribute = 0x4e
	AttrAssociated         Attribute = 0x4f
	AttrDataLocation       Attribute = 0x50
	AttrByteStride         Attribute = 0x51
	AttrRanges             Attribute = 0x55
	AttrTrampoline         Attribute = 0x56
	AttrCallColumn         Attribute = 0x57
	AttrCallFile           Attribute = 0x58
	AttrCallLine           Attribute = 0x59
	AttrBinaryScale        Attribute = 0x5b
	AttrDecimalScale       Attribute = 0x5c
	AttrExplicit           Attribute = 0x63
	AttrEndianity          Attribute = 0x65
	AttrElemental          Attribute = 0x66
	AttrPure               Attribute = 0x67
	AttrRecursive          Attribute = 0x68
	AttrMainSubprogram     Attribute = 0x6a
	AttrDataBitOffset      Attribute = 0x6b
	AttrEnumClass          Attribute = 0x6d
	AttrLinkageName        Attribute = 0x6e
	AttrRank               Attribute = 0x71
	AttrReference          Attribute = 0x77
	AttrRValueReference    Attribute = 0x78
	AttrMacros             Attribute = 0x79
	AttrCallAllCalls       Attribute = 0x7a
	AttrCallReturnPC       Attribute = 0x7d
	AttrCallValue          Attribute = 0x7e
	AttrCallOrigin         Attribute = 0x7f
	AttrCallPC             Attribute = 0x81
	AttrCallTailCall       Attribute = 0x82
	AttrCallTarget         Attribute = 0x83
	AttrNoReturn           Attribute = 0x87
	AttrAlignment          Attribute = 0x88
	AttrExportSymbols      Attribute = 0x89
	AttrDeleted            Attribute = 0x8a

	AttrGNUVector         Attribute = 0x2107
	AttrGNUTemplateName   Attribute = 0x2110
	AttrGNUCallSiteValue  Attribute = 0x2111
	AttrGNUCallSiteTarget Attribute = 0x2113
	AttrGNUTailCall       Attribute = 0x2115
	AttrGNUAllCallSites   Attribute = 0x2117
	AttrGNUDiscriminator  Attribute = 0x2136
	AttrLLVMSysroot       Attribute = 0x3e02
	AttrAppleSDK          Attribute = 0x3fef
)

// Op is an operation of an expression.
type Op uint16

// The operations.
const (
	OpAddr           Op = 0x03
	OpDeref          Op = 0x06
	OpConst4U        Op = 0x0c
	OpConst8U        Op = 0x0e
	OpConstU         Op = 0x10
	OpConstS         Op = 0x11
	OpDup            Op = 0x12
	OpDrop           Op = 0x13
	OpOver           Op = 0x14
	OpSwap           Op = 0x16
	OpRot            Op = 0x17
	OpAbs            Op = 0x19
	OpAnd            Op = 0x1a
	OpDiv            Op = 0x1b
	OpMinus          Op = 0x1c
	OpMod            Op = 0x1d
	OpMul            Op = 0x1e
	OpNeg            Op = 0x1f
	OpNot            Op = 0x20
	OpOr             Op = 0x21
	OpPlus           Op = 0x22
	OpPlusUConst     Op = 0x23
	OpShl            Op = 0x24
	OpShr            Op = 0x25
	OpShrA           Op = 0x26
	OpXor            Op = 0x27
	OpEQ             Op = 0x29
	OpGE             Op = 0x2a
	OpGT             Op = 0x2b
	OpLE             Op = 0x2c
	OpLT             Op = 0x2d
	OpNE             Op = 0x2e
	OpLit0           Op = 0x30
	OpLit31          Op = 0x4f
	OpReg0           Op = 0x50
	OpBReg0          Op = 0x70
	OpRegX           Op = 0x90
	OpFBReg          Op = 0x91
	OpBRegX          Op = 0x92
	OpPiece          Op = 0x93
	OpDerefSize      Op = 0x94
	OpPushObject     Op = 0x97
	OpFormTLSAddress Op = 0x9b
	OpCallFrameCFA   Op = 0x9c
	OpBitPiece       Op = 0x9d
	OpStackValue     Op = 0x9f
	OpEntryValue     Op = 0xa3
	OpGNUPushTLS     Op = 0xe0
	OpGNUEntryValue  Op = 0xf3
)

// form says how an attribute's value is written.
type form uint8

const (
	formOmitted   form = 0x00 // not DWARF's: the attribute is left out
	formAddr      form = 0x01
	formData4     form = 0x06
	formString    form = 0x08
	formBlock     form = 0x09
	formSData     form = 0x0d
	formStrp      form = 0x0e
	formUData     form = 0x0f
	formRefAddr   form = 0x10
	formRef4      form = 0x13
	formSecOffset form = 0x17
	formExprloc   form = 0x18
	formPresent   form = 0x19
)
