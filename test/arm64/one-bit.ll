; RUN: gollc -mtriple=aarch64-linux-gnu -verify-machineinstrs %s -o - | FileCheck %s

; A shift ignores the high bits of its count, but not all except one.
; CHECK-LABEL: one_bit_count:
; CHECK: and {{[wx][0-9]+}}, {{[wx]}}2, #{{(0x)?}}1
define i64 @one_bit_count(i64 %x, i64 %y, i32 %n) {
  %bit = trunc i32 %n to i1
  %count = zext i1 %bit to i64
  %v = call i64 @llvm.fshl.i64(i64 %x, i64 %y, i64 %count)
  ret i64 %v
}

; CHECK-LABEL: mask_on_the_stack:
; CHECK: ldr q{{[0-9]+}}, [sp]
define <16 x i1> @mask_on_the_stack([8 x <4 x i32>] %registers, <16 x i1> %mask) {
  ret <16 x i1> %mask
}

; Only a constant mask names a bit to extract.
; CHECK-LABEL: variable_mask:
; CHECK:      tst x0, x1
; CHECK-NEXT: csetm x0, ne
define i64 @variable_mask(i64 %x, i64 %mask) {
  %common = and i64 %x, %mask
  %any = icmp ne i64 %common, 0
  %r = sext i1 %any to i64
  ret i64 %r
}
