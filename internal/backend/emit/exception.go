package emit

import (
	"encoding/binary"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// The encodings of pointers in the tables. They suit static code as well as any other.
const (
	nearPointer     = mc.FromHere | mc.SData4
	indirectPointer = mc.Indirect | nearPointer
)

// exceptionTable collects a function's LSDA, in the form of the Itanium C++ ABI.
type exceptionTable struct {
	wanted  bool
	sites   []callSite
	gap     bool // a call that has no landing pad came after the last site
	actions []byte
	filters []byte
	chains  map[string]int // where each chain starts in actions, plus 1
	byPad   []int          // the same for each landing pad; 0 until it is needed
}

// callSite is a run of invokes that share a landing pad.
type callSite struct {
	begin, end mc.Symbol
	pad        mir.BlockID
	action     int
	afterGap   bool
}

// idlePersonalities are the routines that are known to do nothing in a frame without a table.
var idlePersonalities = []string{
	"__gxx_personality_v0", "__gcc_personality_v0", "__objc_personality_v0", "__gnat_eh_personality", "rust_eh_personality",
	"__gxx_personality_seh0", "__gcc_personality_seh0", "__CxxFrameHandler3", "__C_specific_handler",
}

// beginExceptions reports whether the function needs a table.
func (p *Printer) beginExceptions(g *ir.Global) bool {
	t := &p.lsda
	t.wanted = false
	if g.Personality == ir.NoValue {
		return false
	}
	routine := p.globalOf(g.Personality)
	t.wanted = routine != nil && !slices.Contains(idlePersonalities, routine.Name) && isUnwound(g)
	for _, b := range p.Func.Order {
		if block := &p.Func.Blocks[b]; block.Pad != 0 && len(block.Succs) == 2 {
			t.wanted, p.Func.Blocks[block.Succs[1].Block].Labeled = true, true
		}
	}
	t.sites, t.gap, t.actions, t.filters = t.sites[:0], false, t.actions[:0], t.filters[:0]
	t.byPad = ir.Cleared(t.byPad, len(p.Func.Pads))
	t.chains = nil
	return t.wanted
}

func (p *Printer) personality(g *ir.Global) {
	routine, table := p.globalOf(g.Personality), mc.ExceptionLabel.Label(p.Scope.Piece)
	switch {
	case routine == nil:
		p.refuse("the personality of a function that has landing pads must be a function")
	case p.coff && (routine.Name == "__CxxFrameHandler3" || routine.Name == "__C_specific_handler"):
		p.refuse("%s takes funclets, which are not supported; for landing pads, use the triple x86_64-pc-windows-gnu", routine.Name)
	case p.coff:
		p.Out.Personality(p.globals[routine.ID].symbol, mc.OnException|mc.OnUnwind)
	case p.machO:
		p.Out.Personality(p.globals[routine.ID].symbol, indirectPointer)
		p.Out.LSDA(table, mc.FromHere)
	default:
		p.Out.Personality(p.stub(routine), indirectPointer)
		p.Out.LSDA(table, nearPointer)
	}
}

// call writes a call, which the rest of its block follows, and notes its place. The unwinder stops
// the program at any call that the table does not cover.
func (p *Printer) call(in *mir.Instr, rest []mir.Instr) {
	t, block := &p.lsda, &p.Func.Blocks[p.Block]
	if block.Pad == 0 || len(block.Succs) != 2 || slices.ContainsFunc(rest, func(later mir.Instr) bool { return later.Flags&mir.Calls != 0 }) {
		t.gap = true
		p.target.Instr(in)
		return
	}
	site := callSite{pad: block.Succs[1].Block, action: t.action(p.Func, block.Pad-1), afterGap: t.gap}
	n := len(t.sites) - 1
	if n < 0 || t.gap || t.sites[n].pad != site.pad || t.sites[n].action != site.action {
		site.begin = p.here()
		t.sites = append(t.sites, site)
		n++
	}
	p.target.Instr(in)
	t.sites[n].end, t.gap = p.here(), false
}

// action returns the call-site table's entry for a landing pad: 0 for a cleanup, or else 1 + the
// offset of the pad's first record.
func (t *exceptionTable) action(f *mir.Func, index int) int {
	pad := &f.Pads[index]
	if len(pad.Clauses) == 0 {
		return 0
	}
	if t.byPad[index] != 0 {
		return t.byPad[index]
	}
	start := len(t.actions)
	for _, clause := range pad.Clauses {
		// A record is a selector and the distance to the next record, which follows at once.
		t.actions = append(mc.AppendSLEB(t.actions, int64(t.selector(clause))), 1)
	}
	if pad.Cleanup {
		t.actions = append(t.actions, 0, 1)
	}
	t.actions[len(t.actions)-1] = 0
	if t.chains == nil {
		t.chains = map[string]int{}
	}
	action, known := t.chains[string(t.actions[start:])]
	if known {
		t.actions = t.actions[:start]
	} else {
		action = start + 1
		t.chains[string(t.actions[start:])] = action
	}
	t.byPad[index] = action
	return action
}

func (t *exceptionTable) selector(clause ir.Clause) int {
	if !clause.Filter {
		return clause.Types[0]
	}
	start := len(t.filters)
	for _, id := range clause.Types {
		t.filters = binary.AppendUvarint(t.filters, uint64(id))
	}
	t.filters = append(t.filters, 0)
	return -1 - start
}

func (p *Printer) exceptionTable(g *ir.Global) {
	t := &p.lsda
	switch p.Scope.Format {
	case mc.MachO:
		p.Out.Enter(mc.MachOSection("__TEXT,__gcc_except_tab", mc.Regular, 0))
	case mc.COFF:
		p.Out.HandlerData()
	default:
		p.Out.Enter(p.beside(g, ".gcc_except_table"))
	}
	p.align(align4)
	p.Out.Define(mc.ExceptionTableLabel.Label(p.Scope.Piece))
	p.Out.Define(mc.ExceptionLabel.Label(p.Scope.Piece))
	p.integer(uint64(mc.Omitted), 1) // landing pads count from the function's start
	if len(t.actions) == 0 {
		p.integer(uint64(mc.Omitted), 1)
		p.callSiteTable()
		return
	}
	if p.coff {
		p.integer(uint64(mc.Pointer), 1)
	} else {
		p.integer(uint64(indirectPointer), 1)
	}
	typesEnd := p.lengthUntil()
	p.callSiteTable()
	p.byteList(t.actions)
	p.align(align4)
	for _, info := range slices.Backward(p.Func.TypeInfos) {
		p.typeInfo(info)
	}
	p.Out.Define(typesEnd)
	p.byteList(t.filters)
}

// lengthUntil writes the number of bytes up to a label, which it returns for the caller to define.
func (p *Printer) lengthUntil() mc.Symbol {
	begin, end := p.newTemp(), p.newTemp()
	p.distance(begin, end)
	p.Out.Define(begin)
	return end
}

func (p *Printer) distance(from, to mc.Symbol) { p.Out.LEB(mc.Distance(from, to), false) }

func (p *Printer) callSiteTable() {
	p.integer(uint64(mc.ULEB), 1)
	start, end := mc.BeginLabel.Label(p.Scope.Piece), p.lengthUntil()
	covered := start
	uncaught := func(until mc.Symbol) {
		p.distance(start, covered)
		p.distance(covered, until)
		p.byteList([]byte{0, 0})
	}
	for _, site := range p.lsda.sites {
		if site.afterGap {
			uncaught(site.begin)
		}
		p.distance(start, site.begin)
		p.distance(site.begin, site.end)
		p.distance(start, p.blockLabel(site.pad))
		p.uleb(uint64(site.action))
		covered = site.end
	}
	if p.lsda.gap {
		uncaught(mc.EndLabel.Label(p.Scope.Piece))
	}
	p.Out.Define(end)
}

func (p *Printer) byteList(bytes []byte) {
	for _, b := range bytes {
		p.integer(uint64(b), 1)
	}
}

func (p *Printer) typeInfo(g *ir.Global) {
	switch {
	case p.coff && g == nil:
		p.integer(0, 8)
	case p.coff:
		p.Out.Data(mc.At(p.globals[g.ID].symbol), mc.Data64)
	case g == nil:
		p.integer(0, 4)
	case p.elf:
		p.Out.Data(mc.At(p.stub(g)), mc.Relative32)
	case p.Triple.Arch == triple.X86_64:
		p.Out.Data(mc.At(p.globals[g.ID].symbol).As(mc.GOTPCRel).Plus(4), mc.Data32)
	default:
		p.Out.Data(mc.Distance(p.here(), p.globals[g.ID].symbol).As(mc.GOT), mc.Data32)
	}
}

// stub returns the symbol of a word that holds the address of g, and has the footer define it.
func (m *Module) stub(g *ir.Global) mc.Symbol {
	m.stubbed[g.ID].Store(true)
	if g.Linkage.IsLocal() {
		return m.table.Intern(".L" + m.nameOf(g) + ".DW.stub")
	}
	return m.table.Intern("DW.ref." + m.nameOf(g))
}

// defineStub writes the word that [Module.stub] names. All objects share one for a public symbol.
func (e *emitter) defineStub(g *ir.Global) {
	symbol, s := e.stub(g), e.plainSection(kindData)
	if name := e.table.Name(symbol); !g.Linkage.IsLocal() {
		s.Name += "." + name
		join(&s, &ir.Comdat{Name: name, Selection: "any"})
		e.Out.Declare(symbol, mc.Hidden)
		e.Out.Declare(symbol, mc.Weak)
	}
	e.Out.Enter(s)
	e.align(align8)
	e.Out.Declare(symbol, mc.ObjectType)
	e.Out.Size(symbol, mc.Number(8))
	e.Out.Define(symbol)
	e.Out.Data(mc.At(e.globals[g.ID].symbol), mc.Data64)
}
