; RUN: opt -passes=licm -S %s | FileCheck %s

declare void @may_throw() memory(none)

; CHECK-LABEL: @total(
; CHECK: load i32, ptr %sum
; CHECK: loop:
; CHECK-NOT: ptr %sum
; CHECK: end:
; CHECK-NEXT: store i32 %new, ptr %sum
define void @total(ptr noalias %sum, ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %old = load i32, ptr %sum
  %new = add i32 %old, %x
  store i32 %new, ptr %sum
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; A store that might never be made must not be added, and one that unwinding shows must not be put off.
; CHECK-LABEL: @only_the_load(
; CHECK: load i32, ptr %sum
; CHECK: loop:
; CHECK-NOT: load
; CHECK: store i32 %new, ptr %sum
; CHECK: call void @may_throw
; CHECK: then:
; CHECK-NEXT: store i32 1, ptr %flag
define void @only_the_load(ptr noalias %sum, ptr noalias dereferenceable(4) %flag, i32 %n) {
entry:
  br label %loop
loop:
  %old = load i32, ptr %sum
  %new = mul i32 %old, 3
  store i32 %new, ptr %sum
  call void @may_throw()
  %is = icmp eq i32 %new, 9
  br i1 %is, label %then, label %latch
then:
  store i32 1, ptr %flag
  br label %latch
latch:
  %more = icmp ult i32 %new, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @volatile_and_atomic(
; CHECK: loop:
; CHECK-NEXT: load volatile
; CHECK-NEXT: load atomic
define void @volatile_and_atomic(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %x = load volatile i32, ptr %p
  %y = load atomic i32, ptr %q monotonic, align 4
  %more = icmp ult i32 %x, %y
  br i1 %more, label %loop, label %end
end:
  ret void
}
