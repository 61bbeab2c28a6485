package irparse

import (
	"math"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// memoryEffects reads the operand of memory(...).
func (p *parser) memoryEffects() (effects ir.Effects) {
	p.expect('(')
	for count := 0; count == 0 || p.more(count, ')'); count++ {
		where, access := p.memoryLocation(), ir.Effects(0)
		switch p.word() {
		case "none":
		case "read":
			access = ir.Reads
		case "write":
			access = ir.Writes
		case "readwrite":
			access = ir.Reads | ir.Writes
		default:
			p.expected("none, read, write or readwrite")
		}
		p.next()
		if where != ir.OnHidden { // which stands for several of LLVM's locations
			effects &^= where
		}
		effects |= access & where
	}
	return effects
}

// memoryLocation reads the label before a kind of access. Without one, the access is to any memory.
func (p *parser) memoryLocation() ir.Effects {
	label := p.text
	if !p.accept(tokLabel) {
		if !p.acceptWord("argmem") && !p.acceptWord("inaccessiblemem") && !p.acceptWord("errnomem") {
			return ir.Reads | ir.Writes
		}
		p.expect(':')
	}
	switch label {
	case "argmem":
		return ir.OnArgs
	case "errnomem":
		return ir.OnErrno
	}
	return ir.OnHidden
}

// excludedBy returns the effects that a function's attribute from before LLVM 16 rules out.
func excludedBy(word string) ir.Effects {
	switch word {
	case "writeonly":
		return ir.Reads
	case "argmemonly":
		return ^ir.OnArgs
	case "inaccessiblememonly":
		return ^ir.OnHidden
	case "inaccessiblemem_or_argmemonly":
		return ^(ir.OnArgs | ir.OnHidden)
	}
	return 0
}

// captures reads the operand of captures(...). What is captured only by being returned counts too.
func (p *parser) captures(a *ir.ParamAttrs) {
	attr, hints := ir.AttrNoCapture, ir.HintAddressOnly|ir.HintKeptForReading
	p.expect('(')
	for count := 0; count == 0 || p.more(count, ')'); count++ {
		if !p.accept(tokLabel) && p.acceptWord("ret") {
			p.expect(':')
		}
		switch p.word() {
		case "none":
		case "address", "address_is_null":
			attr = 0
		case "read_provenance":
			attr, hints = 0, hints&^ir.HintAddressOnly
		case "provenance":
			attr, hints = 0, 0
		default:
			p.expected("none, address, address_is_null, provenance or read_provenance")
		}
		p.next()
	}
	if a.Attr |= attr; attr == 0 {
		a.Hints |= hints
	}
}

// rangeBounds reads the operand of range(...).
func (p *parser) rangeBounds() ir.Bounds {
	p.expect('(')
	t := p.typ()
	var ends [2]uint64
	for i, closer := range [...]tokenKind{',', ')'} {
		if p.kind != tokInt {
			p.expected("an integer")
		}
		ends[i] = uint64(p.int64()) & t.Mask()
		p.next()
		p.expect(closer)
	}
	if t.Bits() > 64 {
		return ir.Bounds{}
	}
	return ir.Bounds{Lo: ends[0], Hi: ends[1]}
}

// allocSize reads the operand of allocsize(...).
func (p *parser) allocSize() (positions [2]uint8) {
	p.expect('(')
	first, second := 1+p.unsigned("the position of a parameter", math.MaxUint32), uint64(0)
	if p.accept(',') {
		second = 1 + p.unsigned("the position of a parameter", math.MaxUint32)
	}
	if p.expect(')'); max(first, second) <= math.MaxUint8 {
		positions = [2]uint8{uint8(first), uint8(second)}
	}
	return positions
}

// allocKind reads the operand of allockind(...).
func (p *parser) allocKind() (hints ir.Hint) {
	p.expect('(')
	for kind := range strings.SplitSeq(p.stringLiteral(), ",") {
		switch kind {
		case "alloc":
			hints |= ir.HintAlloc
		case "realloc":
			hints |= ir.HintRealloc
		case "free":
			hints |= ir.HintFree
		case "uninitialized":
			hints |= ir.HintUninitialized
		case "zeroed":
			hints |= ir.HintZeroed
		}
	}
	p.expect(')')
	return hints
}
