package ir

// Hint is a set of the attributes that only the optimiser reads.
type Hint uint32

// Hints on parameters and results.
const (
	HintWriteOnly      Hint = 1 << iota
	HintOrNull              // Dereferenceable holds only if the pointer is not null
	HintAddressOnly         // captures: no copy of the pointer that outlives the call can reach its memory
	HintKeptForReading      // captures: no such copy can write it
	HintWritable
	HintDeadOnUnwind
	HintDeadOnReturn
	HintAllocPtr

	HintNoFree // of functions too

	// Of functions and calls.
	HintNoSync
	HintNoRecurse
	HintNoCallback
	HintMustProgress
	HintSpeculatable
	HintInline
	HintNoMerge
	HintBuiltin // overrides the callee's nobuiltin

	// The parts of allockind.
	HintAlloc
	HintRealloc
	HintFree
	HintUninitialized
	HintZeroed
)

// Has reports whether h holds any of the hints in other.
func (h Hint) Has(other Hint) bool { return h&other != 0 }

// Effects is a set of ways of touching memory.
type Effects uint8

// The effects, by the memory that they touch.
const (
	ReadsArgs Effects = 1 << iota // through pointer arguments
	WritesArgs
	ReadsHidden // what the module cannot name, such as the allocator's state
	WritesHidden
	ReadsErrno
	WritesErrno
	ReadsOther
	WritesOther

	OnArgs   = ReadsArgs | WritesArgs
	OnHidden = ReadsHidden | WritesHidden
	OnErrno  = ReadsErrno | WritesErrno
	OnOther  = ReadsOther | WritesOther
	Reads    = ReadsArgs | ReadsHidden | ReadsErrno | ReadsOther
	Writes   = WritesArgs | WritesHidden | WritesErrno | WritesOther
)

// Has reports whether e holds any of the effects in other.
func (e Effects) Has(other Effects) bool { return e&other != 0 }

// Attr returns the attribute that sums up a function with only these effects, if there is one.
func (e Effects) Attr() Attr {
	switch {
	case e == 0:
		return AttrReadNone
	case !e.Has(Writes):
		return AttrReadOnly
	}
	return 0
}

// Behavior is what the optimiser knows of a function or call. The zero value promises nothing.
type Behavior struct {
	Hints    Hint
	Excluded Effects // those that memory(...) rules out
	// AllocSize holds 1 + the position of each argument whose product is the size of the result, or 0.
	AllocSize [2]uint8
}

// Add takes on the promises of other as well.
func (b *Behavior) Add(other Behavior) {
	b.Hints |= other.Hints
	b.Excluded |= other.Excluded
	if b.AllocSize[0] == 0 {
		b.AllocSize = other.AllocSize
	}
}

// Effects returns what the call may do to memory, as far as its attributes tell.
func (c *Call) Effects() Effects {
	switch {
	case c.Has(AttrReadNone):
		return 0
	case c.Has(AttrReadOnly):
		return Reads &^ c.Excluded
	}
	return ^c.Excluded
}

// Bounds are the integers of at most 64 bits from Lo up to, but without, Hi. They may wrap round.
// Equal ends, as in the zero value, stand for all integers.
type Bounds struct{ Lo, Hi uint64 }

// IsAll reports whether the bounds say nothing.
func (b Bounds) IsAll() bool { return b.Lo == b.Hi }
