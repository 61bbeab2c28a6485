package backend

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// AsmSelector selects inline assembly for a CPU, and remembers it until it is printed.
type AsmSelector struct {
	// Statements is indexed by the Aux of the instructions. A target empties it for each function.
	Statements []AsmStatement

	*Selector
	target    AsmTarget
	statement AsmStatement
	operands  []mir.Operand // the template's, then the further parts of those, then the clobbers
	registers []AsmRegister // by operand
	index     int           // of the operand in hand
	spare     int           // how many more operands that would do in memory can have a register
	stages    []asmStage
	after     []func() // what outputs need once the assembly has run
}

// asmValue is an argument or a result, in its legal parts.
type asmValue struct {
	parts   []sdag.Part
	values  []ir.Value // of an argument
	results []mir.VReg // of a result
}

// Select emits op for the current node, a call, invoke or callbr of inline assembly. As a terminator,
// the instruction continues at its block's first successor.
func (a *AsmSelector) Select(s *Selector, target AsmTarget, op mir.Opcode) {
	v := s.Current()
	asm, sig := s.Asm(s.Arg(v, 0)), s.Signature(v)
	constraints, err := inlineasm.Parse(asm.Constraints)
	if err != nil {
		s.Refuse("%v", err)
	}
	count := len(constraints.Operands)
	a.Selector, a.target, a.after, a.stages = s, target, a.after[:0], a.stages[:0]
	a.operands, a.registers = ir.Cleared(a.operands, count), ir.Cleared(a.registers, count)
	a.statement = AsmStatement{InlineAsm: asm, Operands: make([]AsmOperand, count), Memory: slices.Contains(constraints.Clobbers, "memory")}
	args, results := a.valuesOf(v, constraints)
	clobbers := a.clobbered(constraints.Clobbers)
	a.survey(constraints, clobbers)
	for a.index = range constraints.Operands {
		switch c := &constraints.Operands[a.index]; {
		case c.Kind == inlineasm.Label:
			a.place(AsmOperand{Place: AsmLabel}, mir.Imm(int64(c.Succ)))
		case c.Indirect:
			a.indirect(c, args[c.Arg].values[0], &sig.Params[c.Arg])
		case c.Kind == inlineasm.Output:
			a.output(c, results[c.Result])
		default:
			a.input(c, args[c.Arg])
		}
	}
	a.fillStages()
	clobbers = a.clobber(clobbers)
	in := s.Emit(op, uint64(len(a.Statements)), a.operands...)
	in.Clobbers, in.Flags = clobbers, mir.NoDuplicate|mir.UsesFrame
	if s.Op(v) == ir.OpInvoke {
		in.Flags |= mir.Calls
	}
	s.Code.HasCalls = s.Code.HasCalls || asm.AlignStack
	a.Statements = append(a.Statements, a.statement)
	if len(a.after) > 0 && a.Op(v).IsTerminator() {
		a.Refuse("an output of inline assembly that branches must be in the usual register for its type")
	}
	for _, finish := range a.after {
		finish()
	}
}

// valuesOf groups the parts of the arguments and of the results.
func (a *AsmSelector) valuesOf(v ir.Value, constraints *inlineasm.Constraints) (args, results []asmValue) {
	sig := a.Signature(v)
	for i := 0; i < len(sig.Args); i += sig.Args[i].Count {
		end := i + sig.Args[i].Count
		args = append(args, asmValue{parts: sig.Args[i:end], values: slices.Clone(a.Args(v)[1+i : 1+end])})
	}
	registers := slices.Clone(a.Results(v, len(sig.Results)))
	for i, part := range sig.Results {
		if registers[i] == mir.NoVReg {
			registers[i] = a.Temp(part.Type)
		}
		if part.Index == 0 {
			results = append(results, asmValue{parts: sig.Results[i : i+part.Count], results: registers[i : i+part.Count]})
		}
	}
	switch {
	case len(args) != len(sig.Params):
		a.Refuse("an operand of this inline assembly is an aggregate, which fits no register")
	case constraints.NumArgs != len(args) || constraints.NumResults != len(results):
		a.Refuse("the constraints of this inline assembly do not match its arguments and results")
	case constraints.NumLabels > 0 && constraints.NumLabels >= len(a.Block(a.Node(v).Block).Succs):
		a.Refuse("this inline assembly has more label constraints than labels")
	}
	return args, results
}

// place gives the operand in hand its description and its place.
func (a *AsmSelector) place(operand AsmOperand, o mir.Operand) {
	if operand.Type.IsPtr() {
		operand.Type = operand.Type.WithElem(ir.I64)
	}
	operand.Offset = a.registers[a.index].Offset
	a.statement.Operands[a.index], a.operands[a.index] = operand, o
}

