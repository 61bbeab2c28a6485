package nvptx

import (
	"math/bits"

	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
)

// The register classes. Floats and packed vectors share the integers' registers.
const (
	predicate mir.Class = iota
	word16
	word32
	word64
	word128
	numClasses
)

var classes = [numClasses]struct {
	typ, prefix string
	bits        int
}{
	predicate: {".pred", "%p", 1},
	word16:    {".b16", "%rs", 16},
	word32:    {".b32", "%r", 32},
	word64:    {".b64", "%rd", 64},
	word128:   {".b128", "%rq", 128},
}

func classOfBits(width int) mir.Class {
	if width == 1 {
		return predicate
	}
	return mir.Class(bits.Len(uint(max(width, 16)-1)) - 3)
}

// Class returns the registers that hold a legal type.
func (*generator) Class(t ir.Type) mir.Class { return classOfBits(t.TotalBits()) }

// The machine opcodes.
const (
	opSpelt  = mir.FirstTargetOpcode + iota // Aux: a form
	opAsm                                   // Aux: an index into generator.asms
	opBranch                                // (predicate); Aux: 1 if it is negated
	opTable                                 // (index, table)
)

// form is the text of an instruction, as a window of generator.text. Its operands follow it, with
// commas between them, unless it has a # for each. A form that ends its own line gets no semicolon.
type form uint64

// spell returns the form that the pieces make up.
func (g *generator) spell(pieces ...string) form {
	start := g.beginForm()
	for _, piece := range pieces {
		g.text.Str(piece)
	}
	return g.endForm(start)
}

func (g *generator) beginForm() int { return len(g.text.Buf) }

func (g *generator) endForm(start int) form { return form(start)<<32 | form(len(g.text.Buf)-start) }

func (g *generator) textOf(f form) []byte { return g.text.Buf[f>>32:][:uint32(f)] }

func (g *generator) emit(f form, operands ...mir.Operand) { g.Emit(opSpelt, uint64(f), operands...) }

// compute emits an instruction that puts its result in a new register of a class.
func (g *generator) compute(class mir.Class, f form, operands ...mir.Operand) mir.Operand {
	r := g.Code.NewVReg(class)
	var all [5]mir.Operand
	g.emit(f, append(append(all[:0], mir.Def(r)), operands...)...)
	return mir.Use(r)
}

// kind is the letter of a PTX type.
type kind uint8

const (
	untyped kind = iota
	unsigned
	signed
	floating
)

func kindOf(isSigned bool) kind {
	if isSigned {
		return signed
	}
	return unsigned
}

var typeNames = [...][5]string{
	untyped:  {".b8", ".b16", ".b32", ".b64", ".b128"},
	unsigned: {".u8", ".u16", ".u32", ".u64"},
	signed:   {".s8", ".s16", ".s32", ".s64"},
	floating: {"", ".f16", ".f32", ".f64"},
}

// sized returns the name of a type of 8 to 128 bits, with its dot.
func sized(k kind, width int) string { return typeNames[k][bits.TrailingZeros(uint(width))-3] }

// bitsOf returns the type with which to move t.
func bitsOf(t ir.Type) string { return classes[classOfBits(t.TotalBits())].typ }

// typeOf returns the type with which to compute on t. k applies only to integers.
func typeOf(k kind, t ir.Type) string {
	switch t {
	case ir.BFloat:
		return ".bf16"
	case ir.Vector(2, ir.BFloat):
		return ".bf16x2"
	case ir.Vector(2, ir.Half):
		return ".f16x2"
	case floatPair:
		return ".f32x2"
	case ir.Vector(2, ir.I16):
		return [...]string{unsigned: ".u16x2", signed: ".s16x2"}[k]
	}
	if t.IsFloat() {
		k = floating
	}
	return sized(k, t.Bits())
}

// The names that an operand of KindPhys stands for. Its ID tells which parameter, and Imm is an offset.
const (
	ownParameter mir.PReg = iota
	ownResult
	callParameter
	callResult
	genericFrame
	localFrame
)

func named(name mir.PReg, index int, offset int64) mir.Operand {
	return mir.Operand{Kind: mir.KindPhys, Phys: name, ID: uint32(index), Imm: offset}
}

