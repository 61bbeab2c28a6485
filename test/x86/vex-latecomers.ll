; AVX-VNNI and AVX-IFMA have the intrinsics of AVX-512, on processors without it.
; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=arrowlake -verify-machineinstrs %s -o - | FileCheck %s
; RUN: not llc -mtriple=x86_64-linux-gnu -mcpu=haswell %s 2>&1 | FileCheck %s --check-prefix=LACKING

; CHECK: {vex} vpdpwssd %ymm2, %ymm1, %ymm0
; LACKING: llvm.x86.avx512.vpdpwssd.256 needs the
define <8 x i32> @dot(<8 x i32> %sum, <16 x i16> %a, <16 x i16> %b) {
  %r = call <8 x i32> @llvm.x86.avx512.vpdpwssd.256(<8 x i32> %sum, <16 x i16> %a, <16 x i16> %b)
  ret <8 x i32> %r
}

; CHECK: {vex} vpmadd52luq %xmm2, %xmm1, %xmm0
define <2 x i64> @product(<2 x i64> %sum, <2 x i64> %a, <2 x i64> %b) {
  %r = call <2 x i64> @llvm.x86.avx512.vpmadd52l.uq.128(<2 x i64> %sum, <2 x i64> %a, <2 x i64> %b)
  ret <2 x i64> %r
}
