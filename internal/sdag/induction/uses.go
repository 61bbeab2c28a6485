package induction

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
)

const (
	// maxGroups keeps the new pointers and bases from crowding other values out of the registers.
	maxGroups = 8
	// maxOuterGroups is the same for a loop whose inner loops need the registers more.
	maxOuterGroups = 2
	maxCounters    = 8
	// maxSpread bounds the constant offsets within a group, if they cannot be of any size.
	maxSpread = 1 << 12
)

// state is what is known of a value of the loop in hand.
type state uint8

const (
	unrelated  state = 0
	isDerived  state = 1 // from counters, by what may be affine arithmetic
	isProduct  state = 2 // that takes a multiplication
	isRetained state = 4 // it stays, for a use that is not rewritten
)

// use is an argument that is affine in the counters.
type use struct {
	user     ir.Value
	position int
	group    int
	offset   int64    // from the group's start
	value    ir.Value // once it is rewritten
}

// group is a set of addresses, or of other values, that differ by constants.
type group struct {
	recurrence.Affine
	isAddress bool
	isSpread  bool  // there are other offsets than 0
	shifts    uint8 // a bit for each amount by which all its accesses can shift an index

	counter int // that serves it
	scale   int64
}

// addressArg returns which argument of a load or store is its address, or -1 for any other node.
func addressArg(op ir.Op) int { return slices.Index([]ir.Op{ir.OpLoad, ir.OpStore}, op) }

func (r *Reducer) stateOf(v ir.Value) state {
	if int(v) < len(r.states) {
		return r.states[v]
	}
	return unrelated
}

// findUses lists the counters and what is made of them, and reports whether the loop is worth a plan.
func (r *Reducer) findUses() bool {
	f, l := r.f, r.loop
	r.derived, r.counters, r.groups, r.uses = r.derived[:0], r.counters[:0], r.groups[:0], r.uses[:0]
	r.states = ir.Extended(r.states, f.NumValues())
	for phi := range f.Phis(l.Header) {
		if r.stepOf(l, phi, l.Back) != ir.NoValue && len(r.counters) < maxCounters {
			if f.IsUndefined(f.Arg(phi, l.Entry)) { // a plan subtracts the start from the counter, so both must see one value
				f.SetArg(phi, l.Entry, f.Zero(f.Type(phi)))
			}
			if form, ok := r.forms.Affine(l, phi, recurrence.Modular); ok {
				r.counters = append(r.counters, counter{Affine: form, phi: phi})
				r.states[phi], r.derived = isDerived, append(r.derived, phi)
			}
		}
	}
	if r.existing = len(r.counters); r.existing == 0 {
		return false
	}
	r.test = r.exitTest()
	keepsAddresses := r.makesCalls(l)
	for _, b := range l.Blocks {
		isRewritten := !keepsAddresses && r.isHot(l, b)
		for v := f.FirstNonPhi(b); v != ir.NoValue && r.forest.Of(b) == l; v = f.Next(v) {
			if r.states[v] = r.derive(v); r.states[v] != unrelated {
				r.derived = append(r.derived, v)
			} else if i := addressArg(f.Op(v)); i >= 0 && isRewritten && l.Height == 0 && r.stateOf(f.Arg(v, i)) != unrelated {
				r.join(v, i)
			}
		}
	}
	for _, v := range slices.Backward(r.derived) {
		r.examineUsers(v, !keepsAddresses)
	}
	// Round inner loops, a new counter is worth its register only if it does away with all multiplication.
	return l.Height == 0 || !slices.ContainsFunc(r.derived, func(v ir.Value) bool { return r.states[v] == isDerived|isProduct|isRetained })
}

// derive returns the state of a node from those of its arguments.
func (r *Reducer) derive(v ir.Value) (s state) {
	n := r.f.Node(v)
	switch n.Op {
	case ir.OpAdd, ir.OpSub, ir.OpZExt, ir.OpSExt, ir.OpTrunc, ir.OpShl:
	case ir.OpMul:
		if r.forest.Defines(r.loop, r.f.Arg(v, 0)) && r.forest.Defines(r.loop, r.f.Arg(v, 1)) {
			return unrelated
		}
	case ir.OpXor:
		if c, ok := r.f.ConstInt(r.f.Arg(v, 1)); !ok || c != -1 {
			return unrelated
		}
	case ir.OpOr:
		if !n.Flags.Has(ir.Disjoint) {
			return unrelated
		}
	default:
		return unrelated
	}
	for _, arg := range r.f.Args(v) {
		s |= r.states[arg]
		if r.states[arg] == unrelated && r.forest.Defines(r.loop, arg) {
			return unrelated
		}
	}
	if s != unrelated && n.Op == ir.OpMul {
		s |= isProduct
	}
	return s
}

// examineUsers retains a value if a use of it is not rewritten. A product is given a group instead, if it may be.
func (r *Reducer) examineUsers(v ir.Value, mayReduce bool) {
	f, l := r.f, r.loop
	isWanted := false
	for user, i := range f.Uses(v) {
		switch s := r.stateOf(user); {
		case s != unrelated && f.Op(user) != ir.OpPhi:
			r.states[v] |= s & isRetained
		case user == r.test && r.counterOf(v) != nil:
		case r.forest.IsHeaderPhi(l, user) && s != unrelated:
		case !slices.ContainsFunc(r.uses, func(u use) bool { return u.user == user && u.position == i }):
			isWanted = true
		}
	}
	if isWanted && (!mayReduce || r.states[v]&(isProduct|isRetained) != isProduct || !r.isHot(l, f.Node(v).Block) || !r.join(v, -1)) {
		r.states[v] |= isRetained
	}
}

// join puts the i-th argument of an access in its group, or the node itself if i is -1.
func (r *Reducer) join(v ir.Value, i int) bool {
	const maxUses = 256
	x, limit := v, maxGroups
	if i >= 0 {
		x = r.f.Arg(v, i)
	}
	if r.loop.Height > 0 {
		limit = maxOuterGroups
	}
	form, ok := r.forms.Affine(r.loop, x, recurrence.Modular)
	if !ok || r.f.Type(x) != ir.I64 || form.Step.Is(0) || len(r.uses) == maxUses {
		return false
	}
	var offset int64
	at := slices.IndexFunc(r.groups, func(g group) bool {
		offset, ok = form.Start.Distance(&g.Start)
		isNear := r.modes.OffsetsIndex() && offset == int64(int32(offset)) || -maxSpread < offset && offset < maxSpread
		return ok && isNear && form.Step.Equal(&g.Step)
	})
	if at < 0 {
		if len(r.groups) == limit {
			return false
		}
		at, offset, r.groups = len(r.groups), 0, append(r.groups, group{Affine: form, isAddress: true, shifts: 0xff})
	}
	g := &r.groups[at]
	g.isSpread, g.isAddress = g.isSpread || offset != 0, g.isAddress && i >= 0
	for rest := g.shifts &^ 1; rest != 0 && i >= 0; rest &= rest - 1 {
		if shift := bits.TrailingZeros8(rest); !r.modes.ScalesIndex(r.f.Node(v).Mem(), shift) {
			g.shifts &^= 1 << shift
		}
	}
	r.uses = append(r.uses, use{user: v, position: i, group: at, offset: offset})
	return true
}
