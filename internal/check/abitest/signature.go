// Package abitest makes random signatures, and modules that pass values through them. Its test compiles each
// module with both gollc and llc, and has the callers of one call the callees of the other.
//
// A caller loads its arguments from the buffer "source", and its callee stores them at the same offsets of the
// buffer "seen". The result goes the other way. So after a faithful call the two buffers agree.
package abitest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// scalar is a type of lane.
type scalar struct {
	name  string
	bits  int
	float bool
}

func integer(bits int) scalar { return scalar{fmt.Sprint("i", bits), bits, false} }

var (
	i32, i64 = integer(32), integer(64)
	pointer  = scalar{"ptr", 64, false}
	single   = scalar{"float", 32, true}
	double   = scalar{"double", 64, true}
	extended = scalar{"x86_fp80", 80, true}

	common = []scalar{integer(1), integer(8), integer(16), i32, i64, integer(128), pointer, single, double}
	rare   = []scalar{
		integer(2), integer(7), integer(12), integer(24), integer(48), integer(65), integer(96), integer(129), integer(256),
		{"half", 16, true}, {"bfloat", 16, true}, {"fp128", 128, true},
	}
	unnamed    = []leaf{{lane: i32}, {lane: i64}, {lane: pointer}, {lane: double}, {lane: double}, {lane: double}, {lane: i32, lanes: 4}}
	laneCounts = []int{1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 12, 16, 17, 32, 64}
)

// leaf is a scalar or vector that is loaded and stored whole.
type leaf struct {
	lane   scalar
	lanes  int    // 0 for a scalar
	path   string // its indices within an aggregate, each after a comma
	offset int    // in the buffers
}

func (l leaf) String() string {
	if l.lanes == 0 {
		return l.lane.name
	}
	return fmt.Sprintf("<%d x %s>", l.lanes, l.lane.name)
}

func (l leaf) bits() int { return max(l.lanes, 1) * l.lane.bits }

// value is an argument or a result.
type value struct {
	text      string // its type
	attribute string
	leaves    []leaf
	extension string // sext or zext, if the receiver may rely on 32 bits
	block     int    // for byval and sret, the bytes that it points to, which lie at the offset of its one leaf
}

// Signature is a function's interface, with the bytes to send through it.
type Signature struct {
	convention string
	result     value // without text if there is none
	arguments  []value
	named      int // how many arguments come before an ellipsis, or -1
	tail       string
	kept       []leaf // what the caller holds across the call

	// Source is what the buffer of that name must hold, and Mask has the bits of it that must arrive.
	Source, Mask []byte
}

// Target says what a platform's signatures may contain.
type Target struct {
	Conventions []string
	X86         bool
	// Trash is a call of inline assembly that overwrites all the registers that it can.
	Trash string
	// Registers is how many there are of each kind.
	Registers int
}

