package x86

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/x86/isa"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// inlineAsm writes a statement in its own dialect, whatever the file's.
func (l *lowerer) inlineAsm(in *mir.Instr) {
	statement, operands := &l.gen.assembly.Statements[in.Aux], l.Func.Operands(in)
	syntax := isa.Set{Intel: statement.IntelDialect}
	l.Assembly(&emit.Statement{
		InlineAsm: statement.InlineAsm, Origin: in.Origin, NumOperands: len(statement.Operands), CPU: &isa.Reader{Intel: syntax.Intel},
		Operand: func(out []byte, i int, modifier string) ([]byte, error) {
			o, err := l.asmOperand(&statement.Operands[i], operands[i], modifier)
			switch {
			case modifier == "V" && o.Kind == mc.Register:
				return isa.AppendRegister(out, o.Reg), err
			case modifier == "A" && !syntax.Intel:
				out = append(out, '*')
			}
			return syntax.AppendOperand(out, o, &l.Scope), err
		},
	})
}

// asmOperand returns what a template means by an operand with a modifier.
func (l *lowerer) asmOperand(described *backend.AsmOperand, o mir.Operand, modifier string) (mc.Operand, error) {
	inMemory := func(at operand) (mc.Operand, error) {
		address := l.address(at, w64)
		if modifier == "P" && address.Base == isa.RIP {
			return isa.Target(address.Displacement), nil
		}
		return isa.Memory(&address, 0), nil
	}
	switch place := described.Place; {
	case place == backend.AsmLabel:
		return isa.Target(l.Expr(mir.ToBlock(l.Func.Blocks[l.Block].Succs[o.Imm].Block))), nil
	case place == backend.AsmInMemory:
		if modifier == "H" {
			o.Imm += 8
		}
		return inMemory(operand{Operand: o, segment: segmentOf(described.Space)})
	case place != backend.AsmConstant && modifier == "a":
		return inMemory(memory(o.Phys, 0))
	case place != backend.AsmConstant:
		return asmRegister(o.Phys, described, modifier)
	case o.Kind == mir.KindImm && modifier == "n":
		return isa.Target(mc.Number(-o.Imm)), nil
	case o.Kind != mir.KindImm && l.gen.Op(o.Value()) != ir.OpGlobal && l.gen.Op(o.Value()) != ir.OpBlockAddress:
		return isa.Immediate(mc.Expr{}), errors.New("a constant operand of inline assembly must be an integer or an address")
	case o.Kind != mir.KindImm && modifier == "a":
		return inMemory(memoryAt(o, relocDirect))
	case len(modifier) == 1 && strings.Contains("acPpl", modifier):
		return isa.Target(l.Expr(o)), nil
	}
	return isa.Immediate(l.Expr(o)), nil
}

func asmRegister(r mir.PReg, described *backend.AsmOperand, modifier string) (mc.Operand, error) {
	const sizes = "bwkqxtg"
	w := width(ir.AlignOfBytes(uint64(described.Type.TotalBits()+7) / 8).Bytes())
	switch i := strings.Index(sizes, modifier); {
	case modifier == "h" && r <= rbx, modifier == "" && described.Offset != 0:
		return isa.Register(isa.AH + mc.Reg(r)), nil
	case modifier == "" || modifier == "P" || modifier == "c" || modifier == "A":
	case modifier == "V":
		w = max(w, w64)
	case i >= 0 && len(modifier) == 1:
		w = 1 << i
	default:
		name := isa.AppendRegister(nil, machineRegister(r, w))
		return isa.Immediate(mc.Expr{}), fmt.Errorf("inline assembly cannot apply the modifier %q to the register %s", modifier, name)
	}
	return isa.Register(machineRegister(r, w)), nil
}
