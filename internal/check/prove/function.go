package prove

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// MaxTrips is how many back edges a run may take and still be covered by a proof.
const MaxTrips = 2

// Limits on what is worth encoding.
const (
	maxInstructions = 2000
	maxScalars      = 256 // of one value
)

// Functions decides whether after refines before, which has the same type. They may be in different
// modules. Both must make the same calls; what a call returns and writes is unknown.
func Functions(solver *smt.Solver, effort int, before, after *ir.Func) (Verdict, error) {
	var first, second *run
	verdict, err := Decide(solver, effort, func(b, a *Side) Claim {
		sameShape := len(before.Order) == len(after.Order)
		first, second = newRun(b, before, sameShape), newRun(a, after, sameShape)
		return Claim{Given: first.given.And(second.given), Holds: first.allows(second)}
	})
	if err != nil || verdict.Status != Refuted {
		return verdict, err
	}
	if first.accesses != second.accesses {
		return Verdict{Unproved, "the prover does not know which accesses of memory are apart"}, nil
	}
	if isCut, err := solver.Value(first.goesOn.Or(second.goesOn).AsBit()); err != nil || !isCut.IsZero() {
		return Verdict{Unproved, fmt.Sprintf("a loop has changed, and may make more than %d trips", MaxTrips)}, err
	}
	var args []string
	for _, param := range before.Params {
		text, errValue := Example(solver, before, before.Type(param), first.values[param])
		args, err = append(args, text), errors.Join(err, errValue)
	}
	return Verdict{Refuted, "for the arguments (" + strings.Join(args, ", ") + ")"}, err
}

// Example spells the solver's example of a value as a constant of the IR, with its type.
func Example(solver *smt.Solver, f *ir.Func, t ir.Type, lanes []Lane) (text string, err error) {
	var scratch ir.Func
	scratch.Reset(f.Module, f.Global)
	var constant func(t ir.Type) ir.Value
	constant = func(t ir.Type) ir.Value {
		if members := membersOf(f.Module, t); t.IsVector() || t.IsComposite() {
			values := make([]ir.Value, len(members))
			for i, member := range members {
				values[i] = constant(member)
			}
			return scratch.Aggregate(t, values)
		}
		bits, errBits := solver.Value(lanes[0].Bits)
		poison, errPoison := solver.Value(lanes[0].Poison.AsBit())
		lanes, err = lanes[1:], errors.Join(err, errBits, errPoison)
		if !poison.IsZero() {
			return scratch.Poison(t)
		}
		if t.IsPtr() && !bits.IsZero() {
			return scratch.NewNode(ir.OpIntToPtr, t, 0, scratch.Const(ir.I64, bits.Uint64()))
		} else if t.IsPtr() {
			return scratch.Zero(t)
		}
		return scratch.WideConst(t, bits.Words())
	}
	return string(printer.AppendConstant(nil, &scratch, constant(t))), err
}

// run is one function, encoded for all inputs at once. A value is the list of its scalars.
type run struct {
	*Side
	f      *ir.Func
	values [][]Lane // by Value: the latest that the path has computed
	given  *smt.Term

	goesOn   *smt.Term // round a loop, beyond the trips that are encoded
	returns  *smt.Term
	result   []Lane
	returned ir.Type
	final    *smt.Term // the memory at the return
	effects
}

// arrival is a way into a block.
type arrival struct {
	reach, memory *smt.Term
	phis          [][]Lane
}

func newRun(s *Side, f *ir.Func, sameShape bool) *run {
	r := &run{Side: s, f: f, values: make([][]Lane, f.NumValues()), given: s.Bool(true), returns: s.Bool(false)}
	r.memory = s.Unknown(memorySort, "memory")
	r.final, r.sameShape, r.events = r.memory, sameShape, map[string]event{}
	for i, param := range f.Params {
		r.values[param] = r.promised(f.Promise(param), f.Type(param), r.inputs(f.Type(param), fmt.Sprint("argument ", i)))
	}
	var dom analysis.Dominators
	dom.Compute(f)
	blocks := slices.DeleteFunc(slices.Clone(f.Order), func(b ir.Block) bool { return !dom.Reachable(b) })
	slices.SortFunc(blocks, func(a, b ir.Block) int { return dom.RPOIndex(a) - dom.RPOIndex(b) })
	// A back edge leads to a block that this trip has passed, so it is met on the next.
	arrivals, budget := map[ir.Block][]arrival{f.Entry(): {{s.Reach, r.memory, nil}}}, maxInstructions
	for trip := 0; trip <= MaxTrips; trip++ {
		for _, b := range blocks {
			ways := arrivals[b]
			delete(arrivals, b)
			if len(ways) > 0 {
				r.place, r.ordinal = fmt.Sprint(trip, ".", slices.Index(f.Order, b)), r.nextOrdinal()
				r.enter(b, ways)
				for v := f.FirstNonPhi(b); v != ir.NoValue; v = f.Next(v) {
					if budget--; budget < 0 {
						panic(unsupported(fmt.Sprintf("more than %d instructions", maxInstructions)))
					}
					r.define(v, r.instruction(v))
				}
				r.leave(b, arrivals)
			}
		}
	}
	r.goesOn = s.Bool(false)
	for _, b := range blocks {
		for _, way := range arrivals[b] {
			r.goesOn = r.goesOn.Or(way.reach)
		}
	}
	return r
}

