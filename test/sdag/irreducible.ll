; A constant branch closes one way into an irreducible loop. Whichever it is, the whole loop is still compiled.
; RUN: gollc -O0 -mtriple=x86_64-linux-gnu -verify-machineinstrs %s -o - | FileCheck %s
; RUN: sed 's/br i1 true/br i1 false/' %s | gollc -O0 -mtriple=x86_64-linux-gnu -verify-machineinstrs -o - | FileCheck %s

; CHECK-DAG: call{{.*}}first
; CHECK-DAG: call{{.*}}second
define void @closed() {
entry:
  br i1 true, label %a, label %b
a:
  %x = phi i32 [ 0, %entry ], [ %y.next, %b ]
  %x.next = call i32 @first(i32 %x)
  br label %b
b:
  %y = phi i32 [ 1, %entry ], [ %x.next, %a ]
  %y.next = call i32 @second(i32 %y)
  br label %a
}

declare i32 @first(i32)
declare i32 @second(i32)
