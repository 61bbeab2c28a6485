// Prints the bytes that each intrinsic gives.
#include <immintrin.h>
#include <stdio.h>

#define SHOW(expression) do { __auto_type value = expression; show(#expression, &value, sizeof value); } while (0)
#define INTEGERS(name) SHOW(WIDE(name)(a, b));
#define FLOATS(name) SHOW(WIDE(name##_ps)(x, y)); SHOW(WIDE(name##_pd)(p, q));
#define SHIFT(name, lanes) SHOW(WIDE(name##i_##lanes)(a, 3)); SHOW(WIDE(name##i_##lanes)(a, n)); SHOW(WIDE(name##_##lanes)(a, _mm_cvtsi32_si128(n)));

static void show(const char *name, const void *value, int size) {
  printf("%s ", name);
  for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)value)[i]);
  puts("");
}

#define EITHER_WIDTH \
  INTEGERS(mulhi_epi16) INTEGERS(mulhi_epu16) INTEGERS(madd_epi16) INTEGERS(avg_epu8) INTEGERS(avg_epu16) \
  INTEGERS(sad_epu8) INTEGERS(maddubs_epi16) INTEGERS(mulhrs_epi16) INTEGERS(hadd_epi16) INTEGERS(hadd_epi32) \
  INTEGERS(hadds_epi16) INTEGERS(hsub_epi16) INTEGERS(hsub_epi32) INTEGERS(hsubs_epi16) INTEGERS(sign_epi8) \
  INTEGERS(sign_epi16) INTEGERS(sign_epi32) INTEGERS(shuffle_epi8) INTEGERS(packs_epi16) INTEGERS(packs_epi32) \
  INTEGERS(packus_epi16) INTEGERS(packus_epi32) INTEGERS(mul_epi32) INTEGERS(mul_epu32) INTEGERS(adds_epi8) \
  INTEGERS(subs_epu16) \
  FLOATS(min) FLOATS(max) FLOATS(hadd) FLOATS(hsub) FLOATS(addsub) \
  SHIFT(sll, epi16) SHIFT(sll, epi32) SHIFT(sll, epi64) SHIFT(srl, epi16) SHIFT(srl, epi32) SHIFT(srl, epi64) \
  SHIFT(sra, epi16) SHIFT(sra, epi32) \
  SHOW(WIDE(mpsadbw_epu8)(a, b, 5)); \
  SHOW(WIDE(blendv_epi8)(a, b, a + b)); \
  SHOW(WIDE(blendv_ps)(x, y, x - y)); \
  SHOW(WIDE(blendv_pd)(p, q, p - q)); \
  SHOW(WIDE(movemask_epi8)(a)); \
  SHOW(WIDE(movemask_ps)(x)); \
  SHOW(WIDE(movemask_pd)(p)); \
  SHOW(WIDE(rcp_ps)(x)); \
  SHOW(WIDE(rsqrt_ps)(x * x)); \
  SHOW(WIDE(round_ps)(x, 1)); \
  SHOW(WIDE(round_pd)(p, 2)); \
  SHOW(WIDE(dp_ps)(x, y, 0x73)); \
  SHOW(WIDE(cvtps_epi32)(x)); \
  SHOW(WIDE(cvttps_epi32)(x)); \
  SHOW(WIDE(cvtpd_epi32)(p)); \
  SHOW(WIDE(cvttpd_epi32)(p)); \
  SHOW(WIDE(cvtpd_ps)(p)); \
  SHOW(WIDE(alignr_epi8)(a, b, 5));

