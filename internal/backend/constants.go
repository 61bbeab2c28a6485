package backend

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// hoistedItem is a constant to be made at the end of a block, in a list for that block.
type hoistedItem struct {
	reg  mir.VReg
	next int // 1 + an index into Selector.hoisted
}

// constant returns a register that holds v for the current node.
func (s *Selector) constant(v ir.Value) mir.VReg {
	s.values = ir.Extended(s.values, s.NumValues()) // a target may make constants as it selects
	if before := s.blocks[s.block].beforeLoop; before != ir.NoBlock && s.set.WorthHoisting(v) {
		return s.hoist(v, before)
	}
	// Walking backwards, a later use came first. Move its definition up to here.
	state := s.values[v]
	switch {
	case state.stretch != s.stretch:
		state.reg, state.stretch = s.newConstant(v), s.stretch
	case int(state.def) >= len(s.back):
		return state.reg // made already for the current node
	default:
		s.back[state.def] = mir.Instr{Op: mir.Nop}
	}
	state.def = uint32(len(s.back))
	s.values[v] = state
	s.shared = append(s.shared, v)
	return state.reg
}

// flush moves the current node's instructions, and the constants that they share, to s.back.
func (s *Selector) flush() {
	s.back = ir.WithRoom(s.back, len(s.pending)+len(s.shared))
	for i := len(s.pending) - 1; i >= 0; i-- {
		s.back = append(s.back, s.pending[i])
		if s.pending[i].Flags&mir.Calls != 0 {
			s.Code.HasCalls = true
		}
	}
	for _, v := range s.shared {
		s.values[v].def = uint32(len(s.back))
		s.back = append(s.back, s.definition(s.values[v].reg))
	}
	s.pending, s.shared = s.pending[:0], s.shared[:0]
}

func (s *Selector) hoist(v ir.Value, to ir.Block) mir.VReg {
	if s.values[v].hoistedTo != to {
		r := s.newConstant(v)
		s.values[v].hoisted, s.values[v].hoistedTo = r, to
		s.hoisted = append(s.hoisted, hoistedItem{r, s.blocks[to].hoisted})
		s.blocks[to].hoisted = len(s.hoisted)
	}
	return s.values[v].hoisted
}

// phiArgument returns the register for an argument of a phi. A constant is left without a
// definition, so that allocation makes it on the edge.
func (s *Selector) phiArgument(v ir.Value) mir.VReg {
	switch {
	case s.IsUndefined(v) && s.Type(v) != ir.I1: // the register of an i1 holds 0 or 1
		return mir.NoVReg
	case !s.IsConstant(v):
		return s.Reg(v)
	case s.values[v].floating == mir.NoVReg:
		r := s.newConstant(v)
		s.values[v].floating = r
	}
	return s.values[v].floating
}

// newConstant returns a register that knows how to compute v, but is not yet defined.
func (s *Selector) newConstant(v ir.Value) mir.VReg {
	r := s.Temp(s.Type(v))
	if s.IsUndefined(v) {
		// Zero keeps an i1 and a mask well formed.
		v = s.Zero(s.Type(v))
	}
	s.set.Materialize(v, r)
	if s.Code.Debug.Follows {
		s.debug.constants = append(s.debug.constants, madeConstant{r, v})
	}
	last := len(s.pending) - 1
	s.Code.Constants = append(s.Code.Constants, s.pending[last])
	s.pending = s.pending[:last]
	s.Code.VRegs[r].Remat = uint32(len(s.Code.Constants))
	return r
}

func (s *Selector) definition(r mir.VReg) mir.Instr {
	in := s.Code.Clone(*s.Code.Recipe(r))
	in.Origin = s.origin
	return in
}

// Image returns the bytes of a number or a vector of numbers, with zeros for undefined lanes.
func (s *Selector) Image(v ir.Value) mir.PoolEntry {
	t := s.Type(v)
	entry := mir.PoolEntry{Size: int(ir.AlignOfBytes(uint64(t.TotalBits() / 8)).Bytes())}
	size := t.Bits() / 8
	for i := range t.Lanes() {
		lane := v
		if s.Op(v) == ir.OpAggregate {
			lane = s.Arg(v, i)
		}
		var bytes [16]byte
		binary.LittleEndian.PutUint64(bytes[:], s.Word(lane, 0))
		binary.LittleEndian.PutUint64(bytes[8:], s.Word(lane, 1))
		copy(entry.Bytes[i*size:], bytes[:size])
	}
	return entry
}
