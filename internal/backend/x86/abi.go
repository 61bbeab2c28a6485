package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// convention is a calling convention.
type convention struct {
	general, vector []mir.PReg // for arguments
	results         []mir.PReg // the general registers for results
	preserved       mir.RegSet // what a caller may rely on, less the results
	saved           mir.RegSet // what a callee must keep, less the results
	calleePops      bool
	positional      bool // Microsoft's: the n-th argument may take only the n-th register of its kind
}

const (
	systemVSaved   mir.RegSet = 1<<rbx | 1<<rbp | 1<<r12 | 1<<r13 | 1<<r14 | 1<<r15
	microsoftSaved            = systemVSaved | 1<<rsi | 1<<rdi
	mostRegs                  = generalRegs &^ (1 << r11)
	// homeArea is the room that Microsoft's convention leaves for the arguments in registers.
	homeArea = 32
)

var (
	systemV = convention{
		general: []mir.PReg{rdi, rsi, rdx, rcx, r8, r9}, vector: vectorOrder[:8], results: []mir.PReg{rax, rdx, rcx},
		preserved: systemVSaved, saved: systemVSaved,
	}
	tailConvention  = systemV.popping()
	cold            = systemV.keeping(systemVSaved, generalRegs&^(1<<rax)|vectorRegs)
	preserveMost    = systemV.keeping(mostRegs, mostRegs)
	preserveAll     = systemV.keeping(mostRegs, mostRegs|vectorRegs)
	threadWrapper   = systemV.keeping(systemVSaved, generalRegs&^(1<<rax|1<<rdi))
	savesEverything = systemV.keeping(generalRegs, allRegs)
	preserveNone    = convention{
		general: []mir.PReg{r12, r13, r14, r15, rdi, rsi, rdx, rcx, r8, r9, r11, rax}, vector: vectorOrder[:8],
		results: systemV.results, preserved: 1 << rbp, saved: 1 << rbp,
	}
	swift = convention{
		general: systemV.general, vector: vectorOrder[:8], results: []mir.PReg{rax, rdx, rcx, r8},
		preserved: systemVSaved, saved: systemVSaved,
	}
	haskell = convention{
		general: []mir.PReg{r13, rbp, r12, rbx, r14, rsi, rdi, r8, r9, r15}, vector: vectorOrder[1:7], results: systemV.results,
	}
	microsoft = convention{
		general: []mir.PReg{rcx, rdx, r8, r9}, vector: vectorOrder[:4], results: systemV.results,
		preserved: microsoftSaved, saved: microsoftSaved | 0xffc0<<xmm0, positional: true,
	}
)

func (c convention) popping() convention {
	c.calleePops = true
	return c
}

func (c convention) keeping(preserved, saved mir.RegSet) convention {
	c.preserved, c.saved = preserved, saved
	return c
}

// conventionOf returns nil for a convention that is not supported.
func conventionOf(name ir.CallConv) *convention {
	switch name {
	case ir.ConvC, "ccc", ir.ConvFast, "x86_64_sysvcc", "x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc":
		return &systemV // the 32-bit conventions mean nothing here
	case ir.ConvTail:
		return &tailConvention
	case ir.ConvCold:
		return &cold
	case ir.ConvPreserveMost:
		return &preserveMost
	case ir.ConvPreserveAll:
		return &preserveAll
	case "cxx_fast_tlscc":
		return &threadWrapper
	case "preserve_nonecc":
		return &preserveNone
	case "swiftcc":
		return &swift
	case "ghccc":
		return &haskell
	case "win64cc":
		return &microsoft
	}
	return nil
}

// location is where a part of an argument travels.
type location struct {
	onStack bool
	reg     mir.PReg
	offset  int64
	size    uint64 // on the stack
	byValue bool   // the part is the address of what the stack holds a copy of
}

// assignment says where the arguments of a signature go.
type assignment struct {
	locations       []location // by part
	general, vector int        // how many registers of each kind are taken
	used            mir.RegSet
	stack           uint64 // bytes
	align           ir.Align
	problem         string // why the signature cannot be honoured
}

func (a *assignment) inRegister(r mir.PReg) {
	a.locations, a.used = append(a.locations, location{reg: r}), a.used|mir.SetOf(r)
}

func (a *assignment) onStack(size uint64, align ir.Align, byValue bool) {
	offset := max(align, align8).Up(a.stack)
	a.locations = append(a.locations, location{onStack: true, offset: int64(offset), size: size, byValue: byValue})
	a.stack, a.align = offset+align8.Up(size), max(a.align, align)
}

// assign places the arguments of sig.
func (g *generator) assign(a *assignment, sig *sdag.Signature, c *convention) {
	*a = assignment{locations: a.locations[:0]}
	if c.positional {
		a.stack = homeArea
	}
	for i := range sig.Args {
		part := &sig.Args[i]
		attrs := &sig.Params[part.Param].Attrs
		if attrs.Attr == 0 || !g.assignSpecial(a, attrs, c) {
			a.assignPart(part, sig.Variadic, c)
		}
		if c.positional {
			a.general = max(a.general, a.vector)
			a.vector = a.general
		}
	}
	if c.calleePops {
		a.stack = align16.Up(a.stack+8) - 8 // as LLVM has it
	}
	if a.stack > maxDetail && c.calleePops || a.stack > maxOffset {
		a.problem = "the arguments are too large"
	}
}

