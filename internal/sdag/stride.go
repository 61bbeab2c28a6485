package sdag

import "github.com/gollc/gollc/internal/ir"

// Vectorisers reach an array of records through shuffles that take every n-th lane, or that weave n
// vectors together. Gathered a register at a time, these share no work; whole, they have regular forms.

// stridedShuffle translates a shufflevector, if it has one of those forms.
func (b *Builder) stridedShuffle(v ir.Value, t ir.Type) (val, bool) {
	x, mask := b.arg(v, 0), b.src.Indices(v)
	follows := func(source func(i int) int) bool {
		for i, lane := range mask {
			if int(lane) != source(i) {
				return false
			}
		}
		return true
	}
	lanes, first := t.Lanes(), int(mask[0])
	if stride := x.typ.Lanes() / lanes; b.traits.SaturatingPacks && t.Bits() <= 16 && (stride == 2 || stride == 4) &&
		x.typ.Lanes() == stride*lanes && first >= 0 && first < stride && follows(func(i int) int { return first + i*stride }) {
		// Each record is one wider lane, from which a shift and a truncation take a field.
		records := b.bitcast(x, ir.Vector(lanes, ir.Int(stride*t.Bits())))
		return b.bitcast(b.cast(ir.OpTrunc, b.shift(ir.OpLShr, records, first*t.Bits()), t.AsInt()), t), true
	}
	if quarter := lanes / 4; lanes%4 == 0 && t.TotalBits() > b.vectorRegister(t).TotalBits() &&
		follows(func(i int) int { return i%4*quarter + i/4 }) {
		// Weaving the two halves together twice weaves the four quarters.
		halves := func(i int) int { return i%2*lanes/2 + i/2 }
		once := b.shuffle(t, x, b.arg(v, 1), halves)
		return b.shuffle(t, once, once, halves), true
	}
	return val{}, false
}
