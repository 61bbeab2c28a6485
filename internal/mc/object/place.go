package object

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// place gives each part its start, and each named symbol its value.
func (j *joiner) place() {
	for _, s := range j.Sections {
		s.Size = 0
	}
	for _, piece := range j.pieces {
		j.placeNext(piece)
	}
}

// placeNext puts a piece after all that has its place so far.
func (j *joiner) placeNext(piece *Piece) {
	for i := range piece.parts {
		part := &piece.parts[i]
		start := part.lead.Up(part.in.Size)
		if (start^part.start)%part.needs.Bytes() != 0 {
			piece.finished = false
		}
		part.start = start
	}
	if !piece.finished {
		j.finisher.refinish(piece)
	}
	for i := range piece.parts {
		part := &piece.parts[i]
		if part.in.Size = part.start + part.size; part.in.Size > 1<<62 {
			j.Fault(part.in, part.start, "section %s is too large", part.in.Name)
		}
	}
	for _, l := range piece.symbols {
		if l.symbol.Stem() != mc.Named {
			break
		}
		symbol := j.number(l.symbol)
		j.Symbols[symbol].Section, j.Symbols[symbol].Value = piece.locate(l.spot)
		j.homes = ir.Extended(j.homes, len(j.Symbols))
		j.homes[symbol] = &piece.parts[l.part]
	}
}

func (p *Piece) locate(s spot) (*Section, uint64) {
	return p.parts[s.part].in, p.parts[s.part].start + s.offset
}

// shortenJumps settles the jumps from one piece to another. A worker took each of them to grow in the first
// round. Going through the rounds again with all the pieces in a row shows when each really does, if ever.
func (j *joiner) shortenJumps() {
	jumpers := slices.DeleteFunc(slices.Clone(j.pieces), func(p *Piece) bool { return len(p.jumps) == 0 })
	for round, more := uint8(0), true; more && len(jumpers) > 0; round++ {
		more = j.placeOnTrial(round)
		changed := false
		jumpers = slices.DeleteFunc(jumpers, func(p *Piece) bool {
			anyShort := j.reconsider(p, round)
			changed = changed || !p.finished
			return !anyShort
		})
		if changed {
			j.place()
			more = true
		}
	}
}

// placeOnTrial gives each part the start that it has in a round, and reports whether any has a later one.
func (j *joiner) placeOnTrial(round uint8) (more bool) {
	ends := make([]uint64, len(j.Sections))
	for _, piece := range j.pieces {
		for i := range piece.parts {
			part := &piece.parts[i]
			part.trial, more = part.lead.Up(ends[part.in.Index]), more || int(round) < len(part.sizes)
			ends[part.in.Index] = part.trial + part.sizeIn(round)
		}
	}
	return more
}

// reconsider looks at a piece's onward jumps in a round, and reports whether any is still short.
func (j *joiner) reconsider(piece *Piece, round uint8) (anyShort bool) {
	for _, jump := range piece.jumps {
		g, from := &piece.draft.runs[jump.part].gaps[jump.gap], &piece.parts[jump.part]
		symbol := j.number(g.value.Symbol)
		target := &j.Symbols[symbol]
		if round > 0 && g.grows != never || target.Section != from.in || !j.IsBound(target) {
			continue
		}
		to, end := j.homes[symbol], from.trial+jump.ends[min(int(round), len(jump.ends)-1)]
		switch fits := fitsByte(int64(to.trial+target.Value-to.start-end)+g.value.Offset) && round < maxRounds; {
		case to == from:
			g.reach, piece.finished = bound, false
		case fits:
			g.grows, anyShort, piece.finished = never, true, piece.finished && round > 0
		case round > 0:
			g.grows, piece.finished = round, false
		}
	}
	return anyShort
}
