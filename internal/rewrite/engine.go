// Package rewrite is the worklist that the middle end and the DAG combiner share, the vocabulary
// of the matchers that tools/rulegen writes, and the [Control] that counts, explains and disables
// rewrites by name.
//
// A run ends on every input. Each visit takes a node off the worklist; nodes join it only when a
// rewrite fires or a node is erased; and the number of rewrites that may fire is fixed beforehand,
// in proportion to the size of the function.
package rewrite

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Visitor tries to improve v. It returns NoValue if it changed nothing, v if it changed v in place
// or erased it, and otherwise the value to use instead of v.
type Visitor func(v ir.Value) ir.Value

// Legality says which nodes a rewrite may make.
type Legality interface {
	Legal(op ir.Op, t ir.Type) bool
}

// Engine is a reusable worklist over one function. While a node is visited, its Builder inserts
// before that node and with its origin, so that new nodes stand where the old one stood.
type Engine struct {
	ir.Builder
	// IgnoreProfit makes rules fire wherever they are correct, so that small cases can check them.
	IgnoreProfit bool
	// Thorough lets rewrites ask about ranges, flags that are not set, and the conditions under which
	// the node runs. It is for IR alone.
	Thorough bool

	control  *Control
	legality Legality // nil in the middle end, where everything is legal
	root     ir.Value // the node being visited
	fuel     int      // how many more rewrites may fire
	hasFired bool

	stack    []ir.Value
	wide     []ir.Value  // to visit once the stack is empty
	released []ir.Value  // have lost a use since the last visit
	nodes    []nodeState // by Value; nodes beyond its end are new
	blocks   []ir.Block  // the reachable ones, each after its dominators
	reached  []bool      // by Block

	context
}

type nodeState struct {
	// rank orders the instructions of a block. A new node shares the rank of the one after it.
	rank    uint32
	idle    bool // a reachable instruction that is not on the stack
	touched bool // made by a rewrite, or an operand has been replaced
}

// The bound on the rewrites of one run. Real code needs less than one for each node.
const (
	fuelPerNode = 16
	spareFuel   = 256
)

// Start puts every reachable instruction of f on the worklist, definitions before their uses.
func (e *Engine) Start(f *ir.Func, control *Control, legality Legality) {
	e.Builder = ir.Builder{Func: f}
	e.control, e.legality, e.hasFired = control, legality, false
	e.fuel = fuelPerNode*f.NumValues() + spareFuel
	e.nodes = ir.Cleared(e.nodes, f.NumValues())
	e.reached = ir.Cleared(e.reached, f.NumBlocks())
	e.stack, e.wide, e.released = e.stack[:0], e.wide[:0], e.released[:0]
	e.blocks = append(e.blocks[:0], f.Entry())
	e.reached[f.Entry()] = true
	stack, nodes := e.stack, e.nodes
	for i := 0; i < len(e.blocks); i++ {
		block := f.Block(e.blocks[i])
		for v := block.First; v != ir.NoValue; v = f.Next(v) {
			stack = append(stack, v)
			nodes[v].rank = uint32(len(stack))
		}
		for _, edge := range block.Succs {
			if !e.reached[edge.Block] {
				e.reached[edge.Block] = true
				e.blocks = append(e.blocks, edge.Block)
			}
		}
	}
	slices.Reverse(stack)
	e.stack = stack
	e.findAssumptions()
}

// Restrict leaves only some instructions on the worklist, before any visit. The rest wait for a change next to them.
func (e *Engine) Restrict(isWanted func(ir.Value) bool) {
	left := e.stack[:0]
	for _, v := range e.stack {
		if isWanted(v) {
			left = append(left, v)
		} else {
			e.nodes[v].idle = true
		}
	}
	e.stack = left
}

// Blocks returns the blocks that were reachable when the run started, each after its dominators.
func (e *Engine) Blocks() []ir.Block { return e.blocks }

// Drain visits nodes until the worklist is empty, erasing those that nothing needs.
func (e *Engine) Drain(visit Visitor) {
	for e.settle(); len(e.stack)+len(e.wide) > 0; {
		if len(e.stack) == 0 {
			e.stack, e.wide = e.wide, e.stack
		}
		v := e.stack[len(e.stack)-1]
		e.stack = e.stack[:len(e.stack)-1]
		e.nodes[v].idle = true
		switch op := e.Op(v); {
		case op == ir.OpInvalid, op == ir.OpBr: // nothing to look at
		case e.NumUses(v) == 0 && e.isDead(v):
			e.Delete(v)
		default:
			e.Visit(v, visit)
		}
		if len(e.released) > 0 {
			e.settle()
		}
	}
}

// Visit gives v to a visitor and acts on the answer.
func (e *Engine) Visit(v ir.Value, visit Visitor) {
	n := e.Node(v)
	e.root, e.At, e.Before, e.Origin = v, n.Block, v, n.Origin
	e.hasFacts = false
	result := visit(v)
	if result == ir.NoValue {
		return
	}
	if result == v {
		e.nodes[v].touched = true
		e.PushUsers(v)
		e.Push(v)
	} else {
		e.Replace(v, result)
	}
	e.adoptNewNodes()
}

