package backend

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// AsmTarget is what a CPU knows about the operands of inline assembly. The codes r, m, i, n, s, g
// and X mean the same everywhere, but the target still says which registers r stands for.
type AsmTarget interface {
	Machine() *mir.Machine

	// AsmRegister says which register a code, such as "r" or "{ax}" in lower case, gives to a
	// value of the legal type t.
	AsmRegister(code string, t ir.Type) (AsmRegister, bool)
	// AsmImmediate reports whether one of the target's own codes accepts the constant v.
	AsmImmediate(code string, v ir.Value) bool
	// AsmMemory reports whether one of the target's own codes stands for memory.
	AsmMemory(code string) bool
	// AsmCondition reports whether a flag output may name the condition.
	AsmCondition(name string) bool
	// AsmClobber returns the registers that a clobber other than "memory" and "cc" names.
	AsmClobber(name string) (mir.RegSet, bool)

	// MoveAcross emits a move of a value of type t between registers of different banks.
	MoveAcross(to, from mir.VReg, t ir.Type)
	// StoreTo emits a store of the low bytes of a register that holds a value of type t.
	StoreTo(address, value mir.VReg, t ir.Type, size int)
}

// AsmRegister is the register that a constraint asks for.
type AsmRegister struct {
	Class mir.Class
	Fixed bool // it must be Phys
	Stack bool // it is Phys, the stack pointer, which is never allocated
	Phys  mir.PReg
}

// AsmPlace says how an operand of inline assembly is given.
type AsmPlace uint8

// The places of an operand. The comments describe its machine operand.
const (
	AsmInRegister AsmPlace = iota // KindReg or KindPhys
	AsmInMemory                   // a register that holds the address
	AsmConstant                   // KindImm for an integer, otherwise KindLeaf
	AsmFlag                       // a general register, which the printer sets to 0 or 1 afterwards
	AsmLabel                      // KindImm: which successor of the block
)

// AsmOperand describes an operand that a template may refer to.
type AsmOperand struct {
	Place     AsmPlace
	Type      ir.Type      // as in the source, but an integer for a pointer
	Code      string       // the constraint that was chosen
	Condition string       // of an AsmFlag
	Space     ir.AddrSpace // of an AsmInMemory
	Shift     int
}

// AsmStatement is inline assembly after selection. Operands[i] describes the template's $i, which
// is also the i-th operand of the machine instruction.
type AsmStatement struct {
	*ir.InlineAsm
	Operands []AsmOperand
	// Memory is set if it may read or write memory that it does not name.
	Memory bool
}

// AsmSelector selects inline assembly for a CPU, and remembers it until it is printed.
type AsmSelector struct {
	// Statements is indexed by the Aux of the instructions. A target empties it for each function.
	Statements []AsmStatement

	*Selector
	target    AsmTarget
	statement AsmStatement
	operands  []mir.Operand
	after     []asmOutput
}

// asmOutput is an output that needs work once the assembly has run.
type asmOutput struct {
	reg, result mir.VReg // result is NoVReg if the value is to be stored
	address     ir.Value
	t           ir.Type
	size        int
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
	a.Selector, a.target, a.operands, a.after = s, target, a.operands[:0], a.after[:0]
	a.statement = AsmStatement{InlineAsm: asm, Memory: slices.Contains(constraints.Clobbers, "memory")}
	a.checkShape(v, constraints)
	results := slices.Clone(s.Results(v, len(sig.Results)))
	for i := range constraints.Operands {
		switch c := &constraints.Operands[i]; {
		case c.Kind == inlineasm.Label:
			a.add(AsmOperand{Place: AsmLabel}, mir.Imm(int64(c.Succ)))
		case c.Indirect:
			a.indirect(c, s.Arg(v, 1+c.Arg), sig.Params[c.Arg].Attrs.Type)
		case c.Kind == inlineasm.Output:
			a.output(c, sig.Results[c.Result], results[c.Result])
		default:
			a.input(c, sig.Args[c.Arg], s.Arg(v, 1+c.Arg))
		}
	}
	clobbers := a.clobber(constraints.Clobbers)
	in := s.Emit(op, uint64(len(a.Statements)), a.operands...)
	in.Clobbers, in.Flags = clobbers, mir.NoDuplicate|mir.UsesFrame
	if s.Op(v) == ir.OpInvoke {
		in.Flags |= mir.Calls
	}
	s.Code.HasCalls = s.Code.HasCalls || asm.AlignStack
	a.Statements = append(a.Statements, a.statement)
	a.finishOutputs(v)
}

