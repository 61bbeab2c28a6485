package alias

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// maxTypeDepth bounds the walks through TBAA's types, which bad input may make cyclic.
const maxTypeDepth = 64

// metadata answers from TBAA and scopes. It keeps what it parses for as long as it serves one module.
type metadata struct {
	module  *ir.Module
	nodes   map[ir.MD][]operand
	fields  []ir.MDField
	answers [256]answer // the latest, by a hash of the question
}

// operand is a field of a tuple: a node, a number, or neither.
type operand struct {
	node   ir.MD
	number int64
}

type answer struct {
	first, second ir.MD
	apart         bool
}

func (m *metadata) use(module *ir.Module) {
	if m.module != module {
		*m = metadata{module: module}
	}
}

func (m *metadata) operands(id ir.MD) []operand {
	operands, ok := m.nodes[id]
	if !ok && id != 0 {
		m.fields = m.module.Meta.Node(id, m.fields[:0]).Fields
		for _, field := range m.fields {
			operands = append(operands, operand{field.Node, field.Int})
		}
		if m.nodes == nil {
			m.nodes = map[ir.MD][]operand{}
		}
		m.nodes[id] = operands
	}
	return operands
}

// operand returns the i-th operand of a node, or nothing.
func (m *metadata) operand(id ir.MD, i int) operand {
	if operands := m.operands(id); i < len(operands) {
		return operands[i]
	}
	return operand{}
}

// separates reports whether the promises of two accesses keep them apart.
func (m *metadata) separates(a, b *ir.Aliasing, typed bool) bool {
	if typed && a.TBAA != b.TBAA && m.remembered(a.TBAA, b.TBAA, (*metadata).typesDiffer) {
		return true
	}
	return a.Instance == b.Instance && (a.Root != b.Root && a.Root != ir.UnknownRoot && b.Root != ir.UnknownRoot ||
		m.remembered(a.Scopes, b.NoAlias, (*metadata).isCovered) || m.remembered(b.Scopes, a.NoAlias, (*metadata).isCovered))
}

// remembered asks a question about two nodes. A node serves as a tag or as a list of scopes, not both.
func (m *metadata) remembered(first, second ir.MD, ask func(*metadata, ir.MD, ir.MD) bool) bool {
	if first == 0 || second == 0 {
		return false
	}
	entry := &m.answers[(uint32(first)*0x9e3779b1+uint32(second))*0x85ebca6b>>24]
	if entry.first != first || entry.second != second {
		*entry = answer{first, second, ask(m, first, second)}
	}
	return entry.apart
}

// maxScopes bounds the lists that are compared.
const maxScopes = 64

// isCovered reports whether, in some domain, every one of scopes is in noAlias.
func (m *metadata) isCovered(scopes, noAlias ir.MD) bool {
	within, excluded := m.operands(scopes), m.operands(noAlias)
	if len(within) > maxScopes || len(excluded) > 4*maxScopes {
		return false
	}
	domainOf := func(scope operand) ir.MD { return m.operand(scope.node, 1).node }
	return slices.ContainsFunc(within, func(scope operand) bool {
		domain := domainOf(scope)
		return domain != 0 && slices.Contains(excluded, scope) && !slices.ContainsFunc(within, func(other operand) bool {
			return !slices.Contains(excluded, other) && domainOf(other) == domain
		})
	})
}

// tag is an access of a scalar type, at an offset in a base type.
type tag struct {
	base, access ir.MD
	offset       int64
}

// tagOf reads a tag. Its access is 0 if it has the layout of clang's -new-struct-path-tbaa.
func (m *metadata) tagOf(id ir.MD) tag {
	t := tag{m.operand(id, 0).node, m.operand(id, 1).node, m.operand(id, 2).number}
	switch {
	case t.base == 0: // in old IR, a type is its own tag
		return tag{id, id, 0}
	case m.operand(t.base, 0).node != 0:
		return tag{}
	}
	return t
}

func (m *metadata) typesDiffer(first, second ir.MD) bool {
	a, b := m.tagOf(first), m.tagOf(second)
	common := m.commonType(a.access, b.access)
	if common == 0 { // the trees of two languages
		return false
	}
	if overlaps, isMember := m.findMember(a, b, common); isMember {
		return !overlaps
	}
	overlaps, _ := m.findMember(b, a, common)
	return !overlaps
}

// commonType returns the nearest scalar type that both descend from, or 0.
func (m *metadata) commonType(a, b ir.MD) ir.MD {
	for i := 0; a != 0 && i < maxTypeDepth; a, i = m.operand(a, 1).node, i+1 {
		for t, j := b, 0; t != 0 && j < maxTypeDepth; t, j = m.operand(t, 1).node, j+1 {
			if t == a {
				return a
			}
		}
	}
	return 0
}

// findMember reports whether outer's path leads through inner's base type, and if so whether to the same field.
func (m *metadata) findMember(outer, inner tag, common ir.MD) (overlaps, isMember bool) {
	if outer.base == outer.access && outer.access == common {
		return true, true
	}
	t, offset := outer.base, outer.offset
	for depth := 0; t != 0; depth++ {
		if depth == maxTypeDepth {
			return true, true
		}
		if t == inner.base {
			return offset == inner.offset || t == outer.access || inner.base == inner.access, true
		}
		t, offset = m.fieldAt(t, offset)
	}
	return false, false
}

// fieldAt returns the field of a struct type that holds an offset, or the parent of a scalar type.
func (m *metadata) fieldAt(t ir.MD, offset int64) (field ir.MD, inField int64) {
	operands := m.operands(t)
	if len(operands) == 2 {
		return operands[1].node, offset
	}
	for i := 1; i+1 < len(operands) && operands[i+1].number <= offset; i += 2 {
		field, inField = operands[i].node, offset-operands[i+1].number
	}
	return field, inField
}
