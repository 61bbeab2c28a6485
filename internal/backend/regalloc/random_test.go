package regalloc

import (
	"math/rand/v2"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The test machine has few registers, so that small functions spill.
const (
	word mir.Class = iota
	lowWord
	float
	vector

	opCompute = mir.FirstTargetOpcode + iota
	opConstant
	opCall
	opBranch
	opReturn
)

var (
	testMachine = mir.Machine{
		Names: []string{"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "f0", "f1", "f2", "f3", "f4"},
		Classes: []mir.ClassInfo{
			word:    {Order: []mir.PReg{0, 1, 2, 3, 4, 5, 6, 7}, Size: 8},
			lowWord: {Order: []mir.PReg{0, 1, 2, 3, 5}, Size: 8},
			float:   {Bank: 1, Order: []mir.PReg{8, 9, 10, 11, 12}, Size: 8},
			vector:  {Bank: 1, Order: []mir.PReg{8, 9, 10, 11, 12}, Size: 16, CallsClobber: mir.SetOf(11, 12)},
		},
	}
	calleeSaved = mir.SetOf(5, 6, 7, 11, 12)
	callerSaved = mir.SetOf(0, 1, 2, 3, 4, 8, 9, 10)
)

func newFunc() *mir.Func {
	f, dag := &mir.Func{}, &ir.Func{}
	dag.Sites = []ir.Site{{Pos: 7}}
	f.Reset(dag, ir.FrameNeeds{})
	f.CalleeSaved, f.HasCalls = calleeSaved, true
	return f
}

type ending int

const (
	endReturn ending = iota
	endJump
	endBranch
	endInvoke
	endIndirect
	endAsmGoto
)

// generator makes a random function in SSA form that uses every role and kind of edge.
type generator struct {
	*rand.Rand
	f       *mir.Func
	endings []ending
	pads    []bool
	atExit  [][]mir.VReg // by block: the values that dominate its end
	results [][]mir.VReg // by block: what its terminator defines
	values  []mir.VReg
}

func randomFunc(seed uint64) *mir.Func {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), f: newFunc()}
	if g.IntN(4) == 0 {
		g.f.Reserved = mir.SetOf(7)
	}
	g.f.ReturnsTwice = g.IntN(16) == 0
	g.makeGraph(1 + g.IntN(24))
	for b, idom := range g.dominators() {
		g.values = nil
		if b > 0 {
			g.values = slices.Clone(g.atExit[idom])
			if e := g.f.Blocks[b].Preds[0]; len(g.f.Blocks[b].Preds) == 1 && !g.pads[b] {
				g.values = append(g.values, g.results[e.Block]...)
			}
		}
		g.fill(mir.BlockID(b))
	}
	for b := range g.f.Blocks {
		block := &g.f.Blocks[b]
		for _, phi := range block.Phis {
			g.fillPhi(phi, block.Preds, g.pads[b])
		}
	}
	return g.f
}

// makeGraph gives each block an edge to the next, so that their order suits dominance.
func (g *generator) makeGraph(n int) {
	g.endings, g.pads = make([]ending, n), make([]bool, n)
	for b := range n {
		g.f.NewBlock()
		g.pads[b] = b > 1 && !g.pads[b-1] && g.IntN(8) == 0
	}
	pick := func(pad bool) mir.BlockID {
		for range 50 {
			if b := 1 + g.IntN(n-1); g.pads[b] == pad {
				return mir.BlockID(b)
			}
		}
		return 1
	}
	for id := range n - 1 {
		b := mir.BlockID(id)
		succs := []mir.BlockID{b + 1}
		switch g.endings[b] = []ending{endJump, endBranch, endBranch, endBranch, endInvoke, endIndirect, endAsmGoto}[g.IntN(7)]; {
		case g.pads[b+1]:
			g.endings[b], succs = endInvoke, []mir.BlockID{pick(false), b + 1}
		case g.endings[b] == endInvoke:
			if succs = append(succs, pick(true)); !g.pads[succs[1]] {
				g.endings[b] = endBranch
			}
		case g.endings[b] != endJump:
			for range 1 + g.IntN(5)/4*2 {
				succs = append(succs, pick(false))
			}
		}
		for _, to := range succs {
			g.f.AddEdge(b, to, 1/float32(len(succs)))
			if g.endings[b] == endIndirect {
				g.f.Blocks[to].Taken = int(to)
			}
		}
	}
	for id := range n {
		block := &g.f.Blocks[id]
		block.Frequency = float32(int(1)<<g.IntN(8)) / 8
		for _, e := range block.Preds {
			for member := id; member <= int(e.Block); member++ {
				g.f.Blocks[member].LoopDepth++
				g.f.Blocks[member].LoopHeader = mir.BlockID(id)
			}
		}
	}
}

func (g *generator) dominators() []mir.BlockID {
	idom := make([]mir.BlockID, len(g.f.Blocks))
	for b := 1; b < len(idom); b++ {
		idom[b] = mir.BlockID(b - 1)
	}
	for changed := true; changed; {
		changed = false
		for b := range idom {
			for _, e := range g.f.Blocks[b].Preds {
				x, y := idom[b], e.Block
				for x != y {
					x, y = min(x, y), idom[max(x, y)]
				}
				changed, idom[b] = changed || x != idom[b], x
			}
		}
	}
	return idom
}

func (g *generator) class() mir.Class {
	return []mir.Class{word, word, word, word, lowWord, float, vector}[g.IntN(7)]
}

