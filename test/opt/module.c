// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: opt -O2 -S %t.ll | FileCheck %s --implicit-check-not=@twice --implicit-check-not=@apply
#define APART __attribute__((noinline))
void use(long);
static long limit = 40, unread;

// CHECK-LABEL: @never_written(
// CHECK-NEXT: ret i64 40
long never_written(long x) {
  unread = x;
  return limit;
}

APART static long scaled(long x, long factor) { return x * factor; }
// CHECK-LABEL: @same_argument(
// CHECK-LABEL: define internal i64 @scaled(
// CHECK-NEXT: shl nsw i64 %0, 3
long same_argument(long x) { return scaled(scaled(x, 8), 8); }

APART static long noisy(long x) { return use(x), 5; }
// CHECK-LABEL: @same_result(
// CHECK: ret i64 5
long same_result(long x) { return noisy(x); }

APART long peek(long *p) { return *p; }
// CHECK-LABEL: @only_reads(
// CHECK: call i64 @peek
// CHECK-NOT: call i64 @peek
// CHECK-NOT: load
long only_reads(long *p, long *q) { return *q = 1, peek(p) + peek(p) + *q; }

static long twice(long x) { return 2 * x; }
static long apply(long (*f)(long), long x) { return f(x); }
// CHECK-LABEL: @becomes_direct(
// CHECK-NEXT: shl nsw i64 %0, 1
long becomes_direct(long x) { return apply(twice, x); }

// CHECK-LABEL: @factorial(
// CHECK-NOT: call i64 @factorial
// CHECK: ret
long factorial(long n) { return n < 2 ? 1 : n * factorial(n - 1); }
