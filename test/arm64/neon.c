// The intrinsics that arm_neon.h and arm_acle.h leave in IR give what clang's own code gives.
// DEFINE: %{clang} = clang --target=aarch64-linux-gnu -march=armv8.6-a+fp16+aes+sha3 -ffp-contract=off
// RUN: %{clang} -O1 -c %s -o %t.o && aarch64-linux-gnu-gcc %t.o -o %t && qemu-aarch64 %t > %t.want
// RUN: %{clang} -O1 -S -emit-llvm %s -o - | llc -verify-machineinstrs -o %t.s && clang --target=aarch64-linux-gnu -c %t.s -o %t.o
// RUN: aarch64-linux-gnu-gcc %t.s -o %t && qemu-aarch64 %t | diff %t.want -
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>

__attribute__((noinline)) static void show(const char *name, const void *value, int size) {
  printf("%s ", name);
  for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)value)[i]);
  puts("");
}

_Alignas(16) unsigned char data[3][64], out[64];

// The operands take their types from the intrinsic's suffix.
#define SHOW(expression) { __auto_type value = expression; show(#expression, &value, sizeof value); }
#define Q(t, i) vld1q_##t((const void *)data[i])
#define D(t, i) vld1_##t((const void *)data[i])
#define X(t, i) vgetq_lane_##t(Q(t, i), 1)
#define UNARY(name, t) SHOW(name##_##t(D(t, 0))) SHOW(name##q_##t(Q(t, 0)))
#define BINARY(name, t) SHOW(name##_##t(D(t, 0), D(t, 1))) SHOW(name##q_##t(Q(t, 0), Q(t, 1)))
#define TERNARY(name, t) SHOW(name##_##t(D(t, 0), D(t, 1), D(t, 2))) SHOW(name##q_##t(Q(t, 0), Q(t, 1), Q(t, 2)))
#define INSERT(name, t) SHOW(name##_n_##t(D(t, 0), D(t, 1), 3)) SHOW(name##q_n_##t(Q(t, 0), Q(t, 1), 5))
#define SHIFT(name, t) SHOW(name##_n_##t(D(t, 0), 3)) SHOW(name##q_n_##t(Q(t, 0), 5))
#define LONG(name, t) SHOW(name##_##t(D(t, 0), D(t, 1))) SHOW(name##_high_##t(Q(t, 0), Q(t, 1)))
#define NARROW(name, t) SHOW(name##_##t(Q(t, 0)))
#define NARROW_SHIFT(name, t) SHOW(name##_##t(Q(t, 0), 3))
#define NARROW_SUM(name, t) SHOW(name##_##t(Q(t, 0), Q(t, 1)))
#define STRUCTURES(n, t)                                                          \
  SHOW(vld##n##_##t((void *)data)) SHOW(vld##n##q_##t((void *)data))              \
  SHOW(vld##n##q_dup_##t((void *)data)) SHOW(vld1q_##t##_x##n((void *)data))      \
  SHOW(vld##n##q_lane_##t((void *)data[1], vld##n##q_##t((void *)data), 1))       \
  vst##n##q_##t((void *)out, vld1q_##t##_x##n((void *)data)), show("st", out, 64); \
  vst##n##_##t((void *)out, vld1_##t##_x##n((void *)data[1])), show("st", out, 64); \
  vst##n##q_lane_##t((void *)out, vld1q_##t##_x##n((void *)data[2]), 1), show("lane", out, 64);

#define SIGNED(F, name) F(name, s8) F(name, s16) F(name, s32)
#define SMALL(F, name) SIGNED(F, name) F(name, u8) F(name, u16) F(name, u32)
#define INTEGERS(F, name) SMALL(F, name) F(name, s64) F(name, u64)
#define WIDE(F, name) F(name, s16) F(name, s32) F(name, s64) F(name, u16) F(name, u32) F(name, u64)
#define FLOATS(F, name) F(name, f16) F(name, f32) F(name, f64)
#define GROUP __attribute__((noinline)) static void

GROUP arithmetic(void) {
  SMALL(BINARY, vabd) SMALL(BINARY, vhadd) SMALL(BINARY, vrhadd) SMALL(BINARY, vhsub) SMALL(BINARY, vmax) SMALL(BINARY, vmin)
  SMALL(BINARY, vpadd) SMALL(BINARY, vpmax) SMALL(UNARY, vpaddl) SMALL(TERNARY, vaba) SMALL(TERNARY, vmls)
  INTEGERS(BINARY, vqadd) INTEGERS(BINARY, vqsub) INTEGERS(BINARY, vtst) INTEGERS(BINARY, vcge)
  SIGNED(UNARY, vqabs) SIGNED(UNARY, vqneg) SIGNED(UNARY, vcls) SMALL(UNARY, vclz) UNARY(vrbit, u8) UNARY(vcnt, u8)
  BINARY(vqdmulh, s16) BINARY(vqrdmulh, s32) TERNARY(vqrdmlah, s16) BINARY(vmul, p8) UNARY(vrecpe, u32)
  SHOW(vqadds_s32(X(s32, 0), X(s32, 1))) SHOW(vqsubd_u64(X(u64, 0), X(u64, 1))) SHOW(vqaddb_s8(X(s8, 0), X(s8, 1)))
  SHOW(vuqaddq_s16(Q(s16, 0), Q(u16, 1))) SHOW(vqdmulls_s32(X(s32, 0), X(s32, 1))) SHOW(vqmovnd_s64(X(s64, 0)))
}

GROUP widths(void) {
  SMALL(LONG, vmull) SMALL(LONG, vaddl) SMALL(LONG, vsubl) SMALL(LONG, vabdl) LONG(vmull, p8) LONG(vqdmull, s16)
  WIDE(NARROW, vqmovn) WIDE(NARROW, vmovn) NARROW(vqmovun, s32) WIDE(NARROW_SUM, vraddhn) WIDE(NARROW_SUM, vsubhn)
  WIDE(NARROW_SHIFT, vshrn_n) WIDE(NARROW_SHIFT, vrshrn_n) WIDE(NARROW_SHIFT, vqshrn_n) NARROW_SHIFT(vqrshrun_n, s16)
  SHOW(vmlal_high_u32(Q(u64, 2), Q(u32, 0), Q(u32, 1))) SHOW(vmlsl_s16(Q(s32, 2), D(s16, 0), D(s16, 1)))
  SHOW(vpadalq_u8(Q(u16, 0), Q(u8, 1))) SHOW(vabal_u8(Q(u16, 2), D(u8, 0), D(u8, 1)))
  SMALL(UNARY, vaddv) SMALL(UNARY, vaddlv) SMALL(UNARY, vmaxv) SMALL(UNARY, vminv) SHOW(vaddvq_u64(Q(u64, 0)))
}

GROUP shifts(void) {
  INTEGERS(INSERT, vsli) INTEGERS(INSERT, vsri) INTEGERS(INSERT, vsra) INTEGERS(INSERT, vrsra)
  INTEGERS(SHIFT, vrshr) INTEGERS(SHIFT, vqshl) SIGNED(SHIFT, vqshlu) SIGNED(BINARY, vshl) SIGNED(BINARY, vqrshl)
}

GROUP floats(void) {
  FLOATS(BINARY, vabd) FLOATS(BINARY, vmax) FLOATS(BINARY, vminnm) FLOATS(BINARY, vmulx) FLOATS(BINARY, vrecps)
  FLOATS(BINARY, vcage) FLOATS(UNARY, vrecpe) FLOATS(UNARY, vrndn) FLOATS(TERNARY, vfms) BINARY(vpadd, f32) BINARY(vpmin, f32)
  UNARY(vaddv, f32) UNARY(vmaxv, f32) UNARY(vminnmv, f16) SHOW(vaddvq_f64(Q(f64, 0))) SHOW(vrsqrtes_f32(X(f32, 0)))
  SHOW(vcvtnq_s32_f32(Q(f32, 0))) SHOW(vcvtad_u64_f64(X(f64, 0))) SHOW(vcvtq_u32_f32(Q(f32, 0)))
  SHOW(vcvtq_n_f32_s32(Q(s32, 0), 7)) SHOW(vcvtq_n_s64_f64(Q(f64, 0), 9)) SHOW(vcvt_f16_f32(Q(f32, 0)))
  SHOW(vcvt_f32_f16(D(f16, 0))) SHOW(vcvtx_f32_f64(Q(f64, 0))) SHOW(vcvt_high_f64_f32(Q(f32, 0)))
}

GROUP lists(void) {
  STRUCTURES(2, u8) STRUCTURES(2, u16) STRUCTURES(3, f32) STRUCTURES(4, u8) STRUCTURES(3, u64)
  uint8x16_t index = vandq_u8(Q(u8, 2), vdupq_n_u8(63));
  SHOW(vqtbl1q_u8(Q(u8, 0), index)) SHOW(vqtbl3q_u8(vld1q_u8_x3(data[0]), index))
  SHOW(vqtbx2q_u8(Q(u8, 1), vld1q_u8_x2(data[0]), index)) SHOW(vtbl4_u8(vld1_u8_x4(data[0]), vget_low_u8(index)))
  SMALL(BINARY, vzip) SMALL(BINARY, vuzp) SMALL(BINARY, vtrn) SMALL(UNARY, vrev64) SHOW(vext_u8(D(u8, 0), D(u8, 1), 3))
}

GROUP extensions(void) {
  uint32x4_t a = Q(u32, 0), b = Q(u32, 1), c = Q(u32, 2);
  SHOW(vaesmcq_u8(vaeseq_u8(Q(u8, 0), Q(u8, 1)))) SHOW(vaesimcq_u8(vaesdq_u8(Q(u8, 0), Q(u8, 1))))
  SHOW(vsha1cq_u32(a, vsha1h_u32(X(u32, 1)), c)) SHOW(vsha1su0q_u32(a, b, c)) SHOW(vsha256hq_u32(a, b, c))
  SHOW(vsha256su0q_u32(a, b)) SHOW(vsha512hq_u64(Q(u64, 0), Q(u64, 1), Q(u64, 2))) SHOW(veor3q_u32(a, b, c))
  SHOW(vxarq_u64(Q(u64, 0), Q(u64, 1), 9)) SHOW(vmull_p64(X(u64, 0), X(u64, 1)))
  SHOW(vdotq_u32(a, Q(u8, 1), Q(u8, 2))) SHOW(vmmlaq_s32(Q(s32, 0), Q(s8, 1), Q(s8, 2)))
  SHOW(__crc32b(X(u32, 0), X(u8, 1))) SHOW(__crc32cd(X(u32, 0), X(u64, 1))) SHOW(__cls(X(u32, 0))) SHOW(__clsll(X(u64, 0)))
}

int main(void) {
  unsigned seed = 1;
  for (int round = 0; round < 3; round++) {
    for (unsigned i = 0; i < sizeof data; i++) {
      // The first round has floats of a moderate size, and none has a NaN, whose sign may differ.
      unsigned char byte = (seed = seed * 1103515245 + 12345) >> 16;
      data[i / 64][i % 64] = i % 2 ? round ? byte & 0xbf : 0x40 : byte;
    }
    arithmetic(), widths(), shifts(), floats(), lists(), extensions();
  }
}
