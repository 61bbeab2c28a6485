package nest

import "github.com/gollc/gollc/internal/ir"

// Contents is a set of the kinds of instruction in a loop.
type Contents uint8

// The kinds of instruction.
const (
	Writes     Contents = 1 << iota // to memory
	Calls                           // other than intrinsics
	Stops                           // may unwind, trap or never end
	Observed                        // volatile or atomic, or a call that may be: the loop may run for ever
	Convergent                      // must not come to depend on further conditions
	Unique                          // must not be copied
	Allocates                       // has an alloca
)

// Has reports whether c holds any of the kinds in other.
func (c Contents) Has(other Contents) bool { return c&other != 0 }

func (n *Forest) summarize(l *Loop) {
	f := n.F
	if l.Height > MaxHeight {
		return
	}
	for _, b := range l.Blocks {
		if f.Block(b).Taken != 0 {
			l.Contents |= Unique
		}
		for v := f.Block(b).First; v != ir.NoValue && n.Loops.Of(b) == l.ID; v = f.Next(v) {
			l.Size += SizeOf(f, v)
			l.Contents |= ContentsOf(f, v)
		}
	}
	if l.Parent != nil {
		l.Parent.Contents, l.Parent.Size = l.Parent.Contents|l.Contents, l.Parent.Size+l.Size
	}
}

// SizeOf estimates the number of machine instructions that v becomes.
func SizeOf(f *ir.Func, v ir.Value) int {
	const usualVectorBits = 128
	t := f.Type(v)
	if f.Op(v) == ir.OpStore {
		t = f.Type(f.Arg(v, 0))
	}
	if t.IsVector() && f.Op(v) != ir.OpPhi {
		return max(t.TotalBits()/usualVectorBits, 1)
	}
	switch f.Op(v) {
	case ir.OpPhi, ir.OpBr, ir.OpTrunc, ir.OpFreeze, ir.OpBitcast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpExtractValue, ir.OpInsertValue:
		return 0
	case ir.OpGEP: // one index fits an addressing mode
		variable := 0
		for _, index := range f.Args(v)[1:] {
			if !f.IsConstant(index) {
				variable++
			}
		}
		return max(variable-1, 0)
	case ir.OpIntrinsic:
		if f.IsMarker(v) {
			return 0
		}
		return 2
	case ir.OpCall, ir.OpInvoke, ir.OpSwitch:
		return len(f.Args(v)) + 1
	}
	return 1
}

// ContentsOf classifies an instruction.
func ContentsOf(f *ir.Func, v ir.Value) (c Contents) {
	switch op := f.Op(v); {
	case op == ir.OpAlloca:
		return Allocates
	case op.IsPure(), op == ir.OpBr, op == ir.OpCondBr, op == ir.OpSwitch:
		return 0
	case f.IsSimpleAccess(v):
		if op == ir.OpStore {
			return Writes
		}
		return 0
	case !op.IsCall():
		if f.Type(v) == ir.Token || op.IsTerminator() {
			c = Unique
		}
		if f.MayNotContinue(v) {
			c |= Stops
		}
		return c | Writes | Observed
	case f.IsMarker(v):
		return 0
	}
	return contentsOfCall(f, v)
}

func contentsOfCall(f *ir.Func, v ir.Value) (c Contents) {
	call := f.Call(v)
	if f.MayWrite(v) {
		c = Writes | Observed
		if id := call.Intrinsic; (id == ir.Memcpy || id == ir.Memmove || id == ir.Memset) && f.IsZero(f.Arg(v, 3)) { // not volatile
			c = Writes
		}
	}
	if f.Op(v) != ir.OpIntrinsic {
		c |= Calls
	}
	if f.MayNotContinue(v) {
		c |= Stops | Observed
	}
	if call.Has(ir.AttrConvergent) {
		c |= Convergent
	}
	if call.Has(ir.AttrNoDuplicate|ir.AttrReturnsTwice) || f.Op(v) == ir.OpCallBr || f.Type(v) == ir.Token {
		c |= Unique
	}
	return c
}
