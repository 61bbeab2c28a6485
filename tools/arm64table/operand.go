package main

import (
	"cmp"
	"fmt"
	"log"
	"math/bits"
	"regexp"
	"strings"
)

// shape is a view of a register: W, 4S or S[].
type shape struct {
	lanes  uint32 // 0 for a scalar
	letter byte
	isLane bool
}

var (
	shapePattern    = regexp.MustCompile(`^(\d*)([WXBHSDQ])(\[\])?$`)
	registerPattern = regexp.MustCompile(`^(\d\*)?(\d*[A-Z](?:\[\])?)([dnam])(?::(\w+))?$`)
	otherPattern    = regexp.MustCompile(`^(#|float:|<\w+>|\[)([^]]*)(\][!+]?)?$`)
	fieldPattern    = regexp.MustCompile(`^(?:([us])(\d+)(?:\*(\d+))?|(\w+))(?:@(\d+))?$`)
)

func readShape(text string) shape {
	m := shapePattern.FindStringSubmatch(text)
	if m == nil {
		log.Fatalf("%s is not a shape", text)
	}
	return shape{number(cmp.Or(m[1], "0"), 10), m[2][0], m[3] != ""}
}

// derive returns the shape that a form means by name, where T is s.
func (s shape) derive(name string) shape {
	const letters = "BHSDQ"
	width := strings.IndexByte(letters, s.letter)
	switch name {
	case "T":
		return s
	case "U":
		return shape{lanes: min(s.lanes, 8>>width), letter: letters[width+1]}
	case "P":
		return shape{lanes: s.lanes / 2, letter: letters[width+1]}
	case "E":
		return shape{letter: s.letter}
	case "F":
		return shape{letter: letters[width+1]}
	case "L":
		return shape{letter: s.letter, isLane: true}
	}
	return readShape(name)
}

// operand is what a form says of one operand, in Go.
type operand struct{ shape, field, feature string }

func (s shape) operand(field string) operand {
	name := string(s.letter)
	if s.lanes > 0 {
		name = fmt.Sprint(s.lanes, name)
	}
	switch {
	case s.isLane:
		return operand{"Lane" + name, field, "NEON"}
	case s.lanes > 0:
		return operand{"Vec" + name, field, "NEON"}
	case s.letter == 'W' || s.letter == 'X':
		return operand{"Reg" + name, field, ""}
	}
	return operand{"Reg" + name, field, "FP"}
}

func readOperand(text string, size shape) operand {
	if m := registerPattern.FindStringSubmatch(text); m != nil {
		times, view, role, field := m[1], m[2], m[3], cmp.Or(m[4], "register")
		position := map[string]string{"d": "0", "n": "5", "a": "10", "m": "16"}[role]
		o := size.derive(view).operand(readField(field + "@" + position))
		if times != "" {
			o.shape += " + " + times + "listStep"
		}
		return o
	}
	m := otherPattern.FindStringSubmatch(text)
	if m == nil {
		log.Fatalf("%s is not an operand", text)
	}
	shapes := map[string]string{
		"#": "Number", "float:": "Float", "[]": "Offset", "[]!": "PreIndexed", "[]+": "PostIndexed",
		"[indexed]": "Indexed", "[stride]+": "Strided",
	}
	opener, field, closer := m[1], cmp.Or(m[2], "u0"), m[3]
	return operand{shape: cmp.Or(shapes[text], shapes[opener+closer], strings.Trim(opener, "<>")), field: readField(field)}
}

func readField(text string) string {
	m := fieldPattern.FindStringSubmatch(text)
	if m == nil {
		log.Fatalf("%s is not a field", text)
	}
	sign, width, unit, name, position := m[1], cmp.Or(m[2], "0"), cmp.Or(m[3], "1"), m[4], cmp.Or(m[5], "0")
	kind := cmp.Or(name, map[string]string{"u": "unsigned", "s": "signed"}[sign])
	return fmt.Sprintf("{%s, %s, %s, %d}", kind, position, width, bits.TrailingZeros32(number(unit, 10)))
}
