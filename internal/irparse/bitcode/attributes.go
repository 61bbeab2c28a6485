package bitcode

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

// What a group describes: one of these, or else 1 + the position of a parameter.
const (
	ofResult   = 0
	ofFunction = math.MaxUint32
)

// attrGroup is the attributes of one function, result or parameter.
type attrGroup struct {
	of       uint64
	param    ir.ParamAttrs
	function *ir.FuncAttrs
}

// attrList is all the attributes of a function or call.
type attrList struct {
	function *ir.FuncAttrs
	result   ir.ParamAttrs
	params   []*attrGroup
}

var noAttributes attrList

// attrList returns the list with a number, which counts from 1.
func (r *Reader) attrList(c *cursor, n uint64) *attrList {
	if n == 0 {
		return &noAttributes
	}
	if n > uint64(len(r.attrLists)) {
		c.fail("there is no list of attributes %d", n)
	}
	return &r.attrLists[n-1]
}

// fill sets the attributes of some parameters, which have none yet.
func (list *attrList) fill(params []ir.ParamAttrs) {
	for _, group := range list.params {
		if group.of > uint64(len(params)) {
			break
		}
		params[group.of-1] = group.param
	}
}

// readAttrs reads the groups and then the lists. It waits for the types, which may come after them.
func (m *moduleReader) readAttrs() {
	groups := map[uint64]*attrGroup{}
	for _, b := range m.attrBlocks {
		for c := m.enter(b); b.id == attrGroupBlock && c.nextRecord(); {
			id := c.next()
			groups[id] = m.attrGroup(c)
		}
	}
	for _, b := range m.attrBlocks {
		for c := m.enter(b); b.id == attrListBlock && c.nextRecord(); {
			m.attrLists = append(ir.WithRoom(m.attrLists, 1), m.joinGroups(c, groups))
		}
	}
	m.attrBlocks = nil
}

func (m *moduleReader) joinGroups(c *cursor, groups map[uint64]*attrGroup) (list attrList) {
	const listRecord = 2
	if c.code != listRecord {
		m.unknown(c, "the form of attributes", c.code)
	}
	for _, id := range c.ops {
		switch group := groups[id]; {
		case group == nil:
			c.fail("there is no group of attributes %d", id)
		case group.of == ofFunction:
			list.function = group.function
		case group.of == ofResult:
			list.result = group.param
		default:
			list.params = append(list.params, group)
		}
	}
	slices.SortFunc(list.params, func(a, b *attrGroup) int { return cmp.Compare(a.of, b.of) })
	list.params = slices.CompactFunc(list.params, func(a, b *attrGroup) bool { return a.of == b.of })
	return list
}

func (m *moduleReader) attrGroup(c *cursor) *attrGroup {
	group := &attrGroup{of: c.next()}
	var list []build.Attribute
	for c.left() > 0 {
		list = append(list, m.attribute(c))
	}
	switch group.of {
	case ofFunction:
		group.function = m.FuncAttrs(list)
	case ofResult:
		m.ParamAttrs(&group.param, list, attr.OnResult)
	default:
		m.ParamAttrs(&group.param, list, attr.OnParam)
	}
	return group
}

// The shapes of an attribute.
const (
	bareAttr = iota
	numberAttr
	_
	keyAttr
	keyAndValueAttr
	untypedAttr
	typeAttr
	rangeAttr
	rangesAttr
)

func (m *moduleReader) attribute(c *cursor) build.Attribute {
	shape, item := c.next(), build.Attribute{Pos: c.pos}
	if shape == keyAttr || shape == keyAndValueAttr {
		item.Key = c.terminatedText()
		if shape == keyAndValueAttr {
			item.Value = c.terminatedText()
		}
		return item
	}
	code := c.next()
	if item.Attribute = attr.Lookup().Numbered(code); item.Attribute == nil {
		m.unknown(c, "the attribute", code)
	}
	switch form := item.Form; {
	case form == attr.WithUnwind && shape == bareAttr: // from before LLVM 15
		item.Number = attr.AsyncTables
	case form == attr.Bare && shape == bareAttr:
	case form == attr.WithType && shape == typeAttr:
		item.Type = m.typ(c)
	case form == attr.WithRange && shape == rangeAttr:
		m.rangeOperand(c, &item)
	case form == attr.WithRanges && shape == rangesAttr:
		var ranges []string
		for count, width := c.next(), c.next(); count > 0 && width == 64; count-- {
			ranges = append(ranges, fmt.Sprintf("(%d, %d)", signed(c.next()), signed(c.next())))
		}
		item.Value = strings.Join(ranges, ", ")
	case form > attr.WithType && form < attr.WithRange && shape == numberAttr:
		item.Number = c.next()
		if form == attr.WithMemory {
			item.Number = currentMemory(item.Number)
		}
	default:
		c.fail("the attribute %s has the wrong kind of operand, or is from before LLVM 14", item.Name)
	}
	return item
}

// currentMemory upgrades the operand of memory(...), whose top byte is its version. In version 0,
// other memory is the third location, and includes the later ones.
func currentMemory(n uint64) uint64 {
	if n>>56 == 0 {
		const inLaterLocations = 0b01_01_01_01_00_00 // two bits for each
		other := n >> 4 & 3
		return n&(attr.ArgMemory|attr.InaccessibleMemory) | other*inLaterLocations
	}
	return n & (attr.AnyReads | attr.AnyWrites)
}

func (m *moduleReader) rangeOperand(c *cursor, item *build.Attribute) {
	item.Type = build.IntType(c.next(), c.pos)
	low, high := c.rangeEnds(item.Type)
	item.Number, item.High = uint64(signed(low[0])), uint64(signed(high[0]))
	if m.KeepText {
		item.Value = fmt.Sprintf("i%d %d, %d", item.Type.Bits(), bigInteger(low, item.Type.Bits(), true), bigInteger(high, item.Type.Bits(), true))
	}
}

// rangeEnds takes the words of the ends of a range. Each has at least one.
func (c *cursor) rangeEnds(t ir.Type) (low, high []uint64) {
	counts := uint64(1<<32 | 1)
	if t.Bits() > 64 {
		counts = c.next()
	}
	low, high = c.take(counts&math.MaxUint32), c.take(counts>>32)
	if len(low) == 0 || len(high) == 0 {
		c.fail("a range lacks an end")
	}
	return low, high
}

// bigInteger decodes the words of an integer of some width, least significant first.
func bigInteger(words []uint64, width int, isSigned bool) *big.Int {
	var bytes []byte
	for _, word := range slices.Backward(words) {
		bytes = binary.BigEndian.AppendUint64(bytes, uint64(signed(word)))
	}
	return build.Truncated(new(big.Int).SetBytes(bytes), width, isSigned)
}

// terminatedText takes bytes up to a zero.
func (c *cursor) terminatedText() string {
	text := appendBytes(nil, c.take(uint64(slices.Index(c.ops[c.used:], 0))))
	c.next()
	return string(text)
}
