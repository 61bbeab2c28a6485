package bitcode

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// A bitstream is nested blocks of records. A record is a code and some numbers, laid out either in the
// plain way or as an abbreviation says. Each entry of a block starts with one of these, or with
// firstAbbreviation plus the index of its own.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	plainRecord
	firstAbbreviation
)

// block is where the entries of a block lie, in bits.
type block struct {
	id         uint64
	width      uint // of the number that starts an entry
	start, end uint64
}

// cursor reads the entries of one block. Past the end of the data it reads zeros, and it finds out
// at the end of the record.
type cursor struct {
	data          []byte // at least 8, which it never changes
	at, end       uint64 // in bits
	width         uint
	abbreviations []abbreviation
	pos           ir.Pos // where its errors are

	// The latest record.
	start uint64 // if it was skimmed
	code  uint64
	ops   []uint64
	used  int // how many of ops have been taken
	blob  []byte
}

func (c *cursor) refuse(format string, args ...any) { panic(ir.Errorf(c.pos, format, args...)) }

func (c *cursor) fail(format string, args ...any) {
	c.refuse("the bitcode is damaged at byte %d: %s", min(c.at/8, uint64(len(c.data))), fmt.Sprintf(format, args...))
}

func (r *Reader) enter(b block) *cursor {
	c := &cursor{pos: r.Base}
	r.move(c, b)
	return c
}

// move makes c read a block from its start.
func (r *Reader) move(c *cursor, b block) {
	c.data, c.at, c.end, c.width, c.abbreviations = r.bytes, b.start, b.end, b.width, nil
	if b.id <= maxKnownBlock {
		c.abbreviations = slices.Clip(r.blockInfo[b.id])
	}
}

func (c *cursor) bitsLeft() uint64 { return c.end - min(c.at, c.end) }

// windowBits is how many bits of a window are good.
const windowBits = 57

// window returns the bits from one on.
func window(data []byte, at uint64) uint64 {
	if i := at / 8; i+8 <= uint64(len(data)) {
		return binary.LittleEndian.Uint64(data[i:i+8]) >> (at % 8)
	}
	return binary.LittleEndian.Uint64(data[len(data)-8:]) >> (at + 64 - 8*uint64(len(data)))
}

func (c *cursor) peek() uint64 { return window(c.data, c.at) }

// fixed reads a number of at most 32 bits.
func (c *cursor) fixed(width uint) uint64 {
	n := window(c.data, c.at) & (1<<(width&63) - 1)
	c.at += uint64(width)
	return n
}

// variable reads a number in chunks of from 2 to 32 bits.
func (c *cursor) variable(width uint) (n uint64) {
	more := uint64(1) << ((width - 1) & 63)
	w, left := window(c.data, c.at), uint(windowBits)
	for shift := uint(0); shift < 64; shift += width - 1 {
		if left < width {
			w, left = window(c.data, c.at), windowBits
		}
		n, c.at = n|w&(more-1)<<shift, c.at+uint64(width)
		if w&more == 0 {
			return n
		}
		w, left = w>>(width&63), left-width
	}
	c.fail("a number has more than 64 bits")
	return 0
}

// count reads how many things follow, each of at least the given width.
func (c *cursor) count(width uint) int {
	n := c.fixed(6)
	if n >= 32 {
		c.at -= 6
		n = c.variable(6)
	}
	if n > math.MaxUint32 || n*uint64(width) > c.bitsLeft() {
		c.fail("a record is longer than its block")
	}
	return int(n)
}

func (c *cursor) align() { c.at = (c.at + 31) &^ 31 }

// subBlock reads the rest of an enterBlock entry, and moves past the block.
func (c *cursor) subBlock() block {
	b := block{id: c.variable(8), width: uint(min(c.variable(4), 64))}
	c.align()
	size := 32 * c.fixed(32)
	if b.start, b.end = c.at, c.at+size; b.end > 8*uint64(len(c.data)) {
		c.refuse("the bitcode is cut short: the block at byte %d ends at byte %d, but the file at byte %d", b.start/8, b.end/8, len(c.data))
	}
	if b.end > c.end || b.width < 2 || b.width > 32 {
		c.fail("a block has an impossible size")
	}
	c.at = b.end
	return b
}

