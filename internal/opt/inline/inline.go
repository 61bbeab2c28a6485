// Package inline replaces calls with the bodies of their callees. It decides by what is left of a callee once the
// call's constant arguments are known (cost.go), and never looks at anything but the [Callee]s that it is given.
package inline

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/cost"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// Name is that of the rewrite.
const Name rewrite.Name = "inline"

// Limits on how a caller grows, in the units of [Callee.Size].
const (
	// MaxMovedSize bounds a callee that is inlined because nothing else calls it.
	MaxMovedSize = 3000

	growthFactor = 12
	spareGrowth  = 4000
	maxAbsorbed  = 20_000 // of callees that move
	forcedFactor = 64
	forcedGrowth = 200_000
	maxDepth     = 256

	maxFrameBytes          = 8192 // that a callee brings
	maxRecursiveFrameBytes = 512
)

// Program is what the inliner asks about the rest of the module.
type Program interface {
	// Callee returns g's body, or else why it is not to be had.
	Callee(g *ir.Global) (*Callee, string)
	// IsCalledOnce reports whether g will be gone if the call that the source has of it is inlined.
	IsCalledOnce(g *ir.Global) bool
	// IsAsWritten reports whether the body that Callee gives has had nothing inlined into it.
	IsAsWritten(g *ir.Global) bool
	// Bind gives a call all that is known of its callee, which may turn out to be a known one.
	Bind(call ir.Value)
}

// Caller describes the function that calls are inlined into.
type Caller struct {
	Thresholds  Thresholds
	Size        int
	IsRecursive bool
}

// Inliner is a worker's reusable workspace. Its zero value is ready.
type Inliner struct {
	// Costs describes the target. It may be nil.
	Costs cost.Reader

	*ir.Func
	control    *rewrite.Control
	program    Program
	caller     Caller
	thresholds Thresholds
	growth     int
	absorbed   int

	sites      []site // the last is next, so that splitting a block never moves an instruction twice
	history    []inlined
	flow       analysis.Flow
	agreements map[[2]*ir.FuncAttrs]agreement

	unpacker ir.Unpacker
	bodies   [64]unpacked // the first is for large ones
	copier   edit.Copier
	calls    []ir.Value // that came with the last callee
	estimator
}

type unpacked struct {
	from *ir.Packed
	ir.Func
}

// bodyOf returns a callee's body, which is good until the next call. Most callees are small, and come again.
func (in *Inliner) bodyOf(c *Callee) *ir.Func {
	const maxRemembered = 60
	body := &in.bodies[0]
	if c.Size <= maxRemembered {
		body = &in.bodies[1+int(c.Body.Global.ID)%(len(in.bodies)-1)]
	}
	if body.from != c.Body {
		body.from = c.Body
		in.unpacker.Unpack(c.Body, &body.Func)
	}
	return &body.Func
}

type site struct {
	call ir.Value
	from int // the entry of history that brought it in
	heat
}

// heat says how often a call runs for each run of its function.
type heat struct {
	runs   float32
	inLoop bool
}

// inlined is one link of the chain of callees that a call came through. Entry 0 is the caller.
type inlined struct {
	callee      *ir.Global
	from, depth int  // from is 1 + the entry before it
	isOnlyCopy  bool // the calls that came with it are the source's own
}

// Run inlines those of some calls that are worth it, and reports whether there were any. With isFirst, the calls
// are the source's own. It leaves blocks to be merged and reordered.
func (in *Inliner) Run(f *ir.Func, control *rewrite.Control, program Program, caller Caller, calls []ir.Value, isFirst bool) (changed bool) {
	in.Func, in.control, in.program, in.caller, in.thresholds = f, control, program, caller, caller.Thresholds
	if isFirst {
		in.growth, in.absorbed = 0, 0
	}
	in.history, in.sites = append(in.history[:0], inlined{callee: f.Global, isOnlyCopy: isFirst}), in.sites[:0]
	in.addSites(calls, f, heat{runs: 1}, func(v ir.Value) ir.Value { return v })
	for len(in.sites) > 0 {
		at := edit.Pop(&in.sites)
		if !in.isCandidate(at.call) || in.isDead(in.Node(at.call).Block) {
			continue
		}
		c, why := in.choose(&at)
		if c == nil {
			control.Explain(Name, f, at.call, why)
		} else if control.Allow(Name, f, at.call) {
			in.inline(at, c)
			changed = true
		}
	}
	return changed
}

