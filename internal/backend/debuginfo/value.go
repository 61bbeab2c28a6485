package debuginfo

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// number names what registers and slots hold: from 1 the parameters of the DAG, and then the virtual registers.
type number uint32

// valueID is an index into programs.values. Equal values have one.
type valueID uint32

const (
	unknown    valueID = iota
	labelValue         // the address of the code at which it is bound
)

// maxNumbers bounds the registers that one value may depend on.
const maxNumbers = 3

// value is a program for a stack of 64-bit words, which computes a variable or its address.
type value struct {
	start, end uint32 // a window of programs.steps
	numbers    [maxNumbers]number
	isAddress  bool
}

type step struct {
	op      dwarf.Op
	operand uint64
}

// The steps that are not DWARF's, with their operands.
const (
	pushNumber   dwarf.Op = 0x100 + iota // an index into value.numbers
	pushSlot                             // the mir.SlotID whose address it is
	pushArgument                         // an offset from the first stack argument, whose address it is
)

// programs holds the values of a function. The one being made is at the end of steps.
type programs struct {
	values []value
	steps  []step
	byHash map[uint64]valueID
	next   value

	asParam   []number  // by VReg: the parameter that it is, or 0
	constants []valueID // by number
	recipes   []valueID // likewise, for some arguments of calls
	needs     []uint8   // by number: how many of its bytes some value reads

	expression decoder
}

func (d *Describer) resetValues() {
	p, params := &d.programs, d.code.DAG.Params
	p.values, p.steps, p.byHash = append(p.values[:0], value{}, value{}), p.steps[:0], emptied(p.byHash)
	p.asParam, p.constants, p.needs = ir.Cleared(p.asParam, len(d.code.VRegs)), p.constants[:0], p.needs[:0]
	p.recipes = p.recipes[:0]
	for i, param := range params {
		p.asParam[d.selection.Register(param)] = number(i + 1)
	}
}

func (d *Describer) numberOf(r mir.VReg) number {
	switch {
	case r == mir.NoVReg:
		return 0
	case int(r) < len(d.asParam) && d.asParam[r] != 0:
		return d.asParam[r]
	}
	return number(len(d.code.DAG.Params)) + number(r)
}

// Constant says that a register holds a constant of the DAG.
func (d *Describer) Constant(r mir.VReg, v ir.Value) {
	d.startValue()
	if d.full && d.optimize && d.push(d.code.DAG, v, 0) {
		n := d.numberOf(r)
		d.constants = ir.Extended(d.constants, int(n)+1)
		d.constants[n] = d.endValue(false)
	}
}

func (p *programs) startValue() {
	end := p.values[len(p.values)-1].end
	p.steps, p.next = p.steps[:end], value{start: end}
}

func (p *programs) endValue(isAddress bool) valueID {
	const golden = 0x9e3779b97f4a7c15
	v := p.next
	v.end, v.isAddress = uint32(len(p.steps)), isAddress
	hash := uint64(v.numbers[0]) | uint64(v.numbers[1])<<32
	for _, s := range p.stepsOf(&v) {
		hash = (hash>>29 ^ hash + s.operand ^ uint64(s.op)<<48) * golden
	}
	if isAddress {
		hash = ^hash
	}
	id := p.byHash[hash]
	if old := &p.values[id]; id == unknown || old.numbers != v.numbers || old.isAddress != isAddress || !slices.Equal(p.stepsOf(old), p.stepsOf(&v)) {
		id = valueID(len(p.values))
		p.values, p.byHash[hash] = append(ir.WithRoom(p.values, 1), v), id
	}
	return id
}

func (p *programs) stepsOf(v *value) []step { return p.steps[v.start:v.end] }

func (p *programs) add(op dwarf.Op, operand uint64) {
	p.steps = append(ir.WithRoom(p.steps, 1), step{op, operand})
}

func (p *programs) pushConst(x uint64) { p.add(dwarf.OpConstU, x) }

// with applies an operation to the top of the stack and a number.
func (p *programs) with(op dwarf.Op, x uint64) {
	switch {
	case op == dwarf.OpPlus && x == 0, op == dwarf.OpMul && x == 1:
	case op == dwarf.OpPlus && int64(x) > 0:
		p.add(dwarf.OpPlusUConst, x)
	default:
		p.pushConst(x)
		p.add(op, 0)
	}
}

