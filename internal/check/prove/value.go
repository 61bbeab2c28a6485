package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
)

// membersOf lists the types of the lanes or members of a type.
func membersOf(m *ir.Module, t ir.Type) (members []ir.Type) {
	switch {
	case t.IsScalable() || t.Lanes() > maxScalars || t.IsComposite() && m.Types.Get(t).Count() > maxScalars:
		panic(unsupported("scalable vectors and large values"))
	case t.IsComposite():
		for i := range m.Types.Get(t).Count() {
			members = append(members, m.Types.Get(t).Member(i))
		}
		return members
	}
	return slices.Repeat([]ir.Type{t.Elem()}, t.Lanes())
}

// scalarsOf flattens a type. A pointer becomes an integer.
func scalarsOf(m *ir.Module, t ir.Type) (scalars []ir.Type) {
	switch {
	case t.IsVector() || t.IsComposite():
		for _, member := range membersOf(m, t) {
			if scalars = append(scalars, scalarsOf(m, member)...); len(scalars) > maxScalars {
				panic(unsupported("large values"))
			}
		}
		return scalars
	case t.IsPtr():
		return []ir.Type{ir.Int(m.BitsOf(t))}
	case t.Bits() == 0:
		return nil
	}
	return []ir.Type{t}
}

func (r *run) each(t ir.Type, lane func(i int, t ir.Type) Lane) (lanes []Lane) {
	for i, scalar := range scalarsOf(r.f.Module, t) {
		lanes = append(lanes, lane(i, scalar))
	}
	return lanes
}

func (r *run) plain(bits *smt.Term) Lane { return Lane{bits, r.Bool(false)} }

// inputs returns a value that both sides share and neither knows.
func (r *run) inputs(t ir.Type, name string, args ...*smt.Term) []Lane {
	return r.each(t, func(i int, t ir.Type) Lane {
		return Lane{r.Unknown(smt.BitVector(t.Bits()), fmt.Sprint(name, ".", i), args...), r.Unknown(smt.Bool, fmt.Sprint(name, ".", i, " is poison"), args...)}
	})
}

// promised applies the attributes or metadata of a value.
func (r *run) promised(p ir.Promise, t ir.Type, lanes []Lane) []Lane {
	lanes = slices.Clone(lanes)
	for i, x := range lanes {
		if p.NonNull || p.Dereferenceable > 0 && !p.OrNull && t == ir.Ptr && !analysis.NullIsValid(r.f) {
			x.Poison = x.Poison.Or(x.Bits.Is(0))
		}
		if p.Align > 0 && t.IsPtr() {
			x.Poison = x.Poison.Or(x.Bits.Field(0, min(int(p.Align), x.Bits.Width)).Is(0).Not())
		}
		if low := r.Number(x.Bits.Width, p.Range.Lo); !p.Range.IsAll() {
			x.Poison = x.Poison.Or(x.Bits.With("bvsub", low).Less(r.Number(low.Width, p.Range.Hi-p.Range.Lo), false).Not())
		}
		if p.NoUndef || p.Dereferenceable > 0 {
			r.UndefinedIf(x.Poison)
			x.Poison = r.Bool(false)
		}
		lanes[i] = x
	}
	return lanes
}

func (r *run) value(v ir.Value) []Lane {
	f := r.f
	if !f.IsConstant(v) {
		return r.values[v]
	}
	switch n := f.Node(v); n.Op {
	case ir.OpConst, ir.OpWideConst:
		return r.each(n.Type, func(_ int, t ir.Type) Lane {
			if bits, ok := analysis.ConstantBits(f, v); ok {
				return r.plain(r.Bits(bits))
			}
			return r.plain(r.Number(t.Bits(), n.Aux))
		})
	case ir.OpPoison:
		return r.each(n.Type, func(_ int, t ir.Type) Lane { return Lane{r.Number(t.Bits(), 0), r.Bool(true)} })
	case ir.OpUndef:
		return r.each(n.Type, func(_ int, t ir.Type) Lane { return r.plain(r.Choose(t.Bits())) })
	case ir.OpBytes:
		return r.each(n.Type, func(i int, _ ir.Type) Lane { return r.plain(r.Number(8, uint64(f.Text(v)[i]))) })
	case ir.OpGlobal:
		return []Lane{r.plain(r.addressOf(v))}
	case ir.OpAggregate:
		var lanes []Lane
		for _, member := range f.Args(v) {
			lanes = append(lanes, r.value(member)...)
		}
		return lanes
	}
	return r.instruction(v)
}

