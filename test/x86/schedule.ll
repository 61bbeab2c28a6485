; A block that loads everything before it uses anything is reordered, and does not spill.
; RUN: llc < %s -mtriple=x86_64-linux-gnu -verify-machineinstrs | FileCheck %s
; RUN: llc < %s -mtriple=x86_64-linux-gnu -disable-rewrite=schedule | FileCheck %s --check-prefix=SOURCE

; CHECK-NOT: rsp
; CHECK: retq
; SOURCE: (%rsp)
define float @squares(ptr %p) {
  %p0 = getelementptr float, ptr %p, i64 0
  %x0 = load float, ptr %p0
  %p1 = getelementptr float, ptr %p, i64 3
  %x1 = load float, ptr %p1
  %p2 = getelementptr float, ptr %p, i64 6
  %x2 = load float, ptr %p2
  %p3 = getelementptr float, ptr %p, i64 9
  %x3 = load float, ptr %p3
  %p4 = getelementptr float, ptr %p, i64 12
  %x4 = load float, ptr %p4
  %p5 = getelementptr float, ptr %p, i64 15
  %x5 = load float, ptr %p5
  %p6 = getelementptr float, ptr %p, i64 18
  %x6 = load float, ptr %p6
  %p7 = getelementptr float, ptr %p, i64 21
  %x7 = load float, ptr %p7
  %p8 = getelementptr float, ptr %p, i64 24
  %x8 = load float, ptr %p8
  %p9 = getelementptr float, ptr %p, i64 27
  %x9 = load float, ptr %p9
  %p10 = getelementptr float, ptr %p, i64 30
  %x10 = load float, ptr %p10
  %p11 = getelementptr float, ptr %p, i64 33
  %x11 = load float, ptr %p11
  %p12 = getelementptr float, ptr %p, i64 36
  %x12 = load float, ptr %p12
  %p13 = getelementptr float, ptr %p, i64 39
  %x13 = load float, ptr %p13
  %p14 = getelementptr float, ptr %p, i64 42
  %x14 = load float, ptr %p14
  %p15 = getelementptr float, ptr %p, i64 45
  %x15 = load float, ptr %p15
  %p16 = getelementptr float, ptr %p, i64 48
  %x16 = load float, ptr %p16
  %p17 = getelementptr float, ptr %p, i64 51
  %x17 = load float, ptr %p17
  %p18 = getelementptr float, ptr %p, i64 54
  %x18 = load float, ptr %p18
  %p19 = getelementptr float, ptr %p, i64 57
  %x19 = load float, ptr %p19
  %y0 = fmul float %x0, %x0
  %s0 = fsub float 1.0, %y0
  %y1 = fmul float %x1, %x1
  %s1 = fsub float %s0, %y1
  %y2 = fmul float %x2, %x2
  %s2 = fsub float %s1, %y2
  %y3 = fmul float %x3, %x3
  %s3 = fsub float %s2, %y3
  %y4 = fmul float %x4, %x4
  %s4 = fsub float %s3, %y4
  %y5 = fmul float %x5, %x5
  %s5 = fsub float %s4, %y5
  %y6 = fmul float %x6, %x6
  %s6 = fsub float %s5, %y6
  %y7 = fmul float %x7, %x7
  %s7 = fsub float %s6, %y7
  %y8 = fmul float %x8, %x8
  %s8 = fsub float %s7, %y8
  %y9 = fmul float %x9, %x9
  %s9 = fsub float %s8, %y9
  %y10 = fmul float %x10, %x10
  %s10 = fsub float %s9, %y10
  %y11 = fmul float %x11, %x11
  %s11 = fsub float %s10, %y11
  %y12 = fmul float %x12, %x12
  %s12 = fsub float %s11, %y12
  %y13 = fmul float %x13, %x13
  %s13 = fsub float %s12, %y13
  %y14 = fmul float %x14, %x14
  %s14 = fsub float %s13, %y14
  %y15 = fmul float %x15, %x15
  %s15 = fsub float %s14, %y15
  %y16 = fmul float %x16, %x16
  %s16 = fsub float %s15, %y16
  %y17 = fmul float %x17, %x17
  %s17 = fsub float %s16, %y17
  %y18 = fmul float %x18, %x18
  %s18 = fsub float %s17, %y18
  %y19 = fmul float %x19, %x19
  %s19 = fsub float %s18, %y19
  ret float %s19
}
