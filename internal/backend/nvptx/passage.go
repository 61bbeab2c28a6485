package nvptx

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/sdag"
)

// This file moves values between registers and the variables of the parameter space.

var inParameterSpace = modifiers{space: ".param"}

// field is where a part lies in its variable, in bits.
type field struct{ start, width int64 }

func (f field) end() int64 { return f.start + f.width }

// fieldOf places the i-th part of a value. In memory, lanes of an odd width follow one another bit by
// bit. llc's calls round each up to a power of two, and so do ours wherever there is room.
func (g *generator) fieldOf(p passage, parts []sdag.Part, i int) field {
	part, t := &parts[i], parts[i].Member
	lane := int64(g.module.BitsOf(t))
	rounded := int64(1) << bits.Len64(uint64(max(lane, 8)-1))
	if !t.IsVector() && part.Count > 1 { // a whole last limb carries any extension
		return field{8 * int64(part.Offset), 64}
	}
	if !t.IsVector() || lane == rounded {
		return field{8 * int64(part.Offset), 8 << bits.Len(uint(max(part.Size, 1)-1))}
	}
	start, end := parts[i-part.Index].Offset, p.size
	if next := i - part.Index + part.Count; next < len(parts) {
		end = parts[next].Offset
	}
	if lane > 1 && lane < 8 && t.Lanes() != 4 { // only four can share a register
		rounded = 16
	}
	if !p.fromHost && rounded*int64(t.Lanes()) <= 8*int64(end-start) {
		lane = rounded
	}
	limbs := part.Count / t.Lanes()
	within := 64 * int64(part.Index%limbs)
	return field{8*int64(start) + int64(part.Index/limbs)*lane + within, min(lane-within, 64)}
}

// eachAccess cuts the parts of a value into accesses, and visits each with the range of its parts and the
// field of the first. A part that is not whole, as one aligned access would take it, comes alone.
func (g *generator) eachAccess(p passage, parts []sdag.Part, visit func(first, count int, f field, whole bool)) {
	for i := 0; i < len(parts); {
		f, count := g.fieldOf(p, parts, i), 1
		align := p.align.At(uint64(f.start / 8))
		whole := f.start%8 == 0 && f.width >= 8 && f.width&(f.width-1) == 0 && uint64(f.width/8) <= align.Bytes()
		if whole {
			count = g.vectorLength(param, int(f.width/8), align, len(parts)-i, func(j int) bool {
				return g.fieldOf(p, parts, i+j) == field{f.start + int64(j)*f.width, f.width} &&
					parts[i+j].Type.TotalBits() == parts[i].Type.TotalBits()
			})
		}
		visit(i, count, f, whole)
		i += count
	}
}

func at(variable mir.Operand, offset int64) mir.Operand {
	variable.Imm += offset
	return variable
}

// receive loads the parts of a value from a variable. A register is NoVReg if nothing needs it.
func (g *generator) receive(variable mir.Operand, p passage, parts []sdag.Part, into []mir.VReg) {
	g.eachAccess(p, parts, func(first, count int, f field, whole bool) {
		var defs [4]mir.Operand
		needed := false
		for i, r := range into[first : first+count] {
			needed = needed || r != mir.NoVReg
			if r == mir.NoVReg {
				r = g.Temp(parts[first].Type)
			}
			defs[i] = mir.Def(r)
		}
		switch {
		case needed && whole:
			g.emitLoad(inParameterSpace, untyped, int(f.width/8), at(variable, f.start/8), defs[:count]...)
		case needed:
			g.Emit(mir.Copy, 0, defs[0], g.loadField(variable, f, g.classOf(defs[0])))
		}
	})
}

// shifted moves the bits of a register up, or down if the amount is negative.
func (g *generator) shifted(x mir.Operand, amount int64) mir.Operand {
	switch class := g.classOf(x); {
	case amount > 0:
		return g.compute(class, g.spell("shl", classes[class].typ), x, mir.Imm(amount))
	case amount < 0:
		return g.compute(class, g.spell("shr", sized(unsigned, classes[class].bits)), x, mir.Imm(-amount))
	}
	return x
}

// loadField reads a field byte by byte, and leaves garbage above it.
func (g *generator) loadField(variable mir.Operand, f field, class mir.Class) (sum mir.Operand) {
	last := (f.end() - 1) / 8
	for i := last; i >= f.start/8; i-- {
		next, below := g.Code.NewVReg(class), max(f.start-8*i, 0)
		g.emitLoad(inParameterSpace, untyped, 1, at(variable, i), mir.Def(next))
		if piece := g.shifted(mir.Use(next), -below); i == last {
			sum = piece
		} else {
			sum = g.compute(class, g.spell("or", classes[class].typ), g.shifted(sum, 8-below), piece)
		}
	}
	return sum
}

// storeField writes a field byte by byte. Neighbours may share a byte: before holds the bits under the
// field in its first one, and the result those of its last one so far.
func (g *generator) storeField(variable mir.Operand, f field, x, before mir.Operand) (piece mir.Operand) {
	for i := f.start / 8; 8*i < f.end(); i++ {
		piece = g.shifted(x, f.start-8*i)
		if f.end() < 8*i+8 {
			piece = g.compute(word16, g.spell("and.b16"), g.inClass(word16, piece, unsigned), mir.Imm(1<<(f.end()%8)-1))
		}
		if 8*i < f.start {
			piece = g.compute(word16, g.spell("or.b16"), g.inClass(word16, piece, unsigned), before)
		}
		g.emitStore(inParameterSpace, 1, at(variable, i), piece)
	}
	return piece
}

// send stores the parts of a value in a variable.
func (g *generator) send(variable mir.Operand, p passage, attrs ir.Attr, parts []sdag.Part, values []ir.Value) {
	if !p.isArray && p.size > 0 && parts[0].Type == ir.I16 { // it fills its 32 bits
		k, x := kindOf(attrs.Has(ir.AttrSignExt)), values[0]
		word := mir.Imm(int64(g.Node(x).Aux))
		if !g.isNumber(x) {
			word = g.inClass(word32, g.Use(x), k)
		} else if k == signed {
			word.Imm = int64(int16(word.Imm))
		}
		g.emitStore(inParameterSpace, 4, variable, word)
		return
	}
	var lastByte mir.Operand
	g.eachAccess(p, parts, func(first, count int, f field, whole bool) {
		if !whole {
			lastByte = g.storeField(variable, f, g.Use(values[first]), lastByte)
			return
		}
		var operands [4]mir.Operand
		for i, v := range values[first : first+count] {
			operands[i] = g.data(v)
		}
		g.emitStore(inParameterSpace, int(f.width/8), at(variable, f.start/8), operands[:count]...)
	})
}
