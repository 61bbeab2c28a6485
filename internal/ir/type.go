package ir

// Type names a type; equal handles mean equal types. Scalars and vectors are spelt out in the
// handle's bits, so that asking about them needs no table. The rest index the module's [Types].
type Type uint32

// Kind classifies a scalar type, or the lanes of a vector.
type Kind uint8

// The kinds of type.
const (
	KindVoid Kind = iota
	KindInt
	KindPtr
	KindHalf
	KindBFloat
	KindFloat
	KindDouble
	KindFP80
	KindFP128
	KindPPCFP128
	KindLabel
	KindMetadata
	KindToken
	KindAMX
	KindComposite // see [Composite]
)

// A handle is, from bit 0: the kind, a vector bit, a scalable bit and a payload. The payload is a
// width, an address space or a table index; a vector's also holds the number of lanes.
const (
	kindMask     = 1<<4 - 1
	vectorBit    = 1 << 4
	scalableBit  = 1 << 5
	payloadShift = 6
	lanesShift   = payloadShift + 11
)

// Limits on types, which the readers enforce.
const (
	MaxIntBits   = 1 << 23
	MaxAddrSpace = 1<<24 - 1
	MaxLanes     = 1<<(32-lanesShift) - 1
	MaxLaneBits  = 1<<(lanesShift-payloadShift) - 1 // also bounds the address space of a lane
)

// The types that need no parameters, and the common integers.
const (
	Void     = Type(KindVoid)
	Ptr      = Type(KindPtr)
	Half     = Type(KindHalf)
	BFloat   = Type(KindBFloat)
	Float    = Type(KindFloat)
	Double   = Type(KindDouble)
	FP80     = Type(KindFP80)
	FP128    = Type(KindFP128)
	PPCFP128 = Type(KindPPCFP128)
	Label    = Type(KindLabel)
	Metadata = Type(KindMetadata)
	Token    = Type(KindToken)
	AMX      = Type(KindAMX)

	I1   = Type(KindInt) | 1<<payloadShift
	I8   = Type(KindInt) | 8<<payloadShift
	I16  = Type(KindInt) | 16<<payloadShift
	I32  = Type(KindInt) | 32<<payloadShift
	I64  = Type(KindInt) | 64<<payloadShift
	I128 = Type(KindInt) | 128<<payloadShift
)

// AddrSpace numbers an address space.
type AddrSpace uint32

// Int returns the integer type of the given width.
func Int(bits int) Type { return Type(KindInt) | Type(bits)<<payloadShift }

// Pointer returns the type of pointers into an address space.
func Pointer(space AddrSpace) Type { return Ptr | Type(space)<<payloadShift }

// Vector returns <lanes x elem>.
func Vector(lanes int, elem Type) Type { return elem | vectorBit | Type(lanes)<<lanesShift }

// ScalableVector returns <vscale x lanes x elem>.
func ScalableVector(lanes int, elem Type) Type { return Vector(lanes, elem) | scalableBit }

// Kind returns the kind of t, or of its lanes if t is a vector.
func (t Type) Kind() Kind { return Kind(t & kindMask) }

// IsVector reports whether t is a fixed or scalable vector.
func (t Type) IsVector() bool { return t&vectorBit != 0 }

// IsScalable reports whether t is a scalable vector.
func (t Type) IsScalable() bool { return t&scalableBit != 0 }

// IsInt reports whether t is an integer or a vector of integers.
func (t Type) IsInt() bool { return t.Kind() == KindInt }

// IsPtr reports whether t is a pointer or a vector of pointers.
func (t Type) IsPtr() bool { return t.Kind() == KindPtr }

// IsFloat reports whether t is a floating-point type or a vector of one.
func (t Type) IsFloat() bool { return t.Kind() >= KindHalf && t.Kind() <= KindPPCFP128 }

// IsComposite reports whether t is described by the module's [Types].
func (t Type) IsComposite() bool { return t.Kind() == KindComposite }

// IsBasic reports whether t is void or one of the usual scalars, of at most 128 bits.
func (t Type) IsBasic() bool { return t <= I128 && !t.IsComposite() && !t.IsVector() }

// Lanes returns the length of a vector, and 1 for any other type.
func (t Type) Lanes() int {
	if t.IsVector() {
		return int(t >> lanesShift)
	}
	return 1
}

// Elem returns the lane type of a vector, and t itself for any other type.
func (t Type) Elem() Type {
	if t.IsVector() {
		return t & (1<<lanesShift - 1) &^ (vectorBit | scalableBit)
	}
	return t
}

// WithElem returns the type that has t's shape and the given lane type.
func (t Type) WithElem(elem Type) Type { return t ^ t.Elem() | elem }

// AddrSpace returns the address space of a pointer or vector of pointers.
func (t Type) AddrSpace() AddrSpace { return AddrSpace(t.Elem() >> payloadShift) }

var floatBits = [kindMask + 1]uint8{
	KindHalf: 16, KindBFloat: 16, KindFloat: 32, KindDouble: 64, KindFP80: 80, KindFP128: 128, KindPPCFP128: 128,
}

// Bits returns the width of an integer or float, or of one lane of a vector of them, and 0 for
// other types. A pointer's width depends on the [Layout].
func (t Type) Bits() int {
	if t.IsInt() {
		return int(t.Elem() >> payloadShift)
	}
	return int(floatBits[t.Kind()])
}

// TotalBits returns the width of all lanes together.
func (t Type) TotalBits() int { return t.Bits() * t.Lanes() }

// AsInt returns the integer type with the shape and lane width of a float or integer type.
func (t Type) AsInt() Type { return t.WithElem(Int(t.Bits())) }

// Mask returns a word whose low Bits bits are set.
func (t Type) Mask() uint64 { return LowBits(t.Bits()) }

// LowBits returns a word whose low n bits are set; all of them if n is 64 or more.
func LowBits(n int) uint64 { return 1<<uint(n) - 1 }

// SignExtend reads the low bits of x, at most 64, as a signed number.
func SignExtend(x uint64, bits int) int64 {
	unused := uint(max(64-bits, 0))
	return int64(x<<unused) >> unused
}
