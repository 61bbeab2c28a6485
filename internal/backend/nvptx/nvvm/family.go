package nvvm

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// family is a row of a table.
//
// In its name, {a,b} offers alternatives, and a last * allows any type suffix. Each choice is captured,
// and $1 to $9 in the other fields stand for the captures. {a=x} matches a but captures x, and
// {a=x/y} captures two.
//
// Its signature is "results = arguments", each a group of registers:
//
//	pred b16 u32 f16x2 f64  a PTX type; r16, r32 and r64 may not be constants
//	imm 0..3 0..32/8        a constant: any, within bounds, or in steps
//	[.shared]               an address
//	r32*4*2                 as many as the factors say, which may be none
//	x:r32                   a group with a one-letter label
//	a(m16n8k8,f16)          a thread's share of matrix a, b, c or d of a product, or s for a sparse a
//
// In its code, #2 is the group at that position from 0, #x the one with that label, and # the next;
// without any, the groups follow in order. An operand whose group is empty is left out. #x+ repeats the
// last register up to a power of two. <x:p|q> is p if the constant x is 0, and q if it is 1.
type family struct {
	name, signature, code, need string
	effects                     Effects
}

const maxCaptures = 9

// match appends the captures of a pattern, if a name belongs to it.
func match(pattern, name string, captures []string) ([]string, bool) {
	literal, rest, found := strings.Cut(pattern, "{")
	if !found {
		stem, open := strings.CutSuffix(literal, "*")
		suffix, ok := strings.CutPrefix(name, stem)
		// The suffix of a typed pointer, as in p3i8, has no dot.
		return captures, ok && (suffix == "" || open && (suffix[0] == '.' || stem == "" && !isDigit(suffix[0])))
	}
	name, ok := strings.CutPrefix(name, literal)
	if !ok {
		return nil, false
	}
	choices, rest, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		written, meant, renamed := strings.Cut(choice, "=")
		if !renamed {
			meant = written
		}
		if tail, ok := strings.CutPrefix(name, written); ok {
			if all, ok := match(rest, tail, slices.AppendSeq(captures, strings.SplitSeq(meant, "/"))); ok {
				return all, true
			}
		}
	}
	return nil, false
}

// spellings lists the names in a pattern.
func spellings(pattern string) (names []string) {
	literal, rest, found := strings.Cut(pattern, "{")
	if !found {
		return []string{strings.TrimSuffix(literal, "*")}
	}
	choices, rest, _ := strings.Cut(rest, "}")
	tails := spellings(rest)
	for choice := range strings.SplitSeq(choices, ",") {
		written, _, _ := strings.Cut(choice, "=")
		for _, tail := range tails {
			names = append(names, literal+written+tail)
		}
	}
	return names
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func substitute(text string, captures []string) string {
	for i, capture := range captures {
		text = strings.ReplaceAll(text, "$"+strconv.Itoa(i+1), capture)
	}
	return text
}

// group is a window of an intrinsic's operands.
type group struct {
	label        byte
	first, count int
}

// expander works out one member of a family.
type expander struct {
	Intrinsic
	groups []group
	next   int // the group that a bare # stands for
}

func (f *family) member(captures []string) *Intrinsic {
	e := &expander{Intrinsic: Intrinsic{Need: Need(substitute(f.need, captures)), Effects: f.effects}}
	for word := range strings.FieldsSeq(substitute(f.signature, captures)) {
		if word == "=" {
			e.NumResults = len(e.Operands)
		} else {
			e.addGroup(word)
		}
	}
	code := substitute(f.code, captures)
	if !strings.Contains(code, "#") && len(e.groups) > 0 {
		code += " #" + strings.Repeat(", #", len(e.groups)-1)
	}
	if name, operands, found := strings.Cut(code, " "); found && name != "{" && !strings.HasSuffix(name, ";") {
		code = name + " \t" + operands
	}
	e.addCode(code)
	return &e.Intrinsic
}

func (e *expander) addGroup(word string) {
	g := group{first: len(e.Operands), count: 1}
	switch {
	case len(word) > 2 && word[1] == ':':
		g.label, word = word[0], word[2:]
	case len(word) > 2 && word[1] == '(':
		g.label = word[0]
		word, g.count = fragment(word)
	}
	factors := strings.Split(word, "*")
	for _, factor := range factors[1:] {
		g.count *= int(number(factor))
	}
	e.Operands = append(e.Operands, slices.Repeat([]Operand{operandNamed(factors[0])}, g.count)...)
	e.groups = append(e.groups, g)
}

func number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		panic(err) // a fault in a table
	}
	return n
}

