package verify

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

func (v *Verifier) instruction(x ir.Value) {
	f := v.f
	n, args := f.Node(x), f.Args(x)
	switch op := n.Op; {
	case op >= ir.OpResult:
		v.fail("%s is allowed only in a DAG", op)
	case op == ir.OpAlloca:
		t, _ := n.Allocated()
		v.sized(t)
		v.require(isScalarInt(f.Type(args[0])), "the number of elements of an alloca must be an integer")
	case op < ir.OpLoad:
		v.operation(n, args)
	case op <= ir.OpCmpXchg:
		v.access(n, args)
	case op == ir.OpFence:
		v.require(n.Mem().Ordering() >= ir.Acquire, "a fence must be acquire, release, acq_rel or seq_cst")
	case op == ir.OpVAArg:
		v.require(isScalarPtr(f.Type(args[0])), "va_arg takes a pointer to the list")
	case op.IsCall():
		v.call(x)
	case op == ir.OpLandingPad || op == ir.OpCatchPad || op == ir.OpCleanupPad:
		v.pad(x)
	}
	if n.Op.IsTerminator() {
		v.terminator(x)
	}
}

func (c *checker) access(n *ir.Node, args []ir.Value) {
	f, mem := c.f, n.Mem()
	address, t := args[0], n.Type
	switch n.Op {
	case ir.OpStore:
		address, t = args[1], f.Type(args[0])
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		t = f.Type(args[1])
	}
	if got := f.Type(address); !isScalarPtr(got) {
		c.fail("the address of a %s must be a pointer, not %s", n.Op, c.show(got))
	}
	c.sized(t)
	ordering := mem.Ordering()
	if ordering == ir.NotAtomic {
		return
	}
	bits := c.module.BitsOf(t) * t.Lanes()
	allowed := bits >= 8 && bits&(bits-1) == 0 && !t.IsScalable()
	switch n.Op {
	case ir.OpLoad:
		c.require(ordering != ir.Release && ordering != ir.AcqRel, "a load cannot be release or acq_rel")
	case ir.OpStore:
		c.require(ordering != ir.Acquire && ordering != ir.AcqRel, "a store cannot be acquire or acq_rel")
	case ir.OpCmpXchg:
		failure := mem.FailureOrdering()
		c.require(ordering != ir.Unordered && failure != ir.Unordered, "cmpxchg cannot be unordered")
		c.require(failure != ir.Release && failure != ir.AcqRel, "a cmpxchg that fails cannot be release or acq_rel")
		c.require(f.Type(args[2]) == t, "the expected and new values of cmpxchg must have one type")
		allowed = allowed && (isScalarInt(t) || isScalarPtr(t))
	default:
		c.require(ordering != ir.Unordered, "atomicrmw cannot be unordered")
		if op := mem.RMW(); op >= ir.RMWFAdd && op <= ir.RMWFMinimum {
			allowed = allowed && t.IsFloat()
		} else {
			allowed = allowed && !t.IsVector() && (op == ir.RMWXchg || t.IsInt())
		}
	}
	if !allowed {
		c.fail("this atomic operation cannot be done on %s", c.show(t))
	}
}

func (v *Verifier) terminator(x ir.Value) {
	f := v.f
	n, args := f.Node(x), f.Args(x)
	switch n.Op {
	case ir.OpRet:
		got := ir.Void
		if len(args) > 0 {
			got = f.Type(args[0])
		}
		if f.Global != nil {
			if want := v.module.Types.Get(f.Global.Type).Elem; got != want {
				v.fail("this returns %s from a function that returns %s", v.show(got), v.show(want))
			}
		}
	case ir.OpCondBr:
		v.require(f.Type(args[0]) == ir.I1, "the condition of a branch must be an i1")
	case ir.OpSwitch:
		v.switchCases(n, args)
	case ir.OpIndirectBr:
		v.require(isScalarPtr(f.Type(args[0])), "indirectbr takes a pointer")
	case ir.OpResume:
		v.needPersonality(n.Op)
	case ir.OpCatchSwitch:
		v.pad(x)
	case ir.OpCatchRet:
		v.require(f.Op(args[0]) == ir.OpCatchPad, "catchret must leave a catchpad")
	case ir.OpCleanupRet:
		v.require(f.Op(args[0]) == ir.OpCleanupPad, "cleanupret must leave a cleanuppad")
	}
	if n.Op == ir.OpInvoke {
		op := f.Op(f.FirstNonPhi(f.Succ(n.Block, 1)))
		v.require(op == ir.OpLandingPad || op == ir.OpCleanupPad || op == ir.OpCatchSwitch,
			"the block that an invoke unwinds to must start with a landingpad")
	}
}

func (v *Verifier) switchCases(n *ir.Node, args []ir.Value) {
	f := v.f
	t := f.Type(args[0])
	v.uniform(n, args, t, isScalarInt(t), "an integer")
	for _, x := range args[1:] {
		v.require(f.Op(x) == ir.OpConst || f.Op(x) == ir.OpWideConst, "the cases of a switch must be numbers")
	}
	compare := func(x, y ir.Value) int {
		if f.Op(x) == ir.OpWideConst && f.Op(y) == ir.OpWideConst {
			return slices.Compare(f.Words(x), f.Words(y))
		}
		return cmp.Or(cmp.Compare(f.Op(x), f.Op(y)), cmp.Compare(x, y))
	}
	v.cases = append(v.cases[:0], args[1:]...)
	slices.SortFunc(v.cases, compare)
	for i := 1; i < len(v.cases); i++ {
		v.require(compare(v.cases[i-1], v.cases[i]) != 0, "this switch has two cases for one value")
	}
}

func (c *checker) needPersonality(op ir.Op) {
	if c.f.Global.Personality == ir.NoValue {
		c.fail("a function that holds a %s needs a personality", op)
	}
}

// pad checks an instruction that receives exceptions.
func (c *checker) pad(x ir.Value) {
	f := c.f
	n := f.Node(x)
	c.needPersonality(n.Op)
	if f.FirstNonPhi(n.Block) != x || n.Block == f.Entry() {
		c.fail("a %s must come first in its block, after any phis, and not in the entry block", n.Op)
	}
	switch n.Op {
	case ir.OpLandingPad:
		c.require(n.Aux != 0 || len(f.Args(x)) > 0, "a landingpad needs a clause, or 'cleanup'")
		for _, e := range f.Block(n.Block).Preds {
			c.require(f.Op(f.Terminator(e.Block)) == ir.OpInvoke && e.Index == 1, "only an invoke's unwind edge can lead to a landingpad")
		}
	case ir.OpCatchPad:
		c.require(f.Op(f.Arg(x, 0)) == ir.OpCatchSwitch, "a catchpad must be within a catchswitch")
	}
}
