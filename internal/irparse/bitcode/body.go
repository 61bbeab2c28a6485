package bitcode

import (
	"math"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// bodyReader is one worker's workspace for reading bodies.
type bodyReader struct {
	cursor
	view
	b     *build.Builder
	inner cursor // of a block within the function's

	// values holds the parameters, the function's constants and the instructions' results. An entry is
	// NoValue for a constant that is not built, and a placeholder or NoValue from defined on.
	values    []ir.Value
	shared    uint64 // the number of the module's values, which come first
	defined   int
	reserved  int // how many placeholders are not resolved
	constants constantTable
	maker     constantMaker

	blocks  []ir.Block // each is made when it is first mentioned, as it is for text
	current int
	isOpen  bool // the current block has started, and lacks its terminator
	instrs  []instruction

	args    []ir.Value
	labels  []ir.Block
	path    []int32
	bundles pendingBundles
	debug   debugState
	names   []byte
	named   []namedBlock
}

// instruction is what became of an instruction record.
type instruction struct {
	value  ir.Value
	origin ir.Origin
}

// NewBodyReader returns a function that builds the body of a global, for one worker.
func (r *Reader) NewBodyReader(b *build.Builder) func(*ir.Global) {
	return (&bodyReader{view: view{Reader: r}, b: b, shared: uint64(len(r.symbols) + len(r.constants.entries))}).read
}

// localFuel bounds the parts of the constants of a function of some size, or of one piece of metadata.
func (r *Reader) localFuel(bits uint64) int { return 1<<16 + 2*len(r.data) + 8*int(bits) }

func (r *bodyReader) start(fn *function) {
	r.pos, r.inner.pos = fn.start, fn.start
	r.view = r.Reader.view(fn)
	r.move(&r.cursor, fn.block)
	r.values, r.reserved, r.blocks, r.current, r.isOpen, r.instrs = r.values[:0], 0, r.blocks[:0], 0, false, r.instrs[:0]
	r.constants = constantTable{r.constants.entries[:0], r.constants.pool[:0], r.constants.texts[:0]}
	r.bundles.reset()
	r.debug.reset()

	r.b.StartBlock(r.b.NewBlock())
	for _, t := range r.Module.Types.Get(fn.global.Type).Fields {
		r.values = append(r.values, r.b.NewParam(t))
	}
	r.defined = len(r.values)
	r.maker = constantMaker{
		r: r.Reader, f: r.b.Func, own: &r.constants, first: r.shared + uint64(r.defined),
		stack: r.maker.stack[:0], fuel: r.localFuel(r.bitsLeft()),
	}
}

func (r *bodyReader) read(g *ir.Global) {
	fn := r.functionOf(g)
	defer r.explain()
	r.start(fn)
	var attachments []ir.Attachment
	for id := r.entryOrRecord(); id != endBlock; id = r.entryOrRecord() {
		switch {
		case id >= plainRecord:
			r.statement()
		case id == enterBlock:
			attachments = r.readBlock(attachments)
		default:
			r.define()
		}
	}
	r.pos = fn.start
	if r.current == 0 || r.current != len(r.blocks) || r.reserved > 0 {
		r.fail("a function ends before all its blocks and values are defined")
	}
	for i, number := range fn.taken {
		r.b.Block(pick(&r.cursor, r.blocks, number, "block")).Taken = i + 1
	}
	r.publish(attachments)
	r.b.Finish()
}

// readBlock reads a block within the function's, and appends any attachments of the function itself.
func (r *bodyReader) readBlock(attachments []ir.Attachment) []ir.Attachment {
	b := r.subBlock()
	r.move(&r.inner, b)
	switch b.id {
	case constantsBlock:
		r.readConstants()
	case namesBlock:
		r.readNames()
	case attachmentsBlock:
		return r.readAttachments(attachments)
	}
	return attachments
}

var noAttachments []ir.Attachment

// publish makes what was learnt of the function's metadata known to all workers.
func (r *bodyReader) publish(attachments []ir.Attachment) {
	fn := r.function
	if attachments == nil {
		fn.attachments.CompareAndSwap(nil, &noAttachments)
	} else {
		list := attachments
		fn.attachments.CompareAndSwap(nil, &list)
	}
	if len(r.debug.locations) > 0 && fn.locations.Load() == nil {
		locations := slices.Clone(r.debug.locations)
		fn.locations.Store(&locations)
	}
}

func (r *bodyReader) readConstants() {
	if len(r.instrs) > 0 || len(r.values) != r.defined {
		r.fail("constants come after an instruction")
	}
	r.constants.read(r.Reader, &r.inner)
	r.defined = len(r.b.Params) + len(r.constants.entries)
	r.values = ir.Extended(r.values, r.defined)
}

// The records of a function's names.
const (
	valueNameRecord = 1
	blockNameRecord = 2
)

// readNames names the blocks, for comments in the assembly, and the values if the text is kept.
func (r *bodyReader) readNames() {
	c := &r.inner
	r.names, r.named = r.names[:0], r.named[:0]
	for id := c.skim(); id != endBlock; id = c.skim() {
		switch {
		case id == enterBlock:
			c.subBlock()
		case c.code == blockNameRecord:
			c.reread()
			block, start := pick(c, r.blocks, c.next(), "block"), len(r.names)
			r.names = appendBytes(r.names, c.ops[1:])
			r.named = append(r.named, namedBlock{block, start, len(r.names)})
		case c.code == valueNameRecord && r.KeepText:
			c.reread()
			if v := pick(c, r.values, c.next()-r.shared, "value"); !r.b.IsConstant(v) {
				r.b.SetName(v, c.text())
			}
		}
	}
	names := string(r.names) // one allocation for all
	for _, n := range r.named {
		r.b.Block(n.block).Name = names[n.start:n.end]
	}
}

// namedBlock is a block, and where its name is in [bodyReader.names].
type namedBlock struct {
	block      ir.Block
	start, end int
}

// readAttachments attaches metadata to the instructions, and appends that of the function itself.
func (r *bodyReader) readAttachments(own []ir.Attachment) []ir.Attachment {
	c := &r.inner
	for c.nextRecord() {
		if len(c.ops)%2 == 0 {
			own = r.attachments(c, own)
			continue
		}
		instr := pick(c, r.instrs, c.next(), "instruction")
		r.b.Origin = instr.origin
		for c.left() > 0 {
			if kind, id := r.kind(c), c.next(); instr.origin != 0 && r.b.Matters(kind) {
				r.b.Attach(instr.value, kind, r.node(c, id))
			}
		}
	}
	return own
}

// statement reads a record of the function's block.
func (r *bodyReader) statement() {
	const notInstructions = 1<<declareBlocksRecord | 1<<locationInstr | 1<<sameLocationInstr | 1<<bundleRecord
	if r.code >= blockAddressUsersRecord || uint64(notInstructions)>>r.code&1 != 0 {
		r.aside()
		return
	}
	b := r.b
	if r.debug.isPending || !r.isOpen || r.pos+1 >= r.function.end {
		r.prepare()
	}
	r.pos++
	b.StartInstr(r.pos)
	v := r.instruction()
	if v == ir.NoValue {
		r.instrs = append(r.instrs, instruction{})
		return
	}
	r.instrs = append(r.instrs, instruction{v, b.Origin})
	n := b.Node(v)
	if n.Op >= ir.OpRet && n.Origin == b.Origin {
		r.current, r.isOpen = r.current+1, false
	}
	if n.Type == ir.Void {
		return
	}
	r.defined++
	if r.defined > len(r.values) {
		r.values = append(r.values, v)
	} else {
		r.resolve(v)
	}
}

// aside reads a record that is not an instruction.
func (r *bodyReader) aside() {
	switch r.code {
	case locationInstr:
		r.location()
	case sameLocationInstr:
		r.setLocation(r.debug.latest)
	case valueDebugRecord, declareDebugRecord, assignDebugRecord, simpleDebugRecord, labelDebugRecord, declareValueDebugRecord:
		r.debugRecord()
	case declareBlocksRecord:
		r.declareBlocks()
	case bundleRecord:
		r.bundle()
	case blockAddressUsersRecord:
	default:
		r.unknown(&r.cursor, "the kind of instruction", r.code)
	}
}

func (r *bodyReader) declareBlocks() {
	count := r.next()
	if count == 0 || count > r.bitsLeft()/2 || len(r.blocks) > 0 {
		r.fail("a function cannot have %d blocks", count)
	}
	const bitsPerNode, mostPerBlock = 32, 20 // in most functions
	nodes := int(min(r.bitsLeft()/bitsPerNode, count*mostPerBlock))
	r.b.ExpectBody(nodes, int(min(count, uint64(nodes))))
	r.instrs, r.values = ir.WithRoom(r.instrs, nodes), ir.WithRoom(r.values, nodes)
	r.blocks = ir.Cleared(r.blocks, int(count))
	r.blocks[0], r.isOpen = r.b.Entry(), true
}

// prepare does what only some instructions need before them.
func (r *bodyReader) prepare() {
	if r.debug.isPending {
		r.finishDebugCall()
	}
	if r.pos+1 >= r.function.end {
		r.fail("a function has more instructions than fit in it")
	}
	if !r.isOpen {
		r.b.StartBlock(r.block(uint64(r.current)))
		r.isOpen = true
	}
}

// resolve defines the latest value, which may have been used already.
func (r *bodyReader) resolve(v ir.Value) {
	if placeholder := r.values[r.defined-1]; placeholder != ir.NoValue {
		if r.b.Type(placeholder) != r.b.Type(v) {
			r.fail("a value was used earlier with another type")
		}
		r.b.Resolve(placeholder, v)
		r.reserved--
	}
	r.values[r.defined-1] = v
}

// block returns the block with a number.
func (r *bodyReader) block(number uint64) ir.Block {
	if number < uint64(len(r.blocks)) && r.blocks[number] != ir.NoBlock {
		return r.blocks[number]
	}
	pick(&r.cursor, r.blocks, number, "block")
	r.blocks[number] = r.b.NewBlock()
	return r.blocks[number]
}

// successor adds an edge to the block with a number.
func (r *bodyReader) successor(number uint64) { r.b.AddEdge(r.b.At, r.block(number)) }

// nextID returns the number that the next result will have.
func (r *bodyReader) nextID() uint64 { return r.shared + uint64(r.defined) }

// id takes the number of a value, which is written as a distance back, modulo 2^32.
func (r *bodyReader) id() uint64 { return r.idAt(r.next()) }

func (r *bodyReader) idAt(back uint64) uint64 { return (r.nextID() - back) & math.MaxUint32 }

// operand takes a value, and then its type if it is not yet defined.
func (r *bodyReader) operand() ir.Value {
	back := r.next()
	if v := r.recent(back); v != ir.NoValue {
		return v
	}
	return r.typedValue(r.idAt(back))
}

// recent returns one of the function's own values if it is built, and else NoValue.
func (r *bodyReader) recent(back uint64) ir.Value {
	if back-1 < uint64(r.defined) {
		return r.values[uint64(r.defined)-back]
	}
	return ir.NoValue
}

func (r *bodyReader) typedValue(id uint64) ir.Value {
	own := id - r.shared
	switch {
	case own < uint64(r.defined) && r.values[own] != ir.NoValue:
		return r.values[own]
	case id < r.nextID():
		return r.constant(id)
	}
	return r.forward(id, r.valueType(&r.cursor))
}

// operandOf takes a value of a known type.
func (r *bodyReader) operandOf(t ir.Type) ir.Value {
	back := r.next()
	if v := r.recent(back); v != ir.NoValue && r.b.Type(v) == t {
		return v
	}
	return r.value(r.idAt(back), t)
}

// value returns the value with a number, which must have type t.
func (r *bodyReader) value(id uint64, t ir.Type) (v ir.Value) {
	if id >= r.nextID() {
		return r.forward(id, t)
	}
	if v = r.typedValue(id); r.b.Type(v) != t {
		r.fail("a value is used with another type than its own")
	}
	return v
}

func (r *bodyReader) constant(id uint64) ir.Value {
	if id < uint64(len(r.symbols)) {
		return r.b.Address(r.symbols[id], r.pos)
	}
	table, index := r.maker.find(id)
	entry := &table.entries[index]
	if entry.leaf == ir.OpInvalid { // each use gets nodes of its own, as it does in text
		r.maker.pos = r.pos
		return r.maker.value(id)
	}
	v := r.b.Leaf(entry.leaf, entry.typ, entry.bits)
	if id >= r.shared {
		r.values[id-r.shared] = v
	}
	return v
}

// forward returns a placeholder for a value that is yet to be defined.
func (r *bodyReader) forward(id uint64, t ir.Type) ir.Value {
	if id-r.nextID() > r.bitsLeft()/2 || !build.HasValues(r.Module, t) {
		r.fail("there is no value %d", id)
	}
	own := int(id - r.shared)
	r.values = ir.Extended(r.values, own+1)
	if r.values[own] == ir.NoValue {
		r.values[own] = r.b.Reserve(t)
		r.reserved++
	} else if r.b.Type(r.values[own]) != t {
		r.fail("a value is used with two types")
	}
	return r.values[own]
}
