package build

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Structs holds the named structs of the units that are loaded, so that a later unit can share those
// that it has too, and keep its other names apart. Its zero value is ready.
type Structs struct {
	byKey   map[structKey]ir.Type
	taken   map[string]bool
	written map[ir.Type]string // the names of those that were renamed
}

type structKey struct {
	name   string
	isStem bool    // the name lacks the number that LLVM adds to tell names apart
	body   ir.Type // as a literal struct
}

// keysOf returns the keys of a struct, the closer first.
func (s *Structs) keysOf(m *ir.Module, t ir.Type) [2]structKey {
	c, body := m.Types.Get(t), ir.Void
	if !c.Opaque {
		body = m.Types.Intern(ir.Composite{Form: ir.FormStruct, Packed: c.Packed, Fields: c.Fields})
	}
	name := cmp.Or(s.written[t], c.Name)
	return [2]structKey{{name, false, body}, {strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "."), true, body}}
}

// Add enters the structs of a unit that is loaded.
func (s *Structs) Add(u *Unit) {
	if s.byKey == nil {
		*s = Structs{map[structKey]ir.Type{}, map[string]bool{}, map[ir.Type]string{}}
	}
	for _, t := range u.Structs {
		s.taken[u.Module.Types.Get(t).Name] = true
		for _, key := range s.keysOf(u.Module, t) {
			if s.byKey[key] == ir.Void && !u.IsShared(t) {
				s.byKey[key] = t
			}
		}
	}
}

// NewStruct returns a new opaque struct. A numbered one whose name is "" takes the next number.
func (u *Unit) NewStruct(name string, numbered bool) ir.Type {
	switch {
	case numbered && name == "":
		name = strconv.Itoa(u.numberedStructs)
		u.numberedStructs++
	case !numbered && strings.Trim(name, "0123456789") == "":
		name += ".named" // a name of digits alone stands for a numbered type
	}
	s, unique := u.Earlier, name
	for n := len(s.taken); s.taken[unique]; n++ {
		unique = name + "." + strconv.Itoa(n)
	}
	t := u.Module.Types.NewNamed(unique)
	u.Structs = append(u.Structs, t)
	if s.taken != nil {
		s.taken[unique], s.written[t] = true, name
	}
	return t
}

// IsShared reports whether an earlier unit's struct has taken the place of t.
func (u *Unit) IsShared(t ir.Type) bool { return u.shared[t] != ir.Void && u.shared[t] != t }

// CanShare reports whether the earlier units have any structs.
func (u *Unit) CanShare() bool { return len(u.Earlier.byKey) > 0 }

// Share returns the type to use for t, which is finished and has been checked: the same, but with
// the structs of earlier units in place of those that have their names and bodies.
func (u *Unit) Share(t ir.Type) ir.Type {
	if !u.CanShare() || !t.IsComposite() {
		return t
	}
	if shared, ok := u.shared[t]; ok {
		return shared
	}
	var shared ir.Type
	c := *u.Module.Types.Get(t)
	fields := make([]ir.Type, len(c.Fields))
	for i, field := range c.Fields {
		fields[i] = u.Share(field)
	}
	c.Elem, c.Fields = u.Share(c.Elem), fields
	if c.Named {
		u.Module.Types.Get(t).Fields = fields
		keys := u.Earlier.keysOf(u.Module, t)
		shared = cmp.Or(u.Earlier.byKey[keys[0]], u.Earlier.byKey[keys[1]], t)
	} else {
		shared = u.Module.Types.Intern(c)
	}
	if u.shared == nil {
		u.shared = map[ir.Type]ir.Type{}
	}
	u.shared[t], u.shared[shared] = shared, shared
	return shared
}
