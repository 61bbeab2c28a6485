; RUN: gollc opt -passes=jump-threading,simplifycfg -S %s | FileCheck %s

declare void @work(i32)
declare void @barrier() convergent

; CHECK-LABEL: @constant_switch(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 20
define i32 @constant_switch() {
entry:
  switch i32 2, label %end [ i32 1, label %one
                             i32 2, label %two ]
one:
  br label %end
two:
  br label %end
end:
  %v = phi i32 [ 0, %entry ], [ 10, %one ], [ 20, %two ]
  ret i32 %v
}

; CHECK-LABEL: @diamond(
; CHECK: [[V:%.*]] = select i1 %c, i32 %sum, i32 %y
; CHECK-NEXT: ret i32 [[V]]
define i32 @diamond(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %then, label %else
then:
  %sum = add i32 %x, 1
  br label %end
else:
  br label %end
end:
  %v = phi i32 [ %sum, %then ], [ %y, %else ]
  ret i32 %v
}

; CHECK-LABEL: @guarded_division(
; CHECK-NEXT: br i1 %c
define i32 @guarded_division(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %then, label %end
then:
  %q = udiv i32 %x, %y
  br label %end
end:
  %v = phi i32 [ %q, %then ], [ 0, %0 ]
  ret i32 %v
}

; The flag that a front end writes for a && b disappears.
; CHECK-LABEL: @logical_and(
; CHECK-NOT: phi
; CHECK: br i1 %a, label %second, label %end
; CHECK-NOT: phi
; CHECK: br i1 %b, label %then, label %end
define void @logical_and(i1 %a, ptr %p) {
entry:
  br i1 %a, label %second, label %test
second:
  %b = load i1, ptr %p
  br label %test
test:
  %both = phi i1 [ false, %entry ], [ %b, %second ]
  br i1 %both, label %then, label %end
then:
  call void @work(i32 1)
  br label %end
end:
  ret void
}

; CHECK-LABEL: @convergent(
; CHECK: %both = phi
define void @convergent(i1 %a, ptr %p) {
entry:
  br i1 %a, label %second, label %test
second:
  %b = load i1, ptr %p
  br label %test
test:
  %both = phi i1 [ false, %entry ], [ %b, %second ]
  br i1 %both, label %then, label %end
then:
  call void @barrier()
  br label %end
end:
  ret void
}

; CHECK-LABEL: @taken_label(
; CHECK: label:
; CHECK-NEXT: unreachable
define ptr @taken_label() {
  ret ptr blockaddress(@taken_label, %label)
label:
  call void @work(i32 1)
  ret ptr null
}
