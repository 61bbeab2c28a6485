package interp

import (
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/apfloat"
	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// State says how much is known about a scalar or a byte. Each state is refined by those before it.
type State uint8

// The states.
const (
	Defined State = iota
	Undef
	Poison
)

// Value is a scalar, or a vector or aggregate of Members. It is never changed once made.
type Value struct {
	Bits    apint.Int // of an integer, float or pointer; zero unless Defined
	State   State
	Members []Value
}

// Scalar returns the integer, float or pointer with the given bits.
func Scalar(bits apint.Int) Value { return Value{Bits: bits} }

// Of returns a vector or aggregate.
func Of(members ...Value) Value { return Value{Members: members} }

// Const returns the integer, float or pointer with the given bits, or a splat of it.
func Const(t ir.Type, bits uint64) Value { return splat(t, Scalar(apint.New(widthOf(t), bits))) }

// PoisonOf returns poison of a scalar or vector type.
func PoisonOf(t ir.Type) Value { return splat(t, unknown(widthOf(t), Poison)) }

// UndefOf returns undef of a scalar or vector type.
func UndefOf(t ir.Type) Value { return splat(t, unknown(widthOf(t), Undef)) }

func unknown(width int, state State) Value { return Value{Bits: apint.New(width, 0), State: state} }

func boolean(b bool) Value {
	if b {
		return Scalar(apint.New(1, 1))
	}
	return Scalar(apint.New(1, 0))
}

func poisonIf(condition bool, x apint.Int) Value {
	if condition {
		return unknown(x.Width(), Poison)
	}
	return Scalar(x)
}

func splat(t ir.Type, x Value) Value {
	if !t.IsVector() {
		return x
	}
	return generate(t.Lanes(), func(int) Value { return x })
}

func generate(n int, member func(i int) Value) Value {
	members := make([]Value, n)
	for i := range members {
		members[i] = member(i)
	}
	return Of(members...)
}

// Lane returns a lane of a vector, and a scalar itself.
func (x Value) Lane(i int) Value {
	if x.Members == nil {
		return x
	}
	return x.Members[i]
}

// required returns the bits of a scalar that a use cannot do without.
func (x Value) required(use string) apint.Int {
	if x.State != Defined {
		panic(halt{Undefined, use + " depends on undef or poison"})
	}
	return x.Bits
}

func (x Value) String() string {
	switch {
	case x.Members != nil:
		texts := make([]string, len(x.Members))
		for i, member := range x.Members {
			texts[i] = member.String()
		}
		return "<" + strings.Join(texts, ", ") + ">"
	case x.State != Defined:
		return [...]string{Undef: "undef", Poison: "poison"}[x.State]
	case x.Bits.Width() == 0:
		return "void"
	}
	return fmt.Sprintf("%#x", x.Bits.Big())
}

const pointerBits = 64

func widthOf(t ir.Type) int {
	if t.IsPtr() {
		return pointerBits
	}
	return t.Bits()
}

// FormatOf returns the format of a floating-point type other than ppc_fp128.
func FormatOf(t ir.Type) apfloat.Format {
	switch t.Elem() {
	case ir.Half:
		return apfloat.Half
	case ir.BFloat:
		return apfloat.BFloat
	case ir.Float:
		return apfloat.Single
	case ir.Double:
		return apfloat.Double
	case ir.FP80:
		return apfloat.X87
	case ir.FP128:
		return apfloat.Quad
	}
	panic(unsupported("ppc_fp128"))
}

// fill returns the value of any type whose scalars are all zero, undef or poison.
func (m *Machine) fill(t ir.Type, state State) Value {
	if !t.IsComposite() {
		return splat(t, unknown(widthOf(t), state))
	}
	c := m.module.Types.Get(t)
	return generate(int(c.Count()), func(i int) Value { return m.fill(c.Member(uint64(i)), state) })
}

func (fr *frame) constant(v ir.Value) Value {
	f := fr.f
	switch n := f.Node(v); n.Op {
	case ir.OpConst:
		if n.Type.IsComposite() {
			return fr.fill(n.Type, Defined)
		}
		return Const(n.Type, n.Aux)
	case ir.OpWideConst:
		return splat(n.Type, Scalar(apint.FromWords(n.Type.Bits(), f.Words(v))))
	case ir.OpUndef:
		return fr.fill(n.Type, Undef)
	case ir.OpPoison:
		return fr.fill(n.Type, Poison)
	case ir.OpMetadata, ir.OpMetadataNode:
		return Value{}
	case ir.OpGlobal:
		g, offset := f.GlobalRef(v)
		if g.Kind == ir.GlobalAlias {
			return advance(fr.moduleConstant(g.Init), uint64(offset))
		}
		return Const(n.Type, globalAddress(g)+uint64(offset))
	case ir.OpBlockAddress:
		g, index := f.BlockAddressRef(v)
		return Const(n.Type, globalAddress(g)+1+uint64(index))
	case ir.OpSlot:
		return fr.slot(int(n.Aux))
	case ir.OpBytes:
		text := f.Text(v)
		return generate(len(text), func(i int) Value { return Const(ir.I8, uint64(text[i])) })
	case ir.OpAggregate:
		return Of(fr.getAll(f.Args(v))...)
	case ir.OpDSOLocalEquivalent, ir.OpNoCFI:
		return fr.arg(v, 0)
	}
	return fr.evaluate(v)
}

func (m *Machine) moduleConstant(v ir.Value) Value {
	fr := frame{Machine: m, f: &m.module.Consts}
	return fr.constant(v)
}
