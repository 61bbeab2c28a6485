; RUN: gollc opt -passes=jump-threading,instcombine,simplifycfg -S %s | FileCheck %s

declare void @work(i32)

; CHECK-LABEL: @three_ways(
; CHECK-NOT: call i8
; CHECK: icmp ult i64 %x, %y
; CHECK: icmp eq i64 %x, %y
define void @three_ways(i64 %x, i64 %y) {
  %order = call i8 @llvm.ucmp(i64 %x, i64 %y)
  %wide = zext i8 %order to i32
  switch i32 %wide, label %greater [ i32 255, label %less
                                     i32 0, label %equal ]
less:
  call void @work(i32 1)
  ret void
equal:
  call void @work(i32 2)
  ret void
greater:
  ret void
}

; CHECK-LABEL: @zero_either_way(
; CHECK: ret i32 0
define i32 @zero_either_way(i32 %n) {
entry:
  %some = icmp ne i32 %n, 0
  br i1 %some, label %skip, label %end
skip:
  call void @work(i32 %n)
  br label %end
end:
  %left = phi i32 [ 0, %skip ], [ %n, %entry ]
  ret i32 %left
}

; CHECK-LABEL: @optional(
; CHECK-NOT: icmp
; CHECK: br i1 %empty
define i32 @optional(i1 %c, i1 %empty, ptr %p, ptr nonnull %q) {
  br i1 %c, label %first, label %second
first:
  call void @work(i32 0)
  %last = getelementptr inbounds i8, ptr %p, i64 -4
  %item = select i1 %empty, ptr null, ptr %last
  br label %test
second:
  br label %test
test:
  %found = phi ptr [ %item, %first ], [ %q, %second ]
  %none = icmp eq ptr %found, null
  br i1 %none, label %out, label %some
some:
  call void @work(i32 1)
  br label %out
out:
  ret i32 0
}

; CHECK-LABEL: @pairs(
; CHECK-NOT: call i8
; CHECK: icmp slt i32 %c, %d
define void @pairs(i32 %a, i32 %b, i32 %c, i32 %d) {
entry:
  %first = call i8 @llvm.scmp(i32 %a, i32 %b)
  %same = icmp eq i8 %first, 0
  br i1 %same, label %more, label %test
more:
  %second = call i8 @llvm.scmp(i32 %c, i32 %d)
  br label %test
test:
  %order = phi i8 [ %first, %entry ], [ %second, %more ]
  %less = icmp slt i8 %order, 0
  br i1 %less, label %yes, label %no
yes:
  call void @work(i32 1)
  ret void
no:
  ret void
}
