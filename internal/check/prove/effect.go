package prove

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
)

// Memory maps an address to a byte, above which a ninth bit says that it is poison.
const memorySort smt.Sort = "(Array (_ BitVec 64) (_ BitVec 9))"

// Allocas have fixed addresses, in one of two regions that the top byte tells apart.
const (
	escapedRegion = 0x7e
	privateRegion = 0x7f // of those that no callee can see
)

// effects is the part of a run that is not values.
type effects struct {
	memory   *smt.Term
	entered  *smt.Term // when the current block is reached, whether or not its calls return
	accesses [3]int    // how many allocas, loads and stores there are
	regions  [2]uint64 // how many allocas each holds

	// Events are matched by their blocks if the functions have equally many, and otherwise by their order.
	events    map[string]event
	sameShape bool
	place     string
	ordinal   int
}

// event is a call or another operation that the world outside can see.
type event struct {
	what          string
	reach, memory *smt.Term
	types         []ir.Type
	args          []Lane
}

func (e *effects) nextOrdinal() int {
	if e.sameShape {
		return 0
	}
	return e.ordinal
}

func (e *effects) eventName() string {
	if e.sameShape {
		return fmt.Sprint(e.place, ".", e.ordinal)
	}
	return fmt.Sprint(e.ordinal)
}

func (r *run) addressOf(global ir.Value) *smt.Term {
	g, _ := r.f.GlobalRef(global)
	address := r.Unknown(smt.BitVector(r.f.Module.BitsOf(r.f.Type(global))), "@"+g.Name)
	if g.Kind == ir.GlobalAlias || g.Name == "" {
		r.doubt = "aliases and unnamed globals"
	}
	if facts := (analysis.Facts{Func: r.f}); facts.IsNonZero(global) {
		r.given = r.given.And(address.Is(0).Not())
	}
	if g.Kind == ir.GlobalVariable && g.Align > 0 {
		r.given = r.given.And(address.Field(0, min(int(g.Align), address.Width)).Is(0))
	}
	return address
}

func (r *run) effect(v ir.Value) []Lane {
	f := r.f
	n, args := f.Node(v), f.Args(v)
	switch {
	case n.Op == ir.OpAlloca:
		r.accesses[0]++
		return []Lane{r.plain(r.allocate(v))}
	case f.IsSimpleAccess(v) && n.Op == ir.OpLoad:
		r.accesses[1]++
		return r.promised(f.Promise(v), n.Type, r.load(n.Type, r.address(args[0], n.Type)))
	case f.IsSimpleAccess(v):
		r.accesses[2]++
		r.store(f.Type(args[0]), r.address(args[1], f.Type(args[0])), r.value(args[0]))
		return nil
	case n.Op == ir.OpRet || n.Op == ir.OpBr || n.Op == ir.OpCondBr || n.Op == ir.OpSwitch || n.Op == ir.OpUnreachable:
		return nil
	case n.Op > ir.OpLandingPad && n.Op != ir.OpInvoke && n.Op != ir.OpResume:
		panic(unsupported(n.Op.String()))
	}
	what, operands := fmt.Sprint(n.Op, " ", n.Aux), r.operands(args)
	if n.Op.IsCall() {
		what = "call " + string(f.IntrinsicOf(v))
		if lanes, ok := r.intrinsic(v, operands); ok {
			return lanes
		}
	}
	e := event{what: what, reach: r.Reach, memory: r.memory, args: slices.Concat(operands...)}
	if !f.HasEffect(v) {
		return r.callResult(v, r.pureCall(v, e))
	}
	for _, arg := range args {
		if f.Op(arg) != ir.OpInlineAsm {
			e.types = append(e.types, scalarsOf(f.Module, f.Type(arg))...)
		}
	}
	r.ordinal++
	name := r.eventName()
	r.events[name] = e
	if f.MayWrite(v) {
		r.havoc(name)
	}
	if f.MayNotContinue(v) {
		r.Reach = r.Reach.And(r.Unknown(smt.Bool, "continues after "+name))
	}
	return r.callResult(v, r.inputs(n.Type, "result of "+name))
}

// callResult narrows the unknown result of a call by what its flags and attributes promise.
func (r *run) callResult(v ir.Value, lanes []Lane) []Lane {
	if r.f.Type(v).IsFloat() {
		lanes = slices.Clone(lanes)
		for i := range lanes {
			lanes[i] = r.Loosen(r.operation(v), lanes[i])
		}
	}
	return r.promised(r.f.Promise(v), r.f.Type(v), lanes)
}

func (r *run) pureCall(v ir.Value, e event) []Lane {
	r.doubt = "what calls without effects compute"
	var args []*smt.Term
	for _, x := range e.args {
		args = append(args, x.Poison.Choose(x.Bits.Number(0), x.Bits), x.Poison)
	}
	if !r.f.Op(v).IsCall() || !r.f.Call(v).Has(ir.AttrReadNone) {
		args = append(args, r.memory)
	}
	return r.inputs(r.f.Type(v), e.what, args...)
}

// havoc lets a callee write anything. The private allocas are then lost too, which proves less but nothing false.
func (r *run) havoc(name string) {
	r.memory = r.Unknown(memorySort, "memory after "+name)
	if r.regions[1] > 0 {
		r.doubt = "variables in memory across calls"
	}
}

