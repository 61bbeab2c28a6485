package text

import (
	"sort"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// body is what the module-level pass learns of a function's body.
type body struct {
	pos    ir.Pos // of its function
	start  int    // of the '{'
	params []paramName
	taken  []takenBlock // parallel to TakenBlocks
}

type paramName struct {
	name name
	pos  int
}

// bodyReader is one worker's workspace for reading bodies.
type bodyReader struct {
	parser
	b *build.Builder

	locals     symbols[local]
	nextNumber uint32
	forward    []forwardUse

	labels []ir.Block
	attrs  []ir.ParamAttrs
	cache  typeCache
}

// local is what a name stands for in a function: a value or a block. Until it is defined, the value
// is a placeholder with OpInvalid and the block is empty.
type local struct {
	value ir.Value
	block ir.Block
}

// forwardUse is the first use of a local that was not yet defined.
type forwardUse struct {
	local
	pos int
}

// NewBodyReader returns a function that builds the body of a global, for one worker.
func (r *Reader) NewBodyReader(b *build.Builder) func(*ir.Global) {
	reader := &bodyReader{parser: r.parserAt(len(r.src)), b: b}
	reader.body, reader.typeCache = reader, &reader.cache
	return reader.read
}

func (r *Reader) bodyOf(g *ir.Global) *body {
	return &r.bodies[sort.Search(len(r.bodies), func(i int) bool { return r.bodies[i].pos >= g.Pos })]
}

func (r *bodyReader) read(g *ir.Global) {
	text, f := r.unit.bodyOf(g), r.b.Func
	r.f, r.depth, r.types, r.values = f, 0, r.types[:0], r.values[:0]
	r.locals.reset(g.BodySize)
	r.nextNumber, r.forward = 0, r.forward[:0]

	entry := f.NewBlock()
	r.b.StartBlock(entry)
	for i, t := range f.Module.Types.Get(g.Type).Fields {
		r.defineValue(text.params[i].name, text.params[i].pos, f.NewParam(t))
	}
	r.seek(text.start + len("{"))
	r.blocks(entry)
	r.checkForwardUses()
	for i, taken := range text.taken {
		block := r.locals.get(taken.label).block
		if block == ir.NoBlock {
			r.failAt(taken.pos, "@%s has no block called %%%s", g.Name, taken.label)
		}
		f.Block(block).Taken = i + 1
	}
	r.b.Finish()
}

func (r *bodyReader) blocks(entry ir.Block) {
	if r.kind == '}' {
		r.fail("a function needs at least one block")
	}
	for fresh := entry; r.kind != '}'; fresh = ir.NoBlock {
		if r.isWord("uselistorder") && fresh == ir.NoBlock {
			r.skipUseListOrder()
			continue
		}
		r.defineBlock(fresh)
		for !r.statement() {
		}
	}
}

// numberLocal gives an empty name the next number, and checks the order of explicit ones.
func (r *bodyReader) numberLocal(n name, pos int) name {
	if n.isEmpty() {
		n = numberedName(r.nextNumber)
	}
	if n.numbered {
		if n.number < r.nextNumber {
			r.failAt(pos, "numbered values and labels must be in order; the next is %%%d or above", r.nextNumber)
		}
		r.nextNumber = n.number + 1
	}
	return n
}

// defineBlock reads a label, if there is one, and starts its block, which is entry if that is given.
func (r *bodyReader) defineBlock(entry ir.Block) {
	n, pos := name{}, r.pos
	if r.kind == tokLabel {
		n = r.name()
		r.next()
	}
	n = r.numberLocal(n, pos)
	slot := r.locals.at(n)
	switch {
	case slot.value != ir.NoValue:
		r.failAt(pos, "%%%s is a value, so it cannot also be a label", n)
	case entry != ir.NoBlock:
		slot.block = entry
	case slot.block == ir.NoBlock:
		slot.block = r.f.NewBlock()
	case r.f.Block(slot.block).First != ir.NoValue:
		r.failAt(pos, "the label %%%s is defined twice", n)
	}
	if entry == ir.NoBlock {
		r.b.StartBlock(slot.block)
	}
	r.f.Block(slot.block).Name = n.text
}

func (r *bodyReader) defineValue(n name, pos int, v ir.Value) {
	n = r.numberLocal(n, pos)
	slot := r.locals.at(n)
	if *slot != (local{}) {
		r.resolveForward(n, pos, *slot, v)
	}
	slot.value = v
	if r.unit.KeepText {
		r.f.SetName(v, n.text)
	}
}

func (r *bodyReader) resolveForward(n name, pos int, old local, v ir.Value) {
	f := r.f
	switch {
	case old.block != ir.NoBlock:
		r.failAt(pos, "%%%s is a label, so it cannot also be a value", n)
	case f.Op(old.value) != ir.OpInvalid:
		r.failAt(pos, "%%%s is defined twice", n)
	case f.Type(old.value) != f.Type(v):
		r.failAt(pos, "%%%s has type %s, but was used earlier as %s", n, r.show(f.Type(v)), r.show(f.Type(old.value)))
	}
	r.b.Resolve(old.value, v)
}

// checkForwardUses reports the first use of a name that was never defined.
func (r *bodyReader) checkForwardUses() {
	f := r.f
	for _, use := range r.forward {
		if use.block != ir.NoBlock && f.Block(use.block).First == ir.NoValue {
			r.seek(use.pos)
			r.fail("the label %s is not defined", excerpt(r.spelling()))
		}
		if use.value != ir.NoValue && !r.b.IsResolved(use.value) {
			r.seek(use.pos)
			r.fail("%s is not defined", excerpt(r.spelling()))
		}
	}
}

// value reads an operand of type t.
func (r *bodyReader) value(t ir.Type) ir.Value {
	if r.kind != tokLocal {
		return r.constant(t)
	}
	slot := r.locals.at(r.name())
	if slot.value == ir.NoValue {
		if slot.block != ir.NoBlock || !build.HasValues(r.unit.Module, t) {
			r.fail("%s is not a value of type %s", excerpt(r.spelling()), r.show(t))
		}
		slot.value = r.f.Reserve(t)
		r.forward = append(r.forward, forwardUse{*slot, r.pos})
	} else if got := r.f.Type(slot.value); got != t {
		r.fail("%s has type %s, but is used as %s", excerpt(r.spelling()), r.show(got), r.show(t))
	}
	r.next()
	return slot.value
}

func (r *bodyReader) typedValue() ir.Value { return r.value(r.typ()) }

// nextValue reads a comma, a type and an operand.
func (r *bodyReader) nextValue() ir.Value {
	r.expect(',')
	return r.value(r.typ())
}

// block reads the name of a block.
func (r *bodyReader) block() ir.Block {
	if r.kind != tokLocal {
		r.expected("a label")
	}
	slot := r.locals.at(r.name())
	if slot.block == ir.NoBlock {
		if slot.value != ir.NoValue {
			r.fail("%s is a value, not a label", excerpt(r.spelling()))
		}
		slot.block = r.f.NewBlock()
		r.forward = append(r.forward, forwardUse{*slot, r.pos})
	}
	r.next()
	return slot.block
}

// successor reads label %name and adds an edge to it.
func (r *bodyReader) successor() {
	r.expectWord("label")
	r.f.AddEdge(r.b.At, r.block())
}

// statement reads an instruction or a debug record, and reports whether it ends the block.
func (r *bodyReader) statement() bool {
	n, namePos := name{}, r.pos
	switch r.kind {
	case tokRecord:
		r.debugRecord()
		return false
	case tokLocal:
		n = r.name()
		r.next()
		r.expect('=')
	case '}', tokLabel:
		r.fail("the block before this lacks a terminator, such as 'ret' or 'br'")
	}
	op := opcode(r.word())
	if op == ir.OpInvalid {
		r.expected("an instruction")
	}
	r.b.StartInstr(r.here())
	v := r.instruction(op)
	r.attachments(v)
	if r.f.Type(v) != ir.Void {
		r.defineValue(n, namePos, v)
	} else if !n.isEmpty() {
		r.failAt(namePos, "this instruction has no result to name")
	}
	return op.IsTerminator()
}

// option moves past a comma, unless metadata follows it, and reports whether it did.
func (r *bodyReader) option() bool {
	if r.kind != ',' {
		return false
	}
	if r.at(r.end) == ' ' && r.at(r.end+1) == '!' {
		return false
	}
	comma := r.pos
	r.next()
	if r.kind == tokMetaName {
		r.seek(comma)
		return false
	}
	return true
}

func (r *bodyReader) attachments(v ir.Value) {
	for r.accept(',') {
		if r.kind != tokMetaName {
			r.expected("metadata, such as !dbg")
		}
		kind := unescape(r.text)
		r.next()
		if node := r.nodeReference(); r.b.Matters(kind) {
			r.b.Attach(v, kind, node)
		}
	}
}
