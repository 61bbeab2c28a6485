package debuginfo

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/dwarf"
)

// locating is the part of a [Describer] that turns spans into locations in the final code.
type locating struct {
	placeOfMoment []dwarf.Place // for the run in hand
	stretches     []stretch
	lists         []stretchList // by piece
	cursors       []uint32
	kept          function // whose memory is reused
}

// stretchList has the ends of a list that is linked through stretch.next.
type stretchList struct{ first, last uint32 }

// stretch says where a piece is in some of the final code.
type stretch struct {
	dwarf.Range
	placed
	next uint32 // 0 ends a list
}

type variableForm uint8

const (
	gone     variableForm = iota
	listed                // a window of locations
	settled               // it has one location, a window of programs, wherever it is in scope
	constant              // likewise, but start and end are the halves of its value
	atPlace               // a label, at the dwarf.Place start
)

type keptVariable struct {
	node       ir.MD
	scope      ScopeID
	start, end uint32
	tag        dwarf.Tag
	form       variableForm
}

type keptCall struct {
	callee     *ir.Global
	at         dwarf.Range
	tail       bool
	start, end uint32 // a window of locations, each with its register, or theTarget, in place of a range
}

const theTarget = ^dwarf.Place(0)

func (d *Describer) keepVariables(f *function) {
	k := &d.kept
	k.variables, k.calls, k.locations, k.programs = k.variables[:0], k.calls[:0], k.locations[:0], k.programs[:0]
	d.stretches, d.lists = append(d.stretches[:0], stretch{}), ir.Cleared(d.lists, len(d.pieces))
	for p := range d.pieces {
		if always := d.pieces[p].always; always != unknown {
			d.addStretch(pieceID(p), dwarf.Range{To: f.end}, placed{value: always})
		}
	}
	if d.firstStamp != 0 {
		d.followRuns()
		d.keepCalls()
	}
	for _, id := range d.sortedVariables() {
		if v := &d.variables[id]; len(f.rangesOf(v.scope)) > 0 {
			k.variables = append(k.variables, d.keepVariable(v, f.rangesOf(v.scope)))
		}
	}
	base, _ := d.target.Locals()
	f.frameBase, f.hasCalls = d.target.DwarfNumber(base), d.optimize
	f.variables, f.calls, f.locations, f.programs = slices.Clone(k.variables), slices.Clone(k.calls), slices.Clone(k.locations), slices.Clone(k.programs)
}

// indexOf returns where an instruction was when it was tracked, or -1 if it is new or stands for several.
func (d *Describer) indexOf(origin ir.Origin) int {
	if origin < d.firstStamp || int(origin-d.firstStamp) >= len(d.blockOf) {
		return -1
	}
	return int(origin - d.firstStamp)
}

// followRuns cuts the final code into runs, each made from the instructions of one tracked block in their order.
func (d *Describer) followRuns() {
	d.placeOfMoment = ir.Extended(d.placeOfMoment, 2*len(d.blockOf)+1)
	first, last, start := -1, -1, 0 // the indices of the run, and the first instruction that no run has
	for i, in := range d.printed {
		index := d.indexOf(in.Origin)
		if in.Origin == 0 && !in.startsBlock {
			continue
		}
		if first >= 0 && (in.startsBlock || index < last || d.blockOf[index] != d.blockOf[last]) {
			d.endRun(first, last, before(i))
			first, start = -1, i
		}
		switch {
		case in.Origin == 0: // a prologue, in which all is as at the start of what follows
			start = i
			continue
		case index < 0:
			start = i + 1
			continue
		case first < 0:
			first, d.placeOfMoment[2*index] = index, before(start)
		case index == last:
			continue
		default:
			for m := 2*last + 2; m <= 2*index; m++ {
				d.placeOfMoment[m] = before(i)
			}
		}
		// A debugger looks for a caller's variables at the last byte of the call.
		last, d.placeOfMoment[2*index+1] = index, before(i+1)
		if in.Flags&mir.Calls != 0 || d.isTailCall(i) {
			d.placeOfMoment[2*index+1] = before(i) + 1
		}
	}
	if first >= 0 {
		d.endRun(first, last, before(len(d.printed)))
	}
}

