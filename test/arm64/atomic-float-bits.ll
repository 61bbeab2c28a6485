; RUN: gollc -mtriple=aarch64-linux-gnu -verify-machineinstrs %s -o - | FileCheck %s

; CHECK-LABEL: release:
; CHECK: fmov [[BITS:x[0-9]+]], d0
; CHECK-NEXT: stlr [[BITS]], [x0]
define void @release(ptr %p, double %x) {
  store atomic double %x, ptr %p release, align 8
  ret void
}
