package backend

import (
	"cmp"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// FramePointer says when a function keeps a frame pointer that its frame does not call for.
type FramePointer uint8

// The values of "frame-pointer".
const (
	FramePointerNone             FramePointer = iota
	FramePointerReserved                      // never set up, but its register is not allocated
	FramePointerNonLeafNoReserve              // a leaf may allocate its register
	FramePointerNonLeaf
	FramePointerAll
)

// FramePointerOf returns f's policy. As in llc, its attribute wins over -frame-pointer.
func FramePointerOf(f *ir.Func, options *Options) FramePointer {
	switch policy := cmp.Or(f.Global.Attrs.Strings["frame-pointer"], options.FramePointer); policy {
	case "", "none":
		return FramePointerNone
	case "reserved":
		return FramePointerReserved
	case "non-leaf-no-reserve":
		return FramePointerNonLeafNoReserve
	case "non-leaf":
		return FramePointerNonLeaf
	case "all":
		return FramePointerAll
	default:
		panic(f.Errorf(0, "unknown frame-pointer %q; use all, non-leaf, non-leaf-no-reserve, reserved or none", policy))
	}
}

// Keeps reports whether the policy sets up a frame pointer.
func (p FramePointer) Keeps(hasCalls bool) bool {
	return p == FramePointerAll || hasCalls && p >= FramePointerNonLeafNoReserve
}

// Reserves reports whether the policy withholds the frame pointer's register from allocation.
func (p FramePointer) Reserves(hasCalls bool) bool {
	return p != FramePointerNone && (hasCalls || p != FramePointerNonLeafNoReserve)
}

// ProbeInterval returns how far the stack may grow without being touched, or 0 if f asks for no probes.
func ProbeInterval(f *ir.Func) uint64 {
	const page, stackAlign = 4096, 16
	attrs := f.Global.Attrs.Strings
	switch method := attrs["probe-stack"]; method {
	case "":
		return 0
	case "inline-asm", "__rust_probestack", "__chkstk_darwin": // inline probes do the work of these routines
		if size, err := strconv.ParseUint(attrs["stack-probe-size"], 0, 31); err == nil {
			return max(size&^(stackAlign-1), stackAlign)
		}
		return page
	default:
		panic(f.Errorf(0, `"probe-stack"=%q is not supported; use "inline-asm"`, method))
	}
}

// RefuseInstrumentation stops at the attributes that ask for code that neither CPU target makes.
func RefuseInstrumentation(f *ir.Func) {
	refuse := func(name string) { panic(f.Errorf(0, "the attribute %s is not supported", name)) }
	attrs := f.Global.Attrs
	switch {
	case attrs.Has(ir.AttrSafeStack):
		refuse("safestack")
	case attrs.Has(ir.AttrShadowCallStack):
		refuse("shadowcallstack")
	case attrs.Has(ir.AttrSpeculativeLoadHardening):
		refuse("speculative_load_hardening")
	case attrs.Has(ir.AttrFnRetThunkExtern):
		refuse("fn_ret_thunk_extern")
	}
	for _, attr := range [...]struct{ name, harmless string }{
		{"split-stack", "false"},
		{"use-soft-float", "false"},
		{"fentry-call", "false"},
		{"zero-call-used-regs", "skip"},
		{"function-instrument", "xray-never"},
		{"xray-instruction-threshold", "none"},
		{"patchable-function", "none"},
		{"patchable-function-entry", "0"},
		{"patchable-function-prefix", "0"},
		{"instrument-function-entry-inlined", ""},
		{"instrument-function-exit-inlined", ""},
	} {
		if value, ok := attrs.Strings[attr.name]; ok && value != attr.harmless {
			refuse(strconv.Quote(attr.name))
		}
	}
}
