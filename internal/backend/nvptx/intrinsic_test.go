package nvptx_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/backend/nvptx"
	"github.com/gollc/gollc/internal/backend/nvptx/nvvm"
)

var everyIntrinsic = flag.Bool("intrinsics", false, "try every intrinsic on every processor, not a sample")

var (
	// absent matches the intrinsics that stand for no instruction of PTX. docs/nvptx.md lists them.
	absent = regexp.MustCompile(`nvvm\.(bf2h|lg2\.approx\.d|f(ma|min|max)\..*(ftz|sat).*bf16|wmma.*f(16|32)\.satfinite|sust\.p.*i(8|16))`)
	// lowered matches those that become the IR's own instructions, which test/nvptx covers.
	lowered = regexp.MustCompile(`nvvm\.(atomic|ldu|reflect|compiler|texsurf|internal)`)
	// old matches the names in the tables that LLVM 22 upgrades, or has yet to add.
	old = regexp.MustCompile(`nvvm\.(barrier0|barrier$|barrier\.(n|sync)|bar\.sync|abs\.bf16|fabs.*\.[fd]$|ex2.*\.(f|f16x2)$|move\.ptr$|` +
		`(rcp|r?sqrt|sin|cos|lg2)\.approx.*f32|rcp\.approx\.f$|tanh)`)
	// retired matches those that no processor of today's ptxas has.
	retired = regexp.MustCompile(`nvvm\.(shfl\.[^s]|vote\.\w+$)`)
)

func formOf(name string) *nvvm.Intrinsic {
	for in := range nvvm.Lookup(strings.TrimPrefix(name, "llvm.")) {
		return in
	}
	return nil
}

// sample returns the intrinsics to try.
func sample(t *testing.T) []declaration {
	random := rand.New(rand.NewPCG(*firstSeed, 0))
	return slices.DeleteFunc(declarations(t), func(d declaration) bool {
		return formOf(d.name) == nil || !*everyIntrinsic && random.IntN(12) > 0
	})
}

func immediatesOf(in *nvvm.Intrinsic) []nvvm.Operand {
	return slices.DeleteFunc(slices.Clone(in.Operands), func(o nvvm.Operand) bool { return o.Kind != nvvm.Immediate })
}

// pick returns a value for each immediate argument: the least in round 0, the greatest in round 1, and then any.
func pick(in *nvvm.Intrinsic, round int) (values []int64) {
	random := rand.New(rand.NewPCG(*firstSeed, uint64(round)))
	for _, o := range immediatesOf(in) {
		low, high := max(o.Min, 0), min(o.Max, 256)
		values = append(values, []int64{low, high, low + random.Int64N(high-low+1)/o.Step*o.Step}[min(round, 2)])
	}
	return values
}

func TestTablesHoldWhatLLVMHas(t *testing.T) {
	names := map[string]bool{}
	for _, d := range declarations(t) {
		names[d.name] = true
		if in := formOf(d.name); (in == nil) != (absent.MatchString(d.name) || lowered.MatchString(d.name)) {
			t.Errorf("%s: in the tables: %t", d.name, in != nil)
		} else if in != nil {
			checkEffects(t, &d, in.Effects)
			checkBounds(t, &d, immediatesOf(in))
		}
	}
	for _, name := range nvvm.Names() {
		if !names[name] && !old.MatchString(name) {
			t.Errorf("LLVM has no %s", name)
		}
	}
}

// checkEffects makes sure that the tables promise the optimiser no more than LLVM does.
func checkEffects(t *testing.T, d *declaration, effects nvvm.Effects) {
	has := func(text string) bool { return strings.Contains(d.attributes, text) }
	var least nvvm.Effects
	switch {
	case has("memory(none)"):
	case has("memory(inaccessiblemem: readwrite)"):
		least = nvvm.Stateful
	case has("read)") && !has("write"):
		least = nvvm.Reads
	default:
		least = nvvm.Reads | nvvm.Writes
	}
	if has("convergent") || strings.Contains(d.name, ".sync.aligned") || strings.Contains(d.name, "vvm.mma") || strings.Contains(d.name, "wmma") {
		least |= nvvm.Convergent
	}
	if has("noreturn") {
		least |= nvvm.Stops
	}
	if effects&least != least || has("speculatable") && effects&^nvvm.Stateful != 0 {
		t.Errorf("%s has the effects %06b, but LLVM says %s", d.name, effects, d.attributes)
	}
}

func checkBounds(t *testing.T, d *declaration, immediates []nvvm.Operand) {
	params := slices.DeleteFunc(slices.Clone(d.params), func(p parameter) bool { return !p.immediate })
	same := func(p parameter, o nvvm.Operand) bool {
		return p.bounds == nil || slices.Equal(p.bounds, []int64{o.Min, o.Max})
	}
	if !slices.EqualFunc(params, immediates, same) {
		t.Errorf("%s takes the constants %v, but LLVM says %v", d.name, immediates, params)
	}
}