func (r *run) operation(v ir.Value) Operation {
	n, args := r.f.Node(v), r.f.Args(v)
	scalar := func(t ir.Type) ir.Type {
		if t.IsPtr() {
			return ir.Int(r.f.Module.BitsOf(t))
		}
		return t.Elem()
	}
	has := func(flag ir.Flags) *smt.Term { return r.Bool(n.Flags.Has(flag)) }
	if n.Flags&(ir.Reassoc|ir.ARcp|ir.AFn|ir.Contract) != 0 {
		r.doubt = "fast-math flags that allow another rounding"
	}
	return Operation{n.Op, scalar(r.f.Type(args[len(args)-1])), scalar(n.Type), has, r.Number(8, n.Aux)}
}

// lanewise applies an operation to each lane. An operand may be a scalar.
func (r *run) lanewise(o Operation, t ir.Type, args ...[]Lane) []Lane {
	return r.each(t, func(i int, _ ir.Type) Lane {
		var in []Lane
		for _, arg := range args {
			in = append(in, arg[min(i, len(arg)-1)])
		}
		return r.Compute(o, in...)
	})
}

func (r *run) operands(values []ir.Value) (args [][]Lane) {
	for _, arg := range values {
		if t := r.f.Type(arg); t != ir.Metadata && r.f.Op(arg) != ir.OpInlineAsm {
			args = append(args, r.value(arg))
		}
	}
	return args
}

func (r *run) instruction(v ir.Value) []Lane {
	f := r.f
	n := f.Node(v)
	switch {
	case n.Op == ir.OpAlloca || !n.Op.IsPure():
		return r.effect(v)
	case n.Op < ir.OpAdd:
		panic(unsupported(n.Op.String()))
	}
	args, o := r.operands(f.Args(v)), r.operation(v)
	switch n.Op {
	case ir.OpGEP:
		return r.each(n.Type, func(i int, _ ir.Type) Lane { return r.offset(v, args, i) })
	case ir.OpBitcast:
		return r.regroup(args[0], scalarsOf(f.Module, n.Type))
	case ir.OpAddrSpaceCast:
		r.doubt = "addrspacecast"
		return r.each(n.Type, func(i int, t ir.Type) Lane {
			return Lane{r.Unknown(smt.BitVector(t.Bits()), fmt.Sprint("to space ", n.Type.AddrSpace()), args[0][i].Bits), args[0][i].Poison}
		})
	case ir.OpExtractElement:
		result := []Lane{{args[0][0].Bits, r.Bool(true)}}
		for i := range args[0] {
			result = merged(indexIs(args[1][0], i), args[0][i:i+1], result)
		}
		return result
	case ir.OpInsertElement:
		found := r.Bool(false)
		for i := range args[0] {
			found = found.Or(indexIs(args[2][0], i))
		}
		return r.each(n.Type, func(i int, _ ir.Type) Lane {
			x := merged(indexIs(args[2][0], i), args[1], args[0][i:i+1])[0]
			return Lane{x.Bits, x.Poison.Or(found.Not())}
		})
	case ir.OpShuffle:
		both := slices.Concat(args[0], args[1])
		return r.each(n.Type, func(i int, t ir.Type) Lane {
			if source := f.Indices(v)[i]; source >= 0 {
				return both[source]
			}
			return Lane{r.Number(t.Bits(), 0), r.Bool(true)}
		})
	case ir.OpExtractValue, ir.OpInsertValue:
		start, t := 0, f.Type(f.Arg(v, 0))
		for _, index := range f.Indices(v) {
			members := membersOf(f.Module, t)
			for _, earlier := range members[:index] {
				start += len(scalarsOf(f.Module, earlier))
			}
			t = members[index]
		}
		end := start + len(scalarsOf(f.Module, t))
		if n.Op == ir.OpExtractValue {
			return args[0][start:end]
		}
		return slices.Concat(args[0][:start], args[1], args[0][end:])
	}
	if plain, ok := analysis.CheckedOp(n.Op); ok {
		signed := analysis.ChecksSigned(n.Op)
		o.Op, o.To = plain, o.From
		lanes := r.lanewise(o, f.Type(f.Arg(v, 0)), args...)
		for i, x := range lanes {
			lanes = append(lanes, Lane{Overflows(plain, signed, args[0][i].Bits, args[1][i].Bits).AsBit(), x.Poison})
		}
		return lanes
	}
	return r.lanewise(o, n.Type, args...)
}

