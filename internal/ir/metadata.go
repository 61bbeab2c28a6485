package ir

// MD names a metadata node; 0 means none. The numbers are not dense.
type MD uint32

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
	MDInt           // Int: an integer constant or a bare number
	MDGlobal        // Global
	MDOther         // Text, as written: an enumerator, a flag list or another constant
)

// MDField is an operand of a tuple, or a named field of a specialised node.
type MDField struct {
	Name   string
	Kind   MDKind
	Node   MD
	Int    int64
	Text   string
	Global *Global
}

// MDNode is a parsed metadata node.
type MDNode struct {
	Kind   string // "DILocation", for example; "" for a tuple
	Fields []MDField
}

// Field returns the named field, which is MDNull if the node lacks it.
func (n MDNode) Field(name string) MDField {
	for _, field := range n.Fields {
		if field.Name == name {
			return field
		}
	}
	return MDField{}
}

// MetadataSource parses metadata on demand. It is safe for concurrent use.
type MetadataSource interface {
	// Node parses a node, appending its fields to buf so that callers can reuse their memory.
	Node(id MD, buf []MDField) MDNode
	// Named returns the operands of named metadata, such as "llvm.module.flags".
	Named(name string) []MD
	// Files returns the DIFile nodes that have a number.
	Files() []MD
	// Numbered returns the node that the main file calls !n, or 0.
	Numbered(n uint32) MD
	// Spelling returns the text that refers to a node, such as "!7".
	Spelling(id MD) string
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

// Attached returns the metadata of a kind that is attached to g, or 0.
func (g *Global) Attached(kind string) MD {
	for _, attachment := range g.Attachments {
		if attachment.Kind == kind {
			return attachment.Node
		}
	}
	return 0
}
