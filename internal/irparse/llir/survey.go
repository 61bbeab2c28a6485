package llir

import (
	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
)

// survey goes through a function's instructions for what the whole module must know: the metadata, and
// the blocks whose address is taken.
func (l *loader) survey(g *ir.Global, function *llvm.Func) {
	l.pos = g.Pos
	visit := func(inst value.User) {
		l.pos++
		if inst == nil {
			l.fail("an instruction is nil, or the block lacks a terminator")
		}
		for _, attachment := range attachmentsOf(inst) {
			l.node(attachment.Node)
		}
		for _, operand := range inst.Operands() {
			l.surveyOperand(*operand)
		}
	}
	for _, block := range function.Blocks {
		if block == nil {
			l.pos++
			l.fail("a block is nil")
		}
		for _, inst := range block.Insts {
			visit(inst)
		}
		visit(block.Term)
	}
}

func (l *loader) surveyOperand(x value.Value) {
	if arg, ok := x.(*llvm.Arg); ok {
		x = arg.Value
	}
	switch x := x.(type) {
	case *constant.Int, *llvm.Func, *llvm.Block, *llvm.InstLoad, *llvm.InstAlloca, *llvm.InstGetElementPtr: // the usual ones, quickly
	case *metadata.Value:
		if isNode(x.Value) {
			l.node(x.Value)
		}
	case *constant.BlockAddress, *constant.Array, *constant.Struct, *constant.Vector, constant.Expression:
		l.constant(x.(constant.Constant), ir.Void)
		const mostKept = 1 << 10 // nothing needs them, so they only take memory
		if l.f.NumValues() > mostKept {
			l.f.Reset(l.Module, nil)
		}
	}
}

func attachmentsOf(inst value.User) []*metadata.Attachment {
	if holder, ok := inst.(interface{ MDAttachments() []*metadata.Attachment }); ok {
		return holder.MDAttachments()
	}
	return nil
}
