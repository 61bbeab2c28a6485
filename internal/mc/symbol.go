package mc

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Symbol names a symbol of the module's [Table], or a label that is private to one piece of it.
type Symbol uint32

// NoSymbol is the absence of a symbol.
const NoSymbol Symbol = 0

// Stem is a family of labels. A label's name is its stem, its piece's number and perhaps its index:
// .LBB3_14.
type Stem uint8

// The stems.
const (
	Named Stem = iota // not a label
	BlockLabel
	TempLabel
	PoolLabel
	TableLabel
	AssemblyLabel // for inline assembly's numbered labels
	DebugLabel
	FrameLabel // for Windows' unwind tables
	// A piece has one label of each of the rest, whose index is its own number. Other pieces may
	// refer to the first two.
	BeginLabel
	EndLabel
	ExceptionLabel
	ExceptionTableLabel
	PrefixLabel

	NumStems
)

var stemNames = [NumStems]string{
	"", "BB", "tmp", "CPI", "JTI", "asm", "debug", "frame", "func_begin", "func_end", "exception", "GCC_except_table", "prefix",
}

const indexBits = 28

// Label returns a label. Streams keep a table for each stem, so indexes should be dense.
func (s Stem) Label(index uint32) Symbol { return Symbol(s)<<indexBits | Symbol(index) }

// Stem returns the family of a label, or Named.
func (s Symbol) Stem() Stem { return Stem(s >> indexBits) }

// Index tells a label from the others of its stem.
func (s Symbol) Index() uint32 { return uint32(s) & (1<<indexBits - 1) }

// IsLabelName reports whether a private symbol of this name could clash with a label.
func IsLabelName(name string) bool {
	bare := strings.TrimRight(strings.TrimPrefix(name, ".L"), "0123456789_")
	return len(bare) < len(name) && slices.Contains(stemNames[BlockLabel:], bare)
}

// Table numbers the names of a module's symbols.
type Table struct {
	Dialect
	// RarelySpelt says that little or no text will be written, so that spellings are not worth keeping.
	RarelySpelt bool

	// Most names are known before the workers start, and are read with no lock.
	early, late symbolNames
	lock        sync.Mutex
}

type symbolName struct{ name, spelling string }

type symbolNames struct {
	list []symbolName
	ids  map[string]Symbol
}

// NewTable returns a table with room for so many symbols.
func NewTable(d Dialect, room int) *Table {
	return &Table{
		Dialect: d,
		early:   symbolNames{make([]symbolName, 1, room+1), make(map[string]Symbol, room)},
		late:    symbolNames{ids: map[string]Symbol{}},
	}
}

func (t *Table) intern(names *symbolNames, name string) Symbol {
	s, known := names.ids[name]
	if !known {
		s = Symbol(len(t.early.list) + len(t.late.list))
		entry := symbolName{name: name}
		if !t.RarelySpelt {
			entry.spelling = t.spell(name)
		}
		names.list, names.ids[name] = append(names.list, entry), s
	}
	return s
}

// Add returns the symbol that has a name. It is only for use before the first call of Intern.
func (t *Table) Add(name string) Symbol { return t.intern(&t.early, name) }

// Intern is like Add, and is safe for concurrent use. The number of a new symbol depends on which
// worker comes first, so no output may depend on it.
func (t *Table) Intern(name string) Symbol {
	if s, known := t.early.ids[name]; known {
		return s
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.intern(&t.late, name)
}

// IsEarly reports whether s is a symbol that [Table.Add] returned.
func (t *Table) IsEarly(s Symbol) bool { return s != NoSymbol && int(s) < len(t.early.list) }

// Len returns a bound on the numbers of the symbols so far.
func (t *Table) Len() int {
	t.lock.Lock()
	defer t.lock.Unlock()
	return len(t.early.list) + len(t.late.list)
}

func (t *Table) entry(s Symbol) *symbolName {
	if int(s) < len(t.early.list) {
		return &t.early.list[s]
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	return &t.late.list[int(s)-len(t.early.list)]
}

// Name returns the name of a symbol that is not a label, as the linker sees it.
func (t *Table) Name(s Symbol) string { return t.entry(s).name }

// LabelPrefix returns what the names of a stem's labels start with. Mach-O's linker must see where
// each constant starts, and then drops a name that starts with l.
func (t *Table) LabelPrefix(stem Stem) string {
	switch {
	case stem == ExceptionTableLabel:
		return ""
	case t.IsVisible(stem):
		return "l"
	}
	return t.PrivatePrefix
}

// IsVisible reports whether the labels of a stem go in the object's symbol table.
func (t *Table) IsVisible(stem Stem) bool {
	return stem == ExceptionTableLabel || t.Format == MachO && (stem == PoolLabel || stem == PrefixLabel)
}

// Scope is the symbols that one piece sees: the module's, and its own labels. It implements [Names].
type Scope struct {
	*Table
	Piece uint32 // a number that no other piece of the module has
}

// AppendSymbol appends a symbol or label as assembly spells it.
func (s *Scope) AppendSymbol(out []byte, symbol Symbol) []byte {
	stem := symbol.Stem()
	if stem == Named && s.RarelySpelt {
		return append(out, s.spell(s.Name(symbol))...)
	} else if stem == Named {
		return append(out, s.entry(symbol).spelling...)
	}
	out = append(append(out, s.LabelPrefix(stem)...), stemNames[stem]...)
	if stem < BeginLabel {
		out = append(AppendUint(out, uint64(s.Piece)), '_')
	}
	return AppendUint(out, uint64(symbol.Index()))
}

// AppendExpr appends an expression, with its variant as the format writes it.
func (s *Scope) AppendExpr(out []byte, e Expr) []byte {
	variant := s.variants[e.Variant]
	if variant != "" && variant[0] == ':' {
		out, variant = append(out, variant...), ""
	}
	if e.IsNumber() {
		return AppendInt(out, e.Offset)
	}
	out = append(s.AppendSymbol(out, e.Symbol), variant...)
	if e.Minus != NoSymbol {
		out = s.AppendSymbol(append(out, '-'), e.Minus)
	}
	if e.Offset > 0 {
		out = append(out, '+')
	}
	if e.Offset != 0 {
		out = AppendInt(out, e.Offset)
	}
	return out
}

// Lookup returns the symbol or label that has a name, such as an operand of inline assembly may give.
func (s *Scope) Lookup(name string) Symbol {
	for _, stem := range [...]Stem{BlockLabel, PoolLabel} {
		rest, matches := strings.CutPrefix(name, s.LabelPrefix(stem))
		if !matches || !strings.HasPrefix(rest, stemNames[stem]) {
			continue
		}
		const mostLabels = 24 // bits; a stream's table is as long as the greatest index
		index, err := strconv.ParseUint(rest[strings.IndexByte(rest, '_')+1:], 10, mostLabels)
		if label := stem.Label(uint32(index)); err == nil && string(s.AppendSymbol(nil, label)) == name {
			return label
		}
	}
	return s.Intern(name)
}
