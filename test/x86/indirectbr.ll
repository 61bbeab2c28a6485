; Two indirect branches list a block whose address is never taken, and its phi needs a move on each edge.
; RUN: llc < %s -mtriple=x86_64-linux-gnu -verify-machineinstrs | FileCheck %s

define i64 @untaken(ptr %first, ptr %second, i64 %n) {
; CHECK-LABEL:   untaken:
; CHECK-COUNT-2: jmpq *
entry:
  indirectbr ptr %first, [label %join, label %again]
again:
  indirectbr ptr %second, [label %join, label %exit]
join:
  %r = phi i64 [ 1, %entry ], [ 2, %again ]
  ret i64 %r
exit:
  ret i64 %n
}
