; RUN: gollc opt -passes=indvars -S %s | FileCheck %s

; The counter steps over its limit, but the inner loop hangs before it can wrap.
; CHECK-LABEL: @hangs(
; CHECK: br i1 %late, label %inner, label %latch
define i32 @hangs(ptr %p) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %late = icmp ugt i32 %i, 20
  br label %inner
inner:
  br i1 %late, label %inner, label %latch
latch:
  store i32 %i, ptr %p
  %next = add nuw i32 %i, 2
  %more = icmp ne i32 %next, 7
  br i1 %more, label %outer, label %done
done:
  ret i32 %i
}
