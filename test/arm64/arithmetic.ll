; Shifts, extensions, products and bitfields fold into the instructions that use them.
; RUN: llc < %s -mtriple=aarch64-linux-gnu -verify-machineinstrs | tee %t.s | FileCheck %s
; RUN: aarch64-linux-gnu-as %t.s -o %t.o

; CHECK-LABEL: shifted:
; CHECK:       sub x0, x0, x1, asr #7
define i64 @shifted(i64 %a, i64 %b) {
  %s = ashr i64 %b, 7
  %r = sub i64 %a, %s
  ret i64 %r
}

; The target vetoes narrowing the shift, so that the extension stays an operand.
; CHECK-LABEL: extended:
; CHECK:       and w8, w1, #0x3ff
; CHECK-NEXT:  add x0, x0, w8, uxtw #3
define i64 @extended(i64 %a, i32 %b) {
  %m = and i32 %b, 1023
  %e = zext i32 %m to i64
  %s = shl i64 %e, 3
  %r = add i64 %a, %s
  ret i64 %r
}

; CHECK-LABEL: parameter_top_is_garbage:
; CHECK:       mov w0, w0
define i64 @parameter_top_is_garbage(i32 %a) {
  %r = zext i32 %a to i64
  ret i64 %r
}

; CHECK-LABEL: sum_top_is_zero:
; CHECK:       add w0, w0, w1
; CHECK-NEXT:  ret
define i64 @sum_top_is_zero(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  %r = zext i32 %s to i64
  ret i64 %r
}

; CHECK-LABEL: inverted:
; CHECK:       bic w0, w0, w1, lsr #3
define i32 @inverted(i32 %a, i32 %b) {
  %s = lshr i32 %b, 3
  %n = xor i32 %s, -1
  %r = and i32 %a, %n
  ret i32 %r
}

; CHECK-LABEL: long_product:
; CHECK:       smaddl x0, w0, w1, x2
define i64 @long_product(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %p = mul i64 %x, %y
  %r = add i64 %p, %c
  ret i64 %r
}

; CHECK-LABEL: erratum:
; CHECK:       ldr
; CHECK-NEXT:  nop
; CHECK-NEXT:  madd x0, x8, x1, x2
define i64 @erratum(ptr %p, i64 %b, i64 %c) "target-features"="+fix-cortex-a53-835769" {
  %a = load i64, ptr %p
  %product = mul i64 %a, %b
  %r = add i64 %product, %c
  ret i64 %r
}

; CHECK-LABEL: remainder:
; CHECK:       udiv w8, w0, w1
; CHECK-NEXT:  msub w0, w8, w1, w0
define i32 @remainder(i32 %a, i32 %b) {
  %r = urem i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: times_nine:
; CHECK:       add w0, w0, w0, lsl #3
define i32 @times_nine(i32 %a) {
  %r = mul i32 %a, 9
  ret i32 %r
}

; CHECK-LABEL: wide_sum:
; CHECK:       adds x{{[0-9]+}}, x{{[02]}}, x{{[02]}}
; CHECK-NEXT:  adc x1, x{{[13]}}, x{{[13]}}
define i128 @wide_sum(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: extract:
; CHECK:       ubfx x0, x0, #37, #9
define i32 @extract(i64 %a) {
  %s = lshr i64 %a, 37
  %t = trunc i64 %s to i32
  %r = and i32 %t, 511
  ret i32 %r
}

; CHECK-LABEL: extend_and_scale:
; CHECK:       sbfiz x0, x0, #5, #32
define i64 @extend_and_scale(i32 %a) {
  %e = sext i32 %a to i64
  %r = shl i64 %e, 5
  ret i64 %r
}

; CHECK-LABEL: insert:
; CHECK:       bfi w0, w1, #4, #8
define i32 @insert(i32 %word, i32 %value) {
  %kept = and i32 %word, -4081
  %low = and i32 %value, 255
  %placed = shl i32 %low, 4
  %r = or i32 %kept, %placed
  ret i32 %r
}

; CHECK-LABEL: funnel:
; CHECK:       extr x0, x0, x1, #59
define i64 @funnel(i64 %a, i64 %b) {
  %r = call i64 @llvm.fshl.i64(i64 %a, i64 %b, i64 5)
  ret i64 %r
}

; CHECK-LABEL: masked_amount:
; CHECK-NOT:   and
; CHECK:       lsl x0, x0, x1
define i64 @masked_amount(i64 %a, i64 %n) {
  %m = and i64 %n, 63
  %r = shl i64 %a, %m
  ret i64 %r
}

; CHECK-LABEL: nearly_a_pattern:
; CHECK:       mov x0, #6148914691236517205
; CHECK-NEXT:  movk x0, #4660, lsl #16
; CHECK-NEXT:  ret
define i64 @nearly_a_pattern() {
  ret i64 u0x5555555512345555
}
