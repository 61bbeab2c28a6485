package llir

import (
	"hash/maphash"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// fingerprint sums up the words of a text, in any order, but each name together with the type before it.
// It leaves out what a text need not give: the numbers of values and blocks where they are defined,
// and the fields that are empty.
func fingerprint(text string, seed maphash.Seed) (sum uint64) {
	var context, last uint64 // the hash of what a name would follow, and what the latest token added
	const (
		outside = iota // of the header of a function
		beforeName
		afterName
		inParameters // and one more for each parenthesis within those
	)
	previous, header := "", outside
	for token := range tokens(text) {
		word := canonical(token)
		hash := maphash.String(seed, word)
		added := hash
		switch {
		case token == "define" || token == "declare":
			header = beforeName
		case header == beforeName && token[0] == '@', header >= afterName && token == "(":
			header++
		case header == inParameters && token == ")":
			header = outside
		case header > inParameters && token == ")":
			header--
		case token == ",", header == inParameters && isNumbered(token), strings.TrimLeft(token, "0123456789") == ":":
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
