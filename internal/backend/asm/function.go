package asm

import (
	"encoding/binary"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// Target prints instructions through a [Printer], whose Func, Block and Next say where they are.
type Target interface {
	// BeginBlock prints what must come right after a block's label, such as endbr64 or bti.
	BeginBlock()
	// Prologue sets up the frame and describes it with the CFI methods. It is called at the start of
	// Func.Prologue, and may be called once before that with its text thrown away.
	Prologue()
	// Instr prints one instruction, after the epilogue if it has mir.Returns. A terminator prints the
	// jumps to whichever of its successors are not Next.
	Instr(in *mir.Instr)
}

// NoBlock is [Printer.Next] in the last block.
const NoBlock = ^mir.BlockID(0)

// Printer is one worker's workspace for printing functions. It has the methods of [Writer] and [Module].
type Printer struct {
	emitter
	Func        *mir.Func
	Block, Next mir.BlockID // the block being printed, and the one that it falls into
	// LoopAlign is the alignment of the blocks that layout marks as Aligned.
	LoopAlign ir.Align

	target   Target
	number   uint32
	position []uint32 // by BlockID: its index in Func.Order
	placed   []bool   // by index in TakenBlocks
	temps    Temp
	frame    frameTracker
	lsda     exceptionTable
	lines    Lines
	inBody   bool // the line table has marked the end of the prologue
}

// NewPrinter returns a workspace that prints instructions with target.
func (m *Module) NewPrinter(target Target) *Printer {
	p := &Printer{emitter: emitter{Module: m}, target: target, lines: Lines{Files: m.sources}}
	if m.Triple.Arch == triple.X86_64 {
		p.LoopAlign = 4
	}
	return p
}

// Succ returns the i-th successor of the current block.
func (p *Printer) Succ(i int) mir.BlockID { return p.Func.Blocks[p.Block].Succs[i].Block }

// Print appends a function, with its constants and tables.
func (p *Printer) Print(out []byte, f *mir.Func) []byte {
	g := f.DAG.Global
	p.Buf, p.Func, p.section, p.at = out, f, section{}, g.Pos
	p.number, p.temps = p.globals[g.ID].number, 0
	p.position = ir.Cleared(p.position, len(f.Blocks))
	p.placed = ir.Cleared(p.placed, len(g.TakenBlocks))
	for i, b := range f.Order {
		p.position[b] = uint32(i)
	}
	for _, table := range f.Tables {
		for _, e := range f.Blocks[table.Block].Succs {
			f.Blocks[e.Block].Labeled = true
		}
	}
	p.pool()
	p.beginFunction(g)
	for i, b := range f.Order {
		p.Block, p.Next = b, NoBlock
		if i+1 < len(f.Order) {
			p.Next = f.Order[i+1]
		}
		p.block()
	}
	p.endFunction(g)
	return p.Buf
}

func (p *Printer) beginFunction(g *ir.Global) {
	p.enter(p.sectionOf(g, kindText))
	if !p.Terse {
		p.remark(len(p.Buf)).Str("-- Begin function ").Str(forComment(g.Name)).End()
	}
	p.declare(g)
	align := p.functionAlign
	if p.Triple.Arch == triple.X86_64 && g.Attrs.Has(ir.AttrOptSize|ir.AttrMinSize) {
		align = 0
	}
	p.align(max(align, g.Align))
	p.symbolType(g, "@function")
	p.prefixData(g)
	p.defineGlobal(g)
	p.inBody = false
	if hasLines := p.lines.Begin(&p.Writer, g); p.beginExceptions(g) || hasLines {
		p.label(stemBegin, p.number).Byte(':').End()
	}
	p.beginFrame(g)
	if g.Prologue != ir.NoValue {
		p.padded(g.Prologue, p.IR.SizeOf(p.IR.Consts.Type(g.Prologue)))
	}
}

// prefixData writes what lies just before a function: its own data, and then the signature that
// -fsanitize=function checks at indirect calls.
func (p *Printer) prefixData(g *ir.Global) {
	signature := g.Attached("func_sanitize")
	if g.Prefix == ir.NoValue && signature == 0 {
		return
	}
	if p.machO {
		// The linker must not part the data from the function.
		p.Str("lprefix").Uint(uint64(p.number)).Byte(':').End()
		p.Op(".alt_entry").Str(p.globals[g.ID].symbol).End()
	}
	if g.Prefix != ir.NoValue {
		p.padded(g.Prefix, p.IR.SizeOf(p.IR.Consts.Type(g.Prefix)))
	}
	if signature != 0 {
		for _, word := range p.IR.Meta.Node(signature, nil).Fields {
			p.Op(p.sized[4]).Uint(uint64(uint32(word.Int))).End()
		}
	}
}

func (p *Printer) block() {
	block := &p.Func.Blocks[p.Block]
	if block.Aligned {
		p.align(p.LoopAlign)
	}
	if block.Taken != 0 {
		p.placeTaken(block.Taken - 1)
	}
	p.blockHeading(block)
	p.enterFrame(block.Framed && p.Block != p.Func.Prologue)
	p.target.BeginBlock()
	if p.Block == p.Func.Prologue {
		p.prologue()
	}
	code := p.Func.Code(p.Block)
	for i := range code {
		in := &code[i]
		if p.lines.active && in.Op != mir.Receive && in.Op != mir.Nop {
			p.locate(in)
		}
		p.Func.Trace.Add(len(p.Buf), in.Origin, ir.NoValue)
		if in.Flags&mir.Calls != 0 && p.lsda.wanted {
			p.callSite(in, i == len(code)-1)
		} else {
			p.target.Instr(in)
		}
	}
	p.Func.Trace.Add(len(p.Buf), 0, ir.NoValue)
}

func (p *Printer) blockHeading(block *mir.Block) {
	start := len(p.Buf)
	switch {
	case block.Labeled:
		p.Label(p.Block).Byte(':')
	case p.Terse:
		return
	default:
		p.Str(p.Comment).Str(" %bb.").Uint(uint64(p.position[p.Block])).Byte(':')
	}
	if block.Name != "" && !p.Terse {
		p.remark(start).Byte('%').Str(forComment(block.Name))
	}
	p.End()
}

func (p *Printer) locate(in *mir.Instr) {
	if !p.lines.Advance(&p.Writer, p.Func.DAG.Sites[in.Origin].Loc) {
		return
	}
	if !p.inBody {
		p.inBody = true
		p.Str(" prologue_end")
	}
	p.End()
}

func (p *Printer) placeTaken(index int) {
	p.placed[index] = true
	p.indexedLabel(stemTaken, p.number, uint32(index)).Byte(':').End()
}

func (p *Printer) endFunction(g *ir.Global) {
	for index, placed := range p.placed {
		if !placed {
			p.placeTaken(index) // the block is gone, but its address may still be held
		}
	}
	p.label(stemEnd, p.number).Byte(':').End()
	if symbol := p.globals[g.ID].symbol; !p.machO {
		p.inAnySyntax(symbol, func() {
			p.Op(".size").Str(symbol).Comma()
			p.label(stemEnd, p.number).Byte('-').Str(symbol).End()
		})
	}
	p.endFrame()
	p.jumpTables(g)
	if p.lsda.wanted {
		p.exceptionTable(g)
	}
	if !p.Terse {
		p.remark(len(p.Buf)).Str("-- End function").End()
	}
}

func (p *Printer) pool() {
	for i := range p.Func.Pool {
		entry := &p.Func.Pool[i]
		p.enter(p.literalSection(uint64(entry.Size)))
		p.align(ir.AlignOfBytes(uint64(entry.Size)))
		p.poolLabel(uint32(i)).Byte(':').End()
		for at := 0; at < entry.Size; at += 8 {
			size := min(entry.Size, 8)
			p.Op(p.sized[size]).Hex(binary.LittleEndian.Uint64(entry.Bytes[at:]) & ir.LowBits(8*size)).End()
		}
	}
}

// jumpTables writes each entry as the signed 32-bit distance from its table to its block.
// On Mach-O the tables follow the code, where the distances need no relocations.
func (p *Printer) jumpTables(g *ir.Global) {
	for i, table := range p.Func.Tables {
		if p.Func.Order[p.position[table.Block]] != table.Block {
			continue // layout dropped the jump
		}
		if !p.machO {
			p.enter(p.beside(g, ".rodata"))
		}
		p.align(2)
		if p.machO {
			p.Line(".data_region jt32")
		}
		p.indexedLabel(stemTable, p.number, uint32(i)).Byte(':').End()
		succs := p.Func.Blocks[table.Block].Succs
		for _, entry := range table.Entries {
			p.Op(p.sized[4])
			p.Label(succs[entry].Block).Byte('-')
			p.indexedLabel(stemTable, p.number, uint32(i)).End()
		}
		if p.machO {
			p.Line(".end_data_region")
		}
	}
}
