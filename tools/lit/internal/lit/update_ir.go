package lit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const irName = `(?:"[^"]*"|[-\w$.]+)`

var (
	typeLine  = regexp.MustCompile(`^(%` + irName + `) = type `)
	blockLine = regexp.MustCompile(`^(` + irName + `):$`)
	// Strings are tokens so that nothing within them is taken for a name.
	irToken   = regexp.MustCompile(`%` + irName + `|"[^"]*"|[#!]\d+`)
	nonLetter = regexp.MustCompile(`\W`)
)

// describeIR returns checks for each function in IR. Values and blocks become
// variables, so that the checks hold however they are named.
func describeIR(lines []string) map[string][]check {
	functions := map[string][]check{}
	types := map[string]bool{}
	for i, line := range lines {
		if groups := typeLine.FindStringSubmatch(line); groups != nil {
			types[groups[1]] = true
		}
		name := definedFunction(line)
		if name == "" {
			continue
		}
		if end := slices.Index(lines[i:], "}"); end > 0 {
			n := namer{types: types, blocks: map[string]bool{}, variables: map[string]string{}, taken: map[string]bool{}}
			functions[name] = n.describe(line, lines[i+1:i+end])
		}
	}
	return functions
}

// A namer gives FileCheck variables to the local names of one function.
type namer struct {
	types, blocks map[string]bool
	variables     map[string]string
	taken         map[string]bool
}

func (n *namer) describe(header string, body []string) []check {
	for _, line := range body {
		if groups := blockLine.FindStringSubmatch(withoutComment(line)); groups != nil {
			n.blocks["%"+groups[1]] = true
		}
	}
	label := defineLine.FindString(header)
	checks := []check{{"-LABEL", " " + literal(label)}, {"-SAME", " " + n.pattern(header[len(label):])}}
	follows := true
	for _, line := range body {
		if line = withoutComment(line); line == "" {
			follows = false
			continue
		}
		var pattern string
		if groups := blockLine.FindStringSubmatch(line); groups != nil {
			pattern = n.variable("%"+groups[1], "BB", ".*") + ":"
		} else {
			pattern = n.pattern(line)
		}
		checks, follows = append(checks, bodyCheck(follows, line, pattern)), true
	}
	return checks
}

func (n *namer) pattern(line string) string {
	return irToken.ReplaceAllStringFunc(literal(line), func(token string) string {
		switch {
		case token[0] == '#' || token[0] == '!':
			return token[:1] + "{{[0-9]+}}"
		case n.blocks[token]:
			return "%" + n.variable(token, "BB", ".*")
		case token[0] == '"' || n.types[token]:
			return token
		}
		return n.variable(token, "TMP", "%.*")
	})
}

// variable defines a name's variable at its first appearance and uses it afterwards.
func (n *namer) variable(name, ifNumbered, regex string) string {
	if variable, ok := n.variables[name]; ok {
		return "[[" + variable + "]]"
	}
	stem := strings.ToUpper(nonLetter.ReplaceAllString(strings.Trim(name[1:], `"`), "_"))
	if stem == "" || stem[0] <= '9' {
		stem = ifNumbered + stem
	}
	variable := stem
	for i := 1; n.taken[variable]; i++ {
		variable = stem + "_" + strconv.Itoa(i)
	}
	n.variables[name], n.taken[variable] = variable, true
	return "[[" + variable + ":" + regex + "]]"
}
