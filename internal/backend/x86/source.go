package x86

import "github.com/gollc/gollc/internal/ir"

// These rewrites work on the source function, since legalising would hide what they look for.

// testPowersOfTwo rewrites the questions about a count of bits that need
// no count: whether it is at most one, or exactly one.
func (g *generator) testPowersOfTwo(f *ir.Func) {
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v) != ir.OpICmp || f.IsConstant(v) || f.Op(f.Arg(v, 0)) != ir.OpCtpop || !f.HasOneUse(f.Arg(v, 0)) {
			continue
		}
		pred, count := f.Node(v).Pred(), f.Arg(v, 0)
		c, ok := f.ConstBits(f.Arg(v, 1))
		if !ok || (pred != ir.ULT || c != 2) && (pred != ir.UGT && !pred.IsEquality() || c != 1) || !g.control.Allow("power-of-two-test", f, v) {
			continue
		}
		b, t := f.BuilderBefore(v), f.Type(count)
		x := b.Apply(ir.OpFreeze, f.Arg(count, 0))
		less := b.Apply(ir.OpAdd, x, f.SignedConst(t, -1))
		f.Node(v).Flags = 0
		if pred.IsEquality() {
			f.Define(v, ir.OpICmp, uint64(either(pred == ir.EQ, ir.UGT, ir.ULE)), b.Apply(ir.OpXor, x, less), less)
		} else {
			f.Define(v, ir.OpICmp, uint64(either(pred == ir.ULT, ir.EQ, ir.NE)), b.Apply(ir.OpAnd, x, less), f.Zero(t))
		}
		f.Erase(count)
	}
}

// rotateNarrowly keeps the rotations of bytes and words from being widened.
func (g *generator) rotateNarrowly(f *ir.Func) {
	for v := range ir.Value(f.NumValues()) {
		switch n := f.Node(v); {
		case n.Type != ir.I8 && n.Type != ir.I16:
		case (n.Op == ir.OpFShl || n.Op == ir.OpFShr) && f.Arg(v, 0) == f.Arg(v, 1) && g.control.Allow("narrow-rotate", f, v):
			f.Define(v, either(n.Op == ir.OpFShl, opRotateLeft, opRotateRight), uint64(n.Type.Bits()/8), f.Arg(v, 0), f.Arg(v, 2))
		case n.Op == ir.OpBSwap && g.control.Allow("narrow-rotate", f, v):
			f.Define(v, opRotateLeft, uint64(w16), f.Arg(v, 0), f.Const(n.Type, 8))
		}
	}
}

// testParities folds x to a byte for `ctpop(x) & 1`, which is then a flag.
func (g *generator) testParities(f *ir.Func) {
	for v := range ir.Value(f.NumValues()) {
		if op := f.Op(v); op != ir.OpAnd && op != ir.OpTrunc || f.IsConstant(v) {
			continue
		}
		t, count := f.Type(v), f.Arg(v, 0)
		if f.Op(count) != ir.OpCtpop || !f.HasOneUse(count) || t.IsVector() || f.Type(count).Bits() > 64 ||
			t != ir.I1 && (f.Op(v) != ir.OpAnd || f.Arg(v, 1) != f.Const(t, 1)) || f.Type(count) == ir.I1 || !g.control.Allow("parity", f, v) {
			continue
		}
		b, bits := f.BuilderBefore(v), f.Type(count).Bits()
		x := b.Cast(ir.OpZExt, b.Apply(ir.OpFreeze, f.Arg(count, 0)), either(bits > 32, ir.I64, either(bits == 8, ir.I8, ir.I32)))
		for half := 32; half >= 8; half /= 2 {
			if half < bits {
				x = b.Apply(ir.OpXor, x, b.Apply(ir.OpLShr, x, f.Const(f.Type(x), uint64(half))))
			}
		}
		f.ReplaceUses(v, b.Cast(ir.OpZExt, b.Emit(opOddParity, ir.I1, 0, x), t))
		f.Erase(v)
		f.Erase(count)
	}
}