func operandNamed(word string) Operand {
	o := Operand{Text: word, Step: 1}
	low, high, bounded := strings.Cut(word, "..")
	switch {
	case bounded:
		high, step, stepped := strings.Cut(high, "/")
		if stepped {
			o.Step = number(step)
		}
		o.Kind, o.Min, o.Max = Immediate, number(low), number(high)
	case word == "imm":
		o.Kind, o.Min, o.Max = Immediate, math.MinInt64, math.MaxInt64
	case word[0] == '[':
		o.Kind, o.Space = Address, word[1:len(word)-1]
	case word == "pred":
		o.Bits = 1
	default:
		element, paired := strings.CutSuffix(word, "x2")
		o.Bits = bitsOf(element)
		if paired {
			o.Bits *= 2
		} else if word == "f32" || word == "f64" {
			o.Kind = Float
		} else if word[0] != 'r' && !strings.HasSuffix(word, "f16") {
			o.Kind = Integer
		}
	}
	return o
}

func bitsOf(element string) int { return int(number(strings.TrimLeft(element, "bfrstu"))) }

// fragment divides a matrix, written as a(m16n8k8,f16), among the 32 threads of a warp.
func fragment(word string) (register string, count int) {
	var m, n, k int
	var element string
	if _, err := fmt.Sscanf(word[2:len(word)-1], "m%dn%dk%d,%s", &m, &n, &k, &element); err != nil {
		panic(err) // a fault in a table
	}
	elements := m * n
	switch word[0] {
	case 'a':
		elements = m * k
	case 's':
		elements = m * k / 2
	case 'b':
		elements = k * n
	}
	if element == "f64" {
		return "r64", elements / 32
	}
	return "r32", elements * bitsOf(element) / (32 * 32)
}

func (e *expander) labelled(label byte) group {
	if isDigit(label) {
		return e.groups[label-'0']
	}
	return e.groups[slices.IndexFunc(e.groups, func(g group) bool { return g.label == label })]
}

// qualifiers lists the choices that fewer processors have than the rest of their instruction.
var qualifiers = [...]struct {
	prefix string
	need   Need
}{
	{".cta_group::", tensorCores5},
	{".kind::i8", "100a 110a"},
}

func (e *expander) addCode(code string) {
	for code != "" {
		var plain, choice string
		plain, code, _ = strings.Cut(code, "<")
		e.addText(plain, Piece{If: None})
		if choice, code, _ = strings.Cut(code, ">"); choice == "" {
			break
		}
		for i, alternative := range strings.Split(choice[2:], "|") {
			when := Piece{If: e.labelled(choice[0]).first, Equals: int64(i)}
			for _, q := range &qualifiers {
				if strings.HasPrefix(alternative, q.prefix) {
					when.Need = q.need
				}
			}
			e.addText(alternative, when)
		}
	}
}

// addText adds pieces that have the condition of another.
func (e *expander) addText(text string, when Piece) {
	add := func(text string, operand int) {
		when.Text, when.Operand = text, operand
		e.Code = append(e.Code, when)
	}
	for {
		before, after, found := strings.Cut(text, "#")
		if !found {
			add(text, None)
			return
		}
		var g group
		if after != "" && (isDigit(after[0]) || after[0] >= 'a' && after[0] <= 'z') {
			g, after = e.labelled(after[0]), after[1:]
		} else {
			g, e.next = e.groups[e.next], e.next+1
		}
		length := g.count
		if text, found = strings.CutPrefix(after, "+"); found {
			length = 1 << bits.Len(uint(length-1))
		}
		if length == 0 { // it takes its comma and brackets with it
			kept := strings.TrimRight(before, "[{")
			text = strings.TrimSuffix(kept, ", ") + text[len(before)-len(kept):]
		}
		for i := range length {
			add(before, g.first+min(i, g.count-1))
			before = ", "
		}
	}
}
