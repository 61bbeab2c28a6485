package x86

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/inlineasm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

var highByteNames = [...]string{"ah", "ch", "dh", "bh"}

// registerNamed returns the register that has a view of this name.
func registerNamed(name string) (mir.PReg, bool) {
	for _, names := range [...][]string{names64[:], names32[:], names16[:], names8[:], highByteNames[:]} {
		if i := slices.Index(names, name); i >= 0 {
			return mir.PReg(i), true
		}
	}
	i := slices.Index(names256[:], strings.Replace(name, "zmm", "ymm", 1))
	return xmm0 + mir.PReg(i), i >= 0
}

// AsmRegister says which register a constraint gives to a value of type t.
func (g *generator) AsmRegister(code string, t ir.Type) (backend.AsmRegister, bool) {
	var r backend.AsmRegister
	vector := false
	switch code {
	case "r", "q", "l", "p":
	case "x", "v", "Yi", "Yt", "Y2":
		vector = true
	case "Yz":
		r.Fixed, r.Phys, vector = true, xmm0, true
	case "Q", "R":
		r.Class = classABCD
	case "f", "t", "u", "{st}", "{st(0)}", "{st(1)}":
		g.scratchSlot()
		return backend.AsmRegister{Class: g.Class(t)}, t == ir.Float || t == ir.Double || t == ir.FP80
	case "a", "c", "d", "b", "S", "D", "A":
		r.Fixed, r.Phys = true, mir.PReg(strings.Index("acdb..SDA", code)%8)
	default:
		if r.Phys, r.Fixed = registerNamed(strings.Trim(code, "{}")); !r.Fixed || code[0] != '{' {
			return r, false
		}
		r.Stack, vector = r.Phys == rsp, r.Phys >= xmm0
		g.asmClobbers |= mir.SetOf(r.Phys)
	}
	if !vector {
		return r, t.TotalBits() <= 64
	}
	r.Class = max(g.Class(t), classScalar)
	return r, g.has(featureSSE) && t != ir.FP80
}

// AsmImmediate reports whether one of x86's letters for constants accepts v.
func (g *generator) AsmImmediate(code string, v ir.Value) bool {
	x, ok := g.ConstInt(v)
	if !ok {
		return g.Op(v) == ir.OpGlobal && (code == "Ws" || g.absolute && (code == "e" || code == "Z"))
	}
	unsigned := g.Node(v).Aux
	switch code {
	case "I":
		return unsigned < 32
	case "J":
		return unsigned < 64
	case "K":
		return fits8(x)
	case "L":
		return unsigned == 0xff || unsigned == 0xffff || unsigned == 0xffffffff
	case "M":
		return unsigned < 4
	case "N":
		return unsigned < 256
	case "O":
		return unsigned < 128
	case "e":
		return fits32(x)
	case "Z":
		return unsigned>>32 == 0
	}
	return false
}

// AsmMemory reports whether a code other than the common ones stands for memory.
func (g *generator) AsmMemory(code string) bool { return code == "V" }

// AsmCondition reports whether set<name> is an instruction.
func (g *generator) AsmCondition(name string) bool {
	return slices.Contains(strings.Fields("a ae b be c e g ge l le o p s z"), strings.TrimPrefix(name, "n"))
}

// AsmClobber returns the registers that a clobber names. Those that hold nothing of ours are free to clobber.
func (g *generator) AsmClobber(name string) (mir.RegSet, bool) {
	if r, ok := registerNamed(name); ok {
		g.asmClobbers |= mir.SetOf(r)
		return mir.SetOf(r) &^ mir.SetOf(rsp), true
	}
	families := strings.Fields("dirflag fpsr fpsw fpcr fpcw flags eflags rflags df mxcsr redzone st mm xmm ymm zmm tmm k r cs ds es fs gs ss")
	g.avoidsRedZone = g.avoidsRedZone || name == "redzone"
	return 0, slices.Contains(families, strings.TrimRight(name, "0123456789()"))
}

// MoveAcross moves a value between a general and a vector register.
func (g *generator) MoveAcross(to, from mir.VReg, _ ir.Type) {
	op := opMovq
	if class := g.Code.VRegs[to].Class; class == classGeneral || class == classABCD {
		op = opMovqOut
	}
	g.emit(op, w64, to, reg(from))
}

// StoreTo stores the low bytes of a register.
func (g *generator) StoreTo(address, value mir.VReg, t ir.Type, size int) {
	g.store(at(mir.Use(address), 0), reg(value), t, ir.Mem(0).WithSize(size))
}

