package irparse

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
)

// paramAttrs reads the attributes of a parameter or result into a, which is empty.
func (p *parser) paramAttrs(a *ir.ParamAttrs, where place) {
	for p.kind == tokWord || p.kind == tokString {
		var text string
		if p.kind == tokString {
			key, value := p.stringAttr()
			if key == "nvvm.grid_constant" {
				a.Attr |= ir.AttrGridConstant
			}
			if p.unit.keepText {
				text = spellStringAttr(key, value)
			}
		} else {
			spec := attrNamed(p.text)
			if spec.places == 0 {
				return
			}
			text = p.attribute(spec, where, a, nil)
		}
		if p.unit.keepText {
			a.Text = joinWords(a.Text, text)
		}
	}
}

func joinWords(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + " " + b
}

func (p *parser) stringAttr() (key, value string) {
	key = p.stringLiteral()
	if p.accept('=') {
		value = p.stringLiteral()
	}
	return key, value
}

func spellStringAttr(key, value string) string {
	text := printer.AppendString(nil, key)
	if value != "" {
		text = printer.AppendString(append(text, '='), value)
	}
	return string(text)
}

// attribute reads one attribute into a. If the text is kept, it returns the attribute's spelling,
// which for a function is that inside a group. What only a function can promise goes into b.
func (p *parser) attribute(spec attrSpec, where place, a *ir.ParamAttrs, b *ir.Behavior) string {
	word := p.text
	if spec.places&where == 0 {
		p.fail("the attribute %s does not apply to %s", word, where)
	}
	a.Attr |= spec.attr
	a.Hints |= spec.hint
	p.next()
	operand := p.pos
	switch spec.operand {
	case noOperand:
		if word == "nocapture" {
			return "captures(none)"
		}
		if where == onFunction {
			b.Excluded |= excludedBy(word)
		}
		return word
	case alignOperand:
		return p.alignAttr(word, where, a)
	case typeOperand:
		p.expect('(')
		a.Type = p.typ()
		p.expect(')')
		if p.unit.keepText {
			return word + "(" + string(printer.AppendType(nil, p.unit.module, a.Type)) + ")"
		}
		return ""
	case memoryOperand:
		effects := p.memoryEffects()
		a.Attr, b.Excluded = a.Attr|effects.Attr(), b.Excluded|^effects
	case sizeOperand:
		p.expect('(')
		if p.kind == tokInt && p.number == 0 {
			p.fail("%s needs a size other than 0", word)
		}
		size := uint32(min(p.unsigned("a number of bytes", math.MaxUint64), math.MaxUint32))
		p.expect(')')
		if word == "dereferenceable" {
			a.Dereferenceable, a.Hints = size, a.Hints&^ir.HintOrNull
		} else if a.Dereferenceable == 0 {
			a.Dereferenceable, a.Hints = size, a.Hints|ir.HintOrNull
		}
	case capturesOperand:
		p.captures(a)
	case rangeOperand:
		a.Range = p.rangeBounds()
	case allocSizeOperand:
		b.AllocSize = p.allocSize()
	case allocKindOperand:
		a.Hints |= p.allocKind()
	case optionalOperand, otherOperand:
		if p.kind != '(' {
			if word == "dead_on_return" { // with a size, only a part is dead
				a.Hints |= ir.HintDeadOnReturn
			}
			if spec.operand == otherOperand {
				p.expected("'('")
			}
			return word
		}
		p.skipBrackets()
	}
	if !p.unit.keepText {
		return ""
	}
	operands := p.lexerAt(operand)
	return word + operands.respell(p.pos)
}

// respell returns the tokens up to end in LLVM's spacing, without comments.
func (l *lexer) respell(end int) string {
	var text strings.Builder
	for previous := tokenKind('('); l.pos < end; l.next() {
		if previous != '(' && l.kind != '(' && l.kind != ')' && l.kind != ',' || previous == ',' {
			text.WriteByte(' ')
		}
		text.WriteString(l.spelling())
		previous = l.kind
	}
	return text.String()
}

