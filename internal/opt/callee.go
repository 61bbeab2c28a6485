package opt

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/rewrite"
)

// What counts as a tiny function. Sizes are in instructions that cost something, after clean-up.
const (
	maxTinySize    = 60
	maxUncleanSize = maxTinySize * 3 / 2 // spares cleaning up a body that will not shrink enough
	maxLeafCalls   = 0.6                 // for each run
	maxTinyFrame   = 256
	maxRawInstrs   = 5 * maxTinySize
	maxSourceSize  = 120 * maxRawInstrs // bytes; spares reading a body that has too many instructions
)

// callee is a function as the inliner sees it: cleaned up, but with its own calls still in place,
// so that it is the same whichever caller asks first.
type callee struct {
	body        *ir.Func // nil if it is never inlined
	why         string   // it is not
	size        int
	frameBytes  int64
	landingPads bool
	hasAsm      bool
	isLeaf      bool   // on most runs it makes no call, so inlining it may spare its caller a frame
	heat        []heat // by Value, for calls
}

// Callees remembers the functions that have been prepared for inlining, for all workers of a module.
// Two may prepare the same one at once, with the same result.
type Callees []struct{ tiny, forced atomic.Pointer[callee] }

// NewCallees returns an empty table for the functions of m.
func NewCallees(m *ir.Module) Callees { return make(Callees, len(m.Globals)) }

// calleeOf reads and remembers g. A function that is too large is only read if it is forced.
func (s *Simplifier) calleeOf(g *ir.Global, forced bool) *callee {
	in, entry := &s.inliner, &s.Callees[g.ID].tiny
	if forced {
		entry = &s.Callees[g.ID].forced
	}
	c := entry.Load()
	if c == nil {
		c = &callee{}
		if in.spare == nil {
			in.spare = &ir.Func{}
		}
		if c.why = s.prepare(g, in.spare, forced, c); c.why == "" {
			c.body, in.spare = in.spare, nil
		}
		entry.Store(c)
	}
	return c
}

// prepare fills in c from the body of g, and returns why it cannot be inlined, or "".
func (s *Simplifier) prepare(g *ir.Global, f *ir.Func, forced bool, c *callee) string {
	const tooLarge = "the callee is too large"
	if !forced && g.BodySize > maxSourceSize {
		return tooLarge
	}
	if s.Read(g, f) != nil {
		return "the callee is not valid" // which is reported when its own turn comes
	}
	if !forced && len(f.Sites) > maxRawInstrs {
		return tooLarge
	}

	// How often a callee is prepared depends on scheduling, so it leaves no trace in the statistics.
	if control := s.Control; control != nil {
		s.Control = &rewrite.Control{Options: rewrite.Options{Disabled: control.Disabled}}
		defer func() { s.Control = control }()
	}
	s.Promote(f)
	lowerExpectations(f)
	s.CleanControlFlow(f)
	if c.measure(f); !forced && c.size > maxUncleanSize {
		return tooLarge
	}
	s.cleanUp(f)
	if why := c.measure(f); why != "" {
		return why
	}
	if !forced && (c.size > maxTinySize || c.frameBytes > maxTinyFrame || c.hasAsm) {
		return tooLarge
	}

	s.estimateFrequencies(f)
	c.heat = make([]heat, f.NumValues())
	var calls float32
	for v := range ir.Value(f.NumValues()) {
		if op := f.Op(v); op == ir.OpCall || op == ir.OpInvoke {
			c.heat[v] = s.heatOf(f.Node(v).Block)
			if !isCandidate(f, v, true) || !f.Call(v).Has(ir.AttrAlwaysInline) {
				calls += c.heat[v].runs
			}
		}
	}
	c.isLeaf = calls < maxLeafCalls
	return ""
}

// measure describes the body afresh, and returns why it cannot move to another function, or "".
func (c *callee) measure(f *ir.Func) (why string) {
	*c = callee{}
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			why = cmp.Or(why, c.add(f, v))
		}
	}
	return why
}

