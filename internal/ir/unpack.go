package ir

import "encoding/binary"

// Unpacker is a worker's reusable workspace. Its zero value is ready.
type Unpacker struct {
	f         *Func
	stream    []byte
	at        int // in stream
	calls     []*Call
	rare      rarities
	constants []Value
	args      []Value // a stack
}

// get reads a varint. Unlike [binary.Uvarint] it is inlined, which saves over 1% of an optimising compilation.
func (u *Unpacker) get() (x uint64) {
	for shift := 0; ; shift += 7 {
		b := u.stream[u.at]
		u.at++
		x |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return x
		}
	}
}

// spreadFlags takes apart what [Packer.putFlags] wrote.
func spreadFlags(bits uint64, flags ...*bool) {
	for i, flag := range flags {
		*flag = bits>>i&1 != 0
	}
}

// next removes and returns the first of a list.
func next[T any](list *[]T) (first T) {
	first, *list = (*list)[0], (*list)[1:]
	return first
}

// Unpack resets f and fills it with a body.
func (u *Unpacker) Unpack(p *Packed, f *Func) {
	u.f, u.stream, u.at, u.calls, u.rare, u.constants = f, p.stream, 0, p.calls, rarities{}, u.constants[:0]
	if p.rare != nil {
		u.rare = *p.rare
	}
	f.Reset(p.module, p.Global)
	f.Scopes = append(f.Scopes, u.rare.scopes...)
	blocks, instructions := int(u.get()), int(u.get())
	f.ExpectBody(instructions+instructions/2, blocks)
	for range blocks {
		f.AppendBlock()
	}
	for range u.get() {
		u.name(f.NewParam(Type(u.get())))
	}
	v := Value(len(f.nodes))
	f.nodes = Extended(f.nodes, len(f.nodes)+instructions)
	for _, b := range f.Order {
		f.blocks[b].Preds = Extended(f.blocks[b].Preds, int(u.get()))
	}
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
	block.Taken = int(u.get())
	if len(u.rare.names) > 0 {
		block.Name = next(&u.rare.names)
	}
	block.Succs = Extended(block.Succs, int(u.get()))
	for i := range block.Succs {
		f.setSucc(b, i, Edge{Block(u.get()), uint32(u.get()), uint32(u.get())})
	}
	for ; ; v++ {
		n, args := u.getNode()
		own := &f.nodes[v]
		own.Op, own.Flags, own.Type, own.Aux, own.Origin = n.op, n.flags, n.t, n.aux, Origin(u.get())
		f.noteOp(n.op)
		f.giveArgs(v, args)
		f.Insert(v, b, NoValue)
		u.name(v)
		if !n.op.IsPure() || n.op == OpSelect {
			u.getFacts(v)
		}
		if n.op.IsTerminator() {
			return v + 1
		}
	}
}

// head is what the stream says of a node. Unlike a [Node], it fits in registers.
type head struct {
	op    Op
	flags Flags
	t     Type
	aux   uint64
}

func (h head) node() *Node { return &Node{Op: h.op, Flags: h.flags, Type: h.t, Aux: h.aux} }

// getNode returns what a node is to be. The arguments are good until the next call.
func (u *Unpacker) getNode() (n head, args []Value) {
	f, word := u.f, binary.LittleEndian.Uint64(u.stream[u.at:])
	n.op, n.flags, n.t = Op(word), Flags(word>>16), Type(word>>32)
	u.at += 8
	switch op := n.op; {
	case op.IsCall():
		n.aux = f.copyCall(next(&u.calls))
	case op.HasIndices():
		n.aux = window(len(f.indices), int(u.get()))
		for range uint32(n.aux) {
			f.indices = append(f.indices, int32(u.get())-1)
		}
	case op == OpWideConst:
		n.aux = window(len(f.words), int(u.get()))
		for range uint32(n.aux) {
			f.words = append(f.words, u.get())
		}
	case op == OpBytes || op == OpMetadata || op == OpSymbol:
		n.aux, f.texts = uint64(len(f.texts)), append(f.texts, next(&u.rare.texts))
	case op == OpInlineAsm:
		n.aux, f.asms = uint64(len(f.asms)), append(f.asms, next(&u.rare.asms))
	default:
		n.aux = u.get()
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
		return u.f.newErased(n.node(), args)
	}
	n, args := u.getNode()
	if n.op.IsLeafConstant() {
		u.constants = append(u.constants, u.f.Leaf(n.op, n.t, n.aux))
	} else {
		u.constants = append(u.constants, u.f.expression(n.node(), args))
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
		spreadFlags(u.get(), &facts.OrNull, &facts.NonNull, &facts.NoUndef, &facts.Speculated, &facts.Unpredictable)
		facts.Range, facts.Dereferenceable, facts.Align = Bounds{u.get(), u.get()}, uint32(u.get()), Align(u.get())
		facts.Scopes, facts.NoAlias = MD(u.get()), MD(u.get())
		facts.Instance, facts.Root, facts.Groups = Instance(u.get()), Root(u.get()), MD(u.get())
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
		r.Origin = Origin(u.get())
		if isKnown {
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
		step, size := binary.Varint(u.stream[u.at:])
		site := Site{Pos: Pos(int64(f.Sites[len(f.Sites)-1].Pos) + step)}
		u.at += size
		if flags := u.get(); flags != 0 {
			spreadFlags(flags, &site.NoLine, &site.StaysRolled)
			site.Loc, site.Loop, site.InlinedAt = MD(u.get()), MD(u.get()), Origin(u.get())
		}
		f.Sites = append(f.Sites, site)
	}
}
