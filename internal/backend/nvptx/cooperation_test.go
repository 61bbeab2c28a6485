package nvptx_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/ptxsim"
)

// cooperationPrelude has what generated kernels share. Their blocks have two warps.
const cooperationPrelude = `
#include <__clang_cuda_builtin_vars.h>
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
typedef unsigned U;
struct alignas(16) Quad { U at[4]; };
DEVICE inline U pass(U *tile, U x, U to) { __syncthreads(); tile[threadIdx.x] = x; __syncthreads(); return tile[to % 64]; }
DEVICE __attribute__((noinline)) U pass_on(U *tile, U x, U to) { return pass(tile, x, to) + 1; }
DEVICE inline U total(U x) { for (int lane = 16; lane; lane /= 2) x += __nvvm_shfl_sync_bfly_i32(~0u, x, lane, 31); return x; }
DEVICE inline void bump(U *p, U x) { *p = *p * 3 + x; }
`

// kernelWriter writes random CUDA that has one correct result. Threads meet only where all of them take the
// same path, but often between branches that differ, which tempts an optimiser to copy or move the meeting.
type kernelWriter struct {
	*rand.Rand
	counters []string // of the loops round the statement
}

func (w *kernelWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *kernelWriter) variable() string { return w.pick("x", "y", "z", "w") }

func (w *kernelWriter) small() string {
	return w.pick(append([]string{"0", "1", "2", "3", "5"}, w.counters...)...)
}

// uniform returns an expression that is the same in all the threads of a block.
func (w *kernelWriter) uniform() string {
	return w.pick("n / 16", "blockIdx.x", "in[blockIdx.x + "+w.small()+"]") + " + " + w.small()
}

func (w *kernelWriter) expression(depth int) string {
	if depth == 0 {
		return w.pick(w.variable(), w.variable(), "t", strconv.Itoa(w.IntN(70))+"u", "own["+w.small()+" % 6]", "in[t * 4 + "+w.small()+"]", "U("+w.small()+")")
	}
	x, y := w.expression(depth-1), w.expression(w.IntN(depth))
	return "(" + w.pick(x+" + "+y, x+" - "+y, x+" * "+y, x+" ^ "+y, x+" | "+y, x+" >> "+y+" % 32", x+" << "+w.small()+" % 32", x+" % ("+y+" | 1)",
		w.condition()+" ? "+x+" : "+y, "own["+x+" % 6]", "in["+x+" % 4096]") + ")"
}

func (w *kernelWriter) condition() string {
	return w.pick("odd", "odd", "t < 40", "t % 3 == 0", w.variable()+" & 16", w.variable()+" < "+w.variable())
}

// loop repeats statements up to a bound.
func (w *kernelWriter) loop(bound string, body func() string) string {
	counter := "i" + strconv.Itoa(len(w.counters))
	w.counters = append(w.counters, counter)
	defer func() { w.counters = w.counters[:len(w.counters)-1] }()
	pragma := w.pick("", "", "\n#pragma unroll\n", "\n#pragma unroll 2\n", "\n#pragma nounroll\n")
	return fmt.Sprintf("%sfor (int %s = 0; %[2]s < int(%s); %[2]s++) {\n%[4]s}\n", pragma, counter, bound, body())
}

// private returns a statement that a thread may run alone.
func (w *kernelWriter) private(depth int) string {
	e, inner := w.expression(2), func() string { return w.private(depth-1) + w.private(0) }
	switch w.IntN(7 + 3*min(depth, 1)) {
	case 0:
		return "own[" + w.pick(w.small(), w.variable()) + " % 6] = " + e + ";\n"
	case 1:
		return "bump(" + w.pick("&"+w.variable(), "own + 2", "odd ? &mine[t] : &out[1024 + id]", "&mine[t]") + ", " + e + ");\n"
	case 2:
		return w.pick("__nvvm_atom_add_gen_i((int *)&tally[", "__nvvm_atom_xor_gen_i((int *)&out[2048 + ") + w.variable() + " % 8], " + e + ");\n"
	case 3:
		return fmt.Sprintf("{ Quad q = ((const Quad *)in)[t + %s]; q.at[%d] += %s; ((Quad *)out)[512 + 2 + id] = q; }\n", w.small(), w.IntN(4), e)
	case 7, 8:
		return "if (" + w.condition() + ") {\n" + inner() + "} else {\n" + w.pick("", inner()) + "}\n"
	case 9:
		return w.loop(w.pick("4", w.variable()+" % 4"), inner)
	}
	return w.variable() + w.pick(" = ", " += ", " ^= ") + e + ";\n"
}

