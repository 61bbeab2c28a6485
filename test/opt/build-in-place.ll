; RUN: opt -passes=memcpyopt -S %s | FileCheck %s
declare void @fill(ptr captures(none))
declare i1 @look(ptr captures(none))

; CHECK-LABEL: @one_after_the_other(
; CHECK-NOT: memcpy
define void @one_after_the_other() {
  %local = alloca [100 x i32]
  %object = alloca [100 x i32]
  call void @fill(ptr %local)
  call void @llvm.memcpy(ptr %object, ptr %local, i64 400, i1 false)
  call void @fill(ptr %object)
  ret void
}

; The body comes last in reverse postorder, but writes the object while the local is in use.
; CHECK-LABEL: @both_in_a_loop(
; CHECK: call i1 @look(ptr %local)
; CHECK: memcpy
define void @both_in_a_loop() {
entry:
  %local = alloca [100 x i32]
  %object = alloca [100 x i32]
  call void @fill(ptr %local)
  br label %test
test:
  %done = call i1 @look(ptr %local)
  br i1 %done, label %exit, label %body
body:
  call void @fill(ptr %object)
  br label %test
exit:
  call void @llvm.memcpy(ptr %object, ptr %local, i64 400, i1 false)
  call void @fill(ptr %object)
  ret void
}
