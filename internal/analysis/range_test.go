package analysis_test

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

// set has a bit for each member of a range of up to four bits.
type set uint16

func allRanges(width int) map[analysis.Range]set {
	all := map[analysis.Range]set{analysis.EmptyRange(width): 0}
	for first := range uint64(1) << width {
		var members set
		for count := range uint64(1) << width {
			members |= 1 << ((first + count) & ir.LowBits(width))
			all[analysis.Interval(width, first, first+count)] = members
		}
	}
	return all
}

func setOf(width int, holds func(x uint64) bool) (s set) {
	for x := range uint64(1) << width {
		if holds(x) {
			s |= 1 << x
		}
	}
	return s
}

func TestRangesAsSets(t *testing.T) {
	for width := 1; width <= 4; width++ {
		all := allRanges(width)
		smallestCover := make([]int, 1<<16)
		check := func(what string, a, b, got analysis.Range, exact bool, want set) {
			if smallestCover[want] == 0 && want != 0 {
				smallestCover[want] = 16
				for _, cover := range all {
					if want&^cover == 0 {
						smallestCover[want] = min(smallestCover[want], bits.OnesCount16(uint16(cover)))
					}
				}
			}
			if s, ok := all[got]; !ok || want&^s != 0 || exact != (s == want) || bits.OnesCount16(uint16(s)) != smallestCover[want] {
				t.Fatalf("the %s of %v and %v is %v, exact: %v", what, a, b, got, exact)
			}
		}
		for a, x := range all {
			if setOf(width, a.Contains) != x || all[a.Complement()] != ^x&set(ir.LowBits(1<<width)) || !a.Known().Range(width).Includes(a) {
				t.Fatalf("the members, complement or known bits of %v are wrong", a)
			}
			if !a.IsEmpty() && !a.IsFull() {
				if p, c, offset := a.Comparison(); analysis.Region(p, width, c).Offset(-offset) != a {
					t.Fatalf("%v is not x + %d %v %d", a, offset, p, c)
				}
			}
			for b, y := range all {
				union, exact := a.UnionExactly(b)
				check("union", a, b, union, exact, x|y)
				common, exact := a.IntersectExactly(b)
				check("intersection", a, b, common, exact, x&y)
				if a.Includes(b) != (y&^x == 0) || a.Overlaps(b) != (x&y != 0) {
					t.Fatalf("%v and %v: Includes or Overlaps is wrong", a, b)
				}
			}
		}
	}
}

func TestRangesAndComparisons(t *testing.T) {
	for width := 1; width <= 4; width++ {
		all := allRanges(width)
		for _, p := range rules.Preds(ir.OpICmp) {
			for b, y := range all {
				partners := func(x uint64) set {
					return y & setOf(width, func(y uint64) bool { return rewrite.Holds(p, ir.Int(width), x, y) })
				}
				some := setOf(width, func(x uint64) bool { return partners(x) != 0 })
				every := setOf(width, func(x uint64) bool { return partners(x) == y })
				if all[b.Allowed(p)] != some {
					t.Fatalf("%v allows %v for %v", b, b.Allowed(p), p)
				}
				for a, x := range all {
					if result, decided := a.Decide(p, b); result != (x&^every == 0) || decided != (result || x&some == 0) {
						t.Fatalf("%v %v %v gives %v, %v", a, p, b, result, decided)
					}
				}
			}
		}
	}
}

// transfer is an operation on ranges, beside the same one as a function for the interpreter.
type transfer struct {
	op    ir.Op
	flags ir.Flags
	to    ir.Type
	f     ir.Func
}

func transfers(from ir.Type) (all []*transfer) {
	var module ir.Module
	layout, _ := ir.ParseLayout("")
	module.Freeze(layout)
	add := func(arity int, to ir.Type, flagSets []ir.Flags, ops ...ir.Op) {
		for _, op := range ops {
			for _, flags := range flagSets {
				x := &transfer{op: op, flags: flags, to: to}
				x.f.Reset(&module, &ir.Global{})
				b := ir.Builder{Func: &x.f, At: x.f.AppendBlock()}
				args := []ir.Value{b.NewParam(from), b.NewParam(from)}
				v := b.Emit(op, to, 0, args[:arity]...)
				b.Node(v).Flags = flags
				b.Emit(ir.OpRet, ir.Void, 0, v)
				all = append(all, x)
			}
		}
	}
	wraps := []ir.Flags{0, ir.NUW, ir.NSW, ir.NUW | ir.NSW}
	add(2, from, wraps, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl)
	add(2, from, wraps[:1], ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor,
		ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax, ir.OpUAddSat, ir.OpUSubSat, ir.OpSAddSat, ir.OpSSubSat)
	add(1, from, []ir.Flags{0, ir.NSW}, ir.OpAbs)
	add(1, from, []ir.Flags{0, ir.ZeroPoison}, ir.OpCtlz, ir.OpCttz)
	add(1, from, wraps[:1], ir.OpCtpop)
	if from != ir.I1 {
		add(1, ir.Int(from.Bits()/2+from.Bits()%2), wraps, ir.OpTrunc)
	}
	if from != ir.I64 {
		add(1, ir.I64, []ir.Flags{0, ir.NNeg}, ir.OpZExt)
		add(1, ir.I64, wraps[:1], ir.OpSExt)
	}
	return all
}

