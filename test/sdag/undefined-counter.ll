; RUN: llc < %s -mtriple=aarch64-linux-gnu | FileCheck %s --check-prefix=ARM
; RUN: llc < %s -mtriple=x86_64-linux-gnu | FileCheck %s --check-prefix=X86

; %j ends the loop in place of %i, so it must start where the limit takes it to.
; ARM-LABEL: twin:
; ARM:       mov w[[J:[0-9]+]], #0
; ARM:       str x[[J]], [x1]
; ARM:       cmp x[[J]], x0
; X86-LABEL: twin:
; X86:       xorl %e[[J:[a-z]+]], %e[[J]]
; X86:       movq %r[[J]], (%rsi)
; X86:       cmpq %rdi, %r[[J]]
define void @twin(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i64 [ undef, %entry ], [ %j.next, %loop ]
  store volatile i64 %j, ptr %p
  %i.next = add i64 %i, 1
  %j.next = add i64 %j, 1
  %last = icmp eq i64 %i.next, %n
  br i1 %last, label %done, label %loop
done:
  ret void
}
