package backend

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// Frame is what a function asks of its stack frame, by its attributes and through selection. The CPUs share
// it, and the decisions that follow from it; each keeps only its own layout and instructions.
type Frame struct {
	Naked  bool // it has no frame at all
	Policy FramePointer
	// ProbeEvery is how far the stack may grow without being touched, or 0.
	ProbeEvery uint64
	// ProbeRoutine, unless it is "", is what the prologue calls in place of probes of its own.
	ProbeRoutine string
	sizeLimit    string // above which to warn, if any

	HasPointer bool     // a register points to the frame
	Realigns   bool     // the stack pointer is aligned afresh, even if the ABI would do
	Align      ir.Align // of the stack pointer, for the sake of arguments and attributes
	TailRoom   int64    // by how much a tail call's stack arguments outgrow the function's own
}

// stackAlign is what every ABI gives the stack pointer: 16 bytes.
const stackAlign ir.Align = 4

// FrameReader remembers what each set of attributes asks of a frame. It belongs to one worker, and its zero value is ready.
type FrameReader struct{ known map[*ir.FuncAttrs]Frame }

// Of returns what f's attributes ask for.
func (r *FrameReader) Of(f *ir.Func, t triple.Triple, options *Options) Frame {
	attrs := f.Global.Attrs
	if frame, known := r.known[attrs]; known {
		return frame
	}
	if r.known == nil {
		r.known = map[*ir.FuncAttrs]Frame{}
	}
	frame := Frame{Naked: attrs.Has(ir.AttrNaked), Policy: framePointerOf(f, options), Align: max(stackAlign, attrs.StackAlign)}
	frame.ProbeEvery, frame.ProbeRoutine = stackProbes(f, t)
	frame.sizeLimit = attrs.Strings["warn-stack-size"]
	if t.Arch == triple.X86_64 {
		_, asked := attrs.Strings["stackrealign"]
		frame.Realigns = asked || attrs.Has(ir.AttrAlignStack)
	}
	r.known[attrs] = frame
	return frame
}

// NoteCall makes room for the stack arguments of a call.
func (f *Frame) NoteCall(code *mir.Func, callee *Placement) {
	code.Outgoing, f.Align = max(code.Outgoing, callee.Stack), max(f.Align, callee.Align)
}

// NoteTailCall makes room for those of a tail call, and returns how far above the function's own they start.
func (f *Frame) NoteTailCall(own, callee *Placement) (shift int64) {
	shift = own.Popped - callee.Popped
	f.TailRoom = max(f.TailRoom, -shift)
	return shift
}

// Realignment returns the alignment that the prologue must give the stack pointer, or 0.
func (f *Frame) Realignment(code *mir.Func) ir.Align {
	if align := max(f.Align, code.MaxAlign()); align > stackAlign || f.Realigns {
		return align
	}
	return 0
}

// SettlePointer decides whether there is a frame pointer, and reports whether allocation must leave its register alone.
func (f *Frame) SettlePointer(code *mir.Func) (reserved bool) {
	byPolicy := f.Policy == FramePointerAll || code.HasCalls && f.Policy >= FramePointerNonLeafNoReserve
	f.HasPointer = f.HasPointer || byPolicy || code.DynamicStack || f.Realignment(code) != 0
	return f.HasPointer || f.Policy != FramePointerNone && f.Policy != FramePointerNonLeafNoReserve
}

// Outgoing returns the bytes at the bottom of the frame that hold the arguments of calls. Dynamic allocas go above them.
func (f *Frame) Outgoing(code *mir.Func) int64 {
	if code.DynamicStack {
		return int64(f.Align.Up(code.Outgoing))
	}
	return int64(code.Outgoing)
}

// MarkLandings marks the laid-out blocks that the unwinder or an indirect branch may lead to. Those of a jump table
// count only if its jump is the given opcode.
func MarkLandings(marks []bool, code *mir.Func, tableJump mir.Opcode) []bool {
	marks = ir.Cleared(marks, len(code.Blocks))
	for _, b := range code.Order {
		block, last := &code.Blocks[b], code.Terminator(b)
		marks[b] = marks[b] || block.Taken != 0
		for i, e := range block.Succs {
			marks[e.Block] = marks[e.Block] || last.Op == tableJump || last.Flags&mir.Calls != 0 && i == 1
		}
	}
	return marks
}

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

// framePointerOf returns f's policy. As in llc, its attribute wins over -frame-pointer.
func framePointerOf(f *ir.Func, options *Options) FramePointer {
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

// stackProbes returns how far the stack may grow without being touched, or 0 if f needs no probes. If
// there is a routine, the prologue is to call it; only x86-64 has a convention for that.
func stackProbes(f *ir.Func, t triple.Triple) (interval uint64, routine string) {
	const page = 4096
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
		return max(size&^(stackAlign.Bytes()-1), stackAlign.Bytes()), routine
	}
	return page, routine
}
