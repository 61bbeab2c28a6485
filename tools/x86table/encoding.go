package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// encoding is the third column of a line.
type encoding struct {
	prefix       int // the byte, or 0
	page         int // 0, or 1 to 3 for the maps 0f, 0f38 and 0f3a
	opcode       int
	modRM        int // the whole of it, or its middle if hasDigit
	hasModRM     bool
	hasDigit     bool
	addsRegister bool
	order        string
	words        []string // W0, W1, E1, L1, N and c
}

var encodingPattern = regexp.MustCompile(
	`^(?:(66|67|9b|f2|f3)\.)?(?:(0f|0f38|0f3a)\.)?([0-9a-f]{2}(?:\+[0-9a-f]+)*)(?:\.([0-9a-f]{2}(?:\+[0-9])?))?(\+r)?(?:/([0-7]))?((?:\.[A-Z]\w*)*)$`)

func parseEncoding(text string) (encoding, error) {
	var e encoding
	if before, after, conditional := strings.Cut(text, "+c"); conditional {
		text, e.words = before+after, []string{"c"}
	}
	parts := encodingPattern.FindStringSubmatch(text)
	if parts == nil {
		return e, fmt.Errorf("cannot read the encoding %q", text)
	}
	prefix, page, opcode, modRM, plusRegister, digit, words := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7]
	e.prefix, e.page = sumOf(prefix), slices.Index([]string{"", "0f", "0f38", "0f3a"}, page)
	e.opcode, e.modRM = sumOf(opcode), sumOf(modRM+digit)
	e.hasModRM, e.addsRegister, e.hasDigit = modRM != "", plusRegister != "", digit != ""
	for _, word := range strings.Split(words, ".")[1:] {
		switch {
		case strings.Trim(word, "MRV") == "":
			e.order = word
		case slices.Contains([]string{"W0", "W1", "E1", "L1", "N"}, word):
			e.words = append(e.words, word)
		default:
			return e, fmt.Errorf("unknown part %q of an encoding", word)
		}
	}
	return e, nil
}

// sumOf adds up hexadecimal numbers such as "98+10+1".
func sumOf(text string) (sum int) {
	for term := range strings.SplitSeq(text, "+") {
		x, _ := strconv.ParseInt(term, 16, 0) // an absent part counts as 0
		sum += int(x)
	}
	return sum
}

func (e *encoding) has(word string) bool { return slices.Contains(e.words, word) }
