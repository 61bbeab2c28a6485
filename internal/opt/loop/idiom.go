package loop

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/analysis/recurrence"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// maxIdiomAccesses bounds the instructions that touch memory in a loop that is searched.
const maxIdiomAccesses = 16

// fill is a write, made on every trip, of one repeated byte or of bytes from elsewhere.
type fill struct {
	writer, reader ir.Value // reader is the load or memcpy, if it copies
	to, from       alias.Location
	target, source recurrence.Affine
	size           int64
	byte           ir.Value // if it does not copy
	align          [2]ir.Align
}

// recognizeIdioms replaces the stores that sweep over memory with one memset, memcpy or memmove.
func (o *Optimizer) recognizeIdioms(l *nest.Loop) {
	f := o.F
	if l.Height > 0 || l.Contents&^nest.Writes != 0 || !l.Has(nest.Writes) || o.Model.Divergent {
		return
	}
	o.accesses, o.fills = o.accesses[:0], o.fills[:0]
	for v := range o.Instrs(l) {
		if op := f.Op(v); !op.IsPure() && !op.IsTerminator() {
			if o.accesses = append(o.accesses, v); len(o.accesses) > maxIdiomAccesses {
				return
			}
			if w, ok := o.fillOf(l, v); ok {
				o.fills = append(o.fills, w)
			}
		}
	}
	if len(o.fills) == 0 || len(l.Exits) != 1 || l.Exits[0].Block != l.Latch {
		return
	}
	trips := o.Recurrences.Trips(l)
	if !trips.IsComplete || trips.Max == 0 {
		return
	}
	slices.SortStableFunc(o.fills, func(a, b fill) int {
		return cmp.Or(cmp.Compare(o.firstOnSameObject(&a), o.firstOnSameObject(&b)), cmp.Compare(a.target.Start.Constant, b.target.Start.Constant))
	})
	for rest := o.fills; len(rest) > 0; {
		run := rest[:sweepLength(rest)]
		rest = rest[max(len(run), 1):]
		if id := o.transferFor(l, run); id != "" && mayCall(f, id) && o.fire(loopIdiom, run[0].writer) {
			o.replaceWithTransfer(l, trips, run, id)
			o.Changed(l)
		}
	}
	o.Recurrences.Forget()
}

// firstOnSameObject gives the fills of one object one key.
func (o *Optimizer) firstOnSameObject(w *fill) int {
	return slices.IndexFunc(o.accesses, func(v ir.Value) bool {
		return o.F.Op(v) == ir.OpStore && alias.ObjectOf(o.F, o.F.Arg(v, 1)) == w.to.Object()
	})
}

func (o *Optimizer) fillOf(l *nest.Loop, v ir.Value) (w fill, ok bool) {
	f := o.F
	w.writer = v
	switch id := f.IntrinsicOf(v); {
	case !o.RunsAlways(l, f.Node(v).Block):
		return w, false
	case f.Op(v) == ir.OpStore:
		x := f.Arg(v, 0)
		if t := f.Type(x); t.IsComposite() || f.Module.BitsOf(t)%8 != 0 || f.Node(v).Mem().Has(ir.MemNonTemporal) {
			return w, false
		}
		if w.byte = o.repeatedByte(l, x); w.byte == ir.NoValue {
			if f.Op(x) != ir.OpLoad || !o.Defines(l, x) {
				return w, false
			}
			w.reader, w.from, w.align[1] = x, o.Aliases.LocationOf(x), f.Node(x).Mem().Align()
		}
		w.to, w.align[0] = o.Aliases.LocationOf(v), f.Node(v).Mem().Align()
	case id == ir.Memset && o.IsInvariant(l, f.Arg(v, 1)):
		w.to, w.byte = o.Aliases.ArgLocation(v, 0), f.Arg(v, 1)
	case id == ir.Memcpy || id == ir.Memmove:
		w.to, w.from, w.reader = o.Aliases.ArgLocation(v, 0), o.Aliases.ArgLocation(v, 1), v
	default:
		return w, false
	}
	w.size = int64(w.to.Size)
	if w.target, ok = o.Recurrences.Affine(l, w.to.Pointer, recurrence.Modular); !ok || !w.to.Size.IsKnown() || w.size == 0 || f.Type(w.to.Pointer) != ir.Ptr {
		return w, false
	}
	if w.reader != ir.NoValue {
		w.source, ok = o.Recurrences.Affine(l, w.from.Pointer, recurrence.Modular)
		ok = ok && f.Type(w.from.Pointer) == ir.Ptr && w.source.Step.Equal(&w.target.Step)
	}
	return w, ok && w.target.Step.IsConstant()
}

