package bitcode

import (
	"maps"
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/di"
)

// The records of a block of metadata that are not in the table of layouts.
const (
	oldStringRecord        = 1
	valueRecord            = 2
	tupleRecord            = 3
	nameRecord             = 4
	distinctTupleRecord    = 5
	kindRecord             = 6
	locationRecord         = 7
	namedNodesRecord       = 10
	fileRecord             = 16
	expressionRecord       = 29
	stringsRecord          = 35
	globalAttachmentRecord = 36
	indexOffsetRecord      = 38
	indexRecord            = 39
	argListRecord          = 46
)

// scope is an index of the metadata of the module or of one function, whose numbers follow the module's.
type scope struct {
	entries []entry
	blocks  []cursor // as their ends leave them, with all their abbreviations
	texts   []string // the strings that are not in the file as bytes
	files   []uint32 // indices into entries
}

// entry is where one piece of metadata is, by the code of its record:
//
//	stringsRecord     the offset and the length of its bytes
//	oldStringRecord   an index into texts
//	valueRecord       its type and the number of its value
//	any other         the offset of its first bit, and an index into blocks
type entry struct {
	code uint8
	a, b uint32
}

func (e entry) isNode() bool {
	return e.code > valueRecord && e.code != stringsRecord && e.code != argListRecord
}

// index adds the entries of a block. It hands the records that are not entries to other, if that is set.
func (s *scope) index(r *Reader, c *cursor, other func(*cursor)) {
	for id := c.skim(); id != endBlock; id = c.skim() {
		if id == enterBlock {
			c.subBlock()
			continue
		}
		switch c.code {
		case stringsRecord:
			c.reread()
			s.indexStrings(c)
		case oldStringRecord:
			c.reread()
			s.entries, s.texts = append(s.entries, entry{oldStringRecord, uint32(len(s.texts)), 0}), append(s.texts, c.text())
		case valueRecord:
			c.reread()
			s.entries = append(s.entries, entry{valueRecord, uint32(r.valueType(c)), uint32(min(c.next(), math.MaxUint32))})
		case nameRecord, kindRecord, namedNodesRecord, globalAttachmentRecord:
			c.reread()
			if other != nil {
				other(c)
			}
		case indexOffsetRecord, indexRecord:
		default:
			if c.code == fileRecord {
				s.files = append(s.files, uint32(len(s.entries)))
			}
			s.entries = append(ir.WithRoom(s.entries, 1), entry{uint8(min(c.code-1, 254) + 1), uint32(c.start), uint32(len(s.blocks))})
		}
	}
	s.blocks = append(s.blocks, cursor{data: c.data, end: c.end, width: c.width, abbreviations: c.abbreviations})
}

// indexStrings reads a blob that holds the lengths of some strings, and then their bytes.
func (s *scope) indexStrings(c *cursor) {
	count, split, size := c.next(), c.next(), uint64(len(c.blob))
	if split > size || count > 8*split/6 || (size+3)&^3 > c.at/8 {
		c.fail("a table of strings is too short")
	}
	lengths, start := cursor{data: padded(c.blob[:split]), pos: c.pos}, c.at/8-(size+3)&^3
	s.entries = slices.Grow(s.entries, int(count))
	for range count {
		length := lengths.variable(6)
		if length > size-split {
			c.fail("a table of strings is too short")
		}
		s.entries, split = append(s.entries, entry{stringsRecord, uint32(start + split), uint32(length)}), split+length
	}
}

// metadataRecord takes in a record of the module's metadata that is not an entry.
func (m *moduleReader) metadataRecord(c *cursor) {
	switch c.code {
	case nameRecord:
		m.metadataName = c.text()
	case namedNodesRecord:
		m.namedNodes[m.metadataName] = append(m.namedNodes[m.metadataName], c.ops...)
	case kindRecord:
		const mostKinds = 1 << 16
		id := c.next()
		if id >= mostKinds {
			c.fail("a kind of metadata has the number %d", id)
		}
		m.kinds = ir.Extended(m.kinds, int(id)+1)
		m.kinds[id] = c.text()
	case globalAttachmentRecord:
		global := c.next()
		m.attached[global] = append(m.attached[global], c.ops[1:]...)
	}
}

