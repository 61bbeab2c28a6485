package backend

import (
	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// This file chooses among the codes of a constraint, and turns clobbers into operands.

// survey counts the general registers that nothing else may need, and finds the high bytes.
func (a *AsmSelector) survey(constraints *inlineasm.Constraints, clobbers mir.RegSet) {
	const forTheFrame = 2
	general := mir.SetOf(a.target.Machine().Classes[a.set.Class(ir.I64)].Order...)
	a.spare = (general &^ clobbers).Len() - forTheFrame
	for i := range constraints.Operands {
		c := &constraints.Operands[i]
		if _, mayBeMemory := a.memoryCode(c); len(c.Codes) > 0 && (!mayBeMemory || !c.Allows("rg")) {
			a.spare--
		}
		if c.Register() == "" {
			continue
		}
		if register, _, ok := a.register(c, ir.I32); ok && register.Offset != 0 {
			a.stageFor(register, c.Kind == inlineasm.Output)
			if c.Tie != inlineasm.None {
				a.stageFor(register, false)
			}
		}
	}
}

// register finds the first of c's codes that offers a register for the type t.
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

func (a *AsmSelector) constantCode(c *inlineasm.Operand, v ir.Value) (string, bool) {
	op := a.Op(v)
	number := op == ir.OpConst && a.Type(v).IsInt() && !a.Type(v).IsVector()
	symbol := op == ir.OpGlobal || op == ir.OpBlockAddress
	for _, code := range c.Codes {
		var accepts bool
		switch code {
		case "i", "X":
			accepts = number || symbol
		case "n", "g":
			accepts = number
		case "s":
			accepts = symbol
		}
		if accepts || a.IsConstant(v) && a.target.AsmImmediate(code, v) {
			return code, true
		}
	}
	return "", false
}

// takesSpare reports whether an operand that would do in memory too can have a register.
func (a *AsmSelector) takesSpare() bool {
	a.spare--
	return a.spare >= 0
}

func (a *AsmSelector) refuseOperand(c *inlineasm.Operand, t ir.Type) {
	a.Refuse("operand %d of this inline assembly, of %d bits, does not suit its constraint %q",
		a.index, a.Module.BitsOf(t)*t.Lanes(), c.Codes)
}

// clobbered returns the registers that a list of clobbers names.
func (a *AsmSelector) clobbered(names []string) (set mir.RegSet) {
	for _, name := range names {
		regs, ok := a.target.AsmClobber(name)
		if !ok && name != "memory" && name != "cc" {
			a.Refuse("inline assembly clobbers %q, which is not a register of this target", name)
		}
		set |= regs
	}
	return set
}

// clobber makes each clobbered register an early definition, since no operand may share it. It
// returns those that cannot be, because they are fixed operands already or are never allocated.
func (a *AsmSelector) clobber(set mir.RegSet) mir.RegSet {
	var fixed mir.RegSet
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
