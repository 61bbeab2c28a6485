; RUN: gollc -mtriple=x86_64-linux-gnu -verify-machineinstrs %s -o - | FileCheck %s

; Each path divides once for both results.
; CHECK-LABEL: both:
; CHECK: shrq $32
; CHECK-DAG: divl
; CHECK-DAG: idivq
; CHECK-NOT: div
define i64 @both(i64 %x, i64 %y) {
  %quotient = sdiv i64 %x, %y
  %scaled = mul i64 %quotient, %x
  %rest = srem i64 %x, %y
  %sum = add i64 %scaled, %rest
  ret i64 %sum
}

; CHECK-LABEL: hashed:
; CHECK-NOT: divl
define i64 @hashed(i64 %key, i64 %size) {
  %hash = mul i64 %key, 1099511628211
  %slot = urem i64 %hash, %size
  ret i64 %slot
}

; CHECK-LABEL: small:
; CHECK-NOT: divl
define i64 @small(i64 %x, i64 %y) optsize {
  %quotient = udiv i64 %x, %y
  ret i64 %quotient
}
