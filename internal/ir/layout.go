package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Alignments are the required and the preferred alignment of a type.
type Alignments struct{ ABI, Preferred Align }

// PointerLayout describes the pointers of one address space.
type PointerLayout struct {
	Space     AddrSpace
	Bits      int
	IndexBits int
	Alignments
}

type widthLayout struct {
	bits int
	Alignments
}

// Layout is a parsed `target datalayout`.
type Layout struct {
	Text         string
	BigEndian    bool
	NativeInts   []int // widths of the integer registers
	AllocaSpace  AddrSpace
	ProgramSpace AddrSpace
	GlobalSpace  AddrSpace

	pointers              []PointerLayout // the first is address space 0
	ints, floats, vectors []widthLayout   // sorted by width
	aggregate             Alignments
}

// ParseLayout reads a data layout. What text leaves out takes LLVM's default.
func ParseLayout(text string) (*Layout, error) {
	l := &Layout{
		Text:      text,
		pointers:  []PointerLayout{{0, 64, 64, Alignments{3, 3}}},
		ints:      []widthLayout{{8, Alignments{0, 0}}, {16, Alignments{1, 1}}, {32, Alignments{2, 2}}, {64, Alignments{2, 3}}},
		aggregate: Alignments{0, 3},
	}
	if text == "" {
		return l, nil
	}
	for spec := range strings.SplitSeq(text, "-") {
		if !l.parseSpec(spec) {
			return nil, fmt.Errorf("malformed specification %q in the data layout", spec)
		}
	}
	return l, nil
}

func (l *Layout) parseSpec(spec string) bool {
	switch {
	case spec == "":
		return false
	case spec == "e" || spec == "E":
		l.BigEndian = spec == "E"
		return true
	case strings.HasPrefix(spec, "m:"):
		return len(spec) == 3 && strings.Contains("elmowxa", spec[2:])
	case strings.HasPrefix(spec, "ni:"), strings.HasPrefix(spec, "Fi"), strings.HasPrefix(spec, "Fn"):
		_, ok := layoutNumbers(spec[2:])
		return ok
	}
	numbers, ok := layoutNumbers(spec[1:])
	if !ok {
		return false
	}
	first, rest := numbers[0], numbers[1:]
	switch spec[0] {
	case 'S', 's': // the stack's alignment is the target's business
		_, ok = parseAlignments(numbers[:1])
	case 'A':
		l.AllocaSpace = AddrSpace(first)
	case 'P':
		l.ProgramSpace = AddrSpace(first)
	case 'G':
		l.GlobalSpace = AddrSpace(first)
	case 'n':
		l.NativeInts = numbers
	case 'a':
		l.aggregate, ok = parseAlignments(rest)
	case 'i':
		ok = setWidth(&l.ints, first, rest)
	case 'f':
		ok = setWidth(&l.floats, first, rest)
	case 'v':
		ok = setWidth(&l.vectors, first, rest)
	case 'p':
		ok = l.setPointer(AddrSpace(first), rest)
	default:
		ok = false
	}
	return ok
}

// layoutNumbers reads numbers between colons. The first may be left out, and is then 0.
func layoutNumbers(text string) ([]int, bool) {
	var numbers []int
	for i, field := range strings.Split(text, ":") {
		n, err := strconv.ParseUint(field, 10, 24)
		if err != nil && (i > 0 || field != "") {
			return nil, false
		}
		numbers = append(numbers, int(n))
	}
	return numbers, true
}

func parseAlignments(bits []int) (Alignments, bool) {
	invalid := func(n int) bool { return n%8 != 0 || n&(n-1) != 0 }
	if len(bits) == 0 || len(bits) > 2 || slices.ContainsFunc(bits, invalid) {
		return Alignments{}, false
	}
	a := Alignments{AlignOfBytes(uint64(bits[0] / 8)), AlignOfBytes(uint64(bits[len(bits)-1] / 8))}
	return a, a.Preferred >= a.ABI
}

func setWidth(table *[]widthLayout, bits int, alignments []int) bool {
	a, ok := parseAlignments(alignments)
	*table = slices.DeleteFunc(*table, func(w widthLayout) bool { return w.bits == bits })
	*table = append(*table, widthLayout{bits, a})
	slices.SortFunc(*table, func(a, b widthLayout) int { return a.bits - b.bits })
	return ok && bits > 0
}

func (l *Layout) setPointer(space AddrSpace, numbers []int) bool {
	if len(numbers) < 2 || len(numbers) > 4 {
		return false
	}
	a, ok := parseAlignments(numbers[1:min(3, len(numbers))])
	p := PointerLayout{space, numbers[0], numbers[0], a}
	if len(numbers) == 4 {
		p.IndexBits = numbers[3]
	}
	if i := slices.IndexFunc(l.pointers, func(q PointerLayout) bool { return q.Space == space }); i >= 0 {
		l.pointers[i] = p
	} else {
		l.pointers = append(l.pointers, p)
	}
	return ok && p.IndexBits > 0 && p.IndexBits <= p.Bits
}

// Pointer describes the pointers of an address space.
func (l *Layout) Pointer(space AddrSpace) *PointerLayout {
	for i := 1; space != 0 && i < len(l.pointers); i++ {
		if l.pointers[i].Space == space {
			return &l.pointers[i]
		}
	}
	return &l.pointers[0]
}

// IsNativeInt reports whether the layout lists integer registers of the given width.
func (l *Layout) IsNativeInt(bits int) bool { return slices.Contains(l.NativeInts, bits) }

// intAlignments returns the alignments of the next listed width, or else of the widest.
func (l *Layout) intAlignments(bits int) Alignments {
	for _, w := range l.ints {
		if w.bits >= bits {
			return w.Alignments
		}
	}
	return l.ints[len(l.ints)-1].Alignments
}

// exactAlignments returns the alignments listed for a width, or else the natural ones.
func exactAlignments(table []widthLayout, bits int) Alignments {
	for _, w := range table {
		if w.bits == bits {
			return w.Alignments
		}
	}
	natural := AlignOfBytes(uint64(bits+7) / 8)
	return Alignments{natural, natural}
}
