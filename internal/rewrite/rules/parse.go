package rules

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

var (
	ruleLine     = regexp.MustCompile(`^([a-z0-9-]+):\s*((.+?)=>(.+?)(?: if (.+?))?(?: when (.+))?)$`)
	braces       = regexp.MustCompile(`\{([^{}]*)\}`)
	variableName = regexp.MustCompile(`^[a-df-mo-su-z]$`) // the matcher itself uses e, n, t and v
	constantName = regexp.MustCompile(`^[A-Z]$`)
	targetOpName = regexp.MustCompile(`^op[A-Z]`)
)

// Load reads the rules of all *.rules files in dir, in the order of the files' names.
func Load(dir string) ([]*Rule, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var all []*Rule
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".rules" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		rules, err := Parse(entry.Name(), string(text))
		if err != nil {
			return nil, err
		}
		all = append(all, rules...)
	}
	return all, nil
}

// Parse reads the rules in the text of one file.
func Parse(filename, text string) (rules []*Rule, err error) {
	var place string
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case ruleError:
			rules, err = nil, fmt.Errorf("%s: %s", place, fault)
		default:
			panic(fault)
		}
	}()
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		place = fmt.Sprintf("%s:%d", filename, i+1)
		line, _, _ = strings.Cut(line, "//")
		if line = strings.Join(strings.Fields(line), " "); line == "" {
			continue
		}
		for _, expanded := range expandBraces(line) {
			rules = append(rules, parseRule(place, expanded))
		}
	}
	return rules, nil
}

// expandBraces makes one line for each position in the line's {a, b} lists, which run in step.
func expandBraces(line string) []string {
	first := braces.FindString(line)
	lines := make([]string, len(splitList(first)))
	for i := range lines {
		lines[i] = braces.ReplaceAllStringFunc(line, func(list string) string {
			choices := splitList(list)
			if len(choices) != len(lines) {
				failf("%s and %s differ in length", first, list)
			}
			return strings.TrimSpace(choices[i])
		})
	}
	return lines
}

// splitList cuts {a, f(b, c)} at the commas outside parentheses.
func splitList(list string) []string {
	var items []string
	for _, piece := range strings.Split(strings.Trim(list, "{}"), ",") {
		if last := len(items) - 1; last >= 0 && strings.Count(items[last], "(") > strings.Count(items[last], ")") {
			items[last] += "," + piece
		} else {
			items = append(items, piece)
		}
	}
	return items
}

func parseRule(place, line string) *Rule {
	parts := ruleLine.FindStringSubmatch(line)
	if parts == nil {
		failf("expected name: pattern => result [if guard] [when guard]")
	}
	r := &Rule{Name: parts[1], Place: place, Text: parts[2], bound: map[string]*Term{}, mentions: map[string]int{}}
	r.Pattern, r.result = parseTerm(parseExpr(parts[3])), parseTerm(parseExpr(parts[4]))
	if r.Pattern.Form != Operation {
		failf("a pattern must be an operation")
	}
	r.typePattern()
	r.typeResult(r.result, r.Pattern.Type)
	if parts[5] != "" {
		r.addGuard(parseExpr(parts[5]), false)
	}
	if parts[6] != "" {
		r.addGuard(parseExpr(parts[6]), true)
	}
	return r
}

func parseExpr(text string) ast.Expr {
	// "select" is a keyword of Go.
	expr, err := parser.ParseExpr(strings.ReplaceAll(text, "select", "Select"))
	if err != nil {
		failf("cannot read %q: %v", strings.TrimSpace(text), err)
	}
	return expr
}

func parseTerm(expr ast.Expr) *Term {
	switch expr := expr.(type) {
	case *ast.Ident:
		switch {
		case variableName.MatchString(expr.Name):
			return &Term{Form: Variable, Name: expr.Name}
		case constantName.MatchString(expr.Name):
			return &Term{Form: Constant, Name: expr.Name}
		}
		failf("%s is not a name: use one letter, a capital for a constant, and not e, n, t or v", expr.Name)
	case *ast.CallExpr:
		if name, ok := expr.Fun.(*ast.Ident); !ok || functions[name.Name].code == "" {
			return parseOperation(expr)
		}
	}
	if literal := parseLiteral(expr); literal != nil {
		return literal
	}
	return &Term{Form: Computed, syntax: expr}
}

// parseLiteral returns nil unless expr is a number, perhaps with a minus sign.
func parseLiteral(expr ast.Expr) *Term {
	text := types.ExprString(expr)
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return &Term{Form: Literal, Bits: uint64(n)}
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return &Term{Form: FloatLiteral, Bits: math.Float64bits(x)}
	}
	return nil
}

// parseOperation reads op.flag.flag[name](arguments).
func parseOperation(call *ast.CallExpr) *Term {
	t := &Term{Form: Operation}
	head := call.Fun
	if index, ok := head.(*ast.IndexExpr); ok {
		if head, t.Name = index.X, types.ExprString(index.Index); !variableName.MatchString(t.Name) {
			failf("%s is not the name of a value", t.Name)
		}
	}
	words := strings.Split(types.ExprString(head), ".")
	for _, word := range words[1:] {
		t.addModifier(word)
	}
	name, args := words[0], call.Args
	if _, ok := findPred(ir.OpICmp, name); ok {
		name, args = "icmp", append([]ast.Expr{ast.NewIdent(name)}, args...)
	}
	if t.operation = findOperation(strings.ToLower(name)); targetOpName.MatchString(name) {
		t.operation = &operation{ir.FirstTargetOp, name, uniform, len(args), Any}
	} else if t.operation == nil {
		failf("unknown operation or function %s", name)
	}
	t.Op = t.operation.op
	if t.hasAux() && len(args) > 0 {
		t.syntax, args = args[0], args[1:]
	}
	if len(args) != t.operation.arity || len(args) == 0 {
		failf("wrong number of operands for %s", words[0])
	}
	for _, arg := range args {
		t.Args = append(t.Args, parseTerm(arg))
	}
	return t
}

func (t *Term) addModifier(word string) {
	for _, f := range flagNames {
		if strings.ToLower(f.goName) == word {
			t.Flags |= f.flag
			return
		}
	}
	switch word {
	case "once":
		t.once = true
	case "same":
		t.inherits = true
	default:
		failf("unknown flag %s", word)
	}
}

// bindAux reads the predicate or number of bits of an operation in a pattern.
func (r *Rule) bindAux(t *Term) {
	text := types.ExprString(t.syntax)
	if p, ok := findPred(t.Op, text); ok && t.operation.shape == comparison {
		t.Aux = uint64(p)
		return
	}
	if lit, ok := t.syntax.(*ast.BasicLit); ok && lit.Kind == token.INT && t.operation.shape == inRegister {
		t.Aux = parseLiteral(lit).Bits
		return
	}
	if !variableName.MatchString(text) || r.bound[text] != nil {
		failf("%s must be a predicate, a number of bits or a fresh name", text)
	}
	t.AuxName, r.bound[text] = text, t
}
