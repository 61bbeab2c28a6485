package x86

import (
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/x86/isa"
)

// shape is the Aux of an instruction: what its operands alone do not tell. It is the union of its parts.
//
// Until it is expanded, an instruction that reads the flags carries the one that sets them, its test,
// whose operands follow its own. Afterwards the test keeps its opcode in that field, and the condition.
//
// At most one operand is an address. That operand is the base, with the displacement in its Imm; the
// index, if any, is the very last operand, with the scale in its Imm.
type shape uint64

// The first bit of each part. Only an instruction without a test has a detail.
const (
	addressAt   = 8
	indexedAt   = 11
	segmentAt   = 12
	prefixAt    = 14
	relocAt     = 17
	condAt      = 21
	maskedAt    = 26
	roundingAt  = 29
	testAt      = 32
	testWidthAt = 43
	testStartAt = 51
	detailAt    = 43

	indexed shape = 1 << indexedAt
	// masked says that the last operand, before any index, is a mask register.
	masked    shape = 1 << maskedAt
	zeroing   shape = 2 << maskedAt // the other lanes are cleared
	broadcast shape = 4 << maskedAt // the address is of one lane
	evexParts shape = 1<<testAt - 1<<maskedAt
	testParts shape = 31<<condAt | ^shape(1<<testAt-1)
	// flagsWanted marks arithmetic without a test, all of whose flags a later instruction may read.
	flagsWanted = shape(condB) << condAt
	// carriedParts are those that an instruction keeps whatever becomes of its operands.
	carriedParts shape = 7<<prefixAt | 31<<condAt | 15<<relocAt
	// placement holds all that is said of the address and the symbol.
	placement shape = 1<<prefixAt - 1<<addressAt | 15<<relocAt

	maxDetail = 1<<20 - 1
	_         = 1<<(testWidthAt-testAt) - opInlineAsm // every opcode can be a test
)

func (w width) shape() shape   { return shape(w) }
func (c cond) shape() shape    { return shape(c) << condAt }
func (p prefix) shape() shape  { return shape(p) << prefixAt }
func (s segment) shape() shape { return shape(s) << segmentAt }
func (r reloc) shape() shape   { return shape(r) << relocAt }

func withRounding(r isa.Rounding) shape { return shape(r) << roundingAt }
func withAddress(operand int) shape     { return shape(operand+1) << addressAt }
func withDetail(x int32) shape          { return shape(x) << detailAt }

func withTest(op mir.Opcode, w width, firstOperand int) shape {
	return shape(op)<<testAt | shape(w)<<testWidthAt | shape(firstOperand)<<testStartAt
}

func (s shape) width() width     { return width(s) }
func (s shape) segment() segment { return segment(s >> segmentAt & 3) }
func (s shape) prefix() prefix   { return prefix(s >> prefixAt & 7) }
func (s shape) reloc() reloc     { return reloc(s >> relocAt & 15) }
func (s shape) cond() cond       { return cond(s >> condAt & 31) }
func (s shape) detail() int64    { return int64(s) >> detailAt }

func (s shape) rounding() isa.Rounding { return isa.Rounding(s >> roundingAt & 7) }

// address returns which operand is the address, or -1.
func (s shape) address() int { return int(s>>addressAt&7) - 1 }

// test returns mir.Nop if there is none.
func (s shape) test() mir.Opcode { return mir.Opcode(s >> testAt & (1<<(testWidthAt-testAt) - 1)) }
func (s shape) testWidth() width { return width(s >> testWidthAt) }
func (s shape) testStart() int   { return int(s >> testStartAt & 7) }
