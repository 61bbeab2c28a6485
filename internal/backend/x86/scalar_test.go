package x86_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/driver"
)

var (
	scalarSeed  = flag.Uint64("scalar-seed", 1, "the seed of TestScalarsAgainstLLC")
	scalarCases = flag.Int("scalar-cases", 1200, "how many functions TestScalarsAgainstLLC runs")
)

// Idioms are the shapes that selection folds. Each computes %r of type T from the earlier values X
// and Y, or from constants: C is any, S a shift amount, P a power of two and B the width less one.
// N and W are a narrower and a wider type, K is an earlier i1, M an address to read and O one to write.
// {a|b} picks one of its choices.
var idioms = []string{
	"%r = {add|sub|mul|and|or|xor} T X, {Y|C|P}",
	"%r = {add|sub|mul|and|or|xor} T X, {Y|C|P}",
	"%r = sub T {0|C}, X",
	"%r = mul T X, {3|5|6|7|9|10|11|12|15|17|19|24|27|31|37|40|45|72|73|81}",
	"%r = {shl|lshr|ashr} T X, {S|1|2|3}",
	"%n = and T Y, B\n%r = {shl|lshr|ashr} T X, %n",
	"%m = sub T {0|64|C}, Y\n%n = and T %m, B\n%r = {shl|lshr|ashr} T X, %n",
	"%r = call T @llvm.{fshl|fshr}(T X, T Y, T {X|S})",
	"%x = freeze T X\n%r = call T @llvm.{fshl|fshr}(T %x, T %x, T {Y|S})",
	"%s = shl T X, {1|2|3}\n%t = add T %s, Y\n%r = add T %t, {C|X}",
	"%s = add T X, C\n%t = {shl|mul} T %s, 3\n%r = add T %t, Y",
	"%n = and T Y, B\n%s = shl T {1|-1}, %n\n%m = {xor|add|or} T %s, {-1|0}\n%r = {and|and|or|xor} T X, %m",
	"%x = freeze T X\n%s = {add T %x, -1|sub T 0, %x|xor T Y, -1}\n%r = {and|xor} T %x, %s",
	"%n = trunc T X to N\n%r = {zext|sext} N %n to T",
	"%x = {zext|sext} T X to W\n%y = {zext|sext} T Y to W\n%w = {add|sub|mul|and|xor} W %x, %y\n%s = {lshr|shl|ashr} W %w, {0|S|B}\n%r = trunc W %s to T",
	"%x = {zext|sext} T X to W\n%w = mul W %x, %x\n%s = lshr W %w, B\n%t = lshr W %s, 1\n%h = trunc W %t to T\n%l = trunc W %w to T\n%r = xor T %h, %l",
	"%l = load N, ptr M\n%r = {zext|sext} N %l to T",
	"%l = load T, ptr M\n%w = sext T %l to W\n%s = lshr W %w, S\n%t = trunc W %s to T\n%r = add T %t, %l",
	"%l = load T, ptr M\n%r = {add|sub|mul|and|or|xor} T {X, %l|%l, X|%l, C}",
	"%i = and T X, 7\n%j = add T %i, {0|1|3}\n%p = getelementptr {i8|i16|i32|i64|[3 x i16]|[3 x i32]}, ptr %a, T %j\n%r = load T, ptr %p, align 1",
	"%p = freeze ptr O\n%l = load T, ptr %p\n%s = {add|sub|and|or|xor} T {%l, X|X, %l|%l, C|%l, 1|%l, -1|0, %l}\nstore T %s, ptr %p\n%r = freeze T X",
	"%p = freeze ptr O\n%l = load T, ptr %p\n%s = {shl|lshr|ashr} T %l, S\nstore T %s, ptr %p\n%r = load T, ptr O",
	"%p = freeze ptr O\n%l = load T, ptr %p\n%s = {add|sub|and} T %l, {1|-1|X}\nstore T %s, ptr %p\n%k = icmp {eq|ne} T {%s, 0|%l, 1}\nBRANCH",
	"%n = trunc T X to N\nstore N %n, ptr O\nstore T {C|Y}, ptr O\n%r = load T, ptr O",
	"%k = icmp PRED T X, {Y|C|P|0|1|-1}\nUSE",
	"%k = icmp PRED T X, {Y|C|P|0|1|-1}\nUSE",
	"%l = load T, ptr M\n%k = icmp PRED T {%l, X|X, %l|%l, C|%l, 0}\nUSE",
	"%l = load N, ptr M\n%e = {zext|sext} N %l to T\n%n = trunc T X to N\n%f = {zext|sext} N %n to T\n%k = icmp PRED T {%e, %f|%e, C|%f, C}\nUSE",
	"%l = load T, ptr M\n%s = {lshr|ashr} T {%l|X}, {0|0|S}\n%m = and T %s, {C|P|Y|1}\n%k = icmp {eq|ne} T %m, {0|0|P}\nUSE",
	"%n = and T Y, B\n%s = {shl T 1|lshr T X}, %n\n%m = and T %s, {X|1}\n%k = icmp {eq|ne} T %m, 0\nUSE",
	"%x = freeze T X\n%s = {add|sub|and|shl|ashr} T %x, {S|1}\n%k = icmp PRED T %s, {0|%x|1}\nUSE",
	"%x = freeze T X\n%s = add T %x, Y\n%k = icmp {ult|uge|ugt} T %s, %x\n%z = zext i1 %k to T\n%t = {add|sub} T Y, %s\n%r = {add|sub} T %t, %z",
	"%x = zext T X to W\n%y = {zext|sext} T Y to W\n%s = shl W %x, B\n%w = {add|sub} W %s, {%y|C}\n%h = lshr W %w, B\n%r = trunc W %h to T",
	"%x = zext T X to W\n%y = sext T Y to W\n%h = shl W %x, B\n%w = {add|sub|or} W %h, %y\n%j = {zext|sext} T X to W\n%k = icmp PRED W %w, {%j|%y|%h|C}\nUSE",
	"%x = sext T X to i256\n%y = sext T Y to i256\n%h = shl i256 %x, {0|60|130}\n%w = {add|sub} i256 %h, {%y|1|-1}\n%s = lshr i256 %w, {64|128|190}\n" +
		"%n = trunc i256 %s to T\nstore T %n, ptr O\n%k = icmp PRED i256 %w, {%y|%h|5}\nUSE",
	"%i = zext i1 K to T\n%o = call [T, i1] @llvm.{uadd|usub}.with.overflow(T X, T {Y|C})\n%v = extractvalue [T, i1] %o, 0\n%e = extractvalue [T, i1] %o, 1\n" +
		"%p = call [T, i1] @llvm.{uadd|usub}.with.overflow(T %v, T %i)\n%s = extractvalue [T, i1] %p, 0\n%f = extractvalue [T, i1] %p, 1\nstore T %s, ptr O\n%k = {or|xor} i1 %e, %f\nUSE",
	"%x = freeze T X\n%y = freeze T Y\n%s = {sub T %x, %y|sub T %y, %x|add T %x, -1|add T %x, -5}\nstore T %s, ptr O\n%k = icmp PRED T %x, {%y|%y|0|1|5}\nUSE",
	"%k = icmp PRED T X, {Y|C|0}\n%z = zext i1 %k to T\n%r = {add|sub} T Y, %z",
	"%n = call T @llvm.abs(T X, i1 false)\n%r = sub T {0|Y|C}, %n",
	"%p = alloca T\nstore T {X|1|0}, ptr %p\n%o = atomicrmw {add|sub} ptr %p, T {1|-1|3|Y} monotonic\n%l = load T, ptr %p\nstore T %l, ptr O\n%k = icmp PRED T %o, {0|1|-1|3}\nUSE",
	"%p = alloca T\nstore T X, ptr %p\n%o = cmpxchg ptr %p, T {X|0}, T Y monotonic monotonic\n%l = load T, ptr %p\nstore T %l, ptr O\n%k = extractvalue [T, i1] %o, 1\nUSE",
	"%m = urem T X, {3|5|6|8|10|100}\n%k = icmp {eq|ne} T %m, {0|1|2|7}\nUSE",
	"%r = call T @llvm.{ctpop|bitreverse}(T X)",
	"%n = call T @llvm.ctpop(T X)\n%r = and T %n, 1",
	"%x = sext T X to i128\n%y = zext T Y to i128\n%n = call i128 @llvm.{fshl|fshr}(i128 %x, i128 {%x|%y}, i128 %y)\n%s = lshr i128 %n, {0|50|64}\n%r = trunc i128 %s to T",
	"%x = sext T X to i128\n%y = sext T Y to i128\n%n = call i128 @llvm.{uadd.sat|usub.sat|sadd.sat}(i128 %x, i128 {%y|42})\n%s = lshr i128 %n, {0|64}\n%r = trunc i128 %s to T",
	"%r = call T @llvm.{scmp|ucmp|usub.sat|sadd.sat}(T X, T Y)",
	"%n = trunc T X to i5\n%m = call i5 @llvm.{ctpop|bitreverse}(i5 %n)\n%r = zext i5 %m to T",
	"%f = sitofp T X to double\n%i = bitcast double %f to i64\n%j = sext T Y to i65\n%l = trunc i65 %j to i64\n%m = {and|or|xor} i64 %i, {%l|-9223372036854775808}\n" +
		"%n = bitcast i64 %m to double\n%q = fcmp olt double %n, 3.5\n%r = zext i1 %q to T",
	"%k = {and|or|xor} i1 K, {K|true}\nUSE",
	"%k = trunc T X to i1\nUSE",
	"%n = call T @llvm.ctpop(T X)\n%k = icmp {eq T %n, 1|ne T %n, 1|ult T %n, 2|ugt T %n, 1|ult T %n, 3}\nUSE",
	"%o = call [T, i1] @llvm.{sadd|uadd|ssub|usub|smul|umul}.with.overflow(T X, T {Y|C})\n%v = extractvalue [T, i1] %o, 0\nstore T %v, ptr O\n%k = extractvalue [T, i1] %o, 1\nUSE",
	"%r = call T @llvm.{smin|smax|umin|umax|uadd.sat|ssub.sat}(T X, T {Y|C})",
	"%r = call T @llvm.{abs|ctlz|cttz}(T X, i1 false)",
	"%x = or T X, P\n%n = call T @llvm.{ctlz|cttz}(T %x, i1 true)\n%r = {xor T %n, B|sub T B, %n}",
	"%x = freeze T X\n%h = lshr T Y, 1\n%d = or T %h, 1\n%q = {udiv|sdiv} T %x, %d\n%m = {urem|srem} T %x, %d\n%r = xor T %q, %m",
	"%r = {udiv|sdiv|urem|srem} T X, {3|7|7|10|16|19|100}",
	"%x = {sitofp|uitofp} T X to F\n%y = sitofp T Y to F\n%q = {fadd|fsub|fmul|fdiv} F %x, {%y|0.0|2.5}\n%k = fcmp FPRED F %q, {%y|%x|0.0}\nUSE",
	"%x = sitofp T X to F\n%y = sitofp T Y to F\n%q = fdiv F %x, %y\n%k = fcmp FPRED F %q, %y\n%s = select i1 {%k|%k|K}, F {%q, F %y|%y, F %q|%x, F 0.0|1.0, F %x}\n%r = call T @llvm.fptosi.sat(F %s)",
	"%x = sitofp T X to F\n%y = sitofp T Y to F\n%n = fneg F %y\n%q = call F @llvm.{minnum|maxnum|copysign}(F %x, F %n)\n%h = fmul F %q, 0.375\n" +
		"%s = call F @llvm.{floor|ceil|trunc|fabs|rint}(F %h)\n%r = call T @llvm.{fptosi|fptoui}.sat(F %s)",
}

