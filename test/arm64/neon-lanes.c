// Saturating products by a lane, and the scalar intrinsics that mix a half with a wider integer.
// RUN: clang --target=aarch64-linux-gnu -march=armv8.2-a+fp16 -O1 -S -emit-llvm %s -o - | llc -verify-machineinstrs -o %t.s
// RUN: aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 %t | FileCheck %s
#include <arm_fp16.h>
#include <arm_neon.h>
#include <stdio.h>

volatile int16x4_t shorts = {-32768, 16384, 3, -32768};
volatile int32x4_t words = {1, 1 << 30, 7, -9};
volatile float16_t small = 2.5, large = -40000;
volatile long count = 100000;

int main(void) {
  int16x4_t s = vqdmulh_lane_s16(shorts, shorts, 3);
  int32x2_t w = vqrdmulh_laneq_s32(vget_high_s32(words), words, 1);
  printf("%d %d %d, %d %d\n", s[0], s[1], s[2], w[0], w[1]);
  // CHECK: 32767 -16384 -3, 4 -4
  printf("%d %d\n", vcageh_f16(large, small), vcagth_f16(small, large));
  // CHECK-NEXT: 65535 0
  printf("%d %g\n", vcvth_n_s32_f16(large, 1), (double)vcvth_n_f16_s64(count, 5));
  // CHECK-NEXT: -80000 3124
}