// resolveMetadata gives handles to the nodes that have names or are attached to globals.
func (m *moduleReader) resolveMetadata() {
	view := m.view(nil)
	m.Named = map[string][]ir.MD{}
	for _, name := range slices.Sorted(maps.Keys(m.namedNodes)) {
		m.Named[name] = nil
		for _, id := range m.namedNodes[name] {
			m.Named[name] = append(m.Named[name], view.node(m.cursor, id))
		}
	}
	for id, g := range m.globals {
		if m.ops, m.used = m.attached[uint64(id)], 0; m.ops != nil {
			build.SetAttachments(g, view.attachments(m.cursor, nil))
		}
	}
}

// view is the metadata that one function can refer to, or that the module can.
type view struct {
	*Reader
	function *function
	own      *scope
}

var noScope scope

func (r *Reader) view(fn *function) view {
	if fn == nil || len(fn.metadata) == 0 {
		return view{r, fn, &noScope}
	}
	if fn.scope.Load() == nil {
		own, c := new(scope), cursor{pos: fn.start}
		defer c.explain()
		for _, b := range fn.metadata {
			r.move(&c, b)
			own.index(r, &c, nil)
		}
		if len(own.entries) >= int(fn.end-fn.start) {
			c.fail("a function has more metadata than fits in it")
		}
		fn.scope.Store(own)
	}
	return view{r, fn, fn.scope.Load()}
}

// firstNode is the handle of the first entry of the module's metadata.
func (r *Reader) firstNode() ir.MD { return ir.MD(r.position(8*uint64(len(r.data)))) + 1 }

// lookup returns the entry with a number, the scope that holds it, and its handle if it is a node.
func (v *view) lookup(c *cursor, id uint64) (entry, *scope, ir.MD) {
	if id < uint64(len(v.metadata.entries)) {
		return v.metadata.entries[id], &v.metadata, v.firstNode() + ir.MD(id)
	}
	own := id - uint64(len(v.metadata.entries))
	if own >= uint64(len(v.own.entries)) {
		c.fail("there is no metadata %d", id)
	}
	return v.own.entries[own], v.own, ir.MD(v.function.start) + ir.MD(own)
}

// node returns the handle of the node with a number.
func (v *view) node(c *cursor, id uint64) ir.MD {
	e, _, handle := v.lookup(c, id)
	if !e.isNode() {
		c.fail("metadata %d should be a node", id)
	}
	return handle
}

// optionalNode is like node for a number that counts from 1.
func (v *view) optionalNode(c *cursor, id uint64) ir.MD {
	if id == 0 {
		return 0
	}
	return v.node(c, id-1)
}

// operand returns the metadata with a number, which counts from 1.
func (v *view) operand(c *cursor, id uint64) ir.MDField {
	if id == 0 {
		return ir.MDField{}
	}
	switch e, s, _ := v.lookup(c, id-1); e.code {
	case stringsRecord:
		return ir.MDField{Kind: ir.MDString, Text: v.data[e.a : e.a+e.b]}
	case oldStringRecord:
		return ir.MDField{Kind: ir.MDString, Text: s.texts[e.a]}
	case valueRecord:
		return v.constantField(c.pos, ir.Type(e.a), uint64(e.b))
	default:
		return ir.MDField{Kind: ir.MDRef, Node: v.node(c, id-1)}
	}
}

// constantField returns a value as metadata. Only a debug record can follow one of a function's own
// through rewrites, so here it becomes poison.
func (r *Reader) constantField(pos ir.Pos, t ir.Type, id uint64) ir.MDField {
	if id < uint64(len(r.symbols)) {
		return build.GlobalField(r.Module, r.symbols[id].Global)
	}
	index := id - uint64(len(r.symbols))
	isShared := index < uint64(len(r.constants.entries))
	if isShared {
		if entry := r.constants.entries[index]; entry.leaf == ir.OpConst && build.IsNumberType(entry.typ) {
			return build.NumberField(entry.typ, entry.bits)
		}
	}
	defer (&cursor{pos: pos}).explain()
	f := new(ir.Func)
	f.Reset(r.Module, nil)
	if !isShared {
		return build.ConstantField(f, f.Poison(t))
	}
	maker := r.newConstantMaker(f)
	maker.pos, maker.fuel = pos, r.localFuel(0)
	return build.ConstantField(f, maker.value(id))
}

