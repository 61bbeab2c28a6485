// Package attr lists everything that IR can ask of a compiler beside its instructions: each
// attribute, calling convention, operand bundle, module flag, named metadata and kind of attachment
// of LLVM 22. A row says, for each target, whether gollc honours the request, may ignore it (and
// why), or refuses it.
//
// The readers take names, bitcode numbers and operands from these tables, and a [Checker] enforces
// the refusals. To support something, change its row along with the code. A string attribute, flag or
// metadata that has no row is unknown to LLVM too, and so is harmless.
package attr

import (
	"slices"
	"sync"

	"github.com/gollc/gollc/internal/ir"
)

// Verdict says what becomes of a request, in two bits for each target. Mask the constants with
// targets and join them, as in Honoured&X86 | Refused&Arm; the other targets are then Harmless.
type Verdict uint8

// The verdicts, on all targets.
const (
	Harmless Verdict = 0b000000
	Honoured Verdict = 0b010101
	Refused  Verdict = 0b101010
)

// The targets, as masks of a [Verdict].
const (
	X86  = 0b000011
	Arm  = 0b001100
	PTX  = 0b110000
	CPUs = X86 | Arm
)

// Is reports whether v is the given verdict on a target.
func (v Verdict) Is(verdict, target Verdict) bool { return v&target == verdict&target }

// Row is a request that is known by its name alone.
type Row struct {
	Name    string
	Verdict Verdict
	Reason  Reason
}

// Reason says why a request is harmless, on the targets where it is.
type Reason string

// The common reasons.
const (
	promise   Reason = "a promise about the program, which may be used or not"
	advice    Reason = "advice on speed or size, which does not change what the program does"
	licence   Reason = "allows a liberty, which need not be taken"
	restraint Reason = "forbids something that gollc never does"
	earlier   Reason = "for passes that run before code generation; llc does not act on it either"
	elsewhere Reason = "means something only on another target or system"
	adjunct   Reason = "only qualifies another request, which is refused"
	note      Reason = "information that no compiler acts on"
)

// Place is a set of the things that an attribute can describe.
type Place uint8

// The places.
const (
	OnParam Place = 1 << iota
	OnResult
	OnFunction

	onValue = OnParam | OnResult
)

func (where Place) String() string {
	return [...]string{OnParam: "a parameter", OnResult: "a result", OnFunction: "a function"}[where]
}

// Attribute is an attribute that has a keyword.
type Attribute struct {
	Name    string
	Code    Code
	Places  Place
	Form    Form
	Attr    ir.Attr
	Hint    ir.Hint
	Verdict Verdict
	Reason  Reason
}

// Code is an attribute's number in bitcode.
type Code uint8

// Convention is a calling convention.
type Convention struct {
	Name    ir.CallConv
	Number  uint16
	Verdict Verdict
}

// Index finds the rows of attributes as fast as a reader needs them.
type Index struct {
	byWord [512]*Attribute // open addressing
	byCode [128]*Attribute
	rank   [128]uint8 // by Code
}

// Lookup returns the index, which it builds on the first call.
var Lookup = sync.OnceValue(func() *Index {
	index := new(Index)
	for i := range attributes {
		a := &attributes[i]
		*index.slot(a.Name), index.byCode[a.Code], index.rank[a.Code] = a, a, uint8(i)
	}
	return index
})

func (index *Index) slot(word string) **Attribute {
	for i := len(word)*67 + int(word[0])*5 + int(word[len(word)/2])*13 + int(word[len(word)-1]); ; i++ {
		if slot := &index.byWord[uint(i)%uint(len(index.byWord))]; *slot == nil || (*slot).Name == word {
			return slot
		}
	}
}

// Named returns the attribute with a keyword, which is not empty, or nil.
func (index *Index) Named(word string) *Attribute { return *index.slot(word) }

// Numbered returns the attribute with a number in bitcode, or nil.
func (index *Index) Numbered(code uint64) *Attribute {
	if code >= uint64(len(index.byCode)) {
		return nil
	}
	return index.byCode[code]
}

// Compare orders attributes as LLVM prints them.
func (index *Index) Compare(a, b *Attribute) int {
	return int(index.rank[a.Code]) - int(index.rank[b.Code])
}

func rowNamed(rows []Row, name string) int {
	return slices.IndexFunc(rows, func(row Row) bool { return row.Name == name })
}

// KindRank orders the kinds of attachment as LLVM prints them. Those that have no row come last.
func KindRank(kind string) uint { return uint(rowNamed(kinds[:], kind)) }

// RefusesKind reports whether every target refuses an attachment.
func RefusesKind(kind string) bool {
	i := rowNamed(kinds[:], kind)
	return i >= 0 && kinds[i].Verdict == Refused
}
