// Exceptions pass through realigned and dynamic frames, and land with the saved registers intact.
// REQUIRES: x86_64-linux
// RUN: clang++ -O2 -Wno-vla-cxx-extension -S -emit-llvm %s -o - | llc -verify-machineinstrs -o %t.s && g++ %t.s -o %t && %t
// RUN: clang++ -O0 -Wno-vla-cxx-extension -fcf-protection -S -emit-llvm %s -o - | llc -O0 -o %t.s && g++ %t.s -o %t && %t

#define KEEP __attribute__((noinline))

long cleaned;
struct Cleanup {
  volatile long *place;
  ~Cleanup() { cleaned += *place; }
};
struct Many { long words[9]; };

KEEP long double fail(Many many) {
  if (many.words[8]) throw many.words[8];
  return 0.5;
}

KEEP long double dynamic(long n) {
  alignas(64) volatile long fixed = 10;
  volatile long sized[n];
  sized[n - 1] = 100;
  Cleanup first{&fixed}, second{&sized[n - 1]};
  return fail({{0, 0, 0, 0, 0, 0, 0, 0, n - 1}}) + 1;
}

KEEP long catches(long a, long b, long c) {
  try {
    return 2 * dynamic(a);
  } catch (int) {
    return -1;
  } catch (long thrown) {
    return thrown + a * b + c;
  }
}

// It is called as any function is, but has neither prologue nor epilogue.
__attribute__((naked)) long naked(long) { asm("leaq 1(%rdi), %rax; ret"); }

int main(int argc, char **) {
  return catches(argc, 0, 0) != 3 || catches(argc + 4, argc + 1, naked(argc)) != 16 || cleaned != 220;
}
