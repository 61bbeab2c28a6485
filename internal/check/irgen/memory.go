package irgen

import "github.com/gollc/gollc/internal/ir"

// variable is an alloca: of one type, or else unionSize bytes that are used as any type.
type variable struct {
	address *value
	t       ir.Type
}

const unionSize = 32

func (g *generator) alloca(text string) *value {
	address := &value{t: ir.Ptr, text: g.fresh("%a")}
	g.allocas = append(g.allocas, g.format("  %s = alloca %s", address.text, text))
	return address
}

// declareVariables gives the function some initialised variables, as a simple front end would.
func (g *generator) declareVariables() {
	for range g.random.IntN(4) {
		g.optional(func() {
			if t := g.anyType(); g.oneIn(2) {
				address := g.alloca(g.typeName(t))
				g.line("store %s, %s", g.operandOrConstant(t), address)
				g.variables = append(g.variables, variable{address, t})
				return
			}
			var address *value
			if align := choose(g, 8, 16, 64); g.has(DynamicAllocas) && g.oneIn(6) {
				address = g.emit(ir.Ptr, "alloca i8, %s, align %d", g.binary("add", g.below(ir.I64, 128), g.integer(ir.I64, unionSize)), align)
			} else {
				address = g.alloca(g.format("[%d x i8], align %d", unionSize, align))
			}
			if g.oneIn(2) {
				g.fill(address, unionSize)
			} else {
				g.copyBytes("memcpy", address, g.source(ir.Ptr), g.integer(ir.I64, unionSize))
			}
			g.variables = append(g.variables, variable{address: address})
		})
	}
}

func (g *generator) fill(address *value, size int) {
	filler := choose(g, g.integer(ir.I8, 0), g.operandOrConstant(ir.I8))
	g.intrinsic(ir.Void, "memset", []ir.Type{ir.Ptr, ir.I64}, address, filler, g.integer(ir.I64, size), g.integer(ir.I1, 0))
}

func (g *generator) copyBytes(name string, to, from, size *value) {
	g.intrinsic(ir.Void, name, []ir.Type{ir.Ptr, ir.Ptr, ir.I64}, to, from, size, g.integer(ir.I1, 0))
}

// inside returns the address of size bytes of a union.
func (g *generator) inside(union variable, size int) *value {
	offset := g.random.IntN(unionSize - size + 1)
	switch {
	case g.oneIn(12):
		return g.emit(ir.Ptr, "getelementptr inbounds i8, %s, %s", union.address, g.below(g.palette[0], unionSize-size+1))
	case !g.oneIn(6):
		offset -= offset % size
	}
	return g.emit(ir.Ptr, "getelementptr inbounds i8, %s, i64 %d", union.address, offset)
}

func (g *generator) useVariable() {
	pick, otherPick := g.random.Uint32(), g.random.Uint32()
	if len(g.variables) == 0 {
		return
	}
	v, other := g.variables[int(pick)%len(g.variables)], g.variables[int(otherPick)%len(g.variables)]
	if v.t != ir.Void {
		x := g.emit(v.t, "load %s, %s", v.t, v.address)
		g.offer(x)
		if g.oneIn(3) {
			return
		}
		if x = g.expression(v.t); x.t == v.t {
			g.line("store %s, %s", x, v.address)
		}
		return
	}
	t := g.numberType()
	if t.TotalBits() > 8*unionSize || t == ir.FP80 || t.Bits()%8 != 0 {
		t = choose(g, ir.I8, ir.I16, ir.Float)
	}
	switch size := choose(g, 3, 4, 8, 12, 16, 24, unionSize); g.random.IntN(10) {
	case 0:
		g.fill(g.inside(v, size), size)
	case 1:
		g.copyBytes("memcpy", g.output(size), g.inside(v, size), g.integer(ir.I64, size))
	case 2:
		if other.t == ir.Void {
			g.copyBytes("memmove", g.inside(v, size), g.inside(other, size), g.integer(ir.I64, size))
		}
	case 3, 4, 5:
		g.line("store %s, %s, align 1", g.storable(g.operandOrConstant(t)), g.inside(v, t.TotalBits()/8))
	default:
		g.offer(g.emit(t, "load %s, %s, align 1", t, g.inside(v, t.TotalBits()/8)))
	}
}

