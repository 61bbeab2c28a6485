package backend

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/backend/schedule"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/sdag"
)

// Selector covers a DAG with machine instructions.
//
// It walks the function backwards, so it meets every user before the node that is used. A node is
// selected only if it has an effect or a user asked for its register. To fold an operand into an
// instruction, a target simply reads that operand's own arguments and never asks for its register.
// Within one node, instructions are emitted in their natural order.
type Selector struct {
	*sdag.DAG
	Code     *mir.Func
	Optimize bool
	// Control counts and disables the rewrites that come before selection.
	Control *rewrite.Control

	set       InstructionSet
	dom       *analysis.Dominators
	loops     *analysis.Loops
	freq      *analysis.Frequencies
	values    []valueState  // by ir.Value
	blocks    []blockState  // by ir.Block
	alias     []mir.VReg    // by VReg; see Alias
	pending   []mir.Instr   // for the current node, in order
	back      []mir.Instr   // for everything after it, last first
	hoisted   []hoistedItem // see blockState.hoisted
	shared    []ir.Value    // the constants that the current node needs made
	results   []mir.VReg
	scheduler schedule.Scheduler
	sinks     []sinkState // by ir.Block
	debug     debugState

	block   ir.Block
	current ir.Value
	origin  ir.Origin
	stretch uint32 // counts calls and blocks passed; constants are shared within a stretch
}

type valueState struct {
	reg   mir.VReg
	epoch uint32 // how many writes to memory precede it

	// For a constant, reg is the latest copy made for a user, and these say where it is made.
	stretch, def uint32
	floating     mir.VReg // the copy for phis
	hoisted      mir.VReg // the copy made at the end of hoistedTo
	hoistedTo    ir.Block
}

// Schedule reorders the blocks that need more registers than a CPU has. Its BeginSelection calls this after Sink.
func (s *Selector) Schedule(general, vector int) {
	if s.Optimize {
		s.scheduler.Run(&s.Func, schedule.Registers{General: general, Vector: vector}, s.Control)
	}
}

// Emit adds an instruction. The result is good until the next one is added.
func (s *Selector) Emit(op mir.Opcode, aux uint64, operands ...mir.Operand) *mir.Instr {
	s.pending = append(s.pending, mir.Instr{})
	in := &s.pending[len(s.pending)-1]
	in.Op, in.Aux, in.Origin = op, aux, s.origin
	s.Code.SetOperands(in, operands...)
	return in
}

// Emitted returns the instructions that the current node has so far.
func (s *Selector) Emitted() []mir.Instr { return s.pending }

// Reg returns the register that holds v, and so makes v needed.
func (s *Selector) Reg(v ir.Value) mir.VReg {
	if s.IsConstant(v) {
		return s.constant(v)
	}
	state := &s.values[v]
	if state.reg == mir.NoVReg {
		state.reg = s.Temp(s.Type(v))
	}
	return state.reg
}

// Use returns an operand that reads v.
func (s *Selector) Use(v ir.Value) mir.Operand { return mir.Use(s.Reg(v)) }

// Consume is like Use for an operand that is tied or fixed. A constant is made afresh, since
// sharing it would only cost a copy.
func (s *Selector) Consume(v ir.Value) mir.Operand { return mir.Use(s.consumed(v)) }

func (s *Selector) consumed(v ir.Value) mir.VReg {
	if !s.IsConstant(v) {
		return s.Reg(v)
	}
	r := s.newConstant(v)
	s.pending = append(s.pending, s.definition(r))
	return r
}

// Def returns an operand that writes v.
func (s *Selector) Def(v ir.Value) mir.Operand { return mir.Def(s.Reg(v)) }

// Temp returns a new register for a value of type t. Like any other, it is written once.
func (s *Selector) Temp(t ir.Type) mir.VReg { return s.Code.NewVReg(s.set.Class(t)) }

// Needed reports whether any user has asked for v's register so far.
func (s *Selector) Needed(v ir.Value) bool { return s.values[v].reg != mir.NoVReg }

// Alias says that r already holds the value of v, the current node, as after a truncation.
func (s *Selector) Alias(v ir.Value, r mir.VReg) { s.rename(s.Reg(v), r) }

func (s *Selector) rename(old, r mir.VReg) {
	if s.Code.VRegs[old].Class != s.Code.VRegs[r].Class {
		s.Emit(mir.Copy, 0, mir.Def(old), mir.Use(r))
		return
	}
	s.alias = ir.Extended(s.alias, len(s.Code.VRegs))
	s.alias[old] = r
}

// Results returns the registers for the n OpResults of v. One that nothing needs is NoVReg.
// The slice is good until the next call.
func (s *Selector) Results(v ir.Value, n int) []mir.VReg {
	s.results = ir.Cleared(s.results, n)
	for user := range s.Uses(v) {
		if s.Op(user) != ir.OpResult || !s.Needed(user) {
			continue
		}
		if r := &s.results[s.Node(user).Aux]; *r == mir.NoVReg {
			*r = s.Reg(user)
		} else {
			s.Alias(user, *r)
		}
	}
	return s.results
}

// Current returns the node being selected.
func (s *Selector) Current() ir.Value { return s.current }

// Local reports whether v has one use and is in the current block, so that folding it repeats no work.
func (s *Selector) Local(v ir.Value) bool { return s.HasOneUse(v) && s.Node(v).Block == s.block }

// CanFold reports whether the pure node v may be recomputed here for its one use without being
// pulled into a loop.
func (s *Selector) CanFold(v ir.Value) bool {
	return s.HasOneUse(v) && s.loops.Depth(s.Node(v).Block) >= s.loops.Depth(s.block)
}

// Dominators returns those of the DAG's blocks. Without Optimize they have only their RPO, and there are no loops.
func (s *Selector) Dominators() *analysis.Dominators { return s.dom }

// LoopDepth returns how many loops hold a block of the DAG.
func (s *Selector) LoopDepth(b ir.Block) int { return s.loops.Depth(b) }

// CanFoldLoad reports whether v is a load that the current node may perform in its place.
func (s *Selector) CanFoldLoad(v ir.Value) bool {
	n := s.Node(v)
	return n.Op == ir.OpLoad && s.Local(v) && n.Mem().IsSimple() && s.SameMemory(v, s.current)
}

// SameMemory reports whether nothing writes memory from the start of one node to the start of
// another in the current block.
func (s *Selector) SameMemory(a, b ir.Value) bool { return s.values[a].epoch == s.values[b].epoch }

// Table returns an operand for the entries of the current node, an OpJumpTable.
func (s *Selector) Table() mir.Operand {
	s.Code.Tables = append(s.Code.Tables, mir.Table{Block: s.blocks[s.block].id, Entries: s.Indices(s.current)})
	return mir.Operand{Kind: mir.KindTable, ID: uint32(len(s.Code.Tables) - 1)}
}

// Refuse stops compilation with an error at the current node.
func (s *Selector) Refuse(format string, args ...any) { panic(s.Errorf(s.origin, format, args...)) }
