package assemble

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// definitions are the names that assembly has given a meaning.
type definitions struct {
	symbols  map[string]symbolState
	macros   map[string]*macro // nil once purged
	declared map[mc.SectionID]mc.Section
	uses     int // of macros, for \@
}

type symbolState struct {
	defined, constant bool
	local             bool // named by .local, so that .comm reserves it here
	value             int64
}

// Forget drops all that the parser has defined.
func (p *Parser) Forget() { p.definitions, p.Ordered = definitions{}, false }

func (p *Parser) state(name string) symbolState {
	state, known := p.symbols[name]
	if !known && p.Outer != nil {
		return p.Outer.state(name)
	}
	return state
}

// record sets an entry of one of the maps of definitions.
func record[K comparable, V any](table *map[K]V, key K, value V) {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = value
}

// name reads the name of a symbol, which may be in quotes.
func (p *Parser) name() string {
	switch {
	case p.Token.Kind == String:
		return p.text()
	case p.Token.Text == "$" && p.next < len(p.statement) && continuesWord(p.statement[p.next]):
		return p.Next().Text + p.Next().Text
	case p.Token.Kind != Word:
		p.Expected("a symbol")
	}
	return p.Next().Text
}

func (p *Parser) lookup(name string) mc.Symbol {
	if name == "" || strings.Contains(name, "\x00") {
		p.Errorf("%q is not the name of a symbol", name)
	}
	s := p.Scope.Lookup(name)
	p.Ordered = p.Ordered || s.Stem() == mc.Named && !p.Scope.IsEarly(s)
	return s
}

// Symbol reads the name of a symbol.
func (p *Parser) Symbol() mc.Symbol { return p.lookup(p.name()) }

func (p *Parser) valueOf(name string) mc.Expr {
	s := p.lookup(name)
	if state := p.state(name); state.constant {
		return mc.Number(state.value)
	}
	return mc.At(s)
}

// claim notes that a symbol is about to be defined.
func (p *Parser) claim(name string, state symbolState) mc.Symbol {
	if old := p.state(name); old.defined && (!old.constant || !state.constant) {
		p.Errorf("the symbol '%s' is already defined", name)
	}
	state.defined, p.Ordered = true, true
	record(&p.symbols, name, state)
	return p.lookup(name)
}

func (p *Parser) atLabel() bool {
	return p.Token.Kind != Punctuation && p.Token.Kind != End && p.Peek().Text == ":"
}

func (p *Parser) skipLabels() {
	for p.atLabel() {
		p.Next()
		p.Next()
	}
}

func (p *Parser) label() {
	if n, err := strconv.ParseUint(p.Token.Text, 10, 32); err == nil {
		p.Next()
		s := p.numbered(uint32(n), true)
		*p.locals[uint32(n)] = numberedLabel{last: s}
		p.Out.Define(s)
	} else {
		p.Out.Define(p.claim(p.name(), symbolState{}))
	}
	p.Expect(":")
}

// numberedLabel holds what 1b and 1f stand for.
type numberedLabel struct{ last, next mc.Symbol }

func (p *Parser) numbered(n uint32, forward bool) mc.Symbol {
	label := p.locals[n]
	if label == nil {
		label = &numberedLabel{}
		record(&p.locals, n, label)
	}
	switch {
	case !forward && label.last == mc.NoSymbol:
		p.Errorf("there is no label %d before this", n)
	case !forward:
		return label.last
	case label.next == mc.NoSymbol:
		label.next = p.newLabel()
	}
	return label.next
}

func (p *Parser) checkNumbered() {
	for _, n := range slices.Sorted(maps.Keys(p.locals)) {
		if p.locals[n].next != mc.NoSymbol {
			p.Errorf("%df has no label %d after it", n, n)
		}
	}
}

func (p *Parser) newLabel() mc.Symbol {
	p.labels++
	return mc.AssemblyLabel.Label(p.labels - 1)
}

