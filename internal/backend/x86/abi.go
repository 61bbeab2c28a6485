package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/backend"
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
	floatResults    int        // how many floats and doubles are returned in vector registers
	calleePops      bool
	wordsOnly       bool // general is for integers of over 16 bits, whatever they are part of; others go as in C
	swift           bool // sret has rax, and fp128 is returned like a double
	positional      bool // Microsoft's: the n-th argument may take only the n-th register of its kind
	homes           bool // the caller leaves a homeArea
}

const (
	systemVSaved   mir.RegSet = 1<<rbx | 1<<rbp | 1<<r12 | 1<<r13 | 1<<r14 | 1<<r15
	xmm6to15       mir.RegSet = 0xffc0 << xmm0 // of which Microsoft's convention keeps 128 bits
	microsoftSaved            = systemVSaved | 1<<rsi | 1<<rdi | xmm6to15
	swiftTailSaved            = systemVSaved &^ (1<<r13 | 1<<r14)
	mostRegs                  = generalRegs &^ (1 << r11)
	// homeArea is the room that Microsoft's convention leaves for the arguments in registers.
	homeArea = 32
)

var (
	systemV = convention{
		general: []mir.PReg{rdi, rsi, rdx, rcx, r8, r9}, vector: vectorOrder[:8], results: []mir.PReg{rax, rdx, rcx},
		floatResults: 2, preserved: systemVSaved, saved: systemVSaved,
	}
	fast           = systemV.returning(3)
	tailConvention = fast.popping()
	cold           = systemV.keeping(systemVSaved, generalRegs&^(1<<rax)|vectorRegs)
	preserveMost   = systemV.keeping(mostRegs, mostRegs)
	preserveAll    = systemV.keeping(mostRegs, mostRegs|vectorRegs)
	threadWrapper  = systemV.keeping(systemVSaved, generalRegs&^(1<<rax|1<<rdi))
	swiftTail      = swift.popping().keeping(swiftTailSaved, swiftTailSaved)
	preserveNone   = convention{
		general: []mir.PReg{r12, r13, r14, r15, rdi, rsi, rdx, rcx, r8, r9, r11, rax}, vector: vectorOrder[:8],
		results: systemV.results, floatResults: 2, preserved: 1 << rbp, saved: 1 << rbp, wordsOnly: true,
	}
	swift = convention{
		general: systemV.general, vector: vectorOrder[:8], results: []mir.PReg{rax, rdx, rcx, r8},
		floatResults: 4, preserved: systemVSaved, saved: systemVSaved, swift: true,
	}
	haskell = convention{
		general: []mir.PReg{r13, rbp, r12, rbx, r14, rsi, rdi, r8, r9, r15}, vector: vectorOrder[1:7],
		results: systemV.results, floatResults: 2,
	}
	microsoft = convention{
		general: []mir.PReg{rcx, rdx, r8, r9}, vector: vectorOrder[:4], results: systemV.results,
		floatResults: 2, preserved: microsoftSaved, saved: microsoftSaved, positional: true, homes: true,
	}
)

func (c convention) popping() convention {
	c.calleePops = true
	return c
}

func (c convention) returning(floats int) convention {
	c.floatResults = floats
	return c
}

func (c convention) keeping(preserved, saved mir.RegSet) convention {
	c.preserved, c.saved = preserved, saved
	return c
}

// conventionOf returns the convention with a name. The table of attributes has refused those that have no case.
func (g *generator) conventionOf(name ir.CallConv) *convention {
	c := systemVConvention(name)
	if g.unit.windows && name != "x86_64_sysvcc" {
		return windowsConvention(c)
	}
	return c
}

func systemVConvention(name ir.CallConv) *convention {
	switch name {
	case ir.ConvFast:
		return &fast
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
	case "swifttailcc":
		return &swiftTail
	case "ghccc":
		return &haskell
	case "win64cc":
		return &microsoft
	}
	return &systemV // the 32-bit conventions mean nothing here
}

