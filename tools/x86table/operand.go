package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// operand is what one place of a form may hold. Its fields are names that the generated code uses.
type operand struct {
	access   string // "=", "+" or ""
	register string // a key of registerKinds, or ""
	memory   string // a size, or ""
	index    string // the size of a gather's index, or ""
	number   string // a key of numberKinds, or ""
	spreads  bool   // memory may be one lane, which is broadcast
}

// registerKind says which operands a word for a register accepts.
type registerKind struct {
	classes, size string
	fixed         string // the one register that it stands for
}

var registerKinds = map[string]registerKind{
	"r": {"general", "whole", ""}, "r8": {"general", "w8", ""}, "r16": {"general", "w16", ""},
	"r32": {"general", "w32", ""}, "r32q": {"general", "w32", ""}, "r64": {"general", "w64", ""},
	"v": {"vector", "whole", ""}, "v:2": {"vector", "half", ""}, "v:4": {"vector", "quarter", ""}, "v:8": {"vector", "eighth", ""},
	"x": {"vector", "w128", ""}, "y": {"vector", "w256", ""},
	"k": {"mask", "w64", ""}, "mm": {"mmx", "w64", ""}, "st": {"stack", "w80", ""},
	"seg": {"segment", "w16", ""}, "cr": {"control", "w64", ""}, "dr": {"debug", "w64", ""},
	"a": {"accumulator", "whole", "AL"}, "ax": {"accumulator", "w16", "AX"}, "cl": {"general", "w8", "AL+1"},
	"dx": {"general", "w16", "AX+2"}, "st0": {"stackTop", "w80", "ST0"}, "xmm0": {"vector", "w128", "XMM0"},
}

// numberKind gives the classes that an immediate accepts, and the field that holds it.
type numberKind struct{ classes, field string }

var numberKinds = map[string]numberKind{
	"1": {"one", "implied"}, "i8": {"one|short", "inByte"}, "ib": {"one|short|long", "inByte"}, "iw": {"one|short|long", "inWord"},
	"i": {"one|short|long", "inWidth"}, "i64": {"one|short|long|huge", "inQuad"},
	"rel": {"one|short|long", "inRelative"}, "rel8": {"one|short|long", "inNearby"},
}

var (
	memoryPattern = regexp.MustCompile(`^([mb])(|:[248]|\d+|em)(?:\*(v|v:2))?$`)
	namedSizes    = map[string]string{"": "whole", ":2": "half", ":4": "quarter", ":8": "eighth", "em": "unsized"}
)

func parseOperand(text string) (operand, error) {
	rest := strings.TrimLeft(text, "=+")
	o := operand{access: text[:len(text)-len(rest)]}
	for choice := range strings.SplitSeq(rest, "/") {
		_, isRegister := registerKinds[choice]
		_, isNumber := numberKinds[choice]
		switch parts := memoryPattern.FindStringSubmatch(choice); {
		case isRegister:
			o.register = choice
		case isNumber:
			o.number = choice
		case parts == nil:
			return o, fmt.Errorf("unknown operand %q", text)
		default:
			o.spreads, o.index = parts[1] == "b", registerKinds[parts[3]].size
			o.memory = cmp.Or(namedSizes[parts[2]], "w"+parts[2])
		}
	}
	return o, nil
}

func (o operand) isVector() bool { return registerKinds[o.register].classes == "vector" }

// varies reports whether the operand's size follows the instruction's width.
func (o operand) varies() bool {
	follows := func(size string) bool { return size != "" && size != "unsized" && (size[0] != 'w' || size == "whole") }
	return follows(registerKinds[o.register].size) || follows(o.memory) || o.number == "i" || o.number == "i8"
}

// inMMX returns the operand of the MMX form of an SSE instruction.
func (o operand) inMMX() operand {
	if o.isVector() {
		o.register, o.spreads = "mm", false
		if o.memory != "" {
			o.memory = "w64"
		}
	}
	return o
}

func (o operand) classes() string {
	var classes []string
	if o.memory != "" {
		classes = append(classes, "memory")
	}
	return union(append(classes, registerKinds[o.register].classes, numberKinds[o.number].classes))
}

// fieldsOf says which part of the encoding holds each operand. The registers and memory go in the fields
// that order names by their letters; if it is empty, memory or the last register goes in M.
func fieldsOf(operands []operand, e *encoding) []string {
	fields := make([]string, len(operands))
	var open []int
	for i, o := range operands {
		switch {
		case o.number != "":
			fields[i] = numberKinds[o.number].field
		case registerKinds[o.register].fixed != "":
			fields[i] = "implied"
		case e.addsRegister:
			fields[i] = "inOpcode"
		default:
			open = append(open, i)
		}
	}
	order := e.order
	if order == "" && len(open) > 0 {
		at := slices.IndexFunc(open, func(i int) bool { return operands[i].memory != "" })
		if at < 0 {
			at = len(open) - 1
		}
		others := "RVI"
		if e.hasDigit {
			others = "V"
		}
		order = others[:at] + "M" + others[at:]
	}
	for n, i := range open {
		fields[i] = map[byte]string{'R': "inReg", 'V': "inExtra", 'M': "inRM", 'I': "inNibble"}[order[n]]
	}
	return fields
}

func union(names []string) string {
	if names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }); len(names) == 0 {
		return "0"
	}
	return strings.Join(names, "|")
}
