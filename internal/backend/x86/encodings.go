package x86

import (
	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/mc/object"
)

// encodings remembers the bytes of recent instructions that name no symbol, and of direct branches. Most have
// been seen before, and to look one up is far quicker than to choose its form and encode it.
type encodings [1 << encodingBits]encoding

const encodingBits = 11

type encoding struct {
	key  encodingKey
	code object.ShortCode
}

// encodingKey is all that an instruction's bytes depend on.
type encodingKey struct {
	features         backend.Features
	shape            shape
	operands, values uint64 // the opcode and each operand's kind and register; their numbers
}

// isDirectBranch reports whether an instruction ends in the distance to its only operand.
func isDirectBranch(op mir.Opcode) bool { return op == opJ || op == opJmp || op == opCallqDirect }

// find returns the entry for an instruction, which has no code if it is new, or nil if it cannot have one.
func (e *encodings) find(in *mir.Instr, operands []mir.Operand, features backend.Features) *encoding {
	const mostOperands, valueBits = 3, 21
	if len(operands) > mostOperands {
		return nil
	}
	key := encodingKey{features, shape(in.Aux), uint64(in.Op), 1} // that bit tells the number of operands
	for i := range operands {
		o := &operands[i]
		value := uint64(o.Imm + 1<<(valueBits-1))
		if o.Kind > mir.KindImm && !isDirectBranch(in.Op) || value>>valueBits != 0 {
			return nil
		}
		key.operands, key.values = key.operands<<16|uint64(o.Kind)<<8|uint64(o.Phys), key.values<<valueBits|value
	}
	const golden = 0x9e3779b97f4a7c15
	entry := &e[((key.operands*golden+key.values)*golden+uint64(key.shape))*golden>>(64-encodingBits)]
	if entry.key != key {
		*entry = encoding{key: key}
	}
	return entry
}