func (r *run) allocate(alloca ir.Value) *smt.Term {
	if r.f.Module.BitsOf(r.f.Type(alloca)) != 64 {
		panic(unsupported("allocas with narrow pointers"))
	}
	region := 0
	if !r.escapes(alloca, 4) {
		region = 1
	}
	r.regions[region]++
	return r.Number(64, uint64(escapedRegion+region)<<56|r.regions[region]<<40)
}

func (r *run) escapes(address ir.Value, depth int) bool {
	for user, i := range r.f.Uses(address) {
		switch op := r.f.Op(user); {
		case r.f.IsSimpleAccess(user) && (op == ir.OpLoad || i == 1), r.f.IsMarker(user):
		case op != ir.OpGEP || depth == 0 || r.escapes(user, depth-1):
			return true
		}
	}
	return false
}

// address returns the address of an access, with its address space in the bits that it leaves free.
// address returns where an access of type t is. None of its bytes may lie at null.
func (r *run) address(v ir.Value, t ir.Type) *smt.Term {
	x := r.required(v)
	if r.f.Type(v) == ir.Ptr && !analysis.NullIsValid(r.f) {
		r.UndefinedIf(x.Number(0).With("bvsub", x).Less(r.Number(x.Width, r.f.Module.StoreSize(t)), false))
	}
	if r.f.Op(v) == ir.OpGlobal || r.f.Type(v) != ir.Ptr {
		r.doubt = "the contents of globals and other address spaces"
	}
	return x.Resize(64, false)
}

// parts yields the scalars and vectors of a type, with their offsets.
func (r *run) parts(t ir.Type, offset uint64, visit func(t ir.Type, offset uint64)) {
	if m := r.f.Module; t.IsComposite() {
		for i, member := range membersOf(m, t) {
			r.parts(member, offset+m.OffsetOf(m.Types.Get(t), uint64(i)), visit)
		}
	} else if m.BitsOf(t) == 0 || m.BitsOf(t)%8 != 0 && t.IsVector() || m.StoreSize(t) > maxScalars {
		panic(unsupported("this type in memory"))
	} else {
		visit(t, offset)
	}
}

func (r *run) load(t ir.Type, address *smt.Term) (lanes []Lane) {
	r.parts(t, 0, func(t ir.Type, offset uint64) {
		var bytes []Lane
		for i := range r.f.Module.StoreSize(t) {
			cell := r.Apply(smt.BitVector(9), "select", r.memory, address.With("bvadd", r.Number(64, offset+i)))
			bytes = append(bytes, Lane{cell.Field(0, 8), cell.Bit(8)})
		}
		types := scalarsOf(r.f.Module, t)
		for _, x := range r.regroup(bytes, slices.Repeat([]ir.Type{ir.Int(8 * len(bytes) / len(types))}, len(types))) {
			lanes = append(lanes, Lane{x.Bits.Field(0, types[0].Bits()), x.Poison})
		}
	})
	return lanes
}

func (r *run) store(t ir.Type, address *smt.Term, lanes []Lane) {
	r.parts(t, 0, func(t ir.Type, offset uint64) {
		size, part := int(r.f.Module.StoreSize(t)), slices.Clone(lanes[:t.Lanes()])
		lanes = lanes[t.Lanes():]
		for i := range part {
			part[i].Bits = part[i].Bits.Resize(8*size/len(part), false)
		}
		for i, x := range r.regroup(part, slices.Repeat([]ir.Type{ir.I8}, size)) {
			r.memory = r.Apply(memorySort, "store", r.memory, address.With("bvadd", r.Number(64, offset+uint64(i))), x.Poison.AsBit().Above(x.Bits))
		}
	})
}

// allowsMemory compares two memories at an address that the solver picks.
func (r *run) allowsMemory(before, after *smt.Term) *smt.Term {
	if before == after {
		return r.Bool(true)
	}
	address := r.Unknown(smt.BitVector(64), "any address")
	x, y := r.Apply(smt.BitVector(9), "select", before, address), r.Apply(smt.BitVector(9), "select", after, address)
	return x.Bit(8).Or(x.Equals(y), address.Field(56, 8).Is(privateRegion))
}

func (r *run) allowsEvents(after *run) *smt.Term {
	all := r.Bool(true)
	if len(r.events) != len(after.events) || !r.sameShape && len(r.events) > 0 {
		r.doubt = "calls that come, go or move"
	}
	for _, name := range slices.Sorted(maps.Keys(after.events)) {
		if _, ok := r.events[name]; !ok {
			all = all.And(after.events[name].reach.Not())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.events)) {
		x, y := r.events[name], after.events[name]
		if x.what != y.what || !slices.Equal(x.types, y.types) {
			r.doubt = "calls that come, go or move"
			all = all.And(x.reach.Not())
			if y.reach != nil {
				all = all.And(y.reach.Not())
			}
			continue
		}
		same := r.allowsMemory(x.memory, y.memory)
		for i, t := range x.types {
			same = same.And(Allows(t, x.args[i], y.args[i]))
		}
		all = all.And(x.reach.Equals(y.reach), x.reach.Implies(same))
	}
	return all
}
