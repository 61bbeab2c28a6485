// Frames, offsets and branches beyond the reach of one instruction.
// DEFINE: %{run} = -verify-machineinstrs -o %t.s && aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 -s 100000000 %t
// RUN: clang --target=aarch64-linux-gnu -O2 -S -emit-llvm %s -o - | llc %{run} && FileCheck %s < %t.s
// RUN: clang --target=aarch64-linux-gnu -O0 -fomit-frame-pointer -fstack-protector-all -S -emit-llvm %s -o - | llc -O0 %{run}
#define KEEP __attribute__((noinline))
#define TEN(x) x x x x x x x x x x
volatile int sink;

// CHECK-LABEL: beyondBitBranch:
// CHECK:       tb{{n?}}z w0, #2, .Ltmp
// CHECK-NEXT:  b .LBB
KEEP int beyondBitBranch(int x) {
  do {
    TEN(TEN(TEN(sink += 1; sink += 2; sink += 3;)))
  } while (++x & 4);
  return x;
}

// CHECK-LABEL: beyondBranch:
// CHECK:       b.{{..}} .Ltmp
KEEP int beyondBranch(int x) {
  do asm volatile("b 1f\n .space 1100000\n 1:");
  while ((x *= 3) < 100);
  return x;
}

KEEP long touch(volatile long *p, long n) { return p[0] + p[n]; }

KEEP long hugeFrame(long a0, long a1, long a2, long a3, long a4, long a5, long a6, long a7, long onStack) {
  long low[5000], high[3000000];
  low[0] = 1, low[1] = 0, low[4999] = 20, high[0] = 300, high[2999998] = 0, high[2999999] = onStack;
  return touch(low, 4999) + touch(high, 2999999);
}

KEEP long offsets(char *p) { return p[-257] + p[4096] + *(long *)(p + 32776) + p[0x123456] + p[0x1234567]; }

int main(void) {
  static char bytes[0x1240000];
  char *p = bytes + 512;
  p[-257] = 1, p[4096] = 2, p[32776] = 4, p[0x123456] = 8, p[0x1234567] = 16;
  return beyondBitBranch(5) != 8 || beyondBranch(4) != 108 || hugeFrame(0, 0, 0, 0, 0, 0, 0, 0, 4000) != 4321 || offsets(p) != 31;
}
