package inline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
)

// Barred returns why no call of g is inlined whatever its body, or "".
func Barred(g *ir.Global) string {
	const special = ir.AttrInAlloca | ir.AttrPreallocated | ir.AttrSwiftError | ir.AttrSwiftAsync | ir.AttrNest
	switch {
	case g.Attrs.Has(ir.AttrOptNone | ir.AttrNaked | ir.AttrReturnsTwice | ir.AttrPresplitCoroutine):
		return "an attribute forbids it"
	case g.Linkage.IsInterposable():
		return "the linker may choose another definition"
	case slices.ContainsFunc(g.Params, func(p ir.ParamAttrs) bool { return p.Has(special) }):
		return "the call has a special convention"
	case len(g.TakenBlocks) > 0:
		return "the callee has a label whose address is taken"
	}
	return ""
}

// isForced reports whether a call must be inlined if it can be. What the call says outweighs what the callee does.
func isForced(call *ir.Call) bool {
	return call.Has(ir.AttrAlwaysInline) && (call.Site == nil || !call.Site.Has(ir.AttrNoInline))
}

// obstacle returns why the call v of g cannot be inlined whatever g's body is, or "".
func obstacle(f *ir.Func, v ir.Value, g *ir.Global) string {
	switch call := f.Call(v); {
	case call.Has(ir.AttrNoInline) && !isForced(call) || call.Has(ir.AttrReturnsTwice):
		return "an attribute forbids it"
	case call.Type != g.Type || call.Conv != g.Conv:
		return "the call does not match the callee"
	case call.Tail == ir.MustTail || len(call.Bundles) > 0:
		return "the call has a special convention"
	}
	return Barred(g)
}

// misfit returns why c's body cannot stand at the call v, or "".
func (in *Inliner) misfit(v ir.Value, c *Callee) string {
	const (
		protectors = ir.AttrSSP | ir.AttrSSPStrong | ir.AttrSSPReq
		modes      = ir.AttrStrictFP | ir.AttrNullPointerIsValid | ir.AttrNoImplicitFloat | ir.AttrSpeculativeLoadHardening |
			ir.AttrSafeStack | ir.AttrShadowCallStack
	)
	f, g, forced := in.Func, c.Body.Global, isForced(in.Call(v))
	ours, theirs := f.Global.Attrs, g.Attrs
	switch {
	case g.GC != f.Global.GC || theirs.Attr&^ours.Attr&modes != 0 || ours.Has(ir.AttrStrictFP) != theirs.Has(ir.AttrStrictFP) ||
		!in.agree(ours, theirs).allows(forced, c.passesVectors):
		return "the callee is compiled with other settings"
	case c.hasPads && f.Global.Personality != ir.NoValue && routineOf(f.Module, c.personality) != routineOf(f.Module, f.Global.Personality):
		return "the callee handles exceptions in another way"
	case f.Op(v) == ir.OpInvoke && f.Op(f.FirstNonPhi(f.Succ(f.Node(v).Block, 1))) != ir.OpLandingPad:
		return "the call unwinds to a funclet"
	case c.frameBytes > 0 && theirs.Attr&protectors > ours.Attr&protectors:
		return "the callee's locals would lose their stack protector"
	case c.numScopes+len(f.Scopes) > ir.MaxScopes:
		return "there are too many synchronisation scopes"
	}
	return ""
}

// routineOf returns what a personality stands for. One routine may have several constants.
func routineOf(m *ir.Module, personality ir.Value) ir.Node {
	v, _ := alias.Split(&m.Consts, personality)
	if n := m.Consts.Node(v); n.Op.IsLeafConstant() {
		return ir.Node{Op: n.Op, Aux: n.Aux}
	}
	return ir.Node{Aux: uint64(v)}
}

// agreement says how far code that was written for a callee's settings works under a caller's.
type agreement uint8

const (
	conflicting  agreement = iota
	ifForced               // it works, but not quite as it asked
	moreFeatures           // which can change how its own calls pass vectors
	alike
)

func (a agreement) allows(forced, passesVectors bool) bool {
	return a == alike || a == moreFeatures && !passesVectors || a != conflicting && forced
}

func (in *Inliner) agree(caller, callee *ir.FuncAttrs) agreement {
	if caller == callee {
		return alike
	}
	key := [2]*ir.FuncAttrs{caller, callee}
	found, ok := in.agreements[key]
	if !ok {
		if in.agreements == nil {
			in.agreements = map[[2]*ir.FuncAttrs]agreement{}
		}
		found = min(in.compareFeatures(caller, callee), compareSettings(caller.Strings, callee.Strings))
		in.agreements[key] = found
	}
	return found
}

// compareFeatures asks the target, which knows what each processor has. Failing that, it compares the names.
func (in *Inliner) compareFeatures(caller, callee *ir.FuncAttrs) agreement {
	if in.Costs != nil {
		switch have, need := in.Costs(caller).Features, in.Costs(callee).Features; {
		case need&^have != 0:
			return conflicting
		case have != need:
			return moreFeatures
		case have != 0:
			return alike
		}
	}
	ours, theirs := caller.Strings, callee.Strings
	have, need := strings.Split(ours["target-features"], ","), strings.Split(theirs["target-features"], ",")
	switch cpu := theirs["target-cpu"]; {
	case cpu != "" && cpu != ours["target-cpu"],
		slices.ContainsFunc(need, func(feature string) bool { return feature != "" && !slices.Contains(have, feature) }),
		slices.ContainsFunc(have, func(feature string) bool { return strings.HasPrefix(feature, "-") && !slices.Contains(need, feature) }):
		return conflicting
	case !slices.Equal(have, need):
		return moreFeatures
	}
	return alike
}

func compareSettings(ours, theirs map[string]string) agreement {
	for key := range theirs {
		if _, ok := ours[key]; !ok && (strings.HasPrefix(key, "no-builtin") || strings.HasPrefix(key, "instrument-function-e") && !strings.HasSuffix(key, "-inlined")) {
			return ifForced
		}
	}
	for _, key := range [...]string{
		"denormal-fp-math", "denormal-fp-math-f32", "unsafe-fp-math", "no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math",
		"probe-stack", "use-soft-float", "no-jump-tables", "zero-call-used-regs",
	} {
		if ours[key] != theirs[key] {
			return ifForced
		}
	}
	ourWidth, _ := strconv.Atoi(ours["min-legal-vector-width"])
	theirWidth, _ := strconv.Atoi(theirs["min-legal-vector-width"])
	if theirWidth > max(ourWidth, 256) {
		return ifForced
	}
	return alike
}
