package ir

import (
	"encoding/binary"
	"slices"
)

// Packed is a function body in about a tenth of the memory, for the time between two phases of the optimiser.
// It never changes, so workers may share it. Unpacking numbers the instructions and blocks in order, so the
// result does not depend on how the function came to be as it is.
//
// The stream is varints: the blocks, each with its instructions; the instances; the debug records; and the sites.
// A constant is spelt out where it is first used.
type Packed struct {
	Global *Global

	module *Module
	stream []byte
	calls  []*Call
	rare   *rarities
}

// rarities are the parts of a function that few have, and that are kept as they are.
type rarities struct {
	scopes, texts []string
	asms          []InlineAsm
	names         []string // of the parameters, and then of each block and its instructions
	notes         map[Value]*InstrNotes
}

// A reference to a value is twice its number, or one more for a constant, or one of these.
const (
	refNone = iota
	refNewConstant
	refErased // only in a record
	firstRef
)

// Packer is a worker's reusable workspace. Its zero value is ready.
type Packer struct {
	f       *Func
	stream  []byte
	refs    []uint32 // by Value
	blocks  []Block  // by Block: its new number
	origins []Origin // by Origin: likewise
	sites   []Origin
	calls   []*Call
	rare    rarities

	numConstants uint32
	known        map[callKey]*Call // calls whose details are the same share them
}

func (p *Packer) put(x uint64) { p.stream = binary.AppendUvarint(p.stream, x) }

func (p *Packer) putFlags(flags ...bool) {
	var bits uint64
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	p.put(bits)
}

// Pack returns f without what is erased or unused.
func (p *Packer) Pack(f *Func) *Packed {
	p.f, p.numConstants, p.rare = f, 0, rarities{names: p.rare.names[:0]}
	p.stream, p.calls, p.sites = p.stream[:0], p.calls[:0], p.sites[:0]
	p.refs, p.blocks, p.origins = Cleared(p.refs, f.NumValues()), Cleared(p.blocks, f.NumBlocks()), Cleared(p.origins, len(f.Sites))
	p.put(uint64(len(f.Order)))
	p.put(uint64(p.number()))
	p.put(uint64(len(f.Params)))
	for _, v := range f.Params {
		p.put(uint64(f.Type(v)))
	}
	for _, b := range f.Order {
		p.put(uint64(len(f.blocks[b].Preds)))
	}
	for _, b := range f.Order {
		p.putBlock(&f.blocks[b])
	}
	p.put(uint64(len(f.facts.starts)))
	for _, start := range f.facts.starts {
		p.put(uint64(p.refs[start]))
	}
	p.putRecords()
	p.putSites()

	packed := &Packed{Global: f.Global, module: f.Module, stream: slices.Clone(p.stream), calls: append([]*Call(nil), p.calls...)}
	p.rare.scopes = slices.Clone(f.Scopes)
	if len(f.Scopes)+len(p.rare.texts)+len(p.rare.asms)+len(p.rare.names)+len(p.rare.notes) > 0 {
		packed.rare = new(p.rare)
		packed.rare.names = append([]string(nil), p.rare.names...)
	}
	return packed
}

// number gives the blocks, parameters and instructions their new numbers, and returns how many instructions there are.
func (p *Packer) number() int {
	f, count := p.f, Value(0)
	hasNames := len(f.names) > 0 || slices.ContainsFunc(f.Order, func(b Block) bool { return f.blocks[b].Name != "" })
	add := func(v Value) {
		count++
		p.refs[v] = firstRef + 2*uint32(count)
		if hasNames {
			p.rare.names = append(p.rare.names, f.Name(v))
		}
		if f.Notes.Instrs != nil && f.Notes.Instrs[v] != nil {
			if p.rare.notes == nil {
				p.rare.notes = map[Value]*InstrNotes{}
			}
			p.rare.notes[count] = f.Notes.Instrs[v]
		}
	}
	for _, v := range f.Params {
		add(v)
	}
	for i, b := range f.Order {
		p.blocks[b] = Block(i + 1)
		if hasNames {
			p.rare.names = append(p.rare.names, f.blocks[b].Name)
		}
		for v := f.blocks[b].First; v != NoValue; v = f.nodes[v].next {
			add(v)
		}
	}
	return int(count) - len(f.Params)
}

func (p *Packer) putBlock(block *BlockData) {
	p.put(uint64(block.Taken))
	p.put(uint64(len(block.Succs)))
	for _, e := range block.Succs {
		p.put(uint64(p.blocks[e.Block]))
		p.put(uint64(e.Index))
		p.put(uint64(e.Weight))
	}
	for v := block.First; v != NoValue; v = p.f.nodes[v].next {
		n := &p.f.nodes[v]
		p.putNode(v, n.Op, p.f.Args(v), p.putValue)
		p.putOrigin(n.Origin)
		if !n.Op.IsPure() || n.Op == OpSelect {
			p.putFacts(p.f.Facts(v))
		}
	}
}

