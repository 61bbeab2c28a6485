; Mach-O: the GOT, thread-local variables and the stack protector, in a form that assembles and links.
; RUN: llc < %s -mtriple=x86_64-apple-macos13 -o %t.s && FileCheck %s < %t.s
; RUN: clang --target=x86_64-apple-macos13 -c %t.s -o %t.o
; RUN: ld64.lld -arch x86_64 -platform_version macos 13 13 -dylib -undefined dynamic_lookup %t.o -o %t.dylib

@outside = external global i32
@inside = global i32 1
@own = thread_local global i32 2
declare void @use(ptr)
declare i32 @__gxx_personality_v0(...)

define i32 @globals() {
; CHECK-LABEL: _globals:
; CHECK:       movq _outside@GOTPCREL(%rip),
; CHECK:       addl _inside(%rip),
  %a = load i32, ptr @outside
  %b = load i32, ptr @inside
  %r = add i32 %a, %b
  ret i32 %r
}

define ptr @thread_local() {
; CHECK-LABEL: _thread_local:
; CHECK:       movq _own@TLVP(%rip), %rdi
; CHECK-NEXT:  callq *(%rdi)
  %p = call ptr @llvm.threadlocal.address(ptr @own)
  ret ptr %p
}

define double @protected(double %x) sspreq "frame-pointer"="all" personality ptr @__gxx_personality_v0 {
; CHECK-LABEL: _protected:
; CHECK:       movq ___stack_chk_guard@GOTPCREL(%rip),
; CHECK:       callq _use{{$}}
; CHECK:       callq ___stack_chk_fail{{$}}
  %bytes = alloca [32 x i8]
  invoke void @use(ptr %bytes) to label %done unwind label %failed
done:
  %r = fmul double %x, 1.5
  ret double %r
failed:
  %e = landingpad { ptr, i32 } catch ptr null
  unreachable
}
