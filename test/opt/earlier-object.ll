; RUN: gollc opt -O2 -S %s | FileCheck %s
; A pointer that starts undefined, and is otherwise the last trip's object, is not this trip's object.
target triple = "x86_64-linux-gnu"

declare noalias ptr @malloc(i64) nounwind allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) nounwind allockind("free") "alloc-family"="malloc"
declare i1 @fill(ptr)

; CHECK-LABEL: @end_list(
; CHECK: store ptr null, ptr %last
define void @end_list() {
entry:
  br label %loop
loop:
  %last = phi ptr [ undef, %entry ], [ %node, %loop ]
  %node = call noalias ptr @malloc(i64 16)
  %more = call i1 @fill(ptr %node)
  br i1 %more, label %loop, label %end
end:
  store ptr null, ptr %last
  call void @free(ptr %node)
  ret void
}

; CHECK-LABEL: @inherit(
; CHECK: call void @llvm.mem{{cpy|move}}
define void @inherit(i64 %size) {
entry:
  br label %loop
loop:
  %last = phi ptr [ undef, %entry ], [ %node, %join ]
  %first = phi i1 [ true, %entry ], [ false, %join ]
  %node = alloca i8, i64 %size
  br i1 %first, label %join, label %copy
copy:
  call void @llvm.memcpy.p0.p0.i64(ptr %node, ptr %last, i64 %size, i1 false)
  br label %join
join:
  %more = call i1 @fill(ptr %node)
  br i1 %more, label %loop, label %end
end:
  ret void
}
