package debuginfo

import (
	"iter"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Limits on the search for the last records before a block.
const (
	maxJoinedPreds = 8
	maxJoinBlocks  = 3
	maxJoinSearch  = 48 // records
)

// joiner is the part of a [Describer] for [Describer.RecordPhis].
type joiner struct {
	candidates []ir.Record
	records    []*ir.Record
}

// RecordPhis comes before the DAG is built. Where each way into a block has just given a variable the argument
// of one phi, it adds a record that gives it the phi. Passes that rotate loops or thread jumps make such phis.
func (d *Describer) RecordPhis(f *ir.Func) {
	for _, b := range f.Order {
		preds := f.Block(b).Preds
		if f.Op(f.Block(b).First) != ir.OpPhi || len(preds) == 0 || len(preds) > maxJoinedPreds {
			continue
		}
		d.candidates = d.candidates[:0]
		for r := range d.recordsBefore(f, preds[0].Block) {
			if r.Kind == ir.RecordValue && len(r.Values) == 1 {
				d.candidates = append(d.candidates, *r)
			}
		}
		for i := range d.candidates {
			d.recordPhi(f, b, &d.candidates[i])
		}
	}
}

// recordsBefore yields the last records before the end of a block, latest first.
func (j *joiner) recordsBefore(f *ir.Func, b ir.Block) iter.Seq[*ir.Record] {
	return func(yield func(*ir.Record) bool) {
		left := maxJoinSearch
		for range maxJoinBlocks {
			for v := f.Terminator(b); v != ir.NoValue; v = f.Prev(v) {
				j.records = j.records[:0]
				for r := range f.Records(v) {
					j.records = append(j.records, r)
				}
				for _, r := range slices.Backward(j.records) {
					if left--; left < 0 || !yield(r) {
						return
					}
				}
			}
			if len(f.Block(b).Preds) != 1 {
				return
			}
			b = f.Block(b).Preds[0].Block
		}
	}
}

func (d *Describer) recordPhi(f *ir.Func, b ir.Block, r *ir.Record) {
	first := f.FirstNonPhi(b)
	for phi := range f.Phis(b) {
		if !isLowPart(f, r.Values[0], f.Arg(phi, 0)) {
			continue
		}
		for own := range f.Records(first) {
			if own.Subject == r.Subject {
				return
			}
		}
		suits := true
		for i, pred := range f.Block(b).Preds {
			suits = suits && d.endsWith(f, pred.Block, r, f.Arg(phi, i))
		}
		if t := f.Type(f.Resolve(r.Values[0])); suits {
			if t != f.Type(phi) {
				phi = f.Imagine(ir.OpTrunc, t, phi)
			}
			r.Values = []ir.Value{phi}
			f.AddRecord(*r, b, first)
			return
		}
	}
}

// endsWith reports whether the last record for what r describes is like r, and has a value.
func (d *Describer) endsWith(f *ir.Func, b ir.Block, r *ir.Record, v ir.Value) bool {
	for last := range d.recordsBefore(f, b) {
		if last.Subject == r.Subject {
			return last.Kind == ir.RecordValue && len(last.Values) == 1 && isLowPart(f, last.Values[0], v) &&
				f.Type(last.Values[0]) == f.Type(r.Values[0]) && last.Fragment == r.Fragment && d.describeAlike(f, last, r)
		}
	}
	return false
}

// describeAlike reports whether two records are for one copy of a variable, and have equal expressions.
func (d *Describer) describeAlike(f *ir.Func, a, b *ir.Record) bool {
	x, y := f.Sites[a.Origin], f.Sites[b.Origin]
	if x.InlinedAt != y.InlinedAt || x.Loc != y.Loc && d.meta.Location(x.Loc).InlinedAt != d.meta.Location(y.Loc).InlinedAt {
		return false
	}
	return a.Expression == b.Expression || slices.Equal(d.decode(d.Module, a.Expression).Fields, d.expression.decode(d.Module, b.Expression).Fields)
}

// isLowPart reports whether a record's value is another, or its truncation.
func isLowPart(f *ir.Func, recorded, v ir.Value) bool {
	recorded = f.Resolve(recorded)
	op, args := f.Op(recorded), f.Args(recorded)
	if op == ir.OpInvalid {
		op, args = f.Former(recorded)
	}
	switch t := f.Type(recorded); {
	case recorded == v:
		return true
	case op == ir.OpTrunc:
		return f.Resolve(args[0]) == v
	case op == ir.OpConst && f.Op(v) == ir.OpConst:
		return t.IsInt() && f.Type(v).IsInt() && wordBits(f, recorded) != 0 && t.Bits() < wordBits(f, v) && f.Node(recorded).Aux == f.Node(v).Aux&t.Mask()
	}
	return false
}
