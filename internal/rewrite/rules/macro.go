package rules

import (
	_ "embed"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// prelude holds the macros that every file may use.
//
//go:embed prelude.let
var prelude string

var (
	macroLine = regexp.MustCompile(`^let (\w+)(?:\(([\w, ]*)\))? = (.+)$`)
	word      = regexp.MustCompile(`\.?\b[A-Za-z]\w*`)
)

type macro struct {
	params []string
	body   string
}

// scope is what a rule can see.
type scope struct {
	macros map[string]macro
	// expandTargets says that a target's opcode stands for its macro, which otherwise is only its meaning.
	expandTargets bool
}

func (s *scope) define(line string) {
	parts := macroLine.FindStringSubmatch(line)
	if parts == nil {
		failf("expected let name(parameters) = text")
	}
	name, body := parts[1], parts[3]
	if _, taken := s.macros[name]; taken || findOperation(name) != nil || functions[name].result != "" {
		failf("%s is already defined", name)
	}
	if slices.Contains(word.FindAllString(body, -1), name) {
		failf("%s uses itself", name)
	}
	parseExpr(body)
	s.macros[name] = macro{strings.FieldsFunc(parts[2], func(r rune) bool { return r == ',' || r == ' ' }), body}
}

// expand returns the text of a macro with its arguments in place, or nil if there is no such macro.
func (s *scope) expand(name string, args []ast.Expr) ast.Expr {
	m, ok := s.macros[name]
	if !ok || targetOpName.MatchString(name) && !s.expandTargets {
		return nil
	}
	if len(args) != len(m.params) {
		failf("wrong number of arguments for %s", name)
	}
	return parseExpr(word.ReplaceAllStringFunc(m.body, func(w string) string {
		if i := slices.Index(m.params, w); i >= 0 {
			return "(" + types.ExprString(args[i]) + ")"
		}
		return w
	}))
}
