package text

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/build"
)

// integer reads a decimal integer. Like LLVM, it cuts one that is too large to the type's width.
func (p *parser) integer(t ir.Type) (v ir.Value) {
	if !t.IsInt() || t.IsVector() {
		p.failOnConstant(t)
	}
	switch {
	case p.number > math.MaxInt64:
		v = p.bigInteger(t, p.spelling(), 10, false)
	case p.src[p.pos] == '-':
		v = p.f.SignedConst(t, -int64(p.number))
	default:
		v = p.f.Const(t, p.number)
	}
	p.next()
	return v
}

// hexInteger reads u0x... or s0x..., whose sign is its highest bit that is set.
func (p *parser) hexInteger(t ir.Type) ir.Value {
	if !t.IsInt() || t.IsVector() {
		p.failOnConstant(t)
	}
	v := p.bigInteger(t, p.text[len("u0x"):], 16, p.text[0] == 's')
	p.next()
	return v
}

func isHexInteger(word string) bool {
	return strings.HasPrefix(word, "u0x") || strings.HasPrefix(word, "s0x")
}

func (p *parser) bigInteger(t ir.Type, text string, base int, negative bool) ir.Value {
	const spareDigits = 100
	if len(text) > t.Bits()/3+spareDigits {
		p.fail("this number is far too large for %s", p.show(t))
	}
	n, ok := new(big.Int).SetString(text, base)
	if !ok {
		p.expected("a number")
	}
	if negative && n.Sign() > 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
	}
	return build.BigConst(p.f, t, n)
}

// float reads a floating-point number. The decimal and plain hexadecimal forms give a double,
// which a narrower type must be able to hold exactly.
func (p *parser) float(t ir.Type) ir.Value {
	text := p.spelling()
	written, words := ir.Double, [2]uint64{}
	if hex, ok := strings.CutPrefix(text, "0x"); ok {
		written, words = p.hexFloat(hex)
	} else {
		x, _ := strconv.ParseFloat(text, 64) // the lexer checked the form, and overflow gives infinity
		words[0] = math.Float64bits(x)
	}
	if written == ir.Double && (t == ir.Float || t == ir.Half || t == ir.BFloat) {
		var exact bool
		if words[0], exact = narrowDouble(words[0], t); !exact {
			p.fail("%s cannot hold %s exactly; write the nearest value in hexadecimal", p.show(t), excerpt(text))
		}
	} else if written != t {
		p.failOnConstant(t)
	}
	p.next()
	if words[1] == 0 {
		return p.f.Const(t, words[0])
	}
	return p.f.WideConst(t, words[:])
}

// hexFloat decodes what follows 0x into a type and its bits, low word first.
func (p *parser) hexFloat(hex string) (t ir.Type, words [2]uint64) {
	word := func(text string) uint64 {
		n, err := strconv.ParseUint("0"+text, 16, 64)
		if err != nil || hex == "" {
			p.expected("a hexadecimal floating-point number")
		}
		return n
	}
	format := strings.IndexByte("HRKLM", p.at(p.pos+len("0x")))
	if format < 0 {
		return ir.Double, [2]uint64{word(hex)}
	}
	hex = hex[1:]
	switch t = [...]ir.Type{ir.Half, ir.BFloat, ir.FP80, ir.FP128, ir.PPCFP128}[format]; {
	case t.Bits() == 16:
		return t, [2]uint64{word(hex)}
	case t == ir.FP80:
		split := min(4, len(hex))
		return t, [2]uint64{word(hex[split:]), word(hex[:split])}
	case len(hex) < 16:
		return t, [2]uint64{0, word(hex)}
	}
	return t, [2]uint64{word(hex[:16]), word(hex[16:])}
}

// narrowDouble converts the bits of a double to those of a half, bfloat or float.
func narrowDouble(double uint64, t ir.Type) (narrow uint64, exact bool) {
	const doubleFraction, doubleBias = 52, 1023
	fractionBits := 23
	switch t {
	case ir.Half:
		fractionBits = 10
	case ir.BFloat:
		fractionBits = 7
	}
	bias := 1<<(t.Bits()-fractionBits-2) - 1
	sign := double >> 63 << (t.Bits() - 1)
	exponent, fraction := int(double<<1>>(doubleFraction+1))-doubleBias, double&ir.LowBits(doubleFraction)
	dropped := doubleFraction - fractionBits
	switch {
	case double<<1 == 0:
		return sign, true
	case exponent > doubleBias: // infinity or NaN
		exponent = bias + 1
	case exponent > bias:
		return 0, false
	case exponent <= -bias: // subnormal
		dropped += 1 - bias - exponent
		exponent, fraction = -bias, fraction|1<<doubleFraction
	}
	exact = fraction == 0 || bits.TrailingZeros64(fraction) >= dropped
	return sign | uint64(exponent+bias)<<fractionBits | fraction>>dropped, exact
}
