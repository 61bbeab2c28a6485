package instcombine

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/algebra"
)

// A rewrite that computes a value in a new way first drafts the instructions, and makes them only if
// they are fewer than those that would die. So it need not know which forms are the best, and it
// cannot undo another such rewrite. Drafts last for one visit.

// drafted marks a Value that is an index into Combiner.drafts. Only the methods in this file, such as
// node and args, understand one.
const drafted ir.Value = 1 << 31

// step is a drafted instruction.
type step struct {
	node    ir.Node
	args    [3]ir.Value
	numArgs int
	real    ir.Value // an instruction that computes it already, or since it was made
	priced  bool
}

// release counts the uses that an instruction would keep.
type release struct {
	v    ir.Value
	uses int
}

// Limits that keep the cost of a draft constant.
const (
	maxReleases = 48
	maxSiblings = 8 // the users of an operand that are searched for an equal instruction
)

func (c *Combiner) node(v ir.Value) *ir.Node {
	if v&drafted != 0 {
		return &c.drafts[v&^drafted].node
	}
	return c.Node(v)
}

func (c *Combiner) args(v ir.Value) []ir.Value {
	if v&drafted != 0 {
		d := &c.drafts[v&^drafted]
		return d.args[:d.numArgs]
	}
	return c.Args(v)
}

func (c *Combiner) typeOf(v ir.Value) ir.Type { return c.node(v).Type }

// number returns the bits of an integer constant or splat of at most 64 bits.
func (c *Combiner) number(v ir.Value) (uint64, bool) {
	n := c.node(v)
	return n.Aux, n.Op == ir.OpConst && isNarrow(n.Type)
}

// is reports whether v is a small integer, or a splat of it.
func (c *Combiner) is(v ir.Value, x int64) bool {
	if x == -1 {
		return v&drafted == 0 && analysis.IsAllOnes(c.Func, v)
	}
	return c.node(v).Op == ir.OpConst && c.node(v).Aux == uint64(x)
}

// firstArg returns NoValue for a value that has no arguments.
func (c *Combiner) firstArg(v ir.Value) ir.Value {
	if len(c.Args(v)) == 0 {
		return ir.NoValue
	}
	return c.Arg(v, 0)
}

// isNarrow reports whether the lanes of t are integers that fit a uint64.
func isNarrow(t ir.Type) bool { return t.IsInt() && t.Bits() <= 64 }

// isNumbers reports whether v is a constant that arithmetic folds.
func (c *Combiner) isNumbers(v ir.Value) bool {
	op := c.node(v).Op
	return op >= ir.OpConst && op <= ir.OpPoison || op == ir.OpAggregate
}

// plan drafts an instruction, unless its operands are numbers.
func (c *Combiner) plan(op ir.Op, flags ir.Flags, t ir.Type, aux uint64, args ...ir.Value) ir.Value {
	d := step{node: ir.Node{Op: op, Flags: flags, Type: t, Aux: aux}, numArgs: len(args)}
	copy(d.args[:], args)
	if algebra.WorksByLane(op) && !slices.ContainsFunc(args, func(v ir.Value) bool { return !c.isNumbers(v) }) {
		if folded := algebra.Fold(&c.Engine, d.node, args...); folded != ir.NoValue {
			return folded
		}
	}
	c.drafts = append(c.drafts, d)
	return drafted | ir.Value(len(c.drafts)-1)
}

// planBinary drafts an operation on integers without flags, unless it would do nothing.
func (c *Combiner) planBinary(op ir.Op, x, y ir.Value) ir.Value {
	if op.IsCommutative() && c.isNumbers(x) {
		x, y = y, x
	}
	switch {
	case c.is(y, 0) && (op == ir.OpAdd || op == ir.OpSub || op.IsShift() || op == ir.OpOr || op == ir.OpXor),
		c.is(y, 1) && op == ir.OpMul, c.is(y, -1) && op == ir.OpAnd:
		return x
	case c.is(y, 0) && (op == ir.OpAnd || op == ir.OpMul), c.is(y, -1) && op == ir.OpOr:
		return y
	case op == ir.OpSub && c.is(x, -1):
		return c.planBinary(ir.OpXor, y, x)
	case op == ir.OpSub && c.isNumbers(y) && !c.isNumbers(x):
		return c.planBinary(ir.OpAdd, x, c.planBinary(ir.OpSub, c.Zero(c.typeOf(y)), y))
	}
	return c.plan(op, 0, c.typeOf(x), 0, x, y)
}

