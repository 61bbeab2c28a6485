// Loops that clang vectorises, wide integers and short comparisons of memory use the instructions
// that were made for them, and give what unoptimised code gives.
// RUN: aarch64-linux-gnu-gcc %s -o %t && qemu-aarch64 %t > %t.want
// RUN: clang --target=aarch64-linux-gnu -O2 -S -emit-llvm %s -o - | llc -verify-machineinstrs | tee %t.s | FileCheck %s
// RUN: aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 %t | diff %t.want -
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define KERNEL(name, To, From, ...)                                   \
  KEEP void name(void *restrict result, const void *source) {         \
    To *to = result;                                                  \
    const From *a = source, *b = a + 256;                             \
    for (int i = 0; i < 64; i++) { __VA_ARGS__; }                     \
  }

// CHECK-LABEL: addAlpha:
// CHECK:       ld3 {
// CHECK:       st4 {
KERNEL(addAlpha, uint8_t, uint8_t, to[4 * i] = a[3 * i], to[4 * i + 1] = a[3 * i + 1], to[4 * i + 2] = a[3 * i + 2], to[4 * i + 3] = 255)
// CHECK-LABEL: rotate:
// CHECK:       ld2 {
// CHECK:       st2 {
KERNEL(rotate, uint32_t, uint32_t, to[2 * i] = a[2 * i] - a[2 * i + 1], to[2 * i + 1] = a[2 * i] * a[2 * i + 1])
KERNEL(spread, uint64_t, uint8_t, to[3 * i] = a[4 * i], to[3 * i + 1] = a[4 * i + 3] + b[i], to[3 * i + 2] = a[4 * i + 1] * a[4 * i + 2])
// CHECK-LABEL: clip:
// CHECK:       sqxtun2
KERNEL(clip, uint8_t, int16_t, to[i] = a[i] < 0 ? 0 : a[i] > 255 ? 255 : a[i])
// CHECK-LABEL: distance:
// CHECK:       uabd
KERNEL(distance, uint8_t, uint8_t, to[i] = abs(a[i] - b[i]))
KERNEL(count, uint32_t, int32_t, to[i] = b[i] + 0u + (a[i] > 5))
KERNEL(mix, uint32_t, uint32_t, to[i] = (a[i] & a[i + 64]) | (b[i] & ~a[i + 64]))

// CHECK-LABEL: difference:
// CHECK:       sbc
KEEP unsigned __int128 difference(unsigned __int128 a, unsigned __int128 b) { return a - b; }
// CHECK-LABEL: less:
// CHECK:       cmp x0, x2
// CHECK-NEXT:  sbcs xzr, x1, x3
// CHECK-NEXT:  cset w0, lt
KEEP int less(__int128 a, __int128 b) { return a < b; }
KEEP int notAbove(unsigned __int128 a, unsigned __int128 b) { return a <= b ? 3 : 9; }
// CHECK-LABEL: carries:
// CHECK:       adds
// CHECK-NEXT:  cset w0, hs
KEEP int carries(uint64_t a, uint64_t b, uint64_t *sum) { return __builtin_add_overflow(a, b, sum); }

// CHECK-LABEL: same:
// CHECK-NOT:   cmp{{$}}
// CHECK:       ccmp
// CHECK-NOT:   cmp{{$}}
// CHECK:       ret
KEEP int same(const void *a, const void *b) { return memcmp(a, b, 13) == 0; }
KEEP int orders(const void *a, const void *b) { return (memcmp(a, b, 3) == 0) + 2 * (memcmp(a, b, 4) < 0) + 4 * (memcmp(a, b, 8) > 0); }

int main(void) {
  static _Alignas(16) uint8_t in[2048], out[2048];
  for (unsigned i = 0, seed = 1; i < sizeof in; i++) in[i] = (seed = seed * 1103515245 + 12345) >> 16 & (i % 6 == 1 ? 0 : 255);
  void (*const kernels[])(void *, const void *) = {addAlpha, rotate, spread, clip, distance, count, mix};
  for (int k = 0; k < 7; k++) {
    kernels[k](out, in);
    for (unsigned i = 0; i < sizeof out; i++) printf("%02x%s", out[i], i % 32 == 31 ? "\n" : "");
  }
  const uint64_t halves[] = {0, 1, INT64_MAX, -1};
  for (int i = 0; i < 256; i++) {
    unsigned __int128 a = (unsigned __int128)halves[i & 3] << 64 | halves[i >> 2 & 3];
    unsigned __int128 b = (unsigned __int128)halves[i >> 4 & 3] << 64 | halves[i >> 6], d = difference(a, b);
    uint64_t sum;
    printf("%lx %lx %d %d %d", (uint64_t)(d >> 64), (uint64_t)d, less(a, b), notAbove(a, b), carries(a, b, &sum));
    printf(" %d %d\n", same(&a, &b), orders(&a, &b));
  }
}