func (d *Describer) endRun(first, last int, end dwarf.Place) {
	d.placeOfMoment[2*last+2] = end
	window := d.spansOf[d.blockOf[first]]
	for _, s := range d.spans[window.start:window.end] {
		from, to := max(s.from, moment(2*first)), min(s.to, moment(2*last+2))
		if from < to && d.placeOfMoment[from] < d.placeOfMoment[to] && d.pieces[s.piece].always == unknown {
			d.addStretch(s.piece, dwarf.Range{From: d.placeOfMoment[from], To: d.placeOfMoment[to]}, s.placed)
		}
	}
}

func (d *Describer) addStretch(p pieceID, r dwarf.Range, at placed) {
	list := &d.lists[p]
	if last := &d.stretches[list.last]; last.To >= r.From && last.placed == at {
		last.To = max(last.To, r.To)
		return
	}
	id := uint32(len(d.stretches))
	d.stretches = append(ir.WithRoom(d.stretches, 1), stretch{Range: r, placed: at})
	if list.first == 0 {
		list.first = id
	} else {
		d.stretches[list.last].next = id
	}
	list.last = id
}

// callAt returns the call that the i-th instruction was made from, or nil. One that stands for several has no arguments.
func (d *Describer) callAt(i int) (_ *trackedCall, merged bool) {
	origin, merges := d.printed[i].Origin, d.code.Debug.Merges
	for d.indexOf(origin) < 0 {
		m, found := slices.BinarySearchFunc(merges, origin, func(m mir.Merge, o ir.Origin) int { return cmp.Compare(m.Result, o) })
		if !found {
			return nil, false
		}
		origin, merged = merges[m].First, true
	}
	index := uint32(d.indexOf(origin))
	if c, found := slices.BinarySearchFunc(d.trackedCalls, index, func(c trackedCall, index uint32) int { return cmp.Compare(c.index, index) }); found {
		return &d.trackedCalls[c], merged
	}
	return nil, false
}

// isTailCall reports whether the i-th instruction is the jump that ends one.
func (d *Describer) isTailCall(i int) bool {
	if i+1 < len(d.printed) && !d.printed[i+1].startsBlock {
		return false
	}
	c, _ := d.callAt(i)
	return c != nil && c.tail
}

func (d *Describer) keepCalls() {
	k := &d.kept
	for i, in := range d.printed {
		if len(d.trackedCalls) == 0 || in.Flags&mir.Calls == 0 && !d.isTailCall(i) {
			continue
		}
		c, merged := d.callAt(i)
		if c == nil {
			continue
		}
		kept := keptCall{c.callee, dwarf.Range{From: before(i), To: after(i)}, c.tail, uint32(len(k.locations)), 0}
		d.labels[kept.at.To.Label()] = true
		if c.tail {
			d.labeled(kept.at)
		}
		for j := c.start; j < c.end && !merged; j++ {
			a, start := &d.arguments[j], uint32(len(k.programs))
			what := dwarf.Place(d.target.DwarfNumber(a.reg))
			if a.isTarget {
				what = theTarget
			}
			k.programs = d.appendSteps(k.programs, a.placed)
			k.locations = append(k.locations, dwarf.Location{Range: dwarf.Range{From: what}, Start: start, End: uint32(len(k.programs))})
		}
		kept.end = uint32(len(k.locations))
		k.calls = append(ir.WithRoom(k.calls, 1), kept)
	}
}