// alignAttr reads the operand of align or alignstack: " n", "(n)" or "=n".
func (p *parser) alignAttr(word string, where place, a *ir.ParamAttrs) string {
	p.accept('=')
	bracketed := p.accept('(')
	align := p.alignment()
	if bracketed {
		p.expect(')')
	}
	if word == "align" {
		a.Align = align
	} else {
		a.StackAlign = align
	}
	if !p.unit.keepText {
		return ""
	}
	bytes := strconv.FormatUint(align.Bytes(), 10)
	switch {
	case where == onFunction && word == "align":
		return "" // it becomes the function's own alignment
	case where == onFunction:
		return word + "=" + bytes
	case word == "align":
		return word + " " + bytes
	}
	return word + "(" + bytes + ")"
}

// funcAttrs reads the attributes of a function or call, and returns nil if there are none. As in
// LLVM, a group that is not defined is empty.
func (p *parser) funcAttrs() *ir.FuncAttrs {
	var attrs *ir.FuncAttrs
	for {
		var more *ir.FuncAttrs
		if p.kind == tokGroup {
			more = p.unit.groups.get(p.name())
			p.next()
		} else if p.atFuncAttr() {
			more = p.literalFuncAttrs()
		} else {
			return attrs
		}
		attrs = mergeAttrs(attrs, more)
	}
}

func (p *parser) atFuncAttr() bool {
	return p.kind == tokString || p.kind == tokWord && attrNamed(p.text).places != 0
}

// literalFuncAttrs reads attributes up to the first thing that is not one.
func (p *parser) literalFuncAttrs() *ir.FuncAttrs {
	var a ir.ParamAttrs
	var words []string
	attrs := &ir.FuncAttrs{}
	for p.atFuncAttr() {
		if p.kind == tokWord {
			words = append(words, p.attribute(attrNamed(p.text), onFunction, &a, &attrs.Behavior))
			continue
		}
		if attrs.Strings == nil {
			attrs.Strings = map[string]string{}
		}
		key, value := p.stringAttr()
		attrs.Strings[key] = value
	}
	attrs.Attr, attrs.Hints, attrs.Align, attrs.StackAlign = a.Attr, a.Hints&^ir.HintWriteOnly, a.Align, a.StackAlign
	if p.unit.keepText {
		for _, key := range slices.Sorted(maps.Keys(attrs.Strings)) {
			words = append(words, spellStringAttr(key, attrs.Strings[key]))
		}
		attrs.Text = strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
	}
	return attrs
}

// mergeAttrs returns the attributes of both, either of which may be nil. The later ones win.
func mergeAttrs(a, b *ir.FuncAttrs) *ir.FuncAttrs {
	switch {
	case a == nil:
		return b
	case b == nil || a == b:
		return a
	}
	both := *a
	both.Attr |= b.Attr
	both.Add(b.Behavior)
	both.Text = joinWords(a.Text, b.Text)
	if b.Has(ir.AttrAlign) {
		both.Align = b.Align
	}
	if b.Has(ir.AttrAlignStack) {
		both.StackAlign = b.StackAlign
	}
	both.Strings = map[string]string{}
	maps.Copy(both.Strings, a.Strings)
	maps.Copy(both.Strings, b.Strings)
	return &both
}

// attributeGroup reads attributes #n = { ... }.
func (p *moduleParser) attributeGroup() {
	if p.next(); p.kind != tokGroup {
		p.expected("the number of a group, such as #0")
	}
	n := p.name()
	p.next()
	p.expect('=')
	p.expect('{')
	if !p.atFuncAttr() {
		p.expected("an attribute")
	}
	attrs := mergeAttrs(p.unit.groups.get(n), p.literalFuncAttrs())
	*p.unit.groups.at(n) = attrs
	if !p.accept('}') {
		p.expected("an attribute or '}'")
	}
}
