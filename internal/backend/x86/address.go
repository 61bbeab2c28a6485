package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// sum is a value seen as base + index*scale + offset. Either of base and index may be NoValue.
type sum struct {
	base, index ir.Value
	scale       uint8
	offset      int64
}

const (
	maxSumDepth = 4
	// maxOffset leaves room in a 32-bit displacement for the frame.
	maxOffset = 1 << 29
	// maxSymbolOffset is how far beyond a symbol the small code model promises to reach.
	maxSymbolOffset = 1 << 24
	// maxUsersExamined keeps the cost of looking at a node's users constant.
	maxUsersExamined = 12
)

// isSum reports whether n adds its arguments.
func isSum(n *ir.Node) bool {
	return n.Op == ir.OpAdd || n.Op == ir.OpOr && n.Flags.Has(ir.Disjoint)
}

// absorb adds v to s, taking v apart where that saves work. It reports false if there is no room.
func (g *generator) absorb(s *sum, v ir.Value, depth int, forAccess bool) bool {
	n := g.Node(v)
	switch {
	case n.Op == ir.OpConst:
		if s.displace(ir.SignExtend(n.Aux, n.Type.Bits()), 1) {
			return true
		}
	case depth == 0:
	case isSum(n):
		if g.worthAbsorbing(v, forAccess) && g.absorbSum(s, v, depth-1, forAccess) {
			return true
		}
	case n.Op == ir.OpShl && s.index == ir.NoValue:
		if amount, ok := g.ConstBits(g.Arg(v, 1)); ok && amount <= 3 && (forAccess || g.CanFold(v)) {
			s.index, s.scale = g.Arg(v, 0), 1<<amount
			g.absorbIndexOffset(s, int64(s.scale))
			return true
		}
	case n.Op == ir.OpMul && s.base == ir.NoValue && s.index == ir.NoValue:
		if factor, ok := g.ConstBits(g.Arg(v, 1)); ok && isLeaFactor(factor) && g.CanFold(v) {
			s.index, s.scale = g.Arg(v, 0), uint8(factor-1)
			g.absorbIndexOffset(s, int64(factor))
			s.base = s.index
			return true
		}
	}
	return s.hold(v)
}

func isLeaFactor(factor uint64) bool { return factor == 3 || factor == 5 || factor == 9 }

func (g *generator) absorbSum(s *sum, v ir.Value, depth int, forAccess bool) bool {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	before := *s
	for _, depths := range [...][2]int{{depth, depth}, {0, depth}, {depth, 0}, {0, 0}} {
		if g.absorb(s, x, depths[0], forAccess) && g.absorb(s, y, depths[1], forAccess) {
			return true
		}
		*s = before
	}
	return false
}

// absorbIndexOffset turns (x + c) * factor into x * factor + c * factor.
func (g *generator) absorbIndexOffset(s *sum, factor int64) {
	if !isSum(g.Node(s.index)) || !g.CanFold(s.index) {
		return
	}
	if c, ok := g.ConstInt(g.Arg(s.index, 1)); ok && s.displace(c, factor) {
		s.index = g.Arg(s.index, 0)
	}
}

func (s *sum) displace(x, factor int64) bool {
	offset := s.offset + x*factor
	if !fits32(x) || offset <= -maxOffset || offset >= maxOffset {
		return false
	}
	s.offset = offset
	return true
}

func (s *sum) hold(v ir.Value) bool {
	switch {
	case s.base == ir.NoValue:
		s.base = v
	case s.index == ir.NoValue:
		s.index, s.scale = v, 1
	default:
		return false
	}
	return true
}

// worthAbsorbing reports whether to repeat an addition in an address. That is free, but keeps the
// addition's arguments alive, so it must usually make the addition itself unnecessary.
func (g *generator) worthAbsorbing(v ir.Value, forAccess bool) bool {
	x, y := g.Arg(v, 0), g.Arg(v, 1)
	if g.Op(y) == ir.OpConst {
		if g.HasOneUse(v) || g.IsConstant(x) {
			return true
		}
		// The next value of a loop's variable should take over the register of the current one.
		return forAccess && (g.Op(x) != ir.OpPhi || !g.isUsedBy(v, x))
	}
	if g.LoopDepth(g.Node(v).Block) < g.LoopDepth(g.Node(g.Current()).Block) && g.Op(x) != ir.OpSlot {
		return false
	}
	return g.HasOneUse(v) || forAccess && g.onlyAddresses(v, true)
}

func (g *generator) isUsedBy(v, user ir.Value) bool {
	budget := maxUsersExamined
	for candidate := range g.Uses(v) {
		if budget--; candidate == user || budget == 0 {
			return candidate == user
		}
	}
	return false
}

