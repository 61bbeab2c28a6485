package printer

import "github.com/gollc/gollc/internal/ir"

// facts writes the metadata of an instruction that a pass has made or changed. It leaves out what
// LLVM's metadata cannot say.
func (p *Printer) facts(v ir.Value) {
	facts, t := p.f.Facts(v), p.f.Type(v)
	if n := p.f.Node(v); n.Op == ir.OpLoad || n.Op == ir.OpStore {
		if n.Mem().Has(ir.MemNonTemporal) {
			p.numbers("nontemporal", ir.I32, 1)
		}
		if n.Mem().Has(ir.MemInvariant) {
			p.numbers("invariant.load", ir.Void)
		}
	}
	if !facts.Speculated {
		p.attached("tbaa", facts.TBAA)
		if facts.Instance == 0 {
			p.attached("alias.scope", facts.Scopes)
			p.attached("noalias", facts.NoAlias)
		}
	}
	p.attached("llvm.access.group", facts.Groups)
	if !facts.Range.IsAll() {
		p.numbers("range", t.Elem(), facts.Range.Lo, facts.Range.Hi)
	}
	if facts.NonNull {
		p.numbers("nonnull", ir.Void)
	}
	if facts.Align != 0 {
		p.numbers("align", ir.I64, facts.Align.Bytes())
	}
	if facts.Dereferenceable != 0 && facts.OrNull {
		p.numbers("dereferenceable_or_null", ir.I64, uint64(facts.Dereferenceable))
	} else if facts.Dereferenceable != 0 {
		p.numbers("dereferenceable", ir.I64, uint64(facts.Dereferenceable))
	}
	if facts.NoUndef {
		p.numbers("noundef", ir.Void)
	}
	if facts.Unpredictable {
		p.numbers("unpredictable", ir.Void)
	}
}

func (p *Printer) attached(kind string, node ir.MD) {
	if node != 0 {
		p.put(", !", kind, " ", p.module.Meta.Spelling(node))
	}
}

func (p *Printer) numbers(kind string, t ir.Type, numbers ...uint64) {
	p.put(", !", kind, " ")
	p.list("!{", len(numbers), func(i int) {
		p.typ(t)
		p.put(" ")
		p.number(numbers[i])
	}, "}")
}
