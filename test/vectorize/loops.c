// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: clang --target=aarch64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s --check-prefixes=CHECK,NARROW,NEON
// RUN: clang --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s --check-prefixes=CHECK,AVX
void fail(void) __attribute__((noreturn));

// CHECK-LABEL: @may_overlap(
// CHECK: ptrtoint
// NARROW: store <8 x float>
// AVX: store <32 x float>
// AVX: store <8 x float>
void may_overlap(float *a, const float *b, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i];
}

// CHECK-LABEL: @four_apart(
// CHECK: store <4 x i32>
void four_apart(int *a, int n) {
  for (int i = 0; i < n; i++) a[i + 4] = a[i] * 4 + 1;
}

// CHECK-LABEL: @bytes(
// CHECK: mul <{{[0-9]+}} x i16>
void bytes(unsigned char *a, unsigned char k, int n) {
  for (int i = 0; i < n; i++) a[i] = (a[i] * k + 128) >> 8;
}

// CHECK-LABEL: @backwards(
// CHECK-NOT: shufflevector
// CHECK: store <{{[0-9]+}} x i32>
void backwards(int *a, int n) {
  while (n-- > 0) a[n] += 3;
}

// CHECK-LABEL: @two_results(
// CHECK-DAG: call {{.*}}@llvm.vector.reduce.smax
// CHECK-DAG: call {{.*}}@llvm.vector.reduce.add
int two_results(const short *a, int n) {
  int largest = 0, odd = 0;
  for (int i = 0; i < n; i++) {
    if (a[i] > largest) largest = a[i];
    if (a[i] & 1) odd += a[i];
  }
  return largest - odd;
}

// CHECK-LABEL: @any_order(
// CHECK: @llvm.vector.reduce.fadd
float any_order(const float *a, int n) {
#pragma clang fp reassociate(on)
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * a[i];
  return sum;
}

// CHECK-LABEL: @checked(
// CHECK: @llvm.umin
// CHECK: store <{{[0-9]+}} x i32>
// CHECK: @fail
void checked(int *a, unsigned long length, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) {
    if (i >= length) fail();
    a[i] ^= 5;
  }
}

// CHECK-LABEL: @fields(
// NEON: load <{{48|96}} x i8>
void fields(unsigned char *restrict to, const unsigned char *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[3 * i] ^ from[3 * i + 1] ^ from[3 * i + 2];
}

// CHECK-LABEL: @masked(
// AVX: @llvm.masked.store
// NARROW-NOT: store <
void masked(int *restrict a, const int *b, int n) {
  for (int i = 0; i < n; i++)
    if (b[i] > 0) a[i] = b[i];
}

// CHECK-LABEL: @as_asked(
// CHECK: store <64 x i16>
void as_asked(short *a, int n) {
#pragma clang loop vectorize_width(16) interleave_count(4)
  for (int i = 0; i < n; i++) a[i]++;
}

// The arms store to one place, so the switch only chooses a value.
// CHECK-LABEL: @complement(
// CHECK: icmp eq <{{[0-9]+}} x i8> {{.*}} splat (i8 99)
// CHECK: store <{{[0-9]+}} x i8>
void complement(char *restrict to, const char *from, int n) {
  for (int i = 0; i < n; i++)
    switch (from[i]) {
    case 'a': to[i] = 't'; break;
    case 'c': to[i] = 'g'; break;
    case 't': to[i] = 'a'; break;
    default: to[i] = 'n';
    }
}

// CHECK-LABEL: @by_threes(
// NEON: store <24 x float>
void by_threes(float *restrict to, const float *from, int n) {
  for (int i = 0; i + 2 < n; i += 3) to[i] = from[i + 1] * from[i], to[i + 1] = from[i + 2] * 2, to[i + 2] = from[i] + from[i + 2];
}

// CHECK-LABEL: @wide_products(
// NEON: mul <{{[0-9]+}} x i64>
long wide_products(const int *a, const int *b, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += (long)a[i] * b[i];
  return sum;
}
