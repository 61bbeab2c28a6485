package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gollc/gollc/internal/apint"
	"github.com/gollc/gollc/internal/ir"
)

// ErrInconclusive marks a check that found no answer: the function before the change is beyond the
// interpreter, or has too many outcomes to search.
var ErrInconclusive = errors.New("inconclusive")

// Limits on the runs of one check.
const (
	maxRunsAfter  = 32
	maxRunsBefore = 1 << 13
)

// Checker compares a function before and after a change. Its zero value is ready.
type Checker struct {
	Before, After Machine

	allowed []Outcome
	hints   []apint.Int
}

// Refines returns an error if after, given args, can do something that before cannot. It may do
// anything where before has undefined behaviour, and yield anything where before yields poison.
// All NaNs count as equal in a result, but not in memory.
func (c *Checker) Refines(before, after *ir.Func, args ...Value) error {
	c.allowed = append(c.allowed[:0], c.Before.Run(before, args...))
	switch first := &c.allowed[0]; first.Status {
	case Undefined:
		return nil
	case Unsupported, Exhausted:
		return fmt.Errorf("%w: %v", ErrInconclusive, *first)
	}
	c.After.choices.reset(nil)
	for range maxRunsAfter {
		got := c.After.run(after, args)
		if !slices.ContainsFunc(c.allowed, func(want Outcome) bool { return c.allows(before, &want, &got) }) {
			if err := c.search(before, args, got); err != nil {
				return err
			}
		}
		if !c.After.choices.advance() {
			break
		}
	}
	return nil
}

// search looks among all of before's outcomes for one that allows got.
func (c *Checker) search(before *ir.Func, args []Value, got Outcome) error {
	c.hints = appendScalars(appendScalars(c.hints[:0], got.Result), Of(args...))
	c.Before.choices.reset(c.hints)
	for range maxRunsBefore {
		if want := c.Before.run(before, args); c.allows(before, &want, &got) {
			c.allowed = append(c.allowed, want)
			return nil
		}
		if !c.Before.choices.advance() {
			return fmt.Errorf("for the arguments %v the outcome was %v, and is now %v", slices.Clone(args), c.allowed[0], got)
		}
	}
	return fmt.Errorf("%w: too many choices", ErrInconclusive)
}

func appendScalars(scalars []apint.Int, x Value) []apint.Int {
	for _, member := range x.Members {
		scalars = appendScalars(scalars, member)
	}
	if x.Bits.Width() == 0 {
		return scalars
	}
	return append(scalars, x.Bits)
}

func (c *Checker) allows(f *ir.Func, want, got *Outcome) bool {
	if want.Status == Undefined {
		return true
	}
	return want.Status == got.Status && allowsValue(f.Module, resultType(f), want.Result, got.Result) &&
		slices.EqualFunc(want.Events, got.Events, allowsEvent) && c.allowsMemory(want.Memory, got.Memory)
}

// resultType returns the type of f's result, or void if it has none or several.
func resultType(f *ir.Func) ir.Type {
	for _, b := range f.Order {
		if last := f.Terminator(b); f.Op(last) == ir.OpRet && len(f.Args(last)) == 1 {
			return f.Type(f.Arg(last, 0))
		}
	}
	return ir.Void
}

// allowsValue needs the type only to tell floats, and accepts void for an unknown one.
func allowsValue(m *ir.Module, t ir.Type, want, got Value) bool {
	if len(want.Members) != len(got.Members) {
		return false
	}
	for i := range want.Members {
		memberType := t.Elem()
		if t.IsComposite() {
			memberType = m.Types.Get(t).Member(uint64(i))
		}
		if !allowsValue(m, memberType, want.Members[i], got.Members[i]) {
			return false
		}
	}
	if want.Members != nil || want.State != Defined || got.State != Defined {
		return got.State <= want.State
	}
	return want.Bits.Width() == got.Bits.Width() &&
		(want.Bits.Equal(got.Bits) || t.IsFloat() && FormatOf(t).IsNaN(want.Bits) && FormatOf(t).IsNaN(got.Bits))
}

func allowsEvent(want, got Event) bool {
	return want.Name == got.Name && allowsValue(nil, ir.Void, Of(want.Args...), Of(got.Args...))
}

func (c *Checker) allowsMemory(want, got []*Object) bool {
	if len(want)+len(got) == 0 {
		return true
	}
	pristine := Machine{module: c.Before.module, Buffers: c.Before.Buffers}
	final := func(changed []*Object, address uint64) *Object {
		if i := slices.IndexFunc(changed, func(o *Object) bool { return o.Address == address }); i >= 0 {
			return changed[i]
		}
		return pristine.objectAt(address)
	}
	for _, object := range slices.Concat(want, got) {
		old, now := final(want, object.Address), final(got, object.Address)
		for i, state := range old.States {
			if now.States[i] > state || state == Defined && now.Bytes[i] != old.Bytes[i] {
				return false
			}
		}
	}
	return true
}
