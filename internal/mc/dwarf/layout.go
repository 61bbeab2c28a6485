package dwarf

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"

	"github.com/gollc/gollc/internal/mc"
)

const addressSize = 8

// forms gives the usual form of each class, and its size where that is fixed.
var forms = [...]struct {
	form form
	size uint8
}{
	classFlag: {formPresent, 0}, classUnsigned: {formUData, 0}, classSigned: {formSData, 0},
	classShort: {formString, 0}, classString: {formStrp, 4},
	classBlock: {formBlock, 0}, classProgram: {formExprloc, 0}, classLinked: {formExprloc, 0},
	classReference: {formRef4, 4},
	classZero:      {formAddr, addressSize}, classAddress: {formAddr, addressSize}, classLength: {formData4, 4},
	classRanges: {formSecOffset, 4}, classLocations: {formSecOffset, 4}, classLines: {formSecOffset, 4}, classMacros: {formSecOffset, 4},
}

// walk yields the entries of a unit in the order of the section, and nil at the end of each list of children.
func (t *Tree) walk(unit Entry) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		var later []Entry // for each level, what follows its parent
		for at := unit; at != NoEntry || len(later) > 0; {
			e := &t.entries[at]
			switch {
			case at == NoEntry:
				e, at, later = nil, later[len(later)-1], later[:len(later)-1]
			case e.tag == 0:
				at = e.next
				continue
			case e.child != NoEntry:
				at, later = e.child, append(later, e.next)
			default:
				at = e.next
			}
			if !yield(e) {
				return
			}
		}
	}
}

// headerSize is that of a unit.
func (t *Tree) headerSize() uint32 { return Since5[uint32](t.Version, 12, 11) }

// layOut gives each entry its abbreviation and its offset. It returns the table of abbreviations, which all
// units share, and where each unit starts, and the last ends.
func (t *Tree) layOut() (abbreviations []byte, starts []uint32) {
	for i, unit := range t.units {
		for e := range t.walk(unit) {
			if e != nil {
				e.unit = uint32(i + 1)
			}
		}
	}
	var offset uint64
	var shape []byte
	codes := map[string]uint32{}
	for _, unit := range t.units {
		starts, offset = append(starts, uint32(offset)), offset+uint64(t.headerSize())
		for e := range t.walk(unit) {
			if e == nil {
				offset++
				continue
			}
			var size int
			shape, size = t.shapeOf(e, shape[:0])
			if e.code = codes[string(shape)]; e.code == 0 {
				e.code = uint32(len(codes) + 1)
				codes[string(shape)] = e.code
				abbreviations = append(append(binary.AppendUvarint(abbreviations, uint64(e.code)), shape...), 0, 0)
			}
			e.offset, offset = uint32(offset), offset+uint64(sizeOfULEB(uint64(e.code))+size)
		}
	}
	if offset > math.MaxInt32 {
		panic(mc.Errorf("debug information is limited to 2 GiB; split the module"))
	}
	return append(abbreviations, 0), append(starts, uint32(offset))
}

// shapeOf settles the forms of an entry. It appends its abbreviation, and returns the size of its attributes.
func (t *Tree) shapeOf(e *entry, shape []byte) (_ []byte, size int) {
	shape = append(binary.AppendUvarint(shape, uint64(e.tag)), 0)
	if e.child != NoEntry {
		shape[len(shape)-1] = 1
	}
	attributes := t.attributesOf(e)
	for i := range attributes {
		a := &attributes[i]
		a.form = forms[a.class].form
		switch a.class {
		case classUnsigned:
			size += sizeOfULEB(a.number())
		case classSigned:
			x := int64(a.number())
			size += sizeOfULEB(uint64(x<<1 ^ x>>63))
		case classShort:
			size += int(a.b-a.a) + 1
		case classBlock, classProgram:
			size += sizeOfULEB(uint64(a.b-a.a)) + int(a.b-a.a)
		case classLinked:
			size += sizeOfULEB(uint64(len(t.linked[a.a].Bytes))) + len(t.linked[a.a].Bytes)
		case classReference:
			unit := t.entries[a.a].unit
			if unit == 0 {
				a.form = formOmitted
				continue
			}
			if unit != e.unit {
				a.form = formRefAddr
			}
		}
		size += int(forms[a.class].size)
		shape = append(binary.AppendUvarint(shape, uint64(a.name)), byte(a.form))
	}
	return shape, size
}

func sizeOfULEB(x uint64) int { return (bits.Len64(x|1) + 6) / 7 }