#define WIDE(name) _mm_##name
__attribute__((noinline)) void sse(__m128i a, __m128i b, __m128 x, __m128 y, __m128d p, __m128d q, int n, void *memory) {
  EITHER_WIDTH
  SHOW(_mm_minpos_epu16(a));
  SHOW(_mm_testz_si128(a, b));
  SHOW(_mm_testc_si128(a, a));
  SHOW(_mm_testnzc_si128(a, b));
  SHOW(_mm_min_ss(x, y));
  SHOW(_mm_max_sd(p, q));
  SHOW(_mm_cmplt_ss(x, y));
  SHOW(_mm_cmpge_sd(p, q));
  SHOW(_mm_rcp_ss(x));
  SHOW(_mm_round_ss(x, y, 1));
  SHOW(_mm_cvtsd_ss(x, p));
  SHOW(_mm_cvtss_si32(x));
  SHOW(_mm_cvttsd_si64(p));
  SHOW(_mm_comilt_ss(x, y));
  SHOW(_mm_comige_sd(p, q));
  SHOW(_mm_ucomieq_sd(p, p));
  SHOW(_mm_ucomineq_ss(x, y));
  SHOW(_mm_insert_ps(x, y, 0x91));
  SHOW(_mm_lddqu_si128(memory));
  SHOW(_mm_cmpistri(a, b, 4));
  SHOW(_mm_cmpistrm(a, b, 0x48));
  SHOW(_mm_cmpistrc(a, b, 0));
  SHOW(_mm_cmpestri(a, n, b, 9, 4));
  SHOW(_mm_cmpestrm(a, 7, b, n, 4));
  SHOW(_mm_cmpestrz(a, n, b, n, 0));
  SHOW(_mm_aesenc_si128(a, b));
  SHOW(_mm_aesdeclast_si128(a, b));
  SHOW(_mm_aesimc_si128(a));
  SHOW(_mm_aeskeygenassist_si128(a, 2));
  SHOW(_mm_clmulepi64_si128(a, b, 0x10));
  SHOW(_mm_crc32_u32(n, a[0]));
}

#ifdef __AVX2__
#undef WIDE
#define WIDE(name) _mm256_##name
__attribute__((noinline)) void avx(__m256i a, __m256i b, __m256 x, __m256 y, __m256d p, __m256d q, int n, void *memory) {
  EITHER_WIDTH
  SHOW(_mm256_testz_si256(a, b));
  SHOW(_mm256_testc_ps(x, y));
  SHOW(_mm256_testnzc_pd(p, q));
  SHOW(_mm256_cmp_ps(x, y, _CMP_GE_OQ));
  SHOW(_mm256_sllv_epi32(a, b & 0x3f0000000f));
  SHOW(_mm256_srlv_epi64(a, b & 127));
  SHOW(_mm256_srav_epi32(a, b));
  SHOW(_mm256_permutevar8x32_epi32(a, b));
  SHOW(_mm256_permutevar_ps(x, a));
  SHOW(_mm256_permute2x128_si256(a, b, 0x21));
  SHOW(_mm256_fmaddsub_ps(x, y, x));
  SHOW(_mm256_fmsubadd_pd(p, q, p));
  SHOW(_mm256_fnmadd_ps(x, y, y));
  SHOW(_mm256_cvtps_ph(x, 0));
  SHOW(_mm256_cvtph_ps(_mm256_cvtps_ph(y, 1)));
  SHOW(_mm256_maskload_ps(memory, a));
  SHOW(_mm256_maskload_epi64(memory, b));
  SHOW(_mm256_i32gather_epi32(memory, a & 0x700000007, 4));
  SHOW(_mm256_mask_i64gather_pd(p, memory, b & 3, q, 8));
  SHOW(_mm256_i64gather_ps(memory, a & 7, 2));
  _mm256_maskstore_epi32(memory, a, b);
  _mm_maskmoveu_si128(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b), memory);
  SHOW(_mm256_loadu_si256(memory));
}
#endif

int main(void) {
  union { unsigned char bytes[64]; __m128i narrow[4]; __m256i wide[2]; } integers;
  union { float lanes[16]; __m128 narrow[4]; __m256 wide[2]; } floats;
  union { double lanes[8]; __m128d narrow[4]; __m256d wide[2]; } doubles;
  unsigned state = 1;
  for (int n = 0; n < 40; n += 5) {
    for (int i = 0; i < 64; i++) {
      state = state * 1664525 + 1013904223;
      integers.bytes[i] = state >> 24;
      doubles.lanes[i / 8] = floats.lanes[i / 4] = (int)state / 4194304.0f;
    }
    sse(integers.narrow[0], integers.narrow[1], floats.narrow[0], floats.narrow[1], doubles.narrow[0], doubles.narrow[1], n, &integers);
#ifdef __AVX2__
    avx(integers.wide[0], integers.wide[1], floats.wide[0], floats.wide[1], doubles.wide[0], doubles.wide[1], n, &integers);
#endif
  }
}
