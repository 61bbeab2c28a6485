; The va_arg instruction reads the saved registers first, and then the stack.
; REQUIRES: x86_64-linux
; RUN: llc -verify-machineinstrs %s -o %t.s && gcc %t.s -o %t && %t | FileCheck %s
; RUN: llc -O0 -mcpu=native %s -o %t.s && gcc %t.s -o %t && %t | FileCheck %s

; CHECK:      1 0.5 7 2
; CHECK-NEXT: 2 1.5 8 3
; CHECK-NEXT: 3 2.5 9 4

@format = constant [15 x i8] c"%d %g %ld %Lg\0A\00"
declare i32 @printf(ptr, ...)

define void @show(i32 %rounds, ...) noinline {
entry:
  %list = alloca [3 x i64]
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %rounds, %entry ], [ %next, %loop ]
  %small = va_arg ptr %list, i32
  %real = va_arg ptr %list, double
  %wide = va_arg ptr %list, i128
  %extended = va_arg ptr %list, x86_fp80
  %shifted = lshr i128 %wide, 64
  %high = trunc i128 %shifted to i64
  call i32 (ptr, ...) @printf(ptr @format, i32 %small, double %real, i64 %high, x86_fp80 %extended)
  %next = add i32 %left, -1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i32 @main() {
  call void (i32, ...) @show(i32 3,
    i32 1, double 0.5, i128 u0x70000000000000000, x86_fp80 0xK40008000000000000000,
    i32 2, double 1.5, i128 u0x80000000000000000, x86_fp80 0xK4000C000000000000000,
    i32 3, double 2.5, i128 u0x90000000000000000, x86_fp80 0xK40018000000000000000)
  ret i32 0
}
