package sroa

import (
	"github.com/gollc/gollc/internal/analysis/alias"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
)

// declarations says which source variables live in each alloca, so that debug records can follow them out of memory.
type declarations struct {
	declared []declaration
	inAlloca []declarationID // by Value
	fields   []ir.MDField
}

// declarationID is 1 + a position in declarations.declared; 0 ends a list.
type declarationID uint32

// declaration is a declare record whose variable, or its Fragment, starts some bytes into an alloca.
type declaration struct {
	ir.Record
	offset int64
	next   declarationID
}

func (p *Pass) findDeclarations() {
	p.declared = p.declared[:0]
	if !p.HasRecords() {
		return
	}
	p.inAlloca = ir.Cleared(p.inAlloca, p.NumValues())
	for _, b := range p.Order {
		for v := range p.Instrs(b) {
			for r := range p.Records(v) {
				if alloca, offset := p.homeOf(r); alloca != ir.NoValue {
					p.declare(alloca, declaration{Record: *r, offset: offset})
				}
			}
		}
	}
}

// homeOf returns the alloca that a record declares its variable to be in, if there is one.
func (p *Pass) homeOf(r *ir.Record) (alloca ir.Value, offset int64) {
	if r.Kind != ir.RecordDeclare || len(r.Values) != 1 {
		return ir.NoValue, 0
	}
	if alloca, offset = alias.Split(p.Func, p.Resolve(r.Values[0])); p.Op(alloca) != ir.OpAlloca {
		return ir.NoValue, 0
	}
	return alloca, offset
}

func (p *Pass) declare(alloca ir.Value, d declaration) {
	p.inAlloca = ir.Extended(p.inAlloca, int(alloca)+1)
	d.next, d.Values = p.inAlloca[alloca], nil
	p.declared = append(p.declared, d)
	p.inAlloca[alloca] = declarationID(len(p.declared))
}

func (p *Pass) firstDeclaration(alloca ir.Value) declarationID {
	if len(p.declared) == 0 || int(alloca) >= len(p.inAlloca) {
		return 0
	}
	return p.inAlloca[alloca]
}

// recordValue says that the variables in a slot hold v from just before an instruction of b, or from b's start.
func (p *Pass) recordValue(slot, v ir.Value, b ir.Block, before ir.Value) {
	for id := p.firstDeclaration(slot); id != 0; id = p.declared[id-1].next {
		d := &p.declared[id-1]
		if first := p.firstOperation(d.Expression); d.offset != 0 || first != 0 && first != opFragment && first != opDeref {
			continue
		}
		if before == ir.NoValue {
			if before = p.FirstNonPhi(b); p.Op(before) >= ir.OpLandingPad && p.Op(before) <= ir.OpCleanupPad {
				before = p.Next(before)
			}
		}
		r := d.Record
		r.Kind, r.Values = ir.RecordValue, []ir.Value{v}
		p.AddRecord(r, b, before)
	}
}

// The operations of DIExpression that matter here.
const (
	opDeref    = 0x06
	opFragment = 0x1000
)

func (p *Pass) firstOperation(expression ir.MD) int64 {
	if p.fields = p.Module.Meta.Node(expression, p.fields[:0]).Fields; len(p.fields) == 0 {
		return 0
	}
	return p.fields[0].Int
}

// splitDeclarations passes the variables of an alloca on to its pieces.
func (p *Pass) splitDeclarations(alloca ir.Value) {
	for id := p.firstDeclaration(alloca); id != 0; id = p.declared[id-1].next {
		d := p.declared[id-1]
		bits := p.bitsOf(&d.Record)
		for _, piece := range p.overlapping(d.offset, d.offset+(bits+7)/8) {
			part, from, to := d, max(piece.start, d.offset), min(piece.end, d.offset+(bits+7)/8)
			if start, end := 8*(from-d.offset), min(8*(to-d.offset), bits); end-start < bits {
				part.Fragment = ir.Fragment{Offset: d.Fragment.Offset + uint32(start), Size: uint32(end - start)}
			}
			part.offset = from - piece.start
			p.declare(piece.slot, part)
			if piece.t == ir.Void && part.offset == 0 {
				part.Values = []ir.Value{piece.slot}
				p.AddRecord(part.Record, p.At, p.Before)
			}
		}
	}
}

// bitsOf returns the size of what a record describes, or 0 if that is not known.
func (p *Pass) bitsOf(r *ir.Record) int64 {
	const maxTypedefs = 32
	switch first := p.firstOperation(r.Expression); {
	case r.Fragment.Size != 0:
		return int64(r.Fragment.Size)
	case first == opFragment && len(p.fields) == 3:
		return p.fields[2].Int
	case first != 0:
		return 0
	}
	node := p.Module.Meta.Node(r.Subject, p.fields[:0])
	t := node.Field(di.Type).Node
	for steps := 0; t != 0 && steps < maxTypedefs; steps++ {
		node = p.Module.Meta.Node(t, node.Fields[:0])
		if size := node.Field(di.Size); size.Kind == ir.MDInt {
			return min(max(size.Int, 0), 8*maxSplitBytes)
		}
		t = node.Field(di.BaseType).Node
	}
	return 0
}

// dropDeclarations removes the declare records of the allocas that are gone.
func (p *Pass) dropDeclarations() {
	if len(p.declared) == 0 {
		return
	}
	for _, b := range p.Order {
		for v := range p.Instrs(b) {
			for r := range p.Records(v) {
				if r.Kind == ir.RecordDeclare && len(r.Values) == 1 && p.Op(p.Resolve(r.Values[0])) == ir.OpInvalid {
					r.Remove()
				}
			}
		}
	}
}
