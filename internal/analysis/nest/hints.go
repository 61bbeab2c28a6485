package nest

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Wish is what a loop's metadata asks of one transformation.
type Wish uint8

// The wishes.
const (
	Unstated Wish = iota
	Forbidden
	Wanted
)

// Hints are what a loop's llvm.loop metadata says.
type Hints struct {
	Unroll, Vectorize Wish
	UnrollFully       bool // and not at all if that cannot be done
	NoRuntimeUnroll   bool
	NoHoisting        bool
	MustProgress      bool
	// These are 0 unless they are stated.
	UnrollCount, Lanes, Interleave int
	// Parallel lists access groups whose members do not depend on each other across trips.
	Parallel ir.MD
}

// Hints returns the hints of a regular loop.
func (n *Forest) Hints(l *Loop) *Hints {
	if !l.hasHints {
		l.hasHints = true
		f := n.F
		if id := f.Sites[f.Node(f.Terminator(l.Latch)).Origin].Loop; id != 0 && f.Module.Meta != nil {
			n.readHints(&l.hints, id)
		}
		l.hints.MustProgress = l.hints.MustProgress || f.Global.Attrs.Hints.Has(ir.HintMustProgress)
	}
	return &l.hints
}

func (n *Forest) readHints(h *Hints, id ir.MD) {
	const maxCount = 1 << 16
	meta, onlyWanted := n.F.Module.Meta, false
	list := meta.Node(id, n.fields[:0]).Fields
	n.fields = ir.WithRoom(list, 8)
	for _, item := range list {
		if item.Kind != ir.MDRef || item.Node == id {
			continue
		}
		fields := meta.Node(item.Node, n.fields[len(list):]).Fields
		if len(fields) == 0 || fields[0].Kind != ir.MDString {
			continue
		}
		number := 1
		if len(fields) > 1 && fields[1].Kind == ir.MDInt {
			number = int(min(uint64(fields[1].Int), maxCount))
		}
		switch strings.TrimPrefix(fields[0].Text, "llvm.") {
		case "loop.mustprogress":
			h.MustProgress = true
		case "loop.disable_nonforced":
			onlyWanted = true
		case "licm.disable":
			h.NoHoisting = true
		case "loop.unroll.disable":
			h.Unroll = Forbidden
		case "loop.unroll.runtime.disable":
			h.NoRuntimeUnroll = true
		case "loop.unroll.enable":
			h.Unroll.state(true)
		case "loop.unroll.full":
			h.UnrollFully = true
			h.Unroll.state(true)
		case "loop.unroll.count":
			h.UnrollCount = number
			h.Unroll.state(number > 1)
		case "loop.isvectorized":
			if number != 0 {
				h.Vectorize = Forbidden
			}
		case "loop.vectorize.enable":
			h.Vectorize.state(number != 0)
		case "loop.vectorize.width":
			h.Lanes = number
			h.Vectorize.state(number > 1)
		case "loop.interleave.count":
			h.Interleave = number
		case "loop.parallel_accesses":
			h.Parallel = item.Node
		}
	}
	if onlyWanted {
		h.Unroll.state(h.Unroll == Wanted)
		h.Vectorize.state(h.Vectorize == Wanted)
	}
}

// state records a wish, unless the transformation is forbidden already.
func (w *Wish) state(wanted bool) {
	if wanted && *w != Forbidden {
		*w = Wanted
	} else {
		*w = Forbidden
	}
}

// MustEnd reports whether it is undefined for a regular loop to run for ever.
func (n *Forest) MustEnd(l *Loop) bool {
	return !l.Has(Observed|Stops) && !l.IsStale && n.Hints(l).MustProgress
}

// FinishesTrips reports whether each trip round a regular loop is sure to come to an exit or to the back edge.
func (n *Forest) FinishesTrips(l *Loop) bool {
	return !l.Has(Stops) && (l.Height == 0 || n.MustEnd(l))
}
