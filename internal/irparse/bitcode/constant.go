package bitcode

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// The records of a block of constants.
const (
	setTypeRecord        = 1
	nullConstant         = 2
	undefConstant        = 3
	integerConstant      = 4
	wideConstant         = 5
	floatConstant        = 6
	aggregateConstant    = 7
	stringConstant       = 8
	cStringConstant      = 9
	binaryConstant       = 10
	castConstant         = 11
	oldGEPConstant       = 12
	selectConstant       = 13
	extractLaneConstant  = 14
	insertLaneConstant   = 15
	shuffleConstant      = 16
	compareConstant      = 17
	resizingShuffle      = 19
	oldInBoundsGEP       = 20
	blockAddressConstant = 21
	dataConstant         = 22
	olderAsmConstant     = 23
	oldInRangeGEP        = 24
	unaryConstant        = 25
	poisonConstant       = 26
	dsoLocalConstant     = 27
	oldAsmConstant       = 28
	noCFIConstant        = 29
	asmConstant          = 30
	inRangeGEP           = 31
	gepConstant          = 32
	ptrAuthConstant      = 33
	longPtrAuthConstant  = 34
)

// constantTable holds the constants of the module or of one function, as records. They may refer to
// later ones, and most are used by few functions, so each is built only where it is used.
type constantTable struct {
	entries []constant
	pool    []uint64
	texts   []string
}

type constant struct {
	code uint8
	leaf ir.Op // if it is not OpInvalid, the constant is this leaf, and bits is its Aux
	typ  ir.Type
	bits uint64 // else an index into texts for a string, or the start and length of its operands in the pool
}

// operands returns a part of the pool. A cursor that holds it must read no records, which would overwrite it.
func (t *constantTable) operands(entry constant) []uint64 {
	return t.pool[entry.bits>>32:][:uint32(entry.bits)]
}

func (t *constantTable) read(r *Reader, c *cursor) {
	for typ := ir.I32; c.nextRecord(); {
		entry, isNarrow := constant{code: uint8(min(c.code, 255)), typ: typ}, typ.Bits() <= 64
		switch {
		case c.code == setTypeRecord:
			typ = r.valueType(c)
			continue
		case c.code == nullConstant:
			entry.leaf = ir.OpConst
		case c.code == undefConstant:
			entry.leaf = ir.OpUndef
		case c.code == poisonConstant:
			entry.leaf = ir.OpPoison
		case c.code == integerConstant && typ.IsInt() && isNarrow:
			entry.leaf, entry.bits = ir.OpConst, uint64(signed(c.next()))&typ.Mask()
		case c.code == floatConstant && typ.IsFloat() && isNarrow:
			entry.leaf, entry.bits = ir.OpConst, c.next()&typ.Mask()
		case c.code == stringConstant || c.code == cStringConstant:
			if c.code == cStringConstant {
				c.ops = append(c.ops, 0)
			}
			entry.bits, t.texts = uint64(len(t.texts)), append(t.texts, c.text())
		default:
			entry.bits, t.pool = uint64(len(t.pool))<<32|uint64(len(c.ops)), append(ir.WithRoom(t.pool, len(c.ops)), c.ops...)
		}
		t.entries = append(ir.WithRoom(t.entries, 1), entry)
	}
}

// constantMaker builds constants in a function, or in the module's Consts.
type constantMaker struct {
	r     *Reader
	f     *ir.Func
	pos   ir.Pos
	own   *constantTable // the function's, or nil
	first uint64         // the number of the first value in own
	made  []madeConstant // of the module's constants, if they may be shared
	takes bool           // this is the module's pass

	stack  []ir.Value
	depth  int
	height int // the greatest depth that the constant in hand reaches
	// fuel is how many more parts the constants may have, when they are written out in full. Bitcode can
	// share parts, and so can say in a few bytes what has no end of them.
	fuel int
}

type madeConstant struct {
	value         ir.Value
	height, parts int
}

func (r *Reader) newConstantMaker(f *ir.Func) *constantMaker {
	const partsPerByte = 256
	return &constantMaker{r: r, f: f, pos: r.Base, fuel: 1<<22 + partsPerByte*len(r.data)}
}

func (k *constantMaker) fail(message string) {
	panic(ir.Errorf(k.pos, "the bitcode is damaged: %s", message))
}

func (k *constantMaker) spend(parts int) {
	if k.fuel -= parts; k.fuel < 0 {
		panic(ir.Errorf(k.pos, "these constants repeat their parts more often than a file of this size may"))
	}
}

