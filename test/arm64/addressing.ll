; RUN: llc < %s -mtriple=aarch64-linux-gnu -verify-machineinstrs | tee %t.s | FileCheck %s
; RUN: aarch64-linux-gnu-as %t.s -o %t.o

@near = dso_local global [4 x i32] zeroinitializer, align 16
@far = external global [4 x i32]

; CHECK-LABEL: scaled:
; CHECK:       ldrsh x0, [x0, w1, sxtw #1]
define i64 @scaled(ptr %p, i32 %i) {
  %at = getelementptr i16, ptr %p, i32 %i
  %x = load i16, ptr %at
  %r = sext i16 %x to i64
  ret i64 %r
}

; CHECK-LABEL: backwards:
; CHECK:       stur wzr, [x0, #-4]
define void @backwards(ptr %p) {
  %at = getelementptr i8, ptr %p, i64 -4
  store float 0.0, ptr %at
  ret void
}

; CHECK-LABEL: globals:
; CHECK:       adrp [[PAGE:x[0-9]+]], near
; CHECK-NEXT:  ldr [[X:w[0-9]+]], [[[PAGE]], :lo12:near+8]
; CHECK:       ldr [[FAR:x[0-9]+]], [{{x[0-9]+}}, :got_lo12:far]
; CHECK-NEXT:  str [[X]], [[[FAR]], #4]
define void @globals() {
  %x = load i32, ptr getelementptr (i8, ptr @near, i64 8)
  store i32 %x, ptr getelementptr (i8, ptr @far, i64 4)
  ret void
}

; CHECK-LABEL: pairs:
; CHECK:       ldp [[A:q[0-9]+]], [[B:q[0-9]+]], [x1]
; CHECK-NEXT:  stp [[A]], [[B]], [x0]
define void @pairs(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  ret void
}

; The store may change the second word, so the loads stay apart.
; CHECK-LABEL: aliased:
; CHECK-NOT:   ldp
; CHECK:       ret
define i64 @aliased(ptr %p, ptr %q) {
  %a = load i64, ptr %p
  store i64 1, ptr %q
  %next = getelementptr i8, ptr %p, i64 8
  %b = load i64, ptr %next
  %r = add i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: volatile:
; CHECK-NOT:   stp
; CHECK:       ret
define void @volatile(ptr %p, i64 %x) {
  store volatile i64 %x, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  store volatile i64 %x, ptr %next
  ret void
}

; CHECK-LABEL: post_indexed:
; CHECK:       ldrb w8, [x0], #1
; CHECK-NEXT:  cbnz w8,
define ptr @post_indexed(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %p, i64 1
  %c = load i8, ptr %p
  %end = icmp eq i8 %c, 0
  br i1 %end, label %exit, label %loop
exit:
  ret ptr %next
}

; CHECK-LABEL: pre_indexed:
; CHECK:       str x1, [x0, #-8]!
; CHECK-NEXT:  ret
define ptr @pre_indexed(ptr %top, i64 %x) {
  %new = getelementptr i8, ptr %top, i64 -8
  store i64 %x, ptr %new
  ret ptr %new
}

; Writing back a base that is also the value would be unpredictable.
; CHECK-LABEL: stores_its_base:
; CHECK-NOT:   str x0, [x0, #8]!
; CHECK:       ret
define ptr @stores_its_base(ptr %p) {
  %new = getelementptr i8, ptr %p, i64 8
  store ptr %p, ptr %new
  ret ptr %new
}

; The second load joins the first before its own address exists, so the pair cannot advance that.
; CHECK-LABEL: late_address:
; CHECK:       ldp {{w[0-9]+}}, {{w[0-9]+}}, [x0, #-200]{{$}}
declare void @take(i64, i64, i32)
define void @late_address(i64 %p) {
  %high = add i64 %p, -196
  %high.at = inttoptr i64 %high to ptr
  %x = load i32, ptr %high.at
  %low = add i64 %p, -200
  %low.at = inttoptr i64 %low to ptr
  %y = load i32, ptr %low.at
  %next = add i64 %low, -200
  %z = sub i32 %x, %y
  call void @take(i64 %next, i64 %p, i32 %z)
  ret void
}