func (r *run) define(v ir.Value, lanes []Lane) {
	if r.values[v] != nil {
		lanes = merged(r.entered, lanes, r.values[v])
	}
	r.values[v] = lanes
}

func merged(condition *smt.Term, then, otherwise []Lane) []Lane {
	lanes := slices.Clone(then)
	for i, other := range otherwise {
		lanes[i] = Lane{condition.Choose(lanes[i].Bits, other.Bits), condition.Choose(lanes[i].Poison, other.Poison)}
	}
	return lanes
}

func (r *run) enter(b ir.Block, ways []arrival) {
	all := ways[0]
	for _, way := range ways[1:] {
		all.reach, all.memory = all.reach.Or(way.reach), way.reach.Choose(way.memory, all.memory)
		for i := range all.phis {
			all.phis[i] = merged(way.reach, way.phis[i], all.phis[i])
		}
	}
	r.Reach, r.entered, r.memory = all.reach, all.reach, all.memory
	for phi := range r.f.Phis(b) {
		lanes := slices.Clone(all.phis[0])
		for i := range lanes {
			lanes[i] = r.Loosen(r.operation(phi), lanes[i])
		}
		r.define(phi, lanes)
		all.phis = all.phis[1:]
	}
}

func (r *run) leave(b ir.Block, arrivals map[ir.Block][]arrival) {
	f, last := r.f, r.f.Terminator(b)
	args, conditions := f.Args(last), []*smt.Term{r.Bool(true)}
	switch f.Op(last) {
	case ir.OpRet:
		var lanes []Lane
		if len(args) > 0 {
			r.returned, lanes = f.Type(args[0]), r.value(args[0])
			if f.Global.Function != nil {
				lanes = r.promised(f.Global.Result.Promise(), r.returned, lanes)
			}
		}
		r.returns, r.result, r.final = r.returns.Or(r.Reach), merged(r.Reach, lanes, r.result), r.Reach.Choose(r.memory, r.final)
	case ir.OpUnreachable:
		r.UndefinedIf(r.Bool(true))
	case ir.OpCondBr:
		holds := r.required(args[0]).Bit(0)
		conditions = []*smt.Term{holds, holds.Not()}
	case ir.OpSwitch:
		x := r.required(args[0])
		for _, arg := range args[1:] {
			matches := x.Equals(r.value(arg)[0].Bits)
			conditions = append(conditions, matches)
			conditions[0] = conditions[0].And(matches.Not())
		}
	case ir.OpInvoke:
		unwinds := r.Unknown(smt.Bool, "unwinds at "+r.eventName())
		conditions = []*smt.Term{unwinds.Not(), unwinds}
	}
	for i, edge := range f.Block(b).Succs {
		if way := (arrival{reach: r.Reach.And(conditions[i]), memory: r.memory}); !way.reach.IsFalse() {
			for phi := range f.Phis(edge.Block) {
				way.phis = append(way.phis, r.value(f.Arg(phi, int(edge.Index))))
			}
			arrivals[edge.Block] = append(arrivals[edge.Block], way)
		}
	}
}

// required returns a scalar that must not be poison.
func (r *run) required(v ir.Value) *smt.Term {
	x := r.value(v)[0]
	r.UndefinedIf(x.Poison)
	return x.Bits
}

// allows returns the formula that after returns and does what r may.
func (r *run) allows(after *run) *smt.Term {
	same := r.allowsMemory(r.final, after.final)
	if len(after.result) > 0 && len(r.result) > 0 {
		for i, t := range scalarsOf(r.f.Module, r.returned) {
			same = same.And(Allows(t, r.result[i], after.result[i]))
		}
	}
	return r.returns.Equals(after.returns).And(r.returns.Implies(same), r.allowsEvents(after))
}
