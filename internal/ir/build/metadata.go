package build

import (
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
	"github.com/gollc/gollc/internal/ir/printer"
)

// AppendField gives a specialised node a field, unless its value says no more than its absence.
func AppendField(fields []ir.MDField, spec di.Field, value ir.MDField) []ir.MDField {
	if value.Kind == ir.MDInt && spec.Class != di.Ref {
		value.Type = ir.Void
	}
	isZero := value.Kind == ir.MDInt && value.Int == 0 && spec.Class != di.Ref || value.Kind == ir.MDString && value.Text == ""
	if value.Kind == ir.MDNull || isZero && spec.Rules&di.KeepsZero == 0 {
		return fields
	}
	value.Label = spec.Label
	return append(fields, value)
}

// UpgradeSubprogram folds the fields that SPFlags has superseded into it.
func UpgradeSubprogram(fields []ir.MDField) []ir.MDField {
	flags, stated := int64(0), false
	fields = slices.DeleteFunc(fields, func(field ir.MDField) bool {
		switch field.Label {
		case di.IsLocal:
			flags |= di.SPFlagLocalToUnit
		case di.IsDefinition:
			flags |= di.SPFlagDefinition
		case di.IsOptimized:
			flags |= di.SPFlagOptimized
		case di.Virtuality:
			flags |= field.Int
		default:
			stated = stated || field.Label == di.SPFlags
			return false
		}
		return true
	})
	if stated {
		return fields
	}
	return append(fields, ir.MDField{Label: di.SPFlags, Kind: ir.MDInt, Int: flags})
}

// IsNumberType reports whether [NumberField] takes the constants of a type.
func IsNumberType(t ir.Type) bool {
	return !t.IsVector() && (t.IsPtr() || t.Bits() > 0 && t.Bits() <= 64)
}

// NumberField returns a scalar constant of at most 64 bits as metadata.
func NumberField(t ir.Type, bits uint64) ir.MDField {
	field := ir.MDField{Kind: ir.MDInt, Type: t, Int: int64(bits & t.Mask())}
	if t.IsInt() && t != ir.I1 {
		field.Int = ir.SignExtend(bits, t.Bits())
	}
	return field
}

// GlobalField returns the address of g as metadata.
func GlobalField(m *ir.Module, g *ir.Global) ir.MDField {
	return ir.MDField{Kind: ir.MDGlobal, Type: ir.Pointer(g.Space), Global: m.Globals[g.ID]}
}

// ConstantField returns a constant of f as metadata.
func ConstantField(f *ir.Func, v ir.Value) ir.MDField {
	switch op, t := f.Op(v), f.Type(v); {
	case op == ir.OpGlobal:
		g, _ := f.GlobalRef(v)
		return GlobalField(f.Module, g)
	case op != ir.OpConst && op != ir.OpWideConst || t.IsVector() || t.IsComposite() || t == ir.Token || t == ir.AMX:
		return ir.MDField{Kind: ir.MDOther, Type: t, Text: string(printer.AppendConstant(nil, f, v))}
	case IsNumberType(t):
		return NumberField(t, f.Word(v, 0))
	default:
		var bytes []byte
		for i := range (t.Bits() + 63) / 64 {
			bytes = binary.LittleEndian.AppendUint64(bytes, f.Word(v, i))
		}
		return ir.MDField{Kind: ir.MDWide, Type: t, Int: int64(f.Word(v, 0)), Text: string(bytes[:(t.Bits()+7)/8])}
	}
}

// BigField returns a bare number as metadata. One that fits neither an int64 nor a uint64 takes the
// fewest multiples of 16 bytes that hold it, with its sign if it is signed.
func BigField(n *big.Int, signed bool) ir.MDField {
	switch {
	case n.IsInt64():
		return ir.MDField{Kind: ir.MDInt, Int: n.Int64()}
	case n.IsUint64() && !signed:
		return ir.MDField{Kind: ir.MDInt, Int: int64(n.Uint64())}
	}
	bits := n.BitLen()
	if n.Sign() < 0 {
		bits = new(big.Int).Not(n).BitLen() + 1
	} else if signed {
		bits++
	}
	bytes := make([]byte, (bits+127)/128*16)
	new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes)))).FillBytes(bytes)
	slices.Reverse(bytes)
	return ir.MDField{Kind: ir.MDWide, Int: int64(binary.LittleEndian.Uint64(bytes)), Text: string(bytes)}
}

// MetadataOperand returns the operand that passes metadata to an intrinsic.
func (b *Builder) MetadataOperand(field ir.MDField) ir.Value {
	if field.Kind == ir.MDRef {
		return b.Leaf(ir.OpMetadataNode, ir.Metadata, uint64(field.Node))
	}
	return b.TextConst(ir.OpMetadata, ir.Metadata, string(printer.AppendOperand(nil, b.Module, field)))
}
