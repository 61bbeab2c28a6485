package cfg

import (
	"encoding/binary"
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

// Table is the contents of a constant array: a byte for its element's [ir.Op] and eight for its Aux, for each entry.
type Table struct {
	Elem    ir.Type
	Entries string
}

// Init returns the table as a constant of f.
func (t Table) Init(f *ir.Func) ir.Value {
	var entries []ir.Value
	for entry := range slices.Chunk([]byte(t.Entries), 9) {
		entries = append(entries, f.Leaf(ir.Op(entry[0]), t.Elem, binary.LittleEndian.Uint64(entry[1:])))
	}
	return f.Aggregate(f.Module.Types.Array(uint64(len(entries)), t.Elem), entries)
}

// WantedTables lists the arrays that would stand in for f's switches. Workers cannot add globals, so
// the arrays are made between two phases, and [Pass.Flatten] uses those that it finds in Tables.
func (p *Pass) WantedTables(f *ir.Func) (tables []Table) {
	p.Func = f
	if !f.MayContain(ir.OpSwitch) {
		return nil
	}
	p.prune()
	for _, b := range f.Order {
		if f.Op(f.Terminator(b)) != ir.OpSwitch {
			continue
		}
		join, cases := p.choosesConstants(b)
		for phi := range p.Phis(join) {
			if entries := p.entries(b, phi, cases); p.formOf(entries, b) == inMemory {
				tables = append(tables, p.tableOf(entries))
			}
		}
	}
	return tables
}

// choosesConstants returns the block that all the cases of b's switch go straight on to, or NoBlock.
func (p *Pass) choosesConstants(b ir.Block) (join ir.Block, cases analysis.Range) {
	last, succs := p.Terminator(b), p.Block(b).Succs
	if len(succs) <= minTableCases || p.Type(p.Arg(last, 0)).Bits() > 64 {
		return ir.NoBlock, cases
	}
	join, cases = p.pastEmpty(succs[1]).Block, p.caseRange(last)
	if cases.Span() >= maxTableEntries || join == b || slices.ContainsFunc(succs[2:], func(e ir.Edge) bool { return p.pastEmpty(e).Block != join }) {
		return ir.NoBlock, cases
	}
	hasHoles, count := cases.Span() >= uint64(len(succs)-1), 0
	for range p.Phis(join) {
		count++
	}
	if count == 0 || count > maxTables || hasHoles && !p.isDoomed(succs[0].Block) && p.pastEmpty(succs[0]).Block != join {
		return ir.NoBlock, cases
	}
	return join, cases
}

// switchToTable replaces a switch whose cases only choose constants with lookups of those.
func (p *Pass) switchToTable(b ir.Block) bool {
	last, succs := p.Terminator(b), p.Block(b).Succs
	join, cases := p.choosesConstants(b)
	for phi := range p.Phis(join) {
		entries := p.entries(b, phi, cases)
		if form := p.formOf(entries, b); form == noTable || form == inMemory && p.Tables[p.tableOf(entries)] == nil {
			return false
		}
	}
	if join == ir.NoBlock || !p.Control.Allow(switchToTable, p.Func, last) {
		return false
	}

	p.blurEmptyArms(b)
	builder := p.BuilderBefore(last)
	index, inRange := p.indexOf(&builder, p.Arg(last, 0), cases)
	lookup := ir.Builder{Func: p.Func, At: p.AppendBlock(), Origin: builder.Origin}
	for phi := range p.Phis(join) {
		p.AppendArg(phi, p.lookUp(&lookup, p.entries(b, phi, cases), b, index))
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
func (p *Pass) formOf(entries []ir.Value, b ir.Block) tableForm {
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
	case !fitsRegister(t) || !all(func(_ int, v ir.Value) bool { return p.isStatic(v) }):
		return noTable
	case !t.IsInt():
	case entries[1] != ir.NoValue && all(func(i int, v ir.Value) bool {
		first := p.Node(entries[0]).Aux
		return p.Node(v).Aux == (first+uint64(i)*(p.Node(entries[1]).Aux-first))&t.Mask()
	}):
		return linear
	case p.fieldBits(entries)*len(entries) <= 64:
		return inWord
	}
	if 100*(len(p.Block(b).Succs)-1) < minTableDensity*len(entries) || p.Global.Attrs.Strings["no-jump-tables"] == "true" {
		return noTable
	}
	return inMemory
}

// isStatic reports whether the linker can put v in a table.
func (p *Pass) isStatic(v ir.Value) bool {
	if p.Op(v) == ir.OpGlobal {
		g, _ := p.GlobalRef(v)
		return g.TLS == ir.NotThreadLocal && g.DLLStorage != "dllimport" && g.Linkage != ir.AvailableExternally && g.Comdat == nil
	}
	return p.Op(v) == ir.OpConst
}

// tableOf spells out some entries. Integers are as narrow as they can be.
func (p *Pass) tableOf(entries []ir.Value) Table {
	t, text := p.Type(entries[0]), []byte(nil)
	if t.IsInt() {
		t = ir.Int(max(p.fieldBits(entries), 8))
	}
	for _, v := range entries {
		text = binary.LittleEndian.AppendUint64(append(text, byte(max(p.Op(v), ir.OpConst))), p.Node(v).Aux)
	}
	return Table{t, string(text)}
}

// fieldBits returns a power of two of bits that holds each of some integers.
func (p *Pass) fieldBits(entries []ir.Value) int {
	var all uint64
	for _, v := range entries {
		all |= p.Node(v).Aux
	}
	return int(ir.AlignOfBytes(uint64(bits.Len64(all))).Bytes())
}

func (p *Pass) lookUp(b *ir.Builder, entries []ir.Value, from ir.Block, index ir.Value) ir.Value {
	t := p.Type(entries[0])
	switch p.formOf(entries, from) {
	case sameEverywhere:
		return entries[0]
	case linear:
		step := edit.Apply(b, ir.OpSub, entries[1], entries[0])
		return b.Apply(ir.OpAdd, b.Apply(ir.OpMul, b.Resize(ir.OpZExt, index, t), step), entries[0])
	case inMemory:
		table := p.tableOf(entries)
		address := b.Emit(ir.OpGEP, ir.Ptr, uint64(table.Elem), p.GlobalAddr(p.Tables[table]), b.Resize(ir.OpZExt, index, p.Module.IndexType(ir.Ptr)))
		p.Node(address).Flags = ir.InBounds | ir.NSW
		return b.Resize(ir.OpZExt, b.Load(table.Elem, address, p.Module.AlignOf(table.Elem)), t)
	}
	width, word := p.fieldBits(entries), uint64(0)
	for i, v := range entries {
		word |= p.Node(v).Aux << (i * width)
	}
	amount := b.Apply(ir.OpMul, b.Resize(ir.OpZExt, index, ir.I64), p.Const(ir.I64, uint64(width)))
	field := b.Apply(ir.OpAnd, b.Apply(ir.OpLShr, p.Const(ir.I64, word), amount), p.Const(ir.I64, ir.LowBits(width)))
	return b.Resize(ir.OpZExt, field, t)
}
