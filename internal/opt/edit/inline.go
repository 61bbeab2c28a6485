package edit

import "github.com/gollc/gollc/internal/ir"

// inlining is the part of a [Copier] that serves a copy from a callee.
type inlining struct {
	site         ir.Value
	after        ir.Block   // where returns go; NoBlock if the body is one block, copied in place
	results      []ir.Value // one for each edge into after
	firstSite    ir.Origin  // the copy of the callee's origin 0
	keepsRecords bool
}

// StartInlining begins a copy of a callee's body in place of a call. Map its parameters next.
func (c *Copier) StartInlining(f *ir.Func, call ir.Value, body *ir.Func) {
	c.start(f, body)
	c.site, c.after, c.results = call, ir.NoBlock, c.results[:0]

	at := f.Sites[f.Node(call).Origin]
	c.keepsRecords = at.Loc != 0 && body.Global.Attached("dbg") != 0
	inlinedAt := ir.Origin(0)
	if c.keepsRecords {
		inlinedAt = f.NewSite(at) // a new one, since the call may itself be one of several copies
	}
	c.firstSite = ir.Origin(len(f.Sites))
	f.Sites = ir.WithRoom(f.Sites, len(body.Sites))
	for _, site := range body.Sites {
		switch {
		case !c.keepsRecords:
			site.Loc, site.InlinedAt, site.NoLine = at.Loc, at.InlinedAt, at.NoLine
		case site.InlinedAt == 0:
			site.InlinedAt = inlinedAt
		default:
			site.InlinedAt += c.firstSite
		}
		f.Sites = append(f.Sites, site)
	}
}

func (c *Copier) originOf(origin ir.Origin) ir.Origin {
	if c.from == c.to {
		return origin
	}
	return c.firstSite + origin
}

// Body copies the callee before the call, whose users get the result. Its allocas, which must be static,
// go to the entry block. The call is left for the caller to remove: an invoke is then alone with a phi in the
// block that the returns lead to. Copied calls still unwind out of the function.
func (c *Copier) Body() {
	f, body := c.to, c.from
	c.blocks[body.Entry()].copy, c.marked = f.Node(c.site).Block, append(c.marked, body.Entry())
	if f.Op(c.site) == ir.OpInvoke || body.Op(body.Terminator(body.Entry())) != ir.OpRet {
		head := f.Node(c.site).Block
		c.after = f.SplitBlock(c.site)
		f.MoveRecords(c.site, head, ir.NoValue)
	}
	c.copyFrom(body.Entry())

	switch t := f.Type(c.site); {
	case t == ir.Void:
	case len(c.results) == 0:
		f.ReplaceUses(c.site, noValue(f, t))
	case len(c.results) == 1:
		f.ReplaceUses(c.site, c.results[0])
	default:
		b := f.BuilderBefore(c.site)
		f.ReplaceUses(c.site, b.Emit(ir.OpPhi, t, 0, c.results...))
	}
}

func (c *Copier) copyReturn(b *ir.Builder, result []ir.Value) {
	c.results = append(c.results, result...)
	if c.after != ir.NoBlock {
		b.Jump(c.after)
	}
}
