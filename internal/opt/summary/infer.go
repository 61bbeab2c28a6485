package summary

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// maxParamUses bounds the uses of a pointer parameter that are looked at.
const maxParamUses = 400

// Inferrer is a worker's reusable workspace. Its zero value is ready.
type Inferrer struct {
	f         *ir.Func
	effects   ir.Effects
	results   []ir.Value
	selfCalls []ir.Value
	work      []ir.Value
	seen      []ir.Value // phis and selects
}

// Infer sums up a function whose blocks are in reverse postorder. It takes the function's calls of itself
// to keep whatever promises the rest does.
func (in *Inferrer) Infer(f *ir.Func, aliases *alias.Analysis, hasLoops bool) Summary {
	in.f, in.effects, in.results, in.selfCalls = f, 0, in.results[:0], in.selfCalls[:0]
	attr := ir.AttrNoUnwind | ir.AttrWillReturn | ir.AttrNoReturn
	for _, b := range f.Order {
		for v := range f.Instrs(b) {
			if !f.Op(v).IsPure() {
				attr &= in.visit(v)
			}
		}
	}
	for range 2 { // the first round may add effects on arguments, which the second passes on
		for _, call := range in.selfCalls {
			in.addArguments(call, in.effects&ir.OnArgs)
		}
	}
	if hasLoops && (!f.Global.Attrs.Hints.Has(ir.HintMustProgress) || in.effects.Has(ir.Writes)) {
		attr &^= ir.AttrWillReturn
	}
	s := Summary{Attr: attr, Excluded: ^in.effects, Params: make([]Param, len(f.Params))}
	if len(in.results) > 0 {
		s.describeResult(f, in.results)
		if f.Type(in.results[0]).IsPtr() && in.returnsFreshMemory(aliases) {
			s.Result |= ir.AttrNoAlias
		}
	}
	for i, param := range f.Params {
		const special = ir.AttrByVal | ir.AttrByRef | ir.AttrSRet | ir.AttrInAlloca | ir.AttrPreallocated | ir.AttrNest | ir.AttrReturned |
			ir.AttrSwiftError | ir.AttrSwiftAsync | ir.AttrSwiftSelf
		if f.Type(param).IsPtr() && !f.Type(param).IsVector() {
			s.Params[i] = in.describeParam(param, i+1 == s.Returned)
		}
		s.Params[i].IsUnused = f.NumUses(param) == 0 && !f.Global.Params[i].Has(special) && f.Global.Linkage.IsLocal()
	}
	return s
}

// visit accounts for an instruction's effects, and returns the attributes that it leaves standing.
func (in *Inferrer) visit(v ir.Value) ir.Attr {
	const all = ^ir.Attr(0)
	switch n := in.f.Node(v); n.Op {
	case ir.OpRet:
		in.results = append(in.results, in.f.Args(v)...)
		return ^ir.AttrNoReturn
	case ir.OpLoad, ir.OpStore:
		address, _ := in.f.Accessed(v)
		if !n.Mem().IsSimple() {
			break
		}
		in.addAccess(address, [...]ir.Effects{ir.Reads, ir.Writes}[n.Op-ir.OpLoad])
		return all
	case ir.OpCall, ir.OpInvoke, ir.OpIntrinsic, ir.OpCallBr:
		return in.visitCall(v)
	case ir.OpResume:
		return ^ir.AttrNoUnwind
	case ir.OpBr, ir.OpCondBr, ir.OpSwitch, ir.OpIndirectBr, ir.OpUnreachable:
		return all
	case ir.OpLandingPad: // the search for a handler goes on to the caller, unless it ends here
		if !slices.ContainsFunc(in.f.Args(v), in.catchesAll) {
			return ^ir.AttrNoUnwind
		}
		return all
	}
	in.effects = ir.Reads | ir.Writes
	if in.f.Op(v) >= ir.OpCatchPad {
		return ir.AttrNoReturn
	}
	return ^ir.AttrWillReturn
}

func (in *Inferrer) catchesAll(clause ir.Value) bool {
	t := in.f.Type(clause)
	return t.IsPtr() && in.f.IsZero(clause) || t.IsComposite() && in.f.Module.Types.Get(t).Len == 0
}

func (in *Inferrer) isSelfCall(v ir.Value) bool {
	f := in.f
	return f.Op(v) != ir.OpIntrinsic && f.Callee(v) == f.Global && f.Call(v).Type == f.Global.Type && len(f.Call(v).Bundles) == 0
}

func (in *Inferrer) visitCall(v ir.Value) ir.Attr {
	f, call := in.f, in.f.Call(v)
	if in.isSelfCall(v) {
		in.selfCalls = append(in.selfCalls, v)
		in.addArguments(v, 0)
		return ^ir.AttrWillReturn
	}
	if f.IsMarker(v) {
		return ^ir.Attr(0)
	}
	effects := alias.EffectsOf(f, v)
	if effects == 0 && f.MayWrite(v) { // it must stay in its place, and so must calls of this function
		effects = ir.OnHidden
	}
	in.effects |= effects &^ ir.OnArgs
	if effects.Has(ir.ReadsOther) { // which may be what an argument of ours points to, if that was captured
		in.effects |= ir.ReadsArgs
	}
	if effects.Has(ir.WritesOther) {
		in.effects |= ir.WritesArgs
	}
	in.addArguments(v, effects&ir.OnArgs)
	kept := call.Attr | ir.AttrNoReturn
	if f.Op(v) == ir.OpInvoke || f.Op(v) != ir.OpIntrinsic && f.Op(f.Arg(v, 0)) == ir.OpInlineAsm && !f.Asm(f.Arg(v, 0)).Unwind {
		kept |= ir.AttrNoUnwind
	}
	return kept
}

