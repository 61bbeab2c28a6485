package text

import (
	"math"
	"math/big"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
	"github.com/gollc/gollc/internal/ir/di"
)

// specialisedNode reads !DIKind(...), appending its fields to buf.
func (p *parser) specialisedNode(buf []ir.MDField) ir.MDNode {
	kind, ok := di.KindNamed(p.text)
	if !ok {
		p.fail("there is no kind of metadata called !%s", p.text)
	}
	pos := p.pos
	p.next()
	p.expect('(')
	if kind == di.KindExpression {
		return ir.MDNode{Kind: kind, Fields: p.expressionSteps(buf)}
	}
	fields := p.namedFields(kind, buf[len(buf):], pos)
	if kind == di.KindSubprogram {
		fields = build.UpgradeSubprogram(fields)
	}
	return ir.MDNode{Kind: kind, Fields: append(buf, fields...)}
}

func (p *parser) expressionSteps(steps []ir.MDField) []ir.MDField {
	for count := 0; p.more(count, ')'); count++ {
		class := di.Operations
		if strings.HasPrefix(p.word(), "DW_ATE_") {
			class = di.Encodings
		}
		steps = append(steps, ir.MDField{Kind: ir.MDInt, Int: p.namedNumber(class)})
	}
	return steps
}

func (p *parser) namedFields(kind di.Kind, fields []ir.MDField, pos int) []ir.MDField {
	specs, next, given := kind.Fields(), 0, uint32(0)
	var wide *big.Int // its form depends on isUnsigned, which comes later
	for count := 0; p.more(count, ')'); count++ {
		next = p.fieldIndex(kind, next)
		if given>>next&1 != 0 {
			p.fail("the field %s is given twice", p.text)
		}
		given |= 1 << next
		switch spec := specs[next]; {
		case p.accept(tokLabel) && spec.Label == di.Operands:
			start := len(fields)
			for fields = p.tuple(fields); start < len(fields); start++ {
				fields[start].Label = di.Operands
			}
		case kind == di.KindEnumerator && spec.Class == di.Big && p.kind == tokInt && p.number > math.MaxInt64:
			wide = p.bigNumber()
		default:
			fields = build.AppendField(fields, spec, p.fieldValue(spec.Class))
		}
		next++
	}
	for i, spec := range specs {
		switch {
		case spec.Rules&di.Required == 0 && spec.Default == 0 || given>>i&1 != 0:
		case spec.Default != 0:
			fields = build.AppendField(fields, spec, ir.MDField{Kind: ir.MDInt, Int: int64(spec.Default)})
		case p.unit.KeepText && kind != di.KindLabel: // LLVM prints labels that lack them
			p.failAt(pos, "!%s needs the field %s", kind, spec.Label)
		}
	}
	if wide != nil {
		signed := ir.MDNode{Fields: fields}.Field(di.IsUnsigned).Int == 0
		fields = build.AppendField(fields, di.Field{Label: di.Value, Class: di.Big}, build.BigField(wide, signed))
	}
	return fields
}

// fieldIndex finds the current label among the fields of a kind, starting at the likeliest.
func (p *parser) fieldIndex(kind di.Kind, i int) int {
	if p.kind != tokLabel {
		p.expected("the name of a field")
	}
	specs := kind.Fields()
	for range specs {
		if i == len(specs) {
			i = 0
		}
		if specs[i].Label.String() == p.text {
			return i
		}
		i++
	}
	p.fail("!%s has no field called %s", kind, excerpt(p.text))
	return 0
}

func (p *parser) fieldValue(class di.Class) ir.MDField {
	switch {
	case class == di.Ref, (class == di.Extent || class == di.Bound) && p.kind != tokInt:
		return p.metadataOperand()
	case class == di.String:
		return ir.MDField{Kind: ir.MDString, Text: p.stringLiteral()}
	case class == di.Big && p.kind == tokInt && p.number > math.MaxInt64:
		return build.BigField(p.bigNumber(), true)
	case class == di.Bool:
		if p.acceptWord("true") {
			return ir.MDField{Kind: ir.MDInt, Int: 1}
		}
		p.expectWord("false")
		return ir.MDField{}
	}
	n := p.namedNumber(class)
	for class >= di.FlagSet && p.accept('|') {
		n |= p.namedNumber(class)
	}
	return ir.MDField{Kind: ir.MDInt, Int: n}
}

// namedNumber reads a number, or an enumerator of the class.
func (p *parser) namedNumber(class di.Class) (n int64) {
	switch ok := false; {
	case p.kind == tokInt:
		n = p.int64()
	case class < di.Tags:
		p.expected("a number")
	default:
		if n, ok = class.Value(p.word()); !ok {
			p.expected("a number, or a name such as " + string(class.Append(nil, 1)))
		}
	}
	p.next()
	return n
}

func (p *parser) bigNumber() *big.Int {
	const longest = 10000
	n, ok := new(big.Int), false
	if text := p.spelling(); len(text) <= longest {
		n, ok = n.SetString(text, 10)
	}
	if !ok {
		p.fail("a number in metadata can have at most %d digits", longest)
	}
	p.next()
	return n
}

// tidyLocation reads the DILocation at pos without the lexer, if it is written as LLVM writes the usual ones.
func (r *Reader) tidyLocation(pos int) (l ir.Location, ok bool) {
	rest := strings.TrimPrefix(r.src[pos:], "distinct ")
	number := func(prefix string) (n uint32, ok bool) {
		if rest, ok = strings.CutPrefix(rest, prefix); ok {
			wide, end := digits(rest, 0)
			n, rest = uint32(wide), rest[end:]
			ok = end > 0 && wide < math.MaxUint32
		}
		return n, ok
	}
	if l.Line, ok = number("!DILocation(line: "); !ok {
		return l, false
	}
	l.Column, _ = number(", column: ")
	scope, ok := number(", scope: !")
	l.Scope = r.metadata.get(numberedName(scope))
	if call, inlined := number(", inlinedAt: !"); inlined {
		l.InlinedAt = r.metadata.get(numberedName(call))
		ok = ok && l.InlinedAt != 0
	}
	return l, ok && l.Scope != 0 && (strings.HasPrefix(rest, ")") || strings.HasPrefix(rest, ", atomGroup: "))
}