// Carrier returns what carries a vector in a call.
func (g *generator) Carrier(t ir.Type) ir.Type {
	switch lanes := t.Lanes(); {
	case !g.has(featureSSE2) || lanes == 64 && t.Bits() == 4:
		return t.Elem()
	case t.IsFloat() && t.Bits() == 16 && lanes < 8:
		return t
	case t.Elem() == ir.I1 && lanes == 64 && g.evex:
		return either(g.has(featureAVX512BW), t.WithElem(ir.I8), ir.I1)
	}
	return sdag.VectorSizes{Least: w128.bits(), Most: g.widestVector().bits()}.Carrier(t)
}

// ByReference reports whether a part goes by its address, as in Microsoft's convention all do
// that need more than a word of a register.
func (g *generator) ByReference(conv ir.CallConv, t ir.Type, byValue bool) bool {
	return (byValue || t.IsVector() || t.TotalBits() > 64) && g.conventionOf(conv).positional
}

// ExtendsArguments reports whether a callee may rely on signext and zeroext. LLVM's callers extend only to 8 bits
// in Microsoft's convention.
func (g *generator) ExtendsArguments(conv ir.CallConv) bool { return !g.conventionOf(conv).positional }

// assignment is the placement of a signature, and how it came about.
type assignment struct {
	backend.Placement
	*convention
	generals, vectors int        // how many registers of each kind the arguments take
	x87Results        int        // how many results are on the x87 stack
	kept              mir.RegSet // what the caller may rely on
	sret              int        // the argument that is handed back in rax, or -1
	problem           string     // why the signature cannot be honoured
}

// savesWholeVectors reports whether the callee answers for more of the vector registers than Microsoft's does.
func (a *assignment) savesWholeVectors() bool { return a.Saved&vectorRegs&^xmm6to15 != 0 }

// assign places a signature.
func (g *generator) assign(a *assignment, sig *sdag.Signature) {
	a.Reset()
	*a = assignment{Placement: a.Placement, convention: g.conventionOf(sig.Conv), sret: -1}
	if a.homes {
		a.Stack = homeArea
	}
	for i := range sig.Args {
		part := &sig.Args[i]
		if attrs := &sig.Params[part.Param].Attrs; attrs.Attr == 0 || !g.assignSpecial(a, sig, part, attrs) {
			a.assignPart(part, sig)
		}
		if a.positional {
			a.generals = max(a.generals, a.vectors)
			a.vectors = a.generals
		}
	}
	if a.CalleePops = a.calleePops && !sig.Variadic; a.CalleePops {
		a.Stack = align16.Up(a.Stack+8) - 8 // as LLVM has it
		a.Popped = int64(a.Stack)
	}
	if a.Popped > maxDetail || a.Stack > maxOffset {
		a.problem = "the arguments are too large"
	}
	g.assignResults(a, sig)
	a.kept, a.Saved = a.preserved, a.saved
	if sig.Has("no_callee_saved_registers") {
		a.kept, a.Saved = 0, 0
	} else if a == &g.own && sig.Has("no_caller_saved_registers") {
		a.Saved = allRegs
	}
	written := mir.SetOf(a.Results...) | either(a.sret >= 0, mir.SetOf(rax), 0)
	const forX87 mir.RegSet = 3 << xmm14 // only the caller writes these
	a.kept, a.Saved = a.kept&^written, a.Saved&^(written&^forX87)
}

// assignSpecial places an argument whose attributes decide where it goes.
func (g *generator) assignSpecial(a *assignment, sig *sdag.Signature, part *sdag.Part, attrs *ir.ParamAttrs) bool {
	switch {
	case attrs.Has(ir.AttrByVal) && part.Referent == ir.Void:
		size := g.body.Module.SizeOf(attrs.Type)
		a.Push(size, align8.Up(max(size, 1)), max(backend.CopyAlign(g.body.Module, attrs), align8)).Copied = true
	case attrs.Has(ir.AttrNest):
		a.InRegister(r10)
	case attrs.Has(ir.AttrSwiftSelf):
		a.InRegister(r13)
	case attrs.Has(ir.AttrSwiftAsync):
		a.InRegister(r14)
	case attrs.Has(ir.AttrSRet) && a.swift && !a.positional:
		a.InRegister(rax)
	case attrs.Has(ir.AttrSRet) && !a.swift && len(sig.Results) == 0:
		a.sret = len(a.Args)
		return false
	default:
		return false
	}
	return true
}