// advance reads the next entry, and all of it if it is a record. Otherwise it returns endBlock or enterBlock.
func (c *cursor) advance() uint64 {
	id := c.entryOrRecord()
	for ; id == defineAbbreviation; id = c.entryOrRecord() {
		c.define()
	}
	return id
}

func (c *cursor) define() { c.abbreviations = append(c.abbreviations, c.abbreviation()) }

// nextRecord reads the next record, passing over any blocks, and reports whether there was one.
func (c *cursor) nextRecord() bool {
	id := c.advance()
	for ; id == enterBlock; id = c.advance() {
		c.subBlock()
	}
	return id != endBlock
}

// entryOrRecord reads the number that starts an entry, and then the rest if that is a record.
func (c *cursor) entryOrRecord() uint64 {
	w := window(c.data, c.at)
	id, at := w&(1<<(c.width&63)-1), c.at+uint64(c.width)
	switch index := id - firstAbbreviation; {
	case index < uint64(len(c.abbreviations)) && c.abbreviations[index].isSimple:
		a := &c.abbreviations[index]
		c.resize(len(a.operands))
		if c.code, w = a.code.value, w>>(c.width&63); w&a.continues != 0 || a.size+c.width > windowBits {
			c.at = readFields(c.data, at, a.operands, c.ops)
			break
		}
		for i, ops := 0, c.ops[:len(a.operands)]; i < len(ops); i++ {
			f := &a.operands[i]
			ops[i] = w>>(f.at&63)&f.mask | f.value
		}
		c.at = at + uint64(a.size)
	case id == plainRecord:
		code, count, size := quickHeader(w >> (c.width & 63))
		c.code, c.at = code, at+size
		if size == 0 {
			c.code, count = c.variable(6), c.count(6)
		}
		c.resize(count)
		c.at = readSixes(c.data, c.at, c.ops)
	case id > plainRecord:
		c.at = at
		c.anyRecord(c.abbreviationOf(id))
	default:
		c.at = at
	}
	c.used = 0
	if c.at > c.end {
		c.checkEnd()
	}
	return id
}

// resize makes room for some operands, and forgets the old ones.
func (c *cursor) resize(n int) {
	if cap(c.ops) < n {
		c.ops = make([]uint64, 2*n)
	}
	c.ops = c.ops[:n]
}

// quickHeader decodes the code of a plain record and the number of its operands, and returns how many
// bits they take, or 0 if they are unusually large.
func quickHeader(w uint64) (code uint64, count int, size uint64) {
	code, size = w&31, 12
	if w&32 != 0 {
		w, size = w>>6, 18
		code |= w & 31 << 5
	}
	if w&(32|32<<6) != 0 {
		size = 0
	}
	return code, int(w >> 6 & 31), size
}

func (c *cursor) anyRecord(a *abbreviation) {
	c.code = a.code.value
	if a.code.encoding != literal {
		c.code = c.scalar(&a.code)
	}
	n := len(a.operands)
	c.resize(n)
	c.at = readFields(c.data, c.at, a.operands, c.ops)
	for i := 0; a.hasChars && i < n; i++ {
		if a.operands[i].encoding == char6 {
			c.ops[i] = uint64(char6Alphabet[c.ops[i]])
		}
	}
	switch a.tail {
	case array:
		head := c.ops
		c.resize(n + c.count(a.element.width))
		if n > 0 && &head[0] != &c.ops[0] {
			copy(c.ops, head)
		}
		c.readArray(c.ops[n:], &a.element)
	case blob:
		c.readBlob()
	}
}

func (c *cursor) checkEnd() {
	if c.at > c.end {
		c.fail("a block ends in the middle of an entry")
	}
}

// The next two are the reader's innermost loops. They take many numbers from one window, and call
// nothing, so that all they need stays in registers. Each returns where it stopped.

// readFields reads a number for each field.
func readFields(data []byte, at uint64, fields []field, ops []uint64) uint64 {
	ops = ops[:len(fields)]
	w, refill := window(data, at), at+windowBits
	for i := range fields {
		f := &fields[i]
		width := uint64(f.width)
		if at+width > refill {
			w, refill = window(data, at), at+windowBits
		}
		n := w & f.mask
		w, at = w>>(width&63), at+width
		if n < f.more {
			ops[i] = n | f.value
			continue
		}
		n -= f.more
		for scale := f.more; ; scale *= f.more {
			if at+width > refill {
				w, refill = window(data, at), at+windowBits
			}
			chunk := w & f.mask
			w, at = w>>(width&63), at+width
			if chunk < f.more {
				ops[i] = n + chunk*scale
				break
			}
			n += (chunk - f.more) * scale
		}
	}
	return at
}

