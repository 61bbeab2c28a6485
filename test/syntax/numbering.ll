; Numbers may have gaps or be left out, and the printer closes them up.
; RUN: gollc opt -S %s | FileCheck %s

; CHECK: @0 = global ptr blockaddress(@1, %taken.0)
; CHECK: define i32 @1(i32 %0, i32 %1) {
; CHECK-NEXT: %3 = add i32 %0, %1
; CHECK-NEXT: %4 = call i32 @llvm.bswap.i32(i32 %3)
; CHECK-NEXT: br label %taken.0
; CHECK: 5: ; No predecessors!
; CHECK-NEXT: ret i32 0
; CHECK: taken.0: ; preds = %2
; CHECK-NEXT: ret i32 %4
define i32 @3(i32, i32 %5) {
  add i32 %0, %5
  %4000000000 = call i32 @llvm.bswap(i32 %7)
  br label %4000000009
  ret i32 0
4000000009:
  ret i32 %4000000000
}

@7 = global ptr blockaddress(@3, %4000000009)