func (a *AsmSelector) checkShape(v ir.Value, constraints *inlineasm.Constraints) {
	sig := a.Signature(v)
	if len(sig.Args) != len(sig.Params) || slices.ContainsFunc(sig.Results, func(p sdag.Part) bool { return p.Count > 1 }) {
		a.Refuse("an operand of this inline assembly does not fit one register")
	}
	if constraints.NumArgs != len(sig.Args) || constraints.NumResults != len(sig.Results) {
		a.Refuse("the constraints of this inline assembly do not match its arguments and results")
	}
	if constraints.NumLabels > 0 && constraints.NumLabels >= len(a.Block(a.Node(v).Block).Succs) {
		a.Refuse("this inline assembly has more label constraints than labels")
	}
}

func (a *AsmSelector) add(operand AsmOperand, o mir.Operand) {
	if operand.Type.IsPtr() {
		operand.Type = operand.Type.WithElem(ir.I64)
	}
	a.statement.Operands, a.operands = append(a.statement.Operands, operand), append(a.operands, o)
}

// register finds the first of c's codes that offers a register for the legal type t.
func (a *AsmSelector) register(c *inlineasm.Operand, t ir.Type) (AsmRegister, string, bool) {
	for _, code := range c.Codes {
		ask := code
		if name := c.Register(); code[0] == '{' {
			ask = "{" + name + "}"
		} else if code == "g" || code == "X" {
			ask = "r"
		}
		if r, ok := a.target.AsmRegister(ask, t); ok {
			return r, code, true
		}
		if code == "X" {
			return AsmRegister{Class: a.set.Class(t)}, code, true
		}
	}
	return AsmRegister{}, "", false
}

func (a *AsmSelector) memoryCode(c *inlineasm.Operand) (string, bool) {
	for _, code := range c.Codes {
		if code == "m" || code == "o" || code == "g" || code == "X" || a.target.AsmMemory(code) {
			return code, true
		}
	}
	return "", false
}

func (a *AsmSelector) refuseOperand(c *inlineasm.Operand, t ir.Type) {
	a.Refuse("operand %d of this inline assembly, of %d bits, does not suit its constraint %q",
		len(a.operands), a.Module.BitsOf(t)*t.Lanes(), c.Codes)
}

func (r AsmRegister) constrain(o mir.Operand) mir.Operand {
	switch {
	case r.Stack:
		return mir.Phys(r.Phys)
	case r.Fixed:
		return o.In(r.Phys)
	}
	return o
}

func (a *AsmSelector) indirect(c *inlineasm.Operand, address ir.Value, t ir.Type) {
	// An input that is tied to this operand is a value, so a register suits the pair best.
	if code, ok := a.memoryCode(c); ok && (c.Tie == inlineasm.None || !c.Allows("rg") || t.IsComposite()) {
		// The address must outlast the register outputs, which may be written before it is read.
		a.add(AsmOperand{Place: AsmInMemory, Type: t, Code: code}, mir.Use(a.Reg(address)).With(mir.Late))
		return
	}
	if t.IsComposite() && slices.Contains([]uint64{1, 2, 4, 8}, a.Module.SizeOf(t)) {
		t = ir.Int(8 * int(a.Module.SizeOf(t)))
	}
	legal := t
	if bits := a.Module.BitsOf(t); !t.IsFloat() && !t.IsVector() {
		legal = ir.Int(max(bits, 32))
	}
	if c.Kind != inlineasm.Output || t.IsComposite() || t == ir.Void {
		a.refuseOperand(c, t)
	}
	r := a.define(c, t, legal, mir.NoVReg)
	a.after = append(a.after, asmOutput{reg: r, address: address, t: legal, size: int(a.Module.StoreSize(t))})
}

func (a *AsmSelector) output(c *inlineasm.Operand, part sdag.Part, result mir.VReg) {
	if result == mir.NoVReg {
		result = a.Temp(part.Type)
	}
	if condition := c.Condition(); condition != "" {
		if !a.target.AsmCondition(condition) || !part.Type.IsInt() || part.Type.IsVector() {
			a.Refuse("invalid flag output %q in inline assembly", c.Codes[0])
		}
		a.add(AsmOperand{Place: AsmFlag, Type: part.Member, Condition: condition}, mir.Def(result))
	} else if r := a.define(c, part.Member, part.Type, result); r != result {
		a.after = append(a.after, asmOutput{reg: r, result: result, t: part.Type})
	}
}

// define adds a register output and returns its register, which is preferred if that will do.
func (a *AsmSelector) define(c *inlineasm.Operand, source, t ir.Type, preferred mir.VReg) mir.VReg {
	register, code, ok := a.register(c, t)
	if !ok {
		a.refuseOperand(c, source)
	}
	r := preferred
	if r == mir.NoVReg || a.Code.VRegs[r].Class != register.Class {
		r = a.Code.NewVReg(register.Class)
	}
	o := mir.Def(r)
	if c.Early {
		o = o.With(mir.Early)
	}
	if register.Stack {
		a.Emit(mir.Nop, 0, mir.Def(r))
	}
	a.add(AsmOperand{Type: source, Code: code}, register.constrain(o))
	return r
}

