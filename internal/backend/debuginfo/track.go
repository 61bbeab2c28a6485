package debuginfo

import (
	"cmp"
	"slices"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// moment is a time in the code as allocation leaves it. The instruction at index i of Func.Instrs starts at 2i.
// At 2i+1 it is under way: it has destroyed all that it will, and has yet to define anything.
type moment uint32

// home is where a number is to be had.
type home uint32

const (
	nowhere home = iota
	// arrival is where the caller put a parameter: its stack argument, or its register as that was on entry.
	arrival
	firstHome // plus a key
)

const (
	firstSlot key = 64
	noKey         = ^key(0)
)

// placed is a value, and a home for each of its numbers.
type placed struct {
	value valueID
	homes [maxNumbers]home
}

// span says where a piece is during some moments of one block.
type span struct {
	placed
	piece    pieceID
	from, to moment
}

// trackedCall is a call, and where its caller can find the arguments again while it runs.
type trackedCall struct {
	call
	index      uint32 // in Func.Instrs
	start, end uint32 // a window of tracker.arguments
}

type argument struct {
	placed
	reg      mir.PReg
	isTarget bool
}

// tracker is the part of a [Describer] that follows values through the allocated code.
type tracker struct {
	flow
	machine    *mir.Machine
	firstPiece key
	filled     mir.RegSet // the registers that hold a number
	order      []mir.BlockID
	lastBlock  []mir.BlockID // by piece: the last that has a use for it
	firstPhi   []uint32      // by block
	bound      []bool        // by number: the value of some piece depends on it
	arrives    []bool        // by number: it has the home arrival

	// These serve the last pass, which makes the spans.
	noting  bool
	changed bool
	copies  []uint16 // by number: how many registers and slots hold it
	homes   []home   // by number: the one that was last used
	open    []span   // one for each piece that is bound; the value is unknown while a number has no home
	isOpen  []bool   // by piece

	firstStamp   ir.Origin     // of the instruction at index 0; 0 if nothing was tracked
	blockOf      []mir.BlockID // by index
	spans        []span
	spansOf      []spanWindow // by block
	trackedCalls []trackedCall
	arguments    []argument
}

// spanWindow bounds the spans of one block.
type spanWindow struct{ start, end uint32 }

// Track is the second showing of the function, just after allocation.
func (d *Describer) Track(machine *mir.Machine) {
	f := d.code
	if len(d.list) == 0 && len(d.calls) == 0 {
		return
	}
	d.Block()
	d.machine, d.firstPiece, d.noting = machine, firstSlot+key(len(f.Slots)), false
	d.reset(int(d.firstPiece)+len(d.pieces), len(f.Blocks))
	d.orderBlocks()
	d.findNumbers()
	d.findLastBlocks()

	d.exits[0].stale = true
	for again := true; again; {
		again = false
		for _, b := range d.order {
			if !d.exits[b].stale {
				continue
			}
			d.exits[b].stale, again = false, true
			d.run(b)
			wanted := func(k key) bool { return k < d.firstPiece || d.isEdge(b) || b <= d.lastBlock[k-d.firstPiece] }
			if d.leave(b, wanted) {
				for _, e := range f.Blocks[b].Succs {
					d.exits[e.Block].stale = true
				}
			}
		}
	}

	d.noting, d.spansOf = true, ir.Cleared(d.spansOf, len(f.Blocks))
	d.copies, d.homes, d.isOpen = ir.Cleared(d.copies, len(d.needs)), ir.Cleared(d.homes, len(d.needs)), ir.Cleared(d.isOpen, len(d.pieces))
	d.blockOf = ir.Cleared(d.blockOf, len(f.Instrs))
	for b := range mir.BlockID(len(f.Blocks)) {
		start := uint32(len(d.spans))
		d.run(b)
		d.spansOf[b] = spanWindow{start, uint32(len(d.spans))}
	}
	d.firstStamp = ir.Origin(len(d.f.Sites))
	for i := range f.Instrs {
		f.Instrs[i].Origin = f.Stamp(f.Instrs[i].Origin)
	}
}

// isEdge reports whether allocation made a block, for the moves on an edge.
func (d *Describer) isEdge(b mir.BlockID) bool { return int(b) >= len(d.firstOf)-1 }

// orderBlocks lists the blocks in reverse postorder, and finds the phis of each.
func (d *Describer) orderBlocks() {
	f := d.code
	d.order, d.firstPhi = d.order[:0], ir.Cleared(d.firstPhi, len(f.Blocks))
	for b := mir.BlockID(0); !d.isEdge(b); b++ {
		d.order = append(d.order, b)
		for _, e := range f.Blocks[b].Succs {
			if d.isEdge(e.Block) {
				d.order = append(d.order, e.Block)
			}
		}
	}
	for i, phi := range slices.Backward(f.Debug.Phis) {
		d.firstPhi[phi.Block] = uint32(i)
	}
}

// findNumbers settles which numbers are worth following.
func (d *Describer) findNumbers() {
	f := d.code
	d.needs = ir.Extended(d.needs, 1+len(f.DAG.Params)+len(f.VRegs))
	d.bound, d.arrives = ir.Cleared(d.bound, len(d.needs)), ir.Cleared(d.arrives, len(d.needs))
	for n, bytes := range d.needs {
		d.bound[n] = bytes != 0
	}
	for i, param := range f.DAG.Params {
		if d.target.Arrival(i).OnStack {
			d.arrives[i+1] = !f.DAG.MayContain(ir.OpTailCall) && !d.target.Arrival(i).ByValue // a tail call may overwrite it
		} else {
			d.arrives[i+1] = d.optimize && wordBits(f.DAG, param) != 0
		}
	}
	for i := 0; i < len(f.Instrs) && len(d.calls) > 0; i++ {
		if in := &f.Instrs[i]; in.Flags&(mir.Calls|mir.Returns) != 0 {
			for _, o := range f.Operands(in) {
				if d.isWordArgument(o) {
					d.need(d.numberOf(o.VReg()), 1)
				}
			}
		}
	}
}

func (d *Describer) isWordArgument(o mir.Operand) bool {
	const generalBank = 0
	return o.IsUse() && o.ID != 0 && d.machine.Classes[d.code.VRegs[o.ID].Class].Bank == generalBank
}

// findLastBlocks lets a piece be forgotten once its scope is over, and any loop round that which it was bound before.
func (d *Describer) findLastBlocks() {
	f := d.code
	blocks := len(d.firstOf) - 1
	d.scratch = ir.Cleared(d.scratch, blocks+len(d.scopes))
	loopEnd, scopeEnd := d.scratch[:blocks], d.scratch[blocks:]
	for b := range mir.BlockID(blocks) {
		for _, e := range f.Blocks[b].Succs {
			if d.isEdge(e.Block) {
				e = f.Blocks[e.Block].Succs[0]
			}
			if e.Block <= b {
				loopEnd[e.Block] = uint32(b)
			}
		}
		for _, in := range f.Code(b) {
			s := d.At(f.Debug.Source(in.Origin)).Scope
			for int(s) >= len(scopeEnd) { // no variable has this one
				s = d.scopes[s].parent
			}
			scopeEnd[s] = uint32(b)
		}
	}
	for s := len(scopeEnd) - 1; s > 0; s-- {
		scopeEnd[d.scopes[s].parent] = max(scopeEnd[d.scopes[s].parent], scopeEnd[s])
	}
	scopeEnd[0] = uint32(blocks)
	const furthestLoop = 1024 // blocks
	d.lastBlock = ir.Cleared(d.lastBlock, len(d.pieces))
	for b := range uint32(blocks) {
		for _, binding := range d.list[d.firstOf[b]:d.firstOf[b+1]] {
			if d.lastBlock[binding.piece] != 0 {
				continue
			}
			last := scopeEnd[d.variables[d.pieces[binding.piece].variable].scope]
			for header := b + 1; header <= last && int(last) < blocks-1 && header < b+furthestLoop; header++ {
				last = max(last, loopEnd[header])
			}
			d.lastBlock[binding.piece] = mir.BlockID(last)
		}
	}
}

// run follows one block.
func (d *Describer) run(b mir.BlockID) {
	f := d.code
	block := &f.Blocks[b]
	d.enterBlock(b)
	var bindings []binding
	if !d.isEdge(b) {
		bindings = d.list[d.firstOf[b]:d.firstOf[b+1]]
	}
	for i := block.Start; i < block.End; i++ {
		in := &f.Instrs[i]
		for ; len(bindings) > 0 && (bindings[0].before <= in.Origin || i == block.End-1); bindings = bindings[1:] {
			d.rebind(bindings[0], moment(2*i), moment(2*block.End))
		}
		if d.noting {
			d.blockOf[i] = b
		}
		d.execute(in, i)
	}
	if d.noting {
		for _, s := range d.open {
			d.closeSpan(s, moment(2*block.End))
			d.isOpen[s.piece] = false
		}
		d.open = d.open[:0]
		for _, k := range d.held {
			if k < d.firstPiece {
				d.hold(k, 0)
			}
		}
	}
}

func (d *Describer) enterBlock(b mir.BlockID) {
	f := d.code
	d.enter(f.Blocks[b].Preds)
	d.filled, d.changed = 0, true
	for _, k := range d.held {
		if k < firstSlot {
			d.filled |= 1 << k
		}
		switch {
		case !d.noting:
		case k < d.firstPiece:
			d.copies[d.now[k]]++
		default:
			d.openSpan(pieceID(k - d.firstPiece))
		}
	}
	for i := 0; b == 0 && i < len(f.DAG.Params); i++ {
		if at := d.target.Arrival(i); !at.OnStack {
			d.hold(d.keyOf(mir.Phys(at.Reg)), number(i+1))
		}
	}
	for _, phi := range f.Debug.Phis[d.firstPhi[b]:] {
		if phi.Block != b {
			break
		}
		d.hold(d.keyOf(phi.Place), d.numberOf(phi.Def))
	}
}

// rebind gives a piece a value, and ends those that it overlaps.
func (d *Describer) rebind(b binding, at, blockEnd moment) {
	if b.value == labelValue {
		if d.noting {
			d.spans = append(d.spans, span{placed{value: labelValue}, b.piece, at, blockEnd})
		}
		return
	}
	bound := &d.pieces[b.piece]
	for p := d.variables[bound.variable].pieces; p != 0; p = d.pieces[p].next {
		if d.pieces[p].overlaps(bound.bits) {
			d.now[d.firstPiece+key(p)] = 0
		}
	}
	d.set(d.firstPiece+key(b.piece), uint32(b.value))
	if d.noting {
		d.openSpan(b.piece)
	}
}

// keyOf returns the key of an operand that is a register or a slot, or else noKey.
func (d *Describer) keyOf(o mir.Operand) key {
	switch {
	case o.Kind == mir.KindSlot && firstSlot+key(o.ID) < d.firstPiece:
		return firstSlot + key(o.ID)
	case (o.Kind == mir.KindReg || o.Kind == mir.KindPhys) && key(o.Phys) < firstSlot:
		return key(o.Phys)
	}
	return noKey
}

// hold says which number a register or slot has now, if any.
func (d *Describer) hold(k key, n number) {
	if d.needs[n] == 0 {
		n = 0
	}
	if k == noKey || d.now[k] == uint32(n) {
		return
	}
	if old := d.now[k]; d.noting {
		d.copies[old]--
		d.copies[n]++
		d.changed = d.changed || d.bound[old] && d.homes[old] == firstHome+home(k) || d.bound[n] && d.copies[n] == 1
	}
	d.set(k, uint32(n))
	if k < firstSlot && n == 0 {
		d.filled &^= 1 << k
	} else if k < firstSlot {
		d.filled |= 1 << k
	}
}

// execute follows the instruction at an index.
func (d *Describer) execute(in *mir.Instr, index uint32) {
	operands := d.code.Operands(in)
	if in.Op == mir.Copy {
		d.refresh(moment(2 * index))
		d.hold(d.keyOf(operands[0]), d.moved(in, operands[0], operands[1]))
		return
	}
	destroyed := in.Clobbers
	for _, o := range operands {
		switch k := d.keyOf(o); {
		case k >= firstSlot:
		case o.IsDef() || o.Kind == mir.KindPhys:
			destroyed |= 1 << k
		case o.ID != 0 && d.needs[d.numberOf(o.VReg())] != 0:
			d.hold(k, d.numberOf(o.VReg())) // a move that was not needed may have been dropped
		}
	}
	d.refresh(moment(2 * index))
	switch {
	case in.Op == mir.Receive && index == d.code.Blocks[0].Start:
		destroyed = 0
	case in.Flags&mir.Returns != 0: // the epilogue runs first
		for _, k := range d.held {
			if k < d.firstPiece {
				d.hold(k, 0)
			}
		}
	case in.Flags&mir.Calls != 0:
		destroyed |= d.partlyPreserved()
	}
	for r := range (destroyed & d.filled).All() {
		d.hold(key(r), 0)
	}
	d.refresh(moment(2*index + 1))
	if d.noting && in.Flags&(mir.Calls|mir.Returns) != 0 {
		d.noteCall(in, index)
	}
	for _, o := range operands {
		if o.Kind == mir.KindReg && o.IsDef() {
			d.hold(d.keyOf(o), d.numberOf(o.VReg()))
		}
	}
}

// moved returns the number that a copy leaves in its result.
func (d *Describer) moved(in *mir.Instr, to, from mir.Operand) number {
	if to.Kind == mir.KindReg && to.ID != 0 {
		return d.numberOf(to.VReg())
	}
	if k := d.keyOf(from); k != noKey && int(d.needs[d.now[k]]) <= d.machine.Classes[in.Aux].Size {
		return number(d.now[k])
	}
	return 0
}

// partlyPreserved returns the registers of which a call keeps too little for the numbers in them.
func (d *Describer) partlyPreserved() (lost mir.RegSet) {
	for i := range d.machine.Classes {
		class := &d.machine.Classes[i]
		for r := range (class.CallsClobber & d.filled).All() {
			if int(d.needs[d.now[r]]) > class.Size/2 {
				lost |= 1 << r
			}
		}
	}
	return lost
}

func (d *Describer) openSpan(p pieceID) {
	d.changed = true
	if !d.isOpen[p] {
		d.open, d.isOpen[p] = append(d.open, span{piece: p}), true
	}
}

func (d *Describer) closeSpan(s span, at moment) {
	s.to = at
	if s.value != unknown && s.from < at {
		d.spans = append(ir.WithRoom(d.spans, 1), s)
	}
}

// refresh starts a new span for each piece that has moved.
func (d *Describer) refresh(at moment) {
	if !d.noting || !d.changed {
		return
	}
	d.changed = false
	for i := range d.open {
		s := &d.open[i]
		if now := d.place(valueID(d.now[d.firstPiece+key(s.piece)]), d.variables[d.pieces[s.piece].variable].scope); now != s.placed {
			d.closeSpan(*s, at)
			s.placed, s.from = now, at
		}
	}
}

// place finds homes for the numbers of a value that is wanted in a scope, or else returns an unknown one.
func (d *Describer) place(v valueID, in ScopeID) placed {
	p := placed{value: v}
	for i, n := range d.values[v].numbers {
		if n == 0 {
			break
		}
		// From an inlined frame, gdb works out a value on entry in the wrong one.
		if p.homes[i] = d.homeOf(n); p.homes[i] == nowhere || p.homes[i] == arrival && d.Frame(in) != 0 && !d.target.Arrival(int(n-1)).OnStack {
			return placed{}
		}
	}
	return p
}

// homeOf keeps to one home for as long as it can, so that the lists are short.
func (d *Describer) homeOf(n number) home {
	switch h := d.homes[n]; {
	case d.copies[n] == 0 && d.arrives[n]:
		return arrival
	case d.copies[n] == 0:
		return nowhere
	case h == nowhere || d.now[h-firstHome] != uint32(n):
		i := slices.IndexFunc(d.held, func(k key) bool { return k < d.firstPiece && d.now[k] == uint32(n) })
		d.homes[n] = firstHome + home(d.held[i])
	}
	return d.homes[n]
}

// noteCall finds the arguments that outlive a call, from which a debugger gets the callee's values on entry.
func (d *Describer) noteCall(in *mir.Instr, index uint32) {
	i, found := slices.BinarySearchFunc(d.calls, in.Origin, func(c call, stamp ir.Origin) int { return cmp.Compare(c.stamp, stamp) })
	if !found {
		return
	}
	tracked := trackedCall{call: d.calls[i], index: index, start: uint32(len(d.arguments))}
	scope := d.placeOf(in.Origin).Scope
	for _, o := range d.code.Operands(in) {
		if !d.isWordArgument(o) {
			continue
		}
		n := d.numberOf(o.VReg())
		a := argument{reg: o.Phys}
		if int(n) < len(d.constants) && d.constants[n] != unknown {
			a.value = d.constants[n]
		} else if d.startValue(); d.pushHeld(n, 1) {
			a.placed = d.place(d.endValue(false), scope)
		}
		if a.value == unknown && int(n) < len(d.recipes) {
			a.placed = d.place(d.recipes[n], scope)
		}
		if a.value != unknown && o.Role&mir.Fixed != 0 {
			d.arguments = append(ir.WithRoom(d.arguments, 1), a)
		}
		a.isTarget = true
		if a.value != unknown && n == tracked.target {
			d.arguments, tracked.target = append(d.arguments, a), 0
		}
	}
	tracked.end = uint32(len(d.arguments))
	d.trackedCalls = append(ir.WithRoom(d.trackedCalls, 1), tracked)
}
