// The unwinder restores only the registers that the C convention preserves, so a handler's values cannot be in others.
// REQUIRES: x86_64-linux
// RUN: clang++ -O2 -S -emit-llvm %s -o - | llc -verify-machineinstrs -o %t.s && clang++ -O1 -DPEER %s %t.s -o %t && %t
__attribute__((ms_abi)) void microsoft();
__attribute__((preserve_most)) void most();
long acrossMicrosoft(volatile long *), acrossMost(volatile long *);

#ifndef PEER
template <auto fail> long reverse(volatile long *p) {
  long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7];
  try {
    fail();
  } catch (int) {
    p[0] = h, p[1] = g, p[2] = f, p[3] = e, p[4] = d, p[5] = c, p[6] = b, p[7] = a;
    return 1;
  }
  return 0;
}
long acrossMicrosoft(volatile long *p) { return reverse<microsoft>(p); }
long acrossMost(volatile long *p) { return reverse<most>(p); }
#else
__attribute__((ms_abi)) void microsoft() { throw 1; }
__attribute__((preserve_most)) void most() { throw 1; }

int main() {
  long v[8] = {10, 11, 12, 13, 14, 15, 16, 17};
  if (!acrossMicrosoft(v) || v[0] != 17 || !acrossMost(v)) return 1;
  for (int i = 0; i < 8; i++)
    if (v[i] != 10 + i) return 2;
}
#endif
