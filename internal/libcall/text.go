package libcall

import (
	"strings"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
)

// maxZeros bounds the zeros of an initialiser that are spelt out.
const maxZeros = 256

// bytesAt returns the rest of the constant array of bytes that an address points into.
func (c *call) bytesAt(address ir.Value) (bytes string, ok bool) {
	base, offset := alias.Split(c.Func, address)
	if c.Op(base) != ir.OpGlobal || offset < 0 {
		return "", false
	}
	g, _ := c.GlobalRef(base)
	if !g.IsFixed() {
		return "", false
	}
	m, v, at := c.Module, g.Init, uint64(offset)
	for m.Consts.Op(v) == ir.OpAggregate && m.Consts.Type(v).IsComposite() && at < m.SizeOf(m.Consts.Type(v)) {
		composite := m.Types.Get(m.Consts.Type(v))
		if composite.Elem == ir.I8 {
			return numbersAsBytes(&m.Consts, m.Consts.Args(v)[at:])
		}
		i := m.MemberAt(composite, at)
		v, at = m.Consts.Arg(v, int(i)), at-m.OffsetOf(composite, i)
	}
	switch size := m.StoreSize(m.Consts.Type(v)); {
	case at > size:
	case m.Consts.Op(v) == ir.OpBytes:
		return m.Consts.Text(v)[at:], true
	case m.Consts.IsZero(v):
		return strings.Repeat("\x00", int(min(size-at, maxZeros))), true
	}
	return "", false
}

func numbersAsBytes(f *ir.Func, members []ir.Value) (string, bool) {
	bytes := make([]byte, min(len(members), maxZeros))
	for i := range bytes {
		bits, ok := f.ConstBits(members[i])
		bytes[i] = byte(bits)
		if !ok {
			return "", false
		}
	}
	return string(bytes), true
}

// text returns the i-th argument if it is a constant string, without its terminator.
func (c *call) text(i int) (string, bool) { return c.textAt(c.args[i]) }

func (c *call) textAt(address ir.Value) (string, bool) {
	bytes, _ := c.bytesAt(address)
	text, _, ends := strings.Cut(bytes, "\x00")
	return text, ends
}

// prefix returns the string that the i-th argument starts with, cut at limit bytes.
func (c *call) prefix(i, limit int) (string, bool) {
	bytes, _ := c.bytesAt(c.args[i])
	text, _, ends := strings.Cut(bytes[:min(len(bytes), limit)], "\x00")
	return text, ends || len(text) == limit
}
