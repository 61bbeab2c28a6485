package bitcode

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// The records of the block of types that have operands.
const (
	typeCountRecord = 1
	opaqueType      = 6
	integerType     = 7
	typedPointer    = 8
	arrayType       = 11
	vectorType      = 12
	mmxType         = 17
	literalStruct   = 18
	typeNameRecord  = 19
	namedStruct     = 20
	functionType    = 21
	opaquePointer   = 25
	targetType      = 26
	voidType        = 2
)

var plainTypes = [...]ir.Type{
	3: ir.Float, 4: ir.Double, 5: ir.Label, 10: ir.Half, 13: ir.FP80, 14: ir.FP128, 15: ir.PPCFP128, 16: ir.Metadata,
	22: ir.Token, 23: ir.BFloat, 24: ir.AMX,
}

// typ takes the number of a type.
func (r *Reader) typ(c *cursor) ir.Type { return pick(c, r.types, c.next(), "type") }

// valueType takes the number of a type that values can have.
func (r *Reader) valueType(c *cursor) ir.Type {
	i := c.next()
	if i >= uint64(len(r.valueTypes)) || r.valueTypes[i] == ir.Void {
		c.lacks("type of value", i)
	}
	return r.valueTypes[i]
}

func (r *Reader) functionType(c *cursor, t ir.Type) *ir.Composite {
	function := build.Composite(r.Module, t, ir.FormFunc)
	if function == nil {
		c.fail("a function or call lacks a function type")
	}
	return function
}

// readTypes reads the table of types. Only a typed pointer refers to a later entry, and what it points
// to does not matter.
func (m *moduleReader) readTypes(c *cursor) {
	maker, name := build.TypeMaker{Unit: m.Unit}, ""
	for c.nextRecord() {
		var t ir.Type
		switch c.code {
		case typeCountRecord:
			continue
		case typeNameRecord:
			name = c.text()
			continue
		case voidType:
		case integerType:
			t = build.IntType(c.next(), c.pos)
		case typedPointer, opaquePointer:
			if c.code == typedPointer {
				c.next()
			}
			t = ir.Pointer(build.AddrSpace(c.optional(), c.pos))
		case vectorType:
			t = build.VectorType(m.Module, c.next(), m.typ(c), c.optional() != 0, c.pos)
		case mmxType:
			t = ir.Vector(1, ir.I64)
		case arrayType, literalStruct, functionType:
			t = maker.Make(m.composite(c, ""), false, c.pos)
		case namedStruct, opaqueType, targetType:
			t, name = maker.Make(m.composite(c, name), name == "", c.pos), ""
		default:
			if c.code >= uint64(len(plainTypes)) || plainTypes[c.code] == ir.Void {
				m.unknown(c, "the kind of type", c.code)
			}
			t = plainTypes[c.code]
		}
		if m.types = append(m.types, t); !build.HasValues(m.Module, t) {
			t = ir.Void
		}
		m.valueTypes = append(m.valueTypes, t)
	}
}

func (m *moduleReader) composite(c *cursor, name string) ir.Composite {
	t, fields := ir.Composite{Name: name}, uint64(max(c.left(), 1)-1)
	switch c.code {
	case arrayType:
		return ir.Composite{Form: ir.FormArray, Len: c.next(), Elem: m.typ(c)}
	case opaqueType:
		return ir.Composite{Form: ir.FormStruct, Name: name, Named: true, Opaque: true}
	case functionType:
		t.Form, t.Variadic, t.Elem, fields = ir.FormFunc, c.next() != 0, m.typ(c), fields-1
	case targetType:
		t.Form, fields = ir.FormTarget, c.next()
	default:
		t.Form, t.Named, t.Packed = ir.FormStruct, c.code == namedStruct, c.next() != 0
	}
	for range fields {
		t.Fields = append(t.Fields, m.typ(c))
	}
	for c.left() > 0 {
		t.Ints = append(t.Ints, uint32(min(c.next(), math.MaxUint32)))
	}
	return t
}
