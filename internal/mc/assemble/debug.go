package assemble

import (
	"math"
	"path"
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// frameDirective reads call-frame information.
func (p *Parser) frameDirective(name string) bool {
	name, ok := strings.CutPrefix(name, p.Scope.Format.FramePrefix())
	switch {
	case !ok || name == "":
		return false
	case name == "endproc":
		p.Out.EndFrame()
	case p.Scope.Format == mc.COFF:
		return p.sehDirective(name)
	case name == "startproc":
		p.Out.BeginFrame(mc.NoSymbol)
		if p.Accept("simple") {
			p.Out.Unwind(mc.UnwindStep{Kind: mc.NoInitialRules})
		}
	case name == "sections" && strings.Contains(p.Rest(), ".eh_frame"):
	case name == "personality":
		p.framePointer(p.Out.Personality)
	case name == "lsda":
		p.framePointer(p.Out.LSDA)
	case name == "escape":
		p.each(func() { p.Out.Unwind(mc.UnwindStep{Kind: mc.Escape, Offset: p.Number() & 0xff}) })
	default:
		return p.step(strings.Replace(name, "window_save", "negate_ra_state", 1))
	}
	return true
}

func (p *Parser) framePointer(set func(mc.Symbol, mc.Encoding)) {
	if encoding := mc.Encoding(p.within(0, 0xff)); encoding != mc.Omitted {
		p.Expect(",")
		set(p.Symbol(), encoding)
	}
}

func (p *Parser) step(name string) bool {
	for kind, form := range mc.StepForms {
		if form.Name != name || !p.Scope.Format.Takes(mc.StepKind(kind)) {
			continue
		}
		step := mc.UnwindStep{Kind: mc.StepKind(kind)}
		if form.Operands&mc.TakesReg != 0 {
			step.Reg = p.dwarfReg()
			if form.Operands != mc.TakesReg {
				p.Expect(",")
			}
		}
		if form.Operands&mc.TakesOffset != 0 {
			step.Offset = p.Number()
		} else if form.Operands&mc.TakesSecondReg != 0 {
			step.Offset = int64(p.dwarfReg())
		}
		p.Out.Unwind(step)
		return true
	}
	return false
}

func (p *Parser) dwarfReg() mc.DwarfReg {
	p.Accept("%")
	if r, ok := p.Scope.DwarfRegNamed(strings.ToLower(p.Token.Text)); ok {
		p.Next()
		return r
	}
	return mc.DwarfReg(p.within(0, math.MaxUint16))
}

// fileDirective reads line information, and what concerns the file as a whole.
func (p *Parser) fileDirective(name string) bool {
	switch name {
	case ".file":
		p.sourceFile()
	case ".loc":
		p.row()
	case ".ident":
		p.Out.Note(mc.Note{Kind: mc.Ident, Text: p.text()})
	case ".addrsig":
		p.Out.Note(mc.Note{Kind: mc.ListsSignificant})
	case ".subsections_via_symbols":
		p.Out.Note(mc.Note{Kind: mc.SubsectionsViaSymbols})
	case ".build_version":
		p.buildVersion()
	case ".linker_option":
		note := mc.Note{Kind: mc.LinkerOption}
		p.each(func() { note.Text += p.text() + "\x00" })
		p.Out.Note(note)
	case ".data_region":
		p.Out.Note(mc.Note{Kind: mc.BeginData, Text: p.Rest()})
	case ".end_data_region":
		p.Out.Note(mc.Note{Kind: mc.EndData})
	case ".loh", ".warning", ".print": // a hint for the linker, and messages that stop nothing
		p.Rest()
	case ".err", ".error", ".abort":
		p.Errorf("the assembly asks for an error")
	default:
		return false
	}
	return true
}

func (p *Parser) sourceFile() {
	const mostFiles = 1 << 20
	if p.Token.Kind == String {
		p.Out.Note(mc.Note{Kind: mc.FileName, Text: p.text()})
		return
	}
	number, name := p.within(0, mostFiles), p.text()
	if p.Token.Kind == String {
		if folder, file := name, p.text(); path.IsAbs(file) {
			name = file
		} else {
			name = path.Join(folder, file)
		}
	}
	p.Rest() // a checksum, or the source itself
	p.Out.SourceFile(uint32(number), name)
}

func (p *Parser) row() {
	number := func() uint32 { return uint32(p.Known(p.Term())) }
	row := mc.Row{File: number(), Line: number()}
	if p.Token.Kind == Number {
		row.Column = number()
	}
	for !p.AtEnd() {
		switch word := p.Word(); word {
		case "prologue_end":
			row.Flags |= mc.PrologueEnd
		case "epilogue_begin":
			row.Flags |= mc.EpilogueBegin
		case "basic_block":
			row.Flags |= mc.BasicBlock
		case "is_stmt":
			p.notStatement = number() == 0
		case "discriminator":
			row.Discriminator = number()
		default:
			p.Errorf("unknown option '%s'", word)
		}
	}
	if p.notStatement {
		row.Flags |= mc.NotStatement
	}
	p.Out.Row(row)
}

func (p *Parser) buildVersion() {
	note := mc.Note{Kind: mc.BuildVersion, Text: p.Word()}
	p.Expect(",")
	note.Version = p.version()
	if p.Accept("sdk_version") {
		note.SDK = p.version()
	}
	p.Out.Note(note)
}

func (p *Parser) version() (v triple.Version) {
	for i := 0; i == 0 || i < len(v) && p.Accept(","); i++ {
		v[i] = int(p.Known(p.Term()))
	}
	return v
}
