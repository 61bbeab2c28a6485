package x86_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/testenv"
)

// vectorDriver calls each case on the same inputs and prints a hash of what it wrote.
const vectorDriver = `
#include <stdio.h>
#include <string.h>
extern void (*cases[])(void *, void *, void *);
int main(void) {
  for (int i = 0; cases[i]; i++) {
    unsigned long long hash = 0, state = 1;
    for (int trial = 0; trial < 24; trial++) {
      _Alignas(16) unsigned char in[2][128], out[512] = {0};
      for (int j = 0; j < 256; j++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        in[j / 128][j % 128] = trial % 3 ? state >> 56 : "\0\0\1\x7f\x80\xff\xff\xff"[state >> 61];
      }
      if (trial % 4 == 0) memcpy(in[1], in[0], trial);
      cases[i](in[0], in[1], out);
      for (int j = 0; j < 512; j++) hash = hash * 1000003 + out[j];
    }
    printf("%llx\n", hash);
  }
}`

type vectorType struct {
	lanes int
	lane  string
	bits  int
}

func (v vectorType) String() string { return fmt.Sprintf("<%d x %s>", v.lanes, v.lane) }

func (v vectorType) of(lane string) string { return fmt.Sprintf("<%d x %s>", v.lanes, lane) }

// vectorCase computes %r, of type result, from %x and %y.
type vectorCase struct {
	input  vectorType
	result string
	body   string
}

func vectorTypes() (types []vectorType) {
	for _, lane := range []vectorType{{0, "i8", 8}, {0, "i16", 16}, {0, "i32", 32}, {0, "i64", 64}, {0, "float", 32}, {0, "double", 64}} {
		for _, bits := range []int{128, 256, 512} {
			types = append(types, vectorType{bits / lane.bits, lane.lane, lane.bits})
		}
	}
	return types
}

// randomMask favours the regular patterns that have instructions of their own.
func randomMask(random *rand.Rand, n int) []int {
	group := max(n>>(1+random.IntN(6)), 1)
	kind, start, stride, sources := random.IntN(8), random.IntN(n), 1+random.IntN(3), n*(1+random.IntN(2))
	mask := make([]int, n)
	for i := range mask {
		if i%group != 0 {
			mask[i] = (mask[i-1] + 1) % (2 * n)
			continue
		}
		mask[i] = [...]int{
			random.IntN(sources), random.IntN(sources) / group * group, start + i*stride, start, i + n*random.IntN(2),
			i/group%2*n + i/(2*group)*group + start/(n/2)*(n/2), i ^ start, i/2 + start/(n/2)*(n/2),
		}[kind] % (2 * n)
	}
	if n >= 8 && random.IntN(4) == 0 { // the same in both halves
		for i := range n / 2 {
			mask[i] = mask[i]/n*n + mask[i]%(n/2)
			mask[n/2+i] = mask[i] + n/2
		}
	}
	return mask
}

func shuffleCases(v vectorType) (cases []vectorCase) {
	random := rand.New(rand.NewPCG(uint64(v.lanes), uint64(v.bits)))
	for range 10 * min(v.lanes, 8) * 256 / max(v.lanes*v.bits, 256) {
		var lanes, kept []string
		gaps := random.IntN(4)
		for i, lane := range randomMask(random, v.lanes) {
			if i > 0 && (gaps == 0 && random.IntN(3) == 0 || gaps == 1 && i >= v.lanes/2) {
				lanes, kept = append(lanes, "i32 poison"), append(kept, fmt.Sprint("i32 ", v.lanes))
			} else {
				lanes, kept = append(lanes, fmt.Sprint("i32 ", lane)), append(kept, fmt.Sprint("i32 ", i))
			}
		}
		second := [...]string{"%y", "%y", "%y", "zeroinitializer"}[random.IntN(4)]
		cases = append(cases, vectorCase{v, v.String(), fmt.Sprintf(
			"%%s = shufflevector %[1]v %%x, %[1]v %[2]s, %[3]s <%[4]s>\n%%f = freeze %[1]v %%s\n%%r = shufflevector %[1]v %%f, %[1]v zeroinitializer, %[3]s <%[5]s>",
			v, second, v.of("i32"), strings.Join(lanes, ", "), strings.Join(kept, ", "))})
	}
	return cases
}

