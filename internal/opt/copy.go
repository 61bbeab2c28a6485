package opt

import (
	"slices"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// copier puts a copy of a callee's body in place of a call. It follows only the edges that the
// call's constant arguments leave open.
type copier struct {
	ir.Builder
	body   *ir.Func
	site   ir.Value
	values []ir.Value // by the body's Value
	blocks []ir.Block // by the body's Block
	queue  []ir.Block // of the body; a block's dominators are reached before it
	edges  []ir.Edge  // of the body, in the order of their copies
	args   []ir.Value
	calls  []copiedCall

	after   ir.Block   // where returns go; NoBlock if the body is one block, copied in place
	results []ir.Value // one for each edge into after
}

type copiedCall struct{ original, copy ir.Value }

// inline replaces a call or invoke with the body, and returns the calls that came with it.
func (c *copier) inline(f *ir.Func, site ir.Value, body *ir.Func) []copiedCall {
	c.Builder, c.body, c.site, c.after = f.BuilderBefore(site), body, site, ir.NoBlock
	c.values, c.blocks = ir.Cleared(c.values, body.NumValues()), ir.Cleared(c.blocks, body.NumBlocks())
	c.edges, c.calls, c.results = c.edges[:0], c.calls[:0], c.results[:0]
	c.passArguments()

	c.blocks[body.Entry()] = c.At
	if f.Op(site) == ir.OpInvoke || body.Op(body.Terminator(body.Entry())) != ir.OpRet {
		c.after, c.Before = f.SplitBlock(site), ir.NoValue
	}
	c.queue = append(c.queue[:0], body.Entry())
	for i := 0; i < len(c.queue); i++ {
		c.copyBlock(c.queue[i])
	}
	for _, e := range c.edges {
		for phi := range body.Phis(e.Block) {
			f.AppendArg(c.values[phi], c.copyOf(body.Arg(phi, int(e.Index))))
		}
	}

	c.Builder = f.BuilderBefore(site)
	switch t := f.Type(site); {
	case t == ir.Void:
	case len(c.results) == 0:
		f.ReplaceUses(site, f.Poison(t))
	case len(c.results) == 1:
		f.ReplaceUses(site, c.results[0])
	default:
		f.ReplaceUses(site, c.Emit(ir.OpPhi, t, 0, c.results...))
	}
	if f.Op(site) == ir.OpInvoke {
		c.unwindCalls()
		f.Node(site).Type, f.Node(site).Flags = ir.Void, 0
		keepOnlyEdge(f, c.after, 0)
	} else {
		f.Erase(site)
	}
	return c.calls
}

func (c *copier) passArguments() {
	for i, param := range c.body.Params {
		arg := c.CallArgs(c.site)[i]
		if attrs := c.body.Global.Params[i]; attrs.Has(ir.AttrByVal) {
			slot := newSlot(c.Func, attrs.Type, max(attrs.Align, c.Module.AlignOf(attrs.Type)))
			c.copyBytes(slot, arg, c.Module.SizeOf(attrs.Type))
			arg = c.Cast(ir.OpAddrSpaceCast, slot, c.Type(arg))
		}
		c.values[param] = arg
	}
}

func (c *copier) copyBytes(to, from ir.Value, size uint64) {
	args := []ir.Value{to, from, c.Const(ir.I64, size), c.Bool(false)}
	c.Emit(ir.OpIntrinsic, ir.Void, c.AddCall(ir.Call{
		Attr:      ir.AttrNoUnwind | ir.AttrWillReturn,
		Type:      c.Module.Types.Func(ir.Void, []ir.Type{c.Type(to), c.Type(from), ir.I64, ir.I1}, false),
		Intrinsic: "memcpy",
		Name:      "llvm.memcpy" + pointerSuffix(c.Type(to)) + pointerSuffix(c.Type(from)) + ".i64",
		Args:      c.NewParamAttrs(len(args)),
	}), args...)
}

func pointerSuffix(t ir.Type) string { return ".p" + strconv.Itoa(int(t.AddrSpace())) }

func (c *copier) copyOf(v ir.Value) ir.Value {
	if c.values[v] == ir.NoValue {
		c.values[v] = c.Import(c.body, v)
	}
	return c.values[v]
}

func (c *copier) copyBlock(b ir.Block) {
	body := c.body
	c.At = c.blocks[b]
	for v := range body.Instrs(b) {
		n := *body.Node(v)
		// The line stays the call's: the callee's would need a record of where it was inlined.
		c.Origin = c.NewSite(ir.Site{Pos: body.Sites[n.Origin].Pos, Loop: body.Sites[n.Origin].Loop, Loc: c.Sites[c.Node(c.site).Origin].Loc})
		c.args = c.args[:0]
		if n.Op != ir.OpPhi {
			for _, arg := range body.Args(v) {
				c.args = append(c.args, c.copyOf(arg))
			}
		}
		switch {
		case n.Op == ir.OpRet:
			c.results = append(c.results, c.args...)
			if c.after != ir.NoBlock {
				c.Jump(c.after)
			}
			return
		case isConditional(n.Op) && c.Op(c.args[0]) == ir.OpConst:
			c.Emit(ir.OpBr, ir.Void, 0)
			c.copyEdge(body.Block(b).Succs[takenEdge(c.Func, n.Op, c.args[1:], c.args[0])], 0)
			return
		}
		c.values[v] = c.copyInstr(v, n)
	}
	for _, e := range body.Block(b).Succs {
		c.copyEdge(e, e.Weight)
	}
}

func (c *copier) copyInstr(v ir.Value, n ir.Node) ir.Value {
	switch {
	case n.Op == ir.OpAlloca:
		entry := entryBuilder(c.Func)
		return emitCopy(&entry, n, c.args)
	case hasIndices(n.Op):
		n.Aux = c.AddIndices(c.body.Indices(v))
	case n.Op >= ir.OpLoad && n.Op <= ir.OpFence && n.Mem().Scope() != 0:
		name := c.body.ScopeName(n.Mem().Scope())
		if !slices.Contains(c.Scopes, name) {
			c.Scopes = append(c.Scopes, name)
		}
		n.Aux = uint64(n.Mem().WithScope(ir.Scope(1 + slices.Index(c.Scopes, name))))
	case n.Op.IsCall():
		call := *c.body.Call(v)
		call.Args = append(c.NewParamAttrs(len(call.Args))[:0], call.Args...)
		// A tail call promises not to touch its caller's allocas, which now include ours.
		if call.Tail == ir.Tail && c.Call(c.site).Tail != ir.Tail {
			call.Tail = ir.NoTailMarker
		}
		n.Aux = c.AddCall(call)
	}
	copied := emitCopy(&c.Builder, n, c.args)
	if n.Op == ir.OpCall || n.Op == ir.OpInvoke {
		c.calls = append(c.calls, copiedCall{v, copied})
	}
	return copied
}

func (c *copier) copyEdge(e ir.Edge, weight uint32) {
	if c.blocks[e.Block] == ir.NoBlock {
		c.blocks[e.Block] = c.AppendBlock()
		c.queue = append(c.queue, e.Block)
	}
	c.AddEdge(c.At, c.blocks[e.Block])
	succs := c.Block(c.At).Succs
	succs[len(succs)-1].Weight = weight
	c.edges = append(c.edges, e)
}

// unwindCalls makes the copied calls that may throw unwind to where the inlined invoke did.
func (c *copier) unwindCalls() {
	for _, copied := range slices.Backward(c.calls) {
		call := copied.copy
		if c.Call(call).Has(ir.AttrNoUnwind) || c.Op(c.Arg(call, 0)) == ir.OpInlineAsm && !c.Asm(c.Arg(call, 0)).Unwind {
			continue
		}
		b, unwind := c.Node(call).Block, c.Block(c.after).Succs[1]
		c.AddEdge(b, c.SplitBlock(c.Next(call)))
		c.AddEdge(b, unwind.Block)
		for phi := range c.Phis(unwind.Block) {
			c.AppendArg(phi, c.Arg(phi, int(unwind.Index)))
		}
		c.Call(call).Tail = ir.NoTailMarker
		c.Define(call, ir.OpInvoke, c.Node(call).Aux, c.Args(call)...)
	}
}
