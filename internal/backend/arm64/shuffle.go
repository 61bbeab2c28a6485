package arm64

import (
	"iter"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// A shuffle is found by search: one instruction, or two, or else a look-up in a table. The search
// works on bytes, so that it tries every width of lane at once.

// picks says which byte of two registers each byte of a result is, or that any will do.
type picks [16]int8

const anyByte = -1

// permutation is one instruction that moves bytes.
type permutation struct {
	row          mc.Opcode
	width, total int // of its lanes and of its registers, in bits
	to, from     int // lanes, or for ext a byte
}

// pick returns the byte of its two inputs that goes to byte i of the result.
func (p permutation) pick(i int) int {
	size, lanes := p.width/8, p.total/p.width
	lane, second := i/size, either(p.row == isa.ZIP2 || p.row == isa.UZP2 || p.row == isa.TRN2, 1, 0)
	if lane >= lanes {
		return anyByte
	}
	switch p.row {
	case isa.ZIP1, isa.ZIP2:
		lane = second*lanes/2 + lane/2 + lane%2*lanes
	case isa.UZP1, isa.UZP2:
		lane = 2*lane + second
	case isa.TRN1, isa.TRN2:
		lane = lane&^1 + second + lane%2*lanes
	case isa.EXT:
		lane += p.from
	case isa.DUP:
		lane = p.from
	case isa.MOV:
		lane = either(lane == p.to, lanes+p.from, lane)
	default: // a reversal, within groups of so many lanes
		lane ^= p.from - 1
	}
	if p.row == isa.DUP {
		return lane*size + i%size
	}
	return lane/lanes*len(picks{}) + lane%lanes*size + i%size
}

// permutations yields the instructions that might make a result, the cheapest first.
func permutations(want *picks) iter.Seq[permutation] {
	return func(yield func(permutation) bool) {
		totals := []int{128}
		if [8]int8(want[8:]) == [8]int8{anyByte, anyByte, anyByte, anyByte, anyByte, anyByte, anyByte, anyByte} {
			totals = []int{128, 64}
		}
		more := true
		try := func(p permutation) { more = more && yield(p) }
		for _, total := range totals {
			if total == 128 {
				try(permutation{row: isa.EXT, width: 8, total: total, from: 8}) // which the fuser knows for an upper half
			}
			for width := total / 2; width >= 8 && more; width /= 2 {
				for from := range 128 / width {
					try(permutation{row: isa.DUP, width: width, total: total, from: from})
				}
				for _, row := range [...]mc.Opcode{isa.ZIP1, isa.ZIP2, isa.UZP1, isa.UZP2, isa.TRN1, isa.TRN2} {
					try(permutation{row: row, width: width, total: total})
				}
				for group := 2 * width; group <= 64; group *= 2 {
					try(permutation{row: reversal(group), width: width, total: total, from: group / width})
				}
			}
			for from := 1; from < total/8; from++ {
				try(permutation{row: isa.EXT, width: 8, total: total, from: from})
			}
		}
	}
}

func reversal(width int) mc.Opcode {
	return [...]mc.Opcode{1: isa.REV16, isa.REV32, isa.REV64}[log2Bytes(width)]
}

var anyBytes = picks{-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1}

// inputsFor returns what the inputs of p must hold for its result to be want.
func (p permutation) inputsFor(want *picks) (inputs [2]picks, ok bool) {
	inputs = [2]picks{anyBytes, anyBytes}
	for i, b := range want {
		if b == anyByte {
			continue
		}
		from := p.pick(i)
		if from == anyByte {
			return inputs, false
		}
		if place := &inputs[from/len(want)][from%len(want)]; *place == anyByte {
			*place = b
		} else if *place != b {
			return inputs, false
		}
	}
	return inputs, true
}

// asItStands returns the register that holds want already.
func (want *picks) asItStands() (register int, ok bool) {
	register = -1
	for i, b := range want {
		if b == anyByte {
			continue
		}
		if int(b)%len(want) != i || register >= 0 && int(b)/len(want) != register {
			return 0, false
		}
		register = int(b) / len(want)
	}
	return max(register, 0), true
}

// merged returns bytes that suit both a and b.
func merged(a, b *picks) (both picks, ok bool) {
	for i := range both {
		both[i] = max(a[i], b[i])
		if a[i] != b[i] && min(a[i], b[i]) != anyByte {
			return both, false
		}
	}
	return both, true
}

// laneOf returns the lane of the two registers that lane i of want is, -1 if any will do, or false if it is no lane.
func (want *picks) laneOf(i, width int) (int, bool) {
	size, from := width/8, -1
	for j, b := range want[i*size:][:size] {
		if b == anyByte {
			continue
		}
		if int(b)%size != j || from >= 0 && int(b)/size != from {
			return 0, false
		}
		from = int(b) / size
	}
	return from, true
}

// insertions yields the moves of one lane that might finish a result.
func insertions(want *picks) iter.Seq[permutation] {
	return func(yield func(permutation) bool) {
		for _, register := range [...]int{1, 0} { // the first input is the likelier to give way to the result
			for width := 64; width >= 8; width /= 2 {
				for to, lanes := 0, 128/width; to < lanes; to++ {
					from, ok := want.laneOf(to, width)
					if ok && from >= 0 && from/lanes == register && !yield(permutation{row: isa.MOV, width: width, total: 128, to: to, from: from % lanes}) {
						return
					}
				}
			}
		}
	}
}

// shuffler selects one shuffle.
type shuffler struct {
	*generator
	inputs [2]ir.Value
}

// lastStep finds an instruction that makes want, from inputs that take no more than so many in all.
func lastStep(want *picks, spare int) (p permutation, inputs [2]picks, ok bool) {
	for _, candidates := range [...]iter.Seq[permutation]{permutations(want), insertions(want)} {
		for p = range candidates {
			if inputs, ok = p.inputsFor(want); !ok {
				continue
			}
			_, first := inputs[0].asItStands()
			_, second := inputs[1].asItStands()
			rest, one := inputs[either(first, 1, 0)], true
			switch {
			case first && second:
				return p, inputs, true
			case spare == 0:
				continue
			case !first && !second:
				rest, one = merged(&inputs[0], &inputs[1])
				inputs = [2]picks{rest, rest}
			}
			if one {
				if _, _, ok = lastStep(&rest, spare-1); ok {
					return p, inputs, true
				}
			}
		}
	}
	return p, inputs, false
}

func (g *generator) selectShuffle(v ir.Value) {
	s := shuffler{g, [2]ir.Value(g.Args(v))}
	want, size, needed := anyBytes, g.Type(v).Bits()/8, g.neededBytes(v)
	for i := range want {
		index := int(g.Indices(v)[i/size])
		if from := index*size + i%size; index >= 0 && needed>>i&1 != 0 && !g.IsUndefined(s.inputs[from/len(want)]) {
			want[i] = int8(either(s.inputs[0] == s.inputs[1], from%len(want), from))
		}
	}
	if result, ok := s.make(&want); ok {
		g.Alias(v, result.VReg())
	} else {
		g.Alias(v, s.lookUp(&want).VReg())
	}
}

// make emits the one or two instructions for want, if there are such.
func (s *shuffler) make(want *picks) (mir.Operand, bool) {
	if register, ok := want.asItStands(); ok {
		return s.Use(s.inputs[register]), true
	}
	p, inputs, ok := lastStep(want, 0)
	if !ok && s.Optimize && !s.looksUpAtOnce(want) {
		p, inputs, ok = lastStep(want, 1)
	}
	if !ok {
		return mir.Operand{}, false
	}
	if result, ok := s.clear(want); ok {
		return result, true
	}
	x, _ := s.make(&inputs[0])
	y := x
	if inputs[1] != inputs[0] && inputs[1] != anyBytes {
		y, _ = s.make(&inputs[1])
	}
	if inputs[0] == anyBytes {
		x = y
	}
	shape := isa.Vector(p.width, p.total)
	result := as(s.temp(bytesVector), shape)
	switch p.row {
	case isa.MOV:
		return s.update(p.row, lane(result, p.width, p.to), x, lane(y, p.width, p.from)), true
	case isa.DUP:
		return s.compute(p.row, result, lane(x, p.width, p.from)), true
	case isa.EXT:
		return s.compute(p.row, result, as(x, shape), as(y, shape), number(p.from)), true
	case isa.REV16, isa.REV32, isa.REV64:
		return s.compute(p.row, result, as(x, shape)), true
	}
	return s.compute(p.row, result, as(x, shape), as(y, shape)), true
}

// looksUpAtOnce reports whether a look-up takes one instruction each time, since its indices are made before a loop.
func (s *shuffler) looksUpAtOnce(want *picks) bool {
	_, only := s.onlyInput(want)
	return only && s.inLoop()
}

// onlyInput returns the input that want reads, if it reads no other but for zeros.
func (s *shuffler) onlyInput(want *picks) (int, bool) {
	var reads [2]bool
	for _, b := range want {
		if b != anyByte && !s.IsZero(s.inputs[int(b)/len(want)]) {
			reads[int(b)/len(want)] = true
		}
	}
	return either(reads[1], 1, 0), !reads[0] || !reads[1]
}

// clear selects a shuffle that only puts zeros in one lane of an input, or in all lanes but the first.
func (s *shuffler) clear(want *picks) (mir.Operand, bool) {
	input, only := s.onlyInput(want)
	var kept, cleared byteSet
	for i, b := range want {
		switch {
		case b == anyByte:
		case int(b) == input*len(want)+i:
			kept |= 1 << i
		case int(b)/len(want) != input:
			cleared |= 1 << i
		default:
			only = false
		}
	}
	for width := 64; width >= 8 && only && cleared != 0; width /= 2 {
		if low := lowBytes(width / 8); kept&^low == 0 && cleared&low == 0 {
			return s.compute(isa.MOV, as(s.temp(bytesVector), isa.Scalar(width)), lane(s.Use(s.inputs[input]), width, 0)), true
		}
		for i := range 128 / width {
			if bytes := bytesOfLane(width, i); cleared&^bytes == 0 && kept&bytes == 0 {
				zero := physical(zr, either(width == 64, isa.RegX, isa.RegW))
				return s.update(isa.MOV, lane(s.temp(bytesVector), width, i), s.Use(s.inputs[input]), zero), true
			}
		}
	}
	return mir.Operand{}, false
}

// lookUp selects any shuffle as a look-up in a table. An index out of range gives zero.
func (s *shuffler) lookUp(want *picks) mir.Operand {
	input, only := s.onlyInput(want)
	var indices [len(want)]ir.Value
	for i, b := range want {
		switch {
		case b == anyByte:
			indices[i] = s.Undef(ir.I8)
		case !only:
			indices[i] = s.Const(ir.I8, uint64(b))
		default:
			indices[i] = s.Const(ir.I8, either(int(b)/len(want) == input, uint64(b)%uint64(len(want)), 0xff))
		}
	}
	operands := []mir.Operand{s.useBytes(s.inputs[input])}
	if !only {
		operands = []mir.Operand{s.useBytes(s.inputs[0]), s.useBytes(s.inputs[1])}
	}
	s.makeList(operands, s.nextList(false))
	return s.compute(isa.TBL, s.temp(bytesVector), append(operands, s.use(s.sharedVector(bytesVector, indices[:])))...)
}