type generator struct {
	*rand.Rand
	*Target
	*Signature
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Generate returns the signature for a seed. In a crowded one, the caller keeps values in every register
// that it can, and the callee overwrites them all.
func Generate(target *Target, seed uint64, crowded bool) *Signature {
	r := rand.New(rand.NewPCG(seed, 0))
	g := generator{r, target, &Signature{convention: pick(r, target.Conventions...), named: -1, tail: "tail"}}
	if g.convention == "ghccc" { // it has few registers, no stack arguments and no result
		for range g.IntN(5) {
			g.arguments = append(g.arguments, g.plain(leaf{lane: pick(r, i32, i64, pointer, single, double)}))
		}
	} else {
		g.fill()
	}
	if crowded {
		vector := pick(r, leaf{lane: double}, leaf{lane: i64, lanes: 2}, leaf{lane: i64, lanes: 4})
		for range g.Registers {
			g.kept = append(g.kept, g.place(leaf{lane: i64}), g.place(vector))
		}
	}
	return g.Signature
}

func (g generator) fill() {
	switch kind := g.IntN(12); {
	case kind == 0:
	case kind == 1:
		g.arguments = append(g.arguments, g.memory("sret", 8))
	case g.convention == "coldcc": // llc restores every register but rax, even over a result
		g.result = g.plain(leaf{lane: pick(g.Rand, i32, i64, pointer)})
	default:
		g.result = g.value()
	}
	// A run of one kind uses up its registers, so that the rest meet the boundary with the stack.
	for _, lane := range []scalar{i64, double} {
		for range pick(g.Rand, 0, 0, 0, 3, 5, 7) {
			g.arguments = append(g.arguments, g.plain(leaf{lane: lane}))
		}
	}
	for range g.IntN(5) {
		if g.IntN(12) == 0 && g.convention != "preserve_nonecc" { // llc has no byval there
			align := pick(g.Rand, 1, 4, 8, 16, 32, 64)
			if strings.HasPrefix(g.convention, "preserve") { // llc realigns AArch64's stack through x9, which it must keep
				align = min(align, 16)
			}
			g.arguments = append(g.arguments, g.memory("byval", align))
		} else {
			v := g.value()
			if v.text[0] == '[' && g.IntN(3) == 0 { // as clang marks homogeneous aggregates
				v.attribute = pick(g.Rand, "alignstack(8)", "alignstack(16)")
			}
			if v.text == "i128" && g.convention == "preserve_nonecc" { // llc crashes if one register is left for it
				v.text, v.leaves[0].path = "{i128}", ", 0"
			}
			g.arguments = append(g.arguments, v)
		}
	}
	usual := g.convention == "ccc" || g.convention == "win64cc"
	switch swift := strings.HasPrefix(g.convention, "swift"); {
	case g.IntN(6) > 0:
		if usual || strings.HasSuffix(g.convention, "tailcc") {
			g.tail = pick(g.Rand, "tail", "musttail")
		}
	case usual && len(g.arguments) > 0 && g.IntN(4) > 0:
		g.named = len(g.arguments)
		choices := unnamed
		if g.X86 { // llc's va_arg misreads vectors there
			choices = choices[:len(choices)-1]
		}
		for range g.IntN(10) {
			g.arguments = append(g.arguments, g.plain(pick(g.Rand, choices...)))
		}
	case usual || swift:
		special := g.plain(leaf{lane: pointer})
		special.attribute = "nest"
		if swift {
			special.attribute = pick(g.Rand, "swiftself", "swiftasync")
		}
		g.arguments = append(g.arguments, special)
	}
	if g.convention == "tailcc" || g.convention == "swifttailcc" {
		for _, argument := range g.arguments {
			if argument.block > 0 { // the verifier forbids these in a musttail call
				g.tail = "tail"
			}
		}
	}
}

func (g generator) scalar() scalar {
	switch {
	case g.X86 && g.IntN(25) == 0:
		return extended
	case g.IntN(4) == 0:
		return pick(g.Rand, rare...)
	}
	return pick(g.Rand, common...)
}

func (g generator) leaf() leaf {
	const maxBits, maxOddLanes = 1024, 17
	l := leaf{lane: g.scalar()}
	lanes := pick(g.Rand, laneCounts...)
	if g.IntN(5) < 2 && lanes*l.lane.bits <= maxBits && (lanes <= maxOddLanes || l.lane.bits == 1 || l.lane.bits%8 == 0) {
		l.lanes = lanes
	}
	return l
}

func (g generator) value() value {
	if g.IntN(4) == 0 {
		text, leaves := g.aggregate(0)
		for i := range leaves {
			leaves[i] = g.place(leaves[i])
		}
		return value{text: text, leaves: leaves}
	}
	l := g.leaf()
	v := g.plain(l)
	if l.lanes == 0 && !l.lane.float && l.lane.bits < 32 && g.IntN(3) > 0 {
		g.extend(&v, l.lane.bits > 1 && g.IntN(2) == 0)
	}
	return v
}

func (g generator) aggregate(depth int) (text string, leaves []leaf) {
	member := func() (string, []leaf) {
		if depth == 0 && g.IntN(6) == 0 {
			return g.aggregate(1)
		}
		l := g.leaf()
		if l.lanes > 4 {
			l.lanes = 0
		}
		return l.String(), []leaf{l}
	}
	count, array, alike := pick(g.Rand, 0, 1, 2, 2, 3, 3, 4, 5), g.IntN(2) == 0, g.IntN(3) == 0
	var fields []string
	text, inner := member()
	for i := range count {
		if i > 0 && !array && !alike {
			text, inner = member()
		}
		for _, l := range inner {
			l.path = fmt.Sprint(", ", i, l.path)
			leaves = append(leaves, l)
		}
		fields = append(fields, text)
	}
	if array {
		return fmt.Sprintf("[%d x %s]", count, text), leaves
	}
	return "{" + strings.Join(fields, ", ") + "}", leaves
}

func (g generator) plain(l leaf) value { return value{text: l.String(), leaves: []leaf{g.place(l)}} }

// memory returns a pointer with an attribute that names what it points to.
func (g generator) memory(attribute string, align int) value {
	size := pick(g.Rand, 1, 3, 8, 12, 24, 40, 100, 300)
	for len(g.Source)%align != 0 {
		g.Source, g.Mask = append(g.Source, 0), append(g.Mask, 0)
	}
	return value{
		text: "ptr", attribute: fmt.Sprintf("%s([%d x i8]) align %d", attribute, size, align), block: size,
		leaves: []leaf{g.place(leaf{lane: integer(8 * size)})},
	}
}

// place gives a leaf its offset and its random bits. No float is a NaN, which the x87 might change.
func (g generator) place(l leaf) leaf {
	const slot = 128
	l.offset = len(g.Source)
	for bit := 0; bit < (l.bits()+slot-1)/slot*slot; bit += 8 {
		mask := byte(1<<min(max(l.bits()-bit, 0), 8) - 1)
		random := byte(g.Uint32()) & mask
		if l.lane.float && (bit+8)%l.lane.bits == 0 {
			random &^= 0x40
		}
		g.Source, g.Mask = append(g.Source, random), append(g.Mask, mask)
	}
	return l
}

// extend marks a narrow integer as extended, and expects it to be seen so.
func (g generator) extend(v *value, signed bool) {
	l := v.leaves[0]
	v.attribute, v.extension = "zeroext", "zext"
	if signed {
		v.attribute, v.extension = "signext", "sext"
	}
	top := l.lane.bits - 1
	negative := signed && g.Source[l.offset+top/8]>>(top%8)&1 != 0
	for bit := range 32 {
		g.Mask[l.offset+bit/8] = 0xff
		if negative && bit > top {
			g.Source[l.offset+bit/8] |= 1 << (bit % 8)
		}
	}
}
