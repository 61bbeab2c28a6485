package bitcode

import (
	"maps"
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// The records of the block of types, except those of plainTypes.
const (
	typeCountRecord = 1
	voidType        = 2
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

// typeReader reads the table of types. What a typed pointer points to does not matter, so there is no
// cycle; but where there was one, a struct may come after a type that contains it.
type typeReader struct {
	*moduleReader
	c       *cursor
	maker   build.TypeMaker
	waiting map[uint64]*outline // by number
}

// outline is a composite type that is being made.
type outline struct {
	ir.Composite
	number  uint64
	parts   []uint64 // those not yet in Fields, with the element or the result first
	started bool
}

func (m *moduleReader) readTypes(c *cursor) {
	r, name := typeReader{m, c, build.TypeMaker{Unit: m.Unit}, map[uint64]*outline{}}, ""
	for c.nextRecord() {
		switch c.code {
		case typeCountRecord:
		case typeNameRecord:
			name = c.text()
		case arrayType, literalStruct, functionType:
			r.addComposite("")
		case namedStruct, opaqueType, targetType:
			r.addComposite(name)
			name = ""
		default:
			r.set(r.add(), r.simpleType())
		}
	}
	for _, number := range slices.Sorted(maps.Keys(r.waiting)) {
		if o := r.waiting[number]; o != nil {
			r.makeWithParts(o)
		}
	}
}

func (r *typeReader) add() (number uint64) {
	r.types, r.valueTypes = append(r.types, ir.Void), append(r.valueTypes, ir.Void)
	return uint64(len(r.types) - 1)
}

func (r *typeReader) set(number uint64, t ir.Type) {
	r.types[number] = t
	if build.HasValues(r.Module, t) {
		r.valueTypes[number] = t
	}
}

func (r *typeReader) simpleType() ir.Type {
	c := r.c
	switch c.code {
	case voidType:
		return ir.Void
	case integerType:
		return build.IntType(c.next(), c.pos)
	case typedPointer, opaquePointer:
		if c.code == typedPointer {
			c.next()
		}
		return ir.Pointer(build.AddrSpace(c.optional(), c.pos))
	case vectorType:
		return build.VectorType(r.Module, c.next(), r.typ(c), c.optional() != 0, c.pos)
	case mmxType:
		return ir.Vector(1, ir.I64)
	}
	if c.code >= uint64(len(plainTypes)) || plainTypes[c.code] == ir.Void {
		r.unknown(c, "the kind of type", c.code)
	}
	return plainTypes[c.code]
}

func (r *typeReader) addComposite(name string) {
	c, o := r.c, outline{Composite: ir.Composite{Name: name}}
	switch c.code {
	case arrayType:
		o.Form, o.Len, o.parts = ir.FormArray, c.next(), c.take(1)
	case opaqueType:
		o.Form, o.Named, o.Opaque = ir.FormStruct, true, true
	case functionType:
		o.Form, o.Variadic, o.parts = ir.FormFunc, c.next() != 0, c.take(uint64(max(c.left(), 1)))
	case targetType:
		o.Form, o.parts = ir.FormTarget, c.take(c.next())
		for c.left() > 0 {
			o.Ints = append(o.Ints, uint32(min(c.next(), math.MaxUint32)))
		}
	default:
		o.Form, o.Named, o.Packed, o.parts = ir.FormStruct, c.code == namedStruct, c.next() != 0, c.take(uint64(c.left()))
	}
	o.number, o.Fields = uint64(len(r.types)), make([]ir.Type, 0, len(o.parts))
	isComplete := r.gather(&o)
	r.add()
	if isComplete {
		r.finish(&o)
		return
	}
	kept := o
	kept.parts, r.waiting[o.number] = slices.Clone(o.parts), &kept
}

// gather moves the parts that have been made into Fields, and reports whether that was all of them.
func (r *typeReader) gather(o *outline) bool {
	for ; len(o.parts) > 0 && o.parts[0] < uint64(len(r.types)) && r.waiting[o.parts[0]] == nil; o.parts = o.parts[1:] {
		o.Fields = append(o.Fields, r.types[o.parts[0]])
	}
	return len(o.parts) == 0
}

func (r *typeReader) finish(o *outline) {
	if o.Form == ir.FormArray || o.Form == ir.FormFunc {
		o.Elem, o.Fields = o.Fields[0], o.Fields[1:]
	}
	r.set(o.number, r.maker.Make(o.Composite, o.Name == "", r.c.pos))
	delete(r.waiting, o.number)
}

func (r *typeReader) makeWithParts(root *outline) {
	for stack := []*outline{root}; len(stack) > 0; {
		o := stack[len(stack)-1]
		o.started = true
		if r.gather(o) {
			r.finish(o)
			stack = stack[:len(stack)-1]
			continue
		}
		part := r.waiting[o.parts[0]]
		if part == nil {
			r.c.lacks("type", o.parts[0])
		} else if part.started {
			r.c.fail("type %d contains itself", part.number)
		}
		stack = append(stack, part)
	}
}
