package nvptx

import (
	"bytes"

	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// commentColumn is where llc puts a comment that has a line to itself.
const commentColumn = "                                        "

// Print appends a function.
func (g *generator) Print(out []byte, f *mir.Func) []byte {
	w, name := &g.out, g.symbols[g.self.ID].name
	w.Buf, g.code = out, f
	if !g.options.Terse {
		w.Str(commentColumn + "// -- Begin function ").Str(name).Str("\n" + commentColumn + "// @").Str(name).End()
	}
	g.heading(w, g.linkage(g.self), name, g.self, "")
	w.Str("\n{\n")
	g.coalescer.run(f)
	g.survey()
	for i, b := range f.Order {
		g.block(i, b)
		f.Trace.Add(len(w.Buf), 0, ir.NoValue)
	}
	if !g.options.Terse {
		w.Str(commentColumn + "// -- End function\n")
	}
	return w.Str("}\n").Buf
}

// survey numbers the blocks, and the registers of each class in order of definition, and declares
// the registers and the local variables.
func (g *generator) survey() {
	f, w := g.code, &g.out
	g.numbers, g.positions = ir.Cleared(g.numbers, len(f.VRegs)), ir.Cleared(g.positions, len(f.Blocks))
	g.rolled = ir.Cleared(g.rolled, len(f.Blocks))
	var counts [numClasses]uint32
	g.usesFrame = false
	for i, b := range f.Order {
		g.positions[b] = uint32(i)
		code := f.Code(b)
		for j := range code {
			operands := f.Operands(&code[j])
			for k := range operands {
				o := &operands[k]
				if o.Kind == mir.KindReg {
					o.ID = uint32(g.coalescer.find(o.VReg()))
				}
				if o.Kind == mir.KindReg && g.numbers[o.ID] == 0 {
					counts[f.VRegs[o.ID].Class]++
					g.numbers[o.ID] = counts[f.VRegs[o.ID].Class]
				}
				g.usesFrame = g.usesFrame || o.Kind == mir.KindPhys && o.Phys >= genericFrame
			}
		}
		for _, e := range f.Blocks[b].Succs { // blocks are in reverse postorder, so this finds back edges
			if e.Block <= b && g.forbidsUnrolling(f.DAG.Sites[f.Terminator(b).Origin].Loop) {
				g.rolled[e.Block] = true
			}
		}
	}
	if g.usesFrame {
		w.Str("\t.local .align ").Uint(f.MaxAlign().Bytes()).Str(" .b8 \t__local_depot").Int(int64(g.symbols[g.self.ID].number))
		w.Byte('[').Uint(g.depot).Str("];\n\t.reg .b64 \t%SP;\n\t.reg .b64 \t%SPL;\n")
	}
	for class, count := range counts {
		if count > 0 {
			w.Str("\t.reg ").Str(classes[class].typ).Str(" \t").Str(classes[class].prefix).Byte('<').Uint(uint64(count + 1)).Str(">;\n")
		}
	}
	w.End()
}

func (g *generator) label(b mir.BlockID) *asm.Writer {
	return g.out.Str("$L__BB").Int(int64(g.symbols[g.self.ID].number)).Byte('_').Uint(uint64(g.positions[b]))
}

func (g *generator) block(position int, b mir.BlockID) {
	f, w := g.code, &g.out
	if f.Blocks[b].Labeled {
		g.label(b).Str(":\n")
	} else if !g.options.Terse {
		w.Str("// %bb.").Int(int64(position)).Str(":\n")
	}
	if position == 0 {
		g.lines.Begin(w, g.self)
	}
	if g.rolled[b] {
		w.Line(`.pragma "nounroll";`)
	}
	if position == 0 && g.usesFrame {
		w.Str("\tmov.b64 \t%SPL, __local_depot").Int(int64(g.symbols[g.self.ID].number)).Str(";\n\tcvta.local.u64 \t%SP, %SPL;\n")
	}
	code := f.Code(b)
	for i := range code {
		in := &code[i]
		g.locate(in.Origin)
		f.Trace.Add(len(w.Buf), in.Origin, ir.NoValue)
		switch operands := f.Operands(in); in.Op {
		case opSpelt:
			g.instruction(g.textOf(form(in.Aux)), operands)
		case mir.Copy:
			if operands[0].ID != operands[1].ID {
				w.Str("\tmov").Str(classes[f.VRegs[operands[0].ID].Class].typ)
				g.operands(operands)
			}
		case opAsm:
			g.printAsm(in)
		case mir.Jump:
			g.jump(position, f.Blocks[b].Succs[0].Block)
		case opBranch:
			g.conditionalJump(position, operands[0], in.Aux != 0)
		case opTable:
			g.jumpTable(operands[0], operands[1].ID)
		case mir.Unreachable: // ptxas would let control run on into the next block, and reconverge wrongly
			w.Line("exit;")
		}
	}
}

func (g *generator) instruction(text []byte, operands []mir.Operand) {
	w := g.out.Byte('\t')
	mark := bytes.IndexByte(text, '#')
	if mark < 0 && len(operands) > 0 {
		w.Buf = append(w.Buf, text...)
		g.operands(operands)
		return
	}
	for _, o := range operands {
		w.Buf, text = append(w.Buf, text[:mark]...), text[mark+1:]
		g.operand(o)
		mark = bytes.IndexByte(text, '#')
	}
	if w.Buf = append(w.Buf, text...); w.Buf[len(w.Buf)-1] != '\n' {
		w.Str(";\n")
	}
}

// operands ends an instruction with a plain list of operands.
func (g *generator) operands(operands []mir.Operand) {
	g.out.Str(" \t")
	for i, o := range operands {
		if i > 0 {
			g.out.Comma()
		}
		g.operand(o)
	}
	g.out.Str(";\n")
}

func (g *generator) operand(o mir.Operand) {
	w := &g.out
	switch o.Kind {
	case mir.KindImm:
		w.Int(o.Imm)
		return
	case mir.KindReg:
		w.Str(classes[g.code.VRegs[o.ID].Class].prefix).Uint(uint64(g.numbers[o.ID]))
	case mir.KindLeaf:
		o.Imm += g.constant(o.Value())
	default:
		if o.Phys == ownParameter {
			w.Str(g.symbols[g.self.ID].name)
		}
		w.Str([...]string{"_param_", "func_retval", "param", "retval", "%SP", "%SPL"}[o.Phys])
		if o.Phys < genericFrame {
			w.Uint(uint64(o.ID))
		}
	}
	writeOffset(w, o.Imm)
}

// constant writes a number, or a symbol without its offset, which it returns.
func (g *generator) constant(v ir.Value) (offset int64) {
	f := g.code.DAG
	switch t := f.Type(v); {
	case f.Op(v) == ir.OpGlobal:
		named, offset := f.GlobalRef(v)
		named = g.resolve(named)
		if named.Function != nil && (named.ID > g.self.ID || !isEmitted(named)) {
			g.symbols[named.ID].forward.Store(true)
		}
		g.out.Str(g.symbols[named.ID].name)
		return int64(offset)
	case t.IsFloat() && !t.IsVector():
		writeFloat(&g.out, t, numberOf(f, v))
	default:
		g.out.Int(ir.SignExtend(numberOf(f, v), t.TotalBits()))
	}
	return 0
}

func writeOffset(w *asm.Writer, offset int64) {
	if offset != 0 {
		w.Byte('+').Int(offset)
	}
}

func writeFloat(w *asm.Writer, t ir.Type, bits uint64) {
	w.Str([...]string{1: "0x", 2: "0f", 4: "0d"}[t.Bits()/16])
	for shift := t.Bits() - 4; shift >= 0; shift -= 4 {
		w.Byte("0123456789ABCDEF"[bits>>shift&15])
	}
}

func (g *generator) follows(position int, b mir.BlockID) bool {
	return position+1 < len(g.code.Order) && g.code.Order[position+1] == b
}

func (g *generator) jump(position int, to mir.BlockID) {
	if !g.follows(position, to) {
		g.out.Str("\tbra.uni \t")
		g.label(to).Str(";\n")
	}
}

func (g *generator) conditionalJump(position int, condition mir.Operand, negated bool) {
	succs := g.code.Blocks[g.code.Order[position]].Succs
	then, otherwise := succs[0].Block, succs[1].Block
	if g.follows(position, then) {
		then, otherwise, negated = otherwise, then, !negated
	}
	if then != otherwise {
		if g.out.Str("\t@"); negated {
			g.out.Byte('!')
		}
		g.operand(condition)
		g.out.Str(" bra \t")
		g.label(then).Str(";\n")
	}
	g.jump(position, otherwise)
}

func (g *generator) jumpTable(index mir.Operand, id uint32) {
	w, table := &g.out, g.code.Tables[id]
	succs := g.code.Blocks[table.Block].Succs
	w.Str("\t$L_brx_").Uint(uint64(id)).Str(": .branchtargets")
	for i, entry := range table.Entries {
		if i > 0 {
			w.Byte(',')
		}
		w.Str("\n\t\t")
		g.label(succs[entry].Block)
	}
	w.Str(";\n\tbrx.idx \t")
	g.operand(index)
	w.Str(", $L_brx_").Uint(uint64(id)).Str(";\n")
}
