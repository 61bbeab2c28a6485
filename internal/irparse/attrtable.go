package irparse

import "github.com/gollc/gollc/internal/ir"

// place is a set of the things that an attribute can describe.
type place uint8

const (
	onParam place = 1 << iota
	onResult
	onFunction

	anywhere = onParam | onResult | onFunction
)

func (where place) String() string {
	return [...]string{onParam: "a parameter", onResult: "a result", onFunction: "a function"}[where]
}

// operandForm says what follows an attribute's name.
type operandForm uint8

const (
	noOperand operandForm = iota
	alignOperand
	typeOperand
	sizeOperand
	memoryOperand
	capturesOperand
	otherOperand    // in brackets, and of no use to the compiler
	optionalOperand // likewise, or nothing
)

type attrSpec struct {
	attr    ir.Attr // 0 for a mere hint
	places  place   // 0 if the word is no attribute
	operand operandForm
}

func attrNamed(word string) attrSpec {
	switch word {
	case "noundef":
		return attrSpec{ir.AttrNoUndef, onParam | onResult, noOperand}
	case "nonnull":
		return attrSpec{ir.AttrNonNull, onParam | onResult, noOperand}
	case "zeroext":
		return attrSpec{ir.AttrZeroExt, onParam | onResult, noOperand}
	case "signext":
		return attrSpec{ir.AttrSignExt, onParam | onResult, noOperand}
	case "inreg":
		return attrSpec{ir.AttrInReg, onParam | onResult, noOperand}
	case "noalias":
		return attrSpec{ir.AttrNoAlias, onParam | onResult, noOperand}
	case "noext":
		return attrSpec{0, onParam | onResult, noOperand}
	case "align":
		return attrSpec{ir.AttrAlign, anywhere, alignOperand}
	case "alignstack":
		return attrSpec{ir.AttrAlignStack, anywhere, alignOperand}
	case "dereferenceable", "dereferenceable_or_null":
		return attrSpec{0, onParam | onResult, sizeOperand}
	case "range", "nofpclass":
		return attrSpec{0, onParam | onResult, otherOperand}
	case "byval":
		return attrSpec{ir.AttrByVal, onParam, typeOperand}
	case "byref":
		return attrSpec{ir.AttrByRef, onParam, typeOperand}
	case "sret":
		return attrSpec{ir.AttrSRet, onParam, typeOperand}
	case "inalloca":
		return attrSpec{ir.AttrInAlloca, onParam, typeOperand}
	case "elementtype":
		return attrSpec{ir.AttrElementType, onParam, typeOperand}
	case "preallocated":
		return attrSpec{ir.AttrPreallocated, onParam | onFunction, typeOperand}
	case "nest":
		return attrSpec{ir.AttrNest, onParam, noOperand}
	case "returned":
		return attrSpec{ir.AttrReturned, onParam, noOperand}
	case "nocapture":
		return attrSpec{ir.AttrNoCapture, onParam, noOperand}
	case "swiftself":
		return attrSpec{ir.AttrSwiftSelf, onParam, noOperand}
	case "swiftasync":
		return attrSpec{ir.AttrSwiftAsync, onParam, noOperand}
	case "swifterror":
		return attrSpec{ir.AttrSwiftError, onParam, noOperand}
	case "immarg", "allocalign", "allocptr", "writable", "dead_on_unwind":
		return attrSpec{0, onParam, noOperand}
	case "captures":
		return attrSpec{0, onParam, capturesOperand}
	case "initializes":
		return attrSpec{0, onParam, otherOperand}
	case "dead_on_return":
		return attrSpec{0, onParam, optionalOperand}
	case "readnone":
		return attrSpec{ir.AttrReadNone, onParam | onFunction, noOperand}
	case "readonly":
		return attrSpec{ir.AttrReadOnly, onParam | onFunction, noOperand}
	case "writeonly", "nofree":
		return attrSpec{0, onParam | onFunction, noOperand}
	case "memory":
		return attrSpec{0, onFunction, memoryOperand}
	case "uwtable":
		return attrSpec{ir.AttrUWTable, onFunction, optionalOperand}
	case "allocsize", "allockind", "vscale_range":
		return attrSpec{0, onFunction, otherOperand}
	case "nounwind":
		return attrSpec{ir.AttrNoUnwind, onFunction, noOperand}
	case "noreturn":
		return attrSpec{ir.AttrNoReturn, onFunction, noOperand}
	case "willreturn":
		return attrSpec{ir.AttrWillReturn, onFunction, noOperand}
	case "returns_twice":
		return attrSpec{ir.AttrReturnsTwice, onFunction, noOperand}
	case "convergent":
		return attrSpec{ir.AttrConvergent, onFunction, noOperand}
	case "noduplicate":
		return attrSpec{ir.AttrNoDuplicate, onFunction, noOperand}
	case "cold":
		return attrSpec{ir.AttrCold, onFunction, noOperand}
	case "hot":
		return attrSpec{ir.AttrHot, onFunction, noOperand}
	case "alwaysinline":
		return attrSpec{ir.AttrAlwaysInline, onFunction, noOperand}
	case "noinline":
		return attrSpec{ir.AttrNoInline, onFunction, noOperand}
	case "optnone":
		return attrSpec{ir.AttrOptNone, onFunction, noOperand}
	case "optsize":
		return attrSpec{ir.AttrOptSize, onFunction, noOperand}
	case "minsize":
		return attrSpec{ir.AttrMinSize, onFunction, noOperand}
	case "naked":
		return attrSpec{ir.AttrNaked, onFunction, noOperand}
	case "noredzone":
		return attrSpec{ir.AttrNoRedZone, onFunction, noOperand}
	case "noimplicitfloat":
		return attrSpec{ir.AttrNoImplicitFloat, onFunction, noOperand}
	case "nonlazybind":
		return attrSpec{ir.AttrNonLazyBind, onFunction, noOperand}
	case "nocf_check":
		return attrSpec{ir.AttrNoCFCheck, onFunction, noOperand}
	case "nobuiltin":
		return attrSpec{ir.AttrNoBuiltin, onFunction, noOperand}
	case "ssp":
		return attrSpec{ir.AttrSSP, onFunction, noOperand}
	case "sspstrong":
		return attrSpec{ir.AttrSSPStrong, onFunction, noOperand}
	case "sspreq":
		return attrSpec{ir.AttrSSPReq, onFunction, noOperand}
	case "safestack":
		return attrSpec{ir.AttrSafeStack, onFunction, noOperand}
	case "shadowcallstack":
		return attrSpec{ir.AttrShadowCallStack, onFunction, noOperand}
	case "speculative_load_hardening":
		return attrSpec{ir.AttrSpeculativeLoadHardening, onFunction, noOperand}
	case "fn_ret_thunk_extern":
		return attrSpec{ir.AttrFnRetThunkExtern, onFunction, noOperand}
	case "strictfp":
		return attrSpec{ir.AttrStrictFP, onFunction, noOperand}
	case "null_pointer_is_valid":
		return attrSpec{ir.AttrNullPointerIsValid, onFunction, noOperand}
	case "presplitcoroutine":
		return attrSpec{ir.AttrPresplitCoroutine, onFunction, noOperand}
	case "argmemonly", "builtin", "coro_elide_safe", "coro_only_destroy_when_complete",
		"disable_sanitizer_instrumentation", "hybrid_patchable", "inaccessiblemem_or_argmemonly",
		"inaccessiblememonly", "inlinehint", "jumptable", "mustprogress", "nocallback",
		"nocreateundeforpoison", "nodivergencesource", "nomerge", "noprofile", "norecurse",
		"nosanitize_bounds", "nosanitize_coverage", "nosync", "optdebug", "optforfuzzing", "sanitize_address",
		"sanitize_alloc_token", "sanitize_hwaddress", "sanitize_memory", "sanitize_memtag",
		"sanitize_numerical_stability", "sanitize_realtime", "sanitize_realtime_blocking", "sanitize_thread",
		"sanitize_type", "skipprofile", "speculatable":
		return attrSpec{0, onFunction, noOperand}
	}
	return attrSpec{}
}
