package sdag

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/triple"
)

// Builder makes DAGs. Its zero value is ready, and it reuses its memory from one to the next.
type Builder struct {
	DAG
	// Control, if set, counts and disables the idioms.
	Control *rewrite.Control

	src       *ir.Func
	target    Target
	traits    Traits
	address   ir.Type // what stands for ptr
	optimize  bool
	floats    bool // there are registers for them
	maxGrowth int  // see checkGrowth
	masks     bool // vectors of i1 are held in vector registers

	out         ir.Builder // appends to the DAG
	dom         analysis.Dominators
	current     ir.Block   // the source block being translated
	heads       []ir.Block // by source block: the DAG block that it starts in, once something leads there
	homes       []ir.Block // by DAG block: the source block that it is the head of, if any
	vals        []val      // by source value
	parts       []ir.Value // what vals refer to
	known       []ir.Value // recent pure nodes, by hash
	recentMasks []uint64   // see Mask

	aggregates aggregateShapes
	handlers   handlers
	lifetimes  lifetimes
	switches   switchScratch
	operands   []ir.Value // the arguments of the call being made
	arguments  []val
	asmOutputs []asmOutput
	records    []*ir.Record // see placeRecords
	returnSlot ir.Value     // the hidden sret parameter, if any
}

// Build returns the DAG of f, which it may change. The result lasts until the next call.
func (b *Builder) Build(f *ir.Func, target Target, optimize bool) *DAG {
	b.src, b.target, b.traits, b.optimize = f, target, target.Traits(), optimize
	b.address = ir.Int(f.Module.BitsOf(ir.Ptr))
	mask := target.VectorRegister(ir.Vector(4, ir.I32))
	b.masks = mask != ir.Void && target.Legal(ir.OpMaskCmp, mask)

	b.floats, b.maxGrowth = target.Legal(ir.OpPhi, ir.Double), spareGrowth+growthPerValue*f.NumValues()

	b.keepBulkInMemory()
	b.expandControlFlow()
	b.reset()
	b.receiveParams()
	for _, block := range b.dom.RPO {
		if b.heads[block] != ir.NoBlock {
			b.translateBlock(block)
		}
	}
	b.translateStragglers()
	b.trimPhis()
	if b.Protected && b.traits.System.Flavor == triple.OpenBSD {
		panic(f.Errorf(0, "OpenBSD's stack protector is not supported; build with -fno-stack-protector"))
	}
	return &b.DAG
}

func (b *Builder) reset() {
	f := b.src
	b.Reset(f.Module, f.Global)
	b.ExpectBody(f.NumValues()+f.NumValues()/8, f.NumBlocks()+f.NumBlocks()/8)
	b.Sites, b.Scopes = append(b.Sites[:0], f.Sites...), append(b.Scopes, f.Scopes...)
	b.Slots, b.Pads, b.TypeInfos = b.Slots[:0], b.Pads[:0], b.TypeInfos[:0]
	b.Protected = f.Global.Attrs.Has(ir.AttrSSPReq)
	b.signatures, b.parts, b.homes = b.signatures[:0], b.parts[:0], b.homes[:0]
	b.asmOutputs, b.records = b.asmOutputs[:0], b.records[:0]
	b.recentMasks = b.recentMasks[:0]
	b.aggregates.reset()
	b.handlers.reset()

	b.dom.Compute(f)
	b.heads = ir.Cleared(b.heads, f.NumBlocks())
	b.vals = ir.Cleared(b.vals, f.NumValues())
	b.lifetimes.sharers = b.lifetimes.sharers[:0]
	if b.optimize {
		b.lifetimes.compute(f, b.dom.RPO)
		b.known = ir.Cleared(b.known, int(ir.AlignOfBytes(uint64(3*numInstrs(f)+256)).Bytes()))
	}
	b.out, b.current = ir.Builder{Func: &b.Func}, f.Entry()
	b.out.MoveToEnd(b.head(f.Entry()))
}

// translateStragglers translates the blocks that were reached only after their turn: those of an irreducible
// loop, where a constant branch has closed the usual way in. A block's dominators were reached before it.
func (b *Builder) translateStragglers() {
	for head := ir.Block(1); int(head) < b.NumBlocks(); head++ {
		if home := b.homes[head]; home != ir.NoBlock && !b.Op(b.Terminator(head)).IsTerminator() {
			b.translateBlock(home)
		}
	}
}

