package text

import (
	"hash/maphash"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// name is an identifier without its sigil. %7 and %"7" are different names.
type name struct {
	text     string
	number   uint32
	numbered bool
}

func numberedName(n uint32) name { return name{number: n, numbered: true} }

func (n name) String() string {
	if n.numbered {
		return strconv.FormatUint(uint64(n.number), 10)
	}
	return n.text
}

// isEmpty reports whether the name is left for the reader to number.
func (n name) isEmpty() bool { return !n.numbered && n.text == "" }

// name returns the name in the current token.
func (l *lexer) name() name {
	if l.numbered {
		return numberedName(uint32(l.number))
	}
	return name{text: l.text}
}

// symbols maps names to entries, of which the zero value means "absent". Small numbers index a
// slice. Unlike a Go map, the table can be emptied in proportion to what it holds.
type symbols[T any] struct {
	dense      []T
	denseLimit uint32
	list       []symbol[T]
	slots      []ordinal // open addressing; the length is 0 or a power of two
	seed       maphash.Seed
}

type symbol[T any] struct {
	name  name
	entry T
}

// ordinal is a place in symbols.list, counted from 1, or 0 for none.
type ordinal uint32

// reset empties the table for the names in a text of the given size.
func (s *symbols[T]) reset(textSize int) {
	const leastBytesPerName = 4
	s.dense, s.denseLimit = s.dense[:0], uint32(textSize/leastBytesPerName)
	s.list, s.slots = s.list[:0], s.slots[:0]
}

// get returns n's entry. It does not change the table, so workers may call it at once.
func (s *symbols[T]) get(n name) (entry T) {
	if n.numbered && int(n.number) < len(s.dense) {
		return s.dense[n.number]
	}
	if len(s.slots) == 0 {
		return entry
	}
	if place := *s.slot(n); place != 0 {
		return s.list[place-1].entry
	}
	return entry
}

// at returns the place of n's entry, which is good until the next call.
func (s *symbols[T]) at(n name) *T {
	if n.numbered && n.number < s.denseLimit {
		if int(n.number) >= len(s.dense) {
			s.dense = ir.Extended(s.dense, int(min(2*n.number+32, s.denseLimit)))
		}
		return &s.dense[n.number]
	}
	if 2*len(s.list) >= len(s.slots) {
		s.grow()
	}
	slot := s.slot(n)
	if *slot == 0 {
		s.list = append(ir.WithRoom(s.list, 1), symbol[T]{name: n})
		*slot = ordinal(len(s.list))
	}
	return &s.list[*slot-1].entry
}

func (s *symbols[T]) slot(n name) *ordinal {
	const golden = 0x9e3779b97f4a7c15
	for i := maphash.String(s.seed, n.text) + uint64(n.number)*golden>>32; ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot == 0 || s.list[*slot-1].name == n {
			return slot
		}
	}
}

func (s *symbols[T]) grow() {
	if s.seed == (maphash.Seed{}) {
		s.seed = maphash.MakeSeed()
	}
	s.slots = ir.Cleared(s.slots, max(4*len(s.slots), 64))
	for i := range s.list {
		*s.slot(s.list[i].name) = ordinal(i + 1)
	}
}
