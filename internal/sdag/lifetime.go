package sdag

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// maxSharers bounds the variables of a function that may share stack space: the largest do.
const maxSharers = 256

// sharerSet is a set of indices into lifetimes.sharers.
type sharerSet [maxSharers / 64]uint64

func (s *sharerSet) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }
func (s *sharerSet) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s *sharerSet) remove(i int)   { s[i/64] &^= 1 << (i % 64) }

func (s sharerSet) union(other sharerSet) sharerSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

// sharer is a local variable whose lifetime is marked.
type sharer struct {
	alloca ir.Value
	size   uint64
	others sharerSet // those that may be alive when it starts
	host   int       // the sharer whose space it takes, which may be itself
	slot   ir.Value  // a host's OpSlot, once it has one
}

// marker is a lifetime.start or lifetime.end.
type marker struct {
	block  ir.Block
	alloca ir.Value
	starts bool
}

// lifetimes finds local variables that are never alive together, and so can have the same address.
type lifetimes struct {
	sharers []sharer
	index   []int32     // by source value: 1 + an index into sharers, or 0
	markers []marker    // in reverse postorder
	alive   []sharerSet // by source block: what may be alive at its end
}

// hostOf returns the owner of the space that an alloca takes, or nil if it shares none.
func (l *lifetimes) hostOf(alloca ir.Value) *sharer {
	if len(l.sharers) == 0 || l.index[alloca] == 0 {
		return nil
	}
	return &l.sharers[l.sharers[l.index[alloca]-1].host]
}

func (l *lifetimes) compute(f *ir.Func, order []ir.Block) {
	if !f.MayContain(ir.OpAlloca) || !f.HasCallOf("lifetime.start") || !l.findMarkers(f, order) {
		return
	}
	l.chooseSharers(f)
	if len(l.sharers) < 2 || !l.findOverlaps(f, order) {
		l.sharers = l.sharers[:0]
		return
	}
	for i := range l.sharers {
		var taken sharerSet // the hosts of the earlier variables that overlap this one
		for j, earlier := range l.sharers[:i] {
			if earlier.others.has(i) || l.sharers[i].others.has(j) {
				taken.add(earlier.host)
			}
		}
		host := 0
		for host < i && (taken.has(host) || l.sharers[host].host != host) {
			host++
		}
		l.sharers[i].host = host
	}
}

// findMarkers reports false if the markers cannot be trusted: one is about an unknown object, or
// setjmp may revive a variable.
func (l *lifetimes) findMarkers(f *ir.Func, order []ir.Block) bool {
	l.markers = l.markers[:0]
	for _, block := range order {
		for v := range f.Instrs(block) {
			if !f.Op(v).IsCall() {
				continue
			}
			switch call := f.Call(v); {
			case call.Has(ir.AttrReturnsTwice):
				return false
			case call.Intrinsic == "lifetime.start" || call.Intrinsic == "lifetime.end":
				object := f.Arg(v, 0)
				for f.Op(object) == ir.OpBitcast || f.Op(object) == ir.OpGEP && allZero(f, f.Args(object)[1:]) {
					object = f.Arg(object, 0)
				}
				if f.Op(object) != ir.OpAlloca && !f.IsUndefined(object) {
					return false
				}
				l.markers = append(l.markers, marker{block, object, call.Intrinsic == "lifetime.start"})
			}
		}
	}
	return len(l.markers) > 1
}

func allZero(f *ir.Func, values []ir.Value) bool {
	return !slices.ContainsFunc(values, func(v ir.Value) bool { return !f.IsZero(v) })
}

func (l *lifetimes) chooseSharers(f *ir.Func) {
	l.index = ir.Cleared(l.index, f.NumValues())
	for _, m := range l.markers {
		if n := f.Node(m.alloca); m.starts && l.index[m.alloca] == 0 && n.Block == f.Entry() && f.Op(f.Arg(m.alloca, 0)) == ir.OpConst {
			element, _ := n.Allocated()
			l.sharers, l.index[m.alloca] = append(l.sharers, sharer{alloca: m.alloca, size: f.Module.SizeOf(element)}), 1
		}
	}
	slices.SortFunc(l.sharers, func(x, y sharer) int { return cmp.Or(cmp.Compare(y.size, x.size), cmp.Compare(x.alloca, y.alloca)) })
	for i := range l.sharers {
		l.index[l.sharers[i].alloca] = int32(either(i < maxSharers, i+1, 0))
	}
	l.sharers = l.sharers[:min(len(l.sharers), maxSharers)]
}

// findOverlaps follows the markers to a fixed point. It gives up on a graph that takes long to settle.
func (l *lifetimes) findOverlaps(f *ir.Func, order []ir.Block) bool {
	const maxRounds = 12
	l.alive = ir.Cleared(l.alive, f.NumBlocks())
	for range maxRounds {
		markers, changed := l.markers, false
		for _, block := range order {
			var alive sharerSet
			for _, pred := range f.Block(block).Preds {
				alive = alive.union(l.alive[pred.Block])
			}
			for ; len(markers) > 0 && markers[0].block == block; markers = markers[1:] {
				switch i := int(l.index[markers[0].alloca]) - 1; {
				case i < 0:
				case markers[0].starts:
					l.sharers[i].others = l.sharers[i].others.union(alive)
					alive.add(i)
				default:
					alive.remove(i)
				}
			}
			changed, l.alive[block] = changed || alive != l.alive[block], alive
		}
		if !changed {
			return true
		}
	}
	return false
}
