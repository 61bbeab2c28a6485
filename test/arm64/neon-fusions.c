// Neighbouring vector instructions become one, and give what GCC's code gives.
// RUN: aarch64-linux-gnu-gcc -march=armv8.5-a+fp16fml+sm4 %s -o %t && qemu-aarch64 -cpu max %t > %t.want
// RUN: clang --target=aarch64-linux-gnu -march=armv8.5-a+fp16fml+sm4 -O2 -S -emit-llvm %s -o - | llc -verify-machineinstrs | tee %t.s | FileCheck %s
// RUN: aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 -cpu max %t | diff %t.want -
#include <arm_neon.h>
#include <stdio.h>

typedef uint8x16_t bytes;
#define TEST(name, T, ...)                                                      \
  __attribute__((noinline)) bytes name(bytes first, bytes second, bytes third) { \
    T a = (T)first, b = (T)second, c = (T)third;                                 \
    return (bytes)(__VA_ARGS__);                                                 \
  }
#define LOW(x) vget_low_s16(x)
#define HIGH(x) vget_high_s16(x)

// CHECK-LABEL: upperByLane:
// CHECK:       smlal2 v0.4s, v1.8h, v2.h[5]
TEST(upperByLane, int16x8_t, vaddq_s32((int32x4_t)a, vmull_s16(HIGH(b), vdup_laneq_s16(c, 5))))
// CHECK-LABEL: narrowBoth:
// CHECK:       sqrshrn v0.4h, v0.4s, #3
// CHECK-NEXT:  sqrshrn2 v0.8h, v1.4s, #3
TEST(narrowBoth, int32x4_t, vcombine_s16(vqmovn_s32(vrshrq_n_s32(a, 3)), vqmovn_s32(vrshrq_n_s32(b, 3))))
// CHECK-LABEL: distance:
// CHECK:       sabal v0.4s, v1.4h, v2.4h
TEST(distance, int16x8_t, vabal_s16((int32x4_t)a, LOW(b), LOW(c)))
// CHECK-LABEL: pairs:
// CHECK:       addp v0.8h, v0.8h, v1.8h
TEST(pairs, int16x8_t, vaddq_s16(vuzp1q_s16(a, b), vuzp2q_s16(a, b)))
// CHECK-LABEL: blend:
// CHECK:       bif v0.16b, v1.16b, v2.16b
// CHECK-NEXT:  ret
TEST(blend, bytes, a & c | b & ~c)
// CHECK-LABEL: unlessEqual:
// CHECK-NOT:   mvn
// CHECK:       bic
TEST(unlessEqual, int32x4_t, (a != b) & c)
// CHECK-LABEL: twoSteps:
// CHECK-NOT:   tbl
// CHECK:       ret
TEST(twoSteps, int16x8_t, __builtin_shufflevector(a, b, 7, 6, 5, 4, 3, 2, 1, 0))
// CHECK-LABEL: anyBelow:
// CHECK:       umaxv
TEST(anyBelow, int16x8_t, vdupq_n_u8(vmaxvq_u16(vcltq_s16(a, b)) != 0))
// CHECK-LABEL: byConstants:
// CHECK-NOT:   div
// CHECK:       ret
TEST(byConstants, int32x4_t, a / (int32x4_t){3, -7, 16, 1} + (b % (int32x4_t){2, 3, 6, -1000} == 0))
// CHECK-LABEL: fixedPoint:
// CHECK:       scvtf v0.4s, v0.4s, #4
TEST(fixedPoint, int32x4_t, vcvtq_f32_s32(a) / 16)
// CHECK-LABEL: complexProduct:
// CHECK:       fcmla {{.*}}, #270
// CHECK:       fcadd {{.*}}, #90
TEST(complexProduct, float32x4_t, vcaddq_rot90_f32(vcmlaq_rot270_f32(a, b, c), b))
// CHECK-LABEL: halves:
// CHECK:       fmlsl2 v0.4s, v1.4h, v2.4h
// CHECK-NEXT:  frint32z
TEST(halves, float16x8_t, vrnd32zq_f32(vfmlslq_high_f16((float32x4_t)a, b, c)))
// CHECK-LABEL: hashes:
// CHECK:       sm3tt2b v0.4s, v1.4s, v2.s[3]
TEST(hashes, uint32x4_t, vsm4eq_u32(vsm3partw1q_u32(vsm3tt2bq_u32(a, b, c, 3), vsm3ss1q_u32(b, c, b), c), b))

bytes (*const volatile tests[])(bytes, bytes, bytes) = {
    upperByLane, narrowBoth, distance, pairs, blend, unlessEqual, twoSteps, anyBelow, byConstants, fixedPoint, complexProduct, halves, hashes,
};

int main(void) {
  unsigned state = 1;
  for (unsigned i = 0; i < 8 * sizeof tests / sizeof *tests; i++) {
    uint8_t in[48];
    for (int j = 0; j < 48; j++) // no float is a NaN, whose bits would depend on the order of operands
      in[j] = (state = state * 1103515245 + 12345) >> 16 & (j % 2 ? 0xbf : 0xff);
    uint64x2_t out = (uint64x2_t)tests[i / 8](vld1q_u8(in), vld1q_u8(in + 16), vld1q_u8(in + 32));
    printf("%u %016lx %016lx\n", i / 8, out[0], out[1]);
  }
}
