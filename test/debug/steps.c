// A breakpoint on a function follows its prologue, and `next` visits the lines in order.
// REQUIRES: x86_64-linux
// RUN: clang -g -S -emit-llvm %s -o a.ll && llc -O0 -filetype=obj a.ll && gcc a.o -o a
// RUN: gdb -batch -nx -ex 'break count' -ex run -ex next -ex next -ex next -ex next -ex next -ex next -ex next -ex finish ./a | FileCheck %s
// RUN: clang -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | llc -O2 | FileCheck %s --check-prefix=MERGED

// CHECK: Breakpoint 1, count (limit=2)
// CHECK-NEXT: int odd = 0;
// CHECK-NEXT: for (
// CHECK-NEXT: if (i & 1)
// CHECK-NEXT: for (
// CHECK-NEXT: if (i & 1)
// CHECK-NEXT: odd++;
// CHECK-NEXT: for (
// CHECK-NEXT: return odd;
// CHECK: Value returned is $1 = 1
int count(int limit) {
  int odd = 0;
  for (int i = 0; i < limit; i++)
    if (i & 1)
      odd++;
  return odd;
}

// Code that two lines share is on neither, and a move within a line is no statement.
// MERGED-LABEL: share:
// MERGED: .loc 1 [[#@LINE+5]] {{[0-9]+}} prologue_end
// MERGED: .loc 1 0 0 is_stmt 0
// MERGED-NEXT: movl $1, b(%rip)
volatile int a, b;
void share(int c) {
  if (c) {
    a = 1;
    b = 1, b = 2, b = 3;
  } else {
    __asm__ volatile("nop");
    b = 1, b = 2, b = 3;
  }
}

int main(void) { return count(2) != 1; }
