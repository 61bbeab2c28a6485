; Tail calls that move arguments on the stack, and the conventions that keep more registers.
; The recursions are deep enough to overflow the stack if any call is not a jump.
; REQUIRES: x86_64-linux
; RUN: llc -verify-machineinstrs %s -o %t.s && gcc %t.s -o %t && %t | FileCheck %s
; RUN: llc -O0 -frame-pointer=all -verify-machineinstrs %s -o %t.s && gcc %t.s -o %t && %t | FileCheck %s

%triple = type { i64, i64, i64 }
@format = constant [12 x i8] c"%ld %ld %g\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i64 %a, i64 %b) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, double 0.0)
  ret void
}

; The arguments grow and shrink in turn, so the return address moves.
define tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %more
more:
  %r = tail call tailcc i64 @many(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %n, i64 %sum, i64 1, i64 2, i64 3)
  ret i64 %r
exit:
  ret i64 %sum
}

define tailcc i64 @many(i64, i64, i64, i64, i64, i64, i64 %n, i64 %sum, i64 %one, i64 %two, i64 %three) noinline {
  %m = sub i64 %n, %one
  %six = mul i64 %two, %three
  %next = add i64 %sum, %six
  %r = tail call tailcc i64 @few(i64 %m, i64 %next)
  ret i64 %r
}

; Each argument takes the other's place.
define i64 @swap(i64 %n, i64, i64, i64, i64, i64, i64 %a, i64 %b, ptr byval(%triple) %s, ptr byval(%triple) %t) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %more
more:
  %m = sub i64 %n, 1
  %r = musttail call i64 @swap(i64 %m, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %b, i64 %a, ptr byval(%triple) %t, ptr byval(%triple) %s)
  ret i64 %r
exit:
  %p = getelementptr %triple, ptr %s, i32 0, i32 2
  %last = load i64, ptr %p
  %sum = add i64 %a, %last
  ret i64 %sum
}

; The call in between destroys the registers that the ellipsis stands for.
define i32 @thunk(ptr %format, ...) noinline {
  call void @show(i64 -1, i64 -1)
  %r = musttail call i32 (ptr, ...) @printf(ptr %format, ...)
  ret i32 %r
}

define preserve_mostcc i64 @most(i64 %x) noinline {
  call void @show(i64 %x, i64 0)
  ret i64 3
}

define preserve_allcc void @all(i64 %x) noinline {
  %r = call preserve_mostcc i64 @most(i64 %x)
  ret void
}

define preserve_nonecc i64 @none(i64 %n, i64 %sum, ptr %self) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %more
more:
  %m = sub i64 %n, 1
  %next = add i64 %sum, 2
  %r = musttail call preserve_nonecc i64 %self(i64 %m, i64 %next, ptr %self)
  ret i64 %r
exit:
  ret i64 %sum
}

@first = constant %triple { i64 0, i64 0, i64 100 }
@second = constant %triple { i64 0, i64 0, i64 200 }

define i32 @main() {
; CHECK: 60000000 202
  %grown = call tailcc i64 @few(i64 10000000, i64 0)
  %swapped = call i64 @swap(i64 10000001, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 2, ptr byval(%triple) @first, ptr byval(%triple) @second)
  call void @show(i64 %grown, i64 %swapped)
; CHECK-NEXT: -1 -1
; CHECK-NEXT: 4 5 6.5
  call i32 (ptr, ...) @thunk(ptr @format, i64 4, i64 5, double 6.5)
; CHECK-NEXT: 202 0
; CHECK-NEXT: 60000000 0
; CHECK-NEXT: 20000003 202
  %three = call preserve_mostcc i64 @most(i64 %swapped)
  call preserve_allcc void @all(i64 %grown)
  %counted = call preserve_nonecc i64 @none(i64 10000000, i64 %three, ptr @none)
  call void @show(i64 %counted, i64 %swapped)
  ret i32 0
}
