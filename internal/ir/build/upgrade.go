package build

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/ir/printer"
)

// upgrade rewrites a call of an intrinsic from an older form, and reports whether it knew one.
func (b *Builder) upgrade(c *Call) bool {
	if len(c.Bundles) > 0 {
		return false
	}
	switch id, count := c.Info.ID, len(c.Args); {
	case (id == "lifetime.start" || id == "lifetime.end") && count == 2:
		removeArg(c, 0)
	case (id == "memcpy" || id == "memmove") && count == 5:
		b.moveAlignment(c, 3, ir.Void, 0, 1)
	case id == "memset" && count == 5:
		b.moveAlignment(c, 3, ir.Void, 0)
	case (id == "masked.load" || id == "masked.gather") && count == 4:
		b.moveAlignment(c, 1, b.Type(c.Operands[1+3]), 0)
	case (id == "masked.store" || id == "masked.scatter") && count == 4:
		b.moveAlignment(c, 2, b.Type(c.Operands[1+0]), 1)
	case (id == "ctlz" || id == "cttz") && count == 1, id == "objectsize" && count == 3:
		appendArg(c, b.Bool(false))
	case id == "objectsize" && count == 2:
		appendArg(c, b.Bool(false))
		appendArg(c, b.Bool(false))
	case id == "prefetch" && count == 3:
		appendArg(c, b.Const(ir.I32, 1))
	case (id == "var.annotation" || id == "ptr.annotation") && count == 4:
		appendArg(c, b.Zero(b.Type(c.Operands[1+1])))
	default:
		return false
	}
	b.types = b.types[:0]
	for _, arg := range c.Operands[1:] {
		b.types = append(b.types, b.Type(arg))
	}
	c.Type = b.Module.Types.Func(b.Module.Types.Get(c.Type).Elem, b.types, false)
	return true
}

func removeArg(c *Call, i int) {
	c.Operands, c.Args = slices.Delete(c.Operands, 1+i, 2+i), slices.Delete(c.Args, i, i+1)
}

func appendArg(c *Call, arg ir.Value) {
	c.Operands, c.Args = append(c.Operands, arg), append(c.Args, ir.ParamAttrs{})
}

// moveAlignment turns the i-th argument into an attribute of some pointers. An alignment of 0
// stands for that of the lanes of the data, if there are any.
func (b *Builder) moveAlignment(c *Call, i int, data ir.Type, pointers ...int) {
	bytes, ok := b.ConstBits(c.Operands[1+i])
	if !ok || bytes&(bytes-1) != 0 || bytes > 1<<32 {
		b.fail("argument %d of %s is an alignment, so it must be a constant power of two", i+1, c.Name)
	}
	align := ir.AlignOfBytes(bytes)
	if bytes == 0 && data.IsVector() {
		align = b.Module.AlignOf(data.Elem())
	}
	removeArg(c, i)
	for _, pointer := range pointers {
		if attrs := &c.Args[pointer]; !attrs.Has(ir.AttrAlign) {
			attrs.Attr |= ir.AttrAlign
			attrs.Align = align
			if b.KeepText {
				attrs.Text = strings.TrimSpace(attrs.Text + " align " + strconv.FormatUint(align.Bytes(), 10))
			}
		}
	}
}

// attachMarkers points each lifetime marker straight at its alloca. Like LLVM, it drops a marker
// that has none, which is no longer allowed.
func (b *Builder) attachMarkers() {
	for _, marker := range b.markers {
		operand := b.Arg(marker, 0)
		if v := b.stripCasts(operand); b.Op(v) != ir.OpAlloca && b.Op(v) != ir.OpPoison || b.Type(v) != b.Type(operand) {
			b.Erase(marker)
		} else if v != operand {
			b.SetArg(marker, 0, v)
		}
	}
}

// stripCasts looks through the instructions that only changed the type of a typed pointer.
func (b *Builder) stripCasts(v ir.Value) ir.Value {
	const longestChain = 32 // unreachable code may hold a cycle
	moves := func(index ir.Value) bool { return !b.IsZero(index) }
	for range longestChain {
		if op := b.Op(v); op != ir.OpBitcast && (op != ir.OpGEP || slices.ContainsFunc(b.Args(v)[1:], moves)) {
			break
		}
		v = b.Arg(v, 0)
	}
	return v
}

// PrepareForPrinting brings the globals into the form that LLVM 22 reads.
func PrepareForPrinting(m *ir.Module) {
	for _, g := range m.Globals {
		constants := []ir.Value{g.Init}
		if g.Kind == ir.GlobalFunction {
			constants = []ir.Value{g.Personality, g.Prefix, g.Prologue}
			if info := intrinsic.Lookup(g.Name); info != nil {
				g.Notes.Superseded = isSuperseded(m, g, info)
			}
		}
		if slices.ContainsFunc(constants, func(v ir.Value) bool { return v != ir.NoValue && IsOldExpression(&m.Consts, v) }) {
			panic(ir.Errorf(g.Pos, "this constant uses an operation that LLVM 22 has no way to write outside a function"))
		}
	}
}

// isSuperseded reports whether the declaration of an intrinsic has an old name or type, so that no
// call will refer to it.
func isSuperseded(m *ir.Module, g *ir.Global, info *intrinsic.Info) bool {
	if !info.HasSignature() {
		return info.IsDebug()
	}
	overloads, ok := info.Match(&m.Types, m.Types.Get(g.Type), nil)
	return !ok || printer.IntrinsicName(m, info.ID, overloads...) != g.Name
}
