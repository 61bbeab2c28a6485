package cfg

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// blurEmptyArms comes before b's branch gives way to one that does not tell its empty successors apart.
func (p *Pass) blurEmptyArms(b ir.Block) {
	if !p.HasRecords() {
		return
	}
	for _, e := range p.Block(b).Succs {
		edit.SkipRecords(p.Func, e.Block, p.pastEmpty(e).Block)
	}
}

// bypassRecords comes before the i-th edge into b, which only jumps, is led straight to its successor.
// If that is the only way out of its block, b's records still hold there.
func (p *Pass) bypassRecords(b ir.Block, i int) {
	from := p.Block(b).Preds[i].Block
	if jump := p.Terminator(from); p.Op(jump) == ir.OpBr {
		incoming := func(v ir.Value) ir.Value {
			if p.Op(v) == ir.OpPhi && p.Node(v).Block == b {
				return p.Arg(v, i)
			}
			return v
		}
		for r := range p.Records(p.Terminator(b)) {
			p.AddRecord(p.ImportRecord(p.Func, *r, incoming), from, jump)
		}
	} else {
		edit.SkipRecords(p.Func, b, p.Succ(b, 0))
	}
}
