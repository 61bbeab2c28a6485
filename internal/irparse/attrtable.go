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
	rangeOperand
	allocSizeOperand
	allocKindOperand
	otherOperand    // in brackets, and of no use to the compiler
	optionalOperand // likewise, or nothing
)

type attrSpec struct {
	attr    ir.Attr
	hint    ir.Hint
	places  place // 0 if the word is no attribute
	operand operandForm
}

func attrNamed(word string) attrSpec {
	switch word {
	case "noundef":
		return attrSpec{ir.AttrNoUndef, 0, onParam | onResult, noOperand}
	case "nonnull":
		return attrSpec{ir.AttrNonNull, 0, onParam | onResult, noOperand}
	case "zeroext":
		return attrSpec{ir.AttrZeroExt, 0, onParam | onResult, noOperand}
	case "signext":
		return attrSpec{ir.AttrSignExt, 0, onParam | onResult, noOperand}
	case "inreg":
		return attrSpec{ir.AttrInReg, 0, onParam | onResult, noOperand}
	case "noalias":
		return attrSpec{ir.AttrNoAlias, 0, onParam | onResult, noOperand}
	case "noext":
		return attrSpec{0, 0, onParam | onResult, noOperand}
	case "align":
		return attrSpec{ir.AttrAlign, 0, anywhere, alignOperand}
	case "alignstack":
		return attrSpec{ir.AttrAlignStack, 0, anywhere, alignOperand}
	case "dereferenceable":
		return attrSpec{0, 0, onParam | onResult, sizeOperand}
	case "dereferenceable_or_null":
		return attrSpec{0, 0, onParam | onResult, sizeOperand}
	case "range":
		return attrSpec{0, 0, onParam | onResult, rangeOperand}
	case "nofpclass":
		return attrSpec{0, 0, onParam | onResult, otherOperand}
	case "byval":
		return attrSpec{ir.AttrByVal, 0, onParam, typeOperand}
	case "byref":
		return attrSpec{ir.AttrByRef, 0, onParam, typeOperand}
	case "sret":
		return attrSpec{ir.AttrSRet, 0, onParam, typeOperand}
	case "inalloca":
		return attrSpec{ir.AttrInAlloca, 0, onParam, typeOperand}
	case "elementtype":
		return attrSpec{ir.AttrElementType, 0, onParam, typeOperand}
	case "preallocated":
		return attrSpec{ir.AttrPreallocated, 0, onParam | onFunction, typeOperand}
	case "nest":
		return attrSpec{ir.AttrNest, 0, onParam, noOperand}
	case "returned":
		return attrSpec{ir.AttrReturned, 0, onParam, noOperand}
	case "nocapture":
		return attrSpec{ir.AttrNoCapture, 0, onParam, noOperand}
	case "swiftself":
		return attrSpec{ir.AttrSwiftSelf, 0, onParam, noOperand}
	case "swiftasync":
		return attrSpec{ir.AttrSwiftAsync, 0, onParam, noOperand}
	case "swifterror":
		return attrSpec{ir.AttrSwiftError, 0, onParam, noOperand}
	case "allocptr":
		return attrSpec{0, ir.HintAllocPtr, onParam, noOperand}
	case "writable":
		return attrSpec{0, ir.HintWritable, onParam, noOperand}
	case "dead_on_unwind":
		return attrSpec{0, ir.HintDeadOnUnwind, onParam, noOperand}
	case "immarg", "allocalign":
		return attrSpec{0, 0, onParam, noOperand}
	case "captures":
		return attrSpec{0, 0, onParam, capturesOperand}
	case "initializes":
		return attrSpec{0, 0, onParam, otherOperand}
	case "dead_on_return":
		return attrSpec{0, 0, onParam, optionalOperand}
	case "readnone":
		return attrSpec{ir.AttrReadNone, 0, onParam | onFunction, noOperand}
	case "readonly":
		return attrSpec{ir.AttrReadOnly, 0, onParam | onFunction, noOperand}
	case "writeonly":
		return attrSpec{0, ir.HintWriteOnly, onParam | onFunction, noOperand}
	case "nofree":
		return attrSpec{0, ir.HintNoFree, onParam | onFunction, noOperand}
	case "memory":
		return attrSpec{0, 0, onFunction, memoryOperand}
	case "uwtable":
		return attrSpec{ir.AttrUWTable, 0, onFunction, optionalOperand}
	case "allocsize":
		return attrSpec{0, 0, onFunction, allocSizeOperand}
	case "allockind":
		return attrSpec{0, 0, onFunction, allocKindOperand}
	case "vscale_range":
		return attrSpec{0, 0, onFunction, otherOperand}
	case "nounwind":
		return attrSpec{ir.AttrNoUnwind, 0, onFunction, noOperand}
	case "noreturn":
		return attrSpec{ir.AttrNoReturn, 0, onFunction, noOperand}
	case "willreturn":
		return attrSpec{ir.AttrWillReturn, 0, onFunction, noOperand}
	case "returns_twice":
		return attrSpec{ir.AttrReturnsTwice, 0, onFunction, noOperand}
	case "convergent":
		return attrSpec{ir.AttrConvergent, 0, onFunction, noOperand}
	case "noduplicate":
		return attrSpec{ir.AttrNoDuplicate, 0, onFunction, noOperand}
	case "cold":
		return attrSpec{ir.AttrCold, 0, onFunction, noOperand}
	case "hot":
		return attrSpec{ir.AttrHot, 0, onFunction, noOperand}
	case "alwaysinline":
		return attrSpec{ir.AttrAlwaysInline, 0, onFunction, noOperand}
	case "noinline":
		return attrSpec{ir.AttrNoInline, 0, onFunction, noOperand}
	case "optnone":
		return attrSpec{ir.AttrOptNone, 0, onFunction, noOperand}
	case "optsize":
		return attrSpec{ir.AttrOptSize, 0, onFunction, noOperand}
	case "minsize":
		return attrSpec{ir.AttrMinSize, 0, onFunction, noOperand}
	case "naked":
		return attrSpec{ir.AttrNaked, 0, onFunction, noOperand}
	case "noredzone":
		return attrSpec{ir.AttrNoRedZone, 0, onFunction, noOperand}
	case "noimplicitfloat":
		return attrSpec{ir.AttrNoImplicitFloat, 0, onFunction, noOperand}
	case "nonlazybind":
		return attrSpec{ir.AttrNonLazyBind, 0, onFunction, noOperand}
	case "nocf_check":
		return attrSpec{ir.AttrNoCFCheck, 0, onFunction, noOperand}
	case "nobuiltin":
		return attrSpec{ir.AttrNoBuiltin, 0, onFunction, noOperand}
	case "ssp":
		return attrSpec{ir.AttrSSP, 0, onFunction, noOperand}
	case "sspstrong":
		return attrSpec{ir.AttrSSPStrong, 0, onFunction, noOperand}
	case "sspreq":
		return attrSpec{ir.AttrSSPReq, 0, onFunction, noOperand}
	case "safestack":
		return attrSpec{ir.AttrSafeStack, 0, onFunction, noOperand}
	case "shadowcallstack":
		return attrSpec{ir.AttrShadowCallStack, 0, onFunction, noOperand}
	case "speculative_load_hardening":
		return attrSpec{ir.AttrSpeculativeLoadHardening, 0, onFunction, noOperand}
	case "fn_ret_thunk_extern":
		return attrSpec{ir.AttrFnRetThunkExtern, 0, onFunction, noOperand}
	case "strictfp":
		return attrSpec{ir.AttrStrictFP, 0, onFunction, noOperand}
	case "null_pointer_is_valid":
		return attrSpec{ir.AttrNullPointerIsValid, 0, onFunction, noOperand}
	case "presplitcoroutine":
		return attrSpec{ir.AttrPresplitCoroutine, 0, onFunction, noOperand}
	case "builtin":
		return attrSpec{0, ir.HintBuiltin, onFunction, noOperand}
	case "inlinehint":
		return attrSpec{0, ir.HintInline, onFunction, noOperand}
	case "mustprogress":
		return attrSpec{0, ir.HintMustProgress, onFunction, noOperand}
	case "nocallback":
		return attrSpec{0, ir.HintNoCallback, onFunction, noOperand}
	case "nomerge":
		return attrSpec{0, ir.HintNoMerge, onFunction, noOperand}
	case "norecurse":
		return attrSpec{0, ir.HintNoRecurse, onFunction, noOperand}
	case "nosync":
		return attrSpec{0, ir.HintNoSync, onFunction, noOperand}
	case "speculatable":
		return attrSpec{0, ir.HintSpeculatable, onFunction, noOperand}
	case "argmemonly", "coro_elide_safe", "coro_only_destroy_when_complete",
		"disable_sanitizer_instrumentation", "hybrid_patchable", "inaccessiblemem_or_argmemonly",
		"inaccessiblememonly", "jumptable",
		"nocreateundeforpoison", "nodivergencesource", "noprofile",
		"nosanitize_bounds", "nosanitize_coverage", "optdebug", "optforfuzzing", "sanitize_address",
		"sanitize_alloc_token", "sanitize_hwaddress", "sanitize_memory", "sanitize_memtag",
		"sanitize_numerical_stability", "sanitize_realtime", "sanitize_realtime_blocking", "sanitize_thread",
		"sanitize_type", "skipprofile":
		return attrSpec{0, 0, onFunction, noOperand}
	}
	return attrSpec{}
}