func (a *AsmSelector) input(c *inlineasm.Operand, part sdag.Part, v ir.Value) {
	if c.Tie != inlineasm.None {
		a.tiedInput(c, part, v)
	} else if code, ok := a.constantCode(c, v); ok {
		o := mir.Leaf(v, 0)
		if x, isInt := a.ConstInt(v); isInt && part.Member == ir.I1 {
			o = mir.Imm(x & 1)
		} else if isInt {
			o = mir.Imm(ir.SignExtend(uint64(x), a.Module.BitsOf(part.Member)))
		}
		a.add(AsmOperand{Place: AsmConstant, Type: part.Member, Code: code}, o)
	} else if register, code, ok := a.register(c, part.Type); ok {
		a.add(AsmOperand{Type: part.Member, Code: code}, register.constrain(mir.Use(a.inClass(v, register.Class))))
	} else if code, ok := a.memoryCode(c); ok {
		slot := a.Code.NewSlot(uint64(part.Size), ir.AlignOfBytes(uint64(part.Size)))
		address := a.Reg(a.Leaf(ir.OpSlot, ir.I64, uint64(slot)))
		a.target.StoreTo(address, a.Reg(v), part.Type, part.Size)
		a.add(AsmOperand{Place: AsmInMemory, Type: part.Member, Code: code}, mir.Use(address).With(mir.Late))
	} else {
		a.refuseOperand(c, part.Member)
	}
}

func (a *AsmSelector) tiedInput(c *inlineasm.Operand, part sdag.Part, v ir.Value) {
	output, described := &a.operands[c.Tie], a.statement.Operands[c.Tie]
	switch {
	case described.Place == AsmInMemory && !a.IsConstant(v):
		a.target.StoreTo(output.VReg(), a.Reg(v), part.Type, part.Size)
		fallthrough
	case output.Kind == mir.KindPhys:
		a.add(described, *output)
	case described.Place != AsmInRegister:
		a.Refuse("operand %d of this inline assembly is tied to an output that is not in a register", len(a.operands))
	default:
		o := mir.Use(a.inClass(v, a.Code.VRegs[output.VReg()].Class))
		if output.Role&mir.Fixed != 0 {
			o, output.Role = o.In(output.Phys), output.Role&^mir.Early
		} else {
			*output = output.TiedTo(len(a.operands))
		}
		a.add(AsmOperand{Type: part.Member, Code: described.Code}, o)
	}
}

func (a *AsmSelector) constantCode(c *inlineasm.Operand, v ir.Value) (string, bool) {
	op := a.Op(v)
	number := op == ir.OpConst && a.Type(v).IsInt() && !a.Type(v).IsVector()
	symbol := op == ir.OpGlobal || op == ir.OpBlockAddress
	for _, code := range c.Codes {
		either := code == "i" || code == "X" || code == "g" && number
		if number && (either || code == "n") || symbol && (either || code == "s") ||
			a.IsConstant(v) && a.target.AsmImmediate(code, v) {
			return code, true
		}
	}
	return "", false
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

// clobber makes each clobbered register an early definition, since no operand may share it. It
// returns those that cannot be, because they are fixed operands already or are never allocated.
func (a *AsmSelector) clobber(names []string) mir.RegSet {
	var set, fixed mir.RegSet
	for _, name := range names {
		regs, ok := a.target.AsmClobber(name)
		if !ok && name != "memory" && name != "cc" {
			a.Refuse("inline assembly clobbers %q, which is not a register of this target", name)
		}
		set |= regs
	}
	for _, o := range a.operands {
		if o.Role&mir.Fixed != 0 {
			fixed |= mir.SetOf(o.Phys)
			if o.IsDef() {
				set &^= mir.SetOf(o.Phys)
			}
		}
	}
	for class, info := range a.target.Machine().Classes {
		for r := range (set &^ fixed &^ a.Code.Reserved & mir.SetOf(info.Order...)).All() {
			a.operands = append(a.operands, mir.Def(a.Code.NewVReg(mir.Class(class))).In(r).With(mir.Early))
			set &^= mir.SetOf(r)
		}
	}
	return set
}

func (a *AsmSelector) finishOutputs(v ir.Value) {
	if len(a.after) > 0 && a.Op(v).IsTerminator() {
		a.Refuse("an output of inline assembly that branches must be in the usual register for its type")
	}
	for _, output := range a.after {
		if output.result != mir.NoVReg {
			a.move(output.result, output.reg, output.t)
			continue
		}
		r := output.reg
		if a.Code.VRegs[r].Class != a.set.Class(output.t) {
			r = a.Temp(output.t)
			a.move(r, output.reg, output.t)
		}
		a.target.StoreTo(a.Reg(output.address), r, output.t, output.size)
	}
}
