package mir

import "github.com/gollc/gollc/internal/ir"

// Debug is what the passes note for debug information. None of them reads it, so it cannot change the code.
//
// Every pass keeps an instruction's Origin, and gives it to whatever it makes of that instruction. So to
// follow single instructions through the passes it is enough to give each an origin of its own: a stamp.
type Debug struct {
	// Follows says that the function has debug information.
	Follows bool
	Phis    []PlacedPhi // in the order of the blocks
	Merges  []Merge

	sources []ir.Origin // by Origin: 1 + its Source, or 0 if it is the input's own
}

// PlacedPhi is the register or slot that allocation gave to a phi, at the start of its block.
type PlacedPhi struct {
	Block BlockID
	Def   VReg
	Place Operand
}

// Merge is the origin of an instruction that stands for two.
type Merge struct{ Result, First, Second ir.Origin }

func (d *Debug) reset() { *d = Debug{Phis: d.Phis[:0], Merges: d.Merges[:0], sources: d.sources[:0]} }

// PlacePhi notes where a phi is.
func (d *Debug) PlacePhi(b BlockID, def VReg, place Operand) {
	d.Phis = append(d.Phis, PlacedPhi{b, def, place})
}

// Source returns the origin in the input that a stamp or a merge stands for.
func (d *Debug) Source(origin ir.Origin) ir.Origin {
	if int(origin) < len(d.sources) && d.sources[origin] != 0 {
		return d.sources[origin] - 1
	}
	return origin
}

// Stamp returns a new origin, greater than any other, with the same site as an old one.
func (f *Func) Stamp(origin ir.Origin) ir.Origin {
	f.DAG.Sites = ir.WithRoom(f.DAG.Sites, 1)
	stamp := f.DAG.NewSite(f.DAG.Sites[origin])
	source := f.Debug.Source(origin)
	f.Debug.sources = append(ir.Extended(ir.WithRoom(f.Debug.sources, 1), int(stamp)), source+1)
	return stamp
}

// MergeOrigins notes that some instructions now run in place of their equals too.
func (f *Func) MergeOrigins(kept, gone []Instr) {
	for i := 0; i < len(kept) && f.Debug.Follows; i++ {
		if first, second := kept[i].Origin, gone[i].Origin; first != second {
			kept[i].Origin = f.Stamp(first)
			f.Debug.Merges = append(f.Debug.Merges, Merge{kept[i].Origin, first, second})
		}
	}
}