func (g *generator) emit(op mir.Opcode, operands ...mir.Operand) *mir.Instr {
	g.f.Instrs = append(g.f.Instrs, g.f.NewInstr(op, 0, operands...))
	for _, o := range operands {
		if o.IsDef() {
			g.values = append(g.values, o.VReg())
		}
	}
	return &g.f.Instrs[len(g.f.Instrs)-1]
}

func (g *generator) def(c mir.Class) mir.Operand { return mir.Def(g.f.NewVReg(c)) }

func (g *generator) constant(c mir.Class) mir.VReg {
	v := g.f.NewVReg(c)
	g.f.Constants = append(g.f.Constants, g.f.NewInstr(opConstant, uint64(v%3), mir.Def(v)))
	g.f.VRegs[v].Remat = uint32(len(g.f.Constants))
	return v
}

// pick returns one of the given values with class c, if it finds one.
func (g *generator) pick(values []mir.VReg, c mir.Class) mir.VReg {
	for try := 0; try < 20 && len(values) > 0; try++ {
		if v := values[len(values)-1-g.IntN(1+g.IntN(len(values)))]; g.f.VRegs[v].Class == c {
			return v
		}
	}
	return mir.NoVReg
}

func (g *generator) use(c mir.Class) mir.Operand {
	v := g.pick(g.values, c)
	if v == mir.NoVReg || g.IntN(16) == 0 {
		v = g.constant(c)
		g.emit(opConstant, mir.Def(v)).Aux = uint64(v % 3)
	}
	return mir.Use(v)
}

func (g *generator) fill(b mir.BlockID) {
	block := &g.f.Blocks[b]
	block.Start = uint32(len(g.f.Instrs))
	if b > 0 {
		for range g.IntN(3) * g.IntN(6) {
			v := g.f.NewVReg(g.class())
			g.f.AddPhi(b, v)
			g.values = append(g.values, v)
		}
	}
	if b == 0 || g.pads[b] {
		g.emit(mir.Receive, g.def(word).In(0), g.def(word).In(2))
	}
	for range g.IntN(4) * g.IntN(6) {
		g.instr()
	}
	var uses, defs []mir.Operand
	if g.endings[b] != endJump {
		uses = []mir.Operand{g.use(word).In(1), g.use(word).With(mir.MayBeSlot)}
	}
	alone := func(e mir.Edge) bool { return len(g.f.Blocks[e.Block].Preds) == 1 }
	if g.endings[b] == endInvoke && alone(block.Succs[0]) {
		defs = []mir.Operand{g.def(word).In(0)}
	} else if g.endings[b] == endAsmGoto && !slices.ContainsFunc(block.Succs, func(e mir.Edge) bool { return !alone(e) }) {
		defs = []mir.Operand{g.def(word).In(3), g.def(word).With(mir.Early), g.def(float)}
	}
	before := len(g.values)
	in := g.emit(opBranch, append(defs, uses...)...)
	switch g.endings[b] {
	case endReturn:
		in.Op, in.Flags = opReturn, mir.Returns
	case endJump:
		in.Op = mir.Jump
	case endInvoke:
		in.Op, in.Flags, in.Clobbers = opCall, mir.Calls, callerSaved
	case endIndirect:
		in.Flags = mir.Indirect
	}
	block.End = uint32(len(g.f.Instrs))
	g.atExit, g.results = append(g.atExit, g.values[:before]), append(g.results, g.values[before:])
}

func (g *generator) instr() {
	c := g.class()
	switch g.IntN(12) {
	case 0:
		in := g.emit(opCall, g.def(word).In(0), g.def(float).In(8), g.use(word).In(1), g.use(word).In(0), g.use(vector).In(8), g.use(word))
		in.Flags, in.Clobbers = mir.Calls, callerSaved
	case 1:
		g.emit(opCompute, g.def(c).TiedTo(1), g.use(c), g.use(c).With(mir.MayBeSlot))
	case 2, 3:
		g.emit(opCompute, g.def(c).TiedTo(1), g.use(c), g.use(c).With(mir.MayBeSlot*mir.Role(g.IntN(2)))).Flags = mir.Commutes
	case 4:
		g.emit(opCompute, g.def(c).HintedBy(1), g.use(c), g.use(c).With(mir.MayBeSlot)).Flags = mir.Commutes
	case 5:
		g.emit(opCompute, g.def(c).With(mir.Early), g.def(c), g.use(c), g.use(c).With(mir.Late))
	case 6:
		g.emit(opCompute, g.def(word).TiedTo(1), g.use(word), g.use(word).In(1))
	case 7:
		g.emit(opCompute, g.def(word).In(0).TiedTo(2), g.def(word).In(2).With(mir.Early), g.use(word), g.use(word)).Clobbers = mir.SetOf(3)
	case 8:
		g.emit(mir.Copy, g.def(c), g.use(c^mir.Class(g.IntN(2))))
	case 9:
		g.emit(opCompute, g.use(word).In(mir.PReg(g.IntN(7))), g.use(c))
	case 10:
		g.emit(opCompute, g.def(c).With(mir.Early).TiedTo(2), g.def(c).TiedTo(3), g.use(c), g.use(c), g.use(c))
	default:
		g.emit(opCompute, g.def(c), g.use(g.class()))
	}
}

func (g *generator) fillPhi(phi mir.Phi, preds []mir.Edge, pad bool) {
	c := g.f.VRegs[phi.Def].Class
	for i, e := range preds {
		values := g.atExit[e.Block]
		if !pad {
			values = slices.Concat(values, g.results[e.Block])
		}
		switch phi.Args[i] = g.pick(values, c); {
		case i > 0 && preds[i-1].Block == e.Block:
			phi.Args[i] = phi.Args[i-1]
		case g.IntN(8) == 0:
			phi.Args[i] = g.constant(c)
		}
	}
}