var abbreviations = strings.NewReplacer(
	"FPRED", "{oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une}",
	"PRED", "{eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge}",
	"USE", "{%r = zext i1 %k to T|%r = sext i1 %k to T|SELECT|SELECT|BRANCH|BRANCH|%u = zext i1 %k to i8\nstore i8 %u, ptr O\n%r = freeze T X}",
)

var (
	choicePattern = regexp.MustCompile(`\{[^{}]*\}`)
	letterPattern = regexp.MustCompile(`\b[A-Z]\b`)
	accessPattern = regexp.MustCompile(`(?m)^(.*(load|store) .*ptr %\w+)$`)
	localPattern  = regexp.MustCompile(`%[c-z]\b|(?m)^[c-z]:`)
)

// scalarCase writes a function of a few idioms.
type scalarCase struct {
	*rand.Rand
	bits          int
	float         string
	values, tests []string
	strings.Builder
}

func (c *scalarCase) choose(text string) string {
	return choicePattern.ReplaceAllStringFunc(text, func(choices string) string {
		return pick(c.Rand, strings.Split(choices[1:len(choices)-1], "|"))
	})
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func (c *scalarCase) letter(letter string) string {
	signed := func(x uint64) string { return fmt.Sprint(int64(x) << (64 - c.bits) >> (64 - c.bits)) }
	power := uint64(1) << pick(c.Rand, []int{c.IntN(c.bits), 7, 8, 16, 31, 32})
	switch letter {
	case "X", "Y":
		return pick(c.Rand, c.values[max(len(c.values)-3, 0):])
	case "K":
		return pick(c.Rand, c.tests)
	case "C":
		return signed(pick(c.Rand, []uint64{power - 1, -power, ^power, power, c.Uint64(), c.Uint64N(256), 255 * power}))
	case "P":
		return signed(1 << c.IntN(c.bits))
	case "M", "O":
		return fmt.Sprintf("%%%s%d", letter, c.IntN(3))
	}
	return map[string]string{
		"S": fmt.Sprint(c.IntN(c.bits)), "B": fmt.Sprint(c.bits - 1), "T": fmt.Sprint("i", c.bits), "F": c.float,
		"N": fmt.Sprint("i", max(c.bits>>(1+len(c.values)%2), min(c.bits/2, 8))), "W": fmt.Sprint("i", 2*c.bits),
	}[letter]
}

func (c *scalarCase) add(idiom string) {
	step := len(c.values)
	text := c.choose(abbreviations.Replace(idiom))
	text = c.choose(strings.NewReplacer(
		"SELECT", "%u = load T, ptr M\n%r = select i1 %k, T {X|C|%u|0}, T {Y|C|%u|0}",
		"BRANCH", "br i1 %k, label %c, label %d\nc:\nstore T X, ptr O\nbr label %g\nd:\nbr label %g\ng:\n%r = phi T [{X|C}, %c], [{Y|0}, %d]",
	).Replace(text))
	text = strings.ReplaceAll(text, "[T, i1]", "{T, i1}")
	if c.float == "x86_fp80" {
		text = strings.NewReplacer("0.0", "0xK00000000000000000000", "1.0", "0xK3FFF8000000000000000",
			"2.5", "0xK4000A000000000000000", "0.375", "0xK3FFDC000000000000000").Replace(text)
	}
	if c.bits == 8 { // an i4 in memory has undefined bits beside it
		text = strings.ReplaceAll(text, "store N %n", "store T X")
		text = strings.ReplaceAll(text, "%l = load N, ptr M", "%l = trunc T Y to N")
	}
	text = localPattern.ReplaceAllStringFunc(letterPattern.ReplaceAllStringFunc(text, c.letter), func(name string) string {
		return strings.Replace(fmt.Sprint(name, step), fmt.Sprint(":", step), fmt.Sprint(step, ":"), 1)
	})
	fmt.Fprintln(c, accessPattern.ReplaceAllString(text, "$1, align 1"))
	c.values = append(c.values, fmt.Sprint("%r", step))
	if test := fmt.Sprint("%k", step); strings.Contains(text, test+" =") {
		c.tests = append(c.tests, test)
	}
}

func scalarFunction(random *rand.Rand, index int) string {
	c := scalarCase{Rand: random, bits: pick(random, []int{8, 16, 32, 32, 64, 64, 64}), float: pick(random, []string{"float", "double", "x86_fp80"})}
	fmt.Fprintf(&c, "define void @f%d(ptr %%a, ptr %%b, ptr %%out) {\n", index)
	for i := range 3 {
		fmt.Fprintf(&c, "%%M%[1]d = getelementptr i8, ptr %%b, i64 %[2]d\n%%O%[1]d = getelementptr i8, ptr %%out, i64 %[2]d\n", i, 8*i)
	}
	fmt.Fprintf(&c, "%%A = load i%[1]d, ptr %%a, align 1\n%%B = load i%[1]d, ptr %%b, align 1\n%%K = icmp ult i%[1]d %%A, %%B\nstore i%[1]d %%B, ptr %%O1, align 1\n", c.bits)
	c.values, c.tests = []string{"%A", "%B"}, []string{"%K"}
	for range 1 + random.IntN(5) {
		c.add(pick(random, idioms))
	}
	for i, v := range c.values[2:] {
		if i == len(c.values)-3 || random.IntN(3) == 0 {
			fmt.Fprintf(&c, "%%R%[1]d = getelementptr i64, ptr %%out, i64 %[2]d\n%%Z%[1]d = %[5]s i%[3]d %[4]s to i65\n%%Y%[1]d = trunc i65 %%Z%[1]d to i64\nstore i64 %%Y%[1]d, ptr %%R%[1]d, align 1\n",
				i, 4+i, c.bits, v, c.choose("{zext|sext}"))
		}
	}
	return c.String() + "ret void\n}\n"
}

// TestScalarsAgainstLLC runs random chains of the idioms, in both syntaxes and with and without BMI and AVX.
func TestScalarsAgainstLLC(t *testing.T) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
		t.Skip("this processor lacks AVX2 or BMI2")
	}
	random, functions, table := rand.New(rand.NewPCG(*scalarSeed, 0)), make([]string, *scalarCases), ""
	for i := range functions {
		functions[i] = scalarFunction(random, i)
		table += fmt.Sprintf("ptr @f%d, ", i)
	}
	source := fmt.Sprintf("%s@cases = constant [%d x ptr] [%sptr null]\n", strings.Join(functions, ""), len(functions)+1, table)
	want := hashesOf(t, output(t, []byte(source), testenv.Tool(t, "llc"), "-O0", "-fast-isel=false", "-relocation-model=pic"), len(functions))
	for _, options := range []backend.Options{
		{OptLevel: 2, Verify: true}, {}, {OptLevel: 2, CPU: "x86-64-v3"}, {OptLevel: 2, CPU: "x86-64-v2", IntelSyntax: true},
	} {
		result, err := driver.Compile(t.Context(), driver.Input{Source: driver.Source{Text: source}}, driver.Config{Options: options})
		if err != nil {
			t.Fatalf("%+v: %v", options, err)
		}
		var assembly bytes.Buffer
		if _, err := result.Output.WriteTo(&assembly); err != nil {
			t.Fatal(err)
		}
		for i, got := range hashesOf(t, assembly.Bytes(), len(functions)) {
			if got != want[i] {
				t.Fatalf("with %+v, this differs from llc's:\n%s", options, functions[i])
			}
		}
	}
}