// inlineAsm prints a statement in its own dialect, whatever the file's.
func (p *printer) inlineAsm(in *mir.Instr) {
	statement := &p.gen.assembly.Statements[in.Aux]
	if !p.Triple.IsDarwin() && namesMachOSection(statement.Template) {
		panic(p.gen.Errorf(in.Origin, "this inline assembly names a Mach-O section, but the target is ELF; try -mtriple=x86_64-apple-macos"))
	}
	stack := p.asmStackOf(statement, in.Origin)
	context := inlineasm.Context{
		NumOperands: len(statement.Operands), Dialect: int(bit(statement.IntelDialect)),
		Comment: p.Comment, PrivatePrefix: p.PrivatePrefix, UID: p.UID(),
		Operand: func(out []byte, i int, modifier string) ([]byte, error) {
			p.Buf = out
			if depth := stack.depthOf(i); depth >= 0 {
				p.writeRegister(stackName(depth))
				return p.Buf, nil
			}
			err := p.asmOperand(statement.Operands[i], p.operands[i], modifier)
			return p.Buf, err
		},
	}
	p.pushAsmInputs(statement, &stack)
	p.Byte('\t').Str(p.Comment).Str("APP").End()
	p.speak(statement.IntelDialect)
	text, err := inlineasm.Expand(p.Byte('\t').Buf, statement.Template, &context)
	if err != nil {
		panic(p.Func.DAG.Errorf(in.Origin, "%v", err))
	}
	p.Buf = text
	p.End()
	p.speak(p.IntelSyntax)
	p.Byte('\t').Str(p.Comment).Str("NO_APP").End()
	for i, o := range statement.Operands {
		if o.Place == backend.AsmFlag {
			flag := register(p.operands[i].Phys)
			p.putWith(opSet, o.Condition, w8, flag)
			p.put(opMovzb, w32, flag, flag)
		}
	}
	p.popAsmOutputs(statement, &stack)
	p.flags = flagState{}
	if p.remaining() == 0 {
		p.jump(p.Succ(0))
	}
}

// namesMachOSection reports whether a line of a template switches to a segment and section, as in
// ".section __DATA,__data".
func namesMachOSection(template string) bool {
	for line := range strings.Lines(template) {
		rest, switches := strings.CutPrefix(strings.TrimSpace(line), ".section")
		if _, section, _ := strings.Cut(rest, ","); switches && strings.HasPrefix(strings.TrimSpace(section), "__") {
			return true
		}
	}
	return false
}

func (p *printer) asmOperand(described backend.AsmOperand, o mir.Operand, modifier string) error {
	bare := modifier == "c" || modifier == "P" || modifier == "p" || modifier == "l"
	switch place := described.Place; {
	case place == backend.AsmLabel:
		p.Label(p.Succ(int(o.Imm)))
	case place == backend.AsmInMemory && modifier == "H":
		p.writeAddress(memory(o.Phys, 8))
	case place == backend.AsmInMemory, modifier == "a" && place == backend.AsmInRegister:
		p.writeAddress(memory(o.Phys, 0))
	case place != backend.AsmConstant:
		return p.asmRegister(o.Phys, described.Type, modifier)
	case o.Kind == mir.KindImm && modifier == "n":
		p.Int(-o.Imm)
	case o.Kind == mir.KindImm && (bare || modifier == "a"):
		p.Int(o.Imm)
	case o.Kind == mir.KindImm:
		p.writeOperand(immediate(o.Imm))
	case !slices.Contains([]ir.Op{ir.OpGlobal, ir.OpBlockAddress}, p.Func.DAG.Op(o.Value())):
		return errors.New("a constant operand of inline assembly must be an integer or an address")
	case modifier == "a":
		p.writeAddress(symbolic(kindMemory, o, relocDirect))
	case bare:
		p.Address(o, "")
	default:
		p.writeOperand(symbolic(kindImmediate, o, relocDirect))
	}
	return nil
}

func (p *printer) asmRegister(r mir.PReg, t ir.Type, modifier string) error {
	name := registerName(r, width(ir.AlignOfBytes(uint64(t.TotalBits()+7)/8).Bytes()))
	switch i := strings.Index("bwkqxt", modifier); {
	case modifier == "" || modifier == "P" || modifier == "c":
	case i >= 0 && len(modifier) == 1:
		name = registerName(r, 1<<i)
	case modifier == "h" && int(r) < len(highByteNames):
		name = highByteNames[r]
	case modifier == "V":
		p.Str(registerName(r, w64))
		return nil
	case modifier == "A" && !p.intel:
		p.Byte('*')
	case modifier != "A":
		return fmt.Errorf("inline assembly cannot apply the modifier %q to the register %s", modifier, name)
	}
	p.writeRegister(name)
	return nil
}