func indexIs(index Lane, i int) *smt.Term {
	return index.Poison.Not().And(index.Bits.Resize(max(index.Bits.Width, 32), false).Is(int64(i)))
}

// regroup reads the same bits as lanes of other types.
func (r *run) regroup(lanes []Lane, types []ir.Type) (result []Lane) {
	from, to := lanes[0].Bits.Width, types[0].Bits()
	lanes = slices.Clone(lanes)
	if r.f.Module.Layout.BigEndian {
		slices.Reverse(lanes)
	}
	all := lanes[0].Bits
	for _, x := range lanes[1:] {
		all = x.Bits.Above(all)
	}
	for i := range types {
		poison := r.Bool(false)
		for _, x := range lanes[i*to/from : ((i+1)*to-1)/from+1] {
			poison = poison.Or(x.Poison)
		}
		result = append(result, Lane{all.Field(i*to, to), poison})
	}
	if r.f.Module.Layout.BigEndian {
		slices.Reverse(result)
	}
	return result
}

// offset computes one lane of a getelementptr.
func (r *run) offset(gep ir.Value, args [][]Lane, lane int) Lane {
	m, n := r.f.Module, r.f.Node(gep)
	at := func(i int) Lane { return args[i][min(lane, len(args[i])-1)] }
	base, t := at(0), n.SourceType()
	if m.Layout.Pointer(n.Type.AddrSpace()).IndexBits != base.Bits.Width || t.IsScalable() {
		panic(unsupported("pointers that are wider than their indices"))
	}
	o := r.operation(gep)
	o.From, o.To = ir.Int(base.Bits.Width), ir.Int(base.Bits.Width)
	apply := func(op ir.Op, args ...Lane) Lane {
		o.Op = op
		return r.Compute(o, args...)
	}
	address, total := base, r.plain(base.Bits.Number(0))
	for i := 1; i < len(args); i++ {
		step := at(i)
		if i > 1 && t.IsComposite() && m.Types.Get(t).Form == ir.FormStruct {
			field, _ := step.Bits.Const()
			step.Bits, t = r.Number(base.Bits.Width, m.OffsetOf(m.Types.Get(t), field.Uint64())), m.Types.Get(t).Member(field.Uint64())
		} else {
			if i > 1 && t.IsComposite() {
				t = m.Types.Get(t).Elem
			} else if i > 1 {
				t = t.Elem()
			}
			if step.Bits.Width > base.Bits.Width {
				step = apply(ir.OpTrunc, step)
			}
			step.Bits = step.Bits.Resize(base.Bits.Width, true)
			step = apply(ir.OpMul, step, r.plain(r.Number(base.Bits.Width, m.SizeOf(t))))
		}
		total = apply(ir.OpAdd, total, step)
		next := address.Bits.With("bvadd", step.Bits)
		wraps := next.Less(address.Bits, false)
		address = Lane{next, address.Poison.Or(total.Poison, o.Has(ir.NUW).And(wraps), o.Has(ir.NSW).And(wraps.Equals(step.Bits.Sign()).Not()))}
	}
	if n.Flags.Has(ir.InBounds) && n.Type.AddrSpace() == 0 && !analysis.NullIsValid(r.f) {
		address.Poison = address.Poison.Or(base.Bits.Is(0).Equals(address.Bits.Is(0)).Not())
	}
	return address
}

var reductions = map[string]ir.Op{
	"add": ir.OpAdd, "mul": ir.OpMul, "and": ir.OpAnd, "or": ir.OpOr, "xor": ir.OpXor, "smin": ir.OpSMin, "smax": ir.OpSMax, "umin": ir.OpUMin, "umax": ir.OpUMax,
}

// intrinsic computes the calls whose meaning the prover knows.
func (r *run) intrinsic(v ir.Value, args [][]Lane) ([]Lane, bool) {
	id := string(r.f.IntrinsicOf(v))
	if op, ok := reductions[strings.TrimPrefix(id, "vector.reduce.")]; ok {
		o, result := r.operation(v), args[0][0]
		o.Op = op
		for _, x := range args[0][1:] {
			result = r.Compute(o, result, x)
		}
		return []Lane{result}, true
	}
	switch id {
	case "assume":
		r.UndefinedIf(args[0][0].Poison.Or(args[0][0].Bits.Is(0)))
		return nil, true
	case "expect", "expect.with.probability", "ssa.copy":
		return args[0], true
	case "vector.reverse":
		lanes := slices.Clone(args[0])
		slices.Reverse(lanes)
		return lanes, true
	}
	return nil, r.f.IsMarker(v)
}
