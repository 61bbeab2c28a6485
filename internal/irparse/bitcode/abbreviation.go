package bitcode

import "slices"

// encoding says how one field of an abbreviated record is written.
type encoding uint8

const (
	literal encoding = iota // not at all
	fixed
	variable // in chunks, whose top bit says that another follows
	array    // a count, and then as many of the next field
	char6
	blob
)

type field struct {
	value    uint64 // of a literal
	mask     uint64 // of one chunk
	more     uint64 // the least chunk that is not the last
	width    uint
	at       uint // where it starts, if each earlier operand has one chunk
	encoding encoding
}

func newField(e encoding, width uint, value uint64) field {
	f := field{value, 1<<width - 1, 1 << width, width, 0, e}
	if e == variable {
		f.more >>= 1
	}
	return f
}

// abbreviation is the layout of a record. Its zero value is one that no record may use.
type abbreviation struct {
	code     field
	operands []field
	tail     encoding // array, blob, or literal for neither
	element  field    // of the array
	// If each operand has one chunk, they take size bits, and none of the bits in continues is set.
	size      uint
	continues uint64
	isUsable  bool
	isSimple  bool // its code is a literal, and it has neither a tail nor characters
	hasChars  bool // among the operands
}

// abbreviation reads a definition. Zig's files have some that break the rules, but do not use them.
func (c *cursor) abbreviation() abbreviation {
	const longest = 128 // a literal takes no room in a record, so this bounds the work for each
	count := c.variable(5)
	if count == 0 || count > longest {
		c.fail("an abbreviation has %d fields", count)
	}
	fields := make([]field, count)
	for i := range fields {
		fields[i] = c.field()
	}
	var a abbreviation
	if last := len(fields) - 1; last >= 1 && fields[last].encoding == blob {
		a.tail, fields = blob, fields[:last]
	} else if last >= 2 && fields[last-1].encoding == array && fields[last].width > 0 {
		a.tail, a.element, fields = array, fields[last], fields[:last-1]
	}
	a.code, a.operands = fields[0], fields[1:]
	for i := range a.operands {
		f := &a.operands[i]
		f.at, a.size, a.continues = a.size, a.size+f.width, a.continues|f.more&f.mask<<a.size
	}
	a.isUsable = !slices.ContainsFunc(fields, func(f field) bool { return f.encoding == array || f.encoding == blob })
	a.hasChars = slices.ContainsFunc(fields, func(f field) bool { return f.encoding == char6 })
	a.isSimple = a.isUsable && a.code.encoding == literal && a.tail == literal && !a.hasChars
	return a
}

func (c *cursor) field() field {
	if c.fixed(1) == 1 {
		return newField(literal, 0, c.variable(8))
	}
	switch e := encoding(c.fixed(3)); e {
	case fixed, variable:
		if width := c.variable(5); width == 0 {
			return newField(literal, 0, 0)
		} else if width <= 32 && (width > 1 || e == fixed) {
			return newField(e, uint(width), 0)
		}
	case char6:
		return newField(e, 6, 0)
	case array, blob:
		return field{encoding: e}
	}
	c.fail("an abbreviation has an impossible field")
	return field{}
}

func (c *cursor) abbreviationOf(id uint64) *abbreviation {
	if id -= firstAbbreviation; id >= uint64(len(c.abbreviations)) || !c.abbreviations[id].isUsable {
		c.fail("a record uses an abbreviation that is not defined, or that has an array or a blob in the wrong place")
	}
	return &c.abbreviations[id]
}

// isText reports whether a record ends in an array whose members have one width.
func (a *abbreviation) isText() bool {
	return a.tail == array && a.element.encoding != variable && a.isUsable
}
