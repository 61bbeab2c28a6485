package backend

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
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

// StackProbes returns how far the stack may grow without being touched, or 0 if f needs no probes. If
// there is a routine, the prologue is to call it; only x86-64 has a convention for that.
func StackProbes(f *ir.Func, t triple.Triple) (interval uint64, routine string) {
	const page, stackAlign = 4096, 16
	attrs := f.Global.Attrs.Strings
	_, declined := attrs["no-stack-arg-probe"]
	switch routine = attrs["probe-stack"]; routine {
	case "":
		if !t.IsWindows() || declined {
			return 0, ""
		}
	case "inline-asm", "__rust_probestack", "__zig_probe_stack", "__chkstk_darwin": // inline probes do their work
		routine = ""
	default:
		if t.Arch != triple.X86_64 || strings.ContainsFunc(routine, unicode.IsControl) {
			panic(f.Errorf(0, `"probe-stack"=%q is not supported; use "inline-asm"`, routine))
		}
	}
	// Windows' unwinder could not follow a loop of probes in a prologue.
	if routine == "" && t.OS == triple.MinGW {
		routine = "___chkstk_ms"
	} else if routine == "" && t.OS == triple.MSVC {
		routine = "__chkstk"
	}
	if size, err := strconv.ParseUint(attrs["stack-probe-size"], 0, 31); err == nil {
		return max(size&^(stackAlign-1), stackAlign), routine
	}
	return page, routine
}
