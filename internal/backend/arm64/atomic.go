package arm64

import (
	"strconv"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// An atomic operation is one LSE instruction, or a call to one of libgcc's helpers that choose at
// run time, or a loop of an exclusive load and store. The loop is one machine instruction, so that
// no spill can come between the two.

// updates describes each atomicrmw: its LSE instruction, what that needs done to its operand
// first, and the instruction inside a loop.
var updates = [...]struct{ lse, prepare, inLoop string }{
	ir.RMWXchg: {"swp", "", "mov"},
	ir.RMWAdd:  {"ldadd", "", "add"},
	ir.RMWSub:  {"ldadd", "neg", "sub"},
	ir.RMWAnd:  {"ldclr", "mvn", "and"},
	ir.RMWOr:   {"ldset", "", "orr"},
	ir.RMWXor:  {"ldeor", "", "eor"},
	ir.RMWMax:  {lse: "ldsmax"},
	ir.RMWMin:  {lse: "ldsmin"},
	ir.RMWUMax: {lse: "ldumax"},
	ir.RMWUMin: {lse: "ldumin"},
}

// NativeRMW reports whether selectRMW takes an operation.
func (g *generator) NativeRMW(op ir.RMW, t ir.Type, _ bool) bool {
	if int(op) >= len(updates) || t.IsVector() || t.IsFloat() || t.Bits() > 64 {
		return false
	}
	return updates[op].inLoop != "" || updates[op].lse != "" && g.features.Has(featLSE)
}

func (g *generator) selectAcquire(v ir.Value) {
	m := g.Node(v).Mem()
	mnemonic := either(m.Ordering() == ir.Acquire && g.uses(featRCPC), "ldapr", "ldar")
	g.emitSized(mnemonic, m.Size(), as(g.Def(v), wordView(m)), as(g.Use(g.Arg(v, 0)), viewIndirect))
}

func wordView(m ir.Mem) view { return either(m.Size() >= 8, viewX, viewW) }

func (g *generator) selectFence(m ir.Mem) {
	if g.ScopeName(m.Scope()) != "singlethread" {
		g.emit("dmb", keyword(either(m.Ordering() == ir.Acquire, "ishld", "ish")))
	}
}

func (g *generator) selectRMW(v ir.Value) {
	m := g.Node(v).Mem()
	update, w := updates[m.RMW()], wordView(m)
	old, address, value := as(g.Def(v), w), as(g.Use(g.Arg(v, 0)), viewIndirect), as(g.Use(g.Arg(v, 1)), w)
	lse, outlined := g.uses(featLSE), g.features.Has(featOutlineAtomics)
	if (lse || outlined) && update.prepare != "" {
		value = g.compute(update.prepare, as(g.temp(ir.I64), w), value)
	}
	switch {
	case lse:
		g.Emit(seqAtomic, variantOf(update.lse, m), old, address, value)
	case outlined:
		g.callAtomicHelper(update.lse, m, old.In(x0), value.In(x0), address.In(x0+1))
	case m.RMW() == ir.RMWXchg:
		g.Emit(seqSwapLoop, variantOf("", m), old.With(mir.Early), address, value)
	default:
		g.Emit(seqUpdateLoop, variantOf(update.inLoop, m), old.With(mir.Early), address, value, physical(scratch, w))
	}
}

func (g *generator) selectCmpXchg(v ir.Value) {
	m := g.Node(v).Mem()
	if m.Size() == 16 {
		g.selectCmpXchgPair(v, m)
		return
	}
	w := wordView(m)
	old, address := as(g.Def(v), w), as(g.Use(g.Arg(v, 0)), viewIndirect)
	expected, replacement := as(g.Consume(g.Arg(v, 1)), w), as(g.Consume(g.Arg(v, 2)), w)
	switch {
	case g.uses(featLSE):
		g.Emit(seqCompareAndSwap, variantOf("", m), old.TiedTo(2), address, expected, replacement)
	case g.features.Has(featOutlineAtomics):
		g.callAtomicHelper("cas", m, old.In(x0), expected.In(x0), replacement.In(x0+1), address.In(x0+2))
	default:
		g.Emit(seqCmpXchgLoop, variantOf("", m), old.With(mir.Early), address, expected, replacement)
	}
}

func (g *generator) selectCmpXchgPair(v ir.Value, m ir.Mem) {
	old := g.resultsOf(v, ir.I64, 2)
	o := [8]mir.Operand{as(mir.Def(old[0]), viewX), as(mir.Def(old[1]), viewX), as(g.Use(g.Arg(v, 0)), viewIndirect)}
	for i, arg := range g.Args(v)[1:] {
		o[3+i] = as(g.Consume(arg), viewX)
	}
	if !g.uses(featLSE) && !g.features.Has(featOutlineAtomics) {
		o[0].Role, o[1].Role, o[7] = mir.Defined|mir.Early, mir.Defined|mir.Early, g.temp(ir.I32).With(mir.Early)
		g.Emit(seqCmpXchgPairLoop, variantOf("", m), o[:]...)
		return
	}
	for i, r := range [...]mir.PReg{0, 1, 4, 0, 1, 2, 3} { // the helper's registers suit casp's even pairs too
		o[i] = o[i].In(r)
	}
	if g.features.Has(featLSE) {
		g.Emit(seqCompareAndSwapPair, variantOf("", m), o[:7]...)
	} else {
		g.callAtomicHelper("cas", m, o[:7]...)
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

func (g *generator) callAtomicHelper(stem string, m ir.Mem, operands ...mir.Operand) {
	model := [...]string{"relax", "acq", "rel", "acq_rel"}[variant(variantOf("", m))/acquires]
	g.callRuntime("__aarch64_"+stem+strconv.Itoa(m.Size())+"_"+model, operands...)
}
