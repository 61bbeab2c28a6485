package sdag

import "github.com/gollc/gollc/internal/ir"

// expandControlFlow rewrites, in the source function, the instructions that need control flow. What it
// writes is then legalised like any other code. It goes backwards so that each split moves few instructions.
func (b *Builder) expandControlFlow() {
	f := b.src
	for v := ir.Value(f.NumValues() - 1); v > 0; v-- {
		n := f.Node(v)
		if n.Block == ir.NoBlock {
			continue
		}
		switch n.Op {
		case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
			if d, ok := f.ConstBits(f.Arg(v, 1)); b.convertsInLine(n.Type) && (!ok || d == 0 || d&(d-1) != 0) {
				expandDivision(f, v)
			}
		case ir.OpLoad, ir.OpStore:
			if n.Mem().Ordering() != ir.NotAtomic {
				b.expandAtomicAccess(v)
			}
		case ir.OpCall:
			b.inlineLibm(v)
		case ir.OpAtomicRMW:
			b.expandRMW(v)
		case ir.OpCmpXchg:
			b.expandNarrowExchange(v)
		case ir.OpIntrinsic:
			if t, ok := transferOf(f, v); ok && b.needsLoop(t) {
				b.expandTransfer(v, t)
			}
		}
	}
}

// loop is a block under construction that runs at least once, just before some instruction.
type loop struct {
	ir.Builder
	body, after ir.Block
}

// loopBefore splits v's block and starts a loop between the halves.
func loopBefore(f *ir.Func, v ir.Value) loop {
	l := loop{Builder: f.BuilderBefore(v)}
	l.after, l.body = f.SplitBlock(v), f.AppendBlock()
	l.Before = ir.NoValue
	l.Jump(l.body)
	l.MoveToEnd(l.body)
	return l
}

// variable returns a phi that starts as initial.
func (l *loop) variable(initial ir.Value) ir.Value {
	return l.Emit(ir.OpPhi, l.Type(initial), 0, initial)
}

// until ends the loop. next gives each variable's value for another round, in order.
func (l *loop) until(done ir.Value, next ...ir.Value) {
	l.Branch(done, l.after, l.body)
	for phi := range l.Phis(l.body) {
		l.AppendArg(phi, next[0])
		next = next[1:]
	}
}

func replace(f *ir.Func, old, v ir.Value) {
	f.ReplaceUses(old, v)
	f.Erase(old)
}

// expandDivision divides one bit at a time, and a vector one lane at a time.
func expandDivision(f *ir.Func, v ir.Value) {
	b, op, t := f.BuilderBefore(v), f.Op(v), f.Type(v)
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	if t.IsVector() {
		result := f.Poison(t)
		for i := range t.Lanes() {
			b, index := f.BuilderBefore(v), f.Const(ir.I32, uint64(i))
			lane := b.Apply(op, b.Emit(ir.OpExtractElement, t.Elem(), 0, x, index), b.Emit(ir.OpExtractElement, t.Elem(), 0, y, index))
			result = b.Apply(ir.OpInsertElement, result, lane, index)
			expandDivision(f, lane)
		}
		replace(f, v, result)
		return
	}
	signed, one := op == ir.OpSDiv || op == ir.OpSRem, f.Const(t, 1)
	dividend, divisor := x, y
	if signed {
		dividend, divisor = b.Apply(ir.OpAbs, x), b.Apply(ir.OpAbs, y)
	}

	// The dividend leaves its register at the top as the quotient enters at the bottom.
	l := loopBefore(f, v)
	bits, rest, count := l.variable(dividend), l.variable(f.Zero(t)), l.variable(f.Const(ir.I32, uint64(t.Bits())))
	trial := l.Apply(ir.OpFShl, rest, bits, one)
	fits := l.Compare(ir.UGE, trial, divisor) // rest is below both the divisor and 2^rounds, so trial cannot wrap
	remainder := l.Select(fits, l.Apply(ir.OpSub, trial, divisor), trial)
	quotient := l.Apply(ir.OpOr, l.Apply(ir.OpShl, bits, one), l.Cast(ir.OpZExt, fits, t))
	left := l.Apply(ir.OpSub, count, f.Const(ir.I32, 1))
	l.until(l.Compare(ir.EQ, left, f.Zero(ir.I32)), quotient, remainder, left)

	b = f.BuilderBefore(v)
	result, sign := remainder, x
	if op == ir.OpUDiv || op == ir.OpSDiv {
		result, sign = quotient, b.Apply(ir.OpXor, x, y)
	}
	if signed {
		result = b.Select(b.Compare(ir.SLT, sign, f.Zero(t)), b.Apply(ir.OpSub, f.Zero(t), result), result)
	}
	replace(f, v, result)
}

// expandTransfer copies or fills memory in the largest units that divide its length.
func (b *Builder) expandTransfer(v ir.Value, t transfer) {
	f, unit := b.src, uint64(1)
	if length, fixed := f.ConstBits(t.length); fixed {
		unit = min(uint64(b.unit(t)), 8, length&-length)
	}
	out, element, step := f.BuilderBefore(v), ir.Int(int(8*unit)), f.Const(ir.I64, unit)
	length, zero := out.Resize(ir.OpZExt, t.length, ir.I64), f.Zero(ir.I64)
	first, x := zero, t.from
	switch generic := func(p ir.Value) ir.Value { return out.Cast(ir.OpAddrSpaceCast, p, ir.Ptr) }; t.name {
	case "memmove": // go downwards if the destination lies above the source
		down := out.Compare(ir.UGT, generic(t.to), generic(t.from))
		first, step = out.Select(down, out.Apply(ir.OpSub, length, step), zero), out.Select(down, f.Const(ir.I64, -unit), step)
	case "memset":
		x = out.Apply(ir.OpMul, out.Cast(ir.OpZExt, x, element), f.Const(element, 0x0101010101010101))
	}
	empty, before := out.Compare(ir.EQ, length, zero), out.At

	l := loopBefore(f, v)
	f.Define(f.Terminator(before), ir.OpCondBr, 0, empty)
	f.AddEdge(before, l.after)
	f.SwapSuccs(before, 0, 1)
	offset := l.variable(first)
	access := func(mem ir.Mem) uint64 { return uint64(mem.WithAlign(mem.Align().At(unit))) }
	if t.name != "memset" {
		x = l.Emit(ir.OpLoad, element, access(t.fromMem), l.PtrAdd(t.from, offset))
	}
	l.Emit(ir.OpStore, ir.Void, access(t.toMem), x, l.PtrAdd(t.to, offset))
	next := l.Apply(ir.OpAdd, offset, step)
	l.until(l.Compare(ir.UGE, next, length), next)
	f.Erase(v)
}
