package edit

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// CanCopy reports whether a function may hold a second copy of v.
func CanCopy(f *ir.Func, v ir.Value) bool {
	switch op := f.Op(v); op {
	case ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
		return !f.Call(v).Has(ir.AttrConvergent|ir.AttrNoDuplicate|ir.AttrReturnsTwice) && f.Type(v) != ir.Token
	case ir.OpAlloca, ir.OpIndirectBr, ir.OpCallBr, ir.OpCatchSwitch, ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchRet, ir.OpCleanupRet:
		return false
	}
	return true
}

// Copier copies instructions and blocks, within a function or from a callee, with their origins, facts and
// debug records. It folds what becomes constant, and follows only the edges that are left open.
// Its zero value is ready.
type Copier struct {
	to, from *ir.Func

	values    []ir.Value    // by from's Value
	blocks    []blockCopy   // by from's Block
	instances []ir.Instance // by from's Instance
	mapped    []ir.Value    // the entries of values that are in use
	marked    []ir.Block    // likewise of blocks
	renewed   []ir.Instance // likewise of instances

	queue []ir.Block // of from; a block's dominators are reached before it
	edges []ir.Edge  // of from, in the order of their copies
	args  []ir.Value

	inlining
	repairs
	families
}

type blockCopy struct {
	copy     ir.Block
	inRegion bool
}

// Start begins a copy within f, and forgets the last.
func (c *Copier) Start(f *ir.Func) { c.start(f, f) }

func (c *Copier) start(to, from *ir.Func) {
	for _, v := range c.mapped {
		c.values[v] = ir.NoValue
	}
	for _, b := range c.marked {
		c.blocks[b] = blockCopy{}
	}
	for _, i := range c.renewed {
		c.instances[i] = 0
	}
	c.to, c.from, c.mapped, c.marked, c.renewed = to, from, c.mapped[:0], c.marked[:0], c.renewed[:0]
	c.values, c.blocks = ir.Extended(c.values, from.NumValues()), ir.Extended(c.blocks, from.NumBlocks())
	c.instances, c.edges = ir.Extended(c.instances, from.NumInstances()), c.edges[:0]
}

// Map says what stands for a value in the copy.
func (c *Copier) Map(original, v ir.Value) {
	c.values[original], c.mapped = v, append(c.mapped, original)
}

// Value returns what stands for a value in the copy: itself, if it was neither copied nor mapped.
func (c *Copier) Value(v ir.Value) ir.Value {
	if int(v) < len(c.values) && c.values[v] != ir.NoValue {
		return c.values[v]
	}
	if c.from != c.to {
		c.Map(v, c.to.Import(c.from, v))
		return c.values[v]
	}
	return v
}

// Block returns the copy of a block, or NoBlock if no edge that was left open leads to it.
func (c *Copier) Block(b ir.Block) ir.Block { return c.blocks[b].copy }

// Instr copies one instruction that is not a terminator, and returns what stands for it. A phi gets no arguments.
func (c *Copier) Instr(b *ir.Builder, v ir.Value) ir.Value {
	c.copyRecords(b, v)
	return c.emit(b, v, c.argsOf(v))
}

func (c *Copier) argsOf(v ir.Value) []ir.Value {
	c.args = c.args[:0]
	if c.from.Op(v) != ir.OpPhi {
		for _, arg := range c.from.Args(v) {
			c.args = append(c.args, c.valueIn(c.from.Node(v).Block, arg))
		}
	}
	return c.args
}

func (c *Copier) emit(b *ir.Builder, v ir.Value, args []ir.Value) ir.Value {
	n := *c.from.Node(v)
	if folded := Fold(c.to, &n, args); folded != ir.NoValue && (c.from != c.to || c.to.IsConstant(folded)) {
		c.Map(v, folded)
		return folded
	}
	if c.from == c.to && c.from.IntrinsicOf(v) == ir.ScopeDecl {
		if instance := c.from.Facts(v).Instance; instance != 0 {
			c.from.SetInstanceStart(instance, ir.NoValue) // it now starts in two places
		}
		return ir.NoValue
	}
	b.Origin = c.originOf(n.Origin)
	copied := b.Emit(n.Op, n.Type, c.to.ImportAux(c.from, v), args...)
	c.to.Node(copied).Flags = n.Flags
	c.to.SetName(copied, c.from.Name(v))
	if c.from.HasFacts(v) {
		c.copyFacts(copied, v)
	}
	c.Map(v, copied)
	return copied
}

func (c *Copier) copyFacts(copied, v ir.Value) {
	facts := *c.from.Facts(v)
	hasScopes := facts.Instance != 0 || facts.Scopes != 0 || facts.NoAlias != 0
	if c.from == c.to && (facts.Instance == 0 || c.from.InstanceStart(facts.Instance) != ir.NoValue) {
		c.to.CopyFacts(copied, v)
		return
	}
	if hasScopes {
		facts.Instance = c.renew(facts.Instance)
		if old := c.from.Facts(v).Instance; old != 0 && c.from.InstanceStart(old) == v {
			c.to.SetInstanceStart(facts.Instance, copied)
		}
	}
	c.to.SetFacts(copied, facts)
}

// renew returns the instance that the copy has in place of another.
func (c *Copier) renew(instance ir.Instance) ir.Instance {
	if c.instances[instance] == 0 {
		c.instances[instance], c.renewed = c.to.NewInstance(ir.NoValue), append(c.renewed, instance)
	}
	return c.instances[instance]
}

func (c *Copier) copyRecords(b *ir.Builder, v ir.Value) {
	if !c.from.HasRecords() || c.from != c.to && !c.keepsRecords {
		return
	}
	valueOf := func(x ir.Value) ir.Value {
		if c.from != c.to && !c.from.IsConstant(x) {
			return c.values[x]
		}
		return c.Value(x)
	}
	for record := range c.from.Records(v) {
		r := c.to.ImportRecord(c.from, *record, valueOf)
		r.Origin = c.originOf(r.Origin)
		c.to.AddRecord(r, b.At, b.Before)
	}
}

