package build

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// MaxNesting bounds how deeply types, constants and metadata may nest.
const MaxNesting = 1000

// Unit is what one input brings to a module. Its reader fills it in, adds types and constants straight
// to the module, and need not know of other inputs. Package link then joins the units.
//
// Linking changes the ID of each global: one that gives way to another takes that one's ID. So a
// reader keeps its own globals, and reads their IDs afresh for each body.
type Unit struct {
	Module   *ir.Module
	KeepText bool
	Library  bool   // its definitions only satisfy the declarations of the others
	Base     ir.Pos // its first position
	Earlier  *Structs

	End            ir.Pos // its last position
	SourceFilename string
	Triple, Layout string
	TriplePos      ir.Pos
	Asm            []string
	AsmPos         []ir.Pos // of each line, if the input is text
	Globals        []*ir.Global
	Structs        []ir.Type // those that have names
	Named          map[string][]ir.MD
	Nodes          Nodes

	shared          map[ir.Type]ir.Type
	numberedStructs int
}

// Nodes is an [ir.MetadataSource] for the nodes of one unit, which 0 is not among.
type Nodes interface {
	Node(id ir.MD, buf []ir.MDField) ir.MDNode
	Location(id ir.MD) ir.Location
	Files() []ir.MD
}

// Place is a position, as a person would look for it.
type Place struct {
	Line, Column int    // from 1, and Column in bytes; 0 if the input is not text
	Within       string // otherwise the global, block and instruction, as far as there are any
	Text         string // the line or the instruction, if it is known
}

// Symbol is a global as its own unit knows it.
type Symbol struct {
	*ir.Global
	Intrinsic *intrinsic.Info // if it is a function whose name starts with "llvm."
}

var noAttrs ir.FuncAttrs

// NewFunction returns a function without attributes, for [Unit.Add].
func NewFunction() *ir.Global {
	both := &struct {
		ir.Global
		function ir.Function
	}{}
	both.Kind, both.Function, both.function.Attrs = ir.GlobalFunction, &both.function, &noAttrs
	return &both.Global
}

// Add enters a global, whose name, position, linkage and visibility are set.
func (u *Unit) Add(g *ir.Global) Symbol {
	g.DSOLocal = g.DSOLocal || g.Linkage.IsLocal() || g.Visibility != ir.DefaultVisibility && g.Linkage != ir.ExternWeak
	g.ID = ir.GlobalID(len(u.Module.Globals))
	u.Module.Globals, u.Globals = append(u.Module.Globals, g), append(u.Globals, g)
	if strings.IndexByte(g.Name, 0) >= 0 {
		panic(ir.Errorf(g.Pos, "a name cannot contain a NUL character"))
	}
	if g.Kind != ir.GlobalFunction {
		return Symbol{Global: g}
	}
	info := intrinsic.Lookup(g.Name)
	if info != nil && g.Defined {
		panic(ir.Errorf(g.Pos, "a function whose name starts with llvm. cannot be defined"))
	}
	return Symbol{g, info}
}

// SetAttrs gives a function or variable its attributes, which may be nil.
func SetAttrs(g *ir.Global, attrs *ir.FuncAttrs) {
	switch {
	case attrs == nil:
	case g.Kind != ir.GlobalFunction:
		g.VariableAttrs = attrs
	default:
		g.Attrs = attrs
		if attrs.Has(ir.AttrAlign) {
			g.HasAlign, g.Align = true, attrs.Align
		}
	}
}

// SetAttachments gives a global its metadata.
func SetAttachments(g *ir.Global, list []ir.Attachment) {
	if len(list) > 0 {
		g.AttachmentSource = func() []ir.Attachment { return list }
	}
}

// Address returns the address of a global as an operand of an instruction.
func (b *Builder) Address(s Symbol, pos ir.Pos) ir.Value {
	if s.Intrinsic != nil && (s.Intrinsic.HasSignature() || !b.KeepText) {
		panic(ir.Errorf(pos, "an intrinsic has no address; it can only be called"))
	}
	return b.GlobalAddr(s.Global)
}

// Callee returns the first operand of a call of a global. For a plain call of an intrinsic, which
// need not be declared, it fills in c and returns NoValue.
func (b *Builder) Callee(c *Call, s Symbol, name string, pos ir.Pos) ir.Value {
	switch info := s.Intrinsic; {
	case info != nil && c.Op == ir.OpCall:
		c.Info, c.WrittenName, c.Declaration = info, name, s.Global
		return ir.NoValue
	case info != nil && (!b.KeepText || s.Global == nil || info.HasSignature() && info.ID != "donothing"):
		panic(ir.Errorf(pos, "%s of an intrinsic is not supported; use call", c.Op))
	}
	return b.GlobalAddr(s.Global)
}

// BlockAddress returns the address of a block of g, by its index in TakenBlocks. If another input's
// definition has taken the place of g, there is no such block.
func BlockAddress(f *ir.Func, g *ir.Global, index int) ir.Value {
	if f.Module.Globals[g.ID] != g {
		return f.Poison(ir.Pointer(g.Space))
	}
	return f.BlockAddress(g, index)
}
