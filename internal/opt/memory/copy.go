package memory

import (
	"slices"

	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// maxLookBack bounds the instructions between two that are compared.
const maxLookBack = 160

// ForwardCopies shortens chains of memcpy, and does away with the locals that they pass through. It reports
// whether it changed anything.
func (p *Pass) ForwardCopies(f *ir.Func) bool {
	p.Func = f
	if !f.MayContain(ir.OpIntrinsic) {
		return false
	}
	p.copies = p.copies[:0]
	for v := range ir.Value(f.NumValues()) {
		if p.isCopy(v) {
			p.copies = append(p.copies, v)
		}
	}
	if len(p.copies) == 0 || f.HasCallWith(ir.AttrReturnsTwice) {
		return false
	}
	p.start(f)
	p.numberInstructions()
	slices.SortFunc(p.copies, func(a, b ir.Value) int { return int(p.positions[a] - p.positions[b]) })
	for _, v := range p.copies {
		if p.isCopy(v) && !p.buildInPlace(v) && !p.readSourceInstead(v) {
			p.forwardCopy(v)
		}
	}
	return p.changed
}

func (p *Pass) isCopy(v ir.Value) bool {
	id := p.IntrinsicOf(v)
	return (id == ir.Memcpy || id == ir.Memmove) && p.IsZero(p.Arg(v, 3))
}

// before returns the instruction that must have run just before v, or NoValue.
func (p *Pass) before(v ir.Value) ir.Value {
	if previous := p.Prev(v); previous != ir.NoValue {
		return previous
	}
	if preds := p.Block(p.Node(v).Block).Preds; len(preds) == 1 {
		return p.Terminator(preds[0].Block)
	}
	return ir.NoValue
}

// lastWrite returns the nearest instruction before v that may write l, or NoValue if it is too far.
func (p *Pass) lastWrite(v ir.Value, l *alias.Location) ir.Value {
	for range maxLookBack {
		if v = p.before(v); v == ir.NoValue || v == l.Object() || !p.Op(v).IsPure() && p.Aliases.MayOverwrite(v, l) {
			return v
		}
	}
	return ir.NoValue
}

// isUnchanged reports whether nothing writes l after one instruction and before a later one.
func (p *Pass) isUnchanged(l *alias.Location, from, to ir.Value) bool {
	for range maxLookBack {
		if to = p.before(to); to == from || to == ir.NoValue || !p.Op(to).IsPure() && p.Aliases.MayOverwrite(to, l) {
			break
		}
	}
	return to == from
}

// forwardCopy makes a copy take its bytes from where its source got them.
func (p *Pass) forwardCopy(v ir.Value) {
	target, source := p.Aliases.ArgLocation(v, 0), p.Aliases.ArgLocation(v, 1)
	if p.Arg(v, 0) == p.Arg(v, 1) && p.allow(forwardCopy, v) {
		p.Erase(v)
		return
	}
	switch writer := p.lastWrite(v, &source); {
	case writer == ir.NoValue:
	case p.Op(writer) == ir.OpAlloca || p.IntrinsicOf(writer) == ir.LifetimeStart && p.Arg(writer, 0) == source.Object():
		if p.allow(forwardCopy, v) {
			p.Erase(v)
		}
		return
	case alias.IsTransfer(p.Func, writer) && source.Size.IsKnown():
		if p.forwardFrom(writer, v, &target, &source) {
			return
		}
	}
	if p.IntrinsicOf(v) == ir.Memmove && p.Aliases.Alias(target, source) == alias.NoAlias && p.allow(forwardCopy, v) {
		p.replaceTransfer(v, ir.Memcpy, p.Arg(v, 1), p.Call(v).Args[1].Align)
	}
}

func (p *Pass) forwardFrom(writer, v ir.Value, target, source *alias.Location) bool {
	written := p.Aliases.ArgLocation(writer, 0)
	offset, isCovered := source.Within(&written)
	if !isCovered {
		return false
	}
	origin := p.Arg(writer, 1)
	if !p.Type(origin).IsPtr() {
		return p.allow(forwardCopy, v) && p.replaceTransfer(v, ir.Memset, origin, 0)
	}
	original := p.Aliases.At(origin, source.Size).Shifted(offset)
	overlap := p.Aliases.Alias(*target, original)
	if !p.isCopy(writer) || p.IntrinsicOf(writer) == ir.Memmove || !p.isUnchanged(&original, writer, v) ||
		overlap == alias.MayAlias && source.Size > maxMovedBytes && !p.Aliases.IsConstant(&original) || !p.allow(forwardCopy, v) {
		return false
	}
	id := ir.Memcpy
	switch {
	case overlap == alias.MustAlias:
		p.Erase(v)
		return true
	case overlap == alias.MayAlias && !p.Aliases.IsConstant(&original):
		id = ir.Memmove
	}
	b := p.BuilderBefore(v)
	return p.replaceTransfer(v, id, b.Offset(origin, offset), p.Call(writer).Args[1].Align.At(uint64(offset)))
}

// maxMovedBytes is the size up to which memmove is as quick as memcpy, since it all passes through registers.
const maxMovedBytes = 64

func (p *Pass) replaceTransfer(v ir.Value, id ir.IntrinsicID, source ir.Value, align ir.Align) bool {
	b := p.BuilderBefore(v)
	made := intrinsic.EmitTransfer(&b, id, p.Arg(v, 0), source, p.Arg(v, 2), p.Call(v).Args[0].Align, align)
	p.positions = ir.Extended(p.positions, p.NumValues())
	p.positions[made] = p.positions[v]
	p.Erase(v)
	return true
}

// readSourceInstead does away with a local that is filled by one copy and then only read, while its source stays the same.
func (p *Pass) readSourceInstead(v ir.Value) bool {
	local, source := p.Arg(v, 0), p.Aliases.ArgLocation(v, 1)
	if !p.isWholeLocal(local, source.Size) || p.Type(local) != p.Type(source.Pointer) || !p.findUses(local) {
		return false
	}
	_, needed := p.Node(local).Allocated()
	if max(p.Call(v).Args[1].Align, alias.Alignment(p.Func, source.Pointer)) < needed {
		return false
	}
	isConstant, last := p.Aliases.IsConstant(&source), v
	for _, u := range p.uses {
		switch {
		case p.IsLifetimeMarker(u.user) || u.user == v && u.position == 0:
		case !p.onlyReads(u) || !p.IsConstant(source.Pointer) && !p.follows(u.user, v):
			return false
		case !isConstant && !p.isOffset(u):
			if p.Node(u.user).Block != p.Node(v).Block && !p.isUnchanged(&source, v, u.user) || p.Aliases.MayOverwrite(u.user, &source) {
				return false
			}
			if p.Node(u.user).Block == p.Node(v).Block && p.positionOf(u.user) > p.positionOf(last) {
				last = u.user
			}
		}
	}
	if last != v && !p.isUnchanged(&source, v, last) || !p.allow(forwardCopy, v) {
		return false
	}
	p.Erase(v)
	p.replaceObject(local, source.Pointer)
	return true
}

// isWholeLocal reports whether v is a static alloca of the given size.
func (p *Pass) isWholeLocal(v ir.Value, size alias.Size) bool {
	if p.Op(v) != ir.OpAlloca || p.Node(v).Block != p.Entry() {
		return false
	}
	own, ok := alias.ObjectSize(p.Func, v)
	return ok && alias.Size(own) == size
}

func (p *Pass) onlyReads(u use) bool {
	if attrs := p.attrsOf(u); attrs != nil {
		return attrs.Has(ir.AttrByVal) || attrs.Has(ir.AttrNoCapture) && attrs.Has(ir.AttrReadOnly|ir.AttrReadNone)
	}
	return p.onlyAccesses(u) && p.Op(u.user) != ir.OpStore
}

// follows reports whether v runs only after an earlier instruction.
func (p *Pass) follows(v, earlier ir.Value) bool {
	return p.positionOf(v) > p.positionOf(earlier) && p.dom.Dominates(p.Node(earlier).Block, p.Node(v).Block)
}