var laneRounds = flag.Int("lane-rounds", 1, "how many times over to make the random cases of lanes")

// laneCases are random chains of the operations that move and clear lanes, and shifts by lanes that differ.
func laneCases(v vectorType) (cases []vectorCase) {
	random := rand.New(rand.NewPCG(uint64(v.bits), uint64(v.lanes+len(v.lane))))
	constant := func(lane string, lanes []int, modulus int) string {
		texts := make([]string, len(lanes))
		for i, x := range lanes {
			texts[i] = fmt.Sprint(lane, " ", x%modulus)
		}
		return "<" + strings.Join(texts, ", ") + ">"
	}
	total, index := v.lanes*v.bits, func() int { return random.IntN(v.lanes) }
	for range *laneRounds * 3072 / total / 2 {
		body, values := "", []string{"%x", "%y", "zeroinitializer"}
		for step := range 1 + random.IntN(4) {
			last, other := values[len(values)-1], pick(random, values)
			if step == 0 && random.IntN(3) > 0 {
				last = "%x"
			}
			bits := 8 << random.IntN(4)
			view := vectorType{total / bits, fmt.Sprint("i", bits), bits}
			viewed := "%p# = bitcast $T LAST to $V\n%q# = bitcast $T OTHER to $V\n"
			lanes := constant("i32", randomMask(random, view.lanes), 2*view.lanes)
			amounts := constant(view.lane, pick(random, [][]int{random.Perm(view.lanes + bits)[:view.lanes], randomMask(random, view.lanes)}), pick(random, []int{2, bits, bits}))
			shuffled := viewed + "%s# = shufflevector $V %p#, $V %q#, " + view.of("i32") + " " + lanes + "\n%v# = bitcast $V %s# to $T"
			text := pick(random, []string{
				shuffled, shuffled, shuffled,
				viewed + "%s# = " + pick(random, []string{"shl", "lshr", "ashr"}) + " $V %p#, " +
					pick(random, []string{amounts, amounts, fmt.Sprintf("splat (%s %d)", view.lane, pick(random, []int{1, bits / 2, bits - 1}))}) + "\n%v# = bitcast $V %s# to $T",
				viewed + "%s# = call $V @llvm." + pick(random, []string{"fshl", "fshr"}) + "($V %p#, $V %p#, $V " + pick(random, []string{amounts, "%q#"}) + ")\n%v# = bitcast $V %s# to $T",
				viewed + fmt.Sprintf("%%m# = and $V %%q#, splat (%s %d)\n%%n# = shufflevector $V %%m#, $V poison, %s splat (i32 %d)\n%%s# = %s $V %%p#, %%n#\n%%v# = bitcast $V %%s# to $T",
					view.lane, bits-1, view.of("i32"), random.IntN(view.lanes), pick(random, []string{"shl", "lshr", "ashr"})),
				viewed + fmt.Sprintf("%%c# = icmp %s $V %%p#, %s\n%%d# = icmp %s $V %%q#, %%p#\n%%e# = %s %s %%c#, %%d#\n%%s# = %s\n%%v# = bitcast $V %%s# to $T",
					pick(random, []string{"ne", "slt", "sgt", "ule"}), pick(random, []string{"zeroinitializer", "splat (" + view.lane + " -1)", amounts}),
					pick(random, []string{"ne", "sge", "ugt", "eq"}), pick(random, []string{"and", "or", "xor"}), view.of("i1"),
					pick(random, []string{"select " + view.of("i1") + " %e#, $V %p#, $V %q#", "sext " + view.of("i1") + " %e# to $V"})),
				fmt.Sprintf("%%e# = extractelement $T OTHER, i32 %d\n%%v# = insertelement $T LAST, $E %%e#, i32 %d", index(), index()),
				fmt.Sprintf("%%g# = getelementptr $E, ptr %%b, i32 %d\n%%e# = load $E, ptr %%g#, align 1\n%%v# = insertelement $T LAST, $E %%e#, i32 %d", index(), index()),
				fmt.Sprintf("%%e# = load $E, ptr %%a, align 1\n%%i# = insertelement $T LAST, $E %%e#, i32 %d\n%%v# = insertelement $T %%i#, $E %%e#, i32 %d", index(), index()),
				fmt.Sprintf("%%e# = extractelement $T LAST, i32 %d\n%%g# = getelementptr i64, ptr %%out, i32 1#\nstore $E %%e#, ptr %%g#, align 1\n%%v# = bitcast $T OTHER to $T", index()),
			})
			body += strings.NewReplacer("LAST", last, "OTHER", other, "$T", v.String(), "$V", view.String(), "$E", v.lane, "#", fmt.Sprint(step)).Replace(text) + "\n"
			values = append(values, fmt.Sprintf("%%v%d", step))
		}
		cases = append(cases, vectorCase{v, v.String(), fmt.Sprintf("%s%%r = bitcast %[2]v %[3]s to %[2]v", body, v, values[len(values)-1])})
	}
	return cases
}

