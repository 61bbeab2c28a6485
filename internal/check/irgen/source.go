package irgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// With the feature Source, a case is what a simple front end makes of a program about records: its variables
// are in memory, its pointers may or may not alias, and its small functions call one another. This file has
// the functions and values of that language, and statement.go its statements.

// A record is {i32, i16, i8, i8, i64, [4 x i32], i64}.
const (
	recordType  = "{i32, i16, i8, i8, i64, [4 x i32], i64}"
	recordSize  = 40
	arrayField  = 5
	arrayOffset = 16
)

var recordFields = [...]struct{ offset, bytes int }{{0, 4}, {4, 2}, {6, 1}, {7, 1}, {8, 8}, {arrayOffset, 4}, {32, 8}}

// passing is how a routine takes an argument or gives its result.
type passing uint8

const (
	asNumber passing = iota
	asPointer
	asCopy      // byval, or sret
	asExclusive // noalias, or a pair of a tag and a number
)

type routine struct {
	name   string
	params []passing
	result passing
	cost   int // about how many statements a call runs
}

// writer writes the routines of one case.
type writer struct {
	*generator
	isTyped  bool // every access has its field's type, and says so
	preamble strings.Builder
	globals  []string
	routines []*routine
	planned  int
	activation
}

// activation is the state of the routine being written.
type activation struct {
	*routine
	numbers, pointers []string // variables
	records           []string // addresses
	lasting           []string // those of records that outlive the routine's variables
	outliving         []string // and those that outlive the routine
	conditions        []string
	handler           string // where calls unwind to
	isQuiet           bool   // it reports nothing
	repeats           int
}

func (g *generator) program() {
	w := &writer{generator: g, isTyped: g.oneIn(2)}
	w.describeTypes()
	fmt.Fprintf(&w.preamble, "@%s.hash = internal global i64 0\n", g.Name)
	for i := range 3 {
		name := fmt.Sprintf("@%s.record%d", g.Name, i)
		fmt.Fprintf(&w.preamble, "%s = %s global %s {i32 %d, i16 2, i8 3, i8 1, i64 %d, [4 x i32] [i32 1, i32 0, i32 5, i32 2], i64 7}, align 8\n",
			name, choose(g, "internal", "internal", "dso_local"), recordType, i, g.random.IntN(9))
		w.globals = append(w.globals, name)
	}
	fmt.Fprintf(&w.preamble, "define internal void @%s.report(i64 %%x) %s {\n  %%old = load i64, ptr @%[1]s.hash\n  %%mixed = mul i64 %%old, 1000003\n"+
		"  %%new = add i64 %%mixed, %%x\n  store i64 %%new, ptr @%[1]s.hash\n  ret void\n}\n", g.Name, choose(g, "noinline", ""))
	if g.has(Exceptions) {
		fmt.Fprintf(&w.preamble, "declare i32 @%s.personality(...)\ndefine internal void @%[1]s.throw() noinline personality ptr @%[1]s.personality {\n"+
			"  resume %s zeroinitializer\n}\n", g.Name, exceptionType)
	}
	w.activation = activation{routine: &routine{name: g.Name}, repeats: 1}
	w.begin(nil)
	for i := range 3 {
		w.line("store i64 %s, ptr %s", w.value("zext i8 %s to i64", w.value("load i8, ptr %s", w.value("getelementptr i8, ptr %%in, i64 %d", i))), w.numbers[i])
	}
	w.mainStatements()
	for _, record := range w.records[:len(w.records)-g.random.IntN(2)] {
		w.reportRecord(record)
	}
	w.line("store i64 %s, ptr %%out", w.value("load i64, ptr @%s.hash", g.Name))
	w.line("ret void")
	w.end("define void @"+g.Name+"(ptr %in, ptr %out)", "")
	g.OutputSize = 8
	g.Functions[0].Definition = w.preamble.String() + g.Functions[0].Definition
}

// mainStatements writes the body of the function under test, which lets no exception out.
func (w *writer) mainStatements() {
	if !w.has(Exceptions) {
		w.statements(12)
		return
	}
	w.handler = "caught"
	w.statements(12)
	w.line("br label %%end")
	w.label("caught")
	w.value("landingpad %s catch ptr null", exceptionType)
	w.line("br label %%end")
	w.label("end")
}

// metadata returns the name of one of the case's nodes, which differs from those of cases with nearby seeds.
func (w *writer) metadata(i int) string { return fmt.Sprintf("!%d", w.Seed%(1<<20)*32+uint64(i)) }

