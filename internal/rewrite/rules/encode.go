package rules

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
	"github.com/gollc/gollc/internal/rewrite/match"
)

// vocabulary numbers the opcodes and Go functions that the rules of one table mention.
type vocabulary struct {
	ops   []operation
	tests []string
}

func position[T comparable](list *[]T, item T) byte {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
	return small(slices.Index(*list, item))
}

func small(n int) byte {
	if n > math.MaxUint8 {
		failf("the rule is too long")
	}
	return byte(n)
}

// Table returns what the generated file would hold for rules that have no target's opcode. The
// engine that runs it must ignore profit, since the package's own tests of that are missing.
func Table(rules ...*Rule) *match.Table {
	var words vocabulary
	table := &match.Table{}
	for _, r := range rules {
		table.Rules = append(table.Rules, match.Rule{Name: rewrite.Name(r.Name), Code: string(r.encode(&words))})
	}
	for _, o := range words.ops {
		table.Ops = append(table.Ops, o.op)
	}
	return table
}

type encoder struct {
	*Rule
	words  *vocabulary
	traits match.Traits
	made   int // the operations of the result so far
}

func (r *Rule) encode(words *vocabulary) []byte {
	if len(r.Terms) > match.MaxTerms {
		failf("the pattern has more than %d terms", match.MaxTerms)
	}
	e := encoder{Rule: r, words: words, traits: r.demands()}
	var pattern, guard []byte
	freed := 0
	for _, t := range r.Terms {
		pattern = e.appendPattern(pattern, t)
		if t.Form == Operation && !t.Reused {
			freed++
		}
	}
	// What looks at how values are computed costs most, so it comes last.
	var costly []byte
	for i, x := range slices.Concat(r.Conditions, r.profits) {
		if i >= len(r.Conditions) {
			x = condition(match.Profit, x)
		}
		analyses := false
		x.Walk(func(x *Expr) { analyses = analyses || x.Word.Analyses() })
		if analyses {
			costly = e.appendExpr(costly, x)
		} else {
			guard = e.appendExpr(guard, x)
		}
	}
	guard = append(guard, costly...)
	result := e.appendResult(nil, r.Result)
	if e.made == 0 {
		e.traits |= match.Simplifies
	} else if e.instructions(r.Result) <= freed {
		e.traits |= match.Counted
	}
	return slices.Concat([]byte{small(len(pattern)), byte(len(guard)), byte(len(guard) >> 8), byte(e.traits)}, pattern, guard, result)
}

// demands finds the conditions that the index can test.
func (r *Rule) demands() (traits match.Traits) {
	last, second := r.Pattern.Args[len(r.Pattern.Args)-1], r.Pattern.Args[min(1, len(r.Pattern.Args)-1)]
	is := func(x *Expr, word match.Word, args ...uint64) bool {
		return x.Word == word && (len(args) == 0 || x.Args[1].Word == match.Literal && x.Args[1].Value == args[0])
	}
	for _, x := range r.Conditions {
		switch {
		case !is(x, match.Equal):
		case is(x, match.Equal, 1) && is(x.Args[0], match.Width) && x.Args[0].Type == last.Type,
			is(x.Args[0], match.TypeOf) && x.Args[0].Type == last.Type && x.Args[1].Type == r.boolean:
			traits |= match.OnBooleans
		case is(x, match.Equal, 1) && is(x.Args[0], match.OnesCount) && x.Args[0].Args[0].Term == second:
			traits |= match.ByPowerOf2
		}
	}
	if last.Type.Kind == Bool {
		traits |= match.OnBooleans
	}
	switch x := second.Expr; {
	case second.Form != Computed || len(r.Pattern.Args) == 1:
	case is(x, match.SignBit) && x.Type == second.Type:
		traits |= match.BySignBit
	case is(x, match.Shr, 1) && is(x.Args[0], match.Ones) && x.Args[0].Type == second.Type:
		traits |= match.ByMaxInt
	case is(x, match.Sub, 1) && is(x.Args[0], match.Width) && x.Args[0].Type == second.Type:
		traits |= match.ByLastShift
	}
	return traits
}

// instructions counts the operations of a result that are not bound to fold.
func (e *encoder) instructions(t *Term) (count int) {
	for _, arg := range t.Args {
		count += e.instructions(arg)
	}
	if t.Resizes || t.Op == ir.OpFreeze { // these may come free, and then the matcher counts
		return count
	}
	if count > 0 || slices.ContainsFunc(t.Args, func(arg *Term) bool { return arg.Form == Variable }) {
		count++
	}
	return count
}

// commutes reports whether the operands of t must be tried both ways round. Constants are always
// on the right, and two variables that appear nowhere else can be matched either way.
func (r *Rule) commutes(t *Term) bool {
	compares := t.operation.shape == comparison
	if !t.Op.IsCommutative() && !compares {
		return false
	}
	x, y := t.Args[0], t.Args[1]
	switch {
	case y.IsConstant():
		return false
	case x.IsConstant():
		failf("the constant of %s belongs on the right", t.Op)
	case x.Form == Variable && y.Form == Variable && (!compares || t.AuxName != "" && r.mentions[t.AuxName] == 0):
		return x.Name != y.Name && r.mentions[x.Name]+r.mentions[y.Name] > 2
	}
	return true
}