// addArguments accounts for what a call does through its pointers.
func (in *Inferrer) addArguments(call ir.Value, effects ir.Effects) {
	for i, arg := range in.f.CallArgs(call) {
		if in.f.Type(arg).IsPtr() {
			if how := howPassed(alias.ArgAttrs(in.f, call, i), effects); how != 0 {
				in.addAccess(arg, how)
			}
		}
	}
}

// howPassed returns Reads, Writes, both or neither for an argument of a call with some effects.
func howPassed(attrs *ir.ParamAttrs, effects ir.Effects) (how ir.Effects) {
	if attrs.Has(ir.AttrByVal) {
		return ir.Reads
	}
	if effects.Has(ir.ReadsArgs) && !attrs.Has(ir.AttrReadNone) && !attrs.Hints.Has(ir.HintWriteOnly) {
		how |= ir.Reads
	}
	if effects.Has(ir.WritesArgs) && !attrs.Has(ir.AttrReadNone|ir.AttrReadOnly) {
		how |= ir.Writes
	}
	return how
}

func (in *Inferrer) addAccess(address ir.Value, how ir.Effects) {
	const anywhere = ir.OnArgs | ir.OnOther | ir.OnErrno
	if ^in.effects&how&anywhere == 0 {
		return
	}
	switch object := alias.ObjectOf(in.f, address); in.f.Op(object) {
	case ir.OpAlloca:
	case ir.OpParam:
		in.effects |= how & ir.OnArgs
	case ir.OpGlobal:
		if g, _ := in.f.GlobalRef(object); !g.Constant {
			in.effects |= how & (ir.OnOther | ir.OnErrno)
		}
	default:
		in.effects |= how & anywhere
	}
}

// returnsFreshMemory reports whether each result is null or an allocation that nothing else points to.
func (in *Inferrer) returnsFreshMemory(aliases *alias.Analysis) bool {
	f := in.f
	aliases.Reset(f)
	return !slices.ContainsFunc(in.results, func(result ir.Value) bool {
		var buffer alias.Objects
		objects := alias.ObjectsOf(f, result, &buffer)
		return len(objects) == 0 || slices.ContainsFunc(objects, func(object ir.Value) bool {
			return !f.IsZero(object) && (!f.Op(object).IsCall() || aliases.Escapes(object))
		})
	})
}

// describeParam follows a pointer parameter. If it is the result, returning it is no capture.
func (in *Inferrer) describeParam(param ir.Value, isResult bool) Param {
	f := in.f
	var how ir.Effects
	described, budget := Param{Attr: ir.AttrNoCapture, Hints: ir.HintAddressOnly | ir.HintKeptForReading}, maxParamUses
	in.seen = in.seen[:0]
	for in.work = append(in.work[:0], param); len(in.work) > 0; {
		for user, i := range f.Uses(edit.Pop(&in.work)) {
			if budget--; budget < 0 {
				return Param{}
			}
			switch op := f.Op(user); {
			case op == ir.OpPhi || op == ir.OpSelect:
				if !slices.Contains(in.seen, user) {
					in.seen, in.work = append(in.seen, user), append(in.work, user)
				}
			case op == ir.OpGEP || op == ir.OpAddrSpaceCast:
				in.work = append(in.work, user)
			case f.IsSimpleAccess(user) && i == len(f.Args(user))-1:
				how |= [...]ir.Effects{ir.Reads, ir.Writes}[op-ir.OpLoad]
			case op == ir.OpICmp:
				if !f.IsZero(f.Arg(user, 1-i)) {
					described.Attr = 0
				}
			case op == ir.OpRet && isResult:
			case op == ir.OpCall || op == ir.OpInvoke || op == ir.OpIntrinsic:
				if op != ir.OpIntrinsic {
					i--
				}
				if in.isSelfCall(user) && i == int(f.Node(param).Aux) && !isResult {
					continue
				}
				attrs := alias.ArgAttrs(f, user, i)
				how |= howPassed(attrs, alias.EffectsOf(f, user))
				if !attrs.Has(ir.AttrNoCapture | ir.AttrByVal) {
					if described.Attr, described.Hints = 0, described.Hints&attrs.Hints; !described.Hints.Has(ir.HintKeptForReading) {
						return Param{}
					}
				}
			default:
				return Param{}
			}
		}
	}
	if !how.Has(ir.Writes) {
		described.Attr |= ir.AttrReadOnly
	}
	if !how.Has(ir.Reads) && described.Hints.Has(ir.HintAddressOnly) {
		described.Hints |= ir.HintWriteOnly
	}
	return described
}
