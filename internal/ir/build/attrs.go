package build

import (
	"math"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/attr"
	"github.com/gollc/gollc/internal/ir/printer"
)

// Attribute is an attribute as it was written.
type Attribute struct {
	*attr.Attribute // nil for a string attribute
	Pos             ir.Pos
	Type            ir.Type
	Number, High    uint64 // the operand, as its [attr.Form] packs it; or the ends of a range of at most 64 bits
	// Key and Value are those of a string attribute. If the text is kept, Value also holds the
	// spelling of a range or a list of ranges, without the outer brackets.
	Key, Value string
}

// ParamAttrs sets a, which is empty, to the attributes of a parameter or result. It may reorder them.
func (u *Unit) ParamAttrs(a *ir.ParamAttrs, list []Attribute, where attr.Place) {
	for i := range list {
		if item := &list[i]; item.Attribute != nil {
			apply(a, item, where)
		} else if item.Key == "nvvm.grid_constant" {
			a.Attr |= ir.AttrGridConstant
		}
	}
	if u.KeepText {
		a.Text = u.spell(list, where)
	}
}

func apply(a *ir.ParamAttrs, item *Attribute, where attr.Place) {
	if item.Places&where == 0 {
		panic(ir.Errorf(item.Pos, "the attribute %s does not apply to %s", item.Name, where))
	}
	a.Attr |= item.Attr
	a.Hints |= item.Hint
	switch item.Form {
	case attr.Bare:
		if item.Code == attr.NoCapture {
			item.Attribute, item.Number = attr.Lookup().Numbered(uint64(attr.Captures)), 0
			a.Attr |= ir.AttrNoCapture
		}
	case attr.WithType:
		a.Type = item.Type
	case attr.WithAlign:
		if item.Attr == ir.AttrAlign {
			a.Align = Alignment(item.Number, item.Pos)
		} else {
			a.StackAlign = Alignment(item.Number, item.Pos)
		}
	case attr.WithSize:
		applySize(a, item)
	case attr.WithCaptures:
		const readProvenance, provenance = 4, 8
		switch components := (item.Number | item.Number>>4) & 15; { // what is captured only by being returned counts too
		case components == 0:
			a.Attr |= ir.AttrNoCapture
		case components&(readProvenance|provenance) == 0:
			a.Hints |= ir.HintAddressOnly | ir.HintKeptForReading
		case components&provenance == 0:
			a.Hints |= ir.HintKeptForReading
		}
	case attr.WithRange:
		if !item.Type.IsInt() || item.Type.IsVector() {
			panic(ir.Errorf(item.Pos, "a range must be of an integer type"))
		}
		if item.Type.Bits() <= 64 {
			a.Range = ir.Bounds{Lo: item.Number & item.Type.Mask(), Hi: item.High & item.Type.Mask()}
		}
	case attr.WithAllocKind:
		a.Hints |= ir.Hint(item.Number&31) * ir.HintAlloc // the hints are in the order of the bits
	}
}

func applySize(a *ir.ParamAttrs, item *Attribute) {
	switch size := uint32(min(item.Number, math.MaxUint32)); {
	case size == 0:
		panic(ir.Errorf(item.Pos, "%s needs a size other than 0", item.Name))
	case item.Code != attr.DereferenceableOrNull:
		a.Dereferenceable, a.Hints = size, a.Hints&^ir.HintOrNull
	case a.Dereferenceable == 0:
		a.Dereferenceable, a.Hints = size, a.Hints|ir.HintOrNull
	}
}