func modeIf(condition bool, mode match.Mode) match.Mode {
	if condition {
		return mode
	}
	return 0
}

func appendFloat(code []byte, x float64) []byte {
	return append(code, byte(math.Float64bits(x)>>48), byte(math.Float64bits(x)>>56))
}

func (e *encoder) appendPattern(code []byte, t *Term) []byte {
	switch {
	case t.Bound != nil:
		return append(code, byte(match.Same), byte(t.Bound.index))
	case t.Form == Variable:
		return append(code, byte(match.Any))
	case t.Form == Literal:
		return append(code, byte(match.Small), byte(int8(t.Value)))
	case t.Form == FloatLiteral:
		return appendFloat(append(code, byte(match.Float)), t.Value)
	case t.read:
		return append(code, byte(match.Number))
	case t.Form == Constant:
		return append(code, byte(match.Constant))
	}
	first := t.Args[0]
	inverts := t.Op == ir.OpSelect && first.Form == Operation && first.operation.shape == comparison && first.Name == "" && !first.Reused &&
		(first.AuxName == "" || e.mentions[first.AuxName] > 0)
	mode := modeIf(e.commutes(t), match.Commutes) | modeIf(inverts, match.Inverts) | modeIf(t.HasAux() && t.AuxName == "", match.FixedAux) |
		modeIf(t.once, match.Once) | modeIf(t.shared, match.Shared) | modeIf(t.Reused, match.Reused)
	var operands [3]byte
	for i, arg := range t.Args {
		operands[i] = byte(arg.index)
	}
	code = append(code, byte(match.Operation), position(&e.words.ops, *t.operation), byte(mode), byte(t.Flags), byte(t.Flags>>8), byte(t.Aux))
	return append(code, operands[:]...)
}

func reference(t *Type) byte {
	switch {
	case t == nil:
		return match.Untyped
	case t.term == nil:
		return match.Boolean
	}
	return byte(t.term.index)
}

func (e *encoder) appendExpr(code []byte, x *Expr) []byte {
	switch x.Word {
	case match.Literal:
		var digits []byte
		for rest := x.Value; rest != 0; rest >>= 8 {
			digits = append(digits, byte(rest))
		}
		return append(append(code, byte(x.Word), byte(len(digits))), digits...)
	case match.Lane, match.Aux, match.Value:
		return append(code, byte(x.Word), byte(x.Term.index))
	case match.Both, match.Either:
		second := e.appendExpr(nil, x.Args[1])
		return append(e.appendExpr(append(code, byte(x.Word), small(len(second))), x.Args[0]), second...)
	case match.Test:
		code = append(code, byte(x.Word), position(&e.words.tests, x.test))
	default:
		code = append(code, byte(x.Word), reference(x.Type))
	}
	for _, arg := range x.Args {
		code = e.appendExpr(code, arg)
	}
	return code
}

func (e *encoder) appendResult(code []byte, t *Term) []byte {
	switch {
	case t.Bound != nil && slices.Contains(e.Terms, t.Bound):
		return append(code, byte(match.Same), byte(t.Bound.index))
	case t.Bound != nil:
		if e.made > match.MaxMade {
			failf("the rule is too long")
		}
		return append(code, byte(match.Made), byte(t.Bound.index))
	case t.Form == Literal:
		return append(code, byte(match.Small), reference(t.Type), byte(int8(t.Value)))
	case t.Form == FloatLiteral:
		return appendFloat(append(code, byte(match.Float), reference(t.Type)), t.Value)
	case t.Form == Computed:
		expr := e.appendExpr(nil, t.Expr)
		return append(append(code, byte(match.Computed), reference(t.Type), small(len(expr))), expr...)
	}
	var aux []byte
	if t.Expr != nil {
		aux = e.appendExpr(nil, t.Expr)
		t.Expr.Walk(func(x *Expr) {
			if x.Word == match.Lane {
				e.traits |= match.SplatsOnly
			}
		})
	}
	legalAt := t.Type
	if t.operation.to == Bool || t.Resizes {
		legalAt = t.Args[0].Type
	}
	mode := modeIf(t.Inherits, match.Inherits) | modeIf(t.Resizes, match.Resizes)
	code = append(code, byte(match.Operation), position(&e.words.ops, *t.operation), byte(mode), byte(t.Flags), byte(t.Flags>>8),
		byte(t.Keeps), byte(t.Keeps>>8), reference(t.Type), reference(legalAt), byte(len(t.Args)), small(len(aux)))
	code = append(code, aux...)
	for _, arg := range t.Args {
		code = e.appendResult(code, arg)
	}
	t.index = e.made
	e.made++
	return code
}
