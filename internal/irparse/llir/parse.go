package llir

import (
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/llir/llvm/asm"
	llvm "github.com/llir/llvm/ir"
)

// llir's parser drops some things, such as the alignment of an atomicrmw and the payload of a NaN, and
// takes the type that is written beside a name on trust. So a text counts as read only if llir prints
// the same words back. A few things must be kept from it altogether.

// ErrUnfaithful says that llir would not read a text as it is written.
var ErrUnfaithful = errors.New("llir would change this text")

// HasTypedPointers reports whether a text has a typed pointer before any opaque one.
func HasTypedPointers(text string) bool {
	if strings.IndexByte(text, '*') < 0 {
		return false
	}
	for token := range tokens(text) {
		if token == "*" || token == "ptr" {
			return token == "*"
		}
	}
	return false
}

// Parse reads a text with llir's parser. Its error is [ErrUnfaithful], or else llir's own.
func Parse(text string) (m *llvm.Module, err error) {
	defer func() {
		if cause := recover(); cause != nil { // llir panics on much that it does not know
			m, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	if text = strings.TrimPrefix(text, "\uFEFF"); isHazardous(text) || reliesOnDefaults(text) {
		return nil, ErrUnfaithful
	}
	if m, err = asm.ParseString("", text); err != nil {
		return nil, err
	}
	if seed := maphash.MakeSeed(); fingerprint(text, seed) != fingerprint(m.String(), seed) {
		return nil, ErrUnfaithful
	}
	return m, nil
}

// tokens yields the words, strings and marks of a text. A label keeps its colon.
func tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			size := 1
			switch c := rest[0]; {
			case c == ' ' || c == '\t' || c == '\n' || c == '\r':
				rest = rest[1:]
				continue
			case c == ';':
				rest = rest[lengthBefore(rest, "\r\n"):]
				continue
			case c == '"', (c == '%' || c == '@') && strings.HasPrefix(rest[1:], `"`):
				start := strings.IndexByte(rest, '"') + 1
				size = min(start+lengthBefore(rest[start:], `"`)+1, len(rest))
			case !strings.ContainsRune(marks, rune(c)):
				size += lengthBefore(rest[1:], marks+" \t\r\n;\"%@")
			}
			if !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

const marks = "()[]{}<>,=*|"

func lengthBefore(text, chars string) int {
	if i := strings.IndexAny(text, chars); i >= 0 {
		return i
	}
	return len(text)
}

// isHazardous reports whether llir might write to standard error, take very long, or run out of stack.
func isHazardous(text string) bool {
	const deepest = 100
	var previous string
	var gep gepWatch
	depth, run, hasFloats, hasNarrowFloats := 0, 0, false, false
	for token := range tokens(text) {
		switch token {
		case "(", "[", "{", "<":
			depth++
		case ")", "]", "}", ">":
			depth--
		case "half", "bfloat", "x86_fp80", "fp128", "ppc_fp128": // it complains of those that it cannot print
			hasNarrowFloats = true
		}
		run++
		if !strings.Contains("*()", token) {
			run = 0
		}
		_, exponent, _ := strings.Cut(strings.ToLower(token), "e")
		hasFloats = hasFloats || isFloat(token)
		isAlias := previous == "type" && token != "{" && token != "<" && token != "opaque" // which may hold itself
		if depth+run > deepest || depth < 0 || isAlias || isFloat(token) && !isHex(token) && len(exponent) > len("+308") || gep.sees(previous, token, depth) {
			return true
		}
		previous = token
	}
	return hasFloats && hasNarrowFloats || gep.indexesName && gep.hasVectors
}

// gepWatch looks out for a getelementptr that may index into a vector, of which llir complains.
type gepWatch struct {
	depth, commas    int // of the latest getelementptr; commas is 0 until there is one
	ofVector, ofName bool
	inDefinition     bool // of a type
	indexesName      bool
	hasVectors       bool // in the definition of a type
}

func (w *gepWatch) sees(previous, token string, depth int) bool {
	isVector := previous == "<" && token != "{"
	w.inDefinition = token == "type" || w.inDefinition && depth > 0
	w.hasVectors = w.hasVectors || w.inDefinition && isVector
	switch {
	case token == "getelementptr":
		nested := w.commas > 1 && depth > w.depth || w.commas > 1 && previous != "="
		w.indexesName = w.indexesName || nested && w.ofName
		if nested && w.ofVector {
			return true
		}
		w.depth, w.commas, w.ofVector, w.ofName = depth, 1, false, false
	case w.commas == 0:
	case token == "(" && (previous == "getelementptr" || previous == "inbounds"):
		w.depth = depth
	case token == "=" || depth < w.depth:
		w.commas = 0
	case token == "," && depth == w.depth:
		if w.commas++; w.commas > 3 { // a second index follows
			w.indexesName = w.indexesName || w.ofName
			return w.ofVector
		}
	case w.commas == 1:
		w.ofVector, w.ofName = w.ofVector || isVector, w.ofName || token[0] == '%'
	}
	return false
}

func isHex(token string) bool { return strings.HasPrefix(token, "0x") }

func isNumeric(token string) bool { return strings.IndexByte("+-0123456789", token[0]) >= 0 }

func isFloat(token string) bool {
	return isHex(token) || isNumeric(token) && strings.Contains(token, ".")
}

// reliesOnDefaults reports whether debug information leaves out a field that is then true. To llir it is false.
func reliesOnDefaults(text string) bool {
	owed := 0
	for token := range tokens(text) {
		switch token {
		case "!DICompileUnit", "!DIGlobalVariable", "!DISubprogram":
			owed++
		case "splitDebugInlining:", "isDefinition:", "spFlags:":
			owed--
		}
	}
	return owed != 0
}

// fingerprint sums up the words of a text, in any order, but each name together with the type before it.
// It leaves out what a text need not give: the numbers of values and blocks where they are defined,
// and the fields that are empty.
func fingerprint(text string, seed maphash.Seed) (sum uint64) {
	var context, last uint64 // the hash of what a name would follow, and what the latest token added
	previous, header := "", 0
	for token := range tokens(text) {
		word := canonical(token)
		hash := maphash.String(seed, word)
		added := hash
		switch {
		case token == "define" || token == "declare":
			header = 1
		case header == 1 && token[0] == '@', header > 1 && token == "(":
			header++
		case header > 2 && token == ")":
			if header--; header == 2 {
				header = 0
			}
		case token == ",", header == 3 && isNumbered(token), strings.TrimLeft(token, "0123456789") == ":":
			added = 0
		case token == "=" && isNumbered(previous):
			added = -last
		case token == "=":
			added += maphash.String(seed, previous) - last
		case (word == "0" || word == `""` || word == "null") && strings.HasSuffix(previous, ":") && previous != "dwarfAddressSpace:" && previous != "source:":
			added = -last
		case token[0] == '%' || token[0] == '@':
			added += context * hash
		case token == "*":
			hash += 3 * context
		}
		sum, context, last, previous = sum+added, hash, added, word
	}
	return sum
}

func isNumbered(token string) bool {
	return len(token) > 1 && strings.TrimRight(token, "0123456789") == "%"
}

// canonical gives a number or a name one spelling.
func canonical(token string) string {
	switch {
	case token == "true":
		return "1"
	case token == "false":
		return "0"
	case len(token) > len(`%""`) && token[1] == '"' && !isNumeric(token[2:]):
		return token[:1] + token[2:len(token)-1]
	}
	if hex, ok := strings.CutPrefix(token, "u0x"); ok {
		if n, ok := new(big.Int).SetString(hex, 16); ok {
			return n.String()
		}
	}
	if !isFloat(token) {
		return token
	}
	if bits, err := strconv.ParseUint(token, 0, 64); err == nil {
		return "0x" + strconv.FormatUint(bits, 16)
	}
	if x, err := strconv.ParseFloat(token, 64); err == nil {
		return "0x" + strconv.FormatUint(math.Float64bits(x), 16)
	}
	return token
}
