package emit

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// This file writes the constants and the jump tables that go with a function.

func (p *Printer) pool() {
	for i := range p.Func.Pool {
		entry := &p.Func.Pool[i]
		section, label := p.literalSection(uint64(entry.Size)), mc.PoolLabel.Label(uint32(i))
		if p.SpreadsCode() {
			section = p.sectionOf(p.Func.DAG.Global, kindText) // nothing else is sure to be within reach
		}
		p.Out.Enter(section)
		p.align(ir.AlignOfBytes(uint64(entry.Size)))
		p.Out.Define(label)
		if entry.Reaches != ir.NoValue {
			p.farAddress(label, entry.Reaches)
			continue
		}
		for at := 0; at < entry.Size; at += 8 {
			p.Out.Bits(binary.LittleEndian.Uint64(entry.Bytes[at:]), min(entry.Size, 8))
		}
	}
}

func (p *Printer) farAddress(label mc.Symbol, leaf ir.Value) {
	target := p.Expr(mir.Leaf(leaf, 0)).Symbol
	if p.IsLocalLeaf(p.Func.DAG, leaf) {
		p.Out.Data(mc.Distance(label, target), mc.Data64)
		return
	}
	p.Out.Data(mc.Distance(label, p.Runtime("_GLOBAL_OFFSET_TABLE_")), mc.Data64)
	p.Out.Data(mc.At(target).As(mc.GOT), mc.Data64)
}

// jumpTables writes each entry as the signed 32-bit distance from its table to its block. On Mach-O
// and in the large model the tables follow the code, where the distances need no relocations. So they do
// on COFF if the linker may drop the function.
func (p *Printer) jumpTables(g *ir.Global) {
	for i, table := range p.Func.Tables {
		if p.Func.Order[p.position[table.Block]] != table.Block {
			continue // layout dropped the jump
		}
		if p.elf && p.CodeModel != LargeModel {
			p.Out.Enter(p.beside(g, ".rodata"))
		} else if p.coff && !p.standsAlone(g) {
			p.Out.Enter(p.plainSection(kindReadOnly))
		}
		p.align(align4)
		if p.machO {
			p.Out.Note(mc.Note{Kind: mc.BeginData, Text: "jt32"})
		}
		label, succs := mc.TableLabel.Label(uint32(i)), p.Func.Blocks[table.Block].Succs
		p.Out.Define(label)
		for _, entry := range table.Entries {
			p.Out.Data(mc.Distance(label, p.blockLabel(succs[entry].Block)), mc.Data32)
		}
		if p.machO {
			p.Out.Note(mc.Note{Kind: mc.EndData})
		}
	}
}
