// Package nvvm describes LLVM's intrinsics for NVIDIA's GPUs: what each takes and does, the PTX that it
// stands for, and the processors that have it.
//
// Some 2,500 intrinsics are members of a few hundred families, each a row of strings; see [family].
// A member is worked out only when it is looked up.
package nvvm

import (
	"iter"
	"slices"
	"strings"
)

// Intrinsic is one member of a family.
type Intrinsic struct {
	// Operands has an entry for each register of the results, and then of the arguments.
	Operands   []Operand
	NumResults int
	Code       []Piece
	Need       Need
	Effects    Effects
}

// Operand describes one register of a result or an argument.
type Operand struct {
	Kind Kind
	Text string // as the table has it
	// Bits is the width of a Register, Integer or Float; a predicate has 1.
	Bits int
	// Space is the state space of an Address as an instruction names it, such as ".shared".
	Space string
	// Min and Max bound an Immediate, which is a multiple of Step.
	Min, Max, Step int64
}

func (o Operand) String() string { return o.Text }

// Kind says what may stand for an operand.
type Kind uint8

// The kinds of operand.
const (
	Register  Kind = iota // only a register
	Integer               // or an integer constant
	Float                 // or a floating-point constant
	Immediate             // only an integer constant
	Address               // what goes between brackets
)

// None is a [Piece]'s index for no operand.
const None = -1

// Piece is some text of an instruction and then an operand.
type Piece struct {
	Text    string
	Operand int
	// Unless If is None, the piece is there only if that immediate operand is Equals, and then it has a Need.
	If     int
	Equals int64
	Need   Need
}

// Need lists, with spaces between, the processors and releases of PTX that the target must have reached.
// Of processors with a suffix, any one will do: "100f 110f 8.6".
type Need string

// Effects are what an intrinsic does besides computing its results. One with none may be speculated.
type Effects uint8

// The effects.
const (
	Reads      Effects = 1 << iota // memory
	Writes                         // memory, at once or later, or it orders other accesses
	Stateful                       // it reads or changes something that no pointer reaches
	Convergent                     // the set of threads that run it together matters
	MayStop                        // it may trap, or wait for ever
	Stops                          // it never returns
)

// The sets of effects that rows name.
const (
	pure         Effects = 0
	reads                = Reads
	ticks                = Stateful
	updates              = Reads | Writes | Stateful
	orders               = updates | MayStop
	cooperates           = Convergent
	exchanges            = Convergent | Stateful | MayStop
	synchronises         = Convergent | orders
)

func tables() [][]family {
	return [][]family{threads[:], arithmetic[:], conversions[:], memory[:], copies[:], matrices[:], tensorMemory[:], images[:]}
}

// Lookup gives the forms of the intrinsic whose name follows "llvm.". They differ only in their operands.
// A few of LLVM's target-independent intrinsics are here too.
func Lookup(id string) iter.Seq[*Intrinsic] {
	return func(yield func(*Intrinsic) bool) {
		name, isNVVM := strings.CutPrefix(id, "nvvm.")
		searched := [][]family{independent[:]}
		if isNVVM {
			searched = tables()
		}
		room := make([]string, 0, maxCaptures)
		for _, table := range searched {
			for i := range table {
				if captures, ok := match(table[i].name, name, room); ok && !yield(table[i].member(captures)) {
					return
				}
			}
		}
	}
}

// Names lists the NVVM intrinsics in full.
func Names() (names []string) {
	for _, f := range slices.Concat(tables()...) {
		names = append(names, spellings("llvm.nvvm."+f.name)...)
	}
	return names
}
