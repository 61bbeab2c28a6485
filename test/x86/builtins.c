// The intrinsics that know about frames and the processor. The program exits with the line of a check that fails.
// REQUIRES: x86_64-linux
// RUN: clang -O2 -Wno-frame-address -fno-omit-frame-pointer -S -emit-llvm %s -o - | llc -verify-machineinstrs -o %t.s && gcc %t.s -lm -o %t && %t
// RUN: clang -O0 -Wno-frame-address -S -emit-llvm %s -o - | llc -O0 -x86-asm-syntax=intel -o %t.s && gcc %t.s -lm -o %t && %t
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <x86intrin.h>

#define EXPECT(c) if (!(c)) return __LINE__
#define KEEP __attribute__((noinline, disable_tail_calls))

register unsigned long stackPointer asm("rsp");
KEEP void *callersReturn(void) { return __builtin_return_address(1); }
KEEP void *callersFrame(void) { return __builtin_frame_address(1); }
KEEP int frames(void) {
  char *frame = __builtin_frame_address(0);
  return callersReturn() == __builtin_return_address(0) && callersFrame() == frame && __builtin_dwarf_cfa() == frame + 16 &&
         (unsigned long)frame - stackPointer < 256;
}

jmp_buf back;
KEEP void leave(int n) { longjmp(back, n); }
KEEP int twice(int kept) {
  volatile int turns = 0;
  if (setjmp(back) < 3) leave(++turns);
  return kept + turns;
}

void *quickly[5];
KEEP void leaveQuickly(void) {
  asm volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r15d, %%r15d" ::: "rbx", "r12", "r15");
  __builtin_longjmp(quickly, 1);
}
KEEP int twiceQuickly(int kept, double scale) {
  _Alignas(64) volatile int turns = 0; // with the array, this needs a base pointer
  volatile char bytes[kept];
  bytes[kept - 1] = 5;
  if (!__builtin_setjmp(quickly) || turns < 3) turns++, leaveQuickly();
  return kept * scale + turns + bytes[kept - 1];
}

KEEP int carries(unsigned long long a, unsigned long long b) {
  unsigned long long low, high;
  unsigned difference;
  int carry = _addcarry_u64(_addcarry_u64(0, a, b, &low), a, 0, &high);
  return carry == 1 && low == 1 && high == 0 && _subborrow_u32(200, b, 2, &difference) == 1 && difference == -1u;
}

int main(void) {
  EXPECT(frames());
  EXPECT(twice(10) == 13);
  EXPECT(twiceQuickly(10, 1.5) == 23);
  EXPECT(carries(-1, 2));
  EXPECT(__builtin_thread_pointer() == (void *)pthread_self());
  unsigned long long start = __builtin_readcyclecounter();
  __builtin_prefetch(back, 1, 0), __builtin_prefetch(back, 0, 3), _mm_pause(), _mm_mfence(), _mm_clflush(back);
  EXPECT(__rdtsc() - start < 1ull << 40);
  static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int i = 0; i < 4; i++) {
    __builtin_set_flt_rounds(i);
    EXPECT(fegetround() == modes[i] && (_mm_getcsr() & 0x6000) == modes[i] << 3 && __builtin_flt_rounds() == i);
  }
}
