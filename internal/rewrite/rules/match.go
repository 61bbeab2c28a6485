package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// matcher is the code for one way round of a rule's commutative operations.
type matcher struct {
	rule    *Rule
	swapped []*Term
	shape   []string          // conditions on opcodes and flags, after which the names can be bound
	values  []string          // conditions that need the names
	defs    map[string]string // Go expressions for names and types
	order   []string          // the keys of defs
}

// commutes reports whether the operands of t must be tried both ways round. Constants are always
// on the right, and two variables that appear nowhere else can be matched either way.
func (r *Rule) commutes(t *Term) bool {
	if t.Form != Operation || !t.Op.IsCommutative() && t.operation.shape != comparison {
		return false
	}
	x, y := t.Args[0], t.Args[1]
	if x.isConstant() || y.isConstant() {
		return false
	}
	if x.Form == Variable && y.Form == Variable {
		return x.Name != y.Name && r.mentions[x.Name]+r.mentions[y.Name] > 2
	}
	return true
}

// writeGo writes the statements that try r on the node v, whose operands are v0, v1 and so on.
func (r *Rule) writeGo(out *strings.Builder) {
	ways := [][]*Term{nil}
	r.Pattern.Walk(func(t *Term) {
		if r.commutes(t) {
			for _, way := range ways {
				ways = append(ways, append(slices.Clone(way), t))
			}
		}
	})
	fmt.Fprintf(out, "// %s: %s\n", r.Name, r.Text)
	for _, way := range ways {
		m := matcher{rule: r, swapped: way, defs: map[string]string{}}
		m.match(r.Pattern, "v")
		m.define(r.boolean.goName(), "n.Type.WithElem(ir.I1)")
		m.write(out)
	}
}

var shallowValue = regexp.MustCompile(`^v\d?$`)

// nodeOf returns the Go for a value's node. Those of the root and its operands are at hand.
func nodeOf(value string) string {
	if shallowValue.MatchString(value) {
		return "n" + value[1:]
	}
	return "e.Node(" + value + ")"
}

func operandOf(value string, i int) string {
	if value == "v" {
		return fmt.Sprint("v", i)
	}
	return fmt.Sprintf("e.Arg(%s, %d)", value, i)
}

func (m *matcher) test(format string, args ...any) {
	m.shape = append(m.shape, fmt.Sprintf(format, args...))
}

func (m *matcher) define(name, code string) {
	if m.defs[name] == "" {
		m.defs[name], m.order = code, append(m.order, name)
	}
}

// bind names code, or tests that it equals what already has the name.
func (m *matcher) bind(name, code string) {
	if first := m.defs[name]; first != "" {
		m.test("%s == %s", code, first)
	}
	m.define(name, code)
}

func (m *matcher) match(t *Term, value string) {
	node := nodeOf(value)
	m.define(t.Type.goName(), node+".Type")
	switch t.Form {
	case Variable:
		m.bind(t.Name, value)
	case Operation:
		m.matchOperation(t, value)
	case Constant:
		m.test("%s.Op == ir.OpConst", node)
		m.bind(t.Name, node+".Aux")
	default:
		m.test("%s.Op == ir.OpConst", node)
		if t.Form == Literal && t.Bits <= 1 {
			m.test("%s.Aux == %s", node, t.code)
		} else {
			m.values = append(m.values, node+".Aux == "+t.code)
		}
	}
}

func (m *matcher) matchOperation(t *Term, value string) {
	node, swapped := nodeOf(value), slices.Contains(m.swapped, t)
	if value != "v" {
		m.test("%s.Op == %s", node, t.goOp())
	}
	if t.Flags != 0 {
		m.test("%s.Flags.Has(%s)", node, goFlags(t.Flags))
	}
	if t.Name != "" {
		m.bind(t.Name, value)
	}
	if t.once {
		m.values = append(m.values, "e.HasOneUse("+value+")")
	}
	m.matchAux(t, node, swapped)
	for i, arg := range t.Args {
		if swapped && i < 2 {
			i = 1 - i
		}
		m.match(arg, operandOf(value, i))
	}
	if t.Op == ir.OpSelect {
		m.values = append(m.values, fmt.Sprintf("%s.Type.IsVector() == %s.Type.IsVector()", node, nodeOf(operandOf(value, 0))))
	}
}

func (m *matcher) matchAux(t *Term, node string, swapped bool) {
	switch {
	case !t.hasAux():
	case t.Op == ir.OpSExtInReg && t.AuxName != "":
		m.bind(t.AuxName, node+".Aux")
	case t.Op == ir.OpSExtInReg:
		m.test("%s.Aux == %d", node, t.Aux)
	case t.AuxName != "" && swapped:
		m.bind(t.AuxName, node+".Pred().Swapped()")
	case t.AuxName != "":
		m.bind(t.AuxName, node+".Pred()")
	case swapped:
		m.test("%s.Pred() == %s", node, goPred(ir.Pred(t.Aux).Swapped()))
	default:
		m.test("%s.Pred() == %s", node, goPred(ir.Pred(t.Aux)))
	}
}

func (m *matcher) write(out *strings.Builder) {
	r := m.rule
	tests := slices.Concat(r.typeTests, m.values, r.valueTests, []string{fmt.Sprintf("e.Fire(%q)", r.Name)})
	body := fmt.Sprintf("%s {\nreturn %s\n}\n", strings.Join(tests, " && "), r.result.goValue())
	var names, codes []string
	for _, name := range m.order {
		if mentionsName(body, name) {
			names, codes = append(names, name), append(codes, m.defs[name])
		}
	}
	if len(names) > 0 {
		body = strings.Join(names, ", ") + " := " + strings.Join(codes, ", ") + "; " + body
	}
	if len(m.shape) == 0 {
		fmt.Fprintf(out, "if %s", body)
	} else {
		fmt.Fprintf(out, "if %s {\nif %s}\n", strings.Join(m.shape, " && "), body)
	}
}

var commentOrString = regexp.MustCompile(`//.*|"[^"]*"`)

// mentionsName reports whether Go code uses a variable or package, for it must declare no other.
func mentionsName(code, name string) bool {
	return regexp.MustCompile(`(^|[^.\w])` + name + `\b`).MatchString(commentOrString.ReplaceAllString(code, ""))
}

// goValue returns the Go that builds a term of the result.
func (t *Term) goValue() string {
	if t.Form == Variable {
		return t.Name
	}
	if t.Form != Operation {
		return fmt.Sprintf("e.Const(%s, %s)", t.Type.goName(), t.code)
	}
	flags, aux := goFlags(t.Flags), "0"
	if t.inherits {
		flags = strings.TrimSuffix("n.Flags|"+flags, "|0")
	}
	if t.hasAux() {
		aux = t.code
	}
	args := []string{t.goOp(), flags, t.Type.goName(), aux}
	for _, arg := range t.Args {
		args = append(args, arg.goValue())
	}
	return "e.Make(" + strings.Join(args, ", ") + ")"
}

func (t *Term) goOp() string {
	if t.Op == ir.FirstTargetOp {
		return t.operation.goName
	}
	return "ir.Op" + t.operation.goName
}

func goFlags(flags ir.Flags) string {
	var names []string
	for _, f := range flagNames {
		if flags.Has(f.flag) {
			names = append(names, "ir."+f.goName)
		}
	}
	if names == nil {
		return "0"
	}
	return strings.Join(names, "|")
}