// find returns the table that holds the constant with a number, or nil, and its index there.
func (k *constantMaker) find(id uint64) (*constantTable, uint64) {
	if index := id - uint64(len(k.r.symbols)); index < uint64(len(k.r.constants.entries)) {
		return &k.r.constants, index
	}
	if k.own != nil && id-k.first < uint64(len(k.own.entries)) {
		return k.own, id - k.first
	}
	return nil, 0
}

// value builds the global or constant with a number.
func (k *constantMaker) value(id uint64) ir.Value {
	k.spend(1)
	if id < uint64(len(k.r.symbols)) {
		return k.f.GlobalAddr(k.r.symbols[id].Global)
	}
	table, index := k.find(id)
	if table == nil {
		k.fail("a constant refers to a value that is not one")
	}
	entry := table.entries[index]
	if entry.leaf != ir.OpInvalid {
		return k.f.Leaf(entry.leaf, entry.typ, entry.bits)
	}
	if k.made == nil {
		return k.nested(table, entry)
	}
	made := &k.made[index]
	if made.value == ir.NoValue {
		fuel, height := k.fuel, k.height
		k.height = k.depth
		made.value = k.nested(table, entry)
		made.height, made.parts, k.height = k.height-k.depth, fuel-k.fuel, max(k.height, height)
	} else {
		k.reach(k.depth + made.height)
		k.spend(made.parts)
	}
	return made.value
}

func (k *constantMaker) reach(depth int) {
	k.height = max(k.height, depth)
	if depth > build.MaxNesting {
		panic(ir.Errorf(k.pos, "a constant holds itself, or is nested more than %d levels deep", build.MaxNesting))
	}
}

func (k *constantMaker) nested(table *constantTable, entry constant) (v ir.Value) {
	k.depth++
	k.reach(k.depth)
	if entry.code == stringConstant || entry.code == cStringConstant {
		text := table.texts[entry.bits]
		k.spend(len(text) / 8)
		v = build.CheckedBytes(k.f, entry.typ, text, k.pos)
	} else {
		c := cursor{pos: k.pos, code: uint64(entry.code), ops: table.operands(entry)}
		v = k.compound(&c, entry.typ)
	}
	k.depth--
	if k.f.Type(v) != entry.typ {
		k.fail("a constant does not have its stated type")
	}
	return v
}

func (k *constantMaker) compound(c *cursor, t ir.Type) ir.Value {
	f := k.f
	switch c.code {
	case integerConstant, wideConstant, floatConstant:
		return k.wideNumber(c, t)
	case aggregateConstant:
		base := len(k.stack)
		for _, id := range c.ops {
			member := k.value(id)
			k.stack = append(k.stack, member)
		}
		return build.CheckedAggregate(f, t, k.pop(base), k.pos)
	case dataConstant:
		return k.data(c, t)
	case blockAddressConstant:
		g, index := k.r.takenBlock(c, k.takes)
		return build.BlockAddress(f, g, index)
	case asmConstant, oldAsmConstant, olderAsmConstant:
		k.fail("inline assembly is used as a value")
	}
	return k.expression(c, t)
}

// pop takes what is above base off the stack. The result is good until the next push.
func (k *constantMaker) pop(base int) []ir.Value {
	list := k.stack[base:]
	k.stack = k.stack[:base]
	return list
}

func (k *constantMaker) wideNumber(c *cursor, t ir.Type) ir.Value {
	k.spend(t.Bits() / 64)
	switch {
	case c.code == integerConstant && t.IsInt() && k.r.wordsAreUnsigned():
		return k.f.WideConst(t, []uint64{uint64(signed(c.next()))})
	case c.code == integerConstant && t.IsInt():
		return k.f.SignedConst(t, signed(c.next()))
	case c.code == wideConstant && t.IsInt():
		k.spend(len(c.ops))
		words := make([]uint64, len(c.ops))
		for i, word := range c.ops {
			words[i] = uint64(signed(word))
		}
		return k.f.WideConst(t, words)
	case c.code != floatConstant || !t.IsFloat():
		k.fail("a number has the wrong type")
	}
	first, second := c.next(), c.next()
	if t.Elem() == ir.FP80 { // the top 64 bits come first
		first, second = first<<16|second&0xffff, first>>48
	}
	return k.f.WideConst(t, []uint64{first, second})
}

// wordsAreUnsigned reports whether a wide integer that is written as one word has zeros above it. LLVM writes
// none so, and extends the sign from release 22 on. Zig does write them, for the earlier LLVM that it ships with.
func (r *Reader) wordsAreUnsigned() bool {
	return strings.HasPrefix(r.producer, "zig ") && r.producer < "zig 0.17"
}

