; A name that is no intrinsic passes through the middle end, but is not compiled into a call.
; RUN: gollc opt -S %s | FileCheck %s --check-prefix=KEPT
; RUN: not gollc -mtriple=x86_64 %s -o %t.s 2>&1 | FileCheck %s

declare float @llvm.sqtr.f32(float)

define float @f(float %x) {
; KEPT: call float @llvm.sqtr.f32(float %x)
; CHECK: unknown-intrinsic.ll:[[@LINE+1]]:8: error: unknown intrinsic llvm.sqtr.f32; did you mean llvm.sqrt?
  %r = call float @llvm.sqtr.f32(float %x)
  ret float %r
}