// describeTypes writes TBAA's nodes: the root, a type for each size, the record, and a tag for each field.
func (w *writer) describeTypes() {
	typeOf := func(bytes int) string { return w.metadata(bytes) }
	fmt.Fprintf(&w.preamble, "%s = !{!\"root\"}\n%s = !{!\"char\", %[1]s, i64 0}\n", w.metadata(0), typeOf(1))
	record := w.metadata(9) + ` = !{!"record"`
	for bytes := 2; bytes <= 8; bytes *= 2 {
		fmt.Fprintf(&w.preamble, "%s = !{!\"int%d\", %s, i64 0}\n", typeOf(bytes), bytes, typeOf(1))
	}
	for i, field := range recordFields {
		base, offset := w.metadata(9), field.offset
		record += fmt.Sprintf(", %s, i64 %d", typeOf(field.bytes), offset)
		if i == arrayField {
			base, offset = typeOf(field.bytes), 0
		}
		fmt.Fprintf(&w.preamble, "%s = !{%s, %s, i64 %d}\n", w.metadata(10+i), base, typeOf(field.bytes), offset)
	}
	w.preamble.WriteString(record + "}\n")
}

func (w *writer) value(format string, args ...any) string { return w.emit(0, format, args...).text }

func (w *writer) slot(t string) string {
	name := w.fresh("%slot")
	w.allocas = append(w.allocas, fmt.Sprintf("  %s = alloca %s, align 8", name, t))
	return name
}

func (w *writer) label(name string) {
	w.lines = append(w.lines, name+":")
	w.block = name
}

// begin gives a routine its variables.
func (w *writer) begin(numbers []string) {
	w.body = body{}
	w.outliving = append(w.outliving, w.globals[w.random.IntN(len(w.globals)):]...)
	w.records = append(w.records, w.outliving...)
	for i := range 3 {
		w.numbers = append(w.numbers, w.slot("i64"))
		if i < len(numbers) {
			w.line("store i64 %s, ptr %s", numbers[i], w.numbers[i])
		} else {
			w.line("store i64 %d, ptr %s", w.random.IntN(4), w.numbers[i])
		}
	}
	for range w.random.IntN(3) {
		local := w.slot(recordType)
		w.initialize(local)
		w.records = append(w.records, local)
	}
	w.lasting = append([]string(nil), w.records...)
	pointer := w.slot("ptr")
	w.line("store ptr %s, ptr %s", choose(w.generator, w.lasting...), pointer)
	w.pointers = []string{pointer}
}

func (w *writer) end(header, attributes string) {
	if w.has(Exceptions) {
		attributes += " personality ptr @" + w.Name + ".personality"
	}
	text := fmt.Sprintf("%s %s {\nentry:\n%s\n%s\n}\n", header, attributes, strings.Join(w.allocas, "\n"), strings.Join(w.lines, "\n"))
	w.Functions = append(w.Functions, Function{Definition: text})
}

// newRoutine writes a routine, in the middle of another.
func (w *writer) newRoutine() *routine {
	outerBody, outer := w.body, w.activation
	r := &routine{name: fmt.Sprintf("%s.f%x", w.Name, w.random.Uint32()), result: passing(w.random.IntN(4))}
	w.planned++
	w.activation = activation{routine: r, isQuiet: w.oneIn(2), repeats: 1}
	var params, numbers []string
	if r.result == asCopy {
		params = append(params, "ptr dead_on_unwind noalias writable sret("+recordType+") align 8 %result")
	}
	for i := range 1 + w.random.IntN(3) {
		how, name := passing(w.random.IntN(4)), fmt.Sprintf("%%p%d", i)
		r.params, params = append(r.params, how), append(params, passedAs(how)+" "+name)
		switch how {
		case asNumber:
			numbers = append(numbers, name)
		case asPointer:
			w.outliving = append(w.outliving, name)
		default:
			w.records = append(w.records, name)
		}
	}
	w.begin(numbers)
	w.statements(4)
	w.leave()
	w.end(fmt.Sprintf("define %s %s @%s(%s)", choose(w.generator, "internal", "internal", "internal", "linkonce_odr", "dso_local"),
		resultTypes[r.result], r.name, strings.Join(params, ", ")), choose(w.generator, "", "", "", "noinline", "alwaysinline"))
	w.body, w.activation, w.routines = outerBody, outer, append(w.routines, r)
	return r
}

var resultTypes = [...]string{asNumber: "i64", asPointer: "ptr", asCopy: "void", asExclusive: "{i1, i64}"}

func passedAs(how passing) string {
	return [...]string{"i64", "ptr align 8 dereferenceable(40)", "ptr byval(" + recordType + ") align 8", "ptr noalias"}[how]
}

