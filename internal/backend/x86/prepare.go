package x86

import (
	"math/bits"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// prepare gives the DAG the shapes that x86's instructions cover best. The combiner would undo
// several of them, so they come after it.
func (g *generator) prepare() {
	for _, b := range g.Order {
		g.questions = g.questions[:0]
		for v := g.Terminator(b); v != ir.NoValue; v = g.Prev(v) {
			switch g.Op(v) {
			case ir.OpMul:
				g.exposeScale(v)
			case ir.OpSExt:
				g.extendSharedLoad(v)
			case ir.OpTrunc:
				g.narrowArithmetic(v)
			case ir.OpAnd:
				g.narrowMasked(v)
			case ir.OpSelect:
				if g.Type(v) == ir.I1 {
					g.questions = append(g.questions, v)
				} else if !g.branchForBest(v) {
					g.splitSelect(v)
				}
			case ir.OpICmp:
				g.questions = append(g.questions, v)
			case ir.OpCondBr:
				g.retestInMemory(v)
			case ir.OpRet:
				g.narrowResult(v)
			}
		}
		if g.keepsFlags() {
			g.chainCarries()
		}
	}
}

func (g *generator) allows(name rewrite.Name, v ir.Value) bool {
	return g.control.Allow(name, &g.Func, v)
}

// x * 24  =>  (x * 3) << 3, whose shift an address absorbs.
func (g *generator) exposeScale(v ir.Value) {
	t := g.Type(v)
	factor, ok := g.ConstBits(g.Arg(v, 1))
	shift := bits.TrailingZeros64(factor)
	if ok && isGeneral(t) && shift >= 1 && shift <= 3 && isLeaFactor(factor>>shift) && g.Op(g.FirstUser(v)) == ir.OpAdd && g.allows("expose-scale", v) {
		b := g.BuilderBefore(v)
		g.Define(v, ir.OpShl, 0, b.Apply(ir.OpMul, g.Arg(v, 0), g.Const(t, factor>>shift)), g.Const(t, uint64(shift)))
	}
}

// sext(load), where the load has other users  =>  a load that extends, which they truncate for free.
func (g *generator) extendSharedLoad(v ir.Value) {
	load := g.Arg(v, 0)
	n := *g.Node(load)
	if n.Op != ir.OpLoad || n.Type != ir.I32 || g.NumUses(load) > maxUsersExamined || n.Block != g.Node(v).Block ||
		n.Mem().Size() < 4 && !n.Mem().Has(ir.MemSigned) || !g.allows("extend-shared-load", v) {
		return
	}
	b := g.BuilderBefore(load)
	wide := b.Emit(ir.OpLoad, ir.I64, uint64(n.Mem()|ir.MemSigned), g.Arg(load, 0))
	g.ReplaceUses(v, wide)
	g.SetArg(v, 0, g.Zero(ir.I32))
	g.Define(load, ir.OpTrunc, 0, wide)
}

// isNarrowable reports whether v is an operation on i64 whose low half needs only its arguments' low halves.
func (g *generator) isNarrowable(v ir.Value) bool {
	switch n := g.Node(v); {
	case n.Type != ir.I64 || !g.HasOneUse(v):
		return false
	case n.Op == ir.OpShl:
		amount, ok := g.ConstBits(g.Arg(v, 1))
		return ok && amount < 32
	default:
		return n.Op == ir.OpAdd || n.Op == ir.OpSub || n.Op == ir.OpMul && g.Op(g.Arg(v, 1)) == ir.OpConst || n.Op.IsLogic()
	}
}

// lowHalf returns the i64 x as an i32, for a use in the node before which b builds.
func (g *generator) lowHalf(b *ir.Builder, x ir.Value) ir.Value {
	switch n := g.Node(x); {
	case n.Op == ir.OpConst:
		return g.Const(ir.I32, n.Aux)
	case (n.Op == ir.OpZExt || n.Op == ir.OpSExt) && g.Type(g.Arg(x, 0)) == ir.I32 && g.HasOneUse(x):
		narrow := g.Arg(x, 0)
		g.SetArg(x, 0, g.Zero(ir.I32))
		return narrow
	case n.Op == ir.OpLoad && g.HasOneUse(x) && n.Mem().IsSimple():
		n.Type, n.Aux = ir.I32, uint64(n.Mem().WithSize(min(n.Mem().Size(), 4)))
		return x
	}
	return b.Emit(ir.OpTrunc, ir.I32, 0, x)
}

// narrow makes v, an operation on i64 that has one use, one on i32.
func (g *generator) narrow(v ir.Value) {
	b := g.BuilderBefore(v)
	x, y := g.lowHalf(&b, g.Arg(v, 0)), g.lowHalf(&b, g.Arg(v, 1))
	g.SetArgs(v, x, y)
	n := g.Node(v)
	n.Type, n.Flags = ir.I32, n.Flags&ir.Disjoint
}

// trunc(x + y)  =>  trunc x + trunc y, which needs no REX prefix and clears the high half.
func (g *generator) narrowArithmetic(v ir.Value) {
	if x := g.Arg(v, 0); g.Type(v) == ir.I32 && g.isNarrowable(x) && g.allows("narrow-arithmetic", v) {
		g.narrow(x)
		g.SetArg(v, 0, g.Zero(ir.I64))
		g.ReplaceUses(v, x)
	}
}

// (x + y) & 0xffffffff  =>  zext(trunc x + trunc y)
// (x + 208) & 0xff      =>  (x - 48) & 0xff, whose immediate is shorter.
func (g *generator) narrowMasked(v ir.Value) {
	x := g.Arg(v, 0)
	switch mask, ok := g.ConstInt(g.Arg(v, 1)); {
	case !ok || !g.HasOneUse(x) || !isGeneral(g.Type(v)):
	case mask == 0xffffffff && g.isNarrowable(x) && g.allows("narrow-arithmetic", v):
		g.narrow(x)
		g.Define(v, ir.OpZExt, 0, x)
	case (mask == 0xff || mask == 0xffff) && g.Op(x) == ir.OpAdd && g.Op(g.Arg(x, 1)) == ir.OpConst:
		c := ir.SignExtend(g.Node(g.Arg(x, 1)).Aux, bits.Len64(uint64(mask)))
		if short := g.SignedConst(g.Type(x), c); short != g.Arg(x, 1) && g.allows("shorten-addend", v) {
			g.SetArg(x, 1, short)
		}
	}
}

// ret zext(x)  =>  ret x, where the caller reads no more than x has.
func (g *generator) narrowResult(ret ir.Value) {
	if w := g.resultWidth(); w < w32 && len(g.Args(ret)) == 1 {
		if x := g.lowBytes(g.Arg(ret, 0), w); x != g.Arg(ret, 0) && g.Type(x) == ir.I32 && g.allows("narrow-result", ret) {
			g.redefine(ret, ir.OpRet, 0, x)
		}
	}
}

// c && d ? x : y  =>  c ? (d ? x : y) : y, since a cmov is cheaper than putting a flag in a register.
func (g *generator) splitSelect(v ir.Value) {
	both, x, y := g.Arg(v, 0), g.Arg(v, 1), g.Arg(v, 2)
	op := g.Op(both)
	if op != ir.OpAnd && op != ir.OpOr || !isGeneral(g.Type(v)) || !g.HasOneUse(both) {
		return
	}
	c, d := g.Arg(both, 0), g.Arg(both, 1)
	if g.Op(c) != ir.OpICmp || g.Op(d) != ir.OpICmp || !g.allows("split-select", v) {
		return
	}
	b := g.BuilderBefore(v)
	if op == ir.OpAnd {
		g.SetArgs(v, c, b.Select(d, x, y), y)
	} else {
		g.SetArgs(v, c, x, b.Select(d, x, y))
	}
	g.Erase(both)
}

// *p = x = *p - 1; if (x == 0)  =>  *p -= 1; if (*p == 0)
// The subtraction then works on memory, and the comparison is dropped.
func (g *generator) retestInMemory(branch ir.Value) {
	test := g.Arg(branch, 0)
	if g.Op(test) != ir.OpICmp || !g.HasOneUse(test) || !g.Node(test).Pred().IsEquality() || g.Op(g.Arg(test, 1)) != ir.OpConst {
		return
	}
	store := g.Prev(branch)
	for store == test || store == g.Arg(test, 0) && g.Op(store) == ir.OpAnd {
		store = g.Prev(store)
	}
	if g.Op(store) != ir.OpStore || !g.Node(store).Mem().IsSimple() {
		return
	}
	mem, x := g.Node(store).Mem(), g.Arg(store, 0)
	t, stored := g.Type(x), ir.LowBits(8*mem.Size())
	if op := g.Op(x); op != ir.OpAdd && op != ir.OpSub && !op.IsLogic() || !isGeneral(t) {
		return
	}
	old, tested, against := g.Arg(x, 0), g.Arg(test, 0), g.Node(g.Arg(test, 1)).Aux
	mask, masked := ir.NoValue, stored == t.Mask()
	if !masked && g.Op(tested) == ir.OpAnd && g.HasOneUse(tested) && g.isConst(g.Arg(tested, 1), int64(stored)) {
		mask, masked, tested = tested, true, g.Arg(tested, 0)
	}
	if g.Op(old) != ir.OpLoad || g.Arg(old, 0) != g.Arg(store, 1) || g.Node(old).Block != g.Node(store).Block || g.NumUses(old)+g.NumUses(x) != 3 {
		return
	}
	step, isConstant := g.ConstBits(g.Arg(x, 1))
	if masked && (tested == x && against == 0 || tested == old && g.Op(x) == ir.OpAdd && isConstant && against == -step&stored) &&
		g.allows("retest-in-memory", branch) {
		b := g.BuilderBefore(branch)
		g.SetArgs(test, b.Emit(ir.OpLoad, t, uint64(mem), g.Arg(store, 1)), g.Zero(t))
		if mask != ir.NoValue {
			g.Erase(mask)
		}
		g.Unlink(test)
		g.Insert(test, b.At, branch)
	}
}
