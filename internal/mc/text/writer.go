package text

import (
	"strconv"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc"
)

// Writer appends assembly text to Buf. Its methods chain:
//
//	w.Op("addq").Byte('$').Int(8).Comma().Str("%rsp").End()
type Writer struct{ Buf []byte }

const usualLine = 80 // bytes

// Op starts a line that has operands: the mnemonic or directive between tabs.
func (w *Writer) Op(name string) *Writer {
	w.Buf = append(append(append(ir.WithRoom(w.Buf, usualLine), '\t'), name...), '\t')
	return w
}

// Line writes a whole indented line.
func (w *Writer) Line(text string) { w.Byte('\t').Str(text).End() }

// End ends the line.
func (w *Writer) End() { w.Buf = append(w.Buf, '\n') }

// Str writes text as it is.
func (w *Writer) Str(text string) *Writer {
	w.Buf = append(w.Buf, text...)
	return w
}

// Byte writes one character.
func (w *Writer) Byte(c byte) *Writer {
	w.Buf = append(w.Buf, c)
	return w
}

// Comma separates operands.
func (w *Writer) Comma() *Writer {
	w.Buf = append(w.Buf, ',', ' ')
	return w
}

// Int writes a signed decimal number.
func (w *Writer) Int(x int64) *Writer {
	w.Buf = mc.AppendInt(w.Buf, x)
	return w
}

// Uint writes an unsigned decimal number.
func (w *Writer) Uint(x uint64) *Writer {
	w.Buf = mc.AppendUint(w.Buf, x)
	return w
}

// Hex writes a number in hexadecimal, after 0x.
func (w *Writer) Hex(x uint64) *Writer {
	w.Buf = strconv.AppendUint(append(w.Buf, "0x"...), x, 16)
	return w
}

// Offset writes a number with its sign, to follow a symbol. It writes nothing for 0.
func (w *Writer) Offset(x int64) *Writer {
	switch {
	case x > 0:
		return w.Byte('+').Int(x)
	case x < 0:
		return w.Int(x)
	}
	return w
}

// Quoted writes any bytes as a string literal.
func (w *Writer) Quoted(text string) *Writer {
	out := append(w.Buf, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case ' ' <= c && c <= '~':
			out = append(out, c)
		case c == '\n':
			out = append(out, `\n`...)
		case c == '\t':
			out = append(out, `\t`...)
		default:
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		}
	}
	w.Buf = append(out, '"')
	return w
}
