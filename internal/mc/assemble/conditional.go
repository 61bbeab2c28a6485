package assemble

import "strings"

// condition is the state of an open .if.
type condition uint8

const (
	taking  condition = iota
	waiting           // no branch has been taken yet
	over
)

func (p *Parser) skipping() bool {
	return len(p.conditions) > 0 && p.conditions[len(p.conditions)-1] != taking
}

// conditional reads .if and its kin. It is the only reader of the statements that are skipped.
func (p *Parser) conditional(name string) bool {
	last := len(p.conditions) - 1
	switch {
	case strings.HasPrefix(name, ".if") && p.skipping():
		p.conditions = append(p.conditions, over)
	case strings.HasPrefix(name, ".if"):
		p.conditions = append(p.conditions, takingIf(p.test(name[len(".if"):])))
	case name != ".else" && name != ".elseif" && name != ".endif":
		return false
	case last < 0:
		p.Errorf("%s has no .if before it", name)
	case name == ".endif":
		p.conditions = p.conditions[:last]
	case p.conditions[last] != waiting:
		p.conditions[last] = over
		p.Rest()
	default:
		p.conditions[last] = takingIf(name == ".else" || p.Number() != 0)
	}
	return true
}

func takingIf(holds bool) condition {
	if holds {
		return taking
	}
	return waiting
}

// test reads the operands of the directive that is .if and a suffix.
func (p *Parser) test(suffix string) bool {
	switch suffix {
	case "", "ne":
		return p.Number() != 0
	case "eq":
		return p.Number() == 0
	case "gt":
		return p.Number() > 0
	case "ge":
		return p.Number() >= 0
	case "lt":
		return p.Number() < 0
	case "le":
		return p.Number() <= 0
	case "def", "ndef", "notdef":
		p.Ordered = true
		return p.state(p.name()).defined == (suffix == "def")
	case "b", "nb":
		return (p.Rest() == "") == (suffix == "b")
	case "c", "nc", "eqs", "nes":
		a, b, _ := strings.Cut(p.Rest(), ",")
		return (strings.TrimSpace(a) == strings.TrimSpace(b)) == (suffix[0] != 'n')
	}
	p.Errorf("unknown directive '.if%s'", suffix)
	return false
}