func (a *assignment) assignPart(part *sdag.Part, sig *sdag.Signature) {
	size, pair := uint64(widthOf(part.Type)), sig.Params[part.Param].Type == ir.I128 && !a.positional
	switch {
	case isGeneral(part.Type) && a.wordsOnly:
		narrow := part.Member.IsInt() && part.Member.Bits() <= 16
		registers := either(narrow, systemV.general, a.general)
		if i := slices.IndexFunc(registers, func(r mir.PReg) bool { return !a.Used.Has(r) }); i >= 0 {
			a.InRegister(registers[i])
		} else {
			a.Push(size, 8, either(pair && part.Index == 0, align16, align8))
		}
	case isGeneral(part.Type):
		// Both halves of an i128 go in registers, or neither does.
		needed, align := 1, align8
		if pair && part.Index == 0 {
			needed, align = 2, align16
		}
		if a.generals+needed > len(a.general) || pair && part.Index == 1 && a.Args[len(a.Args)-1].OnStack {
			a.Push(size, 8, align)
			return
		}
		a.InRegister(a.general[a.generals])
		a.generals++
	case part.Type == ir.FP80:
		a.Push(16, 16, align16)
	case a.vectors == len(a.vector) || size > 16 && sig.Variadic:
		a.Push(size, max(size, 8), max(ir.AlignOfBytes(size), align8))
	default:
		a.InRegister(a.vector[a.vectors])
		a.vectors++
	}
}

// assignResults gives the results their registers, and reports whether there are enough. One that is on the
// x87 stack gets one of the two last vector registers, to which expansion moves it after a call.
func (g *generator) assignResults(a *assignment, sig *sdag.Signature) bool {
	const x87Registers = 2
	generals, vectors := 0, 0
	for i := range sig.Results {
		switch t := &sig.Results[i].Type; {
		case isGeneral(*t) && generals < len(a.results):
			a.Results = append(a.Results, a.results[generals])
			generals++
		case isGeneral(*t), g.unit.windows && sig.Results[i].Member.Elem() == ir.FP80:
			return false
		case *t != ir.FP80 && vectors < a.vectorResults(*t):
			a.Results = append(a.Results, xmm0+mir.PReg(vectors))
			vectors++
		case (*t == ir.Float || *t == ir.Double || *t == ir.FP80) && a.x87Results < x87Registers:
			a.Results, *t = append(a.Results, xmm14+mir.PReg(a.x87Results)), ir.FP80
			a.x87Results++
		default:
			return false
		}
	}
	return true
}

// vectorResults returns how many of the first vector registers may hold a result of type t.
func (c *convention) vectorResults(t ir.Type) int {
	switch {
	case t.IsVector():
		return 4
	case t.Bits() == 16:
		return 3
	case t == ir.FP128 && !c.swift:
		return 2
	}
	return c.floatResults
}

// ReturnsInRegisters reports whether the results fit the convention's registers.
func (g *generator) ReturnsInRegisters(sig *sdag.Signature) bool {
	a := &g.passed
	a.Reset()
	a.convention, a.x87Results = g.conventionOf(sig.Conv), 0
	return g.assignResults(a, sig)
}

// CanTailCall reports whether the callee can take over the caller's frame and duties.
func (g *generator) CanTailCall(caller, callee *sdag.Signature) bool {
	own, other := &g.own, &g.passed
	g.assign(own, caller)
	g.assign(other, callee)
	promised := callee.Tail == ir.MustTail
	switch {
	case own.x87Results != other.x87Results:
		return false // the caller must pop them
	case len(own.Results) > 0 && !slices.Equal(own.Results, other.Results):
		return false
	case own.sret >= 0 && !promised && !own.CalleePops:
		return false
	}
	return own.YieldsTo(&other.Placement, promised)
}
