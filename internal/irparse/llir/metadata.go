package llir

import (
	"reflect"
	"strings"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/di"
)

// nodeTable holds the metadata that the module uses, converted. It is the unit's [build.Nodes].
type nodeTable struct {
	first   ir.MD
	handles map[anyMetadata]ir.MD
	sources []anyMetadata
	nodes   []ir.MDNode
	files   []ir.MD
	module  *ir.Module
}

// anyMetadata is a node, a string or a constant. llir has no one interface for those.
type anyMetadata = any

func (t *nodeTable) Node(id ir.MD, buf []ir.MDField) ir.MDNode {
	node := t.nodes[id-t.first]
	node.Fields = append(buf, node.Fields...)
	for i := len(buf); i < len(node.Fields); i++ {
		if g := node.Fields[i].Global; g != nil { // linking may have put another in its place
			node.Fields[i] = build.GlobalField(t.module, g)
		}
	}
	return node
}

func (t *nodeTable) Location(id ir.MD) ir.Location { return t.nodes[id-t.first].Location() }

func (t *nodeTable) Files() []ir.MD { return t.files }

func isNode(x anyMetadata) bool {
	_, ok := x.(metadata.Definition)
	return ok
}

// node returns the handle of a node. In the module's pass, it lists a new one for convertNodes.
func (c *converter) node(x anyMetadata) ir.MD {
	t := &c.nodes
	id, known := t.handles[x]
	switch {
	case known:
	case !isNode(x) || reflect.ValueOf(x).IsNil() || !c.loading:
		c.fail("metadata is nil, or is a %T where a node is needed", x)
	default:
		id = t.first + ir.MD(len(t.sources))
		t.handles[x], t.sources, c.End = id, append(t.sources, x), id.Pos()
	}
	return id
}

// convertNodes converts the nodes that are listed, which lists those that they refer to.
func (l *loader) convertNodes() {
	t, members := &l.nodes, map[reflect.Type][]member{}
	t.module = l.Module
	for len(t.nodes) < len(t.sources) {
		var node ir.MDNode
		switch x := t.sources[len(t.nodes)].(type) {
		case *metadata.Tuple:
			node.Distinct = x.Distinct
			for _, field := range x.Fields {
				node.Fields = append(node.Fields, l.metadataOperand(field))
			}
		case *metadata.DIExpression:
			node.Kind = di.KindExpression
			for _, field := range x.Fields {
				node.Fields = append(node.Fields, l.number(reflect.ValueOf(field)))
			}
		default:
			node = l.specialised(reflect.ValueOf(x).Elem(), members)
		}
		if node.Kind == di.KindFile {
			t.files = append(t.files, t.first+ir.MD(len(t.nodes)))
		}
		t.nodes = append(t.nodes, node)
	}
}

// member pairs a field of one of llir's structs with the field of a node that has its name.
type member struct {
	index int
	spec  di.Field
}

func (l *loader) specialised(source reflect.Value, members map[reflect.Type][]member) ir.MDNode {
	t := source.Type()
	kind, ok := di.KindNamed(t.Name())
	if !ok {
		l.fail("metadata is a %s, which is not one of llir's nodes", t)
	}
	if members[t] == nil {
		for _, spec := range kind.Fields() {
			if field, ok := t.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, spec.Label.String()) }); ok {
				members[t] = append(members[t], member{field.Index[0], spec})
			}
		}
	}
	node := ir.MDNode{Kind: kind, Distinct: source.Field(1).Bool()} // each starts with its ID and then Distinct
	for _, m := range members[t] {
		switch field := source.Field(m.index); {
		case field.IsZero() && m.spec.Class != di.Bool: // llir cannot tell it from one that is left out
			if m.spec.Default != 0 {
				node.Fields = build.AppendField(node.Fields, m.spec, ir.MDField{Kind: ir.MDInt, Int: int64(m.spec.Default)})
			}
		case field.Kind() == reflect.Slice:
			for i := range field.Len() {
				node.Fields = append(node.Fields, l.metadataOperand(field.Index(i).Interface()))
				node.Fields[len(node.Fields)-1].Label = m.spec.Label
			}
		case field.Kind() == reflect.String:
			node.Fields = build.AppendField(node.Fields, m.spec, ir.MDField{Kind: ir.MDString, Text: field.String()})
		case field.Kind() == reflect.Interface || field.Kind() == reflect.Pointer:
			node.Fields = build.AppendField(node.Fields, m.spec, l.metadataOperand(field.Interface()))
		default:
			node.Fields = build.AppendField(node.Fields, m.spec, l.number(field))
		}
	}
	if kind == di.KindSubprogram {
		node.Fields = build.UpgradeSubprogram(node.Fields)
	}
	return node
}

// number converts a number, an enumerator or a truth value. llir's enumerators have DWARF's values.
func (c *converter) number(x reflect.Value) ir.MDField {
	field := ir.MDField{Kind: ir.MDInt}
	switch {
	case x.CanInt():
		field.Int = x.Int()
	case x.CanUint():
		field.Int = int64(x.Uint())
	case x.Bool():
		field.Int = 1
	}
	return field
}

// metadataOperand converts a node, a string, a constant or null. Only a debug record can follow a
// local value through rewrites, so here one becomes poison.
func (c *converter) metadataOperand(x anyMetadata) ir.MDField {
	if wrapper, ok := x.(*metadata.Value); ok {
		x = wrapper.Value
	}
	switch x := x.(type) {
	case nil, *metadata.NullLit:
		return ir.MDField{}
	case *metadata.String:
		return ir.MDField{Kind: ir.MDString, Text: x.Value}
	case metadata.IntLit, metadata.UintLit:
		return c.number(reflect.ValueOf(x))
	case constant.Constant:
		return build.ConstantField(c.f, c.constant(x, ir.Void))
	case local:
		return build.ConstantField(c.f, c.f.Poison(c.valueType(statedType(x))))
	}
	if pointer := reflect.ValueOf(x); pointer.Kind() == reflect.Pointer && pointer.IsNil() {
		return ir.MDField{}
	}
	return ir.MDField{Kind: ir.MDRef, Node: c.node(x)}
}
