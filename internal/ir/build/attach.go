package build

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
)

// Matters reports whether [Builder.Attach] has a use for metadata of a kind.
func (b *Builder) Matters(kind string) bool {
	switch kind {
	case "dbg", "llvm.loop", "prof", "nontemporal", "invariant.load", "pcsections", "DIAssignID":
		return true
	}
	return b.KeepText || !b.SkipFacts && isFact(kind)
}

// Attach puts metadata on the current instruction, which became v or, if it was dropped, another
// instruction or NoValue.
func (b *Builder) Attach(v ir.Value, kind string, node ir.MD) {
	if kind == "dbg" {
		b.Sites[b.Origin].Loc = node
		return
	}
	if kind == "pcsections" && !b.KeepText && attr.RefusesKind(kind) { // the only kind that is refused on an instruction
		b.fail("!%s is not supported", kind)
	}
	n := b.Node(v)
	if n.Origin != b.Origin || n.Block == ir.NoBlock {
		return
	}
	switch {
	case kind == "llvm.loop":
		b.Sites[b.Origin].Loop = node
		return
	case kind == "DIAssignID":
		b.noteAssignment(v, node)
		return
	case kind == "prof" && n.Op.IsTerminator():
		b.setWeights(n.Block, node)
	case kind == "nontemporal" && (n.Op == ir.OpLoad || n.Op == ir.OpStore):
		n.Aux |= uint64(ir.MemNonTemporal)
	case kind == "invariant.load" && n.Op == ir.OpLoad:
		n.Aux |= uint64(ir.MemInvariant)
	case isFact(kind):
		b.addFact(v, kind, node)
	}
	if b.KeepText {
		notes := b.NotesOn(v)
		notes.Attachments = append(notes.Attachments, ir.Attachment{Kind: kind, Node: node})
	}
}

func (b *Builder) setWeights(block ir.Block, node ir.MD) {
	b.fields = b.Module.Meta.Node(node, b.fields[:0]).Fields
	weights, succs := b.fields, b.Block(block).Succs
	if len(weights) == 0 || weights[0].Text != "branch_weights" {
		return
	}
	for len(weights) > 0 && weights[0].Kind == ir.MDString {
		weights = weights[1:]
	}
	if len(weights) != len(succs) {
		if b.Op(b.Terminator(block)) == ir.OpInvoke && len(weights) == 1 { // a count of calls
			return
		}
		b.fail("!prof gives %d branch weights for %d successors", len(weights), len(succs))
	}
	for i, w := range weights {
		succs[i].Weight = min(uint32(w.Int), math.MaxUint32-1) + 1
	}
}
