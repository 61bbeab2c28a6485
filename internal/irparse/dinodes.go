package irparse

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// specialisedFields returns the fields of a kind of node, between spaces. A star marks those that
// must be given. The result is "-" for a kind whose operands have no names, and "" for no kind.
func specialisedFields(kind string) string {
	const common = "name file line scope size align offset flags "
	switch kind {
	case "DIExpression", "DIArgList", "DIAssignID":
		return "-"
	case "DILocation":
		return "line column *scope inlinedAt isImplicitCode atomGroup atomRank"
	case "GenericDINode":
		return "*tag header operands"
	case "DISubrange", "DIGenericSubrange":
		return "count lowerBound upperBound stride"
	case "DISubrangeType":
		return common + "baseType lowerBound upperBound stride bias"
	case "DIEnumerator":
		return "*name *value isUnsigned"
	case "DIBasicType":
		return "tag name size align dataSize encoding num_extra_inhabitants flags"
	case "DIFixedPointType":
		return "tag name size align encoding flags kind factor numerator denominator"
	case "DIStringType":
		return "tag name stringLength stringLengthExpression stringLocationExpression size align encoding"
	case "DIDerivedType":
		return common + "*tag *baseType extraData dwarfAddressSpace annotations ptrAuthKey ptrAuthIsAddressDiscriminated " +
			"ptrAuthExtraDiscriminator ptrAuthIsaPointer ptrAuthAuthenticatesNullValues"
	case "DICompositeType":
		return common + "*tag baseType elements runtimeLang enumKind vtableHolder templateParams identifier " +
			"discriminator dataLocation associated allocated rank annotations num_extra_inhabitants specification bitStride"
	case "DISubroutineType":
		return "flags cc *types"
	case "DIFile":
		return "*filename *directory checksumkind checksum source"
	case "DICompileUnit":
		return "language sourceLanguageName sourceLanguageVersion *file producer isOptimized flags runtimeVersion " +
			"splitDebugFilename emissionKind enums retainedTypes globals imports macros dwoId splitDebugInlining " +
			"debugInfoForProfiling nameTableKind rangesBaseAddress sysroot sdk"
	case "DISubprogram":
		return "scope name linkageName file line type isLocal isDefinition scopeLine containingType virtuality " +
			"virtualIndex thisAdjustment flags spFlags isOptimized unit templateParams declaration retainedNodes " +
			"thrownTypes annotations targetFuncName keyInstructions"
	case "DILexicalBlock":
		return "*scope file line column"
	case "DILexicalBlockFile":
		return "*scope file *discriminator"
	case "DICommonBlock":
		return "*scope declaration name file line"
	case "DINamespace":
		return "*scope name exportSymbols"
	case "DIMacro":
		return "*type line *name value"
	case "DIMacroFile":
		return "type line *file nodes"
	case "DIModule":
		return "*scope *name configMacros includePath apinotes file line isDecl"
	case "DITemplateTypeParameter":
		return "name *type defaulted"
	case "DITemplateValueParameter":
		return "tag name type defaulted *value"
	case "DIGlobalVariable":
		return "name scope linkageName file line type isLocal isDefinition templateParams declaration align annotations"
	case "DIGlobalVariableExpression":
		return "*var *expr"
	case "DILocalVariable":
		return "*scope name arg file line type flags align annotations"
	case "DILabel":
		return "*scope *name *file *line column isArtificial coroSuspendIdx"
	case "DIObjCProperty":
		return "name file line setter getter attributes type"
	case "DIImportedEntity":
		return "*tag *scope entity file line name elements"
	}
	return ""
}

// checkSpecialised checks the names of the fields of the node at pos.
func (p *parser) checkSpecialised(kind string, fields []ir.MDField, pos int) {
	list := specialisedFields(kind)
	switch list {
	case "":
		p.failAt(pos, "there is no kind of metadata called !%s", kind)
	case "-":
		return
	}
	known := 0
	for label := range strings.SplitSeq(list, " ") {
		label, required := strings.CutPrefix(label, "*")
		if slices.ContainsFunc(fields, func(field ir.MDField) bool { return field.Name == label }) {
			known++
		} else if required {
			p.failAt(pos, "!%s needs the field %s", kind, label)
		}
	}
	if known != len(fields) {
		p.failAt(pos, "this !%s repeats a field, or has one that is not among: %s", kind, strings.ReplaceAll(list, "*", ""))
	}
}
