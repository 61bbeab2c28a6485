// Package loopgen writes random functions full of loops, as a front end would, for checking the loop passes
// and the vectorisers in the interpreter.
//
// The loops have odd strides and counts, counters that wrap, early exits, reductions and arrays that overlap.
// A function may have undefined behaviour for some arguments, or never end; the checker passes over those.
package loopgen

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/gollc/gollc/internal/check/interp"
	"github.com/gollc/gollc/internal/ir"
)

// Name is that of the function in each module.
const Name = "f"

// bufferSize leaves room on both sides of the arrays, which start near the middle.
const bufferSize = 1 << 13

const prelude = `@g = global [1024 x i32] zeroinitializer
@table = constant [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]
declare void @effect(i64)
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 3}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.enable"}
!6 = distinct !{!6, !7}
!7 = !{!"llvm.loop.mustprogress"}
`

// value is an operand: its type and its spelling.
type value struct{ t, name string }

func (v value) String() string { return v.t + " " + v.name }

// variable is an alloca.
type variable struct{ t, slot string }

type generator struct {
	*rand.Rand
	source       *rand.PCG
	entry, text  strings.Builder
	names        int
	counters     []variable // of the loops around the statement in hand
	variables    []variable // that go into the result
	exits        []string
	elements     map[string]string // the usual type of each array
	lane         int               // added to each index
	usesCounters bool              // the function is about comparing narrow counters, not about memory
}

// Generate returns the module for a seed.
func Generate(seed uint64) string {
	source := rand.NewPCG(seed, 0)
	g := &generator{Rand: rand.New(source), source: source, elements: map[string]string{}, usesCounters: seed%4 == 0}
	usual := g.elementType()
	for _, array := range arrays {
		if g.elements[array] = usual; g.oneIn(4) {
			g.elements[array] = g.elementType()
		}
	}
	for range 1 + g.IntN(2) {
		if g.oneIn(8) {
			g.lanes()
		} else {
			g.loop()
		}
	}
	result := value{"i64", "0"}
	for _, v := range g.variables {
		result = g.op("add", g.op("mul", result, value{"i64", "31"}), g.convert(g.load(v), "i64"))
	}
	g.line("ret %s", result)
	return fmt.Sprintf("define i64 @%s(ptr %%a, ptr %%b, ptr %s %%c, i64 %%n, i64 %%m, i8 %%x, i8 %%y, i1 %%flag) {\n%s%strap:\n  call void @llvm.trap()\n  unreachable\n}\n%s",
		Name, g.pick("", "noalias", "noalias"), &g.entry, &g.text, prelude)
}

// Arguments returns random arguments for a generated function.
func Arguments(random *rand.Rand) []interp.Value {
	pointer := func(buffer, offset int) interp.Value {
		return interp.Const(ir.Ptr, interp.BufferAddress(buffer).Bits.Uint64()+uint64(bufferSize/2+offset))
	}
	distance := []int{0, random.IntN(33) - 16, 4 * (random.IntN(41) - 20), 8 * (random.IntN(129) - 64), 2048, -2048}[random.IntN(6)]
	edge := func() uint64 {
		return uint64(random.IntN(2)*128 + random.IntN(9) - 4 + random.IntN(2)*random.IntN(256))
	}
	n := []int{random.IntN(6) - 1, random.IntN(24), 16 << random.IntN(3), random.IntN(90)}[random.IntN(4)]
	return []interp.Value{
		pointer(0, 0), pointer(0, distance), pointer(1, 0), interp.Const(ir.I64, uint64(n)), interp.Const(ir.I64, uint64(random.IntN(2)*n+random.IntN(8)-2)),
		interp.Const(ir.I8, edge()), interp.Const(ir.I8, edge()), interp.Const(ir.I1, random.Uint64()),
	}
}

// Buffers returns the memory that [Arguments] point into.
func Buffers(random *rand.Rand) [][]byte {
	memory := make([]byte, 2*bufferSize)
	for i := range memory {
		if memory[i] = byte(random.Uint32()); memory[i]&0x7f == 0x7f { // processors differ in what they make of a NaN
			memory[i]--
		}
	}
	return [][]byte{memory[:bufferSize], memory[bufferSize:]}
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, "  "+format+"\n", args...) }

func (g *generator) label(name string) { fmt.Fprintf(&g.text, "%s:\n", name) }

func (g *generator) define(t, format string, args ...any) value {
	v := value{t, g.name("%v")}
	g.line("%s = %s", v.name, fmt.Sprintf(format, args...))
	return v
}

func (g *generator) op(op string, x, y value) value { return g.define(x.t, "%s %s, %s", op, x, y.name) }

func (g *generator) compare(pred string, x, y value) value {
	return g.define("i1", "%s %s, %s", pred, x, y.name)
}

func (g *generator) call(name string, args ...value) value {
	return g.define(args[0].t, "call %s @llvm.%s(%s)", args[0].t, name, strings.Trim(strings.ReplaceAll(fmt.Sprintf("%q", args), `" "`, ", "), `[]"`))
}

func (g *generator) newVariable(t string) variable {
	v := variable{t, g.name("%slot")}
	fmt.Fprintf(&g.entry, "  %s = alloca %s\n", v.slot, t)
	return v
}

// result returns a new variable that goes into the function's result.
func (g *generator) result(t string) variable {
	v := g.newVariable(t)
	fmt.Fprintf(&g.entry, "  store %s, ptr %s\n", constant(t, g.IntN(4)), v.slot)
	g.variables = append(g.variables, v)
	return v
}

func (g *generator) load(v variable) value {
	return g.define(v.t, "load %s, ptr %s, align 1", v.t, v.slot)
}

func (g *generator) store(v variable, x value) { g.line("store %s, ptr %s, align 1", x, v.slot) }
