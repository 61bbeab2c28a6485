package build

import (
	"cmp"
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
)

// An assign is a record that is linked to the store which carries it out. If the optimiser has kept that store,
// the variable is in memory from there on; otherwise the record's value is all that is known.

// variable is one of the copies that inlining has made of a source variable.
type variable struct{ subject, inlinedAt ir.MD }

func (b *Builder) variableOf(r *pendingRecord) variable {
	return variable{r.Subject, b.Module.Meta.Location(r.Site.Loc).InlinedAt}
}

// part is some bits of a variable.
type part struct{ from, to int64 }

var whole = part{0, math.MaxUint32}

// home is an alloca that holds a whole variable, and is right at all times but for some parts.
type home struct {
	first  *pendingRecord // the assign that goes with the alloca
	missed []part
}

func (h *home) strays(p part) bool {
	return slices.ContainsFunc(h.missed, func(q part) bool { return p.from < q.to && q.from < p.to })
}

// findHomes returns those of the variables that have one, or nil if there are no assigns.
func (b *Builder) findHomes() map[variable]*home {
	if len(b.assignments) == 0 {
		return nil
	}
	const maxMissed = 32
	homes := map[variable]*home{}
	for i := range b.records {
		r := &b.records[i]
		if r.Form != AssignRecord && r.Form != ValueRecord {
			continue
		}
		key, store := b.variableOf(r), b.assignments[r.Assignment]
		r.Address = b.defined(r.Address)
		h, seen := homes[key]
		if seen && (h == nil || store != ir.NoValue && !b.IsConstant(r.Address)) {
			continue
		}
		switch p, _ := b.partOf(r.Expression); {
		case !seen && b.Op(store) == ir.OpAlloca && store == r.Address && p == whole && b.isStored(r):
			homes[key] = &home{first: r}
		case !seen || p == whole || len(h.missed) == maxMissed:
			homes[key] = nil
		case !slices.Contains(h.missed, p):
			h.missed = append(h.missed, p)
		}
	}
	return homes
}

// declareHome declares the parts of a variable that are always right in memory.
func (b *Builder) declareHome(h *home, record ir.Record, before ir.Value) {
	if len(h.missed) > 0 {
		b.AddRecord(record, h.first.block, before)
	}
	record.Kind = ir.RecordDeclare
	slices.SortFunc(h.missed, func(x, y part) int { return cmp.Compare(x.from, y.from) })
	var done int64
	for _, p := range append(h.missed, part{whole.to, whole.to}) {
		if p.from > done && done%8 == 0 {
			if len(h.missed) > 0 {
				record.Fragment = ir.Fragment{Offset: uint32(done), Size: uint32(p.from - done)}
				record.Values = []ir.Value{b.Imagine(ir.OpAdd, ir.Ptr, h.first.Address, b.Const(ir.I64, uint64(done/8)))}
			}
			b.AddRecord(record, h.first.block, before)
		}
		done = max(done, p.to)
	}
}

// isStored reports whether the store of an assign comes just before it, to an address that needs no expression.
func (b *Builder) isStored(r *pendingRecord) bool {
	store := b.assignments[r.Assignment]
	if store == ir.NoValue || r.Address == ir.NoValue || b.IsConstant(r.Address) || b.Node(store).Block != r.block || b.Node(store).Origin > b.Node(r.after).Origin {
		return false
	}
	_, isPlain := b.partOf(r.Expression)
	steps, hasNoSteps := b.partOf(r.AddressSteps)
	return isPlain && hasNoSteps && steps == whole
}

// partOf returns the fragment that ends an expression, and reports whether it has nothing else.
func (b *Builder) partOf(expression ir.MD) (_ part, isPlain bool) {
	node := b.Module.Meta.Node(expression, b.fields[:0])
	b.fields = node.Fields
	if before, offset, size, found := ir.CutFragment(b.fields); found {
		from := int64(uint32(offset))
		return part{from, min(from+int64(uint32(size)), whole.to)}, len(before) == 0
	}
	return whole, node.Kind == di.KindExpression && len(b.fields) == 0
}

// noteAssignment remembers that v carries a !DIAssignID.
func (b *Builder) noteAssignment(v ir.Value, id ir.MD) {
	if b.assignments == nil {
		b.assignments = map[ir.MD]ir.Value{}
	}
	b.assignments[id] = v
}
