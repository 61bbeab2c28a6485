package libcall

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// foldOutput folds the functions that format and write.
func (c *call) foldOutput() ir.Value {
	isUnused := c.NumUses(c.v) == 0
	switch args := c.args; c.name {
	case "printf":
		switch format, ok := c.text(0); {
		case ok && format == "":
			return c.givesNumber(0)
		case !ok || !isUnused:
		case len(format) == 1 && format != "%" || format == "%%":
			return c.redirect("putchar", c.Const(ir.I32, uint64(format[0])))
		case format == "%c" && c.hasExtra(1, ir.I32):
			return c.redirect("putchar", args[1])
		case format == "%s\n" && c.hasExtra(1, ir.Ptr):
			return c.redirect("puts", args[1])
		}
	case "fprintf":
		switch format, ok := c.text(1); {
		case !ok || !isUnused:
		case !strings.Contains(format, "%"):
			return c.redirect("fwrite", args[1], c.size(len(format)), c.size(1), args[0])
		case format == "%c" && c.hasExtra(2, ir.I32):
			return c.redirect("fputc", args[2], args[0])
		case format == "%s" && c.hasExtra(2, ir.Ptr):
			return c.redirect("fputs", args[2], args[0])
		}
	case "puts":
		if text, ok := c.text(0); ok && text == "" && isUnused {
			return c.redirect("putchar", c.Const(ir.I32, '\n'))
		}
	case "fwrite":
		if c.IsZero(args[1]) || c.IsZero(args[2]) {
			return c.givesNumber(0)
		}
	case "sprintf":
		return c.format(1, unlimited)
	case "snprintf":
		if room, ok := c.count(1); ok {
			return c.format(2, room)
		}
	}
	return ir.NoValue
}

// hasExtra reports whether the last argument is the i-th, and has type t.
func (c *call) hasExtra(i int, t ir.Type) bool { return len(c.args) == i+1 && c.Type(c.args[i]) == t }

// format copies the text that the i-th argument, a format, comes to, if that is known and fits.
func (c *call) format(i, room int) ir.Value {
	text, ok := c.text(i)
	if ok && text == "%s" && c.hasExtra(i+1, ir.Ptr) {
		i++
		text, ok = c.text(i)
	} else if strings.Contains(text, "%") {
		return ir.NoValue
	}
	if !ok || len(text) >= room {
		return ir.NoValue
	}
	return c.transfer(ir.Memcpy, c.args[0], c.args[i], c.size(len(text)+1), c.Const(c.Type(c.v), uint64(len(text))))
}