// onlyAddresses reports whether v has few users, each of which accesses memory at or near it.
func (g *generator) onlyAddresses(v ir.Value, allowOffset bool) bool {
	if g.NumUses(v) > maxUsersExamined/2 {
		return false
	}
	depth := g.LoopDepth(g.Node(v).Block)
	for user, i := range g.Uses(v) {
		switch n := g.Node(user); {
		case g.LoopDepth(n.Block) > depth:
			return false
		case n.Op == ir.OpLoad, n.Op == ir.OpStore && i == 1:
		case allowOffset && isSum(n) && g.Op(g.Arg(user, 1)) == ir.OpConst && g.onlyAddresses(user, false):
		default:
			return false
		}
	}
	return true
}

// address returns the memory that the integer v points to.
func (g *generator) address(v ir.Value) input {
	if n := g.Node(v); n.Op == ir.OpSlot && !g.hugeFrame {
		return at(mir.InSlot(mir.SlotID(n.Aux), 0), 0)
	}
	var s sum
	depth := maxSumDepth
	if !g.Optimize {
		depth = 1
	}
	g.absorb(&s, v, depth, true)
	return g.addressOf(s)
}

// accessed returns the memory that a load, store or atomic operation works on.
func (g *generator) accessed(v ir.Value) input {
	n, position := g.Node(v), 0
	if n.Op == ir.OpStore {
		position = 1
	}
	pointer := g.Arg(v, position)
	if g.Type(pointer) != ir.I64 {
		g.Refuse("accesses through 32-bit pointers are not supported")
	}
	in := g.address(pointer)
	in.segment = segmentOf(n.Mem().Space())
	return in
}

func segmentOf(space ir.AddrSpace) segment {
	const firstSegmentSpace = 256
	if space >= firstSegmentSpace && space < firstSegmentSpace+ir.AddrSpace(segmentSS) {
		return segmentGS + segment(space-firstSegmentSpace)
	}
	return noSegment
}

// addressOf asks for the registers of a sum.
func (g *generator) addressOf(s sum) input {
	switch {
	case s.index == ir.NoValue:
	case s.scale == 1 && (s.base == ir.NoValue || g.Op(s.index) == ir.OpSlot || g.Op(s.index) == ir.OpGlobal && !g.IsConstant(s.base)):
		s.base, s.index = s.index, s.base
	case s.scale == 2 && s.base == ir.NoValue:
		s.base, s.scale = s.index, 1 // an address without a base needs four bytes of displacement
	}
	in := input{isAddress: true, scale: s.scale}
	if s.index != ir.NoValue {
		in.index = g.Reg(s.index)
	}
	switch n := g.Node(s.base); {
	case s.base == ir.NoValue:
	case n.Op == ir.OpSlot && !g.isFar(mir.SlotID(n.Aux)):
		in.Operand = mir.InSlot(mir.SlotID(n.Aux), 0)
	case n.Op == ir.OpGlobal:
		global, offset := g.GlobalRef(s.base)
		total := s.offset + int64(offset)
		if g.isNear(global, total) && (s.index == ir.NoValue || g.absolute) {
			in.Operand = mir.Leaf(s.base, 0)
			break
		}
		if offset != 0 && fits32(total) {
			s.base, s.offset = g.GlobalPlus(ir.I64, global, 0), total
		}
		fallthrough
	default:
		in.Operand = g.Use(s.base)
	}
	in.Imm = s.offset
	return in
}

// isNear reports whether a place in a global can be named without going through the GOT.
func (g *generator) isNear(global *ir.Global, offset int64) bool {
	return g.isLocal(global) && !g.unit.SpreadsCode() && -maxSymbolOffset < offset && offset < maxSymbolOffset
}

// selectLea computes v, an addition, with one lea if that does the work of several instructions.
func (g *generator) selectLea(v ir.Value) bool {
	var s sum
	if !g.absorbSum(&s, v, maxSumDepth-1, false) {
		return false
	}
	terms := bit(s.base != ir.NoValue) + bit(s.index != ir.NoValue) + bit(s.scale > 1) + bit(s.offset != 0)
	isPlace := func(v ir.Value) bool { return g.Op(v) == ir.OpSlot || g.Op(v) == ir.OpGlobal && g.absolute }
	if terms < 3 && !isPlace(s.base) && !isPlace(s.index) {
		return false
	}
	g.emit(opLea, widthOf(g.Type(v)), g.Reg(v), g.addressOf(s))
	return true
}

// scaled returns the address base + index*scale, where base may be the zero input.
func scaled(base, index input, scale uint8) input {
	return input{Operand: base.Operand, index: index.VReg(), scale: scale, isAddress: true}
}
