; Tools find functions and blocks by llc's comments.
; RUN: llc < %s -O0 -mtriple=x86_64-linux-gnu | FileCheck %s --match-full-lines

; CHECK:      .globl f
; CHECK-NEXT: .p2align 4
; CHECK-NEXT: .type f,@function
; CHECK-NEXT: f: # @f
; CHECK-NEXT: .cfi_startproc
; CHECK-NEXT: # %bb.0: # %entry
; CHECK:      .LBB0_1: # %"again\n.error"
; CHECK:      .Lfunc_end0:
; CHECK-NEXT: .size f, .Lfunc_end0-f
; CHECK-NEXT: .cfi_endproc
; CHECK-NEXT: # -- End function
define void @f(ptr %p) {
entry:
  br label %"again\0A.error"
"again\0A.error":
  store volatile i32 0, ptr %p
  br label %"again\0A.error"
}