// source returns v as an operand, which is an immediate if arithmetic takes one of its type.
func (g *generator) source(v ir.Value) mir.Operand {
	if t := g.Type(v); g.isNumber(v) && !t.IsVector() && t != ir.I1 && (t.IsInt() || t.Bits() > 16) {
		return mir.Leaf(v, 0)
	}
	return g.Use(v)
}

// data returns v as an operand of an instruction that only moves its bits.
func (g *generator) data(v ir.Value) mir.Operand {
	if g.isNumber(v) && g.Type(v) != ir.I1 {
		return mir.Leaf(v, 0)
	}
	return g.Use(v)
}

func (g *generator) isNumber(v ir.Value) bool {
	op := g.Op(v)
	return op == ir.OpConst || op == ir.OpUndef || op == ir.OpAggregate
}

// numberOf returns the bits of a constant for which isNumber holds.
func numberOf(f *ir.Func, v ir.Value) (number uint64) {
	t := f.Type(v)
	for i := range t.Lanes() {
		lane := v
		if f.Op(v) == ir.OpAggregate {
			lane = f.Arg(v, i)
		}
		number |= f.Node(lane).Aux << (i * t.Bits())
	}
	return number
}

func (g *generator) classOf(o mir.Operand) mir.Class { return g.Code.VRegs[o.VReg()].Class }

// convertInto moves a register to one of any class, cutting it or extending it as k says.
func (g *generator) convertInto(to mir.VReg, from mir.Operand, k kind) {
	target, source := classes[g.Code.VRegs[to].Class], classes[g.classOf(from)]
	switch {
	case target.bits == source.bits:
		g.Emit(mir.Copy, 0, mir.Def(to), from)
	case source.bits == 1:
		one := int64(1)
		if k == signed {
			one = -1
		}
		g.emit(g.spell("selp", target.typ), mir.Def(to), mir.Imm(one), mir.Imm(0), from)
	case target.bits == 1:
		low := g.compute(g.classOf(from), g.spell("and", source.typ), from, mir.Imm(1))
		g.emit(g.spell("setp.ne", source.typ), mir.Def(to), low, mir.Imm(0))
	default:
		g.emit(g.spell("cvt", sized(k, target.bits), sized(k, source.bits)), mir.Def(to), from)
	}
}

// inClass returns a register of the class that holds the same number as another, as far as it fits.
func (g *generator) inClass(class mir.Class, from mir.Operand, k kind) mir.Operand {
	if g.classOf(from) == class {
		return from
	}
	to := g.Code.NewVReg(class)
	g.convertInto(to, from, k)
	return mir.Use(to)
}

// word returns the low 32 bits of an integer, or all of a narrower one, as an operand.
func (g *generator) word(v ir.Value) mir.Operand {
	if op := g.Op(v); (op == ir.OpZExt || op == ir.OpSExt || op == ir.OpTrunc) && g.Type(g.Arg(v, 0)) == ir.I32 && g.Type(v) == ir.I64 {
		v = g.Arg(v, 0)
	}
	if g.isNumber(v) {
		return mir.Imm(int64(uint32(numberOf(&g.Func, v))))
	}
	return g.inClass(word32, g.Use(v), unsigned)
}

// halves splits a register in two.
func (g *generator) halves(whole mir.Operand) (low, high mir.Operand) {
	class := g.classOf(whole)
	l, h := g.Code.NewVReg(class-1), g.Code.NewVReg(class-1)
	g.emit(g.spell("mov", classes[class].typ, " \t{#, #}, #"), mir.Def(l), mir.Def(h), whole)
	return mir.Use(l), mir.Use(h)
}

// join is the inverse of halves.
func (g *generator) join(whole mir.VReg, low, high mir.Operand) {
	g.emit(g.spell("mov", classes[g.Code.VRegs[whole].Class].typ, " \t#, {#, #}"), mir.Def(whole), low, high)
}

// require refuses the current node unless the target has what it needs.
func (g *generator) require(what string, need level) {
	if why := g.demand(need); why != "" {
		g.Refuse("%s %s", what, why)
	}
}
