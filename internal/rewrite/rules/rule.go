package rules

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite/match"
)

// Rule is one rule, with its braces and macros expanded and its types inferred.
type Rule struct {
	Name            string
	Place           string // file:line
	Text            string // all that follows the name
	Pattern, Result *Term
	Terms           []*Term // of the pattern, parents first
	Types           []*Type // the distinct types of the pattern
	Casts           []Cast  // between those
	// Conditions must all be true for the rule to be right: first what the types must be, then the
	// pattern's computed constants, then the guard.
	Conditions []*Expr
	// InDAG says that only the DAG has the rule, so that its inputs are never poison.
	InDAG bool
	// Meant is the rule with each target's opcode replaced by its meaning. It is the rule itself if it has none.
	Meant *Rule

	*scope
	profits   []*Expr
	typeTests []*Expr
	boolean   *Type
	bound     map[string]*Term // the first term that each name stands for
	mentions  map[string]int   // how often the pattern and the guards use each name
}

// Cast says that one type is narrower than another.
type Cast struct{ Narrow, Wide *Type }

// Kind is a set of lane types. Each of the integer kinds lies within the one before it.
type Kind uint8

// The kinds.
const (
	Any Kind = iota
	IntOrPointer
	Int
	Bool
	Float
)

// Type stands for a type that several terms share.
type Type struct {
	Kind Kind

	term   *Term // the first of the pattern that has it; nil for a boolean that none has
	merged *Type // the type that it was found to equal
}

func (t *Type) find() *Type {
	for t.merged != nil {
		t = t.merged
	}
	return t
}

// Form says what a [Term] is.
type Form uint8

// The forms of term.
const (
	Variable     Form = iota // x: any value, or in a result one that has a name
	Constant                 // C
	Literal                  // 0, 1 or -1, at any width
	FloatLiteral             // -0.0
	Computed                 // C + 1, or 8
	Operation
)

// Term is a node of a pattern or a result.
type Term struct {
	Form  Form
	Name  string // of a variable or a constant, or given to an operation as add[name](x, y)
	Type  *Type
	Value float64 // of a literal
	Expr  *Expr   // a computed constant, or the predicate or number of bits of a result
	Bound *Term   // the earlier term that has the same name, if any

	Analysed bool // a guard asks what is known about this value
	Reused   bool // the result uses this value, or one computed from it

	Op      ir.Op
	Args    []*Term
	Flags   ir.Flags // that a pattern requires or a result sets
	Keeps   ir.Flags // that a result sets if every operation of the pattern that can have them does
	AuxName string   // the variable that stands for a pattern's predicate or number of bits
	Aux     uint64   // the predicate or number of bits, if AuxName is empty

	Inherits bool // the result takes the flags of the pattern's root
	Resizes  bool // the result's extension is a trunc, or nothing, if the widths so require

	operation    *operation
	index        int // in Rule.Terms, or among the operations of the result in the order of their making
	once, shared bool
	read         bool     // an expression reads this constant
	syntax       ast.Expr // for Expr or Aux
}

// Expr is a guard or a computed constant, or a part of one.
type Expr struct {
	Word  match.Word
	Args  []*Expr
	Term  *Term  // of Lane, Aux and Value
	Type  *Type  // that Word asks about or computes at; nil for 64 bits
	Value uint64 // of a Literal

	test string // the Go function of a Test
	sort sort
	typ  *Type // of a value, or of a number that wraps
}

// Walk calls visit on t and every term below it, parents first.
func (t *Term) Walk(visit func(*Term)) {
	visit(t)
	for _, arg := range t.Args {
		arg.Walk(visit)
	}
}

// Walk calls visit on x and every expression below it, parents first.
func (x *Expr) Walk(visit func(*Expr)) {
	visit(x)
	for _, arg := range x.Args {
		arg.Walk(visit)
	}
}

// Repeats returns a variable that the result uses more often than the pattern, or "". Such a rule
// is wrong for undef, whose uses may each see another value, unless it demands a defined value.
func (r *Rule) Repeats() string {
	balance, repeated := map[string]int{}, ""
	var count func(t *Term, step int)
	count = func(t *Term, step int) {
		switch {
		case t.Form == Variable && t.Bound != nil:
			count(t.Bound, step)
		case t.Form == Variable:
			if balance[t.Name] += step; balance[t.Name] < 0 {
				repeated = t.Name
			}
		case t.Op != ir.OpFreeze:
			for _, arg := range t.Args {
				count(arg, step)
			}
		}
	}
	for _, x := range r.Conditions {
		if x.Word == match.Defined {
			balance[x.Args[0].Term.Name] = match.MaxTerms
		}
	}
	count(r.Pattern, 1)
	count(r.Result, -1)
	return repeated
}

// RoundsFreely reports whether the pattern requires a flag that allows another rounding.
func (r *Rule) RoundsFreely() bool {
	return slices.ContainsFunc(r.Terms, func(t *Term) bool { return t.Flags&(ir.Reassoc|ir.ARcp) != 0 })
}

// IsConstant reports whether t stands for a constant.
func (t *Term) IsConstant() bool { return t.Form != Variable && t.Form != Operation }

// HasAux reports whether t is an operation with a predicate or a number of bits.
func (t *Term) HasAux() bool {
	return t.Form == Operation && (t.operation.shape == comparison || t.operation.shape == inRegister)
}

// ruleError is a fault in a rule. The parser panics with it, and Parse adds the place.
type ruleError string

func failf(format string, args ...any) { panic(ruleError(fmt.Sprintf(format, args...))) }
