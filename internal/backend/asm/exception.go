package asm

import (
	"encoding/binary"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/triple"
)

// The encodings of pointers in the tables. They suit static code as well as any other.
const (
	encodeULEB     = 0x01
	encodeRelative = 0x1b // a signed 32-bit distance
	encodeIndirect = 0x9b // the same, to a word that holds the pointer
	encodeMachO    = 0x10 // a distance of a pointer's size
	encodeOmit     = 0xff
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
	begin, end Temp
	pad        mir.BlockID
	action     int
	afterGap   bool
}

func isInvoke(f *mir.Func, b mir.BlockID) bool {
	return len(f.Blocks[b].Succs) == 2 && f.Terminator(b).Flags&mir.Calls != 0
}

// beginExceptions reports whether the function needs a table.
func (p *Printer) beginExceptions(g *ir.Global) bool {
	t := &p.lsda
	t.wanted = false
	if g.Personality == ir.NoValue || len(p.Func.Pads) == 0 {
		return false
	}
	for _, b := range p.Func.Order {
		if isInvoke(p.Func, b) {
			t.wanted = true
			p.Func.Blocks[p.Func.Blocks[b].Succs[1].Block].Labeled = true
		}
	}
	t.sites, t.gap, t.actions, t.filters = t.sites[:0], false, t.actions[:0], t.filters[:0]
	t.byPad = ir.Cleared(t.byPad, len(p.Func.Pads))
	t.chains = nil
	return t.wanted
}

func (p *Printer) personality(g *ir.Global) {
	if !p.lsda.wanted {
		return
	}
	routine := p.globalOf(g.Personality)
	if routine == nil {
		p.refuse("the personality of a function that has landing pads must be a function")
	}
	symbol, encoding := p.globals[routine.ID].symbol, uint64(encodeMachO)
	if !p.machO {
		symbol, encoding = p.stub(routine), encodeRelative
	}
	p.Str("\t.cfi_personality ").Uint(encodeIndirect).Comma().Str(symbol).End()
	p.Str("\t.cfi_lsda ").Uint(encoding).Comma()
	p.label(stemException, p.number).End()
}

// callSite prints a call and notes its place. The unwinder stops the program at any call that the
// table does not cover.
func (p *Printer) callSite(in *mir.Instr, last bool) {
	t := &p.lsda
	if !last || !isInvoke(p.Func, p.Block) {
		t.gap = true
		p.target.Instr(in)
		return
	}
	site := callSite{pad: p.Succ(1), action: t.action(p.Func, p.Func.Blocks[p.Block].Pad-1), afterGap: t.gap}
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
		t.actions = append(appendSLEB(t.actions, t.selector(clause)), 1)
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

func appendSLEB(out []byte, x int) []byte {
	for ; x < -64 || x >= 64; x >>= 7 {
		out = append(out, byte(x)|0x80)
	}
	return append(out, byte(x)&0x7f)
}

func (p *Printer) exceptionTable(g *ir.Global) {
	t := &p.lsda
	if p.machO {
		p.enter(section{name: "__TEXT,__gcc_except_tab"})
	} else {
		p.enter(p.beside(g, ".gcc_except_table"))
	}
	p.align(2)
	p.Str("GCC_except_table").Uint(uint64(p.number)).Byte(':').End()
	p.label(stemException, p.number).Byte(':').End()
	p.Op(".byte").Uint(encodeOmit).End() // landing pads count from the function's start
	if len(t.actions) == 0 {
		p.Op(".byte").Uint(encodeOmit).End()
		p.callSiteTable()
		return
	}
	p.Op(".byte").Uint(encodeIndirect).End()
	typesEnd := p.lengthUntil()
	p.callSiteTable()
	p.byteList(t.actions)
	p.align(2)
	for _, info := range slices.Backward(p.Func.TypeInfos) {
		p.typeInfo(info)
	}
	p.Place(typesEnd)
	p.byteList(t.filters)
}

// lengthUntil writes the number of bytes up to a label, which it returns for the caller to place.
func (p *Printer) lengthUntil() Temp {
	begin, end := p.NewTemp(), p.NewTemp()
	p.Op(".uleb128")
	p.Temp(end).Byte('-')
	p.Temp(begin).End()
	p.Place(begin)
	return end
}

// The ends of the function, where a call-site table would have a Temp.
const (
	functionBegin = ^Temp(iota)
	functionEnd
)

func (p *Printer) callSiteTable() {
	p.Op(".byte").Uint(encodeULEB).End()
	end := p.lengthUntil()
	covered := functionBegin
	for _, site := range p.lsda.sites {
		if site.afterGap {
			p.uncaughtRange(covered, site.begin)
		}
		p.distance(functionBegin, site.begin)
		p.distance(site.begin, site.end)
		p.Op(".uleb128")
		p.Label(site.pad).Byte('-')
		p.boundary(functionBegin).End()
		p.Op(".uleb128").Uint(uint64(site.action)).End()
		covered = site.end
	}
	if p.lsda.gap {
		p.uncaughtRange(covered, functionEnd)
	}
	p.Place(end)
}

func (p *Printer) uncaughtRange(begin, end Temp) {
	p.distance(functionBegin, begin)
	p.distance(begin, end)
	p.Line(".byte\t0, 0")
}

func (p *Printer) distance(from, to Temp) {
	p.Op(".uleb128")
	p.boundary(to).Byte('-')
	p.boundary(from).End()
}

func (p *Printer) boundary(t Temp) *Writer {
	switch t {
	case functionBegin:
		return p.label(stemBegin, p.number)
	case functionEnd:
		return p.label(stemEnd, p.number)
	}
	return p.Temp(t)
}

func (p *Printer) byteList(bytes []byte) {
	for _, b := range bytes {
		p.Op(".byte").Uint(uint64(b)).End()
	}
}

func (p *Printer) typeInfo(g *ir.Global) {
	switch {
	case g == nil:
		p.Op(p.sized[4]).Byte('0').End()
	case !p.machO:
		p.Op(p.sized[4]).Str(p.stub(g)).Str("-.").End()
	case p.Triple.Arch == triple.X86_64:
		p.Op(p.sized[4]).Str(p.globals[g.ID].symbol).Str("@GOTPCREL+4").End()
	default:
		here := p.here()
		p.Op(p.sized[4]).Str(p.globals[g.ID].symbol).Str("@GOT-")
		p.Temp(here).End()
	}
}

// stub returns the name of a word that holds the address of g, and has the footer define it.
func (m *Module) stub(g *ir.Global) string {
	m.stubbed[g.ID].Store(true)
	if g.Linkage.IsLocal() {
		return quote(".L" + m.globals[g.ID].raw + ".DW.stub")
	}
	return quote("DW.ref." + m.globals[g.ID].raw)
}

// defineStub writes the word that [Module.stub] names. All objects share one for a public symbol.
func (e *emitter) defineStub(g *ir.Global) {
	name, s := e.stub(g), e.plainSection(kindData)
	if !g.Linkage.IsLocal() {
		raw := "DW.ref." + e.globals[g.ID].raw
		s.name, s.group = s.name+"."+raw, &ir.Comdat{Name: raw, Selection: "any"}
		e.Op(".hidden").Str(name).End()
		e.Op(".weak").Str(name).End()
	}
	e.enter(s)
	e.align(3)
	e.Op(".type").Str(name).Str(",@object").End()
	e.Op(".size").Str(name).Str(", 8").End()
	e.define(name)
	e.Op(e.sized[8]).Str(e.globals[g.ID].symbol).End()
}
