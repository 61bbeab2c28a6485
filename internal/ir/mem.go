package ir

import (
	"math/bits"
	"slices"
)

// Ordering is the ordering of an atomic operation.
type Ordering uint8

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

// Acquires reports whether later accesses must stay after the operation.
func (o Ordering) Acquires() bool { return o == Acquire || o >= AcqRel }

// Releases reports whether earlier accesses must stay before the operation.
func (o Ordering) Releases() bool { return o >= Release }

// RMW is the operation of an atomicrmw.
type RMW uint8

// The operations of atomicrmw.
const (
	RMWXchg RMW = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWFMaximum
	RMWFMinimum
	RMWUIncWrap
	RMWUDecWrap
	RMWUSubCond
	RMWUSubSat
)

// Scope is the synchronisation scope of an atomic operation; see [Func.ScopeName].
type Scope uint8

// Mem packs the details of a memory access into a node's Aux.
type Mem uint64

// The yes-or-no properties of an access.
const (
	MemVolatile Mem = 1 << iota
	MemWeak
	MemNonTemporal
	MemInvariant
	MemSigned // in the DAG: a narrow load sign-extends
)

// memField is the mask of a number within a [Mem].
type memField uint64

const (
	alignField    memField = (1<<6 - 1) << 8
	orderingField memField = (1<<3 - 1) << 14
	failureField  memField = (1<<3 - 1) << 17
	rmwField      memField = (1<<5 - 1) << 20
	scopeField    memField = (1<<7 - 1) << 25
	sizeField     memField = (1<<8 - 1) << 32
	spaceField    memField = (1<<24 - 1) << 40
)

func (f memField) shift() int { return bits.TrailingZeros64(uint64(f)) }

func (m Mem) get(f memField) uint64 { return uint64(m&Mem(f)) >> f.shift() }

func (m Mem) with(f memField, x uint64) Mem { return m&^Mem(f) | Mem(x)<<f.shift() }

// Has reports whether any of the given properties is set.
func (m Mem) Has(property Mem) bool { return m&property != 0 }

// IsSimple reports whether the access is neither volatile nor atomic.
func (m Mem) IsSimple() bool { return !m.Has(MemVolatile) && m.Ordering() == NotAtomic }

// Align returns the alignment of the address.
func (m Mem) Align() Align { return Align(m.get(alignField)) }

// WithAlign returns m with another alignment.
func (m Mem) WithAlign(a Align) Mem { return m.with(alignField, uint64(a)) }

// Ordering returns the ordering; for cmpxchg, the one on success.
func (m Mem) Ordering() Ordering { return Ordering(m.get(orderingField)) }

// WithOrdering returns m with another ordering.
func (m Mem) WithOrdering(o Ordering) Mem { return m.with(orderingField, uint64(o)) }

// FailureOrdering returns the ordering of a cmpxchg that fails.
func (m Mem) FailureOrdering() Ordering { return Ordering(m.get(failureField)) }

// WithFailureOrdering returns m with another ordering on failure.
func (m Mem) WithFailureOrdering(o Ordering) Mem { return m.with(failureField, uint64(o)) }

// RMW returns the operation of an atomicrmw.
func (m Mem) RMW() RMW { return RMW(m.get(rmwField)) }

// WithRMW returns m with another operation.
func (m Mem) WithRMW(op RMW) Mem { return m.with(rmwField, uint64(op)) }

// Scope returns the synchronisation scope.
func (m Mem) Scope() Scope { return Scope(m.get(scopeField)) }

// WithScope returns m with another scope.
func (m Mem) WithScope(s Scope) Mem { return m.with(scopeField, uint64(s)) }

// Size returns the number of bytes accessed. Only the DAG sets it, and there it may be less than
// the size of the value: a load then extends and a store truncates.
func (m Mem) Size() int { return int(m.get(sizeField)) }

// WithSize returns m with another size.
func (m Mem) WithSize(bytes int) Mem { return m.with(sizeField, uint64(bytes)) }

// Space returns the address space. Only the DAG sets it, since its addresses are integers.
func (m Mem) Space() AddrSpace { return AddrSpace(m.get(spaceField)) }

// WithSpace returns m with another address space.
func (m Mem) WithSpace(s AddrSpace) Mem { return m.with(spaceField, uint64(s)) }

// MaxScopes bounds the number of different scopes that one function may name.
const MaxScopes = 127

// ScopeName returns the name of a scope; the default scope, 0, is named "".
func (f *Func) ScopeName(s Scope) string {
	if s == 0 {
		return ""
	}
	return f.Scopes[s-1]
}

// ScopeNamed returns the scope that has a name, adding it if need be. If f has no room for another,
// it returns false and the default scope, which includes every other.
func (f *Func) ScopeNamed(name string) (_ Scope, ok bool) {
	switch i := slices.Index(f.Scopes, name); {
	case name == "":
		return 0, true
	case i >= 0:
		return Scope(i + 1), true
	case len(f.Scopes) == MaxScopes:
		return 0, false
	}
	f.Scopes = append(f.Scopes, name)
	return Scope(len(f.Scopes)), true
}
