; Each copy of a tail reads the carry from its own adds.
; RUN: llc -mtriple=aarch64-linux-gnu -verify-machineinstrs < %s | FileCheck %s

; CHECK-LABEL: plus_two:
; CHECK:      adds {{x[0-9]+}}, x0, #2
; CHECK-NEXT: cinc x1, x1, hs
; CHECK:      adds {{x[0-9]+}}, x0, #2
; CHECK-NEXT: cinc x1, x1, hs
define i128 @plus_two(i128 %x) {
  %negative = icmp slt i128 %x, -2
  br i1 %negative, label %report, label %done
report:
  call void @report()
  br label %done
done:
  %sum = add i128 %x, 2
  ret i128 %sum
}

declare void @report()
