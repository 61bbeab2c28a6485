; RUN: gollc opt -passes=loop-rotate,licm -S %s | FileCheck %s

; Once the loop tests at the bottom, its load is sure to run and can move out.
; CHECK-LABEL: @scaled_sum(
; CHECK: %scale = load i32, ptr %p
; CHECK-NEXT: %square = mul i32 %scale, %scale
; CHECK: body:
; CHECK: br i1 %more{{.*}}, label %body, label %end
define i32 @scaled_sum(ptr %p, i32 %n) {
entry:
  br label %test
test:
  %sum = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %sum, %n
  br i1 %more, label %body, label %end
body:
  %scale = load i32, ptr %p
  %square = mul i32 %scale, %scale
  %next = add i32 %sum, %square
  br label %test
end:
  ret i32 %sum
}

; CHECK-LABEL: @stays(
; CHECK: loop:
; CHECK-NEXT: %overwritten = load
; CHECK: then:
; CHECK-NEXT: %may_trap = udiv
define void @stays(ptr %p, ptr %q, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %overwritten = load i32, ptr %p
  %c = icmp ne i32 %overwritten, 0
  br i1 %c, label %then, label %latch
then:
  %may_trap = udiv i32 %x, %y
  store i32 %may_trap, ptr %q
  br label %latch
latch:
  br i1 %c, label %loop, label %end
end:
  ret void
}
