package ir

// Promise is what attributes or metadata say of a value. One that breaks its promise is poison,
// and with NoUndef or Dereferenceable that is undefined behaviour.
type Promise struct {
	Range           Bounds // of each lane
	Dereferenceable uint32 // bytes
	OrNull          bool   // Dereferenceable holds only if the pointer is not null
	NonNull         bool
	NoUndef         bool
	Align           Align
}

// Facts are what an instruction's metadata promises. The zero value promises nothing. An instruction
// that takes over from others, or runs where it did not, must go through [Func.Merge],
// [Func.Unite] or [Func.Speculate].
type Facts struct {
	Promise // of what a load gives
	Aliasing
	Groups        MD // !llvm.access.group
	Unpredictable bool
}

// Aliasing says which other accesses an access is apart from.
type Aliasing struct {
	TBAA            MD
	Scopes, NoAlias MD
	// Instance is the run of a function's body that the scopes and Root speak of. They say nothing
	// about the accesses of another.
	Instance Instance
	Root     Root
	// Speculated says that the rest holds only on the runs that use the result.
	Speculated bool
}

// Instance tells apart the copies of code that has alias scopes or noalias parameters. Instance 0 is
// the function itself. The promises of any other hold within one trip round a loop, and from one
// trip to the next only if the loop comes after [Func.InstanceStart].
type Instance uint32

// Root says which noalias parameter of an inlined function an address is based on.
type Root uint8

// The roots. The others are FirstRoot plus the position of a parameter.
const (
	UnknownRoot Root = iota
	OtherRoot        // none of them
	FirstRoot
)

// factsIndex is 1 + a position in factTable.entries, or 0 for none.
type factsIndex uint32

type factTable struct {
	entries []Facts      // which never change, so that copies share them
	of      []factsIndex // by Value
	starts  []Value      // by Instance, from 1
}

func (t *factTable) reset() { t.entries, t.of, t.starts = t.entries[:0], t.of[:0], t.starts[:0] }

func (t *factTable) index(v Value) factsIndex {
	if int(v) < len(t.of) {
		return t.of[v]
	}
	return 0
}

var noFacts Facts

// Facts returns the facts about an instruction, which is never nil. Change them only with [Func.SetFacts].
func (f *Func) Facts(v Value) *Facts {
	if i := f.facts.index(v); i != 0 {
		return &f.facts.entries[i-1]
	}
	return &noFacts
}

// HasFacts reports whether there may be any facts about v.
func (f *Func) HasFacts(v Value) bool { return f.facts.index(v) != 0 }

// SetFacts replaces the facts about v.
func (f *Func) SetFacts(v Value, facts Facts) {
	if facts == *f.Facts(v) {
		return
	}
	f.StateFacts(v, facts)
	if notes := f.Notes.Instrs[v]; notes != nil {
		notes.Attachments = nil
	}
}

// StateFacts is [Func.SetFacts] for the readers: the printer goes on writing the metadata as it was read.
func (f *Func) StateFacts(v Value, facts Facts) {
	t := &f.facts
	t.entries = append(WithRoom(t.entries, 1), facts)
	*entryOf(&t.of, v) = factsIndex(len(t.entries))
}

// CopyFacts gives an instruction that does just what another does the same facts.
func (f *Func) CopyFacts(to, from Value) {
	if i := f.facts.index(from); i != 0 {
		*entryOf(&f.facts.of, to) = i
	}
}

// NewInstance returns a new instance, which begins afresh each time that start runs. That is a call
// of llvm.experimental.noalias.scope.decl, or NoValue if the place is not known.
func (f *Func) NewInstance(start Value) Instance {
	f.facts.starts = append(f.facts.starts, start)
	return Instance(len(f.facts.starts))
}

// NumInstances returns the size of a table indexed by Instance.
func (f *Func) NumInstances() int { return len(f.facts.starts) + 1 }

// InstanceStart returns the instruction at which an instance other than 0 begins, or NoValue.
func (f *Func) InstanceStart(i Instance) Value {
	if start := f.facts.starts[i-1]; f.Op(start) == OpIntrinsic {
		return start
	}
	return NoValue
}

// SetInstanceStart says where an instance begins.
func (f *Func) SetInstanceStart(i Instance, start Value) { f.facts.starts[i-1] = start }

// Promise returns what is promised of a parameter, or of the result of a load or call.
func (f *Func) Promise(v Value) Promise {
	switch n := &f.nodes[v]; n.Op {
	case OpLoad:
		return f.Facts(v).Promise
	case OpCall, OpInvoke, OpIntrinsic:
		return f.Call(v).Result.Promise()
	case OpParam:
		if f.Global != nil && int(n.Aux) < len(f.Global.Params) {
			return f.Global.Params[n.Aux].Promise()
		}
	}
	return Promise{}
}

// Promise returns what the attributes say of their value.
func (a *ParamAttrs) Promise() Promise {
	return Promise{a.Range, a.Dereferenceable, a.Hints.Has(HintOrNull), a.Has(AttrNonNull), a.Has(AttrNoUndef), a.Align}
}

// Or returns what holds of a value that keeps at least one of the two promises.
func (p Promise) Or(q Promise) Promise {
	both := Promise{
		Dereferenceable: min(p.Dereferenceable, q.Dereferenceable),
		NonNull:         p.NonNull && q.NonNull,
		NoUndef:         p.NoUndef && q.NoUndef,
		Align:           min(p.Align, q.Align),
	}
	both.OrNull = both.Dereferenceable > 0 && (p.OrNull || q.OrNull)
	if p.Range == q.Range {
		both.Range = p.Range
	}
	return both
}

// Or returns what holds of an access that stands for two.
func (a Aliasing) Or(b Aliasing) Aliasing {
	var both Aliasing
	if a.TBAA == b.TBAA {
		both.TBAA = a.TBAA
	}
	if a.Instance == b.Instance && a.Scopes == b.Scopes && a.NoAlias == b.NoAlias && a.Root == b.Root {
		both.Instance, both.Scopes, both.NoAlias, both.Root = a.Instance, a.Scopes, a.NoAlias, a.Root
	}
	both.Speculated = both != Aliasing{} && (a.Speculated || b.Speculated)
	return both
}
