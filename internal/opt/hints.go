package opt

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
)

// expectedOdds is how much likelier llvm.expect makes its value than any other.
const expectedOdds = 2000

// LowerHints turns llvm.expect into the weights of edges, and answers llvm.is.constant and
// llvm.objectsize. Those two can learn from inlining, so it comes after that.
func (s *Simplifier) LowerHints(f *ir.Func) {
	if !f.MayContain(ir.OpIntrinsic) {
		return
	}
	answered := false
	for v := range ir.Value(f.NumValues()) {
		switch intrinsicOf(f, v) {
		case "expect", "expect.with.probability":
			lowerExpectation(f, v)
		case "is.constant":
			x := f.Arg(v, 0)
			replace(f, v, f.Bool(f.Op(x) == ir.OpWideConst || evaluate(f, x, f.Node(x).Block, anyEdge, 0) != ir.NoValue))
			answered = true
		case "objectsize":
			replace(f, v, bytesLeft(f, v))
			answered = true
		}
	}
	if answered {
		s.CleanControlFlow(f) // the side not taken may hold code that cannot be compiled
	}
}

func lowerExpectations(f *ir.Func) {
	for v := range ir.Value(f.NumValues()) {
		if id := intrinsicOf(f, v); id == "expect" || id == "expect.with.probability" {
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
	}
	replace(f, call, args[0])
}

// weighBranches weighs the branches that depend only on v, which is likely to be a constant.
func weighBranches(f *ir.Func, v, likely ir.Value, probability float64, depth int) {
	for user, i := range f.Uses(v) {
		n, args := *f.Node(user), f.Args(user)
		if isConditional(n.Op) {
			succs, taken := f.Block(n.Block).Succs, takenEdge(f, n.Op, args[1:], likely)
			if succs[0].Weight != 0 {
				continue
			}
			others := float64(max(len(succs)-1, 1))
			for i := range succs {
				succs[i].Weight = 1 + uint32(math.Round((1-probability)*(expectedOdds+1)))
			}
			succs[taken].Weight = 1 + uint32(math.Round(probability*(expectedOdds+1)*others))
		} else if len(args) <= 2 && n.Op != ir.OpPhi && depth < maxEvaluationDepth {
			operands := [2]ir.Value{args[0], args[len(args)-1]}
			operands[i] = likely
			if result := fold(f, n, operands[:len(args)]); result != ir.NoValue {
				weighBranches(f, user, result, probability, depth+1)
			}
		}
	}
}

// bytesLeft answers llvm.objectsize(address, wantsMinimum, ...).
func bytesLeft(f *ir.Func, call ir.Value) ir.Value {
	base, offset := baseOf(f, f.Arg(call, 0))
	switch size, isKnown := objectSize(f, base); {
	case isKnown && offset >= 0:
		return f.SignedConst(f.Type(call), max(size-offset, 0))
	case f.IsZero(f.Arg(call, 1)):
		return f.SignedConst(f.Type(call), -1)
	}
	return f.Zero(f.Type(call))
}
