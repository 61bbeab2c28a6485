package x86

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// Expansion moves values between vector registers and the x87 stack where a call or inline assembly
// wants them there, since nothing may come between those moves and the instruction.

func (r *rewriter) pushFrom(reg mir.PReg, t ir.Type) {
	scratch := r.slot(r.gen.scratch, 0)
	r.put(opMovaps, w128, scratch, register(reg))
	r.put(either(t == ir.FP80, opFldt, byType(t, opFlds, opFldl)), 0, scratch)
}

func (r *rewriter) popInto(reg mir.PReg, t ir.Type) {
	scratch, result := r.slot(r.gen.scratch, 0), register(reg)
	if t != ir.FP80 {
		r.put(byType(t, opFstps, opFstpl), 0, scratch)
		r.put(byType(t, opMovss, opMovsd), 0, result, scratch)
		return
	}
	r.put(opFstpt, 0, scratch)
	r.put(opMovsd, 0, result, scratch)
	scratch.Imm += 8
	r.update(opPinsrw, 0, result, scratch, immediate(4))
}

func (r *rewriter) discardTop() { r.put(opFstp, 0, register(st0)) }

// asmStack lists the operands of inline assembly that are on the x87 stack, from the top down.
type asmStack struct{ inputs, outputs []int }

func (r *rewriter) asmStackOf(statement *backend.AsmStatement) (stack asmStack) {
	for depth, codes := range [...][]string{{"t", "{st}", "{st(0)}"}, {"u", "{st(1)}"}, {"f"}} {
		for i, o := range statement.Operands {
			if !slices.Contains(codes, o.Code) {
				continue
			}
			list := &stack.inputs
			if r.operands[i].IsDef() {
				list = &stack.outputs
			}
			if *list = append(*list, i); o.Code != "f" && len(*list) != depth+1 || o.Code == "f" && r.operands[i].IsDef() {
				panic(r.gen.Errorf(r.origin, "the x87 operands of inline assembly must fill the stack from its top, and an output must name its place"))
			}
		}
	}
	return stack
}

// popAsmOutputs empties the stack. The assembly has popped the inputs that are tied to an output or clobbered.
func (r *rewriter) popAsmOutputs(statement *backend.AsmStatement, stack *asmStack) {
	for _, i := range stack.outputs {
		r.popInto(r.operands[i].Phys, statement.Operands[i].Type)
	}
	for depth, i := range stack.inputs {
		tied := slices.ContainsFunc(stack.outputs, func(output int) bool {
			return r.operands[output].Role&mir.Tied != 0 && int(r.operands[output].Tie) == i
		})
		clobbered := strings.Contains(statement.Constraints, "~{st("+strconv.Itoa(depth)+")}") || depth == 0 && strings.Contains(statement.Constraints, "~{st}")
		if !tied && !clobbered {
			r.discardTop()
		}
	}
}
