package irgen

import (
	"fmt"
	"strings"
)

// Limits that keep a program about records quick to interpret.
const (
	maxNesting  = 4
	maxRoutines = 6
	maxCost     = 150
)

// statements writes a scope with up to so many statements.
func (w *writer) statements(most int) {
	records, conditions := len(w.records), len(w.conditions)
	w.depth++
	for range 1 + w.random.IntN(most) {
		w.optional(w.statement)
	}
	w.depth--
	w.records, w.conditions = w.records[:records], w.conditions[:conditions]
}

func (w *writer) statement() {
	w.cost += w.repeats
	kinds := []func(){w.assign, w.assign, w.store, w.store, w.store, w.transfer, w.point, w.report, w.lookUp, w.alikeArms}
	if w.depth < maxNesting && w.cost < maxCost {
		kinds = append(kinds, w.ifElse, w.ifElse, w.ifElse, w.loop, w.cases, w.local, w.local, w.call, w.call, w.call, w.call, w.recurse, w.exit)
		if w.has(Exceptions) {
			kinds = append(kinds, w.try, w.throw)
		}
	}
	choose(w.generator, kinds...)()
}

func (w *writer) set(x string) { w.line("store i64 %s, ptr %s", x, choose(w.generator, w.numbers...)) }

func (w *writer) assign() { w.set(w.number(2)) }

func (w *writer) store() { w.storeInto(w.record(), w.number(1)) }

func (w *writer) storeInto(record, x string) {
	address, bytes, details := w.place(record, 0)
	if w.oneIn(8) {
		x = w.value("load i%d, ptr %s%s", 8*bytes, address, details)
	} else if bytes < 8 {
		x = w.value("trunc i64 %s to i%d", x, 8*bytes)
	}
	w.line("store i%d %s, ptr %s%s", 8*bytes, x, address, details)
}

func (w *writer) copyRecord(to, from string) {
	w.line("call void @llvm.memcpy.p0.p0.i64(ptr align 8 %s, ptr align 8 %s, i64 %d, i1 false)", to, from, recordSize)
}

func (w *writer) transfer() {
	part := func() string {
		return w.value("getelementptr inbounds i8, ptr %s, i64 %d", w.record(), 4*w.random.IntN(5))
	}
	switch length := choose(w.generator, 3, 4, 8, 12, 16, 24); w.random.IntN(4) {
	case 0:
		w.line("call void @llvm.memset.p0.i64(ptr %s, i8 %d, i64 %d, i1 false)", part(), w.random.IntN(2), length)
	case 1:
		w.line("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", part(), part(), length)
	default:
		w.copyRecord(w.record(), w.record())
	}
}

func (w *writer) initialize(record string) {
	if w.oneIn(2) {
		w.copyRecord(record, w.record())
	} else {
		w.line("call void @llvm.memset.p0.i64(ptr align 8 %s, i8 0, i64 %d, i1 false)", record, recordSize)
	}
}

func (w *writer) point() {
	w.line("store ptr %s, ptr %s", choose(w.generator, w.lasting...), choose(w.generator, w.pointers...))
}

func (w *writer) report() {
	if !w.isQuiet {
		w.line("call void @%s.report(i64 %s)", w.Name, w.number(1))
	}
}

func (w *writer) reportRecord(record string) {
	for offset := 0; offset < recordSize; offset += 8 {
		w.line("call void @%s.report(i64 %s)", w.Name, w.value("load i64, ptr %s", w.value("getelementptr inbounds i8, ptr %s, i64 %d", record, offset)))
	}
}

// branch runs one of two pieces of code.
func (w *writer) branch(condition string, then, otherwise func()) {
	labels, join := [...]string{w.fresh("then"), w.fresh("else")}, w.fresh("join")
	w.line("br i1 %s, label %%%s, label %%%s", condition, labels[0], labels[1])
	for i, arm := range [...]func(){then, otherwise} {
		conditions := len(w.conditions)
		w.label(labels[i])
		arm()
		w.line("br label %%%s", join)
		w.conditions = w.conditions[:conditions]
	}
	w.label(join)
}

func (w *writer) ifElse() {
	w.branch(w.condition(), func() { w.statements(3) }, func() {
		if w.oneIn(2) {
			w.statements(2)
		}
	})
}

// alikeArms branches to code that differs only in its middle.
func (w *writer) alikeArms() {
	condition, labels, join := w.condition(), [...]string{w.fresh("then"), w.fresh("else")}, w.fresh("join")
	w.line("br i1 %s, label %%%s, label %%%s", condition, labels[0], labels[1])
	w.again(func(second bool) {
		op, label := "add", labels[0]
		if second {
			op, label = "xor", labels[1]
		}
		w.label(label)
		x := w.value("%s i64 %s, 5", op, w.number(1))
		w.storeInto(choose(w.generator, w.records...), x)
		w.line("br label %%%s", join)
	})
	w.label(join)
}

