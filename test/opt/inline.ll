; RUN: gollc opt -passes=inline,simplifycfg -S %s | FileCheck %s

declare void @may_throw()
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)

define i32 @pick(i32 %mode, i32 %x) alwaysinline {
  %first = icmp eq i32 %mode, 0
  br i1 %first, label %then, label %else
then:
  call void @may_throw()
  ret i32 0
else:
  ret i32 %x
}

define i32 @tiny(i32 %x) {
  %v = call i32 @pick(i32 1, i32 %x)
  ret i32 %v
}

; CHECK-LABEL: @nested(
; CHECK-NEXT: ret i32 %x
define i32 @nested(i32 %x) {
  %v = call i32 @tiny(i32 %x)
  ret i32 %v
}

; CHECK-LABEL: @unwinds(
; CHECK: invoke void @may_throw()
; CHECK-NEXT: unwind label %pad
define i32 @unwinds() personality ptr @personality {
  %v = invoke i32 @pick(i32 0, i32 1) to label %ok unwind label %pad
ok:
  ret i32 %v
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @may_throw()
  resume { ptr, i32 } %e
}

define void @overwrite(ptr byval(i64) %p) {
  store volatile i64 0, ptr %p
  ret void
}

; CHECK-LABEL: @by_value(
; CHECK-NEXT: [[COPY:%.*]] = alloca i64
; CHECK-NEXT: call void @llvm.lifetime.start.p0(ptr [[COPY]])
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr align 4 [[COPY]], ptr align 1 %p, i64 8, i1 false)
; CHECK-NEXT: store volatile i64 0, ptr [[COPY]]
define void @by_value(ptr %p) {
  call void @overwrite(ptr byval(i64) %p)
  ret void
}

define void @never() noinline { ret void }
define weak void @replaceable() alwaysinline { ret void }
define void @variadic(...) alwaysinline {
  %list = alloca [24 x i8]
  call void @llvm.va_start(ptr %list)
  ret void
}
define void @needs_avx() alwaysinline "target-features"="+avx" { ret void }
define void @jumps(ptr %p) alwaysinline {
  call i32 @setjmp(ptr %p)
  ret void
}
define void @grows(i64 %n) alwaysinline {
  %p = alloca i8, i64 %n
  store volatile i8 0, ptr %p
  ret void
}
define void @recursive() alwaysinline {
  call void @recursive()
  ret void
}

; CHECK-LABEL: @kept(
; CHECK-NEXT: call void @never()
; CHECK-NEXT: call void @replaceable()
; CHECK-NEXT: call void (...) @variadic()
; CHECK-NEXT: call void @needs_avx()
; CHECK-NEXT: call void @jumps(
; CHECK-NEXT: call void @grows(
; CHECK-NEXT: call void @recursive()
; CHECK-NEXT: ret void
define void @kept(ptr %p, i64 %n) {
  call void @never()
  call void @replaceable()
  call void (...) @variadic()
  call void @needs_avx()
  call void @jumps(ptr %p)
  call void @grows(i64 %n)
  call void @recursive()
  ret void
}
