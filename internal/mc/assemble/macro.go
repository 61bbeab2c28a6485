package assemble

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

// macro is text with parameters.
type macro struct {
	parameters []parameter
	body       string
}

type parameter struct {
	name, value string // the value is the default, until an argument replaces it
	required    bool
	variadic    bool
}

func (p *Parser) macroNamed(name string) *macro {
	m, known := p.macros[name]
	if !known && p.Outer != nil {
		return p.Outer.macroNamed(name)
	}
	return m
}

func (p *Parser) macroDirective(name string) bool {
	switch name {
	case ".macro":
		p.defineMacro()
	case ".purgem":
		p.Ordered = true
		record(&p.macros, p.name(), nil)
	case ".exitm":
		p.exitMacro()
	case ".rept", ".rep":
		times := p.within(0, maxExpansion)
		p.push(input{body: p.block(repetitions, ".endr"), times: times})
	case ".irp", ".irpc":
		p.iterate(name == ".irpc")
	case ".noaltmacro":
	default:
		return false
	}
	return true
}

var repetitions = []string{".rept", ".rep", ".irp", ".irpc"}

// block reads the statements up to the one that closes the current statement's block.
func (p *Parser) block(openers []string, closers ...string) string {
	if !p.AtEnd() {
		p.Expected("the end of the statement")
	}
	var body strings.Builder
	opening, line := p.statement, p.line
	for depth := 1; p.nextOfInput(); body.WriteString(p.statement + "\n") {
		p.skipLabels()
		if word := strings.ToLower(p.Token.Text); slices.Contains(openers, word) {
			depth++
		} else if slices.Contains(closers, word) {
			depth--
		}
		if depth == 0 {
			body.WriteString(p.statement[:p.start]) // its labels
			p.Rest()
			p.line = line
			return body.String()
		}
	}
	p.statement, p.line = opening, line
	p.Errorf("this has no %s", closers[0])
	return ""
}

func (p *Parser) defineMacro() {
	name, m := p.name(), &macro{}
	if p.macroNamed(name) != nil {
		p.Errorf("the macro '%s' is already defined", name)
	}
	for p.Accept(","); !p.AtEnd(); p.Accept(",") {
		each := parameter{name: p.name()}
		if p.Accept(":") {
			if each.required = p.Accept("req"); !each.required {
				p.Expect("vararg")
				each.variadic = true
			}
		}
		if p.Accept("=") {
			each.value = p.argument()
		}
		m.parameters = append(m.parameters, each)
	}
	m.body, p.Ordered = p.block([]string{".macro"}, ".endm", ".endmacro"), true
	record(&p.macros, name, m)
}

// argument reads up to a comma, or a space that has no operator beside it, outside parentheses.
func (p *Parser) argument() string {
	start, end, depth, joined := p.start, p.start, 0, true
	if p.Token.Kind == String && (p.Peek().Text == "," || p.Peek().Kind != Punctuation) {
		quoted := p.Next().Text
		return strings.TrimSuffix(quoted[1:], `"`)
	}
	for ; !p.AtEnd() && (depth > 0 || p.Token.Text != ","); p.Next() {
		operator := p.precedenceOf(p.Token) != 0 && p.Token.Text != "%"
		if p.start > end && depth == 0 && !joined && !operator && p.Scope.Format != mc.MachO {
			break
		}
		switch p.Token.Text {
		case "(":
			depth++
		case ")":
			depth--
		}
		end, joined = p.next, operator
	}
	return p.statement[start:end]
}

// useMacro expands the macro that has a name, if there is one.
func (p *Parser) useMacro(name string) bool {
	m := p.macroNamed(name)
	if m == nil {
		return false
	}
	bound := slices.Clone(m.parameters)
	for i := 0; !p.AtEnd(); i++ {
		if named := slices.IndexFunc(bound, func(each parameter) bool { return each.name == p.Token.Text }); named >= 0 && p.Peek().Text == "=" {
			i = named
			p.Next()
			p.Next()
		}
		switch {
		case i == len(bound) && len(m.parameters) == 0 && p.Scope.Format == mc.MachO:
			bound = append(bound, parameter{name: "$" + strconv.Itoa(i)})
		case i >= len(bound):
			p.Errorf("the macro '%s' takes %d arguments", name, len(bound))
		}
		if bound[i].variadic {
			bound[i].value = p.Rest()
		} else if value := p.argument(); value != "" {
			bound[i].value = value
		}
		p.Accept(",")
	}
	for _, each := range bound {
		if each.required && each.value == "" {
			p.Errorf("the macro '%s' needs a value for '%s'", name, each.name)
		}
	}
	p.push(input{body: p.substitute(m.body, bound), times: 1, isMacro: true})
	p.uses, p.Ordered = p.uses+1, true
	return true
}

// substitute replaces each \name in a body. On Mach-O, a macro without parameters has $0, $1 and so on.
func (p *Parser) substitute(body string, bound []parameter) string {
	escape := `\`
	if len(bound) > 0 && bound[0].name == "$0" {
		escape = "$"
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(body, escape)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		name := rest[:wordLength(rest)]
		if escape == "$" {
			name = rest[:min(len(rest), 1)]
		}
		i := slices.IndexFunc(bound, func(each parameter) bool { return strings.TrimPrefix(each.name, "$") == name })
		value := escape
		switch {
		case i >= 0:
			value, body = bound[i].value, rest[len(name):]
		case strings.HasPrefix(rest, "()"):
			value, body = "", rest[2:]
		case strings.HasPrefix(rest, "@"):
			value, body = strconv.Itoa(p.uses), rest[1:]
		case name == "$":
			body = rest[1:]
		default:
			body = rest
		}
		p.spend(int64(len(value)))
		out.WriteString(value)
	}
}

func (p *Parser) exitMacro() {
	for i, in := range slices.Backward(p.inputs) {
		if in.isMacro {
			p.inputs, p.conditions = p.inputs[:i], p.conditions[:min(in.conditions, len(p.conditions))]
			return
		}
	}
	p.Errorf(".exitm is not within a macro")
}

// iterate reads .irp, or .irpc, whose values are the characters of its argument.
func (p *Parser) iterate(characters bool) {
	name := p.name()
	var values []string
	for p.Accept(","); !p.AtEnd(); p.Accept(",") {
		values = append(values, p.argument())
	}
	if characters {
		values = strings.Split(strings.Join(values, ""), "")
	}
	body := p.block(repetitions, ".endr")
	var out strings.Builder
	for _, value := range values {
		p.spend(int64(len(body)))
		out.WriteString(p.substitute(body, []parameter{{name: name, value: value}}) + "\n")
	}
	p.push(input{body: out.String(), times: 1})
}
