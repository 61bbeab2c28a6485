package loopgen

import (
	"fmt"
	"strconv"
)

var arrays = []string{"%a", "%b", "%c"}

func isFloat(t string) bool { return t[0] != 'i' }

func bitsOf(t string) int {
	bits, _ := strconv.Atoi(t[1:])
	return bits
}

func constant(t string, n int) value {
	if isFloat(t) {
		return value{t, fmt.Sprintf("%d.0", n)}
	}
	return value{t, fmt.Sprint(int64(n) << (64 - bitsOf(t)) >> (64 - bitsOf(t)))}
}

func (g *generator) elementType() string {
	return g.pick("i8", "i8", "i16", "i32", "i32", "i64", "float", "double")
}

// convert never gives poison, nor a float that is not a whole number.
func (g *generator) convert(x value, t string) value {
	switch {
	case x.t == t:
		return x
	case isFloat(x.t):
		return g.convert(g.define("i32", "call i32 @llvm.fptosi.sat(%s)", x), t)
	case isFloat(t):
		return g.define(t, "%s %s to %s", g.pick("sitofp", "uitofp"), x, t)
	case bitsOf(t) < bitsOf(x.t):
		return g.define(t, "trunc %s to %s", x, t)
	}
	return g.define(t, "%s %s to %s", g.pick("sext", "zext"), x, t)
}

// argument returns something that no loop changes.
func (g *generator) argument(t string) value {
	if g.usesCounters || g.oneIn(4) {
		return g.convert(value{"i8", g.pick("%x", "%y")}, t)
	}
	return g.convert(value{"i64", g.pick("%n", "%n", "%m")}, t)
}

// counter returns one of the counters, most often the innermost.
func (g *generator) counter() value {
	switch {
	case len(g.counters) == 0:
		return value{"i64", "%m"}
	case g.oneIn(6):
		return g.load(g.counters[g.IntN(len(g.counters))])
	}
	return g.load(g.counters[len(g.counters)-1])
}

func (g *generator) flags() string { return g.pick("", "", " nsw", " nsw", " nuw") }

// affine returns a linear function of a counter.
func (g *generator) affine(x value) value {
	switch g.IntN(14) {
	case 0:
		return g.op("sub"+g.pick("", " nsw"), g.argument(x.t), x)
	case 1, 2:
		return g.op("add"+g.pick("", " nsw"), x, constant(x.t, g.IntN(13)-6))
	case 3:
		return g.op("add"+g.flags(), x, g.argument(x.t))
	case 4:
		return g.affine(g.op("mul"+g.flags(), x, constant(x.t, 2+g.IntN(3))))
	case 5:
		return g.op("add"+g.flags(), g.op("mul"+g.flags(), g.counterAs(x.t), constant(x.t, g.IntN(3))), x)
	case 6:
		if g.oneIn(2) {
			return g.op("mul"+g.flags(), x, g.op("and", g.argument(x.t), constant(x.t, 3)))
		}
	}
	return x
}

func (g *generator) counterAs(t string) value { return g.convert(g.counter(), t) }

// element returns an element of an array, which the counters choose.
func (g *generator) element() variable {
	array := arrays[g.IntN(len(arrays))]
	t := g.elements[array]
	index := g.affine(g.counter())
	switch g.IntN(24) {
	case 0:
		t = g.elementType()
	case 1:
		array, t = "getelementptr (i32, ptr @g, i64 512)", "i32"
	case 2:
		index = g.convert(g.expression("i8", 1), "i64")
	case 3:
		index = constant("i64", g.IntN(8))
	}
	return g.elementAt(array, t, index)
}

func (g *generator) elementAt(array, t string, index value) variable {
	if !g.oneIn(8) {
		index = g.convert(index, "i64")
	}
	address := g.define("ptr", "getelementptr %s %s, ptr %s, %s", g.pick("inbounds", ""), t, array, index)
	return variable{t, g.define("ptr", "getelementptr %s, %s, i64 %d", t, address, g.lane).name}
}

func (g *generator) condition(depth int) value {
	switch t := g.elementType(); {
	case g.oneIn(6):
		return value{"i1", "%flag"}
	case g.oneIn(8):
		return g.op(g.pick("and", "or"), g.condition(depth), g.condition(depth))
	case g.oneIn(12):
		x, test := g.counter(), g.predicate()
		return g.op(g.pick("and", "or"), g.compare(test, x, g.bound(x.t)), g.compare(test, x, g.bound(x.t)))
	case g.usesCounters || g.oneIn(3):
		return g.counterCondition()
	case isFloat(t):
		return g.compare("fcmp "+g.pick("olt", "uge"), g.expression(t, depth), g.expression(t, 0))
	default:
		return g.compare(g.predicate(), g.expression(t, depth), g.expression(t, 0))
	}
}

func (g *generator) predicate() string {
	return "icmp " + g.pick("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
}

func (g *generator) counterCondition() value {
	x := g.affine(g.counter())
	if g.oneIn(4) {
		x = g.affine(g.convert(x, g.pick("i8", "i16", "i64")))
	}
	return g.compare(g.predicate(), x, g.bound(x.t))
}

// bound returns what a counter may be compared with.
func (g *generator) bound(t string) value {
	switch g.IntN(12) {
	case 0, 1:
		return constant(t, g.IntN(3)*g.IntN(50))
	case 2:
		return g.affine(g.argument(t))
	case 3:
		return g.call(g.pick("smin", "umin", "smax", "umax", "usub.sat"), g.argument(t), g.bound(t))
	case 4:
		return g.op(g.pick("lshr", "ashr", "udiv", "urem", "and", "or"), g.argument(t), constant(t, 1+g.IntN(3)))
	case 5:
		return g.counterAs(t)
	}
	return g.argument(t)
}

func (g *generator) expression(t string, depth int) value {
	if depth == 0 {
		switch g.IntN(10) {
		case 0:
			return g.counterAs(t)
		case 1:
			return g.argument(t)
		case 2:
			return constant(t, g.IntN(300)-20)
		}
		return g.convert(g.load(g.element()), t)
	}
	if g.oneIn(4) { // as C promotes
		return g.convert(g.expression(g.pick("i32", "i32", "i16", "i64"), depth), t)
	}
	x := g.expression(t, depth-1)
	switch choice := g.IntN(12); {
	case choice == 0:
		return g.define(t, "select %s, %s, %s", g.condition(0), x, g.expression(t, depth-1))
	case isFloat(t):
		return g.op(g.pick("fadd", "fsub", "fmul"), x, g.expression(t, g.IntN(depth)))
	case choice <= 2:
		return g.op(g.pick("shl", "lshr", "ashr"), x, constant(t, g.IntN(min(bitsOf(t), 18))))
	case choice == 3:
		return g.call(g.pick("smin", "smax", "umin", "umax", "uadd.sat", "usub.sat"), x, g.expression(t, g.IntN(depth)))
	case choice == 4:
		return g.op(g.pick("and", "and", "udiv", "urem", "sdiv", "srem"), x, constant(t, 3+g.IntN(100)))
	case choice == 5:
		return g.call("abs", g.op("sub", x, g.expression(t, 0)), value{"i1", "false"})
	case choice == 6:
		return g.op("add", x, g.convert(g.condition(0), t))
	}
	return g.op(g.pick("add", "add", "sub", "mul", "and", "or", "xor"), x, g.expression(t, g.IntN(depth)))
}
