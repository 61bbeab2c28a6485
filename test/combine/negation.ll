; RUN: llc < %s -mtriple=x86_64-linux-gnu -mattr=+avx2,+fma | FileCheck %s --check-prefix=X86 --implicit-check-not='{{^ *(vxorp|fneg|fnmul)}}'
; RUN: llc < %s -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefix=A64 --implicit-check-not='{{^ *(vxorp|fneg|fnmul)}}'

; -(a - b) is b - a if signed zeros may be ignored.
define float @sub(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: sub:
; X86: vsubss
; A64-LABEL: sub:
; A64: fsub
  %x = fsub nsz float %a, %b
  %r = fneg float %x
  ret float %r
}

; The negation's own nsz is enough.
define float @sub_by_user(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: sub_by_user:
; X86: vsubss
; A64-LABEL: sub_by_user:
; A64: fsub
  %x = fsub float %a, %b
  %r = fneg nsz float %x
  ret float %r
}

; Kept: a == b would give the other zero.
define float @sub_strict(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: sub_strict:
; X86: vsubss
; X86: vxorps
; A64-LABEL: sub_strict:
; A64: fsub
; A64: fneg
  %x = fsub float %a, %b
  %r = fneg float %x
  ret float %r
}

; Kept: the difference is needed as well.
define float @sub_shared(float %a, float %b, float %c, ptr %out) local_unnamed_addr {
; X86-LABEL: sub_shared:
; X86: vsubss
; X86: vxorps
; A64-LABEL: sub_shared:
; A64: fsub
; A64: fneg
  %x = fsub nsz float %a, %b
  store float %x, ptr %out
  %r = fneg float %x
  ret float %r
}

; -(a + 3) is -3 - a.
define float @add(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: add:
; X86: vsubss
; A64-LABEL: add:
; A64: fsub
  %x = fadd nsz float %a, 3.0
  %r = fneg float %x
  ret float %r
}

; Kept without nsz.
define float @add_strict(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: add_strict:
; X86: vaddss
; X86: vxorps
; A64-LABEL: add_strict:
; A64: fadd
; A64: fneg
  %x = fadd float %a, 3.0
  %r = fneg float %x
  ret float %r
}

; Kept: neither operand is free to negate.
define float @add_of_variables(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: add_of_variables:
; X86: vaddss
; X86: vxorps
; A64-LABEL: add_of_variables:
; A64: fadd
; A64: fneg
  %x = fadd nsz float %a, %b
  %r = fneg float %x
  ret float %r
}

; A product needs no flag.
define float @mul(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: mul:
; X86: vmulss
; A64-LABEL: mul:
; A64: fmul
  %x = fmul float %a, 3.0
  %r = fneg float %x
  ret float %r
}

; Kept: a + a needs no constant.
define float @mul_by_two(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: mul_by_two:
; X86: vaddss
; X86: vxorps
; A64-LABEL: mul_by_two:
; A64: fadd
; A64: fneg
  %x = fmul float %a, 2.0
  %r = fneg float %x
  ret float %r
}

; Nor does a quotient, on either side.
define float @div(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: div:
; X86: vdivss
; A64-LABEL: div:
; A64: fdiv
  %x = fdiv float 3.0, %a
  %r = fneg float %x
  ret float %r
}

; The negations meet through fpext and fptrunc.
define float @casts(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: casts:
; X86: vcvtss2sd
; X86: vdivsd
; X86: vcvtsd2ss
; A64-LABEL: casts:
; A64: fcvt
; A64: fdiv
; A64: fcvt
  %n = fneg float %a
  %w = fpext float %n to double
  %m = fdiv double %w, 3.0
  %x = fptrunc double %m to float
  %r = fneg float %x
  ret float %r
}

; Each lane of a constant is negated.
define <2 x double> @vector(<2 x double> %a, <2 x double> %b, <2 x double> %c) local_unnamed_addr {
; X86-LABEL: vector:
; X86: vmulpd
; A64-LABEL: vector:
; A64: fmul
  %x = fmul <2 x double> %a, <double 3.0, double -5.0>
  %r = fneg <2 x double> %x
  ret <2 x double> %r
}

; a + -(b * c) is a subtraction.
define float @add_negation(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: add_negation:
; X86: vmulss
; X86: vsubss
; A64-LABEL: add_negation:
; A64: fmul
; A64: fsub
  %n = fneg float %b
  %m = fmul float %n, %c
  %r = fadd float %m, %a
  ret float %r
}

; a - -b is a sum, even if -b is needed.
define float @sub_negation(float %a, float %b, float %c, ptr %out) local_unnamed_addr {
; X86-LABEL: sub_negation:
; X86: vxorps
; X86: vaddss
; A64-LABEL: sub_negation:
; A64: fneg
; A64: fadd
  %n = fneg float %b
  store float %n, ptr %out
  %r = fsub float %a, %n
  ret float %r
}

; Two negations cancel.
define float @mul_negations(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: mul_negations:
; X86: vmulss
; A64-LABEL: mul_negations:
; A64: fmul
  %n = fneg float %a
  %m = fneg float %b
  %r = fmul float %n, %m
  ret float %r
}

; One moves into a constant.
define float @div_negation(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: div_negation:
; X86: vdivss
; A64-LABEL: div_negation:
; A64: fdiv
  %n = fneg float %a
  %r = fdiv float %n, 3.0
  ret float %r
}

