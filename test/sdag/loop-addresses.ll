; A column of a matrix is walked with a pointer, and the counter then counts down to zero.
; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s --check-prefix=X86
; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s --check-prefix=A64
; RUN: llc -mtriple=x86_64-linux-gnu -disable-rewrite=reduce-address-strength < %s | FileCheck %s --check-prefix=OFF

; X86:      {{^}}.LBB0_1:
; X86-NOT:  imul
; X86:      decq
; X86-NEXT: jne .LBB0_1
; A64:      {{^}}.LBB0_1:
; A64-NOT:  {{mul|madd}}
; A64:      .LBB0_1
; OFF:      {{^}}.LBB0_1:
; OFF:      imul
define i64 @column(ptr %matrix, i64 %width, i64 %rows) local_unnamed_addr {
entry:
  br label %loop
loop:
  %row = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %index = mul i64 %row, %width
  %address = getelementptr i64, ptr %matrix, i64 %index
  %element = load i64, ptr %address
  %total = add i64 %sum, %element
  %next = add i64 %row, 1
  %last = icmp eq i64 %next, %rows
  br i1 %last, label %done, label %loop
done:
  ret i64 %total
}
