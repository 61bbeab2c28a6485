package mc

import "strings"

// Variant says which address, or which part of one, a symbol stands for in an expression.
// Each format has its own spelling and relocation for it.
type Variant uint8

// The variants of x86-64. AArch64's data may use GOTPCRel, PLT, GOT and DTPOff too.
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
	GOT    // the place of its entry in the GOT
	GOTOff // its distance from the GOT
	PLTOff
	TLSDesc
	TLSCall
	SymbolSize
	SectionOffset // COFF's: its distance from the start of its section in the image
	ImageOffset   // and from the start of the image
)

// The variants of AArch64. Each page is the target of an adrp, and each offset lies within that page.
// In a load of a literal, GOTPage and GOTTPRelPage stand for the entry itself.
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
	TPRelOnly12 // all of an offset, which must fit
	DTPRelHigh12
	DTPRelLow12
	// Each of the rest is 16 bits for a MoveWide16. Below the top ones, more bits may lie above.
	Bits0
	Bits16
	Bits32
	TopBits0
	TopBits16
	TopBits32
	TopBits48
	TPRelBits0
	TPRelBits16
	TPRelTopBits0
	TPRelTopBits16
	TPRelTopBits32

	numVariants
)

// A variant is spelt before its symbol, as in :lo12:x, or after it, as in x@PLT, or not at all.
// Where two have one spelling, the first is the one that is read.
var (
	elfVariants = [numVariants]string{
		GOTPCRel: "@GOTPCREL", PLT: "@PLT", TPOff: "@TPOFF", GOTTPOff: "@GOTTPOFF", DTPOff: "@DTPOFF",
		TLSGD: "@TLSGD", TLSLD: "@TLSLD", GOT: "@GOT", GOTOff: "@GOTOFF", PLTOff: "@PLTOFF",
		TLSDesc: "@TLSDESC", TLSCall: "@TLSCALL", SymbolSize: "@SIZE",
		PageOffset: ":lo12:", GOTPage: ":got:", GOTPageOffset: ":got_lo12:",
		GOTTPRelPage: ":gottprel:", GOTTPRelPageOffset: ":gottprel_lo12:",
		TLSDescPage: ":tlsdesc:", TLSDescPageOffset: ":tlsdesc_lo12:",
		TPRelHigh12: ":tprel_hi12:", TPRelLow12: ":tprel_lo12_nc:", TPRelOnly12: ":tprel_lo12:",
		DTPRelHigh12: ":dtprel_hi12:", DTPRelLow12: ":dtprel_lo12_nc:",
		Bits0: ":abs_g0_nc:", Bits16: ":abs_g1_nc:", Bits32: ":abs_g2_nc:",
		TopBits0: ":abs_g0:", TopBits16: ":abs_g1:", TopBits32: ":abs_g2:", TopBits48: ":abs_g3:",
		TPRelBits0: ":tprel_g0_nc:", TPRelBits16: ":tprel_g1_nc:",
		TPRelTopBits0: ":tprel_g0:", TPRelTopBits16: ":tprel_g1:", TPRelTopBits32: ":tprel_g2:",
	}
	coffVariants  = [numVariants]string{SectionOffset: "@SECREL32", ImageOffset: "@IMGREL"}
	machOVariants = [numVariants]string{
		GOTPCRel: "@GOTPCREL", TLVP: "@TLVP", GOT: "@GOT", Page: "@PAGE", PageOffset: "@PAGEOFF",
		GOTPage: "@GOTPAGE", GOTPageOffset: "@GOTPAGEOFF", TLVPPage: "@TLVPPAGE", TLVPPageOffset: "@TLVPPAGEOFF",
	}
)

// Spelling returns how a variant is written, such as "@PLT" or ":lo12:".
func (d *Dialect) Spelling(v Variant) string { return d.variants[v] }

// VariantSpelt is the inverse of [Dialect.Spelling], in either case.
func (d *Dialect) VariantSpelt(text string) (Variant, bool) {
	for v, spelling := range d.variants {
		if strings.EqualFold(spelling, text) {
			return Variant(v), true
		}
	}
	return Direct, false
}

// Expr is Symbol - Minus + Offset. Either symbol may be NoSymbol.
type Expr struct {
	Offset        int64
	Symbol, Minus Symbol
	Variant       Variant // of Symbol
}

// Number returns the expression that is x.
func Number(x int64) Expr { return Expr{Offset: x} }

// At returns the expression that is the address of s.
func At(s Symbol) Expr { return Expr{Symbol: s} }

// Distance returns the expression to - from.
func Distance(from, to Symbol) Expr { return Expr{Symbol: to, Minus: from} }

// IsNumber reports whether e names no symbol.
func (e Expr) IsNumber() bool { return e.Symbol == NoSymbol && e.Minus == NoSymbol }

// As returns e with a variant.
func (e Expr) As(v Variant) Expr {
	e.Variant = v
	return e
}

// Plus returns e with more of an offset.
func (e Expr) Plus(offset int64) Expr {
	e.Offset += offset
	return e
}
