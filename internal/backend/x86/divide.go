package x86

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// otherResult pairs the two results of one instruction.
var otherResult = [...]ir.Op{ir.OpUDiv: ir.OpURem, ir.OpURem: ir.OpUDiv, ir.OpSDiv: ir.OpSRem, ir.OpSRem: ir.OpSDiv}

func (g *generator) selectDivision(v ir.Value) {
	n := g.Node(v)
	if g.leaveToPartner(v, otherResult[n.Op]) {
		return
	}
	quotient, remainder := v, g.takePartner(v)
	if n.Op == ir.OpURem || n.Op == ir.OpSRem {
		quotient, remainder = remainder, quotient
	}
	op := opDiv
	if n.Op == ir.OpSDiv || n.Op == ir.OpSRem {
		op = opIdiv
	}
	// Expansion extends the dividend into rdx first, which the divisor must survive.
	divisor := raw(g.Use(g.Arg(v, 1)).With(mir.Late))
	g.emitIntoPair(op, widthOf(n.Type), quotient, remainder, divisor, g.consume(g.Arg(v, 0)))
}

// A 64-bit division takes longer than a 32-bit one, however small its operands are. Most are small.

// shortenDivisions gives each 64-bit division a 32-bit twin, for when its operands fit:
//
//	x / y  =>  (x | y) >> 32 == 0 ? zext(trunc x /u trunc y) : x / y
func (g *generator) shortenDivisions(f *ir.Func) {
	for _, b := range f.Order { // backwards within a block, so that each split moves few instructions
		for v := f.Terminator(b); v != ir.NoValue; v = f.Prev(v) {
			if mayBeShort(f, v) && g.control.Allow("short-division", f, v) {
				addShortPath(f, withPartner(f, v))
				v = f.Terminator(b)
			}
		}
	}
}

func mayBeShort(f *ir.Func, v ir.Value) bool {
	if !f.Op(v).IsDivision() || f.Type(v) != ir.I64 || f.IsConstant(f.Arg(v, 1)) {
		return false
	}
	return !slices.ContainsFunc(f.Args(v), func(x ir.Value) bool {
		isHash := f.Op(x) == ir.OpXor || f.Op(x) == ir.OpMul && hasHighBits(f, f.Arg(x, 1))
		return isHash || hasHighBits(f, x)
	})
}

func hasHighBits(f *ir.Func, v ir.Value) bool { return analysis.KnownBits(f, v).One>>32 != 0 }

// withPartner moves a division up to the one that its instruction will also compute, and returns them in order.
func withPartner(f *ir.Func, v ir.Value) []ir.Value {
	for at, steps := f.Prev(v), 0; at != ir.NoValue && steps < maxPartnerDistance; at, steps = f.Prev(at), steps+1 {
		if f.Op(at) == otherResult[f.Op(v)] && slices.Equal(f.Args(at), f.Args(v)) {
			f.Unlink(v)
			f.Insert(v, f.Node(at).Block, f.Next(at))
			return []ir.Value{at, v}
		}
	}
	return []ir.Value{v}
}

// addShortPath takes neighbouring divisions of the same operands.
func addShortPath(f *ir.Func, divisions []ir.Value) {
	first, last := divisions[0], divisions[len(divisions)-1]
	b := f.BuilderBefore(first)
	x, y := b.Apply(ir.OpFreeze, f.Arg(first, 0)), f.Arg(first, 1)
	high := b.Apply(ir.OpLShr, b.Apply(ir.OpOr, x, y), f.Const(ir.I64, 32))
	fits := b.Compare(ir.EQ, high, f.Zero(ir.I64))

	head, after, long, short := b.At, f.SplitBlock(f.Next(last)), f.SplitBlock(first), f.AppendBlock()
	b.MoveToEnd(head)
	b.Branch(fits, short, long)
	b.MoveToEnd(long)
	b.Jump(after)
	b.MoveToEnd(short)
	x, y = b.Cast(ir.OpTrunc, x, ir.I32), b.Cast(ir.OpTrunc, y, ir.I32)
	for _, v := range divisions {
		join := f.BuilderBefore(f.Block(after).First)
		result := join.Emit(ir.OpPhi, ir.I64, 0)
		f.ReplaceUses(v, result)
		f.SetArgs(result, v, b.Cast(ir.OpZExt, b.Apply(f.Op(v).Unsigned(), x, y), ir.I64))
	}
	b.Jump(after)
}
