package llir

import (
	"fmt"
	"reflect"

	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/build"
)

// attributes converts a list of attributes. The result is good until the next call.
func attributes[T fmt.Stringer](c *converter, list []T) []build.Attribute {
	c.attrs = c.attrs[:0]
	for _, item := range list {
		c.addAttribute(item)
	}
	return c.attrs
}

func (c *converter) funcAttrs(list []llvm.FuncAttribute) *ir.FuncAttrs {
	if len(list) == 1 {
		if group, ok := list[0].(*llvm.AttrGroupDef); ok && c.groups[group] != nil {
			return c.groups[group]
		}
	}
	return c.FuncAttrs(attributes(c, list))
}

func (c *converter) addAttribute(x fmt.Stringer) {
	item, name := build.Attribute{Pos: c.pos}, ""
	switch x := x.(type) {
	case enum.ParamAttr, enum.ReturnAttr, enum.FuncAttr:
		name, item.Number = x.String(), attr.AsyncTables // of which only uwtable takes notice
	case llvm.AttrString:
		item.Key = string(x)
	case llvm.AttrPair:
		item.Key, item.Value = x.Key, x.Value
	case *llvm.AttrGroupDef:
		for _, member := range x.FuncAttrs {
			if _, nested := member.(*llvm.AttrGroupDef); nested {
				c.fail("a group of attributes cannot hold another")
			}
			c.addAttribute(member)
		}
		return
	case llvm.Align:
		name, item.Number = "align", uint64(x)
	case llvm.AlignStack:
		name, item.Number = "alignstack", uint64(x)
	case llvm.Dereferenceable:
		name, item.Number = "dereferenceable", x.N
		if x.DerefOrNull {
			name = "dereferenceable_or_null"
		}
	case llvm.AllocSize:
		name, item.Number = "allocsize", uint64(x.ElemSizeIndex)<<32|uint64(uint32(x.NElemsIndex))
	case llvm.VectorScaleRange:
		name, item.Number = "vscale_range", uint64(x.Min)<<32|uint64(uint32(x.Max))
		if x.Min < 0 {
			item.Number = uint64(x.Max)<<32 | uint64(uint32(x.Max))
		}
	case llvm.Byval:
		name, item.Type = "byval", c.typ(x.Typ)
	case llvm.ByRef:
		name, item.Type = "byref", c.typ(x.Typ)
	case llvm.SRet:
		name, item.Type = "sret", c.typ(x.Typ)
	case llvm.InAlloca:
		name, item.Type = "inalloca", c.typ(x.Typ)
	case llvm.ElementType:
		name, item.Type = "elementtype", c.typ(x.Typ)
	case llvm.Preallocated:
		name, item.Type = "preallocated", c.typ(x.Typ)
	default:
		plain, ok := dereferenced(x)
		if !ok {
			c.fail("an attribute is nil, or is a %T, which is not one of llir's", x)
		}
		c.addAttribute(plain)
		return
	}
	if name != "" {
		if item.Attribute = attr.Lookup().Named(name); item.Attribute == nil {
			c.fail("there is no attribute %s", name)
		}
	}
	c.attrs = append(c.attrs, item)
}

// dereferenced returns the attribute that x points to, since llir takes its attributes by pointer too.
func dereferenced(x fmt.Stringer) (fmt.Stringer, bool) {
	pointer := reflect.ValueOf(x)
	if pointer.Kind() != reflect.Pointer || pointer.Type().Elem().PkgPath() != reflect.TypeFor[llvm.Align]().PkgPath() {
		return nil, false
	}
	plain, ok := pointer.Elem().Interface().(fmt.Stringer)
	return plain, ok
}

func (c *converter) convention(conv enum.CallingConv) ir.CallConv {
	if conv == enum.CallingConvNone || conv == enum.CallingConvC {
		return ir.ConvC
	}
	if conv > attr.MaxConvention {
		c.fail("there is no calling convention %d", uint16(conv))
	}
	return attr.ConventionNumbered(uint64(conv))
}
