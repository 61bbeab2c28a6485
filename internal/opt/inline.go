package opt

import (
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Limits on how a caller grows, in nodes, and on the nesting of inlined calls.
const (
	tinyGrowth     = 1000 // beyond doubling
	forcedGrowth   = 100_000
	forcedFactor   = 64
	maxInlineDepth = 64
)

// How much larger than its call a tiny function may be. The rest of a function that makes calls
// of its own gains little from being inlined.
const (
	maxGrowth     = 4
	maxLeafGrowth = 16
	maxLoopGrowth = 30
	maxHotGrowth  = 56

	minHotRuns  = 4 // for each run of the caller
	maxColdRuns = 0.01
)

type inliner struct {
	spare   *ir.Func // for reading the next callee
	sites   []site   // the last is next, so that splitting a block never moves an instruction twice
	history []inlined

	// isInterposed says that, by the module's flag, any symbol that is not dso_local may be replaced.
	isInterposed, readFlags bool

	copier copier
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
	from, depth int
	// A tiny function is only so together with those inlined into it. They share the room of
	// the outermost, whose entry is root; root is 0 for the caller and for a forced callee.
	root, room int
}

// Inline replaces the calls of alwaysinline and tiny functions with their bodies, and reports
// whether there were any.
func (s *Simplifier) Inline(f *ir.Func) bool { return s.inline(f, true) }

func (s *Simplifier) inline(f *ir.Func, withTiny bool) (changed bool) {
	if s.Read == nil || !f.MayContain(ir.OpCall, ir.OpInvoke) {
		return false
	}
	withTiny = withTiny && !f.Global.Attrs.Has(ir.AttrOptSize|ir.AttrMinSize)
	if !s.findSites(f, withTiny) {
		return false
	}
	in, size := &s.inliner, f.NumValues()
	if !in.readFlags {
		in.readFlags, in.isInterposed = true, f.Module.Flag("SemanticInterposition").Int != 0
	}
	in.history = append(in.history[:0], inlined{callee: f.Global})
	for len(in.sites) > 0 {
		at := pop(&in.sites)
		c, why := s.choose(f, at, size)
		if c == nil {
			s.Control.Explain(inlineCall, f, at.call, why)
			continue
		}
		if !s.Control.Allow(inlineCall, f, at.call) {
			continue
		}
		in.record(f, at, c)
		for _, call := range in.copier.inline(f, at.call, c.body) {
			if inner := c.heat[call.original]; isCandidate(f, call.copy, withTiny) {
				in.sites = append(in.sites, site{call.copy, len(in.history) - 1, heat{at.runs * inner.runs, at.inLoop || inner.inLoop}})
			}
		}
		changed = true
	}
	if changed {
		s.reorder(f)
	}
	return changed
}

// record adds an entry to the history, and charges the callee to the room that there is.
func (in *inliner) record(f *ir.Func, at site, c *callee) {
	entry := inlined{callee: c.body.Global, from: at.from, depth: in.history[at.from].depth + 1}
	if !f.Call(at.call).Has(ir.AttrAlwaysInline) {
		growth := c.size - callSize(f, at.call)
		if entry.root = in.history[at.from].root; entry.root == 0 {
			entry.root, entry.room = len(in.history), growthLimit(f, at, c)-growth
		} else {
			in.history[entry.root].room -= growth
		}
	}
	in.history = append(in.history, entry)
}

func isCandidate(f *ir.Func, v ir.Value, withTiny bool) bool {
	if op := f.Op(v); op != ir.OpCall && op != ir.OpInvoke || !withTiny && !f.Call(v).Has(ir.AttrAlwaysInline) {
		return false
	}
	g := f.Callee(v)
	return g != nil && g.Kind == ir.GlobalFunction && g.Defined
}

func (s *Simplifier) findSites(f *ir.Func, withTiny bool) bool {
	in := &s.inliner
	in.sites = in.sites[:0]
	for v := range ir.Value(f.NumValues()) {
		if isCandidate(f, v, withTiny) {
			in.sites = append(in.sites, site{call: v})
		}
	}
	if len(in.sites) == 0 {
		return false
	}
	s.estimateFrequencies(f)
	in.sites = slices.DeleteFunc(in.sites, func(at site) bool { return f.Op(at.call) == ir.OpInvalid })
	for i := range in.sites {
		in.sites[i].heat = s.heatOf(f.Node(in.sites[i].call).Block)
	}
	return true
}

func (s *Simplifier) estimateFrequencies(f *ir.Func) {
	s.prune(f)
	s.loops.Compute(f, &s.dom)
	s.freq.Compute(f, &s.dom, &s.loops)
}

func (s *Simplifier) heatOf(b ir.Block) heat { return heat{s.freq.Of(b), s.loops.Depth(b) > 0} }

// choose returns the callee to inline at a site, or else the reason for none. The caller began with size nodes.
func (s *Simplifier) choose(f *ir.Func, at site, size int) (*callee, string) {
	in, g, forced := &s.inliner, f.Callee(at.call), f.Call(at.call).Has(ir.AttrAlwaysInline)
	if why := obstacle(f, at.call, g, forced); why != "" {
		return nil, why
	}
	if in.isInterposed && !g.DSOLocal {
		return nil, "the loader may choose another definition"
	}
	limit := 2*size + tinyGrowth
	if forced {
		limit = forcedFactor*size + forcedGrowth
	}
	if f.NumValues() > limit || in.history[at.from].depth == maxInlineDepth {
		return nil, "the caller has grown too much"
	}
	for from := at.from; ; from = in.history[from].from {
		if in.history[from].callee == g {
			return nil, "the call is recursive"
		} else if from == 0 {
			break
		}
	}
	c := s.calleeOf(g, forced)
	if c.body == nil {
		return nil, c.why
	}
	room := growthLimit(f, at, c)
	if root := in.history[at.from].root; root != 0 {
		room = min(room, in.history[root].room)
	}
	if !forced && c.size-callSize(f, at.call) > room {
		return nil, "the callee is too large for this call"
	}
	if why := c.misfit(f, at.call); why != "" {
		return nil, why
	}
	return c, ""
}

// growthLimit returns by how much a callee may be larger than the call that it replaces.
func growthLimit(f *ir.Func, at site, c *callee) int {
	switch {
	case at.runs <= maxColdRuns || f.Call(at.call).Has(ir.AttrCold):
		return 0
	case at.runs >= minHotRuns && c.isLeaf:
		return maxHotGrowth
	case at.inLoop && c.isLeaf: // any case of an interpreter's switch may be the hot one
		return maxLoopGrowth
	case c.isLeaf:
		return maxLeafGrowth
	}
	return maxGrowth
}

// callSize returns the size of a call and of passing its arguments.
func callSize(f *ir.Func, call ir.Value) int { return 1 + len(f.Args(call)) }
