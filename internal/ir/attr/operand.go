package attr

import (
	"fmt"
	"math"
	"strings"
)

// Form says what follows an attribute's keyword. Where that is a number, it is packed as in bitcode.
type Form uint8

// The forms.
const (
	Bare           Form = iota
	WithType            // (type)
	WithAlign           // bytes
	WithSize            // (bytes)
	WithMemory          // two bits of [Accesses] for each of [Locations], from the lowest
	WithCaptures        // four bits of [Components] for the result, and above them four for all else
	WithFloatClass      // [FloatClasses]
	WithAllocKind       // [AllocKinds]
	WithAllocSize       // the position of the size in the high half, and that of the count or [NoCount]
	WithScale           // the least in the high half, and the greatest or 0
	WithUnwind          // [SyncTables] or [AsyncTables]
	WithRange           // (type low, high)
	WithRanges          // ((low, high), ...)
)

// Values of operands.
const (
	NoCount                 = math.MaxUint32
	SyncTables, AsyncTables = 1, 2
)

// Locations names the kinds of memory in memory(...). The unnamed one is all other memory.
var Locations = [...]string{"argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"}

// Parts of the operand of memory(...).
const (
	ArgMemory          = 3 << 0
	InaccessibleMemory = 3 << 2
	OtherShift         = 6
	AnyReads           = 0x555
	AnyWrites          = AnyReads << 1
)

// Words names sets of bits. A set comes before its parts.
type Words []struct {
	Name string
	Bits uint64
}

// The words of operands.
var (
	Accesses     = Words{{"none", 0}, {"readwrite", 3}, {"read", 1}, {"write", 2}}
	Components   = Words{{"none", 0}, {"address", 3}, {"address_is_null", 1}, {"provenance", 12}, {"read_provenance", 4}}
	AllocKinds   = Words{{"alloc", 1}, {"realloc", 2}, {"free", 4}, {"uninitialized", 8}, {"zeroed", 16}, {"aligned", 32}}
	FloatClasses = Words{
		{"all", 1023}, {"nan", 3}, {"snan", 1}, {"qnan", 2}, {"inf", 516}, {"ninf", 4}, {"pinf", 512},
		{"zero", 96}, {"nzero", 32}, {"pzero", 64}, {"sub", 144}, {"nsub", 16}, {"psub", 128},
		{"norm", 264}, {"nnorm", 8}, {"pnorm", 256},
	}
)

// Bits returns what a word stands for.
func (words Words) Bits(name string) (uint64, bool) {
	for _, word := range words {
		if word.Name == name {
			return word.Bits, true
		}
	}
	return 0, false
}

func (words Words) spell(bits uint64, separator string) string {
	var names []string
	rest := bits
	for _, word := range words {
		if rest&word.Bits == word.Bits && (word.Bits != 0 || bits == 0) {
			names, rest = append(names, word.Name), rest&^word.Bits
		}
	}
	return strings.Join(names, separator)
}

// Spell returns the text of an attribute whose operand is a number, or which has none.
func (a *Attribute) Spell(n uint64, where Place) string {
	high, low := n>>32, uint32(n)
	switch form := a.Form; {
	case form == Bare, form == WithUnwind && n != SyncTables:
		return a.Name
	case form == WithUnwind:
		return a.Name + "(sync)"
	case form == WithAlign && where == OnFunction:
		return fmt.Sprintf("%s=%d", a.Name, n)
	case a.Name == "align":
		return fmt.Sprintf("align %d", n)
	case form == WithMemory:
		return spellMemory(n)
	case form == WithCaptures:
		return spellCaptures(n>>4&15, n&15)
	case form == WithFloatClass:
		return a.Name + "(" + FloatClasses.spell(n, " ") + ")"
	case form == WithAllocKind:
		return a.Name + `("` + AllocKinds.spell(n, ",") + `")`
	case form == WithAllocSize && low == NoCount:
		n = high
	case form == WithAllocSize, form == WithScale:
		return fmt.Sprintf("%s(%d,%d)", a.Name, high, low)
	}
	return fmt.Sprintf("%s(%d)", a.Name, n)
}

func spellMemory(n uint64) string {
	var parts []string
	other := n >> OtherShift & 3
	if other != 0 || n&(AnyReads|AnyWrites) == 0 {
		parts = append(parts, Accesses.spell(other, ""))
	}
	for i, location := range Locations {
		if access := n >> (2 * i) & 3; access != other {
			parts = append(parts, location+": "+Accesses.spell(access, ""))
		}
	}
	return "memory(" + strings.Join(parts, ", ") + ")"
}

func spellCaptures(other, result uint64) string {
	var parts []string
	if other != 0 || result == 0 {
		parts = append(parts, Components.spell(other, ", "))
	}
	if result != other {
		parts = append(parts, "ret: "+Components.spell(result, ", "))
	}
	return "captures(" + strings.Join(parts, ", ") + ")"
}
