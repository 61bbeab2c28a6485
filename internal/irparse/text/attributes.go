package text

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/di"
)

// attributes reads attributes up to the first thing that is not one. The result is good until the next call.
func (p *parser) attributes() []build.Attribute {
	for p.attrList = p.attrList[:0]; ; {
		switch p.kind {
		case tokWord:
			row := p.unit.index.Named(p.text)
			if row == nil {
				return p.attrList
			}
			p.attrList = append(p.attrList, build.Attribute{Attribute: row, Pos: p.here()})
			p.next()
			if row.Form != attr.Bare {
				p.attrOperand(&p.attrList[len(p.attrList)-1])
			}
		case tokString:
			item := build.Attribute{Key: p.stringLiteral()}
			if p.accept('=') {
				item.Value = p.stringLiteral()
			}
			p.attrList = append(p.attrList, item)
		default:
			return p.attrList
		}
	}
}

// paramAttrs reads the attributes of a parameter or result into a, which is empty.
func (p *parser) paramAttrs(a *ir.ParamAttrs, where attr.Place) {
	if list := p.attributes(); len(list) > 0 {
		p.unit.ParamAttrs(a, list, where)
	}
}

func (p *parser) attrOperand(item *build.Attribute) {
	switch {
	case item.Form == attr.WithAlign && p.kind != '(':
		p.accept('=')
		item.Number = p.alignment().Bytes()
		return
	case item.Form == attr.WithUnwind && p.kind != '(':
		item.Number = attr.AsyncTables
		return
	}
	p.expect('(')
	switch item.Form {
	case attr.WithType:
		item.Type = p.typ()
	case attr.WithAlign, attr.WithSize:
		item.Number = p.unsigned("a number of bytes", math.MaxUint64)
	case attr.WithMemory:
		item.Number = p.memoryEffects()
	case attr.WithCaptures:
		item.Number = p.captures()
	case attr.WithFloatClass:
		item.Number = p.floatClasses()
	case attr.WithAllocKind:
		for word := range strings.SplitSeq(p.stringLiteral(), ",") {
			bits, _ := attr.AllocKinds.Bits(word)
			item.Number |= bits
		}
	case attr.WithAllocSize, attr.WithScale:
		first, second := p.unsigned("a number", math.MaxUint32), uint64(attr.NoCount)
		if p.accept(',') {
			second = p.unsigned("a number", math.MaxUint32)
		} else if item.Form == attr.WithScale {
			second = first
		}
		item.Number = first<<32 | second
	case attr.WithUnwind:
		item.Number = p.attrWord(attr.Words{{"sync", attr.SyncTables}, {"async", attr.AsyncTables}})
	case attr.WithRange:
		p.rangeOperand(item)
	case attr.WithRanges:
		item.Value = p.ranges()
	}
	p.expect(')')
}

func (p *parser) attrWord(words attr.Words) uint64 {
	bits, ok := words.Bits(p.word())
	if !ok {
		var names []string
		for _, word := range words {
			names = append(names, word.Name)
		}
		p.expected("one of " + strings.Join(names, ", "))
	}
	p.next()
	return bits
}

// acceptLabel moves past a word and a colon, which may stand apart.
func (p *parser) acceptLabel(word string) bool {
	if p.kind == tokLabel && p.text == word && !p.numbered {
		p.next()
		return true
	}
	if !p.acceptWord(word) {
		return false
	}
	p.expect(':')
	return true
}

func (p *parser) memoryEffects() (effects uint64) {
	for first := true; first || p.accept(','); first = false {
		where := uint64(attr.AnyReads | attr.AnyWrites)
		if i := slices.IndexFunc(attr.Locations[:], func(name string) bool { return name != "" && p.acceptLabel(name) }); i >= 0 {
			where = 3 << (2 * i)
		}
		effects = effects&^where | p.attrWord(attr.Accesses)*attr.AnyReads&where
	}
	return effects
}

