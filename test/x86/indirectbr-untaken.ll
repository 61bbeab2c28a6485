; An indirectbr may list a block whose address nothing takes.
; RUN: llc < %s -mtriple=x86_64-linux-gnu -verify-machineinstrs | FileCheck %s
; RUN: llc < %s -mtriple=x86_64-linux-gnu -verify-machineinstrs -O0 | FileCheck %s
; CHECK: jmpq *
define i32 @f(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  indirectbr ptr %p, [label %join, label %b]
b:
  indirectbr ptr %p, [label %join, label %a]
join:
  %x = phi i32 [ 1, %a ], [ 2, %b ]
  ret i32 %x
}
