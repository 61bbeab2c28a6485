package link

import (
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// metadata is a module's [ir.MetadataSource]. It hands each node to the unit that holds its position.
type metadata struct {
	units []*build.Unit
	named map[string][]ir.MD
	made  [][]ir.MDField // the tuples of merged flags, whose positions follow those of the last unit
}

// unitOf returns nil for node 0 and for the linker's own.
func (m *metadata) unitOf(id ir.MD) *build.Unit {
	if u := m.units[0]; id.Pos() <= u.End && id != 0 {
		return u
	}
	i := sort.Search(len(m.units), func(i int) bool { return m.units[i].End >= id.Pos() })
	if id == 0 || i == len(m.units) {
		return nil
	}
	return m.units[i]
}

func (m *metadata) firstMade() ir.MD { return ir.MD(m.units[len(m.units)-1].End) + 1 }

func (m *metadata) Node(id ir.MD, buf []ir.MDField) ir.MDNode {
	if u := m.unitOf(id); u != nil {
		return u.Nodes.Node(id, buf)
	}
	if id != 0 {
		buf = append(buf, m.made[id-m.firstMade()]...)
	}
	return ir.MDNode{Fields: buf}
}

func (m *metadata) Location(id ir.MD) ir.Location {
	if u := m.unitOf(id); u != nil {
		return u.Nodes.Location(id)
	}
	return ir.Location{}
}

func (m *metadata) Named(name string) []ir.MD { return m.named[name] }

func (m *metadata) Files() (files []ir.MD) {
	for _, u := range m.units {
		files = append(files, u.Nodes.Files()...)
	}
	return files
}

func (m *metadata) tuple(fields ...ir.MDField) ir.MD {
	m.made = append(m.made, fields)
	return m.firstMade() + ir.MD(len(m.made)-1)
}

const flagsName = "llvm.module.flags"

// joinMetadata strings together the named metadata, which include the units of debug information.
func (l *linker) joinMetadata() {
	meta := &metadata{units: l.units, named: map[string][]ir.MD{}}
	l.Meta = meta
	flags := flagMerger{linker: l, meta: meta, byName: map[string]*flag{}}
	for _, u := range l.units {
		if u.Library {
			continue
		}
		for name, nodes := range u.Named {
			meta.named[name] = append(meta.named[name], nodes...)
		}
		flags.add(u.Named[flagsName])
	}
	if flags.inputs > 1 {
		meta.named[flagsName] = flags.finish()
	}
	l.Notes.NamedMetadata = slices.Sorted(maps.Keys(meta.named))
}

// behavior says how two module flags of one name are merged.
type behavior int64

const (
	mustAgree behavior = iota + 1
	shouldAgree
	requires
	overrides
	appends
	appendsUnique
	takesMax
	takesMin
)

type flag struct {
	node     ir.MD
	name     string
	behavior behavior
	value    ir.MDField
	inputs   int // how many have it
	changed  bool
}

type flagMerger struct {
	*linker
	meta   *metadata
	inputs int // how many have any flags
	list   []*flag
	byName map[string]*flag
}

// add takes in the flags of one input. It decodes them all, so that [ir.Module.Flag] cannot fail.
func (fm *flagMerger) add(nodes []ir.MD) {
	if len(nodes) > 0 {
		fm.inputs++
	}
	for _, id := range nodes {
		fields := fm.meta.Node(id, nil).Fields
		if len(fields) != 3 {
			continue
		}
		f := &flag{node: id, name: fields[1].Text, behavior: behavior(fields[0].Int), value: fields[2], inputs: 1}
		f.behavior = currentBehavior(f.name, f.behavior)
		if old := fm.byName[f.name]; old != nil && f.behavior != requires && fm.inputs > 1 {
			old.inputs++
			fm.merge(old, f)
		} else if fm.list = append(fm.list, f); f.behavior != requires {
			fm.byName[f.name] = f
		}
	}
}

// currentBehavior gives the flags of older releases the behaviour that they have in LLVM 22.
func currentBehavior(name string, stated behavior) behavior {
	switch name {
	case "PIC Level", "branch-target-enforcement", "sign-return-address", "sign-return-address-all", "sign-return-address-with-bkey":
		if stated == mustAgree || stated == takesMax && name == "PIC Level" {
			return takesMin
		}
	case "PIE Level":
		if stated == mustAgree {
			return takesMax
		}
	}
	return stated
}

func (fm *flagMerger) merge(old, f *flag) {
	same, either := fm.same(old.value, f.value, 0), func(b behavior) bool { return old.behavior == b || f.behavior == b }
	switch {
	case either(overrides) && old.behavior != f.behavior:
		if f.behavior == overrides {
			old.node, old.behavior, old.value, old.changed = f.node, overrides, f.value, false
		}
		return
	case old.behavior != f.behavior && (!either(shouldAgree) || !either(takesMax) && !either(takesMin)):
		panic(ir.Errorf(f.node.Pos(), "the module flag %q is merged in another way than in an earlier input", f.name))
	case !same && (either(mustAgree) || either(overrides)):
		panic(ir.Errorf(f.node.Pos(), "the module flag %q has another value in an earlier input", f.name))
	case !same && either(shouldAgree):
		fm.warn(fmt.Sprintf("the inputs give the module flag %q different values", f.name))
	}
	if old.behavior == shouldAgree && f.behavior != shouldAgree {
		old.behavior, old.changed = f.behavior, true
	}
	switch old.behavior {
	case takesMax, takesMin:
		if !same && (uint64(f.value.Int) > uint64(old.value.Int)) == (old.behavior == takesMax) {
			old.value, old.changed = f.value, true
		}
	case appends, appendsUnique:
		members := fm.meta.Node(old.value.Node, nil).Fields
		for _, member := range fm.meta.Node(f.value.Node, nil).Fields {
			if old.behavior == appends || !slices.ContainsFunc(members, func(m ir.MDField) bool { return fm.same(m, member, 0) }) {
				members = append(members, member)
			}
		}
		old.value, old.changed = ir.MDField{Kind: ir.MDRef, Node: fm.meta.tuple(members...)}, true
	}
}

// same compares two values. Nodes that lie deeper than any flag needs are taken to differ.
func (fm *flagMerger) same(a, b ir.MDField, depth int) bool {
	const deepest = 6
	if a == b || a.Kind != ir.MDRef || b.Kind != ir.MDRef || depth == deepest {
		return a == b
	}
	return slices.EqualFunc(fm.meta.Node(a.Node, nil).Fields, fm.meta.Node(b.Node, nil).Fields,
		func(a, b ir.MDField) bool { return fm.same(a, b, depth+1) })
}

func (fm *flagMerger) finish() (nodes []ir.MD) {
	for _, f := range fm.list {
		if f.behavior == takesMin && f.inputs < fm.inputs { // an input without it has it at 0
			f.value.Int, f.changed = 0, true
		}
	}
	for _, f := range fm.list {
		if wanted := fm.meta.Node(f.value.Node, nil).Fields; f.behavior == requires && len(wanted) == 2 {
			if other := fm.byName[wanted[0].Text]; other == nil || !fm.same(other.value, wanted[1], 0) {
				panic(ir.Errorf(f.node.Pos(), "the module flag %q lacks the value that is required here", wanted[0].Text))
			}
		}
		if f.changed {
			f.node = fm.meta.tuple(build.NumberField(ir.I32, uint64(f.behavior)), ir.MDField{Kind: ir.MDString, Text: f.name}, f.value)
		}
		nodes = append(nodes, f.node)
	}
	return nodes
}