func (p *parser) captures() uint64 {
	var other, result uint64
	ofResult := false
	for first := true; first || p.accept(','); first = false {
		if ofResult = ofResult || p.acceptLabel("ret"); ofResult {
			result |= p.attrWord(attr.Components)
		} else {
			other |= p.attrWord(attr.Components)
		}
	}
	if !ofResult {
		result = other
	}
	return other<<4 | result
}

func (p *parser) floatClasses() (classes uint64) {
	if p.kind == tokInt {
		return p.unsigned("a set of classes", attr.FloatClasses[0].Bits)
	}
	for first := true; first || p.kind != ')'; first = false {
		classes |= p.attrWord(attr.FloatClasses)
	}
	return classes
}

func (p *parser) rangeOperand(item *build.Attribute) {
	item.Type = p.typ()
	end := func() (uint64, string) {
		if p.kind != tokInt {
			p.expected("an integer")
		}
		bits := uint64(p.int64())
		if !p.unit.KeepText {
			p.next()
			return bits, ""
		}
		return bits, build.Truncated(p.bigNumber(), item.Type.Bits(), true).String()
	}
	var low, high string
	item.Number, low = end()
	p.expect(',')
	item.High, high = end()
	if p.unit.KeepText {
		item.Value = p.show(item.Type) + " " + low + ", " + high
	}
}

// ranges reads pairs of numbers in brackets, and returns their text if that is kept.
func (p *parser) ranges() string {
	var pairs []string
	for first := true; first || p.accept(','); first = false {
		p.expect('(')
		low := p.namedNumber(di.Signed)
		p.expect(',')
		high := p.namedNumber(di.Signed)
		p.expect(')')
		if p.unit.KeepText {
			pairs = append(pairs, fmt.Sprintf("(%d, %d)", low, high))
		}
	}
	return strings.Join(pairs, ", ")
}

// attrGroup is the attributes that a number stands for.
type attrGroup struct {
	list  []build.Attribute
	attrs *ir.FuncAttrs
}

func (p *parser) atFuncAttr() bool {
	return p.kind == tokString || p.kind == tokWord && p.unit.index.Named(p.text) != nil
}

// funcAttrs reads the attributes of a function or call, and returns nil if there are none. As in
// LLVM, a group that is not defined is empty.
func (p *parser) funcAttrs() *ir.FuncAttrs {
	var all attrGroup
	for {
		var more *attrGroup
		if p.kind == tokGroup {
			more = p.unit.groups.get(p.name())
			p.next()
		} else if p.atFuncAttr() {
			more = &attrGroup{list: slices.Clone(p.attributes())}
		} else {
			break
		}
		switch {
		case more == nil || more.attrs != nil && more.attrs == all.attrs:
		case all.list == nil:
			all = attrGroup{slices.Clip(more.list), more.attrs}
		default:
			all = attrGroup{list: append(all.list, more.list...)}
			if len(all.list) > maxAttributes {
				p.fail("a function or call can have at most %d attributes", maxAttributes)
			}
		}
	}
	if all.attrs == nil && all.list != nil {
		return p.unit.FuncAttrs(all.list)
	}
	return all.attrs
}

const maxAttributes = 1 << 12

// attributeGroup reads attributes #n = { ... }.
func (p *moduleParser) attributeGroup() {
	p.next()
	if p.kind != tokGroup {
		p.expected("the number of a group, such as #0")
	}
	n := p.name()
	p.next()
	p.expect('=')
	p.expect('{')
	if !p.atFuncAttr() {
		p.expected("an attribute")
	}
	var list []build.Attribute
	if earlier := p.unit.groups.get(n); earlier != nil {
		list = earlier.list
	}
	if list = append(list, p.attributes()...); len(list) > maxAttributes {
		p.fail("a group can have at most %d attributes", maxAttributes)
	}
	*p.unit.groups.at(n) = &attrGroup{list, p.unit.FuncAttrs(list)}
	if !p.accept('}') {
		p.expected("an attribute or '}'")
	}
}
