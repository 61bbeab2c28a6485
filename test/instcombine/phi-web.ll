; RUN: opt < %s -passes=instcombine -S | FileCheck %s

declare noundef i32 @next()
declare void @use(i32)

; int previous; for (;;) { x = next(); if (first) previous = x; use(previous); previous = x; }
; CHECK-LABEL: @previous_trip(
; CHECK: %previous = phi i32 [ undef, %entry ], [ %x, %join ]
; CHECK: %shown = phi i32 [ %previous, %head ], [ %x, %fresh ]
; CHECK-NEXT: call void @use(i32 %shown)
define void @previous_trip() {
entry:
  br label %head
head:
  %previous = phi i32 [ undef, %entry ], [ %x, %join ]
  %first = phi i1 [ true, %entry ], [ false, %join ]
  %x = call noundef i32 @next()
  br i1 %first, label %fresh, label %join
fresh:
  br label %join
join:
  %shown = phi i32 [ %previous, %head ], [ %x, %fresh ]
  call void @use(i32 %shown)
  br label %head
}

; CHECK-LABEL: @same_on_every_trip(
; CHECK-NOT: phi i32
; CHECK: call void @use(i32 %x)
define void @same_on_every_trip() {
entry:
  %x = call i32 @next()
  br label %head
head:
  %previous = phi i32 [ poison, %entry ], [ %shown, %join ]
  %first = phi i1 [ true, %entry ], [ false, %join ]
  br i1 %first, label %fresh, label %join
fresh:
  br label %join
join:
  %shown = phi i32 [ %previous, %head ], [ %x, %fresh ]
  call void @use(i32 %shown)
  br label %head
}
