package x86_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/driver"
)

var (
	maskCases  = flag.Int("mask-cases", 60, "how many random programs of masks to run")
	maskSeed   = flag.Uint64("mask-seed", 1, "their seed")
	everyLevel = flag.Bool("every-level", false, "run every vector operation with each subset of AVX-512")
)

var hasAVX512 = cpu.X86.HasAVX512VL && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512BITALG

// evexLevels are the subsets of AVX-512 that selection tells apart. The first has everything.
var evexLevels = []string{
	"+avx10.1", "+avx512f", "+avx512bw", "+avx512vl", "+avx512dq", "+avx512vl,+avx512bw,+avx512dq,+avx512cd",
}

// maskProgram is a function being made of vectors with one number of lanes, and masks for them.
type maskProgram struct {
	*rand.Rand
	strings.Builder
	lanes  int
	values map[string][]string // by the type of a lane
	names  int
}

var laneTypes = []string{"i8", "i16", "i32", "i64"}

func (p *maskProgram) of(lane string) string { return fmt.Sprintf("<%d x %s>", p.lanes, lane) }

// emit adds an instruction, in which $T is the vector of a lane and $M the mask, and $x and $m are
// any values of those.
func (p *maskProgram) emit(lane, format string, args ...any) string {
	p.names++
	name, text := fmt.Sprintf("%%v%d", p.names), fmt.Sprintf(format, args...)
	for letter, kind := range []string{lane, "i1"} {
		for mark := "$" + "xm"[letter:letter+1]; strings.Contains(text, mark); {
			recent := p.values[kind][max(len(p.values[kind])-1-p.IntN(6), 0):]
			text = strings.Replace(text, mark, pick(p.Rand, recent), 1)
		}
	}
	if text = strings.NewReplacer("$T", p.of(lane), "$M", p.of("i1"), "$E", lane).Replace(text); !strings.HasPrefix(text, "call void") && !strings.HasPrefix(text, "store") {
		text = name + " = " + text
	}
	p.WriteString(text + "\n")
	return name
}

func (p *maskProgram) keep(lane, name string) { p.values[lane] = append(p.values[lane], name) }

func (p *maskProgram) indices(count int, index func(i int) int) string {
	var list []string
	for i := range count {
		list = append(list, fmt.Sprint("i32 ", index(i)))
	}
	return fmt.Sprintf("<%d x i32> <%s>", count, strings.Join(list, ", "))
}

func (p *maskProgram) addMask(lane string) string {
	integer := fmt.Sprint("i", p.lanes)
	switch p.IntN(10) {
	case 0:
		return p.emit(lane, "%s $M $m, $m", pick(p.Rand, []string{"and", "or", "xor"}))
	case 1:
		return p.emit(lane, "xor $M $m, splat (i1 true)")
	case 2:
		word := p.emit(lane, "%s %s %s, 1", pick(p.Rand, []string{"add", "lshr", "and", "or"}), integer, p.emit(lane, "bitcast $M $m to %s", integer))
		return p.emit(lane, "bitcast %s %s to $M", integer, word)
	case 3:
		return p.emit(lane, "bitcast %s %s to $M", integer, p.emit(lane, "trunc i65 %s to %s", p.emit(lane, "zext i64 %s to i65", p.emit(lane, "load i64, ptr %%b, align 1")), integer))
	case 4:
		start := p.IntN(p.lanes)
		return p.emit(lane, "shufflevector $M $m, $M %s, %s", pick(p.Rand, []string{"$m", "zeroinitializer"}), p.indices(p.lanes, pick(p.Rand, []func(int) int{
			func(i int) int { return start + i },
			func(i int) int { return i + p.lanes*min(i/(start+1), 1) },
			func(i int) int { return i%max(p.lanes/2, 1) + p.lanes*(2*i/p.lanes) },
			func(i int) int { return p.lanes - 1 - i },
		})))
	case 5:
		float := pick(p.Rand, []string{"float", "double"})
		x, y := p.emit(lane, "sitofp $T $x to %s", p.of(float)), p.emit(lane, "uitofp $T $x to %s", p.of(float))
		return p.emit(float, "fcmp %s $T %s, %s", pick(p.Rand, []string{"olt", "uge", "one", "oeq"}), x, y)
	case 6:
		return p.emit(lane, "icmp %s $T %s, zeroinitializer", pick(p.Rand, []string{"eq", "ne", "slt"}), p.emit(lane, "and $T $x, $x"))
	}
	return p.emit(lane, "icmp %s $T $x, %s", pick(p.Rand, strings.Fields("eq ne sgt sge slt sle ugt uge ult ule")), pick(p.Rand, []string{"$x", "$x", "splat ($E 3)"}))
}