// add accounts for one instruction, and returns why it cannot move to another function, or "".
func (c *callee) add(f *ir.Func, v ir.Value) string {
	switch op := f.Op(v); op {
	case ir.OpAlloca:
		size, ok := objectSize(f, v)
		if c.frameBytes += size; !ok || f.Node(v).Block != f.Entry() {
			return "the callee has a dynamic alloca"
		}
	case ir.OpIndirectBr, ir.OpCallBr, ir.OpCatchSwitch, ir.OpCatchPad, ir.OpCleanupPad:
		return "the callee has control flow that cannot be copied"
	case ir.OpLandingPad, ir.OpResume:
		c.landingPads = true
	case ir.OpCall, ir.OpInvoke, ir.OpIntrinsic:
		call := f.Call(v)
		switch call.Intrinsic {
		case "returnaddress", "addressofreturnaddress", "frameaddress", "sponentry", "localescape", "stackprotector",
			"eh.dwarf.cfa", "eh.unwind.init", "eh.return", "gcroot":
			return "the callee looks at its own frame"
		}
		if call.Tail == ir.MustTail || call.Has(ir.AttrReturnsTwice|ir.AttrNoDuplicate) || len(call.Bundles) > 0 && op != ir.OpIntrinsic {
			return "the callee makes a call that must stay in it"
		}
		if op != ir.OpIntrinsic {
			c.size += callSize(f, v)
			c.hasAsm = c.hasAsm || f.Op(f.Arg(v, 0)) == ir.OpInlineAsm
		} else if !isLifetimeMarker(f, v) {
			c.size++
		}
	case ir.OpSwitch:
		c.size += len(f.Args(v))
	case ir.OpPhi, ir.OpBr, ir.OpRet, ir.OpUnreachable, ir.OpTrunc, ir.OpBitcast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpExtractValue, ir.OpInsertValue:
	default:
		if _, isOffset := constantStep(f, v); !isOffset {
			c.size++
		}
	}
	return ""
}

// obstacle returns why the call v of g cannot be inlined whatever g's body is, or "".
func obstacle(f *ir.Func, v ir.Value, g *ir.Global, forced bool) string {
	const (
		barriers = ir.AttrNoInline | ir.AttrOptNone | ir.AttrNaked | ir.AttrReturnsTwice | ir.AttrPresplitCoroutine
		special  = ir.AttrInAlloca | ir.AttrPreallocated | ir.AttrSwiftError | ir.AttrSwiftAsync | ir.AttrNest
		modes    = ir.AttrStrictFP | ir.AttrNullPointerIsValid
	)
	call, ours, theirs := f.Call(v), f.Global.Attrs, g.Attrs
	switch {
	case call.Has(barriers) || theirs.Has(barriers):
		return "an attribute forbids it"
	case g.Linkage.IsInterposable():
		return "the linker may choose another definition"
	case call.Type != g.Type || call.Conv != g.Conv || f.Module.Types.Get(g.Type).Variadic:
		return "the call is variadic or does not match the callee"
	case call.Tail == ir.MustTail || len(call.Bundles) > 0 || slices.ContainsFunc(g.Params, func(p ir.ParamAttrs) bool { return p.Has(special) }):
		return "the call has a special convention"
	case len(g.TakenBlocks) > 0:
		return "the callee has a label whose address is taken"
	case g.GC != f.Global.GC || theirs.Attr&modes != ours.Attr&modes || ours != theirs && !compatible(ours, theirs, forced):
		return "the callee is compiled with other settings"
	}
	return ""
}

// compatible reports whether code that was written for the callee's settings works under the caller's.
func compatible(caller, callee *ir.FuncAttrs, forced bool) bool {
	ours, theirs := caller.Strings, callee.Strings
	if cpu := theirs["target-cpu"]; cpu != "" && cpu != ours["target-cpu"] {
		return false
	}
	if have, need := ours["target-features"], theirs["target-features"]; have != need {
		has := func(list, feature string) bool { return strings.Contains(","+list+",", ","+feature+",") }
		for feature := range strings.SplitSeq(need, ",") {
			if feature != "" && !has(have, feature) {
				return false
			}
		}
		for feature := range strings.SplitSeq(have, ",") {
			if strings.HasPrefix(feature, "-") && !has(need, feature) {
				return false
			}
		}
		if !forced {
			return false // features can change how the callee's own calls pass vectors
		}
	}
	return forced || !slices.ContainsFunc([]string{
		"denormal-fp-math", "denormal-fp-math-f32", "unsafe-fp-math", "no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math", "probe-stack",
	}, func(key string) bool { return ours[key] != theirs[key] })
}

// misfit returns why c's body cannot stand at the call v, or "".
func (c *callee) misfit(f *ir.Func, v ir.Value) string {
	const protectors = ir.AttrSSP | ir.AttrSSPStrong | ir.AttrSSPReq
	switch g := c.body.Global; {
	case c.landingPads && (f.Op(v) == ir.OpInvoke || g.Personality != f.Global.Personality):
		return "the callee handles exceptions"
	case c.frameBytes > 0 && g.Attrs.Attr&protectors > f.Global.Attrs.Attr&protectors:
		return "the callee's locals would lose their stack protector"
	case len(c.body.Scopes)+len(f.Scopes) > ir.MaxScopes:
		return "there are too many synchronisation scopes"
	}
	return ""
}