// strideCases take apart and weave together the records of an array, as vectorised loops do.
func strideCases(v vectorType) (cases []vectorCase) {
	add := func(from, to vectorType, source func(i int) int) {
		var lanes []string
		for i := range to.lanes {
			lanes = append(lanes, fmt.Sprint("i32 ", source(i)))
		}
		cases = append(cases, vectorCase{from, to.String(), fmt.Sprintf("%%r = shufflevector %[1]v %%x, %[1]v %%y, %s <%s>", from, to.of("i32"), strings.Join(lanes, ", "))})
	}
	for stride := 2; stride <= 4 && v.lanes*v.bits <= 256; stride++ {
		records := vectorType{stride * v.lanes, v.lane, v.bits}
		for field := range stride {
			add(records, v, func(i int) int { return i*stride + field })
		}
		add(records, records, func(i int) int { return i%stride*v.lanes + i/stride })
		add(vectorType{2 * v.lanes, v.lane, v.bits}, records, func(i int) int { return i%stride*v.lanes + i/stride })
	}
	return cases
}

func operationCases(v vectorType) (cases []vectorCase) {
	add := func(result, body string, args ...string) {
		replacer := strings.NewReplacer("$T", v.String(), "$E", v.lane, "$M", v.of("i1"), "$R", result, "$I", v.of("i32"))
		for _, arg := range args {
			cases = append(cases, vectorCase{v, result, strings.ReplaceAll(replacer.Replace(body), "$_", arg)})
		}
	}
	own, lanes := v.String(), []string{"0", "1", fmt.Sprint(v.lanes / 2), fmt.Sprint(v.lanes - 1)}
	add(v.lane, "%r = extractelement $T %x, i32 $_", lanes...)
	add(own, "%e = extractelement $T %y, i32 1\n%r = insertelement $T %x, $E %e, i32 $_", lanes...)
	splat := "%e = load $E, ptr %b\n%i = insertelement $T poison, $E %e, i32 0\n%s = shufflevector $T %i, $T poison, $I zeroinitializer\n"
	add(own, splat+"%r = freeze $T %s", "")
	for _, loads := range [][2]int{{v.lanes, 3}, {v.lanes, 1}, {v.lanes / 2, 1}, {v.lanes - 1, 1}} { // how many, and how far apart
		built := "%v0 = bitcast $T zeroinitializer to $T\n"
		for i := range loads[0] {
			built += fmt.Sprintf("%%p%[1]d = getelementptr $E, ptr %%a, i32 %[2]d\n%%e%[1]d = load $E, ptr %%p%[1]d, align 1\n%%v%[3]d = insertelement $T %%v%[1]d, $E %%e%[1]d, i32 %[1]d\n",
				i, i*loads[1]%v.lanes, i+1)
		}
		add(own, built+fmt.Sprintf("%%r = freeze $T %%v%d", loads[0]), "")
	}

	if v.lane[0] != 'i' {
		preds := strings.Fields("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno")
		add(own, "%c = fcmp $_ $T %x, %y\n%r = select $M %c, $T %x, $T %y", preds...)
		// Numbers from random bits are mostly huge or tiny, so these are made from integers.
		moderate := "%n = load " + v.of("i32") + ", ptr %a, align 1\n%f = sitofp $I %n to $T\n%m = fmul $T %f, splat ($E 0x3F10000000000000)\n"
		for _, lane := range []string{"i8", "i16", "i32"} {
			add(v.of(lane), "%r = call $R @llvm.$_.sat($T %x)", "fptosi", "fptoui")
			add(v.of(lane), moderate+"%r = call $R @llvm.$_.sat($T %m)", "fptosi", "fptoui")
		}
		add(own, moderate+"%r = call $T @llvm.round($T %m)", "")
		add(v.of("i32"), moderate+"%u = fadd $T %f, splat ($E 2147483648.0)\n%s = fmul $T %u, splat ($E 0.75)\n%r = fptoui $T %s to $R", "")
		return cases
	}
	add(own, "%r = $_ $T %x, %y", "add", "sub", "mul", "and", "xor")
	add(own, "%r = call $T @llvm.$_($T %x, $T %y)", strings.Fields("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat")...)
	add(own, "%r = call $T @llvm.$_($T %x, i1 false)", "abs", "ctlz", "cttz")
	add(own, "%r = $_ $T %x, splat ($E 7)", "shl", "lshr", "ashr", "udiv", "srem")
	add(own, "%r = mul $T %x, splat ($E $_)", "2", "3", "7", "16", "65", "-127")
	add(own, "%r = call $T @llvm.ctpop($T %x)", "")
	add(own, "%c = icmp ult $T %x, %y\n%s = $_ $T %x, %y\n%r = select $M %c, $T %s, $T %x", "add", "sub")
	add(own, "%c = icmp sgt $T %x, %y\n%s = $_ $T %x, %y\n%r = select $M %c, $T %x, $T %s", "add", "sub")
	if v.bits < 32 {
		for _, term := range []string{"%t = add $I %p, %q", "%t = mul $I %p, %q", "%d = sub $I %p, %q\n%t = call $I @llvm.abs($I %d, i1 true)"} {
			add("i32", "%p = $_ $T %x to $I\n%q = $_ $T %y to $I\n"+term+"\n%r = call i32 @llvm.vector.reduce.add($I %t)", "zext", "sext")
		}
	}
	for _, rounding := range []string{"0", "1"} {
		add(own, strings.NewReplacer("$W", v.of("i128"), "$1", rounding).Replace("%p = $_ $T %x to $W\n%q = $_ $T %y to $W\n%s = add $W %p, %q\n"+
			"%t = add $W %s, splat (i128 $1)\n%h = lshr $W %t, splat (i128 1)\n%r = trunc $W %h to $T"), "zext", "sext")
	}
	amounts := fmt.Sprintf(", splat ($E %d)\n%%r = $_ $T %%x, %%n", v.bits-1)
	add(own, "%n = and $T %y"+amounts, "shl", "lshr", "ashr")
	add(own, strings.Replace(splat, "%e = load $E, ptr %b", fmt.Sprintf("%%l = load $E, ptr %%b\n%%e = and $E %%l, %d", v.bits-1), 1)+"%r = $_ $T %x, %s", "shl", "lshr", "ashr")
	preds := strings.Fields("eq ne sgt sge slt sle ugt uge ult ule")
	add(own, "%c = icmp $_ $T %x, %y\n%r = select $M %c, $T %y, $T splat ($E 5)", preds...)
	add("i128", fmt.Sprintf("%%c = icmp $_ $T %%x, %%y\n%%m = bitcast $M %%c to i%[1]d\n%%r = zext i%[1]d %%m to i128", v.lanes), preds...)
	add(v.lane, "%r = call $E @llvm.vector.reduce.$_($T %x)", "add", "umax", "xor")
	add("i128", fmt.Sprintf("%%c = $_\n%%m = bitcast $M %%c to i%[1]d\n%%r = zext i%[1]d %%m to i128", v.lanes),
		"icmp slt "+own+" %x, zeroinitializer", "trunc "+own+" %x to "+v.of("i1"))
	add(own, "%c = icmp $_ $T %x, splat ($E 1)\n%r = sext $M %c to $T", "ugt", "ule", "uge")
	add(own, "%o = call {$T, $M} @llvm.$_.with.overflow($T %x, $T %y)\n%c = extractvalue {$T, $M} %o, 1\n%r = sext $M %c to $T", "sadd", "ssub")
	add(own, "%r = $_ $T %x, splat ($E 8)", "sdiv", "srem")
	for _, bits := range []int{8, 16, 32, 64} {
		if result := v.of(fmt.Sprint("i", bits)); bits < v.bits {
			add(result, "%r = trunc $T %x to $R", "")
			limit := 1 << (bits - 1)
			add(result, "%l = call $T @llvm.smax($T %x, $T splat ($E $_))\n%h = call $T @llvm.smin($T %l, $T splat ($E "+fmt.Sprint(limit-1)+"))\n%r = trunc nsw $T %h to $R", fmt.Sprint(-limit))
			add(result, "%l = call $T @llvm.smax($T %x, $T zeroinitializer)\n%h = call $T @llvm.umin($T %l, $T splat ($E $_))\n%r = trunc nuw $T %h to $R", fmt.Sprint(2*limit-1))
		} else if bits > v.bits {
			add(result, "%r = $_ $T %x to $R", "zext", "sext")
		}
	}
	add(v.of("float"), "%r = $_ $T %x to $R", "sitofp", "uitofp")
	add(v.of("double"), "%r = $_ $T %x to $R", "sitofp", "uitofp")
	return cases
}