func (p *maskProgram) addValue(lane string) string {
	other := pick(p.Rand, laneTypes)
	switch p.IntN(12) {
	case 0:
		return p.emit(lane, "%s $M $m to $T", pick(p.Rand, []string{"sext", "zext"}))
	case 1:
		return p.emit(lane, "call $T @llvm.masked.%s(ptr %%a, $M $m, $T %s)", pick(p.Rand, []string{"load", "expandload"}), pick(p.Rand, []string{"$x", "zeroinitializer"}))
	case 2:
		return p.emit(lane, "call $T @llvm.masked.gather(%s %s, $M %s, $T $x)", p.of("ptr"), p.addresses(lane, "%b"), pick(p.Rand, []string{"$m", "splat (i1 true)"}))
	case 3:
		if order := slices.Index(laneTypes, other) - slices.Index(laneTypes, lane); order != 0 {
			return p.emit(other, "%s $T $x to %s", either(order > 0, "trunc", pick(p.Rand, []string{"sext", "zext"})), p.of(lane))
		}
	case 4:
		x := p.emit(lane, "%s $T $x, %s", pick(p.Rand, []string{"and", "or", "xor"}), pick(p.Rand, []string{"$x", "splat ($E -1)", "splat ($E 21)"}))
		return p.emit(lane, "%s $T %s, $x", pick(p.Rand, []string{"and", "or", "xor"}), x)
	case 5:
		x := p.emit(lane, "freeze $T $x")
		return p.emit(lane, "call $T @llvm.%s($T %s, $T %s, $T %s)", pick(p.Rand, []string{"fshl", "fshr"}), x, pick(p.Rand, []string{x, "$x"}), pick(p.Rand, []string{"$x", "splat ($E 5)"}))
	case 6:
		lowest := p.emit(lane, "insertelement $T poison, $E %s, i32 0", p.emit(lane, "load $E, ptr %%a, align 1"))
		return p.emit(lane, "add $T $x, %s", p.emit(lane, "shufflevector $T %s, $T poison, %s zeroinitializer", lowest, p.of("i32")))
	}
	then := pick(p.Rand, []string{"add $T $x, $x", "sub $T $x, $x", "mul $T $x, $x", "xor $T $x, $x", "ashr $T $x, splat ($E 3)", "call $T @llvm.umax($T $x, $T $x)", "freeze $T $x"})
	return p.emit(lane, "select $M $m, $T %s, $T %s", p.emit(lane, "%s", then), pick(p.Rand, []string{"$x", "$x", "zeroinitializer"}))
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// addresses returns a vector of places among the first few of an array.
func (p *maskProgram) addresses(lane, array string) string {
	index := pick(p.Rand, laneTypes)
	return p.emit(lane, "getelementptr %s, ptr %s, %s %s", pick(p.Rand, []string{"$E", "[3 x i8]"}), array, p.of(index), p.emit(index, "and $T $x, splat ($E 7)"))
}

func (p *maskProgram) addSome() {
	for range 1 + p.IntN(6) {
		if lane := pick(p.Rand, p.kinds()); p.IntN(2) == 0 {
			p.keep("i1", p.addMask(lane))
		} else {
			p.keep(lane, p.addValue(lane))
		}
	}
}

// kinds returns the lanes whose vectors fit the test's buffers.
func (p *maskProgram) kinds() []string {
	return laneTypes[:min(bits.Len(uint(128/p.lanes)), len(laneTypes))]
}

func maskFunction(random *rand.Rand, index int) string {
	p := maskProgram{Rand: random, lanes: pick(random, []int{2, 3, 4, 8, 8, 16, 16, 32, 64}), values: map[string][]string{}}
	fmt.Fprintf(&p, "define void @f%d(ptr %%a, ptr %%b, ptr %%out) %s {\nentry:\n", index, pick(random, []string{"", `"prefer-vector-width"="256" "min-legal-vector-width"="0"`}))
	for _, array := range []string{"%a", "%b"} {
		bytes := p.emit("i8", "load $T, ptr %s, align 1", array)
		for i, lane := range laneTypes {
			if p.lanes<<i <= 128 {
				p.keep(lane, p.emit(lane, "load $T, ptr %s, align 1", array))
			} else {
				p.keep(lane, p.emit(lane, "sext %s %s to $T", p.of("i8"), bytes))
			}
		}
	}
	p.keep("i1", p.emit(pick(random, laneTypes), "icmp ult $T $x, $x"))
	p.addSome()
	first := p.values["i1"][len(p.values["i1"])-1]
	fmt.Fprintf(&p, "br label %%loop\nloop:\n%%m = phi %s [%s, %%entry], [%%again, %%loop]\n%%n = phi i8 [0, %%entry], [%%next, %%loop]\n", p.of("i1"), first)
	p.keep("i1", "%m")
	p.addSome()
	fmt.Fprintf(&p, "%%again = xor %s %%m, %s\n", p.of("i1"), p.addMask(pick(random, laneTypes)))
	p.WriteString("%next = add i8 %n, 1\n%more = icmp ult i8 %next, 3\nbr i1 %more, label %loop, label %done\ndone:\n")
	p.addSome()
	lane := pick(random, p.kinds())
	switch random.IntN(5) {
	case 0:
		p.emit(lane, "call void @llvm.masked.%s($T $x, ptr %%out, $M $m)", pick(random, []string{"store", "compressstore"}))
	case 1:
		p.emit(lane, "call void @llvm.masked.scatter($T $x, %s %s, $M $m)", p.of("ptr"), p.addresses(lane, "%out"))
	default:
		p.emit(lane, "store $T $x, ptr %%out, align 1")
	}
	reduced := p.emit(lane, "zext i1 %s to i64", p.emit(lane, "call i1 @llvm.vector.reduce.%s($M $m)", pick(random, []string{"or", "and"})))
	word := p.emit(lane, "zext i%d %s to i65", p.lanes, p.emit(lane, "bitcast $M $m to i%d", p.lanes))
	sum := p.emit(lane, "add i64 %s, %s", reduced, p.emit(lane, "trunc i65 %s to i64", word))
	p.emit(lane, "store i64 %s, ptr %s, align 1", sum, p.emit(lane, "getelementptr i8, ptr %%out, i64 256"))
	return p.String() + "ret void\n}\n"
}

// objectOf compiles a module straight to an object.
func objectOf(t *testing.T, source string, options backend.Options) []byte {
	t.Helper()
	options.Object, options.Verify = true, true
	result, err := driver.Compile(t.Context(), driver.Input{Source: driver.Source{Text: source}}, driver.Config{Options: options})
	if err != nil {
		t.Fatalf("%s: %v", options.Features, err)
	}
	var object bytes.Buffer
	if _, err := result.Output.WriteTo(&object); err != nil {
		t.Fatal(err)
	}
	return object.Bytes()
}

// TestMasksAgainstLLC runs random programs of masks, with each subset of AVX-512.
func TestMasksAgainstLLC(t *testing.T) {
	if !hasAVX512 {
		t.Skip("this processor lacks AVX-512")
	}
	random, functions, table := rand.New(rand.NewPCG(*maskSeed, 0)), make([]string, *maskCases), ""
	for i := range functions {
		functions[i] = maskFunction(random, i)
		table += fmt.Sprintf("ptr @f%d, ", i)
	}
	source := fmt.Sprintf("%s@cases = constant [%d x ptr] [%sptr null]\n", strings.Join(functions, ""), len(functions)+1, table)
	want := hashesOf(t, output(t, []byte(source), testenv.Tool(t, "llc"), "-O0", "-mcpu=x86-64-v4", "-filetype=obj", "-relocation-model=pic"), len(functions))
	for i, features := range slices.Concat(evexLevels[:2], evexLevels) {
		options := backend.Options{OptLevel: min(i/2, 1) * 2, Features: features}
		for i, got := range hashesOf(t, objectOf(t, source, options), len(functions)) {
			if got != want[i] {
				t.Errorf("with %s at -O%d, this differs from llc's:\n%s", features, options.OptLevel, functions[i])
				break
			}
		}
	}
}