// useMemory reads the input, or updates the output, through a computed address.
func (g *generator) useMemory() {
	t := choose(g, ir.I8, ir.I16, ir.I32, ir.I64)
	switch kind := g.random.IntN(9); {
	case kind < 3:
		index := g.below(choose(g, ir.I8, ir.I32, ir.I64), 16)
		address := g.emit(ir.Ptr, "getelementptr inbounds [%d x %s], %s, %s, i64 1", choose(g, 1, 2, 3), t, g.operand(ir.Ptr), index)
		g.offer(g.resize(choose(g, "zext", "sext"), g.emit(t, "load %s, %s, align 1", t, address), g.palette[0]))
	case kind == 3:
		g.offer(g.compare(choose(g, "icmp eq", "icmp ult", "icmp uge"), g.operand(ir.Ptr), g.operand(ir.Ptr)))
	case kind == 4 && g.has(Atomics):
		g.useAtomics(t)
	case kind == 6 && g.has(Allocas):
		g.moveBytes()
	case kind == 5 && g.has(Vectors):
		g.useMask(ir.Vector(choose(g, 2, 4, 8), t))
	default:
		// Two addresses that are sometimes the same.
		cells := g.output(2 * t.Bits() / 8)
		either := g.emit(ir.Ptr, "getelementptr inbounds %s, %s, %s", t, cells, g.below(g.palette[0], 2))
		old := g.emit(t, "load %s, %s", t, cells)
		g.line("store %s, %s", g.operandOrConstant(t), either)
		g.line("store %s, %s", g.binary(choose(g, "add", "sub", "or", "xor"), choose(g, old, g.emit(t, "load %s, %s", t, cells)), g.operandOrConstant(t)), cells)
		g.offer(g.emit(t, "load %s, %s", t, either))
	}
}

// moveBytes copies some of the input to the output, then shifts and fills parts of it.
func (g *generator) moveBytes() {
	size := 1 + g.random.IntN(choose(g, 16, 70, 200))
	area := g.output(2 * size)
	inside := func() *value {
		return g.emit(ir.Ptr, "getelementptr inbounds i8, %s, i64 %d", area, g.random.IntN(size+1))
	}
	g.copyBytes("memcpy", inside(), g.operand(ir.Ptr), g.integer(ir.I64, size))
	g.copyBytes("memmove", inside(), inside(), g.integer(ir.I64, g.random.IntN(size+1)))
	g.fill(inside(), g.random.IntN(size))
}

func (g *generator) useAtomics(t ir.Type) {
	cell, ordering := g.output(t.Bits()/8), choose(g, "monotonic", "acquire", "release", "acq_rel", "seq_cst")
	g.line("store atomic %s, %s %s, align %d", g.operand(t), cell, choose(g, "monotonic", "release", "seq_cst"), t.Bits()/8)
	if g.oneIn(3) {
		pair := g.emit(g.types.Struct(t, ir.I1), "cmpxchg %s, %s, %s %s monotonic", cell, g.operand(t), g.operandOrConstant(t), ordering)
		g.offer(g.emit(t, "extractvalue %s, 0", pair))
		g.offer(g.emit(ir.I1, "extractvalue %s, 1", pair))
		return
	}
	op := choose(g, "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin")
	if old := g.emit(t, "atomicrmw %s %s, %s %s", op, cell, g.operandOrConstant(t), ordering); g.oneIn(2) {
		g.offer(old)
	}
}

func (g *generator) useMask(t ir.Type) {
	overloads := []ir.Type{t, ir.Ptr}
	x := g.intrinsic(t, "masked.load", overloads, g.operand(ir.Ptr), g.comparison(t), g.operandOrConstant(t))
	g.intrinsic(ir.Void, "masked.store", overloads, x, g.output(t.TotalBits()/8), g.comparison(t))
}
