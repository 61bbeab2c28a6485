package ir

// Attr is a set of the attributes that the compiler acts on.
type Attr uint64

// Attributes of parameters and results.
const (
	AttrZeroExt Attr = 1 << iota
	AttrSignExt
	AttrInReg
	AttrByVal
	AttrByRef
	AttrSRet
	AttrInAlloca
	AttrPreallocated
	AttrElementType
	AttrNest
	AttrReturned
	AttrNoAlias
	AttrNoCapture
	AttrNonNull
	AttrNoUndef
	AttrSwiftSelf
	AttrSwiftAsync
	AttrSwiftError
	AttrGridConstant // "nvvm.grid_constant"
	AttrAlign        // Align is given
	AttrAlignStack   // StackAlign is given

	// Of functions and of pointer parameters. memory(...) is summarised by these two.
	AttrReadNone
	AttrReadOnly

	// Of functions and calls.
	AttrNoUnwind
	AttrNoReturn
	AttrWillReturn
	AttrReturnsTwice
	AttrConvergent
	AttrNoDuplicate
	AttrCold
	AttrHot
	AttrAlwaysInline
	AttrNoInline
	AttrOptNone
	AttrOptSize
	AttrMinSize
	AttrNaked
	AttrNoRedZone
	AttrNoImplicitFloat
	AttrNonLazyBind
	AttrNoCFCheck
	AttrNoBuiltin
	AttrUWTable
	AttrSSP
	AttrSSPStrong
	AttrSSPReq
	AttrSafeStack
	AttrShadowCallStack
	AttrSpeculativeLoadHardening
	AttrFnRetThunkExtern
	AttrStrictFP
	AttrNullPointerIsValid
	AttrPresplitCoroutine
	AttrSanitizeMemTag
)

// Has reports whether a holds any of the attributes in b.
func (a Attr) Has(b Attr) bool { return a&b != 0 }

// ParamAttrs are the attributes of one parameter, argument or result.
type ParamAttrs struct {
	Attr
	Type       Type // of byval, byref, sret, inalloca, preallocated or elementtype
	Align      Align
	StackAlign Align

	Hints           Hint
	Dereferenceable uint32 // bytes; a larger number is cut down
	Range           Bounds

	Text string // all of them, hints included, for the printer
}

// SetAlign states the alignment of a pointer, in place of all that the printer would write.
func (a *ParamAttrs) SetAlign(align Align) {
	a.Attr, a.Align, a.Text = a.Attr|AttrAlign, align, alignTexts[min(int(align), len(alignTexts)-1)]
}

var alignTexts = [...]string{"align 1", "align 2", "align 4", "align 8", "align 16", "align 32", "align 64"}

// Inherit adds to the attributes at a call what only the callee states.
func (a *ParamAttrs) Inherit(callee *ParamAttrs) {
	if a.Type == Void {
		a.Type = callee.Type
	}
	if !a.Has(AttrAlign) {
		a.Align = callee.Align
	}
	if !a.Has(AttrAlignStack) {
		a.StackAlign = callee.StackAlign
	}
	a.Attr |= callee.Attr
	a.Hints |= callee.Hints &^ HintOrNull
	if a.Dereferenceable == 0 {
		a.Dereferenceable, a.Hints = callee.Dereferenceable, a.Hints|callee.Hints
	}
	if a.Range.IsAll() {
		a.Range = callee.Range
	}
}

// FuncAttrs are the attributes of a function or call site. Functions share them: never change one.
type FuncAttrs struct {
	Attr
	Behavior
	Align      Align
	StackAlign Align
	Strings    map[string]string // "key"="value"
	Text       string            // all of them, hints included, for the printer
}

// CallConv is a calling convention, spelt as in the IR; the C convention is "".
type CallConv string

// The conventions that the compiler refers to by name.
const (
	ConvC            CallConv = ""
	ConvFast         CallConv = "fastcc"
	ConvCold         CallConv = "coldcc"
	ConvTail         CallConv = "tailcc"
	ConvPreserveMost CallConv = "preserve_mostcc"
	ConvPreserveAll  CallConv = "preserve_allcc"
	ConvPTXKernel    CallConv = "ptx_kernel"
	ConvPTXDevice    CallConv = "ptx_device"
)
