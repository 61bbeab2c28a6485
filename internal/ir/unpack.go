package ir

import "encoding/binary"

// Unpacker is a worker's reusable workspace. Its zero value is ready.
type Unpacker struct {
	f         *Func
	stream    []byte
	calls     []*Call
	rare      rarities
	constants []Value
	args      []Value // a stack
}

func (u *Unpacker) get() uint64 {
	if x := u.stream[0]; x < 0x80 {
		u.stream = u.stream[1:]
		return uint64(x)
	}
	x, size := binary.Uvarint(u.stream)
	u.stream = u.stream[size:]
	return x
}

// next removes and returns the first of a list.
func next[T any](list *[]T) (first T) {
	first, *list = (*list)[0], (*list)[1:]
	return first
}

// Unpack resets f and fills it with a body.
func (u *Unpacker) Unpack(p *Packed, f *Func) {
	u.f, u.stream, u.calls, u.rare, u.constants = f, p.stream, p.calls, rarities{}, u.constants[:0]
	if p.rare != nil {
		u.rare = *p.rare
	}
	f.Reset(p.module, p.Global)
	f.Scopes = append(f.Scopes, u.rare.scopes...)
	for range u.get() {
		f.AppendBlock()
	}
	instructions := int(u.get())
	for range u.get() {
		u.name(f.NewParam(Type(u.get())))
	}
	v := Value(len(f.nodes))
	f.nodes = Extended(f.nodes, len(f.nodes)+instructions)
	for _, b := range f.Order {
		v = u.getBlock(b, v)
	}
	for range u.get() {
		f.NewInstance(u.getValue())
	}
	u.getRecords()
	u.getSites()
	for v, notes := range u.rare.notes {
		*f.NotesOn(v) = *notes
	}
}

func (u *Unpacker) name(v Value) {
	if len(u.rare.names) > 0 {
		u.f.SetName(v, next(&u.rare.names))
	}
}

// getBlock reads a block whose instructions start with v, and returns the one after its last.
func (u *Unpacker) getBlock(b Block, v Value) Value {
	f, block := u.f, &u.f.blocks[b]
	if block.Taken = int(u.get()); len(u.rare.names) > 0 {
		block.Name = next(&u.rare.names)
	}
	for _, edges := range [...]*[]Edge{&block.Preds, &block.Succs} {
		for range u.get() {
			*edges = append(*edges, Edge{Block(u.get()), uint32(u.get()), uint32(u.get())})
		}
	}
	for ; ; v++ {
		n, args := u.getNode()
		f.Define(v, n.Op, n.Aux, args...)
		own := &f.nodes[v]
		own.Type, own.Flags, own.Origin = n.Type, n.Flags, Origin(u.get())
		f.link(v, b, NoValue)
		if u.name(v); !n.Op.IsPure() || n.Op == OpSelect {
			u.getFacts(v)
		}
		if n.Op.IsTerminator() {
			return v + 1
		}
	}
}

// getNode returns what a node is to be. The arguments are good until the next call.
func (u *Unpacker) getNode() (n Node, args []Value) {
	f := u.f
	n.Op, n.Flags, n.Type = Op(u.get()), Flags(u.get()), Type(u.get())
	switch op := n.Op; {
	case op.IsCall():
		n.Aux = f.copyCall(next(&u.calls))
	case op.HasIndices():
		n.Aux = window(len(f.indices), int(u.get()))
		for range uint32(n.Aux) {
			f.indices = append(f.indices, int32(u.get())-1)
		}
	case op == OpWideConst:
		n.Aux = window(len(f.words), int(u.get()))
		for range uint32(n.Aux) {
			f.words = append(f.words, u.get())
		}
	case op == OpBytes || op == OpMetadata || op == OpSymbol:
		n.Aux, f.texts = uint64(len(f.texts)), append(f.texts, next(&u.rare.texts))
	case op == OpInlineAsm:
		n.Aux, f.asms = uint64(len(f.asms)), append(f.asms, next(&u.rare.asms))
	default:
		n.Aux = u.get()
	}
	start := len(u.args)
	for range u.get() {
		arg := u.getValue()
		u.args = append(u.args, arg)
	}
	args, u.args = u.args[start:], u.args[:start]
	return n, args
}

func (u *Unpacker) getValue() Value {
	switch ref := u.get(); {
	case ref >= firstRef && (ref-firstRef)%2 == 0:
		return Value((ref - firstRef) / 2)
	case ref >= firstRef:
		return u.constants[(ref-firstRef)/2]
	case ref == refNone:
		return NoValue
	case ref == refErased:
		n, args := u.getNode()
		return u.f.newErased(&n, args)
	}
	n, args := u.getNode()
	if n.Op.IsLeafConstant() {
		u.constants = append(u.constants, u.f.Leaf(n.Op, n.Type, n.Aux))
	} else {
		u.constants = append(u.constants, u.f.expression(&n, args))
	}
	return u.constants[len(u.constants)-1]
}

func (u *Unpacker) getFacts(v Value) {
	first := u.get()
	if first == 0 {
		return
	}
	facts := Facts{Aliasing: Aliasing{TBAA: MD(first >> 1)}}
	if first&1 != 0 {
		flags := u.get()
		facts.OrNull, facts.NonNull, facts.NoUndef, facts.Speculated, facts.Unpredictable = flags&1 != 0, flags&2 != 0, flags&4 != 0, flags&8 != 0, flags&16 != 0
		facts.Range, facts.Dereferenceable, facts.Align = Bounds{u.get(), u.get()}, uint32(u.get()), Align(u.get())
		facts.Scopes, facts.NoAlias, facts.Instance, facts.Root, facts.Groups = MD(u.get()), MD(u.get()), Instance(u.get()), Root(u.get()), MD(u.get())
	}
	u.f.StateFacts(v, facts)
}

func (u *Unpacker) getRecords() {
	for at := u.getValue(); at != NoValue; at = u.getValue() {
		r := Record{Kind: RecordKind(u.get()), Subject: MD(u.get()), Expression: MD(u.get()), Fragment: Fragment{uint32(u.get()), uint32(u.get())}}
		start, isKnown := len(u.args), true
		for range u.get() {
			v := u.getValue()
			u.args, isKnown = append(u.args, v), isKnown && v != NoValue
		}
		if r.Origin = Origin(u.get()); isKnown {
			r.Values = u.args[start:]
		}
		u.f.AddRecord(r, u.f.nodes[at].Block, at)
		u.args = u.args[:start]
	}
}

func (u *Unpacker) getSites() {
	f, count := u.f, u.get()
	f.Sites[0].Pos = Pos(u.get())
	for range count {
		step, size := binary.Varint(u.stream)
		site := Site{Pos: Pos(int64(f.Sites[len(f.Sites)-1].Pos) + step)}
		u.stream = u.stream[size:]
		if flags := u.get(); flags != 0 {
			site.Loc, site.Loop, site.InlinedAt, site.NoLine = MD(u.get()), MD(u.get()), Origin(u.get()), flags&2 != 0
		}
		f.Sites = append(f.Sites, site)
	}
}
