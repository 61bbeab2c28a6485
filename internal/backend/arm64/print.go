package arm64

import (
	"slices"
	"strconv"
	"sync"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/asm"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// lower fills in g.lowered from a real instruction, with every symbol as symbolOf says.
func (g *generator) lower(in *mir.Instr, symbolOf func(mir.Operand) mc.Expr) *mc.Inst {
	out, n := &g.lowered, 0
	operands := g.Code.Operands(in)
	for i := 0; i < len(operands); i++ {
		o, to := &operands[i], &out.Operands[min(n, len(out.Operands)-1)]
		switch shape := isa.Shape(o.Imm); {
		case o.Kind == mir.KindImm:
			*to = mc.Operand{Kind: mc.Immediate, Expr: mc.Expr{Offset: o.Imm}, Detail: uint32(detailOf(*o))}
		case o.Kind > mir.KindImm:
			*to = mc.Operand{Kind: mc.Immediate, Expr: symbolOf(*o), Detail: uint32(isa.Number)}
			to.Variant = mc.Variant(o.Phys)
		case shape == isa.Hidden:
			continue
		case !shape.IsAddress():
			*to = mc.Operand{Kind: mc.Register, Reg: mc.Reg(o.Phys), Detail: uint32(o.Imm)}
		default:
			*to = mc.Operand{Kind: mc.Memory, Reg: mc.Reg(o.Phys), Detail: uint32(shape)}
			if i++; i == len(operands) {
				break
			}
			switch offset := &operands[i]; offset.Kind {
			case mir.KindImm:
				to.Offset = offset.Imm
			case mir.KindReg, mir.KindPhys: // perhaps hidden, which leaves no trace
				to.Index, to.Detail = mc.Reg(offset.Phys), to.Detail|uint32(offset.Imm)&^0xff
			default:
				to.Expr = symbolOf(*offset)
				to.Variant = mc.Variant(offset.Phys)
			}
		}
		n++
	}
	out.Op, out.Count = rowOf(in), uint8(n)
	return out
}

// printer writes real instructions.
type printer struct {
	*asm.Printer
	gen     *generator
	symbol  mir.Operand // of the current instruction
	printed int         // how many of the block's instructions Prologue has written
	temps   []asm.Temp  // by mir.Temp
}

// Print appends the assembly for f.
func (g *generator) Print(out []byte, f *mir.Func) []byte {
	p := &g.printer
	p.Buf, p.temps = out, p.temps[:0]
	p.announceExtensions()
	return p.Print(p.Buf, f)
}

// announceExtensions tells the assembler of the optional instructions that the function may have.
func (p *printer) announceExtensions() {
	g, needed, version := p.gen, p.gen.used, 0
	if len(g.assembly.Statements) > 0 {
		needed = g.features
	}
	if needed&^v8a == 0 {
		return
	}
	for _, e := range extensions {
		if needed&e.feature != 0 && (!g.darwin || e.assembly == "" && g.used&e.feature != 0) {
			version = max(version, e.version)
		}
	}
	if version > 0 {
		p.Op(".arch").Str("armv8.").Int(int64(version)).Str("-a").End()
	}
	for _, e := range extensions {
		if needed&^v8a&e.feature != 0 && e.assembly != "" {
			p.Op(".arch_extension").Str(e.assembly).End()
		}
	}
}

// BeginBlock has nothing to write.
func (p *printer) BeginBlock() { p.printed = 0 }

// Prologue writes the instructions that set up the frame.
func (p *printer) Prologue() {
	code := p.Func.Code(p.Func.Prologue)
	n := slices.IndexFunc(code, func(in mir.Instr) bool { return in.Op == mir.Unwind && p.Func.Steps[in.Aux].Kind == mc.EndPrologue })
	for i := range code[:n] {
		p.Instr(&code[i])
	}
	if p.Block == p.Func.Prologue {
		p.printed = n + 1
	}
}

// Instr prints one instruction.
func (p *printer) Instr(in *mir.Instr) {
	switch {
	case p.printed > 0:
		p.printed--
	case in.Op == mir.Label:
		p.Place(p.temp(mir.Temp(in.Aux)))
	case in.Op == mir.Unwind:
		p.step(p.Func.Steps[in.Aux])
	case in.Op == opInlineAsm:
		p.inlineAsm(in, p.Func.Operands(in))
	default:
		p.Buf = isa.Set{}.AppendText(ir.WithRoom(p.Buf, 80), p.gen.lower(in, p.note), p)
		p.End()
	}
}

func (p *printer) temp(t mir.Temp) asm.Temp {
	for len(p.temps) <= int(t) {
		p.temps = append(p.temps, p.NewTemp())
	}
	return p.temps[t]
}

func (p *printer) note(o mir.Operand) mc.Expr {
	p.symbol = o
	return mc.Expr{Symbol: 1}
}

var variantSpellings = [...]struct{ elf, machO string }{
	mc.Page: {"", "@PAGE"}, mc.PageOffset: {":lo12:", "@PAGEOFF"}, mc.GOTPage: {":got:", "@GOTPAGE"},
	mc.GOTPageOffset: {":got_lo12:", "@GOTPAGEOFF"}, mc.GOTTPRelPage: {elf: ":gottprel:"}, mc.GOTTPRelPageOffset: {elf: ":gottprel_lo12:"},
	mc.TLSDescPage: {elf: ":tlsdesc:"}, mc.TLSDescPageOffset: {elf: ":tlsdesc_lo12:"}, mc.TLVPPage: {machO: "@TLVPPAGE"},
	mc.TLVPPageOffset: {machO: "@TLVPPAGEOFF"}, mc.TPRelHigh12: {elf: ":tprel_hi12:"}, mc.TPRelLow12: {elf: ":tprel_lo12_nc:"},
}

// AppendExpr appends the symbol of the current instruction.
func (p *printer) AppendExpr(out []byte, e mc.Expr) []byte {
	p.Buf = out
	switch o, spelling := p.symbol, variantSpellings[e.Variant]; {
	case o.Kind == mir.KindBlock:
		p.Label(mir.BlockID(o.ID))
	case o.Kind == mir.KindTemp:
		p.Temp(p.temp(mir.Temp(o.ID)))
	case p.gen.darwin:
		p.Address(o, spelling.machO)
	default:
		p.Str(spelling.elf)
		p.Address(o, "")
	}
	return p.Buf
}

var cfiNames = sync.OnceValue(func() []string {
	names := make([]string, 96)
	for i := range 32 {
		names[i], names[64+i] = "w"+strconv.Itoa(i), "b"+strconv.Itoa(i)
	}
	names[sp] = "wsp"
	return names
})

func (p *printer) step(s mc.UnwindStep) {
	switch s.Kind {
	case mc.SetCFA:
		p.CFA(cfiNames()[s.Reg], s.Offset)
	case mc.SavedAt:
		p.CFISaved(cfiNames()[s.Reg], s.Offset)
	case mc.Restored:
		p.CFIRestored(cfiNames()[s.Reg])
	case mc.ToggleSignedState:
		p.CFINegateRAState()
	case mc.SignsWithKeyB:
		if p.HasCFI() {
			p.Line(".cfi_b_key_frame")
		}
	}
}
