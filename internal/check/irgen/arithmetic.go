package irgen

import (
	"math"
	"strconv"

	"github.com/gollc/gollc/internal/ir"
)

// expression computes a value of about the given type.
func (g *generator) expression(t ir.Type) *value {
	switch kind := g.random.IntN(20); {
	case kind < 2 || t.IsPtr():
		return g.selection(g.condition(t), g.operand(t), g.operandOrConstant(t))
	case t.IsComposite():
		return g.aggregate(t)
	case kind < 5:
		return g.conversion(t)
	case kind < 10 && t.IsVector():
		return g.laneOperation(t)
	case t.IsFloat():
		return g.floatOperation(t)
	}
	return g.intOperation(t)
}

// condition returns an i1, or perhaps a mask for a vector type.
func (g *generator) condition(t ir.Type) *value {
	if !t.IsVector() || g.oneIn(5) {
		t = g.numberType().Elem()
	} else if g.oneIn(4) {
		t = t.WithElem(g.numberType().Elem())
		if isLong(t.Elem()) || t.TotalBits() > maxVectorBits {
			t = t.WithElem(ir.I8)
		}
	}
	switch g.random.IntN(8) {
	case 0:
		return g.operand(t.WithElem(ir.I1))
	case 1:
		return g.binary(choose(g, "and", "or", "xor"), g.comparison(t), g.comparison(t))
	}
	return g.comparison(t)
}

