; The allocas bring in the whole middle end, which must leave each convergent call in its block, though
; it touches no memory: its result depends on which threads reach it.
; RUN: llc < %s -mtriple=nvptx64 | FileCheck %s

declare i32 @llvm.nvvm.activemask() convergent nounwind willreturn memory(none)

; CHECK-LABEL: not_shared_or_speculated(
; CHECK: activemask
; CHECK: bra
; CHECK: activemask
define i32 @not_shared_or_speculated(i1 %c) {
entry:
  %slot = alloca i32
  %all = call i32 @llvm.nvvm.activemask()
  store i32 %all, ptr %slot
  br i1 %c, label %some, label %exit
some:
  %few = call i32 @llvm.nvvm.activemask()
  %rest = xor i32 %all, %few
  store i32 %rest, ptr %slot
  br label %exit
exit:
  %r = load i32, ptr %slot
  ret i32 %r
}

; CHECK-LABEL: not_hoisted(
; CHECK: $L__BB1_{{[0-9]+}}:
; CHECK: activemask
; CHECK: bra
define i32 @not_hoisted(i32 %n) {
entry:
  %slot = alloca i32
  store i32 0, ptr %slot
  br label %loop
loop:
  %mask = call i32 asm "activemask.b32 $0;", "=r"() convergent nounwind willreturn memory(none)
  %old = load i32, ptr %slot
  %sum = add i32 %old, %mask
  store i32 %sum, ptr %slot
  %more = icmp ult i32 %sum, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum
}

; Neither is an intrinsic copied into both sides of a test that is made again, though its declaration says nothing.
; CHECK-LABEL: not_threaded(
; CHECK-COUNT-1: mma.sync
; CHECK-COUNT-1: bar.sync
; CHECK-NOT: {{mma|bar}}.sync
; CHECK: End function
declare { i32, i32 } @llvm.nvvm.mma.m8n8k16.row.col.s8(i32, i32, i32, i32) nounwind willreturn memory(none)

define void @not_threaded(i1 %c, ptr %p, i32 %x) {
entry:
  br i1 %c, label %left, label %join
left:
  store volatile i32 1, ptr %p
  br label %join
join:
  %again = phi i1 [ true, %left ], [ false, %entry ]
  %product = call { i32, i32 } @llvm.nvvm.mma.m8n8k16.row.col.s8(i32 %x, i32 %x, i32 0, i32 0)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br i1 %again, label %use, label %exit
use:
  %d = extractvalue { i32, i32 } %product, 0
  store volatile i32 %d, ptr %p
  br label %exit
exit:
  ret void
}

; Nor is one sunk to its only use.
; CHECK-LABEL: not_sunk(
; CHECK: mma.sync
; CHECK: bra
define void @not_sunk(i1 %c, ptr %p, i32 %x) {
entry:
  %product = call { i32, i32 } @llvm.nvvm.mma.m8n8k16.row.col.s8(i32 %x, i32 %x, i32 0, i32 0)
  br i1 %c, label %use, label %exit
use:
  %d = extractvalue { i32, i32 } %product, 0
  store volatile i32 %d, ptr %p
  br label %exit
exit:
  ret void
}

; Nor are those of two sides made one.
; CHECK-LABEL: not_merged(
; CHECK-COUNT-2: vote.sync.ballot
define i32 @not_merged(i1 %c, i1 %x, i32 %mask) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %x)
  br label %exit
right:
  %b = call i32 @llvm.nvvm.vote.ballot.sync(i32 %mask, i1 %x)
  br label %exit
exit:
  %r = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %r
}

; A loop with a barrier is not unswitched or peeled, and has no copy for trips that are left over. A callee's counts too.
; CHECK-LABEL: one_loop(
; CHECK-COUNT-1: bar.sync
; CHECK-NOT: bar.sync
; CHECK: End function
define void @one_loop(i1 %c, ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %first = phi i1 [ true, %entry ], [ false, %latch ]
  %either = or i1 %c, %first
  br i1 %either, label %write, label %latch
write:
  store volatile i32 %i, ptr %p
  br label %latch
latch:
  call void @wait()
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

define internal void @wait() {
  call void @llvm.nvvm.barrier0()
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}
