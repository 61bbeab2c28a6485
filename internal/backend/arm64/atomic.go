package arm64

import (
	"strconv"

	"github.com/gollc/gollc/internal/backend/arm64/isa"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// An atomic operation is one LSE instruction, or a call to one of libgcc's helpers that choose at
// run time, or a loop of an exclusive load and store. The loop is one machine instruction, so that
// no spill can come between the two.

// updates describes each atomicrmw: its LSE instruction, what that needs done to its operand
// first, and the instruction inside a loop.
var updates = [...]struct{ lse, prepare, inLoop mc.Opcode }{
	ir.RMWXchg: {lse: isa.SWP, inLoop: isa.MOV},
	ir.RMWAdd:  {lse: isa.LDADD, inLoop: isa.ADD},
	ir.RMWSub:  {isa.LDADD, isa.NEG, isa.SUB},
	ir.RMWAnd:  {isa.LDCLR, isa.MVN, isa.AND},
	ir.RMWOr:   {lse: isa.LDSET, inLoop: isa.ORR},
	ir.RMWXor:  {lse: isa.LDEOR, inLoop: isa.EOR},
	ir.RMWNand: {inLoop: isa.AND},
	ir.RMWMax:  {lse: isa.LDSMAX, inLoop: isa.CSEL},
	ir.RMWMin:  {lse: isa.LDSMIN, inLoop: isa.CSEL},
	ir.RMWUMax: {lse: isa.LDUMAX, inLoop: isa.CSEL},
	ir.RMWUMin: {lse: isa.LDUMIN, inLoop: isa.CSEL},
}

func acquires(m ir.Mem) bool { return m.Ordering().Acquires() || m.FailureOrdering().Acquires() }

// orderOf numbers the four orderings that instructions and helpers come in.
func orderOf(m ir.Mem) int { return either(acquires(m), 1, 0) + either(m.Ordering().Releases(), 2, 0) }

// ordered returns the form of an LSE instruction that has an access's ordering and size.
func ordered(row mc.Opcode, m ir.Mem) mc.Opcode {
	return sized(isa.Suffixed(row, [...]string{"", "a", "l", "al"}[orderOf(m)]), m.Size())
}

// NativeRMW reports whether selectRMW takes an operation.
func (g *generator) NativeRMW(op ir.RMW, t ir.Type, _ bool) bool {
	if int(op) >= len(updates) || t.IsVector() || t.IsFloat() || t.Bits() > 64 {
		return false
	}
	if update := updates[op]; update.inLoop == isa.CSEL || op == ir.RMWNand {
		// There are no helpers for these, and compare-and-swap is the better loop where it may be one instruction.
		return either(g.has(isa.LSE), update.lse != 0, !g.has(outlineAtomics) && (t.Bits() >= 32 || op == ir.RMWNand))
	}
	return updates[op].inLoop != 0
}

func (g *generator) selectAcquire(v ir.Value) {
	m := g.Node(v).Mem()
	row := either(m.Ordering() == ir.Acquire && g.uses(isa.RCPC), isa.LDAPR, isa.LDAR)
	g.emit(sized(row, m.Size()), as(g.Def(v), wordShape(m)), g.pointee(g.Arg(v, 0)))
}

// selectAtomicPair loads 16 bytes at once, and gives them as a vector.
func (g *generator) selectAtomicPair(v ir.Value, m ir.Mem) {
	address, low, high, half := g.Arg(v, 0), g.temp(ir.I64), g.temp(ir.I64), g.Temp(g.Type(v))
	if m.Ordering() == ir.SeqCst { // only a load-acquire waits for an earlier store-release
		g.emit(isa.LDAR, g.temp(ir.I64), g.pointee(address))
	}
	g.emit(isa.LDP, low, high, g.pointee(address))
	if m.Ordering().Acquires() {
		g.emit(isa.DMB, keyword(isa.Barrier, "ishld"))
	}
	g.MoveAcross(half, low.VReg(), ir.I64)
	g.update(isa.MOV, lane(g.Def(v), 64, 1), mir.Use(half), reading(high))
}

func wordShape(m ir.Mem) isa.Shape { return either(m.Size() >= 8, isa.RegX, isa.RegW) }

func (g *generator) selectFence(m ir.Mem) {
	if g.ScopeName(m.Scope()) != "singlethread" {
		g.emit(isa.DMB, keyword(isa.Barrier, either(m.Ordering() == ir.Acquire, "ishld", "ish")))
	}
}

func (g *generator) selectRMW(v ir.Value) {
	m := g.Node(v).Mem()
	update, w := updates[m.RMW()], wordShape(m)
	old, address := as(g.Def(v), w), g.pointee(g.Arg(v, 0))
	lse, outlined := g.uses(isa.LSE), g.has(outlineAtomics)
	if c, ok := g.ConstBits(g.Arg(v, 1)); ok && !lse && !outlined {
		switch row := update.inLoop; {
		case (row == isa.ADD || row == isa.SUB) && isa.IsAddend(int64(c)):
			g.Emit(opUpdateLoop, uint64(m), old.With(mir.Early), address, addend(int64(c)))
			return
		case (row == isa.AND || row == isa.ORR || row == isa.EOR) && isa.IsLogical(c, either(w == isa.RegX, 64, 32)):
			g.Emit(opUpdateLoop, uint64(m), old.With(mir.Early), address, mask(c))
			return
		}
	}
	value := as(g.Use(g.Arg(v, 1)), w)
	if (lse || outlined) && update.prepare != 0 {
		value = g.compute(update.prepare, as(g.temp(ir.I64), w), value)
	}
	switch {
	case lse:
		g.emit(ordered(update.lse, m), value, old, address)
	case outlined:
		g.callAtomicHelper(update.lse, m, old.In(x0), value.In(x0), address.In(x0+1))
	default:
		g.Emit(opUpdateLoop, uint64(m), old.With(mir.Early), address, value)
	}
}

func (g *generator) selectCmpXchg(v ir.Value) {
	m := g.Node(v).Mem()
	if m.Size() == 16 {
		g.selectCmpXchgPair(v, m)
		return
	}
	w := wordShape(m)
	old, address := as(g.Def(v), w), g.pointee(g.Arg(v, 0))
	expected, replacement := as(g.Consume(g.Arg(v, 1)), w), as(g.Consume(g.Arg(v, 2)), w)
	switch {
	case g.uses(isa.LSE):
		g.update(ordered(isa.CAS, m), old, expected, replacement, address)
	case g.has(outlineAtomics):
		g.callAtomicHelper(isa.CAS, m, old.In(x0), expected.In(x0), replacement.In(x0+1), address.In(x0+2))
	default:
		g.Emit(opCmpXchgLoop, uint64(m), old.With(mir.Early), address, expected, replacement)
	}
}

func (g *generator) selectCmpXchgPair(v ir.Value, m ir.Mem) {
	old := g.resultsOf(v, ir.I64, 2)
	o := [8]mir.Operand{as(mir.Def(old[0]), isa.RegX), as(mir.Def(old[1]), isa.RegX), g.pointee(g.Arg(v, 0))}
	for i, arg := range g.Args(v)[1:] {
		o[3+i] = as(g.Consume(arg), isa.RegX)
	}
	if !g.uses(isa.LSE) && !g.has(outlineAtomics) {
		o[0].Role, o[1].Role, o[7] = mir.Defined|mir.Early, mir.Defined|mir.Early, g.temp(ir.I32).With(mir.Early)
		g.Emit(opCmpXchgPairLoop, uint64(m), o[:]...)
		return
	}
	for i, r := range [...]mir.PReg{0, 1, 4, 0, 1, 2, 3} { // the helper's registers suit casp's even pairs too
		o[i] = o[i].In(r)
	}
	if g.has(isa.LSE) {
		g.emit(ordered(isa.CASP, m), o[0], o[1], o[5], o[6], o[2], as(o[3], isa.Hidden), as(o[4], isa.Hidden))
	} else {
		g.callAtomicHelper(isa.CAS, m, o[:7]...)
	}
}

// resultsOf returns a register for each of the n results of v, needed or not, which all have type t.
func (g *generator) resultsOf(v ir.Value, t ir.Type, n int) []mir.VReg {
	results := g.Results(v, n)
	for i, r := range results {
		if r == mir.NoVReg {
			results[i] = g.Temp(t)
		}
	}
	return results
}

func (g *generator) callAtomicHelper(row mc.Opcode, m ir.Mem, operands ...mir.Operand) {
	model := [...]string{"relax", "acq", "rel", "acq_rel"}[orderOf(m)]
	g.callRuntime("__aarch64_"+isa.Name(row)+strconv.Itoa(m.Size())+"_"+model, operands...)
}

// exclusiveLoop expands an atomic operation into a loop of an exclusive load and store.
func (e *expander) exclusiveLoop(op mir.Opcode, m ir.Mem, o []mir.Operand) {
	top, failed := e.here(), as(into(scratch2), isa.RegW)
	if op == opCmpXchgPairLoop {
		// Only a store that succeeds proves that the load was atomic, so a mismatch stores the old value back.
		e.emit(either(acquires(m), isa.LDAXP, isa.LDXP), o[0], o[1], o[2])
		e.emit(isa.CMP, o[0], o[3])
		e.emit(isa.CCMP, o[1], o[4], number(0), when(isa.EQ))
		e.emit(isa.CSEL, into(scratch), o[5], o[0], when(isa.EQ))
		e.emit(isa.CSEL, into(scratch2), o[6], o[1], when(isa.EQ))
		e.emit(either(m.Ordering().Releases(), isa.STLXP, isa.STXP), o[7], reg(scratch), reg(scratch2), o[2])
		e.emit(isa.CBNZ, o[7], top)
		return
	}
	old, address, value := o[0], o[1], o[len(o)-1]
	e.emit(sized(either(acquires(m), isa.LDAXR, isa.LDXR), m.Size()), old, address)
	var mismatch mir.Temp
	switch {
	case op == opCmpXchgLoop:
		e.emit(isa.CMP, old, o[2])
		mismatch = e.skipIf(isa.NE)
	case m.RMW() != ir.RMWXchg:
		value = as(into(scratch), wordShape(m))
		e.update(m.RMW(), value, old, o[2])
	}
	e.emit(sized(either(m.Ordering().Releases(), isa.STLXR, isa.STXR), m.Size()), failed, value, address)
	e.emit(isa.CBNZ, failed, top)
	if op == opCmpXchgLoop {
		e.AppendLabel(mismatch)
	}
}

// update computes the value that an atomicrmw stores.
func (e *expander) update(op ir.RMW, result, old, operand mir.Operand) {
	row := updates[op].inLoop
	if row == isa.CSEL {
		e.emit(isa.CMP, old, operand)
		e.emit(row, result, old, operand, when([...]isa.Cond{ir.RMWMax: isa.GT, ir.RMWMin: isa.LT, ir.RMWUMax: isa.HI, ir.RMWUMin: isa.LO}[op]))
	} else if e.emit(row, result, old, operand); op == ir.RMWNand {
		e.emit(isa.MVN, result, result)
	}
}
