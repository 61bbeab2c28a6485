package loopgen

const maxDepth = 3

// loop writes a loop that tests at its top or its bottom.
func (g *generator) loop() {
	t := g.pick("i8", "i32", "i32", "i64", "i64")
	if g.usesCounters && !g.oneIn(4) {
		t = "i8"
	}
	i, step, sign := g.newVariable(t), []int{1, 1, 1, 1, 1, 2, 3, 4}[g.IntN(8)], g.pick("s", "u")
	start, end := constant(t, g.IntN(4)/3), g.bound(t)
	if g.oneIn(3) {
		end = constant(t, []int{2, 3, 4, 8, 16, 32, 37, 64}[g.IntN(8)])
	}
	if g.oneIn(5) || g.usesCounters && g.oneIn(2) {
		start = g.bound(t)
	}
	pred, flags := g.pick(sign+"lt", sign+"lt", sign+"lt", sign+"le", "ne"), g.pick("", " n"+sign+"w", " n"+sign+"w")
	if g.oneIn(4) {
		start, end, step, pred, flags = end, start, -step, g.pick(sign+"gt", "sge", "ne"), g.pick("", " nsw")
	}
	top, body, exit := g.name("top"), g.name("body"), g.name("exit")
	test := func() value { return g.compare("icmp "+pred, g.load(i), end) }
	if g.oneIn(6) { // on a later value
		ahead := step + g.IntN(3) - 1
		test = func() value { return g.compare("icmp "+pred, g.op("add"+flags, g.load(i), constant(t, ahead)), end) }
	}
	g.store(i, start)
	testsFirst := !g.oneIn(5)
	g.line("br label %%%s", top)
	g.label(top)
	if testsFirst {
		g.line("br %s, label %%%s, label %%%s", test(), body, exit)
		g.label(body)
	}
	g.counters, g.exits = append(g.counters, i), append(g.exits, exit)
	for range 1 + g.IntN(2)*g.IntN(3) {
		g.statement()
	}
	g.counters, g.exits = g.counters[:len(g.counters)-1], g.exits[:len(g.exits)-1]
	g.store(i, g.op("add"+flags, g.load(i), constant(t, step)))
	hints := g.pick("", "", "", "", ", !llvm.loop !0", ", !llvm.loop !0", ", !llvm.loop !2", ", !llvm.loop !4", ", !llvm.loop !6")
	if testsFirst {
		g.line("br label %%%s%s", top, hints)
	} else {
		g.line("br %s, label %%%s, label %%%s%s", test(), top, exit, hints)
	}
	g.label(exit)
	if g.oneIn(4) {
		g.store(g.result(t), g.load(i))
	}
}

func (g *generator) statement() {
	kinds := []func(){
		g.choice, g.leave, g.tally, g.tally, g.tally, g.checkedSum, g.secondCounter, g.nested, g.effect,
		g.assign, g.assign, g.assign, g.assign, g.reduce, g.reduce, g.reduce, g.choice, g.carry, g.update, g.sweep, g.record, g.lanes, g.bump,
		g.recur, g.keepBest, g.startLate,
	}
	if g.usesCounters {
		kinds = kinds[:10]
	} else if !g.oneIn(3) {
		kinds = kinds[9:]
	}
	kinds[g.IntN(len(kinds))]()
}

// bits writes a loop that takes a word apart.
func (g *generator) bits() {
	word, count := g.newVariable(g.pick("i8", "i32", "i64")), g.result("i32")
	top, body, exit := g.name("top"), g.name("body"), g.name("exit")
	g.store(word, g.expression(word.t, 0))
	g.line("br label %%%s", top)
	g.label(top)
	x := g.load(word)
	g.line("br %s, label %%%s, label %%%s", g.compare("icmp ne", x, constant(x.t, 0)), body, exit)
	g.label(body)
	if g.oneIn(3) {
		g.store(word, g.op("and", g.op("add", x, constant(x.t, -1)), x))
	} else {
		g.store(word, g.op(g.pick("lshr", "shl"), x, constant(x.t, 1)))
	}
	g.store(count, g.op("add", g.load(count), constant("i32", 1)))
	g.line("br label %%%s", top)
	g.label(exit)
}

