; RUN: gollc opt -passes=early-cse,adce -S %s | FileCheck %s

declare void @clobber()
declare void @use(i32, i32)

; CHECK-LABEL: @flags(
; CHECK-NEXT: %a = add nuw i32 %x, %y
; CHECK-NEXT: call void @use(i32 %a, i32 %a)
define void @flags(i32 %x, i32 %y) {
  %a = add nuw nsw i32 %x, %y
  %b = add nuw i32 %y, %x
  call void @use(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @past_another_field(
; CHECK: ret i32 %x
define i32 @past_another_field(ptr %p, i32 %x, i1 %c) {
  store i32 %x, ptr %p
  br i1 %c, label %then, label %end
then:
  %next = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %next
  br label %end
end:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @not_forwarded(
; CHECK: call void @use(i32 %overlapped, i32 %aliased)
; CHECK: call void @use(i32 %called, i32 %volatile)
define void @not_forwarded(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %inside = getelementptr i8, ptr %p, i64 3
  store i8 0, ptr %inside
  %overlapped = load i32, ptr %p
  store i32 2, ptr %q
  %aliased = load i32, ptr %p
  call void @use(i32 %overlapped, i32 %aliased)
  %called = load i32, ptr %p
  %volatile = load volatile i32, ptr %p
  call void @use(i32 %called, i32 %volatile)
  ret void
}

; CHECK-LABEL: @dead_cycle(
; CHECK-NOT: phi
; CHECK: ret void
define void @dead_cycle(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @equal_cycles(
; CHECK: %a.next = add i32 %a, %x
; CHECK: call void @use(i32 %a, i32 %a)
; CHECK: call void @use(i32 %later, i32 %other)
define void @equal_cycles(i1 %c, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %a.next, %loop ]
  %b = phi i32 [ 0, %entry ], [ %b.next, %loop ]
  %later = phi i32 [ 1, %entry ], [ %later.next, %loop ]
  %other = phi i32 [ 0, %entry ], [ %other.next, %loop ]
  %a.next = add nsw i32 %a, %x
  %b.next = add i32 %b, %x
  %later.next = add i32 %later, %x
  %other.next = add i32 %other, %y
  call void @use(i32 %a, i32 %b)
  call void @use(i32 %later, i32 %other)
  br i1 %c, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @chosen_on_edge(
; CHECK: %i = phi i32 [ 0, %entry ], [ %more, %loop ]
; CHECK: %last = phi i32 [ 7, %entry ], [ %n, %loop ]
define i32 @chosen_on_edge(i1 %c, i32 %n) {
entry:
  br i1 %c, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %goes = icmp slt i32 %i, %n
  %more = add i32 %i, 1
  %next = select i1 %goes, i32 %more, i32 %n
  br i1 %goes, label %loop, label %end
end:
  %last = phi i32 [ 7, %entry ], [ %next, %loop ]
  ret i32 %last
}
