package nvptx_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/ptxsim"
	"github.com/gollc/gollc/internal/check/testenv"
)

const (
	inputs = "../../../test/nvptx/Inputs/"
	side   = 64 // of the square inputs
)

var a, b = randomFloats(1), randomFloats(2)

func randomFloats(seed uint64) []float32 {
	random, numbers := rand.New(rand.NewPCG(seed, 0)), make([]float32, side*side)
	for i := range numbers {
		numbers[i] = random.Float32()
	}
	return numbers
}

func sum(count int, term func(i int) float64) (total float64) {
	for i := range count {
		total += term(i)
	}
	return total
}

// kernel is one of kernels.cu or workloads.cu. want, if set, gives the i-th result, for as many as there are threads.
type kernel struct {
	name   string
	blocks int
	want   func(i int) float64
}

var kernels = []kernel{
	{"saxpy", 1, func(i int) float64 { return float64(3*a[i] + b[i]) }},
	{"matmul", 1, func(i int) float64 {
		return sum(side, func(k int) float64 { return float64(a[i/side*side+k] * b[k*side+i%side]) })
	}},
	{"transpose", 4, nil},
	{"softmax", 2, func(i int) float64 {
		return side * math.Exp(float64(a[i])) / sum(side, func(k int) float64 { return math.Exp(float64(a[i/side*side+k])) })
	}},
	{"histogram", 2, func(i int) float64 {
		return float64(len(slices.DeleteFunc(slices.Clone(a[i/256*side:][:side]), func(x float32) bool { return int(x*255) != i%256 })))
	}},
	{"option_price", 1, nil},
	{"wave", 1, func(i int) float64 { return math.Sin(float64(a[i])*1e6) + math.Sin(float64(b[i])*1e10) }},
	{"hash", 1, nil},
	{"layer_norm", 1, nil},
	{"tree_sum", 2, nil},
	{"scan", 1, func(i int) float64 { return sum(i+1, func(k int) float64 { return float64(int(a[k] * 100)) }) }},
	{"bitonic", 1, func(i int) float64 { return float64(slices.Sorted(slices.Values(a[:256]))[i]) }},
	{"compact", 1, func(i int) float64 {
		kept := slices.DeleteFunc(slices.Clone(a[i/32*32:][:32]), func(x float32) bool { return x <= 0.5 })
		return float64(kept[:32][i%32])
	}},
	{"blur", 1, nil},
	{"stencil", 2, nil},
	{"bodies", 1, nil},
	{"matvec", 1, nil},
	{"gelu", 2, func(i int) float64 {
		x := 4*float64(a[i]) - 2
		return x / 2 * (1 + math.Tanh(0.79788456*(x+0.044715*x*x*x)))
	}},
	{"rotary", 1, nil},
	{"escape_time", 1, nil},
	{"philox", 1, nil},
	{"top_three", 1, nil},
	{"search", 1, nil},
	{"maximum", 2, nil},
}

func libdevice(t *testing.T) string {
	ptxas := must(t)(filepath.EvalSymlinks(testenv.Tool(t, "ptxas")))
	return filepath.Join(filepath.Dir(ptxas), "../nvvm/libdevice/libdevice.10.bc")
}

// frontEnd returns the IR of some CUDA as clang -O3 leaves it, and as it is before any pass.
func frontEnd(t *testing.T, cuda string, flags ...string) (optimized, raw string) {
	flags = append(flags, strings.Fields("-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 -O3 -w -S -emit-llvm -o - -")...)
	return must(t)(filter(t, cuda, "clang", flags...)), must(t)(filter(t, cuda, "clang", append(flags, "-Xclang", "-disable-llvm-passes")...))
}

func allocate(t *testing.T, m *ptxsim.Machine, numbers any) uint64 {
	bytes, err := binary.Append(nil, binary.LittleEndian, numbers)
	if err != nil {
		t.Fatal(err)
	}
	return m.Allocate(bytes)
}

// launch runs a kernel whose parameters are two inputs, an output and a size, and decodes the output.
func launch[T float32 | uint32](t *testing.T, m *ptxsim.Machine, l ptxsim.Launch) (results []T, executed int64, err error) {
	results = make([]T, side*side)
	out := allocate(t, m, results)
	l.Arguments = [][]byte{pointer(allocate(t, m, a)), pointer(allocate(t, m, b)), pointer(out), {side, 0, 0, 0}}
	if executed, err = m.Run(l); err == nil {
		_, err = binary.Decode(m.Buffer(out), binary.LittleEndian, results)
	}
	return results, executed, err
}

// isNear allows for the products that one compiler fuses and the other does not.
func isNear(x, y float32) bool { return math.Abs(float64(x-y)) <= 2e-5*(1+math.Abs(float64(y))) }

// TestKernels checks the interpreter on llc's PTX, and then gollc's PTX against llc's. With -v, it shows
// how many instructions each executes.
func TestKernels(t *testing.T) {
	optimized, raw := frontEnd(t, `#include "workloads.cu"`, "-I"+inputs, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libdevice(t))
	reference := link(t, must(t)(compileWithLLC(t, optimized, "-mcpu=sm_90", "-mattr=+ptx80")))
	builds := []struct {
		name, ir    string
		unoptimized bool
		machine     *ptxsim.Machine
		logRatios   float64
	}{{name: "optimised", ir: optimized}, {name: "raw", ir: raw}, {name: "raw at -O0", ir: raw, unoptimized: true}}
	for i, build := range builds {
		builds[i].machine = link(t, must(t)(compile(t, build.ir, gollc.Options{RelaxedAtomics: true, Unoptimized: build.unoptimized})))
	}
	for _, k := range kernels {
		l := ptxsim.Launch{Name: k.name, Grid: ptxsim.Size{k.blocks}, Block: ptxsim.Size{256}}
		want, theirs, err := launch[float32](t, reference, l)
		if err != nil || slices.Max(want) == 0 {
			t.Fatalf("%s from llc writes nothing: %v", k.name, err)
		}
		for i := range 256 * k.blocks {
			if k.want != nil && !isNear(want[i], float32(k.want(i))) {
				t.Fatalf("%s from llc: result %d is %v, not %v", k.name, i, want[i], k.want(i))
			}
		}
		var ratios []float64
		for i, build := range builds {
			l.Seed++
			got, ours, err := launch[float32](t, build.machine, l)
			if err != nil || !slices.EqualFunc(got, want, isNear) {
				t.Errorf("%s, %s: the results differ from llc's: %v", k.name, build.name, err)
			}
			ratios = append(ratios, float64(ours)/float64(theirs))
			builds[i].logRatios += math.Log(ratios[i])
		}
		t.Logf("%-13s llc %7d; optimised %.3f, raw %.3f", k.name, theirs, ratios[0], ratios[1])
	}
	for _, build := range builds[:2] {
		t.Logf("geometric mean, %s: %.3f", build.name, math.Exp(build.logRatios/float64(len(kernels))))
	}
}
