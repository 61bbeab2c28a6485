// Package vectorize turns scalar code into vector code: innermost loops, by running several trips at once,
// and straight lines, by packing like operations side by side (SLP, in the files slp*.go).
//
// A loop is vectorised in steps, a file each. plan.go decides what each instruction is. reduction.go and
// memory.go find out whether trips may run together, and on what conditions. narrow.go finds the narrowest
// lanes that give the right bits, and choose.go the number of lanes. skeleton.go puts the new loops before the
// old one, which stays to run what is left over, and widen.go writes their bodies.
//
// Interleaving needs no code of its own: it is a vector of several registers, which the back end splits.
package vectorize

import (
	"github.com/gollc/gollc/internal/analysis/nest"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/loop"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	vectorizeLoop rewrite.Name = "vectorize-loop"
	vectorizeSLP  rewrite.Name = "vectorize-slp"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{vectorizeLoop, vectorizeSLP}

// obstacle says why a loop stays scalar, for a remark. It is "" if nothing stands in the way.
type obstacle string

// Vectorizer is a worker's reusable workspace. Its zero value is ready.
type Vectorizer struct {
	*loop.Context
	plan
	emitter
	packer packer
}

// Run vectorises the innermost loops that c describes, and reports whether it has changed any. It may
// leave constant branches and dead code.
func (z *Vectorizer) Run(c *loop.Context) (changed bool) {
	z.Context = c
	if c.Model.VectorBits == 0 {
		return false
	}
	for l := range c.Regular() {
		if l.Height > 0 {
			continue
		}
		if why := z.prepare(l); why != "" {
			c.Control.Explain(vectorizeLoop, c.F, c.F.Terminator(l.Latch), string(why))
		} else if c.Allow(vectorizeLoop, l) {
			z.emitLoops()
			c.Changed(l)
			c.Recurrences.Forget()
			changed = true
		}
	}
	return changed
}

// prepare fills in the plan for a loop.
func (z *Vectorizer) prepare(l *nest.Loop) obstacle {
	for _, step := range [...]func(*Vectorizer) obstacle{
		func(z *Vectorizer) obstacle { return z.checkShape(l) },
		(*Vectorizer).listInstrs,
		(*Vectorizer).classifyPhis,
		(*Vectorizer).classifyAccesses,
		(*Vectorizer).markNeeded,
		(*Vectorizer).findDependences,
		(*Vectorizer).narrow,
		(*Vectorizer).chooseLanes,
	} {
		if why := step(z); why != "" {
			return why
		}
	}
	return ""
}

// laneType returns the type that stands for a scalar one in costs, or Void if it cannot be a lane.
func laneType(f *ir.Func, t ir.Type) ir.Type {
	switch {
	case t == ir.Ptr:
		return ir.Int(f.Module.BitsOf(t))
	case cost.IsLane(t):
		return t
	}
	return ir.Void
}

// worksOnLanes reports whether an opcode means the same for each lane of a vector as for a scalar.
func worksOnLanes(op ir.Op) bool {
	switch {
	case op >= ir.OpSAddWithOverflow && op <= ir.OpUMulWithOverflow, op == ir.OpSCmp, op == ir.OpUCmp, op == ir.OpPtrToAddr, op == ir.OpAddrSpaceCast:
		return false
	}
	return op >= ir.OpAdd && op <= ir.OpBitcast || op == ir.OpSelect || op == ir.OpFreeze || op.IsIntrinsic()
}