func (x *transfer) ofRanges(a, b analysis.Range) (result analysis.Range, neverPoison bool) {
	switch {
	case x.op.IsCast():
		return a.Cast(x.op, x.flags, x.to.Bits()), false
	case x.op == ir.OpAbs || x.op >= ir.OpCtpop && x.op <= ir.OpCttz:
		return a.Unary(x.op, x.flags), false
	}
	_, amount := b.Unsigned()
	return a.Binary(x.op, x.flags, b), x.flags != 0 && a.NoWrap(x.op, b).Has(x.flags) && (x.op != ir.OpShl || amount < uint64(a.Width()))
}

func (x *transfer) ofNumbers(m *interp.Machine, a, b uint64) (result uint64, defined bool) {
	t := x.f.Type(x.f.Params[0])
	outcome := m.Run(&x.f, interp.Const(t, a), interp.Const(t, b))
	return outcome.Result.Bits.Uint64(), outcome.Status == interp.Returned && outcome.Result.State == interp.Defined
}

func TestEveryTransferOfSmallRanges(t *testing.T) {
	var m interp.Machine
	for width := 1; width <= 3; width++ {
		all := allRanges(width)
		for _, x := range transfers(ir.Int(width)) {
			var results [64]uint64
			var defined [64]bool
			for i := range uint64(64) {
				results[i], defined[i] = x.ofNumbers(&m, i/8&ir.LowBits(width), i&ir.LowBits(width))
			}
			for a, left := range all {
				for b, right := range all {
					got, neverPoison := x.ofRanges(a, b)
					for i := range 64 {
						if left>>(i/8)&(right>>(i%8))&1 != 0 && (defined[i] && !got.Contains(results[i]) || !defined[i] && neverPoison) {
							t.Fatalf("%v %#x of %v and %v is %v, which is wrong for %d and %d", x.op, x.flags, a, b, got, i/8, i%8)
						}
					}
				}
			}
		}
	}
}

func TestTransfersOfWideRanges(t *testing.T) {
	var m interp.Machine
	random := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{32, 63, 64} {
		draw := func() (analysis.Range, uint64) {
			near := func() uint64 {
				return [...]uint64{0, 1 << random.IntN(width), ^uint64(0) << random.IntN(width), 1 << (width - 1)}[random.IntN(4)] + random.Uint64N(5) - 2
			}
			first := near()
			r := analysis.Interval(width, first, [...]uint64{near(), first + random.Uint64N(40)}[random.IntN(2)])
			first, last := r.Ends()
			return r, [...]uint64{first, last, first + r.Span()/2}[random.IntN(3)] & ir.LowBits(width)
		}
		for _, x := range transfers(ir.Int(width)) {
			for range 2000 {
				a, i := draw()
				b, j := draw()
				got, neverPoison := x.ofRanges(a, b)
				if result, defined := x.ofNumbers(&m, i, j); defined && !got.Contains(result) || !defined && neverPoison {
					t.Fatalf("%v %#x of %v and %v is %v, which is wrong for %d and %d", x.op, x.flags, a, b, got, i, j)
				}
			}
		}
	}
}

func TestTransfersAreTight(t *testing.T) {
	counter, one := analysis.Interval(32, 0, 99), analysis.Point(32, 1)
	for got, want := range map[analysis.Range]string{
		counter.Binary(ir.OpAdd, 0, one):                                     "i32 [1, 100]",
		counter.Binary(ir.OpMul, 0, counter):                                 "i32 [0, 9801]",
		counter.Offset(^uint64(0)).Cast(ir.OpSExt, 0, 33):                    "i33 [8589934591, 98]",
		analysis.FullRange(8).Binary(ir.OpAdd, ir.NSW, analysis.Point(8, 1)): "i8 [129, 127]",
		analysis.FullRange(32).Binary(ir.OpURem, 0, counter):                 "i32 [0, 98]",
		analysis.Range{}.Union(one):                                          "i32 [1, 1]",
	} {
		if got.String() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