// extend gives the top of the stack, of which only the low bits are right, their value.
func (p *programs) extend(bits int, signed bool) {
	switch last := &p.steps[len(p.steps)-1]; {
	case bits >= 64:
	case last.op == dwarf.OpConstU && signed:
		last.operand = uint64(ir.SignExtend(last.operand, bits))
	case last.op == dwarf.OpConstU:
		last.operand &= ir.LowBits(bits)
	case signed:
		p.with(dwarf.OpShl, uint64(64-bits))
		p.with(dwarf.OpShrA, uint64(64-bits))
	default:
		p.with(dwarf.OpAnd, ir.LowBits(bits))
	}
}

// pushHeld pushes what some register or slot holds, unless the value depends on too many.
func (p *programs) pushHeld(n number, bytes int) bool {
	i := slices.IndexFunc(p.next.numbers[:], func(other number) bool { return other == n || other == 0 })
	if i >= 0 {
		p.next.numbers[i] = n
		p.add(pushNumber, uint64(i))
		p.need(n, bytes)
	}
	return i >= 0
}

func (p *programs) need(n number, bytes int) {
	p.needs = ir.Extended(p.needs, int(n)+1)
	p.needs[n] = max(p.needs[n], uint8(bytes))
}

// readExpression returns the operations of a DIExpression, which are good until the next call, and the part
// of its variable that it describes.
func (d *Describer) readExpression(id ir.MD) (operations []ir.MDField, part bits) {
	node := d.expression.decode(d.Module, id)
	operations, part = splitFragment(node.Fields)
	if len(operations) == 2 && operations[0].Int == di.OpArg && operations[1].Int == 0 {
		operations = nil
	}
	return operations, part
}

func splitFragment(operations []ir.MDField) ([]ir.MDField, bits) {
	if before, offset, size, found := ir.CutFragment(operations); found {
		return before, whole.narrowed(offset, size)
	}
	return operations, whole
}

// operation says what an operation of a DIExpression does to the stack.
type operation struct {
	pops, pushes int8
	// high says that the low bits of its result depend on the high bits of its operands, and how it reads those.
	high extension
}

type extension uint8

const (
	anyBits extension = iota
	signBits
	zeroBits
)

// operationOf returns the zero value for an operation that a location cannot have.
func operationOf(op int64) operation {
	switch op := dwarf.Op(op); op {
	case dwarf.OpConstU, dwarf.OpConstS, dwarf.OpPushObject, di.OpArg:
		return operation{0, 1, anyBits}
	case dwarf.OpDeref, dwarf.OpDerefSize, dwarf.OpNeg, dwarf.OpNot, dwarf.OpPlusUConst, dwarf.OpStackValue,
		di.OpConvert, di.OpExtractBitsSExt, di.OpExtractBitsZExt, di.OpTagOffset, di.OpEntryValue:
		return operation{1, 1, anyBits}
	case dwarf.OpPlus, dwarf.OpMinus, dwarf.OpMul, dwarf.OpAnd, dwarf.OpOr, dwarf.OpXor:
		return operation{2, 1, anyBits}
	case dwarf.OpShl, dwarf.OpShr, dwarf.OpEQ, dwarf.OpNE:
		return operation{2, 1, zeroBits}
	case dwarf.OpShrA, dwarf.OpDiv, dwarf.OpMod, dwarf.OpLT, dwarf.OpLE, dwarf.OpGT, dwarf.OpGE:
		return operation{2, 1, signBits}
	case dwarf.OpAbs:
		return operation{1, 1, signBits}
	case dwarf.OpDup:
		return operation{1, 2, anyBits}
	case dwarf.OpDrop:
		return operation{1, 0, anyBits}
	case dwarf.OpSwap:
		return operation{2, 2, anyBits}
	case dwarf.OpOver:
		return operation{2, 3, anyBits}
	case dwarf.OpRot:
		return operation{3, 3, anyBits}
	default:
		if dwarf.OpLit0 <= op && op <= dwarf.OpLit31 {
			return operation{0, 1, anyBits}
		}
	}
	return operation{}
}

