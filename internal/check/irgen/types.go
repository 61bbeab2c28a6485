package irgen

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
)

const maxVectorBits = 1024

func (g *generator) intType() ir.Type {
	if g.has(OddIntegers) && g.oneIn(3) {
		if g.has(HugeIntegers) && g.oneIn(7) {
			return ir.Int(choose(g, 129, 192, 256))
		}
		return ir.Int(choose(g, 2, 3, 4, 7, 13, 24, 31, 33, 48, 56, 63, 65, 96, 100, 128, 128, 128))
	}
	return choose(g, ir.I1, ir.I8, ir.I8, ir.I16, ir.I16, ir.I32, ir.I32, ir.I32, ir.I64, ir.I64, ir.I64)
}

func (g *generator) floatType() ir.Type {
	if g.has(HalfFloats) && g.oneIn(8) {
		return ir.Half
	}
	return choose(g, ir.Float, ir.Double)
}

// shaped returns a vector of elem, where that is allowed, or else elem.
func (g *generator) shaped(elem ir.Type) ir.Type {
	lanes := choose(g, 128, 128, 128, 256, 64, 512) / max(int(ir.AlignOfBytes(uint64(elem.Bits())).Bytes()), 8)
	if g.has(OddVectors) && g.oneIn(3) {
		lanes = choose(g, 1, 2, 2, 3, 4, 5, 6, 7, 8, 13, 17)
	}
	if !g.has(Vectors) || lanes == 0 || lanes > 64 || lanes*elem.Bits() > maxVectorBits || lanes == 1 && !g.has(OddVectors) {
		return elem
	}
	return ir.Vector(lanes, elem)
}

func (g *generator) choosePalette() {
	g.palette = []ir.Type{choose(g, ir.I32, ir.I64), g.intType()}
	for range 1 + g.random.IntN(3) {
		t := g.intType()
		if g.oneIn(3) {
			t = g.floatType()
		}
		switch {
		case g.oneIn(2):
			t = g.shaped(t)
		case g.has(QuadFloats) && g.oneIn(16):
			t = ir.FP128
		case g.has(X87Floats) && g.oneIn(16):
			t = ir.FP80
		}
		g.palette = append(g.palette, t)
	}
}

// numberType returns an integer or float type, or a vector of one.
func (g *generator) numberType() ir.Type { return choose(g, g.palette...) }

// anyType may also return a pointer or an aggregate.
func (g *generator) anyType() ir.Type {
	switch {
	case g.oneIn(10):
		return ir.Ptr
	case g.has(Aggregates) && g.oneIn(8):
		first, last := g.palette[1], g.palette[len(g.palette)-1]
		return choose(g, g.types.Struct(first, last), g.types.Struct(ir.I8, g.types.Array(3, last), ir.Ptr, g.types.Struct(first)))
	}
	return g.numberType()
}

// isLong reports whether t is a float that libraries know under different names.
func isLong(t ir.Type) bool { return t == ir.FP80 || t == ir.FP128 }

// padded returns the type that holds an integer or a vector of them in whole bytes.
func padded(t ir.Type) ir.Type { return t.WithElem(ir.Int((t.Bits() + 7) &^ 7)) }

var floatNames = map[ir.Type]string{ir.Half: "half", ir.Float: "float", ir.Double: "double", ir.FP80: "x86_fp80", ir.FP128: "fp128"}

func (g *generator) typeName(t ir.Type) string {
	switch {
	case t == ir.Void:
		return "void"
	case t.IsVector():
		return g.format("<%d x %s>", t.Lanes(), t.Elem())
	case t.IsPtr():
		return "ptr"
	case t.IsInt():
		return mangled(t)
	case t.IsFloat():
		return floatNames[t]
	}
	c := g.types.Get(t)
	if c.Form == ir.FormArray {
		return g.format("[%d x %s]", c.Len, c.Elem)
	}
	fields := make([]string, len(c.Fields))
	for i, field := range c.Fields {
		fields[i] = g.typeName(field)
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

func mangled(t ir.Type) string {
	switch {
	case t.IsVector():
		return fmt.Sprintf("v%d%s", t.Lanes(), mangled(t.Elem()))
	case t.IsPtr():
		return "p0"
	case t.IsFloat():
		return fmt.Sprintf("f%d", t.Bits())
	}
	return fmt.Sprintf("i%d", t.Bits())
}

// interestingInt favours the values at which arithmetic and encodings change.
func (g *generator) interestingInt(width int) apint.Int {
	one, at := apint.New(width, 1), g.random.IntN(width)
	random := apint.FromWords(width, []uint64{g.random.Uint64(), g.random.Uint64(), g.random.Uint64(), g.random.Uint64()})
	small := apint.NewSigned(width, int64(g.random.IntN(24)-6))
	return choose(g, small, small, small, random, random.AShr(at), one.Shl(at), one.Shl(at).Sub(one), one.Shl(at).Neg(), one.Shl(at).Add(one),
		apint.New(width, 0xff).Shl(at&^7), apint.MinSigned(width), apint.MaxSigned(width), apint.AllOnes(width))
}

func (g *generator) interestingFloat() float64 {
	x := choose(g, 0, 1, 2, 0.5, 1.5, 2.5, math.Inf(1), math.NaN(), 0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p-140, 5e-324, math.MaxFloat32, 0x1p52+1)
	x = choose(g, x, x, float64(g.random.IntN(300)), g.random.NormFloat64(), math.Exp(g.random.Float64()*50))
	return math.Copysign(x, choose(g, 1.0, 1, -1))
}

// input is made of runs of interesting values of one type.
func (g *generator) input() []byte {
	var bytes []byte
	for len(bytes) < InputSize {
		kind := g.random.IntN(6)
		for end := len(bytes) + 16; len(bytes) < end; {
			switch kind {
			case 4:
				bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(float32(g.interestingFloat())))
			case 5:
				bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(g.interestingFloat()))
			default:
				bytes = append(bytes, binary.LittleEndian.AppendUint64(nil, g.interestingInt(8<<kind).Uint64())[:1<<kind]...)
			}
		}
	}
	return bytes
}

