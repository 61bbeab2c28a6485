package di

var schema = [numKinds]struct {
	name   string
	fields []Field
}{
	KindLocation: {"DILocation", []Field{
		{Line, Unsigned, Shown, 0}, {Column, Unsigned, 0, 0}, {Scope, Ref, Required, 0}, {InlinedAt, Ref, 0, 0},
		{IsImplicitCode, Bool, 0, 0}, {AtomGroup, Unsigned, 0, 0}, {AtomRank, Unsigned, 0, 0},
	}},
	KindExpression: {"DIExpression", nil},
	KindDerivedType: {"DIDerivedType", []Field{
		{Tag, Tags, Required, 0}, {Name, String, 0, 0}, {Scope, Ref, 0, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0},
		{BaseType, Ref, Required, 0}, {Size, Extent, 0, 0}, {Align, Unsigned, 0, 0}, {Offset, Extent, 0, 0},
		{Flags, FlagSet, 0, 0}, {ExtraData, Ref, 0, 0}, {DwarfAddressSpace, Unsigned, KeepsZero, 0}, {Annotations, Ref, 0, 0},
		{PtrAuthKey, Unsigned, 0, 0}, {PtrAuthIsAddressDiscriminated, Bool, 0, 0}, {PtrAuthExtraDiscriminator, Unsigned, 0, 0},
		{PtrAuthIsaPointer, Bool, 0, 0}, {PtrAuthAuthenticatesNullValues, Bool, 0, 0},
	}},
	KindCompositeType: {"DICompositeType", []Field{
		{Tag, Tags, Required, 0}, {Name, String, 0, 0}, {Scope, Ref, 0, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0},
		{BaseType, Ref, 0, 0}, {Size, Extent, 0, 0}, {Align, Unsigned, 0, 0}, {Offset, Extent, 0, 0},
		{NumExtraInhabitants, Unsigned, 0, 0}, {Flags, FlagSet, 0, 0}, {Elements, Ref, 0, 0}, {RuntimeLang, Languages, 0, 0},
		{VtableHolder, Ref, 0, 0}, {TemplateParams, Ref, 0, 0}, {Identifier, String, 0, 0}, {Discriminator, Ref, 0, 0},
		{DataLocation, Ref, 0, 0}, {Associated, Ref, 0, 0}, {Allocated, Ref, 0, 0}, {Rank, Bound, KeepsZero, 0},
		{Annotations, Ref, 0, 0}, {Specification, Ref, 0, 0}, {EnumKind, EnumKinds, KeepsZero, 0}, {BitStride, Ref, 0, 0},
	}},
	KindSubprogram: {"DISubprogram", []Field{
		{Name, String, 0, 0}, {LinkageName, String, 0, 0}, {Scope, Ref, Shown, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0},
		{Type, Ref, 0, 0}, {ScopeLine, Unsigned, 0, 0}, {ContainingType, Ref, 0, 0}, {VirtualIndex, Unsigned, 0, 0},
		{ThisAdjustment, Signed, 0, 0}, {Flags, FlagSet, 0, 0}, {SPFlags, SPFlagSet, Shown | KeepsZero, 0}, {Unit, Ref, 0, 0},
		{TemplateParams, Ref, 0, 0}, {Declaration, Ref, 0, 0}, {RetainedNodes, Ref, 0, 0}, {ThrownTypes, Ref, 0, 0},
		{Annotations, Ref, 0, 0}, {TargetFuncName, String, 0, 0}, {KeyInstructions, Bool, 0, 0},
		{IsLocal, Bool, Superseded, 0}, {IsDefinition, Bool, Superseded, 1}, {IsOptimized, Bool, Superseded, 0},
		{Virtuality, Virtualities, Superseded, 0},
	}},
	KindLocalVariable: {"DILocalVariable", []Field{
		{Name, String, 0, 0}, {Arg, Unsigned, 0, 0}, {Scope, Ref, Required, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0},
		{Type, Ref, 0, 0}, {Flags, FlagSet, 0, 0}, {Align, Unsigned, 0, 0}, {Annotations, Ref, 0, 0},
	}},
	KindLexicalBlock: {"DILexicalBlock", []Field{
		{Scope, Ref, Required, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0}, {Column, Unsigned, 0, 0},
	}},
	KindLexicalBlockFile: {"DILexicalBlockFile", []Field{
		{Scope, Ref, Required, 0}, {File, Ref, 0, 0}, {Discriminator, Unsigned, Required, 0},
	}},
	KindSubroutineType: {"DISubroutineType", []Field{
		{Flags, FlagSet, 0, 0}, {CC, Conventions, 0, 0}, {Types, Ref, Required, 0},
	}},
	KindTemplateTypeParameter: {"DITemplateTypeParameter", []Field{
		{Name, String, 0, 0}, {Type, Ref, Required, 0}, {Defaulted, Bool, 0, 0},
	}},
	KindTemplateValueParameter: {"DITemplateValueParameter", []Field{
		{Tag, Tags, 0, 0x30}, {Name, String, 0, 0}, {Type, Ref, 0, 0}, {Defaulted, Bool, 0, 0}, {Value, Ref, Required, 0},
	}},
	KindNamespace: {"DINamespace", []Field{
		{Name, String, 0, 0}, {Scope, Ref, Required, 0}, {ExportSymbols, Bool, 0, 0},
	}},
	KindEnumerator: {"DIEnumerator", []Field{
		{Name, String, Required, 0}, {Value, Big, Required, 0}, {IsUnsigned, Bool, 0, 0},
	}},
	KindAssignID: {"DIAssignID", nil},
	KindGlobalVariable: {"DIGlobalVariable", []Field{
		{Name, String, 0, 0}, {LinkageName, String, 0, 0}, {Scope, Ref, Shown, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0},
		{Type, Ref, 0, 0}, {IsLocal, Bool, Shown, 0}, {IsDefinition, Bool, Shown, 1}, {Declaration, Ref, 0, 0},
		{TemplateParams, Ref, 0, 0}, {Align, Unsigned, 0, 0}, {Annotations, Ref, 0, 0},
	}},
	KindGlobalVariableExpression: {"DIGlobalVariableExpression", []Field{
		{Var, Ref, Required, 0}, {Expr, Ref, Required, 0},
	}},
	KindBasicType: {"DIBasicType", []Field{
		{Tag, Tags, 0, 0x24}, {Name, String, 0, 0}, {Size, Extent, 0, 0}, {Align, Unsigned, 0, 0}, {DataSize, Unsigned, 0, 0},
		{Encoding, Encodings, 0, 0}, {NumExtraInhabitants, Unsigned, 0, 0}, {Flags, FlagSet, 0, 0},
	}},
	KindFile: {"DIFile", []Field{
		{Filename, String, Required, 0}, {Directory, String, Required, 0}, {ChecksumKind, ChecksumKinds, 0, 0},
		{Checksum, String, 0, 0}, {Source, String, KeepsZero, 0},
	}},
	KindImportedEntity: {"DIImportedEntity", []Field{
		{Tag, Tags, Required, 0}, {Name, String, 0, 0}, {Scope, Ref, Required, 0}, {Entity, Ref, 0, 0}, {File, Ref, 0, 0},
		{Line, Unsigned, 0, 0}, {Elements, Ref, 0, 0},
	}},
	KindSubrange: {"DISubrange", []Field{
		{Count, Bound, KeepsZero, 0}, {LowerBound, Bound, KeepsZero, 0}, {UpperBound, Bound, KeepsZero, 0},
		{Stride, Bound, KeepsZero, 0},
	}},
	KindLabel: {"DILabel", []Field{
		{Scope, Ref, Required, 0}, {Name, String, Required, 0}, {File, Ref, Required, 0}, {Line, Unsigned, Required, 0},
		{Column, Unsigned, 0, 0}, {IsArtificial, Bool, 0, 0}, {CoroSuspendIdx, Unsigned, KeepsZero, 0},
	}},
	KindCompileUnit: {"DICompileUnit", []Field{
		{Language, Languages, 0, 0}, {SourceLanguageName, LanguageNames, 0, 0}, {SourceLanguageVersion, Unsigned, 0, 0},
		{File, Ref, Required, 0}, {Producer, String, 0, 0}, {IsOptimized, Bool, Shown, 0}, {Flags, String, 0, 0},
		{RuntimeVersion, Unsigned, Shown, 0}, {SplitDebugFilename, String, 0, 0}, {EmissionKind, EmissionKinds, Shown, 0},
		{Enums, Ref, 0, 0}, {RetainedTypes, Ref, 0, 0}, {Globals, Ref, 0, 0}, {Imports, Ref, 0, 0}, {Macros, Ref, 0, 0},
		{DwoID, Unsigned, 0, 0}, {SplitDebugInlining, Bool, 0, 1}, {DebugInfoForProfiling, Bool, 0, 0},
		{NameTableKind, NameTableKinds, 0, 0}, {RangesBaseAddress, Bool, 0, 0}, {Sysroot, String, 0, 0}, {SDK, String, 0, 0},
	}},
	KindMacro: {"DIMacro", []Field{
		{Type, MacroKinds, Required, 0}, {Line, Unsigned, 0, 0}, {Name, String, Required, 0}, {Value, String, 0, 0},
	}},
	KindMacroFile: {"DIMacroFile", []Field{
		{Type, MacroKinds, 0, 3}, {Line, Unsigned, 0, 0}, {File, Ref, Required, 0}, {Nodes, Ref, 0, 0},
	}},
	KindModule: {"DIModule", []Field{
		{Scope, Ref, Required, 0}, {Name, String, Required, 0}, {ConfigMacros, String, 0, 0}, {IncludePath, String, 0, 0},
		{APINotes, String, 0, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0}, {IsDecl, Bool, 0, 0},
	}},
	KindCommonBlock: {"DICommonBlock", []Field{
		{Scope, Ref, Required, 0}, {Declaration, Ref, Shown, 0}, {Name, String, 0, 0}, {File, Ref, 0, 0},
		{Line, Unsigned, 0, 0},
	}},
	KindStringType: {"DIStringType", []Field{
		{Tag, Tags, 0, 0x12}, {Name, String, 0, 0}, {StringLength, Ref, 0, 0}, {StringLengthExpression, Ref, 0, 0},
		{StringLocationExpression, Ref, 0, 0}, {Size, Extent, 0, 0}, {Align, Unsigned, 0, 0}, {Encoding, Encodings, 0, 0},
	}},
	KindFixedPointType: {"DIFixedPointType", []Field{
		{Tag, Tags, 0, 0x24}, {Name, String, 0, 0}, {Size, Extent, 0, 0}, {Align, Unsigned, 0, 0}, {Encoding, Encodings, 0, 0},
		{Flags, FlagSet, 0, 0}, {FixedPointKind, FixedPointKinds, Shown, 0}, {Factor, Signed, 0, 0}, {Numerator, Big, 0, 0},
		{Denominator, Big, 0, 0},
	}},
	KindSubrangeType: {"DISubrangeType", []Field{
		{Name, String, 0, 0}, {Scope, Ref, 0, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0}, {Size, Extent, 0, 0},
		{Align, Unsigned, 0, 0}, {Flags, FlagSet, 0, 0}, {BaseType, Ref, 0, 0}, {LowerBound, Ref, 0, 0},
		{UpperBound, Ref, 0, 0}, {Stride, Ref, 0, 0}, {Bias, Ref, 0, 0},
	}},
	KindGenericSubrange: {"DIGenericSubrange", []Field{
		{Count, Bound, KeepsZero, 0}, {LowerBound, Bound, KeepsZero, 0}, {UpperBound, Bound, KeepsZero, 0},
		{Stride, Bound, KeepsZero, 0},
	}},
	KindObjCProperty: {"DIObjCProperty", []Field{
		{Name, String, 0, 0}, {File, Ref, 0, 0}, {Line, Unsigned, 0, 0}, {Setter, String, 0, 0}, {Getter, String, 0, 0},
		{Attributes, Unsigned, 0, 0}, {Type, Ref, 0, 0},
	}},
	KindGeneric: {"GenericDINode", []Field{
		{Tag, Tags, Required, 0}, {Header, String, 0, 0}, {Operands, Ref, 0, 0},
	}},
}
