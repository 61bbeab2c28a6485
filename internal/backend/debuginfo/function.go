package debuginfo

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// Target is what a [Describer] needs to know of a CPU, for the function in hand.
type Target interface {
	DwarfNumber(r mir.PReg) mc.DwarfReg
	// Arrival says where a parameter of the DAG is on entry.
	Arrival(param int) Arrival
	// Locals returns the address, after the prologue, that the offsets of local slots count from.
	Locals() (base mir.PReg, offset int64)
	// Arguments returns that of the first stack argument, if the format has no unwind table that gives it as the CFA.
	Arguments() (base mir.PReg, offset int64, needed bool)
}

// Arrival is the place of a parameter.
type Arrival struct {
	OnStack bool
	ByValue bool // the parameter is the address of the stack argument
	Reg     mir.PReg
	Offset  int64 // from the first stack argument
}

// Describer is one worker's workspace. See the package's comment.
type Describer struct {
	Locator
	joiner
	bindings
	programs
	tracker
	locating

	target   Target
	source   *ir.Func
	code     *mir.Func
	opening  mc.Row
	active   bool
	full     bool // variables are wanted
	optimize bool
	scratch  []uint32

	printed []printed
	labels  []bool // by index: something refers to it
	rows    []mc.Row
	closed  []scopeRange
	opened  []dwarf.Place // by scope: where its last range began
	cursor  struct{ instr, row int }
}

// printed is an instruction that the printer writes. Label 2i is before the i-th, and 2i+1 just after it.
type printed struct {
	*mir.Instr
	startsBlock, isTarget, hasRow bool
}

func before(instr int) dwarf.Place { return dwarf.PlaceOf(uint32(2 * instr)) }
func after(instr int) dwarf.Place  { return dwarf.PlaceOf(uint32(2*instr + 1)) }

type scopeRange struct {
	dwarf.Range
	scope ScopeID
}

// function is what is kept of one until the end.
type function struct {
	unit      unitID
	end       dwarf.Place
	frameBase mc.DwarfReg
	hasCalls  bool // calls lists them all
	retained  ir.MD

	scopes    []keptScope // by ScopeID
	ranges    []dwarf.Range
	variables []keptVariable // in the order of their scopes, with the parameters first
	calls     []keptCall
	locations []dwarf.Location
	programs  dwarf.Expression
}

type keptScope struct {
	scope
	start, end uint32 // a window of ranges
}

// NewDescriber returns a workspace, or nil if m is.
func (m *Module) NewDescriber(target Target) *Describer {
	if m == nil {
		return nil
	}
	return &Describer{Locator: Locator{Module: m}, target: target}
}

// Begin comes before a function's DAG is selected into code. It reports whether it has debug information.
func (d *Describer) Begin(source, dag *ir.Func, code *mir.Func, optimize bool) bool {
	d.source, d.code, d.optimize = source, code, optimize
	d.firstStamp, d.spans, d.trackedCalls, d.arguments = 0, d.spans[:0], d.trackedCalls[:0], d.arguments[:0]
	d.opening, d.active = d.Start(dag)
	d.full = d.active && d.units[d.unit].full
	return d.active
}

// Finish is the last showing of the function, just before it is printed. It reports whether it has debug information.
func (d *Describer) Finish() bool {
	if d == nil || !d.active {
		return false
	}
	for _, merge := range d.code.Debug.Merges {
		d.setPoint(merge.Result, d.common(d.placeOf(merge.First), d.placeOf(merge.Second)))
	}
	d.listInstrs()
	if d.full {
		d.addRetained()
	}
	f := &function{unit: d.unit, end: before(len(d.printed)), retained: d.retained}
	d.labels = ir.Cleared(d.labels, 2*len(d.printed)+1)
	d.findRows()
	d.keepScopes(f)
	if d.full {
		d.keepVariables(f)
	}
	d.functions[d.f.Global.ID] = f
	return true
}

// placeOf is [Locator.At] for an origin that may be a stamp or a merge.
func (d *Describer) placeOf(origin ir.Origin) Point {
	if int(origin) >= len(d.pointOf) || d.pointOf[origin] == 0 {
		origin = d.code.Debug.Source(origin)
	}
	return d.At(origin)
}

func (d *Describer) listInstrs() {
	f, isTarget := d.code, false
	d.printed = ir.WithRoom(d.printed[:0], len(f.Instrs))
	for _, b := range f.Order {
		code, first := f.Code(b), true
		isTarget = isTarget || f.Blocks[b].Labeled
		for i := range code {
			if in := &code[i]; in.Op.IsPrinted() {
				d.printed = append(d.printed, printed{Instr: in, startsBlock: first, isTarget: isTarget})
				first, isTarget = false, false
			}
		}
	}
}

// pointAt returns the place of the i-th instruction. One that has none belongs with the code before it, unless
// it starts a block, which other code may lead to.
func (d *Describer) pointAt(i int, inBody bool) Point {
	p := d.placeOf(d.printed[i].Origin)
	if !inBody && p.Line == 0 {
		return Point{}
	}
	for next := i + 1; p.File == 0 && d.printed[i].startsBlock && next < len(d.printed) && !d.printed[next].startsBlock; next++ {
		p = d.placeOf(d.printed[next].Origin)
		// But an inlined function starts no sooner, or its parameters would not be in place.
		for s := d.Frame(p.Scope); s != 0 && (int(s) >= len(d.opened) || d.opened[s] == 0); s = d.Frame(p.Scope) {
			p = Point{d.scopes[s].call, d.scopes[s].parent}
		}
	}
	return p
}

