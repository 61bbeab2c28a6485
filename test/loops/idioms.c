// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s
// RUN: clang -O2 -fno-builtin -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -O2 -S | FileCheck %s --check-prefix=FREESTANDING
// FREESTANDING-NOT: call void @llvm.mem
struct pair { int a, b; };

// CHECK-LABEL: @rows(
// CHECK: call void @llvm.memset{{.*}}, i8 -1, i64 2400,
// CHECK-NEXT: ret void
void rows(struct pair m[10][30]) {
  for (int i = 0; i < 10; i++)
    for (int j = 29; j >= 0; j--) m[i][j].b = m[i][j].a = -1;
}

// CHECK-LABEL: @copy(
// CHECK: call void @llvm.memcpy
void copy(long *restrict to, const long *from, int n) {
  while (n--) *to++ = *from++;
}

// CHECK-LABEL: @shift_down(
// CHECK: call void @llvm.memmove
void shift_down(int *a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i + 1];
}

// CHECK-LABEL: @smear(
// CHECK-NOT: @llvm.memmove
void smear(int *a, int n) {
  for (int i = 0; i < n; i++) a[i + 1] = a[i];
}

// CHECK-LABEL: @memset(
// CHECK-NOT: call
// CHECK: ret ptr
void *memset(void *p, int c, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) ((char *)p)[i] = c;
  return p;
}
