package build

import (
	"math"

	"github.com/gollc/gollc/internal/ir"
)

// isFact reports whether metadata of a kind goes into an instruction's [ir.Facts].
func isFact(kind string) bool {
	switch kind {
	case "tbaa", "alias.scope", "noalias", "noundef", "nonnull", "range", "align", "dereferenceable",
		"dereferenceable_or_null", "llvm.access.group", "unpredictable":
		return true
	}
	return false
}

// addFact records a piece of metadata. One that is malformed promises nothing.
func (b *Builder) addFact(v ir.Value, kind string, node ir.MD) {
	facts := *b.Facts(v)
	switch kind {
	case "tbaa":
		facts.TBAA = node
	case "alias.scope":
		facts.Scopes, b.hasScopes = node, true
	case "noalias":
		facts.NoAlias, b.hasScopes = node, true
	case "llvm.access.group":
		facts.Groups = node
	case "unpredictable":
		facts.Unpredictable = true
	default:
		if b.Op(v) == ir.OpLoad {
			b.addPromise(&facts.Promise, b.Type(v), kind, node)
		} else if b.Op(v).IsCall() && kind == "range" && !b.KeepText { // the form before LLVM 19
			b.Func.Call(v).Result.Range = b.rangeOf(b.Type(v), node)
		}
	}
	b.StateFacts(v, facts)
}

func (b *Builder) addPromise(p *ir.Promise, t ir.Type, kind string, node ir.MD) {
	switch {
	case kind == "noundef":
		p.NoUndef = true
	case kind == "range":
		p.Range = b.rangeOf(t, node)
	case !t.IsPtr():
	case kind == "nonnull":
		p.NonNull = true
	case kind == "align":
		if bytes := b.numbersIn(node).Lo; bytes&(bytes-1) == 0 && bytes <= 1<<32 {
			p.Align = ir.AlignOfBytes(bytes)
		}
	default:
		p.Dereferenceable, p.OrNull = uint32(min(b.numbersIn(node).Lo, math.MaxUint32)), kind != "dereferenceable"
	}
}

// rangeOf returns one range that covers all those of a !range node, which are in order.
func (b *Builder) rangeOf(t ir.Type, node ir.MD) ir.Bounds {
	if !t.IsInt() || t.Bits() > 64 {
		return ir.Bounds{}
	}
	ends := b.numbersIn(node)
	return ir.Bounds{Lo: ends.Lo & t.Mask(), Hi: ends.Hi & t.Mask()}
}

// numberCache spares parsing again the few nodes of numbers that a module uses.
type numberCache [16]struct {
	module *ir.Module
	node   ir.MD
	ends   ir.Bounds
}

// numbersIn returns the first and last operands of a node that holds only integers, and else zeros.
func (b *Builder) numbersIn(node ir.MD) ir.Bounds {
	entry := &b.numbers[uint32(node)*0x9e3779b1>>28]
	if entry.node == node && entry.module == b.Module {
		return entry.ends
	}
	b.fields = b.Module.Meta.Node(node, b.fields[:0]).Fields
	entry.module, entry.node, entry.ends = b.Module, node, ir.Bounds{}
	for _, field := range b.fields {
		if field.Kind != ir.MDInt {
			return entry.ends
		}
	}
	if count := len(b.fields); count > 0 {
		entry.ends = ir.Bounds{Lo: uint64(b.fields[0].Int), Hi: uint64(b.fields[count-1].Int)}
	}
	return entry.ends
}

// confineScopes records that scopes hold only from one run of their declaration to the next, if the
// function declares any.
func (b *Builder) confineScopes() {
	if !b.hasScopes || !b.declaresScopes {
		return
	}
	instance := b.NewInstance(ir.NoValue)
	for v := range ir.Value(b.NumValues()) {
		if facts := *b.Facts(v); facts.Scopes != 0 || facts.NoAlias != 0 {
			facts.Instance = instance
			b.StateFacts(v, facts)
		}
	}
}