// repeatedByte returns the invariant byte that x consists of, or NoValue.
func (o *Optimizer) repeatedByte(l *nest.Loop, x ir.Value) ir.Value {
	f := o.F
	if bits, ok := f.ConstBits(x); ok && (bits == 0 || f.Type(x).Bits() <= 64 && bits == bits&0xff*0x0101010101010101&f.Type(x).Mask()) {
		return f.Const(ir.I8, bits)
	}
	if f.Type(x) == ir.I8 && o.IsInvariant(l, x) {
		return x
	}
	return ir.NoValue
}

// sweepLength returns how many of the first fills together cover each step without a gap, or 0.
func sweepLength(fills []fill) int {
	first := &fills[0]
	covered, step := int64(0), max(first.target.Step.Constant, -first.target.Step.Constant)
	for i := range fills {
		w := &fills[i]
		offset, isNear := w.target.Start.Distance(&first.target.Start)
		sourceOffset, isSourceNear := w.source.Start.Distance(&first.source.Start)
		if !isNear || offset != covered || w.byte != first.byte || !w.target.Step.Equal(&first.target.Step) ||
			w.byte == ir.NoValue && (!isSourceNear || sourceOffset != covered) {
			return 0
		}
		if covered += w.size; covered == step {
			return i + 1
		}
	}
	return 0
}

// transferFor returns the intrinsic that can do the work of a sweep before the loop, or "".
func (o *Optimizer) transferFor(l *nest.Loop, run []fill) ir.IntrinsicID {
	if len(run) == 0 {
		return ""
	}
	ever := func(at alias.Location) alias.Location {
		at = o.Aliases.Throughout(at, &o.Loops, l.ID)
		at.Size, at.TBAA = alias.Anywhere, 0 // the writes move above reads
		return at
	}
	id := ir.Memset
	for i := range run {
		w := &run[i]
		to := ever(w.to)
		for _, v := range o.accesses {
			isPart := slices.ContainsFunc(run, func(w fill) bool { return w.writer == v || w.reader == v })
			if isPart || o.F.Op(v) == ir.OpInvalid {
				continue
			}
			if o.Aliases.MayRead(v, &to) || o.Aliases.MayOverwrite(v, &to) {
				return ""
			}
			if w.reader != ir.NoValue {
				if from := ever(w.from); o.Aliases.MayOverwrite(v, &from) {
					return ""
				}
			}
		}
		if w.reader == ir.NoValue {
			continue
		}
		if !slices.ContainsFunc(run, func(other fill) bool { return o.Aliases.Alias(to, ever(other.from)) != alias.NoAlias }) {
			id = ir.Memcpy
			continue
		}
		// A copy within an object is right if it reads ahead of where it writes, and nothing else sees what it read.
		ahead, isNear := w.source.Start.Distance(&w.target.Start)
		if len(run) > 1 || !isNear || ahead == 0 || ahead > 0 != (w.target.Step.Constant > 0) || w.reader != w.writer && !o.F.HasOneUse(w.reader) {
			return ""
		}
		id = ir.Memmove
	}
	return id
}

// mayCall reports whether a function may come to call one of the library's.
func mayCall(f *ir.Func, id ir.IntrinsicID) bool {
	attrs := f.Global.Attrs
	_, hasNone := attrs.Strings["no-builtins"]
	_, lacksIt := attrs.Strings["no-builtin-"+string(id)]
	return !hasNone && !lacksIt && !slices.Contains([]string{"memset", "memcpy", "memmove", "bzero", "bcopy"}, f.Global.Name)
}

func (o *Optimizer) replaceWithTransfer(l *nest.Loop, trips *recurrence.Trips, run []fill, id ir.IntrinsicID) {
	f, w, before := o.F, &run[0], o.Recurrences.Before(l)
	before.Origin = f.Node(w.writer).Origin
	count, step := before.LeastCount(trips, ir.I64), w.target.Step.Constant
	lowest := func(form *recurrence.Affine) ir.Value {
		if step < 0 {
			return before.After(form, ir.Ptr, count)
		}
		return before.Address(&form.Start)
	}
	target, source := lowest(&w.target), w.byte
	if id == ir.Memset {
		source = before.Invariant(source)
	} else {
		source = lowest(&w.source)
	}
	length := before.Scale(before.Add(count, f.Const(ir.I64, 1)), max(step, -step))
	intrinsic.EmitTransfer(&before.Builder, id, target, source, length, w.align[0], w.align[1])
	for _, w := range run {
		f.Erase(w.writer)
		if w.reader != w.writer && w.reader != ir.NoValue && f.NumUses(w.reader) == 0 {
			f.Erase(w.reader)
		}
	}
	o.outcome = Unrolled
}
