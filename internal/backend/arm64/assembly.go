package arm64

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// registerNamed reads the name of a general register, or of sp.
func registerNamed(name string) (mir.PReg, bool) {
	switch name {
	case "sp", "wsp":
		return sp, true
	case "fp":
		return fp, true
	case "lr":
		return lr, true
	}
	return numberedRegister(name, "xwr", lr)
}

func numberedRegister(name, prefixes string, last mir.PReg) (mir.PReg, bool) {
	if name == "" || !strings.Contains(prefixes, name[:1]) {
		return 0, false
	}
	n, err := strconv.ParseUint(name[1:], 10, 8)
	return mir.PReg(n), err == nil && mir.PReg(n) <= last
}

// AsmRegister knows r, w, x, y and the registers in braces.
func (g *generator) AsmRegister(code string, t ir.Type) (backend.AsmRegister, bool) {
	vector := backend.AsmRegister{Class: max(classOf(t), classFloat)}
	fitsGeneral := t != ir.FP128
	switch code {
	case "r":
		return backend.AsmRegister{}, fitsGeneral
	case "w":
		return vector, g.has(isa.FP)
	case "x", "y":
		return backend.AsmRegister{Class: either(code == "x", classLow16, classLow8)}, g.has(isa.FP)
	}
	name, braced := strings.CutPrefix(strings.TrimSuffix(code, "}"), "{")
	if r, ok := registerNamed(name); ok && braced {
		return backend.AsmRegister{Fixed: true, Stack: r == sp, Phys: r}, fitsGeneral
	}
	r, ok := numberedRegister(name, "vqdshb", 31)
	vector.Fixed, vector.Phys = true, v0+r
	return vector, ok && braced
}

// AsmImmediate knows the letters for the immediates of add, of logic and of mov, and for zero.
func (g *generator) AsmImmediate(code string, v ir.Value) bool {
	x, ok := g.ConstInt(v)
	switch code {
	case "I":
		return ok && isa.IsAddend(x)
	case "J":
		return ok && isa.IsAddend(-x)
	case "K", "L":
		return ok && isa.IsLogical(uint64(x), either(code == "K", 32, 64))
	case "M", "N":
		return ok && planConstant(uint64(x)&ir.LowBits(either(code == "M", 32, 64))).length() == 1
	case "z", "Z":
		return ok && x == 0
	case "S":
		return g.Op(v) == ir.OpGlobal || g.Op(v) == ir.OpBlockAddress
	}
	return false
}

// AsmMemory knows Q, an address in one register, which is how every memory operand is given.
func (g *generator) AsmMemory(code string) bool { return code == "Q" || code == "Ump" }

// AsmCondition reports whether name is a condition.
func (g *generator) AsmCondition(name string) bool {
	c, ok := isa.WordNamed(isa.Condition, name)
	return ok && isa.Cond(c) < isa.AL
}

// AsmClobber returns the register that a clobber names. Those that hold no values count as none.
func (g *generator) AsmClobber(name string) (mir.RegSet, bool) {
	if r, ok := registerNamed(name); ok {
		return mir.SetOf(r) &^ mir.SetOf(sp), true
	}
	if r, ok := numberedRegister(name, "vqdshbz", 31); ok {
		return mir.SetOf(v0 + r), true
	}
	_, predicate := numberedRegister(name, "p", 15)
	// Front ends that were written for x86 add the last three to all assembly.
	return 0, predicate || slices.Contains([]string{"nzcv", "ffr", "vg", "za", "zt0", "fpmr", "fpcr", "xzr", "wzr", "dirflag", "fpsr", "flags"}, name)
}

func (p *printer) inlineAsm(in *mir.Instr, operands []mir.Operand) {
	statement := &p.gen.assembly.Statements[in.Aux]
	context := inlineasm.Context{
		NumOperands: len(statement.Operands), Comment: p.Comment, PrivatePrefix: p.PrivatePrefix, UID: p.UID(),
		Operand: func(out []byte, i int, modifier string) ([]byte, error) {
			p.Buf = out
			err := p.asmOperand(&statement.Operands[i], operands[i], modifier)
			return p.Buf, err
		},
	}
	p.Byte('\t').Str(p.Comment).Str("APP\n\t")
	out, err := inlineasm.Expand(p.Buf, statement.Template, &context)
	if err != nil {
		panic(p.Func.DAG.Errorf(in.Origin, "%v", err))
	}
	p.Buf = out
	p.Str("\n\t").Str(p.Comment).Str("NO_APP").End()
}

func (p *printer) asmOperand(described *backend.AsmOperand, o mir.Operand, modifier string) error {
	switch {
	case described.Place == backend.AsmLabel:
		p.Label(p.Succ(int(o.Imm)))
	case described.Place == backend.AsmInMemory, modifier == "a" && o.Kind == mir.KindReg:
		p.Byte('[')
		p.register(o.Phys, isa.RegX)
		p.Byte(']')
	case described.Place == backend.AsmFlag:
		return errors.New("inline assembly refers to a flag output, which has no register until it ends")
	case o.Kind == mir.KindLeaf:
		p.Address(o, "")
	case o.Kind == mir.KindImm && o.Imm == 0 && (modifier == "w" || modifier == "x" || described.Code == "z"):
		p.register(zr, either(modifier == "w", isa.RegW, isa.RegX))
	case o.Kind == mir.KindImm:
		p.Int(either(modifier == "n", -o.Imm, o.Imm))
	case !isVectorReg(o.Phys) && (modifier == "" || modifier == "x" || modifier == "w"):
		p.register(o.Phys, either(modifier == "w", isa.RegW, isa.RegX))
	case isVectorReg(o.Phys) && len(modifier) <= 1 && strings.Contains("bhsdqz", modifier):
		p.Str(either(modifier == "", "v", modifier)).Uint(uint64(o.Phys - v0))
	default:
		return fmt.Errorf("the modifier %q does not suit this operand of inline assembly", modifier)
	}
	return nil
}

func (p *printer) register(r mir.PReg, shape isa.Shape) {
	p.Buf = isa.AppendRegister(p.Buf, mc.Reg(r), shape)
}
