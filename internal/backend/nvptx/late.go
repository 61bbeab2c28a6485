package nvptx

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// latePasses leave only inline assembly and spelt instructions, whose registers have their numbers.
func (g *generator) latePasses() []backend.LatePass {
	return []backend.LatePass{
		{Stage: backend.StageFrame, Run: g.openFrame},
		{Stage: backend.StageExpand, Run: g.expandBranches},
		{Stage: backend.StagePeephole, Run: g.coalescer.run},
		{Stage: backend.StagePeephole, Run: g.settleRegisters},
	}
}

// LatePasses returns what runs between layout and printing.
func (g *generator) LatePasses() []backend.LatePass { return g.late }

// appendSpelt adds an instruction to the block that is being rewritten.
func appendSpelt(f *mir.Func, origin ir.Origin, code form, operands ...mir.Operand) {
	in := f.NewInstr(opSpelt, uint64(code), operands...)
	in.Origin = origin
	f.Append(in)
}

// openFrame gives the local variables their two addresses, if anything names them.
func (g *generator) openFrame(f *mir.Func) {
	g.usesFrame = false
	if len(f.Slots) == 0 {
		return
	}
	for _, b := range f.Order {
		code := f.Code(b)
		for i := range code {
			for _, o := range f.Operands(&code[i]) {
				g.usesFrame = g.usesFrame || o.Kind == mir.KindPhys && o.Phys >= genericFrame
			}
		}
	}
	f.Rewrite(func(b mir.BlockID, old []mir.Instr) {
		if b == f.Order[0] && g.usesFrame {
			appendSpelt(f, 0, g.spell("mov.b64 \t#, __local_depot#"), named(localFrame, 0, 0), mir.Imm(int64(g.symbols[g.self.ID].number)))
			appendSpelt(f, 0, g.spell("cvta.local.u64"), named(genericFrame, 0, 0), named(localFrame, 0, 0))
		}
		f.Instrs = append(f.Instrs, old...)
	})
}

// expandBranches spells each terminator for the final order, and marks the loops that must stay rolled.
func (g *generator) expandBranches(f *mir.Func) {
	g.positions, g.rolled = ir.Cleared(g.positions, len(f.Blocks)), ir.Cleared(g.rolled, len(f.Blocks))
	for i, b := range f.Order {
		g.positions[b] = uint32(i)
		for _, e := range f.Blocks[b].Succs { // blocks are in reverse postorder, so this finds back edges
			if site := &f.DAG.Sites[f.Terminator(b).Origin]; e.Block <= b && (site.StaysRolled || g.forbidsUnrolling(site.Loop)) {
				g.rolled[e.Block] = true
			}
		}
	}
	f.Rewrite(func(b mir.BlockID, old []mir.Instr) {
		if g.rolled[b] {
			appendSpelt(f, 0, g.spell(`.pragma "nounroll"`))
		}
		f.Instrs = append(f.Instrs, old[:len(old)-1]...)
		g.expandTerminator(f, b, &old[len(old)-1])
	})
}

func (g *generator) expandTerminator(f *mir.Func, b mir.BlockID, in *mir.Instr) {
	succs := f.Blocks[b].Succs
	follows := func(to mir.BlockID) bool { return g.positions[to] == g.positions[b]+1 }
	jump := func(to mir.BlockID) {
		if !follows(to) {
			appendSpelt(f, in.Origin, g.spell("bra.uni"), mir.ToBlock(to))
		}
	}
	switch operands := f.Operands(in); in.Op {
	case mir.Jump:
		jump(succs[0].Block)
	case opBranch:
		then, otherwise, negated := succs[0].Block, succs[1].Block, in.Aux
		if follows(then) {
			then, otherwise, negated = otherwise, then, 1-negated
		}
		if then != otherwise {
			appendSpelt(f, in.Origin, g.spell([...]string{"@# bra \t#", "@!# bra \t#"}[negated]), operands[0], mir.ToBlock(then))
		}
		jump(otherwise)
	case opTable:
		id := mir.Imm(int64(operands[1].ID))
		start, list := g.beginForm(), append(g.list[:0], id)
		g.text.Str("$L_brx_#: .branchtargets\n\t\t#")
		for i, entry := range f.Tables[operands[1].ID].Entries {
			list = append(list, mir.ToBlock(succs[entry].Block))
			if i > 0 {
				g.text.Str(",\n\t\t#")
			}
		}
		g.text.Str(";\n\tbrx.idx \t#, $L_brx_#")
		g.list = append(list, operands[0], id)
		appendSpelt(f, in.Origin, g.endForm(start), g.list...)
	case mir.Unreachable: // ptxas would let control run on into the next block, and reconverge wrongly
		appendSpelt(f, in.Origin, g.spell("exit"))
	default:
		f.Append(*in)
	}
}

// forbidsUnrolling reports whether the metadata of a loop asks that it stay rolled.
func (g *generator) forbidsUnrolling(loop ir.MD) bool {
	if loop == 0 {
		return false
	}
	for _, property := range g.module.Meta.Node(loop, nil).Fields {
		if property.Kind != ir.MDRef || property.Node == loop {
			continue
		}
		switch fields := g.module.Meta.Node(property.Node, nil).Fields; {
		case len(fields) == 1 && fields[0].Text == "llvm.loop.unroll.disable",
			len(fields) == 2 && fields[0].Text == "llvm.loop.unroll.count" && fields[1].Int == 1:
			return true
		}
	}
	return false
}

// settleRegisters drops the copies that coalescing made idle, spells the others, and numbers the registers of
// each class in order of appearance.
func (g *generator) settleRegisters(f *mir.Func) {
	g.numbers, g.counts = ir.Cleared(g.numbers, len(f.VRegs)), [numClasses]uint32{}
	f.Rewrite(func(_ mir.BlockID, old []mir.Instr) {
		for _, in := range old {
			operands := f.Operands(&in)
			for i := range operands {
				o := &operands[i]
				if o.Kind != mir.KindReg {
					continue
				}
				if o.ID = uint32(g.coalescer.find(o.VReg())); g.numbers[o.ID] == 0 {
					g.counts[f.VRegs[o.ID].Class]++
					g.numbers[o.ID] = g.counts[f.VRegs[o.ID].Class]
				}
			}
			if in.Op == mir.Nop || in.Op == mir.Copy && operands[0].ID == operands[1].ID {
				continue
			}
			if in.Op == mir.Copy {
				in.Op, in.Aux = opSpelt, uint64(g.spell("mov", classes[f.VRegs[operands[0].ID].Class].typ))
			}
			f.Append(in)
		}
	})
}
