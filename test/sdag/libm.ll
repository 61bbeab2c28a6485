; Maths functions that are one instruction need no call, except to set errno.
; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s
; RUN: llc -mtriple=x86_64-linux-gnu %s -o %t.s && gcc %t.s -lm -o %t && %t

declare double @sqrt(double)
declare float @fabsf(float)
declare ptr @__errno_location()

; CHECK-LABEL: root:
; CHECK-DAG: sqrtsd
; CHECK-DAG: {{callq|jmp}} sqrt@PLT
define double @root(double %x) noinline {
  %r = call double @sqrt(double %x)
  %twice = fadd double %r, %r
  ret double %twice
}

; CHECK-LABEL: magnitude:
; CHECK-NOT: fabsf
; CHECK: andps
define float @magnitude(float %x) {
  %r = call float @fabsf(float %x)
  ret float %r
}

; CHECK-LABEL: freestanding:
; CHECK: fabsf@PLT
define float @freestanding(float %x) {
  %r = call float @fabsf(float %x) nobuiltin
  ret float %r
}

; Exits with 0 if the root of 9 is right and that of -1 sets EDOM.
define i32 @main() {
  %six = call double @root(double 9.0)
  call double @root(double -1.0)
  %errno = call ptr @__errno_location()
  %error = load i32, ptr %errno
  %whole = fptosi double %six to i32
  %sum = add i32 %whole, %error
  %status = sub i32 %sum, 39
  ret i32 %status
}
