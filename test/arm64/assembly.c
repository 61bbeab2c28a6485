// Inline and module assembly: operands, clobbers, features, and branches over assembly of unknown length.
// DEFINE: %{run} = -verify-machineinstrs -o %t.s && aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 -cpu max -s 100000000 %t
// RUN: clang --target=aarch64-linux-gnu -O2 -S -emit-llvm %s -o - | llc -mattr=+lse %{run}
// RUN: clang --target=aarch64-linux-gnu -c %t.s -o %t.o
// RUN: clang --target=aarch64-linux-gnu -O0 -S -emit-llvm %s -o - | llc -O0 -mattr=+lse %{run}
#include <stdio.h>
#define KEEP __attribute__((noinline))
#define EXPECT(x, want) if ((x) != (want)) return printf("%s is %ld\n", #x, (long)(x))
typedef unsigned char Bytes __attribute__((vector_size(16)));
typedef unsigned Words __attribute__((vector_size(16)));

// Module assembly has the features of the command line.
asm(".macro many reg\n .rept 10000\n add \\reg, \\reg, #1\n .endr\n .endm\n"
    ".text\n .globl fetchAdd\n fetchAdd: ldadd x1, x0, [x0]\n ret");
long fetchAdd(long *, long);

KEEP long overMacro(long flags, long n) {
  if (__builtin_expect(flags & 4, 4)) asm volatile("many %0" : "+r"(n));
  asm volatile("add %0, %0, #1" : "+r"(n));
  return n;
}

// Making the double needs x16, which must not disturb the operand that is in it.
KEEP long scratchRegisters(long a) {
  register long x16 asm("x16") = a, x17 asm("x17") = 7;
  long truncated;
  asm("fcvtzs %1, %d3\n add x16, x16, x17\n add %0, %0, %1" : "+r"(x16), "=&r"(truncated) : "r"(x17), "w"(100.1));
  return x16;
}

__attribute__((target("dotprod"))) KEEP unsigned squares(Bytes b) {
  Words sum = {100};
  asm("udot %0.4s, %1.16b, %1.16b" : "+w"(sum) : "w"(b));
  return sum[0];
}

__attribute__((naked)) KEEP long naked(long a, long b) { asm("sub x0, x0, x1\n ret"); }

KEEP int below(long a, long b) {
  int lower;
  asm("cmp %1, %2" : "=@cclo"(lower) : "r"(a), "rI"(b));
  return lower;
}

KEEP int jumps(int x) {
  asm goto("tbnz %w0, #1, %l[set]" : : "r"(x) : : set);
  return 1;
set:
  return 2;
}

KEEP long inMemory(long x) {
  static long global = 30;
  long local;
  asm("ldr x9, %1\n add x9, x9, %2\n add x9, x9, %x3\n str x9, %0" : "=m"(local) : "Q"(global), "r"(x), "rZ"(0L) : "x9");
  return local;
}

KEEP long literal(void) {
  long x;
  asm("ldr %0, =0x123456789" : "=r"(x));
  return x;
}

KEEP double survives(double x) {
  asm volatile("movi v0.2d, #0" : : : "z0", "p0");
  return x;
}

int main(void) {
  long counter = 5;
  EXPECT(fetchAdd(&counter, 2) + counter, 12);
  EXPECT(overMacro(4, 0), 10001);
  EXPECT(overMacro(3, 0), 1);
  EXPECT(scratchRegisters(20), 127);
  EXPECT(squares((Bytes){1, 2, 3, 4}), 130);
  EXPECT(naked(9, 2), 7);
  EXPECT(below(1, 2) - below(-1, 2), 1);
  EXPECT(jumps(1) + 10 * jumps(2), 21);
  EXPECT(inMemory(12), 42);
  EXPECT(literal(), 0x123456789);
  EXPECT(survives(2.5), 2.5);
}
