; RUN: gollc opt -O2 -S %s | FileCheck %s

declare void @work(i32)

; CHECK-LABEL: @tag_stays(
; CHECK-NOT: @work
; CHECK: ret i32 0
define i32 @tag_stays(ptr %p) {
entry:
  br label %loop
loop:
  %tag = phi i32 [ 0, %entry ], [ %next, %latch ]
  %plain = icmp eq i32 %tag, 0
  br i1 %plain, label %latch, label %convert
convert:
  call void @work(i32 %tag)
  br label %latch
latch:
  %next = phi i32 [ %tag, %loop ], [ 1, %convert ]
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %end
end:
  ret i32 %next
}

; An inclusive range as Rust writes it, with a flag for the last trip.
; CHECK-LABEL: @inclusive(
; CHECK-NEXT: entry:
; CHECK-NEXT: @work(i32 1)
; CHECK-NEXT: @work(i32 2)
; CHECK-NEXT: ret
define void @inclusive() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %done = phi i8 [ 0, %entry ], [ %last, %loop ]
  %below = icmp slt i32 %i, 2
  %last = select i1 %below, i8 %done, i8 1
  %step = zext i1 %below to i32
  %next = add i32 %i, %step
  call void @work(i32 %i)
  %ends = trunc nuw i8 %last to i1
  br i1 %ends, label %end, label %loop
end:
  ret void
}