func (g *generator) comparison(t ir.Type) *value {
	op := "icmp " + choose(g, "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
	if t.IsFloat() {
		op = "fcmp " + ir.Pred(g.random.IntN(int(ir.FTrue)+1)).String()
	}
	return g.compare(op, g.operand(t), g.operandOrConstant(t))
}

func (g *generator) intOperation(t ir.Type) *value {
	x := g.operand(t)
	switch g.random.IntN(24) {
	case 0, 1, 2, 3:
		return g.binary(choose(g, "shl", "lshr", "ashr"), x, g.shiftCount(t))
	case 4, 5:
		return g.division(x)
	case 6:
		return g.apply(choose(g, "smin", "smax", "umin", "umax"), x, g.operandOrConstant(t))
	case 7:
		return g.apply(choose(g, "sadd", "uadd", "ssub", "usub")+".sat", x, g.operandOrConstant(t))
	case 8:
		return g.apply(choose(g, "fshl", "fshr"), x, choose(g, x, g.operand(t)), g.operandOrConstant(t))
	case 9:
		return g.bitOperation(x)
	case 10:
		name := choose(g, "sadd", "uadd", "ssub", "usub", "smul", "umul") + ".with.overflow"
		pair := g.intrinsic(g.types.Struct(t, t.WithElem(ir.I1)), name, []ir.Type{t}, x, g.operandOrConstant(t))
		g.offer(g.emit(t.WithElem(ir.I1), "extractvalue %s, 1", pair))
		return g.emit(t, "extractvalue %s, 0", pair)
	case 11:
		return g.promised(x)
	case 12:
		return g.resize(choose(g, "zext", "sext"), g.comparison(t), t)
	case 13:
		return g.binary("sub", g.constant(t), x)
	case 14:
		return g.widened(x)
	}
	return g.binary(choose(g, "add", "add", "sub", "mul", "and", "and", "or", "xor"), x, g.operandOrConstant(t))
}

func (g *generator) shiftCount(t ir.Type) *value {
	if g.oneIn(3) {
		return g.below(t, t.Bits())
	}
	return g.varied(t, func(int) string { return strconv.Itoa(g.random.IntN(t.Bits())) })
}

func (g *generator) division(x *value) *value {
	t, op := x.t, choose(g, "udiv", "urem", "sdiv", "srem")
	if t.Bits() == 1 {
		return g.binary("udiv", x, g.integer(t, 1))
	}
	if g.oneIn(2) {
		y := g.operand(t)
		isRisky := g.compare("icmp ult", g.binary("add", y, g.integer(t, 1)), g.integer(t, 2))
		return g.binary(op, x, g.selection(isRisky, g.integer(t, 1), y))
	}
	return g.binary(op, x, g.varied(t, func(int) string {
		if y := g.interestingInt(t.Bits()); !y.IsZero() && !y.IsAllOnes() {
			return y.String()
		}
		return "1"
	}))
}

func (g *generator) bitOperation(x *value) *value {
	t := x.t
	switch name := choose(g, "abs", "ctlz", "cttz", "ctpop", "bitreverse", "bswap", "scmp", "ucmp", "sshl.sat", "ushl.sat", "freeze"); {
	case name == "abs" || name == "ctlz" || name == "cttz":
		return g.apply(name, x, g.integer(ir.I1, 0))
	case name == "sshl.sat" || name == "ushl.sat":
		return g.apply(name, x, g.shiftCount(t))
	case name == "scmp" || name == "ucmp":
		result := t.WithElem(choose(g, ir.I8, ir.I32))
		return g.resize("sext", g.intrinsic(result, name, []ir.Type{result, t}, x, g.operandOrConstant(t)), t)
	case name == "freeze" || name == "bswap" && t.Bits()%16 != 0:
		return g.emit(t, "freeze %s", x)
	default:
		return g.apply(name, x)
	}
}

// promised returns an operation with a flag that its operands make true.
func (g *generator) promised(x *value) *value {
	t := x.t
	if t.Bits() < 4 {
		return x
	}
	one, count := g.integer(t, 1), g.integer(t, 1+g.random.IntN(t.Bits()-1))
	switch g.random.IntN(6) {
	case 0:
		return g.binary(choose(g, "add nsw", "sub nsw"), g.binary("ashr", x, count), g.binary("ashr", g.operandOrConstant(t), one))
	case 1:
		return g.binary("add nuw", g.binary("lshr", x, count), g.binary("lshr", g.operandOrConstant(t), one))
	case 2:
		return g.binary("or disjoint", g.binary("shl", x, count), g.binary("and", g.operandOrConstant(t), one))
	case 3:
		return g.binary("shl nuw", g.binary("lshr", x, count), one)
	case 4:
		return g.binary(choose(g, "lshr exact", "ashr exact"), g.binary("shl", x, count), one)
	}
	divisor := g.integer(t, choose(g, 2, 3, 4, 6, -4, -5))
	return g.binary("sdiv exact", g.binary("mul nsw", g.binary("ashr", x, g.integer(t, 3)), divisor), divisor)
}

// widened computes at twice the width, as the idioms for averages and high products do.
func (g *generator) widened(x *value) *value {
	t := x.t
	wide, extension := t.WithElem(ir.Int(max(2*t.Bits(), 8))), choose(g, "zext", "sext")
	if wide.Bits() > 64 && !g.has(OddIntegers) || wide.TotalBits() > maxVectorBits {
		return x
	}
	result := g.binary(choose(g, "mul", "mul", "add", "sub"), g.cast(extension, x, wide), g.cast(extension, g.operandOrConstant(t), wide))
	return g.cast("trunc", g.binary("lshr", result, g.integer(wide, choose(g, 1, t.Bits()))), t)
}

func (g *generator) floatOperation(t ir.Type) *value {
	x := g.operand(t)
	switch kind := g.random.IntN(16); {
	case kind == 0:
		return g.emit(t, "fneg %s", x)
	case kind == 1:
		return g.apply("fabs", x)
	case kind == 2:
		return g.apply("copysign", x, g.storable(g.operandOrConstant(t)))
	case isLong(t):
	case kind == 3:
		return g.apply(choose(g, "sqrt", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"), x)
	case kind == 4:
		// Adding zero leaves neither a signalling NaN nor -0, for which there would be two answers.
		zero := g.floatSplat(t, 0)
		return g.apply(choose(g, "minnum", "maxnum"), g.binary("fadd", g.storable(x), zero), g.binary("fadd", g.storable(g.operand(t)), zero))
	case kind == 5:
		return g.apply(choose(g, "minimum", "maximum"), x, g.operandOrConstant(t))
	case kind == 6 && t.Elem() != ir.Half:
		return g.apply("fma", x, g.operandOrConstant(t), g.operand(t))
	case kind == 7 && g.has(FloatRemainders):
		return g.binary("frem", x, g.operandOrConstant(t))
	case kind == 8:
		y := g.operand(t)
		return g.selection(g.compare(choose(g, "fcmp olt", "fcmp ogt", "fcmp ule", "fcmp oge"), x, y), x, y)
	}
	return g.binary(choose(g, "fadd", "fsub", "fmul", "fdiv"), x, g.operandOrConstant(t))
}

// conversion computes a value of type t from one of another type.
func (g *generator) conversion(t ir.Type) *value {
	from := g.numberType()
	if from.TotalBits() == t.TotalBits() && from != t && t != ir.FP80 && from != ir.FP80 && g.oneIn(2) {
		x := g.operand(from)
		if from.IsFloat() {
			x = g.storable(x)
		}
		return g.cast("bitcast", x, t)
	}
	if from = t.WithElem(from.Elem()); from == t || t.IsVector() && isLong(from.Elem()) || from.TotalBits() > maxVectorBits {
		from = t.WithElem(choose(g, ir.I8, ir.I16, ir.I32, ir.I64, ir.Float, ir.Double))
	}
	if isLong(from) && t.IsFloat() && (isLong(t) || t == ir.Half) || isLong(t) && from == ir.Half {
		from = ir.Double
	}
	switch x := g.operand(from); {
	case from == t:
		return x
	case from.IsInt() && t.IsInt():
		return g.resize(choose(g, "zext", "sext"), x, t)
	case from.IsInt():
		return g.cast(choose(g, "sitofp", "uitofp"), x, t)
	case t.IsInt():
		return g.floatToInt(x, t)
	case from.Bits() < t.Bits():
		return g.cast("fpext", x, t)
	default:
		return g.cast("fptrunc", x, t)
	}
}

func (g *generator) floatToInt(x *value, t ir.Type) *value {
	op := choose(g, "fptosi", "fptoui")
	if g.oneIn(3) && t.Bits() <= 128 {
		return g.intrinsic(t, op+".sat", []ir.Type{t, x.t}, x)
	}
	magnitude, limit := g.apply("fabs", x), math.Ldexp(1, t.Bits()-1)
	if op == "fptoui" {
		x, limit = magnitude, 2*limit
	}
	fits := g.compare("fcmp olt", magnitude, g.floatSplat(x.t, limit))
	return g.cast(op, g.selection(fits, x, g.floatSplat(x.t, 0.5)), t)
}

func (g *generator) laneOperation(t ir.Type) *value {
	x, lanes := g.operand(t), t.Lanes()
	index := g.integer(ir.I32, g.random.IntN(lanes))
	if g.oneIn(4) {
		index = g.below(g.palette[0], lanes)
	}
	switch kind := g.random.IntN(10); {
	case kind == 0:
		return g.emit(t.Elem(), "extractelement %s, %s", x, index)
	case kind == 1:
		return g.emit(t, "insertelement %s, %s, %s", x, g.operandOrConstant(t.Elem()), index)
	case kind == 2 && t.IsInt():
		return g.intrinsic(t.Elem(), "vector.reduce."+choose(g, "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"), []ir.Type{t}, x)
	case kind == 2:
		return g.intrinsic(t.Elem(), "vector.reduce."+choose(g, "fadd", "fmul"), []ir.Type{t}, g.operand(t.Elem()), x)
	case kind == 3:
		return g.cast("bitcast", g.comparison(t), ir.Int(lanes))
	case kind == 4:
		first := g.emit(t, "insertelement %s poison, %s, i64 0", t, g.operand(t.Elem()))
		return g.emit(t, "shufflevector %s, %s poison, %s zeroinitializer", first, t, t.WithElem(ir.I32))
	case kind == 5:
		narrow := g.shuffle(x, g.operand(t), choose(g, max(lanes/2, 2), 2*lanes))
		return g.shuffle(narrow, narrow, lanes)
	}
	return g.shuffle(x, g.operandOrConstant(t), lanes)
}

func (g *generator) shuffle(x, y *value, lanes int) *value {
	n, k := x.t.Lanes(), g.random.IntN(x.t.Lanes())
	pattern := choose(g,
		func(int) int { return g.random.IntN(2 * n) },
		func(int) int { return g.random.IntN(n) },
		func(int) int { return k },
		func(i int) int { return i },
		func(i int) int { return i + k },
		func(i int) int { return i ^ k },
		func(i int) int { return 2*n - 1 - i%(2*n) },
		func(i int) int { return 2*i + k%2 },
		func(i int) int { return i/2 + i%2*n + k%2*n/2 },
		func(i int) int { return i + g.random.IntN(2)*n },
	)
	mask := g.constantOf(ir.Vector(lanes, ir.I32), func(i int) string { return strconv.Itoa(pattern(i) % (2 * n)) })
	return g.emit(ir.Vector(lanes, x.t.Elem()), "shufflevector %s, %s, %s", x, y, mask)
}

func (g *generator) aggregate(t ir.Type) *value {
	x, c := g.operand(t), g.types.Get(t)
	i := g.random.Uint64N(c.Count())
	if g.oneIn(2) {
		return g.emit(c.Member(i), "extractvalue %s, %d", x, i)
	}
	return g.emit(t, "insertvalue %s, %s, %d", x, g.operandOrConstant(c.Member(i)), i)
}
