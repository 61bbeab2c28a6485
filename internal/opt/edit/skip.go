package edit

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// maxSkipped bounds the blocks that never run which are searched for ways out, and the records that are compared.
const maxSkipped = 64

// SkipRecords makes the variables that one block assigns unknown from the start of another. It is for when a
// way to the second no longer shows whether it would have led through the first.
func SkipRecords(f *ir.Func, skipped, to ir.Block) {
	if !f.HasRecords() || skipped == to || f.Block(to).First == ir.NoValue || f.FirstNonPhi(to) == ir.NoValue {
		return
	}
	for v := range f.Instrs(skipped) {
		for r := range f.Records(v) {
			if r.Assigns() && !forgets(f, f.FirstNonPhi(to), r) {
				f.AddFirstRecord(r.Unknown(), to)
			}
		}
	}
}

// forgets reports whether the first records before v already set what r does.
func forgets(f *ir.Func, v ir.Value, r *ir.Record) bool {
	left := maxSkipped
	for other := range f.Records(v) {
		if other.Assigns() && other.Subject == r.Subject && other.Origin == r.Origin && other.Fragment == r.Fragment {
			return true
		}
		if left--; left == 0 {
			break
		}
	}
	return false
}

// skipBlock prepares for a block to be emptied. Nothing leads to it, but that may be because a branch was found
// to make no difference to the program, whatever it did to its variables.
func skipBlock(f *ir.Func, b ir.Block) {
	if !f.HasRecords() {
		return
	}
	for _, e := range f.Block(b).Succs {
		SkipRecords(f, b, e.Block)
	}
}

// SkipUnreachable does the same before all the blocks that are not reachable are emptied, in any order.
func SkipUnreachable(f *ir.Func, isReachable func(ir.Block) bool) {
	if !f.HasRecords() {
		return
	}
	var room [maxSkipped]ir.Block
	for _, b := range f.Order {
		if isReachable(b) {
			continue
		}
		found := append(room[:0], b)
		for i := 0; i < len(found); i++ {
			if isReachable(found[i]) {
				SkipRecords(f, b, found[i])
				continue
			}
			for _, e := range f.Block(found[i]).Succs {
				if len(found) < maxSkipped && !slices.Contains(found, e.Block) {
					found = append(found, e.Block)
				}
			}
		}
	}
}