// typeAsked returns the type for which a value needs a register.
func (x *asmValue) typeAsked() ir.Type {
	if len(x.parts) > 1 {
		return x.parts[0].Member
	}
	return x.parts[0].Type
}

// constrain returns an operand for the i-th part of a value.
func (r AsmRegister) constrain(o mir.Operand, part int) mir.Operand {
	switch {
	case r.Stack:
		return mir.Phys(r.Phys)
	case r.Fixed && part > 0:
		return o.In(r.Second)
	case r.Fixed:
		return o.In(r.Phys)
	}
	return o
}

// indirect places an operand that is given by its address.
func (a *AsmSelector) indirect(c *inlineasm.Operand, address ir.Value, param *sdag.Param) {
	t, size := param.Attrs.Type, uint64(0)
	if t != ir.Void {
		size = a.Module.StoreSize(t)
	}
	// An input that is tied to this operand is a value, so a register suits the pair best.
	if code, ok := a.memoryCode(c); ok && (c.Tie == inlineasm.None || !c.Allows("rg") || t.IsComposite() || size > 8 || !a.takesSpare()) {
		a.placeInMemory(AsmOperand{Type: t, Code: code, Space: param.Type.AddrSpace()}, address)
	} else {
		a.storedOutput(c, address, t, size, param.Type.AddrSpace())
	}
}

// storedOutput gives an indirect output a register, which is then stored at its address.
func (a *AsmSelector) storedOutput(c *inlineasm.Operand, address ir.Value, t ir.Type, size uint64, space ir.AddrSpace) {
	if t.IsComposite() && slices.Contains([]uint64{1, 2, 4, 8}, size) {
		t = ir.Int(8 * int(size))
	}
	legal := t
	if bits := a.Module.BitsOf(t); !t.IsFloat() && !t.IsVector() {
		legal = ir.Int(max(bits, 32))
	}
	if c.Kind != inlineasm.Output || t.IsComposite() || t == ir.Void || legal.Bits() > 64 && legal.IsInt() {
		a.refuseOperand(c, t)
	}
	r := a.Temp(legal)
	a.output(c, asmValue{parts: []sdag.Part{{Type: legal, Member: t, Count: 1, Size: int(size)}}, results: []mir.VReg{r}})
	a.after = append(a.after, func() {
		a.target.StoreTo(a.target.AsmAddress(address), r, legal, ir.Mem(0).WithSize(int(size)).WithSpace(space))
	})
}

func (a *AsmSelector) placeInMemory(described AsmOperand, address ir.Value) {
	o := a.target.AsmAddress(address)
	described.Place = AsmInMemory
	if o.IsUse() {
		o = o.With(mir.Late) // it must outlast the register outputs, which may be written before it is read
	}
	a.place(described, o)
}

// isStaged reports whether a value reaches its register through a slot, and refuses it if it fits in no way.
func (a *AsmSelector) isStaged(c *inlineasm.Operand, x asmValue, register AsmRegister) bool {
	classes, whole := a.target.Machine().Classes, x.parts[0].Member
	switch class := &classes[register.Class]; {
	case len(x.parts) == 1:
		return a.findStage(register, c.Kind == inlineasm.Output) != nil
	case class.Size*8 >= whole.TotalBits() && class.Size > 8:
		return true
	case len(x.parts) > 2 || whole.IsVector() || class.Bank != classes[a.set.Class(ir.I64)].Bank || register.Fixed && !register.Pair:
		a.refuseOperand(c, whole)
	}
	return false
}

func (a *AsmSelector) output(c *inlineasm.Operand, x asmValue) {
	described := AsmOperand{Type: x.parts[0].Member}
	if described.Condition = c.Condition(); described.Condition != "" {
		if t := x.typeAsked(); !a.target.AsmCondition(described.Condition) || !t.IsInt() || t.IsVector() || len(x.parts) > 1 {
			a.Refuse("invalid flag output %q in inline assembly", c.Codes[0])
		}
		described.Place = AsmFlag
		a.place(described, mir.Def(x.results[0]))
		return
	}
	register, code, ok := a.register(c, x.typeAsked())
	if !ok {
		a.refuseOperand(c, described.Type)
	}
	described.Code, a.registers[a.index] = code, register
	define := func(r mir.VReg, part int) mir.Operand {
		o := mir.Def(r)
		if c.Early {
			o = o.With(mir.Early)
		}
		if register.Stack {
			a.Emit(mir.Nop, 0, mir.Def(r))
		}
		return register.constrain(o, part)
	}
	if a.isStaged(c, x, register) {
		a.stagedOutput(described, x, define)
		return
	}
	for i, result := range x.results {
		r := result
		if a.Code.VRegs[r].Class != register.Class {
			r = a.Code.NewVReg(register.Class)
			a.after = append(a.after, func() { a.move(result, r, x.parts[i].Type) })
		}
		a.placePart(described, i, define(r, i))
	}
}

