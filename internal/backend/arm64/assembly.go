package arm64

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// registerNamed reads the name of a register that may hold an operand, or of sp. As in LLVM, rN is xN,
// and zN holds vN.
func registerNamed(name string) (mir.PReg, bool) {
	if rest, ok := strings.CutPrefix(name, "r"); ok {
		name = "x" + rest
	} else if rest, ok := strings.CutPrefix(name, "z"); ok {
		name = "v" + rest
	}
	r, _, ok := isa.RegisterNamed(name)
	return mir.PReg(r), ok && r != isa.ZR
}

// scratchNamed returns x16 or x17 if a constraint asks for it. They can hold nothing between
// instructions, so such an operand gets another register, and moves just before and after the assembly.
func scratchNamed(code string) (mir.PReg, bool) {
	r, ok := registerNamed(strings.ToLower(strings.Trim(code, "{}")))
	return r, ok && code[0] == '{' && (r == scratch || r == scratch2)
}

// AsmRegister knows r, w, x, y and the registers in braces.
func (g *generator) AsmRegister(code string, t ir.Type) (backend.AsmRegister, bool) {
	vector := backend.AsmRegister{Class: max(classOf(t), classFloat)}
	if t == ir.I128 {
		vector.Class = classVector
	}
	fitsGeneral := t != ir.FP128
	switch code {
	case "r":
		return backend.AsmRegister{}, fitsGeneral
	case "w":
		return vector, g.has(isa.FP)
	case "x", "y":
		return backend.AsmRegister{Class: either(code == "x", classLow16, classLow8)}, g.has(isa.FP)
	}
	if _, ok := scratchNamed(code); ok && g.Op(g.Current()) != ir.OpCallBr {
		return backend.AsmRegister{}, fitsGeneral
	}
	name, braced := strings.CutPrefix(strings.TrimSuffix(code, "}"), "{")
	r, ok := registerNamed(name)
	if !isVectorReg(r) {
		return backend.AsmRegister{Fixed: true, Stack: r == sp, Phys: r}, ok && braced && fitsGeneral
	}
	vector.Fixed, vector.Phys = true, r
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
	_, err := strconv.ParseUint(strings.TrimPrefix(name, "p"), 10, 4)
	predicate := err == nil && name[0] == 'p'
	// Front ends that were written for x86 add the last three to all assembly.
	return 0, predicate || slices.Contains([]string{"nzcv", "ffr", "vg", "za", "zt0", "fpmr", "fpcr", "xzr", "wzr", "dirflag", "fpsr", "flags"}, name)
}

// inlineAsm adds inline assembly, with the moves through x16 and x17 and the instructions that read its flags.
func (e *expander) inlineAsm(in *mir.Instr, operands []mir.Operand) {
	described := e.gen.assembly.Statements[in.Aux].Operands
	for i, o := range operands[:len(described)] {
		if r, ok := scratchNamed(described[i].Code); ok && o.IsUse() {
			e.add(r, o.Phys, 0)
		} else if described[i].Place == backend.AsmLabel {
			e.Operands(in)[i] = e.target(e.Blocks[e.block].Succs[o.Imm].Block)
		}
	}
	e.Append(*in)
	for i, o := range operands[:len(described)] {
		if r, ok := scratchNamed(described[i].Code); ok && o.IsDef() {
			e.add(o.Phys, r, 0)
		} else if described[i].Place == backend.AsmFlag {
			e.emit(isa.CSET, as(o, isa.RegW), keyword(isa.Condition, described[i].Condition))
		}
	}
}

// statement describes inline assembly to package emit.
func (p *printer) statement(in *mir.Instr) *emit.Statement {
	selected, operands := &p.gen.assembly.Statements[in.Aux], p.gen.Code.Operands(in)
	return &emit.Statement{
		InlineAsm: selected.InlineAsm, Origin: in.Origin, NumOperands: len(selected.Operands), CPU: &isa.Reader{Features: p.gen.features},
		Operand: func(out []byte, i int, modifier string) ([]byte, error) {
			return p.appendOperand(out, &selected.Operands[i], operands[i], modifier)
		},
	}
}

func (p *printer) appendOperand(out []byte, described *backend.AsmOperand, o mir.Operand, modifier string) ([]byte, error) {
	r, general := mc.Reg(o.Phys), either(modifier == "w", isa.RegW, isa.RegX)
	if named, ok := scratchNamed(described.Code); ok {
		r = mc.Reg(named)
	}
	switch {
	case described.Place == backend.AsmInMemory, modifier == "a" && o.Kind == mir.KindReg:
		return append(isa.AppendRegister(append(out, '['), r, isa.RegX), ']'), nil
	case described.Place == backend.AsmFlag:
		return out, errors.New("inline assembly refers to a flag output, which has no register until it ends")
	case o.Kind == mir.KindLeaf, o.Kind == mir.KindBlock:
		return p.Scope.AppendExpr(out, p.Expr(o)), nil
	case o.Kind == mir.KindImm && o.Imm == 0 && (modifier == "w" || modifier == "x" || described.Code == "z"):
		return isa.AppendRegister(out, isa.ZR, general), nil
	case o.Kind == mir.KindImm:
		return mc.AppendInt(out, either(modifier == "n", -o.Imm, o.Imm)), nil
	case !isVectorReg(o.Phys) && (modifier == "" || modifier == "x" || modifier == "w"):
		return isa.AppendRegister(out, r, general), nil
	case isVectorReg(o.Phys) && len(modifier) <= 1 && strings.Contains("bhsdqz", modifier):
		return mc.AppendInt(append(out, cmp.Or(modifier, "v")...), int64(r-isa.V0)), nil
	}
	return out, fmt.Errorf("the modifier %q does not suit this operand of inline assembly", modifier)
}
