// Inline assembly, and the intrinsics that know about frames and the processor. The program exits
// with the line of a check that fails.
// DEFINE: %{ir} = clang --target=aarch64-linux-gnu -Wno-frame-address -Wno-inline-asm -S -emit-llvm %s -o -
// DEFINE: %{run} = -verify-machineinstrs -o %t.s && aarch64-linux-gnu-gcc %t.s -lm -o %t && qemu-aarch64 %t
// RUN: %{ir} -O2 | llc %{run}
// RUN: %{ir} -O0 -mbranch-protection=standard | llc -O0 %{run}
#include <arm_acle.h>
#include <fenv.h>
#include <setjmp.h>
#include <unistd.h>

#define EXPECT(c) if (!(c)) return __LINE__
#define KEEP __attribute__((noinline, disable_tail_calls))

KEEP int operands(long x, float f) {
  long r, cell = 5;
  int w, less;
  asm("add %0, %1, %2" : "=r"(r) : "r"(x), "I"(4096));
  EXPECT(r == 4103);
  asm("orr %w0, %w1, %2" : "=r"(w) : "rZ"(0), "K"(0xff00));
  EXPECT(w == 0xff00);
  asm("mov %0, #1\n add %0, %0, %1" : "=&r"(r) : "r"(x));
  EXPECT(r == 8);
  asm("ldr x9, %1\n add %0, %0, x9\n str %0, %1" : "+r"(r), "+Q"(cell) : : "x9");
  EXPECT(r == 13 && cell == 13);
  asm("fadd %s0, %s0, %s1" : "+w"(f) : "x"(1.5f));
  EXPECT(f == 3.5f);
  asm("eor %w0, %w0, #0x80000000" : "+r"(f));
  EXPECT(f == -3.5f);
  asm("cnt %0.8b, %1.8b" : "=w"(r) : "w"(x));
  EXPECT(r == 3);
  asm("cmp %1, #8" : "=@cclt"(less) : "r"(x));
  EXPECT(less);
  asm("mov x19, #0\n mov x16, #0\n mov x30, #0\n movi d8, #0" : : : "x19", "x16", "lr", "v8");
  register long number asm("x8") = 172, result asm("x0"); // getpid
  asm volatile("svc #0" : "=r"(result) : "r"(number));
  EXPECT(result == getpid());
  register long scratch asm("x17") = x;
  asm("add %0, %0, x17" : "+r"(scratch));
  EXPECT(scratch == 14);
  asm goto("add %0, %1, #2\n tbnz %0, #0, %l2" : "=r"(r) : "r"(x) : : odd);
  EXPECT(0);
odd:
  EXPECT(r == 9);
  return 0;
}

register unsigned long stackPointer asm("sp");
KEEP void *callersReturn(void) { return __builtin_return_address(1); }
KEEP void *callersFrame(void) { return __builtin_frame_address(1); }
KEEP int frames(void) {
  char *frame = __builtin_frame_address(0);
  EXPECT(callersReturn() == __builtin_return_address(0) && callersFrame() == frame);
  EXPECT((unsigned long)frame - stackPointer < 256);
  return 0;
}

jmp_buf back;
KEEP void leave(int n) { longjmp(back, n); }
KEEP int twice(int kept) {
  volatile int turns = 0;
  if (setjmp(back) < 3) leave(++turns);
  return kept + turns;
}

__attribute__((preserve_none)) KEEP void reckless(void) { asm volatile("mov x19, #0" : : : "x19"); }
KEEP int dynamic(int n) {
  volatile char moving[n];
  _Alignas(64) volatile int fixed = n;
  moving[0] = 1;
  reckless();
  EXPECT(fixed == n);
  asm volatile("mov x19, #0" : : : "x19");
  EXPECT(fixed + moving[0] == n + 1);
  return 0;
}

KEEP int processor(void) {
  static short cell = 4;
  __builtin_prefetch(&cell, 1, 0);
  __builtin___clear_cache((char *)&cell, (char *)&cell + 2);
  __dmb(11), __isb(15), __yield();
  while (__builtin_arm_strex(__builtin_arm_ldaex(&cell) + 1, &cell)) {}
  EXPECT(cell == 5);
  EXPECT(__builtin_thread_pointer() == __arm_rsrp("tpidr_el0"));
  fesetround(FE_UPWARD);
  EXPECT(__builtin_flt_rounds() == 2);
  __builtin_set_flt_rounds(0);
  EXPECT(fegetround() == FE_TOWARDZERO);
  return 0;
}

int main(void) {
  EXPECT(twice(10) == 13);
  return operands(7, 2) ?: frames() ?: dynamic(40) ?: processor();
}
