// Package irgen writes random programs in textual IR that have exactly one correct result.
//
// A [Case] is a function void(ptr in, ptr out), with any that it calls. It reads its Input and
// leaves its results in a zeroed buffer. No operation yields poison or undef, and the bits of a NaN
// are never looked at.
//
// Each statement has a random stream of its own, and picks its operands by hashing, so leaving one
// out changes little else. That is how [Shrink] makes a failure small.
package irgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// Features are what a program may use besides scalar integers of 1, 8, 16, 32 and 64 bits, float,
// double, pointers into its input, and branches.
type Features uint32

// The features.
const (
	OddIntegers  Features = 1 << iota // of other widths, up to 128 bits
	HugeIntegers                      // with OddIntegers, up to 256 bits
	Vectors
	OddVectors // of any length, and with OddIntegers of any width
	Aggregates
	Allocas // and memcpy, memmove and memset
	DynamicAllocas
	Atomics
	Calls
	ForeignCalls     // to and from functions that another compiler builds, with C's types
	IndirectBranches // and indirect calls
	FloatRemainders
	HalfFloats
	QuadFloats
	X87Floats
	ForeignByVal // only on x86-64 does clang pass structs so
	Source       // a program of another kind, for the optimiser; of the other features, it heeds only those below
	Heap         // calloc and free, which the case's module must declare: see [Declarations]
	Exceptions   // thrown in a way that only the interpreter follows

	// Portable is everything that both CPUs have.
	Portable = X87Floats - 1
)

// FeatureNames names the features, from the lowest bit up.
var FeatureNames = []string{
	"odd-integers", "huge-integers", "vectors", "odd-vectors", "aggregates", "allocas", "dynamic-allocas", "atomics", "calls", "foreign-calls",
	"indirect-branches", "float-remainders", "half-floats", "quad-floats", "x87-floats", "foreign-byval", "source", "heap", "exceptions",
}

// StatementID names a statement of a case, whichever others are left out.
type StatementID uint64

// Options say what to generate.
type Options struct {
	Features Features
	Conv     ir.CallConv // of the function under test; ptx_kernel, for example
	Omit     map[StatementID]bool
}

// InputSize is the length of a case's input. Both buffers must be aligned to [BufferAlign].
const (
	InputSize   = 1024
	BufferAlign = 64
)

// Case is one generated test.
type Case struct {
	Name       string
	Seed       uint64
	Options    Options
	Input      []byte
	OutputSize int
	Functions  []Function // the last is the one under test
	Statements []StatementID
}

// Function is the text of a function.
type Function struct {
	Declaration, Definition string
	Foreign                 bool // another compiler is to build it
}

// Declarations are those of the library's functions that cases call.
const Declarations = "declare ptr @calloc(i64, i64)\ndeclare void @free(ptr)\n"

// Text returns the case's functions, as a module without a triple.
func (c *Case) Text() string {
	var text strings.Builder
	if c.Options.Features&Heap != 0 {
		text.WriteString(Declarations)
	}
	for _, function := range c.Functions {
		text.WriteString(function.Definition)
	}
	return text.String()
}

// Generate returns the case for a seed.
func Generate(seed uint64, options Options) *Case {
	c := &Case{Name: fmt.Sprintf("test%d", seed), Seed: seed, Options: options}
	g := &generator{Case: c, random: newStream(seed)}
	c.Input = g.input()
	if g.has(Source) {
		g.program()
		return c
	}
	g.choosePalette()
	g.function(signature{name: c.Name, conv: options.Conv, params: []parameter{{t: ir.Ptr, role: "in"}, {t: ir.Ptr, role: "out"}}})
	c.OutputSize = max(c.OutputSize, 1)
	return c
}

// Shrink leaves out as many statements as it can while the case still fails.
func Shrink(c *Case, fails func(*Case) bool) *Case {
	for chunk := len(c.Statements) / 2; chunk > 0; {
		before := len(c.Statements)
		for start := 0; start < len(c.Statements); {
			options := c.Options
			options.Omit = map[StatementID]bool{}
			for id := range c.Options.Omit {
				options.Omit[id] = true
			}
			for _, id := range c.Statements[start:min(start+chunk, len(c.Statements))] {
				options.Omit[id] = true
			}
			if smaller := Generate(c.Seed, options); fails(smaller) {
				c = smaller
			} else {
				start += chunk
			}
		}
		if chunk > 1 || len(c.Statements) == before {
			chunk /= 2
		}
	}
	return c
}

type stream = *rand.Rand

func newStream(seed uint64) stream { return rand.New(rand.NewPCG(seed, mix(seed, 1))) }

func mix(a, b uint64) uint64 {
	x := (a ^ b*0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29) * 0x94d049bb133111eb
	return x ^ x>>32
}

type generator struct {
	*Case
	random  stream
	types   ir.Types
	palette []ir.Type // few, so that values meet one another
	body              // of the function being written
	depth   int       // of nested statements and calls
	callees int
}

// body is the state of one function.
type body struct {
	lines     []string
	allocas   []string
	names     int
	block     string
	pool      []*value // what dominates the current place
	variables []variable
	name      string
	foreign   bool
}

// value is an operand.
type value struct {
	t    ir.Type
	text string
	id   uint64
	used bool
}

func (g *generator) has(f Features) bool { return g.Options.Features&f != 0 }

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func choose[T any](g *generator, options ...T) T { return options[g.random.IntN(len(options))] }

// apart runs work on a stream of its own, so that what follows does not depend on how much it draws.
func (g *generator) apart(work func(seed uint64)) {
	outer, seed := g.random, g.random.Uint64()
	g.random = newStream(seed)
	work(seed)
	g.random = outer
}

