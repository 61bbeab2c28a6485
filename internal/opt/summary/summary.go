// Package summary works out what a function's body promises its callers, and applies that at their calls.
package summary

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	useResult    rewrite.Name = "use-known-result"
	dropArgument rewrite.Name = "drop-argument"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{useResult, dropArgument}

// Summary is what holds of every call of a function. The zero value promises nothing.
type Summary struct {
	ir.Attr
	Excluded ir.Effects
	Params   []Param
	Result   ir.Attr
	Range    ir.Bounds
	Constant Leaf // that it returns
	Returned int  // 1 + the position of the parameter that it returns, or 0
}

// Param is what a function does with a parameter.
type Param struct {
	ir.Attr
	Hints    ir.Hint
	IsUnused bool
}

// Leaf is a number or a global's address, apart from any function. The zero value is none.
type Leaf struct {
	Op  ir.Op
	Aux uint64
}

// LeafOf returns v as a Leaf, if it is one.
func LeafOf(f *ir.Func, v ir.Value) Leaf {
	if n := f.Node(v); n.Op == ir.OpConst || n.Op == ir.OpGlobal {
		return Leaf{n.Op, n.Aux}
	}
	return Leaf{}
}

// IsExact reports whether the body that runs is the one in hand. Another module's copy of an inline
// function does the same, but may have been optimised less and so promise less.
func IsExact(g *ir.Global) bool {
	return (g.Linkage == ir.External || g.Linkage.IsLocal()) && !g.Attrs.Has(ir.AttrNaked|ir.AttrOptNone|ir.AttrPresplitCoroutine)
}

// Apply tells a call, which has the function's type, of the summary.
func (s *Summary) Apply(f *ir.Func, v ir.Value, control *rewrite.Control) {
	call, args := f.Call(v), f.CallArgs(v)
	call.Excluded |= s.Excluded
	call.Attr |= s.Attr | call.Effects().Attr()
	call.Result.Attr |= s.Result
	if call.Result.Range.IsAll() {
		call.Result.Range = s.Range
	}
	if call.Tail != ir.MustTail && f.NumUses(v) > 0 {
		if s.Constant.Op != ir.OpInvalid && control.Allow(useResult, f, v) {
			f.ReplaceUses(v, f.Leaf(s.Constant.Op, f.Type(v), s.Constant.Aux))
		} else if s.Returned != 0 && control.Allow(useResult, f, v) {
			f.ReplaceUses(v, args[s.Returned-1])
		}
	}
	isReturned := f.NumUses(v) > 0
	for i, param := range s.Params {
		if !isReturned || i+1 != s.Returned {
			call.Args[i].Attr |= param.Attr
			call.Args[i].Hints |= param.Hints
		}
	}
}

// DropArguments passes poison for the parameters that the function ignores.
func (s *Summary) DropArguments(f *ir.Func, v ir.Value, control *rewrite.Control) {
	for i, param := range s.Params {
		if arg := f.Arg(v, 1+i); param.IsUnused && !f.IsUndefined(arg) && control.Allow(dropArgument, f, v) {
			attrs := &f.Call(v).Args[i]
			attrs.Attr, attrs.Dereferenceable = attrs.Attr&^ir.AttrNoUndef, 0
			f.SetArg(v, 1+i, f.Poison(f.Type(arg)))
		}
	}
}

// EndAfter cuts off what follows a call that does not return, and reports whether there was any.
func EndAfter(f *ir.Func, v ir.Value) bool {
	call := f.Call(v)
	if !call.Has(ir.AttrNoReturn) || call.Tail == ir.MustTail {
		return false
	}
	next := f.Next(v)
	if f.Op(v) == ir.OpInvoke {
		if next = f.Block(f.Succ(f.Node(v).Block, 0)).First; f.Op(next) != ir.OpUnreachable {
			next = f.Terminator(f.SplitEdge(f.Node(v).Block, 0))
		}
	}
	if f.Op(next) == ir.OpUnreachable || next == ir.NoValue {
		return false
	}
	edit.EndWithUnreachable(f, next)
	return true
}

// describeResult finds what all the returns have in common.
func (s *Summary) describeResult(f *ir.Func, results []ir.Value) {
	t, facts := f.Type(results[0]), analysis.Facts{Func: f}
	if !slices.ContainsFunc(results, func(v ir.Value) bool { return v != results[0] }) {
		if n := f.Node(results[0]); n.Op == ir.OpParam && !f.Global.Params[n.Aux].Has(ir.AttrByVal|ir.AttrInAlloca|ir.AttrPreallocated) {
			s.Returned = 1 + int(n.Aux)
		}
		s.Constant = LeafOf(f, results[0])
	}
	if t.IsVector() || !facts.Covers(t) {
		return
	}
	var all analysis.Range
	for _, v := range results {
		if all = all.Union(facts.Of(v).Range); all.IsFull() {
			return
		}
	}
	if first, last := all.Ends(); t.IsInt() {
		s.Range = ir.Bounds{Lo: first, Hi: (last + 1) & t.Mask()}
	} else if !all.Contains(0) {
		s.Result |= ir.AttrNonNull
	}
}
