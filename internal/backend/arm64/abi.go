package arm64

import (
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
	unpreservedArguments = [...]mir.PReg{20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9}
)

func (g *generator) conventionOf(sig *sdag.Signature) (convention, bool) {
	c := convention{arguments: usualArguments[:], preserved: preservedByC}
	switch sig.Conv {
	case ir.ConvC, ir.ConvFast, ir.ConvCold, "swiftcc":
	case ir.ConvTail:
		c.calleePops = !sig.Variadic
	case "swifttailcc":
		c.calleePops, c.preserved = !sig.Variadic, c.preserved&^mir.SetOf(swiftSelfReg, swiftContextReg)
	case ir.ConvPreserveMost:
		c.preserved |= x9to15
	case ir.ConvPreserveAll:
		c.preserved, c.wholeVectors = c.preserved|x9to15|v8to31, true
	case "aarch64_vector_pcs":
		c.preserved, c.wholeVectors = c.preserved|v8to23, true
	case "preserve_nonecc":
		if c.preserved = mir.SetOf(fp, lr); !sig.Variadic {
			c.arguments = unpreservedArguments[:]
		}
	case "ghccc":
		c.arguments, c.preserved, c.haskell = haskellArguments[:], mir.SetOf(fp, lr), true
	case "cxx_fast_tlscc":
		if g.darwin {
			c.preserved = (generalRegs | vectorRegs) &^ mir.SetOf(x0, 9, 15, scratch, scratch2, platform)
		}
	default:
		return c, false
	}
	return c, true
}

// clobbers returns the registers that a call may change.
func (c convention) clobbers() mir.RegSet {
	return (generalRegs|vectorRegs)&^c.preserved | mir.SetOf(lr)
}

// location is where one part of an argument goes.
type location struct {
	reg     mir.PReg
	onStack bool
	offset  int64 // from the first stack argument
	size    int64 // how much of it is on the stack
}

// assignment gives the parts of a signature their locations.
type assignment struct {
	convention
	locations       []location // by index in Signature.Args
	general, vector int        // how many registers are taken
	byWidth         [3]int     // the same for ghccc: floats, doubles and vectors
	end             int64      // of the last stack argument
}

// stackBytes returns the room that the stack arguments take.
func (a *assignment) stackBytes() int64 { return int64(stackAlign.Up(uint64(a.end))) }

// popped returns the bytes that the callee takes off the stack.
func (a *assignment) popped() int64 { return either(a.calleePops, a.stackBytes(), 0) }

func (a *assignment) inRegister(r mir.PReg) { a.locations = append(a.locations, location{reg: r}) }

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
		a.inRegister(a.arguments[*taken])
	default:
		a.inRegister(first + mir.PReg(*taken))
	}
	*taken++
	return true
}

func (a *assignment) push(size, room int64, align ir.Align) {
	offset := int64(align.Up(uint64(a.end)))
	a.locations, a.end = append(a.locations, location{onStack: true, offset: offset, size: size}), offset+room
}

// assign applies the procedure call standard, or Apple's variant of it. It reports whether the
// convention is one that this target knows.
func (g *generator) assign(a *assignment, sig *sdag.Signature) bool {
	c, known := g.conventionOf(sig)
	*a = assignment{convention: c, locations: a.locations[:0]}
	for i := 0; i < len(sig.Args); i = len(a.locations) {
		part := &sig.Args[i]
		param := &sig.Params[part.Param]
		switch attrs := param.Attrs; {
		case attrs.Has(ir.AttrByVal):
			size := int64(g.module.IR.SizeOf(attrs.Type))
			align := either(attrs.Has(ir.AttrAlign), attrs.Align, g.module.IR.AlignOf(attrs.Type))
			a.push(size, (max(size, 1)+7)&^7, max(either(attrs.Has(ir.AttrAlignStack), attrs.StackAlign, align), 3))
		case attrs.Has(ir.AttrSRet):
			a.inRegister(resultPlace)
		case attrs.Has(ir.AttrNest):
			a.inRegister(chainReg)
		case attrs.Has(ir.AttrSwiftSelf | ir.AttrSwiftAsync):
			a.inRegister(either(attrs.Has(ir.AttrSwiftSelf), swiftSelfReg, swiftContextReg))
		case !g.assignBlock(a, sig, i):
			g.assignPart(a, part, g.darwin && param.Unnamed)
		}
	}
	return known
}

