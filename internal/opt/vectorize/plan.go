package vectorize

import (
	"iter"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on a loop. They also bound the depth of the package's recursion.
const (
	maxInstrs = 600
	maxBlocks = 24
	maxCases  = 16
)

// role says how an instruction's vector is made.
type role uint8

const (
	computed  role = iota // by the same operation on vectors
	invariant             // by a splat, before the loop
	counter               // a phi that grows by an invariant step
	reduced               // a phi that gathers a result; each lane has a share of it
	carried               // a phi that holds a value of the trip before
	blended               // a phi that joins the arms of a branch
	accessed              // a load or store
)

// position is the place of an instruction in the loop's body.
type position int32

// instr is what the plan says about one instruction.
type instr struct {
	v      ir.Value
	role   role
	needed bool     // as a vector
	isOpen bool     // its operands are being marked
	ready  position // of the last load that it depends on
	index  int      // into accesses or reductions

	inReduction bool
	demanded    int            // the low bits that its users look at
	bits        int            // of its lanes; for a mask, of those that it compares
	values      analysis.Range // if it is an integer
	isUnsigned  bool           // it is a signed operation, done on narrow lanes as an unsigned one
	wanted      widths         // at which users take it

	vectors [4]ir.Value // by width
}

// plan describes the loop in hand.
type plan struct {
	l     *nest.Loop
	trips *recurrence.Trips
	hints *nest.Hints

	instrs     []instr
	positions  []position // by Value, for those of the loop
	reductions []reduction
	chain      []ir.Value // of the reduction in hand
	results    []ir.Value // what is used after the loop
	memory

	needsTail  bool // the scalar loop must run the last trip
	isMirrored bool // the first trip is in the last lane, so that backward accesses need no shuffles
	lanes      int
	tailLanes  int // of a second, narrower loop, or 0
}

// at returns the plan for an instruction of the loop, and nil for any other value.
func (z *Vectorizer) at(v ir.Value) *instr {
	if int(v) < len(z.positions) && int(z.positions[v]) < len(z.instrs) && z.instrs[z.positions[v]].v == v {
		return &z.instrs[z.positions[v]]
	}
	return nil
}

// varying is like at, but gives nil for an invariant instruction too.
func (z *Vectorizer) varying(v ir.Value) *instr {
	if in := z.at(v); in != nil && in.role != invariant {
		return in
	}
	return nil
}

func (z *Vectorizer) isConditional(v ir.Value) bool { return !z.RunsAlways(z.l, z.F.Node(v).Block) }

func (z *Vectorizer) checkShape(l *nest.Loop) obstacle {
	z.l = l
	switch {
	case l.Has(nest.Calls):
		return "it makes a call"
	case l.Has(nest.Observed | nest.Stops):
		return "it has a volatile or atomic access, or an intrinsic with effects"
	case l.Contents&^nest.Writes != 0:
		return "it has an instruction that cannot be copied"
	case len(l.Blocks) > maxBlocks || l.Size > maxInstrs/2:
		return "it is too long"
	case len(l.Tests) != len(l.Exits):
		return "it has an exit that not every trip passes"
	}
	if z.trips = z.Recurrences.Trips(l); !z.trips.IsComplete {
		return "the number of trips is not known when it starts"
	}
	if z.hints = z.Hints(l); z.hints.Vectorize == nest.Forbidden {
		return "its metadata forbids it, or says that it is vectorised already"
	}
	z.needsTail = len(l.Exits) > 1 || l.Exits[0].Block != l.Latch
	return ""
}

func (z *Vectorizer) listInstrs() obstacle {
	f := z.F
	z.instrs, z.positions, z.results = z.instrs[:0], ir.Extended(z.positions, f.NumValues()), z.results[:0]
	for v := range z.Instrs(z.l) {
		in := instr{v: v}
		switch op := f.Op(v); {
		case op == ir.OpSwitch && (len(f.Args(v))-1 > maxCases || !z.branches(f.Node(v).Block) || !cost.IsLane(f.Type(f.Arg(v, 0)))):
			return "it has a switch that is long, leaves it, or is on an unusual type"
		case op == ir.OpBr, op == ir.OpCondBr, op == ir.OpSwitch, f.IntrinsicOf(v) == ir.Assume, f.IntrinsicOf(v) == ir.ScopeDecl:
			continue
		case op == ir.OpLoad, op == ir.OpStore:
			in.role = accessed
		case !op.IsPure():
			return "it calls an intrinsic that has no vector form"
		case op == ir.OpPhi:
			in.role = blended
		case z.IsInvariant(z.l, v):
			in.role = invariant
		}
		if len(z.instrs) == maxInstrs {
			return "it is too long"
		}
		z.positions[v], z.instrs = position(len(z.instrs)), append(z.instrs, in)
		if z.Escapes(z.l, v) {
			z.results = append(z.results, v)
		}
	}
	return ""
}

func (z *Vectorizer) classifyPhis() obstacle {
	z.reductions = z.reductions[:0]
	for phi := range z.F.Phis(z.l.Header) {
		in := z.at(phi)
		if _, isCounter := z.Recurrences.StepOf(z.l, phi, recurrence.Modular); isCounter {
			in.role = counter
		} else if why := z.findReduction(phi); why != "" {
			return why
		} else if in.role != reduced {
			in.role = carried
		}
	}
	for _, v := range z.results {
		// The lanes of a reduction mean nothing until they are put together.
		z.needsTail = z.needsTail || z.at(v).inReduction && !slices.ContainsFunc(z.reductions, func(r reduction) bool { return r.next == v })
	}
	return ""
}

// markNeeded finds the instructions that must be computed as vectors. Those that only serve
// to count, or to step through memory, are not.
func (z *Vectorizer) markNeeded() (why obstacle) {
	f := z.F
	need := func(v ir.Value) {
		if why == "" {
			_, why = z.need(v)
		}
	}
	for i := range z.instrs {
		switch in := &z.instrs[i]; {
		case f.Op(in.v) == ir.OpStore, in.role == carried:
			need(in.v)
		case in.role == reduced:
			need(in.v)
			need(f.Arg(in.v, z.l.Back))
		}
	}
	for _, v := range z.results {
		if !z.needsTail && !z.isAffine(v) {
			need(v)
		}
	}
	return why
}

func (z *Vectorizer) isAffine(v ir.Value) bool {
	_, ok := z.Recurrences.Affine(z.l, v, recurrence.Modular)
	return ok
}

// need marks a value and its operands, and returns the position of the last load that it depends on.
func (z *Vectorizer) need(v ir.Value) (ready position, why obstacle) {
	f, in := z.F, z.varying(v)
	switch {
	case f.Type(v) != ir.Void && laneType(f, f.Type(v)) == ir.Void:
		return 0, "it has a value whose type vectors cannot hold"
	case in == nil:
		return 0, ""
	case in.isOpen:
		return 0, "each trip needs a result of the one before"
	case in.needed:
		return in.ready, ""
	case in.role == computed && !worksOnLanes(f.Op(v)) && f.Op(v) != ir.OpGEP:
		return 0, "it has an operation that has no vector form"
	case in.role == computed && !f.IsSpeculatable(v) && z.isConditional(v):
		return 0, "it divides under a condition"
	}
	in.isOpen = true
	for operand := range z.operands(in) {
		after, why := z.need(operand)
		if why != "" {
			return 0, why
		}
		in.ready = max(in.ready, after)
	}
	in.isOpen, in.needed = false, true
	if in.role == accessed {
		a := &z.accesses[in.index]
		if in.ready > a.place {
			return 0, "an access needs a value that the trip before loads later"
		}
		in.ready = a.place
	}
	return in.ready, ""
}

// operands yields the values whose vectors go into that of an instruction, conditions included.
func (z *Vectorizer) operands(in *instr) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		f := z.F
		args, isMasked := f.Args(in.v), in.role == blended
		switch in.role {
		case counter, reduced, invariant:
			args = nil
		case carried:
			args = args[z.l.Back:][:1]
		case accessed:
			a := &z.accesses[in.index]
			isMasked = a.isMasked
			if a.pattern != indexed {
				args = args[:len(args)-1]
			}
		}
		for _, arg := range args {
			if !yield(arg) {
				return
			}
		}
		if isMasked {
			z.conditionsFor(f.Node(in.v).Block, yield)
		}
	}
}

// conditionsFor yields the conditions that may decide by which edge, if any, a block is entered.
func (z *Vectorizer) conditionsFor(block ir.Block, yield func(ir.Value) bool) {
	f := z.F
	for _, b := range slices.Backward(z.l.Blocks[:slices.Index(z.l.Blocks, block)]) {
		if z.branches(b) && !yield(f.Arg(f.Terminator(b), 0)) || z.RunsAlways(z.l, b) {
			return
		}
	}
}

// branches reports whether b ends in a choice between ways through the loop.
func (z *Vectorizer) branches(b ir.Block) bool {
	f := z.F
	return edit.IsConditional(f.Op(f.Terminator(b))) && !slices.ContainsFunc(f.Block(b).Succs, func(e ir.Edge) bool { return !z.Contains(z.l, e.Block) })
}
