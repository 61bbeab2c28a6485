package debuginfo

import (
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
)

// Limits on the search for what a piece is bound to at the end of a block.
const (
	maxJoinedPreds = 8
	maxJoinBlocks  = 4
	maxJoinSearch  = 48 // bindings
)

// EndSelection ends the first showing, once the code is complete. Where each way into a block has just bound a
// piece to the argument of one phi, it binds the piece to that phi. Passes that rotate loops or thread
// jumps make such phis, and no records for them.
func (d *Describer) EndSelection() {
	d.firstOf = append(d.firstOf, uint32(len(d.list)))
	d.joined, d.firstJoined = d.joined[:0], d.firstJoined[:0]
	for b := range d.code.Blocks {
		block := &d.code.Blocks[b]
		if d.firstJoined = append(d.firstJoined, uint32(len(d.joined))); len(block.Phis) == 0 || len(block.Preds) > maxJoinedPreds {
			continue
		}
		d.searchBack(block.Preds[len(block.Preds)-1].Block, func(candidate binding) bool {
			isKnown := func(other binding) bool { return other.piece == candidate.piece }
			if !slices.ContainsFunc(d.joined[d.firstJoined[b]:], isKnown) {
				d.join(block, candidate)
			}
			return true
		})
	}
	d.firstJoined = append(d.firstJoined, uint32(len(d.joined)))
}

// searchBack shows the last bindings before the end of a block, latest first, until visit returns false.
func (d *Describer) searchBack(b mir.BlockID, visit func(binding) bool) {
	left := maxJoinSearch
	for range maxJoinBlocks {
		var joined []binding
		if int(b)+1 < len(d.firstJoined) {
			joined = d.joined[d.firstJoined[b]:d.firstJoined[b+1]]
		}
		for _, list := range [...][]binding{d.list[d.firstOf[b]:d.firstOf[b+1]], joined} {
			for _, found := range slices.Backward(list) {
				if left--; left < 0 || !visit(found) {
					return
				}
			}
		}
		preds := d.code.Blocks[b].Preds
		if len(preds) != 1 {
			return
		}
		b = preds[0].Block
	}
}

// join binds a piece at the start of a block, if the value that it has on the last way in leads to a phi that suits all.
func (d *Describer) join(block *mir.Block, last binding) {
	for _, phi := range block.Phis {
		suits := d.isJust(last.value, phi.Args[len(phi.Args)-1])
		for i := 0; suits && i < len(phi.Args); i++ {
			suits = d.isJust(d.boundAtEnd(block.Preds[i].Block, last.piece), phi.Args[i])
		}
		if suits {
			d.startValue()
			d.pushHeld(d.numberOf(phi.Def), d.bytesOf(phi))
			d.joined = append(d.joined, binding{piece: last.piece, value: d.endValue(false)})
			return
		}
	}
}

// bytesOf returns the most that a value reads of the arguments of a phi.
func (d *Describer) bytesOf(phi mir.Phi) int {
	bytes := 8
	for _, arg := range phi.Args {
		if n := d.numberOf(arg); int(n) < len(d.needs) {
			bytes = max(bytes, int(d.needs[n]))
		}
	}
	return bytes
}

// isJust reports whether a value is what a register holds.
func (d *Describer) isJust(id valueID, r mir.VReg) bool {
	v, n := &d.values[id], d.numberOf(r)
	if int(n) < len(d.constants) && d.constants[n] != unknown {
		return id == d.constants[n]
	}
	return n != 0 && v.numbers[0] == n && v.end == v.start+1 && !v.isAddress
}

func (d *Describer) boundAtEnd(b mir.BlockID, p pieceID) (v valueID) {
	wanted := &d.pieces[p]
	d.searchBack(b, func(found binding) bool {
		if found.piece == p {
			v = found.value
		}
		other := &d.pieces[found.piece]
		return other.variable != wanted.variable || !other.overlaps(wanted.bits)
	})
	return v
}
