package arm64

import (
	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// shuffle is a shuffle of 128-bit registers, with lanes as wide as its mask allows.
type shuffle struct {
	inputs       [2]ir.Value // the same twice if it reads only one
	mask         [16]int     // negative where any lane will do
	lanes, width int
}

func (g *generator) shuffleOf(v ir.Value) shuffle {
	s := shuffle{inputs: [2]ir.Value(g.Args(v)), lanes: g.Type(v).Lanes(), width: g.Type(v).Bits()}
	var reads [2]bool
	for i, index := range g.Indices(v) {
		if s.mask[i] = -1; index >= 0 && !g.IsUndefined(s.inputs[int(index)/s.lanes]) {
			s.mask[i], reads[int(index)/s.lanes] = int(index), true
		}
	}
	if !reads[0] {
		s.inputs[0] = s.inputs[1]
	} else if !reads[1] {
		s.inputs[1] = s.inputs[0]
	}
	if s.isUnary() {
		for i := range s.lanes {
			s.mask[i] %= s.lanes
		}
	}
	return s
}

func (s *shuffle) isUnary() bool { return s.inputs[0] == s.inputs[1] }

// first returns the first index of the mask that matters.
func (s *shuffle) first() int {
	for _, index := range s.mask[:s.lanes] {
		if index >= 0 {
			return index
		}
	}
	return 0
}

// matches reports whether each lane i may come from the index want(i), which is negative if it is lost.
func (s *shuffle) matches(want func(i int) int) bool {
	for i, index := range s.mask[:s.lanes] {
		if w := want(i); index >= 0 && index != w && (!s.isUnary() || index != w-s.lanes) {
			return false
		}
	}
	return true
}

// widen makes each pair of lanes one, if the mask moves them together.
func (s *shuffle) widen() bool {
	if s.width == 64 {
		return false
	}
	var wide [16]int
	for i := range s.lanes / 2 {
		low, high := s.mask[2*i], s.mask[2*i+1]
		if low >= 0 && low%2 != 0 || high >= 0 && high%2 != 1 || low >= 0 && high >= 0 && high != low+1 {
			return false
		}
		wide[i] = max(low, high) >> 1
	}
	s.mask, s.lanes, s.width = wide, s.lanes/2, 2*s.width
	return true
}

func (s *shuffle) swapInputs() {
	s.inputs[0], s.inputs[1] = s.inputs[1], s.inputs[0]
	for i, index := range s.mask[:s.lanes] {
		if index >= 0 && !s.isUnary() {
			s.mask[i] ^= s.lanes
		}
	}
}

func (g *generator) selectShuffle(v ir.Value) {
	s := g.shuffleOf(v)
	for {
		for range 2 {
			if g.permute(v, &s, s.lanes) || s.width < 64 && g.permute(v, &s, s.lanes/2) {
				return
			}
			s.swapInputs()
		}
		if !s.widen() {
			break
		}
	}
	if !g.replaceLanes(v, &s) {
		g.lookUp(v, &s)
	}
}

// permute selects a shuffle that is one instruction on the low n lanes of its inputs.
func (g *generator) permute(v ir.Value, s *shuffle, n int) bool {
	// is takes the pattern as if the inputs had only n lanes.
	is := func(pattern func(i int) int) bool {
		return s.matches(func(i int) int {
			if i >= n {
				return -1
			}
			return pattern(i)%n + pattern(i)/n*s.lanes
		})
	}
	shape := isa.Vector(s.width, n*s.width)
	result := as(g.Def(v), shape)
	input := func(i int) mir.Operand { return as(g.Use(s.inputs[i]), shape) }
	if is(func(i int) int { return i }) {
		g.Alias(v, g.Reg(s.inputs[0]))
		return true
	}
	if index := s.first(); index < s.lanes && s.matches(func(int) int { return index }) {
		g.emit(isa.DUP, result, lane(input(0), s.width, index))
		return true
	}
	for second := range 2 {
		var rows [2]mc.Opcode
		switch {
		case is(func(i int) int { return second*n/2 + i/2 + i%2*n }):
			rows = [2]mc.Opcode{isa.ZIP1, isa.ZIP2}
		case is(func(i int) int { return 2*i + second }):
			rows = [2]mc.Opcode{isa.UZP1, isa.UZP2}
		case is(func(i int) int { return i&^1 + second + i%2*n }):
			rows = [2]mc.Opcode{isa.TRN1, isa.TRN2}
		default:
			continue
		}
		g.emit(rows[second], result, input(0), input(1))
		return true
	}
	for group := 2 * s.width; group <= 64; group *= 2 {
		if is(func(i int) int { return i ^ (group/s.width - 1) }) {
			g.emit(reversal(group), result, input(0))
			return true
		}
	}
	for start := 1; start < n; start++ {
		if is(func(i int) int { return start + i }) {
			shape = isa.Vector(8, n*s.width)
			g.emit(isa.EXT, as(result, shape), input(0), input(1), number(start*s.width/8))
			return true
		}
	}
	return false
}

// replaceLanes selects a shuffle that leaves all but one or two lanes of an input where they are.
func (g *generator) replaceLanes(v ir.Value, s *shuffle) bool {
	misplaced := func(kept int) (n int) {
		for i, index := range s.mask[:s.lanes] {
			if index >= 0 && index != kept*s.lanes+i {
				n++
			}
		}
		return n
	}
	if misplaced(1) < misplaced(0) {
		s.swapInputs()
	}
	if misplaced(0) > either(s.isUnary() && g.inLoop(), 1, 2) {
		return false
	}
	result := g.Consume(s.inputs[0])
	for i, index := range s.mask[:s.lanes] {
		if index >= 0 && index != i {
			source := lane(g.Use(s.inputs[index/s.lanes]), s.width, index%s.lanes)
			result = g.update(isa.MOV, lane(g.temp(bytesVector), s.width, i), result, source)
		}
	}
	g.Alias(v, result.VReg())
	return true
}

// lookUp selects any shuffle as a table look-up in each input. An index out of range gives zero
// in tbl, and keeps the old byte in tbx.
func (g *generator) lookUp(v ir.Value, s *shuffle) {
	size := s.width / 8
	indices := func(input int) mir.Operand {
		var bytes [16]ir.Value
		for i := range bytes {
			index := s.mask[i/size] - input*s.lanes
			bytes[i] = g.Const(ir.I8, either(index >= 0 && index < s.lanes, uint64(index*size+i%size), 0xff))
		}
		return g.use(g.sharedVector(bytesVector, bytes[:]))
	}
	if g.IsZero(s.inputs[0]) {
		s.swapInputs()
	}
	result := g.compute(isa.TBL, g.temp(bytesVector), listOf(1, g.useBytes(s.inputs[0])), indices(0))
	if !s.isUnary() && !g.IsZero(s.inputs[1]) {
		result = g.update(isa.TBX, g.temp(bytesVector), result, listOf(1, g.useBytes(s.inputs[1])), indices(1))
	}
	g.Alias(v, result.VReg())
}