// BackEdges says where the copies of edges that lead back to the first block of a region go.
type BackEdges uint8

// The choices.
const (
	ToOriginal BackEdges = iota // the copy is one trip round a loop
	ToCopy                      // it is another loop
)

// Region copies some blocks, of which the first dominates the rest, and returns the copy of the first.
// Edges out of the region get their phi arguments. Values that are used beyond those await [Copier.Repair].
//
// With ToOriginal, map each phi of the first block beforehand, and then lead exactly one edge to the copy.
// With ToCopy, map none of them, and lead edges to the copy with [Copier.Enter].
func (c *Copier) Region(region []ir.Block, back BackEdges) ir.Block {
	f, first := c.to, region[0]
	c.settled = first
	for _, b := range region {
		c.blocks[b].inRegion, c.marked = true, append(c.marked, b)
		if int(b) < len(c.inBlock) && c.inBlock[b] != 0 {
			c.settled = ir.NoBlock
		}
	}
	c.blocks[first].inRegion = back == ToCopy
	c.blocks[first].copy = f.AppendBlock()
	c.copyFrom(first)
	c.blocks[first].inRegion = true
	c.noteDefinitions()
	if f.HasRecords() {
		c.noteFamilies()
	}
	return c.blocks[first].copy
}

// Enter gives the phis of a copied block the arguments for an edge that was just added to it: those
// that the original has for its pred-th edge.
func (c *Copier) Enter(original ir.Block, pred int) {
	for phi := range c.to.Phis(original) {
		c.to.AppendArg(c.values[phi], c.to.Arg(phi, pred))
	}
}

// ForEdge gives one edge into a region a copy of its own, and returns the copy of the first block.
func (c *Copier) ForEdge(f *ir.Func, region []ir.Block, pred int) ir.Block {
	c.Start(f)
	for phi := range f.Phis(region[0]) {
		c.Map(phi, f.Arg(phi, pred))
	}
	in, copied := f.Block(region[0]).Preds[pred], c.Region(region, ToOriginal)
	f.RedirectEdge(in.Block, int(in.Index), copied)
	return copied
}

// copyFrom copies what can be reached from a block, whose copy exists.
func (c *Copier) copyFrom(first ir.Block) {
	c.queue = append(c.queue[:0], first)
	for i := 0; i < len(c.queue); i++ {
		c.copyBlock(c.queue[i])
	}
	for _, e := range c.edges {
		isInside := c.from != c.to || c.blocks[e.Block].inRegion
		for phi := range c.from.Phis(e.Block) {
			if arg := c.valueIn(c.from.Block(e.Block).Preds[e.Index].Block, c.from.Arg(phi, int(e.Index))); isInside {
				c.to.AppendArg(c.values[phi], arg)
			} else {
				c.to.AppendArg(phi, arg)
			}
		}
	}
}

func (c *Copier) copyBlock(original ir.Block) {
	from, b := c.from, ir.Builder{Func: c.to, At: c.blocks[original].copy}
	if from != c.to && c.after == ir.NoBlock {
		b.Before = c.site
	}
	if name := from.Block(original).Name; name != "" && c.to.Block(b.At).First == ir.NoValue {
		c.to.Block(b.At).Name = name
	}
	last := from.Terminator(original)
	for v := from.Block(original).First; v != last; v = from.Next(v) {
		switch seed := c.values[v]; {
		case from.Op(v) == ir.OpAlloca:
			c.copyRecords(&b, v)
			entry := AtEntry(c.to)
			c.emit(&entry, v, c.argsOf(v))
		case seed == ir.NoValue:
			c.Instr(&b, v)
		case from.Op(v) == ir.OpPhi && !from.IsConstant(seed):
			// Through a phi, the seed stays a use on the way in, whatever the copy goes on to define.
			c.emit(&b, v, append(c.args[:0], seed))
		default:
			c.copyRecords(&b, v)
		}
	}
	c.copyRecords(&b, last)
	c.copyTerminator(&b, last)
}

func (c *Copier) copyTerminator(b *ir.Builder, last ir.Value) {
	op, args, succs := c.from.Op(last), c.argsOf(last), c.from.Block(c.from.Node(last).Block).Succs
	b.Origin = c.originOf(c.from.Node(last).Origin)
	if op == ir.OpRet && c.from != c.to {
		c.copyReturn(b, args)
		return
	}
	if IsConditional(op) {
		if taken, ok := TakenEdge(c.to, op, args[1:], args[0]); ok {
			b.Emit(ir.OpBr, ir.Void, 0)
			c.copyEdge(b.At, ir.Edge{Block: succs[taken].Block, Index: succs[taken].Index})
			return
		}
	}
	c.emit(b, last, args)
	for _, e := range succs {
		c.copyEdge(b.At, e)
	}
}

func (c *Copier) copyEdge(source ir.Block, e ir.Edge) {
	target := e.Block
	if entry := &c.blocks[target]; entry.inRegion || c.from != c.to {
		if entry.copy == ir.NoBlock {
			entry.copy, c.queue, c.marked = c.to.AppendBlock(), append(c.queue, target), append(c.marked, target)
		}
		target = entry.copy
	}
	c.to.AddEdge(source, target)
	succs := c.to.Block(source).Succs
	succs[len(succs)-1].Weight = e.Weight
	c.edges = append(c.edges, e)
}

// Copied lists the original blocks that the last copy reached, each after its dominators.
func (c *Copier) Copied() []ir.Block { return slices.Clip(c.queue) }