// placePart is place for the i-th part of a value. The template can name only the first.
func (a *AsmSelector) placePart(described AsmOperand, i int, o mir.Operand) {
	if i == 0 {
		a.place(described, o)
	} else {
		a.statement.Operands[a.index].second, a.operands = len(a.operands), append(a.operands, o)
	}
}

func (a *AsmSelector) input(c *inlineasm.Operand, x asmValue) {
	described, v := AsmOperand{Type: x.parts[0].Member}, x.values[0]
	if c.Tie != inlineasm.None {
		a.tiedInput(c, x)
		return
	}
	if code, ok := a.constantCode(c, v); ok && len(x.parts) == 1 {
		o := mir.Leaf(v, 0)
		if number, isInt := a.ConstInt(v); isInt && described.Type == ir.I1 {
			o = mir.Imm(number & 1)
		} else if isInt {
			o = mir.Imm(ir.SignExtend(uint64(number), a.Module.BitsOf(described.Type)))
		}
		described.Place, described.Code = AsmConstant, code
		a.place(described, o)
		return
	}
	register, code, inRegister := a.register(c, x.typeAsked())
	memoryCode, inMemory := a.memoryCode(c)
	switch {
	case inRegister && (!inMemory || len(x.parts) == 1 && (!c.Allows("rg") || a.takesSpare())):
		described.Code = code
		a.useRegister(c, described, x, register)
	case inMemory:
		slot := a.slotFor(x)
		a.storeParts(mir.InSlot(slot, 0), x, 0)
		described.Code = memoryCode
		a.placeInMemory(described, a.Leaf(ir.OpSlot, ir.I64, uint64(slot)))
	default:
		a.refuseOperand(c, described.Type)
	}
}

func (a *AsmSelector) useRegister(c *inlineasm.Operand, described AsmOperand, x asmValue, register AsmRegister) {
	a.registers[a.index] = register
	if a.isStaged(c, x, register) {
		a.stagedInput(described, x)
		return
	}
	for i, v := range x.values {
		a.placePart(described, i, register.constrain(mir.Use(a.inClass(v, register.Class)), i))
	}
}

func (a *AsmSelector) tiedInput(c *inlineasm.Operand, x asmValue) {
	described, register := a.statement.Operands[c.Tie], a.registers[c.Tie]
	switch {
	case described.Place == AsmInMemory:
		a.storeParts(a.operands[c.Tie], x, described.Space)
		fallthrough
	case register.Stack:
		a.place(described, a.operands[c.Tie])
		return
	case described.Place != AsmInRegister:
		a.Refuse("operand %d of this inline assembly is tied to an output that is not in a register", a.index)
	}
	a.useRegister(c, AsmOperand{Type: x.parts[0].Member, Code: described.Code}, x, register)
	a.tie(c.Tie, a.index)
	if second := a.statement.Operands[a.index].second; second != 0 && described.second != 0 {
		a.tie(described.second, second)
	}
}

func (a *AsmSelector) tie(output, input int) {
	switch o := &a.operands[output]; {
	case o.Role&mir.Fixed != 0:
		o.Role &^= mir.Early
	case input > math.MaxUint8:
		a.Refuse("inline assembly can tie only its first %d operands", math.MaxUint8+1)
	case o.IsDef():
		*o = o.TiedTo(input)
	}
}

// inClass returns a register of the class that holds v.
func (a *AsmSelector) inClass(v ir.Value, class mir.Class) mir.VReg {
	r := a.Consume(v).VReg()
	if a.Code.VRegs[r].Class == class {
		return r
	}
	moved := a.Code.NewVReg(class)
	a.move(moved, r, a.Type(v))
	return moved
}

func (a *AsmSelector) move(to, from mir.VReg, t ir.Type) {
	if classes := a.target.Machine().Classes; classes[a.Code.VRegs[to].Class].Bank == classes[a.Code.VRegs[from].Class].Bank {
		a.Emit(mir.Copy, 0, mir.Def(to), mir.Use(from))
	} else {
		a.target.MoveAcross(to, from, t)
	}
}
