package assemble

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

func (p *Parser) dataDirective(name string) bool {
	var item func()
	switch name {
	case ".byte", ".1byte", ".dc.b":
		item = func() { p.datum(1) }
	case ".short", ".hword", ".value", ".2byte", ".dc.w":
		item = func() { p.datum(2) }
	case ".long", ".int", ".4byte", ".dc.l":
		item = func() { p.datum(4) }
	case ".quad", ".xword", ".dword", ".8byte", ".dc.a":
		item = func() { p.datum(8) }
	case ".word":
		if p.Scope.Arch == triple.X86_64 {
			return p.dataDirective(".short")
		}
		return p.dataDirective(".long")
	case ".octa":
		item = p.octa
	case ".float", ".single":
		item = func() { p.Out.Bits(uint64(math.Float32bits(float32(p.float(32)))), 4) }
	case ".double":
		item = func() { p.Out.Bits(math.Float64bits(p.Float()), 8) }
	case ".ascii", ".asciz", ".string":
		item = func() {
			text := p.text()
			for name == ".ascii" && p.Token.Kind == String {
				text += p.text()
			}
			p.Out.Bytes(text, name != ".ascii")
		}
	case ".uleb128", ".sleb128":
		item = func() { p.Out.LEB(p.Expr(), name == ".sleb128") }
	default:
		return false
	}
	p.each(item)
	return true
}

func (p *Parser) datum(size int) {
	value := p.Expr()
	if value.IsNumber() && size < 8 && value.Offset>>(8*size) != 0 && value.Offset>>(8*size-1) != -1 {
		p.Errorf("%d does not fit %d bits", value.Offset, 8*size)
	}
	p.Out.Data(value, mc.DataOfSize(size))
}

func (p *Parser) octa() {
	x, ok := new(big.Int).SetString(p.Token.Text, 0)
	if !ok || x.BitLen() > 128 {
		p.Expected("an integer of at most 128 bits")
	}
	p.Next()
	image := x.FillBytes(make([]byte, 16))
	p.Out.Bits(binary.BigEndian.Uint64(image[8:]), 8)
	p.Out.Bits(binary.BigEndian.Uint64(image), 8)
}

func (p *Parser) paddingDirective(name string) bool {
	switch name {
	case ".zero", ".space", ".skip":
		p.fill(max(p.Number(), 0))
	case ".fill":
		p.repeatValue()
	case ".org":
		p.origin()
	case ".p2align":
		p.align(false)
	case ".balign":
		p.align(true)
	case ".align":
		p.align(p.Scope.Arch == triple.X86_64 && p.Scope.Format != mc.MachO)
	default:
		return false
	}
	return true
}

// fill reads the byte, if one is given, of which count are wanted.
func (p *Parser) fill(count int64) {
	var value byte
	if p.Accept(",") {
		value = byte(p.Number())
	}
	if value != 0 {
		p.spend(count)
	} else if count > ir.MaxObjectSize {
		p.Errorf("%d bytes are too many", count)
	}
	p.Out.Fill(uint64(count), value)
}

func (p *Parser) repeatValue() {
	count, size, value := max(p.within(math.MinInt64, math.MaxUint32), 0), int64(1), int64(0)
	if p.Accept(",") {
		size = p.within(0, 8)
	}
	if p.Accept(",") {
		value = p.Number()
	}
	if value == 0 {
		p.Out.Fill(uint64(count*size), 0)
		return
	}
	p.spend(count * size)
	image := binary.LittleEndian.AppendUint64(nil, uint64(uint32(value))) // only four bytes of the value count
	p.Out.Bytes(strings.Repeat(string(image[:size]), int(count)), false)
}

// origin pads up to a place that is given from a label.
func (p *Parser) origin() {
	place := p.Expr()
	distance := p.Known(p.Apply("-", place, mc.At(p.Here())))
	if distance < 0 {
		p.Errorf("the place lies %d bytes back", -distance)
	}
	p.fill(distance)
}

// alignment reads an alignment in bytes, or else its logarithm.
func (p *Parser) alignment(inBytes bool) ir.Align {
	const most = 31
	if !inBytes {
		return ir.Align(p.within(0, most))
	}
	bytes := p.within(0, 1<<most)
	if bytes&(bytes-1) != 0 {
		p.Errorf("an alignment must be a power of two")
	}
	return ir.AlignOfBytes(uint64(bytes))
}

func (p *Parser) align(inBytes bool) {
	a := mc.Alignment{To: p.alignment(inBytes)}
	if p.Accept(",") && p.Token.Text != "," && !p.AtEnd() {
		a.Filled, a.Fill = true, byte(p.Number())
	}
	if p.Accept(",") {
		a.MaxSkip = uint32(p.within(0, math.MaxUint32))
	}
	p.Out.Align(a)
}

// literal is a constant that an instruction loads from a pool.
type literal struct {
	label mc.Symbol
	value mc.Expr
	size  int
}

// Literal returns the label of a constant of 4 or 8 bytes, as in ldr x0, =value. It goes where
// [Parser.FlushLiterals] is next called, or else at the end of the piece.
func (p *Parser) Literal(value mc.Expr, size int) mc.Symbol {
	p.literals = append(p.literals, literal{p.newLabel(), value, size})
	return p.literals[len(p.literals)-1].label
}

// FlushLiterals writes the constants that wait for a place, as .ltorg asks.
func (p *Parser) FlushLiterals() {
	if len(p.literals) > 0 && p.Scope.Format == mc.MachO {
		p.Out.Note(mc.Note{Kind: mc.BeginData})
		defer p.Out.Note(mc.Note{Kind: mc.EndData})
	}
	for _, l := range p.literals {
		p.Out.Align(mc.Alignment{To: ir.AlignOfBytes(uint64(l.size)), Filled: true})
		p.Out.Define(l.label)
		p.Out.Data(l.value, mc.DataOfSize(l.size))
	}
	p.literals = nil
}
