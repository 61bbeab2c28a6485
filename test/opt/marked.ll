; A front end may write the marks that LLVM's optimiser leaves. Its variables in memory give it away.
; RUN: gollc -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: answer:
; CHECK-NOT: call
; CHECK: movl $42, %eax
define i32 @answer() local_unnamed_addr {
  %slot = alloca i32
  store i32 21, ptr %slot
  %half = load i32, ptr %slot
  %whole = call fastcc i32 @twice(i32 %half)
  ret i32 %whole
}

define internal fastcc i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %again = load i32, ptr %slot
  %sum = add i32 %x, %again
  ret i32 %sum
}
