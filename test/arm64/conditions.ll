; Comparisons go straight into the branches and selects that use them.
; RUN: llc < %s -mtriple=aarch64-linux-gnu -verify-machineinstrs | tee %t.s | FileCheck %s
; RUN: aarch64-linux-gnu-as %t.s -o %t.o

declare void @effect()

; CHECK-LABEL: one_bit:
; CHECK:       tb{{n?}}z x0, #40,
define void @one_bit(i64 %x) {
  %bit = and i64 %x, 1099511627776
  %clear = icmp eq i64 %bit, 0
  br i1 %clear, label %yes, label %no
yes:
  call void @effect()
  br label %no
no:
  ret void
}

; CHECK-LABEL: sign_of_byte:
; CHECK:       tb{{n?}}z w0, #7,
define void @sign_of_byte(i8 %x) {
  %negative = icmp slt i8 %x, 0
  br i1 %negative, label %yes, label %no
yes:
  call void @effect()
  br label %no
no:
  ret void
}

; CHECK-LABEL: chain:
; CHECK:       cmp w0, #1000
; CHECK-NEXT:  ccmp w1, #5, #4, lt
; CHECK-NEXT:  csel w0, w2, w3, gt
define i32 @chain(i32 %a, i32 %b, i32 %x, i32 %y) {
  %p = icmp sgt i32 %b, 5
  %q = icmp slt i32 %a, 1000
  %both = and i1 %p, %q
  %r = select i1 %both, i32 %x, i32 %y
  ret i32 %r
}

; CHECK-LABEL: shared:
; CHECK:       cmp x0, x1
; CHECK-NOT:   cmp
; CHECK-COUNT-2: csel
define { i64, i64 } @shared(i64 %a, i64 %b, i64 %x, i64 %y) {
  %less = icmp ult i64 %a, %b
  %first = select i1 %less, i64 %x, i64 %y
  %second = select i1 %less, i64 %y, i64 %x
  %half = insertvalue { i64, i64 } poison, i64 %first, 0
  %r = insertvalue { i64, i64 } %half, i64 %second, 1
  ret { i64, i64 } %r
}

; CHECK-LABEL: negate_if:
; CHECK:       cmp w0, w1
; CHECK-NEXT:  csneg w0, w2, w3, eq
define i32 @negate_if(i32 %a, i32 %b, i32 %x, i32 %y) {
  %same = icmp eq i32 %a, %b
  %minus = sub i32 0, %y
  %r = select i1 %same, i32 %x, i32 %minus
  ret i32 %r
}

; CHECK-LABEL: moved_bound:
; CHECK:       cmp w0, #2, lsl #12
; CHECK-NEXT:  cset w0, hs
define i1 @moved_bound(i32 %a) {
  %r = icmp ugt i32 %a, 8191
  ret i1 %r
}

; CHECK-LABEL: ordered_and_unequal:
; CHECK:       fcmp d0, d1
; CHECK-NEXT:  fccmp d0, d1, #1, ne
; CHECK-NEXT:  cset w0, vc
define i1 @ordered_and_unequal(double %a, double %b) {
  %r = fcmp one double %a, %b
  ret i1 %r
}
