package llir

import (
	"reflect"
	"strings"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// typeCache holds the composite types that a converter has met.
type typeCache map[types.Type]ir.Type

var floatTypes = [...]ir.Type{
	types.FloatKindHalf: ir.Half, types.FloatKindFloat: ir.Float, types.FloatKindDouble: ir.Double, types.FloatKindFP128: ir.FP128,
	types.FloatKindX86_FP80: ir.FP80, types.FloatKindPPC_FP128: ir.PPCFP128,
}

// typ converts a type. What a pointer points to does not matter, so a cycle through one does no harm.
func (c *converter) typ(t types.Type) ir.Type {
	switch t := t.(type) {
	case *types.IntType:
		return build.IntType(t.BitSize, c.pos)
	case *types.PointerType:
		return ir.Pointer(build.AddrSpace(uint64(t.AddrSpace), c.pos))
	case *types.FloatType:
		return floatTypes[t.Kind]
	case *types.VoidType:
		return ir.Void
	case *types.LabelType:
		return ir.Label
	case *types.TokenType:
		return ir.Token
	case *types.MetadataType:
		return ir.Metadata
	case *types.MMXType:
		return ir.Vector(1, ir.I64)
	}
	known, ok := c.types[t]
	if !ok {
		c.enter("a type")
		known = c.compoundType(t)
		c.types[t], c.depth = known, c.depth-1
	}
	return known
}

func (c *converter) compoundType(t types.Type) ir.Type {
	var made ir.Composite
	var fields []types.Type
	switch t := t.(type) {
	case *types.VectorType:
		return build.VectorType(c.Module, t.Len, c.typ(t.ElemType), t.Scalable, c.pos)
	case *types.ArrayType:
		made = ir.Composite{Form: ir.FormArray, Len: t.Len, Elem: c.typ(t.ElemType)}
	case *types.FuncType:
		made, fields = ir.Composite{Form: ir.FormFunc, Elem: c.typ(t.RetType), Variadic: t.Variadic}, t.Params
	case *types.StructType:
		if known, ok := c.structs[t.TypeName]; ok {
			return known
		}
		made, fields = (ir.Composite{Form: ir.FormStruct, Packed: t.Packed}), t.Fields
		if t.TypeName != "" && c.loading {
			made.Named, made.Name, made.Opaque = true, t.TypeName, t.Opaque
		} else if t.Opaque {
			c.fail("an opaque struct needs a name, from the module's NewTypeDef")
		}
	default:
		c.fail("a type is nil, or is a %T, which is not one of llir's", t)
	}
	for _, field := range fields {
		made.Fields = append(made.Fields, c.typ(field))
	}
	converted := c.typeMaker.Make(made, strings.Trim(made.Name, "0123456789") == "", c.pos)
	if made.Named {
		c.structs[made.Name] = converted
	}
	return converted
}

// pointeeOf returns what a value points to, as far as its fields tell, or nil.
func pointeeOf(x value.Value) types.Type {
	switch x := x.(type) {
	case *llvm.Func:
		return x.Sig
	case *llvm.Global:
		return x.ContentType
	}
	if pointer, ok := statedType(x).(*types.PointerType); ok && pointer != nil {
		return pointer.ElemType
	}
	return nil
}

// statedType returns the type that a value holds in a field, or nil. llir's constructors fill those in.
func statedType(x value.Value) types.Type {
	switch x := x.(type) {
	case *llvm.InstLoad:
		return x.ElemType
	case *llvm.InstVAArg:
		return x.ArgType
	case *llvm.InstLandingPad:
		return x.ResultType
	case *llvm.InstCatchPad, *llvm.InstCleanupPad, *llvm.TermCatchSwitch:
		return types.Token
	}
	if fields := reflect.Indirect(reflect.ValueOf(x)); fields.Kind() == reflect.Struct {
		for _, name := range [...]string{"Typ", "To"} {
			if field := fields.FieldByName(name); field.IsValid() && !field.IsZero() {
				t, _ := field.Interface().(types.Type)
				return t
			}
		}
	}
	return nil
}