func (w *writer) loop() {
	counter, top, body, done := w.slot("i64"), w.fresh("loop"), w.fresh("body"), w.fresh("done")
	limit := choose(w.generator, "2", "3", w.value("and i64 %s, 3", w.number(0)))
	w.line("store i64 0, ptr %s", counter)
	w.line("br label %%%s", top)
	w.label(top)
	i := w.value("load i64, ptr %s", counter)
	w.line("br i1 %s, label %%%s, label %%%s", w.value("icmp slt i64 %s, %s", i, limit), body, done)
	w.label(body)
	if w.oneIn(2) {
		w.set(i)
	}
	w.repeats *= 3
	w.statements(4)
	w.repeats /= 3
	w.line("store i64 %s, ptr %s", w.value("add nsw i64 %s, 1", i), counter)
	if w.oneIn(3) {
		w.line("br i1 %s, label %%%s, label %%%s", w.comparison(0), top, done)
	} else {
		w.line("br label %%%s", top)
	}
	w.label(done)
}

// choice runs one arm for each of some values of a number, by a switch or by a chain of comparisons.
func (w *writer) choice(arm func(i int)) {
	x, join := w.value("and i64 %s, %d", w.number(0), choose(w.generator, 3, 7)), w.fresh("join")
	labels, cases := make([]string, 3+w.random.IntN(3)), ""
	for i := range labels {
		labels[i] = w.fresh("case")
	}
	isChain, first := w.oneIn(3), w.random.IntN(2)
	for i, value := 1, first; i < len(labels); i, value = i+1, value+1+w.random.IntN(5)/4 {
		target := labels[max(i-w.random.IntN(4)/3, 1)]
		cases += fmt.Sprintf(" i64 %d, label %%%s", value, target)
		if isChain {
			next := w.fresh("next")
			w.line("br i1 %s, label %%%s, label %%%s", w.value("icmp eq i64 %s, %d", x, value), target, next)
			w.label(next)
		}
	}
	if isChain {
		w.line("br label %%%s", labels[0])
	} else {
		w.line("switch i64 %s, label %%%s [%s ]", x, labels[0], cases)
	}
	for i, label := range labels {
		w.label(label)
		arm(i)
		w.line("br label %%%s", join)
	}
	w.label(join)
}

func (w *writer) cases() { w.choice(func(int) { w.statements(2) }) }

func (w *writer) lookUp() {
	variable, step, noise := choose(w.generator, w.numbers...), w.random.IntN(3), choose(w.generator, 1, 4, 1<<40)
	w.choice(func(i int) { w.line("store i64 %d, ptr %s", i*step+w.random.IntN(noise), variable) })
}

// local runs statements with one more record, on the stack or the heap.
func (w *writer) local() {
	record, finish := "", "call void @llvm.lifetime.end.p0(ptr %s)"
	if w.has(Heap) && w.oneIn(3) {
		record, finish = w.value("call ptr @calloc(i64 1, i64 %d)", recordSize), "call void @free(ptr %s)"
	} else {
		record = w.slot(recordType)
		w.line("call void @llvm.lifetime.start.p0(ptr %s)", record)
		w.initialize(record)
	}
	w.records = append(w.records, record)
	w.statements(4)
	w.records = w.records[:len(w.records)-1]
	if w.oneIn(2) {
		w.copyRecord(w.record(), record)
	}
	w.line(finish, record)
}

// temporary returns a record that is alive until the end of a call.
func (w *writer) temporary(all *[]string) string {
	record := w.slot(recordType)
	w.line("call void @llvm.lifetime.start.p0(ptr %s)", record)
	*all = append(*all, record)
	return record
}

func (w *writer) call() {
	var r *routine
	if len(w.routines) > 0 && (w.planned >= maxRoutines || w.oneIn(2)) {
		r = choose(w.generator, w.routines...)
	} else if w.planned < maxRoutines {
		r = w.newRoutine()
	}
	if r == nil || r.cost*w.repeats > 2*maxCost {
		return
	}
	w.cost += r.cost * w.repeats
	var args, temporaries []string
	if r.result == asCopy {
		args = append(args, "ptr sret("+recordType+") "+w.temporary(&temporaries))
	}
	for _, how := range r.params {
		var arg string
		switch how {
		case asNumber:
			arg = choose(w.generator, "1", w.number(0))
		case asExclusive:
			arg = w.temporary(&temporaries)
			w.copyRecord(arg, w.record())
		default:
			arg = w.record()
		}
		args = append(args, passedAs(how)+" "+arg)
	}
	w.useResult(r, w.invoke(resultTypes[r.result], r.name, args), temporaries)
	for _, record := range temporaries {
		if w.oneIn(3) {
			w.copyRecord(w.record(), record)
		}
		w.line("call void @llvm.lifetime.end.p0(ptr %s)", record)
	}
}

