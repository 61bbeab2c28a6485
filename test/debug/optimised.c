// In optimised code a variable is right or is optimized out: from clang's optimiser and from gollc's.
// REQUIRES: x86_64-linux
// DEFINE: %{run} = llc -O2 -filetype=obj a.ll && llvm-dwarfdump --verify --quiet a.o && gcc a.o %S/Inputs/opaque.c -o a && \
// DEFINE:   gdb -batch -nx -x %S/Inputs/optimised.gdb ./a | FileCheck %s
// RUN: clang -g -O2 -S -emit-llvm %s -o a.ll && %{run}
// RUN: clang -gdwarf-4 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o a.ll && %{run} --check-prefixes=CHECK,RAW
//
// llvm-symbolizer names the inlined functions at the call of stop in inner.
// RUN: llvm-symbolizer -e a -s 0x$(objdump -d a | grep -A9 '<outer>:' | grep -m1 'call.*<stop>' | cut -d: -f1 | tr -d ' ') | FileCheck %s --check-prefix=FRAMES

void stop(void);
int opaque(int);
void fill(int *);
__int128 product;

#define APART __attribute__((noinline))

// FRAMES: inner
// FRAMES-NEXT: optimised.c:[[@LINE+2]]:32
// CHECK: #1 {{.*}}inner (depth=2) at {{.*}}optimised.c:[[@LINE+1]]
static void inner(int depth) { stop(), opaque(depth); }
// FRAMES-NEXT: middle
// FRAMES-NEXT: optimised.c:[[@LINE+2]]:33
// CHECK: #2 {{.*}}middle (depth=1) at {{.*}}optimised.c:[[@LINE+1]]
static void middle(int depth) { inner(depth + 1), opaque(depth); }
// FRAMES-NEXT: outer
// CHECK: #3 {{.*}}outer () at {{.*}}optimised.c:[[@LINE+1]]
APART void outer(void) { middle(1), opaque(0); }

// Fragments, a constant, and values that the code never computes.
// CHECK: pair = {first = 11, second = 7, unset = <optimized out>}
// CHECK: scaled = -27
// CHECK: wide = 55340232221128654845
// CHECK: half = 0.5
APART int pieces(int x, int big) {
  struct { int first; long second, unset; } pair;
  pair.first = opaque(x + 1), pair.second = 7;
  int scaled = x * -3 + 3;
  __int128 wide = (__int128)(unsigned long)opaque(big) * ~0ul;
  double half = 0.5;
  stop();
  product = wide;
  return pair.first + pair.second + x;
}

// More values than there are registers that a call preserves.
// CHECK: spilled: 1 2 3 4 5 6 7 8 9
APART int spills(void) {
  int a = opaque(1), b = opaque(2), c = opaque(3), d = opaque(4), e = opaque(5), f = opaque(6), g = opaque(7), h = opaque(8), i = opaque(9);
  stop();
  return opaque(a), opaque(b), opaque(c), opaque(d), opaque(e), opaque(f), opaque(g), opaque(h), opaque(i);
}

// A parameter that no register holds any more, and the frame of a tail call.
// CHECK: #1 {{.*}}lost (gone={{(gone@entry=)?}}43)
// CHECK: #2 {{.*}}jumps (n={{(n@entry=)?}}42)
APART void lost(int gone) { opaque(gone), stop(), __builtin_ia32_pause(); }
APART void jumps(int n) { lost(n + 1); }

// Each trip of a loop, whether that is unrolled or not.
// CHECK: trip 0 sum 0
// CHECK: trip 1 sum 0
// CHECK: trip 2 sum 1
// CHECK: trip 0 sum 3
// CHECK: trip 1 sum 3
APART int loops(int n) {
  int sum = 0;
  for (int i = 0; i < 3; i++)
    stop(), sum += opaque(i);
  for (int i = 0; i < n; i++)
    stop(), sum += opaque(i);
  return sum;
}

// A branch that makes no difference to the program must not leave the wrong value behind.
// RAW-DAG: idle = {{2|<optimized out>}}
// CHECK-DAG: escaped = 99
APART void stale(int c) {
  int idle = 1, escaped = 0;
  if (c)
    idle = 2;
  escaped = 5, fill(&escaped);
  stop(), opaque(0);
}

// A counter that strength reduction has replaced.
// CHECK: counter 3
APART void strides(volatile long *p, long n) {
#pragma clang loop unroll(disable)
  for (long i = 0; i < 100; i++)
    p[i] = n;
}

long table[100];

int main(void) {
  outer(), pieces(opaque(10), opaque(3)), spills(), jumps(42), loops(opaque(2)), stale(opaque(1)), strides(table, 1);
  return 0;
}