func (g *generator) nested() {
	if g.oneIn(4) {
		g.bits()
		return
	}
	if len(g.counters) < maxDepth && g.oneIn(5) {
		g.inclusive()
	} else if len(g.counters) < maxDepth {
		g.loop()
	}
}

// inclusive writes a loop that stops short of stepping past its end, and sets a flag instead.
func (g *generator) inclusive() {
	i, done, top, exit := g.newVariable("i8"), g.newVariable("i8"), g.name("top"), g.name("exit")
	end := g.bound("i8")
	g.store(i, constant("i8", g.IntN(3)))
	g.store(done, constant("i8", 2*g.IntN(2)))
	g.line("br label %%%s", top)
	g.label(top)
	below := g.compare("icmp "+g.pick("ult", "slt"), g.load(i), end)
	g.counters, g.exits = append(g.counters, i), append(g.exits, exit)
	g.statement()
	g.counters, g.exits = g.counters[:len(g.counters)-1], g.exits[:len(g.exits)-1]
	g.store(done, g.define("i8", "select %s, %s, i8 1", below, g.load(done)))
	g.store(i, g.op("add", g.load(i), g.define("i8", "zext %s to i8", below)))
	g.line("br %s, label %%%s, label %%%s", g.define("i1", "trunc %s to i1", g.load(done)), exit, top)
	g.label(exit)
	g.store(g.result("i8"), g.op("add", g.load(i), g.load(done)))
}

// recur computes an element from those that earlier trips have stored.
func (g *generator) recur() {
	array, t, index := g.pick(arrays...), g.pick("i8", "i32"), g.counterAs("i64")
	sum := g.expression(t, 0)
	for range 1 + g.IntN(3) {
		sum = g.op("add", sum, g.load(g.elementAt(array, t, g.op("add", index, constant("i64", g.IntN(4))))))
	}
	g.store(g.elementAt(array, t, g.op("add", index, constant("i64", 3*g.IntN(2)))), sum)
}

// keepBest points to the greatest element so far.
func (g *generator) keepBest() {
	best, array := g.newVariable("ptr"), g.pick(arrays...)
	g.entry.WriteString("  store ptr " + array + ", ptr " + best.slot + "\n")
	at, old := g.elementAt(array, "i32", g.counterAs("i64")), g.load(best)
	most := g.load(variable{"i32", old.name})
	g.store(best, g.define("ptr", "select %s, ptr %s, %s", g.compare("icmp slt", most, g.load(at)), at.slot, old))
	g.store(g.result("i32"), most)
}

func (g *generator) effect() { g.line("call void @effect(%s)", g.counterAs("i64")) }

func (g *generator) assign() {
	to := g.element()
	g.store(to, g.expression(to.t, g.IntN(4)))
}

func (g *generator) choice() {
	arms, join := []string{g.name("then"), g.name("else")}, g.name("join")
	if g.oneIn(4) {
		x := g.op("and", g.expression("i16", g.IntN(2)), constant("i16", 0x103))
		arms = append(arms, g.name("case"))
		g.line("switch %s, label %%%s [i16 1, label %%%s i16 2, label %%%s i16 257, label %%%s]", x, arms[0], arms[1], arms[2], g.pick(arms...))
	} else {
		g.line("br %s, label %%%s, label %%%s", g.condition(g.IntN(2)), arms[0], arms[1])
	}
	chosen := g.newVariable(g.elementType())
	for _, arm := range arms {
		g.label(arm)
		if g.oneIn(2) {
			g.statement()
		}
		g.store(chosen, g.expression(chosen.t, g.IntN(2)))
		g.line("br label %%%s", join)
	}
	g.label(join)
	if !g.usesCounters && g.oneIn(2) {
		to := g.element()
		g.store(to, g.convert(g.load(chosen), to.t))
	}
}

// leave writes a break, or a check that traps.
func (g *generator) leave() {
	condition := g.counterCondition
	if g.oneIn(4) {
		condition = func() value { return g.condition(0) }
	} else if g.oneIn(2) {
		condition = func() value { x := g.affine(g.counter()); return g.compare("icmp uge", x, g.argument(x.t)) }
	}
	g.leaveIf(condition(), g.pick("trap", g.exits[g.IntN(len(g.exits))], g.exits[len(g.exits)-1]))
}

