package induction

import "github.com/gollc/gollc/internal/ir"

// describeRetired lets debug records compute a counter that has been erased from one that is left:
//
//	gone = its start + (kept - its start) / its step * gone's step
func (r *Reducer) describeRetired(gone *counter, start ir.Value) {
	f, t := r.f, r.f.Type(gone.phi)
	if !f.HasRecords() || !gone.Step.IsConstant() {
		return
	}
	var kept *counter
	for i := range r.counters {
		c := &r.counters[i]
		if c.phi == ir.NoValue || f.Op(c.phi) != ir.OpPhi || !c.Step.IsConstant() || c.Step.Constant == 0 || f.Type(c.phi).Bits() < t.Bits() {
			continue
		}
		// A constant start needs no register, where a debugger might not find it.
		if kept == nil || f.IsConstant(f.Arg(c.phi, r.loop.Entry)) {
			kept = c
		}
	}
	if kept == nil {
		return
	}
	wide := f.Type(kept.phi)
	v := f.Imagine(ir.OpSub, wide, kept.phi, f.Arg(kept.phi, r.loop.Entry))
	if kept.Step.Constant != gone.Step.Constant {
		v = f.Imagine(ir.OpSDiv, wide, v, f.SignedConst(wide, kept.Step.Constant))
		v = f.Imagine(ir.OpMul, wide, v, f.SignedConst(wide, gone.Step.Constant))
	}
	f.ReplaceUses(gone.phi, f.Imagine(ir.OpAdd, t, v, start))
}
