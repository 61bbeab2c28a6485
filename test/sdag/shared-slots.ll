; Variables share stack space only where their markers show that they are never alive together.
; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s

declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice

; CHECK-LABEL: in_turn:
; CHECK: subq $1032, %rsp
define void @in_turn() {
  %a = alloca [1024 x i8]
  %b = alloca [512 x i8]
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %b)
  ret void
}

; %b is still alive when the loop comes round to %a.
; CHECK-LABEL: round_a_loop:
; CHECK: subq $15{{[0-9][0-9]}}, %rsp
define void @round_a_loop(ptr %p) {
entry:
  %a = alloca [1024 x i8]
  %b = alloca [512 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  %again = load i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: unmarked:
; CHECK: subq $15{{[0-9][0-9]}}, %rsp
define void @unmarked() {
  %a = alloca [1024 x i8]
  %b = alloca [512 x i8]
  call void @use(ptr %b)
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  ret void
}

; CHECK-LABEL: revived:
; CHECK: subq $15{{[0-9][0-9]}}, %rsp
define void @revived() {
  %a = alloca [1024 x i8]
  %b = alloca [512 x i8]
  call void @llvm.lifetime.start(ptr %a)
  call i32 @setjmp(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end(ptr %b)
  ret void
}