func (c *Combiner) planWith(op ir.Op, x ir.Value, k uint64) ir.Value {
	return c.planBinary(op, x, c.Const(c.typeOf(x), k))
}

func (c *Combiner) planNot(x ir.Value) ir.Value {
	if n := c.node(x); x&drafted != 0 && n.Op == ir.OpICmp {
		return c.plan(n.Op, 0, n.Type, uint64(n.Pred().Inverse()), c.args(x)...)
	}
	return c.planBinary(ir.OpXor, x, c.SignedConst(c.typeOf(x), -1))
}

func (c *Combiner) planNeg(x ir.Value) ir.Value {
	return c.planBinary(ir.OpSub, c.Zero(c.typeOf(x)), x)
}

// planResize drafts a trunc, or the given extension.
func (c *Combiner) planResize(ext ir.Op, x ir.Value, t ir.Type) ir.Value {
	switch from := c.typeOf(x); {
	case from == t:
		return x
	case from.Bits() > t.Bits():
		ext = ir.OpTrunc
	}
	return c.plan(ext, 0, t, 0, x)
}

func (c *Combiner) planCompare(p ir.Pred, x, y ir.Value) ir.Value {
	t := c.typeOf(x)
	switch {
	case c.isNumbers(x) && !c.isNumbers(y):
		return c.planCompare(p.Swapped(), y, x)
	case t.Elem() != ir.I1 || !p.IsEquality() || c.node(y).Op != ir.OpConst:
		return c.plan(ir.OpICmp, 0, t.WithElem(ir.I1), uint64(p), x, y)
	case c.is(y, 0) == (p == ir.NE):
		return x
	}
	return c.planNot(x)
}

func (c *Combiner) planSelect(condition, then, otherwise ir.Value) ir.Value {
	t := c.typeOf(then)
	switch {
	case then == otherwise || c.is(condition, 1):
		return then
	case c.is(condition, 0):
		return otherwise
	case !t.IsInt() || c.typeOf(condition).IsVector() != t.IsVector():
	case c.is(then, 0) && (c.is(otherwise, 1) || c.is(otherwise, -1)):
		return c.planSelect(c.planNot(condition), otherwise, then)
	case !c.is(otherwise, 0):
	case c.is(then, 1):
		return c.planResize(ir.OpZExt, condition, t)
	case c.is(then, -1):
		return c.planResize(ir.OpSExt, condition, t)
	}
	return c.plan(ir.OpSelect, 0, t, 0, condition, then, otherwise)
}

// gain returns how many instructions would be saved if result took the place of the node being visited.
func (c *Combiner) gain(result ir.Value) int {
	const none = -1 << 20
	if result == ir.NoValue {
		return none
	}
	for i := range c.drafts {
		c.drafts[i].priced = false
	}
	c.kept = c.kept[:0]
	if cost := c.price(result); !slices.Contains(c.kept, c.root) {
		return c.freed(c.kept...) - cost
	}
	return none
}

// price counts the instructions that v needs, and lists in c.kept those that exist.
func (c *Combiner) price(v ir.Value) (cost int) {
	if v&drafted == 0 {
		c.kept = append(c.kept, v)
		return 0
	}
	d := &c.drafts[v&^drafted]
	if d.priced {
		return 0
	}
	args := d.args
	for i, arg := range args[:d.numArgs] {
		cost += c.price(arg)
		if arg&drafted != 0 {
			args[i] = c.drafts[arg&^drafted].real
		}
	}
	if d.priced, d.real = true, c.existing(&d.node, args[:d.numArgs]); d.real != ir.NoValue {
		c.kept = append(c.kept, d.real)
		return cost
	}
	return cost + 1
}

// existing finds an instruction like n on args that is the node being visited or plainly dominates it.
func (c *Combiner) existing(n *ir.Node, args []ir.Value) ir.Value {
	if c.computes(c.root, n, args) {
		return c.root
	}
	return c.earlier(n, args)
}