// adoptNewNodes puts the instructions that a rewrite made on the worklist, the first on top.
func (e *Engine) adoptNewNodes() {
	first := len(e.nodes)
	e.nodes = ir.Extended(e.nodes, e.NumValues())
	for v := ir.Value(len(e.nodes) - 1); int(v) >= first; v-- {
		if block := e.Node(v).Block; block != ir.NoBlock && e.reached[block] {
			e.nodes[v] = nodeState{rank: e.rankFrom(v), touched: true}
			e.stack = append(e.stack, v)
		}
	}
}

// rankFrom returns the rank of the first instruction from v on that has one.
func (e *Engine) rankFrom(v ir.Value) uint32 {
	for ; v != ir.NoValue; v = e.Next(v) {
		if rank := e.nodes[v].rank; rank != 0 {
			return rank
		}
	}
	return ^uint32(0)
}

// Precedes reports whether a comes before b in the block that holds both. Neither may have been
// made by the rewrite that asks.
func (e *Engine) Precedes(a, b ir.Value) bool {
	rank := e.nodes[a].rank
	if rank != e.nodes[b].rank {
		return rank < e.nodes[b].rank
	}
	for v := e.Next(a); v != ir.NoValue && (int(v) >= len(e.nodes) || e.nodes[v].rank == rank); v = e.Next(v) {
		if v == b {
			return true
		}
	}
	return false
}

// Touched reports whether a rewrite made v or changed its operands.
func (e *Engine) Touched(v ir.Value) bool { return e.nodes[v].touched }

// InDAG reports whether the function is a SelectionDAG, which has no poison constant.
func (e *Engine) InDAG() bool { return e.legality != nil }

// Reachable reports whether a path led from the entry to b when the run started.
func (e *Engine) Reachable(b ir.Block) bool { return e.reached[b] }

// Fire reports whether the named rewrite may change the node being visited, and counts it. Call
// it after the last test and before the first change. rulegen finds the names in these calls.
func (e *Engine) Fire(name Name) bool { return e.FireOn(name, e.root) }

// FireOn is like Fire for a change to another node, outside any visit.
func (e *Engine) FireOn(name Name, v ir.Value) bool {
	if e.fuel == 0 || !e.control.Allow(name, e.Func, v) {
		return false
	}
	e.fuel, e.hasFired = e.fuel-1, true
	return true
}

// Keep explains why the named rewrite leaves the node being visited alone, and returns NoValue.
func (e *Engine) Keep(name Name, why string) ir.Value {
	e.control.Explain(name, e.Func, e.root, why)
	return ir.NoValue
}

// HasFired reports whether any rewrite has fired in this run.
func (e *Engine) HasFired() bool { return e.hasFired }

// Exhausted reports whether the run was cut short, which means that rewrites undo each other.
func (e *Engine) Exhausted() bool { return e.fuel == 0 }

// Legal reports whether a rewrite may make a node with this opcode and type.
func (e *Engine) Legal(op ir.Op, t ir.Type) bool { return e.legality == nil || e.legality.Legal(op, t) }

// A node with more arguments than this waits until the stack is empty, or a phi would be scanned
// again for each argument that changes.
const maxEagerArgs = 16

// Push has v visited again.
func (e *Engine) Push(v ir.Value) {
	if int(v) < len(e.nodes) && e.nodes[v].idle {
		e.nodes[v].idle = false
		if len(e.Args(v)) > maxEagerArgs {
			e.wide = append(e.wide, v)
		} else {
			e.stack = append(e.stack, v)
		}
	}
}

// PushUsers has v's users visited again.
func (e *Engine) PushUsers(v ir.Value) {
	for user := range e.Uses(v) {
		e.Push(user)
	}
}

// Replace makes the users of old use v, and erases old.
func (e *Engine) Replace(old, v ir.Value) {
	for user := range e.Uses(old) {
		e.Push(user)
		if int(user) < len(e.nodes) {
			e.nodes[user].touched = true
		}
	}
	if int(v) >= len(e.nodes) && !e.IsConstant(v) && e.Name(v) == "" {
		e.SetName(v, e.Name(old))
	}
	e.ReplaceUses(old, v)
	e.Delete(old)
}

// Delete erases v, which has no users.
func (e *Engine) Delete(v ir.Value) {
	if v == e.Before {
		e.Before = e.Next(v)
	}
	e.released = append(e.released, e.Args(v)...)
	e.Erase(v)
}

// SetOperand changes an argument of v.
func (e *Engine) SetOperand(v ir.Value, i int, arg ir.Value) {
	e.released = append(e.released, e.Arg(v, i))
	e.SetArg(v, i, arg)
}

// Make inserts an instruction with flags.
func (e *Engine) Make(op ir.Op, flags ir.Flags, t ir.Type, aux uint64, args ...ir.Value) ir.Value {
	v := e.Emit(op, t, aux, args...)
	e.Node(v).Flags = flags
	return v
}

// settle looks at the values that have lost a use. One may have died, or be left with a single
// user, which opens up the rewrites that want that.
func (e *Engine) settle() {
	for len(e.released) > 0 {
		v := e.released[len(e.released)-1]
		e.released = e.released[:len(e.released)-1]
		switch {
		case e.IsConstant(v) || e.Op(v) == ir.OpParam:
		case e.isDead(v):
			e.Delete(v)
		case e.HasOneUse(v):
			e.Push(e.FirstUser(v))
			e.Push(v)
		}
	}
}

func (e *Engine) isDead(v ir.Value) bool {
	// The DAG keeps no attributes for its calls.
	return e.NumUses(v) == 0 && (!e.InDAG() || !e.Op(v).IsCall()) && !e.HasEffect(v)
}
