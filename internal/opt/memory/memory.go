// Package memory removes work on memory that cannot be noticed: objects that are never read (object.go),
// copies whose source can serve directly or be built in place (copy.go, merge.go), and stores that nothing
// reads (store.go).
package memory

import (
	"github.com/gollc/gollc/internal/analysis"
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
	"github.com/gollc/gollc/internal/rewrite"
)

// The names of the package's rewrites.
const (
	dropObject   rewrite.Name = "drop-unread-object"
	dropStore    rewrite.Name = "drop-dead-store"
	forwardCopy  rewrite.Name = "forward-copy"
	buildInPlace rewrite.Name = "build-in-place"
	lowerCopy    rewrite.Name = "lower-small-copy"
)

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{dropObject, dropStore, forwardCopy, buildInPlace, lowerCopy}

// Pass is a worker's reusable workspace.
type Pass struct {
	*ir.Func
	// Control counts, explains and disables rewrites. It may be nil.
	Control *rewrite.Control
	// Aliases is a workspace, which may be shared with other passes.
	Aliases *alias.Analysis

	dom     analysis.Dominators
	changed bool
	uses    []use
	work    []use
	stamps  []uint32 // by Block
	stamp   uint32
	blocks  []ir.Block

	merger
	killer
}

func (p *Pass) allow(name rewrite.Name, v ir.Value) bool {
	allowed := p.Control.Allow(name, p.Func, v)
	p.changed = p.changed || allowed
	return allowed
}

func (p *Pass) start(f *ir.Func) {
	p.Func, p.changed, p.stamps, p.stamp = f, false, ir.Cleared(p.stamps, f.NumBlocks()), 0
	edit.Prune(f, &p.dom)
	p.Aliases.Reset(f)
}

// use is an instruction's use of an address in an object, at an offset if that is known.
type use struct {
	user, address ir.Value
	position      int
	offset        int64
	isExact       bool
}

// maxUses bounds the uses of an object that are looked at.
const maxUses = 256

// findUses lists in p.uses what uses an object or a getelementptr of it, and reports whether they are few.
func (p *Pass) findUses(object ir.Value) bool {
	p.uses = p.uses[:0]
	for p.work = append(p.work[:0], use{user: object, isExact: true}); len(p.work) > 0; {
		at := edit.Pop(&p.work)
		for user, i := range p.Uses(at.user) {
			next := use{user, at.user, i, at.offset, at.isExact}
			if p.uses = append(p.uses, next); len(p.uses) > maxUses {
				return false
			}
			if p.isOffset(next) {
				step, ok := alias.Step(p.Func, user)
				next.offset, next.isExact = next.offset+step, next.isExact && ok
				p.work = append(p.work, next)
			}
		}
	}
	return true
}

func (p *Pass) isOffset(u use) bool { return p.Op(u.user) == ir.OpGEP && u.position == 0 }

// attrsOf returns what a call promises about a use, or nil if the user is no call.
func (p *Pass) attrsOf(u use) *ir.ParamAttrs {
	switch p.Op(u.user) {
	case ir.OpIntrinsic:
		return alias.ArgAttrs(p.Func, u.user, u.position)
	case ir.OpCall, ir.OpInvoke:
		return alias.ArgAttrs(p.Func, u.user, u.position-1)
	}
	return nil
}

// onlyAccesses reports whether a use does nothing with the address but read or write through it.
func (p *Pass) onlyAccesses(u use) bool {
	if attrs := p.attrsOf(u); attrs != nil {
		return attrs.Has(ir.AttrNoCapture | ir.AttrByVal)
	}
	return p.isOffset(u) || p.IsSimpleAccess(u.user) && u.position == len(p.Args(u.user))-1
}

// replaceObject makes the users of an alloca, which are in p.uses, use another address.
func (p *Pass) replaceObject(alloca, address ir.Value) {
	for _, u := range p.uses {
		switch op := p.Op(u.user); {
		case p.IsLifetimeMarker(u.user):
			p.Erase(u.user)
		case op.IsCall() && p.Call(u.user).Tail == ir.Tail:
			p.Call(u.user).Tail = ir.NoTailMarker
		}
		p.forgetAliasing(u.user)
	}
	edit.Replace(p.Func, alloca, address)
	p.Aliases.Reset(p.Func)
}

// forgetAliasing drops the promises of an access that now touches other memory.
func (p *Pass) forgetAliasing(v ir.Value) {
	if facts := *p.Facts(v); p.HasFacts(v) {
		facts.Aliasing = ir.Aliasing{}
		p.SetFacts(v, facts)
	}
}
