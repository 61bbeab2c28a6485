package opt

import (
	"math"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// expectedOdds is how much likelier llvm.expect makes its value than any other.
const expectedOdds = 2000

// maxHintDepth bounds the instructions between a hint and what it is about.
const maxHintDepth = 6

// lowerExpectations turns llvm.expect into the weights of edges.
func lowerExpectations(f *ir.Func) {
	if !f.HasCallOf("expect", "expect.with.probability") {
		return
	}
	for v := range ir.Value(f.NumValues()) {
		if id := f.IntrinsicOf(v); id == "expect" || id == "expect.with.probability" {
			lowerExpectation(f, v)
		}
	}
}

func lowerExpectation(f *ir.Func, call ir.Value) {
	args := f.CallArgs(call)
	probability := expectedOdds / (expectedOdds + 1.0)
	if len(args) > 2 {
		probability = math.Float64frombits(f.Node(args[2]).Aux)
	}
	if f.Op(args[1]) == ir.OpConst && probability >= 0 && probability <= 1 {
		weighBranches(f, call, args[1], probability, 0)
		weighWaysIn(f, args[0], args[1], probability)
	}
	edit.Replace(f, call, args[0])
}

// weighBranches weighs the branches that depend only on v, which is likely to be a constant.
func weighBranches(f *ir.Func, v, likely ir.Value, probability float64, depth int) {
	for user, i := range f.Uses(v) {
		n, args := *f.Node(user), f.Args(user)
		if edit.IsConditional(n.Op) {
			taken, _ := edit.TakenEdge(f, n.Op, args[1:], likely)
			weigh(f.Block(n.Block).Succs, taken, probability)
		} else if len(args) <= 2 && n.Op != ir.OpPhi && depth < maxHintDepth {
			operands := [2]ir.Value{args[0], args[len(args)-1]}
			operands[i] = likely
			if result := edit.Fold(f, &n, operands[:len(args)]); f.Op(result) == ir.OpConst {
				weighBranches(f, user, result, probability, depth+1)
			}
		}
	}
}

func weigh(succs []ir.Edge, taken int, probability float64) {
	if succs[0].Weight != 0 {
		return
	}
	for i := range succs {
		succs[i].Weight = 1 + uint32(math.Round((1-probability)*(expectedOdds+1)))
	}
	succs[taken].Weight = 1 + uint32(math.Round(probability*(expectedOdds+1)*float64(max(len(succs)-1, 1))))
}

// weighWaysIn weighs the first branches of `likely(a && b)`, which give a phi the value that is not expected.
func weighWaysIn(f *ir.Func, v, likely ir.Value, probability float64) {
	isTrue := !f.IsZero(likely)
	for range maxHintDepth {
		switch op := f.Op(v); {
		case op == ir.OpZExt || op == ir.OpSExt || op == ir.OpICmp && f.Node(v).Pred() == ir.NE && f.IsZero(f.Arg(v, 1)):
			v = f.Arg(v, 0)
		case op == ir.OpXor && f.Type(v) == ir.I1 && f.Arg(v, 1) == f.Bool(true):
			v, isTrue = f.Arg(v, 0), !isTrue
		}
	}
	if f.Op(v) != ir.OpPhi || f.Type(v) != ir.I1 {
		return
	}
	for i, e := range f.Block(f.Node(v).Block).Preds {
		if f.Arg(v, i) == f.Bool(!isTrue) && f.Op(f.Terminator(e.Block)) == ir.OpCondBr {
			weigh(f.Block(e.Block).Succs, int(1-e.Index), probability)
		}
	}
}

// answerQuestions replaces llvm.is.constant and llvm.objectsize, and reports whether there were any.
// Both can learn from inlining, so it comes last.
func (o *Optimizer) answerQuestions() (answered bool) {
	f := o.f
	if !f.HasCallOf("is.constant", "objectsize") {
		return false
	}
	for v := range ir.Value(f.NumValues()) {
		switch f.IntrinsicOf(v) {
		case "is.constant":
			edit.Replace(f, v, f.Bool(isManifest(f, f.Arg(v, 0), 0)))
			answered = true
		case "objectsize":
			edit.Replace(f, v, bytesLeft(f, v))
			answered = true
		}
	}
	if answered {
		o.cfg.Clean(f) // the side not taken may hold code that cannot be compiled
	}
	return answered
}

// isManifest reports whether v is a number, or arithmetic on numbers.
func isManifest(f *ir.Func, v ir.Value, depth int) bool {
	op := f.Op(v)
	if op == ir.OpConst || op == ir.OpWideConst {
		return true
	}
	if !op.IsBinary() && !op.IsCast() && op != ir.OpICmp && op != ir.OpAggregate || depth == maxHintDepth {
		return false
	}
	for _, arg := range f.Args(v) {
		if !isManifest(f, arg, depth+1) {
			return false
		}
	}
	return true
}

// bytesLeft answers llvm.objectsize(address, wantsMinimum, nullIsUnknown, isDynamic).
func bytesLeft(f *ir.Func, call ir.Value) ir.Value {
	t, wantsMinimum := f.Type(call), !f.IsZero(f.Arg(call, 1))
	if size, ok := staticBytesLeft(f, f.Arg(call, 0), 0, wantsMinimum, 0); ok && (t.Bits() >= 64 || uint64(size) <= t.Mask()) {
		return f.Const(t, uint64(size))
	}
	if b := f.BuilderBefore(call); !f.IsZero(f.Arg(call, 3)) && t == ir.I64 {
		if left := dynamicBytesLeft(&b, f.Arg(call, 0)); left != ir.NoValue {
			return left
		}
	}
	if wantsMinimum {
		return f.Zero(t)
	}
	return f.SignedConst(t, -1)
}

// staticBytesLeft returns the least or the greatest number of bytes from an offset after an address to its object's end.
func staticBytesLeft(f *ir.Func, address ir.Value, offset int64, wantsMinimum bool, depth int) (left int64, ok bool) {
	base, start := alias.Split(f, address)
	if op := f.Op(base); op != ir.OpPhi && op != ir.OpSelect {
		size, ok := alias.ObjectSize(f, base)
		if start += offset; start < 0 {
			return 0, ok
		}
		return max(size-start, 0), ok
	}
	choices := f.Args(base)
	if f.Op(base) == ir.OpSelect {
		choices = choices[1:]
	}
	if depth == 2 || len(choices) > 8 {
		return 0, false
	}
	for i, choice := range choices {
		size, ok := staticBytesLeft(f, choice, offset+start, wantsMinimum, depth+1)
		if !ok {
			return 0, false
		}
		if i == 0 || size < left == wantsMinimum {
			left = size
		}
	}
	return left, len(choices) > 0
}

// dynamicBytesLeft emits the number of bytes from an address to the end of its object, or returns NoValue.
func dynamicBytesLeft(b *ir.Builder, address ir.Value) ir.Value {
	object := address
	for steps := 0; steps < maxHintDepth && b.Op(object) == ir.OpGEP; steps++ {
		object = b.Arg(object, 0)
	}
	size := dynamicSize(b, object)
	if size == ir.NoValue || object == address {
		return size
	}
	offset := b.Apply(ir.OpSub, b.Cast(ir.OpPtrToInt, address, ir.I64), b.Cast(ir.OpPtrToInt, object, ir.I64))
	return b.Apply(ir.OpUSubSat, size, offset)
}

func dynamicSize(b *ir.Builder, object ir.Value) ir.Value {
	if size, ok := alias.ObjectSize(b.Func, object); ok {
		return b.Const(ir.I64, uint64(size))
	}
	switch b.Op(object) {
	case ir.OpAlloca:
		if t, _ := b.Node(object).Allocated(); !t.IsScalable() {
			return b.Apply(ir.OpMul, b.Resize(ir.OpZExt, b.Arg(object, 0), ir.I64), b.Const(ir.I64, b.Module.SizeOf(t)))
		}
	case ir.OpCall, ir.OpInvoke:
		size, args := ir.NoValue, b.CallArgs(object)
		for _, position := range b.Call(object).AllocSize {
			if position == 0 || int(position) > len(args) || b.Type(args[position-1]).Elem() != b.Type(args[position-1]) || !b.Type(args[position-1]).IsInt() {
				break
			}
			if factor := b.Resize(ir.OpZExt, args[position-1], ir.I64); size == ir.NoValue {
				size = factor
			} else {
				size = b.Apply(ir.OpMul, size, factor)
			}
		}
		return size
	}
	return ir.NoValue
}
