// In a frame of 5 GiB, both ends of each array, the spills, a dynamic array and the stack arguments are all within reach.
// REQUIRES: x86_64-linux
// RUN: for flags in -O0 -O2 '-O2 -fstack-protector-all'; do \
// RUN:   clang $flags -S -emit-llvm %s -o - | llc -verify-machineinstrs -filetype=obj -o %t.o && gcc %t.o -o %t && %t || exit 1; done
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#define SIZE (5L << 29)
volatile long one = 1;

__attribute__((noinline)) static void touch(volatile char *p, long n) { p[n] += 1; }

__attribute__((noinline)) long ends(long a, long b, long c, long d, long e, long f, long onStack) {
  volatile char low[SIZE], high[SIZE], few[4] = {0}, some[8 * a];
  low[0] = 1, low[SIZE - 1] = 2, high[a] = 4, high[SIZE - 1] = 8, some[b] = 0;
  touch(low, SIZE - 1), touch(high, 1), touch(few, 3), touch(some, b);
  return low[b] + low[SIZE - a] + high[1] + high[SIZE - 1] + few[3] + some[0] + c + d + e + f + onStack;
}

static void run(void) { exit(ends(one, one - 1, one, one, one, one, 100 * one) != 123); }

int main(void) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_size = 2 * SIZE + (1 << 20);
  context.uc_stack.ss_sp = mmap(0, context.uc_stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  makecontext(&context, run, 0);
  return setcontext(&context), 2;
}
