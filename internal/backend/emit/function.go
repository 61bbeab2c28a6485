package emit

import (
	"github.com/gollc/gollc/internal/backend/debuginfo"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// Target turns what its late passes leave into machine instructions, and decides nothing.
type Target interface {
	// Instr gives one instruction to [Printer.Out], with [Printer.Expr] for its symbols, or else gives
	// inline assembly to [Printer.Assembly]. It is not shown a Nop, Receive, Label or Unwind. It must
	// change nothing, since a function may be written twice.
	Instr(in *mir.Instr)
}

// Printer is one worker's workspace for writing functions. It has the methods of [Module].
type Printer struct {
	emitter
	Func  *mir.Func
	Block mir.BlockID // the one being written
	// LoopAlign is the alignment of the blocks that layout marks as Aligned.
	LoopAlign ir.Align
	// Describer is nil if the module has no debug information.
	Describer *debuginfo.Describer

	target    Target
	section   mc.Section // of the code
	position  []uint32   // by BlockID: its index in Func.Order
	placed    []bool     // by index in TakenBlocks
	temps     uint32
	frame     frameTracker
	lsda      exceptionTable
	described bool   // the function has debug information
	expanded  []byte // inline assembly
}

// NewPrinter returns a workspace that writes instructions with target.
func (m *Module) NewPrinter(target Target, cpu debuginfo.Target) *Printer {
	p := &Printer{emitter: *m.newEmitter(0), target: target, Describer: m.debug.NewDescriber(cpu)}
	if m.Triple.Arch == triple.X86_64 {
		p.LoopAlign = align16
	}
	return p
}

// Print appends the assembly for a function, with its constants and tables. For an object it keeps
// their encoding instead, or as well if there is to be a listing.
func (p *Printer) Print(out []byte, f *mir.Func) []byte {
	p.described = p.Describer.Finish()
	p.turnTo(f)
	if p.Options.Object {
		p.encode()
		if !p.Listing {
			return out
		}
	}
	p.beginText(out, p.IntelSyntax)
	p.function()
	return p.text.Buf
}

// turnTo makes f the function whose labels are meant.
func (p *Printer) turnTo(f *mir.Func) {
	g := f.DAG.Global
	p.Func, p.at, p.Scope.Piece = f, g.Pos, p.globals[g.ID].number
	p.position = ir.Cleared(p.position, len(f.Blocks))
	for i, b := range f.Order {
		p.position[b] = uint32(i)
	}
}

func (p *Printer) function() {
	f, g := p.Func, p.Func.DAG.Global
	p.temps, p.placed = uint32(f.NumTemps), ir.Cleared(p.placed, len(g.TakenBlocks))
	for _, table := range f.Tables {
		for _, e := range f.Blocks[table.Block].Succs {
			f.Blocks[e.Block].Labeled = true
		}
	}
	p.pool()
	p.beginFunction(g)
	for _, p.Block = range f.Order {
		p.block()
	}
	p.endFunction(g)
}

// Expr returns the value of an operand that is a number, constant, table, block or label.
func (p *Printer) Expr(o mir.Operand) mc.Expr {
	e := mc.Number(o.Imm)
	switch dag := p.Func.DAG; {
	case o.Kind == mir.KindBlock:
		e.Symbol = p.blockLabel(mir.BlockID(o.ID))
	case o.Kind == mir.KindTemp:
		e.Symbol = mc.TempLabel.Label(o.ID)
	case o.Kind == mir.KindPool:
		e.Symbol = mc.PoolLabel.Label(o.ID)
	case o.Kind == mir.KindTable:
		e.Symbol = mc.TableLabel.Label(o.ID)
	case o.Kind != mir.KindLeaf:
	case dag.Op(o.Value()) == ir.OpGlobal:
		g, offset := dag.GlobalRef(o.Value())
		e.Symbol, e.Offset = p.Symbol(g), e.Offset+int64(offset)
	case dag.Op(o.Value()) == ir.OpBlockAddress:
		e.Symbol = p.takenLabel(dag, o.Value())
	default:
		e.Symbol = p.Runtime(dag.Text(o.Value()))
	}
	return e
}

// blockLabel names a block. One that is written later gets a label even if layout thought it needed none.
func (p *Printer) blockLabel(b mir.BlockID) mc.Symbol {
	p.Func.Blocks[b].Labeled = true
	return mc.BlockLabel.Label(p.position[b])
}

func (p *Printer) newTemp() mc.Symbol {
	p.temps++
	return mc.TempLabel.Label(p.temps - 1)
}

// here defines a new label.
func (p *Printer) here() mc.Symbol {
	label := p.newTemp()
	p.Out.Define(label)
	return label
}

func (p *Printer) beginFunction(g *ir.Global) {
	p.section = p.sectionOf(g, kindText)
	p.Out.Enter(p.section)
	if r := p.remarks; r != nil {
		r.Remark(len(r.Buf)).Str("-- Begin function ").Str(forComment(g.Name)).End()
	}
	p.declare(g)
	p.align(p.functionAlign(g))
	p.symbolType(g, mc.FunctionType)
	p.prefixData(g)
	p.defineGlobal(g)
	if p.described {
		p.Describer.Open(p.Out)
	}
	if p.beginExceptions(g) || p.described {
		p.Out.Define(mc.BeginLabel.Label(p.Scope.Piece))
	}
	p.beginFrame(g)
	if g.Prologue != ir.NoValue {
		p.padded(g.Prologue, p.IR.SizeOf(p.IR.Consts.Type(g.Prologue)))
	}
}

// functionAlign is at least that of the function's loops, so that its bytes do not depend on its place.
func (p *Printer) functionAlign(g *ir.Global) ir.Align {
	align := g.Align
	switch {
	case p.Triple.Arch != triple.X86_64:
		align = max(align, align4)
	case !g.Attrs.Has(ir.AttrOptSize | ir.AttrMinSize):
		align = max(align, align16)
	}
	for i := 0; align < p.LoopAlign && i < len(p.Func.Order); i++ {
		if p.Func.Blocks[p.Func.Order[i]].Aligned {
			align = p.LoopAlign
		}
	}
	return align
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
		p.Out.Define(mc.PrefixLabel.Label(p.Scope.Piece))
		p.Out.Declare(p.globals[g.ID].symbol, mc.AltEntry)
	}
	if g.Prefix != ir.NoValue {
		p.padded(g.Prefix, p.IR.SizeOf(p.IR.Consts.Type(g.Prefix)))
	}
	if signature != 0 {
		for _, word := range p.IR.Meta.Node(signature, nil).Fields {
			p.integer(uint64(uint32(word.Int)), 4)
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
	code := p.Func.Code(p.Block)
	for i := range code {
		switch in := &code[i]; in.Op {
		case mir.Nop, mir.Receive:
		case mir.Label:
			p.Out.Define(mc.TempLabel.Label(uint32(in.Aux)))
		case mir.Unwind:
			p.step(p.Func.Steps[in.Aux])
		default:
			if p.described {
				p.Describer.Before(p.Out)
			}
			p.trace(in.Origin)
			if in.Flags&mir.Calls != 0 && p.lsda.wanted {
				p.call(in, code[i+1:])
			} else {
				p.target.Instr(in)
			}
			if p.described {
				p.Describer.After(p.Out)
			}
		}
	}
	p.trace(0)
}

func (p *Printer) trace(origin ir.Origin) {
	if p.Func.Trace != nil && p.text != nil {
		p.Func.Trace.Add(len(p.text.Buf), p.Func.Debug.Source(origin), ir.NoValue)
	}
}

func (p *Printer) blockHeading(block *mir.Block) {
	r, start := p.remarks, 0
	if r != nil {
		start = len(r.Buf)
	}
	if block.Labeled {
		p.Out.Define(p.blockLabel(p.Block))
	} else if r != nil {
		r.Comment().Str("%bb.").Uint(uint64(p.position[p.Block])).Byte(':').End()
	}
	if r != nil && block.Name != "" {
		r.Remark(start).Byte('%').Str(forComment(block.Name)).End()
	}
}

func (p *Printer) placeTaken(index int) {
	p.placed[index] = true
	p.Out.Define(p.globals[p.Func.DAG.Global.ID].taken[index])
}

func (p *Printer) endFunction(g *ir.Global) {
	for index, placed := range p.placed {
		if !placed {
			p.placeTaken(index) // the block is gone, but its address may still be held
		}
	}
	if p.described {
		p.Describer.Before(p.Out)
	}
	end := mc.EndLabel.Label(p.Scope.Piece)
	p.Out.Define(end)
	if symbol := p.globals[g.ID].symbol; p.elf {
		p.Out.Size(symbol, mc.Distance(symbol, end))
	}
	if p.lsda.wanted && p.coff {
		p.exceptionTable(g) // it is a part of the frame's description
		p.Out.Enter(p.section)
	}
	p.endFrame()
	p.inOrder((*emitter).endAssembly)
	p.jumpTables(g)
	if p.lsda.wanted && !p.coff {
		p.exceptionTable(g)
	}
	if r := p.remarks; r != nil {
		r.Remark(len(r.Buf)).Str("-- End function").End()
	}
}
