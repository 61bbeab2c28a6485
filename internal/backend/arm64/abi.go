package arm64

import (
	"slices"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// convention is a calling convention.
type convention struct {
	arguments []mir.PReg // the general registers for arguments, in order
	preserved mir.RegSet
	// wholeVectors says that all 128 bits of the preserved vector registers survive, not just 64.
	wholeVectors bool
	// apple says that stack arguments are packed, and that unnamed ones are never in registers.
	apple bool
	// simple says that every integer takes the next of those registers, whatever it is part of.
	simple bool
	// haskell says that floats, doubles and vectors each have a few registers of their own.
	haskell bool
	// calleePops lets a tail call pass more on the stack than its caller was given.
	calleePops bool
}

const (
	argumentRegs    = 8 // of each bank, and as many for results
	stackAlign      = ir.Align(4)
	preservedByC    = x19to30 | v8to15
	chainReg        = mir.PReg(15) // nest
	swiftSelfReg    = mir.PReg(20)
	swiftContextReg = mir.PReg(22)
)

var (
	usualArguments       = [...]mir.PReg{0, 1, 2, 3, 4, 5, 6, 7}
	haskellArguments     = [...]mir.PReg{19, 20, 21, 22, 23, 24, 25, 26, 27, 28}
	unpreservedArguments = [...]mir.PReg{20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9, 15}
)

// conventionOf returns a signature's convention. The table of attributes has refused those that have no case.
func (g *generator) conventionOf(sig *sdag.Signature) convention {
	c := convention{arguments: usualArguments[:], preserved: preservedByC, apple: g.darwin}
	switch sig.Conv {
	case ir.ConvTail:
		c.calleePops = !sig.Variadic
	case "swifttailcc":
		c.calleePops, c.preserved = !sig.Variadic, c.preserved&^mir.SetOf(swiftSelfReg, swiftContextReg)
	case ir.ConvPreserveMost:
		c.preserved |= x9to15
	case ir.ConvPreserveAll:
		c.preserved, c.wholeVectors = c.preserved|x9to15|v8to31, true
	case "aarch64_vector_pcs":
		c.preserved, c.wholeVectors, c.apple = c.preserved|v8to23, true, g.darwin && sig.Variadic
	case "preserve_nonecc":
		c.preserved = mir.SetOf(fp, lr)
		if !sig.Variadic {
			c.arguments, c.simple, c.apple = unpreservedArguments[:], true, false
		}
	case "ghccc":
		c.arguments, c.preserved, c.haskell, c.simple = haskellArguments[:], mir.SetOf(fp, lr), true, true
	case "cxx_fast_tlscc":
		if g.darwin {
			c.preserved = (generalRegs | vectorRegs) &^ mir.SetOf(x0, 9, 15, scratch, scratch2, platform)
		}
	}
	return c
}

// clobbers returns the registers that a call may change.
func (c convention) clobbers() mir.RegSet {
	return (generalRegs|vectorRegs)&^c.preserved | mir.SetOf(lr)
}

// Carrier returns what carries a vector in a call.
func (g *generator) Carrier(t ir.Type) ir.Type {
	const shortest, longest = 64, 128
	switch lanes := t.Lanes(); {
	case !g.has(isa.NEON):
		return t.Elem()
	case lanes == 1 && slices.Contains([]ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.Float, ir.Double}, t.Elem()):
		return t
	case t.Elem() == ir.I64 && lanes&(lanes-1) != 0:
		return ir.Double // as a vector of one lane
	case (lanes == 2 || lanes == 4) && t.IsInt() && t.TotalBits() < shortest:
		return t.WithElem(ir.Int(shortest / lanes))
	}
	return sdag.VectorSizes{Least: shortest, Most: longest}.Carrier(t)
}

// ByReference says that nothing is passed by reference unless the IR has it so.
func (g *generator) ByReference(ir.CallConv, ir.Type, bool) bool { return false }

// ExtendsArguments says that a callee may rely on signext and zeroext.
func (g *generator) ExtendsArguments(ir.CallConv) bool { return true }

// assignment is the placement of a signature, and how it came about.
type assignment struct {
	backend.Placement
	convention
	general, vector int    // how many registers are taken
	byWidth         [3]int // the same for ghccc: floats, doubles and vectors
}

func isNarrow(t ir.Type) bool { return t == ir.I1 || t == ir.I8 || t == ir.I16 }

// takeFirstFree uses one of some general registers. Once none is left, integers go on the stack.
func (a *assignment) takeFirstFree(registers []mir.PReg) bool {
	i := slices.IndexFunc(registers, func(r mir.PReg) bool { return !a.Used.Has(r) })
	a.general = len(a.arguments)
	if i >= 0 {
		a.InRegister(registers[i])
	}
	return i >= 0
}

// take uses the next register for a value of type t, if n of them are left.
func (a *assignment) take(t ir.Type, n int) bool {
	general := classOf(t) == classGeneral
	taken, limit := either(general, &a.general, &a.vector), either(general, len(a.arguments), argumentRegs)
	first := v0
	if a.haskell && !general {
		kind := max(log2Bytes(t.TotalBits())-2, 0)
		taken, limit, first = &a.byWidth[kind], [...]int{4, 4, 2}[kind], v0+[...]mir.PReg{8, 12, 4}[kind]
	}
	switch {
	case *taken+n > limit:
		*taken = limit // nothing later may use those that are left
		return false
	case general:
		a.InRegister(a.arguments[*taken])
	default:
		a.InRegister(first + mir.PReg(*taken))
	}
	*taken++
	return true
}

