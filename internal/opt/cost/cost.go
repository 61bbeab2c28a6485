// Package cost is what a target tells the optimiser: how many registers it has, how far to unroll,
// and what vector operations cost. Each target fills in a [Model] in its cost.go.
//
// A price is that of the code which gollc's own back end makes, not of the best possible code.
package cost

import "github.com/gollc/gollc/internal/ir"

// Cost is a share of a processor's throughput. An addition costs 1.
type Cost int

// Prohibitive is the cost of what must not be done. Many of them still add up without overflow.
const Prohibitive Cost = 1 << 20

// Reader returns the model for a function with the given attributes. It belongs to one worker.
type Reader func(*ir.FuncAttrs) Model

// Model describes the machine that one function runs on.
type Model struct {
	// Registers and VectorRegisters count those that a loop can use.
	Registers, VectorRegisters int
	// VectorBits is the size of the widest registers worth using, or 0 if nothing is to be vectorised.
	VectorBits int
	// Interleave is how many registers' worth of independent work keep the processor busy.
	Interleave int
	// Unroll is how many instructions a loop may grow to if that does away with it.
	Unroll int
	// PartialUnroll is how many instructions the body of a loop that stays may grow to.
	PartialUnroll int
	// LacksPopCount says that counting the bits of a scalar takes a long sequence.
	LacksPopCount bool
	// Divergent says that threads run in lockstep, as on a GPU: a branch that they disagree on runs
	// both ways, memory is far slower than registers, and there is no library to call.
	Divergent bool
	// Features has a bit for each of the target's features that the function may use, or is 0 if the target does not say.
	Features uint64
	// Vectors is nil if VectorBits is 0.
	Vectors Prices
}

// Generic is the model for a module that names no target.
func Generic(*ir.FuncAttrs) Model { return Model{Registers: 16, Unroll: 150} }

// Operands says what is known of the last operand of a shift, funnel shift, product or division.
type Operands uint8

// What may be known of an operand.
const (
	Varied   Operands = iota
	Uniform           // it is the same in all lanes
	Constant          // and it is a constant
)

// Prices are a target's costs for one vector register, whose type is t. A price of 0 says that the
// lanes are handled one by one.
type Prices interface {
	// Operation prices an opcode. t is the operands' type for a comparison, and the integer's for a
	// conversion to or from floats. OpShuffle reverses the lanes. OpLoad and OpStore are masked.
	// OpInsertElement moves one lane to or from a general register.
	Operation(op ir.Op, t ir.Type, last Operands) Cost
	// Weave prices the shuffles that take stride registers of records apart after an OpLoad, or put
	// them together for an OpStore.
	Weave(op ir.Op, t ir.Type, stride int) Cost
}

// Scalar returns the cost of an operation on scalars, which differs little between processors.
func (m *Model) Scalar(op ir.Op, last Operands) Cost {
	switch op {
	case ir.OpCtpop:
		if m.LacksPopCount {
			return 14
		}
	case ir.OpPhi, ir.OpTrunc, ir.OpFreeze, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitcast, ir.OpExtractValue, ir.OpInsertValue, ir.OpBr:
		return 0
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		if last == Constant {
			return 4
		}
		return 16
	case ir.OpFDiv, ir.OpSqrt:
		return 12
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpAbs, ir.OpFMulAdd, ir.OpMinNum, ir.OpMaxNum:
		return 2
	case ir.OpSAddSat, ir.OpUAddSat, ir.OpSSubSat, ir.OpUSubSat, ir.OpBitReverse:
		return 4
	case ir.OpFRem, ir.OpSin, ir.OpCos, ir.OpCall:
		return 20
	}
	return 1
}

// IsLane reports whether vectors of t are held in registers.
func IsLane(t ir.Type) bool {
	switch t {
	case ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.Float, ir.Double:
		return true
	}
	return false
}

// RegistersFor returns how many registers hold a vector.
func (m *Model) RegistersFor(t ir.Type) int { return (t.TotalBits() + m.VectorBits - 1) / m.VectorBits }

// split returns the type of the registers that hold a vector, and their number.
func (m *Model) split(t ir.Type) (ir.Type, Cost) {
	return ir.Vector(min(t.Lanes(), m.VectorBits/t.Bits()), t.Elem()), Cost(m.RegistersFor(t))
}

// Lanewise returns the cost of moving every lane of a vector to, or from, a scalar.
func (m *Model) Lanewise(t ir.Type) Cost {
	if t.IsFloat() { // the first lane is a scalar as it stands
		return Cost(t.Lanes() - 1)
	}
	return Cost(t.Lanes()) * max(m.Vectors.Operation(ir.OpInsertElement, ir.Vector(1, t.Elem()), Constant), 1)
}

// Vector returns the cost of an operation on vectors of any length. See [Prices.Operation] for t.
func (m *Model) Vector(op ir.Op, t ir.Type, last Operands) Cost {
	register, count := m.split(t)
	if price := m.Vectors.Operation(op, register, last); price != 0 {
		return count * price
	}
	if op == ir.OpLoad || op == ir.OpStore {
		return Prohibitive
	}
	return Cost(t.Lanes())*m.Scalar(op, last) + 3*m.Lanewise(t)
}

// Cast returns the cost of a cast between vectors. Each doubling or halving of the lanes' width
// takes an instruction for each register of the wider vector.
func (m *Model) Cast(op ir.Op, from, to ir.Type) (total Cost) {
	for bits := max(from.Bits(), to.Bits()); bits > min(from.Bits(), to.Bits()); bits /= 2 {
		total += Cost(m.RegistersFor(from.WithElem(ir.Int(bits))))
	}
	if from.IsFloat() != to.IsFloat() && op != ir.OpBitcast {
		total += m.Vector(op, from.WithElem(ir.Int(max(from.Bits(), to.Bits()))), Varied)
	}
	return total
}

// Weave returns the cost of loading or storing stride vectors of type t whose lanes alternate in memory.
func (m *Model) Weave(op ir.Op, t ir.Type, stride int) Cost {
	register, count := m.split(t)
	if price := m.Vectors.Weave(op, register, stride); price != 0 {
		return count * (price + Cost(stride))
	}
	return Prohibitive
}

// Reduce returns the cost of combining all lanes of a vector with op.
func (m *Model) Reduce(op ir.Op, t ir.Type) Cost {
	register, count := m.split(t)
	step := m.Vector(op, register, Varied)
	return (count-1)*step + Cost(ir.AlignOfBytes(uint64(register.Lanes())))*(step+1) + 1
}

// ByLane lists prices for lanes of 8, 16, 32 and 64 bits.
type ByLane [4]uint8

// Of returns the price for the lanes of t.
func (p ByLane) Of(t ir.Type) Cost { return Cost(p[ir.AlignOfBytes(uint64(t.Bits()/8))]) }
