// Package bitcode reads the bitcode of LLVM 14 to 22, and that of LLVM 3.8 in which CUDA's libdevice
// comes.
//
// [Reader.Load] reads the module's own records. Of a function it notes only where the block lies and
// whose addresses it takes, so that workers can decode whole functions at once. Constants are kept as
// records, and are built where they are used. Metadata is indexed, and decoded when it is asked for.
//
// The input is not trusted: every count is checked against the bits that are left, and every index
// against its table. Faults are reported by panicking with an *ir.Error.
//
// A unit has two positions for each of its bytes. Within a function's block they number the
// instructions, and as metadata handles the function's own nodes and then its locations. The module's
// nodes have the positions after those.
package bitcode

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unsafe"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/printer"
)

const (
	magic        = "BC\xC0\xDE"
	wrapperMagic = "\xDE\xC0\x17\x0B" // Darwin's
)

// Recognises reports whether data starts as bitcode does.
func Recognises(data string) bool {
	return strings.HasPrefix(data, magic) || strings.HasPrefix(data, wrapperMagic)
}

// MaxSize bounds the length of a file.
const MaxSize = 1 << 29

// Reader reads one file. Once it is loaded, it is safe for concurrent use.
type Reader struct {
	*build.Unit
	data     string
	bytes    []byte // the same memory, or a copy with zeros after it if it is very short
	producer string // as the file names it

	allocaSpace ir.AddrSpace // by the layout that the file states
	blockInfo   [maxKnownBlock + 1][]abbreviation
	types       []ir.Type
	valueTypes  []ir.Type // the same, but Void where a type has no values
	attrLists   []attrList
	symbols     []build.Symbol   // the first values
	constants   constantTable    // the values after those
	functions   []function       // those that are defined, in the order of the file
	declared    []ir.Pos         // the position of the global of each
	taken       map[takenKey]int // an index into the function's TakenBlocks
	metadata    scope
	kinds       []string // of attachment
	bundleTags  []string
	syncScopes  []string

	lastDump dump
}

// NewReader returns a reader of data, which it [Recognises].
func NewReader(data string, u *build.Unit) *Reader {
	return &Reader{Unit: u, data: data, bytes: padded(unsafe.Slice(unsafe.StringData(data), len(data)))}
}

// padded returns data with enough bytes for a [window].
func padded(data []byte) []byte {
	if len(data) >= 8 {
		return data
	}
	return append(slices.Clip(data), make([]byte, 8)...)
}

// Load reads all but the bodies.
func (r *Reader) Load() {
	r.Nodes, r.End = r, r.position(8*uint64(min(len(r.data), MaxSize)))
	if len(r.data) > MaxSize {
		panic(ir.Errorf(r.Base, "a bitcode file can have at most %d bytes", MaxSize))
	}
	c, module, names := r.stream(), block{}, ""
	defer c.explain()
	for c.bitsLeft() >= 64 && c.peek() != 0 { // archivers and Darwin pad the end
		if c.fixed(c.width) != enterBlock {
			c.at -= uint64(c.width)
			if c.fixed(32) == word(magic) {
				c.refuse("this file holds more than one module")
			}
			c.fail("a block should start here")
		}
		switch b := c.subBlock(); b.id {
		case identificationBlock:
			r.identify(r.enter(b))
		case moduleBlock:
			if module.id != 0 {
				c.refuse("this file holds more than one module; for clang, leave out -fsplit-lto-unit")
			}
			module = b
		case stringTableBlock:
			for table := r.enter(b); table.nextRecord(); {
				names = unsafe.String(unsafe.SliceData(table.blob), len(table.blob))
			}
		}
	}
	if module.id == 0 {
		c.fail("the file ends without a module")
	}
	(&moduleReader{Reader: r, names: names}).read(r.enter(module))
	r.End += ir.Pos(len(r.metadata.entries))
}

func word(bytes string) uint64 { return uint64(binary.LittleEndian.Uint32([]byte(bytes))) }

// stream returns a cursor after the magic number.
func (r *Reader) stream() *cursor {
	c := &cursor{data: r.bytes, end: 8 * uint64(len(r.data)), width: 2, pos: r.Base}
	if c.fixed(32) == word(wrapperMagic) {
		c.fixed(32) // the version
		offset, size := c.fixed(32), c.fixed(32)
		c.at, c.end = 8*offset, 8*(offset+size)
		if offset+size > uint64(len(r.data)) || offset%4 != 0 || size < 4 {
			c.at = 64
			c.fail("the wrapper puts the bitcode outside the file")
		}
		if c.fixed(32) != word(magic) {
			c.fail("the wrapper holds no bitcode")
		}
	}
	return c
}

func (r *Reader) identify(c *cursor) {
	const producerRecord, epochRecord = 1, 2
	for c.nextRecord() {
		switch c.code {
		case producerRecord:
			r.producer = c.text()
		case epochRecord:
			if c.next() != 0 {
				c.refuse("this file, from %s, is of a later generation of bitcode", r.producer)
			}
		}
	}
}

// unknown refuses a record that no supported release of LLVM writes.
func (r *Reader) unknown(c *cursor, what string, number uint64) {
	producer := cmp.Or(r.producer, "an unknown producer")
	c.refuse("%s %d, at byte %d, is not one of LLVM 14 to 22; the file is from %s, or is damaged", what, number, c.at/8, producer)
}

// position returns the position of a bit of the file.
func (r *Reader) position(bit uint64) ir.Pos { return r.Base + ir.Pos(bit/4) }

// functionAt returns the function whose block holds a position, or nil.
func (r *Reader) functionAt(pos ir.Pos) *function {
	i := sort.Search(len(r.functions), func(i int) bool { return r.functions[i].end > pos })
	if i == len(r.functions) || r.functions[i].start > pos {
		return nil
	}
	return &r.functions[i]
}

// Locate names the global and the instruction at a position. It is not safe for concurrent use.
func (r *Reader) Locate(pos ir.Pos) build.Place {
	if fn := r.functionAt(pos); fn != nil {
		if pos > fn.start {
			return build.Place{Within: fmt.Sprintf("@%s, instruction %d", fn.global.Name, pos-fn.start), Text: r.instructionAt(fn, pos)}
		}
		pos = fn.global.Pos
	}
	if i, found := sort.Find(len(r.Globals), func(i int) int { return int(pos) - int(r.Globals[i].Pos) }); found {
		return build.Place{Within: "@" + r.Globals[i].Name}
	}
	return build.Place{}
}

// dump is the text of a function's instructions, by position.
type dump struct {
	of    *function
	lines map[ir.Pos]string
}

// instructionAt returns the text of an instruction, or "" if its function cannot be read.
func (r *Reader) instructionAt(fn *function, pos ir.Pos) string {
	if r.lastDump.of != fn && r.Module.Meta != nil {
		r.lastDump = dump{fn, map[ir.Pos]string{}}
		defer func() { _ = recover() }() // the function is known to be faulty, and need not be printable
		var b build.Builder
		var trace ir.Trace
		b.Start(new(ir.Func), r.Module, fn.global)
		r.NewBodyReader(&b)(fn.global)
		text := printer.DumpTraced(b.Func, &trace)
		for _, mark := range trace {
			r.lastDump.lines[b.Sites[mark.Origin].Pos], _, _ = strings.Cut(text[mark.Offset:], "\n")
		}
	}
	return r.lastDump.lines[pos]
}