// attachments takes pairs of a kind and a node.
func (v *view) attachments(c *cursor, list []ir.Attachment) []ir.Attachment {
	for c.left() > 0 {
		list = append(list, ir.Attachment{Kind: v.kind(c), Node: v.node(c, c.next())})
	}
	return list
}

func (r *Reader) kind(c *cursor) string {
	kind := pick(c, r.kinds, c.next(), "kind of metadata")
	if kind == "" {
		c.fail("a kind of metadata has no name")
	}
	return kind
}

// lateAttachments returns a source of the attachments of a definition. They come after its
// instructions, so unless its body has been read, finding them means passing over those.
func (r *Reader) lateAttachments(fn *function) func() []ir.Attachment {
	return func() []ir.Attachment {
		if fn.attachments.Load() == nil {
			var list []ir.Attachment
			for c, view := r.laterBlock(fn, attachmentsBlock), r.view(fn); c != nil && c.nextRecord(); {
				if len(c.ops)%2 == 0 {
					list = view.attachments(c, list)
				}
			}
			fn.attachments.Store(&list)
		}
		return *fn.attachments.Load()
	}
}

// find returns the view in which a node is to be read, and its entry there, or else its location.
func (r *Reader) find(id ir.MD) (v view, s *scope, e entry, l *location) {
	if index := id - r.firstNode(); id >= r.firstNode() {
		return r.view(nil), &r.metadata, r.metadata.entries[index], nil
	}
	v = r.view(r.functionAt(id.Pos()))
	index := int(id.Pos() - v.function.start)
	if index < len(v.own.entries) {
		return v, v.own, v.own.entries[index], nil
	}
	return v, nil, entry{}, &(*v.function.locations.Load())[index-len(v.own.entries)]
}

// decode reads the record of an entry, and leaves c after it.
func (s *scope) decode(c *cursor, e entry) {
	block := &s.blocks[e.b]
	c.data, c.at, c.end, c.width, c.abbreviations = block.data, uint64(e.a), block.end, block.width, block.abbreviations
	c.entryOrRecord()
}

// Node is part of [build.Nodes].
func (r *Reader) Node(id ir.MD, buf []ir.MDField) ir.MDNode {
	v, s, e, l := r.find(id)
	if l != nil {
		return l.node(buf)
	}
	var room [64]uint64
	c := cursor{pos: r.Base, ops: room[:]}
	s.decode(&c, e)
	ops := c.ops
	switch c.code {
	case tupleRecord, distinctTupleRecord:
		for _, op := range ops {
			buf = append(buf, v.operand(&c, op))
		}
		return ir.MDNode{Distinct: c.code == distinctTupleRecord, Fields: buf}
	case expressionRecord:
		const currentVersion = 3
		if len(ops) == 0 || ops[0]>>1 != currentVersion {
			c.refuse("the debug information is from before LLVM 14, or is damaged at byte %d", c.at/8)
		}
		for _, op := range ops[1:] {
			buf = append(buf, ir.MDField{Kind: ir.MDInt, Int: int64(op)})
		}
		return ir.MDNode{Kind: di.KindExpression, Fields: buf}
	}
	return v.specialised(&c, ops, buf)
}

// Location is part of [build.Nodes].
func (r *Reader) Location(id ir.MD) ir.Location {
	v, s, e, l := r.find(id)
	if l != nil {
		return l.Location
	}
	var room [16]uint64
	c := cursor{pos: r.Base, ops: room[:]}
	s.decode(&c, e)
	if ops := c.ops; c.code == locationRecord && len(ops) >= 5 {
		return ir.Location{Line: uint32(ops[1]), Column: uint32(ops[2]), Scope: v.node(&c, ops[3]), InlinedAt: v.optionalNode(&c, ops[4])}
	}
	return r.Node(id, nil).Location()
}

// Files is part of [build.Nodes].
func (r *Reader) Files() (files []ir.MD) {
	for _, index := range r.metadata.files {
		files = append(files, r.firstNode()+ir.MD(index))
	}
	for i := range r.functions {
		for _, index := range r.view(&r.functions[i]).own.files {
			files = append(files, ir.MD(r.functions[i].start)+ir.MD(index))
		}
	}
	return files
}
