; RUN: gollc opt -passes=sroa -S %s | FileCheck %s

declare void @use(ptr)

; CHECK-LABEL: @join(
; CHECK-NOT: alloca
; CHECK: [[X:%.*]] = phi i32 [ 1, %entry ], [ %n, %then ]
; CHECK-NEXT: ret i32 [[X]]
define i32 @join(i1 %c, i32 %n) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  br i1 %c, label %then, label %end
then:
  store i32 %n, ptr %x
  br label %end
end:
  %v = load i32, ptr %x
  ret i32 %v
}

; A variable whose life starts inside a loop needs no phi at its header.
; CHECK-LABEL: @scoped(
; CHECK-NOT: phi
; CHECK: ret i32 %n
define i32 @scoped(i1 %c, i32 %n) {
entry:
  %x = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 %n, ptr %x
  br i1 %c, label %loop, label %end
end:
  %v = load i32, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  ret i32 %v
}

; CHECK-LABEL: @address_in_a_variable(
; CHECK-NEXT: ret i32 %n
define i32 @address_in_a_variable(i32 %n) {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 %n, ptr %q
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @copied_struct(
; CHECK-NEXT: [[AT:%.*]] = getelementptr inbounds i8, ptr %from, i64 8
; CHECK-NEXT: [[V:%.*]] = load double, ptr [[AT]], align 4
; CHECK-NEXT: ret double [[V]]
define double @copied_struct(ptr %from) {
  %s = alloca { i64, double }
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr align 4 %from, i64 16, i1 false)
  %at = getelementptr { i64, double }, ptr %s, i32 0, i32 1
  %v = load double, ptr %at
  ret double %v
}

; CHECK-LABEL: @union(
; CHECK-NEXT: [[BITS:%.*]] = bitcast double %d to i64
; CHECK-NEXT: [[HIGH:%.*]] = lshr i64 [[BITS]], 32
; CHECK-NEXT: [[V:%.*]] = trunc i64 [[HIGH]] to i32
; CHECK-NEXT: ret i32 [[V]]
define i32 @union(double %d) {
  %u = alloca double
  store double %d, ptr %u
  %at = getelementptr i8, ptr %u, i64 4
  %v = load i32, ptr %at
  ret i32 %v
}

; CHECK-LABEL: @aggregate_store(
; CHECK-NOT: alloca
; CHECK: [[V:%.*]] = extractvalue { i8, ptr } %pair, 1
; CHECK-NEXT: ret ptr [[V]]
define ptr @aggregate_store({ i8, ptr } %pair) {
  %s = alloca { i8, ptr }
  store { i8, ptr } %pair, ptr %s
  %at = getelementptr i8, ptr %s, i64 8
  %v = load ptr, ptr %at
  ret ptr %v
}

; CHECK-LABEL: @kept(
; CHECK-NEXT: %escapes = alloca
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %indexed = alloca
; CHECK-NEXT: %overrun = alloca
define i32 @kept(i64 %i) {
  %escapes = alloca i32
  %volatile = alloca i32
  %indexed = alloca [4 x i32]
  %overrun = alloca i16
  call void @use(ptr %escapes)
  store volatile i32 1, ptr %volatile
  store i32 1, ptr %overrun
  %at = getelementptr i32, ptr %indexed, i64 %i
  %v = load i32, ptr %at
  ret i32 %v
}
