package inlineasm

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Context is what a template may ask for.
type Context struct {
	NumOperands int
	// Operand appends an operand. The modifier is the "w" of ${0:w}, or "".
	Operand func(out []byte, index int, modifier string) ([]byte, error)

	Dialect       int    // which alternative of $(a$|b$) to keep: 0 for AT&T and 1 for Intel
	Comment       string // for ${:comment}
	PrivatePrefix string // for ${:private}
	UID           uint64 // for ${:uid}; different for each copy of the assembly in the module
}

// Expand appends a template with its references replaced. It adds no final newline.
func Expand(out []byte, template string, c *Context) ([]byte, error) {
	const outside = -1
	alternative := outside
	for {
		text, rest, found := strings.Cut(template, "$")
		keep := alternative == outside || alternative == c.Dialect
		if keep {
			out = append(out, text...)
		}
		switch {
		case !found && alternative != outside:
			return out, errors.New("inline assembly has a $( without a $)")
		case !found:
			return out, nil
		case rest == "":
			return out, errors.New("inline assembly ends in a lone $; write $$ for a dollar sign")
		}
		template = rest[1:]
		switch next := rest[0]; {
		case next == '(' && alternative != outside:
			return out, errors.New("inline assembly nests one $( in another")
		case next == '(':
			alternative = 0
		case next == '|' && alternative != outside:
			alternative++
		case next == ')' && alternative != outside:
			alternative = outside
		case next == ')':
			out = append(out, '}')
		case next == '$' || next == '|':
			if keep && (next == '|' || c.Dialect == 0) { // Intel's immediates have no $, though clang writes one
				out = append(out, next)
			}
		default:
			reference, after, err := cutReference(rest)
			if err == nil && keep {
				out, err = c.expandReference(out, reference)
			}
			if err != nil {
				return out, err
			}
			template = after
		}
	}
}

// cutReference splits the text after a $ into what the $ refers to and what follows.
func cutReference(text string) (reference, rest string, err error) {
	if text[0] == '{' {
		reference, rest, closed := strings.Cut(text[1:], "}")
		if !closed {
			return "", "", errors.New("inline assembly has a ${ without a }")
		}
		return reference, rest, nil
	}
	n := leadingDigits(text)
	if n == 0 {
		return "", "", fmt.Errorf("inline assembly has a $ before %q; write $$ for a dollar sign", text[:1])
	}
	return text[:n], text[n:], nil
}

func (c *Context) expandReference(out []byte, reference string) ([]byte, error) {
	switch reference {
	case ":uid":
		return strconv.AppendUint(out, c.UID, 10), nil
	case ":comment":
		return append(out, c.Comment...), nil
	case ":private":
		return append(out, c.PrivatePrefix...), nil
	}
	number, modifier, _ := strings.Cut(reference, ":")
	index, err := strconv.Atoi(number)
	if err != nil || index < 0 || index >= c.NumOperands {
		return out, fmt.Errorf("inline assembly refers to ${%s}, but has %d operands", reference, c.NumOperands)
	}
	return c.Operand(out, index, modifier)
}
