; RUN: opt -passes=simple-loop-unswitch,dce -S %s | FileCheck %s
; RUN: opt -passes=loop-unroll-full,instcombine -S %s | FileCheck %s --check-prefix=PEEL

declare void @use(i64)

; CHECK-LABEL: @exit(
; CHECK: br i1 %stop, label %end
; CHECK: call void @use
; CHECK-NOT: %stop
; CHECK: ret i64
define i64 @exit(i1 %stop, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 5, %entry ], [ %next, %body ]
  br i1 %stop, label %end, label %body
body:
  call void @use(i64 %i)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret i64 %i
}

; CHECK-LABEL: @two_loops(
; CHECK: [[CHOICE:%.*]] = freeze i1 %wide
; CHECK-NEXT: br i1 [[CHOICE]]
; CHECK-NOT: %wide
; CHECK: ret void
define void @two_loops(i1 %wide, ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %latch ]
  br i1 %wide, label %then, label %latch
then:
  store i16 1, ptr %at
  br label %latch
latch:
  store i8 2, ptr %at
  %next = getelementptr i8, ptr %at, i64 2
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

; PEEL-LABEL: @first_trip(
; PEEL-NOT: select
; PEEL: store i8 91
; PEEL-NOT: select
; PEEL: store i8 44
define void @first_trip(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %first = phi i1 [ true, %entry ], [ false, %loop ]
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %mark = select i1 %first, i8 91, i8 44
  store i8 %mark, ptr %at
  %next = getelementptr i8, ptr %at, i64 2
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
