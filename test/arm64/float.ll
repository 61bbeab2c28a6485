; RUN: llc < %s -mtriple=aarch64-linux-gnu -verify-machineinstrs | tee %t.s | FileCheck %s
; RUN: aarch64-linux-gnu-as %t.s -o %t.o

; CHECK-LABEL: negated_product:
; CHECK:       fmsub d0, d0, d1, d2
define double @negated_product(double %a, double %b, double %c) {
  %n = fneg double %a
  %r = call double @llvm.fma.f64(double %n, double %b, double %c)
  ret double %r
}

; CHECK-LABEL: negated_addend:
; CHECK:       fnmsub s0, s0, s1, s2
define float @negated_addend(float %a, float %b, float %c) {
  %n = fneg float %c
  %r = call float @llvm.fma.f32(float %a, float %b, float %n)
  ret float %r
}

; fnmadd negates its inputs, so it would give +0 where this gives -0.
; CHECK-LABEL: negated_result:
; CHECK:       fmadd
; CHECK-NEXT:  fneg
define double @negated_result(double %a, double %b, double %c) {
  %s = call double @llvm.fma.f64(double %a, double %b, double %c)
  %r = fneg double %s
  ret double %r
}

; CHECK-LABEL: negated_result_nsz:
; CHECK:       fnmadd d0, d0, d1, d2
; CHECK-NEXT:  ret
define double @negated_result_nsz(double %a, double %b, double %c) {
  %s = call nsz double @llvm.fma.f64(double %a, double %b, double %c)
  %r = fneg nsz double %s
  ret double %r
}

; CHECK-LABEL: small_constant:
; CHECK:       fmov d0, #-0.1875
define double @small_constant() {
  ret double -0.1875
}

; CHECK-LABEL: round_down:
; CHECK:       fcvtms w0, d0
define i32 @round_down(double %x) {
  %f = call double @llvm.floor.f64(double %x)
  %r = fptosi double %f to i32
  ret i32 %r
}

; CHECK-LABEL: quad:
; CHECK:       {{bl?}} __addtf3
define fp128 @quad(fp128 %a, fp128 %b) {
  %r = fadd fp128 %a, %b
  ret fp128 %r
}

; CHECK-LABEL: promoted_half:
; CHECK:       fadd s
; CHECK-NEXT:  fcvt h0, s
define half @promoted_half(half %a, half %b) {
  %r = fadd half %a, %b
  ret half %r
}

; CHECK:       .arch_extension fp16
; CHECK-LABEL: native_half:
; CHECK:       fadd h0, h0, h1
define half @native_half(half %a, half %b) "target-features"="+fullfp16" {
  %r = fadd half %a, %b
  ret half %r
}
