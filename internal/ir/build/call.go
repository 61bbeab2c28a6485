package build

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/ir/printer"
)

// Call is a call, invoke or callbr as it was written. The builder may change its slices.
type Call struct {
	ir.Call // without Attr, Intrinsic and Name
	Op      ir.Op
	Flags   ir.Flags
	// Operands are the callee, the arguments and the bundles' operands.
	Operands []ir.Value

	// For a call of an intrinsic, the callee is NoValue and these are set.
	Info        *intrinsic.Info
	WrittenName string
	Declaration *ir.Global // or nil
}

// Call adds a call.
func (b *Builder) Call(c *Call) ir.Value {
	if c.Site != nil {
		c.Attr, c.Behavior = c.Site.Attr, c.Site.Behavior
	}
	b.checkArguments(c)
	if c.Info != nil {
		return b.intrinsic(c)
	}
	if callee := c.Operands[0]; b.Op(callee) == ir.OpGlobal {
		g, _ := b.GlobalRef(callee)
		inherit(c, g)
	}
	return b.emitCall(c, c.Operands)
}

func (b *Builder) emitCall(c *Call, operands []ir.Value) ir.Value {
	if len(c.Bundles) > 0 { // the callee may do anything with their operands
		c.Attr, c.Excluded = c.Attr&^(ir.AttrReadNone|ir.AttrReadOnly), 0
	}
	return b.Instr(c.Op, b.Module.Types.Get(c.Type).Elem, b.AddCall(c.Call), c.Flags, operands...)
}

func (b *Builder) checkArguments(c *Call) {
	function := b.Module.Types.Get(c.Type)
	if given, fixed := len(c.Args), len(function.Fields); given < fixed || given > fixed && !function.Variadic {
		b.fail("this call passes %d arguments to a function of type %s", given, printer.BriefType(b.Module, c.Type))
	}
	for i, t := range function.Fields {
		if got := b.Type(c.Operands[1+i]); got != t {
			b.fail("argument %d has type %s, but the function takes %s", i+1,
				printer.BriefType(b.Module, got), printer.BriefType(b.Module, t))
		}
	}
}

// inherit adds the attributes of a callee to those of a call that has its type.
func inherit(c *Call, g *ir.Global) {
	if g != nil && g.Kind == ir.GlobalFunction && g.Type == c.Type {
		c.Inherit(g)
	}
}

func (b *Builder) intrinsic(c *Call) ir.Value {
	c.Op, c.Name = ir.OpIntrinsic, c.WrittenName
	c.Attr |= c.Info.Attr
	if c.Declaration != nil && c.Declaration.Type != c.Type && !c.Info.IsUnknown() {
		b.fail("%s is declared as %s, but is called as %s", c.Name,
			printer.BriefType(b.Module, c.Declaration.Type), printer.BriefType(b.Module, c.Type))
	}
	if !c.Info.HasSignature() {
		return b.uncheckedIntrinsic(c)
	}
	written := c.Type
	if !b.matches(c) && (!b.upgrade(c) || !b.matches(c)) {
		b.fail("%s cannot have the type %s", c.Name, printer.BriefType(b.Module, written))
	}
	args := c.Operands[1:]
	for i := range c.Args {
		if c.Info.IsImmediate(i) && b.Op(args[i]) != ir.OpConst {
			b.fail("argument %d of %s must be a constant number", i+1, c.Name)
		}
	}
	c.Intrinsic = c.Info.ID
	if b.KeepText {
		c.Name = printer.IntrinsicName(b.Module, c.Intrinsic, b.types...)
	}
	if c.Info.Op != ir.OpIntrinsic && len(c.Bundles) == 0 {
		return b.intrinsicOp(c, args)
	}
	v := b.emitCall(c, args)
	if b.IsLifetimeMarker(v) {
		b.markers = append(b.markers, v)
	}
	b.declaresScopes = b.declaresScopes || c.Intrinsic == ir.ScopeDecl
	return v
}

// matches reports whether the call fits its intrinsic, and leaves the overloaded types in b.types.
func (b *Builder) matches(c *Call) bool {
	overloads, ok := c.Info.Match(&b.Module.Types, b.Module.Types.Get(c.Type), b.types[:0])
	if ok {
		b.types = overloads
	}
	return ok
}

// uncheckedIntrinsic adds a call of an intrinsic that only its declaration describes.
func (b *Builder) uncheckedIntrinsic(c *Call) ir.Value {
	if c.Info.IsUnknown() && (!b.KeepText || c.Declaration == nil) {
		if nearest := intrinsic.Nearest(c.Name); nearest != "" {
			b.fail("unknown intrinsic %s; did you mean %s?", c.Name, nearest)
		}
		b.fail("unknown intrinsic %s", c.Name)
	}
	c.Intrinsic = ir.IntrinsicID(strings.TrimPrefix(c.Name, intrinsic.Prefix))
	if c.Declaration == nil || c.Declaration.Attrs.Attr == 0 { // nothing says that it is not a barrier
		c.Attr |= ir.AttrConvergent
	}
	inherit(c, c.Declaration)
	return b.emitCall(c, c.Operands[1:])
}

// intrinsicOp adds the opcode that stands for an intrinsic.
func (b *Builder) intrinsicOp(c *Call, args []ir.Value) ir.Value {
	op, flags := c.Info.Op, c.Flags
	if op == ir.OpAbs || op == ir.OpCtlz || op == ir.OpCttz {
		switch {
		case b.IsZero(args[1]):
		case op == ir.OpAbs:
			flags |= ir.NSW
		default:
			flags |= ir.ZeroPoison
		}
		args = args[:1]
	}
	v := b.Instr(op, b.Module.Types.Get(c.Type).Elem, 0, flags, args...)
	if b.KeepText {
		call := c.Call
		call.Args = slices.Clone(call.Args)
		b.NotesOn(v).Call = &call
	}
	return v
}
