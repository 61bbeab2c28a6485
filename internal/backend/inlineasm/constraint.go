// Package inlineasm reads the two small languages of inline assembly: the constraint string and the
// template. What a constraint letter or an operand modifier means is left to the target.
//
// Its errors carry no place; the caller reports them at the call.
package inlineasm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kind says which way an operand's value flows.
type Kind uint8

// The kinds of operand.
const (
	Input  Kind = iota
	Output      // "="
	Label       // "!i": a target of asm goto
)

// None stands for an index that an [Operand] lacks.
const None = -1

// Operand is one constraint other than a clobber. The template's $n is the n-th.
type Operand struct {
	Kind     Kind
	Early    bool // "&": written before the inputs are all read
	Indirect bool // "*": the argument is the address of the value
	// Codes are the places that the value may be in: a letter ("r"), a longer code ("Yz", "Upl") or a
	// register in braces ("{ax}"). An input that is only tied has none.
	Codes []string

	Tie    int // for an input, the output that shares its place; for that output, the input
	Arg    int // which argument of the call: inputs and indirect outputs have one
	Result int // which of the call's results: direct outputs have one
	Succ   int // for a label, which successor of the callbr; the first label has 1
}

// Constraints is a parsed constraint string.
type Constraints struct {
	Operands []Operand
	Clobbers []string // in lower case and without braces: "memory", "cc", "rax"

	NumArgs, NumResults, NumLabels int
}

// Allows reports whether any of the given letters is among the operand's codes.
func (o *Operand) Allows(letters string) bool {
	return slices.ContainsFunc(o.Codes, func(code string) bool { return len(code) == 1 && strings.Contains(letters, code) })
}

// Register returns the register that the operand names in braces, in lower case, or "".
func (o *Operand) Register() string {
	for _, code := range o.Codes {
		if code[0] == '{' && !strings.HasPrefix(code, flagPrefix) {
			return strings.ToLower(code[1 : len(code)-1])
		}
	}
	return ""
}

const flagPrefix = "{@cc"

// Condition returns the condition of a flag output, such as "nz" for "={@ccnz}", or "".
func (o *Operand) Condition() string {
	if len(o.Codes) == 1 && strings.HasPrefix(o.Codes[0], flagPrefix) {
		return o.Codes[0][len(flagPrefix) : len(o.Codes[0])-1]
	}
	return ""
}

// Parse reads a constraint string. Where it offers alternatives ("r|m"), which go together across
// the operands, Parse settles on the first that moves no value between a register and memory.
func Parse(text string) (*Constraints, error) {
	c := &Constraints{}
	if text == "" {
		return c, nil
	}
	var choices [][]string // for each operand, the text of its alternatives
	for field := range strings.SplitSeq(text, ",") {
		if name, ok := strings.CutPrefix(field, "~"); ok {
			if len(name) < 3 || name[0] != '{' || name[len(name)-1] != '}' {
				return nil, fmt.Errorf("malformed clobber %q in inline assembly", field)
			}
			c.Clobbers = append(c.Clobbers, strings.ToLower(name[1:len(name)-1]))
			continue
		}
		choices = append(choices, strings.Split(c.addOperand(field), "|"))
	}
	alternative := c.chooseAlternative(choices)
	for i, texts := range choices {
		codes := texts[min(alternative, len(texts)-1)]
		if err := c.parseCodes(i, codes); err != nil {
			return nil, fmt.Errorf("inline assembly constraint %q: %w", codes, err)
		}
	}
	return c, nil
}

// addOperand reads the prefixes of a constraint and returns the rest.
func (c *Constraints) addOperand(field string) string {
	o := Operand{Tie: None, Arg: None, Result: None, Succ: None}
	if rest, ok := strings.CutPrefix(field, "="); ok {
		o.Kind, field = Output, rest
	} else if rest, ok := strings.CutPrefix(field, "!"); ok {
		o.Kind, field = Label, rest
	}
	codes := strings.TrimLeft(field, "*&%")
	prefixes := field[:len(field)-len(codes)]
	o.Indirect, o.Early = strings.Contains(prefixes, "*"), strings.Contains(prefixes, "&")
	switch {
	case o.Kind == Label:
		c.NumLabels++
		o.Succ = c.NumLabels
	case o.Kind == Input || o.Indirect:
		o.Arg = c.NumArgs
		c.NumArgs++
	default:
		o.Result = c.NumResults
		c.NumResults++
	}
	c.Operands = append(c.Operands, o)
	return codes
}

func (c *Constraints) chooseAlternative(choices [][]string) int {
	count := 0
	for _, texts := range choices {
		count = max(count, len(texts))
	}
	suits := func(alternative int) bool {
		for i, texts := range choices {
			codes := texts[min(alternative, len(texts)-1)]
			if c.Operands[i].Indirect && !strings.ContainsAny(codes, "moQ") ||
				!c.Operands[i].Indirect && strings.Trim(codes, "moin") == "" {
				return false
			}
		}
		return true
	}
	for alternative := range count {
		if suits(alternative) {
			return alternative
		}
	}
	return 0
}

func (c *Constraints) parseCodes(index int, text string) error {
	if text == "" {
		return errors.New("it is empty")
	}
	for text != "" {
		start, end := 0, 1
		switch first := text[0]; {
		case first == '{':
			end = strings.IndexByte(text, '}') + 1
		case first == '^':
			start, end = 1, 3
		case first == '@' && len(text) > 1 && isDigit(text[1]):
			start, end = 2, 2+int(text[1]-'0')
		case isDigit(first):
			end = leadingDigits(text)
			if err := c.tie(index, text[:end]); err != nil {
				return err
			}
			text = text[end:]
			continue
		}
		if end <= start || end > len(text) {
			return errors.New("it is cut short")
		}
		c.Operands[index].Codes = append(c.Operands[index].Codes, text[start:end])
		text = text[end:]
	}
	return nil
}

func (c *Constraints) tie(input int, digits string) error {
	output, err := strconv.Atoi(digits)
	switch {
	case err != nil || output >= input || c.Operands[output].Kind != Output || c.Operands[input].Kind != Input:
		return errors.New("only an input can be tied, and only to an earlier output")
	case c.Operands[output].Tie != None && c.Operands[output].Tie != input:
		return errors.New("two inputs are tied to one output")
	}
	c.Operands[input].Tie, c.Operands[output].Tie = output, input
	return nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func leadingDigits(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
