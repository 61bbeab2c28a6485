package x86

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The printer moves values between vector registers and the x87 stack where a call or inline
// assembly wants them there, since nothing may come between those moves and the instruction.

func (p *printer) pushFrom(r mir.PReg, t ir.Type) {
	scratch := p.slot(p.gen.scratch, 0)
	p.put(opMovaps, w128, scratch, register(r))
	if t == ir.FP80 {
		p.put(opFldt, w80, scratch)
	} else {
		p.put(byType(t, opFlds, opFldl), w80, scratch)
	}
}

func (p *printer) popInto(r mir.PReg, t ir.Type) {
	scratch, result := p.slot(p.gen.scratch, 0), register(r)
	if t != ir.FP80 {
		p.put(byType(t, opFstps, opFstpl), w80, scratch)
		p.put(byType(t, opMovss, opMovsd), w128, result, scratch)
		return
	}
	p.put(opFstpt, w80, scratch)
	p.put(opMovsd, w128, result, scratch)
	if scratch.value += 8; p.vex {
		p.put(opPinsrw, w128, result, result, scratch, immediate(4))
	} else {
		p.put(opPinsrw, w128, result, scratch, immediate(4))
	}
}

func stackName(depth int) string { return "st(" + strconv.Itoa(depth) + ")" }

func (p *printer) discardTop() {
	p.Op("fstp")
	p.writeRegister(stackName(0))
	p.End()
}

// asmStack lists the operands of inline assembly that are on the x87 stack, from the top down.
type asmStack struct{ inputs, outputs []int }

func (s *asmStack) depthOf(operand int) int {
	return max(slices.Index(s.inputs, operand), slices.Index(s.outputs, operand))
}

func (p *printer) asmStackOf(statement *backend.AsmStatement, at ir.Origin) (stack asmStack) {
	for depth, codes := range [...][]string{{"t", "{st}", "{st(0)}"}, {"u", "{st(1)}"}, {"f"}} {
		for i, o := range statement.Operands {
			if !slices.Contains(codes, o.Code) {
				continue
			}
			list := &stack.inputs
			if p.operands[i].IsDef() {
				list = &stack.outputs
			}
			if *list = append(*list, i); o.Code != "f" && len(*list) != depth+1 || o.Code == "f" && p.operands[i].IsDef() {
				panic(p.gen.Errorf(at, "the x87 operands of inline assembly must fill the stack from its top, and an output must name its place"))
			}
		}
	}
	return stack
}

func (p *printer) pushAsmInputs(statement *backend.AsmStatement, stack *asmStack) {
	for _, i := range slices.Backward(stack.inputs) {
		p.pushFrom(p.operands[i].Phys, statement.Operands[i].Type)
	}
}

// popAsmOutputs empties the stack. The assembly has popped the inputs that are tied to an output or clobbered.
func (p *printer) popAsmOutputs(statement *backend.AsmStatement, stack *asmStack) {
	for _, i := range stack.outputs {
		p.popInto(p.operands[i].Phys, statement.Operands[i].Type)
	}
	for depth, i := range stack.inputs {
		tied := slices.ContainsFunc(stack.outputs, func(output int) bool {
			return p.operands[output].Role&mir.Tied != 0 && int(p.operands[output].Tie) == i
		})
		clobbered := strings.Contains(statement.Constraints, "~{"+stackName(depth)+"}") || depth == 0 && strings.Contains(statement.Constraints, "~{st}")
		if !tied && !clobbered {
			p.discardTop()
		}
	}
}
