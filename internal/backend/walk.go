package backend

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

type blockState struct {
	id         mir.BlockID
	beforeLoop ir.Block // where to hoist this block's constants to, if anywhere
	hoisted    int      // 1 + an index into Selector.hoisted
	start, end int      // its window of Selector.back
}

// run selects dag into code.
func (s *Selector) run(dag *sdag.DAG, flow *analysis.Flow, set InstructionSet, code *mir.Func) {
	s.dom, s.loops, s.freq = &flow.Dominators, &flow.Loops, &flow.Frequencies
	s.DAG, s.set, s.Code = dag, set, code
	s.current, s.origin, s.stretch = ir.NoValue, 0, 0
	s.pending, s.shared, s.back, s.hoisted, s.alias = s.pending[:0], s.shared[:0], s.back[:0], s.hoisted[:0], s.alias[:0]
	code.Reset(&dag.Func, dag.FrameNeeds)
	code.Debug.Follows = s.debug.Describer != nil
	code.DynamicStack = dag.MayContain(ir.OpDynAlloca)
	set.BeginSelection(s)

	s.values = ir.Cleared(s.values, dag.NumValues())
	s.blocks = ir.Cleared(s.blocks, dag.NumBlocks())
	s.back = ir.WithRoom(s.back, dag.NumValues())
	code.Expect(dag.NumValues(), len(s.dom.RPO))
	s.copyBlocks()
	s.copyPhis()
	for _, b := range slices.Backward(s.dom.RPO) {
		s.selectBlock(b)
	}
	s.finish()
}

// copyBlocks gives the machine function the DAG's control flow.
func (s *Selector) copyBlocks() {
	for _, b := range s.dom.RPO {
		state := &s.blocks[b]
		state.id = s.Code.NewBlock()
		block := &s.Code.Blocks[state.id]
		block.Frequency, block.Name, block.Taken = 1, s.Block(b).Name, s.Block(b).Taken
		if !s.Optimize {
			continue
		}
		if block.Frequency, block.LoopDepth = s.freq.Of(b), s.loops.Depth(b); block.LoopDepth > 0 {
			header := s.loops.Header(s.loops.Of(b))
			block.LoopHeader = s.blocks[header].id
			state.beforeLoop = s.hoistingPoint(b, header)
		}
	}
	for _, b := range s.dom.RPO {
		for i, e := range s.Block(b).Succs {
			probability := float32(0.5)
			if s.Optimize {
				probability = s.freq.Probability(b, i)
			}
			s.Code.AddEdge(s.blocks[b].id, s.blocks[e.Block].id, probability)
		}
	}
}

// hoistingPoint returns the block before b's loop if it runs less often than b does.
func (s *Selector) hoistingPoint(b, header ir.Block) ir.Block {
	if before := s.dom.Idom(header); before != ir.NoBlock && 2*s.freq.Of(before) < s.freq.Of(b) {
		return before
	}
	return ir.NoBlock
}

// copyPhis comes before any other selection, since a phi may use a node that the walk meets first.
func (s *Selector) copyPhis() {
	for _, b := range s.dom.RPO {
		id := s.blocks[b].id
		for phi := range s.Phis(b) {
			s.origin = s.Node(phi).Origin
			args := s.Code.AddPhi(id, s.Reg(phi))
			for i, e := range s.Code.Blocks[id].Preds {
				args[i] = s.phiArgument(s.Arg(phi, int(s.Block(s.dom.RPO[e.Block]).Succs[e.Index].Index)))
			}
		}
	}
}