func vectorProgram() (source string, cases []vectorCase) {
	for _, v := range vectorTypes() {
		cases = slices.Concat(cases, shuffleCases(v), laneCases(v), strideCases(v), operationCases(v))
	}
	var text, table strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&text, "define void @f%d(ptr %%a, ptr %%b, ptr %%out) {\n%%x = load %[2]v, ptr %%a, align 1\n%%y = load %[2]v, ptr %%b, align 16\n%s\nstore %s %%r, ptr %%out, align 1\nret void\n}\n",
			i, c.input, c.body, c.result)
		fmt.Fprintf(&table, "ptr @f%d, ", i)
	}
	fmt.Fprintf(&text, "@cases = constant [%d x ptr] [%sptr null]\n", len(cases)+1, &table)
	return text.String(), cases
}

func output(t *testing.T, input []byte, command string, args ...string) []byte {
	t.Helper()
	process := exec.Command(command, args...)
	var complaints bytes.Buffer
	process.Stdin, process.Stderr = bytes.NewReader(input), &complaints
	text, err := process.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s", command, err, &complaints)
	}
	return text
}

// hashesOf runs the cases in an object, or in assembly.
func hashesOf(t *testing.T, code []byte, count int) []string {
	t.Helper()
	folder := t.TempDir()
	path, program := filepath.Join(folder, either(bytes.HasPrefix(code, []byte("\x7fELF")), "cases.o", "cases.s")), filepath.Join(folder, "program")
	if err := os.WriteFile(path, code, 0o666); err != nil {
		t.Fatal(err)
	}
	output(t, []byte(vectorDriver), testenv.Tool(t, "gcc"), "-O1", path, "-xc", "-", "-lm", "-o", program)
	hashes := strings.Fields(string(output(t, nil, program)))
	if len(hashes) != count {
		t.Fatalf("%d of %d cases ran", len(hashes), count)
	}
	return hashes
}

// TestVectorsAgainstLLC runs every kind of vector operation, at each level of SSE and AVX.
func TestVectorsAgainstLLC(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("this processor lacks AVX2")
	}
	source, cases := vectorProgram()
	want := hashesOf(t, output(t, []byte(source), testenv.Tool(t, "llc"), "-O0", "-filetype=obj", "-relocation-model=pic"), len(cases))
	levels := []string{"+sse2", "+ssse3", "+sse4.2", "+avx", "+avx2"}
	if hasAVX512 && *everyLevel {
		levels = append(levels, evexLevels...)
	} else if hasAVX512 {
		levels = append(levels, evexLevels[0])
	}
	for _, features := range levels {
		for _, level := range []int{0, 2} {
			for i, got := range hashesOf(t, objectOf(t, source, backend.Options{OptLevel: level, Features: features}), len(cases)) {
				if got != want[i] {
					t.Errorf("with %s at -O%d, f%d of %v differs from llc's:\n%s", features, level, i, cases[i].input, cases[i].body)
				}
			}
		}
	}
}