// Here returns a label for the current place.
func (p *Parser) Here() mc.Symbol {
	s := p.newLabel()
	p.Out.Define(s)
	return s
}

// assignment reads a symbol, a separator and a value. Only a number may be replaced by another.
func (p *Parser) assignment(separator string) {
	name := p.name()
	p.Expect(separator)
	if name == "." {
		p.origin()
	} else if value := p.Expr(); value.IsNumber() {
		p.Out.Assign(p.claim(name, symbolState{constant: true, value: value.Offset}), value)
	} else {
		p.Out.Assign(p.claim(name, symbolState{}), value)
	}
}

func (p *Parser) symbolDirective(name string) bool {
	switch name {
	case ".set", ".equ", ".equiv":
		p.assignment(",")
	case ".global":
		p.declare(mc.Global)
	case ".extern", ".reference", ".lazy_reference":
		p.each(func() { p.name() })
	case ".type":
		if p.Scope.Format == mc.COFF {
			return false // it belongs to a .def
		}
		p.symbolType()
	case ".size":
		s := p.Symbol()
		p.Expect(",")
		p.Out.Size(s, p.Expr())
	case ".comm", ".lcomm":
		p.common(name == ".lcomm")
	case ".symver":
		s := p.Symbol()
		p.Expect(",")
		p.Out.Note(mc.Note{Kind: mc.Versioned, Symbol: s, Text: strings.ReplaceAll(p.Rest(), " ", "")})
	default:
		i := slices.Index(mc.AttributeNames[:], name)
		if i < 0 {
			return false
		}
		p.declare(1 << i)
	}
	return true
}

func (p *Parser) declare(a mc.Attribute) {
	if format := p.Scope.Format; a > mc.Significant && (a >= mc.PrivateExtern) != (format == mc.MachO) || format == mc.COFF && a > mc.Weak {
		p.Errorf("this directive is for another format of object file")
	}
	p.each(func() {
		name := p.name()
		if state := p.state(name); a == mc.Local {
			state.local = true
			record(&p.symbols, name, state)
		}
		p.Out.Declare(p.lookup(name), a)
	})
}

func (p *Parser) symbolType() {
	s := p.Symbol()
	p.Accept(",")
	kind := strings.ToLower(strings.Trim(p.Rest(), `@%#"`))
	kind = strings.NewReplacer("stt_func", "function", "stt_tls", "tls_object", "stt_gnu_ifunc", "gnu_indirect_function", "stt_", "").Replace(kind)
	if i := slices.Index(mc.AttributeNames[:], kind); i >= 0 && kind[0] != '.' {
		p.Out.Declare(s, 1<<i)
	} else if kind != "notype" {
		p.Errorf("unknown type of symbol '%s'", kind)
	}
}

func (p *Parser) common(local bool) {
	name := p.name()
	local = local || p.state(name).local
	size, align := p.sizeAndAlignment(p.Scope.Format == mc.ELF || local && p.Scope.Format == mc.COFF)
	switch s := p.claim(name, symbolState{}); {
	case !local:
		p.Out.Common(s, size, align)
	case p.Scope.Format == mc.MachO:
		p.Out.Reserve(mc.MachOSection("__DATA,__bss", mc.ZeroFill, 0), s, size, align)
	default:
		p.Out.Declare(s, mc.ObjectType)
		p.Out.Size(s, mc.Number(int64(size)))
		p.Out.Reserve(mc.ELFSection(".bss"), s, size, align)
	}
}

// sizeAndAlignment reads what follows the name of a symbol for which zeros are reserved.
func (p *Parser) sizeAndAlignment(inBytes bool) (size uint64, align ir.Align) {
	p.Expect(",")
	size = uint64(p.within(0, ir.MaxObjectSize))
	if p.Accept(",") {
		align = p.alignment(inBytes)
	}
	return size, align
}
