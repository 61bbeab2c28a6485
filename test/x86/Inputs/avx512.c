// Prints the bytes that each kind of AVX-512 intrinsic gives, with and without masks.
#include <immintrin.h>
#include <stdio.h>

#define SHOW(expression) do { __auto_type value = expression; show(#expression, &value, sizeof value); } while (0)
#define MASKED(name, other, ...) \
  SHOW(W(name)(__VA_ARGS__)); SHOW(W(mask_##name)(other, k, __VA_ARGS__)); SHOW(W(maskz_##name)(k, __VA_ARGS__));
#define INTEGERS(name) MASKED(name, c, a, b)
#define OVERWRITING(name, ...) SHOW(W(name)(c, __VA_ARGS__)); SHOW(W(mask_##name)(c, k, __VA_ARGS__)); SHOW(W(maskz_##name)(k, c, __VA_ARGS__));
#define STORED(call) do { char out[160] = {0}; call; show(#call, out, sizeof out); } while (0)

static void show(const char *name, const void *value, int size) {
  printf("%s ", name);
  for (int i = 0; i < size; i++) printf("%02x", ((const unsigned char *)value)[i]);
  puts("");
}

static int table[64];

#define ANY_WIDTH \
  INTEGERS(avg_epu8) INTEGERS(madd_epi16) INTEGERS(packs_epi32) INTEGERS(shuffle_epi8) INTEGERS(mul_epi32) INTEGERS(mullo_epi64) \
  INTEGERS(srav_epi16) INTEGERS(rolv_epi64) INTEGERS(permutexvar_epi8) INTEGERS(unpackhi_epi32) INTEGERS(andnot_epi64) \
  INTEGERS(multishift_epi64_epi8) INTEGERS(gf2p8mul_epi8) INTEGERS(max_epu64) \
  MASKED(conflict_epi32, c, a) MASKED(lzcnt_epi64, c, a) MASKED(popcnt_epi8, c, a) MASKED(srai_epi64, c, a, 9) \
  MASKED(dbsad_epu8, c, a, b, 0x1b) MASKED(shldi_epi16, c, a, b, 3) MASKED(alignr_epi32, c, a, b, 3) \
  MASKED(gf2p8affine_epi64_epi8, c, a, b, 7) MASKED(cvttpd_epu64, c, p) MASKED(cvtepu32_ps, x, a) \
  MASKED(getexp_ps, x, y) MASKED(rcp14_pd, p, p) MASKED(range_ps, x, x, y, 5) MASKED(roundscale_ps, x, y, 0x21) \
  MASKED(scalef_ps, x, y, x) MASKED(min_ps, x, x, y) \
  OVERWRITING(ternarylogic_epi32, a, b, 0x96) OVERWRITING(dpbusd_epi32, a, b) OVERWRITING(madd52hi_epu64, a, b) \
  OVERWRITING(permutex2var_epi16, a, b) OVERWRITING(shrdv_epi32, a, b) \
  SHOW(W(mask3_fmadd_ps)(x, y, x + y, k)); SHOW(W(mask_fixupimm_ps)(x, k, y, a, 0)); \
  SHOW(W(mask_cmp_epu16_mask)(k, a, b, 2)); SHOW(W(mask_cmp_ps_mask)(k, x, y, _CMP_NGE_UQ)); SHOW(W(fpclass_pd_mask)(p, 0x40)); \
  SHOW(W(testn_epi8_mask)(a, b)); SHOW(W(bitshuffle_epi64_mask)(a, b)); SHOW(W(movm_epi16)(k)); SHOW(W(movepi32_mask)(a)); \
  SHOW(W(mask_compress_epi8)(c, k, a)); SHOW(W(maskz_expand_epi32)(k, a)); SHOW(W(broadcastmw_epi32)(k)); \
  SHOW(W(maskz_cvtsepi32_epi8)(k, a)); SHOW(W(cvtepi64_epi16)(a)); SHOW(W(maskz_loadu_epi16)(k, table)); \
  STORED(W(mask_storeu_epi8)(out, k, a)); STORED(W(mask_compressstoreu_epi64)(out, k, a)); \
  STORED(W(mask_cvtusepi32_storeu_epi16)(out, k, a)); STORED(W(mask_i32scatter_epi32)(out, k, W(srli_epi32)(a, 27), b, 4));

#define W(name) _mm_##name
static void narrow(__m128i a, __m128i b, __m128i c, __m128 x, __m128 y, __m128d p, long k) {
  ANY_WIDTH
  SHOW(_mm_mask_sub_round_ss(x, k, y, x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC));
  SHOW(_mm_maskz_sqrt_round_sd(k, p, p * p, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC));
  SHOW(_mm_cvt_roundu64_ss(x, k, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC));
  SHOW(_mm_comi_round_ss(x, y, _CMP_LT_OS, _MM_FROUND_NO_EXC));
  SHOW(_mm_mmask_i64gather_epi32(c, k, _mm_srli_epi64(a, 59), table, 4));
  SHOW(_kadd_mask16(k, k >> 3)); SHOW(_ktestc_mask32_u8(k, k & k >> 1)); SHOW(_kshiftri_mask64(k, 7));
}
#undef W

#define W(name) _mm256_##name
static void middle(__m256i a, __m256i b, __m256i c, __m256 x, __m256 y, __m256d p, long k) {
  ANY_WIDTH
  SHOW(_mm256_aesenc_epi128(a, b));
}
#undef W

#define W(name) _mm512_##name
static void wide(__m512i a, __m512i b, __m512i c, __m512 x, __m512 y, __m512d p, long k) {
  ANY_WIDTH
  MASKED(div_round_ps, x, x, y, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC) MASKED(shuffle_i32x4, c, a, b, 0x4e)
  SHOW(_mm512_fmsub_round_ps(x, y, x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC));
  SHOW(_mm512_cvt_roundepi32_ps(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC));
  SHOW(_mm512_mask_i32gather_epi64(c, k, _mm256_srli_epi32(_mm512_castsi512_si256(a), 28), table, 8));
  SHOW(_mm512_clmulepi64_epi128(a, b, 0x10)); SHOW(_mm512_aesdeclast_epi128(a, b)); SHOW(_mm512_mask_reduce_add_epi64(k, a));

  __mmask64 odd;
  register __m512i high asm("zmm21") = a;
  asm("vptestmb %1, %2, %0%{%3%}" : "=k"(odd) : "v"(high), "v"(b), "Yk"((__mmask64)k) : "k2", "xmm17");
  SHOW(odd);
  __mmask16 all;
  asm("kxnorw %0, %0, %0; kshiftrw $3, %0, %0; kmovd %0, %1" : "=k"(all), "=r"(table[63]));
  SHOW(all + table[63]);
}

static int savesState(void) {
  _Alignas(64) static char area[1 << 14];
  unsigned before = _mm_getcsr();
  _xsave64(area, 3);
  _mm_setcsr(before | 0x6000);
  _xrstor64(area, 3);
  return _mm_getcsr() == before;
}

int main(int count, char **arguments) {
  union { __m512i wide; __m256i middle; __m128i narrow; long word; } v[3];
  unsigned state = count;
  for (int i = 0; i < 64; i++) table[i] = state = state * 1103515245 + 12345;
  for (int i = 0; i < 3; i++) v[i].wide = _mm512_loadu_si512(table + 16 * i);
  __m512 x = _mm512_cvtepi32_ps(v[0].wide) * 0x1p-29f, y = _mm512_cvtepi32_ps(v[1].wide) * 0x1p-27f;
  __m512d p = _mm512_cvtepu64_pd(v[2].wide) * 0x1p-50;
  void (*volatile calls[])() = {narrow, middle, wide};
  ((__typeof__(&narrow))calls[0])(v[0].narrow, v[1].narrow, v[2].narrow, _mm512_castps512_ps128(x), _mm512_castps512_ps128(y), _mm512_castpd512_pd128(p), v[1].word);
  ((__typeof__(&middle))calls[1])(v[0].middle, v[1].middle, v[2].middle, _mm512_castps512_ps256(x), _mm512_castps512_ps256(y), _mm512_castpd512_pd256(p), v[1].word);
  ((__typeof__(&wide))calls[2])(v[0].wide, v[1].wide, v[2].wide, x, y, p, v[1].word);
  return !savesState();
}
