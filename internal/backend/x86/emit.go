package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// input is an operand of an instruction being made: a register, an immediate or an address.
type input struct {
	mir.Operand // the base of an address, with the displacement in Imm
	index       mir.VReg
	scale       uint8
	isAddress   bool
	spread      bool // the address is of one lane, to be broadcast
	segment     segment
	reloc       reloc
}

func reg(r mir.VReg) input    { return input{Operand: mir.Use(r)} }
func imm(x int64) input       { return input{Operand: mir.Imm(x)} }
func raw(o mir.Operand) input { return input{Operand: o} }

// at returns the address that lies offset bytes after a register, slot, symbol or pooled constant.
func at(base mir.Operand, offset int64) input {
	base.Imm += offset
	return input{Operand: base, isAddress: true}
}

// plus returns the address that lies offset bytes further.
func (in input) plus(offset int64) input {
	in.Imm += offset
	return in
}

func (in input) isImm() bool { return in.Kind == mir.KindImm && !in.isAddress }

// fixed returns a register input that must be in r.
func (in input) fixed(r mir.PReg) input { return raw(in.In(r)) }

// output returns an implicit result that appears in r.
func output(v mir.VReg, r mir.PReg) input { return raw(mir.Def(v).In(r)) }

// draft is an instruction being put together.
type draft struct {
	shape    shape
	operands []mir.Operand
	index    mir.Operand
}

func (d *draft) add(in *input) {
	d.operands = append(d.operands, in.Operand)
	d.shape |= in.reloc.shape()
	if !in.isAddress {
		return
	}
	d.shape |= withAddress(len(d.operands)-1) | in.segment.shape()
	if in.spread {
		d.shape |= broadcast
	}
	if in.index != mir.NoVReg {
		d.shape, d.index = d.shape|indexed, mir.Use(in.index)
		d.index.Imm = int64(in.scale)
	}
}

// start begins a draft. The inputs' registers must all exist by now, since making one may emit.
func (g *generator) start(w width) *draft {
	g.draft.shape, g.draft.operands = w.shape(), g.draft.operands[:0]
	return &g.draft
}

// ties reports whether a row's result overwrites its first input, given the function's features.
func (g *generator) ties(row *instruction) bool {
	return row.has(overwrites) && (!row.has(sse) || !g.has(featureAVX))
}

// addPart appends the operands of one machine instruction to the draft.
func (g *generator) addPart(op mir.Opcode, w width, result mir.VReg, inputs []input) {
	d, row, first := &g.draft, rowOf(op), 0
	tied := false
	if result != mir.NoVReg {
		def := mir.Def(result)
		if tied = g.ties(row); tied {
			def = def.TiedTo(len(d.operands) + 1)
		}
		d.operands, first = append(d.operands, def), row.firstInput()
	}
	for i := range inputs {
		in := &inputs[i]
		d.add(in)
		at := first + i
		if result != mir.NoVReg && row.has(overwrites) && i == 0 || at >= int(row.numPlaces) || !in.IsUse() || in.isAddress {
			continue
		}
		o := &d.operands[len(d.operands)-1]
		if row.has(masks) && tied && i == len(inputs)-1 {
			*o = o.In(xmm0)
		}
		// A slot holds only as many bytes as its register's class.
		size := int(row.places[at].memory.within(w))
		if size != 0 && o.Role&mir.Fixed == 0 && size <= classes[g.Code.VRegs[in.ID].Class].Size {
			o.Role |= mir.MayBeSlot
		}
	}
}

// finish emits the draft.
func (g *generator) finish(op mir.Opcode) *mir.Instr {
	d := &g.draft
	if d.shape.address() >= 0 {
		for i := range d.operands {
			d.operands[i].Role &^= mir.MayBeSlot
		}
		if d.shape&indexed != 0 {
			d.operands = append(d.operands, d.index)
		}
	}
	if g.evex {
		g.confineOperands(op)
	}
	return g.Emit(op, uint64(d.shape), d.operands...)
}

// emit adds one instruction, in the two-address or the VEX form as the features decide. Without a
// result, the first input stands in its place, as for a store. Inputs beyond the row's are implicit.
func (g *generator) emit(op mir.Opcode, w width, result mir.VReg, inputs ...input) *mir.Instr {
	if g.evex {
		op = g.evexTwin(op, w)
	}
	d := g.start(w)
	g.addPart(op, w, result, inputs)
	in := g.finish(op)
	if instructions[op].has(commutes) && result != mir.NoVReg && d.shape.address() < 0 && !inputs[1].isImm() {
		in.Flags |= mir.Commutes
	}
	return in
}

// emitPrefixed is emit with a prefix. Its results are among the inputs.
func (g *generator) emitPrefixed(p prefix, op mir.Opcode, w width, inputs ...input) *mir.Instr {
	g.start(w).shape |= p.shape()
	g.addPart(op, w, mir.NoVReg, inputs)
	return g.finish(op)
}

// emitUntied is emit for a two-address row whose expansion copes with a result in another register.
func (g *generator) emitUntied(op mir.Opcode, w width, result mir.VReg, inputs ...input) {
	g.untie(g.emit(op, w, result, inputs...))
}

