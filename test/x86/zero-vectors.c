// A value that is live across vzeroupper or vzeroall survives it.
// REQUIRES: host-avx2
// RUN: clang -O2 -mavx2 -S -emit-llvm %s -o - | llc -verify-machineinstrs -o %t.s && gcc %t.s -o %t && %t
#include <immintrin.h>

volatile __m256i source = {1, 2, 3, 4};

int main(void) {
  __m256i first = source;
  _mm256_zeroupper();
  __m256i sum = first + source;
  _mm256_zeroall();
  source = sum;
  _mm_empty();
  return source[0] != 2 || source[3] != 8;
}