; Six operations deep is within reach.
define float @deep(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: deep:
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; A64-LABEL: deep:
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fmul
  %x0 = fneg float %a
  %x1 = fmul float %x0, %b
  %x2 = fmul float %x1, %b
  %x3 = fmul float %x2, %b
  %x4 = fmul float %x3, %b
  %x5 = fmul float %x4, %b
  %x6 = fmul float %x5, %b
  %r = fneg float %x6
  ret float %r
}

; Kept: eight is not.
define float @too_deep(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: too_deep:
; X86: vxorps
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vmulss
; X86: vxorps
; A64-LABEL: too_deep:
; A64: fneg
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fmul
; A64: fnmul
  %x0 = fneg float %a
  %x1 = fmul float %x0, %b
  %x2 = fmul float %x1, %b
  %x3 = fmul float %x2, %b
  %x4 = fmul float %x3, %b
  %x5 = fmul float %x4, %b
  %x6 = fmul float %x5, %b
  %x7 = fmul float %x6, %b
  %x8 = fmul float %x7, %b
  %r = fneg float %x8
  ret float %r
}

; The four forms: a*b - c.
define float @fma_addend(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: fma_addend:
; X86: vfmsub{{[0-9]+}}ss
; A64-LABEL: fma_addend:
; A64: fnmsub
  %n = fneg float %c
  %r = call float @llvm.fma.f32(float %a, float %b, float %n)
  ret float %r
}

; -(a*b) + c.
define float @fma_product(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: fma_product:
; X86: vfnmadd{{[0-9]+}}ss
; A64-LABEL: fma_product:
; A64: fmsub
  %n = fneg float %b
  %r = call float @llvm.fma.f32(float %a, float %n, float %c)
  ret float %r
}

; -(a*b) - c.
define float @fma_both(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: fma_both:
; X86: vfnmsub{{[0-9]+}}ss
; A64-LABEL: fma_both:
; A64: fnmadd
  %n = fneg float %a
  %m = fneg float %c
  %r = call float @llvm.fma.f32(float %n, float %b, float %m)
  ret float %r
}

; Two negated factors leave the form alone.
define float @fma_factors(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: fma_factors:
; X86: vfmadd{{[0-9]+}}ss
; A64-LABEL: fma_factors:
; A64: fmadd
  %n = fneg float %a
  %m = fneg float %b
  %r = call float @llvm.fma.f32(float %n, float %m, float %c)
  ret float %r
}

; A negated result is the opposite form, given nsz.
define float @fma_result(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: fma_result:
; X86: vfnmadd{{[0-9]+}}ss
; A64-LABEL: fma_result:
; A64: fmsub
  %n = fneg float %c
  %x = call nsz float @llvm.fma.f32(float %a, float %b, float %n)
  %r = fneg float %x
  ret float %r
}

; Kept: the forms negate inputs, so a zero would change its sign.
define float @fma_result_strict(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: fma_result_strict:
; X86: vfmadd{{[0-9]+}}ss
; X86: vxorps
; A64-LABEL: fma_result_strict:
; A64: fmadd
; A64: fneg
  %x = call float @llvm.fma.f32(float %a, float %b, float %c)
  %r = fneg float %x
  ret float %r
}

; Kept: the result is needed as well.
define float @fma_result_shared(float %a, float %b, float %c, ptr %out) local_unnamed_addr {
; X86-LABEL: fma_result_shared:
; X86: vfmadd{{[0-9]+}}ss
; X86: vxorps
; A64-LABEL: fma_result_shared:
; A64: fmadd
; A64: fneg
  %x = call nsz float @llvm.fma.f32(float %a, float %b, float %c)
  store float %x, ptr %out
  %r = fneg float %x
  ret float %r
}

; With contract on both, c - a*b is one instruction.
define float @contracted(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: contracted:
; X86: vfnmadd{{[0-9]+}}ss
; A64-LABEL: contracted:
; A64: fmsub
  %m = fmul contract float %a, %b
  %r = fsub contract float %c, %m
  ret float %r
}

; Kept: the product must be rounded.
define float @not_contracted(float %a, float %b, float %c) local_unnamed_addr {
; X86-LABEL: not_contracted:
; X86: vmulss
; X86: vsubss
; A64-LABEL: not_contracted:
; A64: fmul
; A64: fsub
  %m = fmul float %a, %b
  %r = fsub contract float %c, %m
  ret float %r
}

; Sine is odd, even once it has become a call.
define float @odd_function(float %a) local_unnamed_addr {
; X86-LABEL: odd_function:
; X86: sinf
; A64-LABEL: odd_function:
; A64: sinf
  %n = fneg float %a
  %x = call float @llvm.sin.f32(float %n)
  %r = fneg float %x
  ret float %r
}

; Kept: cosine is not.
define float @even_function(float %a) local_unnamed_addr {
; X86-LABEL: even_function:
; X86: vxorps
; X86: cosf
; X86: vxorps
; A64-LABEL: even_function:
; A64: fneg
; A64: cosf
; A64: fneg
  %n = fneg float %a
  %x = call float @llvm.cos.f32(float %n)
  %r = fneg float %x
  ret float %r
}
