package inline

import (
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// MaxSize bounds a callee that is weighed at all. One that is forced, or has no other call, may be larger.
const MaxSize = 1500

// Thresholds say by how much a callee may be larger than its call, once the call's arguments are known.
type Thresholds struct {
	Usual, Hinted, InLoop, Cold int
	// Local is added for each local that the callee only reads and writes. One call on a cold path, as of a
	// destructor, keeps it in memory on all paths.
	Local int
}

// The thresholds of the levels of optimisation.
var (
	ForSpeed    = Thresholds{Usual: 40, Hinted: 60, InLoop: 70, Cold: 2, Local: 3}
	ForMost     = Thresholds{Usual: 50, Hinted: 70, InLoop: 120, Cold: 6, Local: 3}
	ForQuick    = Thresholds{Usual: 12, Hinted: 20, InLoop: 24, Cold: 0}
	ForSize     = Thresholds{Usual: 2, Hinted: 4, InLoop: 8, Cold: -2}
	ForLeast    = Thresholds{Usual: -3, Hinted: -3, InLoop: -3, Cold: -3}
	ForLockstep = Thresholds{Usual: MaxSize, Hinted: MaxSize, InLoop: MaxSize, Cold: 100} // a GPU's calls are very slow
)

// maxColdRuns is how often, for each run of its function, a call is made that counts as cold.
const maxColdRuns = 0.02

// directBonus is the gain from an indirect call that becomes a direct one.
const directBonus = 20

func (in *Inliner) thresholdFor(at *site, c *Callee) int {
	call, t := in.Call(at.call), &in.thresholds
	if call.Has(ir.AttrCold) || at.runs <= maxColdRuns || in.Op(in.Next(at.call)) == ir.OpUnreachable {
		return t.Cold
	}
	limit := t.Usual
	if call.Hints.Has(ir.HintInline) || call.Has(ir.AttrHot) {
		limit = t.Hinted
	}
	if at.inLoop {
		limit = max(limit, t.InLoop)
	}
	if c.isStraight {
		limit += max(limit, 0) / 2
	}
	return limit
}

// isWorthIt reports whether a callee is small enough for a call.
func (in *Inliner) isWorthIt(at *site, c *Callee) bool {
	if c.params == nil {
		return false
	}
	saved, hasConstants := callSize(in.Func, at.call), false
	for i, arg := range in.CallArgs(at.call)[:len(c.params)] {
		hasConstants = hasConstants || c.params[i].decides && in.IsConstant(arg)
		if in.Type(arg).IsPtr() {
			if base, _ := alias.Split(in.Func, arg); in.Op(base) == ir.OpAlloca && c.params[i].accesses > 0 {
				saved += c.params[i].accesses + in.thresholds.Local
			}
		}
		if attrs := &c.Body.Global.Params[i]; attrs.Has(ir.AttrByVal) {
			saved += 2 * int(min(in.Module.SizeOf(attrs.Type)/8, 8))
		}
	}
	if c.Size-saved <= in.thresholds.Cold {
		return true
	}
	if t := &in.thresholds; !hasConstants && c.Size-saved > max(t.Hinted, t.InLoop)*3/2 {
		return false
	}
	limit := in.thresholdFor(at, c) + saved
	return c.Size <= limit || hasConstants && in.sizeWithConstants(at.call, in.bodyOf(c), limit) <= limit
}

// estimator follows a call's constant arguments through a body.
type estimator struct {
	constants []ir.Value // by the body's Value: the caller's constant, or NoValue
	exits     []int32    // by the body's Block: 0 if it is dead, allEdges, or 1 + the one edge that it takes
	operands  []ir.Value
}

const allEdges = -1

// sizeWithConstants returns the size of what a call would leave of a body, or stops once that passes limit.
func (in *Inliner) sizeWithConstants(call ir.Value, body *ir.Func, limit int) (size int) {
	in.constants, in.exits = ir.Cleared(in.constants, body.NumValues()), ir.Cleared(in.exits, body.NumBlocks())
	for i, v := range body.Params {
		if arg := in.CallArgs(call)[i]; in.IsConstant(arg) {
			in.constants[v] = arg
		}
	}
	for _, b := range body.Order {
		isLive := b == body.Entry()
		for _, e := range body.Block(b).Preds {
			isLive = isLive || in.isOpen(e)
		}
		if !isLive {
			continue
		}
		in.exits[b] = allEdges
		for v := range body.Instrs(b) {
			if size += in.estimate(body, v); size > limit+directBonus {
				return size
			}
		}
	}
	return size
}

func (in *Inliner) isOpen(pred ir.Edge) bool {
	return in.exits[pred.Block] == allEdges || in.exits[pred.Block] == int32(pred.Index)+1
}

func (in *Inliner) constantFor(body *ir.Func, v ir.Value) ir.Value {
	if n := body.Node(v); n.Op == ir.OpConst {
		return in.Leaf(ir.OpConst, n.Type, n.Aux)
	}
	return in.constants[v]
}

// estimate returns what an instruction still costs.
func (in *Inliner) estimate(body *ir.Func, v ir.Value) int {
	n, args := body.Node(v), body.Args(v)
	switch {
	case n.Op == ir.OpPhi:
		in.constants[v] = in.constantOfPhi(body, v)
	case len(args) == 0:
	case edit.IsConditional(n.Op):
		if x := in.constants[args[0]]; in.Op(x) == ir.OpConst {
			taken := int32(0)
			for i, c := range args {
				if i > 0 && body.Op(c) == ir.OpConst && body.Node(c).Aux == in.Node(x).Aux || n.Op == ir.OpCondBr && in.IsZero(x) {
					taken = int32(max(i, 1))
				}
			}
			in.exits[n.Block] = 1 + taken
			return 0
		}
	case n.Op == ir.OpCall || n.Op == ir.OpInvoke:
		if in.Op(in.constants[args[0]]) == ir.OpGlobal {
			return sizeOf(body, v) - directBonus
		}
	case body.IntrinsicOf(v) == "is.constant":
		in.constants[v] = in.Bool(in.constants[args[0]] != ir.NoValue)
		return 0
	case n.Op.IsPure() && in.foldsFor(body, v):
		return 0
	}
	return sizeOf(body, v)
}

func (in *Inliner) foldsFor(body *ir.Func, v ir.Value) bool {
	n, args := body.Node(v), body.Args(v)
	if in.constants[args[0]] == ir.NoValue && in.constants[args[len(args)-1]] == ir.NoValue {
		return false
	}
	in.operands = in.operands[:0]
	for _, arg := range args {
		in.operands = append(in.operands, in.constantFor(body, arg))
	}
	switch x := in.operands; {
	case n.Op == ir.OpSelect && in.Op(x[0]) == ir.OpConst:
		in.constants[v] = x[2-in.Node(x[0]).Aux]
		return true
	case n.Op == ir.OpICmp && n.Pred().IsEquality() && in.Op(x[0]) == ir.OpGlobal && in.IsZero(x[1]):
		in.constants[v] = in.Bool(n.Pred() == ir.NE)
	case x[0] != ir.NoValue && x[len(x)-1] != ir.NoValue && x[len(x)/2] != ir.NoValue && len(x) <= 3:
		in.constants[v] = edit.Fold(in.Func, n, x)
	}
	return in.constants[v] != ir.NoValue
}

func (in *Inliner) constantOfPhi(body *ir.Func, phi ir.Value) (only ir.Value) {
	b := body.Node(phi).Block
	for i, e := range body.Block(b).Preds {
		if e.Block >= b { // a back edge, since unpacked blocks are numbered in order
			return ir.NoValue
		}
		if in.isOpen(e) {
			x := in.constantFor(body, body.Arg(phi, i))
			if x == ir.NoValue || only != ir.NoValue && x != only {
				return ir.NoValue
			}
			only = x
		}
	}
	return only
}
