package assemble

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/mc"
)

// coffSection reads name[,"flags"[,selection,symbol]].
func (p *Parser) coffSection() mc.Section {
	name := p.looseName()
	if !p.Accept(",") {
		return mc.COFFSection(name)
	}
	s, err := mc.ParseCOFFSection(name, p.text())
	if err != nil {
		p.Errorf("%v", err)
	}
	if p.Accept(",") {
		s.Comdat = p.selection()
		p.Expect(",")
		s.Group = p.looseName()
		if s.Comdat == mc.KeepWithGroup {
			s.Associate(s.Group)
		}
	}
	return s
}

func (p *Parser) selection() mc.Selection {
	i := slices.Index(mc.SelectionNames[:], p.Token.Text)
	if i <= 0 {
		p.Expected("a kind of comdat, such as discard")
	}
	p.Next()
	return mc.Selection(i)
}

// coffDirective reads what only COFF has, other than frames.
func (p *Parser) coffDirective(name string) bool {
	switch name {
	case ".text", ".data", ".bss":
		p.enter(mc.COFFSection(name))
	case ".linkonce":
		s := &p.sections[len(p.sections)-1].current
		s.Comdat = mc.KeepAny
		if !p.AtEnd() {
			s.Comdat = p.selection()
		}
		if s.Comdat == mc.KeepWithGroup {
			p.Errorf("an associative section needs a symbol, which only .section can give")
		}
		record(&p.declared, s.SectionID, *s)
		p.Out.Enter(*s)
	case ".secrel32":
		p.each(func() { p.Out.Data(p.Expr().As(mc.SectionOffset), mc.Data32) })
	case ".rva":
		p.each(func() { p.Out.Data(p.Expr().As(mc.ImageOffset), mc.Data32) })
	case ".def":
		p.described = p.Symbol()
	case ".scl", ".type", ".endef":
		p.describe(name)
	default:
		return false
	}
	return true
}

// describe reads a part of a .def.
func (p *Parser) describe(part string) {
	const externalClass, functionType = 2, 32
	switch {
	case p.described == mc.NoSymbol:
		p.Errorf("on COFF, %s must follow a .def", part)
	case part == ".endef":
		p.described = mc.NoSymbol
	case part == ".scl" && p.within(0, math.MaxUint8) == externalClass:
		p.Out.Declare(p.described, mc.Global)
	case part == ".type" && p.within(0, math.MaxUint16)&^0xf == functionType:
		p.Out.Declare(p.described, mc.FunctionType)
	}
}

// sehDirective reads what follows .seh_.
func (p *Parser) sehDirective(name string) bool {
	switch name {
	case "proc":
		p.Out.BeginFrame(p.Symbol())
	case "handler":
		routine, when := p.Symbol(), mc.Encoding(0)
		for when == 0 || !p.AtEnd() {
			p.Expect(",")
			when |= p.occasion()
		}
		p.Out.Personality(routine, when)
	case "handlerdata":
		p.Out.HandlerData()
		p.enter(p.Scope.UnwindSection(".xdata", &p.sections[len(p.sections)-1].current))
	case "pushframe":
		step := mc.UnwindStep{Kind: mc.PushedMachineFrame}
		p.Accept("@")
		if p.Accept("code") {
			step.Offset = 1
		}
		p.Out.Unwind(step)
	case "startepilogue", "endepilogue": // the first version of the tables does not describe these
	default:
		return p.step(name)
	}
	return true
}

func (p *Parser) occasion() mc.Encoding {
	p.Expect("@")
	if p.Accept("unwind") {
		return mc.OnUnwind
	}
	p.Expect("except")
	return mc.OnException
}
