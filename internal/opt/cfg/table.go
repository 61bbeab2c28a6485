package cfg

import (
	"math/bits"
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// Limits on turning a switch into tables.
const (
	minTableCases   = 3
	maxTableEntries = 1024
	minTableDensity = 40 // percent
	maxTables       = 4
)

// switchToTable replaces a switch whose cases only choose constants with lookups of those.
func (p *Pass) switchToTable(b ir.Block) bool {
	last, succs := p.Terminator(b), p.Block(b).Succs
	if len(succs) <= minTableCases || p.Type(p.Arg(last, 0)).Bits() > 64 {
		return false
	}
	join, cases := p.pastEmpty(succs[1]).Block, p.caseRange(last)
	if cases.Span() >= maxTableEntries || join == b || slices.ContainsFunc(succs[2:], func(e ir.Edge) bool { return p.pastEmpty(e).Block != join }) {
		return false
	}
	hasHoles, isTotal := cases.Span() >= uint64(len(succs)-1), p.isDoomed(succs[0].Block)
	if hasHoles && !isTotal && p.pastEmpty(succs[0]).Block != join {
		return false
	}
	count := 0
	for phi := range p.Phis(join) {
		if count++; count > maxTables || p.formOf(p.entries(b, phi, cases), len(succs)-1) == noTable {
			return false
		}
	}
	if count == 0 || !p.Control.Allow(switchToTable, p.Func, last) {
		return false
	}

	builder := p.BuilderBefore(last)
	index, inRange := p.indexOf(&builder, p.Arg(last, 0), cases)
	lookup := ir.Builder{Func: p.Func, At: p.AppendBlock(), Origin: builder.Origin}
	for phi := range p.Phis(join) {
		p.AppendArg(phi, p.lookUp(&lookup, p.entries(b, phi, cases), len(succs)-1, index))
	}
	lookup.Jump(join)
	p.AddEdge(b, lookup.At)
	p.branchInstead(b, inRange, len(succs), 0)
	p.Block(b).Succs[0].Weight, p.Block(b).Succs[1].Weight = 0, 0
	return true
}

// entries lists what a phi gets for each value in the range of b's cases, with NoValue where that is undefined.
func (p *Pass) entries(b ir.Block, phi ir.Value, cases analysis.Range) []ir.Value {
	succs, last := p.Block(b).Succs, p.Terminator(b)
	p.args = ir.Cleared(p.args, int(cases.Span())+1)
	if !p.isDoomed(succs[0].Block) && len(succs)-1 < len(p.args) {
		for i := range p.args {
			p.args[i] = p.Arg(phi, int(p.pastEmpty(succs[0]).Index))
		}
	}
	first, _ := cases.Ends()
	for i, c := range p.Args(last)[1:] {
		p.args[(p.Node(c).Aux-first)&p.Type(c).Mask()] = p.Arg(phi, int(p.pastEmpty(succs[1+i]).Index))
	}
	return p.args
}

type tableForm uint8

const (
	noTable tableForm = iota
	sameEverywhere
	linear   // first + index * step
	inWord   // a field of one 64-bit constant
	inMemory // an element of a constant array
)

// formOf chooses how to look up entries, whose first and last are defined.
func (p *Pass) formOf(entries []ir.Value, cases int) tableForm {
	all := func(holds func(i int, v ir.Value) bool) bool {
		for i, v := range entries {
			if v != ir.NoValue && !holds(i, v) {
				return false
			}
		}
		return true
	}
	t := p.Type(entries[0])
	switch {
	case all(func(_ int, v ir.Value) bool { return v == entries[0] }):
		return sameEverywhere
	case !fitsRegister(t) || !t.IsInt() || !all(func(_ int, v ir.Value) bool { return p.Op(v) == ir.OpConst }):
		return noTable
	case entries[1] != ir.NoValue && all(func(i int, v ir.Value) bool {
		first := p.Node(entries[0]).Aux
		return p.Node(v).Aux == (first+uint64(i)*(p.Node(entries[1]).Aux-first))&t.Mask()
	}):
		return linear
	case p.fieldBits(entries)*len(entries) <= 64:
		return inWord
	}
	_ = cases
	return noTable
}

// fieldBits returns a power of two of bits that holds each of some integers.
func (p *Pass) fieldBits(entries []ir.Value) int {
	var all uint64
	for _, v := range entries {
		all |= p.Node(v).Aux
	}
	return int(ir.AlignOfBytes(uint64(bits.Len64(all))).Bytes())
}

func (p *Pass) lookUp(b *ir.Builder, entries []ir.Value, cases int, index ir.Value) ir.Value {
	t := p.Type(entries[0])
	switch p.formOf(entries, cases) {
	case sameEverywhere:
		return entries[0]
	case linear:
		step := edit.Apply(b, ir.OpSub, entries[1], entries[0])
		return b.Apply(ir.OpAdd, b.Apply(ir.OpMul, b.Resize(ir.OpZExt, index, t), step), entries[0])
	}
	width, word := p.fieldBits(entries), uint64(0)
	for i, v := range entries {
		word |= p.Node(v).Aux << (i * width)
	}
	amount := b.Apply(ir.OpMul, b.Resize(ir.OpZExt, index, ir.I64), p.Const(ir.I64, uint64(width)))
	field := b.Apply(ir.OpAnd, b.Apply(ir.OpLShr, p.Const(ir.I64, word), amount), p.Const(ir.I64, ir.LowBits(width)))
	return b.Resize(ir.OpZExt, field, t)
}
