package sroa

import (
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/opt/edit"
)

// x86-64 passes two float fields of a struct as one vector. Once the call is inlined, that type only hides the
// fields from the other passes, and keeps SLP from filling a whole register. So pairs are taken apart.

var floatPair = ir.Vector(2, ir.Float)

const floatBytes = 4

// hasFields reports whether pairs in memory of type t are fields, rather than vectors by the program's choice.
func (p *Pass) hasFields(t ir.Type) bool {
	for t.IsComposite() {
		c := p.Module.Types.Get(t)
		if c.Count() == 0 || c.Form > ir.FormArray {
			break
		}
		t = c.Member(0)
	}
	return !t.IsVector()
}

// laneOf returns the constant lane of a pair that an insertion or extraction names.
func (p *Pass) laneOf(v ir.Value, op ir.Op) (lane uint64, ok bool) {
	if p.Op(v) != op || p.IsConstant(v) || p.Type(p.Arg(v, 0)) != floatPair {
		return 0, false
	}
	lane, ok = p.ConstBits(p.Arg(v, len(p.Args(v))-1))
	return lane, ok && lane < 2
}

// splitPairLoad loads the lanes of a pair one by one, if nothing needs it whole.
func (p *Pass) splitPairLoad(load ir.Value) {
	p.work = p.work[:0]
	for user := range p.Uses(load) {
		if _, ok := p.laneOf(user, ir.OpExtractElement); !ok {
			return
		}
		p.work = append(p.work, user)
	}
	if !p.control.Allow(splitAggregate, p.Func, load) {
		return
	}
	p.Builder = p.BuilderBefore(load)
	for _, extract := range p.work {
		lane, _ := p.laneOf(extract, ir.OpExtractElement)
		offset := lane * floatBytes
		edit.Replace(p.Func, extract, p.Load(ir.Float, p.Offset(p.Arg(load, 0), int64(offset)), p.Node(load).Mem().Align().At(offset)))
	}
	p.Erase(load)
}

// splitPairStore stores the scalars that a pair was built from.
func (p *Pass) splitPairStore(store ir.Value) {
	outer := p.Arg(store, 0)
	if lane, ok := p.laneOf(outer, ir.OpInsertElement); !ok || lane != 1 {
		return
	}
	inner := p.Arg(outer, 0)
	if lane, ok := p.laneOf(inner, ir.OpInsertElement); !ok || lane != 0 || !p.control.Allow(splitAggregate, p.Func, store) {
		return
	}
	address, align := p.Arg(store, 1), p.Node(store).Mem().Align()
	p.Builder = p.BuilderBefore(store)
	p.Store(p.Arg(inner, 1), address, align)
	p.Store(p.Arg(outer, 1), p.Offset(address, floatBytes), align.At(floatBytes))
	p.Erase(store)
}