// invoke calls a function, perhaps through a variable.
func (w *writer) invoke(result, name string, args []string) (returned string) {
	name = "@" + name
	if w.oneIn(8) {
		variable := w.slot("ptr")
		w.line("store ptr %s, ptr %s", name, variable)
		name = w.value("load ptr, ptr %s", variable)
	}
	text, next := fmt.Sprintf("call %s %s(%s)", result, name, strings.Join(args, ", ")), ""
	if w.handler != "" {
		next = w.fresh("next")
		text = fmt.Sprintf("invoke%s to label %%%s unwind label %%%s", strings.TrimPrefix(text, "call"), next, w.handler)
	}
	if result == "void" {
		w.line("%s", text)
	} else {
		returned = w.value("%s", text)
	}
	if next != "" {
		w.label(next)
	}
	return returned
}

func (w *writer) useResult(r *routine, result string, temporaries []string) {
	switch r.result {
	case asNumber:
		w.set(result)
	case asPointer:
		address, bytes, details := w.place(result, 0)
		if x := w.value("load i%d, ptr %s%s", 8*bytes, address, details); bytes == 8 {
			w.set(x)
		} else {
			w.set(w.value("zext i%d %s to i64", 8*bytes, x))
		}
	case asCopy:
		w.copyRecord(w.record(), temporaries[0])
	default:
		w.branch(w.value("extractvalue {i1, i64} %s, 0", result), func() { w.set(w.value("extractvalue {i1, i64} %s, 1", result)) }, w.report)
	}
}

// recurse calls a new function that calls itself last, or nearly so.
func (w *writer) recurse() {
	name := fmt.Sprintf("%s.r%x", w.Name, w.random.Uint32())
	w.Functions = append(w.Functions, Function{Definition: fmt.Sprintf(`define internal i64 @%s(i64 %%n, i64 %%x, ptr %%p) {
  %%old = load i64, ptr %%p
  %%done = icmp eq i64 %%n, 0
  br i1 %%done, label %%exit, label %%more
more:
  %%m = sub i64 %%n, 1
  %%y = add i64 %%x, %%old
  store i64 %%y, ptr %%p
  %%inner = call i64 @%[1]s(i64 %%m, i64 %s, ptr %%p)
  %%outer = %s
  br label %%exit
exit:
  %%result = phi i64 [%%x, %%0], [%s, %%more]
  ret i64 %%result
}
`, name, choose(w.generator, "%x", "%y"), choose(w.generator, "add i64 %inner, %y", "mul i64 %n, %inner", "sub i64 %y, %inner"), choose(w.generator, "%inner", "%outer"))})
	address := w.value("getelementptr inbounds i8, ptr %s, i64 8", w.record())
	w.set(w.invoke("i64", name, []string{"i64 " + w.value("and i64 %s, 3", w.number(0)), "i64 " + w.number(0), "ptr " + address}))
}

// exit returns early, but never from the function under test.
func (w *writer) exit() {
	if w.routine.name != w.Name {
		w.branch(w.condition(), func() { w.leave(); w.label(w.fresh("dead")) }, func() {})
	}
}

const exceptionType = "{ptr, i32}"

// try runs statements, and then more if they throw. A routine may pass the exception on.
func (w *writer) try() {
	outer, handler, join := w.handler, w.fresh("handler"), w.fresh("join")
	w.handler = handler
	w.statements(3)
	w.handler = outer
	w.line("br label %%%s", join)
	w.label(handler)
	if outer != "" || w.routine.name == w.Name || w.oneIn(2) {
		w.value("landingpad %s catch ptr null", exceptionType)
		w.statements(2)
		w.line("br label %%%s", join)
	} else {
		exception := w.value("landingpad %s cleanup", exceptionType)
		if w.oneIn(2) {
			w.store()
		}
		w.line("resume %s %s", exceptionType, exception)
	}
	w.label(join)
}

// throw unwinds out of a routine. The function under test catches everything.
func (w *writer) throw() {
	if w.routine.name != w.Name {
		w.branch(w.condition(), func() {
			w.invoke("void", w.Name+".throw", nil)
			w.line("unreachable")
			w.label(w.fresh("dead"))
		}, func() {})
	}
}
