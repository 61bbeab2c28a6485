package nvptx

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// reflect answers a call of __nvvm_reflect, and reports whether v was one. The branches that depend
// on the answer go at every level of optimisation, since the side that is not taken may hold
// instructions that the processor lacks.
func (g *generator) reflect(f *ir.Func, v ir.Value) bool {
	if f.Op(v) == ir.OpIntrinsic {
		if id := f.Call(v).Intrinsic; id != "nvvm.reflect" && !strings.HasPrefix(string(id), "nvvm.reflect.p") {
			return false
		}
	} else if callee := f.Callee(v); callee == nil || callee.Defined || callee.Name != "__nvvm_reflect" && callee.Name != "__nvvm_reflect_ocl" {
		return false
	}
	args, t := f.CallArgs(v), f.Type(v)
	question, ok := "", len(args) == 1 && t.IsInt() && !t.IsVector()
	if ok {
		question, ok = stringAt(f, args[0])
	}
	if !ok {
		panic(f.Errorf(f.Node(v).Origin, "__nvvm_reflect takes one constant string and returns an integer"))
	}
	var answer int64
	switch question {
	case "__CUDA_ARCH":
		answer = 10 * int64(g.sm)
	case "__CUDA_FTZ":
		answer = g.ftzFlag
	case "__CUDA_PREC_SQRT":
		answer = g.preciseSqrtFlag
	}
	g.settle(f, v, f.SignedConst(t, answer))
	return true
}

// stringAt returns the C string that a pointer to the start of a constant leads to.
func stringAt(f *ir.Func, v ir.Value) (string, bool) {
	for range maxLookThrough {
		switch op := f.Op(v); {
		case op == ir.OpGlobal:
			g, _ := f.GlobalRef(v)
			consts := &f.Module.Consts
			if g.Kind != ir.GlobalVariable || consts.Op(g.Init) != ir.OpBytes {
				return "", consts.IsZero(g.Init)
			}
			text, _, _ := strings.Cut(consts.Text(g.Init), "\x00")
			return text, true
		case op == ir.OpGEP && !slices.ContainsFunc(f.Args(v)[1:], func(index ir.Value) bool { return !f.IsZero(index) }),
			op == ir.OpBitcast, op == ir.OpAddrSpaceCast,
			op == ir.OpIntrinsic && strings.HasPrefix(string(f.Call(v).Intrinsic), "nvvm.ptr.") && len(f.Args(v)) == 1:
			v = f.Arg(v, 0)
		default:
			return "", false
		}
	}
	return "", false
}

// settle replaces v with a number, and folds the comparisons and branches that it decides.
func (g *generator) settle(f *ir.Func, v, number ir.Value) {
	g.work = g.work[:0]
	for {
		if number != ir.NoValue {
			for user := range f.Uses(v) {
				g.work = append(g.work, user)
			}
			edit.Replace(f, v, number)
		}
		if len(g.work) == 0 {
			return
		}
		v = edit.Pop(&g.work)
		number = decide(f, v)
	}
}

// decide returns the value of v if its arguments are known. It turns a known branch into a jump.
func decide(f *ir.Func, v ir.Value) ir.Value {
	n, args := *f.Node(v), f.Args(v)
	isUnknown := func(arg ir.Value) bool {
		_, known := f.ConstInt(arg)
		return !known || f.Type(arg).IsVector()
	}
	if len(args) == 0 || slices.ContainsFunc(args, isUnknown) {
		return ir.NoValue
	}
	switch x := f.Node(args[0]).Aux; n.Op {
	case ir.OpZExt, ir.OpTrunc:
		return f.Const(n.Type, x)
	case ir.OpICmp:
		return f.Bool(rewrite.Holds(n.Pred(), f.Type(args[0]), x, f.Node(args[1]).Aux))
	case ir.OpCondBr, ir.OpSwitch:
		taken, _ := edit.TakenEdge(f, n.Op, args[1:], args[0])
		edit.KeepOnlyEdge(f, n.Block, taken)
	}
	return ir.NoValue
}