// data builds an array or vector of numbers.
func (k *constantMaker) data(c *cursor, t ir.Type) ir.Value {
	elem := t.Elem()
	if array := build.Composite(k.f.Module, t, ir.FormArray); array != nil {
		elem = array.Elem
	}
	if elem.Bits() == 0 || elem.Bits() > 64 || elem.IsVector() {
		k.fail("a list of numbers has the wrong type")
	}
	k.spend(len(c.ops))
	if elem == ir.I8 && !t.IsVector() {
		return build.CheckedBytes(k.f, t, c.text(), k.pos)
	}
	base := len(k.stack)
	k.stack = ir.WithRoom(k.stack, len(c.ops))
	for _, bits := range c.ops {
		k.stack = append(k.stack, k.f.Const(elem, bits))
	}
	return build.CheckedAggregate(k.f, t, k.pop(base), k.pos)
}

// expression builds an operation on constants, which may be one that LLVM has since dropped.
func (k *constantMaker) expression(c *cursor, t ir.Type) ir.Value {
	base, op, aux, flags := len(k.stack), ir.OpInvalid, uint64(0), ir.Flags(0)
	operands := func(layout string) { // v stands for a value, and t for a type that the value repeats
		for _, letter := range []byte(layout) {
			if id := c.next(); letter == 'v' {
				v := k.value(id)
				k.stack = append(k.stack, v)
			}
		}
	}
	switch c.code {
	case binaryConstant:
		op = c.binaryOp(c.next(), t)
		operands("vv")
		flags = decodeFlags(op, c.optional())
	case unaryConstant:
		op = ir.OpFNeg
		operands("tv")
	case castConstant:
		op = pick(c, casts[:], c.next(), "cast")
		operands("tv")
	case selectConstant:
		op = ir.OpSelect
		operands("vvv")
	case extractLaneConstant:
		op = ir.OpExtractElement
		operands("tvtv")
	case insertLaneConstant:
		op = ir.OpInsertElement
		operands("vvtv")
	case shuffleConstant, resizingShuffle:
		if c.left() > 3 {
			operands("t")
		}
		operands("vvv")
		args := k.pop(base)
		return build.ShuffleExpression(k.f, args[0], args[1], args[2], k.pos)
	case compareConstant:
		operands("tvv")
		op, aux = c.comparison(c.next())
	case dsoLocalConstant:
		op = ir.OpDSOLocalEquivalent
		operands("tv")
	case noCFIConstant:
		op = ir.OpNoCFI
		operands("tv")
	case ptrAuthConstant, longPtrAuthConstant:
		op = ir.OpPtrAuth
		operands(strings.Repeat("v", max(c.left(), 2)))
		for len(k.stack) > base+2 && k.f.IsZero(k.stack[len(k.stack)-1]) {
			k.pop(len(k.stack) - 1) // the text leaves out the defaults
		}
	case gepConstant, inRangeGEP, oldGEPConstant, oldInBoundsGEP, oldInRangeGEP:
		op, aux, flags = ir.OpGEP, uint64(k.r.valueType(c)), c.constantGEPFlags()
		operands(strings.Repeat("tv", max(c.left()/2, 1)))
	default:
		k.r.unknown(c, "the kind of constant", c.code)
	}
	args := k.pop(base)
	if !op.IsCast() {
		t = build.ResultType(k.f, op, aux, args, k.pos)
	}
	return build.Expression(k.f, op, t, aux, flags, args...)
}

func (c *cursor) constantGEPFlags() ir.Flags {
	switch c.code {
	case oldGEPConstant:
		return 0
	case oldInBoundsGEP:
		return decodeFlags(ir.OpGEP, 1)
	case oldInRangeGEP:
		return decodeFlags(ir.OpGEP, c.next()&1)
	}
	flags := decodeFlags(ir.OpGEP, c.next())
	if c.code == inRangeGEP { // a promise that nothing here relies on
		c.rangeEnds(build.IntType(c.next(), c.pos))
	}
	return flags
}

// inlineAsm decodes a constant that is inline assembly, and reports whether it is.
func (t *constantTable) inlineAsm(entry constant, pos ir.Pos) (asm ir.InlineAsm, ok bool) {
	if entry.code != asmConstant && entry.code != oldAsmConstant && entry.code != olderAsmConstant {
		return asm, false
	}
	c := cursor{pos: pos, code: uint64(entry.code), ops: t.operands(entry)}
	if entry.code == asmConstant {
		c.next() // its type, which the call repeats
	}
	bits := c.next()
	asm.SideEffect, asm.AlignStack, asm.IntelDialect, asm.Unwind = bits&1 != 0, bits&2 != 0, bits&4 != 0, bits&8 != 0
	asm.Template = string(appendBytes(nil, c.take(c.next())))
	asm.Constraints = string(appendBytes(nil, c.take(c.next())))
	return asm, true
}