// assign applies the procedure call standard, or Apple's variant of it.
func (g *generator) assign(a *assignment, sig *sdag.Signature) {
	a.Reset()
	*a = assignment{Placement: a.Placement, convention: g.conventionOf(sig)}
	for i, blockEnd := 0, 0; i < len(sig.Args); i = len(a.Args) {
		part := &sig.Args[i]
		param := &sig.Params[part.Param]
		if i == 0 || sig.Args[i-1].Param != part.Param {
			blockEnd = g.blockEnd(sig, i)
		}
		switch attrs := &param.Attrs; {
		case attrs.Has(ir.AttrByVal):
			size := g.module.IR.SizeOf(attrs.Type)
			a.Push(size, (max(size, 1)+7)&^7, max(backend.CopyAlign(g.module.IR, attrs), 3)).Copied = true
		case a.simple && classOf(part.Type) == classGeneral && a.takeFirstFree(either(isNarrow(param.Type) && !a.haskell, usualArguments[:], a.arguments)):
		case attrs.Has(ir.AttrSRet):
			a.InRegister(resultPlace)
		case attrs.Has(ir.AttrNest):
			a.InRegister(chainReg)
		case attrs.Has(ir.AttrSwiftSelf | ir.AttrSwiftAsync):
			a.InRegister(either(attrs.Has(ir.AttrSwiftSelf), swiftSelfReg, swiftContextReg))
		case blockEnd > i && (part.Type != ir.I32 || a.apple && param.Unnamed):
			g.assignBlock(a, part, param, blockEnd-i)
		default:
			a.assignPart(part, param)
		}
	}
	if a.CalleePops = a.calleePops; a.CalleePops {
		a.Popped = int64(stackAlign.Up(a.Stack))
	}
	a.assignResults(sig)
	a.Saved = a.preserved &^ mir.SetOf(a.Results...)
}

// partSize returns the bytes that a part has in memory, rounded up to what one access moves.
func partSize(part *sdag.Part) uint64 {
	if part.Type.IsVector() {
		return either[uint64](part.Carrier.TotalBits() <= 64, 8, 16)
	}
	return uint64(part.Type.Bits() / 8)
}

func (a *assignment) assignPart(part *sdag.Part, param *sdag.Param) {
	size, onStack := partSize(part), a.apple && param.Unnamed
	if !onStack && isNarrow(param.Type) {
		size = uint64(part.Size)
	}
	align := ir.AlignOfBytes(size)
	wide := part.Index == 0 && part.Count > 1 && part.Type == ir.I64 // like i128
	if wide {
		align = stackAlign
		if !a.apple {
			a.general += a.general % 2
		}
	}
	switch {
	case !onStack && a.take(part.Type, either(wide, 2, 1)):
	case a.apple && !onStack:
		a.Push(size, size, align)
	case onStack && classOf(part.Type) == classFloat:
		a.Push(8, 8, 3) // as a double
	default:
		a.Push(size, max(size, 8), max(align, 3))
	}
}

// blockEnd returns where the parts of the parameter that starts at first end, if it is an array of like members,
// such as a homogeneous floating-point aggregate. Otherwise it returns 0.
func (g *generator) blockEnd(sig *sdag.Signature, first int) int {
	part := &sig.Args[first]
	if t := sig.Params[part.Param].Type; !t.IsComposite() || g.module.IR.Types.Get(t).Form != ir.FormArray {
		return 0
	}
	asInteger := func(t ir.Type) ir.Type { return either(t.IsPtr(), t.WithElem(ir.I64), t) }
	end := first
	for ; end < len(sig.Args) && sig.Args[end].Param == part.Param; end++ {
		if asInteger(sig.Args[end].Member) != asInteger(part.Member) {
			return 0
		}
	}
	return end
}

// assignBlock places the last n parts of such an array: all in registers, or else all on the stack as in memory.
func (g *generator) assignBlock(a *assignment, part *sdag.Part, param *sdag.Param, n int) {
	unnamed := a.apple && param.Unnamed
	size := partSize(part)
	align := min(either(param.Attrs.Has(ir.AttrAlignStack), param.Attrs.StackAlign, g.module.IR.AlignOf(part.Member)), stackAlign)
	if !a.apple || unnamed {
		align = max(align, 3)
	}
	for i := range n {
		if unnamed || !a.take(part.Type, n-i) {
			a.Push(size, size, either(i == 0, align, 0))
		}
	}
}

// assignResults gives the results their registers, and reports whether there are enough.
func (a *assignment) assignResults(sig *sdag.Signature) bool {
	general, vector := x0, v0
	for _, part := range sig.Results {
		next := either(classOf(part.Type) == classGeneral, &general, &vector)
		a.Results = append(a.Results, *next)
		*next++
		if max(general-x0, vector-v0) > argumentRegs {
			return false
		}
	}
	return true
}

// ReturnsInRegisters reports whether there are registers enough for the result.
func (g *generator) ReturnsInRegisters(sig *sdag.Signature) bool {
	g.called.Reset()
	return g.called.assignResults(sig)
}

// CanTailCall reports whether a call may take over its caller's frame and return address.
func (g *generator) CanTailCall(caller, callee *sdag.Signature) bool {
	own, other := &g.own, &g.called
	g.assign(own, caller)
	g.assign(other, callee)
	promised := callee.Tail == ir.MustTail
	if free := x0to15 &^ own.Saved &^ other.Used &^ g.reserved; free == 0 && !promised {
		return false // the callee's address might need one
	}
	return (other.wholeVectors || !own.wholeVectors) && own.YieldsTo(&other.Placement, promised)
}
