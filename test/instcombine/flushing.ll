; RUN: opt < %s -passes=instcombine -S | FileCheck %s

; A negative subnormal number leaves the first sum as -0, and the second as +0.
; CHECK-LABEL: @flushed_results(
; CHECK-COUNT-2: fadd
define float @flushed_results(float %x) "denormal-fp-math"="preserve-sign,ieee" {
  %once = fadd float %x, 0.0
  %twice = fadd float %once, 0.0
  ret float %twice
}

; CHECK-LABEL: @exact(
; CHECK: ret float %once
define float @exact(float %x) {
  %once = fadd float %x, 0.0
  %twice = fadd float %once, 0.0
  ret float %twice
}
