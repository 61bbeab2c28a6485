package object

import (
	"slices"

	"github.com/gollc/gollc/internal/mc"
)

// resolveValues gives each symbol that was assigned a value its place or number, and each size that
// spans pieces its number.
func (j *joiner) resolveValues() {
	pending := make(map[mc.Symbol]mc.Expr, len(j.values))
	for _, f := range j.values {
		if j.Symbols[f.symbol].Kind == Renamed {
			pending[f.symbol] = f.value
		}
	}
	for _, f := range j.values {
		for path := []mc.Symbol{f.symbol}; len(path) > 0; {
			last := path[len(path)-1]
			value, waits := pending[last]
			operands := []mc.Symbol{value.Symbol, value.Minus}
			switch i := slices.IndexFunc(operands, func(s mc.Symbol) bool { _, waits := pending[s]; return waits }); {
			case len(path) > len(j.values):
				j.symbolFault(last, "the value of '%s' depends on itself")
			case i >= 0:
				path = append(path, operands[i])
			case waits:
				j.assign(last, value)
				delete(pending, last)
			default:
				path = path[:len(path)-1]
			}
		}
	}
	for _, f := range j.sizes {
		j.reduce(&f.value)
		if !f.value.IsNumber() {
			j.symbolFault(f.symbol, "the size of '%s' is not a distance within one section")
		}
		j.Symbols[f.symbol].Size = uint64(f.value.Offset)
	}
	if len(j.values) > 0 {
		j.substituteInFixups()
	}
}

func (j *joiner) assign(s mc.Symbol, value mc.Expr) {
	j.reduce(&value)
	symbol, base := &j.Symbols[s], &j.Symbols[value.Symbol]
	symbol.Value, symbol.Base = uint64(value.Offset), value.Symbol
	switch {
	case value.Minus != mc.NoSymbol || value.Variant != mc.Direct || base.Kind == Common:
		j.symbolFault(s, "the value of '%s' is neither a number nor a place")
	case value.IsNumber():
		symbol.Kind = Absolute
	case base.Kind == Placed:
		symbol.Kind, symbol.Section, symbol.Value = Placed, base.Section, base.Value+symbol.Value
	}
}

// substitute replaces the symbols that stand for numbers, or for undefined symbols.
func (j *joiner) substitute(e *mc.Expr) {
	if s := &j.Symbols[e.Symbol]; s.Kind == Absolute || s.Kind == Renamed {
		e.Symbol, e.Offset = s.Base, e.Offset+int64(s.Value)
	}
	if s := &j.Symbols[e.Minus]; s.Kind == Absolute || s.Kind == Renamed {
		e.Minus, e.Offset = s.Base, e.Offset-int64(s.Value)
	}
}

func (j *joiner) reduce(e *mc.Expr) {
	j.substitute(e)
	if to, from := &j.Symbols[e.Symbol], &j.Symbols[e.Minus]; from.Section != nil && to.Section == from.Section {
		*e = mc.Number(e.Offset + int64(to.Value-from.Value))
	}
}

func (j *joiner) substituteInFixups() {
	for _, s := range j.Sections {
		for _, chunk := range s.Chunks {
			for i := range chunk.Fixups {
				j.substitute(&chunk.Fixups[i].Expr)
			}
		}
	}
}

// defineSectionNames lets the name of an ELF section stand for its start, unless a symbol has that name.
func (j *joiner) defineSectionNames() {
	for i := range j.Symbols[1:] {
		if s := &j.Symbols[i+1]; s.Kind == Undefined && s.id.Stem() == mc.Named && !j.table.IsEarly(s.id) {
			if in := j.sections[mc.SectionID{Name: j.table.Name(s.id)}]; in != nil {
				s.Kind, s.Section, s.Private = Placed, in, true
			}
		}
	}
}