// readSixes reads numbers in chunks of six bits, which most numbers come in.
func readSixes(data []byte, at uint64, ops []uint64) uint64 {
	const four = 4 * 6
	w, refill := window(data, at), at+windowBits-four
	for i := range ops {
		if at > refill {
			w, refill = window(data, at), at+windowBits-four
		}
		switch {
		case w&(1<<5) == 0:
			ops[i], w, at = w&31, w>>6, at+6
		case w&(1<<11) == 0:
			ops[i], w, at = w&31|w>>1&(31<<5), w>>12, at+12
		case w&(1<<17) == 0:
			ops[i], w, at = w&31|w>>1&(31<<5)|w>>2&(31<<10), w>>18, at+18
		case w&(1<<23) == 0:
			ops[i], w, at = w&31|w>>1&(31<<5)|w>>2&(31<<10)|w>>3&(31<<15), w>>24, at+24
		default:
			ops[i], refill = 0, 0
			for shift, chunk := uint(0), uint64(32); chunk >= 32; shift, at = shift+5, at+6 {
				chunk = window(data, at) & 63
				ops[i] |= chunk & 31 << shift
			}
		}
	}
	return at
}

const char6Alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

func (c *cursor) scalar(f *field) uint64 {
	switch f.encoding {
	case literal:
		return f.value
	case fixed:
		return c.fixed(f.width)
	case variable:
		return c.variable(f.width)
	}
	return uint64(char6Alphabet[c.fixed(6)%64])
}

func (c *cursor) readArray(ops []uint64, element *field) {
	switch {
	case element.encoding == variable && element.width == 6:
		c.at = readSixes(c.data, c.at, ops)
	case element.encoding == variable:
		for i := range ops {
			ops[i] = c.variable(element.width)
		}
	default:
		data, at, width, mask := c.data, c.at, uint64(element.width), element.mask
		for i := range ops {
			ops[i], at = window(data, at)&mask, at+width
		}
		for i := 0; element.encoding == char6 && i < len(ops); i++ {
			ops[i] = uint64(char6Alphabet[ops[i]%64])
		}
		c.at = at
	}
}

func (c *cursor) readBlob() {
	size := uint64(c.count(8))
	c.align()
	start := c.at / 8
	c.at += 8 * size
	c.align()
	c.checkEnd()
	c.blob = c.data[start : start+size]
}

// skim is like advance, but of a record it reads only the code. [cursor.reread] then reads the rest.
func (c *cursor) skim() uint64 {
	for {
		w := window(c.data, c.at)
		id, at := w&(1<<(c.width&63)-1), c.at+uint64(c.width)
		c.start = c.at
		if code, count, size := quickHeader(w >> (c.width & 63)); id == plainRecord && size != 0 {
			c.code, c.at = code, skipSixes(c.data, at+size, count)
			c.checkEnd()
			return id
		}
		if index := id - firstAbbreviation; index < uint64(len(c.abbreviations)) && c.abbreviations[index].isText() {
			c.at = at
			c.skipText(&c.abbreviations[index])
			return id
		}
		if id = c.entryOrRecord(); id != defineAbbreviation {
			return id
		}
		c.define()
	}
}

func (c *cursor) skipText(a *abbreviation) {
	c.code = c.scalar(&a.code)
	c.resize(len(a.operands))
	c.at = readFields(c.data, c.at, a.operands, c.ops)
	size := uint64(c.count(a.element.width)) * uint64(a.element.width)
	c.at += size
}

func (c *cursor) reread() {
	c.at = c.start
	c.entryOrRecord()
}

// skipSixes returns the end of count numbers in chunks of six bits. It takes nine chunks at a time.
func skipSixes(data []byte, at uint64, count int) uint64 {
	const topBits = 0o404040404040404040
	for count > 0 {
		lasts := ^window(data, at) & topBits
		if ended := bits.OnesCount64(lasts); ended < count {
			at, count = at+54, count-ended
			continue
		}
		for ; count > 1; count-- {
			lasts &= lasts - 1
		}
		return at + uint64(bits.TrailingZeros64(lasts)) + 1
	}
	return at
}
