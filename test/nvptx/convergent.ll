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