func (s *Selector) selectBlock(b ir.Block) {
	var epoch uint32
	for v := s.Block(b).First; v != ir.NoValue; v = s.Next(v) {
		s.values[v].epoch = epoch
		if n := s.Node(v); n.Op == ir.OpStore || !n.Op.IsPure() && (n.Op != ir.OpLoad || !n.Mem().IsSimple()) && s.MayWrite(v) {
			epoch++
		}
	}
	s.block = b
	s.stretch++
	s.blocks[b].start = len(s.back)
	last := s.Terminator(b)
	s.selectNode(last)
	for i := s.blocks[b].hoisted; i != 0; i = s.hoisted[i-1].next {
		s.back = append(s.back, s.definition(s.hoisted[i-1].reg))
	}
	for v := last; v != ir.NoValue; v = s.Prev(v) {
		if v != last && s.wanted(v) {
			s.selectNode(v)
		}
		if s.Code.Debug.Follows {
			s.debug.selected(v)
		}
	}
	if b == s.Entry() {
		s.current, s.origin, s.debug.entryEnd = ir.NoValue, 0, len(s.back)
		s.stretch++
		s.set.SelectEntry()
		s.receiveFirst()
	}
	s.blocks[b].end = len(s.back)
}

// receiveFirst flushes the entry code, keeping a Receive ahead of any shared constants.
func (s *Selector) receiveFirst() {
	if len(s.pending) == 0 || s.pending[0].Op != mir.Receive {
		s.flush()
		return
	}
	receive := s.pending[0]
	s.pending = slices.Delete(s.pending, 0, 1)
	s.flush()
	s.back = append(s.back, receive)
}

func (s *Selector) wanted(v ir.Value) bool {
	op := s.Op(v)
	if s.Needed(v) {
		return op != ir.OpPhi && op != ir.OpResult
	}
	return op == ir.OpStore || !op.IsPure() && (s.HasEffect(v) || op.IsCall() && s.NumUses(v) > 0)
}

func (s *Selector) selectNode(v ir.Value) {
	n := s.Node(v)
	s.current, s.origin = v, n.Origin
	if n.Op.IsCall() {
		s.stretch++
		s.Code.ReturnsTwice = s.Code.ReturnsTwice || s.Call(v).Has(ir.AttrReturnsTwice)
	}
	switch n.Op {
	case ir.OpBr:
		s.Emit(mir.Jump, 0)
	case ir.OpUnreachable:
		s.Emit(mir.Unreachable, 0)
	case ir.OpFreeze, ir.OpPin:
		s.Alias(v, s.Reg(s.Arg(v, 0)))
	case ir.OpInvoke:
		s.Code.Blocks[s.blocks[s.block].id].Pad = 1 + s.Signature(v).Pad
		fallthrough
	default:
		s.set.Select(v)
	}
	if s.Op(v).IsCall() && s.Call(v).Hints.Has(ir.HintNoMerge) {
		for i := range s.pending {
			s.pending[i].Flags |= mir.NoDuplicate
		}
	}
	s.flush()
}

// finish puts the instructions in order and resolves aliases.
func (s *Selector) finish() {
	code := s.Code
	s.alias = ir.Extended(s.alias, len(code.VRegs))
	if code.Debug.Follows {
		s.debug.describe()
	}
	instrs, alias := ir.WithRoom(code.Instrs, len(s.back)+len(s.back)/2), s.alias // with room for the moves that will come
	for id, b := range s.dom.RPO {
		block := &code.Blocks[id]
		for _, phi := range block.Phis {
			for i, arg := range phi.Args {
				phi.Args[i] = s.resolve(arg)
			}
		}
		block.Start = uint32(len(instrs))
		back := s.back[s.blocks[b].start:s.blocks[b].end]
		for i := len(back) - 1; i >= 0; i-- {
			in := &back[i]
			operands := code.Operands(in)
			for j := range operands {
				if o := &operands[j]; o.Kind == mir.KindReg && alias[o.ID] != mir.NoVReg {
					o.ID = uint32(s.resolve(o.VReg()))
				}
			}
			if in.Op != mir.Nop || len(operands) > 0 {
				instrs = append(instrs, *in)
			}
		}
		block.End = uint32(len(instrs))
	}
	code.Instrs = instrs
}

func (s *Selector) resolve(r mir.VReg) mir.VReg {
	root := r
	for s.alias[root] != mir.NoVReg {
		root = s.alias[root]
	}
	for r != root {
		r, s.alias[r] = s.alias[r], root
	}
	return root
}