// keepVariable finds the locations of a variable, within the ranges of its scope.
func (d *Describer) keepVariable(v *variable, scope []dwarf.Range) keptVariable {
	k := &d.kept
	kept := keptVariable{node: v.node, scope: v.scope, tag: dwarf.TagVariable, start: uint32(len(k.locations))}
	first := &d.stretches[d.lists[v.pieces].first]
	switch {
	case v.isLabel:
		kept.tag = dwarf.TagLabel
		if first.value == labelValue {
			kept.form, kept.start, d.labels[first.From.Label()] = atPlace, uint32(first.From), true
		}
		return kept
	case v.arg != 0:
		kept.tag = dwarf.TagFormalParameter
	}
	hull := dwarf.Range{From: scope[0].From, To: scope[len(scope)-1].To}
	d.listLocations(v, scope)
	switch list := k.locations[kept.start:]; {
	case len(list) == 0:
	case len(list) == 1 && list[0].Range == hull:
		kept.form, kept.start, kept.end, k.locations = settled, list[0].Start, list[0].End, k.locations[:kept.start]
		if value := &d.values[first.value]; v.numPieces == 1 && d.pieces[v.pieces].bits == whole && first.next == 0 && !value.isAddress {
			if steps := d.stepsOf(value); len(steps) == 1 && steps[0].op == dwarf.OpConstU {
				kept.form, kept.start, kept.end = constant, uint32(steps[0].operand), uint32(steps[0].operand>>32)
			}
		}
	default:
		kept.form, kept.end = listed, uint32(len(k.locations))
		for _, l := range list {
			d.labeled(l.Range)
		}
	}
	return kept
}

// listLocations goes through the stretches of all the pieces of a variable together.
func (d *Describer) listLocations(v *variable, scope []dwarf.Range) {
	k, size := &d.kept, uint32(0)
	d.cursors = d.cursors[:0]
	for p := v.pieces; p != 0; p = d.pieces[p].next {
		d.cursors = append(d.cursors, d.lists[p].first)
		if d.pieces[p].bits != whole && size == 0 {
			size = d.bitsOf(v.typ)
		}
	}
	start, end := len(k.locations), scope[len(scope)-1].To
	for at := scope[0].From; at < end; {
		until := end
		for i := range d.cursors {
			for d.cursors[i] != 0 && d.stretches[d.cursors[i]].To <= at {
				d.cursors[i] = d.stretches[d.cursors[i]].next
			}
			if s := &d.stretches[d.cursors[i]]; s.From > at {
				until = min(until, s.From)
			} else if d.cursors[i] != 0 {
				until = min(until, s.To)
			}
		}
		for scope[0].To <= at {
			scope = scope[1:]
		}
		l := dwarf.Location{Range: dwarf.Range{From: at, To: until}, Start: uint32(len(k.programs))}
		at = until
		if scope[0].From >= until {
			continue
		}
		k.programs = d.appendPieces(k.programs, v, l.From, size)
		l.End = uint32(len(k.programs))
		switch last := len(k.locations) - 1; {
		case l.End == l.Start || l.End-l.Start > dwarf.MaxExpression:
			k.programs = k.programs[:l.Start]
		case last >= start && k.locations[last].To == l.From && bytes.Equal(k.programs[k.locations[last].Start:l.Start], k.programs[l.Start:]):
			k.locations[last].To, k.programs = l.To, k.programs[:l.Start]
		default:
			k.locations = append(ir.WithRoom(k.locations, 1), l)
		}
	}
}

// bitsOf returns the size of a type, or the largest number if that is not known.
func (d *Describer) bitsOf(t ir.MD) uint32 {
	size := d.underlying(d.Module, t, func(n ir.MDNode) bool { return n.Field(di.Size).Kind == ir.MDInt }).Field(di.Size).Int
	if size <= 0 || size > math.MaxUint32 {
		return math.MaxUint32
	}
	return uint32(size)
}

// appendPieces appends the location of a variable of some bits at a place, which the cursors have reached.
func (d *Describer) appendPieces(e dwarf.Expression, v *variable, at dwarf.Place, size uint32) dwarf.Expression {
	e = ir.WithRoom(e, 32)
	var done uint32
	for i, p := 0, v.pieces; p != 0; i, p = i+1, d.pieces[p].next {
		s, part := &d.stretches[d.cursors[i]], d.pieces[p].bits
		switch {
		case d.cursors[i] == 0 || s.From > at || part.from < done:
		case part == whole || part.from == 0 && part.to >= size:
			return d.appendLocation(e, s.placed)
		case part.from < size && (part.to < whole.to || size < whole.to):
			if part.from > done {
				e = e.Piece(uint64(part.from - done))
			}
			done = min(part.to, size)
			e = d.appendLocation(e, s.placed).Piece(uint64(done - part.from))
		}
	}
	if done != 0 && done < size && size != math.MaxUint32 {
		e = e.Piece(uint64(size - done)) // or a debugger would show zeros
	}
	return e
}