func (g *generator) untie(in *mir.Instr) {
	def := &g.Code.Operands(in)[0]
	def.Role = def.Role&^mir.Tied | mir.Hinted
}

// pseudo adds a pseudo-instruction, whose operands are taken as they are.
func (g *generator) pseudo(op mir.Opcode, w width, detail int32, inputs ...input) *mir.Instr {
	d := g.start(w)
	d.shape |= withDetail(detail)
	for i := range inputs {
		d.add(&inputs[i])
	}
	return g.finish(op)
}

// compute is emit into a new register of type t, which it returns as an input for what follows.
func (g *generator) compute(op mir.Opcode, t ir.Type, inputs ...input) input {
	result := g.Temp(t)
	g.emit(op, widthOf(t), result, inputs...)
	return reg(result)
}

// use returns the register that holds v.
func (g *generator) use(v ir.Value) input { return raw(g.Use(v)) }

// consume is use for a register that is tied or fixed.
func (g *generator) consume(v ir.Value) input { return raw(g.Consume(v)) }

// apply emits op on values of the DAG followed by further inputs, such as an immediate. It reads
// one value straight from memory where the row allows, exchanging the first two if that helps.
func (g *generator) apply(op mir.Opcode, w width, result mir.VReg, values []ir.Value, more ...input) *mir.Instr {
	if g.evex {
		op = g.evexTwin(op, w)
	}
	row := &instructions[op]
	first := 0
	if result != mir.NoVReg {
		first = row.firstInput()
	}
	var buffer [5]input
	var ordered [4]ir.Value
	values = append(ordered[:0], values...)
	if row.has(commutes) && !g.readsAs(row, first+1, w, values[1]) && g.readsAs(row, first+1, w, values[0]) {
		values[0], values[1] = values[1], values[0]
	}
	inputs, folded := buffer[:0], false
	for i, v := range values {
		switch overwritten := i == 0 && result != mir.NoVReg && row.has(overwrites); {
		case overwritten && g.ties(row):
			inputs = append(inputs, g.consume(v))
		case !overwritten && !folded && g.readsAs(row, first+i, w, v):
			inputs, folded = append(inputs, g.readAs(row, w, v)), true
		default:
			inputs = append(inputs, g.use(v))
		}
	}
	return g.emit(op, w, result, append(inputs, more...)...)
}

// applyToArgs is apply from the arguments of v to its register, at the width of its type.
func (g *generator) applyToArgs(op mir.Opcode, v ir.Value, more ...input) {
	g.apply(op, widthOf(g.Type(v)), g.Reg(v), g.Args(v), more...)
}

// readsAs reports whether v can be read from memory at one of a row's places.
func (g *generator) readsAs(row *instruction, place int, w width, v ir.Value) bool {
	size := row.places[place].memory.within(w)
	if size == 0 {
		return false
	}
	if g.IsConstant(v) {
		// A vector loop is soon bound by its loads. The allocator keeps the constant in a register if it can.
		hoisted := g.Type(v).IsVector() && g.LoopDepth(g.Node(g.Current()).Block) > 0
		return !hoisted && g.isPooled(v) && int(size) <= g.Type(v).TotalBits()/8
	}
	if !g.canRead(v, size) {
		return g.evex && g.canSpread(row, w, v)
	}
	vex := g.has(featureAVX) && !row.has(legacy)
	return size != w128 || vex || row.has(unaligned) || g.Node(v).Mem().Align() >= align16
}

// readAs returns the memory from which a row reads v, if readsAs says that it can.
func (g *generator) readAs(row *instruction, w width, v ir.Value) input {
	if g.evex && g.canSpread(row, w, v) {
		return g.spread(row.lane, v)
	}
	return g.inMemory(v)
}

// canRead reports whether the low bytes of v can come straight from the memory that it loads.
func (g *generator) canRead(v ir.Value, size width) bool {
	return g.Op(v) == ir.OpLoad && g.Node(v).Mem().Size() >= int(size) && g.CanFoldLoad(v)
}

// inMemory returns the place of a pooled constant, or of a load that the current node performs.
func (g *generator) inMemory(v ir.Value) input {
	if g.IsConstant(v) {
		return g.pooled(g.Image(v))
	}
	return g.accessed(v)
}

func (g *generator) pooled(entry mir.PoolEntry) input { return at(g.Code.InPool(entry), 0) }

// regOrMem returns the low bytes of the integer v, from memory if possible.
func (g *generator) regOrMem(v ir.Value, w width) input {
	if g.canRead(v, w) {
		return g.accessed(v)
	}
	return g.use(v)
}

// immediate returns the low bytes of v if it is a constant that an instruction of width w can hold.
func (g *generator) immediate(v ir.Value, w width) (int64, bool) {
	n := g.Node(v)
	if n.Op != ir.OpConst {
		return 0, false
	}
	x := ir.SignExtend(n.Aux, w.bits())
	return x, fits32(x)
}

// regOrImm returns the integer v, as an immediate if possible.
func (g *generator) regOrImm(v ir.Value, w width) input {
	if x, ok := g.immediate(v, w); ok {
		return imm(x)
	}
	return g.use(v)
}

func fits8(x int64) bool  { return x == int64(int8(x)) }
func fits32(x int64) bool { return x == int64(int32(x)) }
