; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s
; RUN: llc -mtriple=aarch64-linux-gnu -disable-rewrite=sink-to-uses,delay-step < %s | FileCheck %s --check-prefix=OFF

; The division is made only on the path that needs it.
; CHECK-LABEL: rarely:
; CHECK:       {{cbn?z}}
; CHECK:       fdiv
; OFF-LABEL:   rarely:
; OFF:         fdiv
; OFF:         {{cbn?z}}
define void @rarely(i32 %wanted, double %x, double %y, ptr %out) {
  %quotient = fdiv double %x, %y
  %no = icmp eq i32 %wanted, 0
  br i1 %no, label %done, label %use
use:
  store double %quotient, ptr %out
  br label %done
done:
  ret void
}

; The counter steps after its last use, so both of its values fit one register.
; CHECK-LABEL: count:
; CHECK:       str [[I:w[0-9]+]],
; CHECK-NEXT:  add [[I]], [[I]], #3
; OFF-LABEL:   count:
; OFF:         add {{w[0-9]+}}, [[I:w[0-9]+]], #3
; OFF:         str [[I]],
define void @count(ptr %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  store volatile i32 %i, ptr %out
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
