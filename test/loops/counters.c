// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O1 -S | FileCheck %s
void fail(void) __attribute__((noreturn));
void use(long);

// CHECK-LABEL: @checks_go(
// CHECK-NOT: call void @fail
void checks_go(long n) {
  for (long i = 1; i < n - 1; i++)
    for (long j = 0; j < i; j++) {
      if ((unsigned long)(i + 1) >= n || (unsigned long)j >= n || (unsigned long)(i - j) >= n) fail();
      use(j);
    }
}

// The last trip fails.
// CHECK-LABEL: @check_stays(
// CHECK: call void @fail
void check_stays(unsigned long n) {
  for (unsigned long i = 0; i < n; i++) {
    if (i + 1 >= n) fail();
    use(i);
  }
}

// CHECK-LABEL: @overflow_goes(
// CHECK-NOT: call {{.*}}overflow
// CHECK-NOT: call void @fail
void overflow_goes(int n) {
  for (int i = 0; i < n;) {
    use(i);
    if (__builtin_add_overflow(i, 1, &i)) fail();
  }
}

// CHECK-LABEL: @widened(
// CHECK: phi i64
// CHECK-NOT: {{phi i32|ext }}
// CHECK: ret void
void widened(long *a, unsigned n) {
  for (unsigned i = n; i > 0; i--) use(a[i - 1]);
}

// The index may wrap, and then starts again from 0.
// CHECK-LABEL: @wraps(
// CHECK: phi i32
// CHECK: zext
void wraps(long *a, unsigned first, unsigned end) {
  for (unsigned i = first; i != end; i++) use(a[i]);
}

// CHECK-LABEL: @triangle(
// CHECK-NOT: llvm.loop
unsigned triangle(unsigned n) {
  unsigned sum = 0;
  for (unsigned i = 0; i < n; i++) sum += 2 * i + 1;
  return sum;
}

// CHECK-LABEL: @bit_length(
// CHECK: @llvm.ctlz
// CHECK-NOT: llvm.loop
int bit_length(unsigned x) {
  int n = 0;
  for (; x; x >>= 1) n++;
  return n;
}

// C lets a loop with a constant condition run for ever.
// CHECK-LABEL: @may_hang(
// CHECK: mul
void may_hang(unsigned x) {
  while (1)
    if ((x = x * x + 1) == 7) break;
}

// CHECK-LABEL: @one_counter(
// CHECK: phi
// CHECK-NOT: phi
// CHECK: ret
void one_counter(unsigned long n) {
  for (unsigned long i = 0; i + 1 < n; i++) use(i);
}

// CHECK-LABEL: @two_limits(
// CHECK: call i64 @llvm.smin
// CHECK-NOT: {{ (and|select) }}
// CHECK: ret void
void two_limits(long m, long n) {
  for (long i = 0; i < m && i < n; i++) use(i);
}
