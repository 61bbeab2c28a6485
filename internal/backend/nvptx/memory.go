package nvptx

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// maxOffsetSteps bounds the additions that one address absorbs. It leaves room for all that
// usesOf lets through, since a device function cannot reach a parameter by a register.
const maxOffsetSteps = 4 * maxLookThrough

// split returns an address as a base and an offset that an instruction can hold.
func (g *generator) split(address ir.Value) (base ir.Value, offset int64) {
	base = address
	for range maxOffsetSteps {
		next, step := sdag.SplitOffset(&g.Func, base)
		if sum := offset + step; next == base || sum != int64(int32(sum)) {
			break
		}
		base, offset = next, offset+step
	}
	return base, offset
}

// symbolAt returns the symbol, slot or parameter that an address in a space is, or else NoValue.
func (g *generator) symbolAt(base ir.Value, space ir.AddrSpace) ir.Value {
	if g.Op(base) == ir.OpAddrSpaceCast {
		from, to := g.Node(base).CastSpaces()
		base = g.Arg(base, 0)
		if from != generic || to != space || space == generic {
			return ir.NoValue
		}
	} else if g.Op(base) == ir.OpSlot && space != generic {
		return ir.NoValue
	}
	switch g.Op(base) {
	case ir.OpGlobal:
		if symbol, _ := g.GlobalRef(base); space != generic && homeOf(g.resolve(symbol)) == space {
			return base
		}
	case ir.OpSlot:
		if space == generic || space == local {
			return base
		}
	case opParameter:
		if space == param {
			return base
		}
	}
	return ir.NoValue
}

// address returns what goes between the brackets of an access.
func (g *generator) address(address ir.Value, space ir.AddrSpace) mir.Operand {
	base, offset := g.split(address)
	switch symbol := g.symbolAt(base, space); {
	case symbol == ir.NoValue:
		o := g.Use(base)
		o.Imm = offset
		return o
	case g.Op(symbol) == ir.OpGlobal:
		return mir.Leaf(symbol, offset)
	case g.Op(symbol) == opParameter:
		return named(ownParameter, int(g.Node(symbol).Aux), offset)
	case space == local:
		return named(localFrame, 0, g.slotOffset(symbol)+offset)
	default:
		return named(genericFrame, 0, g.slotOffset(symbol)+offset)
	}
}

func (g *generator) spaceName(space ir.AddrSpace) string {
	suffix, known := spaceSuffix(space)
	if !known {
		g.Refuse("PTX cannot reach address space %d", space)
	}
	if space == cluster {
		g.require("a cluster's shared memory", level{sm: 90, ptx: 78})
	}
	return suffix
}

// vectorForms gives, by the number of elements, an access's modifier and its operands.
var vectorForms = [...]struct{ modifier, load, store string }{
	1: {"", " \t#, [#]", " \t[#], #"},
	2: {".v2", " \t{#, #}, [#]", " \t[#], {#, #}"},
	4: {".v4", " \t{#, #, #, #}, [#]", " \t[#], {#, #, #, #}"},
	8: {".v8", " \t{#, #, #, #, #, #, #, #}, [#]", " \t[#], {#, #, #, #, #, #, #, #}"},
}

// maxElements is the most registers that one access moves.
const maxElements = 8

// vectorLength returns how many elements of a size one access in a space can move, given whether the
// i-th continues the first.
func (g *generator) vectorLength(space ir.AddrSpace, size int, align ir.Align, available int, continues func(i int) bool) int {
	elements, bytes := 4, uint64(16)
	if space == global && size >= 4 && g.has(100, 88) {
		elements, bytes = maxElements, 32
	}
	limit, run := min(available, elements, int(min(align.Bytes(), bytes))/size), 1
	for run < limit && continues(run) {
		run++
	}
	return 1 << (bits.Len(uint(run)) - 1)
}

// modifiers are what a load or store says before its shape and its type. Each has its dot, or is empty.
type modifiers struct{ ordering, scope, space string }

// emitLoad reads elements of the given size.
func (g *generator) emitLoad(m modifiers, k kind, size int, address mir.Operand, into ...mir.Operand) {
	shape := &vectorForms[len(into)]
	var operands [maxElements + 1]mir.Operand
	g.emit(g.spell("ld", m.ordering, m.scope, m.space, shape.modifier, sized(k, 8*size), shape.load),
		append(append(operands[:0], into...), address)...)
}

