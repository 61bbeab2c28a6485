package object

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/mc"
)

// Every jump starts short, and every LEB at one byte. Each round lays a run out, and then grows all that
// does not fit. Nothing shrinks, so it ends. These are the rounds of LLVM's assembler, and so the sizes
// agree with its even where padding allows more than one answer.

const (
	shortJump = 2 // bytes
	// maxRounds bounds the work where each jump that grows pushes just one more out of reach.
	maxRounds = 64
	never     = maxRounds + 1
)

// relax settles the sizes of the gaps, for runs that start where those of the piece do.
func (f *finisher) relax(piece *Piece) {
	hasLEBs := false
	piece.jumps = piece.jumps[:0]
	for i := range f.runs {
		hasLEBs = f.startShort(piece, uint32(i)) || hasLEBs
		f.relaxRun(piece, uint32(i))
	}
	for grew := hasLEBs; grew; {
		grew = false
		for i := range f.runs {
			if f.growLEBs(&f.runs[i]) {
				f.relaxRun(piece, uint32(i))
				grew = true
			}
		}
	}
}

func (f *finisher) startShort(piece *Piece, id uint32) (hasLEBs bool) {
	r := &f.runs[id]
	for i := range r.gaps {
		switch g := &r.gaps[i]; g.kind {
		case gapBranch:
			g.size = shortJump - int64(g.length)
			if f.aim(g, id) == onward {
				piece.jumps = append(piece.jumps, jump{part: id, gap: uint32(i)})
			}
		case gapULEB, gapSLEB:
			g.size, hasLEBs = 1, true
		}
	}
	return hasLEBs
}

// aim finds where a branch goes.
func (f *finisher) aim(g *gap, run uint32) reach {
	target, atoms := f.find(g.value.Symbol), f.runs[run].atoms
	switch here := target != nil && target.run == run; {
	case g.value.Variant != mc.Direct:
		g.reach = outward
	case here && (g.reach == bound || !f.isVisible(target.symbol)),
		here && atoms > 0 && target.atom == atoms && target.at <= g.at: // the start of its own atom
		g.target = target.place
	case f.table.Format == mc.MachO || g.value.Symbol.Stem() != mc.Named:
		g.reach = outward // Mach-O's linker may part a function from its neighbours
	default:
		g.reach = onward
	}
	return g.reach
}

// relaxRun keeps the size of each round, and where that left the onward jumps, for Join.
func (f *finisher) relaxRun(piece *Piece, id uint32) {
	r, part := &f.runs[id], &piece.parts[id]
	f.sizes = f.sizes[:0]
	for round, again := uint8(0), true; again; round++ {
		layOut(r, part.start)
		f.sizes, again = append(f.sizes, f.offset(place{id, uint32(len(r.Bytes)), uint32(len(r.gaps))})), false
		for i := range piece.jumps {
			if jump := &piece.jumps[i]; jump.part == id && r.gaps[jump.gap].size != 0 {
				jump.ends = append(jump.ends[:min(int(round), len(jump.ends))], uint64(r.gaps[jump.gap].end()))
			}
		}
		for i := range r.gaps {
			switch g := &r.gaps[i]; {
			case g.kind != gapBranch || g.size == 0 || g.grows == never:
			case g.reach >= outward && round < g.grows:
				again = true
			case g.reach >= outward || !fitsByte(f.displacement(g)) || round >= maxRounds:
				g.size, again = 0, true
			}
		}
	}
	part.size, part.sizes = f.sizes[len(f.sizes)-1], f.memory.sizes.keep(f.sizes[:len(f.sizes)-1])
}

// end returns the offset that follows a branch.
func (g *gap) end() int64 { return int64(g.at) + int64(g.length) + g.total }

func fitsByte(x int64) bool { return x == int64(int8(x)) }

// displacement returns how far an inward branch goes from its end.
func (f *finisher) displacement(g *gap) int64 {
	return int64(f.offset(g.target)) + g.value.Offset - g.end()
}

// layOut sizes the padding, and sums the gaps.
func layOut(r *run, start uint64) {
	var total int64
	for i := range r.gaps {
		g := &r.gaps[i]
		if g.kind == gapPadding {
			at := start + uint64(int64(g.at)+total)
			if g.size = int64(g.align.Up(at) - at); g.size > g.value.Offset && g.value.Offset != 0 {
				g.size = 0
			}
		}
		total += g.size
		g.total = total
	}
}

func (f *finisher) growLEBs(r *run) (grew bool) {
	var buffer [binary.MaxVarintLen64]byte
	for i := range r.gaps {
		if g := &r.gaps[i]; g.kind == gapULEB || g.kind == gapSLEB {
			if size := int64(len(g.appendLEB(buffer[:0], f.lebValue(g)))); size > g.size {
				g.size, grew = size, true
			}
		}
	}
	return grew
}

func (f *finisher) lebValue(g *gap) int64 {
	to, from := f.find(g.value.Symbol), f.find(g.value.Minus)
	if to == nil || from == nil || to.run != from.run {
		panic(mc.Errorf("an LEB128 must be a number, or the distance between two labels of one function and section"))
	}
	return int64(f.offset(to.place)-f.offset(from.place)) + g.value.Offset
}

// appendLEB appends a value in at least as many bytes as the gap has.
func (g *gap) appendLEB(out []byte, value int64) []byte {
	end, extension := len(out)+int(g.size), byte(0)
	if g.kind == gapULEB {
		out = binary.AppendUvarint(out, uint64(value))
	} else if out = mc.AppendSLEB(out, value); value < 0 {
		extension = 0x7f
	}
	for len(out) < end {
		out[len(out)-1] |= 0x80
		out = append(out, extension)
	}
	return out
}