// optional runs work as a statement, unless it is omitted.
func (g *generator) optional(work func()) {
	g.apart(func(seed uint64) {
		if id := StatementID(seed); !g.Options.Omit[id] {
			g.Statements = append(g.Statements, id)
			work()
		}
	})
}

// format is like Sprintf, but writes a type as IR, and a value with its type before it. A value's
// text field gives it without.
func (g *generator) format(format string, args ...any) string {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case ir.Type:
			args[i] = g.typeName(arg)
		case *value:
			args[i] = g.typeName(arg.t) + " " + arg.text
		}
	}
	return fmt.Sprintf(format, args...)
}

func (g *generator) line(format string, args ...any) {
	g.lines = append(g.lines, "  "+g.format(format, args...))
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprintf("%s%d", prefix, g.names)
}

// emit writes an instruction that has a result.
func (g *generator) emit(t ir.Type, format string, args ...any) *value {
	x := &value{t: t, text: g.fresh("%v")}
	g.line("%s = %s", x.text, g.format(format, args...))
	return x
}

// offer makes a value available to later statements.
func (g *generator) offer(x *value) {
	g.pool = append(g.pool, &value{t: x.t, text: x.text, id: g.random.Uint64()})
}

// operand returns a value of a type: an earlier one if there is any, mostly, or else a new one.
func (g *generator) operand(t ir.Type) (x *value) {
	g.apart(func(seed uint64) {
		var best uint64
		for _, candidate := range g.pool {
			// Unused values are favoured, which makes chains that rewrites can match.
			score := mix(seed, candidate.id) >> 2
			if !candidate.used && seed%2 == 0 {
				score += 1 << 62
			}
			if candidate.t == t && score > best {
				x, best = candidate, score
			}
		}
		if wantsNew := g.oneIn(6); x == nil || wantsNew {
			x = g.source(t)
		}
		x.used = true
	})
	return x
}

// operandOrConstant is for the places where constants are common.
func (g *generator) operandOrConstant(t ir.Type) *value {
	if g.oneIn(3) && !t.IsPtr() && !t.IsComposite() {
		return g.constant(t)
	}
	return g.operand(t)
}

// scope runs work, then observes the values that it offered and nothing used, and forgets them all.
func (g *generator) scope(work func()) {
	start := len(g.pool)
	work()
	for _, x := range g.pool[start:] {
		if !x.used || x.id%8 == 0 {
			g.observe(x)
		}
	}
	g.pool = g.pool[:start]
}

// observe stores a value in a new part of the output, in a form whose every bit is defined.
func (g *generator) observe(x *value) {
	switch t := x.t; {
	case t.IsComposite():
		c := g.types.Get(t)
		for i := range c.Count() {
			g.observe(g.emit(c.Member(i), "extractvalue %s, %d", x, i))
		}
	case t.IsPtr():
		g.observe(g.emit(ir.I16, "load i16, %s, align 1", x))
	default:
		x = g.storable(x)
		g.line("store %s, %s, align 1", x, g.output(x.t.TotalBits()/8))
	}
}

// output returns the address of unused bytes of the output.
func (g *generator) output(size int) *value {
	offset := ir.Align(3).Up(uint64(g.OutputSize))
	g.OutputSize = int(offset) + size
	return g.emit(ir.Ptr, "getelementptr inbounds i8, ptr %%out, i64 %d", offset)
}

// storable pads an integer to whole bytes, and replaces a NaN with a number.
func (g *generator) storable(x *value) *value {
	if x.t.IsFloat() {
		isNaN := g.emit(x.t.WithElem(ir.I1), "fcmp uno %s, zeroinitializer", x)
		return g.emit(x.t, "select %s, %s, %s", isNaN, g.floatSplat(x.t, 77), x)
	}
	return g.resize("zext", x, padded(x.t))
}

func (g *generator) resize(extension string, x *value, t ir.Type) *value {
	switch {
	case x.t == t:
		return x
	case x.t.Bits() > t.Bits():
		extension = "trunc"
	}
	return g.cast(extension, x, t)
}

func (g *generator) cast(op string, x *value, t ir.Type) *value {
	return g.emit(t, "%s %s to %s", op, x, t)
}

func (g *generator) binary(op string, x, y *value) *value {
	return g.emit(x.t, "%s %s, %s", op, x, y.text)
}

func (g *generator) compare(op string, x, y *value) *value {
	return g.emit(x.t.WithElem(ir.I1), "%s %s, %s", op, x, y.text)
}

func (g *generator) selection(condition, x, y *value) *value {
	return g.emit(x.t, "select %s, %s, %s", condition, x, y)
}

// intrinsic calls llvm.name, which is overloaded on the given types.
func (g *generator) intrinsic(result ir.Type, name string, overloads []ir.Type, args ...*value) *value {
	for _, t := range overloads {
		name += "." + mangled(t)
	}
	if result == ir.Void {
		g.line("call void @llvm.%s(%s)", name, g.list(args))
		return nil
	}
	return g.emit(result, "call %s @llvm.%s(%s)", result, name, g.list(args))
}

// apply calls an intrinsic whose result and overload are the type of its first argument.
func (g *generator) apply(name string, args ...*value) *value {
	return g.intrinsic(args[0].t, name, []ir.Type{args[0].t}, args...)
}

func (g *generator) list(values []*value) string {
	texts := make([]string, len(values))
	for i, x := range values {
		texts[i] = g.format("%s", x)
	}
	return strings.Join(texts, ", ")
}