func (c *Combiner) computes(v ir.Value, n *ir.Node, args []ir.Value) bool {
	o, has := c.Node(v), c.Args(v)
	return o.Op == n.Op && o.Type == n.Type && (o.Aux == n.Aux || n.Op.HasIndices() && slices.Equal(c.IndicesAt(o.Aux), c.IndicesAt(n.Aux))) &&
		(slices.Equal(has, args) || n.Op.IsCommutative() && len(args) == 2 && has[0] == args[1] && has[1] == args[0])
}

// earlier finds an instruction like n on args that plainly dominates the node being visited.
func (c *Combiner) earlier(n *ir.Node, args []ir.Value) ir.Value {
	i := slices.IndexFunc(args, func(v ir.Value) bool { return !c.IsConstant(v) })
	if i < 0 || slices.Contains(args, ir.NoValue) {
		return ir.NoValue
	}
	budget := maxSiblings
	for other := range c.Uses(args[i]) {
		if budget--; budget < 0 {
			break
		}
		if block := c.Node(other).Block; other != c.root && c.computes(other, n, args) &&
			(block == c.At && c.Precedes(other, c.root) || block != c.At && (block == c.Node(args[i]).Block || block == c.Entry())) {
			return other
		}
	}
	return ir.NoValue
}

// freed counts the node being visited and the instructions that only it needs, other than those kept.
func (c *Combiner) freed(kept ...ir.Value) int {
	c.releases, c.dead = c.releases[:0], append(c.dead[:0], c.root)
	for i := 0; i < len(c.dead); i++ {
		for _, v := range c.Args(c.dead[i]) {
			if n := c.Node(v); n.Op < ir.OpAdd || n.Block == ir.NoBlock || n.Op == ir.OpPhi || !n.Op.IsPure() || slices.Contains(kept, v) {
				continue
			}
			at := slices.IndexFunc(c.releases, func(r release) bool { return r.v == v })
			if at < 0 {
				if at = len(c.releases); at == maxReleases {
					return len(c.dead)
				}
				c.releases = append(c.releases, release{v, c.NumUses(v)})
			}
			if c.releases[at].uses--; c.releases[at].uses == 0 {
				c.dead = append(c.dead, v)
			}
		}
	}
	return len(c.dead)
}

// fireIfShorter makes result and returns it, if that saves an instruction.
func (c *Combiner) fireIfShorter(name rewrite.Name, result ir.Value) ir.Value {
	return c.fireIfGains(name, result, 1)
}

// fireIfGains is like fireIfShorter for another least gain. With 0, the caller must know that the new form is final.
func (c *Combiner) fireIfGains(name rewrite.Name, result ir.Value, least int) ir.Value {
	if c.gain(result) < least || !c.Fire(name) {
		return ir.NoValue
	}
	return c.carryOut(result)
}

// carryOut makes a draft that has just been priced.
func (c *Combiner) carryOut(v ir.Value) ir.Value {
	if v&drafted == 0 {
		return v
	}
	d := &c.drafts[v&^drafted]
	args := d.args
	for i, arg := range args[:d.numArgs] {
		args[i] = c.carryOut(arg)
	}
	if d.real == ir.NoValue {
		d.real = c.Make(d.node.Op, d.node.Flags, d.node.Type, d.node.Aux, args[:d.numArgs]...)
	}
	c.Node(d.real).Flags &= d.node.Flags
	return d.real
}

// mergeTwin finds an equal instruction that plainly dominates v.
func (c *Combiner) mergeTwin(v ir.Value) ir.Value {
	n, args := c.Node(v), c.Args(v)
	if n.Op == ir.OpPhi || n.Op == ir.OpAlloca || !c.Thorough && !c.Touched(v) || c.HasOneUse(args[0]) {
		return ir.NoValue
	}
	if twin := c.earlier(n, args); twin != ir.NoValue && c.Fire("merge-duplicate") {
		c.Merge(twin, v)
		return twin
	}
	return ir.NoValue
}

// fireIf returns result, if the condition holds and the rewrite may fire.
func (c *Combiner) fireIf(name rewrite.Name, condition bool, result ir.Value) ir.Value {
	if condition && c.Fire(name) {
		return result
	}
	return ir.NoValue
}
