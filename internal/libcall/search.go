package libcall

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// foldSearch folds the functions that measure, compare and search.
func (c *call) foldSearch() ir.Value {
	switch c.name {
	case "strlen":
		return c.foldLength()
	case "strnlen":
		if limit, ok := c.count(1); ok {
			if text, ok := c.prefix(0, limit); ok {
				return c.givesNumber(len(text))
			}
		} else if text, ok := c.text(0); ok && c.Type(c.args[1]) == c.Type(c.v) && c.fire() {
			return c.Apply(ir.OpUMin, c.args[1], c.Const(c.Type(c.v), uint64(len(text))))
		}
	case "strcmp":
		return c.compareStrings(unlimited)
	case "strncmp":
		if limit, ok := c.count(2); ok || c.args[0] == c.args[1] {
			return c.compareStrings(limit)
		}
	case "memcmp", "bcmp":
		return c.compareMemory()
	case "strchr", "strrchr":
		return c.findInString()
	case "memchr", "memrchr":
		return c.findInMemory()
	case "strstr", "strpbrk", "strspn", "strcspn":
		return c.findStrings()
	}
	return ir.NoValue
}

func (c *call) foldLength() ir.Value {
	s, t := c.args[0], c.Type(c.v)
	if text, ok := c.text(0); ok {
		return c.givesNumber(len(text))
	}
	if c.Op(s) == ir.OpSelect && !c.IsConstant(s) {
		then, ok := c.textAt(c.Arg(s, 1))
		if otherwise, bothOK := c.textAt(c.Arg(s, 2)); ok && bothOK && c.fire() {
			return c.Select(c.Arg(s, 0), c.Const(t, uint64(len(then))), c.Const(t, uint64(len(otherwise))))
		}
	}
	if c.isOnlyTestedForZero() && c.fire() {
		return c.firstByte(s)
	}
	return ir.NoValue
}

func (c *call) compareStrings(limit int) ir.Value {
	x, knowsX := c.prefix(0, limit)
	y, knowsY := c.prefix(1, limit)
	switch {
	case c.args[0] == c.args[1] || knowsX && knowsY:
		return c.givesNumber(strings.Compare(x, y))
	case (limit == 1 || knowsX && x == "" || knowsY && y == "") && c.fire():
		return c.Apply(ir.OpSub, c.firstByte(c.args[0]), c.firstByte(c.args[1]))
	}
	return ir.NoValue
}

func (c *call) compareMemory() ir.Value {
	length, isFixed := c.count(2)
	x, _ := c.bytesAt(c.args[0])
	y, _ := c.bytesAt(c.args[1])
	switch {
	case c.args[0] == c.args[1]:
		return c.givesNumber(0)
	case isFixed && length <= min(len(x), len(y)):
		return c.givesNumber(strings.Compare(x[:length], y[:length]))
	case isFixed && length == 1 && c.fire():
		return c.Apply(ir.OpSub, c.firstByte(c.args[0]), c.firstByte(c.args[1]))
	case isFixed && (length == 2 || length == 4 || length == 8) && c.isOnlyTestedForZero() && c.Module.Layout.IsNativeInt(8*length) && c.fire():
		t := ir.Int(8 * length)
		return c.Cast(ir.OpZExt, c.Compare(ir.NE, c.Load(t, c.args[0], 0), c.Load(t, c.args[1], 0)), c.Type(c.v))
	case c.name == "memcmp" && c.isOnlyTestedForZero():
		return c.redirect("bcmp", c.args...)
	}
	return ir.NoValue
}

func (c *call) findInString() ir.Value {
	sought, isFixed := c.count(1)
	text, isKnown := c.text(0)
	switch {
	case isFixed && isKnown && c.name == "strchr":
		return c.givesPlace(strings.IndexByte(text+"\x00", byte(sought)))
	case isFixed && isKnown:
		return c.givesPlace(strings.LastIndexByte(text+"\x00", byte(sought)))
	case isKnown && c.name == "strchr" && c.isOnlyTestedForZero() && c.fitsMask(text+"\x00"):
		return c.testMembership(text + "\x00")
	case isKnown && c.name == "strchr":
		return c.redirect("memchr", c.args[0], c.args[1], c.Const(ir.I64, uint64(len(text)+1)))
	case isFixed && byte(sought) == 0 && c.declared("strlen") != nil && c.fire():
		return c.PtrAdd(c.args[0], c.callOf(c.declared("strlen"), c.args[0]))
	}
	return ir.NoValue
}

