package inline

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
	"github.com/gollc/gollc/internal/opt/edit"
)

// splice puts a copy of a callee in place of a call, and lists the originals of the calls that came with it.
func (in *Inliner) splice(call ir.Value, c *Callee, body *ir.Func) {
	isTail := in.Call(call).Tail == ir.Tail
	if c.hasPads {
		in.Global.Personality = c.personality
	}
	in.copier.StartInlining(in.Func, call, body)
	previous, head := in.Prev(call), in.Node(call).Block
	locals := in.passArguments(call, body)
	in.copier.Body()

	in.calls = in.calls[:0]
	for _, b := range in.copier.Copied() {
		for v := range body.Instrs(b) {
			switch op := body.Op(v); {
			case op == ir.OpAlloca && !hasMarkers(body, v):
				locals = append(locals, in.copier.Value(v))
			case op.IsCall():
				// A tail call promises not to touch its caller's allocas, which now include ours.
				details := in.Call(in.copier.Value(v))
				if details.Tail == ir.Tail && !isTail {
					details.Tail = ir.NoTailMarker
				}
				if op == ir.OpCall {
					details.Attr |= in.Call(call).Attr & ir.AttrNoUnwind
				}
				if op != ir.OpIntrinsic {
					in.calls = append(in.calls, v)
				}
			}
		}
	}
	in.limitLives(locals, head, previous, call)
	if in.Op(call) != ir.OpInvoke {
		in.Erase(call)
		return
	}
	in.unwindToCaller(call, body)
	edit.KeepOnlyEdge(in.Func, in.Node(call).Block, 0)
}

// passArguments maps the parameters, and returns the copies that it has made of those passed by value.
func (in *Inliner) passArguments(call ir.Value, body *ir.Func) (locals []ir.Value) {
	for i, param := range body.Params {
		arg := in.CallArgs(call)[i]
		if attrs := &body.Global.Params[i]; attrs.Has(ir.AttrByVal) {
			align := max(attrs.Align, in.Module.AlignOf(attrs.Type))
			slot, b := edit.NewSlot(in.Func, attrs.Type, align), in.BuilderBefore(call)
			known := max(alias.Alignment(in.Func, arg), in.Call(call).Args[i].Align)
			intrinsic.EmitTransfer(&b, ir.Memcpy, slot, arg, in.Const(ir.I64, in.Module.SizeOf(attrs.Type)), align, known)
			arg, locals = b.Cast(ir.OpAddrSpaceCast, slot, in.Type(arg)), append(locals, slot)
		}
		in.copier.Map(param, arg)
	}
	return locals
}

func hasMarkers(f *ir.Func, alloca ir.Value) bool {
	for user := range f.Uses(alloca) {
		if f.IsLifetimeMarker(user) {
			return true
		}
	}
	return false
}

// limitLives marks locals as alive from where the call was, after previous in head, to where it now stands.
func (in *Inliner) limitLives(locals []ir.Value, head ir.Block, previous, call ir.Value) {
	if len(locals) == 0 {
		return
	}
	first := in.Block(head).First
	if previous != ir.NoValue {
		first = in.Next(previous)
	}
	for in.Op(first) == ir.OpAlloca {
		first = in.Next(first)
	}
	start, end := in.BuilderBefore(first), in.BuilderBefore(call)
	start.Origin = end.Origin
	for _, local := range locals {
		intrinsic.Emit(&start, ir.LifetimeStart, ir.Void, local)
		intrinsic.Emit(&end, ir.LifetimeEnd, ir.Void, local)
	}
}

// unwindToCaller sends what the copied body throws to where the invoke did.
func (in *Inliner) unwindToCaller(invoke ir.Value, body *ir.Func) {
	site := in.Node(invoke).Block
	handler := in.Succ(site, 1)
	pad := in.FirstNonPhi(handler)
	var resumes []ir.Value
	for _, b := range in.copier.Copied() {
		if inner := body.FirstNonPhi(b); body.Op(inner) == ir.OpLandingPad {
			in.addClauses(in.copier.Value(inner), pad)
		}
		if last := body.Terminator(b); body.Op(last) == ir.OpResume {
			resumes = append(resumes, in.copier.Value(last))
		}
	}
	for _, v := range slices.Backward(in.calls) {
		call := in.copier.Value(v)
		if in.Op(call) != ir.OpCall || in.Call(call).Has(ir.AttrNoUnwind) || in.Op(in.Arg(call, 0)) == ir.OpInlineAsm && !in.Asm(in.Arg(call, 0)).Unwind {
			continue
		}
		b := in.Node(call).Block
		in.AddEdge(b, in.SplitBlock(in.Next(call)))
		for phi := range in.Phis(handler) {
			in.AppendArg(phi, in.Arg(phi, int(in.Block(site).Succs[1].Index)))
		}
		in.AddEdge(b, handler)
		in.Call(call).Tail = ir.NoTailMarker
		in.Define(call, ir.OpInvoke, in.Node(call).Aux, in.Args(call)...)
	}
	if len(resumes) > 0 {
		in.resumeInto(resumes, handler, int(in.Block(site).Succs[1].Index))
	}
}

// addClauses makes an inner pad catch what the outer one would have.
func (in *Inliner) addClauses(inner, outer ir.Value) {
	in.Node(inner).Aux |= in.Node(outer).Aux
	for _, clause := range in.Args(outer) {
		if !slices.Contains(in.Args(inner), clause) {
			in.AppendArg(inner, clause)
		}
	}
}

// resumeInto turns resumes into jumps past the handler's landing pad, as if they had come by its edge-th edge.
func (in *Inliner) resumeInto(resumes []ir.Value, handler ir.Block, edge int) {
	pad := in.FirstNonPhi(handler)
	rest := in.SplitBlock(in.Next(pad))
	b := in.BuilderBefore(pad)
	b.MoveToEnd(handler)
	b.Jump(rest)
	b = in.BuilderBefore(in.Block(rest).First)
	for v := in.Block(handler).First; v != in.Terminator(handler); v = in.Next(v) {
		merged := b.Emit(ir.OpPhi, in.Type(v), 0)
		in.ReplaceUses(v, merged)
		in.AppendArg(merged, v)
		for _, resume := range resumes {
			if v == pad {
				in.AppendArg(merged, in.Arg(resume, 0))
			} else {
				in.AppendArg(merged, ir.NoValue)
			}
		}
	}
	// Only now are the handler's phis, which may use one another round a loop, as they will stay.
	merged := in.Block(rest).First
	for phi := range in.Phis(handler) {
		for i := range resumes {
			in.SetArg(merged, 1+i, in.Arg(phi, edge))
		}
		merged = in.Next(merged)
	}
	for _, resume := range resumes {
		in.Define(resume, ir.OpBr, 0)
		in.AddEdge(in.Node(resume).Block, rest)
	}
}