func (b *Builder) translateBlock(block ir.Block) {
	b.current = block
	b.out.MoveToEnd(b.heads[block])
	for v := b.src.FirstNonPhi(block); v != ir.NoValue; v = b.src.Next(v) {
		n := b.src.Node(v)
		b.out.Origin = n.Origin
		if b.src.HasRecords() {
			b.placeRecords(v)
		}
		switch {
		case n.Op.IsTerminator():
			b.terminate(v)
		case n.Op == ir.OpCall && b.tailCall(v):
			return
		case n.Op != ir.OpLandingPad && (!n.Op.IsPure() || b.src.NumUses(v) > 0):
			b.vals[v] = b.translate(v)
			b.checkGrowth()
		}
	}
}

// refuse stops compilation with an error at the instruction being translated.
func (b *Builder) refuse(format string, args ...any) {
	panic(b.src.Errorf(b.out.Origin, format, args...))
}

// Emit adds a node as it is, unless it folds or an equal one dominates this place.
func (b *Builder) Emit(o Operation) ir.Value {
	if folded := b.fold(&o); folded != ir.NoValue {
		return folded
	}
	args := o.Args[:]
	for args[len(args)-1] == ir.NoValue {
		args = args[:len(args)-1]
	}
	var slot *ir.Value
	if b.optimize {
		const golden = 0x9e3779b97f4a7c15
		hash := ((uint64(o.Args[0])<<32|uint64(o.Args[1]))*golden + o.Aux + uint64(o.Op)<<8 + uint64(o.Args[2])<<16) * golden
		slot = &b.known[hash>>32&uint64(len(b.known)-1)]
		if b.reusable(*slot, &o, args) {
			b.Node(*slot).Flags &= o.Flags
			return *slot
		}
	}
	v := b.out.Emit(o.Op, o.Type, o.Aux, args...)
	b.Node(v).Flags = o.Flags
	if slot != nil {
		*slot = v
	}
	return v
}

// reusable reports whether v computes o and may stand in for it here.
func (b *Builder) reusable(v ir.Value, o *Operation, args []ir.Value) bool {
	n := b.Node(v)
	if n.Op != o.Op || n.Type != o.Type || n.Aux != o.Aux || len(b.Args(v)) != len(args) {
		return false
	}
	for i, arg := range args {
		if b.Arg(v, i) != arg {
			return false
		}
	}
	if n.Block == b.out.At {
		return true
	}
	// A comparison or an offset is cheaper to repeat than to keep in a register.
	if o.Type == ir.I1 || o.Op == ir.OpAdd && b.IsConstant(args[1]) {
		return false
	}
	home := b.homes[n.Block]
	return home != ir.NoBlock && b.dom.Dominates(home, b.current)
}

// node adds a node that every target selects.
func (b *Builder) node(op ir.Op, t ir.Type, aux uint64, args ...ir.Value) ir.Value {
	o := Operation{Op: op, Type: t, Aux: aux}
	copy(o.Args[:], args)
	return b.Emit(o)
}

// Legalize adds nodes that compute o, expanding it if need be. Its operations and types are the
// IR's, not the DAG's: a vector cast keeps the number of lanes, and OpMaskCmp stands for a
// comparison and the sign extension of its result.
func (b *Builder) Legalize(o Operation) ir.Value {
	general := operation{op: o.Op, flags: o.Flags, typ: o.Type, aux: o.Aux}
	for i, arg := range o.Args {
		if arg != ir.NoValue {
			general.args[i] = b.hold(arg)
		}
	}
	switch {
	case o.Op == ir.OpMaskCmp:
		return b.only(b.cast(ir.OpSExt, b.compare(ir.Pred(o.Aux), general.args[0], general.args[1]), o.Type))
	case o.Op == ir.OpBitcast || o.Op >= ir.OpExtractElement && o.Op <= ir.OpShuffle,
		o.Op == ir.OpSplat || o.Op == ir.OpBlend || o.Op == ir.OpResize || o.Op >= ir.FirstTargetOp:
		return b.Emit(o)
	}
	return b.only(b.legalize(&general))
}

// Apply is Legalize for an operation without flags.
func (b *Builder) Apply(op ir.Op, t ir.Type, aux uint64, args ...ir.Value) ir.Value {
	o := Operation{Op: op, Type: t, Aux: aux}
	copy(o.Args[:], args)
	return b.Legalize(o)
}
