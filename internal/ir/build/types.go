package build

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// IntType returns the integer type of a width.
func IntType(bits uint64, pos ir.Pos) ir.Type {
	if bits == 0 || bits > ir.MaxIntBits {
		panic(ir.Errorf(pos, "an integer must have from 1 to %d bits", ir.MaxIntBits))
	}
	return ir.Int(int(bits))
}

// AddrSpace returns the address space with a number.
func AddrSpace(n uint64, pos ir.Pos) ir.AddrSpace {
	if n > ir.MaxAddrSpace {
		panic(ir.Errorf(pos, "an address space can be at most %d", ir.MaxAddrSpace))
	}
	return ir.AddrSpace(n)
}

// Alignment returns the alignment of a number of bytes.
func Alignment(bytes uint64, pos ir.Pos) ir.Align {
	const largest = 1 << 32
	if bytes == 0 || bytes&(bytes-1) != 0 || bytes > largest {
		panic(ir.Errorf(pos, "an alignment must be a power of two, and at most %d", uint64(largest)))
	}
	return ir.AlignOfBytes(bytes)
}

// VectorType returns <lanes x elem> or <vscale x lanes x elem>.
func VectorType(m *ir.Module, lanes uint64, elem ir.Type, scalable bool, pos ir.Pos) ir.Type {
	switch {
	case lanes == 0 || lanes > ir.MaxLanes:
		panic(ir.Errorf(pos, "a vector needs at least one lane, and can have at most %d", ir.MaxLanes))
	case elem.IsVector() || !elem.IsInt() && !elem.IsFloat() && !elem.IsPtr():
		panic(ir.Errorf(pos, "a vector cannot hold %s", printer.BriefType(m, elem)))
	case elem.Bits() > ir.MaxLaneBits || elem.IsPtr() && elem.AddrSpace() > ir.MaxLaneBits:
		panic(ir.Errorf(pos, "the width or address space of a vector's lane can be at most %d", ir.MaxLaneBits))
	case scalable:
		return ir.ScalableVector(int(lanes), elem)
	}
	return ir.Vector(int(lanes), elem)
}

// Composite describes t if it has the given form, and otherwise returns nil.
func Composite(m *ir.Module, t ir.Type, form ir.Form) *ir.Composite {
	if t.IsComposite() {
		if c := m.Types.Get(t); c.Form == form {
			return c
		}
	}
	return nil
}

// HasValues reports whether an instruction or a constant can have type t.
func HasValues(m *ir.Module, t ir.Type) bool {
	return t != ir.Void && t != ir.Label && t != ir.Metadata && Composite(m, t, ir.FormFunc) == nil
}

// CheckMember checks that a variable, array or struct can hold t.
func CheckMember(m *ir.Module, t ir.Type, pos ir.Pos) {
	if t == ir.Token || !HasValues(m, t) {
		panic(ir.Errorf(pos, "a variable, array or struct cannot hold %s", printer.BriefType(m, t)))
	}
}

// CheckResult checks that a function can return t.
func CheckResult(m *ir.Module, t ir.Type, pos ir.Pos) {
	if t != ir.Void && !HasValues(m, t) {
		panic(ir.Errorf(pos, "a function cannot return %s", printer.BriefType(m, t)))
	}
}

// CheckParam checks that a function can take t.
func CheckParam(m *ir.Module, t ir.Type, pos ir.Pos) {
	if t != ir.Metadata && !HasValues(m, t) {
		panic(ir.Errorf(pos, "a function cannot take %s", printer.BriefType(m, t)))
	}
}

// MaxTypeParts bounds the length of a type when it is written out in full.
const MaxTypeParts = 1 << 20

// TypeMaker makes composite types from their finished members, for a reader whose input can share
// the parts of a type, and so can say in a few bytes what would take text any length.
type TypeMaker struct {
	Unit  *Unit
	sizes map[ir.Type]typeSize
}

type typeSize struct{ height, parts int }

// Make checks and returns a composite type. A named one, which may be numbered instead, can be made
// only until the module is frozen.
func (tm *TypeMaker) Make(c ir.Composite, numbered bool, pos ir.Pos) (t ir.Type) {
	m, checkField := tm.Unit.Module, CheckMember
	switch c.Form {
	case ir.FormArray:
		CheckMember(m, c.Elem, pos)
	case ir.FormFunc:
		CheckResult(m, c.Elem, pos)
		checkField = CheckParam
	}
	size := tm.sizes[c.Elem]
	for _, field := range c.Fields {
		if c.Form != ir.FormTarget {
			checkField(m, field, pos)
		}
		size = typeSize{max(size.height, tm.sizes[field].height), size.parts + 1 + tm.sizes[field].parts}
	}
	if size.height++; size.height > MaxNesting || size.parts > MaxTypeParts {
		panic(ir.Errorf(pos, "a type is nested more than %d levels deep, or has more than %d parts", MaxNesting, MaxTypeParts))
	}
	if c.Named {
		t, size.parts = tm.Unit.NewStruct(c.Name, numbered), 0
		body := m.Types.Get(t)
		body.Fields, body.Packed, body.Opaque = slices.Clone(c.Fields), c.Packed, c.Opaque
		t = tm.Unit.Share(t)
	} else {
		t = m.Types.Intern(c)
	}
	if tm.sizes == nil {
		tm.sizes = map[ir.Type]typeSize{}
	}
	tm.sizes[t] = size
	return t
}