func (g *generator) emitStore(m modifiers, size int, address mir.Operand, values ...mir.Operand) {
	shape, operands := &vectorForms[len(values)], [maxElements + 1]mir.Operand{address}
	for i, o := range values {
		// The elements of a vector must agree in kind, and a number must fit.
		if o.Kind == mir.KindLeaf && (len(values) > 1 || 8*size < g.Type(o.Value()).TotalBits()) {
			o = mir.Imm(ir.SignExtend(numberOf(&g.Func, o.Value()), 8*size))
		}
		operands[1+i] = o
	}
	g.emit(g.spell("st", m.ordering, m.scope, m.space, shape.modifier, sized(untyped, 8*size), shape.store), operands[:1+len(values)]...)
}

func (g *generator) load(v ir.Value) {
	group := g.merger.groupOf(v)
	if group.leader != v {
		g.Reg(group.leader)
		return
	}
	mem, k := g.Node(v).Mem(), untyped
	if mem.Has(ir.MemSigned) {
		k = signed
	}
	var into [maxElements]mir.Operand
	for i, member := range group.members[:group.count] {
		into[i] = g.Def(member)
	}
	address := g.address(g.Arg(v, 0), mem.Space())
	address.Imm -= group.lead
	m := g.beginAccess(mem, ".acquire")
	if mem.Has(ir.MemInvariant) && mem.IsSimple() && mem.Space() == global && g.sm >= 32 {
		m.space = ".global.nc"
	}
	g.emitLoad(m, k, mem.Size(), address, into[:group.count]...)
	g.endAccess(mem)
}

func (g *generator) store(v ir.Value) {
	group, mem := g.merger.groupOf(v), g.Node(v).Mem()
	if group.leader != v {
		return
	}
	g.checkWritable(mem.Space())
	var values [maxElements]mir.Operand
	for i, member := range group.members[:group.count] {
		values[i] = g.data(g.Arg(member, 0))
	}
	address := g.address(g.Arg(v, 1), mem.Space())
	address.Imm -= group.lead
	g.emitStore(g.beginAccess(mem, ".release"), mem.Size(), address, values[:group.count]...)
}

func (g *generator) checkWritable(space ir.AddrSpace) {
	if space == constant || space == param {
		g.Refuse("address space %d cannot be written", space)
	}
}

// castSpace goes by way of a 64-bit generic address.
func (g *generator) castSpace(v ir.Value) {
	x := g.Arg(v, 0)
	from, to := g.Node(v).CastSpaces()
	var result mir.Operand
	switch symbol := g.symbolAt(v, to); {
	case symbol != ir.NoValue && to == local:
		result = g.compute(word64, g.spell("add.u64"), named(localFrame, 0, 0), mir.Imm(g.slotOffset(symbol)))
	case symbol != ir.NoValue:
		result = g.compute(word64, g.spell("mov.b64"), mir.Leaf(symbol, 0))
	case from == to || from == shared && to == cluster: // a block's window starts its cluster's
		result = g.Use(x)
	default:
		if from == param || to == param {
			g.require("the generic address of a parameter", level{sm: 70, ptx: 77})
		}
		result = g.inClass(word64, g.Use(x), unsigned)
		if from != generic {
			result = g.compute(word64, g.spell("cvta", g.spaceName(from), ".u64"), result)
		}
		if to != generic {
			result = g.compute(word64, g.spell("cvta.to", g.spaceName(to), ".u64"), result)
		}
	}
	g.Alias(v, g.inClass(g.Class(g.Type(v)), result, unsigned).VReg())
}

func (g *generator) dynamicAlloca(v ir.Value) {
	g.require("a dynamic alloca", level{sm: 52, ptx: 73})
	const stackAlign = 3
	align := max(ir.Align(g.Node(v).Aux), stackAlign)
	size := g.compute(word64, g.spell("add.s64"), g.source(g.Arg(v, 0)), mir.Imm(int64(ir.LowBits(stackAlign))))
	size = g.compute(word64, g.spell("and.b64"), size, mir.Imm(-1<<stackAlign))
	g.emit(g.spell("cvta.local.u64"), g.Def(v), g.compute(word64, g.spell("alloca.u64"), size, mir.Imm(int64(align.Bytes()))))
}
