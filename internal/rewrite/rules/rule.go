package rules

import (
	"fmt"
	"go/ast"

	"github.com/gollc/gollc/internal/ir"
)

// Rule is one rule, with its braces expanded and its types inferred.
type Rule struct {
	Name    string
	Place   string // file:line
	Text    string // all that follows the name
	Pattern *Term
	Types   []*Type    // the distinct types of the pattern
	Casts   [][2]*Type // pairs of them of which the first is narrower

	result     *Term
	boolean    *Type
	bound      map[string]*Term // the first term that each name stands for
	mentions   map[string]int   // how often the pattern and the guards use each name
	typeTests  []string         // Go conditions, cheapest group first
	valueTests []string
}

// Kind is a set of lane types. Each kind but Float lies within the one before it.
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

	index  int
	merged *Type // the type that it was found to equal
}

func (t *Type) find() *Type {
	for t.merged != nil {
		t = t.merged
	}
	return t
}

func (t *Type) goName() string { return fmt.Sprint("t", t.index) }

// Form says what a [Term] is.
type Form uint8

// The forms of term.
const (
	Variable     Form = iota // x: any value
	Constant                 // C: an integer constant or splat
	Literal                  // 0 or -1
	FloatLiteral             // -0.0
	Computed                 // C + 1
	Operation
)

// Term is a node of a pattern or a result.
type Term struct {
	Form     Form
	Name     string // of a variable or a constant, or given to an operation as add[name](x, y)
	Type     *Type
	Bits     uint64 // of a literal; of a float64 for a FloatLiteral
	Analysed bool   // a guard asks what is known about this variable

	Op      ir.Op
	Flags   ir.Flags // that a pattern requires or a result sets
	Args    []*Term
	AuxName string // the variable that stands for a pattern's predicate or number of bits
	Aux     uint64 // the predicate or number of bits, if AuxName is empty

	operation *operation
	once      bool     // the pattern wants it to have one use
	inherits  bool     // the result takes the flags of the pattern's root
	syntax    ast.Expr // of a computed constant, or of the Aux of a result
	code      string   // the Go for syntax
}

// Walk calls visit on t and every term below it, parents first.
func (t *Term) Walk(visit func(*Term)) {
	visit(t)
	for _, arg := range t.Args {
		arg.Walk(visit)
	}
}

// Repeats returns a variable that the result uses more often than the pattern, or "". Such a rule
// is wrong for undef, whose uses may each see another value.
func (r *Rule) Repeats() string {
	balance, repeated := map[string]int{}, ""
	r.Pattern.Walk(func(t *Term) { balance[t.Name]++ })
	r.result.Walk(func(t *Term) {
		if balance[t.Name]--; t.Form == Variable && balance[t.Name] < 0 {
			repeated = t.Name
		}
	})
	return repeated
}

func (t *Term) isConstant() bool { return t.Form != Variable && t.Form != Operation }

func (t *Term) hasAux() bool {
	return t.Form == Operation && (t.operation.shape == comparison || t.operation.shape == inRegister)
}

// ruleError is a fault in a rule. The parser panics with it, and Parse adds the place.
type ruleError string

func failf(format string, args ...any) { panic(ruleError(fmt.Sprintf(format, args...))) }
