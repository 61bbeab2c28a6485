// Each code model reaches variables, constants, functions, labels and tables. In the large one the
// linker puts the code 8 GiB from everything else, and in the medium one the arrays outgrow 2 GiB.
// REQUIRES: x86_64-linux
// RUN: clang -O2 -fstack-protector-all -fno-asynchronous-unwind-tables -mcmodel=large -S -emit-llvm %s -o %t.ll
// RUN: llc -verify-machineinstrs -filetype=obj %t.ll -o %t.o && clang -fuse-ld=lld %t.o -Wl,--section-start=far=0x200000000 -o %t && %t
// RUN: llc %t.ll -o %t.s && gcc %t.s -o %t && %t
// RUN: clang -O2 -fno-pic -S -emit-llvm %s -o - | llc -code-model=large -relocation-model=static -o %t.s && gcc -no-pie %t.s -o %t && %t
// RUN: clang -O2 -DSIZE=2200000000 -S -emit-llvm %s -o - | llc -code-model=medium -filetype=obj -o %t.o && gcc %t.o -o %t && %t
#include <stdlib.h>
#include <string.h>

#ifndef SIZE
#define SIZE 100
#endif

volatile char first[SIZE], second[SIZE];
static volatile int small = 3;
extern char **environ;

__attribute__((noinline)) static double scaled(double x) { return x * 1.5; }

__attribute__((noinline, section("far"))) static int choose(int n) {
  static void *const labels[] = {&&even, &&odd};
  first[SIZE - 1] = 1, second[SIZE - 1] = 2;
  switch (n) {
  case 0: return abs(small);
  case 1: return scaled(small + 0.25 * n * 4);
  case 2: return first[SIZE - 1] + second[SIZE - n + 1];
  case 3: return strlen(environ[0]) > 0;
  case 4: return atoi("12");
  }
  goto *labels[n & 1];
even:
  return 20;
odd:
  return small * 7;
}

int main(void) {
  int sum = 0;
  for (volatile int n = 0; n < 7; n++) sum += choose(n);
  return sum != 3 + 6 + 3 + 1 + 12 + 21 + 20;
}
