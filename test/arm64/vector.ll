; RUN: llc < %s -mtriple=aarch64-linux-gnu -verify-machineinstrs | tee %t.s | FileCheck %s
; RUN: aarch64-linux-gnu-as %t.s -o %t.o

; CHECK-LABEL: long_product:
; CHECK-DAG:   umull v{{[0-9]+}}.8h, v0.8b, v1.8b
; CHECK-DAG:   umull2 v{{[0-9]+}}.8h, v0.16b, v1.16b
define <16 x i16> @long_product(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %r = mul <16 x i16> %x, %y
  ret <16 x i16> %r
}

; CHECK-LABEL: shift_and_narrow:
; CHECK:       shrn v0.8b, v0.8h, #4
define <8 x i8> @shift_and_narrow(<8 x i16> %a) {
  %s = lshr <8 x i16> %a, splat (i16 4)
  %r = trunc <8 x i16> %s to <8 x i8>
  ret <8 x i8> %r
}

; CHECK-LABEL: by_lane:
; CHECK:       fmla v0.4s, v1.4s, v2.s[3]
define <4 x float> @by_lane(<4 x float> %sum, <4 x float> %a, <4 x float> %b) {
  %s = shufflevector <4 x float> %b, <4 x float> poison, <4 x i32> splat (i32 3)
  %r = call <4 x float> @llvm.fma.v4f32(<4 x float> %a, <4 x float> %s, <4 x float> %sum)
  ret <4 x float> %r
}

; CHECK-LABEL: zip_short:
; CHECK:       zip2 v0.4h, v0.4h, v1.4h
define <4 x i16> @zip_short(<4 x i16> %a, <4 x i16> %b) {
  %r = shufflevector <4 x i16> %a, <4 x i16> %b, <4 x i32> <i32 2, i32 6, i32 3, i32 7>
  ret <4 x i16> %r
}

; CHECK-LABEL: window:
; CHECK:       ext v0.16b, v1.16b, v0.16b, #4
define <4 x i32> @window(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 5, i32 6, i32 7, i32 0>
  ret <4 x i32> %r
}

; CHECK-LABEL: anywhere:
; CHECK:       tbl v0.16b, { v0.16b }, v
define <8 x i16> @anywhere(<8 x i16> %a) {
  %r = shufflevector <8 x i16> %a, <8 x i16> poison, <8 x i32> <i32 7, i32 2, i32 2, i32 0, i32 5, i32 1, i32 4, i32 3>
  ret <8 x i16> %r
}

; CHECK-LABEL: choose:
; CHECK:       fcmgt v0.2d, v1.2d, v0.2d
; CHECK-NEXT:  bsl v0.16b, v2.16b, v3.16b
define <2 x i64> @choose(<2 x double> %a, <2 x double> %b, <2 x i64> %x, <2 x i64> %y) {
  %less = fcmp olt <2 x double> %a, %b
  %r = select <2 x i1> %less, <2 x i64> %x, <2 x i64> %y
  ret <2 x i64> %r
}

; CHECK-LABEL: broadcast:
; CHECK:       ld1r { v0.4s }, [x0]
define <4 x i32> @broadcast(ptr %p) {
  %x = load i32, ptr %p
  %one = insertelement <4 x i32> poison, i32 %x, i32 0
  %r = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  ret <4 x i32> %r
}

; CHECK-LABEL: total:
; CHECK:       addv s0, v0.4s
; CHECK-NEXT:  fmov w0, s0
define i32 @total(<4 x i32> %a) {
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %a)
  ret i32 %r
}

; CHECK-LABEL: shifted_ones:
; CHECK:       movi v0.4s, #18, msl #8
define <4 x i32> @shifted_ones() {
  ret <4 x i32> splat (i32 4863)
}

; sabd has no form for lanes of 64 bits.
; CHECK-LABEL: long_distance:
; CHECK:       sub [[D:v[0-9]+]].2d, v0.2d, v1.2d
; CHECK-NEXT:  abs v0.2d, [[D]].2d
define <2 x i64> @long_distance(<2 x i64> %a, <2 x i64> %b) {
  %d = sub nsw <2 x i64> %a, %b
  %r = call <2 x i64> @llvm.abs.v2i64(<2 x i64> %d, i1 false)
  ret <2 x i64> %r
}

; One lane beside zeros is not a splat.
; CHECK-LABEL: product_with_one_lane:
; CHECK:       mov s{{[0-9]+}}, v1.s[0]
; CHECK-NEXT:  fmul v0.4s, v0.4s, v{{[0-9]+}}.4s
define <4 x float> @product_with_one_lane(<4 x float> %a, <4 x float> %b) {
  %low = shufflevector <4 x float> %b, <4 x float> zeroinitializer, <4 x i32> <i32 0, i32 4, i32 4, i32 4>
  %r = fmul <4 x float> %a, %low
  ret <4 x float> %r
}
