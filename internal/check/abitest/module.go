package abitest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Side is one compiler's share of a program.
type Side struct {
	Name string // of its table, which has a caller, a callee and a relay for each signature
	// Relays asks for functions that pass their arguments on, by a tail call of the pointer "relayed".
	Relays bool
	// NamesAll declares a variadic callee's arguments as ordinary ones, for a compiler that lacks va_arg.
	NamesAll bool
}

// Module returns the functions for some signatures, in IR. Its symbols are spelt alike on all systems.
func Module(target *Target, side Side, signatures []*Signature) string {
	w := writer{target: target, side: side}
	w.line(`@"\01source" = external hidden global i8`)
	w.line(`@"\01seen" = external hidden global i8`)
	w.line(`@"\01relayed" = external hidden global ptr`)
	var table []string
	for i, s := range signatures {
		w.Signature = s
		w.caller(i)
		w.callee(i)
		relay := "null"
		if side.Relays && s.named < 0 {
			w.relay(i)
			relay = fmt.Sprint("@relay", i)
		}
		table = append(table, fmt.Sprintf("ptr @caller%d, ptr @callee%[1]d, ptr %s", i, relay))
	}
	w.line(`@"\01%s" = global [%d x ptr] [%s]`, side.Name, 3*len(table), strings.Join(table, ",\n"))
	return w.text.String()
}

// String returns the signature as a declaration would have it.
func (s *Signature) String() string { return s.head("@f", nil, s.named) }

// head spells the signature with a name, and with names or values for its arguments if there are any.
// An ellipsis takes the place of the arguments from a given one on.
func (s *Signature) head(name string, values []string, ellipsis int) string {
	var list []string
	for i, v := range s.arguments {
		if i == ellipsis {
			break
		}
		list = append(list, strings.TrimSpace(v.text+" "+v.attribute))
		if values != nil {
			list[i] += " " + values[i]
		}
	}
	if ellipsis >= 0 {
		list = append(list, "...")
	}
	return fmt.Sprintf("%s %s %s %s(%s)", s.convention, s.result.attribute, s.resultType(), name, strings.Join(list, ", "))
}

func (s *Signature) resultType() string { return cmp.Or(s.result.text, "void") }

type writer struct {
	*Signature
	target *Target
	side   Side
	text   strings.Builder
	names  int
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

// define writes an instruction and returns its name.
func (w *writer) define(format string, args ...any) string {
	w.names++
	name := fmt.Sprintf("%%v%d", w.names)
	w.line("  %s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func address(buffer string, l leaf) string {
	return fmt.Sprintf(`getelementptr (i8, ptr @"\01%s", i64 %d)`, buffer, l.offset)
}

// load returns a value from the source.
func (w *writer) load(v value) string {
	whole := "poison"
	for _, l := range v.leaves {
		if v.extension != "" {
			return w.define("trunc i32 %s to %s", w.define("load i32, ptr %s", address("source", l)), l)
		}
		loaded := w.define("load %s, ptr %s, align 16", l, address("source", l))
		if l.path == "" {
			return loaded
		}
		whole = w.define("insertvalue %s %s, %s %s%s", v.text, whole, l, loaded, l.path)
	}
	return whole
}

// store records a value as seen.
func (w *writer) store(v value, name string) {
	for _, l := range v.leaves {
		part := fmt.Sprint(l, " ", name)
		if l.path != "" {
			part = fmt.Sprint(l, " ", w.define("extractvalue %s %s%s", v.text, name, l.path))
		} else if v.extension != "" {
			part = "i32 " + w.define("%s %s to i32", v.extension, part)
		}
		w.line("  store %s, ptr %s, align 16", part, address("seen", l))
	}
}

func (v value) isResult() bool { return strings.HasPrefix(v.attribute, "sret") }

func (w *writer) call(kind, callee string, values []string) string {
	if w.named >= 0 {
		var types []string
		for _, v := range w.arguments[:w.named] {
			types = append(types, v.text)
		}
		callee = "(" + strings.Join(types, ", ") + ", ...) " + callee
	}
	if w.result.text == "" {
		w.line("  %s %s", kind, w.head(callee, values, -1))
		return ""
	}
	return w.define("%s %s", kind, w.head(callee, values, -1))
}

func (w *writer) caller(i int) {
	w.line("define internal void @caller%d(ptr %%callee) nounwind {", i)
	var kept, values []string
	for _, l := range w.kept {
		kept = append(kept, w.define("load volatile %s, ptr %s, align 16", l, address("source", l)))
	}
	for _, v := range w.arguments {
		switch {
		case v.isResult():
			values = append(values, address("seen", v.leaves[0]))
		case v.block > 0:
			values = append(values, address("source", v.leaves[0]))
		default:
			values = append(values, w.load(v))
		}
	}
	w.store(w.result, w.call("call", "%callee", values))
	for i, l := range w.kept {
		w.line("  store volatile %s %s, ptr %s, align 16", l, kept[i], address("seen", l))
	}
	w.line("  ret void\n}")
}

// begin opens a function of the signature, and returns the names of its parameters.
func (w *writer) begin(name string, ellipsis int) (parameters []string) {
	for i := range w.arguments {
		parameters = append(parameters, fmt.Sprint("%a", i))
	}
	w.line("define internal %s nounwind {", w.head(name, parameters, ellipsis))
	return parameters
}

func (w *writer) end(result string) {
	if w.result.text == "" {
		result = ""
	}
	w.line("  ret %s %s\n}", w.resultType(), result)
}

func (w *writer) callee(i int) {
	const memcpy = "  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)"
	ellipsis := w.named
	if w.side.NamesAll {
		ellipsis = -1
	}
	parameters := w.begin(fmt.Sprint("@callee", i), ellipsis)
	if ellipsis >= 0 {
		w.line("  %%list = alloca [4 x ptr]\n  call void @llvm.va_start.p0(ptr %%list)")
	}
	for i, v := range w.arguments {
		switch {
		case ellipsis >= 0 && i >= ellipsis:
			w.store(v, w.define("va_arg ptr %%list, %s", v.text))
		case v.isResult():
			w.line(memcpy, parameters[i], address("source", v.leaves[0]), v.block)
		case v.block > 0: // it is the callee's own copy, so spoiling it must not reach the source
			w.line(memcpy, address("seen", v.leaves[0]), parameters[i], v.block)
			w.line("  store volatile i8 %d, ptr %s", int8(^w.Source[v.leaves[0].offset]), parameters[i])
		default:
			w.store(v, parameters[i])
		}
	}
	if len(w.kept) > 0 {
		w.line("  %s", w.target.Trash)
	}
	w.end(w.load(w.result))
}

func (w *writer) relay(i int) {
	parameters := w.begin(fmt.Sprint("@relay", i), -1)
	w.end(w.call(w.tail+" call", w.define(`load ptr, ptr @"\01relayed"`), parameters))
}

// At says which value lies at an offset of the buffers.
func (s *Signature) At(offset int) string {
	holds := func(l leaf) bool { return l.offset <= offset && 8*(offset-l.offset) < max(l.bits(), 32) }
	for i, v := range s.arguments {
		if slices.ContainsFunc(v.leaves, holds) {
			return fmt.Sprintf("argument %d, %s,", i, v.text)
		}
	}
	if slices.ContainsFunc(s.kept, holds) {
		return "a value kept across the call"
	}
	return "the result"
}
