// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: llc -O2 -remarks=vectorize-loop %t.ll -o /dev/null 2>&1 | FileCheck %s
// RUN: llc -O2 -stats %t.ll -o /dev/null 2>&1 | FileCheck %s --check-prefix=STATS
// STATS: 1 {{.*}}vectorize-loop
void use(int);

// CHECK: vectorize-loop{{.*}}fired
void plain(int *a, int n) { for (int i = 0; i < n; i++) a[i]++; }
// CHECK: it makes a call
void call(int n) { for (int i = 0; i < n; i++) use(i); }
// CHECK: it has a volatile or atomic access
void observed(volatile int *a, int n) { for (int i = 0; i < n; i++) a[i]++; }
// CHECK: the number of trips is not known
int search(int *a) { int i = 0; while (a[i] != 7) i++; return i; }
// CHECK: floating-point reduction, which needs the flag reassoc
float in_order(float *a, int n) { float sum = 0; for (int i = 0; i < n; i++) sum += a[i]; return sum; }
// CHECK: each trip needs a result of the one before
unsigned hash(int *a, int n) { unsigned h = 0; for (int i = 0; i < n; i++) h = h * 31 + a[i]; return h; }
// CHECK: it stores to an address that does not move by a fixed step
void histogram(int *count, unsigned char *a, int n) { for (int i = 0; i < n; i++) count[a[i]]++; }
// CHECK: its metadata forbids it
void forbidden(int *a, int n) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) a[i]++;
}
// CHECK: the function asks for small code
__attribute__((cold)) void small(int *a, int n) { for (int i = 0; i < n; i++) a[i]++; }