func (g *generator) leaveIf(condition value, target string) {
	next := g.name("next")
	g.line("br %s, label %%%s, label %%%s", condition, target, next)
	g.label(next)
}

// tally records what ranges may decide.
func (g *generator) tally() {
	v, x := g.result("i32"), g.affine(g.counter())
	switch g.IntN(6) {
	case 0:
		x = g.op(g.pick("sdiv", "srem", "urem"), x, constant(x.t, 3+g.IntN(40)))
	case 1:
		x = g.call(g.pick("smin", "smax", "umin", "umax"), x, g.bound(x.t))
	case 2:
		x = g.convert(x, "i64")
	default:
		x = g.counterCondition()
	}
	g.store(v, g.op("add", g.op("mul", g.load(v), constant("i32", 3)), g.convert(x, "i32")))
}

func (g *generator) checkedSum() {
	x := g.counter()
	pair := g.define("{"+x.t+", i1}", "call {%s, i1} @llvm.%s%s.with.overflow(%s, %s)", x.t, g.pick("s", "u"), g.pick("add", "sub", "mul"), x, constant(x.t, 1+g.IntN(3)))
	g.leaveIf(g.define("i1", "extractvalue %s, 1", pair), "trap")
	g.store(g.result(x.t), g.define(x.t, "extractvalue %s, 0", pair))
}

func (g *generator) secondCounter() {
	v := g.result(g.pick("i8", "i32", "i64"))
	if g.oneIn(2) { // in step with the loop's own, if that starts from 0
		g.entry.WriteString("  store " + v.t + " 0, ptr " + v.slot + "\n")
	}
	step := []func() value{
		func() value { return constant(v.t, 1) }, func() value { return g.argument(v.t) }, func() value { return g.counterAs(v.t) },
	}[g.IntN(2)*g.IntN(3)]()
	g.counters = append(g.counters, v)
	if g.oneIn(2) {
		g.statement()
	}
	g.counters = g.counters[:len(g.counters)-1]
	g.store(v, g.op("add"+g.flags(), g.load(v), step))
}

// bump writes through a pointer that moves on.
func (g *generator) bump() {
	p, array := g.newVariable("ptr"), arrays[g.IntN(len(arrays))]
	g.entry.WriteString("  store ptr " + array + ", ptr " + p.slot + "\n")
	at := variable{g.elements[array], g.load(p).name}
	if g.oneIn(4) {
		end := g.define("ptr", "getelementptr inbounds %s, ptr %s, i64 %%m", at.t, array)
		g.leaveIf(g.compare("icmp "+g.pick("eq", "uge"), g.load(p), end), g.exits[len(g.exits)-1])
	}
	g.store(at, g.expression(at.t, g.IntN(2)))
	g.store(p, g.define("ptr", "getelementptr inbounds %s, ptr %s, i64 %s", at.t, at.slot, g.pick("1", "1", "-1", "2")))
}

