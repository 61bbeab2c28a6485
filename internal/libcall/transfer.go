package libcall

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/intrinsic"
)

// foldTransfer folds the functions that copy, fill and allocate.
func (c *call) foldTransfer() ir.Value {
	name := c.name
	if checked, ok := strings.CutSuffix(name, "_chk"); ok {
		if name = strings.TrimPrefix(checked, "__"); !c.passesCheck(name) {
			return ir.NoValue
		}
	}
	switch args := c.args; name {
	case "memcpy", "memmove":
		return c.transfer(ir.IntrinsicID(name), args[0], args[1], args[2], args[0])
	case "memset":
		if c.fire() {
			intrinsic.EmitTransfer(&c.Builder, ir.Memset, args[0], c.Cast(ir.OpTrunc, args[1], ir.I8), args[2], 0, 0)
			return args[0]
		}
	case "mempcpy":
		if c.transfer(ir.Memcpy, args[0], args[1], args[2], c.v) != ir.NoValue {
			return c.PtrAdd(args[0], args[2])
		}
	case "bcopy":
		return c.transfer(ir.Memmove, args[1], args[0], args[2], c.ended())
	case "bzero":
		return c.transfer(ir.Memset, args[0], c.Zero(ir.I8), args[1], c.ended())
	case "strcpy", "stpcpy", "strncpy", "stpncpy", "strcat", "strncat":
		if result := c.copyString(name); result != ir.NoValue || name == c.name {
			return result
		}
		return c.redirect(name, args[:len(args)-1]...)
	case "free":
		if c.IsZero(args[0]) {
			return c.gives(c.ended())
		}
	case "realloc":
		if c.IsZero(args[0]) {
			return c.redirect("malloc", args[1])
		}
	}
	return ir.NoValue
}

// passesCheck reports whether the check that _FORTIFY_SOURCE has added to a function cannot fail. If that
// is not known, it stays.
func (c *call) passesCheck(name string) bool {
	last := len(c.args) - 1
	room, isFixed := c.ConstBits(c.args[last])
	switch {
	case isFixed && room == c.Type(c.args[last]).Mask():
		return true
	case name == "strcat" || name == "strncat":
		return false
	case name == "strcpy" || name == "stpcpy":
		text, isKnown := c.text(1)
		return isFixed && isKnown && uint64(len(text)) < room
	}
	length, isKnown := c.ConstBits(c.args[2])
	return c.args[2] == c.args[last] || isFixed && isKnown && length <= room
}

// transfer emits an intrinsic, and returns result.
func (c *call) transfer(id ir.IntrinsicID, target, source, length, result ir.Value) ir.Value {
	if !c.fire() {
		return ir.NoValue
	}
	intrinsic.EmitTransfer(&c.Builder, id, target, source, length, 0, 0)
	return result
}

func (c *call) size(n int) ir.Value { return c.Const(c.Module.IndexType(ir.Ptr), uint64(n)) }

// copyString copies a constant string as so many bytes.
func (c *call) copyString(name string) ir.Value {
	target, isBounded := c.args[0], name == "strncpy" || name == "stpncpy" || name == "strncat"
	text, isKnown := c.text(1)
	limit := len(text) + 1
	if isBounded {
		var isFixed bool
		if limit, isFixed = c.count(2); isFixed && limit == 0 {
			return c.gives(target)
		} else if !isFixed {
			return ir.NoValue
		}
	}
	isAppending := strings.HasSuffix(name, "cat")
	switch {
	case !isKnown:
		return ir.NoValue
	case isAppending && text == "":
		return c.gives(target)
	case isAppending && (limit < len(text) || c.declared("strlen") == nil), !c.fire():
		return ir.NoValue
	case isAppending:
		target, limit = c.PtrAdd(target, c.callOf(c.declared("strlen"), target)), len(text)+1
	}
	copied := min(limit, len(text)+1)
	intrinsic.EmitTransfer(&c.Builder, ir.Memcpy, target, c.args[1], c.size(copied), 0, 0)
	if copied < limit {
		intrinsic.EmitTransfer(&c.Builder, ir.Memset, c.Offset(target, int64(copied)), c.Zero(ir.I8), c.size(limit-copied), 0, 0)
	}
	if strings.HasPrefix(name, "stp") {
		return c.Offset(target, int64(min(limit, len(text))))
	}
	return c.args[0]
}
