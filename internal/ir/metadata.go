package ir

import "github.com/gollc/gollc/internal/ir/di"

// MD names a metadata node by its position in the input; 0 means none. The numbers differ from
// reader to reader, so no output may depend on their values or order.
type MD uint32

// Pos returns the place of the node.
func (id MD) Pos() Pos { return Pos(id) }

// Attachment is metadata attached to a global or an instruction, as in `!dbg !7`.
type Attachment struct {
	Kind string
	Node MD
}

// MDKind says what an [MDField] holds.
type MDKind uint8

// The kinds of metadata field.
const (
	MDNull   MDKind = iota
	MDRef           // Node
	MDString        // Text, unescaped
	// MDInt is a number, an enumerator or a set of flags; or else a scalar constant of Type, of at most
	// 64 bits. Int holds an integer sign-extended, but true as 1, and the bits of anything else.
	MDInt
	MDWide   // like MDInt, but wider: Text holds its bytes, least significant first, and Int the low 8
	MDGlobal // Global
	MDOther  // another constant: Text is its spelling, with its type
)

// MDField is an operand of a tuple, or a named field of a specialised node.
type MDField struct {
	Label  di.Label
	Kind   MDKind
	Type   Type // of a constant; Void for a bare number
	Node   MD
	Int    int64
	Text   string
	Global *Global
}

// MDNode is a decoded metadata node. A specialised one has its defaults filled in, and then lacks the
// fields that are null, 0 or "", unless their rule is [di.KeepsZero]. They come in no fixed order.
type MDNode struct {
	Kind     di.Kind
	Distinct bool
	Fields   []MDField
}

// Field returns the field with a label, which is MDNull if the node lacks it.
func (n MDNode) Field(label di.Label) MDField {
	for i := range n.Fields {
		if n.Fields[i].Label == label {
			return n.Fields[i]
		}
	}
	return MDField{}
}

// Location is what a line table needs of a DILocation.
type Location struct {
	Line, Column     uint32
	Scope, InlinedAt MD
}

// Location returns the fields of a DILocation.
func (n MDNode) Location() Location {
	return Location{uint32(n.Field(di.Line).Int), uint32(n.Field(di.Column).Int), n.Field(di.Scope).Node, n.Field(di.InlinedAt).Node}
}

// MetadataSource decodes metadata on demand. It is safe for concurrent use, and panics with an *Error
// on a malformed node. Nothing checks that a field refers to the right kind of node, or that a chain
// of references ends.
type MetadataSource interface {
	// Node decodes a node, appending its fields to buf so that callers can reuse their memory. It then
	// allocates only for a string with escapes, an MDWide or an MDOther. Node 0 is an empty tuple.
	Node(id MD, buf []MDField) MDNode
	// Location is Node(id).Location(), several times as fast.
	Location(id MD) Location
	// Named returns the operands of named metadata, such as "llvm.module.flags".
	Named(name string) []MD
	// Files returns the DIFile nodes, but not those that are written inside another node.
	Files() []MD
}

// Flag returns the value of a module flag, which is MDNull if the module lacks it.
func (m *Module) Flag(name string) MDField {
	if m.Meta == nil {
		return MDField{}
	}
	for _, id := range m.Meta.Named("llvm.module.flags") {
		if fields := m.Meta.Node(id, nil).Fields; len(fields) == 3 && fields[1].Text == name {
			return fields[2]
		}
	}
	return MDField{}
}

// Attachments returns the metadata that is attached to g. For a function from bitcode, it is
// cheap only once the body has been read.
func (g *Global) Attachments() []Attachment {
	if g.AttachmentSource == nil {
		return nil
	}
	return g.AttachmentSource()
}

// Attached returns the metadata of a kind that is attached to g, or 0.
func (g *Global) Attached(kind string) MD {
	for _, attachment := range g.Attachments() {
		if attachment.Kind == kind {
			return attachment.Node
		}
	}
	return 0
}

// CutFragment returns the operations of a DIExpression before its DW_OP_LLVM_fragment, and the bits that this names.
// If it has none, they are all returned.
func CutFragment(operations []MDField) (before []MDField, offset, size uint64, found bool) {
	for i := 0; i < len(operations); i += 1 + di.OperandCount(operations[i].Int) {
		if operations[i].Int == di.OpFragment && i+2 < len(operations) {
			return operations[:i], uint64(operations[i+1].Int), uint64(operations[i+2].Int), true
		}
	}
	return operations, 0, 0, false
}