// FuncAttrs returns the attributes of a function, call or variable, or nil if there are none.
func (u *Unit) FuncAttrs(list []Attribute) *ir.FuncAttrs {
	if len(list) == 0 {
		return nil
	}
	const anyAccess = attr.AnyReads | attr.AnyWrites
	var a ir.ParamAttrs
	var spelt []Attribute
	attrs, memory, limitsMemory := &ir.FuncAttrs{}, uint64(anyAccess), false
	for _, item := range list {
		if item.Attribute == nil {
			if attrs.Strings == nil {
				attrs.Strings = map[string]string{}
			}
			attrs.Strings[item.Key] = item.Value
			continue
		}
		if allowed, ok := memoryOf(&item); ok {
			memory, limitsMemory = memory&allowed, true
			continue
		}
		apply(&a, &item, attr.OnFunction)
		if item.Form == attr.WithAllocSize {
			attrs.AllocSize = allocSize(item.Number)
		}
		if u.KeepText && item.Attr != ir.AttrAlign { // which becomes the function's own alignment
			spelt = append(spelt, item)
		}
	}
	effects := effectsOf(memory)
	attrs.Attr, attrs.Hints, attrs.Excluded, attrs.Align, attrs.StackAlign = a.Attr|effects.Attr(), a.Hints, ^effects, a.Align, a.StackAlign
	if u.KeepText {
		if limitsMemory {
			spelt = append(spelt, Attribute{Attribute: attr.Lookup().Numbered(uint64(attr.Memory)), Number: memory})
		}
		for key, value := range attrs.Strings {
			spelt = append(spelt, Attribute{Key: key, Value: value})
		}
		attrs.Text = u.spell(spelt, attr.OnFunction)
	}
	return attrs
}

// memoryOf returns the accesses that a function's attribute allows, if it is memory or one of its forerunners.
func memoryOf(item *Attribute) (uint64, bool) {
	switch item.Code {
	case attr.Memory:
		return item.Number, true
	case attr.ReadNone:
		return 0, true
	case attr.ReadOnly:
		return attr.AnyReads, true
	case attr.WriteOnly:
		return attr.AnyWrites, true
	case attr.ArgMemOnly:
		return attr.ArgMemory, true
	case attr.InaccessibleMemOnly:
		return attr.InaccessibleMemory, true
	case attr.InaccessibleOrArgMemOnly:
		return attr.ArgMemory | attr.InaccessibleMemory, true
	}
	return 0, false
}

// effectsOf converts the operand of memory(...), whose low byte has the layout of [ir.Effects]. A
// target's own memory counts as hidden, unless the access to other memory covers it.
func effectsOf(memory uint64) ir.Effects {
	ofTarget := (memory>>8 | memory>>10) &^ (memory >> attr.OtherShift) & 3
	return ir.Effects(memory) | ir.Effects(ofTarget)*ir.ReadsHidden
}

func allocSize(packed uint64) [2]uint8 {
	size, count := packed>>32+1, uint64(uint32(packed)+1) // attr.NoCount becomes 0
	if max(size, count) > math.MaxUint8 {
		return [2]uint8{}
	}
	return [2]uint8{uint8(size), uint8(count)}
}

// spell returns the text of some attributes, in LLVM's order.
func (u *Unit) spell(list []Attribute, where attr.Place) string {
	slices.SortStableFunc(list, func(a, b Attribute) int {
		switch {
		case a.Attribute != nil && b.Attribute != nil:
			return attr.Lookup().Compare(a.Attribute, b.Attribute)
		case a.Attribute != nil:
			return -1
		case b.Attribute != nil:
			return 1
		}
		return strings.Compare(a.Key, b.Key)
	})
	var words []string
	for i, item := range list {
		var word string
		switch {
		case item.Attribute == nil && item.Value == "":
			word = string(printer.AppendString(nil, item.Key))
		case item.Attribute == nil:
			word = string(printer.AppendString(append(printer.AppendString(nil, item.Key), '='), item.Value))
		case i+1 < len(list) && list[i+1].Attribute == item.Attribute: // the later one wins
			continue
		case item.Form == attr.WithType:
			word = item.Name + "(" + string(printer.AppendType(nil, u.Module, item.Type)) + ")"
		case item.Form == attr.WithRange || item.Form == attr.WithRanges:
			word = item.Name + "(" + item.Value + ")"
		default:
			word = item.Spell(item.Number, where)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
