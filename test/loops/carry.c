// RUN: clang --target=x86_64-linux-gnu -O2 -fno-unroll-loops -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s

// CHECK-LABEL: @two_back(
// CHECK-COUNT-2: load
// CHECK-NOT: load
void two_back(unsigned *a, long n) {
  for (long i = 2; i < n; i++) a[i] = a[i - 1] + a[i - 2];
}

// b may be a.
// CHECK-LABEL: @other_writer(
// CHECK: phi
// CHECK: load
void other_writer(unsigned *a, unsigned *b, long n) {
  for (long i = 1; i < n; i++) a[i] = a[i - 1] * 3, b[i] = 1;
}

// CHECK-LABEL: @greatest(
// CHECK: load
// CHECK: phi
// CHECK: load
// CHECK-NOT: load
int *greatest(int *p, int *end) {
  int *best = p;
  while (++p != end)
    if (*best < *p) best = p;
  return best;
}