// leave ends the block with a return.
func (w *writer) leave() {
	switch w.result {
	case asNumber:
		w.line("ret i64 %s", w.number(2))
	case asPointer:
		w.line("ret ptr %s", choose(w.generator, w.outliving...))
	case asCopy:
		w.copyRecord("%result", w.record())
		w.line("ret void")
	default:
		tagged := w.value("insertvalue {i1, i64} poison, i1 %s, 0", choose(w.generator, "true", "false", w.condition()))
		w.line("ret {i1, i64} %s", w.value("insertvalue {i1, i64} %s, i64 %s, 1", tagged, w.number(1)))
	}
}

// record returns the address of a record.
func (w *writer) record() string {
	switch {
	case w.oneIn(6) && len(w.pointers) > 0:
		return w.value("load ptr, ptr %s", choose(w.generator, w.pointers...))
	case w.oneIn(10):
		return w.value("select i1 %s, ptr %s, ptr %s", w.comparison(0), choose(w.generator, w.records...), choose(w.generator, w.records...))
	}
	return w.records[max(w.random.IntN(len(w.records)), w.random.IntN(len(w.records)))]
}

// place returns the address of a number in a record, its size, and what follows the address in an access.
func (w *writer) place(record string, depth int) (address string, bytes int, details string) {
	if !w.isTyped && w.oneIn(3) {
		bytes = 1 << w.random.IntN(4)
		return w.value("getelementptr inbounds i8, ptr %s, i64 %d", record, w.random.IntN(12)*2), bytes, ", align 1"
	}
	i, index := min(w.random.IntN(len(recordFields)), w.random.IntN(2*len(recordFields))), ""
	if i == arrayField {
		index = fmt.Sprint(", i64 ", w.random.IntN(4))
		if w.oneIn(2) {
			index = ", i64 " + w.value("and i64 %s, 3", w.number(depth))
		}
	}
	if w.isTyped {
		details = ", !tbaa " + w.metadata(10+i)
	}
	return w.value("getelementptr inbounds %s, ptr %s, i64 0, i32 %d%s", recordType, record, i, index), recordFields[i].bytes, details
}

// number returns an i64, which is often small so that comparisons go both ways.
func (w *writer) number(depth int) string {
	switch choice := w.random.IntN(10); {
	case choice == 0:
		return fmt.Sprint(w.random.IntN(6))
	case choice < 4 || depth < 0:
		return w.value("load i64, ptr %s", choose(w.generator, w.numbers...))
	case choice < 7 || depth == 0:
		address, bytes, details := w.place(w.record(), depth-1)
		x := w.value("load i%d, ptr %s%s", 8*bytes, address, details)
		if bytes < 8 {
			x = w.value("%s i%d %s to i64", choose(w.generator, "zext", "sext"), 8*bytes, x)
		}
		return x
	case choice == 7:
		return w.value("%s i64 %s, %d", choose(w.generator, "and", "urem", "sdiv", "srem", "add"), w.number(depth-1), 2+w.random.IntN(6))
	case choice == 8:
		return w.value("call i64 @llvm.%s.i64(i64 %s, i64 %s)", choose(w.generator, "umin", "smax", "usub.sat"), w.number(depth-1), w.number(depth-1))
	}
	return w.value("%s i64 %s, %s", choose(w.generator, "add", "sub", "xor", "mul"), w.number(depth-1), w.number(depth-1))
}

func (w *writer) comparison(depth int) string {
	return w.value("icmp %s i64 %s, %s", choose(w.generator, "eq", "ne", "ult", "ugt", "slt", "sge"),
		w.number(depth), choose(w.generator, fmt.Sprint(w.random.IntN(5)), fmt.Sprint(w.random.IntN(5)), w.number(-1)))
}

// condition returns an i1: perhaps one that has been tested before, or one of && or ||.
func (w *writer) condition() string {
	if len(w.conditions) > 0 && w.oneIn(4) {
		return choose(w.generator, w.conditions...)
	}
	first := w.comparison(w.random.IntN(3) - 1)
	if w.oneIn(3) {
		head, more, join, isAnd := w.fresh("head"), w.fresh("more"), w.fresh("join"), w.oneIn(2)
		w.line("br label %%%s", head)
		w.label(head)
		if isAnd {
			w.line("br i1 %s, label %%%s, label %%%s", first, more, join)
		} else {
			w.line("br i1 %s, label %%%s, label %%%s", first, join, more)
		}
		w.label(more)
		second := w.comparison(-1)
		w.line("br label %%%s", join)
		w.label(join)
		first = w.value("phi i1 [%t, %%%s], [%s, %%%s]", !isAnd, head, second, more)
	}
	w.conditions = append(w.conditions, first)
	return first
}

// again runs work twice with the same random choices, as for the arms of a branch that are much alike.
func (w *writer) again(work func(second bool)) {
	outer, seed := w.random, w.random.Uint64()
	for _, second := range [...]bool{false, true} {
		w.random = rand.New(rand.NewPCG(seed, 0))
		work(second)
	}
	w.random = outer
}