var (
	noise    = regexp.MustCompile(`//.*|\.reg [^;]*<\d+>;|\s`)
	register = regexp.MustCompile(`%(p|rs|r|rd)\d+|%(temp|pair|answer|e2m1x2_in|e2m1x2_out|clc_handle)|tmp`)
)

// bodies returns the code of each function, with its registers numbered as they appear.
func bodies(ptx string) (all []string) {
	for _, function := range strings.Split(ptx, "// %bb.0:")[1:] {
		function, _, _ = strings.Cut(function, "// -- End function")
		var seen []string
		all = append(all, noise.ReplaceAllString(register.ReplaceAllStringFunc(function, func(name string) string {
			if !slices.Contains(seen, name) {
				seen = append(seen, name)
			}
			return "%" + strconv.Itoa(slices.Index(seen, name))
		}), ""))
	}
	return all
}

// TestIntrinsicsAgainstLLC compares instructions, qualifiers and the order of operands.
func TestIntrinsicsAgainstLLC(t *testing.T) {
	modules, names := map[string]*caller{"sm_60": {}, "sm_90a": {}, "sm_100a": {}, "sm_120a": {}}, map[string][]string{}
	for _, d := range sample(t) {
		in, cpu, rounds := formOf(d.name), "sm_100a", 1
		switch {
		case retired.MatchString(d.name):
			cpu = "sm_60"
		case in.Need == "90a 8.0":
			cpu = "sm_90a"
		case strings.HasPrefix(string(in.Need), "120"):
			cpu = "sm_120a"
		}
		if len(immediatesOf(in)) > 0 {
			rounds = 6
		}
		for round := range rounds {
			values := pick(in, round)
			if strings.Contains(d.name, "replace.swizzle.mode") {
				values[0] = min(values[0], 3) // the last is for sm_103a
			}
			modules[cpu].call(&d, values)
			names[cpu] = append(names[cpu], d.name)
		}
	}
	for cpu, module := range modules {
		ours, err := compile(t, module.String(), gollc.Options{CPU: cpu, Features: "+ptx88"})
		if err != nil {
			t.Fatal(err)
		}
		theirs, err := compileWithLLC(t, module.String(), "-mcpu="+cpu, "-mattr=+ptx88")
		if err != nil {
			t.Fatal(err)
		}
		got, want := bodies(ours), bodies(theirs)
		for i, name := range names[cpu] {
			if got[i] != want[i] {
				t.Errorf("%s:\n got %s\nwant %s", name, got[i], want[i])
			}
		}
	}
}

var (
	marker        = regexp.MustCompile(`\t(in|out) %`)
	smallOperands = regexp.MustCompile(`vvm\.barrier|parity|async\.c[ag]|block\.scale`)
	hasSampler    = regexp.MustCompile(`(tex|tld4)\.[^u]`) // which must be a variable
)

// TestIntrinsicsAssemble checks what the tables say of processors and releases of PTX, and of the operands that
// may be constants or have offsets.
func TestIntrinsicsAssemble(t *testing.T) {
	modules := map[nvvm.Need]*caller{}
	for i, d := range sample(t) {
		in := formOf(d.name)
		if retired.MatchString(d.name) || hasSampler.MatchString(d.name) {
			continue
		}
		if modules[in.Need] == nil {
			modules[in.Need] = &caller{}
		}
		constants := []string{"", "32"}
		if smallOperands.MatchString(d.name) {
			constants[1] = "0"
		}
		for j, constant := range constants {
			modules[in.Need].constant = constant
			if *everyIntrinsic || j == i%2 {
				modules[in.Need].call(&d, pick(in, 0))
			}
		}
	}
	for _, need := range slices.Sorted(maps.Keys(modules)) {
		tried := 0
		cpus := nvptx.Catalogue{}.CPUNames()
		for _, cpu := range cpus[slices.Index(cpus, "sm_75"):] {
			if strings.HasPrefix(cpu, "sm_101") || tried > 0 && !*everyIntrinsic {
				continue
			}
			ptx, err := compile(t, modules[need].String(), gollc.Options{CPU: cpu})
			if err != nil && strings.Contains(err.Error(), "use -mcpu") {
				continue
			}
			if tried++; tried > 1 {
				cpu = strings.Replace(cpu, "sm", "compute", 1) // ptxas then only checks
			}
			if err == nil {
				err = assemble(t, marker.ReplaceAllString(ptx, "// %"), cpu)
			}
			if err != nil {
				t.Errorf("%q on %s: %.1000v", need, cpu, err)
			}
		}
		if tried == 0 {
			t.Errorf("no processor meets %q", need)
		}
	}
}
