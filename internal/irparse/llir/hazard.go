package llir

import (
	"strings"
)

// isHazardous reports whether llir might write to standard error, take very long, or run out of stack.
func isHazardous(text string) bool {
	const deepest = 100
	var previous string
	var gep gepWatch
	var hasFloats, hasNarrowFloats bool
	depth, run := 0, 0 // a run of stars and parentheses nests types too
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
		hasFloats = hasFloats || isFloat(token)
		isAlias := previous == "type" && token != "{" && token != "<" && token != "opaque" // which may hold itself
		if depth+run > deepest || depth < 0 || isAlias || hasHugeExponent(token) || gep.sees(previous, token, depth) {
			return true
		}
		previous = token
	}
	return hasFloats && hasNarrowFloats || gep.indexesName && gep.hasVectors
}

func hasHugeExponent(token string) bool {
	if !isFloat(token) || isHex(token) {
		return false
	}
	_, exponent, _ := strings.Cut(strings.ToLower(token), "e")
	return len(exponent) > len("+308")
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
