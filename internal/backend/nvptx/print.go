package nvptx

import (
	"bytes"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/text"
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
	g.declareLocals()
	for i, b := range f.Order {
		g.block(i, b)
		f.Trace.Add(len(w.Buf), 0, ir.NoValue)
	}
	if !g.options.Terse {
		w.Str(commentColumn + "// -- End function\n")
	}
	w.Str("}\n")
	g.listInlined()
	return w.Buf
}

// declareLocals declares the local variables and the registers.
func (g *generator) declareLocals() {
	f, w := g.code, &g.out
	if g.usesFrame {
		w.Str("\t.local .align ").Uint(f.MaxAlign().Bytes()).Str(" .b8 \t__local_depot").Int(int64(g.symbols[g.self.ID].number))
		w.Byte('[').Uint(g.depot).Str("];\n\t.reg .b64 \t%SP;\n\t.reg .b64 \t%SPL;\n")
	}
	for class, count := range g.counts {
		if count > 0 {
			w.Str("\t.reg ").Str(classes[class].typ).Str(" \t").Str(classes[class].prefix).Byte('<').Uint(uint64(count + 1)).Str(">;\n")
		}
	}
	w.End()
}

func (g *generator) label(b mir.BlockID) *text.Writer {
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
		g.beginLines()
	}
	code := f.Code(b)
	for i := range code {
		in := &code[i]
		g.locate(in.Origin)
		f.Trace.Add(len(w.Buf), in.Origin, ir.NoValue)
		if in.Op == opAsm {
			g.printAsm(in)
		} else {
			g.instruction(g.textOf(form(in.Aux)), f.Operands(in))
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
	case mir.KindBlock:
		g.label(mir.BlockID(o.ID))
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
		if named.Function != nil && (named.ID > g.self.ID || !named.IsEmitted()) {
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

func writeOffset(w *text.Writer, offset int64) {
	if offset != 0 {
		w.Byte('+').Int(offset)
	}
}

func writeFloat(w *text.Writer, t ir.Type, bits uint64) {
	w.Str([...]string{1: "0x", 2: "0f", 4: "0d"}[t.Bits()/16])
	for shift := t.Bits() - 4; shift >= 0; shift -= 4 {
		w.Byte("0123456789ABCDEF"[bits>>shift&15])
	}
}