// appendLocation appends a description of where a value is.
func (d *Describer) appendLocation(e dwarf.Expression, p placed) dwarf.Expression {
	v := &d.values[p.value]
	if steps := d.stepsOf(v); v.isAddress {
		return d.appendSteps(e, p)
	} else if len(steps) == 1 && steps[0].op == pushNumber {
		if r, inRegister := d.registerOf(p.homes[0]); inRegister {
			return e.InRegister(r)
		} else if e, inMemory := d.appendAddress(e, p.homes[0], v.numbers[0]); inMemory {
			return e
		}
	}
	return d.appendSteps(e, p).Op(dwarf.OpStackValue)
}

func (d *Describer) registerOf(h home) (mc.DwarfReg, bool) {
	if h < firstHome || key(h-firstHome) >= firstSlot {
		return 0, false
	}
	return d.target.DwarfNumber(mir.PReg(h - firstHome)), true
}

// appendAddress appends the address of a home that is not a register now, and reports whether it has one.
func (d *Describer) appendAddress(e dwarf.Expression, h home, n number) (dwarf.Expression, bool) {
	if h != arrival {
		return d.appendSlot(e, mir.SlotID(key(h-firstHome)-firstSlot)), true
	}
	if at := d.target.Arrival(int(n - 1)); at.OnStack {
		return d.appendArgument(e, uint64(at.Offset)), true
	}
	return e, false
}

func (d *Describer) appendSlot(e dwarf.Expression, id mir.SlotID) dwarf.Expression {
	slot := &d.code.Slots[id]
	if slot.Incoming {
		return d.appendArgument(e, uint64(slot.Offset))
	}
	_, offset := d.target.Locals()
	return e.Signed(dwarf.OpFBReg, offset+slot.Offset)
}

func (d *Describer) appendArgument(e dwarf.Expression, offset uint64) dwarf.Expression {
	if base, first, needed := d.target.Arguments(); needed {
		return e.Register(d.target.DwarfNumber(base), first+int64(offset))
	}
	return e.Op(dwarf.OpCallFrameCFA).Unsigned(dwarf.OpPlusUConst, offset)
}

// appendSteps appends the program of a value.
func (d *Describer) appendSteps(e dwarf.Expression, p placed) dwarf.Expression {
	v := &d.values[p.value]
	for _, s := range d.stepsOf(v) {
		switch s.op {
		case pushNumber:
			e = d.appendNumber(e, p.homes[s.operand], v.numbers[s.operand])
		case pushSlot:
			e = d.appendSlot(e, mir.SlotID(s.operand))
		case pushArgument:
			e = d.appendArgument(e, s.operand)
		default:
			e = appendStep(e, s)
		}
	}
	return e
}

func (d *Describer) appendNumber(e dwarf.Expression, h home, n number) dwarf.Expression {
	if r, inRegister := d.registerOf(h); inRegister {
		return e.Register(r, 0)
	}
	if e, inMemory := d.appendAddress(e, h, n); inMemory {
		return e.Op(dwarf.OpDeref)
	}
	return e.OnEntry(d.target.DwarfNumber(d.target.Arrival(int(n-1)).Reg), d.version)
}

// appendStep appends one of DWARF's own operations.
func appendStep(e dwarf.Expression, s step) dwarf.Expression {
	switch s.op {
	case dwarf.OpConstU:
		return e.Const(s.operand)
	case dwarf.OpPlusUConst:
		return e.Unsigned(s.op, s.operand)
	case dwarf.OpDerefSize:
		return append(e.Op(s.op), byte(s.operand))
	}
	return e.Op(s.op)
}
