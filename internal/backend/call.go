package backend

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// This file has what the CPUs' calls share. A target's ABI only classifies: it fills a Placement from a
// signature. The walks here turn that into the operands and stores of calls, returns and the entry.

// Location is where one part of an argument travels.
type Location struct {
	OnStack bool
	Copied  bool // the part is the address of what the stack holds a copy of
	Reg     mir.PReg
	Offset  int64  // from the first stack argument
	Size    uint64 // how many bytes of the stack hold it
}

// Placement says where everything in a signature travels, and what the callee owes its caller.
type Placement struct {
	Args    []Location // by index in Signature.Args
	Results []mir.PReg // by index in Signature.Results
	Used    mir.RegSet // the registers among Args
	Stack   uint64     // where the last stack argument ends
	Align   ir.Align   // the most that a stack argument needs
	Saved   mir.RegSet // what the callee must leave as it found it
	Popped  int64      // the bytes that the callee takes off the stack
	// CalleePops lets a tail call pass more on the stack than its caller was given.
	CalleePops bool
}

// Reset empties p and keeps its memory.
func (p *Placement) Reset() { *p = Placement{Args: p.Args[:0], Results: p.Results[:0]} }

// InRegister places the next argument in r.
func (p *Placement) InRegister(r mir.PReg) {
	p.Args, p.Used = append(p.Args, Location{Reg: r}), p.Used|mir.SetOf(r)
}

// Push places the next argument on the stack, where it takes up room bytes.
func (p *Placement) Push(size, room uint64, align ir.Align) *Location {
	offset := align.Up(p.Stack)
	p.Args = append(p.Args, Location{OnStack: true, Offset: int64(offset), Size: size})
	p.Stack, p.Align = offset+room, max(p.Align, align)
	return &p.Args[len(p.Args)-1]
}

// YieldsTo reports whether a callee can take over the frame and the duties of a function placed as p.
// Unless the IR promises a tail call, it must also be cheap.
func (p *Placement) YieldsTo(callee *Placement, promised bool) bool {
	// The epilogue would restore a saved register after an argument was put in it.
	if p.CalleePops != callee.CalleePops || p.Saved&(callee.Used|^callee.Saved) != 0 {
		return false
	}
	if promised || p.CalleePops {
		return true
	}
	for _, at := range callee.Args {
		if at.Copied {
			return false
		}
	}
	return callee.Stack <= p.Stack && callee.Align <= stackAlign
}

// AppendParams appends a definition of each needed parameter that arrives in a register.
func (s *Selector) AppendParams(operands []mir.Operand, own *Placement) []mir.Operand {
	for i, at := range own.Args {
		if v := s.Params[i]; !at.OnStack && s.Needed(v) {
			operands = mir.AppendFixed(operands, s.Reg(v), mir.Defined, at.Reg)
		}
	}
	return operands
}

// AppendArguments appends a use of each argument that a call passes in a register.
func (s *Selector) AppendArguments(operands []mir.Operand, call ir.Value, callee *Placement) []mir.Operand {
	for i, at := range callee.Args {
		if arg := s.Arg(call, 1+i); !at.OnStack && !s.IsUndefined(arg) {
			operands = mir.AppendFixed(operands, s.consumed(arg), 0, at.Reg)
		}
	}
	return operands
}

// AppendResults appends a definition of each needed result of a call.
func (s *Selector) AppendResults(operands []mir.Operand, call ir.Value, callee *Placement) []mir.Operand {
	for i, r := range s.Results(call, len(callee.Results)) {
		if r != mir.NoVReg {
			operands = mir.AppendFixed(operands, r, mir.Defined, callee.Results[i])
		}
	}
	return operands
}

// AppendReturned appends a use of each value of a return. An x86_fp80 is in no register, and is left to the target.
func (s *Selector) AppendReturned(operands []mir.Operand, ret ir.Value, own *Placement) []mir.Operand {
	for i, v := range s.Args(ret) {
		if !s.IsUndefined(v) && s.Type(v) != ir.FP80 {
			operands = mir.AppendFixed(operands, s.consumed(v), 0, own.Results[i])
		}
	}
	return operands
}

// StackWriter emits the stores of stack arguments. It makes no call, which would disturb them.
// Each place is an offset from the stack pointer or a slot.
type StackWriter interface {
	// StoreArgument writes an argument, or the copy that at asks for.
	StoreArgument(base mir.Operand, offset int64, arg ir.Value, at *Location)
	// CopyArgument copies size bytes from a slot.
	CopyArgument(base mir.Operand, offset int64, from mir.SlotID, size uint64)
}

// StoreArguments writes the stack arguments of a call, from the stack pointer upwards.
func (s *Selector) StoreArguments(w StackWriter, sp mir.Operand, call ir.Value, callee *Placement) {
	for i := range callee.Args {
		if at, arg := &callee.Args[i], s.Arg(call, 1+i); at.OnStack && !s.IsUndefined(arg) {
			w.StoreArgument(sp, at.Offset, arg, at)
		}
	}
}

// StoreTailArguments writes the stack arguments of a tail call over the function's own, and reports whether
// any needed writing. They lie own.Popped-callee.Popped bytes higher, so as to end where the function's did.
func (s *Selector) StoreTailArguments(w StackWriter, call ir.Value, own, callee *Placement) (wrote bool) {
	shift, args := own.Popped-callee.Popped, s.Args(call)[1:]
	moves := func(i int) bool {
		at, n := callee.Args[i], s.Node(args[i])
		at.Offset += shift
		return at.OnStack && !s.IsUndefined(args[i]) && (n.Op != ir.OpParam || own.Args[n.Aux] != at)
	}
	// The parameters were all read on entry, but what is to be copied may still lie among them.
	var spares []mir.SlotID
	for i := range callee.Args {
		if at := &callee.Args[i]; at.Copied && moves(i) {
			spare := s.Code.NewSlot(at.Size, stackAlign)
			w.StoreArgument(mir.InSlot(spare, 0), 0, args[i], at)
			spares = append(spares, spare)
		}
	}
	for i := range callee.Args {
		if !moves(i) {
			continue
		}
		at := &callee.Args[i]
		to := mir.InSlot(s.Code.NewIncomingSlot(at.Offset+shift, at.Size), 0)
		wrote = true
		if at.Copied {
			w.CopyArgument(to, 0, spares[0], at.Size)
			spares = spares[1:]
		} else {
			w.StoreArgument(to, 0, args[i], at)
		}
	}
	return wrote
}

// CopyAlign returns the alignment of a byval argument's copy.
func CopyAlign(m *ir.Module, attrs *ir.ParamAttrs) ir.Align {
	switch {
	case attrs.Has(ir.AttrAlignStack):
		return attrs.StackAlign
	case attrs.Has(ir.AttrAlign):
		return attrs.Align
	}
	return m.AlignOf(attrs.Type)
}

// AbandonsFrame reports whether a call can leave only by unwinding, and so must check the stack protector as a return does.
func (s *Selector) AbandonsFrame(call ir.Value) bool {
	return s.Call(call).Has(ir.AttrNoReturn) && !s.Call(call).Has(ir.AttrNoUnwind)
}
