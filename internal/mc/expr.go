package mc

// Symbol names a symbol of the module, or a label that is private to one piece of it.
type Symbol uint32

// NoSymbol is the absence of a symbol.
const NoSymbol Symbol = 0

// Variant says which address, or which part of one, a symbol stands for in an expression.
// Each format has its own spelling and relocation for it.
type Variant uint8

// The variants of x86-64.
const (
	Direct Variant = iota
	GOTPCRel
	PLT
	TPOff
	GOTTPOff
	DTPOff
	TLSGD
	TLSLD
	TLVP
)

// The variants of AArch64. Each page is the target of an adrp, and each offset lies within that page.
const (
	Page Variant = 64 + iota
	PageOffset
	GOTPage
	GOTPageOffset
	GOTTPRelPage
	GOTTPRelPageOffset
	TLSDescPage
	TLSDescPageOffset
	TLSDescCall
	TLVPPage
	TLVPPageOffset
	TPRelHigh12
	TPRelLow12
)

// Expr is Symbol - Minus + Offset. Either symbol may be NoSymbol.
type Expr struct {
	Offset        int64
	Symbol, Minus Symbol
	Variant       Variant // of Symbol
}

// IsNumber reports whether e names no symbol.
func (e Expr) IsNumber() bool { return e.Symbol == NoSymbol && e.Minus == NoSymbol }
