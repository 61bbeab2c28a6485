package assemble

import (
	"math"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// sectionPair is a section, and the one that .previous goes back to.
type sectionPair struct{ current, previous mc.Section }

// machOShorthands are the directives that name a Mach-O section.
var machOShorthands = [...][2]string{
	{".text", "__TEXT,__text"}, {".data", "__DATA,__data"}, {".bss", "__DATA,__bss,zerofill"},
	{".const", "__TEXT,__const"}, {".const_data", "__DATA,__const"}, {".static_data", "__DATA,__static_data"},
	{".cstring", "__TEXT,__cstring,cstring_literals"}, {".literal4", "__TEXT,__literal4,4byte_literals"},
	{".literal8", "__TEXT,__literal8,8byte_literals"}, {".literal16", "__TEXT,__literal16,16byte_literals"},
	{".mod_init_func", "__DATA,__mod_init_func,mod_init_funcs"}, {".mod_term_func", "__DATA,__mod_term_func,mod_term_funcs"},
	{".tdata", "__DATA,__thread_data,thread_local_regular"}, {".tlv", "__DATA,__thread_vars,thread_local_variables"},
}

func (p *Parser) sectionDirective(name string) bool {
	top := len(p.sections) - 1
	switch name {
	case ".pushsection":
		p.sections = append(p.sections, p.sections[top])
		p.enter(p.section())
	case ".section":
		p.enter(p.section())
	case ".previous":
		p.enter(p.sections[top].previous)
	case ".popsection":
		if top == 0 {
			p.Errorf(".popsection has no .pushsection before it")
		}
		p.sections = p.sections[:top]
		p.Out.Enter(p.sections[top-1].current)
	default:
		if p.Scope.Format == mc.MachO {
			return p.machODirective(name)
		}
		if p.Scope.Format == mc.COFF {
			return p.coffDirective(name)
		}
		if !strings.Contains(" .text .data .bss .rodata .tdata .tbss ", " "+name+" ") {
			return false
		}
		p.enter(mc.ELFSection(name))
	}
	return true
}

func (p *Parser) enter(s mc.Section) {
	top := &p.sections[len(p.sections)-1]
	top.current, top.previous = s, top.current
	p.Out.Enter(s)
}

// section reads the operands of .section. A section that has been described need only be named.
func (p *Parser) section() (s mc.Section) {
	switch p.Scope.Format {
	case mc.MachO:
		s = p.machOSection(p.Rest())
	case mc.COFF:
		s = p.coffSection()
	default:
		s = p.elfSection()
	}
	for q := p; q != nil; q = q.Outer {
		if first, known := q.declared[s.SectionID]; known {
			return first
		}
	}
	record(&p.declared, s.SectionID, s)
	return s
}

// looseName reads the name of a section or group, which may hold any punctuation but a comma.
func (p *Parser) looseName() string {
	if p.Token.Kind == String {
		return p.text()
	}
	start, end := p.start, p.start
	for ; !p.AtEnd() && p.Token.Text != ","; p.Next() {
		end = p.next
	}
	if start == end {
		p.Expected("a name")
	}
	return p.statement[start:end]
}

// elfSection reads name[,"flags"[,@type[,entry size][,linked symbol][,group[,comdat]][,unique,number]]].
func (p *Parser) elfSection() mc.Section {
	s := mc.ELFSection(p.looseName())
	if !p.Accept(",") {
		return s
	}
	if p.Token.Kind == Word && strings.HasPrefix(p.Token.Text, "__") {
		p.Errorf("this names a Mach-O section, but the target is ELF; try -mtriple=%s-apple-macos", p.Scope.Arch)
	}
	letters := p.text()
	s.Flags |= p.elfFlags(strings.ReplaceAll(letters, "?", ""))
	if p.Accept(",") {
		s.Type = p.elfType()
	}
	if s.Flags&mc.Merge != 0 {
		p.Expect(",")
		s.EntrySize = uint32(p.within(1, math.MaxUint32))
	}
	if s.Flags&mc.LinkOrder != 0 {
		p.Expect(",")
		if !p.Accept("0") {
			s.Linked = p.Symbol()
		}
	}
	if s.Flags&mc.InGroup != 0 {
		p.Expect(",")
		s.Group = p.looseName()
		if p.Peek().Text == "comdat" && p.Accept(",") && p.Accept("comdat") {
			s.Comdat = mc.KeepAny
		}
	} else if current := &p.sections[len(p.sections)-1].current; strings.Contains(letters, "?") {
		s.Group, s.Comdat, s.Flags = current.Group, current.Comdat, s.Flags|current.Flags&mc.InGroup
	}
	if p.Accept(",") {
		p.Expect("unique")
		p.Expect(",")
		s.Unique = 1 + uint32(p.within(0, math.MaxUint32-1))
	}
	return s
}

func (p *Parser) elfFlags(letters string) (flags mc.SectionFlags) {
	for _, flag := range mc.ELFFlagLetters {
		if letter := string(flag.Letter); strings.Contains(letters, letter) {
			flags, letters = flags|flag.Flag, strings.ReplaceAll(letters, letter, "")
		}
	}
	if letters != "" {
		p.Errorf("unknown section flags '%s'", letters)
	}
	return flags
}

func (p *Parser) elfType() mc.SectionType {
	if !p.Accept("@") {
		p.Accept("%")
	}
	if p.Token.Kind == Number {
		return mc.SectionType(p.within(0, math.MaxUint32))
	}
	name := p.name()
	for _, t := range mc.ELFTypeNames {
		if t.Name == name {
			return t.Type
		}
	}
	p.Errorf("unknown type of section '%s'", name)
	return 0
}

func (p *Parser) machOSection(text string) mc.Section {
	s, err := mc.ParseMachOSection(text)
	if err != nil {
		p.Errorf("%v", err)
	}
	return s
}

func (p *Parser) machODirective(name string) bool {
	for _, shorthand := range machOShorthands {
		if shorthand[0] == name {
			p.enter(p.machOSection(shorthand[1]))
			return true
		}
	}
	in := mc.MachOSection("__DATA,__thread_bss", mc.ThreadZeroFill, 0)
	if name == ".zerofill" {
		segment := p.name()
		p.Expect(",")
		in = p.machOSection(segment + "," + p.name() + ",zerofill")
		p.Expect(",")
	} else if name != ".tbss" {
		return false
	}
	s := p.claim(p.name(), symbolState{})
	size, align := p.sizeAndAlignment(false)
	p.Out.Reserve(in, s, size, align)
	return true
}
