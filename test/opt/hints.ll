; RUN: gollc opt -passes=lower-expect -S %s | FileCheck %s

@table = global [10 x i32] zeroinitializer

declare void @use(i64, i64, i64)

; CHECK-LABEL: @sizes(
; CHECK: call void @use(i64 32, i64 -1, i64 0)
define void @sizes(ptr %p) {
  %known = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i32, ptr @table, i64 2), i1 false, i1 true, i1 false)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  call void @use(i64 %known, i64 %most, i64 %least)
  ret void
}

; CHECK-LABEL: @not_constant(
; CHECK-NEXT: ret i32 %x
define i32 @not_constant(i32 %x) {
  %is = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is, label %then, label %else
then:
  %v = call i32 asm "", "=r,i"(i32 %x)
  ret i32 %v
else:
  ret i32 %x
}

; CHECK-LABEL: @unlikely(
; CHECK-NEXT: %c = icmp ne i64 %x, 0
; CHECK-NEXT: br i1 %c, label %then, label %else, !prof ![[UNLIKELY:[0-9]+]]
define i32 @unlikely(i64 %x) {
  %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %hinted, 0
  br i1 %c, label %then, label %else
then:
  ret i32 1
else:
  ret i32 0
}

; CHECK: ![[UNLIKELY]] = !{!"branch_weights", i32 1, i32 2000}
