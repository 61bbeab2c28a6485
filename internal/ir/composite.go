package ir

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
)

// Form says which sort of composite type a [Composite] is.
type Form uint8

// The forms of composite type.
const (
	FormStruct Form = iota
	FormArray
	FormFunc
	FormTarget // target("name", types..., ints...)
)

// MaxObjectSize bounds the size of a type in bytes; a larger one has no layout.
const MaxObjectSize = 1 << 60

// Composite describes a struct, array, function or target extension type.
type Composite struct {
	Form     Form
	Packed   bool
	Opaque   bool // a named struct with no body
	Variadic bool
	Named    bool     // an identified struct, equal only to itself
	Name     string   // of a named struct or a target type
	Elem     Type     // an array's element or a function's result
	Len      uint64   // an array's length
	Fields   []Type   // a struct's fields, or the parameters of a function or target type
	Ints     []uint32 // a target type's integer parameters

	// The rest is computed from the data layout.
	Sized   bool
	Align   Align
	Size    uint64
	Offsets []uint64 // of a struct's fields
	laidOut bool
}

// Count returns the number of members of a struct or array.
func (c *Composite) Count() uint64 {
	if c.Form == FormArray {
		return c.Len
	}
	return uint64(len(c.Fields))
}

// Member returns the type of the i-th member of a struct or array.
func (c *Composite) Member(i uint64) Type {
	if c.Form == FormArray {
		return c.Elem
	}
	return c.Fields[i]
}

// Types is a module's table of composite types. Function bodies may name new ones, so it is safe
// for concurrent use; reading takes no lock.
type Types struct {
	entries atomic.Pointer[[]*Composite]

	mu     sync.Mutex
	byKey  map[string]Type
	key    []byte
	module *Module // set once frozen, after which new types are laid out at once
}

// Get describes a composite type.
func (ts *Types) Get(t Type) *Composite { return (*ts.entries.Load())[t>>payloadShift] }

// Descend returns the type of the member of a struct or array that a path of indices names.
func (ts *Types) Descend(t Type, path []int32) (member Type, ok bool) {
	for _, index := range path {
		if !t.IsComposite() {
			return Void, false
		}
		c := ts.Get(t)
		if c.Form > FormArray || uint64(index) >= c.Count() {
			return Void, false
		}
		t = c.Member(uint64(index))
	}
	return t, len(path) > 0
}

// Array returns [n x elem].
func (ts *Types) Array(n uint64, elem Type) Type {
	return ts.Intern(Composite{Form: FormArray, Len: n, Elem: elem})
}

// Struct returns the literal struct with the given fields.
func (ts *Types) Struct(fields ...Type) Type {
	return ts.Intern(Composite{Form: FormStruct, Fields: fields})
}

// Func returns a function type.
func (ts *Types) Func(result Type, params []Type, variadic bool) Type {
	return ts.Intern(Composite{Form: FormFunc, Elem: result, Fields: params, Variadic: variadic})
}

// NewNamed returns a new opaque struct. Until the module is frozen, its body may be filled in
// through [Types.Get].
func (ts *Types) NewNamed(name string) Type {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.add(&Composite{Form: FormStruct, Named: true, Name: name, Opaque: true})
}

// Intern returns the handle of an unnamed type. It copies c's slices, and takes a lock: a reader
// should remember the types that it meets often.
func (ts *Types) Intern(c Composite) Type {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.key = c.appendKey(ts.key[:0])
	if t, ok := ts.byKey[string(ts.key)]; ok {
		return t
	}
	entry := c
	entry.Fields = append([]Type(nil), c.Fields...)
	entry.Ints = append([]uint32(nil), c.Ints...)
	if ts.module != nil {
		ts.module.layOut(&entry)
	}
	if ts.byKey == nil {
		ts.byKey = map[string]Type{}
	}
	t := ts.add(&entry)
	ts.byKey[string(ts.key)] = t
	return t
}

func (ts *Types) all() []*Composite {
	if entries := ts.entries.Load(); entries != nil {
		return *entries
	}
	return nil
}

func (ts *Types) add(c *Composite) Type {
	entries := append(ts.all(), c)
	ts.entries.Store(&entries)
	return Type(KindComposite) | Type(len(entries)-1)<<payloadShift
}

func (c *Composite) appendKey(key []byte) []byte {
	tag := byte(c.Form) << 1
	if c.Packed || c.Variadic {
		tag++
	}
	key = append(key, tag)
	for _, n := range [...]uint64{uint64(c.Elem), c.Len, uint64(len(c.Fields)), uint64(len(c.Ints))} {
		key = binary.AppendUvarint(key, n)
	}
	for _, field := range c.Fields {
		key = binary.AppendUvarint(key, uint64(field))
	}
	for _, n := range c.Ints {
		key = binary.AppendUvarint(key, uint64(n))
	}
	return append(key, c.Name...)
}
