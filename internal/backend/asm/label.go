package asm

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// A private label is its stem, its function's number and perhaps an index: .LBB3_14.
type stem string

const (
	stemBlock     stem = "BB"
	stemTaken     stem = "taken"
	stemTemp      stem = "tmp"
	stemPool      stem = "CPI"
	stemTable     stem = "JTI"
	stemBegin     stem = "func_begin"
	stemEnd       stem = "func_end"
	stemException stem = "exception"
	stemDebug     stem = "debug"
)

// isLabelName reports whether a private global of this name could clash with a label.
func isLabelName(name string) bool {
	bare := stem(strings.TrimRight(strings.TrimPrefix(name, ".L"), "0123456789_"))
	return len(bare) < len(name) && slices.Contains(
		[]stem{stemBlock, stemTaken, stemTemp, stemPool, stemTable, stemBegin, stemEnd, stemException, stemDebug}, bare)
}

func (e *emitter) label(s stem, function uint32) *Writer {
	return e.Str(e.PrivatePrefix).Str(string(s)).Uint(uint64(function))
}

func (e *emitter) indexedLabel(s stem, function, index uint32) *Writer {
	return e.label(s, function).Byte('_').Uint(uint64(index))
}

// takenLabel writes the label that an OpBlockAddress of f stands for.
func (e *emitter) takenLabel(f *ir.Func, v ir.Value) *Writer {
	g, index := f.BlockAddressRef(v)
	return e.indexedLabel(stemTaken, e.globals[g.ID].number, uint32(index))
}

// Temp is a label within the current function.
type Temp uint32

// NewTemp returns a label for a jump within one instruction's lines.
func (p *Printer) NewTemp() Temp {
	p.temps++
	return p.temps - 1
}

// Temp writes a reference to t.
func (p *Printer) Temp(t Temp) *Writer { return p.indexedLabel(stemTemp, p.number, uint32(t)) }

// Place defines t here.
func (p *Printer) Place(t Temp) { p.Temp(t).Byte(':').End() }

// here defines a new label.
func (p *Printer) here() Temp {
	t := p.NewTemp()
	p.Place(t)
	return t
}

// UID returns a number that no other call gives in the module, for inline assembly's ${:uid}.
func (p *Printer) UID() uint64 { return uint64(p.number)<<32 | uint64(p.NewTemp()) }

// Label writes a reference to a block. A block that is printed later gets a label even if layout
// thought it needed none.
func (p *Printer) Label(b mir.BlockID) *Writer {
	p.Func.Blocks[b].Labeled = true
	return p.indexedLabel(stemBlock, p.number, p.position[b])
}

// Address writes a KindLeaf, KindPool or KindTable operand: its symbol, a suffix such as
// "@GOTPCREL" or "@PAGE", and its offset.
func (p *Printer) Address(o mir.Operand, suffix string) *Writer {
	dag, offset := p.Func.DAG, o.Imm
	switch {
	case o.Kind == mir.KindPool:
		p.poolLabel(o.ID)
	case o.Kind == mir.KindTable:
		p.indexedLabel(stemTable, p.number, o.ID)
	case dag.Op(o.Value()) == ir.OpGlobal:
		g, extra := dag.GlobalRef(o.Value())
		p.Str(p.Symbol(g))
		offset += int64(extra)
	case dag.Op(o.Value()) == ir.OpBlockAddress:
		p.takenLabel(dag, o.Value())
	default:
		p.Runtime(dag.Text(o.Value()))
	}
	return p.Str(suffix).Offset(offset)
}

// Runtime writes the symbol of a function or variable of the runtime library.
func (p *Printer) Runtime(name string) *Writer { return p.Str(p.GlobalPrefix).Str(name) }

func (p *Printer) poolLabel(index uint32) *Writer {
	if p.machO {
		return p.Str("lCPI").Uint(uint64(p.number)).Byte('_').Uint(uint64(index))
	}
	return p.indexedLabel(stemPool, p.number, index)
}