func (p *Packer) putNode(v Value, op Op, args []Value, putArg func(Value)) {
	f, n := p.f, &p.f.nodes[v]
	p.stream = binary.LittleEndian.AppendUint64(p.stream, uint64(op)|uint64(n.Flags)<<16|uint64(n.Type)<<32)
	switch {
	case op.IsCall():
		p.calls = append(p.calls, p.share(f.Call(v)))
	case op.HasIndices():
		p.put(uint64(len(f.Indices(v))))
		for _, index := range f.Indices(v) {
			p.put(uint64(uint32(index + 1)))
		}
	case op == OpWideConst:
		p.put(uint64(len(f.Words(v))))
		for _, word := range f.Words(v) {
			p.put(word)
		}
	case op == OpBytes || op == OpMetadata || op == OpSymbol:
		p.rare.texts = append(p.rare.texts, f.Text(v))
	case op == OpInlineAsm:
		p.rare.asms = append(p.rare.asms, *f.Asm(v))
	default:
		p.put(n.Aux)
	}
	p.put(uint64(len(args)))
	for _, arg := range args {
		putArg(arg)
	}
}

func (p *Packer) putValue(v Value) {
	if p.refs[v] != 0 {
		p.put(uint64(p.refs[v]))
		return
	}
	p.put(refNewConstant)
	p.putNode(v, p.f.Op(v), p.f.Args(v), p.putValue) // the readers limit how deeply constants nest
	p.refs[v] = firstRef + 2*p.numConstants + 1
	p.numConstants++
}

func (p *Packer) putOrigin(origin Origin) {
	for at := origin; at != 0 && p.origins[at] == 0; at = p.f.Sites[at].InlinedAt {
		p.sites = append(p.sites, at)
		p.origins[at] = Origin(len(p.sites))
	}
	p.put(uint64(p.origins[origin]))
}

func (p *Packer) putSites() {
	p.put(uint64(len(p.sites)))
	last := p.f.Sites[0].Pos
	p.put(uint64(last))
	for _, origin := range p.sites {
		site := &p.f.Sites[origin]
		p.stream, last = binary.AppendVarint(p.stream, int64(site.Pos)-int64(last)), site.Pos
		hasMore := *site != Site{Pos: site.Pos}
		p.putFlags(site.NoLine, site.StaysRolled, hasMore)
		if hasMore {
			p.put(uint64(site.Loc))
			p.put(uint64(site.Loop))
			p.put(uint64(p.origins[site.InlinedAt]))
		}
	}
}

func (p *Packer) putFacts(facts *Facts) {
	hasMore := facts != &noFacts && *facts != Facts{Aliasing: Aliasing{TBAA: facts.TBAA}}
	if !hasMore {
		p.put(uint64(facts.TBAA) << 1)
		return
	}
	p.put(uint64(facts.TBAA)<<1 | 1)
	p.putFlags(facts.OrNull, facts.NonNull, facts.NoUndef, facts.Speculated, facts.Unpredictable)
	for _, x := range [...]uint64{
		facts.Range.Lo, facts.Range.Hi, uint64(facts.Dereferenceable), uint64(facts.Align),
		uint64(facts.Scopes), uint64(facts.NoAlias), uint64(facts.Instance), uint64(facts.Root), uint64(facts.Groups),
	} {
		p.put(x)
	}
}

func (p *Packer) putRecords() {
	f := p.f
	for i := 0; i < len(f.Order) && f.HasRecords(); i++ {
		for v := range f.Instrs(f.Order[i]) {
			for r := range f.Records(v) {
				for _, x := range [...]uint32{p.refs[v], uint32(r.Kind), uint32(r.Subject), uint32(r.Expression), r.Fragment.Offset, r.Fragment.Size, uint32(len(r.Values))} {
					p.put(uint64(x))
				}
				for _, x := range r.Values {
					p.putRecorded(x, maxFormerDepth)
				}
				p.putOrigin(r.Origin)
			}
		}
	}
	p.put(refNone)
}

// putRecorded writes a value of a record, which may be an erased one that [Func.Former] still knows.
func (p *Packer) putRecorded(v Value, depth int) {
	f := p.f
	if v = f.Resolve(v); f.Op(v) != OpInvalid {
		p.putValue(v)
	} else if op, args := f.Former(v); depth > 0 && canOutlive(op) {
		p.put(refErased)
		p.putNode(v, op, args, func(arg Value) { p.putRecorded(arg, depth-1) })
	} else {
		p.put(refNone)
	}
}

// callKey is enough of a call's details to tell most apart.
type callKey struct {
	attr Attr
	site *FuncAttrs
	t    Type
	hash uint32
}

// share returns a lasting copy of a call's details.
func (p *Packer) share(c *Call) *Call {
	key := callKey{c.Attr, c.Site, c.Type, uint32(c.Excluded) + uint32(len(c.Intrinsic))<<8 + c.Result.hash()}
	for i := range c.Args {
		key.hash = key.hash*31 + c.Args[i].hash()
	}
	if known := p.known[key]; known != nil && known.equals(c) {
		return known
	}
	if p.known == nil {
		p.known = map[callKey]*Call{}
	}
	copied := new(*c)
	copied.Args, p.known[key] = slices.Clone(c.Args), copied
	return copied
}

func (a *ParamAttrs) hash() uint32 {
	return uint32(a.Attr)*0x9e3779b1 + uint32(a.Hints)<<20 + a.Dereferenceable<<4 + uint32(a.Align) + uint32(a.Range.Hi)<<16
}

func (c *Call) equals(d *Call) bool {
	return c.Attr == d.Attr && c.Behavior == d.Behavior && c.Type == d.Type && c.Conv == d.Conv && c.Tail == d.Tail && c.IsBound == d.IsBound &&
		c.Intrinsic == d.Intrinsic && c.Name == d.Name && c.Site == d.Site && c.Result == d.Result && slices.Equal(c.Args, d.Args) &&
		slices.Equal(c.Bundles, d.Bundles)
}