// partSize returns the bytes that a part has in memory, rounded up to what one access moves.
func partSize(part *sdag.Part) int64 {
	switch {
	case part.Type.IsVector():
		// Lanes count at their width in the register, which for a mask is more than in memory.
		return either[int64](part.Member.Lanes()*part.Type.Bits() <= 64, 8, 16)
	case part.Count == 1 && part.Member.IsInt() && !part.Member.IsVector() && part.Size <= 2:
		return int64(part.Size)
	}
	return int64(part.Type.Bits() / 8)
}

func (g *generator) assignPart(a *assignment, part *sdag.Part, onStack bool) {
	size := partSize(part)
	align := ir.AlignOfBytes(uint64(size))
	wide := part.Index == 0 && part.Count > 1 && !part.Member.IsVector() // like i128
	if wide {
		if align = stackAlign; !g.darwin {
			a.general += a.general % 2
		}
	}
	switch {
	case !onStack && a.take(part.Type, either(wide, 2, 1)):
	case g.darwin && !onStack:
		a.push(size, size, align)
	case onStack && (part.Type == ir.Float || part.Type == ir.Half):
		a.push(8, 8, 3) // as a double
	case classOf(part.Type) == classGeneral && g.darwin:
		a.push(int64(part.Type.Bits()/8), 8, max(align, 3))
	default:
		a.push(size, max(size, 8), max(align, 3))
	}
}

// assignBlock places an array of like members, such as a homogeneous floating-point aggregate: all
// in registers, or else all on the stack as it would be in memory.
func (g *generator) assignBlock(a *assignment, sig *sdag.Signature, first int) bool {
	part := &sig.Args[first]
	param := &sig.Params[part.Param]
	if !param.Type.IsComposite() || g.module.IR.Types.Get(param.Type).Form != ir.FormArray || part.Type == ir.I32 {
		return false
	}
	if first > 0 && sig.Args[first-1].Param == part.Param {
		return false // its first member was turned down
	}
	n := 0
	for _, other := range sig.Args[first:] {
		if other.Param != part.Param {
			break
		}
		if n++; other.Type != part.Type {
			return false
		}
	}
	size, unnamed := partSize(part), g.darwin && param.Unnamed
	align := min(either(param.Attrs.Has(ir.AttrAlignStack), param.Attrs.StackAlign, g.module.IR.AlignOf(part.Member)), stackAlign)
	if !g.darwin || unnamed {
		align = max(align, 3)
	}
	for i := range n {
		if unnamed || !a.take(part.Type, n-i) {
			a.push(size, size, either(i == 0, align, 0))
		}
	}
	return true
}

// resultRegisters hands out the registers for the parts of a result.
type resultRegisters struct{ general, vector mir.PReg }

func (r *resultRegisters) next(t ir.Type) mir.PReg {
	if classOf(t) == classGeneral {
		r.general++
		return x0 + r.general - 1
	}
	r.vector++
	return v0 + r.vector - 1
}

// ReturnsInRegisters reports whether there are registers enough for the result.
func (g *generator) ReturnsInRegisters(sig *sdag.Signature) bool {
	var regs resultRegisters
	for _, part := range sig.Results {
		if regs.next(part.Type); max(regs.general, regs.vector) > argumentRegs {
			return false
		}
	}
	return true
}

// CanTailCall reports whether a call may take over its caller's frame and return address.
func (g *generator) CanTailCall(caller, callee *sdag.Signature) bool {
	own, other := &g.own, &g.called
	if !g.assign(own, caller) || !g.assign(other, callee) {
		return false
	}
	if own.preserved&^other.preserved != 0 || own.wholeVectors && !other.wholeVectors || own.calleePops != other.calleePops {
		return false
	}
	promised := callee.Tail == ir.MustTail || own.calleePops
	for i, at := range other.locations {
		if !at.onStack && own.preserved.Has(at.reg) || !promised && callee.Params[callee.Args[i].Param].Attrs.Has(ir.AttrByVal) {
			return false
		}
	}
	return own.calleePops || other.end <= own.end
}
