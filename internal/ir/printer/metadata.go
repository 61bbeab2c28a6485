package printer

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
)

// made marks the handle of a node that the printer made. The rest of the handle is its index.
const made ir.MD = 1 << 31

// nodeTable numbers the metadata that the module uses, in the order of first use.
type nodeTable struct {
	module   *ir.Module
	made     []ir.MDNode
	numbered []ir.MD
	names    map[ir.MD]string
	byValue  map[string]string // as in LLVM, equal nodes that are not distinct are one
	fields   []ir.MDField
}

// adopt takes over the nodes that were made for a body, and returns what to add to their handles.
func (t *nodeTable) adopt(nodes []ir.MDNode) (shift ir.MD) {
	shift = ir.MD(len(t.made))
	for _, node := range nodes {
		node.Fields = slices.Clone(node.Fields)
		for i, field := range node.Fields {
			if field.Node&made != 0 {
				node.Fields[i].Node += shift
			}
		}
		t.made = append(t.made, node)
	}
	return shift
}

// node returns a node, which is good until the next call.
func (t *nodeTable) node(id ir.MD) ir.MDNode {
	if id&made != 0 {
		return t.made[id-made]
	}
	node := t.module.Meta.Node(id, t.fields[:0])
	t.fields = node.Fields
	return node
}

// name returns the text that refers to a node, having numbered it and all that it leads to.
func (t *nodeTable) name(root ir.MD) string {
	for stack := []ir.MD{root}; len(stack) > 0; {
		id := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if t.names[id] != "" {
			continue
		}
		var children []ir.MD
		w, node := writer{module: t.module}, t.node(id)
		w.node(node, func(child ir.MD) string {
			children = append(children, child)
			return strconv.Itoa(int(child))
		})
		switch value := string(w.out); {
		case node.Kind == di.KindExpression:
			t.names[id] = value
		case t.byValue[value] != "":
			t.names[id] = t.byValue[value]
		default:
			t.names[id], t.numbered = "!"+strconv.Itoa(len(t.numbered)), append(t.numbered, id)
			if !node.Distinct {
				t.byValue[value] = t.names[id]
			}
			slices.Reverse(children)
			stack = append(stack, children...)
		}
	}
	return t.names[root]
}

// metadata writes the named nodes and then the numbered ones.
func (w *moduleWriter) metadata() {
	names := w.module.Notes.NamedMetadata
	w.section(len(names), func(i int) {
		nodes := w.module.Meta.Named(names[i])
		w.metadataName(names[i])
		w.list(" = !{", len(nodes), func(i int) { w.put(w.nodes.name(nodes[i])) }, "}")
	})
	w.section(len(w.nodes.numbered), func(i int) {
		id := w.nodes.numbered[i]
		w.put(w.nodes.names[id], " = ")
		w.node(w.nodes.node(id), func(child ir.MD) string { return w.nodes.names[child] })
	})
}

// metadataName writes the name of named metadata or of a kind of attachment.
func (w *writer) metadataName(name string) {
	w.put("!")
	for i, c := range []byte(name) {
		if isNameChar(c) && (i > 0 || !isDigit(c)) || c == '$' {
			w.out = append(w.out, c)
		} else {
			w.out = fmt.Appendf(w.out, `\%02X`, c)
		}
	}
}

func (w *writer) node(node ir.MDNode, name func(ir.MD) string) {
	w.wordIf(node.Distinct && node.Kind != di.KindExpression, "distinct")
	w.put("!", node.Kind.String())
	switch node.Kind {
	case di.KindTuple:
		w.tuple(node.Fields, name)
	case di.KindExpression:
		w.expression(node.Fields)
	default:
		w.namedFields(node, name)
	}
}

func (w *writer) tuple(fields []ir.MDField, name func(ir.MD) string) {
	w.list("{", len(fields), func(i int) { w.operand(fields[i], name) }, "}")
}

// AppendOperand appends the text of an operand of a tuple, other than a node.
func AppendOperand(out []byte, m *ir.Module, field ir.MDField) []byte {
	w := writer{out: out, module: m}
	w.operand(field, nil)
	return w.out
}

func (w *writer) operand(field ir.MDField, name func(ir.MD) string) {
	switch field.Kind {
	case ir.MDNull:
		w.put("null")
	case ir.MDRef:
		w.put(name(field.Node))
	case ir.MDString:
		w.put("!")
		w.quoted(field.Text)
	case ir.MDOther:
		w.put(field.Text)
	default:
		w.typ(field.Type)
		w.put(" ")
		w.metadataConstant(field)
	}
}

func (w *writer) metadataConstant(field ir.MDField) {
	switch t := field.Type; {
	case field.Kind == ir.MDGlobal && field.Global.Notes.Dropped:
		w.put("null")
	case field.Kind == ir.MDGlobal:
		w.global(field.Global)
	case t.IsPtr():
		w.put("null")
	case field.Kind == ir.MDInt:
		w.scalar(t, uint64(field.Int)&t.Mask())
	default:
		var words []uint64
		for bytes := append([]byte(field.Text), make([]byte, 7)...); len(bytes) >= 8; bytes = bytes[8:] {
			words = append(words, binary.LittleEndian.Uint64(bytes))
		}
		w.scalar(t, words...)
	}
}

func (w *writer) expression(fields []ir.MDField) {
	next, op := 0, int64(0) // the position of the next operation, and the one before it
	w.list("(", len(fields), func(i int) {
		switch n := fields[i].Int; {
		case i == next:
			w.out, next, op = di.Operations.Append(w.out, n), i+1+di.OperandCount(n), n
		case op == di.OpConvert && i == next-1:
			w.out = di.Encodings.Append(w.out, n)
		default:
			w.number(uint64(n))
		}
	}, ")")
}

func (w *writer) namedFields(node ir.MDNode, name func(ir.MD) string) {
	w.put("(")
	count := 0
	for _, spec := range node.Kind.Fields() {
		field := node.Field(spec.Label)
		isDefault := field.Int == int64(spec.Default) && (field.Kind == ir.MDNull || spec.Default != 0)
		if isDefault && spec.Rules&(di.Required|di.Shown) == 0 || spec.Rules&di.Superseded != 0 {
			continue
		}
		w.comma(count)
		count++
		w.put(spec.Label.String(), ": ")
		if spec.Label == di.Operands {
			w.tuple(slices.DeleteFunc(slices.Clone(node.Fields), func(f ir.MDField) bool { return f.Label != di.Operands }), name)
		} else {
			w.field(spec.Class, field, node.Field(di.IsUnsigned).Int == 0, name)
		}
	}
	w.put(")")
}

func (w *writer) field(class di.Class, field ir.MDField, signed bool, name func(ir.MD) string) {
	switch {
	case class == di.Ref || field.Kind == ir.MDRef || field.Type != ir.Void:
		w.operand(field, name)
	case class == di.String:
		w.quoted(field.Text)
	case class == di.Bool:
		w.out = strconv.AppendBool(w.out, field.Int != 0)
	case class >= di.Tags:
		w.out = class.Append(w.out, field.Int)
	case field.Kind == ir.MDWide:
		bytes := []byte(field.Text)
		slices.Reverse(bytes)
		w.bigInteger(bytes, 8*len(bytes), signed)
	case class == di.Signed || class == di.Bound || class == di.Big && signed:
		w.out = strconv.AppendInt(w.out, field.Int, 10)
	default:
		w.number(uint64(field.Int))
	}
}
