package rules

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

var (
	ruleLine     = regexp.MustCompile(`^([a-z0-9-]+):\s*((.+?)=>(.+?)(?: if (.+?))?(?: when (.+))?)$`)
	doubleBraces = regexp.MustCompile(`\{\{[^{}]*\}\}`)
	braces       = regexp.MustCompile(`\{[^{}]*\}`)
	variableName = regexp.MustCompile(`^[a-z]$`)
	constantName = regexp.MustCompile(`^[A-Z]$`)
	dagFolder    = regexp.MustCompile(`/internal/(sdag|backend)(/\w+)*$`)
	targetOpName = regexp.MustCompile(`\bop[A-Z]`)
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
	path, err := filepath.Abs(dir)
	for _, r := range all {
		r.InDAG = dagFolder.MatchString(filepath.ToSlash(path))
	}
	return all, err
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
	s := &scope{macros: map[string]macro{}}
	for _, text := range []string{prelude, strings.TrimPrefix(text, "\ufeff")} {
		for i, line := range strings.Split(text, "\n") {
			place = fmt.Sprintf("%s:%d", filename, i+1)
			line, _, _ = strings.Cut(line, "//")
			if line = strings.Join(strings.Fields(line), " "); strings.HasPrefix(line, "let ") {
				s.define(line)
			} else if line != "" {
				rules = s.appendRules(rules, place, line)
			}
		}
	}
	return rules, nil
}

func (s *scope) appendRules(rules []*Rule, place, line string) []*Rule {
	for _, outer := range expandLists(doubleBraces, line) {
		for _, expanded := range expandLists(braces, outer) {
			r := s.parseRule(place, expanded)
			r.Meant = r
			if targetOpName.MatchString(expanded) {
				r.Meant = (&scope{s.macros, true}).parseRule(place, expanded)
			}
			r.encode(&vocabulary{}) // to find what does not fit the encoding while the place is known
			rules = append(rules, r)
		}
	}
	return rules
}

// expandLists makes one line for each position in the line's lists of one kind, which run in step.
func expandLists(lists *regexp.Regexp, line string) []string {
	first := lists.FindString(line)
	lines := make([]string, len(splitList(first)))
	for i := range lines {
		lines[i] = lists.ReplaceAllStringFunc(line, func(list string) string {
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

func (s *scope) parseRule(place, line string) *Rule {
	parts := ruleLine.FindStringSubmatch(line)
	if parts == nil {
		failf("expected name: pattern => result [if guard] [when guard]")
	}
	r := &Rule{Name: parts[1], Place: place, Text: parts[2], scope: s, bound: map[string]*Term{}, mentions: map[string]int{}}
	r.Pattern, r.Result = s.parseTerm(parseExpr(parts[3])), s.parseTerm(parseExpr(parts[4]))
	if r.Pattern.Form != Operation {
		failf("a pattern must be an operation")
	}
	r.typePattern()
	r.typeResult(r.Result, r.Pattern.Type)
	if parts[5] != "" {
		r.Conditions = appendConjuncts(r.Conditions, r.compileGuard(parseExpr(parts[5]), false))
	}
	if parts[6] != "" {
		r.profits = appendConjuncts(nil, r.compileGuard(parseExpr(parts[6]), true))
	}
	r.Conditions = slices.Concat(r.typeTests, r.Conditions)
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

func (s *scope) parseTerm(expr ast.Expr) *Term {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		switch {
		case variableName.MatchString(expr.Name):
			return &Term{Form: Variable, Name: expr.Name}
		case constantName.MatchString(expr.Name):
			return &Term{Form: Constant, Name: expr.Name}
		case expr.Name != "Inf":
			failf("%s is not a name: use one letter, a capital for a constant", expr.Name)
		}
	case *ast.CallExpr:
		if name, ok := expr.Fun.(*ast.Ident); !ok || functions[name.Name].result == "" {
			return s.parseCall(expr)
		}
	}
	text := types.ExprString(ast.Unparen(expr))
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && strings.ContainsAny(text, ".I"):
		if math.Float64bits(x)<<16 != 0 {
			failf("%s has too many digits", text)
		}
		return &Term{Form: FloatLiteral, Value: x}
	case err == nil && math.Abs(x) <= 1:
		return &Term{Form: Literal, Value: x}
	}
	return &Term{Form: Computed, syntax: expr}
}

// parseCall reads name.modifier.modifier[value](arguments).
func (s *scope) parseCall(call *ast.CallExpr) *Term {
	head, valueName := call.Fun, ""
	if index, ok := head.(*ast.IndexExpr); ok {
		if head, valueName = index.X, types.ExprString(index.Index); !variableName.MatchString(valueName) {
			failf("%s is not the name of a value", valueName)
		}
	}
	words := strings.Split(types.ExprString(head), ".")
	var t *Term
	if expanded := s.expand(words[0], call.Args); expanded != nil {
		t = s.parseTerm(expanded)
	} else {
		t = s.parseOperation(words[0], call.Args)
	}
	if valueName != "" {
		t.Name = valueName
	}
	t.addModifiers(words[1:])
	return t
}

func (s *scope) parseOperation(name string, args []ast.Expr) *Term {
	t, written := &Term{Form: Operation}, name
	if _, ok := findPred(ir.OpICmp, name); ok {
		name, args = "icmp", append([]ast.Expr{ast.NewIdent(name)}, args...)
	}
	t.Resizes = name == "zresize" || name == "sresize"
	if t.Resizes {
		name = name[:1] + "ext"
	}
	t.operation = findOperation(strings.ToLower(name))
	if targetOpName.MatchString(name) {
		if _, ok := s.macros[name]; !ok {
			failf("say what %s means first: let %[1]s(x, y) = ...", name)
		}
		t.operation = &operation{ir.FirstTargetOp, name, uniform, len(args), Any, Any}
	} else if t.operation == nil {
		failf("unknown operation or function %s", name)
	}
	t.Op = t.operation.op
	if t.HasAux() && len(args) > 0 {
		t.syntax, args = ast.Unparen(args[0]), args[1:]
	}
	if len(args) != t.operation.arity || len(args) == 0 || len(args) > 3 {
		failf("wrong number of operands for %s", written)
	}
	for _, arg := range args {
		t.Args = append(t.Args, s.parseTerm(arg))
	}
	return t
}

func (t *Term) addModifiers(words []string) {
	flags := &t.Flags
	for i, word := range words {
		switch word {
		case "once":
			t.once = true
		case "shared":
			t.shared = true
		case "same":
			t.Inherits = true
		case "keep":
			flags = &t.Keeps
			if i == len(words)-1 {
				t.Keeps = ^ir.Flags(0)
			}
		default:
			if flagNames[word] == 0 {
				failf("unknown flag %s", word)
			}
			*flags |= flagNames[word]
		}
	}
}

// bindAux reads the predicate or number of bits of an operation in a pattern.
func (r *Rule) bindAux(t *Term) {
	text := types.ExprString(t.syntax)
	if p, ok := findPred(t.Op, text); ok && t.operation.shape == comparison {
		t.Aux = uint64(p)
		return
	}
	if bits, err := strconv.ParseUint(text, 10, 6); err == nil && t.operation.shape == inRegister {
		t.Aux = bits
		return
	}
	if !variableName.MatchString(text) || r.bound[text] != nil {
		failf("%s must be a predicate, a number of bits or a fresh name", text)
	}
	t.AuxName, r.bound[text] = text, t
}
