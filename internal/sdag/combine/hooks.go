package combine

import "github.com/gollc/gollc/internal/ir"

// Hooks are the questions that the combiner asks a target. A target embeds [Defaults] or
// [FMAForms], adds Legal, and overrides the answers that differ.
type Hooks interface {
	// Legal reports whether the target selects op at type t: the type of the operands for a
	// comparison or an overflow test, and of the result for anything else. It is not asked about
	// what package sdag says that every target selects.
	Legal(op ir.Op, t ir.Type) bool

	// ScalesIndex reports whether an access can take the address base + (index << shift).
	ScalesIndex(access ir.Mem, shift int) bool
	// OffsetsIndex reports whether such an address can also have a constant offset.
	OffsetsIndex() bool
	// AdvancesBase reports whether an access can also add a step to the register that it takes its address from.
	AdvancesBase(step int64) bool
	// CommutesWithShift reports whether it is desirable to move a constant shl through the
	// logic operation that it shifts.
	CommutesWithShift(dag *ir.Func, shl ir.Value) bool
	// NarrowsShift reports whether shl (ext x), c should become zext (shl x, c). A target whose
	// operands or addressing modes absorb the first form says no; see [Combiner.IsScaledIndex].
	NarrowsShift(c *Combiner, shl ir.Value) bool

	// NegationCost says what -v costs, compared with v. An override hands the nodes that it does
	// not know to [Combiner.GenericNegationCost].
	NegationCost(c *Combiner, v ir.Value, depth int) Cost
	// Negate returns -v, whose cost at this depth is not NotFree.
	Negate(c *Combiner, v ir.Value, depth int) ir.Value
	// HasFMAForms reports whether OpFMA and OpFMAddSub may carry an [ir.FMAForm] other than 0.
	HasFMAForms() bool
	// Fusion says when a product and a sum of type t should become an OpFMA, if that is legal.
	Fusion(t ir.Type) Fusion

	// FoldsOffset reports whether an access of size bytes takes this constant offset from a base,
	// or if indexed, from a base plus an index.
	FoldsOffset(offset int64, size int, indexed bool) bool
	// SelectsConstants reports whether choosing between two constants takes one instruction.
	SelectsConstants() bool
	// AllowsMisaligned reports whether a scalar access may have less than its natural alignment.
	AllowsMisaligned() bool

	// Combine runs the target's own rewrites on a node that the shared ones left alone. It
	// answers like a [rewrite.Visitor]; a matcher made by rulegen takes &c.Engine.
	Combine(c *Combiner, v ir.Value) ir.Value
}

// Cost compares the negation of a value with the value itself.
type Cost uint8

// The costs, from worst to best.
const (
	NotFree Cost = iota
	Free
	Cheaper
)

// Fusion is a target's appetite for fused multiply-adds.
type Fusion uint8

// The degrees of fusion.
const (
	FuseNever  Fusion = iota
	FuseOneUse        // when the product has no other use
	FuseAlways
)

// Defaults gives the usual answer to every question but Legal.
type Defaults struct{}

// ScalesIndex says that there are no scaled addressing modes.
func (Defaults) ScalesIndex(ir.Mem, int) bool { return false }

// OffsetsIndex says no.
func (Defaults) OffsetsIndex() bool { return false }

// AdvancesBase says no.
func (Defaults) AdvancesBase(int64) bool { return false }

// CommutesWithShift has no objection.
func (Defaults) CommutesWithShift(*ir.Func, ir.Value) bool { return true }

// NarrowsShift objects only where the shift would stop being the scaled index of an address.
func (Defaults) NarrowsShift(c *Combiner, shl ir.Value) bool { return !c.IsScaledIndex(shl) }

// NegationCost gives the generic answer.
func (Defaults) NegationCost(c *Combiner, v ir.Value, depth int) Cost {
	return c.GenericNegationCost(v, depth)
}

// Negate gives the generic answer.
func (Defaults) Negate(c *Combiner, v ir.Value, depth int) ir.Value { return c.GenericNegate(v, depth) }

// HasFMAForms says that a fused multiply-add negates nothing.
func (Defaults) HasFMAForms() bool { return false }

// Fusion fuses a product that has no other use.
func (Defaults) Fusion(ir.Type) Fusion { return FuseOneUse }

// FoldsOffset allows 4,096 elements forwards or 256 bytes backwards, and no index.
func (Defaults) FoldsOffset(offset int64, size int, indexed bool) bool {
	return !indexed && offset >= -256 && offset < 4096*int64(size)
}

// SelectsConstants says no.
func (Defaults) SelectsConstants() bool { return false }

// AllowsMisaligned says no.
func (Defaults) AllowsMisaligned() bool { return false }

// Combine changes nothing.
func (Defaults) Combine(*Combiner, ir.Value) ir.Value { return ir.NoValue }
