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
)

// relax settles the sizes of the gaps, for runs that start where those of the piece do.
func (f *finisher) relax(piece *Piece) {
	hasLEBs := false
	for i := range f.runs {
		r := &f.runs[i]
		hasLEBs = f.startShort(r, uint32(i)) || hasLEBs
		f.relaxRun(r, piece.parts[i].start)
	}
	for grew := hasLEBs; grew; {
		grew = false
		for i := range f.runs {
			if r := &f.runs[i]; f.growLEBs(r) {
				f.relaxRun(r, piece.parts[i].start)
				grew = true
			}
		}
	}
}

func (f *finisher) startShort(r *run, id uint32) (hasLEBs bool) {
	for i := range r.gaps {
		switch g := &r.gaps[i]; g.kind {
		case gapBranch:
			g.size = shortJump - int64(g.length)
			if target := f.boundHere(&g.value, id); target != nil {
				g.target = target.place
			} else if own := f.find(g.value.Symbol); own != nil && own.run == id && own.at <= g.at && own.atom == r.atoms && r.atoms > 0 {
				g.target = own.place // the start of its own atom
			} else {
				g.reach = max(g.reach, outward)
			}
		case gapULEB, gapSLEB:
			g.size, hasLEBs = 1, true
		}
	}
	return hasLEBs
}

// boundHere returns the definition of e's symbol, if it is in a run and no other can take its place.
func (f *finisher) boundHere(e *mc.Expr, run uint32) *definition {
	target := f.find(e.Symbol)
	if target == nil || target.run != run || e.Variant != mc.Direct || f.isVisible(e.Symbol) {
		return nil
	}
	return target
}

func (f *finisher) relaxRun(r *run, start uint64) {
	for round, grew := 0, true; grew; round++ {
		layOut(r, start)
		grew = false
		for i := range r.gaps {
			g := &r.gaps[i]
			if g.kind != gapBranch || g.size == 0 || g.reach == nearby {
				continue
			}
			if g.reach != inward || !fitsByte(f.displacement(g)) || round == maxRounds {
				g.size, grew = 0, true
			}
		}
	}
}

func fitsByte(x int64) bool { return x == int64(int8(x)) }

// displacement returns how far an inward branch goes from its end.
func (f *finisher) displacement(g *gap) int64 {
	return int64(f.offset(g.target)) + g.value.Offset - (int64(g.at) + int64(g.length) + g.total)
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