// assignSpecial places an argument whose attributes decide where it goes.
func (g *generator) assignSpecial(a *assignment, attrs *ir.ParamAttrs, c *convention) bool {
	switch {
	case attrs.Has(ir.AttrByVal):
		align := attrs.Align
		if attrs.Has(ir.AttrAlignStack) {
			align = attrs.StackAlign
		} else if !attrs.Has(ir.AttrAlign) {
			align = g.body.Module.AlignOf(attrs.Type)
		}
		a.onStack(max(g.body.Module.SizeOf(attrs.Type), 1), align, true)
		if c.positional {
			a.problem = "byval is not supported with win64cc"
		}
	case attrs.Has(ir.AttrNest):
		a.inRegister(r10)
	case attrs.Has(ir.AttrSwiftSelf):
		a.inRegister(r13)
	case attrs.Has(ir.AttrSRet) && c == &swift:
		a.inRegister(rax)
	case attrs.Has(ir.AttrSwiftError | ir.AttrSwiftAsync | ir.AttrInAlloca | ir.AttrPreallocated):
		a.problem = "swifterror, swiftasync, inalloca and preallocated arguments are not supported"
		return false
	default:
		return false
	}
	return true
}

func (a *assignment) assignPart(part *sdag.Part, variadic bool, c *convention) {
	size := uint64(widthOf(part.Type))
	if c.positional && (size > 8 || part.Count > 1 || variadic && !isGeneral(part.Type)) {
		a.problem = "win64cc is supported only for scalars of up to 64 bits, and no floats among variadic arguments"
	}
	switch {
	case isGeneral(part.Type):
		// Both halves of an i128 go in registers, or neither does.
		needed, align := 1, align8
		if part.Member == ir.I128 && part.Index == 0 {
			needed, align = 2, align16
		}
		splitPair := part.Member == ir.I128 && part.Index == 1 && a.locations[len(a.locations)-1].onStack
		if a.general+needed > len(c.general) || splitPair {
			a.onStack(size, align, false)
			return
		}
		a.inRegister(c.general[a.general])
		a.general++
	case part.Type == ir.FP80:
		a.onStack(16, align16, false)
	case a.vector == len(c.vector) || size > 16 && variadic:
		a.onStack(size, ir.AlignOfBytes(size), false)
	default:
		a.inRegister(c.vector[a.vector])
		a.vector++
	}
}

// resultRegisters hands out the registers for the parts of a result, in order. A part that is on
// the x87 stack gets one of the two last vector registers, to which expansion moves it after a call.
type resultRegisters struct{ general, vector, x87 int }

func (r *resultRegisters) next(c *convention, t ir.Type) (reg mir.PReg, ok bool) {
	switch {
	case isGeneral(t):
		r.general++
		return c.results[min(r.general, len(c.results))-1], r.general <= len(c.results)
	case t == ir.FP80:
		r.x87++
		return xmm14 + mir.PReg(r.x87-1), r.x87 <= 2
	}
	r.vector++
	return xmm0 + mir.PReg(r.vector-1), r.vector <= 2 || r.vector <= 4 && (t.IsVector() || c == &swift)
}

// resultSet returns the registers in which a function of this signature leaves anything.
func resultSet(sig *sdag.Signature, c *convention) (set mir.RegSet) {
	var registers resultRegisters
	for _, part := range sig.Results {
		r, _ := registers.next(c, part.Type)
		set |= mir.SetOf(r)
	}
	if sretPart(sig, c) >= 0 {
		set |= mir.SetOf(rax)
	}
	return set
}

// sretPart returns which argument the function must hand back in rax, or -1.
func sretPart(sig *sdag.Signature, c *convention) int {
	for i, part := range sig.Args[:min(len(sig.Args), 2)] {
		if sig.Params[part.Param].Attrs.Has(ir.AttrSRet) && len(sig.Results) == 0 && c != &swift {
			return i
		}
	}
	return -1
}

// ReturnsInRegisters reports whether the results fit the convention's registers.
func (g *generator) ReturnsInRegisters(sig *sdag.Signature) bool {
	c := conventionOf(sig.Conv)
	if c == nil {
		return true // the call is refused when it is selected
	}
	var registers resultRegisters
	for _, part := range sig.Results {
		if _, ok := registers.next(c, part.Type); !ok {
			return false
		}
	}
	return true
}

// CanTailCall reports whether the callee can take over the caller's frame and duties.
func (g *generator) CanTailCall(caller, callee *sdag.Signature) bool {
	from, to := g.convention, conventionOf(callee.Conv)
	if to == nil || from.calleePops != to.calleePops || from.saved&^to.saved != 0 {
		return false
	}
	g.assign(&g.own, caller, from)
	g.assign(&g.passed, callee, to)
	mustTail := callee.Tail == ir.MustTail
	switch {
	case g.passed.used&from.saved != 0:
		return false // the epilogue would restore it
	case len(callee.Results) > 0 && (len(caller.Results) == 0 && callee.Results[0].Type == ir.FP80 || resultSet(callee, to)&from.saved&^resultSet(caller, from) != 0):
		return false
	case mustTail || to.calleePops:
		return true
	}
	for _, l := range g.passed.locations {
		if l.byValue {
			return false
		}
	}
	return sretPart(caller, from) < 0 && g.passed.stack <= g.own.stack && g.passed.align <= align16
}