// findRows makes the line table and the ranges of the scopes. The prologue has no place in the source, so the
// first row ends it. A row is a statement, where a debugger may stop, if it is on a new line or a jump leads to it.
func (d *Describer) findRows() {
	d.rows, d.closed, d.opened = d.rows[:0], d.closed[:0], d.opened[:0]
	now, statement := Point{Row: d.opening}, Point{}
	for i := range d.printed {
		in, inBody := &d.printed[i], len(d.rows) > 0
		p := d.pointAt(i, inBody)
		if p.File == 0 {
			continue
		}
		d.changeScope(now.Scope, p.Scope, before(i))
		row, line := p.Row, Point{mc.Row{File: p.File, Line: p.Line}, d.Frame(p.Scope)}
		switch {
		case !inBody:
			row.Flags, statement = mc.PrologueEnd, line
		case p.Line != 0 && (line != statement || in.isTarget):
			statement = line
		case p.Row == now.Row:
			now = p
			continue
		default:
			row.Flags = mc.NotStatement
		}
		d.rows, in.hasRow, now = append(ir.WithRoom(d.rows, 1), row), true, p
	}
	d.changeScope(now.Scope, 0, before(len(d.printed)))
	d.closed = append(d.closed, scopeRange{dwarf.Range{To: before(len(d.printed))}, 0})
	if last := len(d.rows) - 1; last >= 0 {
		d.rows[last].Flags &^= mc.NotStatement // see mc.RowFlags
	}
}

// changeScope closes and opens the ranges that lie between two scopes.
func (d *Describer) changeScope(from, to ScopeID, at dwarf.Place) {
	for from != to {
		d.opened = ir.Extended(d.opened, len(d.scopes))
		if d.scopes[from].depth >= d.scopes[to].depth {
			d.closed = append(ir.WithRoom(d.closed, 1), scopeRange{dwarf.Range{From: d.opened[from], To: at}, from})
			from = d.scopes[from].parent
		} else {
			d.opened[to], to = at, d.scopes[to].parent
		}
	}
}

func (d *Describer) keepScopes(f *function) {
	f.scopes, f.ranges = make([]keptScope, len(d.scopes)), make([]dwarf.Range, len(d.closed))
	for _, r := range d.closed {
		f.scopes[r.scope].end++
	}
	var total uint32
	for i := range f.scopes {
		f.scopes[i], total = keptScope{d.scopes[i], total, total}, total+f.scopes[i].end
	}
	for _, r := range d.closed {
		f.ranges[f.scopes[r.scope].end] = d.labeled(r.Range)
		f.scopes[r.scope].end++
	}
}

func (f *function) rangesOf(s ScopeID) []dwarf.Range {
	return f.ranges[f.scopes[s].start:f.scopes[s].end]
}

// labeled asks for the labels that a range needs.
func (d *Describer) labeled(r dwarf.Range) dwarf.Range {
	d.labels[r.From.Label()], d.labels[r.To.Label()] = true, true
	return r
}

// addRetained adds the variables that no record is left for.
func (d *Describer) addRetained() {
	for _, field := range d.expression.decode(d.Module, d.retained).Fields {
		d.variableFor(scopeKey{node: field.Node})
	}
}

// sortedVariables returns the variables in the order of their entries.
func (d *Describer) sortedVariables() []uint32 {
	d.scratch = d.scratch[:0]
	for id := range d.variables {
		d.scratch = append(d.scratch, uint32(id))
	}
	slices.SortFunc(d.scratch, func(a, b uint32) int {
		x, y := &d.variables[a], &d.variables[b]
		return cmp.Or(cmp.Compare(x.scope, y.scope), cmp.Compare(x.arg-1, y.arg-1), cmp.Compare(a, b)) // an arg of 0 comes last
	})
	return d.scratch
}

// Open starts to write the function, just after its symbol. It may be written more than once.
func (d *Describer) Open(out mc.Stream) {
	d.cursor.instr, d.cursor.row = 0, 0
	if d.opening.File != 0 && d.opening.Line != 0 {
		out.Row(d.opening)
	}
}

// Before writes what goes before the next instruction, or after the last.
func (d *Describer) Before(out mc.Stream) {
	i := d.cursor.instr
	if i > 0 && d.labels[2*i] {
		out.Define(mc.DebugLabel.Label(uint32(2 * i)))
	}
	if i < len(d.printed) && d.printed[i].hasRow {
		out.Row(d.rows[d.cursor.row])
		d.cursor.row++
	}
}

// After writes what goes just after an instruction.
func (d *Describer) After(out mc.Stream) {
	if label := 2*d.cursor.instr + 1; d.labels[label] {
		out.Define(mc.DebugLabel.Label(uint32(label)))
	}
	d.cursor.instr++
}
