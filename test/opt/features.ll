; RUN: gollc opt -passes=inline -S %s | FileCheck %s
target triple = "x86_64-linux-gnu"

define i32 @baseline(i32 %x) "target-cpu"="x86-64" "target-features"="+sse,+sse2" { ret i32 %x }
define i32 @wide(i32 %x) "target-features"="+avx2" { ret i32 %x }

; CHECK-LABEL: @plain(
; CHECK-NEXT: call i32 @wide(i32 %x)
define i32 @plain(i32 %x) {
  %y = call i32 @baseline(i32 %x)
  %z = call i32 @wide(i32 %y)
  ret i32 %z
}

; CHECK-LABEL: @by_processor(
; CHECK-NEXT: ret i32 %x
define i32 @by_processor(i32 %x) "target-cpu"="haswell" {
  %y = call i32 @baseline(i32 %x)
  %z = call i32 @wide(i32 %y)
  ret i32 %z
}