func floatText(t ir.Type, x float64) string {
	format := interp.FormatOf(t)
	rounded := format.FromFloat64(x)
	switch words := rounded.Words(); t {
	case ir.Half:
		return fmt.Sprintf("0xH%04X", words[0])
	case ir.FP80:
		return fmt.Sprintf("0xK%04X%016X", words[1], words[0])
	case ir.FP128:
		return fmt.Sprintf("0xL%016X%016X", words[0], words[1])
	}
	if format.IsNaN(rounded) {
		return "0x7FF8000000000000"
	}
	return fmt.Sprintf("0x%016X", math.Float64bits(format.Float64(rounded)))
}

// constantOf returns the constant with the given lanes.
func (g *generator) constantOf(t ir.Type, lane func(i int) string) *value {
	if !t.IsVector() {
		return &value{t: t, text: lane(0)}
	}
	lanes := make([]*value, t.Lanes())
	for i := range lanes {
		lanes[i] = &value{t: t.Elem(), text: lane(i)}
	}
	return &value{t: t, text: "<" + g.list(lanes) + ">"}
}

func (g *generator) splat(t ir.Type, text string) *value {
	if t.IsVector() {
		text = g.format("splat (%s %s)", t.Elem(), text)
	}
	return &value{t: t, text: text}
}

func (g *generator) integer(t ir.Type, x int) *value {
	return g.splat(t, apint.NewSigned(t.Bits(), int64(x)).String())
}

func (g *generator) floatSplat(t ir.Type, x float64) *value {
	return g.splat(t, floatText(t.Elem(), x))
}

// varied returns a constant whose lanes come from lane; half of them are splats.
func (g *generator) varied(t ir.Type, lane func(i int) string) *value {
	if g.oneIn(2) {
		return g.splat(t, lane(0))
	}
	return g.constantOf(t, lane)
}

func (g *generator) constant(t ir.Type) *value {
	return g.varied(t, func(int) string {
		if t.IsFloat() {
			return floatText(t.Elem(), g.interestingFloat())
		}
		return g.interestingInt(t.Bits()).String()
	})
}

// source returns a new value that a compiler cannot know.
func (g *generator) source(t ir.Type) *value {
	switch {
	case t.IsComposite():
		c, x := g.types.Get(t), &value{t: t, text: "poison"}
		for i := range c.Count() {
			x = g.emit(t, "insertvalue %s, %s, %d", x, g.operandOrConstant(c.Member(i)), i)
		}
		return x
	case t.IsPtr():
		return g.emit(t, "getelementptr inbounds i8, ptr %%in, i64 %d", g.random.IntN(InputSize/2))
	case isLong(t):
		return g.cast("fpext", g.source(ir.Double), t)
	case t.IsInt() && padded(t) != t:
		return g.cast("trunc", g.source(padded(t)), t)
	}
	natural := ir.AlignOfBytes(uint64(min(t.TotalBits()/8, BufferAlign)))
	offset := natural.Up(g.random.Uint64N(InputSize / 2))
	if g.oneIn(8) {
		offset++
	}
	address := g.emit(ir.Ptr, "getelementptr inbounds i8, ptr %%in, i64 %d", offset)
	return g.emit(t, "load %s, %s, align %d", t, address, natural.At(offset).Bytes())
}

// below returns a value of an integer type that is less than limit, which must be positive.
func (g *generator) below(t ir.Type, limit int) *value {
	switch x := g.operand(t); {
	case bits.Len(uint(limit)) > t.Bits():
		return x
	case limit&(limit-1) == 0:
		return g.binary("and", x, g.integer(t, limit-1))
	case t.Bits() > 64 || g.oneIn(2):
		return g.apply("umin", g.binary("and", x, g.integer(t, 1<<bits.Len(uint(limit))-1)), g.integer(t, limit-1))
	default:
		return g.binary("urem", x, g.integer(t, limit))
	}
}
