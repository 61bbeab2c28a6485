package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// windowsConventions pairs conventions with what they are on Windows. As in LLVM, only some have a home area.
var windowsConventions = [...]struct {
	usual   *convention
	windows convention
}{
	{&systemV, microsoft},
	{&fast, fast.onWindows(true)},
	{&tailConvention, tailConvention.onWindows(true)},
	{&swift, swift.onWindows(true)},
	{&swiftTail, swiftTail.onWindows(true)},
	{&cold, cold.onWindows(false)},
	{&preserveMost, preserveMost.onWindows(false)},
	{&preserveAll, preserveAll.onWindows(false)},
	{&threadWrapper, threadWrapper.onWindows(false)},
}

func (c convention) onWindows(homes bool) convention {
	const added = microsoftSaved &^ systemVSaved
	c.general, c.vector, c.positional, c.homes = microsoft.general, microsoft.vector, true, homes
	return c.keeping(c.preserved|added, c.saved|added)
}

func windowsConvention(usual *convention) *convention {
	for i := range windowsConventions {
		if row := &windowsConventions[i]; row.usual == usual {
			return &row.windows
		}
	}
	return usual
}

// startsRuntime reports whether this is MinGW's main, which must see that the constructors have run.
func (g *generator) startsRuntime() bool {
	return g.unit.Triple.OS == triple.MinGW && g.Global.Name == "main" && g.Global.Linkage == ir.External && !g.Global.Attrs.Has(ir.AttrNaked)
}

func (g *generator) callMinGWMain() {
	g.Code.Outgoing = max(g.Code.Outgoing, homeArea)
	in := g.pseudo(opCall, w64, 0, raw(mir.Leaf(g.TextConst(ir.OpSymbol, ir.I64, "__main"), 0)))
	in.Flags, in.Clobbers = in.Flags|mir.Calls, g.everyRegister()&^microsoftSaved
}

// Windows' unwinder has one description for a function, of its prologue, and knows an epilogue by its
// instructions. So there a frame has a fixed form:
//
//	push ...; sub $size, %rsp; mov %rsp, %rbp; vector saves     at the entry, and nowhere else
//	add $size, %rsp or lea size(%rbp), %rsp; pop ...; ret or jmp
//
// The frame pointer is at the bottom of the frame. That is the address by which the system knows it,
// and so what setjmp needs of llvm.frameaddress.

// describe tells Windows what the last instruction of the prologue did.
func (r *rewriter) describe(kind mc.StepKind, reg mir.PReg, offset int64) {
	if r.gen.unit.windows && reg < xmm16 && (kind != mc.Allocated || offset != 0) {
		r.step(kind, reg, offset)
	}
}

// padCalls keeps each return address within the body of its function, as the unwinder sees it. In an
// epilogue it would pass over the function's handler, and past the end it would find another function.
func (r *rewriter) padCalls(f *mir.Func) {
	if !r.gen.unit.windows {
		return
	}
	afterCall, isEmpty, handles := false, true, r.gen.Global.Personality != ir.NoValue
	r.rewrite(f, func(old []mir.Instr) {
		for i := range old {
			if in := &old[i]; in.Op != mir.Nop && in.Op != mir.Label && in.Op != mir.Unwind {
				if afterCall && handles && r.mayStartEpilogue(in) {
					r.put(opNop, 0)
				}
				afterCall, isEmpty = in.Op == opCallq || in.Op == opCallqDirect, false
			}
			f.Append(old[i])
		}
		if r.next == noBlock && (afterCall || isEmpty) {
			r.put(opInt3, 0)
		}
	})
}

func (r *rewriter) mayStartEpilogue(in *mir.Instr) bool {
	switch in.Op {
	case opAdd, opLea:
		return r.f.Operands(in)[0].Phys == rsp
	case opPop, opJmp:
		return r.frame.size <= 8 // it has no add, and Wine follows a jump to the rest of one
	}
	return in.Flags&mir.Returns != 0
}

// threadBlock returns the start of this image's thread-local variables.
func (g *generator) threadBlock() mir.VReg {
	const blocksAt = 0x58 // in the thread's environment block
	index := g.compute(opMov, ir.I32, at(mir.Leaf(g.TextConst(ir.OpSymbol, ir.I64, "_tls_index"), 0), 0))
	blocks := g.compute(opMov, ir.I64, inSegment(segmentGS, blocksAt))
	return g.compute(opMov, ir.I64, scaled(blocks, index, 8)).VReg()
}