func (g *generator) reduce() {
	v := g.result(g.elementType())
	g.accumulate(v, g.pick("add", "add", "add", "sub", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"))
}

func (g *generator) accumulate(v variable, op string) {
	for range 1 + g.IntN(4)/3 {
		var next value
		switch old := g.load(v); {
		case isFloat(v.t): // of numbers so small that any order gives the same
			x := g.convert(g.expression("i8", g.IntN(2)), v.t)
			next = g.op(g.pick("fadd", "fsub")+" reassoc", old, x)
			if op[1:] == "min" {
				next = g.define(v.t, "select nnan nsz %s, %s, %s", g.compare("fcmp olt", old, x), old, x)
			}
		case op == "sub" && g.oneIn(2):
			next = g.define(v.t, "select %s, %s, %s", g.condition(0), g.argument(v.t), old)
		case len(op) > 3:
			next = g.call(op, old, g.expression(v.t, g.IntN(3)))
		default:
			next = g.op(op, old, g.expression(v.t, g.IntN(3)))
		}
		if g.oneIn(5) {
			next = g.define(v.t, "select %s, %s, %s", g.condition(0), next, g.load(v))
		}
		g.store(v, next)
		if g.oneIn(6) {
			g.store(g.elementAt(g.pick(arrays...), v.t, constant("i64", g.IntN(4))), next)
		}
	}
}

// carry uses a value of the trip before.
func (g *generator) carry() {
	to := g.element()
	previous := g.result(to.t)
	old, now := g.load(previous), g.expression(to.t, g.IntN(2))
	g.store(previous, now)
	if !isFloat(to.t) {
		old = g.op("sub", old, []value{now, constant(to.t, 1)}[g.IntN(2)])
	}
	g.store(to, old)
}

// startLate uses a value of the trip before, in a variable that has none until the first trip gives it one.
func (g *generator) startLate() {
	previous, isSet := g.newVariable("i32"), g.result("i8")
	g.entry.WriteString("  store i8 0, ptr " + isSet.slot + "\n")
	first, join, now := g.name("first"), g.name("join"), g.define("i32", "freeze %s", g.expression("i32", 0))
	g.line("br %s, label %%%s, label %%%s", g.compare("icmp eq", g.load(isSet), constant("i8", 0)), first, join)
	g.label(first)
	g.store(previous, now)
	g.store(isSet, constant("i8", 1))
	g.line("br label %%%s", join)
	g.label(join)
	sum := g.result("i32")
	g.store(sum, g.op("add", g.load(sum), g.load(previous)))
	g.store(previous, now)
}

// update accumulates in memory.
func (g *generator) update() {
	array := arrays[g.IntN(len(arrays))]
	g.accumulate(g.elementAt(array, g.pick("i32", "i64"), constant("i64", g.IntN(4))), "add")
}

// sweep writes what may be a memset or memcpy.
func (g *generator) sweep() {
	t, fields := g.elementType(), 1+g.IntN(4)/3
	to, from, offset := g.pick(arrays...), g.pick(arrays...), g.IntN(5)-2
	fill := []value{constant(t, 0), constant(t, -1), {}, {}}[g.IntN(4)]
	for field := range fields {
		index := g.op("add", g.op("mul", g.convert(g.load(g.counters[len(g.counters)-1]), "i64"), constant("i64", fields)), constant("i64", field))
		x := fill
		if x.t == "" {
			x = g.load(g.elementAt(from, t, g.op("add", index, constant("i64", offset))))
		}
		g.store(g.elementAt(to, t, index), x)
	}
}

// record reads or writes the fields of an array's element.
func (g *generator) record() {
	fields, to, from := 2+g.IntN(3), g.pick(arrays...), g.pick(arrays...)
	first := g.op("mul", g.counterAs("i64"), constant("i64", fields))
	field := func(array string, i int) variable {
		return g.elementAt(array, g.elements[array], g.op("add", first, constant("i64", i)))
	}
	for _, i := range g.Perm(fields)[g.IntN(4)/3:] {
		g.store(field(to, i), g.convert(g.load(field(from, g.IntN(fields+1))), g.elements[to]))
	}
}

// lanes repeats one statement for neighbouring elements, with a little variety.
func (g *generator) lanes() {
	count, noise := []int{2, 2, 3, 4, 4, 8}[g.IntN(6)], g.Uint64()
	order, sum, kind := g.Perm(count), g.result(g.elementType()), g.IntN(4)
	again := *g.source
	for lane := range count {
		*g.source, g.lane = again, lane
		if noise%5 == 0 {
			g.lane = order[lane]
		} else if noise%32 == uint64(lane) {
			g.Uint64()
		}
		switch kind {
		case 0:
			g.accumulate(sum, "add")
		case 1:
			v := g.result("double")
			g.store(v, g.op(g.pick("fadd", "fsub"), g.op("fmul", g.load(v), constant("double", 2)), g.expression("double", g.IntN(2))))
		default:
			to := g.element()
			x := g.expression(to.t, g.IntN(3))
			if !isFloat(to.t) && noise%3 == 0 {
				x = g.op([]string{"add", "sub"}[noise>>8>>lane&1], x, g.convert(g.load(sum), to.t))
			}
			g.store(to, x)
			if noise>>16>>lane&7 == 0 {
				g.store(sum, g.convert(x, sum.t))
			}
		}
	}
	g.lane = 0
}
