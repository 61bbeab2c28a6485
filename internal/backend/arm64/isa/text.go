package isa

import (
	"math"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/mc"
)

var (
	// suffixes follow the number of a vector register.
	suffixes = [...]string{
		Vec8B: ".8b", Vec16B: ".16b", Vec4H: ".4h", Vec8H: ".8h", Vec2S: ".2s", Vec4S: ".4s", Vec1D: ".1d", Vec2D: ".2d",
		Vec1Q: ".1q", Vec2H: ".2h", LaneB: ".b", LaneH: ".h", LaneS: ".s", LaneD: ".d", Lane4B: ".4b", Lane2H: ".2h",
	}
	modifierNames = [...]string{
		ByLSL: "lsl", ByLSR: "lsr", ByASR: "asr", ByROR: "ror", ByUXTB: "uxtb", ByUXTH: "uxth", ByUXTW: "uxtw", ByUXTX: "uxtx",
		BySXTB: "sxtb", BySXTH: "sxth", BySXTW: "sxtw", BySXTX: "sxtx", ByMSL: "msl",
	}
)

// scalarLetters start the names of registers, by shape.
const scalarLetters = " wxbhsdq"

// AppendText appends an instruction as assembly.
func (*Set) AppendText(out []byte, in *mc.Inst, names mc.Names) []byte {
	operands := in.Operands[:in.Count]
	if in.Op == BCOND {
		out = append(append(out, "\tb."...), vocabularies[Condition][operands[0].Offset].name...)
		operands = operands[1:]
	} else {
		out = append(append(out, '\t'), rows[in.Op].name...)
	}
	for i := range operands {
		if i == 0 {
			out = append(out, '\t')
		} else {
			out = append(out, ',', ' ')
		}
		switch o := &operands[i]; {
		case o.Kind == mc.Register && o.Detail <= uint32(RegX) && o.Reg < SP: // most are
			out = appendSmall(append(out, scalarLetters[o.Detail]), int(o.Reg))
		case o.Kind == mc.Register:
			out = appendRegisters(out, o.Reg, Detail(o.Detail))
		case o.Kind == mc.Memory:
			out = appendAddress(out, o, names)
		default:
			out = appendModifier(appendImmediate(out, o, names), Detail(o.Detail))
		}
	}
	return out
}

// AppendRegister appends the name of a register in a shape that is no list, without the index of a lane.
func AppendRegister(out []byte, r mc.Reg, s Shape) []byte {
	switch {
	case r == SP && s == RegW:
		return append(out, "wsp"...)
	case r == SP:
		return append(out, "sp"...)
	case r == ZR:
		return append(out, scalarLetters[s], 'z', 'r')
	case s <= RegQ:
		return appendSmall(append(out, scalarLetters[s]), int(r%V0))
	}
	return append(appendSmall(append(out, 'v'), int(r%V0)), suffixes[s]...)
}

// appendSmall appends a number below 100.
func appendSmall(out []byte, n int) []byte {
	if n < 10 {
		return append(out, '0'+byte(n))
	}
	return append(out, '0'+byte(n/10), '0'+byte(n%10))
}

func appendRegisters(out []byte, first mc.Reg, d Detail) []byte {
	shape, n := d.Shape().Member()
	if n == 0 {
		out = AppendRegister(out, first, shape)
	} else {
		separator := "{ "
		for i := range mc.Reg(n) {
			out, separator = AppendRegister(append(out, separator...), V0+(first+i)%V0, shape), ", "
		}
		out = append(out, " }"...)
	}
	if shape.IsLane() {
		return append(appendSmall(append(out, '['), d.Number()), ']')
	}
	return appendModifier(out, d)
}

func appendModifier(out []byte, d Detail) []byte {
	m, showsAmount := d.Modifier(), d.Number() != 0 || d&ShowsZero != 0
	if m == Unmodified || m == ByLSL && !showsAmount {
		return out
	}
	out = append(append(out, ',', ' '), modifierNames[m]...)
	if showsAmount || m < ByUXTB {
		out = appendSmall(append(out, ' ', '#'), d.Number())
	}
	return out
}

// indexShape returns the shape of an index that has a modifier.
func indexShape(m Modifier) Shape {
	if m == ByUXTW || m == BySXTW {
		return RegW
	}
	return RegX
}

func appendAddress(out []byte, o *mc.Operand, names mc.Names) []byte {
	out = AppendRegister(append(out, '['), o.Reg, RegX)
	switch d := Detail(o.Detail); d.Shape() {
	case Indexed:
		out = appendModifier(AppendRegister(append(out, ',', ' '), o.Index, indexShape(d.Modifier())), d)
	case Strided:
		return AppendRegister(append(out, "], "...), o.Index, RegX)
	case PostIndexed:
		return appendNumber(append(out, "], "...), o, names)
	case PreIndexed:
		return append(appendNumber(append(out, ',', ' '), o, names), "]!"...)
	default:
		if o.Expr != (mc.Expr{}) {
			out = appendNumber(append(out, ',', ' '), o, names)
		}
	}
	return append(out, ']')
}

func appendNumber(out []byte, o *mc.Operand, names mc.Names) []byte {
	switch {
	case !o.IsNumber() || o.Variant != mc.Direct:
		return names.AppendExpr(out, o.Expr)
	case Detail(o.Detail)&InHex != 0:
		return strconv.AppendUint(append(out, "#0x"...), uint64(o.Offset), 16)
	case uint64(o.Offset) < 100:
		return appendSmall(append(out, '#'), int(o.Offset))
	}
	return strconv.AppendInt(append(out, '#'), o.Offset, 10)
}

func appendImmediate(out []byte, o *mc.Operand, names mc.Names) []byte {
	shape := Detail(o.Detail).Shape()
	switch {
	case shape == Number:
		return appendNumber(out, o, names)
	case shape == Float && o.Offset == 0:
		return append(out, "#0.0"...)
	case shape == Float:
		return strconv.AppendFloat(append(out, '#'), math.Float64frombits(uint64(o.Offset)), 'f', 8, 64)
	}
	for _, w := range vocabularies[shape] {
		if int64(w.value) == o.Offset && !w.newer {
			return append(out, w.name...)
		}
	}
	if shape != SystemRegister {
		return appendNumber(out, o, names)
	}
	for _, f := range systemFields {
		out = appendSmall(append(out, f.prefix...), int(o.Offset>>f.at&(1<<f.width-1)))
	}
	return out
}

// systemFields spell any system register, as in S3_3_C13_C0_2.
var systemFields = [...]struct {
	prefix    string
	at, width uint8
}{{"S", 14, 2}, {"_", 11, 3}, {"_C", 7, 4}, {"_C", 3, 4}, {"_", 0, 3}}

func systemRegisterByFields(name string) (value int64, ok bool) {
	name = strings.ToUpper(name)
	for _, f := range systemFields {
		rest, ok := strings.CutPrefix(name, f.prefix)
		name = strings.TrimLeft(rest, "0123456789")
		n, err := strconv.ParseUint(rest[:len(rest)-len(name)], 10, int(f.width))
		if !ok || err != nil {
			return 0, false
		}
		value |= int64(n) << f.at
	}
	return value, name == ""
}
