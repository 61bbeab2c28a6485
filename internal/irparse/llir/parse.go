package llir

import (
	"errors"
	"fmt"
	"hash/maphash"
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
	text = strings.TrimPrefix(text, "\uFEFF")
	if isHazardous(text) || reliesOnDefaults(text) {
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
