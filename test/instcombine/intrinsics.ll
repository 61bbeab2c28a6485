; RUN: opt < %s -passes=instcombine -S | FileCheck %s

; CHECK-LABEL: @powers(
; CHECK-NEXT: [[SQUARE:%.*]] = fmul double %x, %x
; CHECK-NEXT: [[FOURTH:%.*]] = call double @llvm.powi.f64.i32(double %y, i32 4)
; CHECK-NEXT: [[SUM:%.*]] = fadd double [[SQUARE]], [[FOURTH]]
; CHECK-NEXT: ret double [[SUM]]
define double @powers(double %x, double %y) {
  %first = call double @llvm.pow.f64(double %x, double 1.0)
  %square = call double @llvm.pow.f64(double %first, double 2.0)
  %negated = fneg double %y
  %fourth = call double @llvm.powi.f64.i32(double %negated, i32 4)
  %sum = fadd double %square, %fourth
  ret double %sum
}

; CHECK-LABEL: @odd_power(
; CHECK-NEXT: fneg
define double @odd_power(double %x) {
  %negated = fneg double %x
  %cube = call double @llvm.pow.f64(double %negated, double 3.0)
  ret double %cube
}

; Only reassoc lets a function undo its inverse.
; CHECK-LABEL: @inverses(
; CHECK-NEXT: @llvm.exp2.f64(double %x)
; CHECK-NEXT: @llvm.log2.f64
; CHECK-NEXT: ret
define double @inverses(double %x) {
  %a = call double @llvm.log.f64(double %x)
  %b = call reassoc double @llvm.exp.f64(double %a)
  %c = call double @llvm.exp2.f64(double %b)
  %d = call double @llvm.log2.f64(double %c)
  ret double %d
}

; CHECK-LABEL: @idle(
; CHECK-NEXT: @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 %n, i1 true)
; CHECK-NEXT: ret <4 x i32> %v
define <4 x i32> @idle(ptr align 16 %p, ptr %q, i64 %n, <4 x i32> %v) {
  %same = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -16)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 0, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %same, i64 %n, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %same, i64 %n, i1 true)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %v, ptr %q, <4 x i1> zeroinitializer)
  %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %q, <4 x i1> zeroinitializer, <4 x i32> %v)
  ret <4 x i32> %r
}
