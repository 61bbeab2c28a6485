package memory

import (
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// LowerSmallCopies turns a memcpy, memmove or memset of one word into plain accesses, which the loop passes
// understand, and reports whether there was any. That hides the fields in the word, so it comes after inlining.
func (p *Pass) LowerSmallCopies(f *ir.Func) bool {
	p.Func, p.changed = f, false
	if !f.MayContain(ir.OpIntrinsic) {
		return false
	}
	for v := range ir.Value(f.NumValues()) {
		if !alias.IsTransfer(f, v) {
			continue
		}
		length, ok := f.ConstBits(f.Arg(v, 2))
		if !ok || length > 8 || length&(length-1) != 0 || !p.allow(lowerCopy, v) {
			continue
		}
		if b, t := f.BuilderBefore(v), ir.Int(8*int(length)); length > 0 {
			x, attrs := f.Arg(v, 1), f.Call(v).Args
			if f.Type(x).IsPtr() {
				x = b.Load(t, x, attrs[1].Align)
				f.CopyFacts(x, v)
			} else {
				x = edit.Repeat(&b, x, t)
			}
			f.CopyFacts(b.Store(x, f.Arg(v, 0), attrs[0].Align), v)
		}
		f.Erase(v)
	}
	return p.changed
}