func (in *Inliner) isCandidate(v ir.Value) bool {
	if op := in.Op(v); op != ir.OpCall && op != ir.OpInvoke {
		return false
	}
	g := in.Callee(v)
	return g != nil && g.Kind == ir.GlobalFunction && g.Defined
}

func (in *Inliner) isDead(b ir.Block) bool { return len(in.Block(b).Preds) == 0 && b != in.Entry() }

// addSites lists the copies of some calls of a body, which runs with the given heat.
func (in *Inliner) addSites(calls []ir.Value, body *ir.Func, outer heat, copyOf func(ir.Value) ir.Value) {
	hasFlow := false
	for _, v := range calls {
		if !in.isCandidate(copyOf(v)) {
			continue
		}
		at := site{copyOf(v), len(in.history) - 1, outer}
		if b := body.Node(v).Block; b != body.Entry() {
			if !hasFlow {
				in.flow.Compute(body)
				hasFlow = true
			}
			at.heat = heat{outer.runs * in.flow.Frequencies.Of(b), outer.inLoop || in.flow.Loops.Depth(b) > 0}
			if at.inLoop && in.flow.Frequencies.Of(b) > 1e-4 { // any case of an interpreter's switch may be the hot one
				at.runs = max(at.runs, outer.runs*2*maxColdRuns)
			}
		}
		in.sites = append(in.sites, at)
	}
}

// choose returns the callee to inline at a site, or else the reason for none.
func (in *Inliner) choose(at *site) (*Callee, string) {
	g, call := in.Callee(at.call), in.Call(at.call)
	if why := obstacle(in.Func, at.call, g); why != "" {
		return nil, why
	}
	if in.history[at.from].depth == maxDepth {
		return nil, "the calls are nested too deeply"
	}
	for from := at.from; from >= 0; from = in.history[from].from - 1 {
		if in.history[from].callee == g {
			return nil, "the call is recursive"
		}
	}
	c, why := in.program.Callee(g)
	if c == nil {
		return nil, why
	}
	moves := in.history[at.from].isOnlyCopy && in.program.IsCalledOnce(g) && !call.Has(ir.AttrCold) && c.Size <= MaxMovedSize && in.absorbed <= maxAbsorbed
	switch {
	case c.Obstacle != "":
		return nil, c.Obstacle
	case c.isUnique && !moves:
		return nil, "the callee makes a call that must not be duplicated"
	case isForced(call):
		if in.growth > forcedFactor*in.caller.Size+forcedGrowth {
			return nil, "the caller has grown too much"
		}
	case c.frameBytes > maxFrameBytes || c.frameBytes > maxRecursiveFrameBytes && in.caller.IsRecursive:
		return nil, "the callee's locals would take too much of the stack"
	case moves:
	case !in.isWorthIt(at, c):
		return nil, "the callee is too large for this call"
	case in.growth > growthFactor*(in.caller.Size+in.absorbed)+spareGrowth:
		return nil, "the caller has grown too much"
	}
	if why := in.misfit(at.call, c); why != "" {
		return nil, why
	}
	if moves {
		in.absorbed += c.Size
	} else {
		in.growth += max(c.Size, 1)
	}
	return c, ""
}

func (in *Inliner) inline(at site, c *Callee) {
	g, outer := c.Body.Global, in.history[at.from]
	in.history = append(in.history, inlined{g, at.from + 1, outer.depth + 1, outer.isOnlyCopy && in.program.IsCalledOnce(g) && in.program.IsAsWritten(g)})
	body := in.bodyOf(c)
	in.splice(at.call, c, body)

	// A call that the callee chose to keep is worth another look only if this caller knows more about it.
	in.calls = slices.DeleteFunc(in.calls, func(v ir.Value) bool {
		copied := in.copier.Value(v)
		isNew := in.program.IsAsWritten(g) || body.Callee(v) == nil && in.Callee(copied) != nil
		if isNew {
			in.program.Bind(copied)
		}
		return !isNew && !at.inLoop && !in.hasNewConstants(body, v, copied)
	})
	in.addSites(in.calls, body, at.heat, in.copier.Value)
}

func (in *Inliner) hasNewConstants(body *ir.Func, original, copied ir.Value) bool {
	for i, arg := range in.Args(copied) {
		if (in.IsConstant(arg) || in.Op(arg) == ir.OpAlloca) && body.Op(body.Arg(original, i)) == ir.OpParam {
			return true
		}
	}
	return false
}