func (c *call) findInMemory() ir.Value {
	sought, knowsByte := c.count(1)
	length, isFixed := c.count(2)
	bytes, _ := c.bytesAt(c.args[0])
	first := strings.IndexByte(bytes, byte(sought))
	switch {
	case isFixed && length == 0:
		return c.givesPlace(-1)
	case isFixed && knowsByte && length <= len(bytes) && c.name == "memrchr":
		return c.givesPlace(strings.LastIndexByte(bytes[:length], byte(sought)))
	case isFixed && knowsByte && length <= len(bytes):
		return c.givesPlace(strings.IndexByte(bytes[:length], byte(sought)))
	case knowsByte && first >= 0 && c.name == "memchr" && c.fire():
		reaches := c.Compare(ir.UGT, c.args[2], c.Const(c.Type(c.args[2]), uint64(first)))
		return c.Select(reaches, c.Offset(c.args[0], int64(first)), c.Zero(ir.Ptr))
	case isFixed && length == 1 && c.fire():
		return c.Select(c.Compare(ir.EQ, c.Load(ir.I8, c.args[0], 0), c.Cast(ir.OpTrunc, c.args[1], ir.I8)), c.args[0], c.Zero(ir.Ptr))
	case isFixed && length <= len(bytes) && c.isOnlyTestedForZero() && c.fitsMask(bytes[:length]):
		return c.testMembership(bytes[:length])
	}
	return ir.NoValue
}

// lastBit is the bit of a mask that stands for all greater bytes.
const lastBit = 63

func (c *call) fitsMask(set string) bool {
	return c.Module.Layout.IsNativeInt(64) && !strings.ContainsFunc(set, func(r rune) bool { return r >= lastBit })
}

// testMembership stands for a search whose result is only compared with null.
func (c *call) testMembership(set string) ir.Value {
	if !c.fire() {
		return ir.NoValue
	}
	var mask uint64
	for _, member := range []byte(set) {
		mask |= 1 << member
	}
	sought := c.Cast(ir.OpZExt, c.Cast(ir.OpTrunc, c.args[1], ir.I8), ir.I64)
	bit := c.Cast(ir.OpTrunc, c.Apply(ir.OpLShr, c.Const(ir.I64, mask), c.Apply(ir.OpUMin, sought, c.Const(ir.I64, lastBit))), ir.I1)
	return c.Select(bit, c.args[0], c.Zero(ir.Ptr))
}

// spanOf counts the bytes at the start of text that are in a set or, unless inside, that are not.
func spanOf(text, set string, inside bool) (n int) {
	for n < len(text) && (strings.IndexByte(set, text[n]) >= 0) == inside {
		n++
	}
	return n
}

// findStrings folds the searches whose second argument is a string.
func (c *call) findStrings() ir.Value {
	text, knowsText := c.text(0)
	other, knowsOther := c.text(1)
	span := spanOf(text, other, c.name == "strspn")
	switch isKnown := knowsText && knowsOther; {
	case c.name == "strstr" && (c.args[0] == c.args[1] || knowsOther && other == ""):
		return c.givesPlace(0)
	case c.name == "strstr" && isKnown:
		return c.givesPlace(strings.Index(text, other))
	case c.name == "strpbrk" && (isKnown && span == len(text) || knowsText && text == "" || knowsOther && other == ""):
		return c.givesPlace(-1)
	case c.name == "strpbrk" && isKnown:
		return c.givesPlace(span)
	case c.Type(c.v) == ir.Ptr:
		if knowsOther && len(other) == 1 {
			return c.redirect("strchr", c.args[0], c.Const(ir.I32, uint64(other[0])))
		}
	case isKnown || knowsText && text == "":
		return c.givesNumber(span)
	case knowsOther && other == "" && c.name == "strspn":
		return c.givesNumber(0)
	case knowsOther && other == "":
		return c.redirect("strlen", c.args[0])
	}
	return ir.NoValue
}