// evaluate returns the value that a record gives its variable.
func (d *Describer) evaluate(r *ir.Record, operations []ir.MDField) valueID {
	if len(r.Values) == 0 {
		return unknown
	}
	d.startValue()
	if len(operations) == 0 {
		v := d.source.Resolve(r.Values[0])
		if !d.push(d.source, v, maxSalvageDepth) {
			return unknown
		}
		// A register that holds an i1 holds 0 or 1, but any other narrow integer has garbage above it.
		if t := d.source.Type(v); t.IsInt() && !t.IsVector() && t.Bits()%8 != 0 && (t != ir.I1 || len(d.steps) > int(d.next.start)+1) {
			d.extend(t.Bits(), false)
		}
		return d.endValue(r.Kind != ir.RecordValue)
	}
	width, hasArgs := 64, false
	for i := 0; i < len(operations); i += 1 + di.OperandCount(operations[i].Int) {
		hasArgs = hasArgs || operations[i].Int == di.OpArg
	}
	pushArg := func(i uint64) bool {
		if i >= uint64(len(r.Values)) {
			return false
		}
		v := d.source.Resolve(r.Values[i])
		width = wordBits(d.source, v)
		return width != 0 && d.push(d.source, v, maxSalvageDepth)
	}
	depth := 0
	if !hasArgs {
		depth = 1
		if !pushArg(0) {
			return unknown
		}
	}
	isValue, ok := d.translate(operations, depth, &width, pushArg)
	if !ok {
		return unknown
	}
	// Without DW_OP_stack_value the result is an address, and a value's last DW_OP_deref says as much.
	if last := len(d.steps) - 1; !isValue && r.Kind == ir.RecordValue {
		if d.steps[last].op == dwarf.OpDeref {
			d.steps = d.steps[:last]
		} else if first := operations[0].Int; first == di.OpEntryValue && len(operations) == 2 || first == di.OpTagOffset && len(operations) == 2 {
			isValue = true
		}
	}
	return d.endValue(!isValue)
}

// translate adds the steps for the operations of a DIExpression, which start with some words on the stack.
// Those are integers of a width that pushArg may change, with garbage above.
func (p *programs) translate(operations []ir.MDField, depth int, width *int, pushArg func(uint64) bool) (isValue, ok bool) {
	const longest, signed, signedChar = 256, 0x05, 0x06
	for i := 0; i < len(operations); i += 1 + di.OperandCount(operations[i].Int) {
		code := operations[i].Int
		does, count := operationOf(code), di.OperandCount(code)
		if code>>16 != 0 || does == (operation{}) || depth < int(does.pops) || i+count >= len(operations) || i > longest {
			return false, false
		}
		var x, y uint64
		depth += int(does.pushes - does.pops)
		if count > 0 {
			x, y = uint64(operations[i+1].Int), uint64(operations[i+count].Int)
		}
		if does.high != anyBits && *width < 64 {
			p.extend(*width, does.high == signBits)
			if does.pops == 2 && dwarf.Op(code) != dwarf.OpShl {
				p.add(dwarf.OpSwap, 0)
				p.extend(*width, does.high == signBits)
				p.add(dwarf.OpSwap, 0)
			}
		}
		switch op := dwarf.Op(code); op {
		case di.OpArg:
			if !pushArg(x) {
				return false, false
			}
		case di.OpConvert:
			if x == 0 || x > 64 {
				return false, false
			}
			*width = int(x)
			p.extend(*width, y == signed || y == signedChar)
		case di.OpExtractBitsSExt, di.OpExtractBitsZExt:
			if y == 0 || x >= 64 || y > 64-x {
				return false, false
			}
			p.with(dwarf.OpShr, x)
			p.extend(int(y), op == di.OpExtractBitsSExt)
			isValue = true
		case dwarf.OpStackValue:
			isValue = true
		case di.OpTagOffset, di.OpEntryValue: // a parameter has but one value
		case dwarf.OpConstS:
			p.pushConst(x)
		case dwarf.OpDeref, dwarf.OpDerefSize:
			*width = 64
			p.add(op, x)
		default:
			p.add(op, x)
		}
	}
	return isValue, depth > 0
}
