// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s
// RUN: clang --target=x86_64-linux-gnu -O2 -fno-math-errno -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s
double acos(double), cos(double), log(double), pow(double, double);
long double logl(long double);

// C++'s random reals ask this for every number.
// CHECK-LABEL: @bits_of_generator(
// CHECK-NEXT: ret i64 32
unsigned long bits_of_generator(void) { return logl(4294967296.0L) / logl(2.0L); }

// CHECK-LABEL: @half_turn(
// CHECK-NEXT: ret double -1.000000e+00
double half_turn(void) { return cos(acos(-1)); }

// CHECK-LABEL: @out_of_domain(
// CHECK-NEXT: call double @{{.*}}log
double out_of_domain(void) { return log(-1); }

// Libraries may round a tie either way.
// CHECK-LABEL: @tie(
// CHECK-NEXT: call double @{{.*}}pow
double tie(void) { return pow(3, 34); }