func (w *kernelWriter) meeting() string {
	e, lane := w.expression(1), strconv.Itoa(1+w.IntN(9))
	return w.pick(w.variable()+" += ", w.variable()+" = ") + w.pick(
		"pass(tile, "+e+", t + "+lane+")", "pass_on(tile, "+e+", "+w.variable()+")", "total("+e+")", "pass(out + 1536 + id - t, "+e+", t + "+lane+")",
		"__nvvm_shfl_sync_up_i32(~0u, "+e+", "+lane+", 0)", "__nvvm_shfl_sync_idx_i32(~0u, "+e+", "+w.variable()+", 31)",
		"__nvvm_vote_ballot_sync(~0u, "+w.condition()+")", "__nvvm_vote_any_sync(~0u, "+w.condition()+")",
		"__nvvm_bar0_popc("+w.condition()+")", "__nvvm_redux_sync_umax("+e+", ~0u)", "__nvvm_match_any_sync_i32(~0u, "+e+" % 4)",
	) + ";\n"
}

// together returns statements that all the threads of a block run.
func (w *kernelWriter) together(depth int) (text string) {
	inner := func() string { return w.together(depth - 1) }
	for range 2 + w.IntN(2) {
		switch condition := w.condition(); w.IntN(4 + 3*min(depth, 1)) {
		case 0:
			text += w.private(1)
		case 1:
			text += w.meeting()
		case 2:
			text += "if (" + condition + ") " + w.private(0) + w.meeting() + "if (" + condition + ") " + w.private(0)
		case 3: // the result is wanted on one side only
			text += "{ U v = x;\n" + strings.Replace(w.meeting(), w.variable()+" ", "v ", 1) + "if (" + condition + ") y ^= v; }\n"
		case 4:
			text += "if ((" + w.uniform() + ") & 1) {\n" + inner() + "} else {\n" + inner() + "}\n"
		default:
			text += w.loop(w.pick("3", "("+w.uniform()+") % 4"), inner)
		}
	}
	return text
}

func cooperatingKernel(seed uint64) string {
	w := kernelWriter{Rand: rand.New(rand.NewPCG(seed, 3))}
	return fmt.Sprintf(`extern "C" __attribute__((global)) void k%d(const U *%[2]s in, U *, U *%[2]s out, int n) {
SHARED U tile[64], mine[64], tally[8];
U t = threadIdx.x, id = blockIdx.x * 64 + t, x = in[id], y = in[id + 128], z = t, w = 1, own[6] = {1, 2, t};
bool odd = x & 8;
mine[t] = y;
if (t < 8) tally[t] = 0;
__syncthreads();
%s__syncthreads();
U results[] = {x, y, z, w, own[0] + own[1] + own[2], own[3] + own[4] + own[5], mine[t ^ 1], tally[t %% 8]};
for (int i = 0; i < 8; i++) out[id * 8 + i] = results[i];
}
`, seed, w.pick("", "__restrict__"), w.together(2)+w.together(1))
}

// TestCooperatingKernels runs generated kernels with barriers, shuffles, votes and atomics. The interpreter
// faults if the threads of a warp do not meet at one instruction, as they would not at a copy of it.
func TestCooperatingKernels(t *testing.T) {
	const batch = 8
	for first := *firstSeed; first < *firstSeed+*programs/6; first += batch {
		cuda := cooperationPrelude
		for seed := first; seed < first+batch; seed++ {
			cuda += cooperatingKernel(seed)
		}
		optimized, raw := frontEnd(t, cuda)
		reference := link(t, must(t)(compileWithLLC(t, raw, "-O0", "-mcpu=sm_90", "-mattr=+ptx80")))
		builds := map[string]*ptxsim.Machine{
			"optimised":      link(t, must(t)(compile(t, optimized, gollc.Options{}))),
			"raw":            link(t, must(t)(compile(t, raw, gollc.Options{}))),
			"short pointers": link(t, must(t)(compile(t, strings.Replace(raw, `datalayout = "e-`, `datalayout = "e-p3:32:32-p5:32:32-`, 1), gollc.Options{}))),
		}
		for seed := first; seed < first+batch; seed++ {
			l := ptxsim.Launch{Name: fmt.Sprint("k", seed), Grid: ptxsim.Size{2}, Block: ptxsim.Size{64}}
			want, _, err := launch[uint32](t, reference, l)
			if err != nil {
				t.Fatalf("seed %d, from llc: %v\n%s", seed, err, cooperatingKernel(seed))
			}
			l.Seed = seed + 1
			for name, m := range builds {
				if got, _, err := launch[uint32](t, m, l); err != nil || !slices.Equal(got, want) {
					t.Errorf("seed %d, %s: the results differ from llc's: %v\n%s", seed, name, err, cooperatingKernel(seed))
				}
			}
		}
	}
}
